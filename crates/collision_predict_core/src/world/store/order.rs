//! An order of bodies that does not depend on their ids, for games that give them keys.

use crate::geometry::{Body, PredictionVector};

/// A sort key that takes precedence over a body's id. The default is the key of an unkeyed body, and sorts last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct OrderKey {
    is_unkeyed: bool,
    key: u64,
    /// Zero for a body's own key. For an inherited key it is a hash of the body's position and radius, which tells siblings apart.
    part: u32,
    /// Whether a host has borrowed this key from one of the bodies that it stands for.
    is_lent: bool,
}

impl Default for OrderKey {
    fn default() -> Self {
        Self {
            is_unkeyed: true,
            key: 0,
            part: 0,
            is_lent: false,
        }
    }
}

impl OrderKey {
    /// The order key of a body or a host that has this `key` itself.
    pub fn new(key: u64) -> Self {
        Self {
            is_unkeyed: false,
            key,
            ..Self::default()
        }
    }

    pub(super) fn lent_if(self, is_lent: bool) -> Self {
        Self {
            is_lent: is_lent && !self.is_unkeyed,
            ..self
        }
    }

    /// The order key of a body that inherits this `key` from an ancestor.
    pub(super) fn inherited<V: PredictionVector>(key: u64, ball: &Body<V>) -> Self {
        // Fibonacci hashing: the factor is 2⁶⁴ over the golden ratio.
        let mix = |hash: u64, number: f32| {
            (hash.rotate_left(5) ^ u64::from(number.to_bits())).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        };
        let numbers = (0..V::AXES)
            .map(|axis| ball.position[axis])
            .chain([ball.radius]);
        Self {
            part: ((numbers.fold(0, mix) >> 32) as u32).max(1),
            ..Self::new(key)
        }
    }
}
