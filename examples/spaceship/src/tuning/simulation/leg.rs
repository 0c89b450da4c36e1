//! The ship's flight from one change of course to the next: a line, or a curve under gravity and thrust.

use std::sync::Arc;

use bevy::{math::DVec2, prelude::*};
use collision_predict::prelude::*;

use super::foresight::{CURVE_HORIZON, Foresight, SHORTEST_SPAN, longest};
use crate::tuning::Scenario;

/// A ship on a moon's surface hits it again once it has sunk by this share of the two radii.
const SKIN: f32 = 1e-4;

/// One stretch of the flight.
#[derive(Clone, Debug)]
pub struct Leg {
    /// On the flight's clock.
    pub start: f64,
    /// As it sets out.
    pub ship: Body,
    way: Way,
}

#[derive(Clone, Debug)]
enum Way {
    Straight,
    Curved(Arc<PredictedPath>),
    /// A curve that the plugin cannot follow at all.
    Unknown,
}

/// For each moon, the first contact and the closest approach, in seconds from the start of a leg.
pub type Passes = Vec<(Option<Impact>, Approach)>;

impl Leg {
    /// The leg that sets out from `scenario`, and how it passes the moons. A line is followed for ever,
    /// whatever the horizon, so that no speed can tunnel through a moon. A curve is followed to its `end`, if that is known.
    pub fn new(start: f64, end: Option<f64>, scenario: &Scenario) -> (Self, Passes) {
        let ship = scenario.ship;
        let leg = |way| Self { start, ship, way };
        if !scenario.is_curved() {
            let pass = |moon: Body| {
                (
                    scenario.touching.first_impact(ship, moon, f32::INFINITY),
                    closest_approach(ship, moon),
                )
            };
            return (
                leg(Way::Straight),
                scenario.moons.iter().map(|moon| pass(moon.body)).collect(),
            );
        }
        // A pair gives its first contact only. A moon that touches the ship is shrunk, or it would hide the fall back.
        let radius = |moon: Body| {
            let room = ship.position.distance(moon.position) - ship.radius;
            let touches = room <= moon.radius;
            if touches {
                (room - SKIN * (ship.radius + moon.radius)).max(0.0)
            } else {
                moon.radius
            }
        };
        // It is shrunk only until they have parted.
        let until_parted = || {
            scenario
                .moons
                .iter()
                .find(|moon| radius(moon.body) != moon.radius)?;
            let passes = longest(CURVE_HORIZON, |span| Foresight::new(scenario, span))?.passes;
            let overlaps = passes
                .iter()
                .filter_map(|pass| pass.0.filter(|impact| impact.time == 0.0));
            overlaps
                .map(|impact| impact.exit_time + SHORTEST_SPAN)
                .reduce(f32::min)
        };
        let span = end.map(|end| (end - start) as f32).or_else(until_parted);
        let span = span.map_or(CURVE_HORIZON, |span| span.min(CURVE_HORIZON));
        match longest(span, |span| Foresight::with_radii(scenario, span, radius)) {
            Some(Foresight { path, passes }) => (leg(Way::Curved(Arc::new(path))), passes),
            None => (leg(Way::Unknown), Vec::new()),
        }
    }

    /// Lets go of a curve past `end`, since a burn makes a leg on every frame. `scenario` is as at its start.
    pub fn trim(&mut self, end: f64, scenario: &Scenario) {
        if !self.is_straight()
            && end + f64::from(SHORTEST_SPAN) < self.known_until()
            && let Some(short) = Foresight::new(scenario, (end - self.start) as f32)
        {
            self.way = Way::Curved(Arc::new(short.path));
        }
    }

    fn is_straight(&self) -> bool {
        matches!(self.way, Way::Straight)
    }

    /// The time on the clock as far as which it has been followed.
    pub fn known_until(&self) -> f64 {
        match &self.way {
            Way::Straight => f64::INFINITY,
            Way::Curved(path) => self.start + f64::from(path.end_time()),
            Way::Unknown => self.start,
        }
    }

    /// Where the ship is, this many `seconds` along. NaN if that is not known.
    pub fn position(&self, seconds: f64) -> DVec2 {
        match &self.way {
            Way::Curved(path) => position_along(path, seconds),
            Way::Unknown if seconds > 0.0 => DVec2::NAN,
            Way::Straight | Way::Unknown => position(self.ship, seconds),
        }
    }

    /// The ship, this many `seconds` along the part that is known.
    pub fn ship_after(&self, seconds: f64) -> Body {
        let Way::Curved(path) = &self.way else {
            return moved(self.ship, seconds);
        };
        let seconds = (seconds as f32).min(path.end_time());
        Body::new(
            finite(path.position_at(seconds)),
            finite(path.velocity_at(seconds)),
            self.ship.radius,
        )
    }
}

/// Where a curve is, this many `seconds` along. NaN beyond its end, where each point would have to be worked out anew.
pub fn position_along(path: &PredictedPath, seconds: f64) -> DVec2 {
    let (seconds, end) = (seconds as f32, path.end_time());
    match seconds <= end + SHORTEST_SPAN {
        true => path.position_at(seconds).into(),
        false => DVec2::NAN,
    }
}

/// Where a body is after flying straight.
pub fn position(body: Body, seconds: f64) -> DVec2 {
    body.position.as_dvec2() + body.velocity.as_dvec2() * seconds
}

/// A body after flying straight.
pub fn moved(body: Body, seconds: f64) -> Body {
    Body {
        position: finite(position(body, seconds).as_vec2()),
        ..body
    }
}

/// Keeps a body that flies off the end of `f32` valid.
fn finite(vector: Vec2) -> Vec2 {
    vector.clamp(Vec2::MIN, Vec2::MAX)
}
