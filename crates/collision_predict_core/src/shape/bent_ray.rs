//! Sweeps a ball along a parabola, and offers few pieces that the ball does not reach.
//!
//! The slab test takes a ball for a cube, and so offers every triangle of the floor that a ball rolls past. Here each box that
//! passes that test is also measured against the box of the parabola, over the time for which the ball is near it.

use bevy_math::{DAffine3, DVec3, Vec3A};

use super::aabb::Aabb;
use super::geometry::PieceSearch;
use super::ray::{DOUBT, Ray, SweepLimits};
use super::tree::Boxes;

/// Two axes of a pose are square to each other if the cosine between them is below this.
const SQUARE: f64 = 1e-6;

/// A ball that sets out along a `ray`, and has a constant `acceleration`.
pub(crate) struct BentRay<'a> {
    pub ray: Ray,
    pub acceleration: DVec3,
    /// Its gap must not change during the sweep.
    pub reach: &'a SweepLimits,
}

impl PieceSearch for BentRay<'_> {
    fn span(&self) -> [f64; 2] {
        self.ray.span
    }

    fn run<E>(
        &self,
        boxes: &impl Boxes,
        pose: &DAffine3,
        radius: f64,
        visit: impl FnMut(u32, [f64; 2]) -> Result<(), E>,
    ) -> Result<(), E> {
        let (mut ray, seconds) = (self.ray.within(pose), self.ray.span[1] - self.ray.span[0]);
        ray.radius += radius;
        let acceleration = match self.acceleration {
            DVec3::ZERO => DVec3::ZERO,
            velocity => {
                Ray {
                    velocity,
                    ..self.ray
                }
                .within(pose)
                .velocity
            }
        };
        // The chord is moved halfway into the bend, which halves the padding that it needs.
        let sag = seconds * seconds / 16.0;
        let chord = Ray {
            origin: ray.origin - acceleration * sag,
            velocity: ray.velocity + acceleration * (seconds / 2.0),
            radius: ray.radius + self.acceleration.length() * sag,
            ..ray
        };

        // In the space of a sheared shape the ball is a tilted ellipsoid, which only the corners of its box are sure to hold.
        let [x, y, z] = [0, 1, 2].map(|axis| pose.matrix3.col(axis));
        let is_square = |[a, b]: [DVec3; 2]| {
            a.dot(b) * a.dot(b) <= SQUARE * SQUARE * a.length_squared() * b.length_squared()
        };
        let shear = if [[x, y], [y, z], [z, x]].into_iter().all(is_square) {
            1.0 + 8.0 * SQUARE
        } else {
            3.0
        };
        let distance = ray.radius + self.reach.gap.get();
        let most = (distance * distance * shear) as f32;

        let size = ray.origin.abs() + (ray.velocity.abs() + acceleration.abs() * seconds) * seconds;
        let [origin, velocity, half_acceleration, rounding, scale] = [
            ray.origin,
            ray.velocity,
            acceleration / 2.0,
            size * f64::from(DOUBT),
            ray.stretch.recip(),
        ]
        .map(|it| it.as_vec3a());
        let turns_at = Vec3A::select(
            half_acceleration.cmpeq(Vec3A::ZERO),
            Vec3A::ZERO,
            -0.5 * velocity / half_acceleration,
        );
        let at = |time: Vec3A| origin + (velocity + half_acceleration * time) * time;
        let is_reached = |aabb: Aabb, span: [f64; 2]| {
            let [from, until] = span.map(|time| Vec3A::splat((time - ray.span[0]) as f32));
            let [first, last, turn] = [from, until, turns_at.max(from).min(until)].map(at);
            let (below, above) = (
                Vec3A::from(aabb.min) - first.max(last).max(turn),
                first.min(last).min(turn) - Vec3A::from(aabb.max),
            );
            let gaps = (below.max(above) - rounding).max(Vec3A::ZERO) * scale;
            // A dot product adds in a different order on each platform.
            let [x, y, z] = (gaps * gaps).to_array();
            x + y + z <= most || !most.is_normal()
        };
        boxes.sweep_if(&chord, self.reach, is_reached, visit)
    }
}
