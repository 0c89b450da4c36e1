//! Watches the crafts that the game moves under forces, to learn its integration step.

use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;

use super::attractors::Attractors;
use super::dimension::Dimension;
use super::engine_rules::EngineBody;
use super::integration::{EngineStep, LearnedSteps, Observed};
use super::world_pose::{Ancestry, WorldPose};
use crate::components::PredictionLayers;
use crate::motion::{Attracted, LinearDrag, MovedExternally, PlannedPath, Sighting, SpinPivot};
use crate::settings::CheckedSettings;

/// Tells that `MoveBodiesPlugin` is there. The crafts that it flies keep to their predicted paths, and need no watching.
#[derive(Resource, Default)]
pub(crate) struct HasMover;

type HasForces<V> = (
    With<<V as Dimension>::Velocity>,
    Without<PlannedPath<V>>,
    Without<EngineBody>,
    Or<(
        With<<V as Dimension>::Acceleration>,
        With<LinearDrag>,
        With<Attracted>,
    )>,
);
type Placing<V> = (
    &'static Transform,
    Has<ChildOf>,
    Option<&'static SpinPivot>,
    Has<<V as Dimension>::Spin>,
);
type Forces<V> = (
    Option<&'static <V as Dimension>::Acceleration>,
    Option<&'static LinearDrag>,
    Has<Attracted>,
);
type Parts<V> = (
    Has<<V as Dimension>::Ball>,
    Has<<V as Dimension>::Shape>,
    Has<Children>,
    Option<&'static PredictionLayers>,
);
type Crafts<'w, 's, V, F> = Query<
    'w,
    's,
    (
        Entity,
        &'static <V as Dimension>::Velocity,
        Placing<V>,
        Forces<V>,
        Parts<V>,
    ),
    (HasForces<V>, F),
>;

pub(super) fn has_work<V: Dimension>(
    crafts: Query<(), HasForces<V>>,
    learned: Res<LearnedSteps<V>>,
) -> bool {
    !(crafts.is_empty() && learned.is_empty())
}

pub(super) fn learn_steps<V: Dimension>(
    (marked, unmarked): (
        Crafts<V, With<MovedExternally>>,
        Crafts<V, Without<MovedExternally>>,
    ),
    (engine, mover): (Option<Res<EngineStep>>, Option<Res<HasMover>>),
    ancestry: Ancestry,
    attractors: Res<Attractors>,
    settings: Res<CheckedSettings>,
    mut learned: ResMut<LearnedSteps<V>>,
) {
    let (plane, set) = (settings.plane, settings.integration_step);
    let is_unset = set == 0.0 || engine.is_some_and(|engine| engine.0 == set);
    let marked = is_unset.then(|| marked.iter());
    let unmarked = (is_unset && mover.is_none()).then(|| unmarked.iter());
    let crafts = marked
        .into_iter()
        .flatten()
        .chain(unmarked.into_iter().flatten());
    let sightings = crafts.filter_map(
        |(entity, velocity, placing, (acceleration, drag, is_attracted), parts)| {
            let (transform, has_parent, pivot, spins) = placing;
            let position = match pivot.filter(|_| spins) {
                None if !has_parent => WorldPose::of_root(transform, plane).position,
                pivot => ancestry.point_of(entity, pivot.copied().unwrap_or_default().0, plane)?,
            };
            let pull = is_attracted.then(|| V::narrow(attractors.0.pull(entity, position)));
            let sighting = Sighting {
                position,
                velocity: **velocity,
                thrust: acceleration.map_or_else(V::default, |own| **own),
                pull: pull.unwrap_or_default(),
            };
            let (has_ball, has_shape, has_children, layers) = parts;
            let is_on_a_layer = layers.is_none_or(|layers| layers.memberships != 0);
            Some(Observed {
                entity,
                sighting,
                drag: drag.map_or(0.0, |own| own.0),
                may_collide: (has_ball || has_shape || has_children) && is_on_a_layer,
            })
        },
    );
    learned.update(sightings, settings.tick);
}
