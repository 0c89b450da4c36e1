//! Moves pebbles to their goals on a tree, where each station holds only one. This is Luna and Bekris's Push and Swap.
//!
//! Each pebble in turn goes to its goal, and pushes the others out of its way. If it cannot push one, both go to a fork and change
//! places there. Every other move that was made for that is then taken back.

use core::cmp::Reverse;

use smallvec::SmallVec;

use crate::support::sort::sort_by_key;

/// A search gives up after this many moves, with those that it takes back. They take a few milliseconds.
const MOST_MOVES: usize = 40_000;

/// A pebble's arrival at a station.
#[derive(Clone, Copy)]
pub(super) struct Visit {
    pub pebble: usize,
    pub station: usize,
}

struct Puzzle<'a> {
    neighbours: &'a [SmallVec<[usize; 4]>],
    /// The pebble at each station.
    pebbles: Vec<Option<usize>>,
    /// The two stations of each move so far, and how many moves have been tried.
    moves: Vec<[usize; 2]>,
    work: usize,
}

/// The visits that take each pebble from its start to its goal, in their order and beginning with the `starts`. `None` if none are
/// found. The `goals` that are furthest from the station `root` are filled first.
pub(super) fn solve(
    neighbours: &[SmallVec<[usize; 4]>],
    [starts, goals]: [&[usize]; 2],
    root: usize,
) -> Option<Vec<Visit>> {
    let mut puzzle = Puzzle {
        neighbours,
        pebbles: vec![None; neighbours.len()],
        moves: Vec::new(),
        work: 0,
    };
    starts
        .iter()
        .enumerate()
        .for_each(|(pebble, &start)| puzzle.pebbles[start] = Some(pebble));
    let (first, (outward, _)) = (puzzle.pebbles.clone(), puzzle.flood(root, &[]));
    let mut order: Vec<_> = (0..goals.len()).collect();
    sort_by_key(&mut order, |&pebble| {
        Reverse(outward.iter().position(|&it| it == goals[pebble]))
    });
    // A swap may move a pebble off its goal, and that pebble then has its turn again.
    while let Some(turn) = order
        .iter()
        .position(|&it| puzzle.pebbles[goals[it]] != Some(it))
    {
        let (pebble, toward_goal) = (order[turn], puzzle.flood(goals[order[turn]], &[]).1);
        let mut here = puzzle.pebbles.iter().position(|&it| it == Some(pebble))?;
        while let Some(next) = toward_goal[here].filter(|&next| next != here) {
            let done = order[..turn]
                .iter()
                .filter(|&&it| puzzle.pebbles[goals[it]] == Some(it));
            let fixed: Vec<_> = done.map(|&it| goals[it]).chain([here]).collect();
            match puzzle.clear(next, &fixed, &[]) {
                true => puzzle.step([here, next]),
                false => puzzle.swap([here, next])?,
            }
            here = next;
        }
        if puzzle.work > MOST_MOVES {
            return None;
        }
    }
    Some(without_returns(&puzzle.moves, first, starts))
}

impl Puzzle<'_> {
    /// The stations that can be reached from a `start` without passing any that is `fixed`, nearest first. Also returns the next
    /// station on the way back from each.
    fn flood(&self, start: usize, fixed: &[usize]) -> (Vec<usize>, Vec<Option<usize>>) {
        let (mut order, mut back, mut done) = (vec![start], vec![None; self.neighbours.len()], 0);
        back[start] = Some(start);
        while let Some(&station) = order.get(done) {
            for &next in self.neighbours[station]
                .iter()
                .filter(|it| !fixed.contains(it))
            {
                if back[next].is_none() {
                    back[next] = Some(station);
                    order.push(next);
                }
            }
            done += 1;
        }
        (order, back)
    }

    fn step(&mut self, [from, to]: [usize; 2]) {
        self.pebbles.swap(from, to);
        self.moves.push([from, to]);
        self.work += 1;
    }

    /// Empties a `station` by pushing pebbles toward the nearest empty one, and returns whether it could. No pebble that is on a
    /// `fixed` station moves, and those that are `wanted` stay empty if they are.
    fn clear(&mut self, station: usize, fixed: &[usize], wanted: &[usize]) -> bool {
        if self.pebbles[station].is_none() || fixed.contains(&station) {
            return self.pebbles[station].is_none();
        }
        let (order, back) = self.flood(station, fixed);
        let Some(&hole) = order
            .iter()
            .find(|&&it| self.pebbles[it].is_none() && !wanted.contains(&it))
        else {
            return false;
        };
        let way: Vec<_> =
            core::iter::successors(Some(hole), |&it| back[it].filter(|_| it != station)).collect();
        // Each pebble on the way goes on to where the one ahead of it was.
        let mut free = 0;
        for index in 1..way.len() {
            if self.pebbles[way[index]].is_some() {
                (free..index)
                    .rev()
                    .for_each(|to| self.step([way[to + 1], way[to]]));
                free = index;
            }
        }
        true
    }

    /// Has the pebbles on two neighbouring stations change places, and leaves all the others where they are.
    fn swap(&mut self, pair: [usize; 2]) -> Option<()> {
        let (order, begun) = (self.flood(pair[0], &[]).0, self.moves.len());
        let forks = order
            .into_iter()
            .filter(|&it| self.neighbours[it].len() > 2);
        for (fork, backs_up) in forks
            .flat_map(|fork| [(fork, false), (fork, true)])
            .collect::<Vec<_>>()
        {
            if let Some([lane, first, second]) = self.gather(pair, fork, backs_up) {
                let gathered = self.moves.len();
                let turns = [
                    [fork, first],
                    [lane, fork],
                    [fork, second],
                    [first, fork],
                    [fork, lane],
                    [second, fork],
                ];
                turns.into_iter().for_each(|it| self.step(it));
                for index in (begun..gathered).rev() {
                    self.step([self.moves[index][1], self.moves[index][0]]);
                }
                return (self.work <= MOST_MOVES).then_some(());
            }
            for [from, to] in self.moves.split_off(begun).into_iter().rev() {
                self.pebbles.swap(from, to);
            }
        }
        None
    }

    /// Brings the pebbles of a `pair` of stations to a `fork` and one of its neighbours, and empties two more. Returns those three
    /// neighbours. If the pair `backs_up` first, pebbles can be pushed across the fork.
    fn gather(
        &mut self,
        [mut leader, mut follower]: [usize; 2],
        fork: usize,
        backs_up: bool,
    ) -> Option<[usize; 3]> {
        let toward_fork = self.flood(fork, &[]).1;
        if toward_fork[leader] == Some(follower) {
            (leader, follower) = (follower, leader);
        }
        if backs_up {
            let neighbours = &self.neighbours[follower];
            let behind = *neighbours
                .iter()
                .find(|&&it| it != leader && self.clear(it, &[leader, follower], &[]))?;
            self.step([follower, behind]);
            self.step([leader, follower]);
            (leader, follower) = (follower, behind);
        }
        let onward =
            core::iter::successors(Some(leader), |&it| toward_fork[it].filter(|_| it != fork));
        let way: Vec<_> = [follower].into_iter().chain(onward).collect();
        let lane = way[way.len() - 2];
        // The two branches with the most room are emptied.
        let mut branches: Vec<_> = self.neighbours[fork]
            .iter()
            .copied()
            .filter(|&it| it != lane)
            .collect();
        let room = |branch: usize| {
            self.flood(branch, &[fork])
                .0
                .into_iter()
                .filter(|&it| self.pebbles[it].is_none())
                .count()
        };
        sort_by_key(&mut branches, |&branch| Reverse(room(branch)));
        let wanted: Vec<_> = way[2..].iter().chain(&branches[..2]).copied().collect();
        wanted
            .iter()
            .rev()
            .all(|&it| self.clear(it, &way[..2], &wanted))
            .then_some(())?;
        for &[behind, here, ahead] in way.array_windows() {
            self.step([here, ahead]);
            self.step([behind, here]);
        }
        Some([lane, branches[0], branches[1]])
    }
}

/// The visits of some `moves`, from the `starts` on. If a pebble comes back to a station that no other has been to since, it
/// stays there instead. So a row of pebbles goes to a fork only once for all its swaps.
fn without_returns(
    moves: &[[usize; 2]],
    mut pebbles: Vec<Option<usize>>,
    starts: &[usize],
) -> Vec<Visit> {
    let mut visits = Vec::<Option<Visit>>::new();
    let (mut of_station, mut of_pebble) = (
        vec![Vec::<usize>::new(); pebbles.len()],
        vec![Vec::<usize>::new(); starts.len()],
    );
    let moved = moves.iter().filter_map(|&[from, to]| {
        pebbles.swap(from, to);
        Some((pebbles[to]?, to))
    });
    for (pebble, station) in starts.iter().copied().enumerate().chain(moved) {
        while of_station[station]
            .pop_if(|&mut last| visits[last].is_none())
            .is_some()
        {}
        match of_station[station].last() {
            Some(&last) if visits[last].is_some_and(|it| it.pebble == pebble) => {
                while let Some(needless) = of_pebble[pebble].pop_if(|it| *it > last) {
                    visits[needless] = None;
                }
            }
            _ => {
                of_station[station].push(visits.len());
                of_pebble[pebble].push(visits.len());
                visits.push(Some(Visit { pebble, station }));
            }
        }
    }
    visits.into_iter().flatten().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pebbles_reach_their_goals_on_random_trees_one_step_at_a_time() {
        for seed in 0..300 {
            let rng = &mut fastrand::Rng::with_seed(seed);
            let (size, count) = (rng.usize(40..80), rng.usize(2..12));
            let mut neighbours = vec![SmallVec::<[usize; 4]>::new(); size];
            for station in 1..size {
                let parent = if station % 12 == 0 {
                    rng.usize(1..station - 1)
                } else {
                    station - 1
                };
                neighbours[station].push(parent);
                neighbours[parent].push(station);
            }
            let [mut places, goals] = [(); 2].map(|()| {
                let mut stations: Vec<_> = (0..size).collect();
                rng.shuffle(&mut stations);
                stations[..count].to_vec()
            });
            let visits = (0..size)
                .step_by(13)
                .find_map(|root| solve(&neighbours, [&places, &goals], root));
            for Visit { pebble, station } in visits
                .unwrap_or_else(|| panic!("seed {seed}"))
                .split_off(count)
            {
                assert!(
                    neighbours[places[pebble]].contains(&station) && !places.contains(&station),
                    "seed {seed}"
                );
                places[pebble] = station;
            }
            assert_eq!(places, goals, "seed {seed}");
        }
    }
}
