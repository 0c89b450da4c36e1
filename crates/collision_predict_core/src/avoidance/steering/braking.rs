//! The rule that keeps two steering crafts from ever overlapping: if both brake from the next tick on, they must stay apart.
//!
//! Braking now always obeys that rule, so only a body that pushes a craft can make it break the rule. Wherever their braking paths come close, the spare room
//! is shared out between the two crafts. With unlimited thrust this gives a buffered Voronoi cell.

use super::agent::{Agent, LAST_GAP};
use super::demands::{Demands, Wish};
use crate::geometry::{HalfSpace, WideVector, larger, smaller};

/// Two crafts that overlap by more than this share of the smaller radius were put there by the game, and get no rule. A rule for
/// each such pair would lock a pile solid.
pub(super) const PILED: f64 = 0.12;
/// The braking paths are halved until their chords are accurate to this share of the smaller radius...
const CHORD_ERROR: f64 = 0.05;
/// ...or this many times.
const MOST_HALVINGS: u32 = 10;
/// A craft that needs no room still claims this share of the most that it could use.
const LEAST_CLAIM: f64 = 0.05;
/// The weight of the wish to swerve from a wall that braking alone would not avoid. It is as heavy as the most urgent dodge.
const SWERVE_WEIGHT: f64 = 1000.0;

/// Adds the rules that let `own` stop short of `other`, as long as `other` obeys its own rules too.
pub(super) fn keep_room_to_stop<W: WideVector>(
    own: &Agent<W>,
    other: &Agent<W>,
    tick: f64,
    demands: &mut Demands<W>,
) {
    let (offset, least_radius) = (other.position - own.position, own.radius.min(other.radius));
    let gap = offset.length() - own.radius - other.radius;
    demands.is_in_doubt |= gap < 0.0;
    if gap < -PILED * least_radius {
        return;
    }
    let pair = BrakingPair {
        stops: [own, other].map(|agent| Stop::new(agent, tick)),
        offset,
        size: own.radius + other.radius + LAST_GAP * least_radius,
        most_pad: CHORD_ERROR * least_radius,
    };
    pair.search([tick, pair.end()], MOST_HALVINGS, demands);
}

/// Adds the rule that lets a craft stop short of a fixed plane, which is a `gap` away along a `normal`.
pub(super) fn keep_room_to_stop_at<W: WideVector>(
    agent: &Agent<W>,
    (normal, gap): (W, f64),
    tick: f64,
    demands: &mut Demands<W>,
) {
    let stop = Stop::new(agent, tick);
    let (lever, room) = (
        stop.lever(normal, stop.end),
        gap.max(0.0) - normal.dot(stop.moved(stop.end)),
    );
    let (along, length) = (lever / lever.length(), lever.length());
    let within = |room: f64| HalfSpace {
        normal: along,
        offset: along.dot(stop.velocity) + room / length,
    };
    // Only half of the room is used on one tick, in case the next tick is longer.
    demands.rules.push(within(room.max(0.0) / 2.0));
    // The craft cannot stop in time. It may only be passing a corner, so swerving is a wish, and cannot force it into a
    // neighbour.
    if room < 0.0 {
        let closing = normal.dot(stop.velocity);
        demands.is_in_doubt |= closing * closing > 2.0 * stop.deceleration * gap;
        demands.wishes.push(Wish {
            half_space: within(room),
            weight: SWERVE_WEIGHT,
        });
    }
}

/// A craft that brakes as hard as it can, starting with the coming tick.
struct Stop<W> {
    /// Its velocity on the coming tick, after one tick's braking.
    velocity: W,
    speed: f64,
    /// Its present velocity minus `velocity`.
    change: W,
    /// The furthest from `velocity` that any velocity it may choose can be.
    most_change: f64,
    deceleration: f64,
    /// The time at which it comes to rest.
    end: f64,
    tick: f64,
}

impl<W: WideVector> Stop<W> {
    #[inline]
    fn new(agent: &Agent<W>, tick: f64) -> Self {
        let (velocity, limits) = (agent.limits.braked(), &agent.limits);
        let speed = velocity.length();
        Self {
            velocity,
            speed,
            change: agent.velocity() - velocity,
            most_change: 2.0 * limits.max_change.min(limits.max_speed),
            deceleration: if speed > 0.0 {
                limits.max_change / tick
            } else {
                0.0
            },
            end: tick * (speed / limits.max_change + 0.5).max(1.0),
            tick,
        }
    }

    /// For how many seconds it has moved by a `time`, and how many seconds' worth of travel at `speed` it has lost by braking.
    #[inline]
    fn times(&self, time: f64) -> (f64, f64) {
        let time = time.min(self.end);
        match time > self.tick {
            true => (
                time,
                self.deceleration * time * (time - self.tick) / (2.0 * self.speed),
            ),
            false => (self.tick, 0.0),
        }
    }

    /// Its displacement by a `time`.
    #[inline]
    fn moved(&self, time: f64) -> W {
        let (time, lost) = self.times(time);
        self.velocity * (time - lost)
    }

    /// The gradient of its displacement along a `normal` by a `time`, with respect to its velocity on the coming tick.
    #[inline]
    fn lever(&self, normal: W, time: f64) -> W {
        let (time, lost) = self.times(time);
        let along = if lost > 0.0 {
            lost * self.velocity.dot(normal) / (self.speed * self.speed)
        } else {
            0.0
        };
        normal * (time - lost) + self.velocity * along
    }
}

/// Two crafts that both brake. The rules are for the first.
struct BrakingPair<W> {
    stops: [Stop<W>; 2],
    offset: W,
    /// The least distance that their centres must keep.
    size: f64,
    /// How far a chord may stray from their relative path.
    most_pad: f64,
}

impl<W: WideVector> BrakingPair<W> {
    fn end(&self) -> f64 {
        self.stops[0].end.max(self.stops[1].end)
    }

    #[inline]
    fn offset_at(&self, time: f64) -> W {
        self.offset + (self.stops[1].moved(time) - self.stops[0].moved(time))
    }

    /// Adds a rule for each closest approach within a span of time, if other velocities could make the crafts touch then.
    fn search(&self, [from, until]: [f64; 2], halvings: u32, demands: &mut Demands<W>) {
        let (start, seconds) = (self.offset_at(from), until - from);
        let chord = self.offset_at(until) - start;
        // A chord of no length gives 0.
        let share = smaller(larger(-start.dot(chord) / chord.dot(chord), 0.0), 1.0);
        let [ours, theirs] = &self.stops;
        let pad = (ours.deceleration + theirs.deceleration) * seconds * seconds / 8.0;
        let most_shift =
            ours.most_change * until.min(ours.end) + theirs.most_change * until.min(theirs.end);
        if (start + chord * share).length() - pad - self.size > most_shift {
            return;
        }
        if pad > self.most_pad && halvings > 0 {
            let middle = from.midpoint(until);
            self.search([from, middle], halvings - 1, demands);
            self.search([middle, until], halvings - 1, demands);
        } else if share < 1.0 || until == self.end() {
            self.share_room(from + seconds * share, demands);
        }
    }

    /// Adds the rule that limits the first craft to its share of the room that is left at a `time`.
    fn share_room(&self, time: f64, demands: &mut Demands<W>) {
        let (offset, [ours, theirs]) = (self.offset_at(time), &self.stops);
        let Some(toward) = offset.unit() else { return };
        let room = offset.length() - self.size;
        let levers = [ours.lever(toward, time), theirs.lever(-toward, time)];
        // Each craft claims the room that it needs to hold its present velocity.
        let claim = |stop: &Stop<W>, lever: W| {
            lever.dot(stop.change).max(0.0) + LEAST_CLAIM * lever.length() * stop.most_change
        };
        let claims = [claim(ours, levers[0]), claim(theirs, levers[1])];
        let Some(normal) = levers[0].unit() else {
            return;
        };
        let allowed = room.max(0.0) * claims[0] / ((claims[0] + claims[1]) * levers[0].length());
        demands.rules.push(HalfSpace {
            normal,
            offset: normal.dot(ours.velocity) + allowed,
        });
        demands.is_in_doubt |= room < -self.most_pad;
    }
}
