//! Puts the two bodies of a pair where the solvers can take them.
//!
//! In a world that wraps, the first body may meet any image of the second, and each is solved in turn. If either body is precise, both
//! are moved so that the smaller is next to the origin, where an `f32` holds their gap well.

use smallvec::SmallVec;

use super::store::{BodyView, Placing};
use crate::geometry::{Impact, PredictionVector, WideVector, Wrap};
use crate::motion::Relative;
use crate::solve::CutShort;

/// A pair is followed through at most this many images, and this many stretches of its path.
pub(crate) const MOST_IMAGES: usize = 1024;

/// Takes a pair whose bodies have been placed, and the offset from their places back to the world. Returns the time after which no
/// further image matters.
pub(crate) type Visitor<'a, V, W, E> = &'a mut dyn FnMut([BodyView<V>; 2], W) -> Result<f32, E>;

/// Whether the records of a pair must not be taken as they are.
#[inline(always)]
pub(crate) fn needs_placing<V: PredictionVector>([a, b]: [BodyView<V>; 2]) -> bool {
    a.placing == Placing::Stored && (a.store.wrap.is_on() || a.is_precise() || b.is_precise())
}

/// An `impact` of a pair that was placed with this `offset`, as it is in the world.
pub(crate) fn in_world<V: PredictionVector>(
    mut impact: Impact<V>,
    offset: V::Wide,
    wrap: &Wrap,
) -> Impact<V> {
    impact.point = V::narrow(wrap.inside(impact.point.widen() + offset));
    impact
}

/// The lap that takes the second body of a pair to its image that is nearest to the first.
#[inline]
pub(crate) fn nearest_lap<V: PredictionVector>([a, b]: [BodyView<V>; 2]) -> V::Wide {
    let wrap = &a.store.wrap;
    match wrap.is_on() && wrap.repeats(a.ball.radius.max(b.ball.radius).into()) {
        true => wrap.lap(a.centre() - b.centre()),
        false => V::Wide::default(),
    }
}

/// Gives `visit` the pair with each image of its second body that may come within `margin` of the first in some `seconds`, if the
/// velocity of the first may be off by `spread`. The nearest image always comes, and comes first.
#[inline(never)]
pub(crate) fn each_image<V: PredictionVector, E: From<CutShort>>(
    pair @ [a, b]: [BodyView<V>; 2],
    [seconds, margin, spread]: [f32; 3],
    visit: Visitor<V, V::Wide, E>,
) -> Result<(), E> {
    let wrap = &a.store.wrap;
    let mut visit = |lap: V::Wide| placed(pair, lap, spread == 0.0, &mut *visit).map(f64::from);
    if !(wrap.is_on() && wrap.repeats(a.ball.radius.max(b.ball.radius).into())) {
        return visit(V::Wide::default()).map(drop);
    }
    let reach = f64::from(a.ball.radius) + f64::from(b.ball.radius) + f64::from(margin.max(0.0));
    // Every image but the nearest is at least half a world away, and most pairs do not go nearly that far.
    let speed = (b.ball.velocity.widen() - a.ball.velocity.widen()).largest() + f64::from(spread);
    if !(a.is_bent() || b.is_bent())
        && a.journey().or(b.journey()).is_none()
        && speed * f64::from(seconds) + reach < wrap.sides()[0] / 3.0
    {
        return visit(nearest_lap(pair)).map(drop);
    }
    let [ours, theirs] = pair.map(|body| body.path(seconds.into()));
    each_lap(
        wrap,
        Relative::new(&ours, &theirs, b.centre() - a.centre()),
        [seconds.into(), reach, spread.into()],
        &mut visit,
    )
}

/// The soonest time that `find` gives for any image of a pair that may come within `margin` in some `seconds`.
pub(crate) fn soonest_time<V: PredictionVector>(
    pair: [BodyView<V>; 2],
    [seconds, margin]: [f32; 2],
    find: &mut dyn FnMut([BodyView<V>; 2]) -> Result<Option<f32>, CutShort>,
) -> Result<Option<f32>, CutShort> {
    let mut first = f32::INFINITY;
    each_image(pair, [seconds, margin, 0.0], &mut |pair, _| {
        first = find(pair)?.map_or(first, |time| time.min(first));
        Ok::<_, CutShort>(first)
    })?;
    Ok(first.is_finite().then_some(first))
}

/// Gives `visit` each lap that may bring a `relative` path within `reach` of zero by the time `until`, about soonest first. That
/// reach grows by `spread` each second. `visit` returns the time after which no further lap matters.
pub(crate) fn each_lap<W: WideVector, E: From<CutShort>>(
    wrap: &Wrap,
    relative: Relative<W>,
    [until, reach, spread]: [f64; 3],
    visit: &mut dyn FnMut(W) -> Result<f64, E>,
) -> Result<(), E> {
    let mut seen = SmallVec::<[W; 8]>::from_slice(&[-wrap.lap(relative.offset) + W::default()]);
    let mut until = until.min(relative.known_until()).min(visit(seen[0])?);
    let (mut from, mut step) = (relative.start(), until);
    for _ in 0..MOST_IMAGES {
        if from > until {
            return Ok(());
        }
        let to = until.min(from + step);
        let chord = relative.chord(from, to);
        let [start, end] = [chord.from, chord.to].map(W::to_3d);
        if wrap.select(end - start, Default::default()).largest() + chord.pad > wrap.sides()[0] {
            step /= 2.0;
            continue;
        }
        let pad = (chord.pad + reach + spread * to) * (1.0 + 1e-5) + 1e-6 * start.largest();
        for lap in wrap
            .laps_between([-start.max(end) - pad, -start.min(end) + pad], MOST_IMAGES)
            .ok_or(CutShort)?
        {
            if !seen.contains(&lap) {
                until = until.min(visit(lap)?);
                seen.push(lap);
            }
        }
        if to >= until {
            return Ok(());
        } else if seen.len() > MOST_IMAGES {
            break;
        }
        from = to;
    }
    Err(CutShort.into())
}

/// Two points that are this `offset` apart, of which the first is next to the origin. That one takes up the rounding of the second,
/// so a craft's height is exact even over a planet whose centre is far away.
pub(crate) fn ends_of<V: PredictionVector>(offset: V::Wide) -> [V; 2] {
    let far = V::narrow(offset);
    [
        if far.all_finite() {
            V::narrow(far.widen() - offset)
        } else {
            V::default()
        },
        far,
    ]
}

/// Gives `ask` the pair with its second body moved by a `lap`, and the offset from their places back to the world. If the frame
/// `may_move`, the velocities in the records of two precise bodies count from that of the first.
pub(crate) fn placed<V: PredictionVector, T>(
    pair @ [a, b]: [BodyView<V>; 2],
    lap: V::Wide,
    may_move: bool,
    ask: impl FnOnce([BodyView<V>; 2], V::Wide) -> T,
) -> T {
    let zero = V::Wide::default();
    let is_precise = a.is_precise() || b.is_precise();
    if lap == zero && !is_precise {
        return ask(
            pair.map(|body| BodyView {
                placing: Placing::Home,
                ..body
            }),
            zero,
        );
    }
    let ([mut ours, mut theirs], mut offset) = ([*a.record, *b.record], zero);
    if is_precise {
        let apart = b.centre() - a.centre() + lap;
        match a.ball.radius <= b.ball.radius {
            true => [ours.ball.position, theirs.ball.position] = ends_of(apart),
            false => [theirs.ball.position, ours.ball.position] = ends_of(-apart),
        }
        offset = a.centre() - ours.ball.position.widen();
    } else {
        theirs.ball.position = V::narrow(b.centre() + lap);
    }
    // The paths keep their own velocities, but two that fall together are solved from their records.
    if may_move
        && a.is_precise()
        && b.is_precise()
        && let [Some(first), Some(second)] = pair.map(|body| body.first_path().parabola())
        && first.acceleration == second.acceleration
    {
        (ours.ball.velocity, theirs.ball.velocity) =
            (V::default(), V::narrow(second.velocity - first.velocity));
    }
    let placing = if lap == zero {
        Placing::Home
    } else {
        Placing::Moved
    };
    ask(
        [
            BodyView {
                record: &ours,
                placing,
                ..a
            },
            BodyView {
                record: &theirs,
                placing,
                ..b
            },
        ],
        offset,
    )
}
