//! Makes the next survey a little on each tick, so that no tick has to make all of it.

use core::ops::ControlFlow;

use super::{
    Frame, Mover,
    crew::Crew,
    order::Order,
    survey::{Survey, sort_candidates},
    tree::all_slots,
};
use crate::geometry::PredictionVector;

/// Roughly what share of the work each stage is.
const BEGIN_SHARE: f32 = 0.05;
const ORDER_SHARE: f32 = 0.2;
const FILL_SHARE: f32 = 0.15;
const JOIN_SHARE: f32 = 0.6;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Stage {
    #[default]
    Idle,
    /// The tracks have been laid.
    Begun,
    Ordering,
    /// Holds the next bough.
    Filling(usize),
    Joining(usize),
    /// All that is left is to revise the bodies that strayed meanwhile.
    CatchingUp,
    /// There were too many candidates to keep.
    Overflowed,
}

#[derive(Default)]
pub(super) struct Renewal<V: PredictionVector> {
    pub survey: Survey<V>,
    pub stage: Stage,
}

impl<V: PredictionVector> Renewal<V> {
    /// Does about `share` of the work, for a survey of at most `limit` candidates.
    pub fn advance(
        &mut self,
        mut share: f32,
        limit: usize,
        movers: &[Mover<V>],
        order: &mut Order<V>,
        crew: &mut Crew<V>,
    ) {
        if self.stage == Stage::Begun {
            self.survey.clear();
        }
        let Survey {
            tracks,
            tree,
            candidates,
            ..
        } = &mut self.survey;
        let source = all_slots(movers.len(), |slot| tracks.get(slot, movers));
        while share > 0.0 {
            let per_bough = 1.0 / tree.boughs().max(1) as f32;
            let (next, cost) = match self.stage {
                Stage::Idle | Stage::CatchingUp | Stage::Overflowed => return,
                Stage::Begun => {
                    let frame = Frame::fit(&source);
                    order.begin(&source, &frame, crew.workers);
                    tree.reset(frame, order.keys.len());
                    (Stage::Ordering, BEGIN_SHARE)
                }
                Stage::Ordering => match order.step() {
                    Some(done) => (Stage::Ordering, done * ORDER_SHARE),
                    None => (Stage::Filling(0), 0.0),
                },
                Stage::Filling(bough) if bough < tree.boughs() => {
                    tree.fill_boughs(bough..bough + 1, &order.keys, &source.mover, crew.workers);
                    (Stage::Filling(bough + 1), per_bough * FILL_SHARE)
                }
                Stage::Filling(_) => {
                    tree.fill_crown(crew.workers.simd);
                    (Stage::Joining(0), 0.0)
                }
                Stage::Joining(bough) if bough < tree.boughs() => {
                    let simd = crew.workers.simd;
                    let flow = crew.own_scratch().join(tree, bough, simd, &mut |pairs| {
                        tracks.add_candidates(pairs, movers, candidates);
                        if candidates.len() > limit {
                            ControlFlow::Break(())
                        } else {
                            ControlFlow::Continue(())
                        }
                    });
                    let next = if flow.is_break() {
                        Stage::Overflowed
                    } else {
                        Stage::Joining(bough + 1)
                    };
                    (next, per_bough * JOIN_SHARE)
                }
                Stage::Joining(_) => {
                    self.stage = Stage::CatchingUp;
                    return sort_candidates(candidates);
                }
            };
            self.stage = next;
            share -= cost;
        }
    }
}
