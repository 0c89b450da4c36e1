//! A crowd inside a real `App`, with the default settings.

use std::time::Instant;

use bevy::prelude::*;
use collision_predict::prelude::*;

use super::flight::{Flight, Pilot, SHOT_RADIUS};
use super::scenes::{Crowd, DOOR_POSTS, MARGIN};
use crate::{game::one_tick_an_update, scene::TICK};

pub struct Steered {
    app: App,
    crafts: Vec<Entity>,
    /// Indexed by `Shot::number`.
    shots: Vec<Entity>,
}

impl Steered {
    /// If `steers` is false, the app only predicts. Comparing the two kinds of app shows what steering adds to a tick.
    pub fn new(crowd: &Crowd, threads: usize, steers: bool) -> Self {
        let mut app = one_tick_an_update(PredictionSettings::default().horizon, |app| {
            app.add_plugins(CollisionPredictPlugin::default().with_max_threads(threads));
        });
        let world = app.world_mut();
        for side in [1.0, -1.0].into_iter().filter(|_| crowd.has_door) {
            world.spawn(BoundingShape2d::capsule(
                Vec2::Y * side * DOOR_POSTS[0],
                Vec2::Y * side * DOOR_POSTS[1],
                0.0,
            ));
        }
        let crafts = crowd.crafts.iter().map(|craft| {
            let limits = DodgeLimits::new(craft.speed)
                .with_margin(MARGIN)
                .with_max_change(craft.acceleration * TICK);
            let mut entity = match crowd.is_3d {
                true => world.spawn((BoundingSphere3d::new(craft.radius), Velocity3d::default())),
                false => world.spawn((BoundingCircle2d::new(craft.radius), Velocity2d::default())),
            };
            if steers && crowd.is_3d {
                entity.insert(Steering3d::new(limits).with_priority(craft.priority));
            } else if steers {
                entity.insert(Steering2d::new(limits).with_priority(craft.priority));
            }
            entity.id()
        });
        Self {
            crafts: crafts.collect(),
            app,
            shots: Vec::new(),
        }
    }
}

impl Pilot for Steered {
    fn steer(&mut self, flight: &Flight) -> (Vec<Vec3>, f64) {
        let world = self.app.world_mut();
        let mut flat = world.query::<(&mut Transform, &mut Velocity2d, Option<&mut Steering2d>)>();
        let mut solid = world.query::<(&mut Transform, &mut Velocity3d, Option<&mut Steering3d>)>();
        for (index, &entity) in self.crafts.iter().enumerate() {
            let (position, velocity, goal) = (
                flight.positions[index],
                flight.velocities[index],
                flight.waypoint(index),
            );
            if let Ok((mut transform, mut own, steering)) = flat.get_mut(world, entity) {
                (transform.translation, own.0) = (position, velocity.xy());
                steering
                    .into_iter()
                    .for_each(|mut steering| steering.set_goal(goal.xy()));
            } else if let Ok((mut transform, mut own, steering)) = solid.get_mut(world, entity) {
                (transform.translation, own.0) = (position, velocity);
                steering
                    .into_iter()
                    .for_each(|mut steering| steering.set_goal(goal));
            }
        }
        let oldest = flight
            .shots
            .first()
            .map_or(self.shots.len(), |shot| shot.number);
        self.shots[..oldest.min(self.shots.len())]
            .iter()
            .for_each(|&gone| _ = world.try_despawn(gone));
        for shot in &flight.shots {
            if shot.number == self.shots.len() {
                self.shots.push(
                    world
                        .spawn((
                            BoundingCircle2d::new(SHOT_RADIUS),
                            Acceleration2d(shot.acceleration.xy()),
                        ))
                        .id(),
                );
            }
            let state = (
                Transform::from_translation(shot.position),
                Velocity2d(shot.velocity.xy()),
                ExpiresIn(shot.seconds_left),
            );
            world.entity_mut(self.shots[shot.number]).insert(state);
        }

        let start = Instant::now();
        self.app.update();
        let milliseconds = start.elapsed().as_secs_f64() * 1e3;
        let world = self.app.world();
        let answer = |&entity: &Entity| {
            let flat = world
                .get::<Steering2d>(entity)
                .map(|own| own.velocity().extend(0.0));
            flat.or_else(|| Some(world.get::<Steering3d>(entity)?.velocity()))
                .unwrap_or_default()
        };
        (self.crafts.iter().map(answer).collect(), milliseconds)
    }
}
