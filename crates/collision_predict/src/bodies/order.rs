//! The order of bodies that does not depend on entity ids, for games that give them keys.

use bevy_ecs::prelude::*;
use bevy_platform::collections::HashMap;

use crate::components::PredictionKey;
use crate::geometry::{Body, PredictionVector};
use crate::warnings::Warnings;

/// What is compared before the entity. The default is that of an unkeyed body, and comes last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct OrderKey {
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

impl From<&PredictionKey> for OrderKey {
    fn from(key: &PredictionKey) -> Self {
        Self {
            is_unkeyed: false,
            key: key.0,
            part: 0,
            is_lent: false,
        }
    }
}

impl OrderKey {
    pub(super) fn lent_if(self, is_lent: bool) -> Self {
        Self {
            is_lent: is_lent && !self.is_unkeyed,
            ..self
        }
    }

    pub(super) fn inherited<V: PredictionVector>(key: &PredictionKey, ball: &Body<V>) -> Self {
        // Fibonacci hashing: the factor is 2⁶⁴ over the golden ratio.
        let mix = |hash: u64, number: f32| {
            (hash.rotate_left(5) ^ u64::from(number.to_bits())).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        };
        let numbers = (0..V::AXES)
            .map(|axis| ball.position[axis])
            .chain([ball.radius]);
        Self {
            part: ((numbers.fold(0, mix) >> 32) as u32).max(1),
            ..key.into()
        }
    }
}

pub(super) fn warn_of_duplicates(
    keys: Query<(Entity, Ref<PredictionKey>)>,
    mut owners: Local<HashMap<u64, Entity>>,
    mut warnings: Local<Warnings<u64>>,
) {
    // A body that comes back from being disabled changes no key, but does change the count.
    if keys.count() == owners.len() && !keys.iter().any(|(_, key)| key.is_changed()) {
        return;
    }
    owners.clear();
    owners.shrink_to(4 * keys.count());
    for (entity, key) in &keys {
        if let Some(other) = owners.insert(key.0, entity)
            && warnings.is_new(key.0, "duplicate")
        {
            log::warn!(
                "Entities {other} and {entity} both have {:?}, so their order may differ between \
                 apps. Give each a key of its own.",
                *key
            );
        }
    }
    warnings.end_tick();
}
