//! Warns of motion that is stated where, or in a way that, the game cannot have meant.

use bevy_ecs::prelude::*;
use bevy_math::{Vec2, Vec3};

use super::dimension::{Dimension, IsBody};
use super::unused::UnusedCheck;
use super::world_pose::Ancestry;
use crate::components::{BoundingCircle2d, Velocity2d, Velocity3d};
use crate::motion::{
    Attracted, GroundClearance, LinearDrag, MovedExternally, PlannedPath, Spin2d, Spin3d,
};
use crate::settings::{CheckedSettings, PredictionPlane};
use crate::warnings::Warnings;

/// So many of an entity's descendants are looked at, which also ends a loop of parents.
const MOST_DESCENDANTS: usize = 1024;

type WithoutVelocity = (Without<Velocity2d>, Without<Velocity3d>);
pub(super) type NeedsVelocity = Or<(With<LinearDrag>, With<Attracted>, With<GroundClearance>)>;

/// Warns of forces on what is no craft.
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
    mut checks: Local<[UnusedCheck; 3]>,
) {
    let needs = "which does nothing without a Velocity2d or a Velocity3d beside it";
    checks[0].warn_of(drags.iter(), format_args!("has a LinearDrag, {needs}"));
    checks[1].warn_of(attracted.iter(), format_args!("is Attracted, {needs}"));
    checks[2].warn_of(
        lifted.iter(),
        format_args!("has a GroundClearance, {needs}"),
    );
}

/// The entities that have a `C` but not its `Twin` of the other dimension, and that are no body of `V` themselves.
type Stray<'w, 's, V, C, Twin> = Query<
    'w,
    's,
    Entity,
    (
        With<C>,
        Without<Twin>,
        Without<<V as Dimension>::Ball>,
        Without<<V as Dimension>::Shape>,
    ),
>;

/// Warns of motion in the dimension `V` on an entity whose bodies are all in the `Other`.
pub(super) fn warn_of_other_dimension<V: Dimension, Other: Dimension>(
    accelerations: Stray<V, V::Acceleration, Other::Acceleration>,
    plans: Stray<V, PlannedPath<V>, PlannedPath<Other>>,
    spins: Stray<V, V::Spin, Other::Spin>,
    (ours, theirs): (Query<(), IsBody<V>>, Query<(), IsBody<Other>>),
    children: Query<&Children>,
    mut checks: Local<[UnusedCheck; 3]>,
) {
    let is_stray = |&entity: &Entity| {
        let family = || {
            [entity]
                .into_iter()
                .chain(children.iter_descendants(entity).take(MOST_DESCENDANTS))
        };
        !family().any(|it| ours.contains(it)) && family().any(|it| theirs.contains(it))
    };
    let kinds: [(&str, &mut dyn Iterator<Item = Entity>); 3] = [
        ("Acceleration", &mut accelerations.iter()),
        ("PlannedPath", &mut plans.iter()),
        ("Spin", &mut spins.iter()),
    ];
    for ((name, entities), check) in kinds.into_iter().zip(&mut *checks) {
        let (wrong, right) = (V::AXES, Other::AXES);
        let fault = format_args!(
            "has {name}{wrong}d, which predictions ignore: its bodies are {right}D, and need {name}{right}d"
        );
        check.warn_of(entities.filter(is_stray), fault);
    }
}

type NewThrust<V> = (
    Without<MovedExternally>,
    Or<(Added<<V as Dimension>::Acceleration>, Changed<ChildOf>)>,
);

/// Warns of an acceleration that has turned a part of a craft into a craft of its own, by bringing a velocity of zero.
pub(super) fn warn_of_thrust_on_parts<V: Dimension>(
    parts: Query<(Entity, &V::Acceleration, &V::Velocity, &ChildOf), NewThrust<V>>,
    crafts: Query<(), With<V::Velocity>>,
    ancestry: Ancestry,
    settings: Res<CheckedSettings>,
    mut warnings: Local<Warnings>,
) {
    for (entity, acceleration, velocity, child_of) in &parts {
        // It may have been moved once before the plugin sees it.
        if velocity.taxicab() <= 2.0 * settings.tick * acceleration.taxicab()
            && let Some(craft) = ancestry
                .chain(child_of.parent())
                .into_iter()
                .find(|&it| crafts.contains(it))
        {
            let axes = V::AXES;
            let fault = format_args!(
                "has an Acceleration{axes}d, which makes it a craft of its own that sets out from rest, and not a part of its \
                 ancestor {craft}. Put the acceleration on that ancestor, or give this entity its own Velocity{axes}d"
            );
            warnings.report(entity, "thrust on a part", fault);
        }
    }
    warnings.end_tick();
}

/// Warns of circles that are spread along the axis that their plane ignores, and not along the plane's second axis.
pub(super) fn warn_of_other_plane(
    circles: Query<(Entity, &BoundingCircle2d, Option<&Velocity2d>)>,
    ancestry: Ancestry,
    settings: Res<CheckedSettings>,
    (mut checked_count, mut has_warned): (Local<usize>, Local<bool>),
) {
    if *has_warned || core::mem::replace(&mut *checked_count, circles.count()) == circles.count() {
        return;
    }
    let (mut low, mut high, mut widest) = (Vec3::INFINITY, Vec3::NEG_INFINITY, 0.0_f32);
    let (mut heights, mut uses_second_axis) = (Vec::new(), false);
    for (entity, circle, velocity) in &circles {
        let position = ancestry
            .origin::<Vec3>(entity, settings.plane)
            .unwrap_or_default();
        let position = settings.plane.arrange::<Vec2>(position);
        (low, high, widest) = (
            low.min(position),
            high.max(position),
            widest.max(2.0 * circle.radius),
        );
        if high.y - low.y > widest {
            return;
        }
        uses_second_axis |= velocity.is_some_and(|own| own.y != 0.0);
        if heights.len() < 3 && !heights.contains(&position.z) {
            heights.push(position.z);
        }
    }
    // Two heights alone may be the layers that a 2D game draws in.
    *has_warned = high.z - low.z > widest && (uses_second_axis || heights.len() > 2);
    if *has_warned {
        let (axis, other) = match settings.plane {
            PredictionPlane::Xy => ('z', PredictionPlane::Xz),
            PredictionPlane::Xz => ('y', PredictionPlane::Xy),
        };
        log::warn!(
            "The circles lie in x and {axis}, but their {axis} is ignored. If it is more than the order of drawing, set \
             PredictionSettings::plane to PredictionPlane::{other:?}."
        );
    }
}

/// Warns of bodies in a dimension whose Cargo feature is off.
#[cfg(not(all(feature = "2d", feature = "3d")))]
pub(super) fn warn_of_missing_feature<V: Dimension>(
    bodies: Query<Entity, IsBody<V>>,
    mut has_warned: Local<bool>,
) {
    if !*has_warned && let Some(body) = bodies.iter().next() {
        *has_warned = true;
        log::warn!(
            "{body} is a body in {0}D, but nothing is predicted for those: turn on the `{0}d` feature of collision_predict.",
            V::AXES
        );
    }
}
