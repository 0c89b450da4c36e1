//! How each body really moved since the last tick, which is what near misses are judged by.
//!
//! The clock cannot tell how far a body moved, because the game may move its bodies in another schedule, or faster than their
//! velocities say. A move that neither a body's velocity nor its previous move can explain is a *jump*. A jump is taken to be a
//! teleport, and makes no near miss.

use core::ops::Range;

use crate::support::id::Id;

use super::kind::Kinds;
use super::record::BodyRecord;
use crate::geometry::{Body, PredictionVector, WideVector, Wrap, dot};
use crate::index::Changes;
use crate::support::buffers::resize;
use crate::world::settings::USUAL_TICK;

/// The most travel that counts as a step, in seconds and in ticks. The larger applies. The first is Bevy's longest
/// frame at double speed.
const LONGEST_STEP: [f64; 2] = [0.5, 2.0];
/// A move is like the one before if they differ by at most this fraction of the longer one. That allows for uneven frames.
const ALIKE: f64 = 0.6;
/// A move is forgotten after this many seconds at rest, which is Bevy's longest frame. So if the game puts a rock ahead of the
/// player again and again, each of those moves counts as a jump.
const LONGEST_REST: f32 = 0.25;
/// A step may stray from straight flight by this fraction of its length, as it does on a sharp curve. It may also stray by the
/// body's radius, and by the length of the arm that the body swings on, which allows a turn of 60° in a tick.
const STRAY: f64 = 0.25;
/// The broad phase looks back this many steps, so that a slightly longer step does not invalidate its cache.
const LOOK_BACK_STEPS: f32 = 1.25;
/// How much of the look-back, and of a proxy's padding, is kept on a tick that needs less.
const DECAY: f32 = 0.95;
/// The least padding, as a fraction of the radius plus the step. Rounding errors never exceed it.
const LEAST_PADDING: f32 = 1.0 / 64.0;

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
    /// Each body's step, or `None` if it jumped.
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
    /// Each body's latest move, whether that was a step or a jump, and the seconds since then. Old moves are reset to zero.
    pub travels: Vec<(V, f32)>,
    /// Scratch space for whether each slot is already listed as altered.
    is_altered: Vec<bool>,
    /// The runs of slots that this tick works on. A kept body has stood still for some time, and its step stays as it is.
    runs: Vec<Range<usize>>,
    /// Whether the last tick tried a shift of the origin, which changes the steps of kept bodies too.
    has_tried_shift: bool,
}

/// Statistics of a tick's steps, under one guess at how far the world's origin has shifted.
#[derive(Default)]
struct Summary<V: PredictionVector> {
    /// How many bodies were there on the last tick too, and how many of those jumped.
    known: usize,
    jumps: usize,
    /// The squared speed of the fastest body that did not jump, and how many seconds of travel its step amounts to.
    fastest: (f64, f64),
    /// That fastest body, on the last tick and now.
    fastest_body: [Body<V>; 2],
    /// The slowest body that jumped, on the last tick and now.
    slowest_jump: Option<[Body<V>; 2]>,
}

impl<V: PredictionVector> Summary<V> {
    /// Guesses that the world's origin has shifted by as much as the slowest jumper jumped. Returns that shift if most bodies
    /// have jumped, or if allowing for it brings the fastest body's step nearer to the length of a `tick`.
    fn likely_shift(&self, tick: f64) -> Option<V::Wide> {
        let [old, new] = self.slowest_jump?;
        let shift = new.position.widen() - old.position.widen() - new.velocity.widen() * tick;
        let [old, new] = self.fastest_body;
        let seconds = seconds_flown(
            old.position.widen() + shift,
            old.velocity,
            &new,
            new.radius,
            tick,
        );
        let is_nearer = |seconds: f64| (seconds - tick).abs() < (self.fastest.1 - tick).abs();
        (2 * self.jumps > self.known || seconds.is_some_and(is_nearer)).then_some(shift)
    }
}

impl<V: PredictionVector> Steps<V> {
    /// Remembers the bodies as they are before a tick.
    pub fn begin(&mut self, records: &[BodyRecord<V>], kinds: &Kinds) {
        self.arms.clear();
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
    pub fn refine(&mut self, slot: usize, from: V::Wide) {
        if let Some(step) = &mut self.steps[slot] {
            step.from = Some(from);
        }
    }

    /// Whether a `record` has stood still for so long that further ticks would change nothing here.
    pub fn has_settled(&self, slot: usize, record: &BodyRecord<V>) -> bool {
        let is_still = |step: Step<V>| {
            step.from == Some(record.ball.position.widen()) && step.velocities == [V::default(); 2]
        };
        self.before(slot, record.id) == Some(record.ball)
            && self.get(slot as u32).is_some_and(is_still)
            && self.travels[slot].0 == V::default()
    }

    /// Moves a body's last position by `shift`, so that a change of its shape's centre does not count as movement.
    pub fn recentre(&mut self, slot: usize, shift: V) {
        self.shift(slot, shift.widen());
    }

    pub fn get(&self, slot: u32) -> Option<Step<V>> {
        *self.steps.get(slot as usize)?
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
        self.runs.clear();
        match core::mem::take(&mut self.has_tried_shift) {
            true => self.runs.push(0..records.len()),
            false => self.runs.extend(kinds.unkept_runs(records.len())),
        }
        let mut summary = self.explain(records, shift, clock);
        if let Some(likely) = summary.likely_shift(clock) {
            (self.runs, self.has_tried_shift) = (Vec::from_iter(Some(0..records.len())), true);
            let shifted = self.explain(records, likely, clock);
            if shifted.jumps < summary.jumps {
                (summary, shift) = (shifted, likely);
            } else {
                summary = self.explain(records, shift, clock);
            }
        }

        // A new body is taken to have flown for the whole tick, or for as long as the other bodies usually do if that is longer.
        let seconds = summary.fastest.1;
        self.first_flight = seconds.min(self.usual_seconds).max(tick.into());
        self.usual_seconds = seconds.max(f64::from(DECAY) * self.usual_seconds);
        let mut longest = seconds;
        for (slot, record) in slots(&self.runs, records) {
            let Body {
                position, velocity, ..
            } = record.ball;
            match self.before.get(slot).filter(|(id, _)| *id == record.id) {
                Some((_, old)) => {
                    let travel = position.widen() - old.position.widen() - shift;
                    let (last, rest) = self.travels[slot];
                    self.travels[slot] = if travel.taxicab() > rounding(position) {
                        (V::narrow(travel), 0.0)
                    } else if rest < LONGEST_REST {
                        (last, rest + tick.max(USUAL_TICK as f32))
                    } else {
                        Default::default()
                    };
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
        self.pad(records, seconds, changes);
    }

    /// Fills in the steps of the bodies that were there on the last tick, assuming that the world has moved by `shift`.
    fn explain(&mut self, records: &[BodyRecord<V>], shift: V::Wide, tick: f64) -> Summary<V> {
        resize(&mut self.steps, records.len());
        let mut summary = Summary {
            known: records.len() - self.runs.iter().map(Range::len).sum::<usize>(),
            ..Summary::default()
        };
        for (slot, record) in slots(&self.runs, records) {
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
            let flown = seconds_flown(from, old.velocity, &new, new.radius + arm, tick);
            let is_by_hand = match flown {
                Some(_) => {
                    [old.velocity, new.velocity] == [V::default(); 2]
                        && travel.taxicab() > rounding(new.position)
                }
                None => {
                    (travel - last_travel).length()
                        <= ALIKE * travel.length().max(last_travel.length())
                }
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
            summary.known += 1;
            if let Some(seconds) = seconds {
                let flown = (length_squared::<V>(new.velocity.widen()), seconds);
                let is_tied = || flown == summary.fastest && flown.0 > 0.0;
                if flown > summary.fastest
                    || (is_tied()
                        && slowest_first([old, new]) < slowest_first(summary.fastest_body))
                {
                    (summary.fastest, summary.fastest_body) = (flown, [old, new]);
                }
            } else {
                summary.jumps += 1;
                let slowest = summary.slowest_jump;
                if slowest.is_none_or(|slowest| slowest_first([old, new]) < slowest_first(slowest))
                {
                    summary.slowest_jump = Some([old, new]);
                }
            }
        }
        summary
    }

    /// Widens each proxy by how far its step is from `seconds` of straight flight. The cache can
    /// ignore a proxy that shrinks, so only growth counts as a change.
    fn pad(&mut self, records: &[BodyRecord<V>], seconds: f64, changes: &mut Changes) {
        resize(&mut self.padding, records.len());
        self.is_altered.clear();
        resize(&mut self.is_altered, records.len());
        changes
            .altered
            .iter()
            .for_each(|&slot| self.is_altered[slot as usize] = true);

        for (slot, record) in slots(&self.runs, records) {
            let (step, padding, is_altered) = (
                self.steps[slot],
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
                + position.taxicab() * 4.0 * f32::EPSILON;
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

/// Each slot in some `runs`, with its record.
#[inline(always)]
fn slots<'a, V: PredictionVector>(
    runs: &'a [Range<usize>],
    records: &'a [BodyRecord<V>],
) -> impl Iterator<Item = (usize, &'a BodyRecord<V>)> {
    runs.iter()
        .flat_map(|run| run.clone().zip(&records[run.clone()]))
}

/// A sort key that puts the slowest body first. Ties are broken by the bodies' numbers, since the order of slots
/// varies between apps.
fn slowest_first<V: PredictionVector>([old, new]: [Body<V>; 2]) -> (f32, [[f32; 3]; 4], f32) {
    let vectors = [new.position, old.position, new.velocity, old.velocity];
    let numbers = vectors.map(|vector| vector.to_world().to_array());
    (new.velocity.taxicab(), numbers, new.radius)
}

/// For how many seconds a body must have flown to get to where it is. Its new velocity is tried, then its old one, and then their
/// mean. Returns `None` if none of them explains the move.
#[inline]
fn seconds_flown<V: PredictionVector>(
    from: V::Wide,
    old_velocity: V,
    new: &Body<V>,
    leeway: f32,
    tick: f64,
) -> Option<f64> {
    let travel = new.position.widen() - from;
    let longest = LONGEST_STEP[0].max(LONGEST_STEP[1] * tick);
    let (before, after) = (old_velocity.widen(), new.velocity.widen());
    [after, before, (before + after) * 0.5]
        .into_iter()
        .find_map(|velocity| {
            let along = dot::<V>(travel, velocity) / length_squared::<V>(velocity);
            // Far from the origin, a position may be rounded by more than a tick's travel.
            let is_one_tick = (along - tick).abs() * velocity.largest() <= rounding(new.position);
            let seconds = match along > 0.0 {
                _ if is_one_tick => tick,
                true => along.min(longest),
                false => 0.0,
            };
            let flown = velocity * seconds;
            let allowed = f64::from(leeway) + rounding(new.position);
            let allowed_squared = allowed * allowed + STRAY * STRAY * length_squared::<V>(flown);
            (length_squared::<V>(travel - flown) <= allowed_squared).then_some(seconds)
        })
}

/// An upper bound on how far rounding can have moved a body that is at this `position`.
#[inline(always)]
fn rounding<V: PredictionVector>(position: V) -> f64 {
    f64::from(position.taxicab() * 4.0 * f32::EPSILON)
}

#[inline(always)]
fn length_squared<V: PredictionVector>(vector: V::Wide) -> f64 {
    dot::<V>(vector, vector)
}
