//! Keeps the journeys of a physics engine's bodies from tick to tick, since they are costly and change little.
//!
//! Each craft is followed somewhat past the horizon. Its journey becomes *stale* when that extra time runs out, when the craft
//! strays from it, when a body that it met has changed, or when an *obstacle* comes into its way. An obstacle is a body that is not
//! followed, and that stands still or is solid in the engine. Only the stale crafts are followed anew, among the paths of the others.

use std::sync::Arc;

use super::sighting::Sighting;
use super::stage::Stage;
use super::whole::{Outcome, follow_anew, member_of, simulate};
use crate::geometry::PredictionVector;
use crate::support::id::{Id, IdMap, IdMapper};
use crate::world::search::{Journeys, Scene, Swath};
use crate::world::store::{BodyStore, BodyView, Journey};

/// Crafts are followed past the horizon by this share of it.
const EXTRA: f32 = 0.25;
/// If stale crafts still touch others after this many rounds, all are followed together.
const MOST_ROUNDS: usize = 6;

/// A craft is *slightly* off its journey if it is within this many times the tolerances.
const LEEWAY: f64 = 16.0;
/// A contact jolts a craft, and often only for a moment. So a craft in contact may be slightly off for this many ticks. A craft whose
/// journeys keep failing gets as many for each failure after the first, up to the most. A new journey would be little better.
const PATIENCE: u8 = 3;
const MOST_PATIENCE: u8 = 8;
/// A journey has failed if it lasted for fewer seconds than this.
const SHORT_LIFE: f64 = 0.4;

/// One body of a craft whose journey is kept.
#[derive(Clone)]
struct Kept<V: PredictionVector> {
    /// The body as it was when it set out, with that journey.
    sighting: Sighting<V>,
    swath: Swath,
    /// When the journey becomes stale at the latest.
    expiry: f64,
    /// How many journeys in a row were short-lived before this one.
    failures: u8,
    /// For how many ticks in a row the body has been slightly off its journey.
    doubts: u8,
    /// The bodies on which the journey depends: the craft's other bodies, and all that it meets.
    links: Vec<Id>,
    /// The bodies with which it may have a prediction.
    partners: Vec<Id>,
}

impl<V: PredictionVector> Kept<V> {
    /// Compares a journey with its `body` at this `time`, and returns whether it may still be used. A body that `is_watched`
    /// may not be even slightly off.
    fn review(self: &mut Arc<Self>, body: BodyView<V>, time: f64, is_watched: bool) -> bool {
        if time >= self.expiry || !is_keepable(body) {
            return false;
        }
        let doubts = if self.sighting.holds(body, time, 1.0) {
            0
        } else {
            self.doubts + 1
        };
        if doubts != self.doubts {
            Arc::make_mut(self).doubts = doubts;
        }
        let on_contact = || {
            if self.sighting.is_in_contact(time, body.store.settings.tick) {
                PATIENCE
            } else {
                0
            }
        };
        let earned = PATIENCE.saturating_mul(self.failures.saturating_sub(1));
        doubts == 0
            || (!is_watched
                && doubts <= earned.max(on_contact()).min(MOST_PATIENCE)
                && self.sighting.holds(body, time, LEEWAY))
    }
}

/// The kept journeys, and the obstacles among which they were worked out. It is empty unless a physics engine moves some craft.
#[derive(Clone, Default)]
pub(crate) struct Keeper<V: PredictionVector> {
    /// The seconds since the first of them was made.
    clock: f64,
    /// The horizon and the limit on contacts that they were made for.
    made_for: Option<(f32, usize)>,
    bodies: IdMap<Arc<Kept<V>>>,
    obstacles: Arc<IdMap<Arc<Sighting<V>>>>,
}

/// A set of ids.
type Ids = IdMap<()>;

/// Whether the journey of a `body` can outlast its tick.
fn is_keepable<V: PredictionVector>(body: BodyView<V>) -> bool {
    body.response()
        .is_some_and(|response| response.rigid_body.is_some())
        && body
            .course()
            .is_some_and(|course| course.plan.is_none() && !course.is_attracted)
}

fn is_obstacle<V: PredictionVector>(body: BodyView<V>) -> bool {
    !body.kind.is_followed() && (body.rests() || body.store.surfaces.get(body.id).is_some())
}

impl<V: PredictionVector> Keeper<V> {
    /// Gives the followed bodies of a new tick their paths.
    pub fn follow(&mut self, scene: &mut Scene<V>) {
        if scene.bodies.followed().is_empty() {
            *self = Self::default();
            return;
        }
        let slots = scene.prepare_to_follow();
        let (bodies, settings) = (&scene.bodies, scene.bodies.settings);
        // A solid body that only brakes looks for no contacts, so it would not wake what it hits.
        let is_blind = |body: BodyView<V>| {
            body.response().is_some_and(|it| !it.is_solid())
                && bodies.surfaces.get(body.id).is_some()
        };
        let mut views = slots.iter().map(|&slot| bodies.view(slot));
        if settings.is_moving
            || settings.tick == 0.0
            || !views.clone().any(is_keepable)
            || views.any(is_blind)
        {
            *self = Self::default();
            return follow_anew(scene, &slots);
        }
        let made_for = Some((bodies.longest_horizon(), settings.max_contacts));
        let is_first = self.made_for != made_for;
        if is_first {
            *self = Self {
                made_for,
                ..Self::default()
            };
        }
        self.clock += f64::from(settings.tick);

        let (mut changed, arrivals) = self.review_obstacles(bodies, is_first);
        let mut stale = self.find_strays(bodies, &slots, &mut changed);
        self.spread(bodies, &slots, &mut stale, &mut changed);
        self.install(
            scene,
            slots.iter().copied().filter(|&slot| !stale.contains(slot)),
        );
        self.publish_journeys(scene, &slots, &stale);
        let mut seeds = self.in_the_way(scene, &arrivals);
        for round in 1.. {
            if !seeds.is_empty() {
                seeds
                    .iter()
                    .for_each(|&slot| stale.insert(&scene.bodies, slot, &mut changed));
                self.spread(&scene.bodies, &slots, &mut stale, &mut changed);
                self.publish_journeys(scene, &slots, &stale);
            }
            if stale.slots.is_empty() {
                break;
            }
            seeds = self.renew(scene, &stale.slots);
            self.install(scene, stale.slots.iter().copied());
            (stale, changed) = Default::default();
            if seeds.is_empty() {
                self.publish_journeys(scene, &slots, &stale);
            } else if round >= MOST_ROUNDS {
                seeds.clone_from(&slots);
            }
        }
        self.list_pairs(scene, &slots);
    }

    /// Gives the followed bodies of a scene that has been restored the paths that they had.
    pub fn restore(&self, scene: &mut Scene<V>) {
        if scene.bodies.followed().is_empty() {
            return;
        }
        let slots = scene.prepare_to_follow();
        if self.made_for.is_none() {
            return follow_anew(scene, &slots);
        }
        self.install(scene, slots.iter().copied());
        self.publish_journeys(scene, &slots, &Stale::default());
    }

    /// Brings the sightings of obstacles up to date. Returns the ids of those that have changed or gone, and the slots of those that
    /// are not as the journeys expect.
    fn review_obstacles(&mut self, bodies: &BodyStore<V>, is_first: bool) -> (Ids, Vec<u32>) {
        let (mut changed, mut arrivals): (Ids, _) = (
            bodies.removed.iter().map(|&id| (id, ())).collect(),
            Vec::new(),
        );
        let mut gone: Vec<_> = bodies
            .removed
            .iter()
            .copied()
            .filter(|id| self.obstacles.contains_key(id))
            .collect();
        let review = |slot: u32| {
            let body = bodies.view(slot);
            match (is_obstacle(body), self.obstacles.get(&body.id)) {
                (true, old) if !old.is_some_and(|old| old.holds(body, self.clock, 1.0)) => {
                    arrivals.push(slot)
                }
                (false, Some(_)) => gone.push(body.id),
                _ => {}
            }
        };
        match is_first {
            true => (0..bodies.records().len() as u32)
                .filter(|&slot| !bodies.view(slot).is_vacant())
                .for_each(review),
            false => bodies.written_slots().for_each(review),
        }
        for id in gone {
            Arc::make_mut(&mut self.obstacles).remove(&id);
            changed.insert(id, ());
        }
        for body in arrivals.iter().map(|&slot| bodies.view(slot)) {
            Arc::make_mut(&mut self.obstacles)
                .insert(body.id, Arc::new(Sighting::new(body, self.clock)));
            changed.insert(body.id, ());
        }
        (changed, arrivals)
    }

    /// Drops the journeys of bodies that are no longer in the `slots`, and finds those that have expired or been left.
    fn find_strays(&mut self, bodies: &BodyStore<V>, slots: &[u32], changed: &mut Ids) -> Stale {
        let (mut old, mut stale, mut joined) = (
            core::mem::take(&mut self.bodies),
            Stale::default(),
            Ids::default(),
        );
        self.bodies.reserve(slots.len());
        for &slot in slots {
            let body = bodies.view(slot);
            let mut kept = old.remove(&body.id);
            if !kept.as_mut().is_some_and(|kept| {
                kept.review(
                    body,
                    self.clock,
                    bodies.watched().binary_search(&slot).is_ok(),
                )
            }) {
                stale.insert(bodies, slot, changed);
                joined.insert(member_of(body), ());
            }
            self.bodies.extend(kept.map(|kept| (body.id, kept)));
        }
        changed.extend(old.into_keys().map(|id| (id, ())));
        // No journey is linked to a body that has only just joined its craft.
        for &slot in slots.iter().filter(|&&slot| {
            !joined.is_empty() && joined.contains_key(&member_of(bodies.view(slot)))
        }) {
            stale.insert(bodies, slot, changed);
        }
        stale
    }

    /// Makes each journey stale that depends on a body which has `changed`, or on which a stale journey depends.
    fn spread(&self, bodies: &BodyStore<V>, slots: &[u32], stale: &mut Stale, changed: &mut Ids) {
        let links = |slot: u32| {
            self.bodies
                .get(&bodies.records()[slot as usize].id)
                .map_or(&[][..], |kept| &kept.links)
        };
        let mut done = 0;
        while !changed.is_empty() {
            while let Some(&slot) = stale.slots.get(done) {
                let followed = links(slot)
                    .iter()
                    .filter(|id| self.bodies.contains_key(*id));
                followed
                    .filter_map(|&id| bodies.slot(id))
                    .for_each(|other| stale.insert(bodies, other as u32, changed));
                done += 1;
            }
            for &slot in slots {
                if !stale.contains(slot) && links(slot).iter().any(|id| changed.contains_key(id)) {
                    stale.insert(bodies, slot, changed);
                }
            }
            if done == stale.slots.len() {
                break;
            }
        }
    }

    /// The slots of the bodies whose journeys pass near any of the obstacles that are `arrivals`.
    fn in_the_way(&self, scene: &Scene<V>, arrivals: &[u32]) -> Vec<u32> {
        let (bodies, journeys, mut all, mut found) =
            (&scene.bodies, &scene.journeys, Vec::new(), Vec::new());
        for obstacle in arrivals
            .iter()
            .map(|&slot| bodies.view(slot))
            .filter(|_| !journeys.slots.is_empty())
        {
            match obstacle.is_still() {
                true => journeys.crossing(bodies, obstacle.aabb(), &mut found),
                false => scene.add_followed_until(
                    journeys,
                    obstacle,
                    journeys.until * (1.0 + EXTRA),
                    &mut found,
                ),
            }
            all.extend(found.drain(..).filter(|&slot| {
                bodies.view(slot).is_turned_by(obstacle) || bodies.view(slot).pairs_with(obstacle)
            }));
        }
        all
    }

    /// Follows the `stale` bodies anew. Returns the slots of the other followed bodies that they touched.
    fn renew(&mut self, scene: &mut Scene<V>, stale: &[u32]) -> Vec<u32> {
        let horizon = scene.journeys.until;

        let stage = Stage {
            scene,
            layers: [scene.journeys.clone()].into_iter().collect(),
            until: horizon * (1.0 + EXTRA),
        };
        let Outcome {
            journeys,
            mut pairs,
            mut woken,
            ..
        } = simulate(&stage, stale, (None, None), true, scene.limits().pairs + 1);
        pairs.sort_unstable();
        pairs.dedup();
        let bodies = &scene.bodies;
        let id = |slot: u32| bodies.records()[slot as usize].id;
        // A lever does not feel the crafts that come near it, so it wakes them all.
        let is_older = |slot: u32| {
            self.bodies
                .get(&id(slot))
                .is_some_and(|kept| kept.sighting.time < self.clock)
        };
        let near_levers = pairs.iter().filter(|&&[own, other]| {
            bodies.view(own).is_lever() && bodies.view(other).is_turned_by(bodies.view(own))
        });
        woken.extend(
            near_levers
                .map(|pair| pair[1])
                .filter(|&slot| is_older(slot) && !stale.contains(&slot)),
        );
        let mut members: Vec<_> = journeys
            .slots
            .iter()
            .map(|&slot| (member_of(bodies.view(slot)), id(slot)))
            .collect();
        members.sort_unstable();
        for (slot, body) in journeys
            .slots
            .iter()
            .filter_map(|&slot| Some((slot, journeys.view(bodies, slot)?)))
        {
            let met = body
                .journey()
                .into_iter()
                .flat_map(|journey| &journey.met)
                .copied();
            let fellows = members[members.partition_point(|it| it.0 < member_of(body))..]
                .iter()
                .take_while(|it| it.0 == member_of(body));
            let offered = pairs[pairs.partition_point(|pair| pair[0] < slot)..]
                .iter()
                .take_while(|pair| pair[0] == slot);
            let mut partners: Vec<_> = offered.map(|pair| id(pair[1])).chain(met.clone()).collect();
            partners.sort_unstable();
            partners.dedup();
            let buried_in = body
                .journey()
                .into_iter()
                .flat_map(|journey| &journey.buried_in)
                .copied();
            let kept = Kept {
                sighting: Sighting::new(body, self.clock),
                swath: Swath::new(body, stage.until.into()),
                expiry: self.clock + f64::from(horizon * EXTRA) * life(body),
                failures: self.bodies.get(&body.id).map_or(0, |old| {
                    match self.clock - old.sighting.time {
                        0.0 => old.failures,
                        age if age < SHORT_LIFE => old.failures.saturating_add(1),
                        _ => 0,
                    }
                }),
                doubts: 0,
                links: met
                    .chain(buried_in)
                    .chain(fellows.map(|it| it.1).filter(|&it| it != body.id))
                    .collect(),
                partners,
            };
            self.bodies.insert(body.id, Arc::new(kept));
        }
        drop(stage);
        scene.followed_anew += stale.len() as u64;
        woken
    }

    /// Gives the bodies in some `slots` what is left of their journeys.
    fn install(&self, scene: &mut Scene<V>, slots: impl Iterator<Item = u32>) {
        let horizon = scene.bodies.longest_horizon();
        let mut last: Option<[Arc<Journey<V>>; 2]> = None;
        for slot in slots {
            let body = scene.bodies.view(slot);
            let kept = self
                .bodies
                .get(&body.id)
                .and_then(|kept| Some((kept.sighting.time, kept.sighting.journey()?)));
            let Some(((time, (whole, origin)), extras)) = kept.zip(body.extras) else {
                continue;
            };
            // The bodies of one craft tend to come one after another.
            last.take_if(|last| !Arc::ptr_eq(&last[0], whole));
            let moved = extras.course.origin.widen() - origin.widen();
            let [_, rest] = last.get_or_insert_with(|| {
                [
                    whole.clone(),
                    Arc::new(whole.after(self.clock - time, moved, horizon)),
                ]
            });
            let extras = extras.on_journey(rest.clone());
            scene.bodies.replace_extras(slot, extras);
        }
    }

    /// Lets searches find the bodies in some `slots`, apart from those that are `stale`.
    fn publish_journeys(&self, scene: &mut Scene<V>, slots: &[u32], stale: &Stale) {
        let swath = |&slot: &u32| {
            let kept = self
                .bodies
                .get(&scene.bodies.records()[slot as usize].id)
                .filter(|_| !stale.contains(slot))?;
            Some((slot, kept.swath.after(self.clock - kept.sighting.time)))
        };
        scene.journeys = Arc::new(Journeys::in_store(
            scene.bodies.longest_horizon(),
            slots.iter().filter_map(swath).collect(),
        ));
    }

    /// Lists the pairs that may have a prediction. The bodies that are neither followed nor obstacles must search for theirs.
    fn list_pairs(&self, scene: &mut Scene<V>, slots: &[u32]) {
        let (bodies, mut pairs, mut found) = (&scene.bodies, Vec::new(), Vec::new());
        let is_loose =
            |&slot: &u32| !bodies.kind(slot).is_followed() && !is_obstacle(bodies.view(slot));
        for &slot in slots {
            let partners = self
                .bodies
                .get(&bodies.records()[slot as usize].id)
                .into_iter()
                .flat_map(|kept| &kept.partners);
            let others = partners.filter_map(|&id| Some(bodies.slot(id)? as u32));
            pairs.extend(
                others
                    .filter(|&other| !bodies.view(other).awaits_journey())
                    .map(|other| [slot, other]),
            );
        }
        let loose: Vec<_> = match &scene.reach {
            Some(reach) => reach.near.iter().copied().filter(is_loose).collect(),
            None => bodies.unkept_slots().filter(is_loose).collect(),
        };
        for slot in loose
            .into_iter()
            .filter(|&slot| bodies.view(slot).filter.is_active())
        {
            scene.add_followed(&scene.journeys, bodies.view(slot), 0.0, &mut found);
            pairs.extend(found.drain(..).map(|other| [other, slot]));
            if pairs.len() > scene.limits().pairs {
                break;
            }
        }
        scene.followed_pairs = pairs;
    }

    pub fn map_ids(&mut self, map: IdMapper) {
        let mapped = |(id, mut kept): (Id, Arc<Kept<V>>)| {
            let Kept {
                sighting,
                links,
                partners,
                ..
            } = Arc::make_mut(&mut kept);
            sighting.map_ids(map);
            links
                .iter_mut()
                .chain(partners)
                .for_each(|id| *id = map(*id));
            (map(id), kept)
        };
        self.bodies = self.bodies.drain().map(mapped).collect();
        let mapped = |(&id, sighting): (&Id, &Arc<Sighting<V>>)| {
            let mut sighting = Sighting::clone(sighting);
            sighting.map_ids(map);
            (map(id), Arc::new(sighting))
        };
        self.obstacles = Arc::new(self.obstacles.iter().map(mapped).collect());
    }
}

/// The share of the extra time for which the journey of a `body` lasts. It differs from craft to craft, so that crafts which set
/// out together do not all go stale in one tick.
fn life<V: PredictionVector>(body: BodyView<V>) -> f64 {
    let origin = body
        .course()
        .map_or(body.ball.position, |course| course.origin);
    // The multiplier is that of Fibonacci hashing.
    let hash = (0..V::AXES).fold(0_u32, |hash, axis| {
        (hash.rotate_left(9) ^ origin[axis].to_bits()).wrapping_mul(0x9e37_79b9)
    });
    0.4 + 0.6 * f64::from(hash) / f64::from(u32::MAX)
}

/// The bodies that must be followed anew.
#[derive(Default)]
struct Stale {
    slots: Vec<u32>,
    /// Whether each slot is among those.
    flags: Vec<bool>,
}

impl Stale {
    fn contains(&self, slot: u32) -> bool {
        self.flags.get(slot as usize) == Some(&true)
    }

    /// Adds the body in a `slot`, which then counts as `changed` too.
    fn insert<V: PredictionVector>(&mut self, bodies: &BodyStore<V>, slot: u32, changed: &mut Ids) {
        self.flags.resize(bodies.records().len(), false);
        if !core::mem::replace(&mut self.flags[slot as usize], true) {
            self.slots.push(slot);
            changed.insert(bodies.records()[slot as usize].id, ());
        }
    }
}
