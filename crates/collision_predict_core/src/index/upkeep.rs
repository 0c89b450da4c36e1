//! The two rules that every cache goes by: when to build it anew, and how long to do without one that did not pay.
//!
//! They affect speed alone. No result depends on a cache.

/// The work that has gone into working round the stale parts of a cache since it was built.
///
/// A cache is built anew once that is as much as a new one costs. As with renting skis until the rent would have bought
/// them, the total is then never more than twice the best that could have been done.
#[derive(Default)]
pub(crate) struct Upkeep(usize);

impl Upkeep {
    /// Adds some `work`, and returns whether it is time to pay the `price` of a new cache. If so, the count starts again.
    pub fn is_due(&mut self, work: usize, price: usize) -> bool {
        self.0 += work;
        let is_due = self.0 >= price;
        if is_due {
            self.0 = 0;
        }
        is_due
    }
}

/// Tells how many ticks to do without a cache, after one that did not last long enough to repay its building.
#[derive(Debug)]
pub(crate) struct Backoff {
    /// A cache has repaid itself once it has lasted this many ticks.
    ticks_to_repay: u32,
    /// The shortest rest and the longest.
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

    /// The rest after a cache that lasted this many `ticks`. It doubles with each failure in a row.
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
