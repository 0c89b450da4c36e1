//! A multiset of horizons, which tells the longest at once however many come and go.

use std::collections::BTreeMap;

/// How many bodies have each horizon. No horizon is negative, so their bits sort as they do.
#[derive(Default)]
pub(crate) struct Tally(BTreeMap<u32, usize>);

impl Tally {
    pub fn add(&mut self, horizon: f32) {
        if horizon > 0.0 {
            *self.0.entry(horizon.to_bits()).or_default() += 1;
        }
    }

    pub fn remove(&mut self, horizon: f32) {
        match self.0.get_mut(&horizon.to_bits()) {
            Some(1) => _ = self.0.remove(&horizon.to_bits()),
            Some(count) => *count -= 1,
            None => {}
        }
    }

    /// Each horizon once, longest first.
    pub fn iter(&self) -> impl Iterator<Item = f32> {
        self.0.keys().rev().map(|&bits| f32::from_bits(bits))
    }
}
