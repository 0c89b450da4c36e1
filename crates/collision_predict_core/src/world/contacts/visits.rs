//! Follows crafts for a question, whose probe *visits* the real bodies.
//!
//! A question follows only the crafts that its probe disturbs. It starts with those that met the probe's original. If one of them
//! touches any other followed craft, the question starts again with that craft, and with all that this craft met. So its answer is
//! the one that following every craft would give.

use std::sync::{Arc, PoisonError};

use smallvec::SmallVec;

use super::rousing::{add_knocked_by, with_their_heaps};
use super::stage::Stage;
use super::whole::{
    Outcome, Visitor, follow_everything, member_of, simulate, simulate_with_disturbed,
};
use crate::geometry::PredictionVector;
use crate::motion::Course;
use crate::support::id::Id;
use crate::support::sort::sort_by_key;
use crate::world::search::{Journeys, Scene};
use crate::world::store::{BodyStore, BodyView, Contact, Journey};

/// The journeys of every followed body, for a question about one that the tick has left out. The store then has those too.
pub(crate) fn follow_the_rest<V: PredictionVector>(scene: &Scene<V>) -> &Arc<Journeys<V>> {
    scene.all_journeys.get_or_init(|| {
        let (bodies, until) = (&scene.bodies, scene.journeys.until);
        let stage = Stage {
            scene,
            layers: SmallVec::new(),
            until,
        };
        let journeys = follow_everything(&stage);
        let all = journeys
            .slots
            .iter()
            .map(|&slot| bodies.view(slot))
            .zip(&journeys.extras);
        let late = all
            .filter(|(body, _)| body.awaits_journey())
            .map(|(body, extras)| (body.id, extras.clone()));
        _ = bodies.followed_late.set(late.collect());
        Arc::new(journeys)
    })
}

/// Puts the crafts that the tick has left out on a question's `stage`, if any can matter to one of a probe's `bodies`. The
/// probe's velocity may be off by `spread`.
pub(crate) fn widen_stage<'a, V: PredictionVector>(
    stage: &mut Stage<V>,
    mut bodies: impl Iterator<Item = BodyView<'a, V>>,
    spread: f32,
) {
    let scene = stage.scene;
    if let (Some(reach), Some(first)) = (&scene.reach, stage.layers.first())
        && Arc::ptr_eq(first, &scene.journeys)
        && bodies.any(|body| reach.leaves_out(body, spread, stage.until))
    {
        stage.layers[0] = follow_the_rest(scene).clone();
    }
}

/// The journey of a craft on a `course` that has no body, over some `seconds`.
pub(crate) fn follow_alone<V: PredictionVector>(
    scene: &Scene<V>,
    course: &Course<V>,
    seconds: f32,
) -> Option<Journey<V>> {
    let visitor = Visitor {
        course,
        bodies: &[],
        start: 0.0,
        original: None,
        ignores: &|_| true,
        max_contacts: 0,
    };
    simulate(
        &Stage {
            scene,
            layers: SmallVec::new(),
            until: seconds,
        },
        &[],
        (Some(visitor), None),
        false,
        0,
    )
    .visitor
}

/// The stage for a question that looks this many `seconds` ahead. If that is further than the tick looks, every craft is followed
/// again, for a power of two times as long, and other questions share the result.
/// The question takes the place of any `original`.
pub(crate) fn stage_for<V: PredictionVector>(
    scene: &Scene<V>,
    seconds: f32,
    original: Option<Id>,
) -> Stage<'_, V> {
    let (ticks, bodies) = (&scene.journeys, &scene.bodies);
    let is_replaced = |&slot: &u32| {
        original.is_some_and(|host| bodies.crafts.stands_for(host, bodies.view(slot).id))
    };
    if !bodies.has_dormant()
        && (bodies.followed().is_empty()
            || (seconds > ticks.until && bodies.followed().iter().all(is_replaced)))
    {
        return Stage {
            scene,
            layers: SmallVec::new(),
            until: seconds,
        };
    } else if seconds <= ticks.until {
        return Stage {
            scene,
            layers: [ticks.clone()].into_iter().collect(),
            until: ticks.until,
        };
    }
    let until = core::iter::successors(Some(ticks.until.max(1.0)), |until| Some(2.0 * until))
        .find(|&until| until >= seconds)
        .unwrap_or(seconds);
    let mut stage = Stage {
        scene,
        layers: SmallVec::new(),
        until,
    };
    let mut longer = scene
        .longer_journeys
        .lock()
        .unwrap_or_else(PoisonError::into_inner);
    if !longer.iter().any(|journeys| journeys.until == until) {
        longer.push(Arc::new(follow_everything(&stage)));
    }
    stage.layers.extend(
        longer
            .iter()
            .find(|journeys| journeys.until == until)
            .cloned(),
    );
    Stage {
        until: seconds,
        ..stage
    }
}

/// Adds to some `slots` those of every followed body that is joined to one of the `seeds` by a chain of contacts, leaving out the
/// bodies that `original` stands for.
fn add_linked<V: PredictionVector>(
    stage: &Stage<V>,
    mut seeds: Vec<u32>,
    original: Option<Id>,
    slots: &mut Vec<u32>,
) {
    let bodies: &BodyStore<V> = &stage.scene.bodies;
    if seeds.is_empty() {
        return;
    }
    let dormant = seeds
        .iter()
        .chain(&*slots)
        .map(|&slot| (slot, stage.view(slot)))
        .filter(|(_, body)| body.is_dormant());
    let mut members: Vec<_> = stage
        .followed()
        .chain(dormant)
        .map(|(slot, body)| (member_of(body), slot))
        .collect();
    sort_by_key(&mut members, |&member| member);
    members.dedup();
    let mut is_listed = vec![false; members.len()];
    let places = |slot: u32| {
        let id = member_of(bodies.view(slot));
        members.partition_point(|member| member.0 < id)
            ..members.partition_point(|member| member.0 <= id)
    };
    slots
        .iter()
        .flat_map(|&slot| places(slot))
        .for_each(|place| is_listed[place] = true);
    while let Some(seed) = seeds.pop() {
        for place in places(seed).filter(|&place| !core::mem::replace(&mut is_listed[place], true))
        {
            let (slot, body) = (members[place].1, stage.view(members[place].1));
            slots.extend(
                (!original.is_some_and(|host| bodies.crafts.stands_for(host, body.id)))
                    .then_some(slot),
            );
            let met = body
                .journey()
                .into_iter()
                .flat_map(|journey| &journey.met)
                .filter_map(|&id| Some(bodies.slot(id)? as u32));
            seeds.extend(met.filter(|&slot| bodies.view(slot).response().is_some()));
        }
    }
}

/// The slots of the followed bodies that meet any body that `original` stands for.
fn meeting<V: PredictionVector>(stage: &Stage<V>, original: Option<Id>) -> Vec<u32> {
    let crafts = &stage.scene.bodies.crafts;
    let meets = |body: BodyView<V>, host: Id| {
        body.journey()
            .is_some_and(|journey| journey.met.iter().any(|&id| crafts.stands_for(host, id)))
    };
    original.map_or_else(Vec::new, |host| {
        stage
            .followed()
            .filter(|&(_, body)| meets(body, host))
            .map(|(slot, _)| slot)
            .collect()
    })
}

/// Follows the bodies that are linked to some `seeds`, with all that they then disturb. The other arguments are those of [`simulate`].
pub(super) fn follow_linked<V: PredictionVector>(
    stage: &Stage<V>,
    mut seeds: Vec<u32>,
    guests: (Option<Visitor<V>>, Option<Id>),
    wakes_and_most_pairs: (bool, usize),
) -> Outcome<V> {
    let (add, mut slots) = (
        |seeds, slots: &mut _| add_linked(stage, seeds, guests.1, slots),
        Vec::new(),
    );
    seeds.extend(with_their_heaps(stage.scene, seeds.clone(), 0));
    add(seeds, &mut slots);
    simulate_with_disturbed(stage, slots, guests, wakes_and_most_pairs, add)
}

/// Like [`follow_linked`], but the new paths become a layer of the `stage`. Returns the journey of the visitor, if that is followed.
fn follow_again<V: PredictionVector>(
    stage: &mut Stage<V>,
    seeds: Vec<u32>,
    guests: (Option<Visitor<V>>, Option<Id>),
    wakes: bool,
) -> Option<Journey<V>> {
    let Outcome {
        journeys, visitor, ..
    } = follow_linked(stage, seeds, guests, (wakes, 0));
    stage
        .layers
        .extend((!journeys.slots.is_empty()).then(|| Arc::new(journeys)));
    visitor
}

/// Makes the `stage` as it would be without the craft or the scenery of `original`.
pub(crate) fn without<V: PredictionVector>(stage: &mut Stage<V>, original: Option<Id>) {
    let seeds = meeting(stage, original);
    if !seeds.is_empty() {
        follow_again(stage, seeds, (None, original), true);
    }
}

/// Puts a `visitor` on the `stage`, and returns its journey. If it `disturbs`, the crafts that it hits move on that stage.
/// Otherwise they keep to their paths, which is right only up to its first impact with one of them.
///
/// A visitor that is not followed keeps to its own path, and its journey only lists the crafts that bounce off it.
pub(crate) fn follow_visitor<V: PredictionVector>(
    stage: &mut Stage<V>,
    visitor: Visitor<V>,
    disturbs: bool,
) -> Journey<V> {
    let (mut seeds, is_followed) = (
        meeting(stage, visitor.original.filter(|_| disturbs)),
        visitor.course.response.is_some(),
    );
    for &own in visitor.bodies.iter().filter(|_| !is_followed) {
        let mut near = Vec::new();
        stage
            .layers
            .iter()
            .for_each(|layer| stage.scene.add_followed(layer, own, 0.0, &mut near));
        seeds.extend(
            near.into_iter()
                .filter(|&slot| stage.view(slot).is_turned_by(own)),
        );
        add_knocked_by(stage.scene, own, stage.until, &mut seeds);
    }
    let layers = stage.layers.len();
    follow_again(stage, seeds, (Some(visitor), visitor.original), disturbs).unwrap_or_else(|| {
        let mut journey = Journey::new(stage.until);
        let is_ours = |id: Id| visitor.bodies.iter().any(|body| body.id == id);
        for (body, theirs) in stage.layers[layers..]
            .iter()
            .flat_map(|layer| &layer.slots)
            .map(|&slot| stage.view(slot))
            .filter_map(|body| Some((body, body.journey()?)))
        {
            let shared = |contacts: &[Contact<V>]| -> Vec<_> {
                contacts
                    .iter()
                    .filter(|contact| contact.ids[0] == body.id && is_ours(contact.ids[1]))
                    .map(|contact| contact.reversed())
                    .collect()
            };
            journey.impacts.extend(shared(&theirs.impacts));
            journey.touches.extend(shared(&theirs.touches));
            journey
                .met
                .extend(theirs.met.iter().any(|&id| is_ours(id)).then_some(body.id));
            journey.buried_in.extend(
                theirs
                    .buried_in
                    .iter()
                    .any(|&id| is_ours(id))
                    .then_some(body.id),
            );
        }
        journey
    })
}
