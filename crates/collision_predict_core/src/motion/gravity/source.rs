//! One attractor, and the combined pull of many.

use crate::support::id::Id;
use bevy_math::{DVec3, Vec3};

use crate::geometry::WideVector;
use crate::motion::course::Course;
use crate::motion::cubic::State;
use crate::motion::path::Path;

/// The pull of one attractor. It holds the values of the plugin's `Attractor`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PointMass {
    /// The acceleration at a distance d is `strength` / d².
    pub strength: f32,
    /// Within this distance, the pull falls linearly to zero at the centre.
    pub radius: f32,
}

impl PointMass {
    /// The pull at this `distance`, divided by the distance.
    #[inline(always)]
    pub fn pull_per_length(self, distance: f64) -> f64 {
        let distance = distance.max(self.radius.into());
        if distance > 0.0 {
            f64::from(self.strength) / (distance * distance * distance)
        } else {
            0.0
        }
    }
}

/// An attractor with its motion. All values are in 3D world space, even if its craft moves in 2D.
#[derive(Clone, Debug)]
pub struct Source {
    /// How it pulls.
    pub attractor: PointMass,
    /// Where it is now.
    pub position: DVec3,
    /// The course of its craft.
    pub course: Course<Vec3>,
    /// Whether its craft is confined to the prediction plane, and so feels only the pull along that plane.
    pub is_flat: bool,
    /// Its own path, with any spin.
    pub path: Path<DVec3>,
}

impl Source {
    /// Whether its path must be integrated.
    pub(super) fn is_pulled(&self) -> bool {
        self.course.is_attracted && self.course.plan.is_none()
    }

    /// The attractor's position in the world at this `time`, and its velocity.
    #[inline(always)]
    pub(super) fn state(&self, time: f64) -> State<DVec3> {
        let mut state = match self.path.parabola() {
            Some(parabola) => parabola.state(time),
            None => self.state_on_curve(time),
        };
        state.position += self.position;
        state
    }

    /// Few attractors need this. If it were inlined, it would swell every stage of every integration step.
    #[inline(never)]
    fn state_on_curve(&self, time: f64) -> State<DVec3> {
        self.path.state(time)
    }
}

/// The id of an attractor's craft, the attractor, and the attractor's state relative to the craft that it pulls.
pub(super) type Seen<W> = (Id, PointMass, State<W>);

/// What the attractors of all other crafts add to the acceleration of `craft`.
#[inline(always)]
pub(super) fn pull<W: WideVector>(craft: Id, sources: impl Iterator<Item = Seen<W>>) -> W {
    let mut sum = W::default();
    for (owner, attractor, State { position, .. }) in sources {
        if owner != craft {
            sum = sum + position * attractor.pull_per_length(position.length());
        }
    }
    sum
}

/// About the least time in which `craft` could fly or fall to an attractor of another craft.
#[inline(always)]
pub(super) fn timescale<W: WideVector>(craft: Id, sources: impl Iterator<Item = Seen<W>>) -> f64 {
    let rates = sources
        .filter(|source| source.0 != craft)
        .map(|(_, attractor, seen)| {
            let distance = seen.position.length().max(attractor.radius.into());
            let passing = if distance > 0.0 {
                seen.velocity.length() / distance
            } else {
                0.0
            };
            passing + attractor.pull_per_length(distance).abs().sqrt()
        });
    1.0 / rates.fold(0.0, f64::max)
}
