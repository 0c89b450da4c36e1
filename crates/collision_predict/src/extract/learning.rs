//! Watches the crafts that the game moves under forces, to learn its integration step.

use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use collision_predict_core::{
    geometry::WideVector,
    motion::{Observation, Observed},
};

use super::anchors::Anchors;
use super::attractors::Attractors;
use super::learned::{HasMover, Learned};
use super::world_pose::{Ancestry, WorldPose};
use crate::census::{Census, kinds};

use crate::components::motion::{Attracted, LinearDrag, MovedExternally, PlannedPath, SpinPivot};
use crate::components::{Dimension, EngineBody, EngineStep, PredictionLayers};
use crate::ids::id_of;
use crate::settings::CheckedSettings;

/// A query filter for the crafts whose path depends on the game's integration step.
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
type WatchedCrafts<'w, 's, V> = Query<
    'w,
    's,
    (
        Entity,
        (
            &'static <V as Dimension>::Velocity,
            Option<&'static <V as Dimension>::PreciseVelocity>,
        ),
        Placing<V>,
        Forces<V>,
        Parts<V>,
        Has<MovedExternally>,
    ),
    HasForces<V>,
>;

/// A run condition: whether any craft may need watching, or any learned step may need to be forgotten. With `MoveBodiesPlugin`,
/// only the crafts that are `MovedExternally` need watching.
pub(super) fn has_work<V: Dimension>(
    census: Census,
    mover: Option<Res<HasMover>>,
    learned: Res<Learned<V>>,
) -> bool {
    let has_forces = census.any(kinds![V::Acceleration, LinearDrag, Attracted]);
    !learned.is_empty() || (has_forces && (mover.is_none() || census.any(kinds![MovedExternally])))
}

/// Shows the core where each watched craft is on this tick. Nothing is learned if the game has set the integration step itself.
pub(super) fn learn_steps<V: Dimension>(
    ancestry: Ancestry,
    anchors: Anchors,
    (crafts, engine, mover): (
        WatchedCrafts<V>,
        Option<Res<EngineStep>>,
        Option<Res<HasMover>>,
    ),
    (attractors, settings, mut learned): (
        Res<Attractors>,
        Res<CheckedSettings>,
        ResMut<Learned<V>>,
    ),
) {
    let (plane, set) = (settings.plane, settings.integration_step);
    let is_unset = set == 0.0 || engine.is_some_and(|engine| engine.0 == set);
    if !is_unset {
        return learned.0.update(core::iter::empty(), settings.tick);
    }
    let crafts = crafts
        .iter()
        .filter(|&(.., is_moved_externally)| is_moved_externally || mover.is_none());
    let sightings = crafts.filter_map(
        |(entity, (velocity, precise), placing, (acceleration, drag, is_attracted), parts, _)| {
            let (transform, has_parent, pivot, spins) = placing;
            let pivot = pivot.filter(|_| spins).map(|pivot| pivot.0);
            let wide = |point| V::Wide::from_3d(plane.arrange_wide::<V>(point));
            // A precise craft is watched in the whole world, so that moving the origin does not hide its steps.
            let (position, origin) = match (
                anchors.place(&ancestry, entity, pivot.unwrap_or_default(), plane),
                pivot,
            ) {
                (Some(position), _) => (wide(position), wide(anchors.origin())),
                (None, None) if !has_parent => (
                    WorldPose::<V>::of_root(transform, plane).position.widen(),
                    V::Wide::default(),
                ),
                (None, _) => (
                    ancestry
                        .point_of::<V>(entity, pivot.unwrap_or_default(), plane)?
                        .widen(),
                    V::Wide::default(),
                ),
            };
            let pull =
                is_attracted.then(|| V::narrow(attractors.pull::<V>(id_of(entity), position)));
            let sighting = Observation {
                position: position + origin,
                velocity: precise.map_or(velocity.widen(), |precise| **precise),
                thrust: acceleration.map_or_else(V::default, |own| **own),
                pull: pull.unwrap_or_default(),
            };
            let (has_ball, has_shape, has_children, layers) = parts;
            let is_on_a_layer = layers.is_none_or(|layers| layers.memberships != 0);
            Some(Observed {
                id: id_of(entity),
                sighting,
                drag: drag.map_or(0.0, |own| own.0),
                may_collide: (has_ball || has_shape || has_children) && is_on_a_layer,
            })
        },
    );
    learned.0.update(sightings, settings.tick);
}
