//! The legs of a planned path, which are laid out lazily, only as far as any caller follows the path.

use std::sync::LazyLock;

use super::legs::{Leg, Legs};
use crate::geometry::WideVector;

/// Lays out the legs that come next.
type LayOut<W> = Box<dyn FnOnce() -> PlannedLegs<W> + Send>;

/// A linked list of runs of legs. Each run after the first is laid out when it is first read.
#[derive(Debug)]
pub(super) struct PlannedLegs<W> {
    first: Legs<W>,
    rest: Option<Box<LazyLock<Self, LayOut<W>>>>,
}

impl<W: WideVector> PlannedLegs<W> {
    /// `rest` is called at most once, when a caller first looks past the `first` legs.
    pub fn new(first: Legs<W>, rest: impl FnOnce() -> Self + Send + 'static) -> Self {
        let rest = first
            .end
            .is_finite()
            .then(|| Box::new(LazyLock::new(Box::new(rest) as LayOut<W>)));
        Self { first, rest }
    }

    /// The runs of legs, up to and including the run that contains `time`.
    #[inline(always)]
    fn runs_until(&self, time: f64) -> impl Iterator<Item = &Legs<W>> {
        let runs = core::iter::successors(Some(self), move |legs| {
            Some(&***legs.rest.as_ref().filter(|_| time >= legs.first.end)?)
        });
        runs.map(|legs| &legs.first)
    }

    /// The leg that contains `time`, and the time at which that leg ends.
    #[inline(always)]
    pub fn leg(&self, time: f64) -> (&Leg<W>, f64) {
        self.runs_until(time)
            .last()
            .unwrap_or(&self.first)
            .leg(time)
    }

    /// An upper bound on how many legs come before `time`.
    pub fn count_until(&self, time: f64) -> usize {
        self.runs_until(time).map(Legs::len).sum()
    }
}

// A panic while legs are laid out poisons the lock, so nothing sees them half made.
impl<W> core::panic::UnwindSafe for PlannedLegs<W> {}
impl<W> core::panic::RefUnwindSafe for PlannedLegs<W> {}
