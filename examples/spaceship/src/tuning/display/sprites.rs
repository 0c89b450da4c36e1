//! Dresses the ship and the moons, and chooses what the plugin draws over them.

use bevy::prelude::*;
use collision_predict::prelude::*;

use crate::graphics::art::Art;
use crate::graphics::camera::View;
use crate::graphics::explosion::Explosion;
use crate::graphics::ship::{ShipLook, TURN_RATE};
use crate::tuning::Flight;
use crate::tuning::simulation::TuningSystems;
use crate::tuning::simulation::bodies::{Moon, Ship};
use crate::tuning::simulation::course::Crash;

/// With more moons than this, the plugin's lines would hide the scene and slow it down.
const MAX_MOONS_WITH_GIZMOS: usize = 200;
/// However tiny the ship, its sprite has this radius on the screen. Its outline keeps the true one.
pub const LEAST_SHIP_POINTS: f64 = 11.0;
/// The same for a moon.
pub const LEAST_MOON_POINTS: f64 = 4.0;

/// Keeps the sprites in step with the bodies.
pub fn plugin(app: &mut App) {
    app.add_observer(explode).add_systems(
        Update,
        (dress_new_bodies, fit_moons, pose_ship, choose_gizmos)
            .chain()
            .in_set(TuningSystems::Show),
    );
}

fn dress_new_bodies(
    mut commands: Commands,
    art: Res<Art>,
    ships: Query<Entity, Added<Ship>>,
    moons: Query<(Entity, &Moon), Added<Moon>>,
) {
    for ship in &ships {
        commands.entity(ship).insert(ShipLook::default());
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
fn fit_moons(view: Res<View>, mut moons: Query<(&BoundingCircle2d, &mut Sprite), With<Moon>>) {
    let least = (LEAST_MOON_POINTS * view.scale()) as f32;
    for (circle, mut sprite) in &mut moons {
        sprite.custom_size = Some(Vec2::splat(2.0 * circle.radius.max(least)));
    }
}

/// Points the ship along its thrust, or along its velocity while it coasts.
fn pose_ship(
    time: Res<Time>,
    view: Res<View>,
    flight: Res<Flight>,
    ship: Single<(&mut Transform, &mut ShipLook), With<Ship>>,
) {
    let (mut transform, mut look) = ship.into_inner();
    let body = flight.now().ship;
    let push = flight.stick.try_normalize().unwrap_or(flight.now().thrust);
    let is_burning = flight.is_playing() && push != Vec2::ZERO;
    look.radius = body.radius.max((LEAST_SHIP_POINTS * view.scale()) as f32);
    look.throttle = f32::from(is_burning);

    let heading = if is_burning { push } else { body.velocity };
    if heading == Vec2::ZERO {
        return;
    }
    let target = Quat::from_rotation_z(heading.to_angle());
    if flight.is_playing() {
        transform
            .rotation
            .smooth_nudge(&target, TURN_RATE, time.delta_secs());
    } else {
        transform.rotation = target;
    }
}

fn explode(crash: On<Crash>, mut commands: Commands, ship: Single<&ShipLook, With<Ship>>) {
    commands.trigger(Explosion {
        point: crash.impact.point,
        direction: -crash.impact.normal,
        size: ship.radius,
    });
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
