//! The scenario in motion. Panels and keys change it; entities only mirror it.

use bevy::prelude::*;
use collision_predict::prelude::*;

use super::Scenario;

/// What the engine adds to the velocity each second.
const ACCELERATION: f32 = 80.0;
/// Time passes in whole multiples of this. With a power of two, a scenario in whole numbers
/// moves without rounding, so an exact graze stays exact all the way.
const TICK: f32 = 1.0 / 1024.0;
/// How far the Step button goes.
const STEP: f32 = 0.125;

/// The state of the tuning scene.
#[derive(Resource, Clone, Debug)]
pub struct Flight {
    now: Scenario,
    start: Scenario,
    clock: f64,
    /// Time that is due but has not been flown yet.
    owed: f32,
    playing: bool,
    crash: Option<Crash>,
    selected: usize,
    /// Seconds of flight for each real second.
    pub time_scale: f32,
    /// The unit direction that the engine pushes in, or zero.
    pub thrust: Vec2,
    /// Asks the view to frame the whole scenario.
    pub wants_framing: bool,
}

/// The impact that stopped the ship.
#[derive(Clone, Copy, Debug)]
pub struct Crash {
    /// The index of the moon that was hit.
    pub moon: usize,
    /// The contact, seen from the ship.
    pub impact: Impact,
}

impl Flight {
    /// A paused flight, with the most urgent moon selected.
    pub fn new(scenario: Scenario) -> Self {
        let assessments = super::verdict::assess_all(&scenario);
        Self {
            selected: super::verdict::most_urgent(assessments).map_or(0, |urgent| urgent.index),
            now: scenario.clone(),
            start: scenario,
            clock: 0.0,
            owed: 0.0,
            playing: false,
            crash: None,
            time_scale: 1.0,
            thrust: Vec2::ZERO,
            wants_framing: true,
        }
    }

    /// Starts over with another scenario.
    pub fn load(&mut self, scenario: Scenario) {
        *self = Self {
            time_scale: self.time_scale,
            ..Self::new(scenario)
        };
    }

    /// Where everything is now.
    pub fn now(&self) -> &Scenario {
        &self.now
    }

    /// Seconds flown since the start.
    pub fn clock(&self) -> f64 {
        self.clock
    }

    /// Whether time is passing.
    pub fn is_playing(&self) -> bool {
        self.playing
    }

    /// The impact that stopped the ship, until anything moves again.
    pub fn crash(&self) -> Option<Crash> {
        self.crash
    }

    /// The index and the body of the moon that the panels show.
    pub fn selected(&self) -> Option<(usize, Body)> {
        Some((self.selected, *self.now.moons.get(self.selected)?))
    }

    /// Shows this moon in the panels, or the last if there are not that many.
    pub fn select(&mut self, index: usize) {
        self.selected = index.min(self.now.moons.len().saturating_sub(1));
    }

    /// Lets time pass. After a crash, the ship carries on from where it stopped.
    pub fn resume(&mut self) {
        self.playing = true;
        self.crash = None;
    }

    /// Stops time.
    pub fn pause(&mut self) {
        self.playing = false;
    }

    /// Plays or pauses. After a crash, plays again from the start.
    pub fn toggle(&mut self) {
        if self.crash.is_some() {
            self.reset();
        }
        self.playing = !self.playing;
    }

    /// Pauses, and has the next [`Self::advance`] fly one short step.
    pub fn step(&mut self) {
        self.pause();
        if self.crash.is_none() {
            self.owed += STEP;
        }
    }

    /// Goes back to the start, keeping the values that the user has set.
    pub fn reset(&mut self) {
        *self = Self {
            selected: self.selected,
            time_scale: self.time_scale,
            ..Self::new(self.start.clone())
        };
    }

    /// Changes the ship.
    pub fn set_ship(&mut self, ship: Body) {
        if edit(&mut self.now.ship, &mut self.start.ship, ship) {
            self.crash = None;
        }
    }

    /// Changes a moon, if there is one at this index.
    pub fn set_moon(&mut self, index: usize, moon: Body) {
        if index < self.now.moons.len()
            && edit(
                &mut self.now.moons[index],
                &mut self.start.moons[index],
                moon,
            )
        {
            self.crash = None;
        }
    }

    /// Adds a moon and selects it.
    pub fn add_moon(&mut self, moon: Body) {
        self.selected = self.now.moons.len();
        self.now.moons.push(moon);
        self.start.moons.push(moon);
    }

    /// Removes the selected moon, if there is one.
    pub fn remove_moon(&mut self) {
        if let Some((index, _)) = self.selected() {
            self.now.moons.remove(index);
            self.start.moons.remove(index);
            self.crash = None;
            self.select(index);
        }
    }

    /// Changes the prediction settings.
    pub fn set_prediction(&mut self, horizon: f32, touching: Touching) {
        for scenario in [&mut self.now, &mut self.start] {
            scenario.horizon = horizon;
            scenario.touching = touching;
        }
    }

    /// Flies for one frame, or up to the first contact. Returns the crash if there was one.
    pub fn advance(&mut self, real_seconds: f32) -> Option<Crash> {
        if self.playing {
            self.owed += real_seconds * self.time_scale;
        }
        let seconds = (self.owed / TICK).floor() * TICK;
        if seconds <= 0.0 {
            return None;
        }
        self.owed -= seconds;
        self.now.ship.velocity += self.thrust * ACCELERATION * seconds;

        self.crash = self.first_crash_within(seconds);
        let flown = self.crash.map_or(seconds, |crash| crash.impact.time);
        self.clock += f64::from(flown);
        for body in self.now.moons.iter_mut().chain([&mut self.now.ship]) {
            // The clamp keeps a body that flies off the end of f32 valid.
            body.position = (body.position + body.velocity * flown).clamp(Vec2::MIN, Vec2::MAX);
        }
        if let Some(crash) = self.crash {
            self.now.ship.velocity = self.now.moons[crash.moon].velocity;
            self.selected = crash.moon;
            self.pause();
        }
        self.crash
    }

    /// Sweeps the whole step, whatever the horizon, so that no speed can tunnel through a moon.
    fn first_crash_within(&self, seconds: f32) -> Option<Crash> {
        let Scenario {
            ship,
            moons,
            touching,
            ..
        } = &self.now;
        let crashes = moons.iter().enumerate().filter_map(|(moon, body)| {
            let impact = touching.first_impact(*ship, *body, seconds)?;
            // A ship that already touches a moon is free to leave it.
            (impact.time > 0.0 || impact.closing_speed > 0.0).then_some(Crash { moon, impact })
        });
        crashes.min_by(|a, b| a.impact.time.total_cmp(&b.impact.time))
    }
}

/// Applies an edit, and copies just the values it changes to the start, so that Reset keeps
/// them. Returns whether anything changed.
fn edit(now: &mut Body, start: &mut Body, edited: Body) -> bool {
    let keep = |old: Vec2, new: Vec2, start: Vec2| Vec2::select(old.cmpne(new), new, start);
    start.position = keep(now.position, edited.position, start.position);
    start.velocity = keep(now.velocity, edited.velocity, start.velocity);
    start.radius = edited.radius;
    std::mem::replace(now, edited) != edited
}
