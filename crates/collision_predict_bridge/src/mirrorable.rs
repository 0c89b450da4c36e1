//! The plugin's components that a bridge may write, each with its bit.

use bevy::{ecs::component::Mutable, prelude::*};
use collision_predict::{bridging::EngineRules, prelude::*};

/// A component that a bridge may write. No path outside the crate leads here.
pub trait Mirrorable: Component<Mutability = Mutable> + Clone + Default {
    /// Saved scenes hold these bits.
    const BIT: u16;

    fn is(&self, other: &Self) -> bool;
}

macro_rules! mirrorable {
    ($is:expr; $($bit:literal: $($kind:ty),+;)+) => {$($(
        impl Mirrorable for $kind {
            const BIT: u16 = 1 << $bit;

            fn is(&self, other: &Self) -> bool {
                $is(self, other)
            }
        }
    )+)+};
}

// Shapes are made only when their colliders change.
mirrorable! { |_, _| false; 0: BoundingShape2d, BoundingShape3d; }
mirrorable! { PartialEq::eq;
    1: BoundingCircle2d, BoundingSphere3d;
    2: PredictionLayers;
    3: StopsNothing;
    4: Velocity2d, Velocity3d;
    5: Acceleration2d, Acceleration3d;
    6: LinearDrag;
    7: Spin2d, Spin3d;
    8: SpinPivot;
    9: GroundClearance;
    10: MovedExternally;
    11: Precession;
    13: EngineRules;
}

impl<V: PredictionVector> Mirrorable for PlannedPath<V> {
    const BIT: u16 = 1 << 12;

    fn is(&self, other: &Self) -> bool {
        self == other
    }
}
