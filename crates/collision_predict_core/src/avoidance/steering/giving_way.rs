//! The wishes that make a craft give way to a neighbour that steers too.
//!
//! As in ORCA (optimal reciprocal collision avoidance), each of the two crafts makes a share of the least change that keeps them
//! apart. Unlike in ORCA, they turn aside for a distant neighbour and slow down only for a near one, and the shares follow rules
//! of the road.

use fearless_simd::{f32x8, mask32x8, prelude::*};

use super::compromise::Compromise;
use super::lanes::{Vectors, least, most, only, set_lanes};
use super::neighbours::KdTree;
use super::profile::ProfileLanes;
use crate::geometry::{DEAD_AHEAD, WideVector, right_of};

/// The weight of keeping the margin. A craft that pushes as hard as it can shrinks the margin by a twentieth of its size.
const SPACING_WEIGHT: f32 = 20.0;
/// No gap is closed or opened in fewer ticks than this, or the two would overshoot.
const LEAST_TICKS: f32 = 3.0;
/// The weight of turning aside for a collision that is almost due.
const PASSING_WEIGHT: f32 = 2.5;
/// Two crafts that meet head on start to turn aside at this many times the sum of their radii, or sooner if they are slow to
/// stop.
const FORESIGHT: f32 = 12.0;
/// Within this share of the sum of their radii, the wish to turn aside fades, and keeping the margin takes over.
const TOO_NEAR_TO_PASS: f32 = 0.35;
/// The rules of the road shift the shares by at most this, where 1 leaves it all to one craft.
const MOST_SHIFT: f32 = 0.75;
/// How much the shares shift toward the craft that is behind, when both go the same way. A crowd that does not push does not jam.
const FOLLOWING: f32 = 6.0;
/// How much the crafts' `lot`s shift the shares, so that one of two crafts that converge side by side drops back.
const BY_LOT: f32 = 0.6;
/// How strongly a blocked craft turns right for a neighbour that comes from its right...
const CROSSING_TURN: f32 = 3.5;
/// ...and for one that comes head on.
const HEAD_ON_TURN: f32 = 0.8;
/// The cosines of the angles between which two headings come to count as crossing: 26° and 76°.
const CROSSING_COSINES: [f32; 2] = [0.9, 0.24];

/// Adds each `own` craft's wishes about the `other` craft in its lane. `until` is for how many seconds the two matter to each
/// other, and is zero in a lane with no neighbour. Returns the lanes whose crafts are so near that they must keep room to stop.
#[inline(always)]
pub(super) fn give_way<S: Simd, W: WideVector, const AXES: usize>(
    tree: &KdTree,
    [own, other]: [&ProfileLanes<S, AXES>; 2],
    until: f32x8<S>,
    compromise: &mut Compromise<S, AXES>,
) -> mask32x8<S> {
    let pair = |lane: usize| [own.profiles[lane], other.profiles[lane]];
    let (offset, passing, size) = (
        tree.offsets(other.position - own.position, pair),
        other.velocity - own.velocity,
        own.radius + other.radius,
    );
    let (distance, is_there) = (offset.dot(offset).sqrt(), until.simd_gt(0.0));
    let way =
        |lane: usize| own.profiles[lane].way_to::<W>(other.profiles[lane], tree.offset(pair(lane)));
    let mut toward = offset * (1.0 / distance);
    set_lanes(is_there & distance.simd_eq(0.0)).for_each(|lane| toward.set(lane, way(lane)));
    let (spacing, pace) = (
        size + most(own.margin, other.margin),
        own.cruise + other.cruise,
    );
    let (room, closing) = (distance - spacing, -toward.dot(passing));
    let time_scale = most(size / pace, LEAST_TICKS * compromise.tick);
    let road = Road::new(own, other, toward);

    let is_near = is_there & room.simd_lt(size);
    if is_near.any_true() {
        compromise.wish(
            is_near,
            toward,
            road.offset_for(own, toward, room / time_scale - closing),
            f32x8::splat(compromise.simd, SPACING_WEIGHT),
        );
        let blocked = only(
            is_near,
            most(toward.dot(own.heading), 0.0) * least(1.0 - room / size, 1.0),
        );
        let cause = road.from_the_right * CROSSING_TURN - road.alike * HEAD_ON_TURN;
        compromise.blocked = most(blocked, compromise.blocked);
        compromise.confronted = most(blocked * least(cause, 1.0), compromise.confronted);
    }

    // Find the nearer side of the velocity obstacle, as `Tangent::to_ball` does. A velocity on that side grazes the neighbour
    // after 1 / `rate` seconds.
    let foresight = time_scale * FORESIGHT + most(own.stopping_time, other.stopping_time) * 2.0;
    let horizon = least(
        least(foresight, until),
        least(
            most(own.horizon, other.horizon),
            most(own.arrival, other.arrival),
        ),
    );
    let (across, leg) = (
        passing + toward * closing,
        (room * (distance + spacing)).sqrt(),
    );
    let aside = across.dot(across).sqrt();
    let rate = (closing + aside * spacing / leg) / distance;
    let urgency = 1.0 - room / (distance * rate * horizon);
    let is_coming = is_there
        & closing.simd_gt(0.0)
        & room.simd_gt(0.0)
        & room.simd_lt(pace * horizon)
        & urgency.simd_gt(0.0);
    if is_coming.any_true() {
        let is_dead_ahead = is_coming & aside.simd_le(closing * DEAD_AHEAD as f32);
        let mut side = across * (1.0 / aside);
        set_lanes(is_dead_ahead).for_each(|lane| side.set(lane, -right_of(way(lane))));
        let normal = (toward * spacing + side * leg) * (1.0 / distance);
        let weight =
            urgency * urgency * least(room / (size * TOO_NEAR_TO_PASS), 1.0) * PASSING_WEIGHT;
        compromise.wish(
            is_coming,
            normal,
            road.offset_for(own, normal, normal.dot(passing)),
            weight,
        );
    }
    is_there & (distance - size).simd_lt(own.stopping_distance + other.stopping_distance)
}

/// How the headings of two crafts relate, and so which of them gives way.
struct Road<S: Simd> {
    /// 1 for the same heading, and -1 for opposite ones.
    alike: f32x8<S>,
    /// 1 if the other crosses from the right, and -1 from the left.
    from_the_right: f32x8<S>,
    /// The share of a change that the first craft makes. The other craft works out the rest as its own share.
    share: f32x8<S>,
}

impl<S: Simd> Road<S> {
    #[inline(always)]
    fn new<const AXES: usize>(
        own: &ProfileLanes<S, AXES>,
        other: &ProfileLanes<S, AXES>,
        toward: Vectors<S, AXES>,
    ) -> Self {
        let (alike, [first, last]) = (own.heading.dot(other.heading), CROSSING_COSINES);
        let crossing = most(least((alike - first) * (1.0 / (last - first)), 1.0), 0.0);
        let from_the_right =
            crossing * (other.right.dot(own.heading) - own.right.dot(other.heading)) * 0.5;
        let behind = toward.dot(own.heading + other.heading) * 0.5;
        let on_one_way = most(alike, 0.0) * (behind * FOLLOWING + (own.lot - other.lot) * BY_LOT);
        // A priority overrules the right of way.
        let shift = on_one_way + only(own.priority.simd_eq(other.priority), from_the_right);
        // The shift fades as either craft arrives. Between a craft that has far to go and one that has arrived, only haste
        // counts.
        let (shift, whole) = (
            most(least(shift, MOST_SHIFT), -MOST_SHIFT) * least(own.haste, other.haste),
            most(own.haste, other.haste),
        );
        let [ours, theirs] = [
            own.priority * own.haste * (whole - shift),
            other.priority * other.haste * (whole + shift),
        ];
        Self {
            alike,
            from_the_right,
            share: theirs / (ours + theirs),
        }
    }

    /// How fast `own` may go along a `normal`, if the two crafts together have this `slack`. A shortfall is split by `share`, and
    /// spare room evenly.
    #[inline(always)]
    fn offset_for<const AXES: usize>(
        &self,
        own: &ProfileLanes<S, AXES>,
        normal: Vectors<S, AXES>,
        slack: f32x8<S>,
    ) -> f32x8<S> {
        let share = slack.simd_lt(0.0).select(self.share * slack, slack * 0.5);
        most(normal.dot(own.velocity) + share, -own.speed)
    }
}
