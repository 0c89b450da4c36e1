//! A path of polynomial pieces: the legs of a plan, or the steps of an integration.

use super::cubic::{Cubic, State};
use crate::geometry::WideVector;

#[derive(Clone, Copy, Debug)]
pub(super) struct Polynomial<W> {
    start: f64,
    /// The length of the chords of all the pieces before it.
    pub travelled: f64,
    /// In the seconds since its start, lowest power first.
    coefficients: [W; 6],
}

impl<W: WideVector> Polynomial<W> {
    #[inline(always)]
    pub fn state(&self, time: f64) -> State<W> {
        let (time, [rest @ .., last]) = (time - self.start, self.coefficients);
        let mut state = State::new(last, W::default());
        for &coefficient in rest.iter().rev() {
            state.velocity = state.velocity * time + state.position;
            state.position = state.position * time + coefficient;
        }
        state
    }

    #[inline(always)]
    pub fn cubic(&self, from: f64, until: f64) -> Cubic<W> {
        let [.., fourth, fifth] = self.coefficients;
        // The fourth derivative is a line, and so is greatest at an end.
        let snap = |time: f64| (fourth * 24.0 + fifth * (120.0 * (time - self.start))).taxicab();
        let snap = snap(from).max(snap(until));
        Cubic::hermite(self.state(from), self.state(until), snap, until - from)
    }
}

/// It starts at time zero unless it is a [sequel](Self::sequel), and has at least one piece before it is used.
#[derive(Clone, Debug, Default)]
pub(super) struct Spline<W> {
    pieces: Vec<Polynomial<W>>,
    /// When the last piece ends.
    pub end: f64,
    /// The length of the chords before its first piece.
    travelled: f64,
}

impl<W: WideVector> Spline<W> {
    pub fn len(&self) -> usize {
        self.pieces.len()
    }

    /// An empty spline that goes on from the end of this one.
    pub fn sequel(&self) -> Self {
        Self {
            pieces: Vec::new(),
            end: self.end,
            travelled: self.pieces.last().map_or(0.0, |last| last.travelled),
        }
    }

    /// The piece that holds `time`, or the nearest, and when it ends.
    #[inline(always)]
    pub fn piece(&self, time: f64) -> (&Polynomial<W>, f64) {
        let next = 1 + self.pieces[1..].partition_point(|piece| piece.start <= time);
        let end = self.pieces.get(next).map_or(self.end, |next| next.start);
        (&self.pieces[next - 1], end)
    }

    /// When each piece starts, and when the last ends.
    pub fn knots(&self) -> impl Iterator<Item = f64> {
        self.pieces
            .iter()
            .map(|piece| piece.start)
            .chain([self.end])
    }

    /// Adds straight flight, which may be endless.
    pub fn push_line(&mut self, from: State<W>, until: f64) {
        self.push(from, [W::default(); 4], until);
    }

    /// Adds the cubic between two states.
    pub fn push_cubic(&mut self, from: State<W>, to: State<W>, until: f64) {
        let (seconds, zero) = (until - self.end, W::default());
        let mean = (to.position - from.position) / seconds;
        let second = (mean * 3.0 - from.velocity * 2.0 - to.velocity) / seconds;
        let third = (from.velocity + to.velocity - mean * 2.0) / (seconds * seconds);
        self.push(from, [second, third, zero, zero], until);
    }

    /// Adds the quintic between two states, each with its acceleration.
    #[inline]
    pub fn push_quintic(&mut self, (from, a0): (State<W>, W), (to, a1): (State<W>, W), until: f64) {
        let per = 1.0 / (until - self.end);
        // What the first three terms leave to make up at the end, each as a third derivative.
        let mean = (to.position - from.position) * per;
        let x = ((mean - from.velocity) * per - a0 * 0.5) * per;
        let v = ((to.velocity - from.velocity) * per - a0) * per;
        let a = (a1 - a0) * (per * 0.5);
        let third = x * 10.0 - v * 4.0 + a;
        let fourth = (v * 7.0 - x * 15.0 - a * 2.0) * per;
        let fifth = (x * 6.0 - v * 3.0 + a) * (per * per);
        self.push(from, [a0 * 0.5, third, fourth, fifth], until);
    }

    #[inline]
    fn push(&mut self, from: State<W>, [c2, c3, c4, c5]: [W; 4], until: f64) {
        let travelled = self.pieces.last().map_or(self.travelled, |last| {
            last.travelled + (from.position - last.coefficients[0]).length()
        });
        // Many paths have one piece, where a `Vec` would make room for four.
        self.pieces
            .reserve_exact(usize::from(self.pieces.is_empty()));
        self.pieces.push(Polynomial {
            start: core::mem::replace(&mut self.end, until),
            travelled,
            coefficients: [from.position, from.velocity, c2, c3, c4, c5],
        });
    }
}
