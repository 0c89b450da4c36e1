//! Turns the pieces of walls into line segments, as they are seen from above.

use bevy_math::{DVec2, Vec3Swizzles};
use smallvec::SmallVec;

use super::plane::Square;
use crate::shape::Piece;

/// The chords of a round corner cut into it by at most this many units.
const CHORD_ERROR: f64 = 0.008;
/// No corner gets more chords than this, however large its radius.
const MOST_CHORDS: f64 = 4096.0;
/// A half-space is upright if its normal rises or falls by less than this.
const UPRIGHT: f64 = 1e-4;

/// A convex piece as it is seen from above: a polygon, and everything within a radius of it.
pub(crate) struct Footprint {
    /// They are anticlockwise, and there is at least one.
    pub corners: SmallVec<[DVec2; 4]>,
    pub radius: f64,
}

/// The point of a segment that is nearest to the origin.
pub(crate) fn nearest_on([from, to]: [DVec2; 2]) -> DVec2 {
    let way = to - from;
    from + way * (-from.dot(way) / way.length_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0)
}

impl Footprint {
    /// The footprint of a `piece` that is in the frame of the plane. That of a half-space is right only within a `square`.
    pub fn new(piece: &Piece, square: Square) -> Self {
        let Some(normal) = piece.plane() else {
            return Self {
                corners: hull(piece.points.iter().map(|point| point.xy()).collect()),
                radius: piece.radius,
            };
        };
        let (outward, far) = (normal.xy().normalize_or(DVec2::X), 2.0 * square.half);
        let edge = match normal.z.abs() < UPRIGHT {
            true => {
                (outward.dot(piece.points[0].xy() - square.centre) + piece.radius).clamp(-far, far)
            }
            false => far,
        };
        let corners = [
            [edge, -far],
            [edge, far],
            [-2.0 * far, far],
            [-2.0 * far, -far],
        ];
        Self {
            corners: corners
                .map(|corner| square.centre + outward.rotate(corner.into()))
                .into(),
            radius: 0.0,
        }
    }

    /// The corners of a rectangle that holds it.
    pub fn bounds(&self) -> [DVec2; 2] {
        let each = self
            .corners
            .iter()
            .map(|&corner| [corner - self.radius, corner + self.radius]);
        each.fold([DVec2::INFINITY, DVec2::NEG_INFINITY], |all, own| {
            [all[0].min(own[0]), all[1].max(own[1])]
        })
    }

    /// The sides of its polygon. A segment has two, and a point has one of no length.
    pub fn sides(&self) -> impl Iterator<Item = [DVec2; 2]> {
        (0..self.corners.len())
            .map(|side| [side, (side + 1) % self.corners.len()].map(|corner| self.corners[corner]))
    }

    /// Whether it may overlap a `square`.
    pub fn overlaps(&self, square: Square) -> bool {
        let is_outside = |[from, to]: [DVec2; 2]| {
            square.corners().iter().all(|&corner| {
                (corner - from).perp_dot(to - from) > self.radius * from.distance(to)
            })
        };
        square.overlaps(self.bounds()) && !self.sides().any(is_outside)
    }

    /// Whether it holds the whole of a `square`.
    pub fn covers(&self, square: Square) -> bool {
        self.sides().all(|[from, to]| {
            square
                .corners()
                .iter()
                .all(|&corner| (to - from).perp_dot(corner - from) > 0.0)
        })
    }

    /// The anticlockwise segments of its outline, on a map whose `unit` has this length.
    pub fn outline(&self, unit: f64) -> Vec<[DVec2; 2]> {
        let corners = &self.corners;
        if self.radius < CHORD_ERROR * unit {
            return self
                .sides()
                .take(if corners.len() == 2 { 1 } else { usize::MAX })
                .collect();
        }
        let normal = |side: usize| {
            (corners[side % corners.len()] - corners[(side + 1) % corners.len()])
                .perp()
                .normalize_or(DVec2::X)
        };
        let mut points = Vec::new();
        for (index, &corner) in corners.iter().enumerate() {
            let (from, to) = (normal(index + corners.len() - 1), normal(index));
            let turn = if corners.len() == 1 {
                core::f64::consts::TAU
            } else {
                libm::atan2(from.perp_dot(to).abs(), from.dot(to))
            };
            let chords = (turn * (self.radius / (8.0 * CHORD_ERROR * unit)).sqrt())
                .ceil()
                .clamp(2.0, MOST_CHORDS);
            for chord in 0..=chords as u32 - u32::from(corners.len() == 1) {
                let (sin, cos) = libm::sincos(turn * f64::from(chord) / chords);
                points.push(corner + DVec2::new(cos, sin).rotate(from) * self.radius);
            }
        }
        points.push(points[0]);
        points.array_windows().copied().collect()
    }
}

/// The anticlockwise convex hull of some `points`, by Andrew's monotone chain.
fn hull(mut points: SmallVec<[DVec2; 8]>) -> SmallVec<[DVec2; 4]> {
    points.sort_unstable_by(|a, b| {
        (a.x + 0.0)
            .total_cmp(&(b.x + 0.0))
            .then(a.y.total_cmp(&b.y))
    });
    points.dedup();
    let mut hull = SmallVec::<[DVec2; 4]>::new();
    for _ in 0..2 {
        let first = hull.len();
        for &point in &points {
            while matches!(hull[first..], [.., a, b] if (b - a).perp_dot(point - a) <= 0.0) {
                hull.pop();
            }
            hull.push(point);
        }
        hull.pop();
        points.reverse();
    }
    hull.extend(points.first().copied().filter(|_| points.len() == 1));
    hull
}
