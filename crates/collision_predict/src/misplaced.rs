//! Warns of likely mistakes in how a game has set up its components, such as drag on an entity that has no velocity.

use core::any::TypeId;

use bevy_app::App;
use bevy_ecs::{
    prelude::*,
    schedule::InternedScheduleLabel,
    system::{ParamBuilder, SystemParamBuilder},
};
use bevy_math::{Vec2, Vec3};
use bevy_platform::collections::HashMap;
use bevy_transform::components::Transform;
use collision_predict_core::geometry::PredictionPlane;

use crate::census::{Census, any_of, kinds};
use crate::components::contacts::{Bounces, Walks};
use crate::components::large_worlds::{
    PrecisePosition2d, PrecisePosition3d, PreciseVelocity2d, PreciseVelocity3d,
};
use crate::components::motion::{
    Acceleration2d, Acceleration3d, Attracted, Burns2d, Burns3d, Deceleration, GroundClearance,
    LinearDrag, MovedExternally, PlannedPath2d, PlannedPath3d, Spin2d, Spin3d,
};
use crate::components::shapes::{BoundingShape2d, BoundingShape3d};
use crate::components::{
    BoundingCircle2d, BoundingSphere3d, Dimension, PredictionKey, Velocity2d, Velocity3d,
};
use crate::dimensions::{is_on, systems_of_each_dimension};
use crate::extract::Ancestry;
use crate::schedule::TickSystems;
use crate::settings::CheckedSettings;
use crate::unused::UnusedCheck;
use crate::warnings::Warnings;

/// At most this many of an entity's descendants are checked. The limit also ends the walk if the parents form a loop.
const MOST_DESCENDANTS: usize = 1024;
/// The check of the plane gives up after this many ancestors for each circle. In a long chain its work would grow as the square.
const LINKS_PER_CIRCLE: usize = 16;
/// The components that make a body, in 2D and in 3D.
const BODIES: [&[TypeId]; 2] = [
    kinds![BoundingCircle2d, BoundingShape2d],
    kinds![BoundingSphere3d, BoundingShape3d],
];
/// Each kind of motion that has a dimension, with its component in 2D and in 3D.
const MOTIONS: [(&str, &[TypeId; 2]); 5] = [
    ("Burns", kinds![Burns2d, Burns3d]),
    (
        "PreciseVelocity",
        kinds![PreciseVelocity2d, PreciseVelocity3d],
    ),
    ("Acceleration", kinds![Acceleration2d, Acceleration3d]),
    ("PlannedPath", kinds![PlannedPath2d, PlannedPath3d]),
    ("Spin", kinds![Spin2d, Spin3d]),
];

pub(crate) fn plugin(app: &mut App, schedule: InternedScheduleLabel) {
    let checks = (
        warn_of_duplicate_keys.run_if(any_of(kinds![PredictionKey])),
        warn_of_idle_motion.run_if(any_of(kinds![
            LinearDrag,
            Attracted,
            GroundClearance,
            Deceleration,
            Bounces,
            Walks
        ])),
        (Ancestry::builder(), ParamBuilder, ParamBuilder)
            .build_system(warn_of_precise_children)
            .run_if(any_of(kinds![PrecisePosition2d, PrecisePosition3d])),
        warn_of_other_dimension.run_if(has_other_dimension),
        systems_of_each_dimension!(V => (Ancestry::builder(), ParamBuilder, ParamBuilder)
            .build_system(warn_of_thrust_on_parts::<V>)
            .run_if(any_of(kinds![<V as Dimension>::Acceleration]))),
        #[cfg(feature = "2d")]
        (Ancestry::builder(), ParamBuilder, ParamBuilder).build_system(warn_of_other_plane),
    );
    app.add_systems(schedule, checks.in_set(TickSystems::Forces));
}

fn warn_of_duplicate_keys(
    keys: Query<(Entity, Ref<PredictionKey>)>,
    mut owners: Local<HashMap<u64, Entity>>,
    mut warnings: Local<Warnings<u64>>,
) {
    // The count is compared too, because a body that is enabled again brings back its key without changing it.
    if keys.count() == owners.len() && !keys.iter().any(|(_, key)| key.is_changed()) {
        return;
    }
    owners.clear();
    owners.shrink_to(4 * keys.count());
    for (entity, key) in &keys {
        if let Some(other) = owners.insert(key.0, entity)
            && warnings.is_new(key.0, "duplicate")
        {
            log::warn!(
                "Entities {other} and {entity} both have {:?}, so their order may differ between \
                 apps. Give each a key of its own.",
                *key
            );
        }
    }
    warnings.end_tick();
}

/// Warns of a force, a response to contacts or a ground clearance on an entity that is not a craft.
fn warn_of_idle_motion(census: Census, mut checks: Local<[UnusedCheck; 6]>) {
    let (velocities, or_spins) = (
        kinds![Velocity2d, Velocity3d],
        kinds![Velocity2d, Velocity3d, Spin2d, Spin3d],
    );
    let idle = [
        (
            "has a LinearDrag",
            census.find(kinds![LinearDrag], velocities),
        ),
        ("is Attracted", census.find(kinds![Attracted], velocities)),
        (
            "has a Deceleration",
            census.find(kinds![Deceleration], velocities),
        ),
        ("has Bounces", census.find(kinds![Bounces], velocities)),
        ("has Walks", census.find(kinds![Walks], velocities)),
        (
            "has a GroundClearance",
            census.find(kinds![GroundClearance], or_spins),
        ),
    ];
    for ((what, entities), check) in idle.into_iter().zip(&mut *checks) {
        check.warn_of(
            entities,
            format_args!(
                "{what}, which does nothing without a Velocity2d or a Velocity3d beside it"
            ),
        );
    }
}

fn warn_of_precise_children(ancestry: Ancestry, census: Census, mut check: Local<UnusedCheck>) {
    let children = [
        kinds![PrecisePosition2d, ChildOf],
        kinds![PrecisePosition3d, ChildOf],
    ]
    .map(|kinds| census.find(kinds, &[]));
    check.warn_of(
        children.into_iter().flatten().filter(|&child| ancestry.root_of(child) != child).collect(), format_args!("has a precise position, which is ignored because its parent or another ancestor has a Transform"),
    );
}

/// Whether there are bodies in one dimension and motion in the other, or bodies in a dimension whose feature is off.
fn has_other_dimension(census: Census) -> bool {
    [[0, 1], [1, 0]].into_iter().any(|[own, other]| {
        census.any(BODIES[own])
            && (!is_on(own + 2) || census.any(&MOTIONS.map(|(_, kinds)| kinds[other])))
    })
}

/// Warns of motion in one dimension on an entity whose bodies are all in the other, and of bodies in a dimension whose feature
/// is off.
fn warn_of_other_dimension(
    census: Census,
    children: Query<&Children>,
    (mut checks, mut missing): (Local<[[UnusedCheck; 5]; 2]>, Local<Warnings<usize>>),
) {
    for ([own, other], checks) in [[0, 1], [1, 0]].into_iter().zip(&mut *checks) {
        let (right, wrong) = (own + 2, other + 2);
        if !is_on(right) && census.any(BODIES[own]) && missing.is_new(right, "feature") {
            log::warn!(
                "There are bodies in {right}D, but nothing is predicted for those: turn on the `{right}d` feature of collision_predict."
            );
        }
        let is_stray = |&entity: &Entity| {
            let family = || {
                [entity]
                    .into_iter()
                    .chain(children.iter_descendants(entity).take(MOST_DESCENDANTS))
            };
            !family().any(|it| census.has(it, BODIES[other]))
                && family().any(|it| census.has(it, BODIES[own]))
        };
        for ((name, kinds), check) in MOTIONS.into_iter().zip(checks) {
            let mut strays = census.find(
                &[kinds[other]],
                &[kinds[own], BODIES[other][0], BODIES[other][1]],
            );
            strays.retain(is_stray);
            let fault = format_args!(
                "has {name}{wrong}d, which predictions ignore: its bodies are {right}D, and need {name}{right}d"
            );
            check.warn_of(strays, fault);
        }
    }
}

type NewThrust<V> = (
    Without<MovedExternally>,
    Or<(Added<<V as Dimension>::Acceleration>, Changed<ChildOf>)>,
);

/// Warns of an acceleration on a part of a craft. An acceleration requires a velocity, so Bevy adds a velocity of zero, and
/// that turns the part into a craft of its own.
fn warn_of_thrust_on_parts<V: Dimension>(
    ancestry: Ancestry,
    parts: Query<(Entity, &V::Acceleration, &V::Velocity, &ChildOf), NewThrust<V>>,
    (census, settings, mut warnings): (Census, Res<CheckedSettings>, Local<Warnings>),
) {
    for (entity, acceleration, velocity, child_of) in &parts {
        // The velocity may not be exactly zero, since the entity may have been moved once before the plugin sees it.
        if velocity.taxicab() <= 2.0 * settings.tick * acceleration.taxicab()
            && let Some(craft) = (ancestry.chain(child_of.parent()).into_iter())
                .find(|&it| census.has(it, kinds![V::Velocity]))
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

/// Warns if the game seems to have chosen the wrong `PredictionPlane`: its circles are spread along the axis that the plane
/// ignores, and not along the plane's second axis. The check runs whenever the number of circles changes.
fn warn_of_other_plane(
    ancestry: Ancestry,
    circles: Query<(Entity, &BoundingCircle2d, Option<&Velocity2d>)>,
    (settings, mut checked_count, mut has_warned): (
        Res<CheckedSettings>,
        Local<usize>,
        Local<bool>,
    ),
) {
    let count = circles.count();
    if *has_warned || core::mem::replace(&mut *checked_count, count) == count {
        return;
    }
    let (mut low, mut high, mut widest) = (Vec3::INFINITY, Vec3::NEG_INFINITY, 0.0_f32);
    let (mut heights, mut uses_second_axis, mut links) = (Vec::new(), false, 0);
    for (entity, circle, velocity) in &circles {
        let pose =
            ancestry.place::<Vec3>(&Transform::IDENTITY, Some(entity), settings.plane, |_| {
                links += 1
            });
        if links > LINKS_PER_CIRCLE * count {
            return;
        }
        let position = pose.map_or(Vec3::ZERO, |pose| pose.position);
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
            PredictionPlane::Xz => ('y', PredictionPlane::Xy),
            _ => ('z', PredictionPlane::Xz),
        };
        log::warn!(
            "The circles lie in x and {axis}, but their {axis} is ignored. If it is more than the order of drawing, set \
             PredictionSettings::plane to PredictionPlane::{other:?}."
        );
    }
}
