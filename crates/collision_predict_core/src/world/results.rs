//! What a tick has found, in an order that does not depend on which thread found what.

use super::impacts::PastImpact;
use super::passes::Pass;
use super::store::BodyStore;
use crate::geometry::{Approach, Impact, PredictionVector};
use crate::support::buffers::prefetch;
use crate::support::completeness::Completeness;
use crate::support::id::Id;
use crate::support::sort::sort_by_key;

/// An item is prefetched this many places before it is read.
const AHEAD: usize = 16;
/// Below this many items, a radix sort spends longer on its tables than another sort does on the whole list.
const FEWEST_FOR_RADIX: usize = 128;

/// Two bodies that will touch.
#[derive(Clone, Copy, Debug)]
pub struct Collision<V: PredictionVector> {
    /// The two bodies. The impact's normal points from the first to the second.
    pub ids: [Id; 2],
    /// Their first contact.
    pub impact: Impact<V>,
    /// Their closest approach, if they passed through each other.
    pub approach: Approach,
}

/// Two bodies that will pass within a margin of each other.
#[derive(Clone, Copy, Debug)]
pub struct NearMiss {
    /// The two bodies.
    pub ids: [Id; 2],
    /// When and how closely they pass.
    pub approach: Approach,
}

/// The results of the latest tick.
#[derive(Default)]
pub struct Results<V: PredictionVector> {
    /// The collisions that are to come.
    pub collisions: Sorted<Collision<V>>,
    /// The near misses that are to come.
    pub near_misses: Sorted<NearMiss>,
    /// The near misses that have just happened, in no particular order.
    pub passes: Vec<Pass>,
    /// The contacts that have just begun, earliest first, of the bodies that report them.
    pub impacts: Vec<PastImpact<V>>,
    /// Whether any results are missing.
    pub completeness: Completeness,
    /// For how many seconds every infinite horizon was followed, unless that was for ever.
    pub endless_horizon: Option<f32>,
    /// The bodies that are in a pair which took too much work, sorted by id.
    pub(super) unresolved: Vec<Id>,
    /// The bodies whose paths are not known as far as they are needed, sorted by id. Any pair with such a body may be missing.
    pub(super) unknown_paths: Vec<Id>,
}

impl<V: PredictionVector> Results<V> {
    /// Whether a collision between `own` and `other` may be missing because it took too much work. `None` stands
    /// for any other body.
    pub fn is_unresolved(&self, own: Id, other: Option<Id>) -> bool {
        let is_unresolved = |id: Id| self.unresolved.binary_search(&id).is_ok();
        let is_unknown = |id: Id| self.unknown_paths.binary_search(&id).is_ok();
        (is_unresolved(own) && other.is_none_or(is_unresolved))
            || is_unknown(own)
            || other.map_or(!self.unknown_paths.is_empty(), is_unknown)
    }
}

/// A list that is read soonest first. Only an index is sorted, since each item is read just once and is not worth moving.
pub struct Sorted<T> {
    items: Vec<T>,
    /// For each item in order: the bits of its time, and its place in `items`. Times are never negative, so their
    /// bits sort correctly.
    order: Vec<[u32; 2]>,
    /// For each place in `items`: the indices of the item's two ids, which break ties.
    indices: Vec<u64>,
}

impl<T> Default for Sorted<T> {
    fn default() -> Self {
        Self {
            items: Vec::new(),
            order: Vec::new(),
            indices: Vec::new(),
        }
    }
}

impl<T> Sorted<T> {
    /// The items, soonest first.
    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &T> {
        self.order.iter().enumerate().map(|(index, &[_, place])| {
            if let Some(&[_, coming]) = self.order.get(index + AHEAD) {
                prefetch(&self.items, coming as usize);
            }
            &self.items[place as usize]
        })
    }

    pub(super) fn len(&self) -> usize {
        self.order.len()
    }

    pub(super) fn clear(&mut self) {
        self.items.clear();
        self.order.clear();
    }

    /// Takes at most `most` of the items that one thread has `found`.
    pub(super) fn take(&mut self, found: &mut Vec<T>, most: usize) {
        found.truncate(most);
        if self.items.is_empty() {
            core::mem::swap(&mut self.items, found);
        } else {
            self.items.append(found);
        }
    }

    /// Orders the items by the time that `key` gives and then by the ranks of the two bodies, and keeps the first `most` of them.
    pub(super) fn sort(
        &mut self,
        key: impl Fn(&T) -> (f32, [Id; 2]),
        bodies: &BodyStore<impl PredictionVector>,
        most: usize,
    ) {
        let Self {
            items,
            order,
            indices,
        } = self;
        indices.clear();
        indices.reserve(items.len());
        order.extend(items.iter().map(&key).map(|(time, [a, b])| {
            indices.push(u64::from(a.index()) << 32 | u64::from(b.index()));
            [time.to_bits(), indices.len() as u32 - 1]
        }));
        sort_by_time(order, indices);
        if bodies.has_keys() {
            for tied in order.chunk_by_mut(|one, other| one[0] == other[0]) {
                sort_by_key(tied, |&[_, place]| {
                    key(&items[place as usize]).1.map(|id| bodies.rank(id))
                });
            }
        }
        order.truncate(most);
    }

    /// Calls `keeps` on each item in order, and drops the items for which it returns `false`.
    pub(super) fn retain(&mut self, mut keeps: impl FnMut(&T) -> bool) {
        self.order
            .retain(|&[_, place]| keeps(&self.items[place as usize]));
    }
}

/// Sorts by time, and then by the `indices` of each place.
#[inline(never)]
fn sort_by_time(order: &mut [[u32; 2]], indices: &[u64]) {
    let finish = |part: &mut [[u32; 2]]| {
        part.sort_unstable_by_key(|&[time, place]| (time, indices[place as usize]));
    };
    if order.len() < FEWEST_FOR_RADIX {
        return finish(order);
    }
    radsort::sort_by_key(order, |&[time, _]| time);
    let ties = order.chunk_by_mut(|one, other| one[0] == other[0]);
    ties.filter(|tied| tied.len() > 1).for_each(finish);
}
