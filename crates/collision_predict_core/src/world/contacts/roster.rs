//! One tick's lists of the journeys that hold, and of those that are stale.
//!
//! A kept journey is scattered in memory. So it is read once a tick, and what the later stages need of it is copied here.

use std::sync::Arc;

use super::kept::Kept;
use crate::geometry::PredictionVector;
use crate::support::id::{Id, IdMap};
use crate::world::search::Swath;
use crate::world::store::{BodyStore, Journey};

/// A set of ids.
pub(super) type Ids = IdMap<()>;

/// The bodies that have been given their paths. Each entry starts with a body's slot.
#[derive(Default)]
pub(super) struct Roster<V: PredictionVector> {
    pub swaths: Vec<(u32, Swath)>,
    pub links: Vec<(u32, Id)>,
    pub partners: Vec<(u32, Id)>,
    /// The last journey that was given, and what is left of it. The bodies of one craft tend to come one after another.
    last: Option<[Arc<Journey<V>>; 2]>,
}

impl<V: PredictionVector> Roster<V> {
    /// Gives the body in a `slot` what is left of its `kept` journey at this `time`, and lists it.
    pub fn enter(&mut self, bodies: &mut BodyStore<V>, slot: u32, kept: &Kept<V>, time: f64) {
        let (age, horizon) = (time - kept.sighting.time, bodies.longest_horizon());
        let Some(((whole, origin), extras)) = kept.sighting.journey().zip(bodies.extras(slot))
        else {
            return;
        };
        self.last.take_if(|last| !Arc::ptr_eq(&last[0], whole));
        let moved = extras.course.origin.widen() - origin.widen();
        let [_, rest] = self
            .last
            .get_or_insert_with(|| [whole.clone(), Arc::new(whole.after(age, moved, horizon))]);
        bodies.set_journey(slot, rest.clone());
        self.swaths.push((slot, kept.swath.after(age)));
        self.links.extend(kept.links.iter().map(|&id| (slot, id)));
        self.partners
            .extend(kept.partners.iter().map(|&id| (slot, id)));
    }

    /// Takes the `stale` bodies off the lists.
    pub fn strike(&mut self, stale: &Stale) {
        self.swaths.retain(|entry| !stale.contains(entry.0));
        self.links.retain(|entry| !stale.contains(entry.0));
        self.partners.retain(|entry| !stale.contains(entry.0));
    }
}

/// The bodies that must be followed anew.
#[derive(Default)]
pub(super) struct Stale {
    pub slots: Vec<u32>,
    /// Whether each slot is among those.
    flags: Vec<bool>,
    /// Their ids, and those of all the other bodies that have changed or gone.
    pub changed: Ids,
}

impl Stale {
    pub fn contains(&self, slot: u32) -> bool {
        self.flags.get(slot as usize) == Some(&true)
    }

    pub fn insert<V: PredictionVector>(&mut self, bodies: &BodyStore<V>, slot: u32) {
        self.flags.resize(bodies.records().len(), false);
        if !core::mem::replace(&mut self.flags[slot as usize], true) {
            self.slots.push(slot);
            self.changed.insert(bodies.records()[slot as usize].id, ());
        }
    }
}
