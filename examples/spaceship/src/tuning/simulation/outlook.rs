//! Reads the plugin's predictions, for the panels to show.

use bevy::prelude::*;
use collision_predict::prelude::*;

use super::TuningSystems;
use super::bodies::{Moon, Ship};
use super::flight::{ACCELERATION, Flight};
use super::foresight::{Doubt, SHORTEST_SPAN, gaps};
use super::leg::{along, moved};
use super::verdict::{Assessment, Verdict, assess_with_path, most_urgent};
use crate::tuning::Solid;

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
    /// The moon that matters most, as `most_urgent` chooses it.
    pub urgent: Option<Assessment>,
    /// The moon that the panels show.
    pub selected: Option<Assessment>,
    /// Points along the ship's path, as far as its crash, or a little past its bounces. There is a strip of them for each lap of a
    /// world that wraps, and none if the path is straight.
    pub path: Vec<Vec<Vec2>>,
    /// How long the ship can wait before it must brake with its engine, if a collision is coming.
    pub last_moment: Option<LastMoment>,
    /// The moment that the predictions were made from. After a crash, that is the start of the leg that ended in the crash.
    origin: Option<Origin>,
    /// Whether the plugin stopped at its limit on predictions, so that any collision may be missing.
    pub is_truncated: bool,
}

/// The ship at a time on the clock, and its curve from there if it is on one.
#[derive(Clone, Debug)]
struct Origin {
    time: f64,
    ship: Solid,
    curve: Option<PredictedPath>,
}

impl Outlook {
    /// The ship at `time`: as flown until now, and as predicted after that, passing through anything that it would hit.
    pub fn ship_at(&self, flight: &Flight, time: f64) -> Option<Solid> {
        let Some(origin) = self.origin.as_ref().filter(|origin| time > origin.time) else {
            return Some(flight.course().ship_at(time));
        };
        let seconds = time - origin.time;
        match &origin.curve {
            // Beyond the end of the predicted path, each point would need a new prediction.
            Some(path) if seconds as f32 > path.end_time() + SHORTEST_SPAN => None,
            Some(path) => Some(along(origin.ship, path, seconds)),
            None if flight.now().is_curved() => None,
            None => Some(moved(origin.ship, seconds)),
        }
    }

    /// A `[time, gap]` point for each of the `times` at which the gap between the ship and the moon at `index` is known.
    pub fn clearances(
        &self,
        flight: &Flight,
        index: usize,
        times: impl IntoIterator<Item = f64>,
    ) -> Vec<[f64; 2]> {
        let moon = flight.set_up().moons[index].solid;
        let pair = |time| {
            let ship = self.ship_at(flight, time)?;
            Some((
                time,
                [
                    ship,
                    flight
                        .set_up()
                        .nearest_image(moved(moon, time), ship.position),
                ],
            ))
        };
        let (times, pairs): (Vec<_>, Vec<_>) = times.into_iter().filter_map(pair).unzip();
        let points = times.into_iter().zip(gaps(&pairs)).map(<[f64; 2]>::from);
        points.filter(|[_, gap]| gap.is_finite()).collect()
    }

    /// The times on the flight's clock of the first contact with the selected moon and of the closest approach to it, if known.
    pub fn pass(&self, flight: &Flight) -> [Option<f64>; 2] {
        let Some(moon) = self.selected.filter(|moon| moon.doubt.is_none()) else {
            return [None; 2];
        };
        let on_clock = |seconds: f32| moon.hit_since.unwrap_or(flight.clock()) + f64::from(seconds);
        let closest = match moon.verdict() {
            Verdict::StillClosing | Verdict::Bounce | Verdict::Landed => None,
            _ if moon.approach.time > 0.0 => Some(on_clock(moon.approach.time)),
            // The closest approach is in the past, so its time comes from the leg that is being flown.
            _ => flight
                .course()
                .closest(moon.index)
                .filter(|&time| time <= flight.clock()),
        };
        [moon.contact.map(on_clock), closest]
    }
}

fn read_predictions(
    mut collisions: MessageReader<PredictedCollision>,
    predictions: Res<Predictions>,
    forecast: Forecast,
    flight: Res<Flight>,
    ship: Single<Entity, With<Ship>>,
    moons: Query<&Moon>,
    mut outlook: ResMut<Outlook>,
) {
    let scenario = flight.now();
    let mut impacts = vec![None; scenario.moons.len()];
    // The ship may be either `a` or `b` in a message, so `seen_from` turns each collision to make the ship `a`.
    for collision in collisions.read().filter_map(|hit| hit.seen_from(*ship)) {
        if let Ok(moon) = moons.get(collision.b) {
            // A pair that touches now may have its next impact listed too, after the touch.
            impacts[moon.0].get_or_insert(collision.impact);
        }
    }

    // The messages report only collisions. Everything else, such as the gap of a miss, comes from a separate assessment.
    let (mut moons, curve) = assess_with_path(scenario);
    let mut origin = Origin {
        time: flight.clock(),
        ship: scenario.ship,
        curve,
    };
    let is_truncated = predictions.is_truncated() && moons.iter().all(|moon| moon.doubt.is_none());
    for (moon, impact) in moons.iter_mut().zip(impacts) {
        // With an endless horizon, the messages follow a spinning shape less far than the assessment does, so an impact that
        // only the assessment found is kept.
        moon.impact = impact.or(moon.impact.filter(|_| !is_truncated));
        moon.contact = impact.map(|impact| impact.time).or(moon.contact);
        moon.doubt = moon.doubt.or(is_truncated.then_some(Doubt::Limit));
    }
    let mut end = moons
        .iter()
        .filter_map(|moon| moon.contact.filter(|&time| time > 0.0))
        .fold(f32::INFINITY, f32::min);
    if scenario.bounciness.is_some() && end.is_finite() {
        end = end.max((flight.span() - flight.clock()) as f32);
    }
    if scenario.wrap.is_some() && end.is_infinite() {
        // A minute of laps would fill the screen.
        end = (flight.span() - flight.clock()) as f32;
    }
    if let Some(crash) = flight.crash() {
        // At the moment of contact there is nothing left to work out, so the hit is shown as it was
        // predicted when its leg began.
        let (time, before) = (
            flight.course().last_start(),
            flight.course().at_last_start(),
        );
        let (foreseen, curve) = assess_with_path(&before);
        moons[crash.moon] = foreseen[crash.moon].into_hit(time, crash.impact);
        (origin, end) = (
            Origin {
                time,
                ship: before.ship,
                curve,
            },
            crash.impact.time,
        );
    }
    let selected = flight.selected().map(|(index, _)| moons[index]);
    moons.sort_by(Assessment::soonest_first);
    let urgent = most_urgent(moons.iter().copied());
    let is_coming = urgent.is_some_and(|moon| moon.verdict() == Verdict::Collision);
    let last_moment = || {
        forecast
            .last_moment(*ship, &Burns::new().brake_and_hold(ACCELERATION))
            .ok()
    };
    *outlook = Outlook {
        urgent,
        last_moment: is_coming.then(last_moment).flatten(),
        moons,
        selected,
        path: origin
            .curve
            .iter()
            .flat_map(|path| path.strips_until(end))
            .collect(),
        origin: Some(origin),
        is_truncated,
    };
}
