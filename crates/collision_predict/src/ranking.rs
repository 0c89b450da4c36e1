//! Merges what the threads found into one order that does not depend on who found what.

use bevy_ecs::prelude::*;

#[derive(Default)]
pub(crate) struct Ranking {
    /// The bits of a time, then a position among all the parts.
    keys: Vec<u64>,
}

impl Ranking {
    /// Fills `sorted` with the items of all `parts`, by time and then by the pair's entities.
    pub fn soonest_first<P, T: Copy>(
        &mut self,
        parts: &[P],
        items: impl Fn(&P) -> &[T],
        key: impl Fn(&T) -> (f32, Entity, Entity),
        sorted: &mut Vec<T>,
    ) {
        // Times are never negative, so their bits sort as they do.
        let time = |item: &T| key(item).0.to_bits();
        self.keys.clear();
        for part in parts {
            let positions = self.keys.len() as u64..;
            let keyed = items(part).iter().zip(positions);
            self.keys
                .extend(keyed.map(|(item, position)| u64::from(time(item)) << 32 | position));
        }
        self.keys.sort_unstable();

        sorted.clear();
        sorted.extend(self.keys.iter().map(|&key| {
            let (mut part, mut position) = (0, key as u32 as usize);
            while position >= items(&parts[part]).len() {
                position -= items(&parts[part]).len();
                part += 1;
            }
            items(&parts[part])[position]
        }));
        for tied in sorted.chunk_by_mut(|one, other| time(one) == time(other)) {
            tied.sort_unstable_by_key(|item| {
                let (_, a, b) = key(item);
                u64::from(a.index_u32()) << 32 | u64::from(b.index_u32())
            });
        }
    }
}
