//! Warns of a component that does nothing where it is.

use core::fmt::Display;

use bevy_ecs::{entity::EntityHashSet, prelude::*};

use super::store::BodyStore;
use crate::components::{BoundingCircle2d, BoundingSphere3d, Velocity2d, Velocity3d};
use crate::motion::{Attracted, GroundClearance, LinearDrag, Spin2d, Spin3d};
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

type WithoutVelocity = (Without<Velocity2d>, Without<Velocity3d>);

/// Warns of forces on what is no craft, and of a spin of the wrong dimension.
pub(super) fn warn_of_idle_motion(
    drags: Query<Entity, (With<LinearDrag>, WithoutVelocity)>,
    attracted: Query<Entity, (With<Attracted>, WithoutVelocity)>,
    lifted: Query<
        Entity,
        (
            With<GroundClearance>,
            WithoutVelocity,
            Without<Spin2d>,
            Without<Spin3d>,
        ),
    >,
    flat: Query<
        Entity,
        (
            With<Spin2d>,
            Without<Spin3d>,
            With<Velocity3d>,
            Without<Velocity2d>,
        ),
    >,
    solid: Query<
        Entity,
        (
            With<Spin3d>,
            Without<Spin2d>,
            With<Velocity2d>,
            Without<Velocity3d>,
        ),
    >,
    mut checks: Local<[UnusedCheck; 5]>,
) {
    let needs = "which does nothing without a Velocity2d or a Velocity3d beside it";
    checks[0].warn_of(drags.iter(), format_args!("has a LinearDrag, {needs}"));
    checks[1].warn_of(attracted.iter(), format_args!("is Attracted, {needs}"));
    checks[2].warn_of(
        lifted.iter(),
        format_args!("has a GroundClearance, {needs}"),
    );
    checks[3].warn_of(
        flat.iter(),
        "has a Spin2d, but with a Velocity3d it needs a Spin3d",
    );
    checks[4].warn_of(
        solid.iter(),
        "has a Spin3d, but with a Velocity2d it needs a Spin2d",
    );
}

pub(super) type HasMotion = Or<(
    With<LinearDrag>,
    With<Attracted>,
    With<GroundClearance>,
    With<Spin2d>,
    With<Spin3d>,
)>;
