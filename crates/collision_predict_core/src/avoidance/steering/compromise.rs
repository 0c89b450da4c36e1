//! Finds the velocity that best meets each craft's wishes, by Newton's method, for one leaf of crafts at once.

use fearless_simd::{f32x8, mask32x8, prelude::*};

use super::demands::Demands;
use super::lanes::{LANES, Vectors, least, most, only};
use super::profile::{ProfileLanes, turned_right};
use crate::geometry::WideVector;

/// Newton's method starts from the present velocity, and seldom needs more than two steps.
const MOST_STEPS: usize = 4;
/// While it gives way, a craft follows its wishes with a lag: the time in which it flies this share of its radius. That damps the
/// oscillation of neighbours that react to each other's last move.
const LAG: f32 = 0.04;
/// On one tick, a craft that gives way changes its velocity by at most this share of its cruising speed, unless a rule needs
/// more.
const SMOOTHEST: f32 = 0.3;
/// A craft that is fully blocked turns 74° to its right. This is the tangent of half that angle.
const FULL_TURN: f32 = 0.75;
/// Behind any neighbour, a craft makes this share of the full turn...
const QUEUE_TURN: f32 = 0.1;
/// ...and up to this share more as it finds room to its right. So a jam in the open becomes a roundabout, and a jam at a door
/// stays a queue.
const ROUNDABOUT_TURN: f32 = 0.6;

/// One wish for each lane. A lane with no wish holds zeros.
#[derive(Clone, Copy, Default)]
pub(super) struct WishRow {
    normal: [[f32; LANES]; 3],
    offset: [f32; LANES],
    weight: [f32; LANES],
}

/// The choice that the crafts of one leaf are making. Spare lanes repeat the last craft.
pub(super) struct Compromise<'a, S: Simd, const AXES: usize> {
    pub simd: S,
    pub tick: f32,
    /// From 0 to 1: how squarely a neighbour stands in each craft's way.
    pub blocked: f32x8<S>,
    /// The same, but only for neighbours that the craft should pass on the right.
    pub confronted: f32x8<S>,
    own: &'a ProfileLanes<'a, S, AXES>,
    /// Each craft's preferred velocity, or that of its detour, divided by its cruising speed.
    heading: Vectors<S, AXES>,
    /// Each `heading`, turned to the right.
    right: Vectors<S, AXES>,
    /// Whether each craft is on a detour or near a wall, where its heading may change abruptly.
    is_wary: mask32x8<S>,
    rows: &'a mut Vec<WishRow>,
}

impl<'a, S: Simd, const AXES: usize> Compromise<'a, S, AXES> {
    /// Starts with the wishes and the detours in each lane's `demands`.
    #[inline(always)]
    pub fn new<W: WideVector>(
        own: &'a ProfileLanes<S, AXES>,
        demands: &[Demands<W>; LANES],
        rows: &'a mut Vec<WishRow>,
        tick: f32,
    ) -> Self {
        let (simd, mut heading, mut right) = (own.cruise.simd, own.heading, own.right);
        let mut is_wary = 0;
        rows.clear();
        for (lane, demands) in demands.iter().enumerate() {
            is_wary |= u64::from(demands.way_round.is_some() || !demands.rules.is_empty()) << lane;
            if let Some(way) = demands
                .way_round
                .map(|way| way / f64::from(own.cruise[lane]))
            {
                heading.set(lane, way);
                right.set(lane, turned_right(way));
            }
            rows.resize(rows.len().max(demands.wishes.len()), WishRow::default());
            for (row, wish) in rows.iter_mut().zip(&demands.wishes) {
                (0..AXES)
                    .for_each(|axis| row.normal[axis][lane] = wish.half_space.normal[axis] as f32);
                (row.offset[lane], row.weight[lane]) =
                    (wish.half_space.offset as f32, wish.weight as f32);
            }
        }
        let zero = f32x8::splat(simd, 0.0);
        Self {
            simd,
            own,
            heading,
            right,
            is_wary: mask32x8::from_bitmask(simd, is_wary),
            tick,
            blocked: zero,
            confronted: zero,
            rows,
        }
    }

    /// Adds a wish in the lanes where `has` is set.
    #[inline(always)]
    pub fn wish(
        &mut self,
        has: mask32x8<S>,
        normal: Vectors<S, AXES>,
        offset: f32x8<S>,
        weight: f32x8<S>,
    ) {
        let mut row = WishRow {
            offset: only(has, offset).into(),
            weight: only(has, weight).into(),
            ..WishRow::default()
        };
        for axis in 0..AXES {
            row.normal[axis] = only(has, normal.0[axis]).into();
        }
        self.rows.push(row);
    }

    /// Each craft's velocity, and a mask of the crafts that are hindered. The others should simply take their preferred
    /// velocities.
    #[inline(always)]
    pub fn settle(self) -> (Vectors<S, AXES>, mask32x8<S>) {
        let (present, preferred) = (self.own.velocity, self.heading * self.own.cruise);
        let mut is_hindered = mask32x8::splat(self.simd, false);
        for row in self.rows.iter() {
            let (normal, offset, _) = row.load(self.simd);
            is_hindered |= normal.dot(preferred).simd_gt(offset);
        }
        let (change, smoothest) = (preferred - present, self.own.cruise * SMOOTHEST);
        is_hindered |= self.is_wary & change.dot(change).simd_gt(smoothest * smoothest);
        if !is_hindered.any_true() {
            return (preferred, is_hindered);
        }
        let change = self.compromise(self.turned() * self.own.cruise) - present;
        (
            present + change * least(smoothest / change.dot(change).sqrt(), 1.0),
            is_hindered,
        )
    }

    /// Each craft's heading, turned to the right as far as the craft is held up. Keeping right is what frees a symmetric jam.
    #[inline(always)]
    fn turned(&self) -> Vectors<S, AXES> {
        let (heading, present) = (self.heading, self.own.velocity * (1.0 / self.own.cruise));
        let held_up = least(
            most(1.0 - present.dot(heading) / heading.dot(heading), 0.0),
            1.0,
        );
        let sideways = most(self.right.dot(present), 0.0);
        let cause = self.confronted + self.blocked * (sideways * ROUNDABOUT_TURN + QUEUE_TURN);
        let half = held_up * least(cause, 1.0) * FULL_TURN;
        (heading * (1.0 - half * half) + self.right * (half * 2.0)) * (1.0 / (half * half + 1.0))
    }

    /// The velocity of least cost. The cost is quadratic while the set of broken wishes stays the same, so each step solves one
    /// linear system.
    #[inline(always)]
    fn compromise(&self, preferred: Vectors<S, AXES>) -> Vectors<S, AXES> {
        let (simd, present) = (self.simd, self.own.velocity);
        let (inertia, mut velocity) = (
            self.own.radius * (LAG / self.tick) / self.own.cruise,
            present,
        );
        for _ in 0..MOST_STEPS {
            let (mut matrix, mut pull) = (
                [Vectors([f32x8::splat(simd, 0.0); AXES]); AXES],
                preferred + present * inertia,
            );
            for (axis, row) in matrix.iter_mut().enumerate() {
                row.0[axis] = inertia + 1.0;
            }
            for row in self.rows.iter() {
                let (normal, offset, weight) = row.load(simd);
                let weighted = normal * only(normal.dot(velocity).simd_gt(offset), weight);
                for (row, share) in matrix.iter_mut().zip(normal.0) {
                    *row = *row + weighted * share;
                }
                pull = pull + weighted * offset;
            }
            let (last, mut has_moved) = (
                core::mem::replace(&mut velocity, solve(matrix, pull)),
                mask32x8::splat(simd, false),
            );
            for axis in 0..AXES {
                has_moved |= !last.0[axis].simd_eq(velocity.0[axis]);
            }
            if !has_moved.any_true() {
                break;
            }
        }
        velocity
    }
}

impl WishRow {
    /// The normals, the offsets and the weights.
    #[inline(always)]
    fn load<S: Simd, const AXES: usize>(&self, simd: S) -> (Vectors<S, AXES>, f32x8<S>, f32x8<S>) {
        let mut normal = [f32x8::splat(simd, 0.0); AXES];
        for (axis, numbers) in normal.iter_mut().zip(&self.normal) {
            *axis = f32x8::load_array_ref(simd, numbers);
        }
        (
            Vectors(normal),
            self.offset.simd_into(simd),
            self.weight.simd_into(simd),
        )
    }
}

/// Solves a linear system by Gauss-Jordan elimination. The matrix is positive definite, so it needs no pivoting.
#[inline(always)]
fn solve<S: Simd, const AXES: usize>(
    mut rows: [Vectors<S, AXES>; AXES],
    mut sums: Vectors<S, AXES>,
) -> Vectors<S, AXES> {
    for pivot in 0..AXES {
        let scale = 1.0 / rows[pivot].0[pivot];
        (rows[pivot], sums.0[pivot]) = (rows[pivot] * scale, sums.0[pivot] * scale);
        for other in 0..AXES {
            if other != pivot {
                let share = rows[other].0[pivot];
                (rows[other], sums.0[other]) = (
                    rows[other] - rows[pivot] * share,
                    sums.0[other] - sums.0[pivot] * share,
                );
            }
        }
    }
    sums
}
