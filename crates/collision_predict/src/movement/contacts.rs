//! Follows the crafts that bounce, walk or brake through one step, among the bodies as they are just before that step.
//!
//! The game may have changed any body since the last prediction, so the mover reads them all again, into a predictor of its own.

use bevy_ecs::{entity::EntityHashSet, prelude::*};
use bevy_math::Vec3;

use bevy_time::Time;
use collision_predict_core::{
    geometry::Impact,
    motion::{BEND, Course, Gravity},
    predictor::Predictor,
    support::{parallel::Workers, sort::sort_by_key},
    world::{Arrival, BodyStore, BodyView, Contact, Journey, Settings},
};

use super::unrounded::Unrounded;
use crate::census::{Census, kinds};
use crate::components::contacts::{Bounces, Walks};
use crate::components::motion::{Deceleration, MovedExternally};
use crate::components::{Dimension, EngineBody, ReportsImpacts};
use crate::extract::Extract;
use crate::ids::{entity_of, id_of};
use crate::impacts::{ImpactOccurred, Lasting, MoversImpacts, has_solid_craft};
use crate::settings::{CheckedSettings, PredictionSettings};

/// The mover's own predictor for one dimension. It exists only while there is a craft to follow.
#[derive(Resource)]
pub(super) struct Follower<V: Dimension>(Option<Box<dyn Predictor<V>>>);

impl<V: Dimension> Default for Follower<V> {
    fn default() -> Self {
        Self(None)
    }
}

impl<V: Dimension> Follower<V> {
    /// How a craft on a `course` ends a step of these `seconds`, if it is followed.
    pub fn arrival(&self, course: &Course<V>, seconds: f32) -> Option<Arrival<V::Wide>> {
        let predictor = self.0.as_ref().filter(|_| course.response.is_some())?;
        match predictor
            .scene()
            .bodies
            .covered_by(course.craft)
            .find_map(|body| body.journey())
        {
            Some(journey) => Some(journey.arrival),
            None => Some(
                predictor
                    .questions()
                    .journey_alone(course, seconds)?
                    .arrival,
            ),
        }
    }
}

/// The attractors, as they are just before this step.
#[derive(Resource, Default)]
pub(super) struct PresentGravity(pub Gravity);

/// The crafts that the mover moves, and that have a response to contacts.
fn followed<V: Dimension>(census: &Census) -> EntityHashSet {
    let kinds = [
        kinds![Bounces, V::Velocity],
        kinds![Walks, V::Velocity],
        kinds![Deceleration, V::Velocity],
    ];
    kinds
        .into_iter()
        .flat_map(|wanted| census.find(wanted, kinds![MovedExternally, EngineBody]))
        .collect()
}

/// A run condition: whether there is any craft to follow, or a predictor to drop.
pub(super) fn has_work<V: Dimension>(census: Census, follower: Res<Follower<V>>) -> bool {
    follower.0.is_some() || census.any(kinds![Bounces, Walks, Deceleration])
}

/// Works out this step's journeys.
pub(super) fn follow_contacts<V: Dimension>(
    mut components: Extract<V>,
    (census, settings, time, gravity, mut follower, impacts): (
        Census,
        Option<Res<PredictionSettings>>,
        Option<Res<Time>>,
        Res<PresentGravity>,
        ResMut<Follower<V>>,
        Option<ResMut<MoversImpacts>>,
    ),
) {
    let (crafts, seconds) = (
        followed::<V>(&census),
        time.map_or(0.0, |time| time.delta_secs()),
    );
    if crafts.is_empty() {
        follower.0 = None;
        return;
    }
    let predictor = follower
        .0
        .get_or_insert_with(|| V::predictor(Workers::detect(1)));
    let settings = Settings {
        horizon: seconds,
        tick: seconds,
        is_moving: true,
        // The only pairs that the mover needs are those whose impacts are reported.
        is_watching: true,
        ..*CheckedSettings::quietly(settings.as_deref())
    };
    // Scenery is read only when it changes, so it must be read even while no time passes.
    let mut writer = predictor.begin(&settings, components.count());
    writer.watch(
        census
            .find(kinds![ReportsImpacts], &[])
            .into_iter()
            .map(id_of),
    );
    components.write_to(writer, &gravity.0);
    predictor.index();
    if seconds > 0.0 {
        predictor.follow();
    }
    if let Some(mut impacts) =
        impacts.filter(|_| seconds > 0.0 && census.any(kinds![ReportsImpacts]))
    {
        predictor.solve();
        let bodies = &predictor.scene().bodies;
        let (mut events, mut overlaps) = (Vec::new(), Vec::new());
        for hit in predictor.results().collisions.iter() {
            let [Some(a), Some(b)] = hit.ids.map(|id| bodies.get(id)) else {
                continue;
            };
            if has_solid_craft([a, b], |craft| crafts.contains(craft))
                && !a.is_turned_by(b)
                && !b.is_turned_by(a)
            {
                match hit.impact.time {
                    0.0 => overlaps.push(hit.ids.map(entity_of)),
                    _ => add_passing([a, b], hit.impact, seconds, &mut events),
                }
            }
        }
        let lasting = &mut impacts.lasting[V::AXES - 2];
        let mut old = core::mem::take(lasting);
        sort_by_key(&mut old, |it| it.bodies);
        for &craft in &crafts {
            let found = bodies
                .covered_by(id_of(craft))
                .find_map(|body| Some((body.journey()?, body)));
            if let Some(found @ (journey, _)) = found {
                add_events(
                    journey,
                    new_impacts(found, &old, lasting),
                    bodies,
                    &crafts,
                    &mut events,
                );
            }
        }
        impacts.add_step::<V>(seconds, events, (crafts, overlaps));
    }
}

/// Adds the events of an `impact` that turns neither body of a `pair`, in a step of these `seconds`.
fn add_passing<V: Dimension>(
    pair @ [a, b]: [BodyView<V>; 2],
    impact: Impact<V>,
    seconds: f32,
    events: &mut Vec<ImpactOccurred>,
) {
    let has_stopped = |body: &BodyView<V>| {
        body.stops_at_impact()
            && body
                .journey()
                .is_some_and(|journey| !journey.impacts_before(impact.time).is_empty())
    };
    for (pair, impact) in [(pair, impact), ([b, a], impact.reversed())] {
        if pair[0].reports_impacts() && !pair.iter().any(has_stopped) {
            events.push(ImpactOccurred::of(pair, impact, seconds - impact.time));
        }
    }
}

/// The impacts in the `journey` of the craft of a `body` that do not only carry on one of the `old` contacts, which are
/// sorted. Adds the contacts that may go on to the `lasting`.
fn new_impacts<'a, V: Dimension>(
    (journey, body): (&'a Journey<V>, BodyView<V>),
    old: &'a [Lasting],
    lasting: &mut Vec<Lasting>,
) -> impl Iterator<Item = &'a Contact<V>> + use<'a, V> {
    /// Bodies that touch only jostle if they close by less than this share of the craft's radius in a step.
    const JOSTLE: f32 = 0.01;
    // A character that its game presses round a corner leaves that corner for a moment on each step.
    let (walks, radius) = (
        body.course()
            .and_then(|course| course.response.as_ref())
            .is_some_and(|response| response.max_slope.is_some()),
        body.ball.radius,
    );
    let before = move |contact: &Contact<V>| {
        let (bodies, normal) = (contact.ids.map(entity_of), contact.impact.normal.to_world());
        let same_pair = old[old.partition_point(|it| it.bodies < bodies)..].iter();
        same_pair
            .take_while(move |it| it.bodies == bodies)
            .filter(move |it| {
                (contact.impact.time == 0.0 || walks) && it.normal.dot(normal) > BEND as f32
            })
            .map(|it| it.is_reported)
            .max()
    };
    let summary = |contact: &Contact<V>, is_reported| Lasting {
        bodies: contact.ids.map(entity_of),
        normal: contact.impact.normal.to_world(),
        is_reported,
    };
    lasting.extend(
        journey
            .touches
            .iter()
            .map(|touch| summary(touch, before(touch) == Some(true))),
    );
    lasting.extend(journey.impacts.iter().map(|impact| summary(impact, true)));
    journey.impacts.iter().filter(move |contact| {
        before(contact).is_none_or(|is_reported| {
            !is_reported && contact.impact.closing_speed * journey.until > JOSTLE * radius
        })
    })
}

/// Adds an event for each body that reports one of the `impacts` of a `journey`. The other `crafts` that are followed add their own.
fn add_events<'a, V: Dimension>(
    journey: &Journey<V>,
    impacts: impl Iterator<Item = &'a Contact<V>>,
    bodies: &BodyStore<V>,
    crafts: &EntityHashSet,
    events: &mut Vec<ImpactOccurred>,
) {
    for contact in impacts {
        let [Some(own), Some(other)] = contact.ids.map(|id| bodies.get(id)) else {
            continue;
        };
        let ago = journey.until - contact.impact.time;
        events.extend(
            own.reports_impacts()
                .then(|| ImpactOccurred::of([own, other], contact.impact, ago)),
        );
        if other.reports_impacts() && !crafts.contains(&entity_of(bodies.crafts.craft_of(other.id)))
        {
            events.push(ImpactOccurred::of(
                [other, own],
                contact.impact.reversed(),
                ago,
            ));
        }
        if own.stops_at_impact() {
            break;
        }
    }
}

/// Takes what the ground gave each walker out of its velocity. Otherwise a character that stops on a slope would go on upward,
/// and one whose platform stops would walk off it. A walker loses its climb if its game has changed only the horizontal part of
/// its velocity. If it was standing and its game has changed nothing, it loses its ride.
pub(super) fn forget_climbs<V: Dimension>(
    mut walkers: Query<(Entity, &mut V::Velocity), With<Walks>>,
    mut unrounded: ResMut<Unrounded>,
) {
    for (entity, mut velocity) in &mut walkers {
        let Some([written, climb, ride]) = unrounded.climbs.0.remove(&entity) else {
            continue;
        };
        let change = velocity.to_world() - written;
        let is_level = change.dot(climb.normalize_or_zero()).abs()
            <= 4.0 * f32::EPSILON * (written.length() + change.length());
        let lost = if change == Vec3::ZERO { ride } else { climb };
        if is_level && lost != Vec3::ZERO {
            **velocity = V::from_world(velocity.to_world() - lost);
        }
    }
}
