//! A velocity copied from another component.

use core::marker::PhantomData;
use std::sync::Arc;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;

use super::exclusions::{Exclusion, Unless};
use super::pending::PendingSources;
use crate::components::Dimension;
use crate::remembered::Remembered;

/// Keeps [`Velocity2d`](crate::Velocity2d) in step with any component `C`, such as a physics engine's.
///
/// If the closure returns a `Vec3`, it keeps [`Velocity3d`](crate::Velocity3d) instead.
///
/// The velocity is added when an entity gets a `C` and removed when the entity loses it, in
/// [`PredictionSystems::Prepare`](crate::PredictionSystems::Prepare). This plugin may be added before or after
/// [`CollisionPredictPlugin`](crate::CollisionPredictPlugin).
///
/// ```
/// # use bevy::prelude::*;
/// # use collision_predict::prelude::*;
/// # #[derive(Component)] struct LinearVelocity(Vec2);
/// # #[derive(Component, PartialEq)] enum RigidBody { Static }
/// App::new().add_plugins((
///     CollisionPredictPlugin::default(),
///     VelocityFrom::new(|velocity: &LinearVelocity| velocity.0)
///         .unless(|body: &RigidBody| *body == RigidBody::Static),
/// ));
/// ```
pub struct VelocityFrom<C, V, E = ()> {
    read: Arc<dyn Fn(&C) -> V + Send + Sync>,
    exclusion: Arc<E>,
}

impl<C: Component, V> VelocityFrom<C, V> {
    /// `read` gives the velocity in world units a second, in world space.
    pub fn new(read: impl Fn(&C) -> V + Send + Sync + 'static) -> Self {
        Self {
            read: Arc::new(read),
            exclusion: Arc::new(()),
        }
    }
}

impl<C: Component, V, Earlier> VelocityFrom<C, V, Earlier> {
    /// Gives no velocity to entities that have an `E` for which `excludes` holds.
    ///
    /// Use it for an engine's static bodies. They are then scenery, and do not pair with each other. If it is called more than
    /// once, an entity is excluded when any of the conditions holds.
    pub fn unless<E: Component>(
        self,
        excludes: impl Fn(&E) -> bool + Send + Sync + 'static,
    ) -> VelocityFrom<C, V, Unless<E, Earlier>> {
        VelocityFrom {
            read: self.read,
            exclusion: Arc::new(Unless {
                excludes: Box::new(excludes),
                earlier: self.exclusion,
            }),
        }
    }
}

impl<C, V, E> core::fmt::Debug for VelocityFrom<C, V, E> {
    fn fmt(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        formatter.write_str(core::any::type_name::<Self>())
    }
}

/// Marks an entity whose velocity was copied from `C`, so that the velocity is removed when `C` is.
#[derive(Component)]
#[component(clone_behavior = clone::<Self>())]
struct CopiedFrom<C: Component, V: Dimension> {
    /// Whether the entity had a velocity of its own before.
    had_own: bool,
    source: PhantomData<(C, V)>,
}

// A clone of the entity gets the copied velocity, so it must get this marker too.
impl<C: Component, V: Dimension> Clone for CopiedFrom<C, V> {
    fn clone(&self) -> Self {
        Self {
            source: PhantomData,
            ..*self
        }
    }
}

impl<C: Component, V: Dimension> Remembered for CopiedFrom<C, V> {
    fn restore(mut entity: EntityWorldMut, saved: Option<&Self>) {
        match saved {
            Some(saved) => _ = entity.insert(saved.clone()),
            // A velocity of the game's own is for the game to restore.
            None if entity.take::<Self>().is_some_and(|now| !now.had_own) => {
                _ = entity.remove::<V::Velocity>()
            }
            None => {}
        }
    }
}

type Sources<'w, 's, C, V, E> = Query<
    'w,
    's,
    (
        Entity,
        &'static C,
        <E as Exclusion>::Data,
        Option<&'static mut <V as Dimension>::Velocity>,
        Has<CopiedFrom<C, V>>,
    ),
>;

impl<C: Component, V: Dimension, E: Exclusion> VelocityFrom<C, V, E> {
    fn copy(&self, sources: &mut Sources<C, V, E>, commands: &mut Commands) {
        for (entity, source, conditions, velocity, is_copied) in sources {
            let wanted = (!self.exclusion.excludes(conditions)).then(|| (self.read)(source));
            match (wanted, velocity, is_copied) {
                (Some(wanted), Some(mut velocity), true) => _ = velocity.set_if_neq(wanted.into()),
                (Some(wanted), own, _) => {
                    let mark = CopiedFrom::<C, V> {
                        had_own: own.is_some(),
                        source: PhantomData,
                    };
                    commands
                        .entity(entity)
                        .try_insert((V::Velocity::from(wanted), mark));
                }
                (None, _, true) => Self::clear(entity, commands),
                (None, _, false) => {}
            }
        }
    }

    fn clear(entity: Entity, commands: &mut Commands) {
        commands
            .entity(entity)
            .try_remove::<(V::Velocity, CopiedFrom<C, V>)>();
    }
}

impl<C: Component, V: Dimension, E: Exclusion> Plugin for VelocityFrom<C, V, E> {
    fn build(&self, app: &mut App) {
        CopiedFrom::<C, V>::register(app);
        let this = Self {
            read: self.read.clone(),
            exclusion: self.exclusion.clone(),
        };
        let system =
            move |mut commands: Commands,
                  mut sources: Sources<C, V, E>,
                  orphans: Query<Entity, (With<CopiedFrom<C, V>>, Without<C>)>| {
                orphans
                    .iter()
                    .for_each(|entity| Self::clear(entity, &mut commands));
                this.copy(&mut sources, &mut commands);
            };
        let mut pending = app.world_mut().get_resource_or_init::<PendingSources>();
        pending
            .waiting
            .push(Box::new(IntoSystem::into_system(system)));
        PendingSources::connect(app, None);
    }

    fn finish(&self, app: &mut App) {
        if app.world().resource::<PendingSources>().schedule.is_none() {
            log::warn!("VelocityFrom does nothing: add CollisionPredictPlugin.");
        }
    }
}
