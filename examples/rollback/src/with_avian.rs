//! Runs the `SyncTest` session on an avian game: balls rain on pegs, and every prediction goes into the checksum.

use core::hash::BuildHasher;

use avian2d::prelude::*;
use bevy::{platform::hash::FixedHasher, prelude::*};
use bevy_ggrs::{RollbackFrameCount, prelude::*};
use collision_predict_avian::prelude::*;
use fastrand::Rng;

use crate::game::{Tally, tally_events};

const PEGS: u64 = 6;

fn plugin(app: &mut App) {
    app.add_plugins((TransformPlugin, PhysicsPlugins::new(GgrsSchedule)))
        .add_plugins((AvianPredictPlugin::default(), tally_events))
        .insert_resource(PredictionSettings::default().with_horizon(1.0))
        .rollback_component_with_copy::<Transform>()
        .rollback_component_with_copy::<GlobalTransform>()
        .rollback_component_with_copy::<Position>()
        .rollback_component_with_copy::<Rotation>()
        .rollback_component_with_copy::<LinearVelocity>()
        .rollback_component_with_copy::<AngularVelocity>()
        .rollback_immutable_component_with_copy::<RigidBody>()
        .rollback_component_with_clone::<Collider>()
        .rollback_component_with_copy::<PredictionKey>()
        .rollback_component_with_clone::<Threats>()
        // A game that also has bodies outside avian rolls back `Velocity2d`. That includes the velocities that the bridge copies
        // from avian, so this test does the same.
        .rollback_component_with_copy::<Velocity2d>()
        .checksum_component::<Position>(|position| {
            FixedHasher.hash_one(position.to_array().map(f32::to_bits))
        })
        .add_systems(Startup, spawn_pegs)
        .add_systems(
            GgrsSchedule,
            (tally_predictions, despawn_balls, spawn_ball)
                .chain()
                .before(PhysicsSystems::First),
        );
}

fn spawn_pegs(mut commands: Commands) {
    for key in 0..PEGS {
        commands.spawn((
            (Rollback, PredictionKey(key), RigidBody::Kinematic),
            (
                Collider::rectangle(2.0, 0.5),
                AngularVelocity(key as f32 - 2.5),
            ),
            Transform::from_xyz(4.0 * key as f32 - 10.0, 0.0, 0.0),
            (Threats::default().with_hold(0.1), NearMissMargin(1.0)),
        ));
    }
}

fn spawn_ball(mut commands: Commands, frame: Res<RollbackFrameCount>) {
    if frame.0 % 5 == 0 {
        let mut rng = Rng::with_seed(frame.0 as u64);
        commands.spawn((
            (Rollback, PredictionKey(PEGS + frame.0 as u64)),
            (RigidBody::Dynamic, Collider::circle(0.3)),
            Transform::from_xyz(24.0 * rng.f32() - 12.0, 6.0, 0.0),
            LinearVelocity(vec2(4.0 * rng.f32() - 2.0, -5.0)),
        ));
    }
}

/// Despawns each ball that has fallen past the pegs or is about to hit anything, so a wrong prediction changes the game.
fn despawn_balls(
    mut commands: Commands,
    balls: Query<(Entity, &Position), (With<RigidBody>, Without<Threats>)>,
    predictions: Res<Predictions>,
    mut tally: ResMut<Tally>,
) {
    for (ball, position) in &balls {
        let next = predictions.involving(ball).next();
        if position.y < -4.0 || next.is_some_and(|hit| hit.impact.time < 0.1) {
            commands.entity(ball).despawn();
            tally.despawns += 1;
        }
    }
}

fn tally_predictions(
    predictions: Res<Predictions>,
    keys: Query<&PredictionKey>,
    mut tally: ResMut<Tally>,
) {
    for hit in predictions.collisions() {
        tally.add(&keys, [hit.a, hit.b], hit.impact.time.to_bits());
    }
}

#[test]
fn a_game_with_spawns_and_despawns_stays_in_sync() {
    let tally = crate::play((plugin, crate::roll_back_predictions)).unwrap();
    let counts = [
        tally.threats_started,
        tally.threats_ended,
        tally.passes,
        tally.despawns,
    ];
    assert!(counts.iter().all(|&count| count >= 50), "{tally:?}");
}

#[test]
fn without_the_snapshot_the_checksum_catches_it() {
    assert!(crate::play(plugin).is_err());
}
