//! Remembers the pieces of a level that were near a convex body where a sweep ended. That body's next event is most often there, and
//! then needs no search of the level's tree.

use bevy_math::DVec3;

use crate::shape::{Figure, Piece};

/// What the latest sweep of one convex body has found. It must not outlive the shapes that the body is swept against.
#[derive(Default)]
pub(crate) struct Nearby {
    /// `None` until a sweep has been finished.
    end: Option<End>,
    /// Each piece, with the span of time in which it may have been near.
    pieces: Vec<(Piece, [f64; 2])>,
}

#[derive(Clone, Copy)]
struct End {
    /// The address of the level's shape.
    level: usize,
    /// Where the level was relative to the body.
    offset: DVec3,
    /// No piece within this gap is missing.
    gap: f64,
}

impl Nearby {
    /// Forgets the last sweep.
    pub(super) fn begin(&mut self) {
        self.end = None;
        self.pieces.clear();
    }

    /// Notes a `piece` that the sweep may be near during a `span`.
    #[inline(always)]
    pub(super) fn add(&mut self, piece: &Piece, span: [f64; 2]) {
        self.pieces.push((piece.clone(), span));
    }

    /// Ends a sweep of this `gap` at some `time`, when the `level` has this `offset`.
    pub(super) fn finish(&mut self, level: Figure, (time, offset): (f64, DVec3), gap: f64) {
        self.pieces
            .retain(|&(_, [first, last])| first <= time && time <= last);
        self.end = Some(End {
            level: address(level),
            offset,
            gap,
        });
    }

    /// All the pieces that are within a `gap` when the `level` has this `offset`, and a few more. `None` if those are not known.
    pub(super) fn within(
        &self,
        gap: f64,
        level: Figure,
        offset: DVec3,
    ) -> Option<impl Iterator<Item = &Piece>> {
        let end = self.end.filter(|end| end.level == address(level))?;
        let is_known = (offset - end.offset).abs().element_sum() + gap <= end.gap;
        is_known.then(|| self.pieces.iter().map(|(piece, _)| piece))
    }
}

fn address(level: Figure) -> usize {
    level
        .shape
        .map_or(0, |shape| core::ptr::from_ref(shape).addr())
}
