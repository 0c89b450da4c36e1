//! The shapes of the bodies that have one, by slot. A shape that has not changed is not placed again.

use bevy_math::{DAffine3, DVec2, Quat, Vec3};

use crate::shape::{Placed, Shape};

/// A body's shape, as the plugin writes it.
pub struct PosedShape<'a> {
    /// The shape, which must have no fault.
    pub shape: &'a Shape,
    /// The transform from the shape's own space to the world.
    pub pose: DAffine3,
    /// The most that the pose stretches any length.
    pub scale: f32,
    /// The values that the pose was made from, or the default if the shape must be placed anew on each tick.
    pub stance: Stance,
}

/// Identifies a shape with its rotation and its scale. While those stay the same, a shape that is centred on its own origin need
/// not be placed again.
#[derive(Clone, Copy, Default)]
pub struct Stance {
    /// The address of the shape's geometry. The table keeps that geometry alive, so no other shape can reuse the address.
    geometry: usize,
    /// The bits of the rotation, the scale and the rounding.
    numbers: [u32; 8],
}

impl Stance {
    /// The stance of a `shape` with this `rotation` and `scale`.
    #[inline(always)]
    pub fn new(shape: &Shape, rotation: Quat, scale: Vec3) -> Self {
        let ((geometry, radius), [x, y, z, w], bits) =
            (shape.identity(), rotation.to_array(), f32::to_bits);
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
    pub(super) fn is(&self, other: &Self) -> bool {
        (self.geometry == other.geometry) & (self.numbers == other.numbers)
    }
}

/// The shape in each slot. The three lists are equally long, and are empty while no body has a shape.
#[derive(Default)]
pub(super) struct ShapeTable {
    pub placed: Vec<Option<Placed>>,
    /// A second copy of each plain box's half axes, packed closely for the batched test of boxes.
    pub half_axes: Vec<[DVec2; 2]>,
    pub stances: Vec<Stance>,
    count: usize,
}

impl ShapeTable {
    pub fn insert(&mut self, slot: usize, placed: Placed, stance: Stance) {
        if slot >= self.placed.len() {
            self.placed.resize(slot + 1, None);
            self.half_axes.resize(slot + 1, Default::default());
            self.stances.resize(slot + 1, Stance::default());
        }
        (self.half_axes[slot], self.stances[slot]) =
            (placed.half_axes().unwrap_or_default(), stance);
        self.count += usize::from(self.placed[slot].replace(placed).is_none());
    }

    /// Removes the shape in a `slot`, which must have one.
    pub fn remove(&mut self, slot: usize) {
        (self.placed[slot], self.stances[slot]) = Default::default();
        self.count -= 1;
        if self.count == 0 {
            *self = Self::default();
        }
    }

    #[inline(always)]
    pub fn get(&self, slot: usize) -> Option<&Placed> {
        self.placed.get(slot)?.as_ref()
    }
}
