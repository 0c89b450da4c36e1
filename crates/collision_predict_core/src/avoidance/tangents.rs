//! Finds planes that keep two bodies apart, in either dimension. [`nearnesses`] gives planes in space, for bodies that are near
//! now. [`tangent`] gives a plane among velocities, for bodies that would collide later.

use super::velocity_obstacles::{CAUTION, followed_closely};
use crate::geometry::{Impact, Nearness, PredictionVector, Tangent, WideVector, x_axis};
use crate::motion::Relative;
use crate::solve::{Budget, CutShort, KEPT, ShapedBodies, near_pieces};
use crate::world::images::{nearest_lap, needs_placing, placed};
use crate::world::pairs::{gap, impact, with_pair};
use crate::world::store::BodyView;

/// A chord is halved at most this often, even if its padding is still more than [`CAUTION`] allows.
const HALVINGS: u32 = 14;
/// The deepest moment of a contact with a shape is sought in this many rounds of eight samples, each around the best so far.
const ROUNDS: usize = 3;
/// A contact that never ends is followed for this many times as long as it takes to begin.
const LONGEST_CONTACT: f64 = 1e5;
/// Two normals belong to the same face if the cosine between them is above this.
const SAME_FACE: f64 = 0.999;

/// Gives `visit` each piece of `other` that is within `range` of `own` now.
pub(crate) fn nearnesses<V: PredictionVector>(
    pair @ [own, other]: [BodyView<V>; 2],
    range: f64,
    budget: &mut Budget,
    visit: &mut dyn FnMut(Nearness<V::Wide>),
) -> Result<(), CutShort> {
    if needs_placing(pair) {
        return placed(pair, nearest_lap(pair), false, |pair, _| {
            nearnesses(pair, range, budget, visit)
        });
    } else if own.shape.or(other.shape).is_some() {
        return with_pair(pair, 0.0, |pair| {
            budget.spend(|work| near_pieces(pair.colliders, range, work, visit))
        });
    }
    let gap = gap(pair);
    if gap <= range {
        let offset = other.ball.position.widen() - own.ball.position.widen();
        visit(Nearness {
            normal: offset.unit().unwrap_or(x_axis::<V>()),
            gap,
            corners: smallvec::smallvec![offset],
            radius: other.ball.radius.into(),
            level: gap + f64::from(own.ball.radius),
            velocity: other.ball.velocity.widen() - own.ball.velocity.widen(),
        });
    }
    Ok(())
}

/// The tangent plane of the velocity obstacle of `other`, at the point nearest to the velocity of `own`, which flies straight.
/// Velocities on its safe side keep a `margin` until the `horizon`. `None` if the bodies touch now, or stay more than `band`
/// clear of that margin.
///
/// The second value is a distance from the velocity of `own` within which no velocity is safe.
pub(crate) fn tangent<V: PredictionVector>(
    pair @ [own, other]: [BodyView<V>; 2],
    [horizon, margin, band]: [f32; 3],
    budget: &mut Budget,
) -> Result<Option<(Tangent<V::Wide>, f64)>, CutShort> {
    let (horizon, now) = (followed_closely(pair, horizon), KEPT * gap(pair));
    if now <= 0.0 || horizon == 0.0 {
        return Ok(None);
    }
    let [margin, wide] = [margin, margin + band].map(|room| now.min(room.into()));
    if own.shape.or(other.shape).is_some() {
        let mut within = |room: f64| {
            let hit = own.widened(room as f32, |own| impact([own, other], horizon, budget))?;
            Ok(hit.map(|(hit, _)| (hit, room)))
        };
        let hit = match within(margin)? {
            None if wide > margin => within(wide)?,
            hit => hit,
        };
        let found = hit.map(|(hit, room)| {
            with_pair(pair, horizon, |pair| {
                pair.as_shapes(budget, |pair| {
                    to_shape(&pair, &hit, horizon.into(), [margin, room])
                })
            })
        });
        return found.transpose();
    }
    let offset = other.ball.position.widen() - own.ball.position.widen();
    let radius = f64::from(own.ball.radius) + f64::from(other.ball.radius) + margin;
    let (span, band) = ([0.0, horizon.into()], f64::from(band));
    let found = if own.is_curved() || other.is_curved() {
        let (ours, theirs) = (own.path(span[1]), other.path(span[1]));
        let relative = Relative::new(&ours, &theirs, offset);
        if relative.known_until() < span[1] {
            return Err(CutShort);
        }
        to_curve(&relative, span, [radius, band], HALVINGS)
    } else {
        let velocity = other.ball.velocity.widen() - own.ball.velocity.widen();
        let time = (-offset.dot(velocity) / velocity.dot(velocity))
            .max(0.0)
            .min(span[1]);
        ((offset + velocity * time).length() <= radius + band)
            .then(|| Tangent::to_ball(offset, velocity, radius, span))
    };
    Ok(found.map(|tangent| (tangent, -tangent.slack)))
}

/// The tangent plane for a ball on a curve. Each chord of the curve gives a plane, and the one with the least slack is returned.
fn to_curve<W: WideVector>(
    relative: &Relative<W>,
    span @ [from, until]: [f64; 2],
    [radius, band]: [f64; 2],
    halvings: u32,
) -> Option<Tangent<W>> {
    let chord = relative.chord(from, until);
    if chord.distance() - chord.pad > radius + band {
        return None;
    }
    // The padding of the first chord must not make a body that is only near seem to touch.
    let room = if from == 0.0 {
        (relative.offset.length() - radius) / 4.0
    } else {
        f64::INFINITY
    };
    if halvings > 0 && chord.pad > room.min(CAUTION * radius) {
        let middle = from.midpoint(until);
        let halves = [[from, middle], [middle, until]].into_iter();
        let found =
            halves.filter_map(|half| to_curve(relative, half, [radius, band], halvings - 1));
        return found.min_by(|a, b| a.slack.total_cmp(&b.slack));
    }
    let velocity = (chord.to - chord.from) / (until - from);
    let offset = if from == 0.0 {
        relative.offset
    } else {
        chord.from - velocity * from
    };
    Some(Tangent::to_ball(
        offset,
        velocity,
        radius + chord.pad.min(room),
        span,
    ))
}

/// The tangent plane for a pair that has a shape. `hit` is the moment at which the bodies come within `wide` of each other. If
/// `wide` is more than `margin`, they never come within `margin`.
fn to_shape<V: PredictionVector>(
    pair: &ShapedBodies<V>,
    hit: &Impact<V>,
    horizon: f64,
    [margin, wide]: [f64; 2],
) -> Result<(Tangent<V::Wide>, f64), CutShort> {
    let first = f64::from(hit.time).max(f64::MIN_POSITIVE.sqrt());
    let last = f64::from(hit.exit_time)
        .min(horizon)
        .min(LONGEST_CONTACT * first)
        .max(first);
    let at = |time: f64| {
        let (normal, gap) = pair.normal_and_gap(time)?;
        Ok(Tangent {
            normal,
            slack: (gap - margin) / time,
            time,
        })
    };
    // For convex bodies in steady flight, the slack has a single minimum over time.
    let (mut span, mut deepest) = ([first, last], at(first)?);
    for _ in 0..ROUNDS {
        let (ratio, mut time) = ((span[1] / span[0]).sqrt().sqrt().sqrt(), span[0]);
        for _ in 0..8 {
            time = (time * ratio).min(last);
            let next = at(time)?;
            deepest = if next.slack < deepest.slack {
                next
            } else {
                deepest
            };
        }
        span = [
            (deepest.time / ratio).max(first),
            (deepest.time * ratio).min(last),
        ];
    }
    let (normal, closing) = (hit.normal.widen(), f64::from(hit.closing_speed));
    // The nearest way out of a thin wall may lead through it, and a graze may fall between the samples. In those cases the craft
    // brakes instead.
    let is_sound =
        wide > margin || (deepest.slack < 0.0 && deepest.normal.dot(normal).abs() < SAME_FACE);
    let braking = Tangent {
        normal,
        slack: closing * (first / horizon - 1.0),
        time: first,
    };
    Ok((if is_sound { deepest } else { braking }, -deepest.slack))
}
