//! Warns of a component that does nothing where it is.

use core::fmt::Display;

use bevy_ecs::{entity::EntityHashSet, prelude::*};

use super::store::BodyStore;
use crate::components::{BoundingCircle2d, BoundingSphere3d};
use crate::shapes::{BoundingShape2d, BoundingShape3d};
use crate::warnings::Warnings;

/// The entities that have a `C` but no shape of their own.
pub(crate) type Shapeless<'w, 's, C> = Query<
    'w,
    's,
    Entity,
    (
        With<C>,
        Without<BoundingCircle2d>,
        Without<BoundingSphere3d>,
        Without<BoundingShape2d>,
        Without<BoundingShape3d>,
    ),
>;

/// Finds entities on which one component does nothing.
#[derive(Default)]
pub(crate) struct UnusedCheck {
    /// Those of the tick before. Children are often spawned a tick after their parent.
    suspects: EntityHashSet,
    warnings: Warnings,
}

impl UnusedCheck {
    /// `name` is that of the component that the `entities` have.
    pub fn run(
        &mut self,
        name: &'static str,
        entities: impl Iterator<Item = Entity>,
        circles: &BodyStore<bevy_math::Vec2>,
        spheres: &BodyStore<bevy_math::Vec3>,
    ) {
        let is_unused = |&entity: &Entity| {
            circles.covered_by(entity).next().is_none()
                && spheres.covered_by(entity).next().is_none()
        };
        let fault = format_args!(
            "has {name}, but stands for no body. Put it on a body, on the entity that has a \
             craft's velocity, or above scenery"
        );
        self.warn_of(entities.filter(is_unused), fault);
    }

    /// Warns of those of `entities` that were at fault on the tick before too.
    pub fn warn_of(&mut self, entities: impl Iterator<Item = Entity>, fault: impl Display) {
        let entities: EntityHashSet = entities.collect();
        for &entity in entities.intersection(&self.suspects) {
            self.warnings.report(entity, "unused", &fault);
        }
        self.suspects = entities;
        self.warnings.end_tick();
    }
}
