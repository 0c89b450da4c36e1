//! The kind of each body, which is decided once, when the body is written.

use core::ops::Range;

use super::extras::Extras;
use super::record::BodyRecord;
use crate::geometry::PredictionVector;
use crate::index::Filter;
use crate::shape::Placed;

/// A body's kind tells which part of the search holds it, and which batch can test it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum Kind {
    /// A ball that flies straight or stands still, and has no extras. Most bodies are of this kind.
    #[default]
    Ball,
    /// A ball that flies straight or stands still, and has extras such as a lifetime.
    BallWithExtras,
    /// A ball on a curve.
    CurvedBall,
    /// A box in 2D that flies straight, and has no rounding and no extras.
    Box,
    /// Any other shape whose centre flies straight. It may turn.
    Shape,
    /// A shape whose centre is on a curve.
    CurvedShape,
    /// A shape that is scenery.
    FixedShape,
    /// A ball whose craft is followed through its contacts.
    FollowedBall,
    /// A shape whose craft is followed through its contacts.
    FollowedShape,
}

impl Kind {
    #[inline(always)]
    pub fn of<V: PredictionVector>(
        record: &BodyRecord<V>,
        extras: Option<&Extras<V>>,
        shape: Option<&Placed>,
    ) -> Self {
        match (shape, extras) {
            (None, None) => Self::Ball,
            (None, Some(extras)) if extras.course.response.is_some() => Self::FollowedBall,
            (None, Some(extras)) if extras.is_curved => Self::CurvedBall,
            (None, Some(_)) => Self::BallWithExtras,
            (Some(_), _) if record.filter.craft == Filter::SCENERY => Self::FixedShape,
            (Some(_), Some(extras)) if extras.course.response.is_some() => Self::FollowedShape,
            (Some(_), Some(extras)) if extras.is_curved => Self::CurvedShape,
            (Some(shape), None) if V::AXES == 2 && shape.half_axes().is_some() => Self::Box,
            (Some(_), _) => Self::Shape,
        }
    }

    #[inline(always)]
    pub fn has_shape(self) -> bool {
        matches!(
            self,
            Self::Box | Self::Shape | Self::CurvedShape | Self::FixedShape | Self::FollowedShape
        )
    }

    /// Whether the body is on a curve. The search holds such bodies in slices of time, unless they are followed.
    #[inline(always)]
    pub fn is_curved(self) -> bool {
        self.is_sliced() || self.is_followed()
    }

    /// Whether the body is on a curve that is known without following any contact.
    #[inline(always)]
    pub fn is_sliced(self) -> bool {
        matches!(self, Self::CurvedBall | Self::CurvedShape)
    }

    /// Whether the body's craft is followed through its contacts. Following it also finds its pairs.
    #[inline(always)]
    pub fn is_followed(self) -> bool {
        matches!(self, Self::FollowedBall | Self::FollowedShape)
    }

    /// Whether the body is a fixed shape. The search holds such bodies in the tree of scenery.
    #[inline(always)]
    pub fn is_fixed(self) -> bool {
        self == Self::FixedShape
    }
}

/// The kind of each slot. The tables are empty while every body is a plain [`Kind::Ball`], and may be shorter than the store.
#[derive(Default)]
pub(super) struct Kinds {
    now: Vec<Kind>,
    before: Vec<Kind>,
    /// The slots that have been given a kind other than `Ball` in this tick.
    written: Vec<u32>,
    /// The slots that had a kind other than `Ball` in the last tick. They count as `Ball`s until they are written again.
    pub reset: Vec<u32>,
    /// Whether each slot holds a fixed shape that stays without being written again.
    pub is_kept: Vec<bool>,
    /// How many slots are kept, how many are curved and how many are fixed.
    pub kept: usize,
    pub curved: usize,
    pub fixed: usize,
    /// The slots of the followed bodies.
    pub followed: Vec<u32>,
}

impl Kinds {
    /// Starts a tick. Every slot that is not kept becomes a `Ball`, so the quick loop for plain balls need not write kinds.
    pub fn begin(&mut self) {
        self.before.clone_from(&self.now);
        core::mem::swap(&mut self.written, &mut self.reset);
        self.written.clear();
        self.followed.clear();
        if self.kept > 0 {
            self.reset
                .retain(|&slot| self.is_kept.get(slot as usize) != Some(&true));
        }
        self.reset
            .iter()
            .for_each(|&slot| self.now[slot as usize] = Kind::Ball);
        (self.curved, self.fixed) = (0, self.kept);
    }

    #[inline(always)]
    pub fn set(&mut self, slot: usize, kind: Kind) {
        if kind != Kind::Ball {
            if slot >= self.now.len() {
                self.now.resize(slot + 1, Kind::Ball);
            }
            self.now[slot] = kind;
            self.written.push(slot as u32);
            self.curved += usize::from(kind.is_curved());
            self.fixed += usize::from(kind.is_fixed());
            if kind.is_followed() {
                self.followed.push(slot as u32);
            }
        }
    }

    /// Keeps the fixed shape that has just been written to a slot.
    pub fn keep(&mut self, slot: usize) {
        self.is_kept.resize(self.is_kept.len().max(slot + 1), false);
        self.is_kept[slot] = true;
        self.kept += 1;
    }

    /// Stops keeping a slot, so that it must be written again like any other. Returns whether it was kept.
    pub fn release(&mut self, slot: usize) -> bool {
        let was_kept = self.is_kept.get_mut(slot).is_some_and(core::mem::take);
        if was_kept {
            self.now[slot] = Kind::Ball;
            self.reset.push(slot as u32);
            (self.kept, self.fixed) = (self.kept - 1, self.fixed - 1);
        }
        was_kept
    }

    pub fn finish(&mut self) {
        if self.written.is_empty() && self.kept == 0 {
            *self = Self::default();
        }
    }

    pub fn are_all_plain(&self) -> bool {
        self.now.is_empty()
    }

    #[inline(always)]
    pub fn now(&self, slot: u32) -> Kind {
        self.now.get(slot as usize).copied().unwrap_or_default()
    }

    /// The kind that a slot had in the last tick.
    #[inline(always)]
    pub fn before(&self, slot: u32) -> Kind {
        self.before.get(slot as usize).copied().unwrap_or_default()
    }

    pub fn curved_slots(&self) -> impl Iterator<Item = u32> {
        let kinds = if self.curved > self.followed.len() {
            &self.now[..]
        } else {
            &[]
        };
        (0..)
            .zip(kinds)
            .filter_map(|(slot, kind)| kind.is_sliced().then_some(slot))
    }

    /// Calls `visit` with runs that cover the first `slots` slots, but skips long runs of fixed shapes.
    #[inline]
    pub fn each_unfixed_run(&self, slots: usize, mut visit: impl FnMut(Range<usize>)) {
        /// This many slots are checked at once, with vector instructions.
        const RUN: usize = 256;
        for (first, run) in (0..).step_by(RUN).zip(self.now.chunks(RUN)) {
            if run
                .iter()
                .map(|kind| u8::from(kind.is_fixed()))
                .fold(1, u8::min)
                == 0
            {
                visit(first..first + run.len());
            }
        }
        visit(self.now.len()..slots);
    }
}
