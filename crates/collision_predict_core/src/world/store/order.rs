//! The order of bodies that does not depend on entity ids, for games that give them keys.

use crate::geometry::{Body, PredictionVector};

/// What is compared before the entity. The default is that of an unkeyed body, and comes last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct OrderKey {
    is_unkeyed: bool,
    key: u64,
    /// Zero for an entity's own key. Among bodies that inherit one, a hash of their numbers.
    part: u32,
    /// Whether it is that of a body that the entity stands for.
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
    /// That of something which has this `key` itself.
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
