//! How each body really moved since the last tick, which is what near misses are judged by.
//!
//! The clock cannot tell how far a body moved, because the game may move its bodies in another schedule, or faster than their
//! velocities say. A move that neither a body's velocity nor its previous move can explain is a *jump*. A jump is taken to be a
//! teleport, and makes no near miss.
//!
//! Most bodies are *steady*: they have moved by exactly one tick of their velocity. One quick pass finds those, and their steps are worked
//! out only when asked for. So a single margin costs the other bodies little.

use bevy_platform::collections::HashSet;

use crate::support::id::Id;

use super::jumps::{Summary, rounding, seconds_flown};
use super::kind::Kinds;
use super::record::BodyRecord;
use crate::geometry::{Body, PredictionVector, WideVector, Wrap};
use crate::index::Changes;
use crate::support::buffers::resize;
use crate::world::settings::USUAL_TICK;

/// A move is like the one before if they differ by at most this fraction of the longer one. That allows for uneven frames.
const ALIKE: f64 = 0.6;
/// A move is forgotten after this many seconds at rest, which is Bevy's longest frame. So if the game puts a rock ahead of the
/// player again and again, each of those moves counts as a jump.
const LONGEST_REST: f32 = 0.25;
/// The broad phase looks back this many steps, so that a slightly longer step does not invalidate its cache.
const LOOK_BACK_STEPS: f32 = 1.25;
/// How much of the look-back, and of a proxy's padding, is kept on a tick that needs less.
const DECAY: f32 = 0.95;
/// The least padding, as a fraction of the radius plus the step. Rounding errors never exceed it.
const LEAST_PADDING: f32 = 1.0 / 64.0;
/// The padding of a steady body is left alone while it is below this many times the least.
const ROOMIEST_PADDING: f32 = 4.0;

/// Where a body came from.
#[derive(Clone, Copy, Default)]
pub(crate) struct Step<V: PredictionVector> {
    /// The body's last position, corrected for any shift of the world's origin. It is `None` for a new body.
    pub from: Option<V::Wide>,
    /// The velocity before the step and after it. If the game moves the body by setting its position, both are
    /// derived from the move.
    pub velocities: [V; 2],
}

/// The last step of the body in each slot. All the lists are empty unless the settings ask for steps to be tracked.
#[derive(Default)]
pub(super) struct Steps<V: PredictionVector> {
    /// Each body as it was on the last tick.
    before: Vec<(Id, Body<V>)>,
    /// Exactly where each precise body was then. The list is used up by each tick.
    pub precise: Vec<(Id, V::Wide)>,
    /// Whether each body is steady.
    is_steady: Vec<bool>,
    /// The step of each body that is not steady, or `None` if it jumped.
    steps: Vec<Option<Step<V>>>,
    /// How much each proxy must be widened, so that it contains its body's step when it is wound back.
    pub padding: Vec<f32>,
    /// How many seconds to wind the proxies back.
    pub look_back: f32,
    /// For how many seconds a new body is taken to have flown.
    pub first_flight: f64,
    /// The recent length of a step in seconds. It rises at once and decays slowly.
    pub usual_seconds: f64,
    /// Each body's distance from the pivot that it may swing about. The list is empty if no body has one.
    pub arms: Vec<f32>,
    /// The bodies that have joined a craft since the last tick.
    pub joined: HashSet<Id>,
    /// Each body's latest move, whether that was a step or a jump, and the seconds since then. Old moves are reset to zero.
    pub travels: Vec<(V, f32)>,
    /// Scratch space for whether each slot is already listed as altered.
    is_altered: Vec<bool>,
    /// The slots that are not steady on this tick. Long runs of kept bodies are skipped, since their steps stay as they are.
    unsteady: Vec<u32>,
    /// The slots whose padding may have to change on this tick.
    to_pad: Vec<u32>,
    /// Whether the last tick tried a shift of the origin, which changes the steps of kept bodies too.
    has_tried_shift: bool,
}

impl<V: PredictionVector> Steps<V> {
    /// Remembers the bodies as they are before a tick.
    pub fn begin(&mut self, records: &[BodyRecord<V>], kinds: &Kinds) {
        self.arms.clear();
        self.joined = HashSet::new();
        self.before
            .resize(records.len(), (Id::NONE, Body::default()));
        for run in kinds.unkept_runs(records.len()) {
            for (before, record) in self.before[run.clone()].iter_mut().zip(&records[run]) {
                *before = (record.id, record.ball);
            }
        }
    }

    /// Has the last positions count from an origin that has moved `by` this much.
    pub fn move_origin(&mut self, by: V::Wide) {
        if by != V::Wide::default() {
            (0..self.before.len()).for_each(|slot| self.shift(slot, -by));
            self.precise
                .iter_mut()
                .for_each(|(_, from)| *from = *from - by);
            self.has_tried_shift = true;
        }
    }

    /// Takes each body to have come from the nearest image of its last position, so that a `wrap` is a step.
    pub fn unwrap(&mut self, records: &[BodyRecord<V>], wrap: &Wrap) {
        for (slot, record) in
            records
                .iter()
                .enumerate()
                .take(if wrap.is_on() { self.before.len() } else { 0 })
        {
            self.shift(
                slot,
                wrap.lap(record.ball.position.widen() - self.before[slot].1.position.widen()),
            );
        }
    }

    fn shift(&mut self, slot: usize, by: V::Wide) {
        if let Some((_, ball)) = self.before.get_mut(slot) {
            ball.position = V::narrow(ball.position.widen() + by);
        }
    }

    /// Says exactly where the body in a `slot` came `from`, unless it jumped.
    pub fn refine(&mut self, slot: usize, record: &BodyRecord<V>, from: V::Wide) {
        self.steps[slot] = self.get(slot, record).map(|step| Step {
            from: Some(from),
            ..step
        });
        self.is_steady[slot] = false;
    }

    /// Whether a `record` has stood still for so long that further ticks would change nothing here.
    pub fn has_settled(&self, slot: usize, record: &BodyRecord<V>) -> bool {
        let is_still = |step: Step<V>| {
            step.from == Some(record.ball.position.widen()) && step.velocities == [V::default(); 2]
        };
        self.before(slot, record.id) == Some(record.ball)
            && self.get(slot, record).is_some_and(is_still)
            && self.travels[slot].0 == V::default()
    }

    /// Moves a body's last position by `shift`, so that a change of its shape's centre does not count as movement.
    pub fn recentre(&mut self, slot: usize, shift: V) {
        self.shift(slot, shift.widen());
    }

    /// The step of the body in a `slot`, which has this `record`. It is `None` if the body jumped.
    pub fn get(&self, slot: usize, record: &BodyRecord<V>) -> Option<Step<V>> {
        if !*self.is_steady.get(slot)? {
            return self.steps[slot];
        }
        let old = self.before[slot].1;
        Some(Step {
            from: Some(old.position.widen()),
            velocities: [old.velocity, record.ball.velocity],
        })
    }

    /// The body with this `id` as it was on the last tick, whether or not it has jumped since. `None` if it is new.
    pub fn before(&self, slot: usize, id: Id) -> Option<Body<V>> {
        self.before
            .get(slot)
            .filter(|before| before.0 == id)
            .map(|before| before.1)
    }

    /// Works out every body's step. `tick` is the seconds that the clock measured. Each proxy that has to grow is
    /// added to `changes`.
    pub fn finish(
        &mut self,
        (records, kinds): (&[BodyRecord<V>], &Kinds),
        tick: f32,
        changes: &mut Changes,
    ) {
        let (mut shift, clock) = (V::Wide::default(), f64::from(tick));
        resize(&mut self.travels, records.len());
        resize(&mut self.steps, records.len());
        resize(&mut self.is_steady, records.len());
        resize(&mut self.padding, records.len());
        let mut summary = Summary::default();
        self.unsteady.clear();
        self.to_pad.clear();
        let (every_slot, mut skipped) = (0..records.len(), records.len());
        let runs: Vec<_> = match core::mem::take(&mut self.has_tried_shift) {
            true => vec![every_slot.clone()],
            false => kinds.unkept_runs(records.len()).collect(),
        };
        for run in &runs {
            skipped -= run.len();
            self.find_steady(run.start, &records[run.clone()], tick, &mut summary);
        }
        summary.known += skipped;
        self.explain(records, shift, clock, &mut summary);
        if let Some(likely) = summary.likely_shift(clock) {
            (self.unsteady, self.has_tried_shift) =
                (every_slot.map(|slot| slot as u32).collect(), true);
            self.is_steady.fill(false);
            self.to_pad.clear();
            let mut shifted = Summary::default();
            self.explain(records, likely, clock, &mut shifted);
            if shifted.jumps < summary.jumps {
                (summary, shift) = (shifted, likely);
            } else {
                self.explain(records, shift, clock, &mut Summary::default());
            }
        }

        // A new body is taken to have flown for the whole tick, or for as long as the other bodies usually do if that is longer.
        let seconds = summary.fastest.1;
        self.first_flight = seconds.min(self.usual_seconds).max(tick.into());
        self.usual_seconds = seconds.max(f64::from(DECAY) * self.usual_seconds);
        let mut longest = seconds;
        for (slot, record) in with_records(&self.unsteady, records) {
            let Body {
                position, velocity, ..
            } = record.ball;
            match self.before.get(slot).filter(|(id, _)| *id == record.id) {
                Some((_, old)) => {
                    let travel = position.widen() - old.position.widen() - shift;
                    note_travel(&mut self.travels[slot], V::narrow(travel), position, tick);
                }
                None => {
                    longest = seconds.max(self.first_flight);
                    self.steps[slot] = Some(Step {
                        from: None,
                        velocities: [velocity; 2],
                    });
                    self.travels[slot] = Default::default();
                }
            }
        }
        self.look_back = (LOOK_BACK_STEPS * longest as f32).max(DECAY * self.look_back);
        if seconds == clock || self.has_tried_shift {
            self.to_pad.extend(&self.unsteady);
        } else {
            // The proxies are wound back by another time than the one that steady bodies have flown.
            self.to_pad.clear();
            self.to_pad
                .extend(runs.into_iter().flatten().map(|slot| slot as u32));
        }
        self.pad(records, seconds, changes);
    }

    /// Deals with the steady bodies among the `records`, which start at slot `first`, and lists the others.
    fn find_steady(
        &mut self,
        first: usize,
        records: &[BodyRecord<V>],
        tick: f32,
        summary: &mut Summary<V>,
    ) {
        let before = self.before.get(first..).unwrap_or_default();
        let len = records.len().min(before.len());
        let (travels, paddings) = (
            &mut self.travels[first..][..len],
            &self.padding[first..][..len],
        );
        let is_steady = &mut self.is_steady[first..][..records.len()];
        is_steady.fill(true);
        for (index, (record, (id, old))) in records.iter().zip(before).enumerate() {
            let new = &record.ball;
            let (travel, rounding) = (new.position - old.position, rounding(new.position));
            if !((travel - new.velocity * tick).taxicab() <= rounding / 2.0
                && *id == record.id
                && *id != Id::NONE)
            {
                is_steady[index] = false;
                self.unsteady.push((first + index) as u32);
                continue;
            }
            summary.add_step([old, new], tick.into());
            note_travel(&mut travels[index], travel, new.position, tick);
            // A steady body is within half of `rounding` of straight flight, so this is padding enough. It is less than `pad` ever gives.
            let least = rounding + travel.taxicab() * (LEAST_PADDING / 2.0);
            if !(least..=ROOMIEST_PADDING * (least + new.radius * LEAST_PADDING))
                .contains(&paddings[index])
            {
                self.to_pad.push((first + index) as u32);
            }
        }
        is_steady[len..].fill(false);
        self.unsteady
            .extend((first + len) as u32..(first + records.len()) as u32);
    }

    /// Fills in the steps of the unsteady bodies that were there on the last tick, assuming that the world has moved by `shift`.
    fn explain(
        &mut self,
        records: &[BodyRecord<V>],
        shift: V::Wide,
        tick: f64,
        summary: &mut Summary<V>,
    ) {
        for (slot, record) in with_records(&self.unsteady, records) {
            let Some(&(id, old)) = self.before.get(slot) else {
                continue;
            };
            let (step, arm, last_travel) = (
                &mut self.steps[slot],
                self.arms.get(slot).unwrap_or(&0.0),
                self.travels[slot].0,
            );
            if record.id != id || id == Id::NONE {
                continue;
            }
            let (new, from) = (record.ball, old.position.widen() + shift);
            let (travel, last_travel) = (new.position.widen() - from, last_travel.widen());
            let flown = seconds_flown(from, old.velocity, &new, new.radius + arm, tick).filter(
                |&seconds| {
                    seconds <= f64::from(LOOK_BACK_STEPS) * tick.max(self.usual_seconds)
                        || !self.joined.contains(&id)
                },
            );
            let is_alike = || {
                (travel - last_travel).length() <= ALIKE * travel.length().max(last_travel.length())
            };
            let is_by_hand = match flown {
                Some(_) if travel.taxicab() <= rounding(new.position).into() => false,
                Some(_) if [old.velocity, new.velocity] == [V::default(); 2] => true,
                // The game may be swinging a limb, whose move its craft's velocity says little of.
                Some(seconds) => {
                    let flight = new.velocity.widen() * seconds;
                    *arm > 0.0 && (travel - flight).length() > flight.length() && is_alike()
                }
                None => is_alike(),
            };
            let velocities = match is_by_hand {
                true => [V::narrow(travel / if tick > 0.0 { tick } else { USUAL_TICK }); 2],
                false => [old.velocity, new.velocity],
            };
            let seconds = flown.or(is_by_hand.then_some(0.0));
            *step = seconds.map(|_| Step {
                from: Some(from),
                velocities,
            });
            match seconds {
                Some(seconds) => summary.add_step([&old, &new], seconds),
                None => summary.add_jump([old, new]),
            }
        }
    }

    /// Widens each proxy by how far its step is from `seconds` of straight flight. The cache can
    /// ignore a proxy that shrinks, so only growth counts as a change.
    fn pad(&mut self, records: &[BodyRecord<V>], seconds: f64, changes: &mut Changes) {
        self.is_altered.clear();
        resize(&mut self.is_altered, records.len());
        changes
            .altered
            .iter()
            .for_each(|&slot| self.is_altered[slot as usize] = true);

        for (slot, record) in with_records(&self.to_pad, records) {
            let (step, padding, is_altered) = (
                self.get(slot, record),
                &mut self.padding[slot],
                &mut self.is_altered[slot],
            );
            let Body {
                position,
                velocity,
                radius,
            } = record.ball;
            let straight = position.widen() - velocity.widen() * seconds;
            let from = step.and_then(|step| step.from);
            let needed = from.map_or(0.0, |from| V::narrow(from - straight).taxicab());
            let least = (radius + velocity.taxicab() * self.look_back) * LEAST_PADDING
                + 2.0 * rounding(position);
            let ample = (2.0 * needed + least).min(f32::MAX);
            if *is_altered || 1.01 * needed > *padding {
                *padding = ample;
                if !core::mem::replace(is_altered, true) {
                    changes.altered.push(slot as u32);
                }
            } else {
                *padding = padding.min(ample.max(DECAY * *padding));
            }
        }
        changes
            .escaped
            .retain(|&slot| !self.is_altered[slot as usize]);
    }
}

/// Each of some `slots`, with its record.
#[inline(always)]
fn with_records<'a, V: PredictionVector>(
    slots: &'a [u32],
    records: &'a [BodyRecord<V>],
) -> impl Iterator<Item = (usize, &'a BodyRecord<V>)> {
    slots
        .iter()
        .map(|&slot| (slot as usize, &records[slot as usize]))
}

/// Updates a body's `latest` move and the seconds since then, after a `tick` with this `travel` to a `position`.
#[inline(always)]
fn note_travel<V: PredictionVector>(latest: &mut (V, f32), travel: V, position: V, tick: f32) {
    if travel.taxicab() > rounding(position) {
        *latest = (travel, 0.0);
    } else if latest.1 < LONGEST_REST {
        latest.1 += tick.max(USUAL_TICK as f32);
    } else {
        *latest = Default::default();
    }
}
