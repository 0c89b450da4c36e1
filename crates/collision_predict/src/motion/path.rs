//! How far one body moves from where it is now: its craft's drive, and any spin on top of that.

use std::sync::Arc;

use super::ballistic::{Ballistic, Parabola};
use super::cubic::{Cubic, State};
use super::legs::Legs;
use super::spin::Spin;
use super::spline::{Polynomial, Spline};
use crate::geometry::WideVector;

/// How a craft's origin moves.
#[derive(Clone, Debug)]
pub(super) enum Drive<W> {
    Ballistic(Ballistic<W>),
    Planned(Arc<Legs<W>>),
    /// Known only as far as it has been integrated.
    Attracted(Ballistic<W>, Spline<W>),
}

#[derive(Clone, Debug)]
pub(crate) struct Path<W> {
    pub(super) drive: Drive<W>,
    pub spin: Spin,
    /// When it appears. Its drive and its spin count from then.
    pub start: f64,
}

impl<W: WideVector> Path<W> {
    #[inline]
    pub fn straight(velocity: W) -> Self {
        Self::accelerating(velocity, W::default())
    }

    #[inline]
    pub fn accelerating(velocity: W, acceleration: W) -> Self {
        Self::new(Drive::Ballistic(Ballistic {
            velocity,
            acceleration,
            drag: 0.0,
        }))
    }

    #[inline]
    pub(super) fn new(drive: Drive<W>) -> Self {
        Self {
            drive,
            spin: Spin::default(),
            start: 0.0,
        }
    }

    #[inline]
    pub fn with_spin(self, spin: Spin) -> Self {
        Self { spin, ..self }
    }

    /// Its acceleration, if that is the same from now on.
    #[inline(always)]
    pub fn constant_acceleration(&self) -> Option<W> {
        Some(self.parabola()?.acceleration)
    }

    #[inline(always)]
    pub(super) fn parabola(&self) -> Option<Parabola<W>> {
        let is_plain = self.spin.is_still() && self.start == 0.0;
        match self.drive {
            Drive::Ballistic(law) if is_plain && law.drag == 0.0 => Some(Parabola {
                velocity: law.velocity,
                acceleration: law.acceleration,
            }),
            _ => None,
        }
    }

    /// Whether it is attracted, and has not been integrated at all.
    #[inline]
    pub fn awaits_gravity(&self) -> bool {
        matches!(&self.drive, Drive::Attracted(_, spline) if spline.len() == 0)
    }

    /// At least how many legs or steps it has before `time`.
    #[inline]
    pub fn pieces_until(&self, time: f64) -> usize {
        match &self.drive {
            Drive::Ballistic(_) => 0,
            Drive::Planned(legs) => legs.count_until(time - self.start),
            Drive::Attracted(_, spline) => spline.len(),
        }
    }

    #[inline]
    pub fn known_until(&self) -> f64 {
        match &self.drive {
            Drive::Attracted(_, spline) => self.start + spline.end,
            Drive::Ballistic(_) | Drive::Planned(_) => f64::INFINITY,
        }
    }

    /// Before its start it is as it will be then.
    #[inline(always)]
    pub fn state(&self, time: f64) -> State<W> {
        let time = time.max(self.start);
        self.piece(time).state(time)
    }

    /// The smooth part that goes on from `time`.
    #[inline(always)]
    pub(super) fn piece(&self, time: f64) -> Piece<'_, W> {
        let (law, end) = match &self.drive {
            Drive::Ballistic(law) => (Law::Ballistic(law), f64::INFINITY),
            Drive::Attracted(law, spline) if spline.len() == 0 => (Law::Ballistic(law), 0.0),
            Drive::Attracted(_, spline) => Law::of(spline.piece(time - self.start)),
            Drive::Planned(legs) => Law::of(legs.piece(time - self.start)),
        };
        Piece {
            path: self,
            law,
            // Rounding must not bring the end back to `time`, or a walk would never leave it.
            end: (self.start + end).max(time.next_up()),
        }
    }
}

#[derive(Clone, Copy)]
enum Law<'a, W> {
    Ballistic(&'a Ballistic<W>),
    Polynomial(&'a Polynomial<W>),
}

impl<'a, W: WideVector> Law<'a, W> {
    #[inline(always)]
    fn of((piece, end): (&'a Polynomial<W>, f64)) -> (Self, f64) {
        (Self::Polynomial(piece), end)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Piece<'a, W> {
    path: &'a Path<W>,
    law: Law<'a, W>,
    pub end: f64,
}

impl<W: WideVector> Piece<'_, W> {
    #[inline(always)]
    pub fn state(&self, time: f64) -> State<W> {
        let (time, spin) = (time - self.path.start, &self.path.spin);
        let state = match self.law {
            Law::Ballistic(law) => law.state(time),
            Law::Polynomial(piece) => piece.state(time),
        };
        if spin.is_still() {
            state
        } else {
            state + spin.state(time)
        }
    }

    /// With about the least that it has travelled by the start of the span.
    #[inline(always)]
    pub fn cubic(&self, from: f64, until: f64) -> (Cubic<W>, f64) {
        let Path { spin, start, .. } = self.path;
        let (from, until) = (from - start, until - start);
        let (cubic, travelled) = match self.law {
            Law::Ballistic(law) => (law.cubic(from, until), 0.0),
            Law::Polynomial(piece) => (piece.cubic(from, until), piece.travelled),
        };
        let travelled = travelled.max(cubic.start.position.largest());
        if spin.is_still() {
            (cubic, travelled)
        } else {
            (
                cubic + spin.cubic(from, until),
                travelled.max(spin.travelled(from)),
            )
        }
    }
}
