//! Where everything is at any time: the moons on their lines, and the ship on a straight leg from
//! each burn to the next. Nothing is stepped, so time can go both ways.

use bevy::prelude::*;
use collision_predict::prelude::*;

use crate::tuning::Scenario;

/// A scenario through time.
#[derive(Clone, Debug)]
pub struct Course {
    set_up: Scenario,
    /// In order, and never empty.
    legs: Vec<Leg>,
    crash: Option<Crash>,
}

#[derive(Clone, Copy, Debug)]
struct Leg {
    start: f64,
    ship: Body,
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
            crash: None,
        };
        course.add_leg(Leg { start: 0.0, ship });
        course
    }

    /// The same burns in another set-up, as far as they get. A ship that sets off otherwise has none.
    pub fn with_set_up(&self, set_up: Scenario) -> Self {
        let mut course = Self::new(set_up);
        let radius = course.set_up.ship.radius;
        let refit = |leg: &Leg| Leg {
            ship: Body { radius, ..leg.ship },
            ..*leg
        };
        if refit(&self.legs[0]).ship == course.set_up.ship {
            for leg in &self.legs[1..] {
                if course.crash.is_some_and(|crash| crash.time < leg.start) {
                    break;
                }
                course.add_leg(refit(leg));
            }
        }
        course
    }

    /// When the last leg starts, and everything as it is then.
    pub fn last_leg(&self) -> (f64, Scenario) {
        self.leg_at(f64::INFINITY)
    }

    /// When the leg that is flown at `time` starts, and everything as it is then.
    pub fn leg_at(&self, time: f64) -> (f64, Scenario) {
        let leg = self.leg(time);
        (leg.start, self.along(leg, 0.0))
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
        let (Leg { start, ship }, moon) = (self.leg(time.min(now)), self.set_up.moons[moon]);
        let offset = position(moon, time) - position(ship, time - start);
        offset.length() - f64::from(ship.radius) - f64::from(moon.radius)
    }

    /// Changes the ship at `time`, and forgets whatever it did later.
    pub fn turn(&mut self, time: f64, ship: Body) {
        self.legs.truncate(self.begun_before(time));
        self.add_leg(Leg { start: time, ship });
    }

    /// How many bodies and legs it holds.
    pub fn size(&self) -> usize {
        self.set_up.moons.len() + self.legs.len()
    }

    /// Looks along the whole leg, whatever the horizon, so that no speed can tunnel through a moon.
    fn add_leg(&mut self, leg: Leg) {
        self.legs.push(leg);
        let Scenario {
            moons, touching, ..
        } = self.along(leg, 0.0);
        let crashes = moons.iter().enumerate().filter_map(|(moon, body)| {
            let impact = touching.first_impact(leg.ship, *body, f32::MAX)?;
            let time = leg.start + f64::from(impact.time);
            // A ship that already touches a moon is free to leave it.
            (impact.time > 0.0 || impact.closing_speed > 0.0).then_some(Crash {
                moon,
                time,
                impact,
            })
        });
        self.crash = crashes.min_by(|a, b| a.impact.time.total_cmp(&b.impact.time));
    }

    fn leg(&self, time: f64) -> Leg {
        self.legs[self.begun_before(time) - 1]
    }

    /// At the very start of a leg its burn is still to come, so time zero is always the set-up.
    fn begun_before(&self, time: f64) -> usize {
        self.legs.partition_point(|leg| leg.start < time).max(1)
    }

    fn along(&self, leg: Leg, seconds: f64) -> Scenario {
        let clock = leg.start + seconds;
        let moons = self.set_up.moons.iter();
        Scenario {
            ship: moved(leg.ship, seconds),
            moons: moons.map(|&moon| moved(moon, clock)).collect(),
            ..self.set_up
        }
    }
}

fn position(body: Body, seconds: f64) -> bevy::math::DVec2 {
    body.position.as_dvec2() + body.velocity.as_dvec2() * seconds
}

fn moved(body: Body, seconds: f64) -> Body {
    // The clamp keeps a body that flies off the end of f32 valid.
    let position = position(body, seconds).as_vec2();
    Body {
        position: position.clamp(Vec2::MIN, Vec2::MAX),
        ..body
    }
}
