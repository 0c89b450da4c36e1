//! The limit on how long a test may take.
//!
//! Work is counted and not timed, so every machine gives the same answer. One unit is one span of a curve or one distance
//! between two pieces, and takes about 70 nanoseconds.

/// A test ran out of work, or a path is not known as far as the test looks.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CutShort;

/// The work that is left, for one pair of a tick or for all the pairs of one question.
pub(crate) struct Budget {
    left: usize,
    /// What each further pair adds to that.
    per_pair: usize,
    /// Whether any test ran out. A contact stands even so, but its exit and its approach may be wrong.
    pub has_run_out: bool,
}

impl Budget {
    /// No pair may take more than this, which is some 20 ms. An orbit takes about a hundred.
    pub const MOST_PER_PAIR: usize = 300_000;
    /// The pairs of a question may take this much each on average.
    const USUAL_PER_PAIR: usize = 256;

    /// For one pair, which may take this much `work`.
    #[inline(always)]
    pub fn for_pair(work: usize) -> Self {
        Self {
            left: work,
            per_pair: 0,
            has_run_out: false,
        }
    }

    /// For any number of pairs, of which ten may be as hard as a pair can be.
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
