//! The turret. It leads its target, and fires only at a rock that would hit the ship.

use bevy::prelude::*;
use collision_predict::prelude::*;

use super::contacts::{Wall, Walls};
use super::level::Level;
use super::run::{InPlay, News, Run, Story, is_flying};
use super::ship::{Controls, Ship};
use super::{RunSystems, contacts, layers};
use crate::graphics::explosion::Explosion;

/// The speed of a shot, relative to the ship.
pub const SHOT_SPEED: f32 = 750.0;
const SHOT_RADIUS: f32 = 4.0;

/// Fires shots, and resolves what they hit.
pub fn plugin(app: &mut App) {
    app.add_systems(
        Update,
        (
            land_shots
                .before(contacts::hit_rocks)
                .in_set(RunSystems::Touch),
            // This runs after the prediction, so that a shot starts from the position that it was aimed from.
            fire.run_if(is_flying).in_set(RunSystems::Foresee),
        ),
    );
}

/// A shot in flight. It breaks the first rock in its way.
#[derive(Component)]
#[require(InPlay)]
pub struct Shot {
    target: Entity,
    seconds_left: f32,
}

/// Chooses the rock that will hit the ship soonest and has no shot on its way. Returns that rock and where to aim for it.
pub fn aim(
    forecast: &Forecast,
    ship: Body,
    threats: &Threats,
    shots: &Query<&Shot>,
    walls: &Walls,
) -> Option<(Entity, Intercept)> {
    threats
        .iter()
        .filter(|threat| !walls.contains(threat.other))
        .filter(|threat| shots.iter().all(|shot| shot.target != threat.other))
        .find_map(|threat| {
            let rock = forecast.body(threat.other).ok()?;
            Some((threat.other, intercept(ship, rock, SHOT_SPEED)?))
        })
}

/// Fires if the pilot has asked to, provided that there is a shot left and a rock to aim at.
pub fn fire(
    mut commands: Commands,
    forecast: Forecast,
    level: Res<Level>,
    mut run: ResMut<Run>,
    mut controls: ResMut<Controls>,
    ship: Single<(Entity, &Threats), With<Ship>>,
    shots: Query<&Shot>,
    walls: Walls,
) {
    let (entity, threats) = *ship;
    let (true, Ok(ship)) = (std::mem::take(&mut controls.fire), forecast.body(entity)) else {
        return;
    };
    let point = ship.position;
    match (
        run.shots(&level),
        aim(&forecast, ship, threats, &shots, &walls),
    ) {
        (0, _) => commands.trigger(News {
            point,
            story: Story::NoShots,
        }),
        (_, None) => commands.trigger(News {
            point,
            story: Story::NoTarget,
        }),
        (_, Some((target, aim))) => {
            run.shots_fired += 1;
            commands.spawn((
                Shot {
                    target,
                    seconds_left: aim.time + 0.5,
                },
                Transform::from_translation(point.extend(2.0))
                    .with_rotation(Quat::from_rotation_z(aim.direction.to_angle())),
                Velocity2d(ship.velocity + aim.direction * SHOT_SPEED),
            ));
        }
    }
}

fn land_shots(
    mut commands: Commands,
    forecast: Forecast,
    run: Res<Run>,
    mut shots: Query<(Entity, &mut Shot, &Transform, &Velocity2d)>,
    in_play: Query<Has<Wall>, With<InPlay>>,
) {
    for (entity, mut shot, transform, velocity) in &mut shots {
        let body = Body::new(transform.translation.truncate(), velocity.0, SHOT_RADIUS);
        let hits = forecast.cast(body, run.step, layers::SHIP);
        // On the first frame after returning to this scene, the forecast still holds the bodies of the previous scene.
        let hit = hits
            .iter()
            .flatten()
            .find(|hit| in_play.contains(hit.other));
        if let Some(hit) = hit {
            let mut size = 2.0 * SHOT_RADIUS;
            if let (Ok(false), Ok(rock)) = (in_play.get(hit.other), forecast.body(hit.other)) {
                commands.entity(hit.other).try_despawn();
                size = rock.radius;
            }
            commands.trigger(Explosion {
                point: hit.impact.point,
                direction: hit.impact.normal,
                size,
            });
        }
        shot.seconds_left -= run.step;
        if hit.is_some() || shot.seconds_left <= 0.0 {
            commands.entity(entity).try_despawn();
        }
    }
}
