//! Every pair of tracks that meet, kept up to date as bodies leave their tracks.

use core::ops::ControlFlow;

use fearless_simd::Level;

use super::{
    Mover,
    crew::{Crew, Scratch, Sink},
    order::Order,
    resize,
    revisions::Revisions,
    tracks::{Candidate, Tracks},
    tree::{Tree, all_slots},
};
use crate::geometry::PredictionVector;

/// The strays that one thread looks up at a time.
const PROBES_PER_JOB: usize = 64;

#[derive(Default)]
pub(super) struct Survey<V: PredictionVector> {
    pub tracks: Tracks<V>,
    /// The tracks as first laid.
    pub tree: Tree<V>,
    pub revisions: Revisions<V>,
    pub candidates: Vec<Candidate>,
    /// By slot: whether it is one of the strays being dealt with.
    fresh: Vec<bool>,
    probes: Vec<u32>,
    /// For each thread.
    found: Vec<Vec<Candidate>>,
}

impl<V: PredictionVector> Survey<V> {
    /// Forgets all but the tracks.
    pub fn clear(&mut self) {
        self.revisions.clear();
        self.candidates.clear();
    }

    /// Surveys newly laid tracks in one go. Breaks if there are more than `limit` candidates.
    pub fn complete(
        &mut self,
        movers: &[Mover<V>],
        limit: usize,
        order: &mut Order<V>,
        crew: &mut Crew<V>,
    ) -> ControlFlow<()> {
        self.clear();
        self.tree.build(
            &all_slots(movers.len(), |slot| self.tracks.get(slot, movers)),
            order,
            crew.workers,
        );
        self.find_candidates(
            self.tree.boughs(),
            movers,
            limit,
            crew,
            |survey, bough, scratch, simd, sink| scratch.join(&survey.tree, bough, simd, sink),
        )?;
        // Revisions never need this much room.
        self.found.clear();
        sort_candidates(&mut self.candidates);
        ControlFlow::Continue(())
    }

    /// Gives the `strays` new tracks and candidates. Breaks if that makes more than `limit` in all.
    pub fn revise(
        &mut self,
        strays: &[u32],
        movers: &[Mover<V>],
        age: f32,
        limit: usize,
        crew: &mut Crew<V>,
    ) -> ControlFlow<()> {
        if strays.is_empty() {
            return ControlFlow::Continue(());
        }
        self.fresh.clear();
        resize(&mut self.fresh, movers.len());
        for &slot in strays {
            self.tracks.lay(slot, &movers[slot as usize], age);
            self.fresh[slot as usize] = true;
        }
        let fresh = |slot: u32| self.fresh[slot as usize];
        self.candidates
            .retain(|&Candidate { pair: [a, b], .. }| !(fresh(a) | fresh(b)));
        self.revisions.push(strays, movers, &self.tracks, crew);

        // In the newest tree's order, one probe after another visits the same branches.
        let newest = self
            .revisions
            .trees()
            .last()
            .into_iter()
            .flat_map(Tree::slots);
        self.probes.clear();
        self.probes.extend(newest.filter(|&slot| fresh(slot)));
        let jobs = self.probes.len().div_ceil(PROBES_PER_JOB);
        self.find_candidates(
            jobs,
            movers,
            limit,
            crew,
            |survey, job, scratch, simd, sink| {
                let slots = survey
                    .probes
                    .chunks(PROBES_PER_JOB)
                    .nth(job)
                    .unwrap_or_default();
                scratch.probes.clear();
                scratch
                    .probes
                    .extend(slots.iter().map(|&slot| survey.tracks.get(slot, movers)));
                survey.trees().enumerate().try_for_each(|(home, tree)| {
                    let pair = |probe: usize, other: u32| {
                        // Two strays each find the other, and only one of them keeps the pair.
                        let wanted = !survey.fresh[other as usize] || slots[probe] < other;
                        (wanted && survey.revisions.home(other) == home)
                            .then_some([slots[probe], other])
                    };
                    scratch.query(tree, simd, pair, sink)
                })
            },
        )
    }

    /// Every tree that holds tracks, numbered as in [`Revisions::home`].
    pub fn trees(&self) -> impl Iterator<Item = &Tree<V>> {
        [&self.tree].into_iter().chain(self.revisions.trees())
    }

    fn find_candidates(
        &mut self,
        jobs: usize,
        movers: &[Mover<V>],
        limit: usize,
        crew: &mut Crew<V>,
        find_pairs: impl Fn(&Self, usize, &mut Scratch<V>, Level, Sink) -> ControlFlow<()> + Sync,
    ) -> ControlFlow<()> {
        let mut found = core::mem::take(&mut self.found);
        let flow = crew.run(
            jobs,
            &mut found,
            limit.saturating_sub(self.candidates.len()),
            |job, scratch, simd, sink| find_pairs(self, job, scratch, simd, sink),
            |found, pairs| {
                let before = found.len();
                self.tracks.add_candidates(pairs, movers, found);
                found.len() - before
            },
        );
        found
            .iter_mut()
            .for_each(|part| self.candidates.append(part));
        self.found = found;
        flow.map_continue(drop)
    }
}

/// Makes one side of each pair come from memory in order.
pub(super) fn sort_candidates(candidates: &mut [Candidate]) {
    candidates.sort_unstable_by_key(|candidate| candidate.pair[0]);
}
