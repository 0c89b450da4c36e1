//! Integrates the motion of crafts under any forces, by the adaptive fifth-order Runge–Kutta method of Dormand and Prince.

use super::cubic::State;
use crate::geometry::WideVector;

/// When each stage after the first is taken, as a share of the step.
const TIMES: [f64; 6] = [1.0 / 5.0, 3.0 / 10.0, 4.0 / 5.0, 8.0 / 9.0, 1.0, 1.0];
/// For each stage after the first, the weights of the earlier stages. The last row gives the result of the step.
const WEIGHTS: [&[f64]; 6] = [
    &[1.0 / 5.0],
    &[3.0 / 40.0, 9.0 / 40.0],
    &[44.0 / 45.0, -56.0 / 15.0, 32.0 / 9.0],
    &[
        19372.0 / 6561.0,
        -25360.0 / 2187.0,
        64448.0 / 6561.0,
        -212.0 / 729.0,
    ],
    &[
        9017.0 / 3168.0,
        -355.0 / 33.0,
        46732.0 / 5247.0,
        49.0 / 176.0,
        -5103.0 / 18656.0,
    ],
    &[
        35.0 / 384.0,
        0.0,
        500.0 / 1113.0,
        125.0 / 192.0,
        -2187.0 / 6784.0,
        11.0 / 84.0,
    ],
];
/// The weights of the error estimate, which is the difference between the fifth-order and fourth-order results.
const ERROR: [f64; 7] = [
    71.0 / 57600.0,
    0.0,
    -71.0 / 16695.0,
    71.0 / 1920.0,
    -17253.0 / 339200.0,
    22.0 / 525.0,
    -1.0 / 40.0,
];

/// The error allowed in one step, as a fraction of the distance that the step covers. It is a hundredth of the error allowed in a
/// prediction, because an orbit magnifies it.
const TOLERANCE: f64 = 1e-7;
/// The same for a craft whose position is precise, which has no rounding to hide the error.
const PRECISE_TOLERANCE: f64 = 1e-8;
/// The lengths of the first step and of the longest, as fractions of the forces' timescale. A longer step could jump past a small
/// attractor without feeling it.
const FIRST_STEP: f64 = 0.2;
const LONGEST_STEP: f64 = 0.5;
/// The shortest step in seconds, which is about the smallest `f32`. The polynomial of a far shorter step would overflow.
const SHORTEST_STEP: f64 = 1e-45;

/// The forces on the crafts that are integrated together.
pub(super) trait Forces<W> {
    /// Fills in the time derivative of each state. Its `position` is then a velocity, and its `velocity` an acceleration.
    fn rates(&self, time: f64, states: &[State<W>], rates: &mut [State<W>]);
    /// The seconds in which the forces could change by their own size.
    fn timescale(&self, time: f64, states: &[State<W>]) -> f64;
    /// Whether the crafts have precise positions.
    fn is_precise(&self) -> bool {
        false
    }
}

/// The state of an integration at one time. `S` holds a [`State`] for each craft. For one craft it is an array, so
/// nothing is allocated.
#[derive(Clone)]
pub(super) struct Integrator<S> {
    pub time: f64,
    pub states: S,
    pub rates: S,
    next_step: Option<f64>,
}

impl<S: Clone> Integrator<S> {
    #[inline(always)]
    pub fn new<W: WideVector>(time: f64, states: S, forces: &impl Forces<W>) -> Self
    where
        S: AsRef<[State<W>]> + AsMut<[State<W>]>,
    {
        let mut rates = states.clone();
        forces.rates(time, states.as_ref(), rates.as_mut());
        Self {
            time,
            states,
            rates,
            next_step: None,
        }
    }

    /// Takes one step, which does not go past `until`. Each attempt uses up one of the `tries`. Returns `None` if they run out,
    /// or if no step is short enough to be accurate.
    #[inline(always)]
    pub fn stepped<W: WideVector>(
        &self,
        until: f64,
        forces: &impl Forces<W>,
        tries: &mut usize,
    ) -> Option<Self>
    where
        S: AsRef<[State<W>]> + AsMut<[State<W>]>,
    {
        let timescale = forces.timescale(self.time, self.states.as_ref());
        let wanted = self.next_step.unwrap_or(FIRST_STEP * timescale);
        let mut step = wanted.min(LONGEST_STEP * timescale).min(f32::MAX.into());
        loop {
            *tries = tries.checked_sub(1)?;
            let time = Some((self.time + step).min(until))
                .filter(|&time| time > self.time && step >= SHORTEST_STEP)?;
            let (states, rates, error) = self.try_step(time - self.time, forces);
            // The error per unit of travel grows as the fourth power of the step. An error of NaN shrinks the step.
            let growth = (0.85 / error.sqrt().sqrt()).max(0.2);
            step = (time - self.time) * growth.min(4.0);
            if error <= 1.0 {
                return Some(Self {
                    time,
                    states,
                    rates,
                    next_step: Some(step),
                });
            }
        }
    }

    /// Returns the states and rates after a step, and the step's error as a fraction of the error allowed.
    #[inline(always)]
    fn try_step<W: WideVector>(&self, step: f64, forces: &impl Forces<W>) -> (S, S, f64)
    where
        S: AsRef<[State<W>]> + AsMut<[State<W>]>,
    {
        let mut stages: [S; 7] = core::array::from_fn(|_| self.rates.clone());
        let (before, mut states) = (self.states.as_ref(), self.states.clone());
        let blend = |stages: &[S], weights: &[f64], craft: usize| {
            let mut sum = State::default();
            for (stage, weight) in stages.iter().zip(weights) {
                let rate: State<W> = stage.as_ref()[craft];
                sum = sum
                    + State::new(
                        rate.position * (weight * step),
                        rate.velocity * (weight * step),
                    );
            }
            sum
        };
        // The stages are unrolled, so that their weights are compile-time constants.
        macro_rules! stages {
            ($($stage:literal)*) => {$(
                for (craft, state) in states.as_mut().iter_mut().enumerate() {
                    *state = before[craft] + blend(&stages, WEIGHTS[$stage], craft);
                }
                let time = self.time + step * TIMES[$stage];
                forces.rates(time, states.as_ref(), stages[$stage + 1].as_mut());
            )*};
        }
        stages!(0 1 2 3 4 5);

        let tolerance = if forces.is_precise() {
            PRECISE_TOLERANCE
        } else {
            TOLERANCE
        };
        let errors = states.as_ref().iter().enumerate().map(|(craft, after)| {
            let error = blend(&stages, &ERROR, craft);
            let speed = after.velocity.taxicab() + before[craft].velocity.taxicab();
            // When a craft has almost stopped, the rounding of its position limits the accuracy.
            let allowed = tolerance / 2.0 * speed * step + f64::EPSILON * after.position.taxicab();
            (error.position.taxicab() + error.velocity.taxicab() * step)
                / (allowed + f64::MIN_POSITIVE)
        });
        let error = errors.max_by(|one, other| one.abs().total_cmp(&other.abs()));
        let [.., rates] = stages;
        (states, rates, error.unwrap_or(0.0))
    }
}
