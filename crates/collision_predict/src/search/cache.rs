//! Decides when to make, keep, renew and drop a [`Survey`]. These choices affect speed alone.

use super::{
    Changes, Mover, Watch, Workers,
    crew::Crew,
    order::Order,
    pace::Pace,
    renewal::{Renewal, Stage},
    survey::Survey,
    tracks::Candidate,
    tree::{Tree, all_slots},
};
use crate::geometry::PredictionVector;

/// A smaller scene is searched from scratch in a few microseconds.
const FEWEST_BODIES: usize = 64;

/// A survey lasts this many ticks. In a crowded scene that is halved, up to [`MOST_HALVINGS`] times.
const LIFESPAN: u32 = 160;
const MOST_HALVINGS: u32 = 3;

/// Revising a track costs about as much as searching for five bodies from scratch.
const MOST_STRAYS: f32 = 0.2;
const LEAST_STEADY: f32 = 0.85;

/// After a survey that lasted too few ticks to repay itself, a while passes before another.
const TICKS_TO_REPAY: u32 = 8;
const REST: u32 = 64;

#[derive(Default)]
pub(super) struct Cache<V: PredictionVector> {
    pace: Pace<V>,
    survey: Survey<V>,
    renewal: Renewal<V>,
    order: Order<V>,
    strays: Vec<u32>,
    /// The share of bodies that strays on each tick, of late.
    straying: f32,
    /// For how many ticks in a row there has been a survey.
    streak: u32,
    rest: u32,
    /// How many seconds back this tick must look.
    past: f32,
    /// The survey's age in this tick, and in the next if ticks are coming evenly.
    age: f32,
    expected_age: Option<f32>,
    /// How many slots there were on the last tick.
    slots: usize,
    halvings: u32,
    /// More candidates than this would cost more than searching from scratch.
    limit: usize,
}

impl<V: PredictionVector> Cache<V> {
    /// Brings the survey up to date, and returns its candidates and its age. `None` if there is none.
    pub fn update(
        &mut self,
        movers: &[Mover<V>],
        changes: &Changes,
        past: f32,
        crew: &mut Crew<V>,
    ) -> Option<(&[Candidate], f32)> {
        let expected = self.expected_age.take();
        self.past = past;
        if movers.len() < FEWEST_BODIES {
            self.drop_survey();
            return None;
        }
        self.pace.observe(movers);
        if self.streak > 0 && !self.keep_survey(movers, changes, expected, crew) {
            self.drop_survey();
        }
        if self.streak == 0 && !self.make_survey(movers, crew) {
            self.rest = self.rest.saturating_sub(1);
            return None;
        }
        self.streak = self.streak.saturating_add(1);
        self.slots = movers.len();
        let next_age = self.survey.tracks.age(&self.pace) + self.pace.elapsed;
        self.expected_age = self.pace.is_even.then_some(next_age);
        Some((&self.survey.candidates, self.age))
    }

    pub fn watch(&self) -> Watch<'_, V> {
        self.expected_age
            .map_or_else(Watch::default, |age| self.survey.tracks.watch(age))
    }

    /// For a tick without a survey, builds a tree of the bodies themselves in its buffers.
    pub fn build_for_one_tick(&mut self, movers: &[Mover<V>], workers: Workers) -> &Tree<V> {
        let source = all_slots(movers.len(), |slot| {
            movers[slot as usize].rewound(self.past)
        });
        self.survey.clear();
        self.survey.tree.build(&source, &mut self.order, workers);
        &self.survey.tree
    }

    /// What holds the latest tick's trees, and how many seconds before that tick their bodies set out.
    pub fn latest(&self) -> (&Survey<V>, f32) {
        (
            &self.survey,
            if self.streak > 0 { self.age } else { self.past },
        )
    }

    /// Takes note of how many pairs a search from scratch found, if it ran to the end.
    pub fn expect_pairs(&mut self, pairs: Option<usize>, bodies: usize) {
        self.limit = pairs.map_or(0, |pairs| 3 * (bodies + pairs));
    }

    /// Makes a whole survey in this tick, if the bodies seem steady enough to repay it.
    fn make_survey(&mut self, movers: &[Mover<V>], crew: &mut Crew<V>) -> bool {
        if self.rest > 0 || self.limit == 0 || self.pace.steady < LEAST_STEADY {
            return false;
        }
        // A wild estimate in the past must not leave the clock too large to advance.
        self.pace.now = 0.0;
        self.straying = 1.0 - self.pace.steady;
        self.survey
            .tracks
            .lay_all(movers, &self.pace, self.past, self.lifespan());
        self.age = self.survey.tracks.age(&self.pace);
        let flow = self
            .survey
            .complete(movers, self.limit, &mut self.order, crew);
        if flow.is_break() {
            self.overflowed();
        }
        flow.is_continue()
    }

    /// `expected` is the age at which `changes.drifted` was made, if it was.
    fn keep_survey(
        &mut self,
        movers: &[Mover<V>],
        changes: &Changes,
        expected: Option<f32>,
        crew: &mut Crew<V>,
    ) -> bool {
        let most_strays = (movers.len() as f32 * MOST_STRAYS) as usize;
        if movers.len() < self.slots || changes.altered.len() > most_strays {
            return false;
        }
        self.survey.tracks.forget(&changes.altered, movers.len());
        let renewed = self.renew(movers, &changes.altered, crew);

        let expected = expected.filter(|_| self.pace.is_even && !renewed);
        let age = expected.unwrap_or(self.survey.tracks.age(&self.pace));
        self.age = age;
        if !(self.past..=self.survey.tracks.lifespan()).contains(&age)
            || self.renewal.stage == Stage::Overflowed
        {
            return false;
        }
        if expected.is_some() {
            self.strays.clone_from(&changes.altered);
            self.strays.extend(&changes.drifted);
        } else {
            self.survey
                .tracks
                .find_strays(movers, age, most_strays, &mut self.strays);
        }
        self.straying += (self.strays.len() as f32 / movers.len() as f32 - self.straying) / 8.0;
        self.strays.len() <= most_strays
            && self
                .survey
                .revise(&self.strays, movers, age, self.limit, crew)
                .is_continue()
    }

    /// Works on the next survey when that is due, and returns whether it has now taken over.
    fn renew(&mut self, movers: &[Mover<V>], changed: &[u32], crew: &mut Crew<V>) -> bool {
        // Slowly is smoothest, but each body that strays meanwhile is revised twice.
        let share = (10.0 * self.straying).min(0.25).max(3.2 / self.lifespan());
        if self.renewal.stage == Stage::Idle {
            let tracks = &self.survey.tracks;
            let ticks_to_make = (1.2 + 10.0 * self.straying).min(1.8) / share + 4.0;
            let ready_at = tracks.age(&self.pace) + self.pace.tick * ticks_to_make;
            if ready_at > tracks.lifespan() || self.survey.revisions.len() > movers.len() / 2 {
                let lifespan = self.lifespan();
                self.renewal
                    .survey
                    .tracks
                    .lay_all(movers, &self.pace, self.past, lifespan);
                self.renewal.stage = Stage::Begun;
            }
            return false;
        }

        self.renewal.survey.tracks.forget(changed, movers.len());
        if self.renewal.stage != Stage::CatchingUp {
            self.renewal
                .advance(share, self.limit, movers, &mut self.order, crew);
            return false;
        }
        let next = &mut self.renewal.survey;
        let age = next.tracks.age(&self.pace);
        let quota = (movers.len() as f32 * (0.005 + 2.5 * self.straying)) as usize + 8;
        next.tracks
            .find_strays(movers, age, quota, &mut self.strays);
        if self.strays.len() <= quota {
            core::mem::swap(&mut self.survey, next);
            self.renewal.stage = Stage::Idle;
            if self.survey.candidates.len() < self.limit / 4 {
                self.halvings = self.halvings.saturating_sub(1);
            }
        } else if next
            .revise(&self.strays, movers, age, self.limit, crew)
            .is_break()
        {
            self.renewal.stage = Stage::Overflowed;
        }
        self.renewal.stage == Stage::Idle
    }

    fn lifespan(&self) -> f32 {
        // When many stray, half are revised long before the tracks expire, and shorter tracks cost less.
        ((LIFESPAN >> self.halvings) as f32)
            .min(0.64 / self.straying)
            .max((LIFESPAN >> MOST_HALVINGS) as f32)
    }

    fn overflowed(&mut self) {
        if self.halvings < MOST_HALVINGS {
            self.halvings += 1;
        } else {
            self.rest = REST;
        }
    }

    fn drop_survey(&mut self) {
        if (1..TICKS_TO_REPAY).contains(&self.streak) {
            self.rest = REST;
        }
        (self.renewal.stage, self.streak) = (Stage::Idle, 0);
    }
}
