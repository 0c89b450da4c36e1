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
    /// A ball that flies straight or stands still, and has no extras. It may have a lifetime. Most bodies are of this kind.
    #[default]
    Ball,
    /// A ball that flies straight or stands still, and has extras such as a craft that it ignores.
    BallWithExtras,
    /// A ball on a curve.
    CurvedBall,
    /// A box in 2D that flies straight, and has no rounding and no extras.
    Box,
    /// Any other shape whose centre flies straight. It may turn.
    Shape,
    /// A shape whose centre is on a curve.
    CurvedShape,
    /// A shape that is scenery, or that rests in a physics engine.
    FixedShape,
    /// A ball that is scenery, while such balls are [parked](super::BodyStore::park_balls), or a ball that is
    /// [dormant](super::BodyView::is_dormant).
    FixedBall,
    /// A ball whose craft is followed through its contacts.
    FollowedBall,
    /// A shape whose craft is followed through its contacts.
    FollowedShape,
    /// A dormant ball that something will disturb. It is followed, and is still in the tree of scenery too.
    RousedBall,
    /// Likewise, a dormant shape.
    RousedShape,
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
            (None, Some(own)) if own.course.response.is_some() => {
                if is_idle(record, extras) {
                    Self::FixedBall
                } else {
                    Self::FollowedBall
                }
            }
            (None, Some(extras)) if extras.is_curved => Self::CurvedBall,
            (None, Some(_)) => Self::BallWithExtras,
            (Some(_), _) if is_idle(record, extras) => Self::FixedShape,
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
            Self::Box
                | Self::Shape
                | Self::CurvedShape
                | Self::FixedShape
                | Self::FollowedShape
                | Self::RousedShape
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
        matches!(
            self,
            Self::FollowedBall | Self::FollowedShape | Self::RousedBall | Self::RousedShape
        )
    }

    /// Whether the body is fixed. The search holds such bodies in the tree of scenery.
    #[inline(always)]
    pub fn is_fixed(self) -> bool {
        matches!(
            self,
            Self::FixedShape | Self::FixedBall | Self::RousedBall | Self::RousedShape
        )
    }

    /// The kind that a body of this kind has while it is followed.
    pub fn roused(self) -> Self {
        match self {
            Self::FixedBall => Self::RousedBall,
            Self::FixedShape => Self::RousedShape,
            other => other,
        }
    }
}

/// Whether a body stays where it is, whatever hits it.
#[inline(always)]
pub(super) fn is_idle<V: PredictionVector>(
    record: &BodyRecord<V>,
    extras: Option<&Extras<V>>,
) -> bool {
    let rests = |extras: &Extras<V>| {
        extras.rules.is_resting
            && !extras.is_curved
            && !extras.course.is_attracted
            && extras.turn.is_still()
            && record.ball.velocity == V::default()
    };
    (record.filter.craft == Filter::SCENERY && !extras.is_some_and(|it| it.is_curved))
        || extras.is_some_and(rests)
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
    /// Whether each slot holds an idle body that stays without being written again.
    pub is_kept: Vec<bool>,
    /// How many slots are kept, and how many of those are not of the kind `Ball`.
    pub kept: usize,
    kept_others: usize,
    /// How many slots are curved, and how many are fixed.
    pub curved: usize,
    pub fixed: usize,
    /// The slots of the followed bodies.
    pub followed: Vec<u32>,
    /// Those of them that have been roused, each with the kind that it had. They do not count as curved.
    pub roused: Vec<(u32, Kind)>,
}

impl Kinds {
    /// Starts a tick. Every slot that is not kept becomes a `Ball`, so the quick loop for plain balls need not write kinds.
    pub fn begin(&mut self) {
        self.roused
            .drain(..)
            .for_each(|(slot, kind)| self.now[slot as usize] = kind);
        self.before.clone_from(&self.now);
        core::mem::swap(&mut self.written, &mut self.reset);
        self.written.clear();
        self.followed.clear();
        if self.kept > 0 {
            self.reset
                .retain(|&slot| self.is_kept.get(slot as usize) != Some(&true));
        }
        for &slot in &self.reset {
            self.fixed -= usize::from(core::mem::take(&mut self.now[slot as usize]).is_fixed());
        }
        self.curved = 0;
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

    /// Keeps the idle body that has just been written to a slot.
    pub fn keep(&mut self, slot: usize) {
        self.is_kept.resize(self.is_kept.len().max(slot + 1), false);
        self.is_kept[slot] = true;
        self.kept += 1;
        self.kept_others += usize::from(self.now(slot as u32) != Kind::Ball);
    }

    /// Has the dormant body in a slot followed, for the rest of this tick.
    pub fn rouse(&mut self, slot: u32) {
        let kind = &mut self.now[slot as usize];
        self.roused
            .push((slot, core::mem::replace(kind, kind.roused())));
        self.followed.push(slot);
    }

    /// How many slots are on curves that are known without following any contact.
    pub fn sliced(&self) -> usize {
        self.curved + self.roused.len() - self.followed.len()
    }

    /// Changes the kind of a slot that is kept.
    pub fn change(&mut self, slot: usize, kind: Kind) {
        let old = self.now(slot as u32);
        if old != kind {
            self.now.resize(self.now.len().max(slot + 1), Kind::Ball);
            self.now[slot] = kind;
            self.kept_others =
                self.kept_others + usize::from(kind != Kind::Ball) - usize::from(old != Kind::Ball);
            self.fixed = self.fixed + usize::from(kind.is_fixed()) - usize::from(old.is_fixed());
        }
    }

    /// Stops keeping a slot, so that it must be written again like any other.
    pub fn release(&mut self, slot: usize) {
        self.reset
            .extend((self.now(slot as u32) != Kind::Ball).then_some(slot as u32));
        self.change(slot, Kind::Ball);
        self.is_kept[slot] = false;
        self.kept -= 1;
    }

    #[inline(always)]
    pub fn is_kept(&self, slot: usize) -> bool {
        self.is_kept.get(slot) == Some(&true)
    }

    pub fn finish(&mut self) {
        if self.written.is_empty() && self.kept_others == 0 {
            (self.now, self.before, self.reset) = Default::default();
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
        let kinds = if self.sliced() > 0 {
            &self.now[..]
        } else {
            &[]
        };
        (0..)
            .zip(kinds)
            .filter_map(|(slot, kind)| kind.is_sliced().then_some(slot))
    }

    /// Calls `visit` with runs that cover the first `slots` slots, but skips long runs of fixed bodies.
    #[inline]
    pub fn each_unfixed_run(&self, slots: usize, visit: impl FnMut(Range<usize>)) {
        runs(&self.now, Kind::is_fixed, slots).for_each(visit);
    }

    /// Runs that cover the first `slots` slots, but for long runs of kept bodies.
    #[inline]
    pub fn unkept_runs(&self, slots: usize) -> impl Iterator<Item = Range<usize>> {
        runs(&self.is_kept, |is_kept| is_kept, slots)
    }
}

/// Runs that cover the first `slots` slots, but for those in which every slot's flag `is_skipped`.
#[inline]
fn runs<T: Copy>(
    flags: &[T],
    is_skipped: impl Fn(T) -> bool,
    slots: usize,
) -> impl Iterator<Item = Range<usize>> {
    /// This many slots are checked at once, with vector instructions.
    const RUN: usize = 64;
    let flagged = (0..).step_by(RUN).zip(flags.chunks(RUN));
    let wanted = flagged.filter(move |(_, run)| {
        run.iter()
            .map(|&flag| u8::from(is_skipped(flag)))
            .fold(1, u8::min)
            == 0
    });
    wanted
        .map(|(first, run)| first..first + run.len())
        .chain(Some(flags.len()..slots))
}
