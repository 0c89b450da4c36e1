//! The tangent plane of a velocity obstacle at the point nearest to the present velocity, in 2D or 3D.
//!
//! A ball of radius r at `offset` is hit at time t by the velocities in the ball of centre offset / t and radius r / t. The
//! velocity obstacle is the union of those balls over all t. So its distance from a velocity is the minimum of gap(t) / t, where
//! gap(t) is the clearance at time t for that velocity.

use bevy_math::DVec3;
use smallvec::SmallVec;

use super::vector::WideVector;

/// How near two convex pieces are now. The first piece belongs to the craft that steers, and the second to an obstacle.
#[derive(Clone, Debug)]
pub(crate) struct Nearness<W> {
    /// The unit vector from the first piece towards the second.
    pub normal: W,
    /// The distance between the surfaces. It is negative for an overlap.
    pub gap: f64,
    /// The second piece is the convex hull of these points, grown by `radius`. They are relative to the centre of the first
    /// piece's body. A half-space has no corners.
    pub corners: SmallVec<[W; 4]>,
    pub radius: f64,
    /// The distance along the normal from the centre of the first piece's body to the surface of the second piece.
    pub level: f64,
    /// The velocity of the second piece's nearest point, relative to the first piece's nearest point.
    pub velocity: W,
}

impl<W: WideVector> Nearness<W> {
    /// Whether the obstacle in `other` lies wholly behind the tangent plane of this obstacle, and has the same velocity. Avoiding
    /// this obstacle then avoids that one too.
    pub fn hides(&self, other: &Self, tolerance: f64) -> bool {
        let is_behind =
            |&corner: &W| self.normal.dot(corner) - other.radius >= self.level - tolerance;
        self.velocity == other.velocity
            && !other.corners.is_empty()
            && other.corners.iter().all(is_behind)
    }
}

/// A plane that touches a velocity obstacle. A change of velocity is safe if its component along `normal` is at most `slack`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tangent<W> {
    /// The unit vector that points into the velocity obstacle.
    pub normal: W,
    /// The distance from the present velocity to the plane. It is negative if that velocity is inside the velocity obstacle.
    pub slack: f64,
    /// The time at which the bodies would graze, at the velocity where the plane touches the velocity obstacle.
    pub time: f64,
}

impl<W: WideVector> Tangent<W> {
    /// The tangent for a ball whose relative position at time t is `offset` + `velocity` × t. Only hits between `from` and
    /// `until` count.
    #[inline(always)]
    pub fn to_ball(offset: W, velocity: W, radius: f64, [from, until]: [f64; 2]) -> Self {
        let distance = offset.length();
        let (mut rate, mut normal) = (f64::INFINITY, W::default());
        if distance > radius {
            let (inverse, leg) = (
                1.0 / distance,
                (distance * distance - radius * radius).sqrt(),
            );
            let toward = offset * inverse;
            let closing = -toward.dot(velocity);
            let across = velocity + toward * closing;
            let (side, aside) = side_of(toward, across, closing);
            rate = (closing + aside * radius / leg) * inverse;
            normal = (toward * radius + side * leg) * inverse;
        }
        let bounded = rate.max(1.0 / until).min(1.0 / from);
        if bounded != rate {
            let seen = offset * bounded + velocity;
            normal = (seen.unit().or(offset.unit())).unwrap_or_else(|| -right_of(velocity));
        }
        Self {
            normal,
            slack: normal.dot(offset * bounded + velocity) - radius * bounded,
            time: 1.0 / bounded,
        }
    }
}

/// A course within this many radians of dead ahead counts as head-on, because only rounding would decide its side.
pub(crate) const DEAD_AHEAD: f64 = 1e-5;

/// The unit vector to the side on which an obstacle passes, and its speed in that direction. An obstacle that is dead ahead is
/// kept on the left.
#[inline(always)]
fn side_of<W: WideVector>(toward: W, across: W, closing: f64) -> (W, f64) {
    let aside = across.length();
    match aside > DEAD_AHEAD * closing.abs() {
        true => (across * (1.0 / aside), aside),
        false => (-right_of(toward), 0.0),
    }
}

/// A unit vector to the right of `heading`, where up is +y in 3D. Opposite headings give opposite vectors.
#[inline]
pub(crate) fn right_of<W: WideVector>(heading: W) -> W {
    let turned = |up| W::from_3d(heading.to_3d().cross(up)).unit();
    let right = turned(DVec3::Y).or_else(|| turned(DVec3::Z));
    right.unwrap_or(W::from_3d(DVec3::X))
}
