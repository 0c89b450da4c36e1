//! Steps aside from a shape that is coming at a craft. The nearest safe velocity would only back away from its face, until the craft
//! is run over.

use bevy_math::DVec3;

use super::agent::Agent;
use crate::geometry::{HalfSpace, PredictionVector, WideVector, right_of};
use crate::world::store::BodyView;

/// A convex body that flies straight, as a craft sees it.
pub(super) struct Oncoming<'a> {
    /// From the craft to its centre, and from there to its corners.
    pub offset: DVec3,
    pub corners: &'a [DVec3],
    /// How far the craft's centre must keep from those corners.
    pub radius: f64,
    pub velocity: DVec3,
}

impl Oncoming<'_> {
    /// The velocities that pass it on each side: to the right, to the left, and in 3D above and below.
    pub fn flanks<W: WideVector>(&self) -> impl Iterator<Item = HalfSpace<W>> + Clone {
        let ahead = self.offset.normalize_or(DVec3::X);
        let right = right_of(W::from_3d(ahead)).to_3d();
        let past = move |side: DVec3| {
            // The angle from `ahead` at which the craft clears a corner, as seen along the third direction.
            let angle = |corner: &DVec3| {
                let [x, y] = [ahead, side].map(|axis| (self.offset + *corner).dot(axis));
                libm::atan2(y, x) + libm::asin((self.radius / libm::hypot(x, y)).min(1.0))
            };
            let (sin, cos) = libm::sincos(self.corners.iter().map(angle).fold(0.0, f64::max));
            let normal = ahead * sin - side * cos;
            HalfSpace {
                normal: W::from_3d(normal),
                offset: normal.dot(self.velocity),
            }
        };
        [right, -right, right.cross(ahead), ahead.cross(right)]
            .into_iter()
            .take(2 * W::DIMENSIONS - 2)
            .map(past)
    }
}

/// The one of some `flanks` that takes the least change, among those that a craft is fast enough for.
pub(super) fn easiest<W: WideVector>(
    agent: &Agent<W>,
    flanks: impl Iterator<Item = HalfSpace<W>>,
) -> Option<HalfSpace<W>> {
    // The present velocity counts too, so that the craft keeps to the side that it has chosen.
    let change = |it: &HalfSpace<W>| it.excess(agent.preferred) + it.excess(agent.velocity());
    flanks
        .filter(|it| it.offset > -agent.limits.max_speed)
        .min_by(|one, other| change(one).total_cmp(&change(other)))
}

/// The velocities that pass to one side of `other`. `None` unless `other` is a convex shape that flies straight toward the body `own`,
/// and the craft is fast enough to get past.
pub(super) fn flank_of_shape<V: PredictionVector>(
    agent: &Agent<V::Wide>,
    [own, other]: [BodyView<V>; 2],
) -> Option<HalfSpace<V::Wide>> {
    let piece = other
        .figure()
        .only_piece()
        .filter(|piece| other.has_shape() && !other.is_bent() && piece.plane().is_none())?;
    let (offset, velocity) = (
        (other.ball.position.widen() - own.ball.position.widen()).to_3d(),
        other.ball.velocity.widen().to_3d(),
    );
    let oncoming = Oncoming {
        offset,
        corners: &piece.points,
        radius: piece.radius + f64::from(own.ball.radius) + agent.margin,
        velocity,
    };
    easiest(agent, oncoming.flanks()).filter(|_| offset.dot(velocity) < 0.0)
}
