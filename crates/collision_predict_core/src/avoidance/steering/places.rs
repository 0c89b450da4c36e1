//! Gives crafts that are far from the origin places in which an `f32` can still tell them apart.
//!
//! Only the offsets between neighbours matter. So along each axis, every gap between crafts that is too wide to matter is narrowed.
//! Two fleets at different planets then lie side by side near zero, and each keeps its own shape.

use bevy_math::Vec3;

use super::agent::Agent;
use super::members::Craft;
use crate::geometry::WideVector;
use crate::support::sort::sort_by;

/// A craft needs a place once one step of an `f32` is more than the first of these shares of its radius, which is a tenth of the gap that it
/// always keeps. Beyond the second share, which is about its least margin, the place is too coarse to be trusted.
const COARSEST: [f64; 2] = [0.002, 0.125];
/// No gap is narrowed within this many times the distance at which a craft turns aside for a neighbour.
const REACH: f64 = 8.0;

/// The place of each of the `crafts`, or nothing if their own positions will do.
pub(super) fn places_of<W: WideVector>(crafts: &[Craft<W>]) -> Vec<Vec3> {
    let needs_place = |(member, agent): &Craft<W>| {
        member.is_precise
            && f64::from(f32::EPSILON) * agent.position.largest() > COARSEST[0] * agent.radius
    };
    if !crafts.iter().any(needs_place) {
        return Vec::new();
    }
    let (mut places, mut order) = (
        vec![Vec3::ZERO; crafts.len()],
        Vec::from_iter(0..crafts.len()),
    );
    for (axis, along) in Vec3::AXES.into_iter().enumerate().take(W::DIMENSIONS) {
        let edge = |index: usize, side: f64| {
            crafts[index].1.position[axis] + side * REACH * crafts[index].1.neighbourhood()
        };
        sort_by(&mut order, |&one, &other| {
            edge(one, -1.0).total_cmp(&edge(other, -1.0))
        });
        // This is how much of the axis has been cut out so far, and how far the crafts so far reach.
        let (mut cut, mut reached) = (0.0, 0.0);
        let mut narrowed = Vec::with_capacity(order.len());
        for &index in &order {
            if narrowed.is_empty() || edge(index, -1.0) > reached {
                (cut, reached) = (cut + (edge(index, -1.0) - reached), edge(index, 1.0));
            }
            reached = reached.max(edge(index, 1.0));
            narrowed.push(crafts[index].1.position[axis] - cut);
        }
        let middle = narrowed[narrowed.len() / 2];
        for (&index, coordinate) in order.iter().zip(narrowed) {
            places[index] += along * (coordinate - middle) as f32;
        }
    }
    places
}

/// Whether the one of the `crafts` with this `index` has a neighbour that it may be wrong about, because even its `place` is far from zero.
/// That happens if the distances at which the crafts heed each other add up to a million of its radii.
pub(super) fn is_in_doubt<W: WideVector>(crafts: &[Craft<W>], index: usize, place: Vec3) -> bool {
    let own = &crafts[index].1;
    let is_near = |other: &Agent<W>| {
        (other.position - own.position).length() < own.neighbourhood() + other.neighbourhood()
    };
    f64::from(f32::EPSILON * place.abs().max_element()) > COARSEST[1] * own.radius
        && (0..crafts.len()).any(|other| other != index && is_near(&crafts[other].1))
}
