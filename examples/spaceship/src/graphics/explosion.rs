//! The explosion effect: a flash and a spray of sparks.

use std::f32::consts::PI;

use bevy::prelude::*;

use crate::Scene;
use crate::graphics::art::Art;

const SPARK_COUNT: usize = 70;

/// Plays each [`Explosion`] that is triggered.
pub fn plugin(app: &mut App) {
    app.add_observer(explode).add_systems(Update, burn_out);
}

/// Trigger this to show an explosion.
#[derive(Event, Clone, Copy, Debug)]
pub struct Explosion {
    /// The centre of the explosion, in the world.
    pub point: Vec2,
    /// The unit direction that the sparks fan around.
    pub direction: Vec2,
    /// The radius of the thing that blew up.
    pub size: f32,
}

#[derive(Component)]
struct Spark {
    velocity: Vec2,
    life: Timer,
}

fn explode(
    explosion: On<Explosion>,
    mut commands: Commands,
    art: Res<Art>,
    scene: Res<State<Scene>>,
) {
    let mut spark = |velocity: Vec2, shape: Vec2, seconds: f32| {
        commands.spawn((
            Spark {
                velocity: velocity * explosion.size,
                life: Timer::from_seconds(seconds, TimerMode::Once),
            },
            Sprite {
                image: art.glow.clone(),
                custom_size: Some(shape * explosion.size),
                ..default()
            },
            Transform::from_translation(explosion.point.extend(5.0))
                .with_rotation(Quat::from_rotation_z(velocity.to_angle())),
            DespawnOnExit(*scene.get()),
        ));
    };
    spark(Vec2::ZERO, Vec2::splat(6.0), 0.5);
    spark(Vec2::ZERO, Vec2::splat(2.5), 1.8);
    for _ in 0..SPARK_COUNT {
        let turn = Vec2::from_angle((fastrand::f32() - 0.5) * 1.2 * PI);
        let velocity = turn.rotate(explosion.direction) * (1.5 + 8.0 * fastrand::f32());
        spark(velocity, Vec2::new(0.8, 0.2), 0.6 + fastrand::f32());
    }
}

/// Moves and fades the sparks, and despawns each at the end of its life.
fn burn_out(
    mut commands: Commands,
    time: Res<Time>,
    mut sparks: Query<(Entity, &mut Spark, &mut Transform, &mut Sprite)>,
) {
    for (entity, mut spark, mut transform, mut sprite) in &mut sparks {
        if spark.life.tick(time.delta()).is_finished() {
            commands.entity(entity).despawn();
            continue;
        }
        let heat = spark.life.fraction_remaining();
        transform.translation += (spark.velocity * heat * time.delta_secs()).extend(0.0);
        sprite.color = Color::srgba(1.0, 0.3 + 0.7 * heat, 0.9 * heat.powi(3), heat);
    }
}
