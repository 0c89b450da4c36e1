//! A ball that is swept through boxes, by the slab method.

use core::cell::Cell;

use bevy_math::{DAffine3, DMat3, DVec3, Vec3};

use super::aabb::Aabb;

/// More than the rounding of a slab test, as a share of its numbers.
const DOUBT: f32 = 8.0 * f32::EPSILON;
/// A ray crawls along each axis at least this slowly, beside its fastest, so that no division gives NaN.
const CRAWL: f64 = 1e-30;
/// A map whose axes enclose less than this share of a box has an inverse that cannot be trusted.
const FLATTEST: f64 = 1e-6;

/// A ball that flies straight.
#[derive(Clone, Copy)]
pub(crate) struct Ray {
    /// Where it is at the start of its span.
    pub origin: DVec3,
    pub velocity: DVec3,
    pub radius: f64,
    pub span: [f64; 2],
    /// How far a radius of 1 reaches along each axis.
    stretch: DVec3,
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

    /// The same ball in the space that `pose` places, where it may be an ellipsoid.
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
            // The rounding of the inverse reaches from each axis into the others.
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

/// The factors that undo a map, if it only stretches the axes.
#[inline(always)]
fn diagonal_inverse(matrix: &DMat3) -> Option<DVec3> {
    let diagonal = DVec3::new(matrix.x_axis.x, matrix.y_axis.y, matrix.z_axis.z);
    Some(diagonal.recip()).filter(|it| it.is_finite() && *matrix == DMat3::from_diagonal(diagonal))
}

/// `None` if the map all but flattens space.
#[inline]
pub(super) fn inverse(matrix: &DMat3) -> Option<DMat3> {
    if let Some(factors) = diagonal_inverse(matrix) {
        return Some(DMat3::from_diagonal(factors));
    }
    let [x, y, z] = [matrix.x_axis, matrix.y_axis, matrix.z_axis].map(DVec3::length);
    (matrix.determinant().abs() > FLATTEST * x * y * z).then(|| matrix.inverse())
}

/// How far a search still looks. What it finds may narrow that.
pub(crate) struct Reach {
    pub until: Cell<f64>,
    /// Added to the radius of the ray.
    pub gap: Cell<f64>,
    /// Whether the nearest boxes come first, and not the soonest.
    seeks_nearest: bool,
}

impl Reach {
    pub fn soonest(gap: f64) -> Self {
        Self {
            until: Cell::new(f64::INFINITY),
            gap: Cell::new(gap),
            seeks_nearest: false,
        }
    }

    pub fn nearest(gap: f64) -> Self {
        Self {
            seeks_nearest: true,
            ..Self::soonest(gap)
        }
    }

    pub fn stop(&self) {
        self.until.set(f64::NEG_INFINITY);
    }
}

/// A ray, ready for slab tests in `f32`. It counts distance along its fastest axis in place of time.
pub(super) struct Slabs {
    speed: f64,
    pub length: f32,
    inverse: [f32; 3],
    /// Which face it meets first on each axis.
    first_faces: [usize; 3],
    /// The origin, moved by the radius toward that face and away from it.
    origins: [[f32; 3]; 2],
    rounding: DVec3,
    gap: f64,
}

impl Slabs {
    #[inline(always)]
    pub fn new(ray: &Ray, reach: &Reach, size: f32) -> Self {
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

    #[inline(always)]
    pub fn narrow(&mut self, ray: &Ray, reach: &Reach) {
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

    /// Where it enters and leaves each of four boxes, whose lowest and highest coordinates are given by axis.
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

    #[inline(always)]
    pub fn times(&self, ray: &Ray, window: [f32; 2]) -> [f64; 2] {
        match self.speed > 0.0 {
            true => {
                window.map(|length| (ray.span[0] + f64::from(length) / self.speed).min(ray.span[1]))
            }
            false => ray.span,
        }
    }

    /// What boxes are visited in order of, for one that is entered at `near`.
    #[inline(always)]
    pub fn key(&self, ray: &Ray, reach: &Reach, near: f32, aabb: impl FnOnce() -> Aabb) -> f32 {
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
