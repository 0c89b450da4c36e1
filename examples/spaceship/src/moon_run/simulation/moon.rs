//! The moon: scenery that pulls the ship, and that the ship wants to hit.

use bevy::prelude::*;
use collision_predict::prelude::*;

use super::level::Level;
use super::run::InPlay;
use super::{RunSystems, layers};

/// The landing is foreseen this many seconds ahead, which leaves time to brake.
const LANDING_HORIZON: f32 = 7.0;
/// An altitude, and the landing horizon in seconds that applies below it. The moon is in view at that altitude, and the horizon
/// is long enough for a fall from rest.
const APPROACH: (f32, f32) = (800.0, 40.0);

/// Spawns the moon and keeps it where the level says.
pub fn plugin(app: &mut App) {
    app.add_systems(Update, place_moon.in_set(RunSystems::Tune));
}

/// Marks the moon's entity.
#[derive(Component)]
#[require(InPlay)]
pub struct Moon;

/// How many seconds ahead to look for the landing of a ship at `position`.
pub fn landing_horizon(position: Vec2, level: &Level) -> f32 {
    let (altitude, seconds) = APPROACH;
    if position.distance(level.moon.centre()) - level.moon.radius < altitude {
        seconds
    } else {
        LANDING_HORIZON
    }
}

/// The impact of a probe on the moon or its pad, if there is one within the probe's horizon.
pub fn touchdown(forecast: &Forecast, probe: Probe) -> Option<Impact> {
    let hits = forecast.hits(&probe.with_layers(layers::LANDER)).ok()?;
    hits.first().map(|hit| hit.impact)
}

/// How long a probe can wait before it must brake with this much `thrust`, to stop just above the moon or its pad.
pub fn last_moment(forecast: &Forecast, probe: Probe, thrust: f32) -> Option<LastMoment> {
    forecast
        .last_moment_of(
            &probe.with_layers(layers::LANDER),
            &Burns::new().brake_and_hold(thrust),
        )
        .ok()
}

fn place_moon(mut commands: Commands, level: Res<Level>, moons: Query<Entity, With<Moon>>) {
    let shape = (
        BoundingCircle2d::new(level.moon.radius),
        level.moon.attractor(),
        if level.moon.canyon.is_some() {
            layers::UNSEEN
        } else {
            layers::MOON
        },
        Transform::from_translation(level.moon.centre().extend(0.0)),
    );
    match moons.single() {
        Ok(moon) if level.is_changed() => {
            commands.entity(moon).insert(shape);
        }
        Ok(_) => {}
        Err(_) => {
            commands.spawn((Name::new("moon"), Moon, shape));
        }
    }
}
