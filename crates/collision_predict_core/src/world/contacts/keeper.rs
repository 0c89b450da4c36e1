//! Keeps the journeys of a physics engine's bodies from tick to tick, since they are costly and change little.
//!
//! Each craft is followed somewhat past the horizon. Its journey becomes *stale* when that spare time runs out, when the craft
//! strays from it, when a body that it met has changed, or when an *obstacle* comes into its way. An obstacle is a body that is not
//! followed, and that stands still or is solid in the engine. Only the stale crafts are followed anew, among the paths of the others.

use std::sync::Arc;

use super::kept::{Kept, is_keepable};
use super::roster::{Ids, Roster, Stale};
use super::rousing::{knocked_by_immovables, with_their_heaps};
use super::sighting::Sighting;
use super::stage::Stage;
use super::whole::{Outcome, follow_anew, member_of, simulate};
use crate::geometry::PredictionVector;
use crate::support::id::{Id, IdMap, IdMapper};
use crate::world::search::{Journeys, Scene, Swath};
use crate::world::store::{BodyStore, BodyView};

/// Crafts are followed past the horizon by the first of these shares of it. If most of them kept to their last journeys until those
/// expired, they are followed by the second.
const SPARE: [f32; 2] = [0.25, 0.75];
/// If stale crafts still touch others after this many rounds, all are followed together.
const MOST_ROUNDS: usize = 6;

/// The kept journeys, and the obstacles among which they were worked out. It is empty unless a physics engine moves some craft.
#[derive(Clone, Default)]
pub(crate) struct Keeper<V: PredictionVector> {
    /// The seconds since the first of them was made.
    clock: f64,
    /// The horizon and the limit on contacts that they were made for.
    made_for: Option<(f32, usize)>,
    bodies: IdMap<Arc<Kept<V>>>,
    obstacles: Arc<IdMap<Arc<Sighting<V>>>>,
    /// The bodies that rest in the engine, and whose journeys meet something.
    disturbed: Vec<Id>,
}

fn is_obstacle<V: PredictionVector>(body: BodyView<V>) -> bool {
    !body.kind.is_followed() && (body.rests() || body.store.surfaces.get(body.id).is_some())
}

impl<V: PredictionVector> Keeper<V> {
    /// Gives the followed bodies of a new tick their paths.
    pub fn follow(&mut self, scene: &mut Scene<V>) {
        if scene.bodies.followed().is_empty() && !scene.bodies.has_dormant() {
            return self.drop_journeys(&scene.bodies);
        }
        let mut slots = scene.prepare_to_follow();
        let (bodies, settings) = (&scene.bodies, scene.bodies.settings);
        let mut knocked = match &scene.reach {
            Some(reach) => {
                knocked_by_immovables(scene, reach.near.iter().copied(), bodies.longest_horizon())
            }
            None => knocked_by_immovables(scene, bodies.unkept_slots(), bodies.longest_horizon()),
        };
        let mut views = slots.iter().chain(&knocked).map(|&slot| bodies.view(slot));
        if settings.is_moving || settings.tick == 0.0 || !views.any(is_keepable) {
            self.drop_journeys(bodies);
            return follow_anew(scene, &[slots, knocked].concat());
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

        let (mut stale, mut roster) = (Stale::default(), Roster::default());
        let arrivals = self.review_obstacles(bodies, is_first, &mut stale.changed);
        knocked.extend(
            self.disturbed
                .drain(..)
                .filter_map(|id| Some(bodies.slot(id)? as u32)),
        );
        let (first_roused, roused) = (slots.len(), with_their_heaps(scene, knocked, 0));
        slots.extend(roused.into_iter().filter(|&slot| scene.bodies.rouse(slot)));
        self.review_journeys(&mut scene.bodies, &slots, &mut stale, &mut roster);
        self.withdraw(scene, &mut stale, &mut roster);
        let mut seeds = self.in_the_way(scene, &arrivals);
        for round in 1.. {
            if !seeds.is_empty() {
                seeds
                    .iter()
                    .for_each(|&slot| stale.insert(&scene.bodies, slot));
                self.withdraw(scene, &mut stale, &mut roster);
            }
            if stale.slots.is_empty() {
                break;
            }
            seeds = self.renew(scene, &stale.slots);
            self.enter(
                &mut scene.bodies,
                &core::mem::take(&mut stale).slots,
                &mut roster,
            );
            for slot in with_their_heaps(scene, seeds.clone(), round) {
                scene.bodies.rouse(slot);
                slots.push(slot);
                seeds.push(slot);
            }
            if seeds.is_empty() {
                publish(scene, core::mem::take(&mut roster.swaths));
            } else if round >= MOST_ROUNDS {
                seeds.clone_from(&slots);
            }
        }
        let roused = slots[first_roused..]
            .iter()
            .map(|&slot| scene.bodies.view(slot));
        self.disturbed = roused
            .filter(|body| {
                body.journey()
                    .is_some_and(|journey| !journey.met.is_empty())
            })
            .map(|body| body.id)
            .collect();
        list_pairs(scene, &roster.partners);
    }

    /// Passes a tick on which no journey is kept. The obstacles stay in sight, so that the next craft to wake does not have to read them all.
    fn drop_journeys(&mut self, bodies: &BodyStore<V>) {
        let settings = bodies.settings;
        if self.obstacles.is_empty() || settings.is_moving || settings.tick == 0.0 {
            *self = Self::default();
            return;
        }
        (self.bodies, self.disturbed) = Default::default();
        self.clock += f64::from(settings.tick);
        self.review_obstacles(bodies, false, &mut Ids::default());
    }

    /// Gives the followed bodies of a scene that has been restored the paths that they had.
    pub fn restore(&self, scene: &mut Scene<V>) {
        if scene.bodies.followed().is_empty() && !scene.bodies.has_dormant() {
            return;
        }
        let slots = scene.prepare_to_follow();
        // The bodies that had been roused may bring a craft into reach that was not.
        if slots.is_empty()
            || !slots
                .iter()
                .all(|&slot| self.bodies.contains_key(&scene.bodies.view(slot).id))
        {
            return follow_anew(scene, &slots);
        }
        let mut roster = Roster::default();
        self.enter(&mut scene.bodies, &slots, &mut roster);
        publish(scene, roster.swaths);
    }

    /// Brings the sightings of obstacles up to date, and notes the ids of those that have `changed` or gone. Returns the slots of those
    /// that are not as the journeys expect.
    fn review_obstacles(
        &mut self,
        bodies: &BodyStore<V>,
        is_first: bool,
        changed: &mut Ids,
    ) -> Vec<u32> {
        let mut arrivals = Vec::new();
        changed.extend(bodies.removed.iter().map(|&id| (id, ())));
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
        arrivals
    }

    /// Puts each body in the `slots` on the `roster` if its journey holds, and otherwise among the `stale`. The journeys of all other
    /// bodies are dropped.
    fn review_journeys(
        &mut self,
        bodies: &mut BodyStore<V>,
        slots: &[u32],
        stale: &mut Stale,
        roster: &mut Roster<V>,
    ) {
        let (mut found, mut joined) = (0, Ids::default());
        for &slot in slots {
            let (body, is_watched) = (
                bodies.view(slot),
                bodies.watched().binary_search(&slot).is_ok(),
            );
            let mut kept = self.bodies.get_mut(&body.id);
            found += usize::from(kept.is_some());
            kept.take_if(|kept| !kept.review(body, self.clock, is_watched));
            match kept {
                Some(kept) => roster.enter(bodies, slot, kept, self.clock),
                None => {
                    stale.insert(bodies, slot);
                    let is_alone = member_of(body) == body.id && self.bodies.contains_key(&body.id);
                    joined.extend((!is_alone).then(|| (member_of(body), ())));
                }
            }
        }
        if found < self.bodies.len() {
            let ids: Ids = slots
                .iter()
                .map(|&slot| (bodies.records()[slot as usize].id, ()))
                .collect();
            stale.changed.extend(
                self.bodies
                    .extract_if(|id, _| !ids.contains_key(id))
                    .map(|(id, _)| (id, ())),
            );
        }
        // No journey is linked to a body that has only just joined its craft.
        for &slot in slots.iter().filter(|&&slot| {
            !joined.is_empty() && joined.contains_key(&member_of(bodies.view(slot)))
        }) {
            stale.insert(bodies, slot);
        }
    }

    /// Makes each journey `stale` that depends on a body which has changed, or on which a stale journey depends. Searches then find
    /// only the bodies that are left on the `roster`.
    fn withdraw(&self, scene: &mut Scene<V>, stale: &mut Stale, roster: &mut Roster<V>) {
        let (bodies, mut done) = (&scene.bodies, 0);
        while !stale.changed.is_empty() {
            while let Some(&slot) = stale.slots.get(done) {
                let links = self
                    .bodies
                    .get(&bodies.records()[slot as usize].id)
                    .into_iter()
                    .flat_map(|kept| &kept.links);
                let followed = links
                    .filter(|id| self.bodies.contains_key(*id))
                    .filter_map(|&id| bodies.slot(id));
                followed.for_each(|other| stale.insert(bodies, other as u32));
                done += 1;
            }
            for &(slot, id) in &roster.links {
                if !stale.contains(slot) && stale.changed.contains_key(&id) {
                    stale.insert(bodies, slot);
                }
            }
            if done == stale.slots.len() {
                break;
            }
        }
        roster.strike(stale);
        publish(scene, roster.swaths.clone());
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
                    journeys.until * (1.0 + SPARE[1]),
                    0.0,
                    &mut found,
                ),
            }
            all.extend(found.drain(..).filter(|&slot| {
                bodies.view(slot).is_turned_by(obstacle) || bodies.view(slot).pairs_with(obstacle)
            }));
        }
        all
    }

    /// Follows the `stale` bodies anew. Returns the slots of the other bodies, followed or dormant, that they touched.
    fn renew(&mut self, scene: &mut Scene<V>, stale: &[u32]) -> Vec<u32> {
        let old = |slot: u32| self.bodies.get(&scene.bodies.records()[slot as usize].id);
        let expired = stale
            .iter()
            .filter(|&&slot| old(slot).is_some_and(|kept| kept.has_expired(self.clock)))
            .count();
        let horizon = scene.journeys.until;
        let spare = horizon * SPARE[usize::from(2 * expired > stale.len())];

        let stage = Stage {
            scene,
            layers: [scene.journeys.clone()].into_iter().collect(),
            until: horizon + spare,
        };
        let Outcome {
            journeys,
            mut pairs,
            woken,
            ..
        } = simulate(&stage, stale, (None, None), true, scene.limits().pairs + 1);
        pairs.sort_unstable();
        pairs.dedup();
        let bodies = &scene.bodies;
        let id = |slot: u32| bodies.records()[slot as usize].id;
        // A touch beyond the horizon waits until it comes within it. By then many may be settled at once, as when bodies rain on a pile.
        let (waiting, due): (Vec<_>, Vec<_>) = woken
            .into_iter()
            .partition(|wake| wake.time > f64::from(horizon + bodies.settings.tick));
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
            let mut kept = Kept::new(
                body,
                self.clock,
                [horizon, spare],
                self.bodies.get(&body.id).map(Arc::as_ref),
            );
            kept.partners = offered.map(|pair| id(pair[1])).chain(met.clone()).collect();
            kept.partners.sort_unstable();
            kept.partners.dedup();
            let buried_in = body
                .journey()
                .into_iter()
                .flat_map(|journey| &journey.buried_in)
                .copied();
            kept.links = met
                .chain(buried_in)
                .chain(fellows.map(|it| it.1).filter(|&it| it != body.id))
                .collect();
            self.bodies.insert(body.id, Arc::new(kept));
        }
        for wake in waiting {
            if let Some(kept) = wake.by.and_then(|slot| self.bodies.get_mut(&id(slot))) {
                Arc::make_mut(kept)
                    .expire_by(self.clock + wake.time - f64::from(horizon + bodies.settings.tick));
            }
        }
        drop(stage);
        scene.followed_anew += stale.len() as u64;
        due.iter().map(|wake| wake.slot).collect()
    }

    /// Puts the bodies in some `slots` on the `roster`.
    fn enter(&self, bodies: &mut BodyStore<V>, slots: &[u32], roster: &mut Roster<V>) {
        for &slot in slots {
            if let Some(kept) = self.bodies.get(&bodies.records()[slot as usize].id) {
                roster.enter(bodies, slot, kept, self.clock);
            }
        }
    }

    pub fn map_ids(&mut self, map: IdMapper) {
        let mapped = |(id, mut kept): (Id, Arc<Kept<V>>)| {
            Arc::make_mut(&mut kept).map_ids(map);
            (map(id), kept)
        };
        self.bodies = self.bodies.drain().map(mapped).collect();
        self.disturbed.iter_mut().for_each(|id| *id = map(*id));
        let mapped = |(&id, sighting): (&Id, &Arc<Sighting<V>>)| {
            let mut sighting = Sighting::clone(sighting);
            sighting.map_ids(map);
            (map(id), Arc::new(sighting))
        };
        self.obstacles = Arc::new(self.obstacles.iter().map(mapped).collect());
    }
}

/// Lets searches find the bodies that have these `swaths`.
fn publish<V: PredictionVector>(scene: &mut Scene<V>, swaths: Vec<(u32, Swath)>) {
    scene.journeys = Arc::new(Journeys::in_store(scene.bodies.longest_horizon(), swaths));
}

/// Lists the pairs that may have a prediction. A followed body's are with its `partners`. The bodies that are neither followed nor
/// obstacles must search for theirs.
fn list_pairs<V: PredictionVector>(scene: &mut Scene<V>, partners: &[(u32, Id)]) {
    let (bodies, mut found) = (&scene.bodies, Vec::new());
    let pairs = partners
        .iter()
        .filter_map(|&(slot, id)| Some([slot, bodies.slot(id)? as u32]));
    let mut pairs: Vec<_> = pairs
        .filter(|pair| scene.reach.is_none() || !bodies.view(pair[1]).awaits_journey())
        .collect();
    let is_loose =
        |&slot: &u32| !bodies.kind(slot).is_followed() && !is_obstacle(bodies.view(slot));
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
