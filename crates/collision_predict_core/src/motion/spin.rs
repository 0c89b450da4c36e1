//! The motion of a body on a chain of arms, each of which turns at a constant rate and carries the next.

use std::sync::Arc;

use bevy_math::{DMat3, DVec3};

use super::cubic::{Cubic, State};
use super::sway::Sway;
use crate::geometry::WideVector;

/// Over a turn of more radians than this, the whole circle bounds the motion more tightly than a cubic does.
const WIDEST_TURN: f64 = 2.5;
/// At most this many radians of turning count as travel. That caps the solvers' tolerance at a ten-thousandth of an arm's length.
const COUNTED_TURN: f64 = 100.0;
/// Scales that differ by more than this factor flatten space, as far as an `f32` can tell.
const MOST_STRETCH: f64 = 1e6;

/// The effect of its ancestors' non-uniform scales on a body's spin. They flatten each circle into an ellipse.
#[derive(Debug)]
pub struct Skew {
    /// The map from the space in which the spin is a true rotation to the world, and its inverse.
    map: DMat3,
    inverse: DMat3,
    /// An upper bound on the factor by which turning can change a length.
    stretch: f64,
}

impl Skew {
    /// Returns `None` if the `map` is so nearly singular that the spin cannot be recovered.
    pub fn new(map: DMat3) -> Option<Arc<Self>> {
        // The square of a matrix's largest singular value is at most any norm of its Gram matrix.
        let most = |map: DMat3| {
            ((map.transpose() * map).abs() * DVec3::ONE)
                .max_element()
                .sqrt()
        };
        let inverse = map.try_inverse()?;
        let stretch = most(map) * most(inverse);
        (stretch < MOST_STRETCH).then(|| {
            Arc::new(Self {
                map,
                inverse,
                stretch,
            })
        })
    }
}

/// An offset that turns about one axis, at a constant rate unless it sways.
#[derive(Clone, Debug)]
pub struct Arm {
    /// A unit vector.
    axis: DVec3,
    rate: f64,
    /// The time at which the arm stops turning, which is infinite unless a contact stops it.
    stop: f64,
    /// The offset from this arm's pivot to the next arm's pivot, or to the body if this is the last arm.
    pub offset: DVec3,
    skew: Option<Arc<Skew>>,
    /// If it has this, `rate` is only a bound.
    sway: Option<Arc<Sway>>,
}

impl Arm {
    /// An arm of no length that turns with the angular velocity `spin`. Returns `None` if that is zero.
    pub fn new(spin: DVec3, skew: Option<Arc<Skew>>) -> Option<Self> {
        let rate = spin.length();
        (rate > 0.0).then_some(Self {
            axis: spin / rate,
            rate,
            stop: f64::INFINITY,
            offset: DVec3::ZERO,
            skew,
            sway: None,
        })
    }

    /// An arm of no length that makes a `sway`.
    pub fn swaying(sway: &Arc<Sway>, skew: Option<Arc<Skew>>) -> Option<Self> {
        Some(Self {
            sway: Some(sway.clone()),
            ..Self::new(sway.axis * sway.rate, skew)?
        })
    }

    /// An arm of no length that turns the other way, under another `skew`.
    pub fn undone(&self, skew: Arc<Skew>) -> Self {
        Self {
            axis: -self.axis,
            offset: DVec3::ZERO,
            skew: Some(skew),
            ..self.clone()
        }
    }

    /// The same arm with its second and third coordinates swapped. That is a mirror, which reverses the sense of turning.
    pub fn swapped(&self) -> Self {
        let swap = DMat3::from_cols(DVec3::X, DVec3::Z, DVec3::Y);
        Self {
            axis: -(swap * self.axis),
            offset: swap * self.offset,
            skew: (self.skew.as_ref()).and_then(|skew| Skew::new(swap * skew.map * swap)),
            ..self.clone()
        }
    }

    /// The velocity of the tip of a `vector` that turns with the arm, at a rate of one radian a second.
    #[inline(always)]
    fn across(&self, vector: DVec3) -> DVec3 {
        match &self.skew {
            None => self.axis.cross(vector),
            Some(skew) => skew.map * self.axis.cross(skew.inverse * vector),
        }
    }

    /// The rotation that the arm has made after `time`, by Rodrigues' formula.
    #[inline]
    fn turn(&self, time: f64) -> impl Fn(DVec3) -> DVec3 {
        let time = time.min(self.stop);
        let (sin, cos) = libm::sincos(
            self.sway
                .as_ref()
                .map_or(self.rate * time, |sway| sway.at(time)[0]),
        );
        move |vector| {
            let across = self.across(vector);
            vector + across * sin + self.across(across) * (1.0 - cos)
        }
    }

    /// The radians a second at which the arm turns at this `time`.
    #[inline]
    fn rate_at(&self, time: f64) -> f64 {
        match &self.sway {
            _ if time > self.stop => 0.0,
            Some(sway) => sway.at(time)[1],
            None => self.rate,
        }
    }

    /// Splits the offset into the part along the axis, which turning leaves in place, and the length of the rest.
    fn split(&self) -> (DVec3, f64) {
        let inward = self.across(self.across(self.offset));
        (self.offset + inward, inward.length())
    }
}

/// How far a body has turned at one time.
pub struct Turn {
    /// The linear map from where each of the body's points was at the start to where it is at this time.
    pub map: DMat3,
    angular_velocity: DVec3,
    /// Under a skew, `map` is not a rotation. This then holds its inverse, and the matrix that takes each point to its velocity.
    skewed: Option<Box<[DMat3; 2]>>,
}

impl Turn {
    /// Where a point was before the turn.
    #[inline(always)]
    pub(crate) fn undo(&self, point: DVec3) -> DVec3 {
        self.skewed
            .as_ref()
            .map_or_else(|| self.map.transpose(), |maps| maps[0])
            * point
    }

    /// The velocity of the part of the body that is at this `point` after the turn.
    #[inline(always)]
    pub(crate) fn velocity_at(&self, point: DVec3) -> DVec3 {
        self.skewed.as_ref().map_or_else(
            || self.angular_velocity.cross(point),
            |maps| maps[1] * point,
        )
    }
}

/// How a body moves relative to its craft's origin. By default it does not.
#[derive(Clone, Debug, Default)]
pub struct Spin(Option<Arc<[Arm]>>);

impl Spin {
    /// The spin of a ball on these `arms`, which are listed from the craft outward.
    pub fn new(arms: &[Arm]) -> Self {
        // Turning does not move a ball whose centre is on every axis.
        let mut beyond = DVec3::ZERO;
        let moves = arms.iter().rev().any(|arm| {
            beyond += arm.offset;
            arm.across(beyond) != DVec3::ZERO
        });
        Self(moves.then(|| arms.into()))
    }

    /// The spin of a shape. Unlike a ball, a shape is changed even by turning about an axis through its centre.
    pub fn turning(arms: &[Arm]) -> Self {
        Self((!arms.is_empty()).then(|| arms.into()))
    }

    /// How far it has turned after `time`.
    pub fn turn(&self, time: f64) -> Turn {
        let (mut map, mut angular_velocity) = (DMat3::IDENTITY, DVec3::ZERO);
        let mut velocities = (self.stretch() > 1.0).then_some(DMat3::ZERO);
        let matrix = |[x, y, z]: [DVec3; 3]| DMat3::from_cols(x, y, z);
        for arm in self.arms() {
            angular_velocity += map * arm.axis * arm.rate_at(time);
            if let Some(sum) = &mut velocities {
                *sum += map
                    * matrix(DVec3::AXES.map(|axis| arm.across(axis)))
                    * map.inverse()
                    * arm.rate_at(time);
            }
            map *= matrix(DVec3::AXES.map(arm.turn(time)));
        }
        let skewed = velocities.map(|velocities| Box::new([map.inverse(), velocities]));
        Turn {
            map,
            angular_velocity,
            skewed,
        }
    }

    /// An upper bound on the factor by which the spin can change a length. It is 1 unless a non-uniform scale skews the spin.
    #[inline]
    pub fn stretch(&self) -> f64 {
        self.arms()
            .iter()
            .filter_map(|arm| Some(arm.skew.as_ref()?.stretch))
            .product()
    }

    /// An upper bound on the speed of a point, divided by that point's distance from the pivot.
    pub(crate) fn rate(&self) -> f64 {
        self.arms().iter().map(|arm| arm.rate).sum::<f64>() * self.stretch()
    }

    /// Its angular velocity, if it is a plain rotation that never changes.
    #[inline]
    pub(crate) fn steady(&self) -> Option<DVec3> {
        match self.arms() {
            [
                arm @ Arm {
                    skew: None,
                    sway: None,
                    stop: f64::INFINITY,
                    ..
                },
            ] => Some(arm.axis * arm.rate),
            _ => None,
        }
    }

    /// Becomes the spin of a shape about its own centre. It allocates only if the `spin` has changed.
    #[inline]
    pub(crate) fn set_steady(&mut self, spin: DVec3) {
        let arm = Arm::new(spin, None);
        let is_same = |new: &Arm| {
            self.steady().is_some()
                && self
                    .arms()
                    .iter()
                    .all(|old| (old.axis, old.rate, old.offset) == (new.axis, new.rate, new.offset))
        };
        if !arm.as_ref().is_some_and(is_same) {
            *self = Self::turning(arm.as_slice());
        }
    }

    /// The rate of the slowest arm, in radians a second.
    pub(crate) fn slowest_rate(&self) -> f64 {
        self.arms()
            .iter()
            .map(|arm| arm.rate)
            .fold(f64::INFINITY, f64::min)
    }

    /// A ball that the body's centre never leaves. Returns the offset from the body's present centre to that
    /// ball's, and the radius.
    pub(crate) fn swing(&self) -> (DVec3, f64) {
        let offsets = self.arms().iter().map(|arm| arm.offset);
        (
            -offsets.clone().sum::<DVec3>(),
            offsets.map(DVec3::length).sum::<f64>() * self.stretch(),
        )
    }

    /// An upper bound on the fraction of a point's swing that is along the unit vector `direction`.
    pub(crate) fn share_across(&self, direction: DVec3) -> f64 {
        match self.arms() {
            [arm @ Arm { skew: None, .. }] => arm.axis.cross(direction).length(),
            _ => 1.0,
        }
    }

    #[inline(always)]
    pub(crate) fn is_still(&self) -> bool {
        self.0.is_none()
    }

    /// Whether nothing turns from this `time` on.
    #[inline(always)]
    pub(crate) fn is_still_from(&self, time: f64) -> bool {
        self.arms().iter().all(|arm| time >= arm.stop)
    }

    /// The same spin, coming to a stop at this `time`.
    pub(crate) fn stopping_at(&self, time: f64) -> Self {
        if self.arms().iter().all(|arm| arm.stop == time) {
            return self.clone();
        }
        let arms = self.arms().iter().map(|arm| Arm {
            stop: time,
            ..arm.clone()
        });
        Self(Some(arms.collect()))
    }

    fn arms(&self) -> &[Arm] {
        self.0.as_deref().unwrap_or_default()
    }

    /// How far the spin has moved the body's centre after `time`, and the velocity that it then gives.
    pub fn state<W: WideVector>(&self, time: f64) -> State<W> {
        state(self.arms(), DVec3::ZERO, time)
    }

    /// About how far the spin has carried the body. The solvers' tolerance grows with this, so it stops at [`COUNTED_TURN`].
    #[inline]
    pub(super) fn travelled(&self, time: f64) -> f64 {
        let last = self.arms().last();
        last.map_or(0.0, |arm| {
            (arm.rate * time).min(COUNTED_TURN) * arm.split().1
        })
    }

    /// The cubic for a span. Arms that turn too fast for a cubic to follow are covered by its error instead.
    pub(super) fn cubic<W: WideVector>(&self, from: f64, until: f64) -> Cubic<W> {
        if self.is_still_from(from) {
            let rest = State::new(self.state(from).position, W::default());
            return Cubic::hermite(rest, rest, 0.0, 0.0);
        }
        let (arms, seconds) = (self.arms(), until - from);
        // Only the first arm has a fixed axis, so only that arm's offset has a part that never moves.
        let lever = |index: usize| match index {
            0 => arms[0].split().1,
            _ => arms[index].offset.length(),
        };
        let (mut slow, mut rate, mut snap) = (0, 0.0, 0.0);
        while slow < arms.len() && (rate + arms[slow].rate) * seconds <= WIDEST_TURN {
            rate += arms[slow].rate;
            snap += lever(slow) * (rate * rate) * (rate * rate);
            slow += 1;
        }
        let Some(fast) = arms.get(slow) else {
            return Cubic::hermite(
                self.state(from),
                self.state(until),
                snap * self.stretch(),
                seconds,
            );
        };

        // The slow arms carry the centre of the first fast arm's circle.
        let (middle, radius) = fast.split();
        snap += middle.length() * (rate * rate) * (rate * rate);
        let [start, end] = [from, until].map(|time| state(&arms[..slow], middle, time));
        let beyond = arms[slow + 1..].iter().map(|arm| arm.offset);
        let to_middle = middle - fast.offset - beyond.clone().sum::<DVec3>();
        let radius = radius + beyond.map(DVec3::length).sum::<f64>();
        Cubic::hermite(start, end, snap * self.stretch(), seconds)
            .shifted(W::from_3d(to_middle))
            .blurred(radius * self.stretch())
    }
}

/// The displacement and velocity, after `time`, of a point that is offset by `tip` from the end of the last arm.
fn state<W: WideVector>(arms: &[Arm], tip: DVec3, time: f64) -> State<W> {
    let (mut now, mut position, mut velocity) = (tip, tip, DVec3::ZERO);
    for arm @ Arm { offset, .. } in arms.iter().rev() {
        let turn = arm.turn(time);
        now += offset;
        position = turn(position + offset);
        velocity = turn(velocity) + arm.across(position) * arm.rate_at(time);
    }
    State::new(W::from_3d(position - now), W::from_3d(velocity))
}
