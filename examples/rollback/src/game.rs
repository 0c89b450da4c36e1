//! A game in which ships dodge a hail of rocks. Every event that the plugin triggers goes into the checksum.

use core::hash::{BuildHasher, Hash};

use bevy::{platform::hash::FixedHasher, prelude::*};
use bevy_ggrs::{RollbackFrameCount, prelude::*};
use collision_predict::prelude::*;
use fastrand::Rng;

const SHIPS: u64 = 6;
const SHIP_SPEED: f32 = 40.0;
/// Rocks spawn at this distance from the origin, and are despawned once they are further away.
const ARENA: f32 = 150.0;

#[derive(Component, Clone, Copy)]
struct Ship;

/// Counts what has happened so far. It is part of the checksum, so an event that differs after a rollback causes a desync.
#[derive(Resource, Clone, Copy, Debug, Default, Hash)]
pub struct Tally {
    pub threats_started: u32,
    pub threats_ended: u32,
    pub passes: u32,
    pub dodges: u32,
    pub despawns: u32,
    /// A hash of every event, in order.
    events: u64,
}

impl Tally {
    /// Adds an event to the hash. Entity ids differ between peers and after a rollback, so each entity's `PredictionKey` is
    /// hashed in place of its id.
    pub fn add(&mut self, keys: &Query<&PredictionKey>, entities: [Entity; 2], detail: impl Hash) {
        let keys = entities.map(|entity| keys.get(entity).ok());
        self.events = FixedHasher.hash_one((self.events, keys, detail));
    }
}

pub fn plugin(app: &mut App) {
    app.add_plugins((CollisionPredictPlugin::new(GgrsSchedule), tally_events))
        .insert_resource(PredictionSettings::default().with_horizon(1.0))
        .rollback_component_with_copy::<Ship>()
        .rollback_component_with_copy::<Transform>()
        .rollback_component_with_copy::<Velocity2d>()
        .rollback_component_with_copy::<BoundingCircle2d>()
        .rollback_component_with_copy::<NearMissMargin>()
        .rollback_component_with_copy::<PredictionKey>()
        .rollback_component_with_clone::<Threats>()
        .checksum_component::<Transform>(|transform| {
            FixedHasher.hash_one(transform.translation.to_array().map(f32::to_bits))
        })
        .add_systems(Startup, spawn_ships)
        .add_systems(
            GgrsSchedule,
            (dodge, fly, despawn_rocks, spawn_rock)
                .chain()
                .before(PredictionSystems::Prepare),
        );
}

pub fn tally_events(app: &mut App) {
    app.init_resource::<Tally>()
        .rollback_resource_with_copy::<Tally>()
        .checksum_resource_with_hash::<Tally>()
        .add_observer(on_start)
        .add_observer(on_end)
        .add_observer(on_pass);
}

fn spawn_ships(mut commands: Commands) {
    for key in 0..SHIPS {
        commands.spawn((
            (Ship, Rollback, PredictionKey(key)),
            Transform::from_xyz(20.0 * key as f32 - 50.0, 0.0, 0.0),
            (BoundingCircle2d::new(3.0), Velocity2d(Vec2::ZERO)),
            (Threats::default().with_hold(0.1), NearMissMargin(6.0)),
        ));
    }
}

/// Spawns a rock on every third frame. The rock depends only on the frame number, so a replayed frame spawns the same rock.
fn spawn_rock(mut commands: Commands, frame: Res<RollbackFrameCount>) {
    if frame.0 % 3 == 0 {
        let mut rng = Rng::with_seed(frame.0 as u64);
        let mut any = || Vec2::new(rng.f32() - 0.5, rng.f32() - 0.5);
        let (start, aim) = (any().normalize_or(Vec2::X) * ARENA, any() * 100.0);
        commands.spawn((
            (Rollback, PredictionKey(SHIPS + frame.0 as u64)),
            Transform::from_translation(start.extend(0.0)),
            BoundingCircle2d::new(2.0),
            Velocity2d((aim - start).normalize() * 120.0),
        ));
    }
}

/// Despawns each rock that has left the arena, or is about to hit anything.
fn despawn_rocks(
    mut commands: Commands,
    rocks: Query<(Entity, &Transform), (With<Velocity2d>, Without<Ship>)>,
    predictions: Res<Predictions>,
    mut tally: ResMut<Tally>,
) {
    for (rock, transform) in &rocks {
        let next = predictions.involving(rock).next();
        if transform.translation.length() > ARENA + 1.0
            || next.is_some_and(|hit| hit.impact.time < 0.02)
        {
            commands.entity(rock).despawn();
            tally.despawns += 1;
        }
    }
}

/// Gives each ship the safe velocity that is nearest to flying back to the origin.
fn dodge(
    forecast: Forecast,
    mut ships: Query<(Entity, &Transform, &mut Velocity2d), With<Ship>>,
    mut tally: ResMut<Tally>,
) {
    let limits = DodgeLimits::new(SHIP_SPEED).with_margin(1.0);
    for (ship, transform, mut velocity) in &mut ships {
        let homeward = (-transform.translation.truncate()).clamp_length_max(SHIP_SPEED / 2.0);
        if let Ok(safe) = forecast.dodge(ship, homeward, limits) {
            tally.dodges += u32::from(safe != homeward);
            velocity.0 = safe;
        }
    }
}

fn fly(mut bodies: Query<(&mut Transform, &Velocity2d)>, time: Res<Time>) {
    for (mut transform, velocity) in &mut bodies {
        transform.translation += velocity.extend(0.0) * time.delta_secs();
    }
}

fn on_start(start: On<ThreatStarted>, keys: Query<&PredictionKey>, mut tally: ResMut<Tally>) {
    tally.threats_started += 1;
    let detail = ("start", start.threat.time.to_bits());
    tally.add(&keys, [start.entity, start.other], detail);
}

fn on_end(end: On<ThreatEnded>, keys: Query<&PredictionKey>, mut tally: ResMut<Tally>) {
    tally.threats_ended += 1;
    tally.add(&keys, [end.entity, end.other], ("end", end.reason as u8));
}

fn on_pass(pass: On<NearMissPassed>, keys: Query<&PredictionKey>, mut tally: ResMut<Tally>) {
    tally.passes += 1;
    let detail = ("pass", pass.clearance.to_bits());
    tally.add(&keys, [pass.entity, pass.other], detail);
}
