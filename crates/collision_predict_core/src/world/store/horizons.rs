//! The longest horizon among the bodies. It is found on first use, and then carried from tick to tick, so that a single question does
//! not have to look at every body.

use std::sync::OnceLock;

use super::record::BodyRecord;
use crate::geometry::PredictionVector;

/// A horizon, and the slot of the first body that was found to have it.
type Holder = (f32, u32);

/// The holder of the longest finite horizon, and a holder of an infinite one. Either is `None` if no body has such a horizon.
#[derive(Default)]
pub(super) struct Horizons(OnceLock<[Option<Holder>; 2]>);

impl Horizons {
    /// The longest finite horizon among the `records`, and whether any is infinite.
    #[inline]
    pub fn get<V: PredictionVector>(&self, records: &[BodyRecord<V>]) -> (f32, bool) {
        let [finite, infinite] = self
            .0
            .get_or_init(|| longest([None; 2], records, 0..records.len() as u32));
        (
            finite.map_or(0.0, |(horizon, _)| horizon),
            infinite.is_some(),
        )
    }

    /// Takes in the `altered` slots of a tick. If that would be slow, or if a holder has changed, it waits for the next use instead.
    pub fn update<V: PredictionVector>(&mut self, records: &[BodyRecord<V>], altered: &[u32]) {
        let is_held = |&(horizon, slot): &Holder| records[slot as usize].horizon == horizon;
        if let Some(holders) = self.0.take()
            && 2 * altered.len() < records.len()
            && holders.iter().flatten().all(is_held)
        {
            self.0 = longest(holders, records, altered.iter().copied()).into();
        }
    }
}

/// The holders among the `known` ones and the records in some `slots`.
fn longest<V: PredictionVector>(
    known: [Option<Holder>; 2],
    records: &[BodyRecord<V>],
    slots: impl Iterator<Item = u32>,
) -> [Option<Holder>; 2] {
    let [mut finite, mut infinite] = known;
    // Nearly every horizon is no longer than one that has been seen, which one comparison tells.
    let mut least = finite.map_or(0.0, |(horizon, _)| horizon);
    for slot in slots {
        let horizon = records[slot as usize].horizon;
        if horizon > least {
            let holder = (horizon, slot);
            match horizon.is_finite() {
                true => (finite, least) = (Some(holder), horizon),
                false => infinite = infinite.or(Some(holder)),
            }
        }
    }
    [finite, infinite]
}
