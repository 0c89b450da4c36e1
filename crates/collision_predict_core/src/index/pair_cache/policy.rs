//! When to start, rebuild and drop the pair cache. These rules affect speed alone.
//!
//! A proxy is *stale* when it is new, gone or changed, or has left its fat proxy.
//!
//! ```text
//!            nearly all are steady          near expiry, or much of it is replaced
//!   Off  ------------------------->  On  ---------------------------------------->  Rebuilding
//!    ^                               | ^------------ the next list has caught up ---------' |
//!    '---- too many stale, too many pairs, or it expired ---------------------------------- '
//! ```

use crate::index::upkeep::Backoff;

/// A smaller scene is searched from scratch in a few microseconds.
const FEWEST_PROXIES: usize = 64;
/// If more than this share of the proxies go stale in one tick, building a new list costs less than updating the old one.
const MOST_STALE: f32 = 0.2;
/// If this share of the proxies go stale on each tick, a list costs as much as building and searching a tree on each tick.
const BREAK_EVEN: f32 = 0.06;
/// The cache starts only below this share of the break-even rate, so that a borderline scene does not switch on every tick.
const HYSTERESIS: f32 = 0.7;
/// One tick counts as at most this many times the break-even rate, so that a single burst does not stop the cache.
const BURST: f32 = 4.0;
/// The share that goes stale is averaged over about this many ticks.
const SMOOTHING_TICKS: f32 = 8.0;

/// The most ticks that a list lasts. A list that lasts longer is rebuilt less often, but holds more pairs.
const LONGEST_LIFESPAN: u32 = 160;
/// In a crowded scene the lifespan is halved repeatedly, down to this many ticks. A shorter list would not repay its cost.
const SHORTEST_LIFESPAN: u32 = 20;
/// A lifespan allows for at most this many updates for each proxy. By then about half of the proxies have been replaced.
const UPDATES_PER_LIFESPAN: f32 = 0.64;

/// A list may hold this many pairs for each proxy and each pair in a search from scratch. A list of that size costs as much as
/// the search.
const PAIR_BUDGET: usize = 3;
/// A list that fills less than this share of its budget could last twice as long.
const ROOMY: f32 = 0.25;

/// After a list that was of no use, the cache stays off for at least this many ticks.
const REST: u32 = 64;
/// Building a list costs about as much as it saves in 16 ticks. After each list that does not last that long, the rest doubles.
const BACKOFF: Backoff = Backoff::new(16, [REST, 512]);

/// A proxy that goes stale during a rebuild is updated in both lists, so a rebuild aims to end before this share of the proxies
/// go stale.
const STALE_DURING_REBUILD: f32 = 0.1;
/// No tick does more than this share of a rebuild, however many proxies go stale.
const FASTEST_REBUILD: f32 = 0.25;
/// A rebuild is allowed this many times its expected duration, because its costs are only estimates.
const SAFETY_FACTOR: f32 = 1.1;
/// A rebuild is also allowed this many extra ticks, because each of its stages takes a whole number of ticks.
const SAFETY_TICKS: f32 = 4.0;
/// While the next list catches up, it updates this many proxies for each proxy that goes stale, so that the backlog shrinks.
const CATCH_UP_RATE: f32 = 2.5;
/// On each tick of catching up, it also updates this share of all proxies, to clear the backlog from a burst.
const CATCH_UP_SHARE: f32 = 0.01;
/// It also updates this many more proxies, because the other two terms round to zero in a small scene.
const CATCH_UP_COUNT: usize = 8;
/// Once more than this share of a list's proxies have been replaced, its upper trees cost more to search than its base tree.
const MOST_REPLACED: f32 = 0.5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum State {
    /// Each tick searches from scratch. The cache stays off for at least `rest` more ticks.
    Off { rest: u32 },
    /// Each tick uses the list.
    On,
    /// As `On`, while the next list is built a little on each tick.
    Rebuilding,
}

/// The state of the cache, and the measurements that its decisions rest on.
#[derive(Debug)]
pub(super) struct Policy {
    state: State,
    /// For how many ticks in a row the cache has been on.
    streak: u32,
    /// A moving average of the share of proxies that go stale on each tick.
    churn: f32,
    /// Like `churn`, but with bursts capped, and without removed proxies, which cost almost nothing.
    load: f32,
    /// The lifespan of a list in ticks, if no proxy goes stale.
    longest: u32,
    /// The most pairs that a list may hold. Zero until a search from scratch has run to its end.
    pair_limit: usize,
    /// The load at which a list costs as much as the last search from scratch.
    break_even: f32,
    backoff: Backoff,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            state: State::Off { rest: 0 },
            streak: 0,
            churn: 0.0,
            load: 0.0,
            longest: LONGEST_LIFESPAN,
            pair_limit: 0,
            break_even: 0.0,
            backoff: BACKOFF,
        }
    }
}

/// The rules.
impl Policy {
    pub fn state(&self) -> State {
        self.state
    }

    pub fn is_on(&self) -> bool {
        !matches!(self.state, State::Off { .. })
    }

    pub fn pair_limit(&self) -> usize {
        self.pair_limit
    }

    pub fn is_worth_caching(slots: usize) -> bool {
        slots >= FEWEST_PROXIES
    }

    /// With more stale proxies than this in a tick, a search from scratch is cheaper.
    pub fn most_stale(slots: usize) -> usize {
        (slots as f32 * MOST_STALE) as usize
    }

    /// Whether so many proxies keep going stale that searching from scratch is cheaper.
    pub fn is_too_busy(&self) -> bool {
        self.load > self.break_even
    }

    /// How many ticks a new list should last, counted from the start of its build.
    pub fn lifespan_ticks(&self) -> f32 {
        (self.longest as f32)
            .min(UPDATES_PER_LIFESPAN / self.churn)
            .max(SHORTEST_LIFESPAN as f32)
    }

    /// The lifespan of a list that is built within one tick. It is shorter, because the list spends none of it being built.
    pub fn first_lifespan_ticks(&self) -> f32 {
        self.lifespan_ticks() / 2.0 + SAFETY_TICKS
    }

    /// The share of a rebuild to do on each tick. A list is built in the first half of its life, and its successor in the second
    /// half. So while few proxies go stale, each rebuild starts as the last one ends, and every tick does about the same work.
    pub fn rebuild_share(&self) -> f32 {
        let least = self.rebuild_allowance() / (self.lifespan_ticks() / 2.0 - SAFETY_TICKS);
        (self.churn / STALE_DURING_REBUILD)
            .min(FASTEST_REBUILD)
            .max(least)
    }

    /// How many ticks before a list expires its rebuild must start.
    pub fn rebuild_lead(&self) -> f32 {
        self.rebuild_allowance() / self.rebuild_share() + SAFETY_TICKS
    }

    /// The time allowed for a rebuild and for catching up after it, as a multiple of the time for the rebuild alone.
    fn rebuild_allowance(&self) -> f32 {
        SAFETY_FACTOR + self.churn / ((CATCH_UP_RATE - 1.0) * self.churn + CATCH_UP_SHARE)
    }

    /// Whether so many proxies have been replaced that searching all the trees has grown slow.
    pub fn is_worn_out(replaced: usize, slots: usize) -> bool {
        replaced as f32 > MOST_REPLACED * slots as f32
    }

    /// How many stale proxies the next list updates on each tick while it catches up.
    pub fn catch_up_quota(&self, slots: usize) -> usize {
        (slots as f32 * (CATCH_UP_RATE * self.churn + CATCH_UP_SHARE)) as usize + CATCH_UP_COUNT
    }
}

/// The events.
impl Policy {
    /// If the cache is off, switches it on when a list would pay off with the share `stale` going stale on each tick. Otherwise
    /// counts down the rest. Returns whether it switched the cache on.
    pub fn try_start(&mut self, stale: f32) -> bool {
        let State::Off { rest } = self.state else {
            return false;
        };
        if rest > 0 || self.pair_limit == 0 || stale > HYSTERESIS * self.break_even {
            self.state = State::Off {
                rest: rest.saturating_sub(1),
            };
            return false;
        }
        (self.state, self.streak, self.churn, self.load) = (State::On, 0, stale, stale);
        true
    }

    /// Records a search from scratch. `pairs` is how many pairs it found, or `None` if it was cut off. `cost` is its cost as a
    /// share of the cost of building and searching a tree.
    pub fn searched(&mut self, pairs: Option<usize>, slots: usize, cost: f32) {
        self.break_even = BREAK_EVEN * cost;
        self.pair_limit = pairs.map_or(0, |pairs| PAIR_BUDGET * (slots + pairs));
    }

    /// Records that the first list had too many pairs. The next try has half the lifespan, or follows a rest if the lifespan is
    /// already the shortest.
    pub fn overflowed(&mut self) {
        let rest = if self.longest > SHORTEST_LIFESPAN {
            0
        } else {
            REST
        };
        self.longest = (self.longest / 2).max(SHORTEST_LIFESPAN);
        self.state = State::Off { rest };
    }

    /// Records that a tick has used the list.
    pub fn served(&mut self) {
        self.streak = self.streak.saturating_add(1);
    }

    /// Records the share of the proxies that went `stale` on this tick, and the share whose new pairs had to be `sought`.
    pub fn went_stale(&mut self, [stale, sought]: [f32; 2]) {
        self.churn += (stale - self.churn) / SMOOTHING_TICKS;
        self.load += (sought.min(BURST * self.break_even) - self.load) / SMOOTHING_TICKS;
    }

    pub fn start_rebuild(&mut self) {
        self.state = State::Rebuilding;
    }

    /// Records that the next list has taken over, with this many pairs.
    pub fn rebuilt(&mut self, pairs: usize) {
        self.state = State::On;
        if (pairs as f32) < ROOMY * self.pair_limit as f32 {
            self.longest = (self.longest * 2).min(LONGEST_LIFESPAN);
        }
    }

    /// Switches the cache off, because the list is no longer valid or no longer worth its cost.
    pub fn stop(&mut self) {
        if self.is_on() {
            let rest = self.backoff.rest_after(self.streak);
            self.state = State::Off { rest };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn started() -> Policy {
        let mut policy = Policy::default();
        policy.searched(Some(200), 1000, 1.0);
        assert!(policy.try_start(0.0));
        policy
    }

    fn ticks_until_it_starts(policy: &mut Policy) -> usize {
        (0..1000).take_while(|_| !policy.try_start(0.0)).count()
    }

    #[test]
    fn it_starts_only_after_a_whole_search_of_a_steady_scene() {
        let mut policy = Policy::default();
        assert!(!policy.try_start(0.0));
        policy.searched(None, 1000, 1.0);
        assert!(!policy.try_start(0.0));
        policy.searched(Some(0), 1000, 1.0);
        assert!(!policy.try_start(BREAK_EVEN));
        assert!(policy.try_start(0.03) && policy.state() == State::On);
    }

    #[test]
    fn a_cheap_search_is_worth_sparing_only_in_a_steadier_scene() {
        let mut policy = Policy::default();
        policy.searched(Some(0), 1000, 0.2);
        assert!(!policy.try_start(0.03) && policy.try_start(0.005));
        policy.went_stale([MOST_STALE; 2]);
        assert!(!policy.is_too_busy(), "one burst stopped it");
        (0..4).for_each(|_| policy.went_stale([0.03; 2]));
        assert!(policy.is_too_busy());
    }

    #[test]
    fn it_rests_only_after_a_list_that_did_not_repay_itself_and_longer_each_time() {
        let mut policy = started();
        for (ticks, rest) in [
            (15, 64),
            (0, 128),
            (0, 256),
            (0, 512),
            (0, 512),
            (16, 0),
            (15, 64),
        ] {
            (0..ticks).for_each(|_| policy.served());
            policy.start_rebuild();
            policy.stop();
            assert_eq!(ticks_until_it_starts(&mut policy), rest);
        }
    }

    #[test]
    fn a_crowd_halves_the_lifespan_and_room_doubles_it_again() {
        let mut policy = started();
        for (lifespan, rest) in [(80.0, 0), (40.0, 0), (20.0, 0), (20.0, 64)] {
            policy.overflowed();
            assert_eq!(ticks_until_it_starts(&mut policy), rest);
            assert_eq!(policy.lifespan_ticks(), lifespan);
        }
        for (pairs, lifespan) in [(900, 20.0), (899, 40.0), (0, 80.0), (0, 160.0), (0, 160.0)] {
            policy.rebuilt(pairs);
            assert_eq!(policy.lifespan_ticks(), lifespan);
        }
    }

    #[test]
    fn a_list_is_worn_out_once_most_of_it_is_replaced() {
        assert!(!Policy::is_worn_out(500, 1000) && Policy::is_worn_out(501, 1000));
    }

    #[test]
    fn at_any_rate_of_moving_two_rebuilds_fit_in_a_lifespan() {
        for longest in [SHORTEST_LIFESPAN, 40, LONGEST_LIFESPAN] {
            for per_thousand in 0..=200 {
                let mut policy = Policy {
                    longest,
                    ..started()
                };
                (0..200).for_each(|_| policy.went_stale([per_thousand as f32 / 1000.0; 2]));
                let building = policy.rebuild_share().recip().ceil() as usize;
                let (stale, quota) = (1000 * per_thousand, policy.catch_up_quota(1_000_000));
                let ticks = (building + (building * stale).div_ceil(quota - stale) + 1) as f32;
                assert!(ticks < policy.rebuild_lead(), "{ticks} for {policy:?}");
                assert!(
                    ticks + policy.rebuild_lead() < policy.lifespan_ticks(),
                    "{policy:?}"
                );
            }
        }
    }
}
