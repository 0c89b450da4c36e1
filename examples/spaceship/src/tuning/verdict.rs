//! What a prediction means, in words.

use collision_predict::prelude::*;

use super::Scenario;
use crate::numbers::{fixed, seconds};

/// How the ship's flight past one moon turns out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The circles overlap or touch already.
    InContact,
    /// They will collide within the horizon.
    Collision,
    /// The edges will touch without crossing.
    Touch,
    /// They will meet, but later than the horizon.
    BeyondHorizon,
    /// The ship will pass by.
    Miss,
    /// The gap only grows.
    MovingAway,
    /// The gap never changes.
    Still,
}

/// The prediction for the ship and one moon, with the bodies that it was made from.
#[derive(Clone, Copy, Debug)]
pub struct Assessment {
    /// The moon's index in the scenario.
    pub index: usize,
    /// The ship.
    pub ship: Body,
    /// The moon.
    pub moon: Body,
    /// The first contact within the horizon.
    pub impact: Option<Impact>,
    /// The closest approach, whatever the horizon.
    pub approach: Approach,
    /// The horizon, in seconds.
    pub horizon: f32,
}

impl Assessment {
    /// Completes the picture around the impact that was predicted for a moon, if any was.
    pub fn new(scenario: &Scenario, index: usize, impact: Option<Impact>) -> Self {
        let (ship, moon) = (scenario.ship, scenario.moons[index]);
        Self {
            index,
            ship,
            moon,
            impact,
            approach: closest_approach(ship, moon),
            horizon: scenario.horizon,
        }
    }

    /// How it turns out.
    pub fn verdict(&self) -> Verdict {
        let Approach {
            time, clearance, ..
        } = self.approach;
        match self.impact {
            _ if clearance == 0.0 && (self.impact.is_some() || time <= self.horizon) => {
                Verdict::Touch
            }
            Some(impact) if impact.time == 0.0 => Verdict::InContact,
            Some(_) => Verdict::Collision,
            None if clearance <= 0.0 => Verdict::BeyondHorizon,
            None if self.ship.velocity == self.moon.velocity => Verdict::Still,
            None if time == 0.0 => Verdict::MovingAway,
            None => Verdict::Miss,
        }
    }

    /// The verdict in a few words, with numbers to so many decimals.
    pub fn headline(&self, decimals: usize) -> String {
        let contact = seconds(self.contact_time(), decimals);
        match self.verdict() {
            Verdict::InContact => "Collision now".to_owned(),
            Verdict::Collision => format!("Collision in {contact}"),
            Verdict::Touch => format!("Just touches in {contact}"),
            Verdict::BeyondHorizon => format!("Clear for {}", seconds(self.horizon, decimals)),
            Verdict::Miss => format!("Misses by {}", fixed(self.approach.clearance, decimals)),
            Verdict::MovingAway => "Moving away".to_owned(),
            Verdict::Still => "Keeping its distance".to_owned(),
        }
    }

    /// A phrase that backs the headline up.
    pub fn detail(&self, decimals: usize) -> String {
        let time = |time: f32| seconds(time, decimals);
        let number = |value: f32| fixed(value, decimals);
        match (self.verdict(), self.impact) {
            (Verdict::Touch, Some(_)) => "touching counts as a collision".to_owned(),
            (Verdict::Touch, None) => "touching counts as a miss".to_owned(),
            (Verdict::InContact, Some(impact)) if impact.exit_time.is_finite() => {
                format!(
                    "already overlapping, from {} until {}",
                    time(0.0),
                    time(impact.exit_time)
                )
            }
            (Verdict::InContact, _) => format!("already overlapping, from {} on", time(0.0)),
            (
                _,
                Some(Impact {
                    point,
                    closing_speed,
                    ..
                }),
            ) => format!(
                "contact at ({}, {}), closing at {}",
                number(point.x),
                number(point.y),
                number(closing_speed)
            ),
            (Verdict::BeyondHorizon, None) => {
                format!(
                    "contact in {} is beyond the horizon",
                    time(self.contact_time())
                )
            }
            (Verdict::Miss, None) => format!("closest in {}", time(self.approach.time)),
            (_, None) => format!(
                "closest now, with a gap of {}",
                number(self.approach.clearance)
            ),
        }
    }

    /// When the edges first meet, even beyond the horizon; or else when they are closest.
    fn contact_time(&self) -> f32 {
        self.impact
            .or_else(|| first_impact(self.ship, self.moon, f32::INFINITY))
            .map_or(self.approach.time, |impact| impact.time)
    }
}

/// Assesses every moon with the plain functions, which agree with the plugin and need no app.
pub fn assess_all(scenario: &Scenario) -> impl Iterator<Item = Assessment> {
    scenario.moons.iter().enumerate().map(|(index, moon)| {
        let impact = scenario
            .touching
            .first_impact(scenario.ship, *moon, scenario.horizon);
        Assessment::new(scenario, index, impact)
    })
}

/// The soonest collision; or else the closest pass that is still to come; or else the nearest moon.
pub fn most_urgent(assessments: impl Iterator<Item = Assessment>) -> Option<Assessment> {
    let urgency = |assessment: &Assessment| match assessment.impact {
        Some(impact) => (0, impact.time),
        None if assessment.approach.time > 0.0 => (1, assessment.approach.clearance),
        None => (2, assessment.approach.clearance),
    };
    assessments.min_by(|a, b| {
        let (a, b) = (urgency(a), urgency(b));
        a.0.cmp(&b.0).then(a.1.total_cmp(&b.1))
    })
}
