//! The vector traits that let every stage be written once for both 2D and 3D.

use core::{
    fmt::Debug,
    ops::{Add, Div, Index, IndexMut, Mul, Neg, Sub},
};

use bevy_math::{DVec2, DVec3, Vec2, Vec3};
use bevy_reflect::{FromReflect, Reflectable};

/// A vector that predictions can be made in: [`Vec2`] or [`Vec3`]. This trait is sealed.
pub trait PredictionVector: Sealed + Reflectable + FromReflect {
    /// The two or three coordinates, x first, for editors that serve both dimensions.
    fn coordinates_mut(&mut self) -> &mut [f32];
}

impl PredictionVector for Vec2 {
    fn coordinates_mut(&mut self) -> &mut [f32] {
        self.as_mut()
    }
}

impl PredictionVector for Vec3 {
    fn coordinates_mut(&mut self) -> &mut [f32] {
        self.as_mut()
    }
}

/// Plain data that threads can share.
pub trait Plain: Copy + Default + Send + Sync + 'static {}

impl<T: Copy + Default + Send + Sync + 'static> Plain for T {}

/// The arithmetic that every vector has, over scalars `S`.
pub trait Arithmetic<S>:
    Plain
    + Debug
    + PartialEq
    + Add<Output = Self>
    + Sub<Output = Self>
    + Neg<Output = Self>
    + Mul<S, Output = Self>
    + Div<S, Output = Self>
    + IndexMut<usize>
    + Index<usize, Output = S>
{
}

impl Arithmetic<f32> for Vec2 {}
impl Arithmetic<f32> for Vec3 {}
impl Arithmetic<f64> for DVec2 {}
impl Arithmetic<f64> for DVec3 {}

/// A vector of `f64`s.
#[doc(hidden)]
pub trait WideVector: Arithmetic<f64> {
    /// The number of coordinates.
    const DIMENSIONS: usize = size_of::<Self>() / size_of::<f64>();

    fn dot(self, other: Self) -> f64;
    /// The sum of the absolute values of the coordinates. It is never less than the length.
    fn taxicab(self) -> f64;
    /// The largest absolute value of a coordinate. It is never more than the length.
    fn largest(self) -> f64;
    fn min(self, other: Self) -> Self;
    fn max(self, other: Self) -> Self;
    /// Drops the coordinates that this dimension lacks.
    fn from_3d(vector: DVec3) -> Self;
    /// Fills the coordinates that this dimension lacks with zero.
    fn to_3d(self) -> DVec3;

    #[inline(always)]
    fn length(self) -> f64 {
        self.dot(self).sqrt()
    }

    /// The unit vector in the same direction, or `None` if the length is zero or NaN.
    #[inline(always)]
    fn unit(self) -> Option<Self> {
        let length = self.length();
        (length > 0.0).then(|| self / length)
    }
}

macro_rules! impl_wide {
    ($($wide:ty),*) => {$(
        impl WideVector for $wide {
            #[inline(always)]
            fn dot(self, other: Self) -> f64 {
                <$wide>::dot(self, other)
            }

            #[inline(always)]
            fn taxicab(self) -> f64 {
                self.abs().element_sum()
            }

            #[inline(always)]
            fn largest(self) -> f64 {
                self.abs().max_element()
            }

            #[inline(always)]
            fn min(self, other: Self) -> Self {
                <$wide>::min(self, other)
            }

            #[inline(always)]
            fn max(self, other: Self) -> Self {
                <$wide>::max(self, other)
            }

            #[inline(always)]
            fn from_3d(vector: DVec3) -> Self {
                Self::from_slice(&vector.to_array())
            }

            #[inline(always)]
            fn to_3d(self) -> DVec3 {
                let mut all = [0.0; 3];
                self.write_to_slice(&mut all);
                DVec3::from_array(all)
            }
        }
    )*};
}

impl_wide!(DVec2, DVec3);

/// The operations that the core needs from a [`PredictionVector`]. The plugin does not re-export this trait, so games cannot
/// implement it.
#[doc(hidden)]
pub trait Sealed: Arithmetic<f32> {
    /// The number of coordinates.
    const AXES: usize;
    /// The pair of axes for each component of a cross product: one pair in 2D, and three in 3D.
    const PLANES: &[(usize, usize)];
    /// The same vector in `f64`.
    type Wide: WideVector;
    /// One `T` for each axis.
    type PerAxis<T: Plain>: Plain + IndexMut<usize, Output = T>;

    fn widen(self) -> Self::Wide;
    fn narrow(wide: Self::Wide) -> Self;
    /// Drops the coordinates that this dimension lacks.
    fn from_world(world: Vec3) -> Self;
    /// Fills the coordinates that this dimension lacks with zero.
    fn to_world(self) -> Vec3;
    /// The sum of the absolute values of the coordinates. It is never less than the length, and is NaN if any coordinate is.
    fn taxicab(self) -> f32;
    fn all_finite(self) -> bool;
}

macro_rules! impl_sealed {
    ($vector:ty, $wide:ty, $axes:literal, $planes:expr, $widen:ident, $narrow:ident) => {
        impl Sealed for $vector {
            const AXES: usize = $axes;
            const PLANES: &[(usize, usize)] = &$planes;
            type Wide = $wide;
            type PerAxis<T: Plain> = [T; $axes];

            #[inline(always)]
            fn widen(self) -> $wide {
                self.$widen()
            }

            #[inline(always)]
            fn narrow(wide: $wide) -> Self {
                wide.$narrow()
            }

            #[inline(always)]
            fn from_world(world: Vec3) -> Self {
                Self::from_slice(&world.to_array())
            }

            #[inline(always)]
            fn to_world(self) -> Vec3 {
                let mut world = [0.0; 3];
                self.write_to_slice(&mut world);
                Vec3::from_array(world)
            }

            #[inline(always)]
            fn taxicab(self) -> f32 {
                self.abs().element_sum()
            }

            #[inline(always)]
            fn all_finite(self) -> bool {
                self.is_finite()
            }
        }
    };
}

impl_sealed!(Vec2, DVec2, 2, [(0, 1)], as_dvec2, as_vec2);
impl_sealed!(Vec3, DVec3, 3, [(0, 1), (1, 2), (2, 0)], as_dvec3, as_vec3);

/// The dot product of two widened vectors.
#[inline(always)]
pub(crate) fn dot<V: PredictionVector>(a: V::Wide, b: V::Wide) -> f64 {
    (0..V::AXES).map(|axis| a[axis] * b[axis]).sum()
}

/// The unit vector +x, which is the fallback wherever a direction is undefined.
pub(crate) fn x_axis<V: PredictionVector>() -> V::Wide {
    V::from_world(Vec3::X).widen()
}
