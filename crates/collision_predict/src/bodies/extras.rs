//! What few bodies have, kept in a side table so that the others do not pay for it.

use std::sync::OnceLock;

use bevy_ecs::{
    entity::{EntityMapper, MapEntities},
    prelude::*,
};

use crate::geometry::PredictionVector;
use crate::motion::{Course, Path, Spin};

/// What cannot happen to a body.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Rules {
    pub expires_in: Option<f32>,
    /// A craft, or an entity that stands for scenery.
    pub ignores: Option<Entity>,
    pub stops_at_impact: bool,
    pub stops_nothing: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Extras<V: PredictionVector> {
    pub is_curved: bool,
    /// `None` if its course alone gives its path at once. That is quicker than to fetch one.
    pub path: Option<Box<Path<V::Wide>>>,
    /// The path once it has been integrated, if it must be. Most never are, while the cache holds them.
    pub(super) orbit: OnceLock<Box<Path<V::Wide>>>,
    pub rules: Rules,
    /// That of its craft.
    pub course: Course<V>,
}

impl<V: PredictionVector> Extras<V> {
    /// For a body that goes round its craft's origin on `spin`. `drive` gives that origin's path.
    #[inline(always)]
    pub fn new(
        course: Course<V>,
        spin: Spin,
        rules: Rules,
        is_straight: bool,
        drive: impl FnOnce(&Course<V>) -> Path<V::Wide>,
    ) -> Self {
        let is_curved = !(is_straight && spin.is_still());
        let is_plain = course.plan.is_none() && spin.is_still();
        Self {
            path: (!is_plain).then(|| Box::new(drive(&course).with_spin(spin))),
            ..Self::plain(course, rules, is_curved)
        }
    }

    /// For a body with no plan and no spin.
    #[inline(always)]
    fn plain(course: Course<V>, rules: Rules, is_curved: bool) -> Self {
        Self {
            is_curved,
            path: None,
            orbit: OnceLock::new(),
            rules,
            course,
        }
    }

    /// Becomes [`plain`](Self::plain) in place. To assign a whole one takes three copies through the stack.
    #[inline(always)]
    pub(super) fn set_plain(&mut self, course: Course<V>, rules: Rules, is_curved: bool) {
        self.path = None;
        self.orbit.take();
        self.course = course;
        (self.rules, self.is_curved) = (rules, is_curved);
    }

    /// For a body on just this `path`, or with none for one that flies straight.
    pub fn on_path(course: Course<V>, path: Option<Path<V::Wide>>, rules: Rules) -> Self {
        let is_curved = path.is_some();
        Self {
            path: path.map(Box::new),
            ..Self::plain(course, rules, is_curved)
        }
    }

    /// The same spin and rules, on a craft that flies straight at a `velocity`.
    #[inline]
    pub fn flying(&self, velocity: V) -> Self {
        let spin = self
            .path
            .as_ref()
            .map(|path| &path.spin)
            .filter(|spin| !spin.is_still());
        let path = spin.map(|spin| Path::straight(velocity.widen()).with_spin(spin.clone()));
        Self::on_path(
            Course::straight(self.course.craft, self.course.origin, velocity),
            path,
            self.rules,
        )
    }

    /// The same spin, rules and forces, on a craft that sets out at a `velocity`.
    pub fn coasting(&self, velocity: V) -> Self {
        let (course, spin) = (
            self.course.redirected(velocity),
            self.path.as_ref().map(|path| path.spin.clone()),
        );
        Self::new(
            course,
            spin.unwrap_or_default(),
            self.rules,
            false,
            |course| course.path(0.0),
        )
    }

    /// The velocity of the body's centre now.
    #[inline(always)]
    pub fn velocity(&self) -> V {
        match &self.path {
            Some(path) if self.course.plan.is_some() => V::narrow(path.state(0.0).velocity),
            Some(path) if !path.spin.is_still() => {
                self.course.velocity + V::narrow(path.spin.state(0.0).velocity)
            }
            _ => self.course.velocity,
        }
    }
}

/// The extras of one tick, by slot.
#[derive(Clone, Default)]
pub(super) struct ExtrasTable<V: PredictionVector> {
    /// While they are read, those from `len` on are the last tick's. Replacing them spares a pass to drop them.
    list: Vec<Extras<V>>,
    pub len: usize,
    /// One more than the index in the list, or zero. Empty if the list is.
    pub indices: Vec<u32>,
    /// Empty if none is.
    pub is_curved: Vec<bool>,
    pub curved: usize,
    /// How many of the paths are integrated.
    pub attracted: usize,
    pub has_stoppers: bool,
}

impl<V: PredictionVector> ExtrasTable<V> {
    pub fn begin(&mut self) {
        self.len = 0;
        self.indices.clear();
        self.is_curved.clear();
        (self.curved, self.attracted, self.has_stoppers) = (0, 0, false);
    }

    /// `slots` is how many there are, and `may_pair` tells whether the body is on any layer. `write` gets some other body's extras to write over.
    #[inline(always)]
    pub fn insert(
        &mut self,
        slot: usize,
        slots: usize,
        may_pair: bool,
        write: impl FnOnce(&mut Extras<V>),
    ) {
        if self.len == self.list.len() || self.indices.len() < slots {
            self.grow(slots);
        }
        let extras = &mut self.list[self.len];
        write(extras);
        if extras.is_curved {
            if self.is_curved.len() < slots {
                self.is_curved.resize(slots, false);
            }
            self.is_curved[slot] = true;
            self.curved += 1;
            self.attracted += usize::from(extras.course.is_attracted && may_pair);
        }
        self.has_stoppers |= extras.rules.stops_at_impact;
        self.len += 1;
        self.indices[slot] = self.len as u32;
    }

    /// Makes room for one more.
    #[cold]
    fn grow(&mut self, slots: usize) {
        self.indices.resize(slots, 0);
        if self.len == self.list.len() {
            let course = Course::straight(Entity::PLACEHOLDER, V::default(), V::default());
            (self.list).push(Extras::plain(course, Rules::default(), false));
        }
    }

    pub fn finish(&mut self) {
        self.list.truncate(self.len);
        self.list.shrink_to(2 * self.len);
    }

    #[inline(always)]
    pub fn get(&self, slot: u32) -> Option<&Extras<V>> {
        let index = self.indices.get(slot as usize)?.checked_sub(1)?;
        Some(&self.list[index as usize])
    }

    #[inline(always)]
    pub fn is_curved(&self, slot: u32) -> bool {
        self.is_curved.get(slot as usize) == Some(&true)
    }
}

impl<V: PredictionVector> MapEntities for ExtrasTable<V> {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        for extras in &mut self.list {
            extras.course.craft.map_entities(mapper);
            extras.rules.ignores.map_entities(mapper);
        }
    }
}
