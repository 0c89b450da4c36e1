//! The plane that touches a velocity obstacle where that is nearest, in any dimension.
//!
//! A ball at `offset` is hit after a time t by the velocities in a ball of centre offset / t and radius r / t. The obstacle is
//! all of those together, so its distance from a velocity is the least of gap(t) / t.

use bevy_math::DVec3;
use smallvec::SmallVec;

use super::vector::WideVector;

/// Two convex pieces as they are now.
#[derive(Clone, Debug)]
pub(crate) struct Nearness<W> {
    /// Of length 1, toward the second.
    pub normal: W,
    pub gap: f64,
    /// The second is all within the radius of the hull of these, which are from the first's centre. A half-space has none.
    pub corners: SmallVec<[W; 4]>,
    pub radius: f64,
    /// How far its surface is from that centre, along the normal.
    pub level: f64,
    /// Of its nearest point, as seen from that of the first.
    pub velocity: W,
}

impl<W: WideVector> Nearness<W> {
    /// Whether the piece of `other` is wholly behind the plane that touches its own, and moves with that.
    pub fn hides(&self, other: &Self, tolerance: f64) -> bool {
        let is_behind =
            |&corner: &W| self.normal.dot(corner) - other.radius >= self.level - tolerance;
        self.velocity == other.velocity
            && !other.corners.is_empty()
            && other.corners.iter().all(is_behind)
    }
}

/// Velocities whose change along the `normal` is at most `slack` are safe from one obstacle.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tangent<W> {
    /// Of length 1, toward the obstacle.
    pub normal: W,
    /// Negative if the velocity is within the obstacle.
    pub slack: f64,
    /// When a velocity on the plane grazes it.
    pub time: f64,
}

impl<W: WideVector> Tangent<W> {
    /// For a ball that is at `offset` + `velocity` × t as the asker sees it, between two times.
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

/// A course this close to dead ahead, in radians, has no side of its own but for rounding.
pub(crate) const DEAD_AHEAD: f64 = 1e-5;

/// The side on which something goes by, and its speed that way. What is dead ahead is kept on the left.
#[inline(always)]
fn side_of<W: WideVector>(toward: W, across: W, closing: f64) -> (W, f64) {
    let aside = across.length();
    match aside > DEAD_AHEAD * closing.abs() {
        true => (across * (1.0 / aside), aside),
        false => (-right_of(toward), 0.0),
    }
}

/// A unit vector to the right of a heading. That of the opposite heading is opposite. In 3D, up is y.
#[inline]
pub(crate) fn right_of<W: WideVector>(heading: W) -> W {
    let turned = |up| W::from_3d(heading.to_3d().cross(up)).unit();
    let right = turned(DVec3::Y).or_else(|| turned(DVec3::Z));
    right.unwrap_or(W::from_3d(DVec3::X))
}
