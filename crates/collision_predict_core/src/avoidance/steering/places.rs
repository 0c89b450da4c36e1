//! Lets crafts that are far from the origin find their neighbours, although an `f32` cannot tell them apart there.
//!
//! Along each axis, every wide gap between crafts is narrowed. Two fleets at different planets then have *places* side by side near
//! zero. No two places are further apart than their crafts are, so a search among places misses no neighbour. What it finds is then
//! measured from the true positions.

use bevy_math::{DVec3, Vec3};

use super::agent::Agent;
use super::members::{Craft, Member};
use crate::geometry::WideVector;
use crate::support::sampling::{median, stride};
use crate::support::sort::sort_by;

/// A craft needs a place once one step of an `f32` is more than this share of its radius, which is a tenth of the gap that it always keeps.
const COARSEST: f64 = 0.002;
/// A gap is narrowed to this many times the distance at which a craft turns aside for a neighbour. That is the least for
/// the crafts on its two sides and for the usual craft.
const WIDEST: f64 = 8.0;

/// The places and the true positions of some crafts, by their indices.
pub(super) struct Places {
    pub narrowed: Vec<Vec3>,
    pub exact: Vec<DVec3>,
    /// The most that rounding has added to the distance between two places.
    pub rounding: f32,
}

impl Places {
    /// Whether a craft is too far from the origin for its own position to do.
    #[inline]
    pub fn are_needed_by<W: WideVector>(member: &Member, agent: &Agent<W>) -> bool {
        member.is_precise
            && f64::from(f32::EPSILON) * agent.position.largest() > COARSEST * agent.radius
    }

    /// `order` lists the indices of all the `crafts`, in an order that is the same on every peer.
    pub fn of<W: WideVector>(crafts: &[Craft<W>], mut order: Vec<usize>) -> Self {
        let exact = Vec::from_iter(crafts.iter().map(|(_, agent)| agent.position.to_3d()));
        let mut places = vec![DVec3::ZERO; crafts.len()];
        let usual = median(
            order
                .iter()
                .step_by(stride(order.len()))
                .map(|&index| crafts[index].1.neighbourhood() as f32),
        );
        for axis in 0..W::DIMENSIONS {
            sort_by(&mut order, |&one, &other| {
                exact[one][axis].total_cmp(&exact[other][axis])
            });
            for &[low, high] in order.array_windows() {
                let widest = WIDEST
                    * [low, high]
                        .map(|index| crafts[index].1.neighbourhood())
                        .into_iter()
                        .fold(usual.into(), f64::min);
                places[high][axis] =
                    places[low][axis] + widest.min(exact[high][axis] - exact[low][axis]);
            }
        }
        let furthest = places
            .iter()
            .map(|place| place.element_sum())
            .fold(0.0, f64::max);
        Self {
            narrowed: places.into_iter().map(DVec3::as_vec3).collect(),
            exact,
            rounding: 2.0 * f32::EPSILON * furthest as f32,
        }
    }
}
