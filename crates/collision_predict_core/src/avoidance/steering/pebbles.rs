//! Moves pebbles to their goals on a tree, where each station holds only one. This is the problem of *pebble motion on a tree*.
//!
//! The goals are filled from the leaves toward a root, one branch after another, so that pebbles tend to travel in convoys. For each goal,
//! the pebbles that are in the way are pushed into side branches. If those have too little room, the pebble that is bound for the goal
//! first *stands aside* at a fork, and the others go past it. A pebble that is *done* may be pushed further from the root to make room,
//! and comes back at the end.

use core::cell::Cell;

use smallvec::SmallVec;

/// The work of a search is the number of its moves and of the stations that it looks at. After the first of these amounts, which takes a few
/// milliseconds, it makes do with the best plan so far. After the second it gives up.
const WORK: [usize; 2] = [200_000, 4_000_000];
/// A search takes the quickest of the first of these many plans, and tries at most the second of these many roots to find them.
const TRIES: [usize; 2] = [4, 16];

/// A pebble's arrival at a station.
#[derive(Clone, Copy)]
pub(super) struct Visit {
    pub pebble: usize,
    pub station: usize,
}

struct Puzzle<'a> {
    neighbours: &'a [SmallVec<[usize; 4]>],
    /// The next station toward the root from each. The root is its own parent.
    parents: Vec<usize>,
    /// The pebble at each station.
    pebbles: Vec<Option<usize>>,
    /// The station of each pebble, and whether that pebble is done. Only pebbles that are done are ever beyond one that is.
    places: Vec<usize>,
    is_done: Vec<bool>,
    /// The two stations of each move so far, and whether its pebble was done.
    moves: Vec<([usize; 2], bool)>,
    work: &'a Cell<usize>,
}

/// Where a pebble starts, and its goal. Pebbles of the same kind may take each other's goals.
#[derive(Clone, Copy)]
pub(super) struct Pebble {
    pub start: usize,
    pub goal: usize,
    pub kind: usize,
}

/// The visits that take the `pebbles` to their goals, in their order and beginning with the starts. `None` if none are found.
/// A different number of the `attempt` is likely to give a different plan.
pub(super) fn solve(
    neighbours: &[SmallVec<[usize; 4]>],
    pebbles: &[Pebble],
    attempt: usize,
) -> Option<Vec<Visit>> {
    let (mut plans, work) = (Vec::new(), Cell::new(0));
    for turn in attempt * TRIES[1]..(attempt + 1) * TRIES[1] {
        // Steps of the golden ratio spread the roots evenly, however many are tried.
        let root = ((turn as f64 * core::f64::consts::GOLDEN_RATIO).fract()
            * neighbours.len() as f64) as usize;
        plans.extend(solve_toward(neighbours, pebbles, root, &work));
        if plans.len() == TRIES[0] || work.get() > WORK[usize::from(plans.is_empty())] {
            break;
        }
    }
    plans
        .into_iter()
        .min_by_key(|visits| duration(visits, [pebbles.len(), neighbours.len()]))
}

/// One plan, which fills the goals toward the station `root`. It adds to the `work`.
fn solve_toward(
    neighbours: &[SmallVec<[usize; 4]>],
    all: &[Pebble],
    root: usize,
    work: &Cell<usize>,
) -> Option<Vec<Visit>> {
    let [starts, goals]: [Vec<_>; 2] = [
        all.iter().map(|it| it.start).collect(),
        all.iter().map(|it| it.goal).collect(),
    ];
    let pebbles_at = |stations: &[usize]| {
        let mut pebbles = vec![None; neighbours.len()];
        (0..stations.len()).for_each(|pebble| pebbles[stations[pebble]] = Some(pebble));
        pebbles
    };
    let mut puzzle = Puzzle {
        neighbours,
        parents: vec![root; neighbours.len()],
        pebbles: pebbles_at(&starts),
        places: starts.clone(),
        is_done: vec![false; starts.len()],
        moves: Vec::new(),
        work,
    };
    // In this order each station is followed by all that are beyond it.
    let (mut order, mut stack) = (Vec::new(), vec![root]);
    while let Some(station) = stack.pop() {
        order.push(station);
        for &next in &neighbours[station] {
            if next != puzzle.parents[station] {
                puzzle.parents[next] = station;
                stack.push(next);
            }
        }
    }
    let (owners, mut sizes) = (pebbles_at(&goals), vec![1; neighbours.len()]);
    for (index, &station) in order.iter().enumerate().rev() {
        if let Some(owner) = owners[station] {
            let may_take = |it: usize| {
                puzzle.pebbles[it]
                    .is_some_and(|it| all[it].kind == all[owner].kind && !puzzle.is_done[it])
            };
            let pebble = puzzle.pebbles[puzzle.way(station, None, may_take)?[0]]?;
            puzzle.bring(pebble, &order[index..][..sizes[station]])?;
        }
        sizes[puzzle.parents[station]] += sizes[station];
    }
    for ([from, to], _) in puzzle.moves.clone().into_iter().rev().filter(|it| it.1) {
        puzzle.step([to, from]);
    }
    let moves = puzzle.moves.iter().map(|it| it.0);
    Some(without_returns(moves, pebbles_at(&starts), &starts))
}

/// How long some `visits` take, in steps from one station to the next, if each pebble goes on as soon as its next station is free.
fn duration(visits: &[Visit], [pebbles, stations]: [usize; 2]) -> usize {
    let (mut arrivals, mut free_from) = (vec![(0, None); pebbles], vec![0; stations]);
    for &Visit { pebble, station } in visits {
        let (time, from) = arrivals[pebble];
        arrivals[pebble] = (time.max(free_from[station]) + 1, Some(station));
        if let Some(from) = from {
            free_from[from] = arrivals[pebble].0;
        }
    }
    arrivals.iter().map(|it| it.0).max().unwrap_or(0)
}

impl Puzzle<'_> {
    /// Brings a `pebble` to the first station of a `branch`, and leaves only pebbles that are done in the rest of it.
    fn bring(&mut self, pebble: usize, branch: &[usize]) -> Option<()> {
        let mut left = self.make_way(pebble, branch[0], branch);
        while left > 0 {
            let forks = self.search(self.places[pebble], None, |_| false).0;
            let neighbours = self.neighbours;
            let mut sidings = forks
                .iter()
                .filter(|it| neighbours[it.0].len() > 2)
                .flat_map(|it| &neighbours[it.0]);
            left = sidings.find_map(|&siding| {
                let begun = self.moves.len();
                if self.work.get() < WORK[1] && self.make_way(pebble, siding, &[]) == 0 {
                    self.walk(pebble, siding);
                    let fewer = self.make_way(pebble, branch[0], branch);
                    if fewer < left {
                        return Some(fewer);
                    }
                }
                for ([from, to], _) in self.moves.split_off(begun).into_iter().rev() {
                    self.step([to, from]);
                }
                self.moves.truncate(begun);
                None
            })?;
        }
        self.walk(pebble, branch[0]);
        self.is_done[pebble] = true;
        (self.work.get() < WORK[1]).then_some(())
    }

    /// Pushes the other pebbles off the way from a `pebble` to an `end`, and those that are not done out of a `branch`. Returns how many
    /// there is no room for.
    fn make_way(&mut self, pebble: usize, end: usize, branch: &[usize]) -> usize {
        let (here, mut is_wanted) = (self.places[pebble], vec![false; self.pebbles.len()]);
        let way = self.way(end, None, |it| it == here).unwrap_or_default();
        way.iter()
            .chain(branch)
            .for_each(|&it| is_wanted[it] = true);
        let strays = branch
            .iter()
            .filter(|&&it| self.pebbles[it].is_some_and(|it| !self.is_done[it]));
        let mut stations: Vec<_> = way
            .iter()
            .chain(strays)
            .copied()
            .filter(|&it| it != here && self.pebbles[it].is_some())
            .collect();
        stations.sort_unstable();
        stations.dedup();
        self.work.update(|work| work + way.len() + branch.len());
        stations
            .into_iter()
            .filter(|&station| !self.push(station, here, &is_wanted))
            .count()
    }

    /// Empties a `station` by pushing pebbles toward the nearest empty one that is not wanted, and returns whether it could. None passes
    /// the station that is `closed`.
    fn push(&mut self, station: usize, closed: usize, is_wanted: &[bool]) -> bool {
        let is_done = self.pebbles[station].is_some_and(|it| self.is_done[it]);
        let closed = if is_done {
            self.parents[station]
        } else {
            closed
        };
        let Some(way) = self.way(station, Some(closed), |it| {
            self.pebbles[it].is_none() && !is_wanted[it]
        }) else {
            return false;
        };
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

    /// Takes a `pebble` along a way that is clear, to its `end`.
    fn walk(&mut self, pebble: usize, end: usize) {
        let here = self.places[pebble];
        let way = self.way(end, None, |it| it == here).unwrap_or_default();
        way.array_windows().for_each(|&step| self.step(step));
    }

    fn step(&mut self, [from, to]: [usize; 2]) {
        self.pebbles.swap(from, to);
        if let Some(pebble) = self.pebbles[to] {
            self.places[pebble] = to;
            self.moves.push(([from, to], self.is_done[pebble]));
        }
        self.work.update(|work| work + 1);
    }

    /// The stations from the nearest one that `is_end` back to a `start`. The way does not pass the station that is `closed`.
    fn way(
        &self,
        start: usize,
        closed: Option<usize>,
        is_end: impl Fn(usize) -> bool,
    ) -> Option<Vec<usize>> {
        let (found, end) = self.search(start, closed, is_end);
        let back = core::iter::successors(Some(end?), |&index| (index > 0).then(|| found[index].1));
        Some(back.map(|index| found[index].0).collect())
    }

    /// Lists the stations round a `start`, nearest first and each with the index of the one before it. The search does not pass the
    /// station that is `closed`. It stops at the first that `is_end`, and also returns the index of that.
    fn search(
        &self,
        start: usize,
        closed: Option<usize>,
        is_end: impl Fn(usize) -> bool,
    ) -> (Vec<(usize, usize)>, Option<usize>) {
        let (mut found, mut index) = (vec![(start, 0)], 0);
        while let Some(&(station, from)) = found.get(index).filter(|it| !is_end(it.0)) {
            let before = found[from].0;
            let onward = self.neighbours[station]
                .iter()
                .filter(|&&it| Some(it) != closed && it != before);
            found.extend(onward.map(|&next| (next, index)));
            index += 1;
        }
        self.work.update(|work| work + index);
        let end = (index < found.len()).then_some(index);
        (found, end)
    }
}

/// The visits of some `moves`, from the `starts` on. If a pebble comes back to a station that no other has been to since, it
/// stays there instead.
fn without_returns(
    moves: impl Iterator<Item = [usize; 2]>,
    mut pebbles: Vec<Option<usize>>,
    starts: &[usize],
) -> Vec<Visit> {
    let mut visits = Vec::<Option<Visit>>::new();
    let (mut of_station, mut of_pebble) = (
        vec![Vec::<usize>::new(); pebbles.len()],
        vec![Vec::<usize>::new(); starts.len()],
    );
    let moved = moves.filter_map(|[from, to]| {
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

    /// A tree of this `size`, in which each station with a number that is a multiple of `branch` begins a new branch.
    fn tree(rng: &mut fastrand::Rng, size: usize, branch: usize) -> Vec<SmallVec<[usize; 4]>> {
        let mut neighbours = vec![SmallVec::new(); size];
        for station in 1..size {
            let parent = if station % branch == 0 {
                rng.usize(1..station - 1)
            } else {
                station - 1
            };
            neighbours[station].push(parent);
            neighbours[parent].push(station);
        }
        neighbours
    }

    #[test]
    fn pebbles_reach_goals_of_their_kind_on_random_trees_one_step_at_a_time() {
        for seed in 0..300 {
            let rng = &mut fastrand::Rng::with_seed(seed);
            let size = rng.usize(40..if seed % 10 == 0 { 400 } else { 80 });
            let (neighbours, count) = (tree(rng, size, 12), rng.usize(2..size / 3));
            let [mut places, goals] = [(); 2].map(|()| {
                let mut stations: Vec<_> = (0..size).collect();
                rng.shuffle(&mut stations);
                stations[..count].to_vec()
            });
            let kinds = if seed % 3 == 0 { 2 } else { count };
            let pebble = |it: usize| Pebble {
                start: places[it],
                goal: goals[it],
                kind: it % kinds,
            };
            let pebbles: Vec<_> = (0..count).map(pebble).collect();
            let mut visits =
                solve(&neighbours, &pebbles, 0).unwrap_or_else(|| panic!("seed {seed}"));
            for Visit { pebble, station } in visits.split_off(count) {
                assert!(
                    neighbours[places[pebble]].contains(&station) && !places.contains(&station),
                    "seed {seed}"
                );
                places[pebble] = station;
            }
            for (own, place) in pebbles.iter().zip(places) {
                assert!(
                    pebbles
                        .iter()
                        .any(|it| it.goal == place && it.kind == own.kind),
                    "seed {seed}"
                );
            }
        }
    }

    #[test]
    fn pebbles_on_a_line_change_places_only_if_they_are_of_one_kind() {
        let line = tree(&mut fastrand::Rng::with_seed(0), 9, 100);
        let pair = |kind| {
            [
                Pebble {
                    start: 1,
                    goal: 6,
                    kind: 0,
                },
                Pebble {
                    start: 7,
                    goal: 3,
                    kind,
                },
            ]
        };
        assert!(solve(&line, &pair(0), 0).is_some());
        assert!(solve(&line, &pair(1), 0).is_none());
    }
}
