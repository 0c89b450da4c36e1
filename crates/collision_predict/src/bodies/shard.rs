//! A run of the store's slots that one thread brings up to date.
//!
//! Rows and slots need not be in one order. So each thread goes through all the rows, and passes over those of other shards.

use core::ops::Range;

use bevy_ecs::entity::Entity;

use super::record::BodyRecord;
use crate::broad_phase::{Changes, EscapeCheck};
use crate::buffers::{prefetch, prefetch_line};
use crate::geometry::PredictionVector;

/// Its own rows are picked out this many at a time, with no branch.
const BATCH: usize = 512;
/// A record is fetched this many rows before it is needed, which is about as long as memory takes.
const AHEAD: usize = 32;

/// Aligned so that threads never write to the same cache line.
#[repr(align(128))]
pub(super) struct Shard<'a, V: PredictionVector> {
    /// By entity index, for the whole store.
    pub slots: &'a [u32],
    /// Its first and last slots. The last shard goes on to those that stand for no slot.
    pub range: [u32; 2],
    pub records: &'a mut [BodyRecord<V>],
    pub seen: &'a mut [bool],
    pub changes: Changes,
    /// Those that are new or not valid.
    pub left: Vec<Entity>,
}

impl<V: PredictionVector> Shard<'_, V> {
    /// Sets those of `entities` that are its own. `read` gives the record of a row, and its radius before any scale.
    #[inline(always)]
    pub fn update(
        &mut self,
        entities: &[Entity],
        check: EscapeCheck<V>,
        read: impl Fn(usize) -> (BodyRecord<V>, f32),
    ) {
        let (slots, [first, last], records) = (self.slots, self.range, &mut *self.records);
        let seen = &mut self.seen[..records.len()];
        let mut take = core::convert::identity(
            #[inline(always)]
            |row: usize, slot: u32, place: Option<(&mut BodyRecord<V>, &mut bool)>| {
                let (record, radius) = read(row);
                match place.filter(|(old, _)| old.entity == record.entity) {
                    Some((old, seen)) if old.has_only_moved(&record, radius) => {
                        (old.ball.position, *seen) = (record.ball.position, true);
                        if check.has_escaped(slot as usize, &record.ball) {
                            self.changes.escaped.push(slot);
                        }
                    }
                    Some((old, seen)) if record.is_valid(radius) => {
                        (*old, *seen) = (record, true);
                        self.changes.altered.push(slot);
                    }
                    _ => self.left.push(record.entity),
                }
            },
        );
        let mut own = [[0_u32; 2]; BATCH + AHEAD];
        for (batch, start) in entities.chunks(BATCH).zip((0..).step_by(BATCH)) {
            if let Some(run) = run_of(batch, slots) {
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
            for (entity, row) in batch.iter().zip(start as u32..) {
                let place = slot_of(entity, slots).wrapping_sub(first);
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

/// The slot that was last given to an entity of this index, or else one that no store has.
#[inline(always)]
fn slot_of(entity: &Entity, slots: &[u32]) -> u32 {
    slots
        .get(entity.index_u32() as usize)
        .copied()
        .unwrap_or(u32::MAX)
}

/// The slots of `entities`, if they follow one another, as those of bodies that were spawned together do.
fn run_of(entities: &[Entity], slots: &[u32]) -> Option<Range<u32>> {
    let first = slot_of(entities.first()?, slots);
    let run = first..first.checked_add(entities.len() as u32)?;
    let mut pairs = entities.iter().zip(run.clone());
    pairs
        .all(|(entity, slot)| slot_of(entity, slots) == slot)
        .then_some(run)
}
