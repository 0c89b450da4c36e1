//! Reads the plugin's predictions, for the panels to show.

use bevy::prelude::*;
use collision_predict::prelude::*;

use super::TuningSystems;
use super::bodies::{Moon, Ship};
use super::flight::Flight;
use super::leg::{position, position_along};
use super::verdict::{Assessment, Verdict, assess_with_path, most_urgent};

/// Refreshes the [`Outlook`] each frame.
pub fn plugin(app: &mut App) {
    app.init_resource::<Outlook>()
        .add_systems(Update, read_predictions.in_set(TuningSystems::Show));
}

/// This frame's predictions for the ship. With no moons, it is empty.
#[derive(Resource, Clone, Debug, Default)]
pub struct Outlook {
    /// Every moon, soonest first.
    pub moons: Vec<Assessment>,
    /// The moon that matters most.
    pub urgent: Option<Assessment>,
    /// The moon that the panels show.
    pub selected: Option<Assessment>,
    /// Points along the ship's path, if that is a curve, as far as its first contact.
    pub path: Vec<Vec2>,
    /// That curve, unless the ship has crashed.
    ahead: Option<PredictedPath>,
    /// Whether the plugin stopped at its limit on predictions, so that any collision may be missing.
    pub is_truncated: bool,
}

/// The timeline knows a curve only to the end of its last leg. These look as far as the verdict does.
impl Outlook {
    /// The gap between the ship and a moon at `time`: as flown until now, and as predicted from there. NaN if it is not known.
    pub fn clearance(&self, flight: &Flight, index: usize, time: f64) -> f64 {
        let (now, scenario) = (flight.clock(), flight.now());
        let Some(path) = self.ahead.as_ref().filter(|_| time > now) else {
            return flight.course().clearance(index, time, now);
        };
        let moon = scenario.moons[index].body;
        let offset = position(moon, time - now) - position_along(path, time - now);
        offset.length() - f64::from(scenario.ship.radius) - f64::from(moon.radius)
    }

    /// The first contact with a moon and the closest approach to it, on the clock.
    pub fn pass(&self, flight: &Flight, index: usize) -> Option<(Option<f64>, f64)> {
        let on_clock = |seconds: f32| flight.clock() + f64::from(seconds);
        match self.moons.iter().find(|moon| moon.index == index) {
            Some(moon)
                if self.ahead.is_some() && !moon.is_truncated && moon.approach.time > 0.0 =>
            {
                let closest =
                    Some(moon.approach.time).filter(|_| moon.verdict() != Verdict::StillClosing);
                Some((
                    moon.contact.map(on_clock),
                    closest.map_or(f64::INFINITY, on_clock),
                ))
            }
            _ => flight.course().pass(index, flight.clock()),
        }
    }
}

fn read_predictions(
    mut collisions: MessageReader<PredictedCollision>,
    predictions: Res<Predictions>,
    flight: Res<Flight>,
    ship: Single<Entity, With<Ship>>,
    moons: Query<&Moon>,
    mut outlook: ResMut<Outlook>,
) {
    let scenario = flight.now();
    let mut impacts = vec![None; scenario.moons.len()];
    // Either body may be `a`, so ask for the ship's side of each.
    for collision in collisions.read().filter_map(|hit| hit.seen_from(*ship)) {
        if let Ok(moon) = moons.get(collision.b) {
            impacts[moon.0] = Some(collision.impact);
        }
    }

    // The rest, such as how a miss misses, is not in the messages.
    let (mut moons, mut path) = assess_with_path(scenario);
    let is_truncated = predictions.is_truncated() && !moons.iter().any(|moon| moon.is_truncated);
    for (moon, impact) in moons.iter_mut().zip(impacts) {
        moon.impact = impact;
        moon.contact = impact.map(|impact| impact.time).or(moon.contact);
        moon.is_truncated |= is_truncated;
    }
    let mut end = moons
        .iter()
        .filter_map(|moon| moon.contact.filter(|&time| time > 0.0))
        .fold(f32::INFINITY, f32::min);
    if let Some(crash) = flight.crash() {
        // At the contact itself there is nothing left to work out, so the hit is shown as it was foreseen.
        let (since, before) = flight.course().last_leg();
        moons[crash.moon] = Assessment::of_hit(&before, since, crash.moon, crash.impact);
        (path, end) = (assess_with_path(&before).1, crash.impact.time);
    }
    let selected = flight.selected().map(|(index, _)| moons[index]);
    moons.sort_by(Assessment::soonest_first);
    *outlook = Outlook {
        urgent: most_urgent(moons.iter().copied()),
        moons,
        selected,
        path: path
            .iter()
            .flat_map(|path| path.points_until(end))
            .collect(),
        ahead: path.filter(|_| flight.crash().is_none()),
        is_truncated,
    };
}
