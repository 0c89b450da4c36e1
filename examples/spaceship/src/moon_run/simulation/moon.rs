//! The moon: scenery that the ship wants to hit.

use bevy::prelude::*;
use collision_predict::prelude::*;

use super::level::Level;
use super::run::InPlay;
use super::{RunSystems, layers};

/// Spawns the moon and keeps it where the level says.
pub fn plugin(app: &mut App) {
    app.add_systems(Update, place_moon.in_set(RunSystems::Tune));
}

/// The goal.
#[derive(Component)]
#[require(InPlay)]
pub struct Moon;

/// How a body would meet the moon within `horizon` seconds.
pub fn touchdown(forecast: &Forecast, body: Body, horizon: f32) -> Option<Impact> {
    let hits = forecast.cast(body, horizon, layers::LANDER).ok()?;
    hits.first().map(|hit| hit.impact)
}

fn place_moon(mut commands: Commands, level: Res<Level>, moons: Query<Entity, With<Moon>>) {
    let shape = (
        BoundingCircle2d::new(level.moon.radius),
        Transform::from_translation(level.moon.centre().extend(0.0)),
    );
    match moons.single() {
        Ok(moon) if level.is_changed() => {
            commands.entity(moon).insert(shape);
        }
        Ok(_) => {}
        Err(_) => {
            commands.spawn((Name::new("moon"), Moon, layers::MOON, shape));
        }
    }
}
