//! Macros that add code only for the dimensions whose Cargo features, `2d` and `3d`, are on.
//!
//! Nearly all the code is generic over the vector type, and is compiled only for the dimensions whose systems are added. The
//! components of both dimensions always exist, so that a bridge or an inspector needs no features of its own.

/// Runs a statement once for each dimension that is on, 2D first, with its vector as the type `$V`.
macro_rules! for_each_dimension {
    ($V:ident => $statement:expr) => {{
        #[cfg(feature = "2d")]
        {
            type $V = bevy_math::Vec2;
            $statement;
        }
        #[cfg(feature = "3d")]
        {
            type $V = bevy_math::Vec3;
            $statement;
        }
    }};
}

/// Makes a chain of one generic system for each dimension that is on, 2D first, with its vector as the type `$V`.
macro_rules! systems_of_each_dimension {
    ($V:ident => $system:expr) => {{
        use bevy_ecs::schedule::IntoScheduleConfigs as _;
        #[cfg(all(feature = "2d", feature = "3d"))]
        let systems = (
            {
                type $V = bevy_math::Vec2;
                $system
            },
            {
                type $V = bevy_math::Vec3;
                $system
            },
        );
        #[cfg(all(feature = "2d", not(feature = "3d")))]
        let systems = ({
            type $V = bevy_math::Vec2;
            $system
        },);
        #[cfg(all(not(feature = "2d"), feature = "3d"))]
        let systems = ({
            type $V = bevy_math::Vec3;
            $system
        },);
        #[cfg(not(any(feature = "2d", feature = "3d")))]
        let systems = (|| {},);
        systems.chain_ignore_deferred()
    }};
}

pub(crate) use {for_each_dimension, systems_of_each_dimension};

/// Whether the feature of the dimension with this many `axes` is on. Code under `if const { is_on(V::AXES) }` is not compiled
/// for a dimension that is off.
pub(crate) const fn is_on(axes: usize) -> bool {
    [cfg!(feature = "2d"), cfg!(feature = "3d")][axes - 2]
}
