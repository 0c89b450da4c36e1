//! The belts of rocks that cross the way to the moon.

use bevy::prelude::*;
use collision_predict::prelude::*;

use super::level::Level;
use super::run::{InPlay, Run};
use super::ship::Ship;
use super::station::WINGSPAN;
use super::{RunSystems, layers};

/// Rocks wrap round this far above and below the ship, so that there is no way round a belt.
const REACH: f32 = 1500.0;
/// The open space before the first belt (after the start or the station), and between the last belt and the moon's surface.
const CLEARINGS: [f32; 2] = [420.0, 650.0];
/// The share of the spacing between belts that a belt fills. The rest is open space.
const BELT_SHARE: f32 = 0.78;
/// A rock never spawns within this distance of the ship.
const ELBOW_ROOM: f32 = 320.0;

/// Spawns the level's rocks, keeps them matching the level, and wraps them round.
pub fn plugin(app: &mut App) {
    app.add_systems(
        Update,
        (
            retune_rocks.run_if(resource_changed::<Level>),
            spawn_rocks,
            wrap_rocks,
        )
            .chain()
            .in_set(RunSystems::Steer),
    );
}

/// A piece of debris.
#[derive(Component)]
#[require(InPlay)]
pub struct Rock {
    /// The rock's number in the level, which seeds its random position, velocity and size.
    pub index: u32,
    /// The x coordinate that the level gives the rock to start at.
    lane: f32,
}

/// The rock with this index, as it starts. Each rock has its own random generator, so changing the count moves no other rock.
fn starting_body(level: &Level, index: u32) -> Body {
    let seed = (u64::from(level.seed) << 32) | u64::from(index);
    let mut random = fastrand::Rng::with_seed(seed).fork();
    let mut between = |low: f32, high: f32| low + (high - low) * random.f32();

    let debris = &level.debris;
    let belts = debris.belts.max(1);
    let belt = index % belts;
    let station = level.station.as_ref();
    let first = CLEARINGS[0] + station.map_or(0.0, |it| it.distance + it.radius + 2.0 * WINGSPAN);
    let length = level.moon.distance - level.moon.radius - first - CLEARINGS[1];
    let along = (belt as f32 + between(0.0, BELT_SHARE)) / (belts as f32 - 1.0 + BELT_SHARE);
    // If there is no room for the belts, `length` is negative, and keeping them clear of the moon takes priority.
    let position = Vec2::new(first + length.min(along * length), between(-REACH, REACH));
    let flow = if belt.is_multiple_of(2) { -1.0 } else { 1.0 };
    let direction = Vec2::new(between(-0.3, 0.3), flow).normalize();
    let velocity = direction * debris.speed * between(0.55, 1.45);
    let radius = debris.size * (0.3 + 0.7 * between(0.0, 1.0).powi(2));
    Body::new(position, velocity, radius)
}

fn spawn_rocks(
    mut commands: Commands,
    level: Res<Level>,
    mut run: ResMut<Run>,
    ship: Single<&Transform, With<Ship>>,
) {
    let ship = ship.translation.truncate();
    for index in run.rocks_spawned..level.debris.rocks {
        let body = starting_body(&level, index);
        let mut position = body.position + Vec2::Y * ship.y;
        if position.distance(ship) < ELBOW_ROOM {
            position.y += REACH;
        }
        commands.spawn((
            Name::new(format!("rock {}", index + 1)),
            Rock {
                index,
                lane: position.x,
            },
            Transform::from_translation(position.extend(1.0)),
            BoundingCircle2d::new(body.radius),
            Velocity2d(body.velocity),
            // A pair uses the larger of its two horizons, so zero here lets the ship's look-ahead decide.
            LookAhead(0.0),
            layers::ROCK,
        ));
    }
    run.rocks_spawned = level.debris.rocks;
}

/// Applies an edit of the level to the rocks that are already in flight.
fn retune_rocks(
    mut commands: Commands,
    level: Res<Level>,
    mut rocks: Query<(
        Entity,
        &mut Rock,
        &mut Transform,
        &mut Velocity2d,
        &mut BoundingCircle2d,
    )>,
) {
    for (entity, mut rock, mut transform, mut velocity, mut circle) in &mut rocks {
        if rock.index >= level.debris.rocks {
            commands.entity(entity).try_despawn();
            continue;
        }
        let body = starting_body(&level, rock.index);
        transform.translation.x += body.position.x - rock.lane;
        rock.lane = body.position.x;
        velocity.0 = body.velocity;
        circle.radius = body.radius;
    }
}

fn wrap_rocks(
    ship: Single<&Transform, With<Ship>>,
    mut rocks: Query<(&Rock, &mut Transform, &Velocity2d), Without<Ship>>,
) {
    for (rock, mut transform, velocity) in &mut rocks {
        let above = transform.translation.y - ship.translation.y;
        if above.abs() > REACH {
            let above = (above + REACH).rem_euclid(2.0 * REACH) - REACH;
            // The rock comes back aimed at its lane. Otherwise its sideways drift would smear the belts into one.
            let slope = velocity.x / velocity.y;
            let aside = if slope.is_finite() {
                slope * above
            } else {
                0.0
            };
            transform.translation.x = rock.lane + aside;
            transform.translation.y = ship.translation.y + above;
        }
    }
}
