//! Sets up a simulation for a tick or for a question, and turns what it leaves into paths.
//!
//! A question follows only the crafts that its probe disturbs. It starts with those that met the probe's original. If one of them
//! touches any other followed craft, the question starts again with that craft, and with all that this craft met. So its answer is
//! the one that following every craft would give.

use std::sync::{Arc, PoisonError};

use smallvec::SmallVec;

use super::island::{Cast, Guests};
use super::member::Member;
use super::neighbours::Neighbours;
use super::rousing::{add_knocked_by, knocked_by_immovables, with_their_heaps};
use super::simulation::{Simulation, Wake};
use super::stage::Stage;
use crate::geometry::PredictionVector;
use crate::index::SlotPair;
use crate::motion::{Course, Path};
use crate::support::id::{Id, IdMap};
use crate::support::sort::sort_by_key;
use crate::world::search::{Journeys, Scene};
use crate::world::settings::DEFAULT_CONTACTS;
use crate::world::store::{BodyStore, BodyView, Contact, Journey};
use crate::world::timeline::Timeline;

/// A probe that is put among the real bodies.
#[derive(Clone, Copy)]
pub(crate) struct Visitor<'a, V: PredictionVector> {
    pub course: &'a Course<V>,
    pub bodies: &'a [BodyView<'a, V>],
    /// When it appears.
    pub start: f32,
    /// The craft that it is a copy of, and takes the place of.
    pub original: Option<Id>,
    /// Whether it passes through the real body with this id.
    pub ignores: &'a dyn Fn(Id) -> bool,
    /// How many impacts may turn it.
    pub max_contacts: usize,
}

/// What one simulation leaves.
pub(super) struct Outcome<V: PredictionVector> {
    pub journeys: Journeys<V>,
    /// The journey of the visitor, if that was a member.
    visitor: Option<Journey<V>>,
    pub pairs: Vec<SlotPair>,
    /// The touches of other bodies that contacts move. The journeys that met those are not right from then on.
    pub woken: Vec<Wake>,
}

/// The id that all the bodies of one member share. A physics engine may hold several crafts together as one rigid body.
pub(super) fn member_of<V: PredictionVector>(body: BodyView<V>) -> Id {
    body.store
        .exclusions
        .get(body.id)
        .and_then(|exclusion| exclusion.body)
        .unwrap_or(body.craft())
}

/// Follows the bodies in some `slots`, with any `visitor`. Without `wakes`, the other followed bodies are immovable.
pub(super) fn simulate<V: PredictionVector>(
    stage: &Stage<V>,
    slots: &[u32],
    guests @ (visitor, original): (Option<Visitor<V>>, Option<Id>),
    wakes: bool,
    most_pairs: usize,
) -> Outcome<V> {
    let (levers, others): (Vec<_>, Vec<_>) = slots
        .iter()
        .partition(|&&slot| stage.scene.bodies.view(slot).is_lever());
    let is_lever = visitor.is_some_and(|visitor| visitor.bodies.iter().any(|body| body.is_lever()));
    if levers.is_empty() || is_lever || (others.is_empty() && visitor.is_none()) {
        return simulate_together(stage, slots, guests, wakes, most_pairs);
    }
    // No other craft turns a lever, so the levers go first, and are then immovable.
    let (first, mut stage) = (
        simulate_together(stage, &levers, (None, original), wakes, most_pairs),
        stage.clone(),
    );
    let layer = Arc::new(first.journeys);
    stage.layers.push(layer.clone());
    let rest = simulate_together(&stage, &others, guests, wakes, most_pairs);
    let bodies =
        [&*layer, &rest.journeys].map(|it| it.slots.iter().copied().zip(it.extras.iter().cloned()));
    Outcome {
        journeys: Journeys::new(stage.until, bodies.into_iter().flatten().collect()),
        visitor: rest.visitor,
        pairs: [first.pairs, rest.pairs].concat(),
        woken: first
            .woken
            .into_iter()
            .filter(|wake| !others.contains(&wake.slot))
            .chain(rest.woken)
            .collect(),
    }
}

/// Like [`simulate`], in a single queue of events.
fn simulate_together<V: PredictionVector>(
    stage: &Stage<V>,
    slots: &[u32],
    (visitor, original): (Option<Visitor<V>>, Option<Id>),
    wakes: bool,
    most_pairs: usize,
) -> Outcome<V> {
    let (scene, until) = (stage.scene, stage.until);
    let (bodies, settings) = (&scene.bodies, &scene.bodies.settings);
    let mut parts: Vec<_> = slots
        .iter()
        .map(|&slot| (bodies.view(slot), Some(slot)))
        .collect();
    sort_by_key(&mut parts, |(body, _)| {
        (member_of(*body), bodies.rank(body.id))
    });
    let crafts = parts.chunk_by(|one, other| member_of(one.0) == member_of(other.0));
    let mut members: Vec<_> = crafts
        .filter_map(|parts| {
            Some(Member::new(
                parts[0].0.course()?,
                parts,
                [0.0, until],
                settings,
            ))
        })
        .collect();
    let followed = visitor.filter(|visitor| visitor.course.response.is_some());
    members.extend(followed.map(|visitor| {
        let parts: Vec<_> = visitor.bodies.iter().map(|&body| (body, None)).collect();
        Member::new(visitor.course, &parts, [visitor.start, until], settings)
    }));
    if members.len() > 1 {
        members.sort_by_cached_key(|member| {
            member.parts.first().map(|part| bodies.rank(part.body.id))
        });
    }

    let mut slots = slots.to_vec();
    slots.sort_unstable();
    let is_attracted = members.iter().any(|member| member.course.is_attracted);
    let cast = Cast {
        stage,
        guests: Guests {
            obstacles: visitor
                .filter(|_| followed.is_none())
                .map_or(&[], |visitor| visitor.bodies),
            replaces: &|id| original.is_some_and(|host| bodies.crafts.stands_for(host, id)),
            ignores: visitor.map_or(&|_| false, |visitor| visitor.ignores),
        },
        slots,
        neighbours: Neighbours::default(),
        frame: Path::straight(V::Wide::default()),
        field: if is_attracted {
            bodies.gravity.until(until.into(), members.len())
        } else {
            Default::default()
        },
        timeline: Timeline::new(scene, original),
        stops: IdMap::default(),
        members,
    };
    // However few contacts are predicted, a craft that is being moved must get past those of one step.
    let max_contacts = visitor
        .map_or(settings.max_contacts, |visitor| visitor.max_contacts)
        .max(if settings.is_moving {
            DEFAULT_CONTACTS
        } else {
            0
        });
    let mut simulation = Simulation::new(cast, wakes, [max_contacts, most_pairs]);
    simulation.run();

    let (Cast { members, field, .. }, mut pairs) = (simulation.cast, simulation.pairs);
    let (mut extras, mut visitor) = (Vec::new(), None);
    for member in members {
        let parts: SmallVec<[_; 2]> = member
            .parts
            .iter()
            .filter_map(|part| part.slot.zip(part.body.extras))
            .collect();
        let journey = member.finish(&field);
        if parts.is_empty() {
            visitor = Some(journey);
            continue;
        }
        let contacts = journey
            .impacts
            .iter()
            .chain(&journey.touches)
            .filter(|_| most_pairs > 0);
        pairs.extend(contacts.filter_map(|contact| {
            Some([
                bodies.slot(contact.ids[0])? as u32,
                bodies.slot(contact.ids[1])? as u32,
            ])
        }));
        let journey = Arc::new(journey);
        extras.extend(
            parts
                .into_iter()
                .map(|(slot, old)| (slot, old.on_journey(journey.clone()))),
        );
    }
    Outcome {
        journeys: Journeys::new(until, extras),
        visitor,
        pairs,
        woken: simulation.woken,
    }
}

/// Follows all the followed bodies of a `stage`, which are in these `slots`, and the dormant bodies that they disturb.
fn simulate_all<V: PredictionVector>(
    stage: &Stage<V>,
    slots: &[u32],
    most_pairs: usize,
) -> Outcome<V> {
    let (mut slots, mut tries) = (slots.to_vec(), 0);
    slots.sort_unstable();
    slots.dedup();
    loop {
        let (outcome, before) = (
            simulate(
                stage,
                &slots,
                (None, None),
                stage.scene.bodies.has_dormant(),
                most_pairs,
            ),
            slots.len(),
        );
        tries += 1;
        slots.extend(with_their_heaps(
            stage.scene,
            outcome.woken.iter().map(|wake| wake.slot).collect(),
            tries,
        ));
        slots.sort_unstable();
        slots.dedup();
        if slots.len() == before {
            return outcome;
        }
    }
}

/// The journeys of all the bodies that are followed on a `stage`, or that anything knocks there, whether or not they are in reach.
fn follow_everything<V: PredictionVector>(stage: &Stage<V>) -> Journeys<V> {
    let bodies = &stage.scene.bodies;
    let knocked = knocked_by_immovables(stage.scene, bodies.unkept_slots(), stage.until);
    simulate_all(stage, &[bodies.followed(), &knocked].concat(), 0).journeys
}

/// Follows the bodies in some `slots` from scratch, and gives them their paths.
pub(super) fn follow_anew<V: PredictionVector>(scene: &mut Scene<V>, slots: &[u32]) {
    let settings = scene.bodies.settings;
    let until = if settings.is_moving {
        settings.tick
    } else {
        scene.bodies.longest_horizon()
    };
    let stage = Stage {
        scene,
        layers: SmallVec::new(),
        until,
    };
    let Outcome {
        journeys, pairs, ..
    } = simulate_all(&stage, slots, scene.limits().pairs + 1);
    drop(stage);
    scene.followed_anew += slots.len() as u64;
    scene.set_journeys(journeys, pairs);
}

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

/// Follows the bodies that are linked to some `seeds` again, with all that they then disturb. Their new paths become a layer of the
/// `stage`. Returns the journey of the `visitor`, if that is followed.
fn follow_again<V: PredictionVector>(
    stage: &mut Stage<V>,
    seeds: Vec<u32>,
    guests: (Option<Visitor<V>>, Option<Id>),
    wakes: bool,
) -> Option<Journey<V>> {
    let mut slots = Vec::new();
    let add = |stage: &Stage<V>, slots: &mut Vec<u32>, mut seeds: Vec<u32>, tries: usize| {
        let before = slots.len();

        seeds.extend(with_their_heaps(stage.scene, seeds.clone(), tries));
        add_linked(stage, seeds, guests.1, slots);
        slots.len() > before
    };
    add(stage, &mut slots, seeds, 0);
    let mut tries = 0;
    loop {
        let outcome = simulate(stage, &slots, guests, wakes, 0);
        tries += 1;
        if !add(
            stage,
            &mut slots,
            outcome.woken.iter().map(|wake| wake.slot).collect(),
            tries,
        ) {
            stage
                .layers
                .extend((!slots.is_empty()).then(|| Arc::new(outcome.journeys)));
            return outcome.visitor;
        }
    }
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
