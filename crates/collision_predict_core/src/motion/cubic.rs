//! The two approximations to a span of a path, each with a bound on its error: a Hermite cubic, and a padded chord.

use core::ops::{Add, Sub};

use crate::geometry::WideVector;

/// The greatest of s(1 − s)(1 − 2s) for s from 0 to 1, which is √3 / 18, rounded up.
const S_CURVE_PEAK: f64 = 0.0963;
/// A bound on the relative rounding error of a position.
const ROUNDING: f64 = 8.0 * f64::EPSILON;

/// Where something is on its path at one moment, and how it moves.
#[derive(Clone, Copy, Debug, Default)]
pub struct State<W> {
    /// The position, relative to the start of the path.
    pub position: W,
    /// The velocity.
    pub velocity: W,
}

impl<W: WideVector> State<W> {
    /// A state with this `position` and `velocity`.
    #[inline(always)]
    pub fn new(position: W, velocity: W) -> Self {
        Self { position, velocity }
    }
}

impl<W: WideVector> Add for State<W> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self::new(
            self.position + other.position,
            self.velocity + other.velocity,
        )
    }
}

impl<W: WideVector> Sub for State<W> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self::new(
            self.position - other.position,
            self.velocity - other.velocity,
        )
    }
}

/// The Hermite cubic through two states. The true path is never further from the cubic than `error`.
#[derive(Clone, Copy)]
pub(super) struct Cubic<W> {
    pub start: State<W>,
    pub end: State<W>,
    pub error: f64,
    /// Whether `error` comes from Hermite interpolation alone. If so, it also gives a bound on the error of the acceleration.
    pub is_smooth: bool,
}

impl<W: WideVector> Cubic<W> {
    /// The cubic for a path that takes this many `seconds`, and whose fourth derivative is at most `snap`.
    #[inline(always)]
    pub fn hermite(start: State<W>, end: State<W>, snap: f64, seconds: f64) -> Self {
        let squared = seconds * seconds;
        let error = snap * squared * squared * (1.0 / 384.0);
        Self {
            start,
            end,
            error,
            is_smooth: true,
        }
    }

    #[inline(always)]
    pub fn shifted(mut self, by: W) -> Self {
        self.start.position = self.start.position + by;
        self.end.position = self.end.position + by;
        self
    }

    /// Widens the error to cover an extra motion that stays within this `radius`, however fast it is.
    pub fn blurred(self, radius: f64) -> Self {
        Self {
            error: self.error + radius,
            is_smooth: false,
            ..self
        }
    }

    /// Bounds how far the path lags behind uniform motion between its ends. The lag is measured `along` a unit vector, or with
    /// `None` in any direction.
    #[inline]
    pub fn sag(&self, seconds: f64, along: Option<W>) -> Sag {
        let (travel, [first, last]) = (
            self.end.position - self.start.position,
            [self.start.velocity, self.end.velocity].map(|it| it * seconds),
        );
        // A cubic's acceleration is linear in time, and so is greatest at one end.
        let ends = [
            travel * 6.0 - first * 4.0 - last * 2.0,
            first * 2.0 + last * 4.0 - travel * 6.0,
        ];
        let [start, end] =
            ends.map(|bend| along.map_or_else(|| bend.length(), |along| bend.dot(along)));
        match self.is_smooth {
            true => Sag {
                bend: start.max(end) + 32.0 * self.error,
                blur: 0.0,
            },
            false => Sag {
                bend: start.max(end),
                blur: 2.0 * self.error,
            },
        }
    }

    /// The chord that bounds the path. It is shifted halfway into the bend of the cubic, which halves the pad.
    #[inline(always)]
    pub fn chord(&self, seconds: f64) -> Chord<W> {
        let (from, to) = (self.start.position, self.end.position);
        let bow = (self.start.velocity - self.end.velocity) * (seconds / 16.0);
        let s_curve = (self.start.velocity + self.end.velocity) * (seconds / 2.0) - (to - from);
        let rounding = (from.taxicab() + to.taxicab()) * ROUNDING;
        let (depth, s_curve) = (bow.length(), s_curve.taxicab());
        let bend = 16.0 * depth + 6.0 * s_curve + 32.0 * self.error;
        Chord {
            from: from + bow,
            to: to + bow,
            pad: depth + s_curve * S_CURVE_PEAK + self.error + rounding,
            bend: if self.is_smooth { bend } else { f64::INFINITY },
        }
    }
}

impl<W: WideVector> Add for Cubic<W> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self {
            start: self.start + other.start,
            end: self.end + other.end,
            error: self.error + other.error,
            is_smooth: self.is_smooth && other.is_smooth,
        }
    }
}

/// The motion of one path relative to another. Any bend that they share, such as that of gravity, cancels.
impl<W: WideVector> Sub for Cubic<W> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self {
            start: self.start - other.start,
            end: self.end - other.end,
            error: self.error + other.error,
            is_smooth: self.is_smooth && other.is_smooth,
        }
    }
}

/// A bound on how far a path lags behind uniform motion between its ends. At a fraction s of the span, the lag is at most `bend`
/// × s(1 − s) / 2 + `blur`.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sag {
    pub bend: f64,
    pub blur: f64,
}

/// Uniform motion between two points. At each moment, the true path is within `pad` of the point that moves along the chord.
#[derive(Clone, Copy)]
pub struct Chord<W> {
    /// Where the chord starts.
    pub from: W,
    /// Where the chord ends.
    pub to: W,
    /// The furthest that the path strays from the chord.
    pub pad: f64,
    /// An upper bound on the path's acceleration, times the square of the span's duration.
    pub bend: f64,
}

impl<W: WideVector> Chord<W> {
    /// The chord of a parabola that goes from one state to another in some `seconds`.
    pub(crate) fn of_parabola([start, end]: [State<W>; 2], seconds: f64) -> Self {
        Cubic::hermite(start, end, 0.0, 0.0).chord(seconds)
    }

    /// The point at this fraction of the way along the chord.
    #[inline(always)]
    pub fn at(&self, share: f64) -> W {
        self.from + (self.to - self.from) * share
    }

    /// The fraction of the way at which the chord, extended to an infinite line, is nearest to the origin.
    #[inline(always)]
    fn foot(&self) -> f64 {
        let travel = self.to - self.from;
        -self.from.dot(travel) / travel.dot(travel).max(f64::MIN_POSITIVE)
    }

    /// Whether the path's squared distance from the origin is sure to be convex in time, so that it has at most one minimum. That
    /// holds when the squared speed exceeds the distance times the acceleration.
    #[inline(always)]
    pub(crate) fn is_convex(&self) -> bool {
        let least_travel = (self.to - self.from).length() - self.bend / 2.0;
        least_travel > 0.0 && least_travel * least_travel > self.furthest() * self.bend
    }

    /// An upper bound on the path's distance from the origin.
    #[inline(always)]
    pub(crate) fn furthest(&self) -> f64 {
        self.from.dot(self.from).max(self.to.dot(self.to)).sqrt() + self.pad
    }

    /// The least distance from the origin to the chord, ignoring the pad.
    #[inline(always)]
    pub fn distance(&self) -> f64 {
        self.at(self.foot().clamp(0.0, 1.0)).length()
    }

    /// The fractions of the way between which the chord is within `radius` of the origin, ignoring the pad.
    #[inline(always)]
    pub(crate) fn within(&self, radius: f64) -> Option<[f64; 2]> {
        let (travel, foot) = (self.to - self.from, self.foot());
        let nearest = self.at(foot);
        let depth = radius * radius - nearest.dot(nearest);
        if depth < 0.0 || radius < 0.0 {
            return None;
        }
        // A chord of no length gives an infinite or NaN ratio here, and is within the radius all the way.
        let half = (depth / travel.dot(travel)).sqrt().min(f64::MAX);
        let [from, until] = [(foot - half).max(0.0), (foot + half).min(1.0)];
        (from <= until).then_some([from, until])
    }
}
