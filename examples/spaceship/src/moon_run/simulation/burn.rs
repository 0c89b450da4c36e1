//! Predicts the course of a planned burn with two probes: one while the engine runs, and another that coasts from there.

use bevy::prelude::*;
use collision_predict::prelude::*;

use super::contacts::{Walls, obstacle};
use super::level::Level;
use super::moon;
use super::ship::coasting;

/// The predicted result of a planned burn.
#[derive(Clone, Debug)]
pub struct Preview {
    /// The change of velocity.
    pub burn: Vec2,
    /// Points along the course, as far as the first hit or the touchdown, or else as far as the horizon.
    pub path: Vec<Vec2>,
    /// The rock or the spot of wall that ends the course, as it is at the moment of the hit, and the seconds until that hit.
    pub hit: Option<(Body, f32)>,
    /// How the ship meets the moon, unless it hits something else first.
    pub touchdown: Option<Impact>,
}

impl Preview {
    /// Predicts the course of `ship` if it changes its velocity by `burn` at full thrust, and then coasts.
    pub fn new(
        forecast: &Forecast,
        walls: &Walls,
        ship: Body,
        burn: Vec2,
        level: &Level,
    ) -> Result<Self, ForecastError> {
        let (duration, horizon) = (burn.length() / level.ship.thrust, level.ship.look_ahead);
        let burning: Probe = coasting(ship, duration)
            .with_acceleration(burn.normalize_or_zero() * level.ship.thrust);
        let curve = forecast.path(&burning)?;
        let cut_off = Body::new(
            curve.position_at(duration),
            curve.velocity_at(duration),
            ship.radius,
        );
        let after =
            coasting(cut_off, moon::landing_horizon(ship.position, level)).starting_in(duration);

        let touchdown = [&burning, &after]
            .into_iter()
            .find_map(|leg| moon::touchdown(forecast, leg.clone()));
        let horizon = touchdown.map_or(horizon, |impact| impact.time);
        let mut preview = Self {
            burn,
            path: Vec::new(),
            hit: None,
            touchdown,
        };
        for (leg, until) in [(burning, duration.min(horizon)), (after, horizon)] {
            let leg = leg.with_horizon(until);
            // A look-ahead of zero switches the predictions of rocks off.
            if let Some(hit) = forecast
                .hits(&leg)?
                .first()
                .filter(|_| level.ship.look_ahead > 0.0)
            {
                preview.touchdown = None;
                let Impact { time, point, .. } = hit.impact;
                let rock = obstacle(forecast, walls, hit.other, point)?;
                preview.hit = Some((
                    Body {
                        position: rock.position_at(time),
                        ..rock
                    },
                    time,
                ));
            }
            let end = preview.hit.map_or(until, |(_, time)| time);
            preview.path.extend(forecast.path(&leg)?.points_until(end));
            if preview.hit.is_some() || until == horizon {
                break;
            }
        }
        Ok(preview)
    }
}
