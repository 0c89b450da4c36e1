//! The velocities that one body rules out for another. A curve gives an obstacle for each of its chords.

use bevy_math::{DVec2, Vec2};

use crate::geometry::{Body, Cone, PredictionVector, VelocityObstacle};
use crate::index::{Proxy, rounded_outward};
use crate::motion::{FOR_EVER, Path, Relative};
use crate::solve::{Budget, CutShort, barriers};
use crate::world::pairs::{followed, gap, with_pair};
use crate::world::store::BodyView;

/// A chord is padded by at most this share of the two radii and the margin. If this share of the whole curve's bulge is larger
/// than those, it takes their place.
pub(super) const CAUTION: f64 = 0.02;
/// A curve is halved at most this often, which gives about a thousand chords. If it needs more, they get more padding instead.
const HALVINGS: u32 = 10;

/// For how many seconds velocity obstacles follow a pair. They grow coarser the further they look, so on a curve they stop short
/// of an infinite `horizon`.
pub(super) fn followed_closely<V: PredictionVector>(
    pair @ [a, b]: [BodyView<V>; 2],
    horizon: f32,
) -> f32 {
    let is_endless = (a.is_bent() || b.is_bent()) && horizon >= FOR_EVER;
    followed(
        pair,
        if is_endless {
            a.store.settings.on_curves(f32::INFINITY)
        } else {
            horizon
        },
    )
}

/// Gives `visit` obstacles that hold every velocity at which the craft of `own`, flying straight with its spin, would come within
/// `margin` of `other` before the `horizon`. For a shape, they cover only the velocities within `spread` of that of `own`. Each
/// obstacle comes with a function that returns the present gap.
#[inline]
pub(crate) fn velocity_obstacles(
    [own, other]: [BodyView<Vec2>; 2],
    [horizon, margin, spread]: [f32; 3],
    budget: &mut Budget,
    visit: &mut dyn FnMut(VelocityObstacle, &dyn Fn() -> f64),
) -> Result<(), CutShort> {
    let (horizon, touching) = (
        followed_closely([own, other], horizon),
        own.store.settings.touching,
    );
    if own.shape.or(other.shape).is_some() {
        let mut visit = |barrier| visit(VelocityObstacle::Wall(barrier), &|| barrier.gap());
        let bounds = [horizon, margin, spread].map(f64::from);
        return with_pair([own, other], horizon, |pair| {
            budget.spend(|work| barriers(pair.colliders, bounds, work, &mut visit))
        });
    }
    let mut visit = |cone| visit(VelocityObstacle::Round(cone), &|| gap([own, other]));
    if !(own.is_curved() || other.is_curved()) {
        visit(Cone::new(own.ball, other.ball, horizon, margin, touching));
        return Ok(());
    }
    let spin = own.spin();
    let (ours, theirs) = (
        Path::straight(DVec2::ZERO).with_spin(spin),
        other.path(horizon.into()),
    );
    let relative = Relative::new(
        &ours,
        &theirs,
        other.ball.position.as_dvec2() - own.ball.position.as_dvec2(),
    );
    if relative.known_until() < horizon.into() {
        return Err(CutShort);
    }

    // The craft must not draw nearer to a body that is within the margin already. After that it need only miss the body.
    let is_near = gap([own, other]) <= margin.into();
    if is_near || horizon == 0.0 {
        let velocity = relative.state(0.0).velocity.as_vec2();
        visit(Cone::new(
            own.ball,
            Body {
                velocity,
                ..other.ball
            },
            horizon,
            margin,
            touching,
        ));
        if horizon == 0.0 || touching.first_impact(own.ball, other.ball, 0.0).is_some() {
            return Ok(());
        }
    }
    let margin = if is_near { 0.0 } else { margin };
    let (room, span) = (gap([own, other]) - f64::from(margin), [0.0, horizon.into()]);
    let whole = relative.chord(span[0], span[1]);
    let size = f64::from(own.ball.radius + other.ball.radius + margin).max(CAUTION * whole.pad);
    // The padding of the first chord must not make a body that is only near seem to touch.
    let most_pad = |from: f64| (CAUTION * size).min(if from == 0.0 { room / 4.0 } else { size });
    let centred = Body::new(Vec2::ZERO, Vec2::ZERO, own.ball.radius);
    let mut chords = 0;
    relative.chords(span, HALVINGS, &most_pad, &mut |chord, span| {
        chords += 1;
        let radius = f64::from(other.ball.radius) + chord.pad;
        let ball = Proxy::<Vec2>::ball_along([chord.from, chord.to], span, radius);
        let [from, until] = rounded_outward(span);
        visit(Cone::new(centred, ball, until, margin, touching).starting_at(from));
    });
    budget.spend(|work| *work = work.saturating_sub(chords));
    Ok(())
}
