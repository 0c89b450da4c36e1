//! Sweeps a rounded box along a parabola, and offers few pieces that it does not reach.
//!
//! Four boxes of a tree are tested at once, in two stages. A slab test along the chord gives the window of time in which each box
//! may be near. That test takes a ball for a cube, and so passes every triangle of the floor that a ball rolls by. So each box is
//! then measured against the part of the parabola that is in its window. A path that is shorter than the
//! radius is only measured, as a whole. A triangle of a mesh must also pass the test in `prism.rs`.

use bevy_math::{DAffine3, DMat3, DVec3, Vec3, Vec4};

use super::geometry::PieceSearch;
use super::prism::Guest;
use super::ray::{DOUBT, SweepLimits, inverse};
use super::tree::{Boxes, Faces, Windows};

/// Two axes of a pose are square to each other if the cosine between them is below this.
const SQUARE: f64 = 1e-6;
/// A speed along an axis counts as at least this, so that no slab test gives NaN.
const CRAWL: f64 = 1e-30;
/// No coordinate counts as more than this, so that the sum of a few is finite in an `f32`.
const FURTHEST: f64 = 1e37;

/// A box with rounded edges that keeps its orientation, and has a constant acceleration. A ball is such a box with no size.
#[derive(Clone, Copy)]
pub(crate) struct BentRay<'a> {
    /// Its centre and its velocity at the start of the span.
    pub origin: DVec3,
    pub velocity: DVec3,
    pub acceleration: DVec3,
    pub half_size: DVec3,
    pub radius: f64,
    pub span: [f64; 2],
    /// Its gap must not change during the sweep.
    pub reach: &'a SweepLimits,
}

/// One value for each axis, in every lane.
type Lanes = [Vec4; 3];

#[inline(always)]
fn lanes(vector: DVec3) -> Lanes {
    [
        Vec4::splat(vector.x as f32),
        Vec4::splat(vector.y as f32),
        Vec4::splat(vector.z as f32),
    ]
}

impl BentRay<'_> {
    /// The same ray in the local space of `pose`, where its rounding is an ellipsoid. Also returns how far a radius of 1 then extends
    /// along each axis. `None` if the pose has no reliable inverse.
    #[inline(always)]
    fn within(&self, pose: &DAffine3) -> Option<(Self, DVec3)> {
        let (matrix, origin) = (&pose.matrix3, self.origin - pose.translation);
        if *matrix == DMat3::IDENTITY {
            return Some((Self { origin, ..*self }, DVec3::ONE));
        }
        let inverse = inverse(matrix)?;
        let rows = inverse.transpose();
        // In the space of a sheared shape the ellipsoid is tilted, and only the corners of its box are sure to hold it.
        let is_square = |a: DVec3, b: DVec3| {
            a.dot(b) * a.dot(b) <= SQUARE * SQUARE * a.length_squared() * b.length_squared()
        };
        let (x, y, z) = (matrix.x_axis, matrix.y_axis, matrix.z_axis);
        let shear = if is_square(x, y) && is_square(y, z) && is_square(z, x) {
            1.0 + 4.0 * SQUARE
        } else {
            3.0_f64.sqrt()
        };
        let ray = Self {
            origin: inverse * origin,
            velocity: inverse * self.velocity,
            acceleration: inverse * self.acceleration,
            // The rounding error of the inverse carries each coordinate into the others.
            half_size: inverse.abs()
                * (self.half_size + origin.abs().element_sum() * f64::EPSILON / SQUARE),
            ..*self
        };
        Some((
            ray,
            DVec3::new(
                rows.x_axis.length(),
                rows.y_axis.length(),
                rows.z_axis.length(),
            ) * shear,
        ))
    }
}

impl PieceSearch for BentRay<'_> {
    fn span(&self) -> [f64; 2] {
        self.span
    }

    #[inline]
    fn run<E>(
        &self,
        boxes: &impl Boxes,
        pose: &DAffine3,
        radius: f64,
        visit: impl FnMut(u32, [f64; 2]) -> Result<(), E>,
    ) -> Result<(), E> {
        self.run_among_triangles((boxes, |_| None), pose, radius, visit)
    }

    #[inline]
    fn run_among_triangles<E>(
        &self,
        (boxes, triangle): (&impl Boxes, impl Fn(u32) -> Option<[Vec3; 3]>),
        pose: &DAffine3,
        radius: f64,
        mut visit: impl FnMut(u32, [f64; 2]) -> Result<(), E>,
    ) -> Result<(), E> {
        let ([from, until], seconds) = (self.span, self.span[1] - self.span[0]);
        let travel = |ray: &Self| {
            ray.origin.abs() + (ray.velocity.abs() + ray.acceleration.abs() * seconds) * seconds
        };
        let radius = self.radius + radius + self.reach.gap.get();
        let is_in_range = |(ray, stretch): &(Self, DVec3)| {
            (travel(ray) + ray.half_size + stretch * radius).element_sum() < FURTHEST
        };
        let Some((ray, stretch)) = self.within(pose).filter(is_in_range) else {
            return boxes.select(|_| true, |item| visit(item, self.span));
        };
        let radii = stretch * radius;
        let rounding = (travel(&ray) + ray.half_size + radii) * f64::from(DOUBT)
            + f64::from(f32::MIN_POSITIVE);
        let (origin, half_size, scale) = (
            lanes(ray.origin),
            lanes(ray.half_size + rounding),
            lanes((radii + rounding).recip()),
        );
        // Whether each of four boxes is within reach of some `bounds`, which are the lowest and the highest coordinate on each axis.
        let is_near = |faces: &Faces, bounds: [[Vec4; 2]; 3]| {
            let squared = |axis: usize| {
                let gap = (faces[0][axis] - bounds[axis][1]).max(bounds[axis][0] - faces[1][axis])
                    - half_size[axis];
                let share = gap.max(Vec4::ZERO) * scale[axis];
                share * share
            };
            (squared(0) + squared(1) + squared(2)).cmple(Vec4::splat(1.0 + DOUBT))
        };
        let guest = Guest {
            origin: ray.origin.as_vec3a(),
            velocity: ray.velocity.as_vec3a(),
            half_acceleration: (ray.acceleration / 2.0).as_vec3a(),
            half_size: (ray.half_size + rounding).as_vec3a(),
            radius: radii.max_element() as f32,
        };
        let longest = seconds as f32 * (1.0 + DOUBT);
        let mut offer = |item: u32, window @ [near, far]: [f32; 2]| {
            if triangle(item).is_none_or(|corners| guest.may_reach(corners, window)) {
                visit(
                    item,
                    [near, far].map(|time| (from + f64::from(time)).min(until)),
                )?;
            }
            Ok((self.reach.until.get() - from) as f32 * (1.0 + DOUBT))
        };
        let (way, bend) = (
            ray.velocity * seconds,
            ray.acceleration * (seconds * seconds / 2.0),
        );
        if (way.abs() + bend.abs()).cmple(radii).all() {
            // A parabola stays within the triangle of its two ends and the point where their tangents meet.
            let (corner, end) = (way / 2.0, way + bend);
            let low = lanes(ray.origin + corner.min(end).min(DVec3::ZERO));
            let high = lanes(ray.origin + corner.max(end).max(DVec3::ZERO));
            let bounds = [[low[0], high[0]], [low[1], high[1]], [low[2], high[2]]];
            let test = |faces: &Faces, _| Windows {
                lanes: is_near(faces, bounds).bitmask(),
                spans: [Vec4::ZERO; 2],
            };
            return boxes.search(test, |item, _| offer(item, [0.0, longest]));
        }

        // The chord is moved halfway into the bend, which halves the padding that it needs.
        let (sag, speed) = (
            ray.acceleration * (seconds * seconds / 16.0),
            ray.velocity + ray.acceleration * (seconds / 2.0),
        );
        let pad = (ray.half_size + radii + sag.abs() + rounding + CRAWL * seconds).copysign(speed);
        let (entries, exits) = (lanes(ray.origin - sag + pad), lanes(ray.origin - sag - pad));
        let (pace, firsts) = (
            lanes(speed.abs().max(DVec3::splat(CRAWL)).recip().copysign(speed)),
            speed.is_negative_bitmask(),
        );
        let (velocity, half_acceleration) = (lanes(ray.velocity), lanes(ray.acceleration / 2.0));
        let turns_at = lanes(DVec3::select(
            ray.acceleration.cmpeq(DVec3::ZERO),
            DVec3::ZERO,
            -ray.velocity / ray.acceleration,
        ));

        let test = |faces: &Faces, are_items: bool| {
            let (mut near, mut far) = (Vec4::ZERO, Vec4::splat(longest));
            for axis in 0..3 {
                let first = (firsts >> axis & 1) as usize;
                near = near.max((faces[first][axis] - entries[axis]) * pace[axis]);
                far = far.min((faces[1 - first][axis] - exits[axis]) * pace[axis]);
            }
            let bounds = |axis: usize| {
                let at = |time: Vec4| {
                    origin[axis] + (velocity[axis] + half_acceleration[axis] * time) * time
                };
                let (first, last, turn) =
                    (at(near), at(far), at(turns_at[axis].max(near).min(far)));
                [first.min(last).min(turn), first.max(last).max(turn)]
            };
            let mut lanes = near.cmple(far);
            if are_items {
                lanes &= is_near(faces, [bounds(0), bounds(1), bounds(2)]);
            }
            Windows {
                lanes: lanes.bitmask(),
                spans: [near, far],
            }
        };
        boxes.search(test, offer)
    }
}
