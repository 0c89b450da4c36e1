//! The limit on how long a test may take.
//!
//! Work is counted and not timed, so every machine gives the same answer. One unit is one span of a curve or one distance
//! between two pieces, and takes about 70 nanoseconds.

/// A test has no answer, because it ran out of work or because a path is not known as far ahead as the test looks.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CutShort;

/// The work that is left, either for one pair in a tick or for all the pairs of one question that a game asks.
pub(crate) struct Budget {
    left: usize,
    /// The work that is added to `left` for each pair that is tested.
    per_pair: usize,
    /// Whether any test ran out of work. A contact that it found is still real, but the exit time and the approach may be wrong.
    pub has_run_out: bool,
}

impl Budget {
    /// No pair may take more work than this, which is about 20 ms. An orbit takes about a hundred units.
    pub const MOST_PER_PAIR: usize = 300_000;
    /// The pairs of a question may take this much work each on average.
    const USUAL_PER_PAIR: usize = 256;

    /// A budget for one pair, which may take this much `work`.
    #[inline(always)]
    pub fn for_pair(work: usize) -> Self {
        Self {
            left: work,
            per_pair: 0,
            has_run_out: false,
        }
    }

    /// A budget for any number of pairs, ten of which may take [`MOST_PER_PAIR`](Self::MOST_PER_PAIR).
    pub fn for_question() -> Self {
        Self {
            per_pair: Self::USUAL_PER_PAIR,
            ..Self::for_pair(10 * Self::MOST_PER_PAIR)
        }
    }

    /// The work that has not been spent.
    pub fn left(&self) -> usize {
        self.left
    }

    /// Runs the `test` of one pair, which counts down the work that it is given.
    #[inline(always)]
    pub fn spend<T>(&mut self, test: impl FnOnce(&mut usize) -> T) -> T {
        self.left += self.per_pair;
        let allowed = self.left.min(Self::MOST_PER_PAIR);
        let mut left = allowed;
        let answer = test(&mut left);
        self.left -= allowed - left;
        self.has_run_out |= left == 0;
        answer
    }
}
