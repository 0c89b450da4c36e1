//! A leg is the ship's flight from one change of course to the next: a straight line, or a curve under the ship's forces.
//! A ship that bounces never crashes, and its curve goes on through its bounces.

use std::sync::Arc;

use bevy::{math::DVec2, prelude::*};
use collision_predict::prelude::*;

use super::foresight::{Foresight, Pass, SHORTEST_SPAN, USUAL_SPAN};
use crate::tuning::{Scenario, Solid};

/// One stretch of the flight.
#[derive(Clone, Debug)]
pub struct Leg {
    /// When the leg starts, on the flight's clock.
    pub start: f64,
    /// When the leg ends, or how far it has been followed. A leg that cannot be followed ends at its start.
    pub end: f64,
    /// The ship as it sets out.
    pub ship: Solid,
    /// The crash that ends the leg, if any.
    pub crash: Option<Crash>,
    /// The ship's path, or `None` for a straight line.
    curve: Option<Arc<PredictedPath>>,
}

/// The impact that stops the ship.
#[derive(Event, Clone, Copy, Debug, PartialEq)]
pub struct Crash {
    /// The index of the moon that is hit.
    pub moon: usize,
    /// The time of the crash, on the flight's clock.
    pub time: f64,
    /// The contact, seen from the ship at the start of its leg.
    pub impact: Impact,
}

impl Leg {
    /// Works out the leg that begins with `scenario` at `start` and ends no later than `end`, and how it passes each moon.
    ///
    /// The scenario's horizon is ignored, so that the ship cannot tunnel through a moon at any speed.
    pub fn new(start: f64, end: f64, scenario: &Scenario) -> (Self, Vec<Pass>) {
        let mut leg = Self {
            start,
            end,
            ship: scenario.ship,
            crash: None,
            curve: None,
        };
        let passes = match scenario.is_curved() || scenario.has_shapes() {
            true => leg.foresee(scenario),
            false => straight_passes(scenario),
        };
        if scenario.bounciness.is_some() {
            return (leg, passes);
        }
        let crashes = passes.iter().enumerate().filter_map(|(moon, pass)| {
            let impact = pass.0.filter(|impact| impact.time.is_finite())?;
            let time = start + f64::from(impact.time);
            // A ship that already touches a moon is free to leave it.
            let is_closing = impact.time > 0.0 || impact.closing_speed > 0.0;
            (is_closing && time <= leg.end).then_some(Crash { moon, time, impact })
        });
        leg.crash = crashes.min_by(|a, b| a.impact.time.total_cmp(&b.impact.time));
        leg.end = leg.crash.map_or(leg.end, |crash| crash.time);
        (leg, passes)
    }

    /// Asks the plugin for the path and the passes, and ends the leg at the last time for which they can be trusted.
    fn foresee(&mut self, scenario: &Scenario) -> Vec<Pass> {
        let wanted = (self.end - self.start) as f32;
        // Each new leg starts from rounded numbers, so a scenario that looks far ahead is flown in legs that long.
        let longest = if scenario.curve_horizon.is_finite() {
            scenario.curve_horizon.max(USUAL_SPAN)
        } else {
            USUAL_SPAN
        };
        let Ok(Foresight { path, passes, .. }) = Foresight::new(scenario, wanted.min(longest))
        else {
            self.end = self.start;
            return Vec::new();
        };
        let overlaps = passes
            .iter()
            .zip(&scenario.moons)
            .filter_map(|(pass, moon)| {
                let overlap = pass.0.filter(|impact| impact.time == 0.0)?;
                Some(next_look(
                    &path,
                    scenario
                        .nearest_image(moon.solid, scenario.ship.position)
                        .body,
                    overlap,
                ))
            });
        let known = overlaps
            .filter(|_| scenario.bounciness.is_none())
            .fold(path.end_time(), f32::min);
        if known < wanted {
            self.end = self.start + f64::from(known);
        }
        self.curve = scenario.is_curved().then(|| Arc::new(path));
        passes
    }

    /// The times of its bounces, on the flight's clock.
    pub fn bounces(&self) -> impl Iterator<Item = f64> {
        let contacts = self.curve.iter().flat_map(|path| path.contacts());
        contacts.map(|hit| self.start + f64::from(hit.impact.time))
    }

    /// The ship as it is this many `seconds` into the leg.
    pub fn ship_after(&self, seconds: f64) -> Solid {
        match &self.curve {
            Some(path) => along(self.ship, path, seconds.min(path.end_time().into())),
            None => moved(self.ship, seconds),
        }
    }
}

fn straight_passes(scenario: &Scenario) -> Vec<Pass> {
    let ship = scenario.ship.body;
    let pass = |moon: Body| {
        let impact = scenario.touching.first_impact(ship, moon, f32::INFINITY);
        (impact, closest_approach(ship, moon))
    };
    scenario.moons.iter().map(|moon| pass(moon.body)).collect()
}

/// When to predict again for a moon that the ship overlaps: once the two have parted, or once the ship turns back into the
/// moon. A pass holds only the first contact, which is the overlap.
fn next_look(path: &PredictedPath, moon: Body, overlap: Impact) -> f32 {
    let parted = overlap.exit_time + SHORTEST_SPAN;
    let times = (1_u16..).map(|step| f32::from(step) * SHORTEST_SPAN);
    let mut times = times.take_while(|&time| time < parted.min(path.end_time()));
    let is_closing = |&time: &f32| {
        let offset = moon.position_at(time) - path.position_at(time);
        offset.dot(path.velocity_at(time) - moon.velocity) > 0.0
    };
    times.find(is_closing).unwrap_or(parted)
}

/// A solid after flying a curve.
pub fn along(solid: Solid, path: &PredictedPath, seconds: f64) -> Solid {
    let time = seconds as f32;
    let [position, velocity] = [path.position_at(time), path.velocity_at(time)].map(finite);
    let body = Body::new(position, velocity, solid.radius);
    // A shape stops turning at its first bounce.
    match path
        .contacts()
        .first()
        .filter(|hit| hit.impact.time <= time && !solid.is_round())
    {
        Some(hit) => Solid {
            spin: 0.0,
            ..solid.turned(hit.impact.time.into(), body)
        },
        None => solid.turned(seconds, body),
    }
}

/// A solid after flying straight.
pub fn moved(solid: Solid, seconds: f64) -> Solid {
    let position = DVec2::from(solid.position) + DVec2::from(solid.velocity) * seconds;
    let position = finite(position.as_vec2());
    solid.turned(
        seconds,
        Body {
            position,
            ..solid.body
        },
    )
}

/// Clamps a vector to the range of `f32`, so that a body that flies beyond the range stays valid.
pub fn finite(vector: Vec2) -> Vec2 {
    vector.clamp(Vec2::MIN, Vec2::MAX)
}
