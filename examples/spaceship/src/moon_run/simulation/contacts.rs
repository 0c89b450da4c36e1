//! Finds what the ship touches in each step. A probe sweeps the whole step, so nothing tunnels at any speed or frame rate.

use bevy::prelude::*;
use collision_predict::prelude::*;

use super::level::Level;
use super::run::{Ending, InPlay, News, Phase, Run, Story, is_flying};
use super::ship::{Ship, coasting};
use super::{RunSystems, moon};
use crate::graphics::explosion::Explosion;

/// Ends the flight when the ship meets the moon or a wall, and damages the hull when it meets a rock.
pub fn plugin(app: &mut App) {
    app.add_systems(
        Update,
        (hit_rocks.run_if(is_flying), meet_moon.run_if(is_flying))
            .chain()
            .in_set(RunSystems::Touch),
    );
}

/// Marks a body that neither the ship nor a shot can break: the station or the canyon's cliffs.
#[derive(Component)]
pub struct Wall;

/// A query that tells walls from rocks.
pub type Walls<'w, 's> = Query<'w, 's, (), With<Wall>>;

/// A circle that stands for something that the ship will hit. For a rock, that is the rock as it is now. For a wall, it is a
/// small circle at the `point` of contact.
pub fn obstacle(
    forecast: &Forecast,
    walls: &Walls,
    entity: Entity,
    point: Vec2,
) -> Result<Body, ForecastError> {
    match walls.contains(entity) {
        true => Ok(Body::new(point, Vec2::ZERO, 4.0)),
        false => forecast.body(entity),
    }
}

/// Breaks the rocks that the ship meets in this step, or the ship if it meets a wall.
pub fn hit_rocks(
    mut commands: Commands,
    forecast: Forecast,
    level: Res<Level>,
    mut run: ResMut<Run>,
    ship: Single<(Entity, &mut Velocity2d), With<Ship>>,
    bodies: Query<Has<Wall>, With<InPlay>>,
) {
    let (entity, mut velocity) = ship.into_inner();
    let hits = forecast
        .body(entity)
        .and_then(|body| forecast.hits(&coasting(body, run.step)));
    // The forecast still holds any rock that a shot has just despawned, so hits on entities that are gone are skipped.
    for (hit, is_wall) in hits
        .iter()
        .flatten()
        .filter_map(|hit| Some((hit, bodies.get(hit.other).ok()?)))
    {
        let point = hit.impact.point;
        if !is_wall {
            run.hits += 1;
            commands.entity(hit.other).try_despawn();
            commands.trigger(News {
                point,
                story: Story::Hit,
            });
        }
        let wrecked = is_wall || run.hull(&level) == 0;
        commands.trigger(Explosion {
            point,
            direction: hit.impact.normal,
            size: if wrecked { 50.0 } else { 24.0 },
        });
        if wrecked {
            run.phase = Phase::Over(if is_wall {
                Ending::HitWall
            } else {
                Ending::Wrecked
            });
            velocity.0 = Vec2::ZERO;
            return;
        }
    }
}

/// Ends the flight with a landing or a crash, if the ship reaches the moon in this step.
fn meet_moon(
    mut commands: Commands,
    forecast: Forecast,
    level: Res<Level>,
    mut run: ResMut<Run>,
    ship: Single<(Entity, &mut Transform, &mut Velocity2d), With<Ship>>,
) {
    let (entity, mut transform, mut velocity) = ship.into_inner();
    let Ok(body) = forecast.body(entity) else {
        return;
    };
    let Some(impact) = moon::touchdown(&forecast, coasting(body, run.step)) else {
        return;
    };
    let centre = impact.point - impact.normal * body.radius;
    transform.translation = centre.extend(transform.translation.z);
    velocity.0 = Vec2::ZERO;
    let speed = impact.closing_speed.max(0.0);
    run.phase = Phase::Over(if speed <= level.moon.safe_speed {
        Ending::Landed(speed)
    } else {
        commands.trigger(Explosion {
            point: impact.point,
            direction: -impact.normal,
            size: 50.0,
        });
        Ending::Crashed(speed)
    });
}
