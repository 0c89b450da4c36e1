//! How two shapes moved against each other during the tick just gone.

use core::cell::Cell;

use super::bodies::shape_pair;
use super::flight::Way;
use crate::geometry::{PredictionVector, WideVector};
use crate::motion::State;
use crate::solve::collider::Collider;

/// A step is short, and takes tens of samples. One that takes this many passes nothing.
const MOST_WORK: usize = 20_000;

pub(crate) struct ShapedStep<V: PredictionVector> {
    /// The least gap, or infinite if that is beyond the margin.
    pub clearance: f64,
    /// Where that was, in steps from the start: before it, within it, or still to come.
    pub nearest: f64,
    /// Whether they overlapped at its start and at its end.
    pub is_buried: bool,
    /// Of the nearest point of the second, as seen from that of the first.
    pub travel: V::Wide,
}

impl<V: PredictionVector> ShapedStep<V> {
    /// For bodies whose centres moved evenly between two offsets, in these `seconds`.
    pub fn new(
        bodies: [Collider<V>; 2],
        [from, to]: [V::Wide; 2],
        seconds: f64,
        margin: f64,
    ) -> Self {
        let (way, work) = (
            Way::Line(State::new(to.to_3d(), (to - from).to_3d() / seconds)),
            Cell::new(MOST_WORK),
        );
        let (pair, span) = (shape_pair(bodies, way, &work), [-seconds, 0.0]);
        let within_margin = || {
            let nearest = pair
                .may_come_within(margin, span)
                .then(|| pair.nearest(span, margin).ok()?)??;
            let [start, end] =
                span.map(|time| Some(pair.separation(time, f64::INFINITY).ok()??.sample));
            let (start, end) = (start?, end?);
            // Cores that cross have no depth to tell.
            let least = if nearest.cores.distance <= nearest.noise {
                nearest.gap.min(-f64::MIN_POSITIVE)
            } else {
                nearest.gap
            };
            let has_closed = start.is_closing() || least < start.gap - 16.0 * start.noise;
            Some(Self {
                clearance: least.min(start.gap).min(end.gap),
                nearest: match end.is_closing() && end.gap <= margin {
                    true => 2.0,
                    false if has_closed => 0.5,
                    false => -1.0,
                },
                is_buried: start.gap < 0.0 && end.gap < 0.0,
                travel: V::Wide::from_3d(nearest.velocity * seconds),
            })
        };
        within_margin().unwrap_or(Self {
            clearance: f64::INFINITY,
            nearest: -1.0,
            is_buried: false,
            travel: to - from,
        })
    }
}
