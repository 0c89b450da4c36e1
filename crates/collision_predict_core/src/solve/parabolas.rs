//! Solves many pairs of balls on parabolas at once, in a layout that the compiler turns into vector code.
//!
//! Each pair is a row. A row takes the same steps as [`Sweep`](super::sweep::Sweep) would take for that pair, so the results are
//! the same bit for bit. A row that has finished idles while the others go on. A row that needs one of the sweep's rarer steps is
//! left unsettled, and the caller must solve that pair on its own.

use core::hint::select_unpredictable as select;

use fearless_simd::{Level, dispatch};

use super::curved::{approach_at, are_plainly_apart, impact_at};
use super::outcome::Outcome;
use super::roots::{closing, holds_turn, toward_crossing, toward_turn};
use super::sweep::{Sizes, next_cut};
use crate::geometry::{BATCH, Body, PredictionVector, Touching, WideVector};
use crate::motion::{Parabola, Path, RelativeLeg};

/// The most spans that a row may test. Nearly all rows need fewer.
const MOST_SPANS: usize = 5;
/// The most steps that a row may take toward a root. Nearly all rows need fewer.
const MOST_STEPS: usize = 8;

type Column = [f64; BATCH];

/// A column of booleans, each as wide as an `f64`. With narrower booleans the compiler does not vectorize the loops.
#[derive(Clone, Copy, Default)]
struct Flags([u64; BATCH]);

impl Flags {
    #[inline(always)]
    fn get(&self, row: usize) -> bool {
        self.0[row] != 0
    }

    #[inline(always)]
    fn set(&mut self, row: usize, is_so: bool) {
        self.0[row] = is_so.into();
    }
}

#[derive(Default)]
pub(crate) struct ParabolaBatch<V: PredictionVector> {
    /// The offset, the velocity and the acceleration of the second ball relative to the first.
    motion: [V::PerAxis<Column>; 3],
    radii: Column,
    gap_now: Column,
    /// The span that is being searched, and then the times of entry and exit.
    span: [Column; 2],
    /// The time of closest approach.
    nearest: Column,
    /// A row that ends up neither a hit nor a miss is unsettled.
    is_hit: Flags,
    is_miss: Flags,
}

impl<V: PredictionVector> ParabolaBatch<V> {
    /// Puts two balls in a row, with a finite `horizon`. Returns `false` if the pair needs special handling: the balls have the
    /// same acceleration, are both points, or may be touching now.
    #[inline(always)]
    pub fn set(
        &mut self,
        row: usize,
        [a, b]: [&Body<V>; 2],
        [ours, theirs]: [Parabola<V::Wide>; 2],
        horizon: f32,
    ) -> bool {
        let (offset, difference) = (b.position.widen() - a.position.widen(), theirs - ours);
        let radii = f64::from(a.radius) + f64::from(b.radius);
        if ours.acceleration == theirs.acceleration
            || radii == 0.0
            || !are_plainly_apart(offset, radii)
        {
            return false;
        }
        let vectors = [offset, difference.velocity, difference.acceleration];
        for (columns, vector) in self.motion.iter_mut().zip(vectors) {
            (0..V::AXES).for_each(|axis| columns[axis][row] = vector[axis]);
        }
        self.radii[row] = radii;
        (self.span[0][row], self.span[1][row]) = (0.0, horizon.into());
        true
    }

    pub fn solve(&mut self, touching: Touching, simd: Level) {
        dispatch!(simd, _simd => self.solve_rows(touching));
    }

    /// The outcome of a solved row, or `None` if the row is unsettled. Near misses are not sought. `ours` is the path of the
    /// first ball.
    #[inline(always)]
    pub fn get(
        &self,
        row: usize,
        balls: [&Body<V>; 2],
        ours: Parabola<V::Wide>,
    ) -> Option<Outcome<V>> {
        if !self.is_hit.get(row) {
            return self.is_miss.get(row).then_some(Outcome::Clear);
        }
        let (leg, radii, nearest) = (self.leg(row), self.radii[row], self.nearest[row]);
        let times = [self.span[0][row], self.span[1][row]];
        let (path, relative) = (
            Path::accelerating(ours.velocity, ours.acceleration),
            leg.state(times[0]),
        );
        Some(Outcome::Hit(
            impact_at(balls, &path, relative, relative.position, times),
            approach_at(
                nearest,
                leg.state(nearest).position.length().min(radii),
                radii,
            ),
        ))
    }

    #[inline(always)]
    fn vector(&self, which: usize, row: usize) -> V::Wide {
        let mut vector = V::Wide::default();
        for axis in 0..V::AXES {
            vector[axis] = self.motion[which][axis][row];
        }
        vector
    }

    #[inline(always)]
    fn leg(&self, row: usize) -> RelativeLeg<'static, V::Wide> {
        let (velocity, acceleration) = (self.vector(1, row), self.vector(2, row));
        RelativeLeg::of_parabolas(
            Parabola {
                velocity,
                acceleration,
            },
            self.vector(0, row),
        )
    }

    #[inline(always)]
    fn sizes(&self, row: usize) -> Sizes {
        Sizes {
            radii: self.radii[row],
            gap_now: self.gap_now[row],
        }
    }

    #[inline(always)]
    fn solve_rows(&mut self, touching: Touching) {
        let mut contact = Column::default();
        for (row, contact) in contact.iter_mut().enumerate() {
            self.gap_now[row] = Sizes::new(self.vector(0, row), self.radii[row]).gap_now;
            *contact = self.sizes(row).contact(touching);
        }
        let is_last = self.find_windows(&contact);
        (0..BATCH).for_each(|row| {
            self.is_hit
                .set(row, self.is_hit.get(row) & (contact[row] > 0.0))
        });
        let [first, last] = self.span;
        let (entry, has_none) = self.find_crossings([first, last], &contact);
        let (exit, _) = self.find_crossings([last, entry], &{ self.radii });
        for row in 0..BATCH {
            self.is_miss.set(
                row,
                (self.is_miss.get(row) | has_none.get(row)) & is_last.get(row),
            );
            self.is_hit
                .set(row, self.is_hit.get(row) & (exit[row] < last[row]));
        }
        self.span = [entry, exit];
        self.find_nearest();
    }

    /// Narrows each row's span to its first window of possible contact in which the distance has only one dip. Returns, for each
    /// row, whether no later span remains to be searched.
    #[inline(always)]
    fn find_windows(&mut self, contact: &Column) -> Flags {
        // A row has no stack. It remembers only the latest half that it has put off, but counts all such halves in `halves`.
        let (mut later, mut has_later, mut halves) =
            ([Column::default(); 2], Flags::default(), [0_u64; BATCH]);
        let mut spans = self.span;
        repeat(
            MOST_SPANS,
            #[inline(always)]
            |row| {
                let (span, sizes) = ([spans[0][row], spans[1][row]], self.sizes(row));
                let (chord, travelled) = self.leg(row).chord(span[0], span[1]);
                let found = sizes.window(&chord, span, contact[row]);
                let (is_met, [first, last]) = (found.is_some(), found.unwrap_or(span));
                let (is_convex, cut) = (chord.is_convex(), next_cut(span, [first, last]));
                let is_coarse =
                    (chord.pad > sizes.tolerance(travelled)) & (span[0].next_up() < cut);
                let (goes_in, goes_past) = (
                    is_met & !is_convex & is_coarse,
                    !is_met & has_later.get(row),
                );
                let is_halved = goes_in & (cut < last);

                for end in 0..2 {
                    let next = select(goes_past, later[end][row], span[end]);
                    spans[end][row] = select(goes_in, [first, cut][end], next);
                    later[end][row] = select(is_halved, [cut, last][end], later[end][row]);
                    self.span[end][row] = [first, last][end];
                }
                has_later.set(row, is_halved | (has_later.get(row) & !goes_past));
                halves[row] = halves[row] + u64::from(is_halved) - u64::from(goes_past);
                self.is_hit.set(row, is_met & is_convex);
                self.is_miss.set(row, !is_met & !goes_past);
                goes_in | goes_past
            },
        );
        Flags(halves.map(|left| (left == 0).into()))
    }

    /// Runs [`crossing`](super::roots::crossing) for each row that is still a hit. Returns the times, and which rows proved to
    /// have no crossing.
    #[inline(always)]
    fn find_crossings(
        &mut self,
        [mut times, limits]: [Column; 2],
        distances: &Column,
    ) -> (Column, Flags) {
        let (is_used, mut has_none) = (self.is_hit, Flags::default());
        repeat(
            MOST_STEPS,
            #[inline(always)]
            |row| {
                let rounding = self.sizes(row).rounding();
                let step = toward_crossing(
                    &self.leg(row),
                    [times[row], limits[row]],
                    distances[row],
                    rounding,
                );
                times[row] = select(step.goes_on, step.next, times[row]);
                self.is_hit.set(row, is_used.get(row) & step.is_there);
                has_none.set(row, is_used.get(row) & !step.is_there & !step.goes_on);
                is_used.get(row) & step.goes_on
            },
        );
        (times, has_none)
    }

    /// Runs [`turning_point`](super::roots::turning_point) between the entry and the exit of each row that is still a hit.
    #[inline(always)]
    fn find_nearest(&mut self) {
        let (mut times, mut rates, mut is_used) = (self.span, [Column::default(); 2], self.is_hit);
        for row in 0..BATCH {
            for end in 0..2 {
                rates[end][row] = closing(&self.leg(row), times[end][row]);
            }
            is_used.set(
                row,
                is_used.get(row)
                    & holds_turn([
                        (times[0][row], rates[0][row]),
                        (times[1][row], rates[1][row]),
                    ]),
            );
        }
        repeat(
            MOST_STEPS,
            #[inline(always)]
            |row| {
                let bracket = [
                    (times[0][row], rates[0][row]),
                    (times[1][row], rates[1][row]),
                ];
                let narrower = toward_turn(&self.leg(row), bracket);
                [
                    (times[0][row], rates[0][row]),
                    (times[1][row], rates[1][row]),
                ] = narrower.unwrap_or(bracket);
                self.is_hit.set(row, is_used.get(row) & narrower.is_none());
                is_used.get(row) & narrower.is_some()
            },
        );
        self.nearest = times[1];
    }
}

/// Calls `step` for every row, for at most this many `rounds`. It stops after a round in which every call returns `false`.
#[inline(always)]
fn repeat(rounds: usize, mut step: impl FnMut(usize) -> bool) {
    for _ in 0..rounds {
        let mut goes_on = false;
        for row in 0..BATCH {
            goes_on |= step(row);
        }
        if !goes_on {
            return;
        }
    }
}

#[cfg(test)]
mod tests {
    use bevy_math::{Vec2, Vec3};
    use fastrand::Rng;

    use super::*;
    use crate::solve::curved::CurvedPair;
    use crate::support::parallel::Workers;

    /// Two balls that come to about one place at one time, give or take `scatter` radii. One in four flies straight.
    fn pair<V: PredictionVector>(rng: &mut Rng, scatter: f32) -> [(Body<V>, Parabola<V::Wide>); 2] {
        let (time, unit) = (4.0 * rng.f32(), 10_f32.powi(rng.i32(-6..6)));
        [(); 2].map(|()| {
            let thrust = [0.0, 1.0, 60.0, 900.0][rng.usize(..4)];
            let [miss, velocity, acceleration] = [scatter, 140.0, thrust].map(|size| {
                V::from_world((Vec3::from([(); 3].map(|()| rng.f32())) - 0.5) * size * unit)
            });
            let position = miss - (velocity + acceleration * (time / 2.0)) * time;
            let path = Parabola {
                velocity: velocity.widen(),
                acceleration: acceleration.widen(),
            };
            (Body::new(position, velocity, unit * rng.f32()), path)
        })
    }

    /// Returns how many rows were left unsettled, were clear, and were hits.
    fn check<V: PredictionVector>(touching: Touching, simd: Level) -> [usize; 3] {
        const HORIZON: f32 = 3.0;
        let (mut rng, mut batch, mut counts) =
            (Rng::with_seed(16), ParabolaBatch::<V>::default(), [0; 3]);
        for round in 0..400 {
            // A batch that is not full keeps stale rows from the round before.
            let mut rows = Vec::new();
            for _ in 0..BATCH - round % 5 {
                let [(a, ours), (b, theirs)] = pair::<V>(&mut rng, [0.5, 2.0, 20.0][round % 3]);
                if batch.set(rows.len(), [&a, &b], [ours, theirs], HORIZON) {
                    rows.push(([a, b], [ours, theirs]));
                }
            }
            batch.solve(touching, simd);
            for (row, ([a, b], parabolas)) in rows.iter().enumerate() {
                let Some(outcome) = batch.get(row, [a, b], parabolas[0]) else {
                    counts[0] += 1;
                    continue;
                };
                let paths = parabolas.map(|it| Path::accelerating(it.velocity, it.acceleration));
                let alone = CurvedPair::new([a, b], paths.each_ref(), HORIZON).foresee(
                    -1.0,
                    touching,
                    &mut { MOST_SPANS },
                );
                assert_eq!(format!("{outcome:?}"), format!("{:?}", alone.unwrap()));
                counts[1 + usize::from(matches!(outcome, Outcome::Hit(..)))] += 1;
            }
        }
        counts
    }

    #[test]
    fn a_batch_gives_the_bits_that_each_pair_gets_alone() {
        for touching in [Touching::Collides, Touching::Misses] {
            for Workers { simd, .. } in Workers::at_each_level() {
                for counts in [check::<Vec2>(touching, simd), check::<Vec3>(touching, simd)] {
                    assert!(counts[1] > 1000 && counts[2] > 1000, "{counts:?}");
                }
            }
        }
    }
}
