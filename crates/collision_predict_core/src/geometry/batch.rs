//! Solves many pairs of balls at once, in a structure-of-arrays layout that the compiler can vectorise.
//!
//! The arithmetic is the same as for a single pair, operation for operation, so the results are identical to the bit.

use fearless_simd::{Level, dispatch};

use super::approach::Approach;
use super::body::Body;
use super::encounter::Encounter;
use super::impact::Impact;
use super::vector::PredictionVector;

/// The number of pairs in a [`Batch`]: a whole number of vectors on every instruction set.
pub(crate) const BATCH: usize = 32;

type Column = [f32; BATCH];

/// A column for each coordinate.
#[derive(Clone, Copy, Default)]
struct Vectors<V: PredictionVector>(V::PerAxis<Column>);

impl<V: PredictionVector> Vectors<V> {
    #[inline(always)]
    fn get(&self, row: usize) -> V {
        let mut vector = V::default();
        for axis in 0..V::AXES {
            vector[axis] = self.0[axis][row];
        }
        vector
    }

    #[inline(always)]
    fn set(&mut self, row: usize, vector: V) {
        for axis in 0..V::AXES {
            self.0[axis][row] = vector[axis];
        }
    }
}

/// The inputs and results of [`BATCH`] pairs, with a row for each pair.
#[derive(Default)]
pub(crate) struct Batch<V: PredictionVector> {
    position: [Vectors<V>; 2],
    velocity: [Vectors<V>; 2],
    radius: [Column; 2],
    horizon: Column,

    /// Not zero if the pair is a clear-cut hit, whose impact and approach are then in the columns below.
    solved: [u32; BATCH],
    /// Not zero if the pair is a clear-cut miss.
    is_miss: [u32; BATCH],
    time: Column,
    exit_time: Column,
    point: Vectors<V>,
    normal: Vectors<V>,
    closing_speed: Column,
    /// The time, distance and clearance of the closest approach.
    approach: [Column; 3],
}

impl<V: PredictionVector> Batch<V> {
    #[inline(always)]
    pub fn set(&mut self, row: usize, bodies: [&Body<V>; 2], horizon: f32) {
        for (side, body) in bodies.into_iter().enumerate() {
            self.position[side].set(row, body.position);
            self.velocity[side].set(row, body.velocity);
            self.radius[side][row] = body.radius;
        }
        self.horizon[row] = horizon;
    }

    /// Solves every row, including any that were not set since the last call.
    pub fn solve(&mut self, simd: Level) {
        dispatch!(simd, _simd => self.solve_rows());
    }

    #[inline(always)]
    fn solve_rows(&mut self) {
        for row in 0..BATCH {
            let (a, b) = (self.body(0, row), self.body(1, row));
            let (encounter, trusted) = Encounter::rounded(&a, &b);
            let (impact, clear_cut) = encounter.clear_cut_impact(self.horizon[row]);
            let approach = encounter.approach_ahead();

            self.solved[row] = u32::from(trusted & clear_cut);
            self.is_miss[row] = u32::from(trusted & encounter.is_clear_cut_miss(self.horizon[row]));
            self.time[row] = impact.time;
            self.exit_time[row] = impact.exit_time;
            self.point.set(row, impact.point);
            self.normal.set(row, impact.normal);
            self.closing_speed[row] = impact.closing_speed;
            self.approach[0][row] = approach.time;
            self.approach[1][row] = approach.distance;
            self.approach[2][row] = approach.clearance;
        }
    }

    #[inline(always)]
    fn body(&self, side: usize, row: usize) -> Body<V> {
        Body::new(
            self.position[side].get(row),
            self.velocity[side].get(row),
            self.radius[side][row],
        )
    }

    /// Whether the pair in `row` certainly does not collide.
    #[inline(always)]
    pub fn is_miss(&self, row: usize) -> bool {
        self.is_miss[row] != 0
    }

    /// The result of a clear-cut hit. A pair that is neither that nor a [miss](Self::is_miss) must be solved on its own.
    #[inline(always)]
    pub fn get(&self, row: usize) -> Option<(Impact<V>, Approach)> {
        (self.solved[row] != 0).then(|| {
            let (point, normal) = (self.point.get(row), self.normal.get(row));
            let [time, distance, clearance] = &self.approach;
            (
                Impact::new(
                    self.time[row],
                    self.exit_time[row],
                    point,
                    normal,
                    self.closing_speed[row],
                ),
                Approach::new(time[row], distance[row], clearance[row]),
            )
        })
    }
}
