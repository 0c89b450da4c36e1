//! Closed forms for a ball and a triangle that do not turn. A ball that is followed through a level measures hundreds of such pairs,
//! and these forms take about 8% off the time of such a path.

use bevy_math::DVec3;

use super::convex::NOISE;
use crate::shape::{Piece, Separation};

/// A ball, and a triangle of the other body.
pub(super) struct BallAndTriangle {
    centre: DVec3,
    /// From the centre of the ball to each corner, as the corners lie now.
    corners: [DVec3; 3],
}

impl BallAndTriangle {
    /// `None` if the `pieces` are of other kinds. The second has this `shift`.
    #[inline(always)]
    pub fn new([ours, theirs]: [&Piece; 2], shift: DVec3) -> Option<Self> {
        let (&[centre], None, &[a, b, c]) = (&ours.points[..], ours.plane(), &theirs.points[..])
        else {
            return None;
        };
        let shift = shift - centre;
        Some(Self {
            centre,
            corners: [a + shift, b + shift, c + shift],
        })
    }

    /// The gap between the cores, measured along a unit vector.
    #[inline(always)]
    pub fn distance_along(&self, normal: DVec3) -> f64 {
        let lesser = |one: f64, other: f64| if other < one { other } else { one };
        let [a, b, c] = self.corners;
        lesser(lesser(normal.dot(a), normal.dot(b)), normal.dot(c))
    }

    /// The separation of the cores, and the rounding error of that if the bodies' centres are this far `apart`. `None` if the cores
    /// touch, or if rounding has spoiled the direction between them.
    #[inline(always)]
    pub fn separation(&self, apart: f64) -> Option<(Separation, f64)> {
        let [a, b, c] = self.corners;
        let (first, second) = (b - a, c - a);
        let face = first.cross(second);
        let (across, area) = (a.cross(face), face.length_squared());
        // These are the barycentric weights of the nearest point of the plane, times the `area`.
        let (of_b, of_c) = (second.dot(across), -first.dot(across));
        let of_a = area - of_b - of_c;
        let (normal, length) = if of_a >= 0.0 && of_b >= 0.0 && of_c >= 0.0 {
            let normal = face * area.sqrt().recip().copysign(face.dot(a));
            (normal, normal.dot(a))
        } else {
            let nearest = self.on_rim([of_a, of_b, of_c]);
            let length = nearest.length();
            (nearest * length.recip(), length)
        };
        let distance = self.distance_along(normal);
        let noise = NOISE * (apart + (first.abs() + second.abs() + a.abs()).element_sum());
        let separation = Separation {
            distance,
            normal,
            points: [self.centre, self.centre + normal * length],
        };
        if length > noise && length - distance <= noise {
            Some((separation, noise))
        } else {
            None
        }
    }

    /// The nearest point of the edges, if the nearest point of the plane has these barycentric weights and is outside.
    #[inline(always)]
    fn on_rim(&self, [of_a, of_b, of_c]: [f64; 3]) -> DVec3 {
        let [a, b, c] = self.corners;
        // The nearest point is on an edge that the centre lies beyond. If there are two, it is on the one that leads toward the centre.
        let choose = |corner: DVec3, one: DVec3, other: DVec3| {
            [
                corner,
                if corner.dot(one - corner) < 0.0 {
                    one
                } else {
                    other
                },
            ]
        };
        let [from, to] = match (of_a < 0.0, of_b < 0.0, of_c < 0.0) {
            (true, true, _) => choose(c, a, b),
            (true, _, true) => choose(b, a, c),
            (_, true, true) => choose(a, b, c),
            (true, ..) => [b, c],
            (_, true, _) => [a, c],
            _ => [a, b],
        };
        let along = to - from;
        from + along * (-from.dot(along) / along.length_squared()).clamp(0.0, 1.0)
    }
}
