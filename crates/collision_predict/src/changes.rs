//! Finds the entities of a query that have changed, at a cost of a nanosecond or so for each that has not.
//!
//! Bevy's `Changed` filter goes row by row, and does not see an entity lose a component. Here the change ticks are read a whole
//! column at a time, and each table's entities are compared with those that it had.

use bevy_ecs::{
    change_detection::Tick,
    entity::Entities,
    entity_disabling::Disabled,
    prelude::*,
    query::{ArchetypeFilter, ContiguousQueryData, ReadOnlyQueryData},
    system::{SystemChangeTick, SystemParam},
};

/// Changes are sought in chunks of this many rows, with SIMD instructions.
const CHUNK_ROWS: usize = 256;

/// Some components whose changes matter: an `Option<Ref<T>>`, or a tuple of those.
pub trait Columns: ReadOnlyQueryData + ContiguousQueryData + 'static {
    /// Adds the change ticks of each component that a `table` has.
    fn add_ticks<'w>(table: Self::Contiguous<'w, '_>, ticks: &mut Vec<&'w [Tick]>);
}

impl<T: Component> Columns for Option<Ref<'static, T>> {
    fn add_ticks<'w>(table: Self::Contiguous<'w, '_>, ticks: &mut Vec<&'w [Tick]>) {
        ticks.extend(table.map(|column| column.changed_ticks_slice()));
    }
}

impl<A: Columns, B: Columns> Columns for (A, B) {
    fn add_ticks<'w>((first, rest): Self::Contiguous<'w, '_>, ticks: &mut Vec<&'w [Tick]>) {
        A::add_ticks(first, ticks);
        B::add_ticks(rest, ticks);
    }
}

/// The [`Columns`] of some types of component.
#[doc(hidden)]
#[macro_export]
macro_rules! columns {
    ($only:ty $(,)?) => { Option<Ref<'static, $only>> };
    ($first:ty, $($rest:ty),+ $(,)?) => { (Option<Ref<'static, $first>>, columns![$($rest),+]) };
}

/// Lets a scanned query see disabled entities too. Bevy's `Allow` is not among the filters that can read whole tables.
pub type AllowDisabled = Or<(With<Disabled>, Without<Disabled>)>;

/// What has happened to the entities of a query since it was last scanned.
#[derive(Default)]
pub struct Changes {
    /// The entities that have changed or left their rows. They may no longer match the query, or exist.
    pub outdated: Vec<Entity>,
    /// The entities that have changed or are new to their rows. They all match the query.
    pub fresh: Vec<Entity>,
}

/// Scans one query for [`Changes`], which must be done on each run of its system.
#[derive(SystemParam)]
pub struct ChangeScan<'w, 's> {
    entities: &'w Entities,
    ticks: SystemChangeTick,
    /// The entities that each table had, by the table's id.
    known: Local<'s, Vec<Vec<Entity>>>,
}

impl ChangeScan<'_, '_> {
    /// Makes every entity fresh at the next scan.
    pub fn forget(&mut self) {
        self.known.clear();
    }

    /// What has happened to the entities of a `query`.
    pub fn scan<C: Columns, F: ArchetypeFilter>(
        &mut self,
        query: &Query<(Entity, C), F>,
    ) -> Changes {
        let (mut changes, mut is_listed, mut ticks) = (Changes::default(), Vec::new(), Vec::new());
        match query.contiguous_iter() {
            Ok(tables) => {
                for (entities, columns) in tables {
                    ticks.clear();
                    C::add_ticks(columns, &mut ticks);
                    is_listed.extend(self.compare(entities, &ticks, &mut changes));
                }
            }
            // Whole tables cannot be read if the game has a disabling component with sparse-set storage, so all count as changed.
            Err(_) => {
                changes.fresh.extend(query.iter().map(|row| row.0));
                changes.outdated =
                    core::mem::replace(&mut *self.known, vec![changes.fresh.clone()]).concat();
                return changes;
            }
        }
        is_listed.sort_unstable();
        for (table, old) in self.known.iter_mut().enumerate() {
            if !old.is_empty() && is_listed.binary_search(&table).is_err() {
                changes.outdated.extend(core::mem::take(old));
            }
        }
        changes
    }

    /// Compares the `entities` of one table with those that it had, and returns the table's id.
    fn compare(
        &mut self,
        entities: &[Entity],
        ticks: &[&[Tick]],
        changes: &mut Changes,
    ) -> Option<usize> {
        let table = self
            .entities
            .get_spawned(*entities.first()?)
            .ok()?
            .table_id
            .as_usize();
        let tables = self.known.len().max(table + 1);
        self.known.resize_with(tables, Vec::new);
        let old = &mut self.known[table];
        changes
            .outdated
            .extend(old.drain(entities.len().min(old.len())..));

        // This is `Tick::is_newer_than` without its clamp, which slows the SIMD form. Bevy keeps ticks from wrapping.
        let (this_run, last_run) = (self.ticks.this_run().get(), self.ticks.last_run().get());
        let idle = this_run.wrapping_sub(last_run);
        let is_new = |tick: &Tick| this_run.wrapping_sub(tick.get()) < idle;
        let chunks = old.chunks_mut(CHUNK_ROWS).zip(entities.chunks(CHUNK_ROWS));
        for (first, (before, now)) in (0..).step_by(CHUNK_ROWS).zip(chunks) {
            let rows = first..first + before.len();
            // The compiler vectorizes a fold, but not a search that stops early.
            let moved = before.iter().zip(now).fold(0, |bits, (before, now)| {
                bits | (before.to_bits() ^ now.to_bits())
            });
            // The sign bit is set for a new tick, unless the system has been idle for half the range of ticks.
            let sign = |tick: &Tick| last_run.wrapping_sub(tick.get()) as i32;
            let has_news = |column: &&[Tick]| {
                column[rows.clone()]
                    .iter()
                    .fold(0, |any, tick| any | sign(tick))
                    < 0
            };
            if moved == 0 && idle <= i32::MAX as u32 && !ticks.iter().any(has_news) {
                continue;
            }
            for (row, (before, &now)) in rows.zip(before.iter_mut().zip(now)) {
                if *before != now || ticks.iter().any(|column| is_new(&column[row])) {
                    changes.outdated.push(core::mem::replace(before, now));
                    changes.fresh.push(now);
                }
            }
        }
        changes.fresh.extend(&entities[old.len()..]);
        old.extend(&entities[old.len()..]);
        old.shrink_to(4 * old.len());
        Some(table)
    }
}
pub use columns;
