//! The pairs that a physics engine rules out, beyond what layers can say.

use std::sync::Arc;

use crate::index::Filter;
use crate::support::id::{Id, IdMap, IdMapper};

/// A physics engine's rules for which colliders one collider may meet.
#[derive(Clone, Debug, PartialEq)]
pub struct Exclusion {
    /// The collider's rigid body. Colliders of one rigid body never pair.
    pub body: Option<Id>,
    /// The rigid bodies that it never pairs with, such as those across a joint.
    pub joined: Vec<Id>,
    /// A bit for its own kind of rigid body.
    pub kind: u8,
    /// The bits of the kinds that it does not ask to meet. Two colliders pair if either asks to meet the other's kind.
    pub unmet_kinds: u8,
    /// Its true memberships and filters, if it pairs with another such collider when either admits the other. Its layers are then wider.
    pub either_way: Option<[u32; 2]>,
}

/// The exclusion of each collider that has one. Clones share their data.
#[derive(Clone, Default)]
pub struct Exclusions(Arc<IdMap<Exclusion>>);

impl Exclusion {
    pub(crate) fn map_ids(&mut self, map: IdMapper) {
        self.body
            .iter_mut()
            .chain(&mut self.joined)
            .for_each(|id| *id = map(*id));
    }
}

impl Exclusions {
    /// Sets or removes the exclusion of a `collider`.
    pub fn set(&mut self, collider: Id, exclusion: Option<Exclusion>) {
        let all = Arc::make_mut(&mut self.0);
        _ = match exclusion {
            Some(exclusion) => all.insert(collider, exclusion),
            None => all.remove(&collider),
        };
    }

    /// Whether no collider has an exclusion.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The exclusion of one `collider`.
    pub fn get(&self, collider: Id) -> Option<&Exclusion> {
        self.0.get(&collider)
    }

    /// Whether the engine lets two colliders pass through each other unnoticed. Each comes with the `Filter` that has admitted the other.
    #[inline]
    pub(crate) fn rules_out(&self, pair: [(Id, Filter); 2]) -> bool {
        if self.is_empty() {
            return false;
        }
        let [a, b] = pair.map(|(id, _)| self.get(id));
        let are_apart = a.zip(b).is_some_and(|(a, b)| {
            b.body
                .is_some_and(|body| a.body == Some(body) || a.joined.contains(&body))
                || (a.unmet_kinds & b.kind != 0 && b.unmet_kinds & a.kind != 0)
        });
        if are_apart || [a, b].iter().flatten().all(|own| own.either_way.is_none()) {
            return are_apart;
        }
        // The bridge adds only the last bit to the true groups, so a filter that has any other is the game's own.
        let groups = [(a, pair[0].1), (b, pair[1].1)].map(|(own, filter)| {
            own?.either_way.filter(|[memberships, filters]| {
                (filter.memberships & !memberships | filter.filters & !filters) << 1 == 0
            })
        });
        let [ours, theirs] = [0, 1]
            .map(|side| groups[side].unwrap_or([pair[side].1.memberships, pair[side].1.filters]));
        let admissions =
            usize::from(ours[0] & theirs[1] != 0) + usize::from(theirs[0] & ours[1] != 0);
        admissions
            < if groups.iter().all(Option::is_some) {
                1
            } else {
                2
            }
    }

    pub(super) fn map_ids(&mut self, map: IdMapper) {
        let mapped = self.0.iter().map(|(&collider, exclusion)| {
            let mut exclusion = exclusion.clone();
            exclusion.map_ids(map);
            (map(collider), exclusion)
        });
        self.0 = Arc::new(mapped.collect());
    }
}
