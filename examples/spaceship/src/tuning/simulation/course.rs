//! Where everything is at any time: the moons on their lines, and the ship on a leg from
//! each burn to the next. Nothing is stepped, so time can go both ways.

use bevy::prelude::*;
use collision_predict::prelude::*;

use super::leg::{Leg, Passes, moved, position};
use crate::tuning::{MoonSpec, Scenario};

/// Going to a later time follows a curve on by at most this many legs at once.
const MOST_NEW_LEGS: usize = 16;

/// A scenario through time.
#[derive(Clone, Debug)]
pub struct Course {
    set_up: Scenario,
    /// In order, and never empty.
    legs: Vec<Leg>,
    /// Of the last leg.
    passes: Passes,
    crash: Option<Crash>,
}

/// The impact that stops the ship.
#[derive(Event, Clone, Copy, Debug)]
pub struct Crash {
    /// The index of the moon that is hit.
    pub moon: usize,
    /// When, on the flight's clock.
    pub time: f64,
    /// The contact, seen from the ship at the start of its last leg.
    pub impact: Impact,
}

impl Course {
    /// A course with no burns.
    pub fn new(set_up: Scenario) -> Self {
        let ship = set_up.ship;
        let mut course = Self {
            set_up,
            legs: Vec::new(),
            passes: Vec::new(),
            crash: None,
        };
        course.add_leg(0.0, None, ship);
        course
    }

    /// The same burns in another set-up, as far as they get. A ship that sets off otherwise, or under
    /// other forces, has none.
    pub fn with_set_up(&self, set_up: Scenario) -> Self {
        let has_same_forces = set_up.thrust == self.set_up.thrust
            && set_up.pulling_moons().eq(self.set_up.pulling_moons());
        let mut course = Self::new(set_up);
        let radius = course.set_up.ship.radius;
        let refit = |leg: &Leg| Body { radius, ..leg.ship };
        if has_same_forces && refit(&self.legs[0]) == course.set_up.ship {
            for (index, leg) in self.legs.iter().enumerate().skip(1) {
                if course.crash.is_some_and(|crash| crash.time < leg.start) {
                    break;
                }
                let end = self.legs.get(index + 1).map(|next| next.start);
                course.add_leg(leg.start, end, refit(leg));
            }
        }
        course
    }

    /// Follows a curve on toward `time`, and returns how far it got: `time`, unless that is too much work.
    pub fn extend_to(&mut self, time: f64) -> f64 {
        for _ in 0..MOST_NEW_LEGS {
            let leg = self.leg(f64::INFINITY);
            let end = leg.known_until();
            if time <= end || end == leg.start || self.crash.is_some() {
                break;
            }
            self.add_leg(end, None, leg.ship_after(end - leg.start));
        }
        time.min(self.leg(f64::INFINITY).known_until())
    }

    /// The first contact with a moon and the closest approach to it, on the clock, for the leg that is flown
    /// at `time`. `None` if they are not known.
    pub fn pass(&self, moon: usize, time: f64) -> Option<(Option<f64>, f64)> {
        let leg = self.leg(time);
        let (impact, approach) = match self.begun_before(time) == self.legs.len() {
            true => *self.passes.get(moon)?,
            false => *Leg::new(leg.start, None, &self.along(leg, 0.0))
                .1
                .get(moon)?,
        };
        let on_clock = |seconds: f32| leg.start + f64::from(seconds);
        Some((
            impact.map(|impact| on_clock(impact.time)),
            on_clock(approach.time),
        ))
    }

    /// When the last leg starts, and everything as it is then.
    pub fn last_leg(&self) -> (f64, Scenario) {
        let leg = self.leg(f64::INFINITY);
        (leg.start, self.along(leg, 0.0))
    }

    /// When the last leg starts.
    pub fn last_start(&self) -> f64 {
        self.leg(f64::INFINITY).start
    }

    /// How the last leg ends, if it does.
    pub fn crash(&self) -> Option<Crash> {
        self.crash
    }

    /// Everything at `time`, if nothing stopped the ship.
    pub fn at(&self, time: f64) -> Scenario {
        let leg = self.leg(time);
        self.along(leg, time - leg.start)
    }

    /// Everything at the moment of a crash. The clock may be too coarse to tell that by.
    pub fn at_crash(&self, crash: Crash) -> Scenario {
        self.along(self.leg(f64::INFINITY), crash.impact.time.into())
    }

    /// The gap between the ship and a moon at `time`, if the engine burns no more after `now`.
    pub fn clearance(&self, moon: usize, time: f64, now: f64) -> f64 {
        let (leg, moon) = (self.leg(time.min(now)), self.set_up.moons[moon].body);
        let offset = position(moon, time) - leg.position(time - leg.start);
        offset.length() - f64::from(leg.ship.radius) - f64::from(moon.radius)
    }

    /// Changes the ship at `time`, and forgets whatever it did later.
    pub fn turn(&mut self, time: f64, ship: Body) {
        self.legs.truncate(self.begun_before(time));
        self.add_leg(time, None, ship);
    }

    /// How many bodies and legs it holds.
    pub fn size(&self) -> usize {
        self.set_up.moons.len() + self.legs.len()
    }

    fn add_leg(&mut self, start: f64, end: Option<f64>, ship: Body) {
        if let Some(mut last) = self.legs.pop() {
            last.trim(start, &self.along(&last, 0.0));
            self.legs.push(last);
        }
        let (leg, passes) = Leg::new(start, end, &self.with_ship(start, ship));
        let crashes = passes.iter().enumerate().filter_map(|(moon, pass)| {
            let impact = pass.0.filter(|impact| impact.time.is_finite())?;
            let time = start + f64::from(impact.time);
            // A ship that already touches a moon is free to leave it.
            (impact.time > 0.0 || impact.closing_speed > 0.0).then_some(Crash {
                moon,
                time,
                impact,
            })
        });
        self.crash = crashes.min_by(|a, b| a.impact.time.total_cmp(&b.impact.time));
        self.legs.push(leg);
        self.passes = passes;
    }

    fn leg(&self, time: f64) -> &Leg {
        &self.legs[self.begun_before(time) - 1]
    }

    /// At the very start of a leg its burn is still to come, so time zero is always the set-up.
    fn begun_before(&self, time: f64) -> usize {
        self.legs.partition_point(|leg| leg.start < time).max(1)
    }

    fn along(&self, leg: &Leg, seconds: f64) -> Scenario {
        self.with_ship(leg.start + seconds, leg.ship_after(seconds))
    }

    fn with_ship(&self, clock: f64, ship: Body) -> Scenario {
        let moons = self.set_up.moons.iter();
        Scenario {
            ship,
            moons: moons
                .map(|&moon| MoonSpec {
                    body: moved(moon.body, clock),
                    ..moon
                })
                .collect(),
            ..self.set_up
        }
    }
}
