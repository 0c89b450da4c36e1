//! A quick test, in `f32`, of whether a rounded box on a parabola may reach a triangle.
//!
//! A triangle's own box is a poor fit, and an exact distance is costly. This test measures the gaps along four directions at once: the
//! triangle's normal, and the normal of each of its edges within its plane. Any direction gives a lower bound on the distance, so
//! a direction that rounding has spoiled only lets more triangles pass.

use bevy_math::{Mat4, Vec3, Vec3A, Vec4};

use super::ray::DOUBT;

/// A squared length counts as at least this, since a smaller one has lost its precision.
const TINY: f32 = 1e-30;

/// A rounded box on a parabola, in the space of a mesh.
pub(super) struct Guest {
    pub origin: Vec3A,
    pub velocity: Vec3A,
    pub half_acceleration: Vec3A,
    /// It includes the rounding error of the path.
    pub half_size: Vec3A,
    pub radius: f32,
}

impl Guest {
    /// Whether it may touch the triangle with these corners between two times.
    #[inline(always)]
    pub fn may_reach(&self, [a, b, c]: [Vec3; 3], [from, until]: [f32; 2]) -> bool {
        let a = Vec3A::from(a);
        let (b, c) = (Vec3A::from(b) - a, Vec3A::from(c) - a);
        let normal = b.cross(c);
        let edge = |along: Vec3A| along.cross(normal).extend(0.0);
        let Mat4 {
            x_axis: x,
            y_axis: y,
            z_axis: z,
            ..
        } = Mat4::from_cols(normal.extend(0.0), edge(b), edge(c), edge(c - b)).transpose();
        let along = |vector: Vec3A| x * vector.x + y * vector.y + z * vector.z;

        let start = along(self.origin - a);
        let (low, high) = if until > 0.0 {
            let (speed, bend) = (along(self.velocity), along(self.half_acceleration));
            let at = |time: Vec4| start + (speed + bend * time) * time;
            let (from, until) = (Vec4::splat(from), Vec4::splat(until));
            let turns_at = Vec4::select(bend.cmpeq(Vec4::ZERO), from, -0.5 * speed / bend);
            let (first, last, turn) = (at(from), at(until), at(turns_at.clamp(from, until)));
            (first.min(last).min(turn), first.max(last).max(turn))
        } else {
            (start, start)
        };
        let half_size = self.half_size + (b.abs() + c.abs()) * (2.0 * DOUBT);
        let (b, c) = (along(b), along(c));
        let gaps = (b.min(c).min(Vec4::ZERO) - high).max(low - b.max(c).max(Vec4::ZERO))
            - (x.abs() * half_size.x + y.abs() * half_size.y + z.abs() * half_size.z);
        let gaps = gaps.max(Vec4::ZERO);
        let squares = gaps * (gaps / (x * x + y * y + z * z + TINY));
        // The normal is square to each of the others, so their squares add up. A value that has overflowed rules nothing out.
        let least = squares.x + squares.with_x(0.0).max_element();
        !(least > self.radius * self.radius * (1.0 + 8.0 * DOUBT) && least.is_finite())
    }
}

#[cfg(test)]
mod tests {
    use bevy_math::{DAffine3, DVec3};

    use super::*;
    use crate::shape::{Piece, Posed, Separation};

    #[test]
    fn passes_every_triangle_that_a_ball_touches_and_few_others_at_any_scale() {
        let (mut rng, mut clear, mut passed) = (fastrand::Rng::with_seed(1), 0, 0);
        for _ in 0..20_000 {
            let scale = 10.0_f32.powi(rng.i32(-9..10));
            let (thinness, time) = (10.0_f32.powi(-rng.i32(0..8)), rng.f32());
            let mut any = || (Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0) * scale;
            let (a, b, [origin, velocity, bend]) = (any(), any(), [any(), any(), any()]);
            let corners = [a, b, a.midpoint(b) + any() * thinness];
            let [start, speed, gain] = [origin, velocity, bend].map(|it| it.as_dvec3());
            let place = start + (speed + gain * f64::from(time)) * f64::from(time);
            let pieces = [
                Piece::point(place, 0.0),
                Piece::facet(corners, 3, &DAffine3::IDENTITY, 0.0),
            ];
            let posed = pieces.each_ref().map(|piece| Posed {
                piece,
                rotation: None,
                shift: DVec3::ZERO,
            });
            let distance = Separation::new(posed, 0.0).distance as f32;
            let guest = |radius: f32| Guest {
                origin: origin.into(),
                velocity: velocity.into(),
                half_acceleration: bend.into(),
                half_size: ((origin.abs() + velocity.abs() + bend.abs()) * DOUBT).into(),
                radius,
            };
            for window in [[time; 2], [0.0, 1.0]] {
                assert!(
                    guest(distance).may_reach(corners, window),
                    "{corners:?} and {place}"
                );
            }
            if thinness == 1.0 && (1e-3..1e3).contains(&scale) {
                clear += 1;
                passed += usize::from(guest(distance / 2.0).may_reach(corners, [time; 2]));
            }
        }
        assert!(5 * passed < clear, "{passed} of {clear}");
    }
}
