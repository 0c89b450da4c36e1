//! The course that a planned burn would give: a curve while the engine runs, then a straight line.

use bevy::prelude::*;
use collision_predict::prelude::*;

use super::layers;

/// The curve is checked as this many straight legs.
const LEGS: u8 = 6;

/// Where a burn leads.
#[derive(Clone, Debug)]
pub struct Preview {
    /// The course, to the first hit or else to the horizon.
    pub path: Vec<Vec2>,
    /// The rock that ends it, where it is then, and in how many seconds.
    pub hit: Option<(Body, f32)>,
    /// The ship once the burn is done, as if it had always had that velocity.
    pub coasting: Body,
}

impl Preview {
    /// Follows `ship` through a change of velocity at the given thrust.
    pub fn new(forecast: &Forecast, ship: Body, burn: Vec2, thrust: f32, horizon: f32) -> Self {
        let duration = burn.length() / thrust;
        let push = burn.normalize_or_zero() * thrust;
        let place = |time: f32| {
            let burning = time.min(duration);
            ship.position_at(time) + push * burning * (time - burning / 2.0)
        };
        let mut preview = Self {
            path: vec![ship.position],
            hit: None,
            coasting: Body::new(
                ship.position - burn * duration / 2.0,
                ship.velocity + burn,
                ship.radius,
            ),
        };
        let bends = (1..=LEGS).map(|leg| duration * f32::from(leg) / f32::from(LEGS));
        let mut from = 0.0;
        for to in bends.chain([horizon]).map(|time| time.min(horizon)) {
            if to - from < 1e-3 {
                continue;
            }
            // A cast starts now, so the leg is run back to now and early hits are passed over.
            let velocity = (place(to) - place(from)) / (to - from);
            let leg = Body::new(place(from) - velocity * from, velocity, ship.radius);
            let hits = forecast.cast(leg, to, layers::SHIP).unwrap_or_default();
            if let Some(hit) = hits.iter().find(|hit| hit.impact.exit_time >= from)
                && let Ok(rock) = forecast.body(hit.other)
            {
                let time = hit.impact.time.max(from);
                let position = rock.position_at(time);
                preview.path.push(place(time));
                preview.hit = Some((Body { position, ..rock }, time));
                break;
            }
            preview.path.push(place(to));
            from = to;
        }
        preview
    }
}
