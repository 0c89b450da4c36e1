//! Works out how a game applies drag, by replaying a craft's last move in each known way until one gives the same numbers.

use super::euler::{Damping, EulerStep, Shares};
use super::step_fit::{MOST_BLUR, Observation, PRECISION, StepFit, rounding};
use crate::geometry::{PredictionVector, WideVector};

/// A game at 240 frames a second takes up to four steps in a tick.
const MOST_STEPS: u8 = 4;
/// How many times the length of a step is estimated. Each estimate is about a hundred times more accurate than the one before.
const GUESSES: usize = 4;

/// One move of a craft with drag, as two consecutive ticks saw it.
pub(crate) struct DampedMove<V: PredictionVector> {
    pub sightings: [Observation<V>; 2],
    pub drag: f32,
    /// The seconds between the two ticks, according to the clock.
    pub tick: f32,
}

impl<V: PredictionVector> DampedMove<V> {
    /// Fits the length of the step, if steps that damp and move in the same way as the `expected` one explain the move.
    pub fn confirm(&self, expected: EulerStep) -> Option<StepFit> {
        self.fit(|| [(expected.damping, expected.seconds < 0.0)].into_iter())
    }

    /// Tries every kind of step, and returns one that explains the move. This takes some microseconds.
    pub fn search(&self) -> Option<StepFit> {
        self.fit(|| Damping::all().flat_map(|damping| [(damping, false), (damping, true)]))
    }

    /// Each of the `kinds` is a way to damp, with whether the craft moves before it accelerates. Steps that add up to exactly one
    /// tick are tried first.
    fn fit<I: Iterator<Item = (Damping, bool)>>(&self, kinds: impl Fn() -> I) -> Option<StepFit> {
        [1, GUESSES].into_iter().find_map(|guesses| {
            (1..=MOST_STEPS)
                .find_map(|steps| kinds().find_map(|kind| self.replay(kind, steps, guesses)))
        })
    }

    /// Checks whether this many `steps` of one `kind` explain the move. The first guess is that they add up to one tick. Each
    /// later guess corrects their length by the velocity that the craft really gained.
    fn replay(&self, kind: (Damping, bool), steps: u8, guesses: usize) -> Option<StepFit> {
        let ([old, new], (damping, moves_first)) = (self.sightings, kind);
        let gained = new.velocity - old.velocity;
        let mut seconds = f64::from(self.tick) / f64::from(steps);
        let [mut travel, mut gain] = self.run(kind, steps, seconds);
        for _ in 1..guesses {
            seconds *= gained.dot(gain) / gain.dot(gain);
            [travel, gain] = self.run(kind, steps, seconds);
        }

        // The game rounds a few times in each step. The time is fitted to the velocity gained, so it inherits that error.
        // The forces and the tick are known only as `f32`, however precise the craft is.
        let error = |from: V::Wide, to: V::Wide| {
            let squares = (0..V::AXES).map(|axis| rounding([from[axis], to[axis]]).powi(2));
            squares
                .sum::<f64>()
                .sqrt()
                .max(f64::from(f32::EPSILON) * (to - from).length())
                * f64::from(steps)
        };
        let velocity_error =
            2.0 * error(old.velocity, new.velocity).max(error(new.velocity, old.velocity));
        let travel_error =
            error(old.position, new.position) + travel.length() * velocity_error / gained.length();
        let moved = new.position - old.position;
        let step = EulerStep {
            seconds: if moves_first { -seconds } else { seconds } as f32,
            damping,
        };
        let is_explained = (gain - gained).length() <= velocity_error
            && (travel - moved).length() <= travel_error
            && travel_error <= MOST_BLUR * gained.length() * seconds / 2.0;
        (is_explained && step.suits(self.drag)).then_some(StepFit {
            step,
            tolerance: (PRECISION * seconds) as f32,
        })
    }

    /// Simulates this many `steps` of `seconds` each. Returns how far the craft travels, and what velocity it gains.
    fn run(
        &self,
        (damping, moves_first): (Damping, bool),
        steps: u8,
        seconds: f64,
    ) -> [V::Wide; 2] {
        let [old, new] = self.sightings;
        let shares = Shares::new(damping, f64::from(self.drag) * seconds, moves_first);
        let pull = if moves_first { new.pull } else { old.pull };
        let push = (new.thrust.widen() + pull.widen()) * seconds;
        let (mut travel, mut velocity) = (V::Wide::default(), old.velocity);
        for _ in 0..steps {
            let mixed = |[of_velocity, of_push]: [f64; 2]| velocity * of_velocity + push * of_push;
            travel = travel + mixed(shares.in_move) * seconds;
            velocity = mixed(shares.in_new_velocity);
        }
        [travel, velocity - old.velocity]
    }
}
