//! A velocity copied from another component.

use core::marker::PhantomData;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bevy_app::prelude::*;
use bevy_ecs::{entity::EntityHashSet, prelude::*, system::ScheduleSystem};

use super::pending::PendingSources;
use crate::bodies::Dimension;
use crate::remembered::Remembered;

/// Keeps [`Velocity2d`](crate::Velocity2d) in step with any component `C`, such as a physics engine's.
///
/// If the closure returns a `Vec3`, it keeps [`Velocity3d`](crate::Velocity3d) instead.
///
/// The velocity is added with its source and removed with it, in
/// [`PredictionSystems::Prepare`](crate::PredictionSystems::Prepare).
/// This plugin may be added before or after [`CollisionPredictPlugin`](crate::CollisionPredictPlugin).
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
pub struct VelocityFrom<C, V, E = C> {
    read: Arc<dyn Fn(&C) -> V + Send + Sync>,
    excludes: Option<Arc<dyn Fn(&E) -> bool + Send + Sync>>,
    /// For each earlier `unless`, whose component has no place in this type: makes a system that lists
    /// the entities that it excludes.
    earlier: Vec<Box<dyn Fn(Excluded) -> ScheduleSystem + Send + Sync>>,
}

/// The entities that earlier conditions exclude, on their way from the systems that list them.
#[derive(Clone, Default)]
struct Excluded(Arc<Mutex<EntityHashSet>>);

impl Excluded {
    fn lock(&self) -> MutexGuard<'_, EntityHashSet> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<C: Component, V> VelocityFrom<C, V> {
    /// `read` gives the velocity in world units a second, in world space.
    pub fn new(read: impl Fn(&C) -> V + Send + Sync + 'static) -> Self {
        Self {
            read: Arc::new(read),
            excludes: None,
            earlier: Vec::new(),
        }
    }
}

impl<C: Component, V, Earlier: Component> VelocityFrom<C, V, Earlier> {
    /// Gives no velocity to entities that have an `E` for which `excludes` holds.
    ///
    /// Use it for an engine's static bodies. They are then scenery, and do not pair with each other.
    /// If it is called more than once, any of the conditions excludes.
    pub fn unless<E: Component>(
        self,
        excludes: impl Fn(&E) -> bool + Send + Sync + 'static,
    ) -> VelocityFrom<C, V, E> {
        let mut earlier = self.earlier;
        if let Some(condition) = self.excludes {
            earlier.push(Box::new(move |excluded| {
                let condition = condition.clone();
                let list = move |sources: Query<(Entity, &Earlier), With<C>>| {
                    let matching = sources.iter().filter(|(_, value)| condition(value));
                    excluded.lock().extend(matching.map(|(entity, _)| entity));
                };
                Box::new(IntoSystem::into_system(list))
            }));
        }
        VelocityFrom {
            read: self.read,
            excludes: Some(Arc::new(excludes)),
            earlier,
        }
    }
}

impl<C, V, E> core::fmt::Debug for VelocityFrom<C, V, E> {
    fn fmt(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        formatter.write_str(core::any::type_name::<Self>())
    }
}

/// Marks a velocity that came from `C`, and so goes with it.
#[derive(Component)]
#[component(clone_behavior = clone::<Self>())]
struct CopiedFrom<C: Component, V: Dimension> {
    /// Whether the entity had a velocity of its own before.
    had_own: bool,
    source: PhantomData<(C, V)>,
}

// A clone of the entity gets the copied velocity, and must get this with it.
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

impl<C: Component, V: Dimension, E: Component> Plugin for VelocityFrom<C, V, E> {
    fn build(&self, app: &mut App) {
        CopiedFrom::<C, V>::register(app);
        let (read, excludes) = (self.read.clone(), self.excludes.clone());
        let excluded = Excluded::default();
        let mut systems: Vec<ScheduleSystem> = self
            .earlier
            .iter()
            .map(|make| make(excluded.clone()))
            .collect();
        let copy =
            move |mut commands: Commands,
                  mut sources: Query<(
                Entity,
                &C,
                Option<&E>,
                Option<&mut V::Velocity>,
                Has<CopiedFrom<C, V>>,
            )>,
                  orphans: Query<Entity, (With<CopiedFrom<C, V>>, Without<C>)>| {
                let excluded = core::mem::take(&mut *excluded.lock());
                for entity in &orphans {
                    commands
                        .entity(entity)
                        .try_remove::<(V::Velocity, CopiedFrom<C, V>)>();
                }
                for (entity, source, condition, velocity, copied) in &mut sources {
                    let is_excluded = excluded.contains(&entity)
                        || excludes
                            .as_deref()
                            .zip(condition)
                            .is_some_and(|(excludes, value)| excludes(value));
                    let wanted = (!is_excluded).then(|| read(source));
                    match (wanted, velocity, copied) {
                        (Some(wanted), Some(mut velocity), true) => {
                            _ = velocity.set_if_neq(wanted.into())
                        }
                        (Some(wanted), own, _) => {
                            _ = commands.entity(entity).try_insert((
                                V::Velocity::from(wanted),
                                CopiedFrom::<C, V> {
                                    had_own: own.is_some(),
                                    source: PhantomData,
                                },
                            ))
                        }
                        (None, _, true) => {
                            _ = commands
                                .entity(entity)
                                .try_remove::<(V::Velocity, CopiedFrom<C, V>)>()
                        }
                        (None, _, false) => {}
                    }
                }
            };
        systems.push(Box::new(IntoSystem::into_system(copy)));
        app.world_mut()
            .get_resource_or_init::<PendingSources>()
            .waiting
            .push(systems);
        PendingSources::connect(app, None);
    }

    fn finish(&self, app: &mut App) {
        if app.world().resource::<PendingSources>().schedule.is_none() {
            log::warn!("VelocityFrom does nothing: add CollisionPredictPlugin.");
        }
    }
}
