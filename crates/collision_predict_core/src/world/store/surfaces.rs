//! What a physics engine's solid colliders are made of.

use std::sync::Arc;

use crate::support::id::{Id, IdMap, IdMapper};

/// The surface of one collider.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Surface {
    /// How much it makes bodies rebound.
    pub restitution: Coefficient,
    /// How much it resists sliding.
    pub friction: Coefficient,
    /// The engine's own layers: those that the collider is on, and those that it collides with. A game may give the body other
    /// layers for prediction, but these decide what turns it.
    pub layers: [u32; 2],
    /// Whether the game is taken to have a hook that makes it a one-way platform.
    pub is_one_way: bool,
}

/// A restitution or a friction, and how it is combined with that of another surface.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Coefficient {
    /// This surface's own value.
    pub value: f32,
    /// How two values are combined.
    pub rule: CombineRule,
    /// Of two surfaces, the one with the higher priority chooses the rule.
    pub priority: u8,
}

/// A way to combine two coefficients.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum CombineRule {
    /// Half of their sum.
    #[default]
    Average,
    /// The square root of their product.
    GeometricMean,
    /// The smaller.
    Min,
    /// The larger.
    Max,
    /// Their product.
    Multiply,
    /// Their sum, up to 1.
    ClampedSum,
}

impl Coefficient {
    /// The value for a contact between two surfaces. One that is not valid gives zero.
    pub fn combined(self, other: Self) -> f32 {
        let (a, b) = (self.value, other.value);
        let value = match if self.priority >= other.priority {
            self.rule
        } else {
            other.rule
        } {
            CombineRule::Average => a.midpoint(b),
            CombineRule::GeometricMean => (a * b).sqrt(),
            CombineRule::Min => a.min(b),
            CombineRule::Max => a.max(b),
            CombineRule::Multiply => a * b,
            CombineRule::ClampedSum => (a + b).min(1.0),
        };
        if value.is_finite() {
            value.max(0.0)
        } else {
            0.0
        }
    }
}

/// The surface of each solid collider. Clones share their data.
#[derive(Clone, Default)]
pub struct Surfaces(Arc<IdMap<Surface>>);

impl Surfaces {
    /// Sets or removes the surface of a `collider`.
    pub fn set(&mut self, collider: Id, surface: Option<Surface>) {
        let all = Arc::make_mut(&mut self.0);
        _ = match surface {
            Some(surface) => all.insert(collider, surface),
            None => all.remove(&collider),
        };
    }

    #[inline]
    pub(crate) fn get(&self, collider: Id) -> Option<&Surface> {
        self.0.get(&collider)
    }

    pub(super) fn map_ids(&mut self, map: IdMapper) {
        self.0 = Arc::new(
            self.0
                .iter()
                .map(|(&collider, &surface)| (map(collider), surface))
                .collect(),
        );
    }
}
