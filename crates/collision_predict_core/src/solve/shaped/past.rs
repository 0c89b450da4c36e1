//! Where two bodies first touched during a straight move that has already been made. It takes balls as well as shapes.

use core::cell::Cell;

use super::bodies::shape_pair;
use super::flight::CentrePath;
use super::step::MOST_WORK;
use crate::geometry::{PredictionVector, Touching, WideVector};
use crate::motion::State;
use crate::solve::collider::Collider;

/// A touch in the past.
#[derive(Clone, Copy)]
pub(crate) struct PastTouch<W> {
    /// In seconds from now, and so zero or less.
    pub time: f64,
    /// The point of contact, relative to the first body's centre then.
    pub point: W,
    /// The direction from the first body to the second.
    pub normal: W,
    pub closing_speed: f64,
}

/// The first touch of two `bodies` within a `span` of time, if the second was on a `line` relative to the first. The line is
/// given by its state now. A shape that spins is turned back to match. A search that takes too much work finds nothing.
pub(crate) fn past_touch<V: PredictionVector>(
    bodies: [Collider<V>; 2],
    line: State<V::Wide>,
    span: [f64; 2],
) -> Option<PastTouch<V::Wide>> {
    let (line, work) = (
        State::new(line.position.to_3d(), line.velocity.to_3d()),
        Cell::new(MOST_WORK),
    );
    let pair = shape_pair(bodies, CentrePath::Line(line), &work);
    if !pair.may_come_within(0.0, span) {
        return None;
    }
    // A slide that only grazes counts as a touch only where a search starts, so the end of the span is tried too.
    let within = |span: [f64; 2]| pair.first_contact(span, Touching::Collides).ok()?;
    let contact = within(span).or_else(|| within([span[1]; 2]))?;
    Some(PastTouch {
        time: contact.sample.time,
        point: V::Wide::from_3d(contact.point()),
        normal: V::Wide::from_3d(contact.sample.cores.normal + 0.0),
        closing_speed: contact.sample.closing_speed(),
    })
}
