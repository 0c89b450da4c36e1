//! Decides which impacts really happen, given that some crafts stop or expire. Messages, threats and questions all rely on this.
//!
//! A craft that stops at impact does so at its first impact with something that is still there. The other body may belong to a
//! craft that also stops, so the question recurses through ever earlier impacts. Each answer is remembered.

use core::cmp::Reverse;

use super::pairs;
use super::search::{Scene, Sight};
use super::store::{BodyRecord, BodyView};
use crate::geometry::{Impact, PredictionVector};
use crate::solve::Budget;
use crate::support::completeness::Completeness;
use crate::support::id::{Id, IdMap};
use crate::support::sort::sort_by_key;

/// The search for stops gives up after this many pairs, which is about a tenth of a second.
const MOST_PAIRS: usize = 1_000_000;
/// The search may test this many more pairs for each body, so that it does not give up just because the world is large.
const PAIRS_PER_BODY: usize = 16;

/// What is known of when a craft stops.
#[derive(Clone, Copy)]
enum Stop {
    /// It stops at this time, on an impact of these two bodies.
    At(f32, [Id; 2]),
    /// It does not stop before this time.
    NotBefore(f32),
}

/// One frame of the search for stops, which asks whether `craft` stops before the time `until`.
struct Inquiry<'a, V: PredictionVector> {
    craft: Id,
    until: f32,
    /// The craft's impacts that are still to be decided, latest first. Each has its time, the craft's body and the other body.
    impacts: Vec<(f32, Id, BodyView<'a, V>)>,
}

/// A craft that exists only for one question, such as a probe.
#[derive(Clone, Copy)]
pub(crate) struct Guest<'a, V: PredictionVector> {
    /// The craft's bodies, of which there is at least one.
    pub bodies: &'a [BodyView<'a, V>],
    /// Whether it passes through the real body with this id.
    pub ignores: &'a dyn Fn(Id) -> bool,
}

/// Works out lazily when the crafts of a scene stop, and remembers the answers.
pub(crate) struct Timeline<'a, V: PredictionVector> {
    scene: &'a Scene<V>,
    /// A craft, or a piece of scenery, that is treated as absent.
    left_out: Option<Id>,
    /// The sorted slots of the bodies that stop nothing here, because their paths are still being worked out.
    unknown: Vec<u32>,

    guest: Option<Guest<'a, V>>,
    /// Whether the caller will [admit](Self::admit) every impact within a real craft's horizon, in order. The impacts of a guest
    /// are always admitted.
    has_all_impacts: bool,
    stops: IdMap<Stop>,
    pairs_left: usize,
    budget: Budget,
    /// Whether the work has sufficed. If it ran out, a stop may have been missed.
    pub completeness: Completeness,
}

impl<'a, V: PredictionVector> Timeline<'a, V> {
    /// The timeline of the scene without the craft or the scenery that is `left_out`.
    pub fn new(scene: &'a Scene<V>, left_out: Option<Id>) -> Self {
        Self {
            scene,
            left_out,
            unknown: Vec::new(),

            guest: None,
            has_all_impacts: false,
            stops: IdMap::default(),
            pairs_left: MOST_PAIRS + PAIRS_PER_BODY * scene.bodies.len(),
            budget: Budget::for_question(),
            completeness: Completeness::Whole,
        }
    }

    /// The timeline of a tick whose search was this `complete`. If that search found every impact, then stops within a craft's
    /// horizon need no search of their own.
    pub fn of_tick(scene: &'a Scene<V>, complete: Completeness) -> Self {
        Self {
            has_all_impacts: complete < Completeness::CutOff && !scene.bodies.settings.is_watching,
            ..Self::new(scene, None)
        }
    }

    /// Makes it the timeline for following the bodies in some sorted `slots` through their contacts, which tell what the solid ones stop.
    pub fn for_following(mut self, slots: &[u32]) -> Self {
        let bodies = &self.scene.bodies;
        if bodies.has_stoppers() {
            self.unknown.extend(
                slots
                    .iter()
                    .filter(|&&slot| bodies.view(slot).is_solid_craft()),
            );
        }
        self
    }

    /// Adds a `guest`, which stops and is stopped as any craft is.
    pub fn with_guest(self, guest: Guest<'a, V>) -> Self {
        Self {
            guest: Some(guest),
            ..self
        }
    }

    /// Whether an impact really happens. If it does, it may stop either craft. Impacts must be offered soonest first.
    pub fn admit(&mut self, pair @ [a, b]: [BodyView<V>; 2], impact: &Impact<V>) -> bool {
        let happens = self.both_last(pair, impact.time);
        for [own, other] in [[a, b], [b, a]] {
            if happens && own.is_stopped_by(other, impact.closing_speed) {
                let stop = self
                    .stops
                    .entry(own.craft())
                    .or_insert(Stop::NotBefore(0.0));
                if let Stop::NotBefore(_) = stop {
                    *stop = Stop::At(impact.time, [own.id, other.id]);
                }
            }
        }
        happens
    }

    /// Whether both bodies are still there at a `time` when they meet.
    pub fn both_last(&mut self, [a, b]: [BodyView<V>; 2], time: f32) -> bool {
        self.lasts_to_meet(a, b.id, time) && self.lasts_to_meet(b, a.id, time)
    }

    /// Whether a `body` is still there at the `time` when it meets a `partner`. A craft that the last step has stopped still overlaps
    /// what stopped it, and nothing else.
    fn lasts_to_meet(&mut self, body: BodyView<V>, partner: Id, time: f32) -> bool {
        body.stopper().is_none_or(|stopper| stopper == partner)
            && self.lasts_until(body, Some(partner), time) == time
    }

    /// The time at which a `body` stops or expires, or `until` if that is sooner. A stop that is caused by the body's own impact
    /// with the `partner` does not count.
    #[inline]
    pub fn lasts_until(&mut self, body: BodyView<V>, partner: Option<Id>, until: f32) -> f32 {
        let until = body.lasts_until(until);
        if !body.rules().stops_at_impact {
            return until;
        } else if body.stopper().is_some() {
            return until.min(0.0);
        }
        self.seek(body.craft(), until);
        match self.stops.get(&body.craft()) {
            Some(&Stop::At(time, [own, other])) if (own, Some(other)) != (body.id, partner) => {
                time.min(until)
            }
            _ => until,
        }
    }

    /// The guest, if it is this `craft`.
    fn guest_named(&self, craft: Id) -> Option<Guest<'a, V>> {
        self.guest.filter(|guest| guest.bodies[0].craft() == craft)
    }

    /// Whether it is already known if a `craft` stops before `until`.
    fn is_settled(&self, craft: Id, until: f32) -> bool {
        let sees = |own: BodyView<V>| until <= own.horizon;
        match (self.stops.get(&craft), self.guest_named(craft)) {
            (Some(Stop::At(..)), _) => true,
            (Some(&Stop::NotBefore(time)), _) if until <= time => true,
            _ if until == 0.0 => true,
            (_, Some(guest)) => guest.bodies.iter().copied().all(sees),
            (_, None) => self.has_all_impacts && self.scene.bodies.covered_by(craft).all(sees),
        }
    }

    /// Finds out whether a craft stops before `until`. Each inquiry on the stack is about an earlier time than the one below
    /// it, so the search ends.
    fn seek(&mut self, craft: Id, until: f32) {
        if self.is_settled(craft, until) {
            return;
        }
        let mut stack = vec![self.inquire(craft, until)];
        while let Some(top) = stack.last_mut() {
            let Some(&(time, own, other)) = top.impacts.last() else {
                if let Stop::NotBefore(time) =
                    self.stops.entry(top.craft).or_insert(Stop::NotBefore(0.0))
                {
                    *time = time.max(top.until);
                }
                stack.pop();
                continue;
            };
            if other.rules().stops_at_impact && !self.is_settled(other.craft(), time) {
                let earlier = self.inquire(other.craft(), time);
                stack.push(earlier);
            } else if self.lasts_to_meet(other, own, time) {
                self.stops
                    .insert(top.craft, Stop::At(time, [own, other.id]));
                stack.pop();
            } else {
                top.impacts.pop();
            }
        }
    }

    /// Lists the impacts before `until` that would stop a craft.
    fn inquire(&mut self, craft: Id, until: f32) -> Inquiry<'a, V> {
        let (bodies, as_guest) = (&self.scene.bodies, self.guest_named(craft));
        let (mut impacts, mut slots) = (Vec::new(), Vec::new());
        let members = as_guest.map_or_else(
            || bodies.covered_by(craft).collect(),
            |guest| guest.bodies.to_vec(),
        );
        for own in members
            .into_iter()
            .filter(|own| own.rules().stops_at_impact)
        {
            if self.pairs_left == 0 {
                self.completeness = Completeness::Unresolved;
                break;
            }
            let record = &BodyRecord {
                horizon: until,
                margin: 0.0,
                ..*own
            };
            let own = BodyView { record, ..own };
            self.scene
                .near(own, Sight::Own, 0.0, usize::MAX, &mut slots);
            self.pairs_left = self.pairs_left.saturating_sub(slots.len());
            slots.retain(|slot| self.unknown.binary_search(slot).is_err());
            let is_there = |other: &BodyView<V>| {
                !self
                    .left_out
                    .is_some_and(|host| bodies.crafts.stands_for(host, other.id))
                    && !as_guest.is_some_and(|guest| (guest.ignores)(other.id))
            };
            let real = slots.iter().map(|&slot| bodies.view(slot)).filter(is_there);
            let guest = self
                .guest
                .filter(|guest| as_guest.is_none() && !(guest.ignores)(own.id));
            let guests = guest.map_or(&[][..], |guest| guest.bodies).iter().copied();
            for other in real.chain(guests).filter(|&other| own.pairs_with(other)) {
                match pairs::impacts([own, other], until, &mut self.budget) {
                    Ok(hits) => {
                        let stops = hits.filter(|(impact, _)| {
                            impact.time < until && own.is_stopped_by(other, impact.closing_speed)
                        });
                        impacts.extend(stops.map(|(impact, _)| (impact.time, own.id, other)));
                    }
                    Err(_) => self.completeness = Completeness::Unresolved,
                }
            }
        }
        sort_by_key(&mut impacts, |&(time, own, other)| {
            Reverse((time.to_bits(), bodies.rank(own), bodies.rank(other.id)))
        });
        Inquiry {
            craft,
            until,
            impacts,
        }
    }
}
