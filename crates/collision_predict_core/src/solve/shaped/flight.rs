//! How one body moves and turns as it is seen from the centre of another, in three dimensions whichever they have.

use bevy_math::DVec3;

use crate::geometry::WideVector;
use crate::motion::{Chord, Relative, Sag, Spin, State, Turn};

/// A [`Relative`] of either dimension.
pub(super) trait Curve {
    fn state(&self, time: f64) -> State<DVec3>;
    fn chord(&self, from: f64, until: f64) -> Chord<DVec3>;
    /// The end of the smooth part that goes on from `time`.
    fn smooth_until(&self, time: f64) -> f64;
    fn travelled(&self, time: f64) -> f64;
    /// For a smooth span.
    fn sag(&self, from: f64, until: f64, along: Option<DVec3>) -> Sag;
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
}

#[derive(Clone, Copy)]
pub(super) enum Way<'a> {
    /// As it is at time zero.
    Line(State<DVec3>),
    Curve(&'a dyn Curve),
}

#[derive(Clone, Copy)]
pub(super) struct Flight<'a> {
    /// Of the second body's centre.
    pub way: Way<'a>,
    /// How each body turns about its centre, if it does.
    pub turns: [Option<&'a Spin>; 2],
}

/// The two bodies at one time.
pub(super) struct Moment {
    pub state: State<DVec3>,
    pub turns: [Option<Turn>; 2],
}

impl Flight<'_> {
    /// The velocity, if it is constant and neither turns.
    #[inline(always)]
    pub fn steady_velocity(&self) -> Option<DVec3> {
        match (self.way, self.turns) {
            (Way::Line(state), [None, None]) => Some(state.velocity),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn state(&self, time: f64) -> State<DVec3> {
        match self.way {
            Way::Line(State { position, velocity }) => {
                State::new(position + velocity * time, velocity)
            }
            Way::Curve(curve) => curve.state(time),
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
        match self.way {
            Way::Line(_) => Chord {
                from: self.state(from).position,
                to: self.state(until).position,
                pad: 0.0,
                bend: 0.0,
            },
            Way::Curve(curve) => curve.chord(from, until),
        }
    }

    pub fn smooth_until(&self, time: f64) -> f64 {
        match self.way {
            Way::Line(_) => f64::INFINITY,
            Way::Curve(curve) => curve.smooth_until(time),
        }
    }

    /// Of the second centre, over a smooth span.
    pub fn sag(&self, from: f64, until: f64, along: Option<DVec3>) -> Sag {
        match self.way {
            Way::Line(_) => Sag::default(),
            Way::Curve(curve) => curve.sag(from, until, along),
        }
    }

    /// At least the factor by which turning can change a length of each.
    pub fn stretches(&self) -> [f64; 2] {
        self.turns.map(|turn| turn.map_or(1.0, Spin::stretch))
    }

    /// About how far the two centres have travelled by `time`, with every lap counted.
    pub fn travelled(&self, time: f64) -> f64 {
        match self.way {
            Way::Line(state) => state.velocity.length() * time.abs(),
            Way::Curve(curve) => curve.travelled(time),
        }
    }

    /// At least the radians a second at which each turns.
    pub fn rates(&self) -> [f64; 2] {
        self.turns.map(|turn| turn.map_or(0.0, Spin::rate))
    }
}

impl Moment {
    /// Where a point of one body has got to, from that body's centre.
    #[inline(always)]
    pub fn turned(&self, body: usize, point: DVec3) -> DVec3 {
        self.turns[body]
            .as_ref()
            .map_or(point, |turn| turn.map * point)
    }

    /// The other way.
    #[inline(always)]
    pub fn unturned(&self, body: usize, point: DVec3) -> DVec3 {
        self.turns[body]
            .as_ref()
            .map_or(point, |turn| turn.undo(point))
    }

    /// The centre of the other body, from that of `host`.
    #[inline(always)]
    pub fn offset_from(&self, host: usize) -> DVec3 {
        if host == 0 {
            self.state.position
        } else {
            -self.state.position
        }
    }

    /// Of a point of the second, as seen from a point of the first. Both are from the first's centre.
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
