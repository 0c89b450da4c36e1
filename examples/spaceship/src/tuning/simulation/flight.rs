//! The scenario in motion. Panels and keys change it; entities only mirror it.

use bevy::prelude::*;
use collision_predict::prelude::*;

use super::course::{Course, Crash};
use super::foresight::CURVE_HORIZON;
use super::undo::History;
use super::verdict::{assess_all, most_urgent};
use crate::tuning::Scenario;

/// What the engine adds to the velocity each second.
const ACCELERATION: f32 = 80.0;
/// Time is played in whole multiples of this. With a power of two, a scenario in whole numbers
/// moves without rounding, so an exact graze stays exact all the way.
pub const TICK: f64 = 1.0 / 1024.0;
/// How far the Step button goes.
const STEP: f64 = 0.125;
/// How many seconds the timeline shows when nothing lies ahead.
const IDLE_SPAN: f64 = 5.0;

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

/// All that Undo brings back.
#[derive(Clone, Debug)]
struct State {
    set_up: Scenario,
    course: Course,
    clock: f64,
    /// The latest time that the clock has shown on this course.
    furthest: f64,
    now: Scenario,
    crash: Option<Crash>,
    selected: usize,
    max_predictions: usize,
}

impl State {
    fn new(set_up: Scenario, max_predictions: usize) -> Self {
        let moons = assess_all(&set_up);
        let urgent = most_urgent(moons.iter().copied());
        // With nothing to hit, the moon to look at is one that the straight course would have hit.
        let spared = moons
            .iter()
            .copied()
            .find(|moon| moon.as_straight().contact.is_some());
        let shown = urgent
            .filter(|moon| moon.contact.is_some())
            .or(spared)
            .or(urgent);
        Self {
            selected: shown.map_or(0, |moon| moon.index),
            course: Course::new(set_up.clone()),
            now: set_up.clone(),
            set_up,
            clock: 0.0,
            furthest: 0.0,
            crash: None,
            max_predictions,
        }
    }

    /// Goes to `time`, or to a crash that comes first.
    fn go_to(&mut self, time: f64) {
        let time = self.course.extend_to(time);
        let is_reached = |crash: &Crash| time > 0.0 && time >= crash.time;
        self.crash = self.course.crash().filter(is_reached);
        let (clock, now) = match self.crash {
            Some(crash) => (crash.time, self.course.at_crash(crash)),
            None => (time, self.course.at(time)),
        };
        (self.clock, self.furthest) = (clock, self.furthest.max(clock));
        self.now = Scenario {
            horizon: self.set_up.horizon,
            ..now
        };
    }

    /// Carries on from an edited `now`. The set-up and the burns must always lead to what is shown,
    /// so if they no longer do, this moment becomes the set-up.
    fn replan(&mut self) {
        let (edited, clock) = (self.now.clone(), self.clock);
        self.course = self.course.with_set_up(self.set_up.clone());
        self.go_to(clock);
        if self.now != edited || self.clock != clock {
            *self = Self {
                selected: self.selected,
                ..Self::new(edited, self.max_predictions)
            };
        }
    }
}

impl Flight {
    /// A paused flight, with the most urgent moon selected.
    pub fn new(scenario: Scenario) -> Self {
        Self {
            state: State::new(scenario, PredictionSettings::default().max_predictions),
            history: History::default(),
            owed: 0.0,
            playing: false,
            time_scale: 1.0,
            stick: Vec2::ZERO,
            wants_framing: true,
        }
    }

    /// Where everything starts: what Reset goes back to, and what Save writes.
    pub fn set_up(&self) -> &Scenario {
        &self.state.set_up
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

    /// The seconds that the scrubber and the plot cover: past the crash, and past the selected moon.
    pub fn span(&self) -> f64 {
        let start = self.course().last_start();
        let pass = self.course().pass(self.state.selected, f64::INFINITY);
        let ahead = pass
            .map(|(_, closest)| closest - start)
            .filter(|time| time.is_normal());
        let crash = self.course().crash().map_or(0.0, |crash| crash.time);
        (start + ahead.map_or(IDLE_SPAN, |time| 1.8 * time))
            .max(1.1 * crash)
            .max(self.state.furthest)
    }

    /// Whether time is passing.
    pub fn is_playing(&self) -> bool {
        self.playing
    }

    /// The impact that stopped the ship, until anything moves again.
    pub fn crash(&self) -> Option<Crash> {
        self.state.crash
    }

    /// The index and the body of the moon that the panels show.
    pub fn selected(&self) -> Option<(usize, Body)> {
        let index = self.state.selected;
        Some((index, self.now().moons.get(index)?.body))
    }

    /// Shows this moon in the panels, or the last if there are not that many.
    pub fn select(&mut self, index: usize) {
        self.state.selected = index.min(self.now().moons.len().saturating_sub(1));
    }

    /// What the plugin is to predict with.
    pub fn settings(&self) -> PredictionSettings {
        PredictionSettings::default()
            .with_horizon(self.now().horizon)
            .with_curve_horizon(CURVE_HORIZON)
            .with_touching(self.now().touching)
            .with_max_predictions(self.state.max_predictions)
    }
}

/// Moving in time.
impl Flight {
    /// Lets time pass. After a crash the ship rests on the moon, and carries on from there.
    pub fn resume(&mut self) {
        self.playing = true;
        let state = &mut self.state;
        if let Some(crash) = state.crash.take() {
            state.now.ship.velocity = state.now.moons[crash.moon].velocity;
            state.course.turn(state.clock, state.now.ship);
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
            self.owed += STEP;
        }
    }

    /// Pauses at this time, or at a crash that comes first. Burns are kept, to fly again.
    pub fn scrub(&mut self, time: f64) {
        self.stop();
        self.state.go_to(time.max(0.0));
        if let Some(crash) = self.crash() {
            self.select(crash.moon);
        }
    }

    /// Goes back to the set-up, and forgets the burns. Undo brings them back.
    pub fn reset(&mut self) {
        if self.course().last_start() > 0.0 {
            self.record();
        }
        self.state = State {
            selected: self.state.selected,
            ..State::new(self.set_up().clone(), self.state.max_predictions)
        };
        self.stop();
        self.wants_framing = true;
    }

    /// Flies for one frame, or up to the first contact. Returns the crash if there was one.
    pub fn advance(&mut self, real_seconds: f32) -> Option<Crash> {
        if self.playing {
            self.owed += f64::from(real_seconds * self.time_scale);
        }
        let seconds = (self.owed / TICK).floor() * TICK;
        if seconds <= 0.0 {
            return None;
        }
        self.owed -= seconds;
        let state = &mut self.state;
        if self.stick != Vec2::ZERO {
            state.now.ship.velocity += self.stick * ACCELERATION * seconds as f32;
            state.course.turn(state.clock, state.now.ship);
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
        self.state = State::new(scenario, self.state.max_predictions);
        self.stop();
        self.wants_framing = true;
    }

    /// Changes the ship, or with an index that moon, if there is one. The values that it changes go
    /// into the set-up too, so that Reset keeps them.
    pub fn set_body(&mut self, moon: Option<usize>, edited: Body) {
        let Some(before) = self.state.now.body_mut(moon).map(|body| *body) else {
            return;
        };
        if before == edited {
            return;
        }
        let keep = |old: Vec2, new: Vec2, own: Vec2| Vec2::select(old.cmpne(new), new, own);
        self.edit(|scenario| {
            if let Some(body) = scenario.body_mut(moon) {
                body.position = keep(before.position, edited.position, body.position);
                body.velocity = keep(before.velocity, edited.velocity, body.velocity);
                body.radius = edited.radius;
            }
        });
    }

    /// Changes the ship's steady thrust.
    pub fn set_thrust(&mut self, thrust: Vec2) {
        if thrust != self.now().thrust {
            self.edit(|scenario| scenario.thrust = thrust);
        }
    }

    /// Changes the gravity of the moon at this index, if there is one.
    pub fn set_gravity(&mut self, index: usize, gravity: f32) {
        if self
            .now()
            .moons
            .get(index)
            .is_some_and(|moon| moon.gravity != gravity)
        {
            self.edit(|scenario| scenario.moons[index].gravity = gravity);
        }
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

    /// Changes what the plugin is to predict with.
    pub fn set_settings(&mut self, settings: &PredictionSettings) {
        if settings.touching != self.now().touching {
            self.edit(|scenario| scenario.touching = settings.touching);
        }
        // These have no bearing on the course, and the rest are the scene's to choose.
        if (settings.horizon, settings.max_predictions)
            != (self.now().horizon, self.state.max_predictions)
        {
            self.record();
            self.state.set_up.horizon = settings.horizon;
            self.state.now.horizon = settings.horizon;
            self.state.max_predictions = settings.max_predictions;
        }
    }

    /// Makes the next edit a step of its own. Until then, one Undo takes back all the edits made.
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
        let weight = self.course().size();
        step(&mut self.history, &mut self.state, weight);
        self.stop();
    }

    fn edit(&mut self, change: impl Fn(&mut Scenario)) {
        self.record();
        change(&mut self.state.set_up);
        change(&mut self.state.now);
        self.state.replan();
    }

    fn record(&mut self) {
        self.history.record(&self.state, self.state.course.size());
    }
}
