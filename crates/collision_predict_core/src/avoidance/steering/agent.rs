//! A craft that steers, as the plain numbers that its choice and its neighbours' are made from.

use crate::geometry::{Envelope, WideVector};

/// A craft comes to its goal with at most this share of its thrust, which leaves some for giving way...
const ARRIVAL_THRUST: f64 = 0.8;
/// ...and loses at most this share of its top speed on a tick.
const ARRIVAL_EASE: f64 = 0.25;
/// A craft that wants to go slowly, or to stand, still counts on this many radii a second for giving way.
const LEAST_CRUISE: f64 = 4.0;
/// It dodges at up to this many times its cruising speed.
const SPRINT: f64 = 4.0;
/// It keeps this share of its radius clear, whatever its margin, so that a crowd has room to shuffle.
const LEAST_MARGIN: f64 = 0.16;
/// However hard a crowd pushes, it stops this share of its radius short of a neighbour.
pub(super) const LAST_GAP: f64 = 0.02;
/// From a wall it keeps this share, which leaves room for rounding and still fits a tight door.
const LEAST_WALL_MARGIN: f64 = 0.04;

/// What a craft is asked to do.
#[derive(Clone, Copy)]
pub(super) enum Aim<W> {
    /// To move by this much, and stop.
    Offset(W),
    Velocity(W),
}

/// What a game says of a craft. It can move, and can change its velocity.
#[derive(Clone, Copy)]
pub(super) struct Orders<W> {
    /// Of a ball that bounds it.
    pub position: W,
    pub radius: f64,
    pub limits: Envelope<W>,
    pub aim: Aim<W>,
    pub margin: f64,
    /// Finite.
    pub horizon: f64,
}

#[derive(Clone, Copy)]
pub(super) struct Agent<W> {
    pub position: W,
    pub radius: f64,
    /// Its top speed here is finite.
    pub limits: Envelope<W>,
    /// What it flies if nothing is in its way.
    pub preferred: W,
    /// The speed that sets the pace of its giving way. More than zero.
    pub cruise: f64,
    pub margin: f64,
    pub wall_margin: f64,
    pub horizon: f64,
    /// How far it has to go, which may be for ever.
    pub distance_left: f64,
    /// Its top speed, or its present speed if that is more.
    pub fastest: f64,
    /// How long it takes to stop, and how much room it needs if it starts to on the next tick.
    pub stopping_time: f64,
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
        // A point needs some size for its times to be measured by.
        let radius = orders
            .radius
            .max(1e-3 * tick * max_speed.min(max_change).min(speed.max(1.0)))
            .max(1e-30);
        let (way, length) = match orders.aim {
            Aim::Offset(way) | Aim::Velocity(way) => (way, way.length()),
        };
        let (wanted, cruise, left) = match orders.aim {
            Aim::Offset(_) => {
                let change = (ARRIVAL_THRUST * max_change).min(ARRIVAL_EASE * max_speed);
                let cruise = if max_speed < f64::INFINITY {
                    max_speed
                } else {
                    0.0
                };
                (
                    speed_that_stops_within(length, change, tick),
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
            fastest: limits.max_speed.max(speed),
            stopping_time,
            stopping_distance: next_speed * (tick + stopping_time / 2.0) + LAST_GAP * radius,
        }
    }

    #[inline(always)]
    pub fn velocity(&self) -> W {
        self.limits.present
    }

    /// What will pass within this of its margin is worth minding, so that it does not swerve into that.
    pub fn band(&self) -> f64 {
        2.0 * self.radius
    }

    /// Nothing matters to it that stays further than this from its course.
    pub fn lookout(&self) -> f64 {
        self.margin + self.band() + 1.5 * self.stopping_distance
    }
}

/// The speed from which, losing `change` on each tick, a craft goes no further than `distance`.
#[inline]
fn speed_that_stops_within(distance: f64, change: f64, tick: f64) -> f64 {
    let at_once = distance / tick;
    match at_once > change {
        true => (change * change / 4.0 + 2.0 * change * at_once).sqrt() - change / 2.0,
        false => at_once,
    }
}
