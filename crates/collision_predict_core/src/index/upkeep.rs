//! Two rules that the caches share: when to rebuild a cache, and how long to go without one that did not repay its cost.
//!
//! These rules affect only speed. No result depends on a cache.

/// The extra work that the stale parts of a cache have caused since it was built.
///
/// The cache is rebuilt once that work equals the cost of a rebuild. This is the ski rental strategy, whose total cost is never
/// more than twice the optimum.
#[derive(Default)]
pub(crate) struct Upkeep(usize);

impl Upkeep {
    /// Adds some `work`, and returns whether the total has reached the `price` of a rebuild. If it has, the total is reset.
    pub fn is_due(&mut self, work: usize, price: usize) -> bool {
        self.0 += work;
        let is_due = self.0 >= price;
        if is_due {
            self.0 = 0;
        }
        is_due
    }
}

/// Exponential backoff: how many ticks to go without a cache, after one that did not last long enough to repay its cost.
#[derive(Debug)]
pub(crate) struct Backoff {
    /// A cache has repaid its cost once it has lasted this many ticks.
    ticks_to_repay: u32,
    /// The shortest and the longest rest, in ticks. A rest is a time without a cache.
    rests: [u32; 2],
    next_rest: u32,
}

impl Backoff {
    pub const fn new(ticks_to_repay: u32, rests: [u32; 2]) -> Self {
        Self {
            ticks_to_repay,
            rests,
            next_rest: rests[0],
        }
    }

    /// The rest after a cache that lasted this many `ticks`. It is zero if the cache repaid its cost, and otherwise doubles with
    /// each failure in a row.
    pub fn rest_after(&mut self, ticks: u32) -> u32 {
        let rest = if ticks < self.ticks_to_repay {
            self.next_rest
        } else {
            0
        };
        self.next_rest = (2 * rest).clamp(self.rests[0], self.rests[1]);
        rest
    }
}
