//! What a prediction means, in words.

use std::cmp::Ordering;

use collision_predict::prelude::*;

use super::foresight::{CURVE_HORIZON, Foresight, longest};
use crate::tuning::Scenario;
use crate::ui::numbers::{fixed, seconds, short};

/// How the ship's flight past one moon turns out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The ship has hit this moon, and stopped.
    Hit,
    /// The plugin stopped at its limit, and may have left this moon out.
    Unknown,
    /// The circles overlap or touch already.
    InContact,
    /// They will collide within the horizon.
    Collision,
    /// The edges will touch without crossing.
    Touch,
    /// They will meet, but later than the horizon.
    BeyondHorizon,
    /// The gap is still shrinking where the curve is followed no further.
    StillClosing,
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
    /// Seconds until they collide, whatever the horizon.
    pub contact: Option<f32>,
    /// The horizon, in seconds.
    pub horizon: f32,
    /// Whether the lack of an `impact` proves nothing.
    pub is_truncated: bool,
    /// If the ship has hit this moon: the earlier time on the clock that all the rest describes.
    pub hit_since: Option<f64>,
    /// If the ship is on a curve: for how many seconds that was followed, which is zero if it could not be.
    pub curve: Option<f32>,
    touching: Touching,
}

impl Assessment {
    /// For a moon, as if the ship flew straight.
    fn straight(scenario: &Scenario, index: usize) -> Self {
        Self::of_lines(
            index,
            scenario.ship,
            scenario.moons[index].body,
            scenario.horizon,
            scenario.touching,
        )
    }

    fn of_lines(index: usize, ship: Body, moon: Body, horizon: f32, touching: Touching) -> Self {
        let contact = touching.first_impact(ship, moon, f32::INFINITY);
        Self {
            index,
            ship,
            moon,
            impact: touching.first_impact(ship, moon, horizon),
            approach: closest_approach(ship, moon),
            contact: contact.map(|contact| contact.time),
            horizon,
            is_truncated: false,
            hit_since: None,
            curve: None,
            touching,
        }
    }

    /// What the straight method makes of the same two bodies.
    pub fn as_straight(&self) -> Self {
        match self.curve {
            Some(_) => Self::of_lines(
                self.index,
                self.ship,
                self.moon,
                self.horizon,
                self.touching,
            ),
            None => *self,
        }
    }

    /// The hit that has stopped the ship, as it was foreseen from `before`, at the time `since`.
    pub fn of_hit(before: &Scenario, since: f64, index: usize, impact: Impact) -> Self {
        Self {
            impact: Some(impact),
            contact: Some(impact.time),
            horizon: f32::INFINITY,
            hit_since: Some(since),
            curve: before.is_curved().then_some(impact.time),
            ..Self::straight(before, index)
        }
    }

    /// How it turns out.
    pub fn verdict(&self) -> Verdict {
        let Approach {
            time, clearance, ..
        } = self.approach;
        match self.impact {
            _ if self.hit_since.is_some() => Verdict::Hit,
            None if self.is_truncated => Verdict::Unknown,
            _ if clearance == 0.0 && (self.impact.is_some() || time <= self.horizon) => {
                Verdict::Touch
            }
            Some(impact) if impact.time == 0.0 => Verdict::InContact,
            Some(_) => Verdict::Collision,
            None if clearance <= 0.0 => Verdict::BeyondHorizon,
            None if self.curve.is_some_and(|span| time >= span) => Verdict::StillClosing,
            None if self.curve.is_some() => Verdict::Miss,
            None if self.ship.velocity == self.moon.velocity => Verdict::Still,
            None if time == 0.0 => Verdict::MovingAway,
            None => Verdict::Miss,
        }
    }

    /// The verdict in a few words, with numbers to so many decimals.
    pub fn headline(&self, decimals: usize) -> String {
        let contact = seconds(self.contact_time(), decimals);
        match self.verdict() {
            Verdict::Hit => {
                let time = self.hit_since.unwrap_or(0.0) + f64::from(self.contact_time());
                format!("Impact at {}", seconds(time, decimals))
            }
            Verdict::Unknown => "Not predicted".to_owned(),
            Verdict::InContact => "Collision now".to_owned(),
            Verdict::Collision => format!("Collision in {contact}"),
            Verdict::Touch => format!("Just touches in {contact}"),
            Verdict::BeyondHorizon => format!("Clear for {}", seconds(self.horizon, decimals)),
            Verdict::StillClosing => format!("Clear for {}", seconds(self.approach.time, decimals)),
            Verdict::Miss => format!("Misses by {}", fixed(self.approach.clearance, decimals)),
            Verdict::MovingAway => "Moving away".to_owned(),
            Verdict::Still => "Keeping its distance".to_owned(),
        }
    }

    /// The headline for a list, where each moon beyond the horizon needs a time of its own.
    pub fn summary(&self, decimals: usize) -> String {
        match self.verdict() {
            Verdict::BeyondHorizon => format!(
                "Past the horizon, {}",
                seconds(self.contact_time(), decimals)
            ),
            _ => self.headline(decimals),
        }
    }

    /// A phrase that backs the headline up.
    pub fn detail(&self, decimals: usize) -> String {
        let time = |time: f32| seconds(time, decimals);
        let number = |value: f32| fixed(value, decimals);
        match (self.verdict(), self.impact) {
            (Verdict::Unknown, _) if self.curve == Some(0.0) => {
                "the path takes too much work to follow".to_owned()
            }
            (Verdict::Unknown, _) => "the plugin stopped at its prediction limit".to_owned(),
            (Verdict::Hit, Some(impact)) => {
                format!("hit at a speed of {}", number(impact.closing_speed))
            }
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
            (Verdict::StillClosing, None) => {
                format!(
                    "still closing then, with a gap of {}",
                    number(self.approach.clearance)
                )
            }
            (Verdict::Miss, None) => {
                let within = self
                    .curve
                    .map(|span| format!(", of the next {} s", short(span, decimals)));
                format!(
                    "closest in {}{}",
                    time(self.approach.time),
                    within.unwrap_or_default()
                )
            }
            (_, None) => format!(
                "closest now, with a gap of {}",
                number(self.approach.clearance)
            ),
        }
    }

    /// Collisions in order of time, even beyond the horizon; then the passes that are still to come,
    /// in order of time; then the rest, nearest first.
    pub fn soonest_first(&self, other: &Self) -> Ordering {
        compare(self, other, |approach| approach.time)
    }

    /// When the edges first meet, even beyond the horizon; or else when they are closest.
    fn contact_time(&self) -> f32 {
        self.contact.unwrap_or(self.approach.time)
    }
}

/// `pass` ranks the passes that are still to come among themselves.
fn compare(a: &Assessment, b: &Assessment, pass: fn(Approach) -> f32) -> Ordering {
    let [a, b] = [a, b].map(|moon| match moon.contact {
        _ if moon.hit_since.is_some() => (0, 0.0),
        Some(time) => (1, time),
        None if moon.approach.time > 0.0 => (2, pass(moon.approach)),
        None => (3, moon.approach.clearance),
    });
    a.0.cmp(&b.0).then(a.1.total_cmp(&b.1))
}

/// Assesses every moon, in order, with no need of the game's own app.
pub fn assess_all(scenario: &Scenario) -> Vec<Assessment> {
    assess_with_path(scenario).0
}

/// The same, with the ship's path if that is a curve.
pub fn assess_with_path(scenario: &Scenario) -> (Vec<Assessment>, Option<PredictedPath>) {
    let straight = (0..scenario.moons.len()).map(|index| Assessment::straight(scenario, index));
    if !scenario.is_curved() {
        return (straight.collect(), None);
    }
    let horizon = scenario.horizon;
    let span = if horizon.is_finite() {
        horizon.max(CURVE_HORIZON)
    } else {
        CURVE_HORIZON
    };
    let unknown = |moon| Assessment {
        impact: None,
        contact: None,
        is_truncated: true,
        curve: Some(0.0),
        ..moon
    };
    let Some(Foresight { path, passes }) = longest(span, |span| Foresight::new(scenario, span))
    else {
        return (straight.map(unknown).collect(), None);
    };
    // A contact stands however short the span, but a miss does not.
    let moons = straight
        .zip(passes)
        .map(|(moon, (contact, approach))| match contact {
            None if path.end_time() < span => unknown(moon),
            _ => Assessment {
                impact: contact.filter(|contact| contact.time <= horizon),
                approach,
                contact: contact.map(|contact| contact.time),
                curve: Some(path.end_time()),
                ..moon
            },
        });
    (moons.collect(), Some(path))
}

/// The soonest collision; or else the closest pass that is still to come; or else the nearest moon.
pub fn most_urgent(assessments: impl Iterator<Item = Assessment>) -> Option<Assessment> {
    assessments.min_by(|a, b| compare(a, b, |approach| approach.clearance))
}
