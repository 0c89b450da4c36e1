//! Dresses the ship and the moons, and chooses what the plugin draws over them.

use bevy::prelude::*;
use collision_predict::prelude::*;

use super::bodies::{Moon, Ship};
use super::{Flight, TuningSystems};
use crate::art::Art;

/// With more moons than this, the plugin's lines would hide the scene and slow it down.
const MAX_MOONS_WITH_GIZMOS: usize = 200;
/// How far behind the ship's centre its nozzle is, in radii.
const NOZZLE: f32 = 0.82;
/// How quickly the ship swings to a new heading, as a rate of decay per second.
const TURN_RATE: f32 = 14.0;

/// Keeps the sprites in step with the bodies.
pub fn plugin(app: &mut App) {
    app.add_systems(
        Update,
        (
            dress_new_bodies,
            fit_to_circles,
            turn_ship,
            burn_engine,
            choose_gizmos,
        )
            .chain()
            .in_set(TuningSystems::Show),
    );
}

#[derive(Component)]
struct Flame;

fn dress_new_bodies(
    mut commands: Commands,
    art: Res<Art>,
    ships: Query<Entity, Added<Ship>>,
    moons: Query<(Entity, &Moon), Added<Moon>>,
) {
    for ship in &ships {
        commands
            .entity(ship)
            .insert(Sprite::from_image(art.ship.clone()))
            .with_child((Flame, Sprite::from_image(art.flame.clone())));
    }
    let tints = [
        Color::WHITE,
        Color::srgb(1.0, 0.82, 0.68),
        Color::srgb(0.74, 0.88, 1.0),
    ];
    for (entity, moon) in &moons {
        commands.entity(entity).insert(Sprite {
            image: art.moon.clone(),
            color: tints[moon.0 % tints.len()],
            ..default()
        });
    }
}

/// Sizes the sprite and not the transform, whose scale would also multiply the radius.
fn fit_to_circles(
    mut bodies: Query<(&BoundingCircle2d, &mut Sprite), Or<(With<Ship>, With<Moon>)>>,
) {
    for (circle, mut sprite) in &mut bodies {
        sprite.custom_size = Some(Vec2::splat(2.0 * circle.radius));
    }
}

/// Points the ship along its thrust, or along its velocity while it coasts.
fn turn_ship(time: Res<Time>, flight: Res<Flight>, mut ship: Single<&mut Transform, With<Ship>>) {
    let heading = if is_burning(&flight) {
        flight.thrust
    } else {
        flight.now().ship.velocity
    };
    if heading == Vec2::ZERO || flight.crash().is_some() {
        return;
    }
    let target = Quat::from_rotation_z(heading.to_angle());
    if flight.is_playing() {
        ship.rotation
            .smooth_nudge(&target, TURN_RATE, time.delta_secs());
    } else {
        ship.rotation = target;
    }
}

fn burn_engine(
    time: Res<Time>,
    flight: Res<Flight>,
    flame: Single<(&mut Sprite, &mut Transform), With<Flame>>,
) {
    let (mut sprite, mut transform) = flame.into_inner();
    let phase = time.elapsed_secs_wrapped();
    let flicker = 1.0 + 0.08 * (37.0 * phase).sin() + 0.05 * (59.0 * phase).sin();
    let length = match flight.crash() {
        Some(_) => 0.0,
        None if is_burning(&flight) => 2.4 * flicker,
        None => 1.1 * flicker,
    };
    let radius = flight.now().ship.radius;
    sprite.custom_size = Some(Vec2::new(length, 0.65) * radius);
    transform.translation = Vec3::new(-(NOZZLE + length / 2.0) * radius, 0.0, -0.5);
}

fn is_burning(flight: &Flight) -> bool {
    flight.is_playing() && flight.thrust != Vec2::ZERO
}

/// Sets a switch only when the scene's choice changes, so that the inspector can overrule it.
fn choose_gizmos(
    flight: Res<Flight>,
    mut store: ResMut<GizmoConfigStore>,
    mut was_enabled: Local<Option<bool>>,
    mut had_courses: Local<Option<bool>>,
) {
    let (config, parts) = store.config_mut::<PredictionGizmos>();
    // The playfield draws arrows with handles, and the course as the moon sees it. That is not
    // the true course when the moon moves.
    if was_enabled.is_none() {
        config.line.width = 1.5;
        parts.velocities = false;
    }
    let courses = flight
        .selected()
        .is_some_and(|(_, moon)| moon.velocity != Vec2::ZERO);
    if had_courses.replace(courses) != Some(courses) {
        parts.courses = courses;
    }
    let enabled = flight.now().moons.len() <= MAX_MOONS_WITH_GIZMOS;
    if was_enabled.replace(enabled) != Some(enabled) {
        config.enabled = enabled;
    }
}
