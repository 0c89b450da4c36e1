//! Fat proxies: each proxy's line with some slack, so that cached pairs stay valid while it keeps to
//! that line.
//!
//! A proxy that flies straight stays on one line through space and time. Its fat proxy is a tube
//! around that line, a little wider and longer than it needs. Two proxies that are both still inside
//! theirs can meet only while the tubes do.

use super::step_estimator::StepEstimator;
use crate::geometry::{Body, PredictionVector};
use crate::index::proxy::{Proxies, Proxy, SlotPair, lower_first};
use crate::support::buffers::{prefetch, resize};

/// Covers a few roundings.
const UP: f32 = 1.0 + 4.0 * f32::EPSILON;
/// Far more than the error in a time of impact, which is 1e-5.
const TIME_DOUBT: f32 = 1e-4;
/// A slack that no proxy is within.
const NO_LINE: f32 = -1.0;
/// The least slack, as a share of a proxy's radius and step. It adds some 3% to the pairs.
const LEAST_SLACK: f32 = 1.0 / 64.0;
/// The most slack for rounding, in the same unit. Past that, new lines cost less than wide ones.
const MOST_SLACK: f32 = 4.0;
/// Pairs are copied out this many at a time, so that the processor waits for their cache misses at once.
const FETCH_BATCH: usize = 32;

/// The part of a fat proxy that cannot be read from its proxy.
#[derive(Clone, Copy, Default)]
struct Line<V> {
    /// Where the line is at age zero.
    origin: V,
    /// How far the proxy may be from the line.
    slack: f32,
}

/// Two fat proxies that meet, and the ages at which that meeting is within their horizon.
#[derive(Clone, Copy)]
pub(in crate::index) struct CachedPair {
    pub slots: SlotPair,
    from: f32,
    until: f32,
}

impl CachedPair {
    #[inline(always)]
    pub fn is_due(&self, age: f32, look_back: f32) -> bool {
        (self.from <= age) & (age - look_back <= self.until)
    }
}

/// Tells which proxies have left their fat proxies, at one age. By default none has.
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

    /// The results rest on this check and not on the clock: it holds for any age within the
    /// lifespan, and NaN fails it.
    #[inline(always)]
    pub fn has_escaped(self, slot: usize, ball: &Body<V>) -> bool {
        let holds = |line: &Line<V>| {
            (ball.position - line.origin - ball.velocity * self.age).taxicab() <= line.slack
        };
        !self.lines.get(slot).is_none_or(holds)
    }
}

/// A fat proxy for each slot. Their ages count from one birth, and they all expire together.
#[derive(Default)]
pub(super) struct FatProxies<V: PredictionVector> {
    lines: Vec<Line<V>>,
    born: f64,
    tick: f32,
    ticks: f32,
    /// The age at which they were made.
    head_start: f32,
}

impl<V: PredictionVector> FatProxies<V> {
    /// Starts over, with fat proxies that reach `look_back` seconds back and last for `ticks` ticks.
    pub fn fit_all(
        &mut self,
        proxies: &impl Proxies<V>,
        steps: &StepEstimator<V>,
        look_back: f32,
        ticks: f32,
    ) {
        (self.born, self.tick, self.ticks) = (steps.now, steps.tick, ticks);
        // Twice as far, in case the next ticks are longer.
        self.head_start = 2.0 * look_back;
        resize(&mut self.lines, proxies.slots());
        for slot in 0..proxies.slots() as u32 {
            self.fit(slot, &proxies.proxy(slot), self.head_start);
        }
    }

    #[inline(always)]
    pub fn fit(&mut self, slot: u32, proxy: &Proxy<V>, age: f32) {
        let Body {
            position,
            velocity,
            radius,
        } = proxy.ball;
        let unit = radius + velocity.taxicab() * self.tick;
        let size = position.taxicab() + velocity.taxicab() * self.lifespan();
        // Each `position += velocity × dt` rounds, often the same way, by up to half of the last bit.
        // A third of the worst case covers nearly all; the rest go stale, which costs only time.
        let creep = (size * f32::EPSILON * self.ticks / 3.0).min(MOST_SLACK * unit);
        let rounding = if velocity != V::default() {
            creep + size * 4.0 * f32::EPSILON
        } else {
            0.0
        };
        self.lines[slot as usize] = Line {
            origin: position - velocity * age,
            slack: rounding + LEAST_SLACK * unit,
        };
    }

    /// The number of slots.
    pub fn len(&self) -> usize {
        self.lines.len()
    }

    pub fn age(&self, steps: &StepEstimator<V>) -> f32 {
        ((steps.now - self.born) as f32).max(0.0) + self.head_start
    }

    /// The greatest age at which they hold.
    #[inline(always)]
    pub fn lifespan(&self) -> f32 {
        self.tick * self.ticks + self.head_start
    }

    /// Takes away the lines of the `altered` slots, and of any new ones up to `slots`.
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

    /// A fat proxy at age zero. One that has been forgotten pairs with nothing.
    #[inline(always)]
    pub fn get(&self, slot: u32, proxies: &impl Proxies<V>) -> Proxy<V> {
        let (line, mut fat) = (self.lines[slot as usize], proxies.proxy(slot));
        fat.ball.position = line.origin;
        let rounding = fat.ball.velocity.taxicab() * self.lifespan() * (2.0 * f32::EPSILON);
        fat.ball.radius = (fat.ball.radius + line.slack + rounding) * UP;
        fat.horizon = (fat.horizon + self.lifespan()) * UP;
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

    /// Adds those of `pairs` whose fat proxies meet.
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
    fn meeting(&self, slots: SlotPair, a: &Proxy<V>, b: &Proxy<V>) -> Option<CachedPair> {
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
