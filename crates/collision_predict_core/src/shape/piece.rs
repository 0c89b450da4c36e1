//! One convex piece of a shape, as it lies now.

use bevy_math::{DAffine3, DMat3, DVec2, DVec3, Vec3};
use smallvec::SmallVec;

/// Enough for a rectangle.
pub(super) const INLINE_POINTS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Core {
    /// The hull of the points, which has no inside: a point, a segment or, in 3D, a flat face.
    Thin,
    /// The hull of the points.
    Solid,
    /// All that lies behind its one point, with this outward normal.
    HalfSpace(DVec3),
}

/// All that is within a radius of a core.
#[derive(Clone, Debug)]
pub struct Piece {
    /// From the centre of its body. There is at least one.
    pub points: SmallVec<[DVec3; INLINE_POINTS]>,
    /// How far it is rounded.
    pub radius: f64,
    pub(super) core: Core,
}

impl Piece {
    #[inline]
    pub(super) fn ball(radius: f64) -> Self {
        Self::point(DVec3::ZERO, radius)
    }

    /// A ball of this `radius` round a `point`.
    #[inline]
    pub fn point(point: DVec3, radius: f64) -> Self {
        Self {
            points: SmallVec::from_buf_and_len([point; INLINE_POINTS], 1),
            radius,
            core: Core::Thin,
        }
    }

    #[inline(always)]
    pub(super) fn new(points: &[Vec3], core: Core, pose: &DAffine3, radius: f64) -> Self {
        let posed = |point: &Vec3| pose.transform_point3(point.as_dvec3());
        // For so few, this is far quicker than collecting.
        let points = if points.len() <= INLINE_POINTS {
            let mut inline = [DVec3::ZERO; INLINE_POINTS];
            for (place, point) in inline.iter_mut().zip(points) {
                *place = posed(point);
            }
            SmallVec::from_buf_and_len(inline, points.len())
        } else {
            points.iter().map(posed).collect()
        };
        Self {
            points,
            radius,
            core,
        }
    }

    pub(super) fn half_space(normal: Vec3, pose: &DAffine3, radius: f64) -> Self {
        // A normal goes by the cofactors, which exist even if the map flattens space.
        let DMat3 {
            x_axis: x,
            y_axis: y,
            z_axis: z,
        } = pose.matrix3;
        let (cofactors, normal) = (
            DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y)),
            normal.as_dvec3().normalize(),
        );
        let turned = cofactors
            * normal
            * if pose.matrix3.determinant() < 0.0 {
                -1.0
            } else {
                1.0
            };
        Self::new(
            &[Vec3::ZERO],
            Core::HalfSpace(turned.normalize_or(normal)),
            pose,
            radius,
        )
    }

    /// Its outward normal, if it is a half-space.
    #[inline(always)]
    pub fn plane(&self) -> Option<DVec3> {
        match self.core {
            Core::HalfSpace(normal) => Some(normal),
            Core::Thin | Core::Solid => None,
        }
    }

    /// From the origin to the middles of two sides, if it is a parallelogram about that with no rounding.
    #[inline]
    pub(super) fn half_axes(&self) -> Option<[DVec2; 2]> {
        let &[a, b, c, d] = &self.points[..] else {
            return None;
        };
        let is_box = self.radius == 0.0 && a == -c && b == -d && a.z == 0.0 && b.z == 0.0;
        is_box.then(|| [(a + b).truncate() / 2.0, (a - b).truncate() / 2.0])
    }

    /// Whether its core has an inside.
    #[inline(always)]
    pub fn is_solid(&self) -> bool {
        self.core != Core::Thin
    }

    /// A point within its core.
    #[inline]
    pub fn centre(&self) -> DVec3 {
        self.points.iter().sum::<DVec3>() / self.points.len() as f64
    }

    /// How far its points go from `centre`.
    #[inline]
    pub(crate) fn reach_from(&self, centre: DVec3) -> f64 {
        self.points
            .iter()
            .map(|point| point.distance_squared(centre))
            .fold(0.0, f64::max)
            .sqrt()
    }

    /// Draws its core in by at most `length`.
    pub(crate) fn shrink(&mut self, length: f64) {
        let (centre, plane) = (self.centre(), self.plane());
        let share = (length / self.reach_from(centre)).min(0.5);
        for point in &mut self.points {
            *point += plane.map_or((centre - *point) * share, |normal| normal * -length);
        }
    }
}
