//! The axis-aligned bounding box that the trees store.

use bevy_math::{DAffine3, DVec3, Vec3};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Aabb {
    pub min: Vec3,
    pub max: Vec3,
}

impl Aabb {
    /// Holds nothing, so a union with it changes nothing.
    pub const EMPTY: Self = Self {
        min: Vec3::INFINITY,
        max: Vec3::NEG_INFINITY,
    };
    /// Stands for a box with no bounds, such as that of a half-space. It is finite so that arithmetic on it gives no NaN.
    pub const EVERYTHING: Self = Self {
        min: Vec3::MIN,
        max: Vec3::MAX,
    };

    /// The smallest box that holds the `points`.
    pub fn of(points: impl IntoIterator<Item = Vec3>) -> Self {
        let boxes = points.into_iter().map(|point| Self {
            min: point,
            max: point,
        });
        boxes.fold(Self::EMPTY, Self::union)
    }

    /// A box that holds everything within `radius` of the line between two `ends`.
    pub fn around([from, to]: [DVec3; 2], radius: f64) -> Self {
        Self {
            min: (from.min(to) - radius)
                .as_vec3()
                .map(|x| x.next_down().max(f32::MIN)),
            max: (from.max(to) + radius)
                .as_vec3()
                .map(|x| x.next_up().min(f32::MAX)),
        }
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.min.cmple(other.max).all() && other.min.cmple(self.max).all()
    }

    /// The gap between two boxes, which is zero if they overlap.
    pub fn distance(self, other: Self) -> f64 {
        (self.min - other.max)
            .max(other.min - self.max)
            .max(Vec3::ZERO)
            .as_dvec3()
            .length()
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
        }
    }

    pub fn centre(self) -> DVec3 {
        self.min.as_dvec3().midpoint(self.max.as_dvec3())
    }

    pub fn half_size(self) -> DVec3 {
        (self.max.as_dvec3() - self.min.as_dvec3()) / 2.0
    }

    /// A box that holds this box after it is moved by `pose` and widened by `radius`. The result is rounded outward.
    pub fn moved(self, pose: &DAffine3, radius: f64) -> Self {
        let centre = pose.transform_point3(self.centre());
        let half = pose.matrix3.abs() * self.half_size() + radius;
        let (min, max) = ((centre - half).as_vec3(), (centre + half).as_vec3());
        match self != Self::EVERYTHING && min.is_finite() && max.is_finite() {
            true => Self {
                min: min.map(|x| x.next_down().max(f32::MIN)),
                max: max.map(|x| x.next_up().min(f32::MAX)),
            },
            false => Self::EVERYTHING,
        }
    }
}
