//! How each body really moved since the last tick, which is what near misses are judged by.
//!
//! No clock can tell that: the game may move its bodies in another schedule, or faster than their
//! velocities say. A step that neither a body's velocity nor its previous move can explain is a *jump*, and passes nothing.

use crate::support::id::Id;

use super::record::BodyRecord;
use crate::geometry::{Body, PredictionVector, WideVector, dot};
use crate::index::Changes;
use crate::support::buffers::resize;
use crate::world::settings::USUAL_TICK;

/// A step is at most this many seconds of travel, which is Bevy's longest frame at double speed, or this many ticks if that is more.
const LONGEST_STEP: [f64; 2] = [0.5, 2.0];
/// A move is like the one before if they differ by at most this share of the longer. That allows for uneven frames.
const ALIKE: f64 = 0.6;
/// A move is forgotten after this many seconds at rest, which is Bevy's longest frame. So a rock that the game puts ahead of the
/// player again and again jumps each time.
const LONGEST_REST: f32 = 0.25;
/// A step may stray from the line by this share of its length, as on a sharp curve. It may stray by the
/// radius too, and by the arm that the body swings on, which allows a turn of 60° in a tick.
const STRAY: f64 = 0.25;
/// The broad phase looks back this many steps, so that a slightly longer one does not upset its cache.
const LOOK_BACK_STEPS: f32 = 1.25;
/// How much of the look-back, and of a proxy's padding, is kept on a tick that needs less.
const DECAY: f32 = 0.95;
/// The least padding, as a share of the radius and the step, which rounding never outgrows.
const LEAST_PADDING: f32 = 1.0 / 64.0;

/// Where a body came from.
#[derive(Clone, Copy, Default)]
pub(crate) struct Step<V: PredictionVector> {
    /// In the present world, even if its origin has shifted. `None` for a new body.
    pub from: Option<V::Wide>,
    /// Before the step and after it. For a body that is moved by hand, both are what its move shows.
    pub velocities: [V; 2],
}

/// By slot. All is empty while nothing has a margin.
#[derive(Default)]
pub(super) struct Steps<V: PredictionVector> {
    before: Vec<(Id, Body<V>)>,
    /// `None` for a jump.
    steps: Vec<Option<Step<V>>>,
    /// What each proxy must be widened by, to hold its body's step when it is wound back.
    pub padding: Vec<f32>,
    /// How many seconds to wind the proxies back.
    pub look_back: f32,
    /// For how many seconds a new body is taken to have flown.
    pub first_flight: f64,
    /// The length of a step lately, leaning to the longer ones.
    pub usual_seconds: f64,
    /// How far each is from the entity that carries it. Empty if none is carried.
    pub arms: Vec<f32>,
    /// The latest move of each that has moved lately, be that a step or a jump, and the seconds since.
    pub travels: Vec<(V, f32)>,
    is_altered: Vec<bool>,
}

/// What a tick's steps have in common, if the origin has shifted by some amount.
#[derive(Default)]
struct Summary<V: PredictionVector> {
    known: usize,
    jumps: usize,
    /// The squared speed of the fastest body, and the seconds of travel that its step was.
    fastest: (f64, f64),
    /// That body, as it was and as it is.
    fastest_body: [Body<V>; 2],
    /// The slowest body that jumped, as it was and as it is.
    slowest_jump: Option<[Body<V>; 2]>,
}

impl<V: PredictionVector> Summary<V> {
    /// What the stillest body jumped by, if the whole world may have shifted so: if most have jumped,
    /// or if without that shift the fastest one's step is nearer to a tick's.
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
    pub fn begin(&mut self, records: &[BodyRecord<V>]) {
        self.arms.clear();
        self.before.clear();
        self.before
            .extend(records.iter().map(|record| (record.id, record.ball)));
    }

    /// Takes a body to have been at this `shift` from where it was.
    pub fn recentre(&mut self, slot: usize, shift: V) {
        if let Some((_, ball)) = self.before.get_mut(slot) {
            ball.position = V::narrow(ball.position.widen() + shift.widen());
        }
    }

    pub fn get(&self, slot: u32) -> Option<Step<V>> {
        *self.steps.get(slot as usize)?
    }

    /// Works out every step. `tick` is the clock's. A proxy that has to grow is added to `changes`.
    pub fn finish(&mut self, records: &[BodyRecord<V>], tick: f32, changes: &mut Changes) {
        let (mut shift, clock) = (V::Wide::default(), f64::from(tick));
        resize(&mut self.travels, records.len());
        let mut summary = self.explain(records, shift, clock);
        if let Some(likely) = summary.likely_shift(clock) {
            let shifted = self.explain(records, likely, clock);
            if shifted.jumps < summary.jumps {
                (summary, shift) = (shifted, likely);
            } else {
                summary = self.explain(records, shift, clock);
            }
        }

        // A new body has flown for the whole tick, or for as long as the others are wont to.
        let seconds = summary.fastest.1;
        self.first_flight = seconds.min(self.usual_seconds).max(tick.into());
        self.usual_seconds = seconds.max(f64::from(DECAY) * self.usual_seconds);
        let mut longest = seconds;
        for (slot, record) in records.iter().enumerate() {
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

    /// Fills in the steps of the bodies that were there before.
    fn explain(&mut self, records: &[BodyRecord<V>], shift: V::Wide, tick: f64) -> Summary<V> {
        resize(&mut self.steps, records.len());
        let mut summary = Summary::default();
        let arms = self.arms.iter().chain(core::iter::repeat(&0.0));
        for (((record, &(id, old)), step), (arm, (last_travel, _))) in records
            .iter()
            .zip(&self.before)
            .zip(&mut self.steps)
            .zip(arms.zip(&self.travels))
        {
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
                    || (is_tied() && rank([old, new]) < rank(summary.fastest_body))
                {
                    (summary.fastest, summary.fastest_body) = (flown, [old, new]);
                }
            } else {
                summary.jumps += 1;
                let slowest = summary.slowest_jump;
                if slowest.is_none_or(|slowest| rank([old, new]) < rank(slowest)) {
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

        let rows = records
            .iter()
            .zip(&self.steps)
            .zip(self.padding.iter_mut().zip(&mut self.is_altered));
        for (slot, ((record, step), (padding, is_altered))) in (0..).zip(rows) {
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
                    changes.altered.push(slot);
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

/// Slowest first. Ties go by the other numbers, since the order of the slots differs between apps.
fn rank<V: PredictionVector>([old, new]: [Body<V>; 2]) -> (f32, [[f32; 3]; 4], f32) {
    let vectors = [new.position, old.position, new.velocity, old.velocity];
    let numbers = vectors.map(|vector| vector.to_world().to_array());
    (new.velocity.taxicab(), numbers, new.radius)
}

/// How long a body flew to get to where it is, at its velocity before or after any turn, or between
/// the two. `None` if no such flight explains it.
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
            let seconds = if along > 0.0 { along.min(longest) } else { 0.0 };
            let flown = velocity * seconds;
            let allowed = f64::from(leeway) + rounding(new.position);
            let allowed_squared = allowed * allowed + STRAY * STRAY * length_squared::<V>(flown);
            (length_squared::<V>(travel - flown) <= allowed_squared).then_some(seconds)
        })
}

/// More than rounding can have moved a body that is at this `position`.
#[inline(always)]
fn rounding<V: PredictionVector>(position: V) -> f64 {
    f64::from(position.taxicab() * 4.0 * f32::EPSILON)
}

#[inline(always)]
fn length_squared<V: PredictionVector>(vector: V::Wide) -> f64 {
    dot::<V>(vector, vector)
}
