//! Gives the ship, the moon, the rocks and the shots their sprites.

use bevy::prelude::*;
use collision_predict::prelude::*;

use crate::graphics::art::Art;
use crate::graphics::ship::{ShipLook, TURN_RATE};
use crate::moon_run::simulation::RunSystems;
use crate::moon_run::simulation::debris::Rock;
use crate::moon_run::simulation::level::Level;
use crate::moon_run::simulation::moon::Moon;
use crate::moon_run::simulation::run::{Ending, InPlay, Phase, Run};
use crate::moon_run::simulation::ship::Ship;
use crate::moon_run::simulation::turret::Shot;

/// Below this share of full thrust, the ship's sprite points along its velocity instead of its thrust.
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
        commands.entity(ship).insert(ShipLook::default());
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

/// Sizes each sprite to its bounding circle. The transform's scale is left alone, because it would scale the circle too.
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
    ship: Single<(
        &Ship,
        &Velocity2d,
        &mut Transform,
        &mut Visibility,
        &mut ShipLook,
    )>,
    mut smoothed: Local<Vec2>,
) {
    let (ship, velocity, mut transform, mut visibility, mut look) = ship.into_inner();
    let flying = run.phase == Phase::Flying;
    let throttle = if flying { ship.throttle } else { Vec2::ZERO };
    smoothed.smooth_nudge(&throttle, TURN_RATE, time.delta_secs());
    let heading = match run.ending() {
        Some(Ending::Landed(_)) if level.moon.canyon.is_some() => Vec2::NEG_X,
        Some(Ending::Landed(_)) => transform.translation.truncate() - level.moon.centre(),
        Some(Ending::Crashed(_) | Ending::Wrecked | Ending::HitWall) => {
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

    look.radius = level.ship.radius;
    look.throttle = smoothed.length();
}
