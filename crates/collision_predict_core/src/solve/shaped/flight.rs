//! How one body moves and turns as seen from the centre of another. It uses three dimensions for 2D bodies too.

use bevy_math::DVec3;

use crate::geometry::WideVector;
use crate::motion::{Chord, Relative, Sag, Spin, State, Turn};
use crate::shape::{Piece, Posed};

/// A [`Relative`] path of either dimension, as a trait object so that the solver for shapes is compiled only once.
pub(super) trait Curve {
    fn state(&self, time: f64) -> State<DVec3>;
    fn chord(&self, from: f64, until: f64) -> Chord<DVec3>;
    /// The end of the smooth leg that continues from `time`.
    fn smooth_until(&self, time: f64) -> f64;
    fn travelled(&self, time: f64) -> f64;
    /// The span must lie within one smooth leg.
    fn sag(&self, from: f64, until: f64, along: Option<DVec3>) -> Sag;
    /// A lower bound on the acceleration `along` a unit vector, if there is a useful one. The span must lie within one smooth leg.
    fn least_acceleration(&self, from: f64, until: f64, along: DVec3) -> Option<f64>;
}

impl<W: WideVector> Curve for Relative<'_, W> {
    fn state(&self, time: f64) -> State<DVec3> {
        let State { position, velocity } = Relative::state(self, time);
        State::new(position.to_3d(), velocity.to_3d())
    }

    fn chord(&self, from: f64, until: f64) -> Chord<DVec3> {
        let Chord {
            from,
            to,
            pad,
            bend,
        } = Relative::chord(self, from, until);
        Chord {
            from: from.to_3d(),
            to: to.to_3d(),
            pad,
            bend,
        }
    }

    fn smooth_until(&self, time: f64) -> f64 {
        self.leg(time, f64::INFINITY).until
    }

    fn travelled(&self, time: f64) -> f64 {
        Relative::travelled(self, time)
    }

    fn sag(&self, from: f64, until: f64, along: Option<DVec3>) -> Sag {
        self.leg(from, until)
            .sag(from, until, along.map(W::from_3d))
    }

    fn least_acceleration(&self, from: f64, until: f64, along: DVec3) -> Option<f64> {
        self.leg(from, until)
            .least_acceleration(from, until, W::from_3d(along))
    }
}

/// A relative motion with a constant acceleration. It is far quicker to evaluate than the two paths that it comes from.
#[derive(Clone, Copy)]
pub(super) struct Parabolic {
    /// The time of the `start`.
    pub from: f64,
    pub start: State<DVec3>,
    pub acceleration: DVec3,
}

impl Curve for Parabolic {
    #[inline(always)]
    fn state(&self, time: f64) -> State<DVec3> {
        let (State { position, velocity }, seconds) = (self.start, time - self.from);
        let gained = self.acceleration * seconds;
        State::new(
            position + (velocity + gained * 0.5) * seconds,
            velocity + gained,
        )
    }

    fn chord(&self, from: f64, until: f64) -> Chord<DVec3> {
        Chord::of_parabola([from, until].map(|time| self.state(time)), until - from)
    }

    fn smooth_until(&self, _: f64) -> f64 {
        f64::INFINITY
    }

    fn travelled(&self, time: f64) -> f64 {
        self.state(time).position.distance(self.start.position)
    }

    fn sag(&self, from: f64, until: f64, along: Option<DVec3>) -> Sag {
        let rate = along.map_or_else(
            || self.acceleration.length(),
            |along| self.acceleration.dot(along),
        );
        Sag {
            bend: rate * (until - from) * (until - from),
            blur: 0.0,
        }
    }

    fn least_acceleration(&self, _: f64, _: f64, along: DVec3) -> Option<f64> {
        Some(self.acceleration.dot(along))
    }
}

/// The path of the second body's centre, relative to the first body's centre.
#[derive(Clone, Copy)]
pub(super) enum CentrePath<'a> {
    /// A straight line, given by its state at time zero.
    Line(State<DVec3>),
    Curve(&'a dyn Curve),
}

/// The relative motion of two bodies, which are numbered 0 and 1.
#[derive(Clone, Copy)]
pub(super) struct Flight<'a> {
    pub centre_path: CentrePath<'a>,
    /// How each body turns about its centre, if it does.
    pub turns: [Option<&'a Spin>; 2],
}

/// The two bodies at one time.
pub(super) struct Moment {
    pub state: State<DVec3>,
    pub turns: [Option<Turn>; 2],
}

impl Flight<'_> {
    /// The relative velocity, if it is constant and neither body turns.
    #[inline(always)]
    pub fn steady_velocity(&self) -> Option<DVec3> {
        match (self.centre_path, self.turns) {
            (CentrePath::Line(state), [None, None]) => Some(state.velocity),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn state(&self, time: f64) -> State<DVec3> {
        match self.centre_path {
            CentrePath::Line(State { position, velocity }) => {
                State::new(position + velocity * time, velocity)
            }
            CentrePath::Curve(curve) => curve.state(time),
        }
    }

    #[inline(always)]
    pub fn at(&self, time: f64) -> Moment {
        let turn = |turn: Option<&Spin>| Some(turn?.turn(time));
        Moment {
            state: self.state(time),
            turns: [turn(self.turns[0]), turn(self.turns[1])],
        }
    }

    pub fn chord(&self, from: f64, until: f64) -> Chord<DVec3> {
        match self.centre_path {
            CentrePath::Line(_) => Chord {
                from: self.state(from).position,
                to: self.state(until).position,
                pad: 0.0,
                bend: 0.0,
            },
            CentrePath::Curve(curve) => curve.chord(from, until),
        }
    }

    pub fn smooth_until(&self, time: f64) -> f64 {
        match self.centre_path {
            CentrePath::Line(_) => f64::INFINITY,
            CentrePath::Curve(curve) => curve.smooth_until(time),
        }
    }

    /// The [`Sag`] of the second body's centre, over a smooth span.
    pub fn sag(&self, from: f64, until: f64, along: Option<DVec3>) -> Sag {
        match self.centre_path {
            CentrePath::Line(_) => Sag::default(),
            CentrePath::Curve(curve) => curve.sag(from, until, along),
        }
    }

    /// A lower bound on the acceleration of every point of the second body `along` a unit vector, over a smooth span. `None` if
    /// there is no useful bound, as when either body turns.
    pub fn least_acceleration(&self, from: f64, until: f64, along: DVec3) -> Option<f64> {
        match (self.centre_path, self.turns) {
            (CentrePath::Line(_), [None, None]) => Some(0.0),
            (CentrePath::Curve(curve), [None, None]) => {
                curve.least_acceleration(from, until, along)
            }
            _ => None,
        }
    }

    /// For each body, an upper bound on the factor by which its turn can stretch a length. It is 1 unless a scale is non-uniform.
    pub fn stretches(&self) -> [f64; 2] {
        self.turns.map(|turn| turn.map_or(1.0, Spin::stretch))
    }

    /// About how far the two centres have travelled by `time`, with every lap counted.
    pub fn travelled(&self, time: f64) -> f64 {
        match self.centre_path {
            CentrePath::Line(state) => state.velocity.length() * time.abs(),
            CentrePath::Curve(curve) => curve.travelled(time),
        }
    }

    /// For each body, an upper bound on its rate of turn, in radians a second.
    pub fn rates(&self) -> [f64; 2] {
        self.turns.map(|turn| turn.map_or(0.0, Spin::rate))
    }
}

impl Moment {
    /// One piece of each body, as it lies now.
    #[inline(always)]
    pub fn posed<'a>(&'a self, pieces: [&'a Piece; 2]) -> [Posed<'a>; 2] {
        let posed = |body: usize, shift| Posed {
            piece: pieces[body],
            rotation: self.turns[body].as_ref().map(|turn| &turn.map),
            shift,
        };
        [posed(0, DVec3::ZERO), posed(1, self.state.position)]
    }

    /// The gap between one piece of each body, measured along a unit vector from the first to the second. It is minus infinity
    /// if the vector does not face a half-space squarely.
    #[inline(always)]
    pub fn gap_along(&self, pieces: [&Piece; 2], normal: DVec3) -> f64 {
        /// The cosine of the angle within which a half-space counts as square to the vector.
        const SQUARE: f64 = 1.0 - 1e-12;
        let [a, b] = self.posed(pieces);
        let faces =
            |piece: Posed, way: DVec3| piece.plane().is_none_or(|own| own.dot(way) >= SQUARE);
        match faces(a, normal) && faces(b, -normal) {
            true => -(b.height(-normal) + a.height(normal)) - (a.piece.radius + b.piece.radius),
            false => f64::NEG_INFINITY,
        }
    }

    /// Where the turn has taken a point of one body, relative to that body's centre.
    #[inline(always)]
    pub fn turned(&self, body: usize, point: DVec3) -> DVec3 {
        self.turns[body]
            .as_ref()
            .map_or(point, |turn| turn.map * point)
    }

    /// The inverse of [`turned`](Self::turned).
    #[inline(always)]
    pub fn unturned(&self, body: usize, point: DVec3) -> DVec3 {
        self.turns[body]
            .as_ref()
            .map_or(point, |turn| turn.undo(point))
    }

    /// The centre of the other body, relative to the centre of `host`.
    #[inline(always)]
    pub fn offset_from(&self, host: usize) -> DVec3 {
        if host == 0 {
            self.state.position
        } else {
            -self.state.position
        }
    }

    /// The velocity of the second body's point `theirs`, relative to the first body's point `ours`. Both points are given
    /// relative to the first body's centre.
    #[inline(always)]
    pub fn velocity_between(&self, [ours, theirs]: [DVec3; 2]) -> DVec3 {
        let swing = |body: usize, arm: DVec3| {
            self.turns[body]
                .as_ref()
                .map_or(DVec3::ZERO, |turn| turn.velocity_at(arm))
        };
        self.state.velocity + swing(1, theirs - self.state.position) - swing(0, ours)
    }
}

/// The seconds in which a gap of this much `room` closes, from a `closing` speed and with a constant acceleration `bend` that
/// widens it.
#[inline(always)]
pub(super) fn time_to_close(room: f64, closing: f64, bend: f64) -> f64 {
    let root = (closing * closing - 2.0 * bend * room).sqrt();
    match closing > 0.0 {
        _ if root.is_nan() => f64::INFINITY,
        true => 2.0 * room / (closing + root),
        false if bend < 0.0 => (closing - root) / bend,
        false => f64::INFINITY,
    }
}
