//! A list of smooth legs, which are the segments of a plan or the steps of an integration.

use super::ballistic::{Ballistic, Parabola};
use super::cubic::{Cubic, State};
use crate::geometry::WideVector;

/// One smooth part of a path.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Leg<W> {
    /// The time at which the leg starts.
    start: f64,
    /// Roughly how far the path has travelled before this leg.
    pub travelled: f64,
    law: Law<W>,
}

/// A leg's position as a function of the seconds since its start.
#[derive(Clone, Copy, Debug)]
enum Law<W> {
    /// Free flight from a point.
    Flight(W, Ballistic<W>),
    /// A polynomial with these coefficients, lowest power first.
    Polynomial([W; 6]),
}

impl<W: WideVector> Leg<W> {
    /// Free flight that sets out from an `origin` at the time `start`.
    pub fn flight(start: f64, origin: W, law: Ballistic<W>) -> Self {
        Self {
            start,
            travelled: 0.0,
            law: Law::Flight(origin, law),
        }
    }

    /// The same leg, starting this many `seconds` later.
    pub fn delayed(self, seconds: f64) -> Self {
        Self {
            start: self.start + seconds,
            ..self
        }
    }

    /// The same leg, moved by an `offset`.
    pub fn moved(mut self, offset: W) -> Self {
        let (Law::Flight(origin, _) | Law::Polynomial([origin, ..])) = &mut self.law;
        *origin = *origin + offset;
        self
    }

    /// The net acceleration at a `time`, if the leg is free flight. Along any direction it only rises or only falls.
    #[inline(always)]
    pub fn acceleration(&self, time: f64) -> Option<W> {
        match &self.law {
            Law::Flight(_, flight) => Some(flight.acceleration_at(time - self.start)),
            Law::Polynomial(_) => None,
        }
    }

    /// The state at some `time` and the acceleration, if the leg is free flight with no drag.
    #[inline(always)]
    pub(super) fn parabola_from(&self, time: f64) -> Option<(State<W>, W)> {
        let Law::Flight(
            origin,
            Ballistic {
                velocity,
                acceleration,
                drag: 0.0,
            },
        ) = self.law
        else {
            return None;
        };
        let state = Parabola {
            velocity,
            acceleration,
        }
        .state(time - self.start);
        Some((
            State::new(origin + state.position, state.velocity),
            acceleration,
        ))
    }

    fn origin(&self) -> W {
        match self.law {
            Law::Flight(origin, _) | Law::Polynomial([origin, ..]) => origin,
        }
    }

    #[inline(always)]
    pub fn state(&self, time: f64) -> State<W> {
        let time = time - self.start;
        match &self.law {
            Law::Flight(origin, flight) => flight.state(time) + State::new(*origin, W::default()),
            Law::Polynomial([rest @ .., last]) => {
                let mut state = State::new(*last, W::default());
                for &coefficient in rest.iter().rev() {
                    state.velocity = state.velocity * time + state.position;
                    state.position = state.position * time + coefficient;
                }
                state
            }
        }
    }

    /// The cubic that stands in for the leg between two times.
    #[inline(always)]
    pub(super) fn cubic(&self, from: f64, until: f64) -> Cubic<W> {
        match self.law {
            Law::Flight(origin, flight) => flight
                .cubic(from - self.start, until - self.start)
                .shifted(origin),
            Law::Polynomial([.., fourth, fifth]) => {
                // A quintic's fourth derivative is linear in time, and so is greatest at one end.
                let snap =
                    |time: f64| (fourth * 24.0 + fifth * (120.0 * (time - self.start))).taxicab();
                Cubic::hermite(
                    self.state(from),
                    self.state(until),
                    snap(from).max(snap(until)),
                    until - from,
                )
            }
        }
    }
}

/// Consecutive legs. They start at time zero, unless the list is a [sequel](Self::sequel). At least one leg must be pushed before
/// any is looked up.
#[derive(Clone, Debug, Default)]
pub(crate) struct Legs<W> {
    legs: Vec<Leg<W>>,
    /// When the last leg ends.
    pub end: f64,
    /// Roughly how far the path has travelled before the first of these legs.
    travelled: f64,
}

impl<W: WideVector> Legs<W> {
    pub fn len(&self) -> usize {
        self.legs.len()
    }

    /// An empty list that continues from the end of this one.
    pub fn sequel(&self) -> Self {
        Self {
            legs: Vec::new(),
            end: self.end,
            travelled: self.legs.last().map_or(0.0, |last| last.travelled),
        }
    }

    /// The legs from this many `seconds` on, with times that count from then, and positions that count from a point that has
    /// `moved` that far.
    pub fn after(&self, seconds: f64, moved: W) -> Self {
        let left = &self.legs[self.legs[1..].partition_point(|leg| leg.start <= seconds)..];
        let shifted = |leg: &Leg<W>| Leg {
            travelled: leg.travelled - left[0].travelled,
            ..leg.moved(-moved).delayed(-seconds)
        };
        Self {
            legs: left.iter().map(shifted).collect(),
            end: self.end - seconds,
            travelled: 0.0,
        }
    }

    /// The leg that contains `time`, or else the nearest leg, with the time at which that leg ends.
    #[inline(always)]
    pub fn leg(&self, time: f64) -> (&Leg<W>, f64) {
        let next = 1 + self.legs[1..].partition_point(|leg| leg.start <= time);
        let end = self.legs.get(next).map_or(self.end, |next| next.start);
        (&self.legs[next - 1], end)
    }

    /// The leg that contains `time`, and its index. The search walks on from the index `first`, and never goes back. For a time that
    /// creeps forward through a long list, this reads far less memory than [`leg`](Self::leg) does.
    pub fn leg_from(&self, first: usize, time: f64) -> (&Leg<W>, usize) {
        let index = first
            + self.legs[first + 1..]
                .iter()
                .take_while(|leg| leg.start <= time)
                .count();
        (&self.legs[index], index)
    }

    /// When each leg starts, and when the last ends.
    pub fn knots(&self) -> impl Iterator<Item = f64> {
        self.legs.iter().map(|leg| leg.start).chain([self.end])
    }

    /// Adds a `leg` that starts where the list ends.
    pub fn push_leg(&mut self, leg: &Leg<W>, until: f64) {
        self.end = leg.start;
        self.push(leg.law, until);
    }

    /// Adds straight flight, which may be endless.
    pub fn push_line(&mut self, from: State<W>, until: f64) {
        let flight = Ballistic {
            velocity: from.velocity,
            acceleration: W::default(),
            drag: 0.0,
        };
        self.push(Law::Flight(from.position, flight), until);
    }

    /// Adds the Hermite cubic between two states.
    pub fn push_cubic(&mut self, from: State<W>, to: State<W>, until: f64) {
        let (seconds, zero) = (until - self.end, W::default());
        let mean = (to.position - from.position) / seconds;
        let second = (mean * 3.0 - from.velocity * 2.0 - to.velocity) / seconds;
        let third = (from.velocity + to.velocity - mean * 2.0) / (seconds * seconds);
        self.push(
            Law::Polynomial([from.position, from.velocity, second, third, zero, zero]),
            until,
        );
    }

    /// Adds the quintic between two states, each with its acceleration.
    #[inline]
    pub fn push_quintic(&mut self, (from, a0): (State<W>, W), (to, a1): (State<W>, W), until: f64) {
        let per = 1.0 / (until - self.end);
        // What the first three terms leave of the final position, velocity and acceleration, each in the units of a
        // third derivative.
        let mean = (to.position - from.position) * per;
        let x = ((mean - from.velocity) * per - a0 * 0.5) * per;
        let v = ((to.velocity - from.velocity) * per - a0) * per;
        let a = (a1 - a0) * (per * 0.5);
        let third = x * 10.0 - v * 4.0 + a;
        let fourth = (v * 7.0 - x * 15.0 - a * 2.0) * per;
        let fifth = (x * 6.0 - v * 3.0 + a) * (per * per);
        self.push(
            Law::Polynomial([from.position, from.velocity, a0 * 0.5, third, fourth, fifth]),
            until,
        );
    }

    #[inline]
    fn push(&mut self, law: Law<W>, until: f64) {
        let mut leg = Leg {
            start: core::mem::replace(&mut self.end, until),
            travelled: self.travelled,
            law,
        };
        if let Some(last) = self.legs.last() {
            leg.travelled = last.travelled + (leg.origin() - last.origin()).length();
        }
        // Many paths have only one leg, and a `Vec` would make room for four.
        self.legs.reserve_exact(usize::from(self.legs.is_empty()));
        self.legs.push(leg);
    }
}
