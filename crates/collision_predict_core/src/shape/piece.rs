//! One convex piece of a shape, with its body's present rotation and scale applied.

use bevy_math::{DAffine3, DMat3, DVec2, DVec3, Vec3};
use smallvec::SmallVec;

/// A piece of up to this many points needs no allocation. That is enough for a rectangle.
pub(super) const INLINE_POINTS: usize = 4;

/// The kind of convex set that a piece's points stand for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Core {
    /// A hull with no interior: a point, a segment or, in 3D, a flat face.
    Thin,
    /// A hull with an interior.
    Solid,
    /// Everything behind the plane through the piece's one point, with this outward normal.
    HalfSpace(DVec3),
}

/// A convex core, together with everything that is within a radius of it.
#[derive(Debug)]
pub struct Piece {
    /// The points of the core, relative to the centre of the body. There is at least one.
    pub points: SmallVec<[DVec3; INLINE_POINTS]>,
    /// The radius by which the core is rounded.
    pub radius: f64,
    pub(super) core: Core,
}

// A derived clone would push the points one by one, and even a call to `memcpy` is slow for so few.
impl Clone for Piece {
    #[inline(always)]
    fn clone(&self) -> Self {
        let points = match self.points[..] {
            [a] => SmallVec::from_buf_and_len([a; INLINE_POINTS], 1),
            [a, b, c] => SmallVec::from_buf_and_len([a, b, c, c], 3),
            _ => SmallVec::from_slice(&self.points),
        };
        Self { points, ..*self }
    }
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
        // For so few points, filling an array is far quicker than `collect`.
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

    /// An edge or a triangle, which has the first `count` of these `corners`.
    #[inline(always)]
    pub(super) fn facet([a, b, c]: [Vec3; 3], count: usize, pose: &DAffine3, radius: f64) -> Self {
        let posed = |point: Vec3| pose.transform_point3(point.as_dvec3());
        Self {
            points: SmallVec::from_buf_and_len([posed(a), posed(b), posed(c), DVec3::ZERO], count),
            radius,
            core: Core::Thin,
        }
    }

    pub(super) fn half_space(normal: Vec3, pose: &DAffine3, radius: f64) -> Self {
        // The normal is transformed by the cofactor matrix, which exists even if the pose has no inverse.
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

    /// The segment between two `ends`, rounded by a `radius`.
    #[cfg(feature = "avoidance")]
    pub(crate) fn capsule(ends: [DVec3; 2], radius: f64) -> Self {
        Self {
            points: SmallVec::from_slice(&ends),
            radius,
            core: Core::Thin,
        }
    }

    /// The same piece after a `shift` and then a `turn`.
    #[cfg(feature = "avoidance")]
    pub(crate) fn moved(&self, shift: DVec3, turn: DMat3) -> Self {
        Self {
            points: self
                .points
                .iter()
                .map(|&point| turn * (point + shift))
                .collect(),
            radius: self.radius,
            core: self
                .plane()
                .map_or(self.core, |normal| Core::HalfSpace(turn * normal)),
        }
    }

    /// Its outward normal, if it is a half-space.
    #[inline(always)]
    pub fn plane(&self) -> Option<DVec3> {
        match self.core {
            Core::HalfSpace(normal) => Some(normal),
            Core::Thin | Core::Solid => None,
        }
    }

    /// The vectors from the origin to the middles of two adjacent sides, if the piece is a 2D parallelogram that is centred on
    /// the origin and not rounded.
    #[inline]
    pub(super) fn half_axes(&self) -> Option<[DVec2; 2]> {
        let &[a, b, c, d] = &self.points[..] else {
            return None;
        };
        let is_box = self.radius == 0.0 && a == -c && b == -d && a.z == 0.0 && b.z == 0.0;
        is_box.then(|| [(a + b).truncate() / 2.0, (a - b).truncate() / 2.0])
    }

    /// Whether its core has an interior.
    #[inline(always)]
    pub fn is_solid(&self) -> bool {
        self.core != Core::Thin
    }

    /// A point within its core.
    #[inline]
    pub fn centre(&self) -> DVec3 {
        self.points.iter().sum::<DVec3>() / self.points.len() as f64
    }

    /// The distance from `centre` to the furthest point of the core.
    #[inline]
    pub(crate) fn reach_from(&self, centre: DVec3) -> f64 {
        self.points
            .iter()
            .map(|point| point.distance_squared(centre))
            .fold(0.0, |most, next| if next > most { next } else { most })
            .sqrt()
    }

    /// Moves each point of the core inward by at most `length`. A hull shrinks to no less than half its size.
    pub(crate) fn shrink(&mut self, length: f64) {
        let (centre, plane) = (self.centre(), self.plane());
        let share = (length / self.reach_from(centre)).min(0.5);
        for point in &mut self.points {
            *point += plane.map_or((centre - *point) * share, |normal| normal * -length);
        }
    }
}
