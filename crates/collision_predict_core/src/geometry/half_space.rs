//! The nearest velocity within two balls and some half-spaces, by Seidel's incremental method.
//!
//! While the answer so far obeys the next half-space, it stands. Otherwise the new answer lies on that one's
//! plane, which is the same problem in one dimension less.

use super::vector::{PredictionVector, WideVector};

/// A half-space may be overstepped by this share of the speeds at hand, for rounding.
const ROUNDING: f64 = 1e-11;
/// Planes at less than this angle count as parallel.
const PARALLEL: f64 = 1e-7;
/// How many halvings find how far a half-space that cannot be obeyed must give.
const HALVINGS: usize = 12;

/// The velocities that go no faster than `offset` along the unit `normal`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct HalfSpace<W> {
    pub normal: W,
    pub offset: f64,
}

impl<W: WideVector> HalfSpace<W> {
    /// Positive outside.
    #[inline(always)]
    pub fn excess(&self, velocity: W) -> f64 {
        self.normal.dot(velocity) - self.offset
    }
}

/// The velocities that are within a top speed, and within a greatest change. Either may be infinite.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Envelope<W> {
    pub max_speed: f64,
    pub present: W,
    pub max_change: f64,
}

/// A point, a line, a plane or all space.
#[derive(Clone, Copy, Default)]
struct Flat<W> {
    /// The planes that it lies on, at right angles to each other.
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

    /// Where it crosses the plane of a half-space.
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
    /// The nearest to `target` that is within all the `half_spaces`, if any is.
    pub fn nearest(&self, target: W, half_spaces: &[HalfSpace<W>]) -> Option<W> {
        self.nearest_on(Flat::default(), target, half_spaces)
    }

    /// The same, but each half-space that the earlier ones leave no room for is moved out until they do. Also says whether
    /// none was. A craft that is too fast to get within its top speed slows down all it can.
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

    /// A velocity that is within it, in `f32`. If the rounding takes it outside, it is drawn back in.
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

    fn drawn_in<V: PredictionVector<Wide = W>>(&self, velocity: W) -> V {
        let rounding = f64::from(f32::EPSILON) * velocity.taxicab();
        // With unlimited thrust, it can only be a hair over its top speed.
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

    /// The velocity after braking as hard as it can.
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

    fn nearest_on(&self, flat: Flat<W>, target: W, half_spaces: &[HalfSpace<W>]) -> Option<W> {
        let mut best = self.within_balls(&flat, target)?;
        for (index, next) in half_spaces.iter().enumerate() {
            if !self.obeys(next, best) {
                best = self.nearest_on(flat.cut(next)?, target, &half_spaces[..index])?;
            }
        }
        Some(best)
    }

    #[inline(always)]
    fn within_balls(&self, flat: &Flat<W>, target: W) -> Option<W> {
        let target = flat.project(target);
        // Each with the square of its radius.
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
        // It is on the rim where the two spheres meet.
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
