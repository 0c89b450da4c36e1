//! Dresses the ship, the moon, the rocks and the shots.

use bevy::prelude::*;
use collision_predict::prelude::*;

use super::RunSystems;
use super::debris::Rock;
use super::level::Level;
use super::moon::Moon;
use super::run::{Ending, InPlay, Phase, Run};
use super::ship::Ship;
use super::turret::Shot;
use crate::art::Art;

/// How far behind the ship's centre its nozzle is, in radii.
const NOZZLE: f32 = 0.82;
/// How quickly the ship swings to a new heading, as a rate of decay per second.
const TURN_RATE: f32 = 11.0;
/// The ship does not turn for less than this share of full thrust.
const TRIM: f32 = 0.15;

/// Keeps the sprites in step with the bodies.
pub fn plugin(app: &mut App) {
    app.add_systems(
        Update,
        (dress, fit_to_circles, tumble_rocks, pose_ship)
            .chain()
            .in_set(RunSystems::Foresee),
    );
}

#[derive(Component)]
struct Flame;

fn dress(
    mut commands: Commands,
    art: Res<Art>,
    ships: Query<Entity, Added<Ship>>,
    moons: Query<Entity, Added<Moon>>,
    rocks: Query<(Entity, &Rock), Added<Rock>>,
    shots: Query<Entity, Added<Shot>>,
) {
    let glow = |color: Color, size: Vec2| Sprite {
        image: art.glow.clone(),
        color,
        custom_size: Some(size),
        ..default()
    };
    for ship in &ships {
        commands
            .entity(ship)
            .insert(Sprite::from_image(art.ship.clone()))
            .with_child((Flame, Sprite::from_image(art.flame.clone())));
    }
    for moon in &moons {
        commands
            .entity(moon)
            .insert(Sprite::from_image(art.moon.clone()));
    }
    for (entity, rock) in &rocks {
        let picture = &art.rocks[rock.index as usize % art.rocks.len()];
        commands
            .entity(entity)
            .insert(Sprite::from_image(picture.clone()));
    }
    for shot in &shots {
        commands
            .entity(shot)
            .insert(glow(Color::srgb(0.4, 0.85, 1.0), Vec2::new(110.0, 30.0)))
            .with_child((
                glow(Color::WHITE, Vec2::new(60.0, 12.0)),
                Transform::from_xyz(0.0, 0.0, 0.1),
            ));
    }
}

/// Sizes the sprite and not the transform, whose scale would also multiply the radius.
fn fit_to_circles(
    mut bodies: Query<(&BoundingCircle2d, &mut Sprite), (With<InPlay>, Changed<BoundingCircle2d>)>,
) {
    for (circle, mut sprite) in &mut bodies {
        sprite.custom_size = Some(Vec2::splat(2.0 * circle.radius));
    }
}

fn tumble_rocks(run: Res<Run>, mut rocks: Query<(&Rock, &mut Transform)>) {
    for (rock, mut transform) in &mut rocks {
        let spin = (rock.index as f32).sin();
        transform.rotate_z(spin * run.step);
        transform.rotation = transform.rotation.normalize();
    }
}

/// Points the ship along its thrust, along its course while it coasts, and up once it has landed.
fn pose_ship(
    time: Res<Time>,
    level: Res<Level>,
    run: Res<Run>,
    ship: Single<(&Ship, &Velocity2d, &mut Transform, &mut Visibility)>,
    flame: Single<(&mut Sprite, &mut Transform), (With<Flame>, Without<Ship>)>,
    mut smoothed: Local<Vec2>,
) {
    let (ship, velocity, mut transform, mut visibility) = ship.into_inner();
    let flying = run.phase == Phase::Flying;
    let throttle = if flying { ship.throttle } else { Vec2::ZERO };
    smoothed.smooth_nudge(&throttle, TURN_RATE, time.delta_secs());
    let heading = match run.ending() {
        Some(Ending::Landed(_)) => transform.translation.truncate() - level.moon.centre(),
        Some(Ending::Crashed(_) | Ending::Wrecked) => {
            *visibility = Visibility::Hidden;
            return;
        }
        _ if smoothed.length() > TRIM => *smoothed,
        _ => velocity.0,
    };
    if let Some(heading) = heading.try_normalize() {
        let target = Quat::from_rotation_z(heading.to_angle());
        transform
            .rotation
            .smooth_nudge(&target, TURN_RATE, time.delta_secs());
    }

    let (mut sprite, mut place) = flame.into_inner();
    let phase = time.elapsed_secs_wrapped();
    let flicker = 1.0 + 0.08 * (37.0 * phase).sin() + 0.05 * (59.0 * phase).sin();
    let lit = run.ending().is_none() && run.fuel(&level) > 0.0;
    let length = if lit {
        (0.7 + 2.6 * smoothed.length()) * flicker
    } else {
        0.0
    };
    sprite.custom_size = Some(Vec2::new(length, 0.75) * level.ship.radius);
    place.translation = Vec3::new(-(NOZZLE + length / 2.0) * level.ship.radius, 0.0, -0.5);
}
