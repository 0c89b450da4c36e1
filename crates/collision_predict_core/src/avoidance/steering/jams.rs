//! Undoes the jams that giving way cannot. Crafts that wedge each other in a door, or that meet in a passage, take turns: the one
//! with further to go backs away, and pushes back those behind it. This is priority inheritance, as in Okumura's PIBT.

use super::members::Craft;
use super::neighbours::KdTree;
use super::progress::{Precedence, Progress, Retreat};
use super::settling::each_touching;
use crate::geometry::WideVector;

/// A craft makes another back away once it has stalled for this many times its stall time. A queue moves on sooner than that.
const JAM: f32 = 3.0;

/// Has a craft back away if it must, and give up its margin from walls if it has stalled.
#[inline]
pub(super) fn obey<W: WideVector>((_, agent): &mut Craft<W>, progress: &Progress) {
    if let Some(retreat) = progress.retreat.filter(|_| progress.is_moving()) {
        agent.preferred = W::from_3d(retreat.heading.as_dvec3()) * agent.cruise;
    }
    if progress.squeezes {
        agent.narrow_margin(0.0);
    }
}

/// Finds the crafts that must back away. It takes effect on the next tick.
pub(super) fn order_retreats<W: WideVector>(
    order: impl Iterator<Item = usize>,
    tree: &KdTree,
    crafts: &[Craft<W>],
    progress: &mut [Progress],
) {
    let mut retreats = Vec::new();
    let own_precedence = |index: usize| -> Precedence {
        (
            progress[index].has_arrived,
            crafts[index].1.distance_left as f32,
        )
    };
    let precedence = |index: usize| {
        progress[index]
            .retreat
            .map_or(own_precedence(index), |it| it.precedence)
    };
    for index in order {
        let (agent, own) = (&crafts[index].1, &progress[index]);
        if !own.is_moving() || (own.stalled < JAM * agent.stall_time && own.retreat.is_none()) {
            continue;
        }
        each_touching(tree, crafts, index, &mut |other, toward| {
            let theirs = &progress[other];
            if !theirs.is_moving() {
                return;
            }
            // A craft keeps backing away for as long as the other follows it.
            let is_followed = own.retreat.is_some()
                && precedence(other) < own_precedence(index)
                && toward.dot(crafts[other].1.preferred) < 0.0;
            if precedence(index) < precedence(other) && toward.dot(agent.preferred) > 0.0 {
                retreats.push((other, precedence(index), toward));
            } else if is_followed && theirs.retreat.is_none() {
                retreats.push((index, precedence(other), -toward));
            }
        });
    }
    for (index, precedence, heading) in retreats {
        let seconds_left = crafts[index].1.stall_time;
        progress[index].retreat = Some(Retreat {
            heading: heading.to_3d().as_vec3(),
            seconds_left,
            precedence,
        });
    }
}
