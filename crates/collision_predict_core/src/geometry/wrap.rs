//! A world that wraps round, so that whatever leaves by one side comes in by the other.
//!
//! Such a world is the same as an endless row of copies of itself. A *lap* is the offset from one copy to another, and a body's
//! *images* are its places in all the copies.

use bevy_math::{DVec3, Vec3};

use super::body::Body;
use super::plane::PredictionPlane;
use super::vector::{PredictionVector, WideVector};

/// A body that is wider than this many worlds, such as a half-space, has only one image.
const WIDEST: f64 = 4.0;

/// The bounds of the world. The default does not wrap.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Wrap {
    min: DVec3,
    /// The length of a lap along each axis, or zero along an axis that does not wrap.
    period: DVec3,
}

impl<V: PredictionVector> Body<V> {
    /// Whether it is sure to keep between two corners for some `seconds`. This is a quick test, with room to spare for rounding.
    #[inline(always)]
    pub(crate) fn stays_within(&self, [low, high]: [V; 2], seconds: f32) -> bool {
        const SPARE: f32 = 1.001;
        let radius = SPARE * self.radius;
        (0..V::AXES).fold(true, |is_inside, axis| {
            let from = self.position[axis];
            let to = from + self.velocity[axis] * (SPARE * seconds);
            let holds = |end: f32| (end - radius > low[axis]) & (end + radius < high[axis]);
            is_inside & holds(from) & holds(to)
        })
    }

    /// The same ball in another `lap`. It is widened by the rounding of its new position.
    pub(crate) fn in_lap(self, lap: V::Wide) -> Self {
        let position = self.position.widen() + lap;
        let radius = self.radius + 2.0 * f32::EPSILON * (position.taxicab() + lap.taxicab()) as f32;
        Self::new(V::narrow(position), self.velocity, radius)
    }
}

impl Wrap {
    /// Wraps each axis whose two bounds are finite and differ. `None` if a bound is NaN, or the bounds are the wrong way round.
    pub fn new([min, max]: [Vec3; 2]) -> Option<Self> {
        let period = max.as_dvec3() - min.as_dvec3();
        let finite = |vector: DVec3| DVec3::select(period.is_finite_mask(), vector, DVec3::ZERO);
        min.cmple(max).all().then(|| Self {
            min: finite(min.as_dvec3()),
            period: finite(period),
        })
    }

    /// Whether any axis wraps.
    #[inline(always)]
    pub fn is_on(&self) -> bool {
        self.period != DVec3::ZERO
    }

    /// The same bounds in the coordinates of `V`.
    pub fn arranged<V: PredictionVector>(self, plane: PredictionPlane) -> Self {
        let [min, period] =
            [self.min, self.period].map(|it| V::Wide::from_3d(plane.arrange_wide::<V>(it)).to_3d());
        Self { min, period }
    }

    /// The same bounds along the first two axes of a frame that the world is `turned` into. It is off unless those lie along the world's axes.
    #[cfg(feature = "avoidance")]
    pub(crate) fn turned(self, turned: bevy_math::DMat3) -> Self {
        let is_aligned = (turned.abs() * DVec3::ONE).max_element() < 1.0 + 1e-6;
        let [one, other] =
            [self.min, self.min + self.period].map(|corner| (turned * corner).with_z(0.0));
        if is_aligned {
            Self {
                min: one.min(other),
                period: (other - one).abs(),
            }
        } else {
            Self::default()
        }
    }

    /// The length of a lap along each axis, or zero along an axis that does not wrap.
    pub(crate) fn period(&self) -> DVec3 {
        self.period
    }

    /// The lengths of its shortest side and of its longest.
    pub(crate) fn sides(&self) -> [f64; 2] {
        [
            self.select(self.period, DVec3::INFINITY).min_element(),
            self.period.max_element(),
        ]
    }

    /// Whether a body of this `radius` has more than one image.
    pub(crate) fn repeats(&self, radius: f64) -> bool {
        radius <= WIDEST * self.period.max_element()
    }

    /// Takes the coordinates of one vector along the axes that wrap, and those of the other along the rest.
    #[inline]
    pub(crate) fn select(&self, wrapping: DVec3, otherwise: DVec3) -> DVec3 {
        DVec3::select(self.period.cmpgt(DVec3::ZERO), wrapping, otherwise)
    }

    /// Its lowest corner and its highest, which are infinite along an axis that does not wrap.
    pub(crate) fn corners(&self) -> [DVec3; 2] {
        [
            self.select(self.min, DVec3::NEG_INFINITY),
            self.select(self.min + self.period, DVec3::INFINITY),
        ]
    }

    /// The lap that is nearest to an `offset`. Taking it off leaves the offset to the nearest image.
    #[inline]
    pub fn lap<W: WideVector>(&self, offset: W) -> W {
        W::from_3d(self.select(
            (offset.to_3d() / self.period).round() * self.period,
            DVec3::ZERO,
        ))
    }

    /// The image of a `point` that is inside the bounds.
    #[inline]
    pub fn inside<W: WideVector>(&self, point: W) -> W {
        point - self.lap_of(point)
    }

    /// Like [`inside`](Self::inside), for a point of a result.
    pub fn point<V: PredictionVector>(&self, point: V) -> V {
        V::narrow(self.inside(point.widen()))
    }

    /// The lap of the copy that holds a `point`.
    #[inline]
    fn lap_of<W: WideVector>(&self, point: W) -> W {
        // Nearly every point is inside, which is much quicker to tell.
        let offset = point.to_3d() - self.min;
        if (self.period.cmpeq(DVec3::ZERO)
            | (offset.cmpge(DVec3::ZERO) & offset.cmplt(self.period)))
        .all()
        {
            return W::default();
        }
        let lap = (offset / self.period).floor() * self.period;
        W::from_3d(DVec3::select(lap.is_finite_mask(), lap, DVec3::ZERO))
    }

    /// Every lap in the box between two corners, which may be any size along an axis that does not wrap. `None` if there are more than
    /// `most`.
    #[inline]
    pub(crate) fn laps_between<W: WideVector>(
        &self,
        [low, high]: [DVec3; 2],
        most: usize,
    ) -> Option<impl Iterator<Item = W> + use<W>> {
        let period = self.period;
        // Without SSE4, `floor` is a call into the C library, which takes several times as long as this.
        let floor = |laps: DVec3| {
            let whole = laps.as_i64vec3().as_dvec3();
            self.select(
                DVec3::select(whole.cmpgt(laps), whole - 1.0, whole),
                DVec3::ZERO,
            )
        };
        let (first, last) = (-floor(-low / period), floor(high / period));
        let (count, mut next) = (
            (last - first + 1.0).max(DVec3::ZERO).element_product(),
            first,
        );
        // The laps are counted off like the wheels of an odometer.
        let lap = move |_| {
            let lap = next;
            for axis in 0..3 {
                next[axis] += 1.0;
                if next[axis] <= last[axis] {
                    break;
                }
                next[axis] = first[axis];
            }
            W::from_3d(lap * period + 0.0)
        };
        (count <= most as f64).then(|| (0..count as usize).map(lap))
    }

    /// Cuts the line through some `points` wherever it leaves the bounds, and moves each strip inside them.
    pub fn cut<V: PredictionVector>(&self, points: impl IntoIterator<Item = V>) -> Vec<Vec<V>> {
        /// A line is cut this many times at most, which would fill the screen.
        const MOST_STRIPS: usize = 1024;
        let mut points = points.into_iter().map(|point| point.widen().to_3d());
        let Some(mut from) = points.next() else {
            return Vec::new();
        };
        let ([low, high], mut lap) = (self.corners(), self.lap_of(from));
        let narrow = |point: DVec3| V::narrow(V::Wide::from_3d(point));
        let (mut strips, mut strip) = (Vec::new(), vec![narrow(from - lap)]);
        for to in points {
            loop {
                let [is_below, is_above] = [(to - lap).cmplt(low), (to - lap).cmpgt(high)];
                let sides = DVec3::select(is_above, high, low) + lap;
                let shares = DVec3::select(
                    is_below | is_above,
                    (sides - from) / (to - from),
                    DVec3::INFINITY,
                );
                let axis = shares.min_position();
                if !shares[axis].is_finite() {
                    break;
                }
                from = from.lerp(to, shares[axis]);
                strip.push(narrow(from - lap));
                lap[axis] += self.period[axis] * if is_above.test(axis) { 1.0 } else { -1.0 };
                strips.push(core::mem::replace(&mut strip, vec![narrow(from - lap)]));
                if strips.len() == MOST_STRIPS {
                    return strips;
                }
            }
            strip.push(narrow(to - lap));
            from = to;
        }
        strips.push(strip);
        strips
    }
}
