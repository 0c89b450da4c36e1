//! The lifetimes of plain balls. A shot that only expires is common, and this table lets it do without [`Extras`](super::Extras).

use crate::support::id::Id;

/// The seconds after which each plain ball is gone. They are set again on each tick.
#[derive(Default)]
pub(crate) struct Lifetimes {
    /// Each lifetime, by the index of its ball's id. All other entries are infinite.
    seconds: Vec<f32>,
    /// The indices that have been set on this tick. A game may have far more entities than shots, so only these are reset.
    set: Vec<u32>,
}

impl Lifetimes {
    pub(super) fn clear(&mut self) {
        self.set.shrink_to(2 * self.set.len());
        for index in self.set.drain(..) {
            if let Some(own) = self.seconds.get_mut(index as usize) {
                *own = f32::INFINITY;
            }
        }
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.set.is_empty()
    }

    /// Sets some `lifetimes`. The store has no body whose id has an index of `indices` or more, so those are left out.
    #[inline(always)]
    pub(super) fn extend(&mut self, indices: usize, lifetimes: impl Iterator<Item = (Id, f32)>) {
        self.seconds.resize(indices, f32::INFINITY);
        let table = &mut self.seconds[..];
        self.set.extend(lifetimes.map(|(id, seconds)| {
            if let Some(own) = table.get_mut(id.index() as usize) {
                *own = seconds;
            }
            id.index()
        }));
    }

    /// The lifetime of a plain ball, which is infinite if it has none.
    #[inline(always)]
    pub fn of(&self, id: Id) -> f32 {
        self.seconds
            .get(id.index() as usize)
            .copied()
            .unwrap_or(f32::INFINITY)
    }
}
