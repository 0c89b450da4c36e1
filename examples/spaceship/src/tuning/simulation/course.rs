//! Works out where everything is at any time. The moons fly straight, and the ship flies one leg after another.
//!
//! The whole course follows from the set-up and the log book. Nothing is stepped frame by frame, so time can go both ways.

use bevy::prelude::*;
use collision_predict::prelude::*;

use super::foresight::Pass;
use super::leg::{Crash, Leg, finite, moved};
use super::log_book::LogBook;
use crate::tuning::{MoonSpec, Scenario, Solid};

/// The most legs that one call adds, besides those that the pilot's actions start. The limit keeps a frame short.
const MOST_NEW_LEGS: usize = 16;
/// A ship that lifts off starts clear of the moon by this share of the sum of their radii. That is ten times the tolerance
/// that the plugin promises, so the plugin sees the two as apart and predicts their next contact.
const LIFT: f32 = 1e-4;

/// A scenario through time.
#[derive(Clone, Debug)]
pub struct Course {
    set_up: Scenario,
    log_book: LogBook,
    /// The legs that have been worked out so far, in order, each with the number of its sortie in the log book. Never empty.
    legs: Vec<(Leg, usize)>,
    /// How the last leg passes each moon.
    passes: Vec<Pass>,
}

impl Course {
    /// The course of a set-up when the pilot does what the log book says.
    pub fn new(set_up: Scenario, log_book: LogBook) -> Self {
        let mut course = Self {
            set_up,
            log_book,
            legs: Vec::new(),
            passes: Vec::new(),
        };
        course.follow_log_book();
        course
    }

    /// Where everything starts.
    pub fn set_up(&self) -> &Scenario {
        &self.set_up
    }

    /// What the pilot did.
    pub fn log_book(&self) -> &LogBook {
        &self.log_book
    }

    /// Extends the course toward `time`, and returns the time that it reached. That is less than `time` if the ship crashes
    /// first, or if getting there would take too much work.
    pub fn extend_to(&mut self, time: f64) -> f64 {
        for _ in 0..MOST_NEW_LEGS {
            if time <= self.last().end || !self.add_leg() {
                break;
            }
        }
        time.min(self.last().end)
    }

    /// Burns the engine for a span of time, and forgets whatever the pilot did later.
    pub fn burn(&mut self, span @ [start, _]: [f64; 2], acceleration: Vec2) {
        let begun = self.legs.partition_point(|(leg, _)| leg.start <= start);
        let sortie = self.legs[begun - 1].1;
        self.log_book.burn(sortie, span, acceleration);
        self.legs
            .retain(|(leg, own)| *own < sortie || leg.end < start);
        self.follow_log_book();
    }

    /// Lets the ship fly on from its crash.
    pub fn lift_off(&mut self) {
        if let Some(crash) = self.crash() {
            self.log_book.lift_off(self.sortie(), crash.time);
            self.follow_log_book();
        }
    }

    /// The crash that ends the course, if the course has been worked out as far as a crash.
    pub fn crash(&self) -> Option<Crash> {
        self.last().crash
    }

    /// The time of the pilot's last action on this course. From then on, only the scenario's own forces act on the ship.
    pub fn last_action(&self) -> f64 {
        self.log_book.last_action(self.sortie())
    }

    /// When the last leg starts.
    pub fn last_start(&self) -> f64 {
        self.last().start
    }

    /// The scenario as it is when the last leg starts, with any burn of that leg added to the thrust.
    pub fn at_last_start(&self) -> Scenario {
        self.under_way(self.last().start, self.last().ship, self.sortie())
    }

    /// The time on the flight's clock at which the last leg comes closest to a moon, if that is known.
    pub fn closest(&self, moon: usize) -> Option<f64> {
        Some(self.last_start() + f64::from(self.passes.get(moon)?.1.time))
    }

    /// The times of the ship's bounces on the last leg.
    pub fn bounces(&self) -> impl Iterator<Item = f64> {
        self.last().bounces()
    }

    /// The scenario as it is at `time`.
    pub fn at(&self, time: f64) -> Scenario {
        self.with_ship(time, self.ship_at(time))
    }

    /// The scenario at the moment of a crash. The ship is placed by the time within its leg, because the
    /// clock may be too coarse.
    pub fn at_crash(&self, crash: Crash) -> Scenario {
        self.with_ship(crash.time, self.last().ship_after(crash.impact.time.into()))
    }

    /// The ship at `time`. At the very start of a leg the ship is still on the previous leg, so time zero
    /// always gives the set-up.
    pub fn ship_at(&self, time: f64) -> Solid {
        let begun = self.legs.partition_point(|(leg, _)| leg.start < time);
        let (leg, _) = &self.legs[begun.max(1) - 1];
        leg.ship_after(time - leg.start)
    }

    /// How many moons and legs the course holds, as a measure of its memory for the undo history.
    pub fn size(&self) -> usize {
        self.set_up.moons.len() + self.legs.len()
    }

    fn last(&self) -> &Leg {
        &self.legs[self.legs.len() - 1].0
    }

    fn sortie(&self) -> usize {
        self.legs[self.legs.len() - 1].1
    }

    /// Adds legs up to the one after the pilot's last action, or up to a crash that stops the ship for good.
    fn follow_log_book(&mut self) {
        for _ in 0..2 * self.log_book.len() + MOST_NEW_LEGS {
            let is_done = |it: &Self| it.last_start() >= it.last_action() && it.crash().is_none();
            if !self.add_leg() || is_done(self) {
                break;
            }
        }
    }

    /// Works out the next leg, and returns whether there is one.
    fn add_leg(&mut self) -> bool {
        let (start, ship, sortie) = match self.legs.last() {
            None => (0.0, self.set_up.ship, 0),
            Some(&(ref leg, sortie)) => match leg.crash {
                Some(crash) if self.log_book.lifts_off(sortie, crash.time) => {
                    (crash.time, self.resting_after(crash), sortie + 1)
                }
                None if leg.start < leg.end && leg.end.is_finite() => {
                    (leg.end, leg.ship_after(leg.end - leg.start), sortie)
                }
                _ => return false,
            },
        };
        let (_, end) = self.log_book.engine(sortie, start);
        let (leg, passes) = Leg::new(start, end, &self.under_way(start, ship, sortie));
        self.legs.push((leg, sortie));
        self.passes = passes;
        true
    }

    /// The ship after a crash: just clear of the moon, moving with the ground there, and no longer spinning.
    fn resting_after(&self, crash: Crash) -> Solid {
        let Scenario { ship, moons, .. } = self.at_crash(crash);
        let Impact { point, normal, .. } = crash.impact;
        let moon = self.set_up.nearest_image(moons[crash.moon].solid, point);
        let position = ship.position - normal * (LIFT * ship.radius + LIFT * moon.radius);
        let ground = match moon.is_round() {
            true => moon.velocity,
            false => moon.velocity + (point - moon.position).perp() * moon.spin.to_radians(),
        };
        let body = Body::new(finite(position), finite(ground), ship.radius);
        Solid {
            body,
            spin: 0.0,
            ..ship
        }
    }

    /// The scenario at `time` with this `ship`, and with the engine's burn added to the thrust.
    fn under_way(&self, time: f64, ship: Solid, sortie: usize) -> Scenario {
        let (burn, _) = self.log_book.engine(sortie, time);
        Scenario {
            thrust: self.set_up.thrust + burn,
            ..self.with_ship(time, ship)
        }
    }

    fn with_ship(&self, clock: f64, ship: Solid) -> Scenario {
        let at_clock = |&moon: &MoonSpec| MoonSpec {
            solid: self.set_up.wrapped(moved(moon.solid, clock)),
            ..moon
        };
        Scenario {
            ship,
            moons: self.set_up.moons.iter().map(at_clock).collect(),
            ..self.set_up
        }
    }
}
