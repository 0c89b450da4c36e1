//! Samples the entities that have an [`EstimateVelocity`], at the end of whatever step moves them.

use bevy_app::{FixedMainScheduleOrder, prelude::*};
use bevy_ecs::{
    entity::{EntityHashSet, EntityMapper, MapEntities},
    prelude::*,
    schedule::{InternedScheduleLabel, ScheduleLabel},
    system::{ParamBuilder, ScheduleSystem, SystemParamBuilder},
};
use bevy_math::{DVec3, Vec2, Vec3};
use bevy_time::Time;
use bevy_transform::components::Transform;
use collision_predict_core::geometry::Wrap;

use super::estimate::{EstimateVelocity, Samples};
use super::pending::VelocitySources;
use crate::census::{Census, kinds};
use crate::components::{Dimension, large_worlds::PredictionOrigin};
use crate::extract::{Ancestry, Anchors};
use crate::schedule::PredictionSystems;
use crate::settings::{PredictionPlane, PredictionSettings};

pub(super) fn plugin(app: &mut App, schedule: InternedScheduleLabel) {
    let before_moving = [
        First.intern(),
        PreUpdate.intern(),
        RunFixedMainLoop.intern(),
    ];
    let while_moving = [Update.intern(), SpawnScene.intern(), PostUpdate.intern()];
    // The main schedules run once a frame. Any other schedule is a fixed one or the game's own, and each run of it is a tick.
    let has_frames = before_moving.contains(&schedule)
        || while_moving.contains(&schedule)
        || schedule == Last.intern();
    let tick_end = if has_frames {
        FixedLast.intern()
    } else {
        schedule
    };

    let in_use = |census: Census, sampled: Res<Sampled>| {
        census.any(kinds![EstimateVelocity])
            || sampled.0.iter().any(|entities| !entities.is_empty())
    };
    let prepare = PredictionSystems::Prepare;
    app.register_type::<EstimateVelocity>()
        .init_resource::<Sampled>()
        .add_systems(
            tick_end,
            sample(false)
                .run_if(in_use)
                .in_set(prepare)
                .before(VelocitySources),
        )
        .add_systems(
            Last,
            sample(true)
                .run_if(in_use)
                .in_set(prepare)
                .before(VelocitySources),
        )
        .add_systems(
            schedule,
            (
                #[cfg(feature = "2d")]
                apply::<Vec2, Vec3>,
                #[cfg(feature = "3d")]
                apply::<Vec3, Vec2>,
                #[cfg(not(any(feature = "2d", feature = "3d")))]
                || {},
            )
                .run_if(in_use)
                .in_set(prepare)
                .in_set(VelocitySources)
                .ambiguous_with(VelocitySources),
        );
    if while_moving.contains(&schedule) {
        app.add_systems(
            schedule,
            // A plugin that runs once a frame can use that frame's movement, and not the last one's.
            glance(true, Samples::add_early)
                .run_if(in_use)
                .in_set(prepare)
                .before(VelocitySources),
        );
    }
    // If the plugin runs in a schedule of the game's own, an entity may still be moved in the fixed schedules.
    if !has_frames && !FixedMainScheduleOrder::default().labels.contains(&schedule) {
        app.add_systems(
            FixedFirst,
            glance(false, Samples::start_fixed_tick).run_if(in_use),
        )
        .add_systems(
            FixedLast,
            glance(false, Samples::end_fixed_tick)
                .run_if(in_use)
                .in_set(prepare),
        );
    }
}

/// The entities in the latest sample of each kind: per tick, then per frame. The samples of any other entity are stale, or were
/// cloned from another entity.
#[derive(Resource, Default)]
struct Sampled([EntityHashSet; 2]);

impl Sampled {
    fn has(&self, entity: Entity, estimate: &EstimateVelocity) -> bool {
        self.0[usize::from(estimate.per_frame)].contains(&entity)
    }
}

type Estimates<'w, 's> = Query<
    'w,
    's,
    (
        Entity,
        &'static mut EstimateVelocity,
        &'static Transform,
        Option<&'static ChildOf>,
    ),
>;

type Frame<'w> = (
    Option<Res<'w, PredictionOrigin>>,
    Option<Res<'w, PredictionSettings>>,
);

/// The plane of 2D positions, and then the point that positions count from and the bounds at which they wrap round.
fn frame_of((origin, settings): Frame) -> (PredictionPlane, (DVec3, Wrap)) {
    let origin = origin
        .map(|origin| origin.0)
        .filter(|origin| origin.is_finite());
    let (plane, wrap) = settings.map_or((PredictionPlane::Xy, None), |it| {
        (it.plane, Wrap::new(it.wrap))
    });
    (
        plane,
        (origin.unwrap_or_default(), wrap.unwrap_or_default()),
    )
}

/// An entity's position in the world. `None` if its ancestors form a loop.
fn position(
    (ancestry, anchors): (&Ancestry, &Anchors),
    (entity, transform): (Entity, &Transform),
    child_of: Option<&ChildOf>,
    plane: PredictionPlane,
) -> Option<DVec3> {
    if let Some(position) = anchors.place(ancestry, entity, Vec3::ZERO, plane) {
        return Some(position);
    }
    let pose = ancestry.place::<Vec3>(
        transform,
        child_of.map(ChildOf::parent),
        PredictionPlane::Xy,
        |_| {},
    );
    pose.map(|pose| pose.position.as_dvec3())
}

/// A system that samples each entity of one kind, at the end of the step that moves it.
fn sample(per_frame: bool) -> ScheduleSystem {
    let system = move |ancestry: Ancestry,
                       anchors: Anchors,
                       (mut estimates, frame, time, mut sampled): (
        Estimates,
        Frame,
        Option<Res<Time>>,
        ResMut<Sampled>,
    )| {
        let (time, (plane, frame)) = (
            time.as_deref().copied().unwrap_or_default(),
            frame_of(frame),
        );
        let before = &mut sampled.0[usize::from(per_frame)];
        let mut now = EntityHashSet::with_capacity(before.len());
        for (entity, mut estimate, transform, child_of) in &mut estimates {
            if estimate.per_frame == per_frame
                && let Some(position) =
                    position((&ancestry, &anchors), (entity, transform), child_of, plane)
            {
                if !before.contains(&entity) {
                    estimate.samples = Samples::NONE;
                }
                estimate.samples.follow(position, frame);
                estimate.samples.add(position, &time);
                now.insert(entity);
            }
        }
        *before = now;
    };
    Box::new(IntoSystem::into_system(
        (Ancestry::builder(), Anchors::builder(), ParamBuilder).build_system(system),
    ))
}

/// A system that calls `note` with the position of each entity of one kind, between two of that entity's samples.
fn glance(per_frame: bool, note: fn(&mut Samples, DVec3, &Time)) -> ScheduleSystem {
    let system =
        move |ancestry: Ancestry,
              anchors: Anchors,
              (mut estimates, frame, time): (Estimates, Frame, Option<Res<Time>>)| {
            let (time, (plane, frame)) = (
                time.as_deref().copied().unwrap_or_default(),
                frame_of(frame),
            );
            for (entity, mut estimate, transform, child_of) in &mut estimates {
                if estimate.per_frame == per_frame
                    && let Some(position) =
                        position((&ancestry, &anchors), (entity, transform), child_of, plane)
                {
                    estimate.samples.follow(position, frame);
                    note(&mut estimate.samples, position, &time);
                }
            }
        };
    Box::new(IntoSystem::into_system(
        (Ancestry::builder(), Anchors::builder(), ParamBuilder).build_system(system),
    ))
}

/// Writes the estimated velocities of dimension `V`. An entity that is not a body may have children of either dimension, and so
/// gets both velocities.
fn apply<V: Dimension, Other: Dimension>(
    mut commands: Commands,
    mut estimates: Query<
        (Entity, &EstimateVelocity, Option<&mut V::Velocity>),
        Or<(
            With<V::Ball>,
            With<V::Shape>,
            With<V::Velocity>,
            (Without<Other::Ball>, Without<Other::Shape>),
        )>,
    >,
    sampled: Res<Sampled>,
    settings: Option<Res<PredictionSettings>>,
) {
    let plane = settings.map(|settings| settings.plane).unwrap_or_default();
    for (entity, estimate, velocity) in &mut estimates {
        let samples = if sampled.has(entity, estimate) {
            estimate.samples
        } else {
            Samples::NONE
        };
        let wanted = V::Velocity::from(V::from_world(plane.arrange::<V>(samples.velocity())));
        match velocity {
            Some(mut velocity) => _ = velocity.set_if_neq(wanted),
            None => _ = commands.entity(entity).try_insert(wanted),
        }
    }
}

/// The samples of each entity, for a snapshot.
#[derive(Clone, Default)]
pub(crate) struct SavedEstimates(Vec<(Entity, EstimateVelocity)>);

impl SavedEstimates {
    pub fn take(world: &World) -> Self {
        let entities = world
            .get_resource::<Sampled>()
            .into_iter()
            .flat_map(|sampled| sampled.0.iter().flatten());
        let saved = entities
            .filter_map(|&entity| Some((entity, world.get::<EstimateVelocity>(entity)?.clone())));
        Self(saved.collect())
    }

    pub fn restore(&self, world: &mut World) {
        let mut sampled = Sampled::default();
        for (entity, saved) in &self.0 {
            sampled.0[usize::from(saved.per_frame)].insert(*entity);
            if let Some(mut estimate) = world.get_mut::<EstimateVelocity>(*entity) {
                estimate.samples = saved.samples.restored();
            }
        }
        if let Some(mut current) = world.get_resource_mut::<Sampled>() {
            *current = sampled;
        }
    }
}

impl MapEntities for SavedEstimates {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        self.0
            .iter_mut()
            .for_each(|(entity, _)| entity.map_entities(mapper));
    }
}
