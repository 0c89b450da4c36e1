//! One attractor, and the pull of many.

use bevy_ecs::entity::Entity;
use bevy_math::{DVec3, Vec3};

use crate::geometry::WideVector;
use crate::motion::components::Attractor;
use crate::motion::course::Course;
use crate::motion::cubic::State;
use crate::motion::path::Path;

/// In world space, whichever dimension its craft moves in.
#[derive(Clone, Debug)]
pub(crate) struct Source {
    pub attractor: Attractor,
    pub position: DVec3,
    pub course: Course<Vec3>,
    /// Whether its craft keeps to the plane, and feels only what pulls it there.
    pub is_flat: bool,
    pub path: Path<DVec3>,
}

impl Source {
    /// Whether its path must be integrated.
    pub(super) fn is_pulled(&self) -> bool {
        self.course.is_attracted && self.course.plan.is_none()
    }

    #[inline(always)]
    pub(super) fn state(&self, time: f64) -> State<DVec3> {
        let mut state = match self.path.parabola() {
            Some(parabola) => parabola.state(time),
            None => self.state_on_curve(time),
        };
        state.position += self.position;
        state
    }

    /// Few need this, and it would swell every stage of every step.
    #[inline(never)]
    fn state_on_curve(&self, time: f64) -> State<DVec3> {
        self.path.state(time)
    }
}

/// An attractor's craft, the attractor, and its state as it is seen from what it pulls.
pub(super) type Seen<W> = (Entity, Attractor, State<W>);

/// What the attractors of all other crafts add to the acceleration of `craft`.
#[inline(always)]
pub(super) fn pull<W: WideVector>(craft: Entity, sources: impl Iterator<Item = Seen<W>>) -> W {
    let mut sum = W::default();
    for (owner, attractor, State { position, .. }) in sources {
        if owner != craft {
            sum = sum + position * attractor.pull_per_length(position.length());
        }
    }
    sum
}

/// About the least time in which `craft` could fly or fall to any of them.
#[inline(always)]
pub(super) fn timescale<W: WideVector>(
    craft: Entity,
    sources: impl Iterator<Item = Seen<W>>,
) -> f64 {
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
