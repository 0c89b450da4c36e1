//! Counts down lifetimes, and despawns the entities whose time is up.

use bevy_ecs::{entity::EntityHashMap, prelude::*};
use bevy_time::Time;
use collision_predict_core::{geometry::PredictionVector, world::BodyStore};

use super::unrounded::Unrounded;
use crate::components::pair_rules::ExpiresIn;
use crate::ids::{entity_of, id_of};
use crate::impacts::{ImpactOccurred, has_solid_craft};
use crate::latest::LatestTicks;
use crate::predictions::{Predictions, Predictions3d};
use crate::schedule::trigger_all;

pub(super) fn expire(
    mut commands: Commands,
    mut crafts: Query<(Entity, &mut ExpiresIn)>,
    mut unrounded: ResMut<Unrounded>,
    time: Option<Res<Time>>,
    (latest, circles, spheres): (
        LatestTicks,
        Option<Res<Predictions>>,
        Option<Res<Predictions3d>>,
    ),
) {
    let (seconds, lifetimes) = (
        time.map_or(0.0, |time| time.delta_secs()),
        &mut unrounded.lifetimes,
    );
    let mut expired = Vec::new();
    for (entity, mut left) in &mut crafts {
        let (before, [exact]) = (left.0, lifetimes.refine(entity, [left.0]));
        [left.0] = lifetimes.round(entity, [exact - f64::from(seconds)]);
        if left.0 <= 0.0 {
            expired.push((entity, before));
        }
    }
    if let Some((latest, predictions)) = latest.circles.zip(circles) {
        trigger_all(
            &mut commands,
            last_impacts(&expired, seconds, latest.bodies(), &predictions),
        );
    }
    if let Some((latest, predictions)) = latest.spheres.zip(spheres) {
        trigger_all(
            &mut commands,
            last_impacts(&expired, seconds, latest.bodies(), &predictions),
        );
    }
    for (entity, _) in expired {
        commands.entity(entity).try_despawn();
    }
}

/// The impacts that some `expired` entities made in their last step, which lasted these `seconds`. Each entity comes with the lifetime that
/// it had before that step. No tick will see how they moved, so their impacts are those that were predicted.
fn last_impacts<V: PredictionVector>(
    expired: &[(Entity, f32)],
    seconds: f32,
    bodies: &BodyStore<V>,
    predictions: &Predictions<V>,
) -> Vec<ImpactOccurred> {
    let mut events = Vec::new();
    if expired.is_empty() || !bodies.settings.tracks_steps {
        return events;
    }
    let covered = |&(entity, left): &(Entity, f32)| {
        bodies
            .covered_by(id_of(entity))
            .map(move |body| (entity_of(body.id), left))
    };
    let lifetimes: EntityHashMap<f32> = expired.iter().flat_map(covered).collect();
    for hit in predictions
        .upcoming()
        .iter()
        .take_while(|hit| hit.impact.time <= seconds)
    {
        let left = [hit.a, hit.b]
            .iter()
            .filter_map(|body| lifetimes.get(body).copied())
            .reduce(f32::min);
        // The mover has recorded the impacts of a craft that it follows through its contacts.
        if let [Some(a), Some(b)] = [hit.a, hit.b].map(|body| bodies.get(id_of(body)))
            && left.is_some_and(|left| hit.impact.time <= left)
            && !has_solid_craft([a, b], |_| true)
        {
            events.extend(ImpactOccurred::of_both(
                [a, b],
                hit.impact,
                seconds - hit.impact.time,
            ));
        }
    }
    events
}
