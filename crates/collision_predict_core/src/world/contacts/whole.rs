//! Sets up a simulation of some crafts, and turns what it leaves into paths.

use std::sync::Arc;

use smallvec::SmallVec;

use super::island::{Cast, Guests};
use super::member::Member;
use super::neighbours::Neighbours;
use super::rousing::{knocked_by_immovables, with_their_heaps};
use super::simulation::{Simulation, Wake};
use super::stage::Stage;
use crate::geometry::PredictionVector;
use crate::index::SlotPair;
use crate::motion::{Course, Path};
use crate::support::id::{Id, IdMap};
use crate::support::sort::sort_by_key;
use crate::world::search::{Journeys, Scene};
use crate::world::settings::DEFAULT_CONTACTS;
use crate::world::store::{BodyView, Journey};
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
    pub visitor: Option<Journey<V>>,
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
    let is_lever = |&slot: &u32| stage.scene.bodies.view(slot).is_lever();
    let visitor_is_lever =
        visitor.is_some_and(|visitor| visitor.bodies.iter().any(|body| body.is_lever()));
    if !slots.iter().any(is_lever)
        || visitor_is_lever
        || (visitor.is_none() && slots.iter().all(is_lever))
    {
        return simulate_together(stage, slots, guests, wakes, most_pairs);
    }
    let (levers, mut others): (Vec<_>, Vec<_>) = slots.iter().copied().partition(is_lever);
    others.sort_unstable();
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
            .filter(|wake| others.binary_search(&wake.slot).is_err())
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
        timeline: Timeline::new(scene, original).for_following(&slots),
        slots,
        neighbours: Neighbours::new(bodies.wrap),
        frame: Path::straight(V::Wide::default()),
        field: if is_attracted {
            bodies.gravity.until(until.into(), members.len())
        } else {
            Default::default()
        },
        stops: IdMap::default(),
        replays: Vec::new(),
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

/// Like [`simulate`], but starts again for as long as that disturbs more bodies. `add` is given the slots of the disturbed bodies, and
/// must add them to the list that it is given, unless they are in it.
pub(super) fn simulate_with_disturbed<V: PredictionVector>(
    stage: &Stage<V>,
    mut slots: Vec<u32>,
    guests: (Option<Visitor<V>>, Option<Id>),
    (wakes, most_pairs): (bool, usize),
    add: impl Fn(Vec<u32>, &mut Vec<u32>),
) -> Outcome<V> {
    let mut tries = 0;
    loop {
        let (outcome, before) = (
            simulate(stage, &slots, guests, wakes, most_pairs),
            slots.len(),
        );
        let mut woken: Vec<_> = outcome.woken.iter().map(|wake| wake.slot).collect();
        tries += 1;
        woken.extend(with_their_heaps(stage.scene, woken.clone(), tries));
        add(woken, &mut slots);
        if slots.len() == before {
            return outcome;
        }
    }
}

/// Follows all the followed bodies of a `stage`, which are in these `slots`, and the dormant bodies that they disturb.
fn simulate_all<V: PredictionVector>(
    stage: &Stage<V>,
    slots: &[u32],
    most_pairs: usize,
) -> Outcome<V> {
    let (bodies, mut all) = (&stage.scene.bodies, slots.to_vec());
    let add = |woken: Vec<u32>, slots: &mut Vec<u32>| {
        slots.extend(
            woken
                .into_iter()
                .filter(|&slot| bodies.view(slot).is_dormant()),
        );
        slots.sort_unstable();
        slots.dedup();
    };
    add(Vec::new(), &mut all);
    simulate_with_disturbed(
        stage,
        all,
        (None, None),
        (bodies.has_dormant(), most_pairs),
        add,
    )
}

/// The journeys of all the bodies that are followed on a `stage`, or that anything knocks there, whether or not they are in reach.
pub(super) fn follow_everything<V: PredictionVector>(stage: &Stage<V>) -> Journeys<V> {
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
    scene.add_journeys(journeys, pairs);
}
