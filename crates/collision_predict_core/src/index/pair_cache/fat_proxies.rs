//! Fat proxies: enlarged proxies, whose cached pairs stay valid for as long as the real proxies stay inside them.
//!
//! A proxy at constant velocity follows one line through space and time. Its fat proxy is a tube around that line, which is a
//! little wider than the proxy and has a longer horizon. Two proxies that are both inside their tubes can meet only while the
//! tubes do.

use super::step_estimator::StepEstimator;
use crate::geometry::{Body, PredictionVector};
use crate::index::proxy::{Proxies, Proxy, SlotPair, lower_first};
use crate::support::buffers::{prefetch, resize};

/// Multiplying by this factor covers a few rounding errors.
const ROUND_UP: f32 = 1.0 + 4.0 * f32::EPSILON;
/// The relative margin on the times of a cached pair. It is far more than the error in a time of impact.
const TIME_DOUBT: f32 = 1e-4;
/// The slack of a slot that has no fat proxy. It is negative, so any proxy counts as escaped.
const NO_LINE: f32 = -1.0;
/// The least slack, as a share of a proxy's radius plus its travel in one tick. It adds about 3% to the pairs.
const LEAST_SLACK: f32 = 1.0 / 64.0;
/// The most slack for accumulated rounding, in the same unit. Beyond this, refitting a fat proxy costs less than widening it.
const MOST_SLACK: f32 = 4.0;
/// The fat proxies of this many pairs are copied before any is tested, so that their cache misses overlap.
const FETCH_BATCH: usize = 32;

/// The part of a fat proxy that cannot be read from its proxy.
#[derive(Clone, Copy, Default)]
struct Line<V> {
    /// Where the line is at age zero.
    origin: V,
    /// How far the proxy may be from the line. It is finite.
    slack: f32,
}

impl<V: PredictionVector> Line<V> {
    #[inline(always)]
    fn holds(&self, ball: &Body<V>, age: f32) -> bool {
        (ball.position - self.origin - ball.velocity * age).taxicab() <= self.slack
    }
}

/// Two fat proxies that meet, and the range of ages in which their meeting is within their horizon and not yet over.
#[derive(Clone, Copy)]
pub(in crate::index) struct CachedPair {
    pub slots: SlotPair,
    from: f32,
    until: f32,
}

impl CachedPair {
    /// Whether the pair must be tested at this `age`, by a search that starts `look_back` seconds in the past.
    #[inline(always)]
    pub fn is_due(&self, age: f32, look_back: f32) -> bool {
        (self.from <= age) & (age - look_back <= self.until)
    }
}

/// Tells which proxies are outside their fat proxies at one age. The default check finds none.
#[derive(Clone, Copy, Default)]
pub(crate) struct EscapeCheck<'a, V> {
    lines: &'a [Line<V>],
    age: f32,
}

impl<V: PredictionVector> EscapeCheck<'_, V> {
    #[inline(always)]
    pub fn prefetch(self, slot: u32) {
        prefetch(self.lines, slot as usize);
    }

    /// Whether `ball` is outside the fat proxy of its slot. A NaN counts as outside.
    ///
    /// The cache is correct because of this check, and not because of the estimated clock: a proxy that passes at any age within
    /// the lifespan is inside its fat proxy.
    #[inline(always)]
    pub fn has_escaped(self, slot: usize, ball: &Body<V>) -> bool {
        !self
            .lines
            .get(slot)
            .is_none_or(|line| line.holds(ball, self.age))
    }

    /// The same check for the `len` slots from `first`, as a function of an index into them. It passes a ball that has not escaped,
    /// and never one whose position is not finite.
    #[inline(always)]
    pub fn of_run(self, first: usize, len: usize) -> impl Fn(usize, &Body<V>) -> bool {
        let lines = self.lines.get(first..).and_then(|rest| rest.get(..len));
        move |index, ball| match lines {
            Some(lines) => lines[index].holds(ball, self.age),
            None => self.lines.is_empty() && ball.position.taxicab() <= f32::MAX,
        }
    }
}

/// A fat proxy for each slot. They all share one age, and they all expire together.
#[derive(Default)]
pub(super) struct FatProxies<V: PredictionVector> {
    lines: Vec<Line<V>>,
    /// The value of [`StepEstimator::now`] when the fat proxies were made.
    born: f64,
    /// The length of a tick at that time, in seconds.
    tick: f32,
    /// How many ticks the fat proxies last.
    ticks: f32,
    /// The age of the fat proxies when they were made, which lets them cover some of the past.
    head_start: f32,
}

impl<V: PredictionVector> FatProxies<V> {
    /// Replaces all the fat proxies with new ones that cover `look_back` seconds of the past, and last for `ticks` ticks.
    pub fn fit_all(
        &mut self,
        proxies: &impl Proxies<V>,
        steps: &StepEstimator<V>,
        look_back: f32,
        ticks: f32,
    ) {
        (self.born, self.tick, self.ticks) = (steps.now, steps.tick, ticks);
        // The look-back is doubled, in case the next ticks are longer.
        self.head_start = 2.0 * look_back;
        resize(&mut self.lines, proxies.slots());
        for slot in 0..proxies.slots() as u32 {
            self.fit(slot, &proxies.proxy(slot), self.head_start);
        }
    }

    /// Gives one slot a new fat proxy, whose line passes through `proxy` at this `age`.
    #[inline(always)]
    pub fn fit(&mut self, slot: u32, proxy: &Proxy<V>, age: f32) {
        let Body {
            position,
            velocity,
            radius,
        } = proxy.ball;
        let unit = radius + velocity.taxicab() * self.tick;
        let size = position.taxicab() + velocity.taxicab() * self.lifespan();
        // Each `position += velocity × dt` rounds by up to half of the last bit, and often in the same direction. A third of the
        // worst case covers nearly all proxies. The rest go stale, which only costs time.
        let creep = (size * f32::EPSILON * self.ticks / 3.0).min(MOST_SLACK * unit);
        let rounding = if velocity != V::default() {
            creep + size * 4.0 * f32::EPSILON
        } else {
            0.0
        };
        self.lines[slot as usize] = Line {
            origin: position - velocity * age,
            slack: (rounding + LEAST_SLACK * unit).min(f32::MAX),
        };
    }

    /// The number of slots.
    pub fn len(&self) -> usize {
        self.lines.len()
    }

    /// The present age of the fat proxies, in seconds.
    pub fn age(&self, steps: &StepEstimator<V>) -> f32 {
        ((steps.now - self.born) as f32).max(0.0) + self.head_start
    }

    /// The greatest age at which the fat proxies are valid.
    #[inline(always)]
    pub fn lifespan(&self) -> f32 {
        self.tick * self.ticks + self.head_start
    }

    /// Removes the fat proxies of the `altered` slots, and resizes to `slots` slots. New slots have no fat proxy.
    pub fn forget(&mut self, altered: &[u32], slots: usize) {
        let known = self.lines.len();
        resize(&mut self.lines, slots);
        for slot in altered
            .iter()
            .map(|&slot| slot as usize)
            .chain(known..slots)
        {
            self.lines[slot].slack = NO_LINE;
        }
    }

    /// A slot's fat proxy at age zero. If the slot has none, the result pairs with nothing.
    #[inline(always)]
    pub fn get(&self, slot: u32, proxies: &impl Proxies<V>) -> Proxy<V> {
        let (line, mut fat) = (self.lines[slot as usize], proxies.proxy(slot));
        fat.ball.position = line.origin;
        let rounding = fat.ball.velocity.taxicab() * self.lifespan() * (2.0 * f32::EPSILON);
        fat.ball.radius = (fat.ball.radius + line.slack + rounding) * ROUND_UP;
        fat.horizon = (fat.horizon + self.lifespan()) * ROUND_UP;
        fat.filter.memberships *= u32::from(line.slack != NO_LINE);
        fat
    }

    pub fn escape_check(&self, age: f32) -> EscapeCheck<'_, V> {
        EscapeCheck {
            lines: &self.lines,
            age,
        }
    }

    /// Lists the proxies that are outside their fat proxies, and stops once there are more than `limit`.
    pub fn find_stale(
        &self,
        proxies: &impl Proxies<V>,
        age: f32,
        limit: usize,
        stale: &mut Vec<u32>,
    ) {
        let check = self.escape_check(age);
        let escaped = (0..proxies.slots() as u32)
            .filter(|&slot| check.has_escaped(slot as usize, &proxies.proxy(slot).ball));
        stale.clear();
        stale.extend(escaped.take(limit + 1));
    }

    /// Adds to `cached` each of the `pairs` whose fat proxies meet.
    pub fn add_pairs(
        &self,
        pairs: &[SlotPair],
        proxies: &impl Proxies<V>,
        cached: &mut Vec<CachedPair>,
    ) {
        let mut fetched = [[Proxy::default(); 2]; FETCH_BATCH];
        for pairs in pairs.chunks(FETCH_BATCH) {
            for (copy, &[a, b]) in fetched.iter_mut().zip(pairs) {
                *copy = [self.get(a, proxies), self.get(b, proxies)];
            }
            let met = pairs.iter().zip(&fetched);
            cached.extend(met.filter_map(|(&slots, [a, b])| self.meeting(slots, a, b)));
        }
    }

    #[inline]
    pub fn meeting(&self, slots: SlotPair, a: &Proxy<V>, b: &Proxy<V>) -> Option<CachedPair> {
        if !(a.filter.is_active() && b.filter.is_active()) {
            return None;
        }
        let [start, end] = a.overlap_times(b)?;
        let own_horizon = a.horizon.max(b.horizon) - self.lifespan();
        Some(CachedPair {
            slots: lower_first(slots),
            from: (start * (1.0 - TIME_DOUBT) - own_horizon).max(0.0),
            until: end * (1.0 + TIME_DOUBT) + f32::MIN_POSITIVE,
        })
    }
}
