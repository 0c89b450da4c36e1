//! The shapes of the bodies that have one, by slot. Unlike the extras, they stay from tick to tick.

use core::ops::Range;

use bevy_ecs::entity::Entity;
use bevy_math::DVec2;
use bevy_transform::components::Transform;

use crate::broad_phase::Changes;
use crate::shapes::{Placed, Shape};

/// One of the world's tables of scenery, as it was last read.
#[derive(Default)]
pub(super) struct KeptTable {
    /// A bit for each of the optional components.
    pub columns: u8,
    pub entities: Vec<Entity>,
}

/// All but the position that a craft's centred shape was placed by. While that is the same, so is the [`Placed`].
#[derive(Clone, Copy, Default)]
pub(super) struct Stance {
    geometry: usize,
    /// The bits of its rotation, its scale and its rounding.
    numbers: [u32; 8],
}

impl Stance {
    #[inline(always)]
    pub fn new(shape: &Shape, transform: &Transform) -> Self {
        let ((geometry, radius), [x, y, z, w], scale) = (
            shape.identity(),
            transform.rotation.to_array(),
            transform.scale,
        );
        let bits = f32::to_bits;
        let numbers = [
            bits(x),
            bits(y),
            bits(z),
            bits(w),
            bits(scale.x),
            bits(scale.y),
            bits(scale.z),
            bits(radius),
        ];
        Self { geometry, numbers }
    }

    #[inline(always)]
    fn is(&self, other: &Self) -> bool {
        (self.geometry == other.geometry) & (self.numbers == other.numbers)
    }
}

/// All is empty until there is a shape.
#[derive(Default)]
pub(super) struct ShapeTable {
    pub placed: Vec<Option<Placed>>,
    /// Their half axes again, where a test of many boxes finds them in the cache.
    pub boxes: Vec<Option<[DVec2; 2]>>,
    /// The default for a shape that has none.
    pub stances: Vec<Stance>,
    /// Whether each slot has a shape that has not been read in this tick.
    is_unread: Vec<bool>,
    has_shape: Vec<bool>,
    /// Whether each stays as it is without being read.
    pub is_kept: Vec<bool>,
    pub kept: Vec<KeptTable>,
    /// Whether each is scenery, which has a tree of its own and no proxy.
    is_scenery: Vec<bool>,
    pub scenery: usize,
    /// The slots whose scenery has come, gone or changed in this tick.
    pub scenery_changes: Vec<u32>,
    /// Those of them whose scenery has come or gone.
    reclassed: Vec<u32>,
    count: usize,
}

impl ShapeTable {
    pub fn begin(&mut self) {
        self.scenery_changes.clear();
        self.reclassed.clear();
        let flags = self
            .is_unread
            .iter_mut()
            .zip(&self.has_shape)
            .zip(&self.is_kept);
        flags.for_each(|((is_unread, &has_shape), &is_kept)| *is_unread = has_shape & !is_kept);
    }

    /// Takes note that a slot has a shape in this tick, and returns its place.
    #[inline]
    pub fn read(&mut self, slot: usize, is_scenery: bool) -> &mut Option<Placed> {
        if slot >= self.placed.len() {
            self.placed.resize(slot + 1, None);
            self.boxes.resize(slot + 1, None);
            self.stances.resize(slot + 1, Stance::default());
            for flags in [
                &mut self.is_unread,
                &mut self.has_shape,
                &mut self.is_kept,
                &mut self.is_scenery,
            ] {
                flags.resize(slot + 1, false);
            }
        }
        (self.is_unread[slot], self.stances[slot], self.boxes[slot]) =
            (false, Stance::default(), None);
        self.count += usize::from(!core::mem::replace(&mut self.has_shape[slot], true));
        self.classify(slot, is_scenery);
        &mut self.placed[slot]
    }

    #[inline(always)]
    pub fn has_stance(&self, slot: usize, stance: &Stance) -> bool {
        self.stances.get(slot).is_some_and(|old| old.is(stance))
    }

    /// As [`read`](Self::read), for a shape that is just as it was.
    #[inline(always)]
    pub fn read_again(&mut self, slot: usize) {
        self.is_unread[slot] = false;
    }

    #[inline]
    fn classify(&mut self, slot: usize, is_scenery: bool) {
        if core::mem::replace(&mut self.is_scenery[slot], is_scenery) != is_scenery {
            self.scenery = if is_scenery {
                self.scenery + 1
            } else {
                self.scenery - 1
            };
            self.reclassed.push(slot as u32);
        }
    }

    pub fn keep(&mut self, slot: usize, is_kept: bool) {
        if self.get(slot as u32).is_some() {
            (self.is_kept[slot], self.is_unread[slot]) = (is_kept, !is_kept);
        }
    }

    /// Drops the shapes that have not been read, and leaves among the `changes` only those that matter to proxies.
    pub fn finish(&mut self, changes: &mut Changes) {
        // This, unlike a search that stops early, becomes vector code.
        if self
            .is_unread
            .iter()
            .map(|&is_unread| u8::from(is_unread))
            .fold(0, u8::max)
            == 1
        {
            for slot in 0..self.placed.len() {
                if self.is_unread[slot] {
                    (self.placed[slot], self.has_shape[slot], self.count) =
                        (None, false, self.count - 1);
                    (self.stances[slot], self.boxes[slot]) = (Stance::default(), None);
                    self.classify(slot, false);
                }
            }
        }
        if self.scenery > 0 {
            changes.altered.retain(|&slot| !self.is_scenery(slot));
            changes.escaped.retain(|&slot| !self.is_scenery(slot));
        }
        if !self.reclassed.is_empty() {
            changes.altered.extend(&self.reclassed);
            changes.altered.sort_unstable();
            changes.altered.dedup();
            changes
                .escaped
                .retain(|slot| changes.altered.binary_search(slot).is_err());
            self.scenery_changes.extend(&self.reclassed);
        }
        if self.count == 0 && !self.placed.is_empty() {
            *self = Self {
                scenery_changes: core::mem::take(&mut self.scenery_changes),
                kept: core::mem::take(&mut self.kept),
                ..Self::default()
            };
        }
    }

    #[inline(always)]
    pub fn has(&self, slot: u32) -> bool {
        self.has_shape.get(slot as usize) == Some(&true)
    }

    #[inline(always)]
    pub fn get(&self, slot: u32) -> Option<&Placed> {
        self.has(slot)
            .then(|| self.placed[slot as usize].as_ref())?
    }

    #[inline(always)]
    pub fn is_scenery(&self, slot: u32) -> bool {
        self.is_scenery.get(slot as usize) == Some(&true)
    }

    /// Gives `visit` the first so many slots, but for long runs of scenery.
    #[inline]
    pub fn each_run(&self, slots: usize, mut visit: impl FnMut(Range<usize>)) {
        /// So many are passed over at once, with vector instructions.
        const RUN: usize = 256;
        for (first, run) in (0..).step_by(RUN).zip(self.is_scenery.chunks(RUN)) {
            if run
                .iter()
                .map(|&is_scenery| u8::from(is_scenery))
                .fold(1, u8::min)
                == 0
            {
                visit(first..first + run.len());
            }
        }
        visit(self.is_scenery.len()..slots);
    }
}
