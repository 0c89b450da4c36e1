//! Finds the velocities at which a 2D body would hit another, when at least one of the two has a shape.
//!
//! Two pieces touch when the offset between their bodies lies in the pieces' Minkowski difference, so each edge of that
//! difference is a [`Barrier`]. If the pieces curve or turn, time is cut into short spans. Each span has its own barriers, which
//! are widened by how far the pieces stray from steady flight during it.

use core::cell::Cell;

use bevy_math::{DVec2, DVec3, Vec2, Vec3Swizzles};
use smallvec::SmallVec;

use super::bodies::{centre_path_of, shape_pair};
use super::convex::{ConvexPair, Sample, spend};
use super::flight::Flight;
use crate::geometry::{Barrier, Outline};
use crate::motion::{Path, Relative};
use crate::shape::{Piece, SweepLimits, hull_edges};
use crate::solve::budget::CutShort;
use crate::solve::collider::Collider;

/// A span's barriers are widened by at most this fraction of the smaller body's radius plus the margin, unless that would take
/// more than [`MOST_SPANS`].
const CAUTION: f64 = 0.1;
/// The most equal spans that the horizon is cut into.
const MOST_SPANS: f64 = 256.0;
/// The hull of a span, and its barriers, take about as long as this many samples.
const WORK_PER_SPAN: usize = 16;
/// A body that is already nearer than the margin must keep this fraction of its present gap. The rest is room to slide past a
/// seam.
pub(crate) const KEPT: f64 = 0.999;

/// Gives `visit` barriers that cover every velocity at which `own` would hit `other`, or come within `margin` of it, before the
/// `horizon`. Only velocities within `spread` of the present velocity of `own` are sure to be covered.
pub(crate) fn barriers(
    bodies @ [own, other]: [Collider<Vec2>; 2],
    [horizon, margin, spread]: [f64; 3],
    work: &mut usize,
    visit: &mut dyn FnMut(Barrier),
) -> Result<(), CutShort> {
    let (flying, theirs) = (own.path(), other.path());
    let (still, offset) = (
        Path::straight(DVec2::ZERO).with_spin(flying.spin.clone()),
        other.ball.position.as_dvec2() - own.ball.position.as_dvec2(),
    );
    let [tried, at_rest] = [&*flying, &still].map(|ours| Relative::new(ours, &theirs, offset));
    if tried.known_until() < horizon {
        return Err(CutShort);
    }
    let work = Cell::from_mut(work);
    let (pair, resting) = (
        shape_pair(bodies, centre_path_of(&tried), work),
        shape_pair(bodies, centre_path_of(&at_rest), work),
    );

    let now = resting.separation(0.0, margin)?.map(|now| now.sample);
    if let Some(now) = now.filter(Sample::is_within_solid) {
        visit(no_nearer(&now));
        return Ok(());
    }
    let room = now.map_or(margin, |now| {
        margin.min(if now.gap > 0.0 {
            KEPT * now.gap
        } else {
            now.gap / KEPT - 1e4 * now.noise
        })
    });
    let size = pair.figures[0].radius.min(pair.figures[1].radius) + margin;
    let reach = SweepLimits::soonest(margin + if spread > 0.0 { spread * horizon } else { 0.0 });
    pair.each_pair([0.0, horizon], &reach, &mut |pair, window| {
        let pair = resting.convex(pair.pieces);
        let start = pair.deepened(pair.sample(0.0)?).0;
        let is_near = start.gap <= margin.max(4.0 * start.noise);
        // The piece beyond a seam may be within the margin too, but only the nearest pieces forbid all closing.
        let is_nearest = now.is_some_and(|now| start.gap <= now.gap.max(0.0) + 4.0 * now.noise);
        if is_near && is_nearest {
            visit(no_nearer(&start));
            // In steady flight, two convex pieces that are not closing now will never close.
            if start.touches() || pair.flight.steady_velocity().is_some() {
                return Ok(());
            }
        }
        let room = if is_near && is_nearest { 0.0 } else { room };
        spans(
            &pair,
            (window, horizon),
            (room, start.gap - room),
            size,
            work,
            visit,
        )
    })
}

/// A barrier against every velocity that would close the gap at a sample.
fn no_nearer(sample: &Sample) -> Barrier {
    let outline = Outline::Plane {
        normal: sample.cores.normal.xy(),
        distance: 0.0,
    };
    Barrier::new(
        outline,
        sample.velocity.xy(),
        [0.0, f64::INFINITY],
        sample.gap >= -4.0 * sample.noise,
    )
}

/// Gives `visit` the barriers of two pieces, for each span that overlaps the times from `first` to `last`.
///
/// The barriers are widened by `room`, and `clear` is the present gap less `room`. `size` is the length that [`CAUTION`] applies
/// to.
fn spans(
    pair: &ConvexPair,
    ([first, last], horizon): ([f64; 2], f64),
    (room, clear): (f64, f64),
    size: f64,
    work: &Cell<usize>,
    visit: &mut dyn FnMut(Barrier),
) -> Result<(), CutShort> {
    let (flight, pieces) = (pair.flight, pair.pieces);
    let radius = pair.radii + room + 16.0 * pair.noise();
    if let Some(velocity) = flight.steady_velocity() {
        edges(
            pieces,
            flight,
            (0.0, flight.state(0.0).position),
            (velocity.xy(), [0.0, horizon]),
            radius,
            visit,
        );
        return Ok(());
    }
    // A turning half-plane moves ever faster further from its pivot, so no padding can cover it.
    let planes = pieces
        .iter()
        .zip(flight.turns)
        .filter(|(piece, turn)| piece.plane().is_some() && turn.is_some());
    if planes.count() > 0 {
        return Err(CutShort);
    }
    let rates = flight.rates();
    let swing: f64 = (0..2)
        .map(|body| rates[body] * pieces[body].reach_from(DVec3::ZERO))
        .sum();
    let most_pad = (CAUTION * size).max(f64::MIN_POSITIVE);
    let count =
        (swing * horizon / most_pad).max((2.0 * flight.chord(0.0, horizon).pad / most_pad).sqrt());
    let step = horizon / count.ceil().clamp(1.0, MOST_SPANS);
    let (mut from, mut length) = ((first / step).floor().max(0.0) * step, step);
    while from <= last && from < horizon {
        spend(work, WORK_PER_SPAN)?;
        let until = (from + length)
            .min((from / step + 1.001).floor() * step)
            .min(horizon);
        let chord = flight.chord(from, until);
        let pad = chord.pad + swing * (until - from) / 2.0;
        // The first span is kept so short that its padding cannot make a nearby body seem to touch already.
        if from == 0.0 && pad > clear / 4.0 && length > 1e-6 * step {
            length /= 2.0;
            continue;
        }
        let velocity = (chord.to - chord.from) / (until - from);
        let placing = (from.midpoint(until), chord.from - velocity * from);
        edges(
            pieces,
            flight,
            placing,
            (velocity.xy(), [from, until]),
            radius + pad,
            visit,
        );
        (from, length) = (until, until);
    }
    Ok(())
}

/// Gives `visit` one barrier for each edge of the pieces' Minkowski difference. The pieces are held as they are turned at `time`,
/// and the second body's centre flies straight from `offset` with this `velocity`.
fn edges(
    pieces: [&Piece; 2],
    flight: &Flight,
    (time, offset): (f64, DVec3),
    (velocity, span): (DVec2, [f64; 2]),
    radius: f64,
    visit: &mut dyn FnMut(Barrier),
) {
    let moment = flight.at(time);
    let [ours, theirs] = [0, 1].map(|body| {
        pieces[body]
            .points
            .iter()
            .map(|&point| moment.turned(body, point))
            .collect::<SmallVec<[_; 8]>>()
    });
    let points: SmallVec<[_; 16]> = theirs
        .iter()
        .flat_map(|&other| ours.iter().map(move |&own| offset + other - own))
        .collect();
    let mut add = |outline| visit(Barrier::new(outline, velocity, span, false));
    match pieces[0]
        .plane()
        .or(pieces[1].plane().map(|normal| -normal))
    {
        Some(normal) => {
            let nearest = points
                .iter()
                .map(|point| point.dot(normal))
                .fold(f64::INFINITY, f64::min);
            add(Outline::Plane {
                normal: normal.xy(),
                distance: nearest - radius,
            });
        }
        None => hull_edges(&points, 2).into_iter().for_each(|ends| {
            add(Outline::Capsule {
                ends: ends.map(|end| end.xy()),
                radius,
            })
        }),
    }
}
