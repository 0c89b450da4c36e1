//! Learns the integration step in which the game moves each of its crafts, by watching them from tick to tick.

use core::cmp::Ordering;

use super::course::Course;
use super::damping_fit::DampedMove;
use super::euler::EulerStep;
use super::step_fit::{Observation, StepFit};
use crate::geometry::PredictionVector;
use crate::support::id::{Id, IdMap, IdMapper};
use crate::support::sort::sort_by;

/// While frames are uneven, a step's learned length moves this fraction of the way to each new measurement.
const BLEND: f32 = 1.0 / 8.0;
/// A measurement costs more than a prediction does. So if there are more crafts than this, they take turns to be measured.
const MEASURED_PER_TICK: usize = 256;
/// Even in the largest crowd, a craft waits only this many ticks for its turn on average.
const LONGEST_WAIT: usize = 16;
/// A craft whose step is not known yet is measured on every tick, until this many of its moves in a row have been unexplained.
const TRIES_WHEN_NEW: u8 = 8;

/// The integration step of each craft that the game moves under forces.
#[derive(Clone, Default)]
pub struct LearnedSteps<V: PredictionVector> {
    crafts: IdMap<Learned<V>>,
    /// The median step of the crafts that may collide, on the last tick that measured any. New crafts and probes use it.
    pub usual: EulerStep,
    /// How many ticks a craft waits on average before it is measured again. It is zero just after the usual step has changed.
    wait: u32,
    /// The length of the usual step when it last changed by enough to reset `wait`.
    settled: f32,
    /// Flips on each tick, which tells the crafts that this tick has seen from those that have gone.
    parity: bool,
}

/// A craft that the game moves, on this tick.
pub struct Observed<V: PredictionVector> {
    /// The craft's id.
    pub id: Id,
    /// Where it is and how it moves.
    pub sighting: Observation<V>,
    /// Its linear drag.
    pub drag: f32,
    /// Whether it has a body that can hit anything. Cosmetic particles, which only one network peer may have, must
    /// not affect the usual step.
    pub may_collide: bool,
}

/// What is known of one craft.
#[derive(Clone, Copy)]
struct Learned<V: PredictionVector> {
    sighting: Observation<V>,
    /// The craft's step and the latest measurement of that step's length, or `None` until it has been measured.
    measured: Option<(EulerStep, f32)>,
    /// On how many ticks in a row no known way to damp has explained its move.
    misfits: u8,
    /// The ticks until it is measured again.
    wait: u8,
    /// The parity of the last tick that saw the craft.
    parity: bool,
}

impl<V: PredictionVector> LearnedSteps<V> {
    /// Whether no craft is being watched.
    pub fn is_empty(&self) -> bool {
        self.crafts.is_empty()
    }

    /// The step of the craft on this `course`, or `None` if that craft is not being watched.
    #[inline(always)]
    pub fn step_of(&self, course: &Course<V>) -> Option<EulerStep> {
        let step = self.crafts.get(&course.craft)?.step_or(self.usual);
        Some(course.usable_step(step))
    }

    /// Measures the `crafts` of one tick that lasted `tick` seconds, and forgets all other crafts.
    pub fn update(&mut self, crafts: impl Iterator<Item = Observed<V>>, tick: f32) {
        let (mut measured, mut seen, mut colliding) = (Vec::new(), 0, 0);
        self.parity ^= true;
        crafts.for_each(|craft| {
            let learned = self.crafts.entry(craft.id).or_insert(Learned {
                sighting: craft.sighting,
                measured: None,
                misfits: 0,
                wait: 0,
                parity: self.parity,
            });
            if learned.wait > 0 && self.wait > 0 {
                learned.wait -= 1;
            } else {
                let step = learned.measure(&craft, tick, self.usual);
                let step = step.filter(|_| craft.may_collide);
                measured.extend(step.map(|step| (step, craft.drag > 0.0)));
                // The low bits of the position act as a random number that spreads out the turns, and is the same on every peer.
                let wait = (craft.sighting.position[0] as f32).to_bits() % (2 * self.wait + 1);
                let is_new = learned.measured.is_none() && learned.misfits < TRIES_WHEN_NEW;
                learned.wait = if is_new { 0 } else { wait as u8 };
            }
            (learned.sighting, learned.parity) = (craft.sighting, self.parity);
            seen += 1;
            colliding += usize::from(craft.may_collide);
        });
        if seen < self.crafts.len() {
            self.crafts.retain(|_, it| it.parity == self.parity);
            self.crafts.shrink_to(4 * seen);
        }
        let seconds = measured.iter().map(|(step, _)| step.seconds);
        let dampings = measured.iter().filter(|(_, has_drag)| *has_drag);
        self.usual = EulerStep {
            seconds: median(seconds, f32::total_cmp).unwrap_or(self.usual.seconds),
            damping: median(dampings.map(|(step, _)| step.damping), Ord::cmp)
                .unwrap_or(self.usual.damping),
        };
        let has_changed = (self.usual.seconds - self.settled).abs() > BLEND * self.settled.abs();
        if has_changed {
            (self.wait, self.settled) = (0, self.usual.seconds);
        } else {
            self.wait = (colliding / MEASURED_PER_TICK).min(LONGEST_WAIT) as u32;
        }
    }
}

impl<V: PredictionVector> Learned<V> {
    #[inline(always)]
    fn step_or(&self, usual: EulerStep) -> EulerStep {
        self.measured.map_or(usual, |(step, _)| step)
    }

    /// Revises the step by the move that the `craft` has just made, and returns it. Returns `None` if the move tells nothing.
    fn measure(&mut self, craft: &Observed<V>, tick: f32, usual: EulerStep) -> Option<EulerStep> {
        let old = self.step_or(usual);
        let fit = self.fit(craft.sighting, craft.drag, tick, old)?;
        let step = EulerStep {
            seconds: revised(old.seconds, self.measured.map(|(_, last)| last), fit),
            damping: if craft.drag > 0.0 { fit.step } else { old }.damping,
        };
        self.measured = Some((step, fit.step.seconds));
        Some(step)
    }

    /// Finds a step that explains the move to a new `sighting`. A step like the `expected` one is tried first.
    fn fit(
        &mut self,
        sighting: Observation<V>,
        drag: f32,
        tick: f32,
        expected: EulerStep,
    ) -> Option<StepFit> {
        let sightings = [self.sighting, sighting];
        if drag > 0.0 && sighting.velocity != self.sighting.velocity {
            // A craft that the game also pushes about never fits, so it is tried less and less often.
            let is_due = self.misfits == 0 || self.misfits.is_power_of_two();
            let damped = DampedMove {
                sightings,
                drag,
                tick,
            };
            let fit = is_due
                .then(|| damped.confirm(expected).or_else(|| damped.search()))
                .flatten();
            self.misfits = fit.map_or(self.misfits.wrapping_add(1), |_| 0);
            let damps_otherwise = self
                .measured
                .is_some_and(|(step, _)| step.damping != Default::default());
            if fit.is_some() || damps_otherwise {
                return fit;
            }
        }
        StepFit::new(sightings, drag, tick, expected.seconds)
    }
}

fn median<T: Copy>(values: impl Iterator<Item = T>, order: fn(&T, &T) -> Ordering) -> Option<T> {
    let mut values: Vec<T> = values.collect();
    if values.iter().any(|value| order(value, &values[0]).is_ne()) {
        sort_by(&mut values, order);
    }
    values.get(values.len() / 2).copied()
}

/// The new length of a `step`, given a new measurement `fit` and the `last` measurement before that.
fn revised(step: f32, last: Option<f32>, fit: StepFit) -> f32 {
    let is_sure = match last {
        Some(last) => fit.agrees_with(last),
        None => (fit.step.seconds - step).abs() > step.abs() / 4.0,
    };
    if fit.agrees_with(step) {
        step
    } else if is_sure {
        fit.step.seconds
    } else {
        // One odd tick, such as a hitch, must not change the step by much.
        step + (fit.step.seconds - step).clamp(-step.abs(), step.abs()) * BLEND
    }
}

impl<V: PredictionVector> LearnedSteps<V> {
    /// Replaces every id in it.
    pub fn map_ids(&mut self, map: IdMapper) {
        self.crafts = self
            .crafts
            .iter()
            .map(|(&craft, &learned)| (map(craft), learned))
            .collect();
    }
}
