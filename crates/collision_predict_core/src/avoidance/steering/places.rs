//! Gives crafts that are far from the origin places in which an `f32` can still tell them apart.
//!
//! Only the offsets between neighbours matter. So along each axis, every gap between crafts that is too wide to matter is narrowed.
//! Two fleets at different planets then lie side by side near zero, and each keeps its own shape.

use bevy_math::Vec3;

use super::agent::Agent;
use super::members::Craft;
use crate::geometry::WideVector;
use crate::support::sort::sort_by;

/// A craft needs a place once one step of an `f32` is more than this share of its radius, which is a tenth of the gap that it always keeps.
const COARSEST: f64 = 0.002;
/// No gap is narrowed to less than this many times the distance at which any craft turns aside for a neighbour.
const WIDEST_GAP: f64 = 8.0;

/// The place of each of the `crafts`, or nothing if their own positions will do.
pub(super) fn places_of<W: WideVector>(crafts: &[Craft<W>]) -> Vec<Vec3> {
    let is_coarse = |(member, agent): &Craft<W>| {
        member.is_precise
            && f64::from(f32::EPSILON) * agent.position.largest() > COARSEST * agent.radius
    };
    if !crafts.iter().any(is_coarse) {
        return Vec::new();
    }
    let widest = WIDEST_GAP
        * crafts
            .iter()
            .map(|craft| Agent::neighbourhood(&craft.1))
            .fold(0.0, f64::max);
    let (mut places, mut order) = (
        vec![Vec3::ZERO; crafts.len()],
        Vec::from_iter(0..crafts.len()),
    );
    for axis in 0..W::DIMENSIONS {
        let coordinate = |index: usize| crafts[index].1.position[axis];
        sort_by(&mut order, |&one, &other| {
            coordinate(one).total_cmp(&coordinate(other))
        });
        let mut place = 0.0;
        for &[before, index] in order.array_windows() {
            place += (coordinate(index) - coordinate(before)).min(widest);
            places[index][axis] = place as f32;
        }
    }
    places
}
