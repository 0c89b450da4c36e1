//! A run of the store's slots that one thread brings up to date.
//!
//! Rows and slots are in no common order. So each thread goes through all the rows, and passes over those of other shards.

use bevy_ecs::entity::Entity;

use super::record::BodyRecord;
use crate::broad_phase::{Changes, EscapeCheck};
use crate::buffers::prefetch;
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
        let mut own = [[0_u32; 2]; BATCH + AHEAD];
        for (batch, start) in entities.chunks(BATCH).zip((0..).step_by(BATCH)) {
            let mut count = 0;
            for (entity, row) in batch.iter().zip(start..) {
                let slot = slots.get(entity.index_u32() as usize).copied();
                let place = slot.unwrap_or(u32::MAX).wrapping_sub(first);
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
                let ((record, radius), slot) = (read(row as usize), place.wrapping_add(first));
                match records
                    .get_mut(place as usize)
                    .filter(|old| old.entity == record.entity)
                {
                    Some(old) if old.has_only_moved(&record, radius) => {
                        (old.ball.position, seen[place as usize]) = (record.ball.position, true);
                        if check.has_escaped(slot as usize, &record.ball) {
                            self.changes.escaped.push(slot);
                        }
                    }
                    Some(old) if record.is_valid(radius) => {
                        (*old, seen[place as usize]) = (record, true);
                        self.changes.altered.push(slot);
                    }
                    _ => self.left.push(record.entity),
                }
            }
        }
    }
}
