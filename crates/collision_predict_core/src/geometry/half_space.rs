//! Finds the nearest velocity that lies within two balls and some half-spaces, by Seidel's incremental method.
//!
//! The half-spaces are added one at a time. If the best velocity so far is inside the next half-space, it stays the best.
//! Otherwise the new best lies on the plane that bounds that half-space, which is the same problem with one dimension fewer.

use super::vector::{PredictionVector, WideVector};

/// To allow for rounding, a velocity may be outside a half-space by this share of the speeds involved.
const ROUNDING: f64 = 1e-11;
/// Planes that meet at less than this angle, in radians, count as parallel.
const PARALLEL: f64 = 1e-7;
/// The number of bisection steps that find how far an infeasible half-space must be relaxed.
const HALVINGS: usize = 12;

/// The velocities whose component along the unit `normal` is at most `offset`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct HalfSpace<W> {
    pub normal: W,
    pub offset: f64,
}

impl<W: WideVector> HalfSpace<W> {
    /// The signed distance of `velocity` from the bounding plane. It is positive outside the half-space.
    #[inline(always)]
    pub fn excess(&self, velocity: W) -> f64 {
        self.normal.dot(velocity) - self.offset
    }
}

/// The velocities that a craft can take: those within `max_speed` of zero and within `max_change` of its `present` velocity.
/// Either limit may be infinite.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Envelope<W> {
    pub max_speed: f64,
    pub present: W,
    pub max_change: f64,
}

/// An affine subspace: a point, a line, a plane or all of space.
#[derive(Clone, Copy, Default)]
struct Flat<W> {
    /// The unit normal and offset of each plane that contains the flat. The first `count` are in use, and are mutually
    /// perpendicular.
    planes: [(W, f64); 3],
    count: usize,
}

impl<W: WideVector> Flat<W> {
    #[inline(always)]
    fn project(&self, point: W) -> W {
        let planes = self.planes[..self.count].iter();
        planes.fold(point, |point, &(normal, offset)| {
            point - normal * (normal.dot(point) - offset)
        })
    }

    /// The intersection of this flat with the plane that bounds a half-space, or `None` if the two are parallel.
    fn cut(mut self, by: &HalfSpace<W>) -> Option<Self> {
        let (mut normal, mut offset) = (by.normal, by.offset);
        for &(known, at) in &self.planes[..self.count] {
            let share = normal.dot(known);
            (normal, offset) = (normal - known * share, offset - at * share);
        }
        let length = Some(normal.length()).filter(|&length| length > PARALLEL)?;
        *self.planes.get_mut(self.count)? = (normal / length, offset / length);
        self.count += 1;
        Some(self)
    }
}

impl<W: WideVector> Envelope<W> {
    /// The velocity nearest to `target` that is within the envelope and all the `half_spaces`, if there is one.
    pub fn nearest(&self, target: W, half_spaces: &[HalfSpace<W>]) -> Option<W> {
        self.nearest_on(Flat::default(), target, half_spaces)
    }

    /// Like [`nearest`](Self::nearest), but a half-space that conflicts with the earlier ones is relaxed in place until it does
    /// not. Also returns whether every half-space was obeyed as given.
    ///
    /// A craft that is too fast to get down to its top speed brakes as hard as it can.
    #[inline]
    pub fn nearest_or_least_bad(&self, target: W, half_spaces: &mut [HalfSpace<W>]) -> (W, bool) {
        let Some(mut best) = self.within_balls(&Flat::default(), target) else {
            return (
                self.braked(),
                half_spaces.iter().all(|it| self.obeys(it, self.braked())),
            );
        };
        let mut is_obeyed = true;
        for index in 0..half_spaces.len() {
            let (earlier, [next, ..]) = half_spaces.split_at_mut(index) else {
                break;
            };
            if self.obeys(next, best) {
                continue;
            }
            let on_plane = |offset| {
                let flat = Flat::default().cut(&HalfSpace { offset, ..*next })?;
                self.nearest_on(flat, target, earlier)
            };
            if let Some(found) = on_plane(next.offset) {
                best = found;
                continue;
            }
            let (mut low, mut high) = (next.offset, next.normal.dot(best));
            for _ in 0..HALVINGS {
                let middle = low.midpoint(high);
                match on_plane(middle) {
                    Some(found) => (best, high) = (found, middle),
                    None => low = middle,
                }
            }
            (next.offset, is_obeyed) = (high, false);
        }
        (best, is_obeyed)
    }

    /// Rounds a velocity within the envelope to `f32`, and pulls it back inside if the rounding takes it out.
    #[inline(always)]
    pub fn rounded<V: PredictionVector<Wide = W>>(&self, velocity: W) -> V {
        let (plain, squared) = (V::narrow(velocity), |vector: W| vector.dot(vector));
        let is_within = squared(plain.widen()) <= self.max_speed * self.max_speed
            && squared(plain.widen() - self.present) <= self.max_change * self.max_change;
        if is_within {
            plain
        } else {
            self.drawn_in(velocity)
        }
    }

    /// Rounds a velocity to `f32` after moving it inside the envelope by more than the rounding error.
    fn drawn_in<V: PredictionVector<Wide = W>>(&self, velocity: W) -> V {
        let rounding = f64::from(f32::EPSILON) * velocity.taxicab();
        // With no limit on the change, the velocity can only be slightly over the top speed.
        if self.max_change == f64::INFINITY {
            return V::narrow(velocity * (1.0 - f64::from(f32::EPSILON)));
        }
        let inner = |max_speed: f64| {
            let max_change = (self.max_change - rounding).max(0.0);
            Self {
                max_speed: max_speed.max(0.0),
                max_change,
                ..*self
            }
            .nearest(velocity, &[])
        };
        V::narrow(
            inner(self.max_speed - rounding)
                .or_else(|| inner(f64::INFINITY))
                .unwrap_or(self.present),
        )
    }

    /// The velocity after the craft brakes as hard as it can.
    #[inline(always)]
    pub fn braked(&self) -> W {
        let squared = self.present.dot(self.present);
        match squared > self.max_change * self.max_change {
            true => self.present * (1.0 - self.max_change / squared.sqrt()),
            false => W::default(),
        }
    }

    #[inline(always)]
    fn obeys(&self, half_space: &HalfSpace<W>, velocity: W) -> bool {
        half_space.excess(velocity) <= ROUNDING * (velocity.taxicab() + self.present.taxicab())
    }

    /// Like [`nearest`](Self::nearest), but only among the velocities on `flat`.
    fn nearest_on(&self, flat: Flat<W>, target: W, half_spaces: &[HalfSpace<W>]) -> Option<W> {
        let mut best = self.within_balls(&flat, target)?;
        for (index, next) in half_spaces.iter().enumerate() {
            if !self.obeys(next, best) {
                best = self.nearest_on(flat.cut(next)?, target, &half_spaces[..index])?;
            }
        }
        Some(best)
    }

    /// The velocity on `flat` that is nearest to `target` and within both limits of the envelope, if there is one.
    #[inline(always)]
    fn within_balls(&self, flat: &Flat<W>, target: W) -> Option<W> {
        let target = flat.project(target);
        // The intersection of a ball with the flat, as a centre and a squared radius.
        let slice = |centre: W, radius: f64| {
            let moved = flat.project(centre);
            let left = radius * radius - (moved - centre).dot(moved - centre);
            (left >= 0.0).then_some((moved, left))
        };
        let holds =
            |(centre, squared): (W, f64), point: W| (point - centre).dot(point - centre) <= squared;
        let clamp = |ball @ (centre, squared): (W, f64)| match holds(ball, target) {
            true => target,
            false => {
                centre
                    + (target - centre) * (squared / (target - centre).dot(target - centre)).sqrt()
            }
        };
        let slow = slice(W::default(), self.max_speed)?;
        let clamped = clamp(slow);
        if self.max_change == f64::INFINITY {
            return Some(clamped);
        }
        let gentle = slice(self.present, self.max_change)?;
        if holds(gentle, clamped) {
            return Some(clamped);
        } else if holds(slow, clamp(gentle)) {
            return Some(clamp(gentle));
        }
        // Both limits are active, so the answer is on the rim where their two spheres meet.
        let (between, apart) = (gentle.0 - slow.0, (gentle.0 - slow.0).length());
        let Some(axis) = between.unit() else {
            return Some(clamp(if slow.1 < gentle.1 { slow } else { gentle }));
        };
        let back = (apart * apart + gentle.1 - slow.1) / (2.0 * apart);
        let (middle, rim) = (gentle.0 - axis * back, gentle.1 - back * back);
        let outward = target - middle - axis * axis.dot(target - middle);
        (rim >= -ROUNDING * gentle.1)
            .then(|| middle + outward.unit().unwrap_or_default() * rim.max(0.0).sqrt())
    }
}
