//! Turns the collisions and the journeys of one of the mover's steps into `ImpactOccurred` events.

use bevy_ecs::entity::EntityHashSet;
use collision_predict_core::{
    geometry::Impact,
    motion::BEND,
    predictor::Predictor,
    support::{completeness::Completeness, sort::sort_by_key},
    world::{BodyStore, BodyView, Collision, Contact, Journey, Sorted, is_deep},
};

use crate::components::Dimension;
use crate::ids::{entity_of, id_of};
use crate::impacts::{ImpactOccurred, Lasting, PendingImpacts, has_solid_craft};

/// One step that the mover has worked out.
pub(super) struct Step<'a, V: Dimension> {
    pub seconds: f32,
    /// The crafts that bounce, walk or brake.
    pub crafts: EntityHashSet,
    pub bodies: &'a BodyStore<V>,
    pub collisions: &'a Sorted<Collision<V>>,
    /// The predictor of the latest tick, which knows the contacts that are under way.
    pub latest: &'a dyn Predictor<V>,
}

impl<V: Dimension> Step<'_, V> {
    /// Leaves the step's events for the next tick to trigger.
    pub fn record(self, impacts: &mut PendingImpacts) {
        let mut events = Vec::new();
        // Only a tick that has tested every pair, with no step since, can tell whether an overlap is new.
        let knows_contacts = impacts.is_after_tick::<V>()
            && self.latest.results().completeness != Completeness::CutOff;
        for hit in self.collisions.iter() {
            let [Some(a), Some(b)] = hit.ids.map(|id| self.bodies.get(id)) else {
                continue;
            };
            // A contact that turns a craft is in its journey, and the next tick finds the contacts of the bodies that are not followed.
            if !has_solid_craft([a, b], |craft| self.crafts.contains(craft)) {
                continue;
            }
            let is_turned = turns(a, b) || turns(b, a);
            let is_new = match hit.impact.time {
                0.0 => {
                    knows_contacts
                        && !self.latest.is_in_contact(hit.ids)
                        && !(is_turned && (hit.impact.closing_speed > 0.0 || !is_deep([a, b])))
                }
                _ => !is_turned,
            };
            if is_new {
                add_passing([a, b], hit.impact, self.seconds, &mut events);
            }
        }
        self.add_journeys(&mut impacts.lasting[V::AXES - 2], &mut events);
        impacts.add_step::<V>(self.seconds, events, self.crafts);
    }

    /// Adds the `events` of the contacts that turned a craft, and brings the `lasting` contacts up to date.
    fn add_journeys(&self, lasting: &mut Vec<Lasting>, events: &mut Vec<ImpactOccurred>) {
        let mut old = core::mem::take(lasting);
        sort_by_key(&mut old, |it| it.bodies);
        for &craft in &self.crafts {
            let found = self
                .bodies
                .covered_by(id_of(craft))
                .find_map(|body| Some((body.journey()?, body)));
            if let Some(found @ (journey, _)) = found {
                add_events(
                    journey,
                    new_impacts(found, &old, lasting),
                    self.bodies,
                    &self.crafts,
                    events,
                );
            }
        }
    }
}

/// Whether `other` turns the craft of `own`. It does not if that craft began the step buried in it.
fn turns<V: Dimension>(other: BodyView<V>, own: BodyView<V>) -> bool {
    own.is_turned_by(other)
        && !own
            .journey()
            .is_some_and(|journey| journey.buried_in.contains(&other.id))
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
    }
}
