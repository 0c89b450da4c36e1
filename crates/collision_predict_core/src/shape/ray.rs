//! Sweeps a ball through axis-aligned boxes, by the slab method.

use core::cell::Cell;

use bevy_math::{DAffine3, DMat3, DVec3, Vec3};

use super::aabb::Aabb;

/// A bound on the relative rounding error of a slab test in `f32`.
pub(super) const DOUBT: f32 = 8.0 * f32::EPSILON;
/// A ray's speed along each axis counts as at least this fraction of its speed along its fastest axis, so that no slab test gives
/// NaN.
const CRAWL: f64 = 1e-30;
/// A matrix is too near to singular to invert if its determinant is below this fraction of the product of its columns' lengths.
const FLATTEST: f64 = 1e-6;

/// A ball that flies straight for a span of time.
#[derive(Clone, Copy)]
pub(crate) struct Ray {
    /// The ball's centre at the start of the span.
    pub origin: DVec3,
    pub velocity: DVec3,
    pub radius: f64,
    pub span: [f64; 2],
    /// How far a radius of 1 extends along each axis. It differs from 1 only in the space of a scaled shape.
    pub(super) stretch: DVec3,
}

impl Ray {
    #[inline]
    pub fn new(origin: DVec3, velocity: DVec3, radius: f64, span: [f64; 2]) -> Self {
        Self {
            origin,
            velocity,
            radius,
            span,
            stretch: DVec3::ONE,
        }
    }

    /// The same ray in the local space of `pose`, where the ball may be an ellipsoid. If `pose` has no reliable inverse, the
    /// result touches every box.
    #[inline]
    pub(super) fn within(&self, pose: &DAffine3) -> Self {
        let (matrix, origin) = (pose.matrix3, self.origin - pose.translation);
        if matrix == DMat3::IDENTITY {
            return Self { origin, ..*self };
        }
        if let Some(stretch) = diagonal_inverse(&matrix) {
            return Self {
                origin: origin * stretch,
                velocity: self.velocity * stretch,
                stretch: stretch.abs(),
                ..*self
            };
        }
        let Some(inverse) = inverse(&matrix) else {
            return Self::new(DVec3::ZERO, DVec3::ZERO, f64::INFINITY, self.span);
        };
        let rows = inverse.transpose();
        Self {
            origin: inverse * origin,
            velocity: inverse * self.velocity,
            // The rounding error of the inverse carries each coordinate into the others, so the radius grows to cover it.
            radius: self.radius + origin.abs().element_sum() * f64::EPSILON / FLATTEST,
            span: self.span,
            stretch: DVec3::new(
                rows.x_axis.length(),
                rows.y_axis.length(),
                rows.z_axis.length(),
            ),
        }
    }
}

/// The diagonal of the inverse, if the matrix is diagonal and has an inverse.
#[inline(always)]
fn diagonal_inverse(matrix: &DMat3) -> Option<DVec3> {
    let diagonal = DVec3::new(matrix.x_axis.x, matrix.y_axis.y, matrix.z_axis.z);
    Some(diagonal.recip()).filter(|it| it.is_finite() && *matrix == DMat3::from_diagonal(diagonal))
}

/// The inverse of a matrix, or `None` if the matrix is singular or nearly so.
#[inline]
pub(super) fn inverse(matrix: &DMat3) -> Option<DMat3> {
    if let Some(factors) = diagonal_inverse(matrix) {
        return Some(DMat3::from_diagonal(factors));
    }
    let [x, y, z] = [matrix.x_axis, matrix.y_axis, matrix.z_axis].map(DVec3::length);
    (matrix.determinant().abs() > FLATTEST * x * y * z).then(|| matrix.inverse())
}

/// The limits of a sweep, in time and in distance. The visitor may tighten them as it finds things.
pub(crate) struct SweepLimits {
    /// Boxes that the ray enters after this time are skipped.
    pub until: Cell<f64>,
    /// Boxes within this distance of the ball count as touched.
    pub gap: Cell<f64>,
    /// Whether boxes are visited in order of distance, and not in order of time.
    seeks_nearest: bool,
}

impl SweepLimits {
    /// Limits for a sweep that prefers the boxes that the ray enters first.
    pub fn soonest(gap: f64) -> Self {
        Self {
            until: Cell::new(f64::INFINITY),
            gap: Cell::new(gap),
            seeks_nearest: false,
        }
    }

    /// Limits for a sweep that prefers the boxes that the ray passes most closely.
    pub fn nearest(gap: f64) -> Self {
        Self {
            seeks_nearest: true,
            ..Self::soonest(gap)
        }
    }

    /// Makes the sweep skip every box that is left.
    pub fn stop(&self) {
        self.until.set(f64::NEG_INFINITY);
    }
}

/// A ray that is prepared for slab tests in `f32`. Progress is measured as distance along the ray's fastest axis, and not as
/// time.
pub(super) struct Slabs {
    /// The speed along the fastest axis.
    speed: f64,
    /// How far the ray may still go. It is negative if the sweep is over.
    pub length: f32,
    /// For each axis, the progress that the ray makes while it moves one unit along that axis.
    inverse: [f32; 3],
    /// For each axis, the face of a box that the ray meets first: 0 for the lower and 1 for the upper.
    first_faces: [usize; 3],
    /// The origin moved by the radius toward the first faces, and the origin moved by the radius away from them.
    origins: [[f32; 3]; 2],
    /// Padding that covers the rounding of coordinates to `f32`.
    rounding: DVec3,
    /// The [`SweepLimits::gap`] for which `origins` was worked out.
    gap: f64,
}

impl Slabs {
    /// `size` is the largest coordinate of the boxes that will be tested.
    #[inline(always)]
    pub fn new(ray: &Ray, reach: &SweepLimits, size: f32) -> Self {
        let speed = ray.velocity.abs().max_element();
        let inverse = ray.velocity.map(|x| {
            (if speed > 0.0 {
                speed / x.abs()
            } else {
                f64::INFINITY
            })
            .min(1.0 / CRAWL)
            .copysign(x)
        });
        let mut slabs = Self {
            speed,
            length: 0.0,
            inverse: inverse.as_vec3().to_array(),
            first_faces: inverse.to_array().map(|x| usize::from(x < 0.0)),
            origins: Default::default(),
            rounding: ray.origin.abs() * f64::from(DOUBT)
                + f64::from(size) * 1e-10
                + f64::from(f32::MIN_POSITIVE),
            gap: f64::NAN,
        };
        slabs.narrow(ray, reach);
        slabs
    }

    /// Catches up with any change to `reach`.
    #[inline(always)]
    pub fn narrow(&mut self, ray: &Ray, reach: &SweepLimits) {
        let seconds = reach.until.get().min(ray.span[1]) - ray.span[0];
        self.length = match seconds >= 0.0 {
            true => (seconds.min(f64::MAX) * self.speed) as f32 * (1.0 + DOUBT),
            false => -1.0,
        };
        if self.gap != reach.gap.get() {
            self.gap = reach.gap.get();
            let pad = ray.stretch * ((ray.radius + self.gap).max(0.0) * f64::from(1.0 + DOUBT))
                + self.rounding;
            let pad = pad.copysign(Vec3::from(self.inverse).as_dvec3());
            self.origins = [ray.origin + pad, ray.origin - pad]
                .map(|origin| origin.as_vec3().clamp(Vec3::MIN, Vec3::MAX).to_array());
        }
    }

    /// Where the ray enters each of four boxes, and where it leaves each. It misses a box if the entry is after the exit. `faces`
    /// is indexed by side (lower or upper), then by axis, then by box.
    #[inline(always)]
    pub fn windows<const AXES: usize>(&self, faces: &[[[f32; 4]; AXES]; 2]) -> [[f32; 4]; 2] {
        let (mut near, mut far) = ([0.0; 4], [f32::INFINITY; 4]);
        for (axis, first) in self.first_faces.iter().enumerate().take(AXES) {
            let first = first & 1;
            for lane in 0..4 {
                let enters =
                    (faces[first][axis][lane] - self.origins[0][axis]) * self.inverse[axis];
                let leaves =
                    (faces[1 - first][axis][lane] - self.origins[1][axis]) * self.inverse[axis];
                // Unlike `max` and `min`, these become single vector instructions.
                near[lane] = if enters > near[lane] {
                    enters
                } else {
                    near[lane]
                };
                far[lane] = if leaves < far[lane] {
                    leaves
                } else {
                    far[lane]
                };
            }
        }
        let cut = |far: f32| if far < self.length { far } else { self.length };
        [
            near.map(|near| near * (1.0 - DOUBT)),
            far.map(|far| cut(far * (1.0 + DOUBT))),
        ]
    }

    /// Converts an entry and an exit from [`windows`](Self::windows) to times.
    #[inline(always)]
    pub fn times(&self, ray: &Ray, window: [f32; 2]) -> [f64; 2] {
        match self.speed > 0.0 {
            true => {
                window.map(|length| (ray.span[0] + f64::from(length) / self.speed).min(ray.span[1]))
            }
            false => ray.span,
        }
    }

    /// The sort key of a box that the ray enters at `near`. Boxes with lower keys are visited first.
    #[inline(always)]
    pub fn key(
        &self,
        ray: &Ray,
        reach: &SweepLimits,
        near: f32,
        aabb: impl FnOnce() -> Aabb,
    ) -> f32 {
        if reach.seeks_nearest {
            self.distance(ray, aabb())
        } else {
            near
        }
    }

    /// About how near the ray comes to a box.
    fn distance(&self, ray: &Ray, aabb: Aabb) -> f32 {
        let offset = aabb.centre() - ray.origin;
        let time = (offset.dot(ray.velocity) / ray.velocity.length_squared())
            .max(0.0)
            .min(ray.span[1] - ray.span[0]);
        ((offset - ray.velocity * time).abs() - aabb.half_size())
            .max(DVec3::ZERO)
            .length() as f32
    }
}
