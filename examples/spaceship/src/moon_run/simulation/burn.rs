//! The course that a planned burn would give: one probe while the engine runs, and another from where that ends.

use bevy::prelude::*;
use collision_predict::prelude::*;

use super::contacts::{Walls, obstacle};
use super::level::Level;
use super::moon;
use super::ship::coasting;

/// Where a burn leads.
#[derive(Clone, Debug)]
pub struct Preview {
    /// The change of velocity.
    pub burn: Vec2,
    /// The course, to the first hit or to the touchdown, or else to the horizon.
    pub path: Vec<Vec2>,
    /// The rock or the spot of wall that ends it, where it is then, and in how many seconds.
    pub hit: Option<(Body, f32)>,
    /// How it meets the moon, unless it hits something first.
    pub touchdown: Option<Impact>,
}

impl Preview {
    /// Follows `ship` through a change of velocity at full thrust.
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
