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

/// A craft gets on past a body at no less than this share of the speed that it would like to have relative to that body, or that it can have.
const HEADWAY: f64 = 0.5;
/// It is being swept along if it makes less than this share of that headway on every side.
const SWEPT: f64 = 0.25;
/// A body flies about straight if its velocity changes by less than this share before it gets to the craft.
const STEADY: f64 = 0.05;

/// One side on which a body can be passed.
#[derive(Clone, Copy)]
pub(super) struct Flank<W> {
    /// The velocities that miss the body on that side. They include that of the body itself, with which the craft would be swept along for ever.
    pub safe: HalfSpace<W>,
    /// The velocities that get on toward that side's corner.
    pub onward: HalfSpace<W>,
    /// Whether the craft is getting on toward that corner now.
    is_taken: bool,
    /// How far the craft must go sideways to be out of the body's way.
    distance: f64,
}

impl Oncoming<'_> {
    /// Its flanks for an `agent`: to the right, to the left, and in 3D above and below.
    pub fn flanks<W: WideVector>(
        &self,
        agent: &Agent<W>,
    ) -> impl Iterator<Item = Flank<W>> + Clone {
        let (wanted, present) = (
            agent.preferred.to_3d().distance(self.velocity),
            agent.velocity().to_3d(),
        );
        let spare =
            agent.limits.max_speed * agent.limits.max_speed - self.velocity.length_squared();
        let ahead = self.offset.normalize_or(DVec3::X);
        let right = right_of(W::from_3d(ahead)).to_3d();
        let past = move |side: DVec3| {
            // The angle from `ahead` at which the craft clears a corner, as seen along the third direction.
            let angle = |corner: &DVec3| {
                let [x, y] = [ahead, side].map(|axis| (self.offset + *corner).dot(axis));
                libm::atan2(y, x) + libm::asin((self.radius / libm::hypot(x, y)).min(1.0))
            };
            let (sin, cos) = libm::sincos(self.corners.iter().map(angle).fold(0.0, f64::max));
            let aside = match ahead.dot(self.velocity) < 0.0 {
                true => side.reject_from(self.velocity).normalize_or(side),
                false => side,
            };
            let widths = self
                .corners
                .iter()
                .map(|corner| (self.offset + *corner).dot(aside));
            let (normal, along) = (ahead * sin - side * cos, ahead * cos + side * sin);
            let drift = along.dot(self.velocity);
            // A body that is faster than the craft cannot sweep it along.
            let headway = match spare > 0.0 {
                true => HEADWAY * wanted.min((drift * drift + spare).sqrt() - drift),
                false => f64::NEG_INFINITY,
            };
            Flank {
                safe: HalfSpace {
                    normal: W::from_3d(normal),
                    offset: normal.dot(self.velocity),
                },
                onward: HalfSpace {
                    normal: W::from_3d(-along),
                    offset: -drift - headway,
                },
                is_taken: along.dot(present) - drift >= SWEPT * headway,
                distance: widths.fold(f64::NEG_INFINITY, f64::max) + self.radius,
            }
        };
        [right, -right, right.cross(ahead), ahead.cross(right)]
            .into_iter()
            .take(2 * W::DIMENSIONS - 2)
            .map(past)
    }
}

/// The one of some `flanks` that takes the least change, among those that a craft is fast enough for. A craft that is getting on
/// along only one of them keeps to that one, or it could turn back and forth in front of the body for ever.
pub(super) fn easiest<W: WideVector>(
    agent: &Agent<W>,
    flanks: impl Iterator<Item = Flank<W>> + Clone,
) -> Option<Flank<W>> {
    // Crafts that are swept along all take their nearest ways out, so that no two bar each other's way.
    if !flanks.clone().any(|it| it.is_taken) {
        return flanks.min_by(|one, other| one.distance.total_cmp(&other.distance));
    }
    // The present velocity counts too, so that the craft keeps to the side that it has chosen.
    let change = |it: &Flank<W>| {
        let from = |velocity: W| it.safe.excess(velocity) + it.onward.excess(velocity).max(0.0);
        from(agent.preferred) + from(agent.velocity())
    };
    flanks
        .filter(|it| it.safe.offset > -agent.limits.max_speed)
        .min_by(|one, other| {
            (other.is_taken.cmp(&one.is_taken)).then(change(one).total_cmp(&change(other)))
        })
}

/// The side on which to pass `other`. `None` unless `other` is a convex shape that flies about straight toward the body `own` for some `seconds`,
/// and the craft is fast enough to get past.
pub(super) fn flank_of_shape<V: PredictionVector>(
    agent: &Agent<V::Wide>,
    [own, other]: [BodyView<V>; 2],
    seconds: f64,
) -> Option<Flank<V::Wide>> {
    let is_steady = || {
        let (path, now) = (other.path(seconds), other.ball.velocity.widen());
        (path.state(seconds.min(path.known_until())).velocity - now).length()
            <= STEADY * now.length()
    };
    let piece = other.figure().only_piece().filter(|piece| {
        other.has_shape()
            && piece.plane().is_none()
            && other.spins().next().is_none()
            && (!other.is_curved() || is_steady())
    })?;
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
    easiest(agent, oncoming.flanks(agent)).filter(|_| offset.dot(velocity) < 0.0)
}
