//! Undoes the jams that giving way cannot. Crafts that wedge each other in a door, or that meet in a passage, take turns: the one
//! with further to go backs away, and pushes back those behind it. If it is cornered, it goes first instead. This is priority
//! inheritance with backtracking, as in Okumura's PIBT.

use core::cmp::Reverse;

use super::demands::Hindrance;
use super::members::Craft;
use super::neighbours::KdTree;
use super::progress::{JAM, Precedence, Progress, Retreat};
use super::settling::{CLOSE, each_touching};
use crate::geometry::WideVector;

/// A craft is cornered once it has failed to back away for this many times its stall time.
const CORNERED: f32 = 6.0;

/// Has a craft back away if it must, and give up its margin from walls if it has stalled.
#[inline]
pub(super) fn obey<W: WideVector>((_, agent): &mut Craft<W>, progress: &Progress) {
    if let Some(retreat) = progress.retreat {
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
    (crafts, hindrances): (&[Craft<W>], &[Hindrance]),
    progress: &mut [Progress],
) {
    let (mut retreats, mut cornered) = (Vec::new(), Vec::new());
    let own_precedence = |index: usize| {
        let Progress {
            urgency,
            has_arrived,
            ..
        } = progress[index];
        Precedence {
            urgency: Reverse(urgency),
            has_arrived,
            distance_left: crafts[index].1.distance_left as f32,
        }
    };
    let precedence = |index: usize| {
        progress[index]
            .retreat
            .map_or(own_precedence(index), |it| it.precedence)
    };
    for index in order {
        let (agent, own) = (&crafts[index].1, &progress[index]);
        // A craft that was cornered does not wait for a new jam.
        let patience = if own.urgency > 0 { 1.0 } else { JAM };
        match own.retreat {
            Some(retreat) if retreat.cornered > CORNERED * agent.stall_time => {
                cornered.push((index, retreat.precedence.urgency.0.saturating_add(1)))
            }
            None if own.stalled < patience * agent.stall_time || !own.is_moving() => continue,
            _ => {}
        }
        // In a queue, only the craft at the head makes others back away.
        let mut is_led = false;
        if own.retreat.is_none() && own.urgency == 0 {
            each_touching(tree, crafts, index, &mut |other, toward| {
                is_led |= progress[other].is_moving()
                    && precedence(other) < precedence(index)
                    && toward.dot(agent.preferred) > 0.0
                    && crafts[other].1.preferred.dot(agent.preferred) > 0.0;
            });
        }
        if is_led {
            continue;
        }
        each_touching(tree, crafts, index, &mut |other, toward| {
            let theirs = &progress[other];
            if crafts[other].0.is_holding
                || theirs.goal.is_none()
                || theirs.passing.is_some()
                || (theirs.goal == own.goal && theirs.is_there())
            {
                return;
            }
            // Only walls make a jam. A dense crowd in the open sorts itself out, as does a craft that is all but there, and backing away
            // would stir them up for ever.
            let is_by_a_wall = [index, other]
                .iter()
                .any(|&it| hindrances[it] != Hindrance::None);
            let is_jam =
                is_by_a_wall && (agent.distance_left > CLOSE * agent.radius || own.urgency > 0);
            if own.retreat.is_none() && !is_jam {
                return;
            }
            // A craft keeps backing away for as long as the other follows it.
            let is_followed = own.retreat.is_some()
                && is_by_a_wall
                && precedence(other) < own_precedence(index)
                && toward.dot(crafts[other].1.preferred) < 0.0;
            if (precedence(index) < precedence(other)
                || (!theirs.is_moving() && theirs.retreat.is_none()))
                && toward.dot(agent.preferred) > 0.0
            {
                // A retreat that is passed on ends with the one that caused it, so that it cannot go round a crowd for ever.
                let seconds = own
                    .retreat
                    .map_or(crafts[other].1.stall_time, |it| it.seconds_left);
                retreats.push((other, precedence(index), toward, seconds));
            } else if is_followed && theirs.retreat.is_none() && theirs.is_moving() {
                retreats.push((index, precedence(other), -toward, agent.stall_time));
            }
        });
    }
    for (index, precedence, heading, seconds_left) in retreats {
        let cornered = progress[index].retreat.map_or(0.0, |it| it.cornered);
        progress[index].retreat = Some(Retreat {
            away: heading.to_3d().as_vec3(),
            heading: heading.to_3d().as_vec3(),
            seconds_left,
            cornered,
            precedence,
        });
    }
    for (index, urgency) in cornered {
        (progress[index].retreat, progress[index].urgency) = (None, urgency);
    }
}
