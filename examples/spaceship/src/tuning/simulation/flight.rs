//! The scenario in motion, with its clock and its undo history. The panels and the keys change the flight,
//! and the entities only mirror it.

use bevy::prelude::*;
use collision_predict::prelude::*;

use super::course::Course;
use super::leg::{Crash, moved};
use super::log_book::LogBook;
use super::undo::History;
use super::verdict::{assess_all, most_urgent};
use crate::tuning::{Scenario, Solid};

/// The acceleration of the engine while an arrow key is held.
pub const ACCELERATION: f32 = 80.0;
/// While the engine burns, time runs at most this fast. Under a time warp, one tap of a key would throw the ship out of sight.
const FASTEST_BURN: f32 = 20.0;
/// Time advances in whole multiples of this many seconds. Because it is a power of two, a scenario in whole numbers moves
/// without rounding, so an exact graze stays exact all the way.
pub const TICK: f64 = 1.0 / 1024.0;
/// How many seconds the Step button advances, times any time warp that the scenario has.
const STEP: f64 = 0.125;
/// How many seconds the timeline shows when nothing lies ahead.
const IDLE_SPAN: f64 = 5.0;
/// The timeline makes room for this many bounces. More would crowd the plot.
const MOST_BOUNCES: usize = 8;

/// The state of the tuning scene.
#[derive(Resource, Clone, Debug)]
pub struct Flight {
    state: State,
    history: History<State>,
    /// Time that is due but has not been flown yet.
    owed: f64,
    playing: bool,
    /// Seconds of flight for each real second.
    pub time_scale: f32,
    /// The unit direction that the engine pushes in, or zero.
    pub stick: Vec2,
    /// Asks the view to frame the whole scenario.
    pub wants_framing: bool,
}

/// The part of the flight that Undo restores.
#[derive(Clone, Debug)]
struct State {
    course: Course,
    clock: f64,
    /// The latest time that the clock has shown on this course.
    furthest: f64,
    /// The scenario as it is at `clock`.
    now: Scenario,
    crash: Option<Crash>,
    /// The index of the moon that the panels show.
    selected: usize,
    max_predictions: usize,
    /// If the start has been moved, the time in the old flight that became the new start.
    moved_start: Option<f64>,
}

impl State {
    fn new(set_up: Scenario, max_predictions: usize) -> Self {
        let moons = assess_all(&set_up);
        let urgent = most_urgent(moons.iter().copied());
        // If the ship hits nothing, select a moon that the working says it would hit, since that is the one worth looking at.
        let spared = moons
            .iter()
            .copied()
            .find(|moon| moon.as_worked().contact.is_some());
        let shown = urgent
            .filter(|moon| moon.contact.is_some())
            .or(spared)
            .or(urgent);
        Self {
            selected: shown.map_or(0, |moon| moon.index),
            course: Course::new(set_up.clone(), LogBook::default()),
            now: set_up,
            moved_start: None,
            clock: 0.0,
            furthest: 0.0,
            crash: None,
            max_predictions,
        }
    }

    /// Goes to `time`, or to a crash that comes first.
    fn go_to(&mut self, time: f64) {
        let reached = self.course.extend_to(time);
        let is_reached = |crash: &Crash| time > 0.0 && time >= crash.time;
        self.crash = self.course.crash().filter(is_reached);
        (self.clock, self.furthest) = (reached, self.furthest.max(reached));
        self.now = match self.crash {
            Some(crash) => self.course.at_crash(crash),
            None => self.course.at(reached),
        };
    }

    /// Flies another set-up from the start, with the same burns, up to the current time.
    fn replay(&mut self, set_up: Scenario) {
        let had_crashed = self.crash;
        self.course = Course::new(set_up, self.course.log_book().clone());
        self.furthest = 0.0;
        self.go_to(self.clock);
        // `go_to` reports no crash at time zero, so an unchanged crash at the very start is carried over here.
        self.crash = self
            .crash
            .or(had_crashed.filter(|&it| self.course.crash() == Some(it)));
    }

    /// Starts over from a set-up, keeping the selected moon and the limit on predictions.
    fn start_over(&mut self, set_up: Scenario) {
        *self = Self {
            selected: self.selected,
            ..Self::new(set_up, self.max_predictions)
        };
    }
}

impl Flight {
    /// A paused flight, with the most urgent moon selected.
    pub fn new(scenario: Scenario) -> Self {
        Self {
            time_scale: scenario.speed,
            state: State::new(scenario, PredictionSettings::default().max_predictions),
            history: History::default(),
            owed: 0.0,
            playing: false,
            stick: Vec2::ZERO,
            wants_framing: true,
        }
    }

    /// Where everything starts: what Reset goes back to, and what Save writes.
    pub fn set_up(&self) -> &Scenario {
        self.course().set_up()
    }

    /// Where everything is now.
    pub fn now(&self) -> &Scenario {
        &self.state.now
    }

    /// Where everything has been, and is going.
    pub fn course(&self) -> &Course {
        &self.state.course
    }

    /// Seconds flown since the start.
    pub fn clock(&self) -> f64 {
        self.state.clock
    }

    /// How many seconds the scrubber and the plot cover. That reaches past any crash or the first few bounces, and past the closest
    /// approach to the selected moon.
    pub fn span(&self) -> f64 {
        let start = self.course().last_start();
        let ahead = (self.course().closest(self.state.selected))
            .map(|closest| closest - start)
            .filter(|time| time.is_normal());
        let crash = self.course().crash().map_or(0.0, |crash| crash.time);
        (start + ahead.map_or(IDLE_SPAN, |time| 1.8 * time))
            .max(1.1 * crash)
            .max(
                self.course()
                    .bounces()
                    .take(MOST_BOUNCES)
                    .last()
                    .map_or(0.0, |time| 1.15 * time),
            )
            .max(self.state.furthest)
    }

    /// Whether time is passing.
    pub fn is_playing(&self) -> bool {
        self.playing
    }

    /// The crash that has stopped the ship, until the flight moves on from it.
    pub fn crash(&self) -> Option<Crash> {
        self.state.crash
    }

    /// If the start has been moved and no time has passed since, the time in the old flight that became the new start.
    pub fn moved_start(&self) -> Option<f64> {
        self.state
            .moved_start
            .filter(|_| self.state.furthest == 0.0)
    }

    /// The index of the moon that the panels show, and that moon as it is now.
    pub fn selected(&self) -> Option<(usize, Solid)> {
        let index = self.state.selected;
        Some((index, self.now().moons.get(index)?.solid))
    }

    /// Selects the moon with this index, or the last moon if the index is too large.
    pub fn select(&mut self, index: usize) {
        self.state.selected = index.min(self.now().moons.len().saturating_sub(1));
    }

    /// The settings that the plugin needs for this flight.
    pub fn settings(&self) -> PredictionSettings {
        let limit = self.state.max_predictions;
        self.set_up().settings().with_max_predictions(limit)
    }
}

/// Moving in time.
impl Flight {
    /// Lets time pass. After a crash the ship rests on the moon, and carries on from there.
    pub fn resume(&mut self) {
        self.playing = true;
        if self.state.crash.take().is_some() {
            self.state.course.lift_off();
        }
    }

    /// Stops time.
    pub fn pause(&mut self) {
        self.playing = false;
    }

    /// Plays or pauses. After a crash, plays the same flight again.
    pub fn toggle(&mut self) {
        if self.crash().is_some() {
            self.scrub(0.0);
            self.wants_framing = true;
        }
        self.playing = !self.playing;
    }

    /// Pauses, and has the next [`Self::advance`] fly one short step.
    pub fn step(&mut self) {
        self.pause();
        if self.crash().is_none() {
            self.owed += STEP * f64::from(self.set_up().speed.max(1.0));
        }
    }

    /// Pauses at this time, or at a crash that comes first. Later burns are kept, and are flown again when play resumes.
    pub fn scrub(&mut self, time: f64) {
        self.stop();
        self.state.go_to(time.max(0.0));
        if let Some(crash) = self.crash() {
            self.select(crash.moon);
        }
    }

    /// Goes back to the set-up, and forgets the burns. Undo brings them back.
    pub fn reset(&mut self) {
        if self.course().log_book().len() > 0 {
            self.record();
        }
        self.state.start_over(self.set_up().clone());
        self.stop();
        self.wants_framing = true;
    }

    /// Flies for one frame, or up to the first contact. Returns the crash if there was one.
    pub fn advance(&mut self, real_seconds: f32) -> Option<Crash> {
        if self.playing {
            let most = if self.stick == Vec2::ZERO {
                f32::INFINITY
            } else {
                FASTEST_BURN
            };
            self.owed += f64::from(real_seconds * self.time_scale.min(most));
        }
        let seconds = (self.owed / TICK).floor() * TICK;
        if seconds <= 0.0 {
            return None;
        }
        self.owed -= seconds;
        let state = &mut self.state;
        if self.stick != Vec2::ZERO {
            let span = [state.clock, state.clock + seconds];
            state.course.burn(span, self.stick * ACCELERATION);
            state.furthest = state.clock;
        }
        state.go_to(state.clock + seconds);
        let crash = self.crash()?;
        self.select(crash.moon);
        self.stop();
        Some(crash)
    }

    fn stop(&mut self) {
        (self.playing, self.owed) = (false, 0.0);
    }
}

/// Edits, all of which can be undone.
impl Flight {
    /// Starts over with another scenario.
    pub fn load(&mut self, scenario: Scenario) {
        self.record();
        if scenario.speed != self.set_up().speed {
            self.time_scale = scenario.speed;
        }
        self.state = State::new(scenario, self.state.max_predictions);
        self.stop();
        self.wants_framing = true;
    }

    /// Changes the set-up, and replays the flight from the start. An edit never moves the start.
    ///
    /// The replay goes up to the current time. If the ship had crashed and the edit changes that crash, the replay goes only to
    /// the pilot's last action, so that the verdict shows how the new flight ends.
    pub fn edit(&mut self, change: impl FnOnce(&mut Scenario)) {
        let (crash, mut set_up) = (self.crash(), self.set_up().clone());
        change(&mut set_up);
        self.replay(set_up);
        if crash.is_some() && self.crash() != crash {
            let state = &mut self.state;
            state.go_to(state.course.last_action().min(state.clock));
            self.wants_framing = true;
        }
    }

    /// Applies a drag, which sets the moon with this index, or the ship for `None`, to `body` at the current time.
    ///
    /// A moon's start is moved to wherever brings it to the dragged position now. There may be no set-up that leads to a ship
    /// whose position or velocity was dragged in flight, so such a drag makes the current time the new start.
    pub fn drag(&mut self, moon: Option<usize>, body: Body) {
        let mut now = self.now().clone();
        let Some(solid) = now.solid_mut(moon) else {
            return;
        };
        let is_moved = (solid.position, solid.velocity) != (body.position, body.velocity);
        solid.body = body;
        let at_start = moved(*solid, -self.clock());
        if is_moved && moon.is_none() && self.clock() > 0.0 {
            return self.move_start(now);
        }
        let mut set_up = self.set_up().clone();
        if let Some(solid) = set_up.solid_mut(moon) {
            solid.radius = body.radius;
            if is_moved {
                solid.body = at_start.body;
            }
        }
        self.replay(set_up);
    }

    /// Makes this moment the start.
    pub fn start_from_here(&mut self) {
        self.move_start(self.now().clone());
    }

    /// Adds a moon and selects it.
    pub fn add_moon(&mut self, moon: Body) {
        self.edit(|scenario| scenario.moons.push(moon.into()));
        self.select(usize::MAX);
    }

    /// Removes the selected moon, if there is one.
    pub fn remove_moon(&mut self) {
        if let Some((index, _)) = self.selected() {
            self.edit(|scenario| _ = scenario.moons.remove(index));
            self.select(index);
        }
    }

    /// Adopts these prediction settings, as an edit that can be undone.
    pub fn set_settings(&mut self, settings: &PredictionSettings) {
        self.edit(|scenario| {
            scenario.horizon = settings.horizon;
            scenario.touching = settings.touching;
            scenario.curve_horizon = settings.curve_horizon;
            scenario.integration_step = settings.integration_step;
        });
        if settings.max_predictions != self.state.max_predictions {
            self.record();
            self.state.max_predictions = settings.max_predictions;
        }
    }

    /// Ends the current undo step. All the edits between two calls are undone together.
    pub fn finish_edit(&mut self) {
        self.history.close_step();
    }

    /// Whether there is an edit to undo, and whether there is one to redo.
    pub fn can_undo_and_redo(&self) -> [bool; 2] {
        [self.history.can_undo(), self.history.can_redo()]
    }

    /// Pauses at the moment before the last edit.
    pub fn undo(&mut self) {
        self.travel(History::undo);
    }

    /// Pauses at the moment before the last Undo.
    pub fn redo(&mut self) {
        self.travel(History::redo);
    }

    fn travel(&mut self, step: fn(&mut History<State>, &mut State, usize)) {
        let (weight, speed) = (self.course().size(), self.set_up().speed);
        step(&mut self.history, &mut self.state, weight);
        if self.set_up().speed != speed {
            self.time_scale = self.set_up().speed;
        }
        self.stop();
    }

    fn replay(&mut self, set_up: Scenario) {
        if set_up != *self.set_up() {
            self.record();
            self.state.replay(set_up);
        }
    }

    fn move_start(&mut self, set_up: Scenario) {
        let clock = self.clock();
        self.record();
        self.state.start_over(set_up);
        self.state.moved_start = Some(clock);
        self.stop();
    }

    fn record(&mut self) {
        self.history.record(&self.state, self.state.course.size());
    }
}
