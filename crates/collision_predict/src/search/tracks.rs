//! What lets a search outlast its tick.
//!
//! A body that flies straight stays on one line through space and time. Its *track* is a tube around
//! that line, a little wider and longer than the body needs. Two bodies that are both still on their
//! tracks can collide only while their tracks do.

use super::{FETCH_BATCH, Mover, Pair, pace::Pace, resize};
use crate::geometry::{Body, PredictionVector, first_impact};

/// Covers a few roundings.
const UP: f32 = 1.0 + 4.0 * f32::EPSILON;

/// A slack that no body is within.
const NO_TRACK: f32 = -1.0;

/// The part of a track that cannot be read from its body.
#[derive(Clone, Copy, Default)]
struct Anchor<V> {
    /// Where the line is at age zero.
    origin: V,
    /// How far the body may be from the line.
    slack: f32,
}

/// A pair whose tracks meet, and the ages at which that meeting is within its horizon.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    pub pair: Pair,
    from: f32,
    until: f32,
}

impl Candidate {
    #[inline(always)]
    pub fn is_due(&self, age: f32, past: f32) -> bool {
        (self.from <= age) & (age - past <= self.until)
    }
}

/// The tracks at one age. The default watches nothing.
#[derive(Clone, Copy, Default)]
pub(crate) struct Watch<'a, V> {
    anchors: &'a [Anchor<V>],
    age: f32,
}

impl<V: PredictionVector> Watch<'_, V> {
    /// Whether a body is off its track.
    ///
    /// The results rest on this check and not on the clock: it holds for any age within the
    /// lifespan, and NaN fails it.
    #[inline(always)]
    pub fn has_lost(self, slot: usize, body: &Body<V>) -> bool {
        let holds = |anchor: &Anchor<V>| {
            (body.position - anchor.origin - body.velocity * self.age).taxicab() <= anchor.slack
        };
        !self.anchors.get(slot).is_none_or(holds)
    }
}

/// A track for each slot. Their times count from one birth, and they all expire together.
#[derive(Default)]
pub(super) struct Tracks<V: PredictionVector> {
    anchors: Vec<Anchor<V>>,
    born: f64,
    tick: f32,
    ticks: f32,
    /// The age at which they were laid.
    head_start: f32,
}

impl<V: PredictionVector> Tracks<V> {
    /// Starts over, with tracks that reach `past` seconds back and last for `ticks` ticks.
    pub fn lay_all(&mut self, movers: &[Mover<V>], pace: &Pace<V>, past: f32, ticks: f32) {
        (self.born, self.tick, self.ticks) = (pace.now, pace.tick, ticks);
        // Twice as far, in case the next ticks are longer.
        self.head_start = 2.0 * past;
        resize(&mut self.anchors, movers.len());
        for (slot, mover) in (0..).zip(movers) {
            self.lay(slot, mover, self.head_start);
        }
    }

    #[inline(always)]
    pub fn lay(&mut self, slot: u32, mover: &Mover<V>, age: f32) {
        let Body {
            position,
            velocity,
            radius,
        } = mover.body;
        let step = velocity.taxicab() * self.tick;
        let size = position.taxicab() + velocity.taxicab() * self.lifespan();
        // Each `position += velocity × dt` rounds, often the same way, by up to half of the last bit.
        let creep = (size * f32::EPSILON * self.ticks / 3.0).min(4.0 * (radius + step));
        let moving = if velocity != V::default() {
            creep + size * 4.0 * f32::EPSILON
        } else {
            0.0
        };
        let slack = moving + (radius + step) / 64.0;
        self.anchors[slot as usize] = Anchor {
            origin: position - velocity * age,
            slack,
        };
    }

    pub fn age(&self, pace: &Pace<V>) -> f32 {
        ((pace.now - self.born) as f32).max(0.0) + self.head_start
    }

    /// The greatest age at which the tracks hold.
    #[inline(always)]
    pub fn lifespan(&self) -> f32 {
        self.tick * self.ticks + self.head_start
    }

    /// Takes away the tracks of bodies that have changed in anything but position.
    pub fn forget(&mut self, changed: &[u32], slots: usize) {
        let known = self.anchors.len();
        resize(&mut self.anchors, slots);
        for slot in changed
            .iter()
            .map(|&slot| slot as usize)
            .chain(known..slots)
        {
            self.anchors[slot].slack = NO_TRACK;
        }
    }

    /// The track as a body at age zero. One that has been forgotten pairs with nothing.
    #[inline(always)]
    pub fn get(&self, slot: u32, movers: &[Mover<V>]) -> Mover<V> {
        let (anchor, mut track) = (self.anchors[slot as usize], movers[slot as usize]);
        track.body.position = anchor.origin;
        let rounding = track.body.velocity.taxicab() * self.lifespan() * (2.0 * f32::EPSILON);
        track.body.radius = (track.reach() + anchor.slack + rounding) * UP;
        track.horizon = (track.horizon + self.lifespan()) * UP;
        track.filter.memberships *= u32::from(anchor.slack != NO_TRACK);
        track
    }

    pub fn watch(&self, age: f32) -> Watch<'_, V> {
        Watch {
            anchors: &self.anchors,
            age,
        }
    }

    /// Lists the bodies that are off their tracks, and stops early once there are more than `limit`.
    pub fn find_strays(&self, movers: &[Mover<V>], age: f32, limit: usize, strays: &mut Vec<u32>) {
        let off_track = (0..)
            .zip(movers)
            .filter(|(slot, mover)| self.watch(age).has_lost(*slot as usize, &mover.body));
        strays.clear();
        strays.extend(off_track.map(|(slot, _): (u32, _)| slot).take(limit + 1));
    }

    /// Adds those of `pairs` whose tracks meet.
    pub fn add_candidates(
        &self,
        pairs: &[Pair],
        movers: &[Mover<V>],
        candidates: &mut Vec<Candidate>,
    ) {
        let mut fetched = [[Mover::default(); 2]; FETCH_BATCH / 4];
        for pairs in pairs.chunks(fetched.len()) {
            for (copy, &[a, b]) in fetched.iter_mut().zip(pairs) {
                *copy = [self.get(a, movers), self.get(b, movers)];
            }
            let met = pairs
                .iter()
                .zip(&fetched)
                .filter_map(|(&pair, [a, b])| self.candidate(pair, a, b));
            candidates.extend(met);
        }
    }

    #[inline]
    fn candidate(&self, pair: Pair, a: &Mover<V>, b: &Mover<V>) -> Option<Candidate> {
        /// Far more than the error in a time of impact.
        const DOUBT: f32 = 1e-4;
        if !(a.filter.is_active() && b.filter.is_active()) {
            return None;
        }
        if !(a.body.is_valid() && b.body.is_valid()) {
            // A track beyond the range of `f32` may meet anything at any time.
            return Some(Candidate {
                pair,
                from: 0.0,
                until: f32::INFINITY,
            });
        }
        let horizon = a.horizon.max(b.horizon);
        let impact = first_impact(a.body, b.body, horizon)?;
        let from = (impact.time * (1.0 - DOUBT) - (horizon - self.lifespan())).max(0.0);
        Some(Candidate {
            pair,
            from,
            until: impact.exit_time * (1.0 + DOUBT) + f32::MIN_POSITIVE,
        })
    }
}
