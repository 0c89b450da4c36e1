//! A run of the store's slots that one thread brings up to date.
//!
//! A *row* is one body in the plugin's own storage. Rows need not be in the order of their slots, so each thread goes through all
//! the rows, and skips those that belong to other shards.

use core::ops::Range;

use crate::support::id::Id;

use super::record::BodyRecord;
use crate::geometry::PredictionVector;
use crate::index::{Changes, EscapeCheck};
use crate::support::buffers::{prefetch, prefetch_line};

/// A shard picks out its own rows from this many at a time, without branching.
const BATCH: usize = 512;
/// A record is prefetched this many rows before it is needed, which takes about as long as a cache miss.
const AHEAD: usize = 32;

/// The run of slots that one thread writes. It is aligned so that threads never write to the same cache line.
#[repr(align(128))]
pub struct Shard<'a, V: PredictionVector> {
    /// The slot for each id's index, for the whole store.
    pub(super) slots: &'a [u32],
    /// The shard's first and last slots. The last shard extends to `u32::MAX`, so it also gets the rows that have no slot.
    pub(super) range: [u32; 2],
    pub(super) records: &'a mut [BodyRecord<V>],
    pub(super) seen: &'a mut [bool],
    pub(super) escape_check: EscapeCheck<'a, V>,
    pub(super) changes: Changes,
    /// The bodies that the shard could not write, because they are new or not valid.
    pub(super) unwritten: Vec<Id>,
}

impl<V: PredictionVector> Shard<'_, V> {
    /// Writes those `rows` of plain balls that belong in this shard. `id` gives a row's id, and `read` gives the
    /// record for a row's index.
    #[inline(always)]
    pub fn update<T>(
        &mut self,
        rows: &[T],
        id: impl Fn(&T) -> Id,
        read: impl Fn(usize) -> BodyRecord<V>,
    ) {
        let check = self.escape_check;
        let (slots, [first, last], records) = (self.slots, self.range, &mut *self.records);
        let seen = &mut self.seen[..records.len()];
        let mut take = core::convert::identity(
            #[inline(always)]
            |row: usize, slot: u32, place: Option<(&mut BodyRecord<V>, &mut bool)>| {
                let record = read(row);
                match place.filter(|(old, _)| old.id == record.id) {
                    Some((old, seen)) if old.has_only_moved(&record) => {
                        (old.ball.position, *seen) = (record.ball.position, true);
                        if check.has_escaped(slot as usize, &record.ball) {
                            self.changes.escaped.push(slot);
                        }
                    }
                    Some((old, seen)) if record.is_valid() => {
                        (*old, *seen) = (record, true);
                        self.changes.altered.push(slot);
                    }
                    _ => self.unwritten.push(record.id),
                }
            },
        );
        let mut own = [[0_u32; 2]; BATCH + AHEAD];
        for (batch, start) in rows.chunks(BATCH).zip((0..).step_by(BATCH)) {
            if let Some(run) = run_of(batch.iter().map(&id), slots) {
                let [from, until] = [run.start, run.end]
                    .map(|slot| (slot.saturating_sub(first) as usize).min(records.len()));
                let slot = first + from as u32;
                let row = start + slot.saturating_sub(run.start) as usize;
                for (index, place) in records[from..until]
                    .iter_mut()
                    .zip(&mut seen[from..until])
                    .enumerate()
                {
                    prefetch_line(core::slice::from_ref(&*place.0), AHEAD);
                    take(row + index, slot + index as u32, Some(place));
                }
                continue;
            }
            let mut count = 0;
            for (id, row) in batch.iter().map(&id).zip(start as u32..) {
                let place = slot_of(id, slots).wrapping_sub(first);
                own[count % BATCH] = [row, place];
                count += usize::from(place <= last - first);
            }
            let fetch = |records: &[BodyRecord<V>], [_, place]: [u32; 2]| {
                prefetch(records, place as usize);
                check.prefetch(place.wrapping_add(first));
            };
            own[..AHEAD]
                .iter()
                .for_each(|&coming| fetch(records, coming));
            for (&[row, place], &coming) in own[..count].iter().zip(&own[AHEAD..]) {
                fetch(records, coming);
                let old = records
                    .get_mut(place as usize)
                    .zip(seen.get_mut(place as usize));
                take(row as usize, place.wrapping_add(first), old);
            }
        }
    }
}

/// The slot that was last given to an id with the same index, or `u32::MAX` if there is none.
#[inline(always)]
fn slot_of(id: Id, slots: &[u32]) -> u32 {
    slots.get(id.index() as usize).copied().unwrap_or(u32::MAX)
}

/// The slots of the `ids`, if they are consecutive. The slots of bodies that were spawned together usually are.
#[inline(always)]
fn run_of(ids: impl ExactSizeIterator<Item = Id> + Clone, slots: &[u32]) -> Option<Range<u32>> {
    let first = slot_of(ids.clone().next()?, slots);
    let run = first..first.checked_add(ids.len() as u32)?;
    ids.zip(run.clone())
        .all(|(id, slot)| slot_of(id, slots) == slot)
        .then_some(run)
}
