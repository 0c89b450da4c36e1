//! The plugin's components that a bridge may write, each with its bit.

use bevy::{ecs::component::Mutable, prelude::*};
use collision_predict::{
    bridging::{EngineRest, EngineRules, EngineSurface, EngineSway, EngineTraits},
    prelude::*,
};

/// A component that a bridge may write. The trait is not exported.
pub trait Mirrorable: Component<Mutability = Mutable> + Clone + Default {
    /// The component's bit in `Mirrored`. Saved scenes hold these bits, so they must not change.
    const BIT: u16;

    /// Whether the two are equal, so that there is no need to write.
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

// Shapes are never compared, since one is made only when its collider has changed. A sway changes on every tick.
mirrorable! { |_, _| false; 0: BoundingShape2d, BoundingShape3d; 13: EngineSway; }
// The hidden components share a bit, since they are never the game's.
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
    13: EngineRules, EngineSurface, EngineTraits, EngineRest;
    14: Bounces;
    15: Walks;
}

impl<V: PredictionVector> Mirrorable for PlannedPath<V> {
    const BIT: u16 = 1 << 12;

    fn is(&self, other: &Self) -> bool {
        self == other
    }
}
