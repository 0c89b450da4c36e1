//! Warns of a component that does nothing where it is.

use core::{any::TypeId, fmt::Display};

use bevy_ecs::{entity::EntityHashSet, prelude::*};

use crate::census::{Census, kinds};
use crate::components::shapes::{BoundingShape2d, BoundingShape3d};
use crate::components::{BoundingCircle2d, BoundingSphere3d};
use crate::latest::LatestTicks;
use crate::warnings::Warnings;

/// Warns of the entities that have the same fault on two ticks in a row. It waits for the second tick because children are
/// often spawned a tick after their parent.
#[derive(Default)]
pub(crate) struct UnusedCheck {
    /// The entities that had the fault on the previous tick.
    suspects: EntityHashSet,
    warnings: Warnings,
}

impl UnusedCheck {
    /// Warns of each entity that has the `component`, but is not a body and stands for no body. The warning calls the component
    /// `name`.
    pub fn warn_of_bodiless(
        &mut self,
        (name, component): (&str, &[TypeId]),
        census: &Census,
        latest: &LatestTicks,
    ) {
        let bodies = kinds![
            BoundingCircle2d,
            BoundingSphere3d,
            BoundingShape2d,
            BoundingShape3d
        ];
        let mut entities = census.find(component, bodies);
        entities.retain(|&entity| !latest.cover_any(entity));
        let fault = format_args!(
            "has {name}, but stands for no body. Put it on a body, on the entity that has a \
             craft's velocity, or above scenery"
        );
        self.warn_of(entities, fault);
    }

    /// Records the `entities` that have the `fault` on this tick, and warns of those that had it on the previous tick too.
    pub fn warn_of(&mut self, entities: Vec<Entity>, fault: impl Display) {
        let entities: EntityHashSet = entities.into_iter().collect();
        for &entity in entities.intersection(&self.suspects) {
            self.warnings.report(entity, "unused", &fault);
        }
        self.suspects = entities;
        self.warnings.end_tick();
    }
}
