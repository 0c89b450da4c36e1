//! A craft that steers, as the plain numbers from which its velocity and its neighbours' velocities are chosen.

use crate::geometry::{Envelope, WideVector};

/// A craft brakes for its goal with at most this share of its thrust, which leaves some for giving way...
const ARRIVAL_THRUST: f64 = 0.8;
/// ...and loses at most this share of its top speed on a tick.
const ARRIVAL_EASE: f64 = 0.25;
/// A craft that wants to go slowly, or to stand, still counts on this many radii a second for giving way.
const LEAST_CRUISE: f64 = 4.0;
/// A craft dodges at up to this many times its cruising speed.
const SPRINT: f64 = 4.0;
/// A craft keeps this share of its radius clear, whatever its margin, so that a crowd has room to shuffle.
const LEAST_MARGIN: f64 = 0.16;
/// However hard a crowd pushes, a craft stops this share of the smaller radius short of a neighbour.
pub(super) const LAST_GAP: f64 = 0.02;
/// Pieces count as flush if they are within this share of the craft's radius of one plane.
const FLUSH: f64 = 0.01;
/// A craft keeps this share of its radius from a wall, which leaves room for rounding and still lets it through a tight door.
const LEAST_WALL_MARGIN: f64 = 0.04;

/// To get through a gap, it keeps only this share.
const NARROWEST_WALL_MARGIN: f64 = 0.012;
/// A craft has stalled if it takes as long to go one radius as it should take to go this many, beside the time to speed up.
const STALL: f64 = 4.0;

/// A craft turns aside for a neighbour that is within this many of its radii, beside the room that both need to stop.
const NEIGHBOURHOOD: f64 = 24.0;

/// What a craft is asked to do.
#[derive(Clone, Copy)]
pub(super) enum Aim<W> {
    /// To move by this much, and stop.
    Offset(W),
    Velocity(W),
}

/// What the game says of a craft, once that has been checked. [`Agent::new`] needs both of its `limits` to be above zero.
#[derive(Clone, Copy)]
pub(super) struct Orders<W> {
    /// The centre of a ball that bounds the craft.
    pub position: W,
    pub radius: f64,
    pub limits: Envelope<W>,
    pub aim: Aim<W>,
    pub margin: f64,
    /// In seconds, and finite.
    pub horizon: f64,
}

/// A craft's [`Orders`], with the speeds and distances that follow from them.
#[derive(Clone, Copy)]
pub(super) struct Agent<W> {
    pub position: W,
    pub radius: f64,
    /// The top speed in these limits is always finite.
    pub limits: Envelope<W>,
    /// The velocity that it takes if nothing is in its way.
    pub preferred: W,
    /// Its cruising speed, which sets how quickly it gives way. More than zero.
    pub cruise: f64,
    pub margin: f64,
    pub wall_margin: f64,
    pub horizon: f64,
    /// How far it has to go. This is infinite if it wants a velocity other than zero, and has no goal.
    pub distance_left: f64,
    /// The straight line to its goal, or zero.
    pub to_goal: W,
    /// Whether a route takes it round any wall, so that it need not look far ahead for one.
    pub finds_way: bool,
    /// Whether its route has not been found yet.
    pub awaits_way: bool,
    /// Its top speed, or its present speed if that is more.
    pub fastest: f64,
    /// It has stalled once it has gone no further than its radius for this many seconds.
    pub stall_time: f32,
    /// How long it takes to stop, if it speeds up on this tick and starts to brake on the next.
    pub stopping_time: f64,
    /// How much room it needs to stop in that case.
    pub stopping_distance: f64,
}

impl<W: WideVector> Agent<W> {
    /// `tick` is in seconds, and more than zero.
    #[inline]
    pub fn new(orders: &Orders<W>, tick: f64) -> Self {
        let Envelope {
            max_speed,
            present,
            max_change,
        } = orders.limits;
        let speed = present.length();
        // Times are measured in radii over speed, so even a point needs some size.
        let radius = orders
            .radius
            .max(1e-3 * tick * max_speed.min(max_change).min(speed.max(1.0)))
            .max(1e-30);
        let (way, length) = match orders.aim {
            Aim::Offset(way) | Aim::Velocity(way) => (way, way.length()),
        };
        let (wanted, cruise, left) = match orders.aim {
            Aim::Offset(_) => {
                let cruise = if max_speed < f64::INFINITY {
                    max_speed
                } else {
                    0.0
                };
                (
                    speed_that_stops_within(length, &orders.limits, tick),
                    cruise,
                    length,
                )
            }
            Aim::Velocity(_) if length > 0.0 => (length, 0.0, f64::INFINITY),
            Aim::Velocity(_) => (0.0, 0.0, 0.0),
        };
        let wanted = wanted.min(max_speed);
        let cruise = cruise.max(wanted).max(LEAST_CRUISE * radius).min(max_speed);
        let preferred = if wanted == length {
            way
        } else {
            way * (wanted / length)
        };
        let limits = Envelope {
            max_speed: max_speed.min(speed.max(SPRINT * cruise)),
            ..orders.limits
        };
        let next_speed = (speed + max_change).min(limits.max_speed).max(speed);
        let stopping_time = tick * next_speed / max_change;
        Self {
            position: orders.position,
            radius,
            limits,
            preferred,
            cruise,
            margin: orders.margin.max(LEAST_MARGIN * radius),
            wall_margin: orders.margin.max(LEAST_WALL_MARGIN * radius),
            horizon: orders.horizon,
            distance_left: left,
            to_goal: if let Aim::Offset(way) = orders.aim {
                way
            } else {
                W::default()
            },
            finds_way: false,
            awaits_way: false,
            stall_time: (STALL * radius / cruise + tick * cruise / max_change) as f32,
            fastest: limits.max_speed.max(speed),
            stopping_time,
            stopping_distance: next_speed * (tick + stopping_time / 2.0) + LAST_GAP * radius,
        }
    }

    #[inline(always)]
    pub fn velocity(&self) -> W {
        self.limits.present
    }

    /// Has it set out along an `offset`, on a way that has this much `left` to go.
    pub fn head(&mut self, offset: W, left: f64, tick: f64) {
        let speed = speed_that_stops_within(left, &self.limits, tick).min(self.cruise);
        (self.preferred, self.distance_left) = (offset.unit().unwrap_or_default() * speed, left);
    }

    /// Has it stand still, and give way to any craft that does not.
    pub fn stand(&mut self) {
        (self.preferred, self.distance_left) = (W::default(), 0.0);
    }

    /// Narrows its margin from walls, to pass a gap that leaves this much `room` on each side.
    pub fn narrow_margin(&mut self, room: f64) {
        self.wall_margin = self
            .wall_margin
            .min(room.max(NARROWEST_WALL_MARGIN * self.radius));
    }

    /// Pieces that are within this distance of one plane count as flush. The craft stops that far short of each.
    pub fn flush(&self) -> f64 {
        FLUSH * self.radius
    }

    /// The seconds over which it lets a body that advances on it close the gap.
    pub fn yielding_time(&self, tick: f64) -> f64 {
        2.0 * tick + self.stopping_time
    }

    /// The craft heeds a body that will pass within this distance of its margin, so that it does not swerve into that body.
    pub fn band(&self) -> f64 {
        2.0 * self.radius
    }

    /// A craft that steers and is further than this from the craft does not turn it aside.
    pub fn neighbourhood(&self) -> f64 {
        NEIGHBOURHOOD * self.radius + self.margin + 2.0 * self.stopping_distance
    }

    /// A wall that is further than this from the craft does not slow it.
    pub fn wall_distance(&self) -> f64 {
        self.wall_margin + self.radius + 2.5 * self.stopping_distance
    }

    /// A body that stays further than this from the craft's course does not matter to it.
    pub fn alert_distance(&self) -> f64 {
        self.margin + self.band() + 1.5 * self.stopping_distance
    }
}

/// The speed from which a craft with these `limits` can ease to a stop within a `distance`.
#[inline]
fn speed_that_stops_within<W>(distance: f64, limits: &Envelope<W>, tick: f64) -> f64 {
    let change = (ARRIVAL_THRUST * limits.max_change).min(ARRIVAL_EASE * limits.max_speed);
    let at_once = distance / tick;
    match at_once > change {
        true => (change * change / 4.0 + 2.0 * change * at_once).sqrt() - change / 2.0,
        false => at_once,
    }
}
