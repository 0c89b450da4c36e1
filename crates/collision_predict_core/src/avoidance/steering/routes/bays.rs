//! Finds the nearest fork at which two crafts that have met in a lane can pass each other. Each branch of the fork has a *bay*, where
//! one craft waits while the other goes by.

use bevy_math::DVec2;

use super::outlines::nearest_on;
use super::search::{Found, Stretch};

/// The search for a fork looks at this many triangles, which is some forty bends of a lane.
pub(super) const MOST_WORK: usize = 128;
/// A bay is this many radii from the way to the other bay. No point of a lane is that far from a way along one of its walls.
const CLEARANCE: f64 = 3.0;
/// A bay is in the middle of a portal, or this many radii from where the way enters a wide one.
const WIDE: f64 = 4.0;

/// A place where a craft could wait.
struct Bay {
    node: usize,
    /// The points of the way from the bay back to the start.
    way: Vec<DVec2>,
    length: f64,
    /// Whether that way leaves the start along the lane's axis, and not against it.
    is_ahead: bool,
}

/// The ways to the two bays of the nearest fork, for crafts of this `radius`. A search has `found` the triangles round the point where
/// they met, in a lane that runs along an `axis`.
pub(super) fn fork(found: &Found, axis: DVec2, radius: f64) -> Option<[Stretch; 2]> {
    let (start, map) = (found.nodes[0].point, found.first_map.as_ref()?);
    let bay = |node: usize| {
        let end = &found.nodes[node];
        let [left, right] = end.portal?;
        let mut way = vec![end.point.move_towards(left.midpoint(right), WIDE * radius)];
        if !map.is_clear(way[0], radius) {
            return None;
        }
        for step in found.way_back(node) {
            way.push((step.storey == 0).then_some(step.point)?);
        }
        let leaves_by = way
            .iter()
            .rfind(|point| point.distance(start) > 2.0 * radius)?;
        Some(Bay {
            node,
            length: end.length + way[0].distance(end.point),
            is_ahead: (*leaves_by - start).dot(axis) > 0.0,
            way,
        })
    };
    let mut bays: Vec<_> = (0..found.nodes.len()).filter_map(bay).collect();
    crate::support::sort::sort_by_key(&mut bays, |bay| (bay.length.to_bits(), bay.node));
    let is_off = |bay: &Bay, other: &Bay| {
        other.way.array_windows().all(|ends: &[DVec2; 2]| {
            nearest_on(ends.map(|end| end - bay.way[0])).length() > CLEARANCE * radius
        })
    };
    let pair = bays.iter().enumerate().find_map(|(index, far)| {
        let fits =
            |near: &&Bay| near.is_ahead == far.is_ahead && is_off(near, far) && is_off(far, near);
        Some([bays[..index].iter().find(fits)?, far])
    })?;
    Some(pair.map(|bay| Stretch {
        relay: Some((bay.way[0], 0.0)),
        ..found.stretch((bay.node, bay.length), radius)
    }))
}
