//! Lets idle bodies stay in the store from tick to tick, so that they cost nothing until they change.

use super::bodies::BodyStore;
use super::kind::{Kind, is_idle};
use super::writer::Writer;
use crate::geometry::PredictionVector;
use crate::index::Filter;
use crate::support::id::Id;

impl<V: PredictionVector> Writer<'_, V> {
    /// Whether the store still has the kept bodies, the surfaces and the exclusions that it was given. It forgets them at a
    /// restore, when its caches are dropped, and when a setting changes that they depend on.
    pub fn remembers(&self) -> bool {
        self.bodies.remembers
    }

    /// Whether a body is kept, or has been written in this tick.
    #[inline]
    pub fn has(&self, id: Id) -> bool {
        self.bodies
            .slot(id)
            .is_some_and(|slot| self.bodies.seen[slot])
    }

    /// Lets a body that has just been written stay until it is [released](Self::release), if it is idle. Returns whether it does.
    #[inline]
    pub fn keep(&mut self, id: Id) -> bool {
        let bodies = &*self.bodies;
        let may_stay = |&slot: &usize| {
            let record = &bodies.records[slot];
            // The craft that a body ignores may change while that body does not.
            let extras = bodies.extras(slot as u32);
            is_idle(record, extras)
                && extras.is_none_or(|extras| extras.rules.ignores.is_none())
                && (!bodies.settings.tracks_steps || bodies.steps.has_settled(slot, record))
                && !(bodies.margin_hosts.contains_key(&id) || bodies.lifts.contains_key(&id))
        };
        let slot = bodies.slot(id).filter(may_stay);
        slot.map(|slot| self.bodies.keep(slot)).is_some()
    }

    /// Like [`link`](Self::link), for a link that stays until its `member` is released.
    pub fn keep_link(&mut self, owner: Id, member: Id, origin: Option<V>) {
        self.bodies
            .linker
            .keep([owner, member], origin.map(V::to_world));
    }

    /// Stops keeping a body, and its link. The body is removed unless it is written again in this tick.
    pub fn release(&mut self, id: Id) {
        self.bodies.linker.release(id);
        if let Some(slot) = self
            .bodies
            .slot(id)
            .filter(|&slot| self.bodies.kinds.is_kept(slot))
        {
            self.bodies.release(slot);
        }
    }
}

impl<V: PredictionVector> BodyStore<V> {
    /// Whether the body in a `slot` is a ball of scenery.
    fn is_still_ball(&self, slot: usize) -> bool {
        !self.kind(slot as u32).has_shape() && self.records[slot].filter.craft == Filter::SCENERY
    }

    fn keep(&mut self, slot: usize) {
        self.kinds.keep(slot);
        self.extras.keep(slot);
        self.newly_kept.push(slot as u32);
        if self.is_still_ball(slot) {
            self.kept_balls += 1;
            if self.parks_balls {
                self.park(slot);
            }
        }
    }

    fn release(&mut self, slot: usize) {
        self.kept_balls -= usize::from(self.is_still_ball(slot));
        self.extras.release(slot);
        self.kinds.release(slot);
        self.seen[slot] = false;
        self.records[slot].invalidate();
    }

    /// Releases every body, and drops the surfaces and the exclusions.
    pub(super) fn forget(&mut self) {
        for slot in 0..self.kinds.is_kept.len() {
            if self.kinds.is_kept(slot) {
                self.release(slot);
            }
        }
        self.linker.release_all();
        (self.surfaces, self.exclusions, self.remembers) = Default::default();
    }

    /// The slots of the balls of scenery that are kept.
    pub(crate) fn still_balls(&self) -> impl Iterator<Item = usize> {
        (0..self.kinds.is_kept.len())
            .filter(|&slot| self.kinds.is_kept(slot) && self.is_still_ball(slot))
    }

    /// How many those are, and whether they are parked.
    pub(crate) fn parking(&self) -> (usize, bool) {
        (self.kept_balls, self.parks_balls)
    }

    /// Chooses whether those balls are *parked*, which moves them from the search of straight bodies to the tree of scenery.
    pub(crate) fn park_balls(&mut self, parks: bool) {
        if core::mem::replace(&mut self.parks_balls, parks) != parks {
            self.still_balls()
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|slot| self.park(slot));
        }
    }

    fn park(&mut self, slot: usize) {
        let kind = match self.parks_balls {
            true => Kind::FixedBall,
            false => Kind::of(&self.records[slot], self.extras(slot as u32), None),
        };
        self.kinds.change(slot, kind);
        self.changes.altered.push(slot as u32);
        self.fixed_changes.push(slot as u32);
    }
}
