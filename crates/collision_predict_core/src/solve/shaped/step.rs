//! How two shapes moved relative to each other during the last tick.

use core::cell::Cell;

use super::bodies::shape_pair;
use super::flight::CentrePath;
use crate::geometry::{PredictionVector, WideVector};
use crate::motion::State;
use crate::solve::collider::Collider;

/// A step is short, and usually takes tens of samples. If it needs more than this, the pair is treated as beyond the margin.
pub(super) const MOST_WORK: usize = 20_000;

/// The closest approach of two shapes during one step.
pub(crate) struct ShapedStep<V: PredictionVector> {
    /// The least gap, or infinity if the shapes never came within the margin.
    pub clearance: f64,
    /// When the shapes are nearest, in steps from the start. It is only coarse: -1 for before the step, 0.5 for during it, and 2
    /// for after it.
    pub nearest: f64,
    /// Whether the shapes overlapped at both the start and the end of the step.
    pub is_buried: bool,
    /// How far the second shape's nearest point moved during the step, relative to the first shape's nearest point.
    pub travel: V::Wide,
}

impl<V: PredictionVector> ShapedStep<V> {
    /// Measures a step of these `seconds`, in which the offset between the centres changed at a constant rate from `from` to
    /// `to`.
    pub fn new(
        bodies: [Collider<V>; 2],
        [from, to]: [V::Wide; 2],
        seconds: f64,
        margin: f64,
    ) -> Self {
        let (centre_path, work) = (
            CentrePath::Line(State::new(to.to_3d(), (to - from).to_3d() / seconds)),
            Cell::new(MOST_WORK),
        );
        let (pair, span) = (shape_pair(bodies, centre_path, &work), [-seconds, 0.0]);
        let within_margin = || {
            let nearest = pair
                .may_come_within(margin, span)
                .then(|| pair.nearest(span, margin).ok()?)??;
            let [start, end] =
                span.map(|time| Some(pair.separation(time, f64::INFINITY).ok()??.sample));
            let (start, end) = (start?, end?);
            // `nearest` measures no depth for cores that cross, so the gap is forced below zero.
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
