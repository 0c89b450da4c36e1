//! Lays out the legs of a craft that makes burns.
//!
//! Without attraction, a thrust has a closed form, and so does a brake that acts along the other forces. All else is integrated.

use super::ballistic::Ballistic;
use super::burns::{Burn, Burnt, Schedule};
use super::cubic::State;
use super::integrator::{Forces, Integrator};
use super::legs::{Leg, Legs};
use crate::geometry::{PredictionVector, WideVector};

/// A craft that brakes is at rest below this share of its greatest speed. That is less than an `f32` can tell from zero beside it.
const AT_REST: f64 = 1e-8;
/// A force is along a velocity if its part across that velocity is below this share of the brake. Rounding leaves about that much.
const ALONG: f64 = 1e-7;
/// The integration may attempt this many steps. A brake takes about a hundred.
const TRIES: usize = 20_000;

/// A path with burns, as far as it has been laid out.
pub(super) struct Burning<'a, W> {
    pub legs: Legs<W>,
    /// How far the craft has got with its burns at the end of the legs, and when the last of them ended or began to hold.
    pub burnt: Burnt,
    pub ended: Option<f64>,
    state: State<W>,
    /// The craft's other forces. If it is attracted, `field` has all of them.
    law: Ballistic<W>,
    field: Option<&'a dyn Forces<W>>,
    tries: usize,
}

/// The forces during one burn.
struct During<'a, W> {
    others: &'a dyn Forces<W>,
    thrust: W,
    brake: f64,
}

impl<W: WideVector> Forces<W> for Ballistic<W> {
    fn rates(&self, _: f64, states: &[State<W>], rates: &mut [State<W>]) {
        rates[0] = State::new(
            states[0].velocity,
            self.acceleration - states[0].velocity * self.drag,
        );
    }

    fn timescale(&self, _: f64, _: &[State<W>]) -> f64 {
        f64::INFINITY
    }
}

/// The acceleration that some `forces` give a craft.
fn acceleration<W: WideVector>(forces: &dyn Forces<W>, time: f64, state: State<W>) -> W {
    let mut rates = [State::default()];
    forces.rates(time, &[state], &mut rates);
    rates[0].velocity
}

impl<W: WideVector> Forces<W> for During<'_, W> {
    fn rates(&self, time: f64, states: &[State<W>], rates: &mut [State<W>]) {
        self.others.rates(time, states, rates);
        rates[0].velocity = rates[0].velocity + self.thrust
            - states[0].velocity.unit().unwrap_or_default() * self.brake;
    }

    fn timescale(&self, time: f64, states: &[State<W>]) -> f64 {
        let stop = || {
            states[0].velocity.length()
                / (self.brake + acceleration(self.others, time, states[0]).length())
        };
        self.others
            .timescale(time, states)
            .min(if self.brake > 0.0 {
                stop()
            } else {
                f64::INFINITY
            })
    }

    fn is_precise(&self) -> bool {
        self.others.is_precise()
    }
}

impl<'a, W: WideVector> Burning<'a, W> {
    /// Lays out a `schedule` up to the time `until`, or as far as the work allows. The craft sets out as its `law` says.
    pub fn new<V: PredictionVector<Wide = W>>(
        schedule: &Schedule<V>,
        forces: (Ballistic<W>, Option<&'a dyn Forces<W>>),
        until: f64,
    ) -> Self {
        let mut path = Self::of_burns(schedule, forces, until);
        if path.burnt.count == schedule.burns.len() {
            path.thrust(W::default(), until);
        }
        path
    }

    /// Like [`new`](Self::new), but ends with the last burn.
    #[inline(never)]
    pub fn of_burns<V: PredictionVector<Wide = W>>(
        schedule: &Schedule<V>,
        (law, field): (Ballistic<W>, Option<&'a dyn Forces<W>>),
        until: f64,
    ) -> Self {
        let state = State::new(W::default(), law.velocity);
        let mut path = Self {
            legs: Legs::default(),
            burnt: Burnt::default(),
            ended: None,
            state,
            law,
            field,
            tries: TRIES,
        };
        let mut began = -schedule.elapsed;
        for &burn in &schedule.burns {
            let is_over = match burn {
                Burn::Thrust {
                    acceleration,
                    seconds,
                } => {
                    let end = began + f64::from(seconds);
                    path.thrust(acceleration.widen(), end.min(until));
                    end <= path.legs.end && end.is_finite()
                }
                Burn::Brake {
                    deceleration,
                    holds,
                } => {
                    path.brake(deceleration.into(), until)
                        && !(holds && path.hold(deceleration.into(), until))
                }
            };
            if !is_over {
                path.burnt.elapsed = path.legs.end - began;
                return path;
            }
            (began, path.burnt.count) = (path.legs.end, path.burnt.count + 1);
        }
        path.ended = Some(path.legs.end);
        path
    }

    /// Adds one leg of free flight, under the craft's drag.
    fn fly(&mut self, acceleration: W, until: f64) {
        if until > self.legs.end {
            let law = Ballistic {
                velocity: self.state.velocity,
                acceleration,
                ..self.law
            };
            let leg = Leg::flight(self.legs.end, self.state.position, law);
            self.legs.push_leg(&leg, until);
            self.state = leg.state(until);
        }
    }

    /// Integrates up to the time `until`, or until the speed has dropped to nothing while there is a `brake`. Returns whether it has.
    fn integrate(&mut self, (thrust, brake): (W, f64), until: f64) -> bool {
        let law = self.law;
        let forces = During {
            others: self.field.unwrap_or(&law),
            thrust,
            brake,
        };
        let (mut last, mut fastest) = (
            Integrator::new(self.legs.end, [self.state], &forces),
            self.state.velocity.length(),
        );
        while last.time < until
            && let Some(next) = last.stepped(until, &forces, &mut self.tries)
        {
            let [from, to] = [&last, &next].map(|at| (at.states[0], at.rates[0].velocity));
            self.legs.push_quintic(from, to, next.time);
            (self.state, last) = (to.0, next);
            let speed = self.state.velocity.length();
            fastest = fastest.max(speed);
            // The clock could not tell the end of a shorter stop from its start.
            if brake > 0.0 && speed <= AT_REST * fastest.max(brake * last.time * AT_REST.sqrt()) {
                return true;
            }
        }
        false
    }

    fn thrust(&mut self, thrust: W, until: f64) {
        match self.field {
            Some(_) => _ = self.integrate((thrust, 0.0), until),
            None => self.fly(self.law.acceleration + thrust, until),
        }
    }

    /// Brakes up to the time `until`, and returns whether the craft has come to rest by then.
    fn brake(&mut self, deceleration: f64, until: f64) -> bool {
        let Some(way) = self.state.velocity.unit() else {
            return true;
        };
        let (
            speed,
            Ballistic {
                acceleration, drag, ..
            },
        ) = (self.state.velocity.length(), self.law);
        let along = acceleration.dot(way);
        let has_stopped = if self.field.is_none()
            && (acceleration - way * along).length() <= ALONG * deceleration
        {
            let seconds = match deceleration - along {
                ..=0.0 => f64::INFINITY,
                net if drag == 0.0 => speed / net,
                net => libm::log1p(drag * speed / net) / drag,
            };
            let end = self.legs.end + seconds;
            self.fly(way * (along - deceleration), end.min(until));
            end <= until && end.is_finite()
        } else {
            self.integrate((W::default(), deceleration), until.min(f32::MAX.into()))
        };
        if has_stopped {
            self.state.velocity = W::default();
        }
        has_stopped
    }

    /// Keeps a craft at rest up to the time `until`, and returns `true`, unless the other forces are too strong for its brake.
    fn hold(&mut self, deceleration: f64, until: f64) -> bool {
        let law = self.law;
        let holds = acceleration(self.field.unwrap_or(&law), self.legs.end, self.state).length()
            <= deceleration;
        if holds {
            self.ended = Some(self.legs.end);
            self.fly(W::default(), until);
        }
        holds
    }
}
