//! The curves, spins and rules that only some bodies have. They are kept in a side table so that plain bodies do not pay for them.

use std::sync::{Arc, OnceLock};

use bevy_math::DVec3;

use super::journey::Journey;
use crate::geometry::PredictionVector;
use crate::motion::{Course, Path, Spin, State};
use crate::support::id::{Id, IdMapper};

/// The rules that end a body's flight, or keep it from some pairs.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rules {
    /// The seconds after which the body is gone.
    pub expires_in: Option<f32>,
    /// The craft, or the ancestor of scenery, that it never pairs with.
    pub ignores: Option<Id>,
    /// Whether its craft is gone after its first impact.
    pub stops_at_impact: bool,
    /// Whether an impact with it stops no craft.
    pub stops_nothing: bool,
    /// Whether it turns only the crafts that land on its top.
    pub is_one_way: bool,
    /// Whether each contact that it begins is reported.
    pub reports_impacts: bool,
    /// Whether it rests in a physics engine. It then pairs with no solid body that it may be resting on.
    pub is_resting: bool,
}

impl Rules {
    /// The rules of a plain ball that is gone after some `seconds`, which may be infinite.
    #[inline(always)]
    pub(super) fn expiring_in(seconds: f32) -> Self {
        Self {
            expires_in: (seconds < f32::INFINITY).then_some(seconds),
            ..Self::default()
        }
    }
}

/// A body's curve, its turning and its rules.
#[derive(Clone, Debug)]
pub struct Extras<V: PredictionVector> {
    /// Whether its centre is on a curve.
    pub(crate) is_curved: bool,
    /// The path of the body's centre. It is `None` if the course alone gives that path, since computing it is
    /// quicker than a cache miss.
    pub(crate) path: Option<Box<Path<V::Wide>>>,
    /// The integrated path of an attracted body, which is computed on first use. Most bodies in the cache of curves never need it.
    pub(super) orbit: OnceLock<Box<Path<V::Wide>>>,
    /// How its shape turns about that centre.
    pub(crate) turn: Spin,
    pub(crate) rules: Rules,
    /// From the origin of a precise course to the body's centre, which its record holds only roughly.
    pub(crate) arm: V,
    /// The course of its craft.
    pub(crate) course: Course<V>,
    /// The contacts of its craft, once they have been followed.
    pub(crate) journey: Option<Arc<Journey<V>>>,
}

impl<V: PredictionVector> Extras<V> {
    /// The extras of a body that has this `spin` about the origin of a craft on this `course`. `path` gives the
    /// path of that origin.
    pub fn new(
        course: Course<V>,
        spin: Spin,
        rules: Rules,
        is_straight: bool,
        path: impl FnOnce(&Course<V>) -> Path<V::Wide>,
    ) -> Self {
        let is_plain = course.plan.is_none() && course.burns.is_none() && spin.is_still();
        let is_dormant = rules.is_resting
            && is_plain
            && course.response.is_some()
            && course.velocity == V::default()
            && !course.is_attracted;
        let is_curved = !((is_straight && spin.is_still()) || is_dormant);
        Self {
            path: (!is_plain).then(|| Box::new(path(&course).with_spin(spin))),
            ..Self::plain(course, rules, is_curved)
        }
    }

    /// Makes the body's shape `turn` about its centre.
    #[must_use]
    pub fn with_turn(self, turn: Spin) -> Self {
        Self { turn, ..self }
    }

    /// Whether its course is precise.
    #[inline]
    pub fn is_precise(&self) -> bool {
        self.course.precise.is_some()
    }

    /// Says exactly where the body's `centre` is, if its course is precise.
    pub fn set_centre(&mut self, centre: V::Wide) {
        self.arm = V::narrow(centre - self.course.state().position);
    }

    /// The extras of a body with no plan and no spin.
    #[inline(always)]
    fn plain(course: Course<V>, rules: Rules, is_curved: bool) -> Self {
        Self {
            is_curved,
            path: None,
            orbit: OnceLock::new(),
            turn: Spin::default(),
            arm: V::default(),
            rules,
            course,
            journey: None,
        }
    }

    /// Overwrites these extras with [`plain`](Self::plain) ones in place, whose shape may `spin` about its centre. Assigning a
    /// whole value would copy it three times on the stack.
    #[inline(always)]
    pub(super) fn set_plain(
        &mut self,
        course: Course<V>,
        rules: Rules,
        is_curved: bool,
        spin: Option<DVec3>,
    ) {
        (self.path, self.journey) = Default::default();
        match spin {
            Some(spin) => self.turn.set_steady(spin),
            None => self.turn = Spin::default(),
        }
        self.orbit.take();
        self.course = course;
        (self.rules, self.is_curved, self.arm) = (rules, is_curved, V::default());
    }

    /// The extras of a body on exactly this `path`. `None` stands for a body that flies straight.
    pub fn on_path(course: Course<V>, path: Option<Path<V::Wide>>, rules: Rules) -> Self {
        let is_curved = path.is_some();
        Self {
            path: path.map(Box::new),
            ..Self::plain(course, rules, is_curved)
        }
    }

    /// A copy with the same spin and rules, whose craft flies straight at this `velocity`. It keeps its precise position if it `is_precise`.
    #[inline]
    pub(crate) fn flying(&self, velocity: V, is_precise: bool) -> Self {
        let spin = self
            .path
            .as_ref()
            .map(|path| &path.spin)
            .filter(|spin| !spin.is_still());
        let mut course = Course::straight(self.course.craft, self.course.origin, velocity);
        if is_precise {
            course.set_precise(State::new(self.course.state().position, velocity.widen()));
        }
        let path = (is_precise || spin.is_some()).then(|| {
            course
                .path(0.0)
                .with_spin(spin.cloned().unwrap_or_default())
        });
        Self {
            arm: self.arm,
            ..Self::on_path(course, path, self.rules)
        }
        .with_turn(self.turn.clone())
    }

    /// A copy whose craft makes this `journey`.
    pub(crate) fn on_journey(&self, journey: Arc<Journey<V>>) -> Self {
        let mut extras = self.clone();
        extras.set_journey(journey);
        extras
    }

    /// Has the body's craft make this `journey`.
    pub(super) fn set_journey(&mut self, journey: Arc<Journey<V>>) {
        let (stop, start) = (
            journey.arrival.stopped_turning.unwrap_or(f64::INFINITY),
            journey.path.start,
        );
        let swing = self
            .path
            .as_ref()
            .map_or_else(Spin::default, |path| path.spin.stopping_at(stop - start));
        self.path = Some(Box::new(journey.path.clone().with_spin(swing)));
        self.orbit.take();
        (self.is_curved, self.turn, self.journey) =
            (true, self.turn.stopping_at(stop), Some(journey));
    }

    /// A copy with the same spin, rules and forces, whose craft sets out at this `velocity` and is turned by nothing. A craft that
    /// something holds up does not fall.
    pub(crate) fn coasting(&self, velocity: V) -> Self {
        let (mut course, spin) = (
            self.course.redirected(velocity),
            self.path.as_ref().map(|path| path.spin.clone()),
        );
        course.response = None;
        if self.is_supported() {
            (course.acceleration, course.is_attracted, course.plan) = (V::default(), false, None);
        }
        Self {
            arm: self.arm,
            ..Self::new(
                course,
                spin.unwrap_or_default(),
                self.rules,
                false,
                |course| course.path(0.0),
            )
        }
        .with_turn(self.turn.clone())
    }

    /// What an idle body adds to the counts of such bodies, of those that stop at an impact, and of those that are dormant.
    fn counts(&self) -> [usize; 3] {
        [
            1,
            self.rules.stops_at_impact.into(),
            self.course.response.is_some().into(),
        ]
    }

    /// Replaces every id in its course and its rules.
    pub(crate) fn map_ids(&mut self, map: IdMapper) {
        self.course.craft = map(self.course.craft);
        self.rules.ignores = self.rules.ignores.map(&mut *map);
    }

    /// Whether a contact holds the body's craft up now.
    pub(crate) fn is_supported(&self) -> bool {
        self.journey
            .as_ref()
            .is_some_and(|journey| !journey.supports.is_empty())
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
    /// While a tick is being written, the items from `len` on are left from the last tick. Overwriting them saves a
    /// pass to drop them.
    list: Vec<Extras<V>>,
    len: usize,
    /// For each slot, one more than its index in `list`, or zero if it has no extras. This is empty if no body has extras.
    pub indices: Vec<u32>,
    /// How many of the paths must be integrated.
    pub attracted: usize,
    has_stoppers: bool,
    has_dormant: bool,
    pub has_precise: bool,
    /// The extras of the kept bodies, by slot, with their [`counts`](Extras::counts) added up.
    kept: Vec<Option<Arc<Extras<V>>>>,
    kept_counts: [usize; 3],
}

impl<V: PredictionVector> ExtrasTable<V> {
    pub fn begin(&mut self) {
        self.len = 0;
        self.indices.clear();
        (
            self.attracted,
            self.has_stoppers,
            self.has_dormant,
            self.has_precise,
        ) = Default::default();
    }

    /// Adds the extras of a `slot`. `slots` is the number of slots in the store, and `may_pair` tells whether the body is on any
    /// layer. `write` is given stale extras, and must overwrite every field.
    #[inline(always)]
    pub fn insert(
        &mut self,
        slot: usize,
        slots: usize,
        may_pair: bool,
        write: impl FnOnce(&mut Extras<V>),
    ) -> &Extras<V> {
        if self.len == self.list.len() || self.indices.len() < slots {
            self.grow(slots);
        }
        let extras = &mut self.list[self.len];
        write(extras);
        self.attracted += usize::from(extras.is_curved && extras.course.is_attracted && may_pair);
        self.has_precise |= extras.course.precise.is_some();
        self.has_stoppers |= extras.rules.stops_at_impact;
        self.has_dormant |= extras.rules.is_resting && extras.course.response.is_some();
        self.len += 1;
        self.indices[slot] = self.len as u32;
        extras
    }

    /// Makes room for one more item, and for this many `slots`.
    #[cold]
    fn grow(&mut self, slots: usize) {
        self.indices.resize(slots, 0);
        if self.len == self.list.len() {
            let course = Course::straight(Id::NONE, V::default(), V::default());
            (self.list).push(Extras::plain(course, Rules::default(), false));
        }
    }

    pub fn finish(&mut self) {
        self.list.truncate(self.len);
        self.list.shrink_to(2 * self.len);
    }

    #[inline(always)]
    pub fn get(&self, slot: u32) -> Option<&Extras<V>> {
        match self.indices.get(slot as usize) {
            Some(&index @ 1..) => Some(&self.list[index as usize - 1]),
            _ => self.kept.get(slot as usize)?.as_deref(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len + self.kept_counts[0] == 0
    }

    pub fn has_stoppers(&self) -> bool {
        self.has_stoppers || self.kept_counts[1] > 0
    }

    pub fn has_dormant(&self) -> bool {
        self.has_dormant || self.kept_counts[2] > 0
    }

    /// Lets the extras that a `slot` has just been given, if any, stay until they are released.
    pub fn keep(&mut self, slot: usize) {
        if let Some(extras) = self.get(slot as u32).cloned() {
            self.kept_counts =
                core::array::from_fn(|index| self.kept_counts[index] + extras.counts()[index]);
            self.kept.resize(self.kept.len().max(slot + 1), None);
            self.kept[slot] = Some(Arc::new(extras));
        }
    }

    pub fn release(&mut self, slot: usize) {
        if let Some(extras) = self.kept.get_mut(slot).and_then(Option::take) {
            self.kept_counts =
                core::array::from_fn(|index| self.kept_counts[index] - extras.counts()[index]);
        }
    }

    /// The extras that a `slot` has been given in this tick.
    pub fn written(&mut self, slot: u32) -> &mut Extras<V> {
        &mut self.list[self.indices[slot as usize] as usize - 1]
    }

    pub fn map_ids(&mut self, map: IdMapper) {
        let kept = self.kept.iter_mut().flatten().map(Arc::make_mut);
        self.list
            .iter_mut()
            .chain(kept)
            .for_each(|extras| extras.map_ids(map));
    }
}
