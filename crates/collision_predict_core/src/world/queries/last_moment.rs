//! Finds how long a craft can wait before it must begin some burns.

use std::sync::Arc;

use bevy_reflect::Reflect;

use super::answers::hits;
use super::error::{Answer, ForecastArgument};
use super::probe::Probe;
use crate::geometry::PredictionVector;
use crate::motion::Schedule;

use crate::world::pairs::is_touch;
use crate::world::search::Scene;

/// This many even waits are tried, latest first. A safe wait may come after one that is not, as when a rock crosses the way.
const WAITS: u16 = 32;
/// The gap after the latest safe wait is then halved this often, to a millionth of the time to the impact.
const HALVINGS: u32 = 15;
/// The answer is early by this share of that time, which is the accuracy of a curve. A craft that acts on it then stops clear.
const SPARE: f32 = 1e-5;
/// Burns are followed past the horizon to their end, but for at most this many horizons.
const LONGEST_BURNS: f32 = 64.0;

/// How long a craft can wait before it must act, from `Forecast::last_moment`.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[type_path = "collision_predict::forecast"]
pub enum LastMoment {
    /// The craft hits nothing within its horizon, even without the burns.
    NotNeeded,
    /// The craft hits nothing if it begins the burns after this many seconds, and hits something if it begins them later.
    In(f32),
    /// The craft hits something whenever it begins the burns.
    TooLate,
}

pub(crate) fn last_moment<V: PredictionVector>(
    scene: &Scene<V>,
    probe: &Probe<V>,
    burns: &Schedule<V>,
) -> Answer<LastMoment> {
    ForecastArgument::Burns.require(burns.fault().is_none())?;
    let mut waiting = probe.clone();
    waiting.course = waiting.course.redirected(waiting.present_velocity());
    waiting.course.burns = None;
    let first_impact = |probe: &Probe<V>| -> Answer<Option<f32>> {
        Ok(hits(scene, probe)?
            .iter()
            .find(|hit| !is_touch(&hit.impact))
            .map(|hit| hit.impact.time))
    };
    let Some(due) = first_impact(&waiting)? else {
        return Ok(LastMoment::NotNeeded);
    };
    let longest =
        f64::from(LONGEST_BURNS * scene.bodies.settings.on_curves(waiting.horizon()).max(due));
    let field = scene.bodies.gravity.until(
        if waiting.course.is_attracted {
            longest
        } else {
            0.0
        },
        1,
    );
    let is_safe = |wait: f32| {
        let mut trial = waiting.clone();
        trial.course.burns = Some(Arc::new(burns.delayed(wait)));
        // A weak brake must not seem safe just because it puts the impact off until after the horizon.
        let end = field
            .end_of_burns(&trial.course, longest)
            .unwrap_or(longest) as f32;
        trial
            .parts
            .iter_mut()
            .for_each(|part| part.record.horizon = part.record.horizon.max(end.next_up()));
        first_impact(&trial).map(|time| time.is_none())
    };
    let mut late = due;
    for mut safe in (0..WAITS)
        .rev()
        .map(|step| due * f32::from(step) / f32::from(WAITS))
    {
        if !is_safe(safe)? {
            late = safe;
            continue;
        }
        for _ in 0..HALVINGS {
            let wait = safe.midpoint(late);
            *(if is_safe(wait)? { &mut safe } else { &mut late }) = wait;
        }
        return Ok(LastMoment::In((safe - SPARE * due).max(0.0)));
    }
    Ok(LastMoment::TooLate)
}
