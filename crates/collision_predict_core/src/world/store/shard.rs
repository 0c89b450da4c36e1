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
/// One row in this many is checked for being in its place, which makes 8 in a batch. A batch that passes has few rows out of place.
const SAMPLE_STRIDE: usize = 65;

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
    /// The bodies that the shard could not write, because they are new, out of place or not valid.
    pub(super) unwritten: Vec<Id>,
}

impl<V: PredictionVector> Shard<'_, V> {
    /// Writes those `rows` of plain balls that belong in this shard. `id` gives a row's id. `reader` takes a range of rows, and returns a
    /// function that gives the record for an index into that range. Columns that are cut to the range need no checks of their bounds.
    #[inline(always)]
    pub fn update<T, R: Fn(usize) -> BodyRecord<V>>(
        &mut self,
        rows: &[T],
        id: impl Fn(&T) -> Id,
        reader: impl Fn(Range<usize>) -> R,
    ) {
        let ([first, last], check) = (self.range, self.escape_check);
        // The rows that are left for `write`, each with its place in the shard.
        let mut left = [[0_u32; 2]; BATCH + AHEAD];
        for (batch, start) in rows.chunks(BATCH).zip((0..).step_by(BATCH)) {
            let mut count = 0;
            if let Some(run) = likely_run(batch.len(), |row| slot_of(id(&batch[row]), self.slots)) {
                let [from, until] = [run.start, run.end]
                    .map(|slot| (slot.saturating_sub(first) as usize).min(self.records.len()));
                let slot = first + from as u32;
                let row = (slot.saturating_sub(run.start) as usize).min(batch.len());
                self.write_run(from..until, start + row, &reader, |index| {
                    left[count] = [row + index, from + index].map(|it| it as u32);
                    count += 1;
                });
            } else {
                for (id, row) in batch.iter().map(&id).zip(0..) {
                    let place = slot_of(id, self.slots).wrapping_sub(first);
                    left[count % BATCH] = [row, place];
                    count += usize::from(place <= last - first);
                }
            }
            let fetch = |records: &[BodyRecord<V>], [_, place]: [u32; 2]| {
                prefetch(records, place as usize);
                check.prefetch(place.wrapping_add(first));
            };
            left[..AHEAD.min(count)]
                .iter()
                .for_each(|&coming| fetch(self.records, coming));
            let read = reader(start..start + batch.len());
            for (&[row, place], &coming) in left[..count].iter().zip(&left[AHEAD..]) {
                fetch(self.records, coming);
                self.write(place, &read(row as usize));
            }
        }
    }

    /// The quickest path, for rows from `first_row` on that are likely to be in these consecutive `places`. It writes the bodies that
    /// are in those places, are valid and have not escaped. It calls `leave` with the index of each other row.
    #[inline(always)]
    fn write_run<R: Fn(usize) -> BodyRecord<V>>(
        &mut self,
        places: Range<usize>,
        first_row: usize,
        reader: &impl Fn(Range<usize>) -> R,
        mut leave: impl FnMut(usize),
    ) {
        let (first_slot, escape_check) = (self.range[0] as usize + places.start, self.escape_check);
        let (records, seen) = (&mut self.records[places.clone()], &mut self.seen[places]);
        let mut done = 0;
        while done < records.len() {
            let start = done;
            done += update_while(&mut records[done..], first_row + done, reader, |len| {
                let check = escape_check.of_run(first_slot + start, len);
                move |index, old: &mut BodyRecord<V>, new: BodyRecord<V>| {
                    let has_only_moved =
                        old.equals_but_for_position(&new) && check(index, &new.ball);
                    has_only_moved.then(|| old.ball.position = new.ball.position)
                }
            });
            let moved = done;
            done += update_while(&mut records[done..], first_row + done, reader, |_| {
                |_, old: &mut BodyRecord<V>, new: BodyRecord<V>| {
                    (!old.equals_but_for_position(&new) && new.is_valid()).then(|| *old = new)
                }
            });
            self.changes
                .altered
                .extend((first_slot + moved) as u32..(first_slot + done) as u32);
            seen[start..done].fill(true);
            if done == start {
                leave(done);
                done += 1;
            }
        }
    }

    /// Writes any valid `record` whose body is at this `place` in the shard.
    #[inline(always)]
    fn write(&mut self, place: u32, record: &BodyRecord<V>) {
        let slot = place.wrapping_add(self.range[0]);
        match self
            .records
            .get_mut(place as usize)
            .filter(|old| old.id == record.id)
        {
            Some(old) if old.has_only_moved(record) => {
                old.ball.position = record.ball.position;
                if self.escape_check.has_escaped(slot as usize, &record.ball) {
                    self.changes.escaped.push(slot);
                }
            }
            Some(old) if record.is_valid() => {
                *old = *record;
                self.changes.altered.push(slot);
            }
            _ => return self.unwritten.push(record.id),
        }
        self.seen[place as usize] = true;
    }
}

/// Updates each of the `records` from its row, until one is another body's or the update declines it. Returns how many it has updated.
/// `updater` makes the update from the number of records.
///
/// This is the hottest loop of a steady tick. It does one thing, and is not inlined, so that all that it needs stays in registers.
#[inline(never)]
fn update_while<
    V: PredictionVector,
    R: Fn(usize) -> BodyRecord<V>,
    U: Fn(usize, &mut BodyRecord<V>, BodyRecord<V>) -> Option<()>,
>(
    records: &mut [BodyRecord<V>],
    first_row: usize,
    reader: &impl Fn(Range<usize>) -> R,
    updater: impl FnOnce(usize) -> U,
) -> usize {
    let len = records.len();
    let (read, update) = (reader(first_row..first_row + len), updater(len));
    for index in 0..len {
        prefetch_line(records, index + AHEAD);
        let (old, new) = (&mut records[index], read(index));
        if old.id != new.id || update(index, old, new).is_none() {
            return index;
        }
    }
    len
}

/// The slot that was last given to an id with the same index, or `u32::MAX` if there is none.
#[inline(always)]
fn slot_of(id: Id, slots: &[u32]) -> u32 {
    slots.get(id.index() as usize).copied().unwrap_or(u32::MAX)
}

/// The slots of a batch of this many `rows`, if a sample of them are consecutive. The slots of bodies that were spawned together
/// usually are. A row that turns out to be elsewhere is left unwritten.
#[inline(always)]
fn likely_run(rows: usize, slot_of: impl Fn(usize) -> u32) -> Option<Range<u32>> {
    let first = slot_of(0);
    let run = first..first.checked_add(rows as u32)?;
    (0..rows)
        .rev()
        .step_by(SAMPLE_STRIDE)
        .all(|row| slot_of(row) == first + row as u32)
        .then_some(run)
}
