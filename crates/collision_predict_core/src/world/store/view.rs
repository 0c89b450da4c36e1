//! A view of everything that is known about one body, whether it is real or only imagined.

use core::ops::Deref;
use std::borrow::Cow;

use bevy_math::DVec3;

use crate::support::id::Id;

use super::bodies::BodyStore;
use super::extras::{Extras, Rules};
use super::journey::Journey;
use super::kind::Kind;
use super::record::BodyRecord;
use crate::geometry::{Body, Impact, PredictionPlane, PredictionVector, WideVector, Wrap};
use crate::index::{Filter, Proxy};
use crate::motion::{Course, Parabola, Path, Response, Spin};
use crate::shape::{Aabb, Figure, Placed, ShapePiece};
use crate::solve::{Collider, Party};

/// Which place a view's record gives.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Placing {
    /// Where the body is stored. It may be rounded, and in a world that wraps it stands for all the body's images.
    Stored,
    /// Just that place, as one of a pair. If either is precise, it counts from an origin that is near them.
    Home,
    /// The place of another image, as one of a pair. The contacts that were recorded for the body are elsewhere.
    Moved,
}

/// One body, which may be in the store or only imagined. It dereferences to its [`BodyRecord`].
#[derive(Clone, Copy)]
pub struct BodyView<'a, V: PredictionVector> {
    pub(crate) record: &'a BodyRecord<V>,
    pub(crate) kind: Kind,
    /// Whether it was made up for a question.
    pub(crate) is_imagined: bool,
    pub(crate) placing: Placing,
    pub(crate) extras: Option<&'a Extras<V>>,
    /// If the body has a shape, its ball is only a bound on that shape.
    pub(crate) shape: Option<&'a Placed>,
    /// The store of the bodies that this one is tested against.
    pub(crate) store: &'a BodyStore<V>,
}

impl<V: PredictionVector> Deref for BodyView<'_, V> {
    type Target = BodyRecord<V>;

    #[inline(always)]
    fn deref(&self) -> &BodyRecord<V> {
        self.record
    }
}

impl<V: PredictionVector> BodyStore<V> {
    #[inline(always)]
    pub(crate) fn view(&self, slot: u32) -> BodyView<'_, V> {
        BodyView {
            record: &self.records()[slot as usize],
            kind: self.kind(slot),
            is_imagined: false,
            placing: Placing::Stored,
            extras: if self.kind(slot).is_followed() {
                self.extras_of_followed(slot)
            } else {
                self.extras(slot)
            },
            shape: self.shape(slot),
            store: self,
        }
    }

    #[inline(never)]
    fn extras_of_followed(&self, slot: u32) -> Option<&Extras<V>> {
        let late = || {
            self.followed_late
                .get()?
                .get(&self.records()[slot as usize].id)
        };
        late().or_else(|| self.extras(slot))
    }

    /// The body with this `id`.
    #[inline]
    pub fn get(&self, id: Id) -> Option<BodyView<'_, V>> {
        self.slot(id).map(|slot| self.view(slot as u32))
    }

    /// The body with this `id` if there is one, and the bodies that `id` stands for, in no particular order.
    pub fn covered_by(&self, id: Id) -> impl Iterator<Item = BodyView<'_, V>> {
        let members = self.crafts.members(id);
        members.filter_map(|member| self.get(member))
    }

    /// The position of a body's own origin, or of the origin of a craft that carries bodies.
    #[inline]
    pub fn origin_of(&self, id: Id) -> Option<V> {
        let Some(own) = self.get(id) else {
            return self.linker.origin(id).map(V::from_world);
        };
        let centre = own.ball.position;
        Some(own.shape.map_or(centre, |shape| {
            V::from_world((centre.to_world().as_dvec3() + shape.origin()).as_vec3())
        }))
    }

    /// Whether any body is on a curve or turns.
    pub(crate) fn has_bent(&self) -> bool {
        self.has_extras() && self.iter().any(BodyView::is_bent)
    }

    /// Every body, in no particular order.
    pub fn iter(&self) -> impl Iterator<Item = BodyView<'_, V>> {
        let views = (0..self.records().len() as u32).map(|slot| self.view(slot));
        views.filter(|body| !body.is_vacant())
    }
}

impl<'a, V: PredictionVector> BodyView<'a, V> {
    /// A body that is only imagined, among the bodies of a `store`.
    #[inline]
    pub(crate) fn new(
        record: &'a BodyRecord<V>,
        extras: Option<&'a Extras<V>>,
        shape: Option<&'a Placed>,
        store: &'a BodyStore<V>,
    ) -> Self {
        Self {
            record,
            kind: Kind::of(record, extras, shape),
            is_imagined: true,
            placing: Placing::Stored,
            extras,
            shape,
            store,
        }
    }

    /// The body as a solver needs it. `curve` is the result of [`curve`](Self::curve).
    #[inline(always)]
    pub(crate) fn collider<'b>(self, curve: Option<&'b Path<V::Wide>>) -> Collider<'b, V>
    where
        'a: 'b,
    {
        Collider {
            ball: &self.record.ball,
            curve,
            shape: self.shape,
            turn: self.turn(),
        }
    }

    /// Whether its position is known better than its record holds it.
    #[inline(always)]
    pub(crate) fn is_precise(self) -> bool {
        self.placing == Placing::Stored
            && self
                .extras
                .is_some_and(|extras| extras.course.precise.is_some())
    }

    /// Its centre, as well as that is known.
    #[inline]
    pub(crate) fn centre(self) -> V::Wide {
        match self.extras.filter(|_| self.is_precise()) {
            Some(extras) => extras.course.state().position + extras.arm.widen(),
            None => self.ball.position.widen(),
        }
    }

    /// Its stand-in in a search, which also covers the rounding of a precise position.
    #[inline(always)]
    pub(crate) fn proxy(self) -> Proxy<V> {
        let mut proxy = self.record.proxy();
        if self.is_precise() {
            // This is a power of two, so the radius seldom changes as the body moves.
            let size =
                f32::from_bits(proxy.ball.position.taxicab().to_bits() & f32::INFINITY.to_bits());
            proxy.ball.radius = (proxy.ball.radius + 2.0 * f32::EPSILON * size).min(f32::MAX);
        }
        proxy
    }

    /// The id of the body's craft if the body has extras, and otherwise its own id.
    pub(crate) fn craft(self) -> Id {
        self.extras.map_or(self.id, |extras| extras.course.craft)
    }

    /// Calls `ask` with the body as it would be if its craft flew straight at this `velocity`. The body keeps its spin.
    #[inline]
    pub(crate) fn flying<T>(self, velocity: V, ask: impl FnOnce(BodyView<V>) -> T) -> T {
        self.redirected(
            velocity,
            self.extras
                .map(|extras| extras.flying(velocity, self.is_precise())),
            ask,
        )
    }

    /// Like [`flying`](Self::flying), but the craft keeps its forces.
    pub(crate) fn coasting<T>(self, velocity: V, ask: impl FnOnce(BodyView<V>) -> T) -> T {
        self.redirected(
            velocity,
            self.extras.map(|extras| extras.coasting(velocity)),
            ask,
        )
    }

    /// Calls `ask` with the body at another `velocity`. The `extras` are those that it would have at that velocity.
    #[inline]
    fn redirected<T>(
        self,
        velocity: V,
        extras: Option<Extras<V>>,
        ask: impl FnOnce(BodyView<V>) -> T,
    ) -> T {
        let mut record = *self.record;
        record.ball.velocity = extras.as_ref().map_or(velocity, Extras::velocity);
        ask(BodyView {
            placing: self.placing,
            ..BodyView::new(&record, extras.as_ref(), self.shape, self.store)
        })
    }

    /// Calls `ask` with a ball that does not spin, and that contains this body however it turns. A body with no
    /// spin is passed as it is.
    pub(crate) fn swept<T>(self, ask: impl FnOnce(BodyView<V>) -> T) -> T {
        let Some(extras) = self.extras.filter(|_| self.spins().next().is_some()) else {
            return ask(self);
        };
        let ((middle, swing), mut record) = (self.spin().swing(), *self.record);
        let path = self.first_path().into_owned().with_spin(Spin::default());
        record.ball = Body::new(
            V::narrow(self.ball.position.widen() + V::Wide::from_3d(middle)),
            extras.course.velocity,
            (self.ball.radius + swing as f32).min(f32::MAX),
        );
        let extras = Extras::on_path(extras.course.clone(), Some(path), extras.rules);
        ask(BodyView {
            placing: self.placing,
            ..BodyView::new(&record, Some(&extras), None, self.store)
        })
    }

    /// The spin of the body's centre about its craft and the spin of its shape about that centre, leaving out any that is still.
    pub fn spins(self) -> impl Iterator<Item = &'a Spin> {
        let swing = self
            .extras
            .and_then(|extras| Some(&extras.path.as_ref()?.spin));
        swing
            .into_iter()
            .chain(self.turn())
            .filter(|spin| !spin.is_still())
    }

    /// The course of the body's craft, or `None` for a plain body that flies straight.
    pub fn course(self) -> Option<&'a Course<V>> {
        self.extras.map(|extras| &extras.course)
    }

    /// The longest time for which any pair may follow this body.
    #[inline]
    pub(crate) fn longest_horizon(self) -> f32 {
        self.store.longest_horizon_along(self.course())
    }

    /// Calls `ask` with the body grown by this much on every side.
    pub(crate) fn widened<T>(self, by: f32, ask: impl FnOnce(BodyView<V>) -> T) -> T {
        let (mut record, mut shape) = (*self.record, self.shape.cloned());
        record.ball.radius += by;
        shape.iter_mut().for_each(|shape| shape.set_margin(by));
        ask(BodyView {
            record: &record,
            shape: shape.as_ref(),
            ..self
        })
    }

    /// Whether no point of it moves.
    pub(crate) fn is_still(self) -> bool {
        self.ball.velocity == V::default() && (!self.is_bent() || self.stands_precisely())
    }

    /// Whether a body that is at rest stays so, and counts as curved only because its position is precise.
    fn stands_precisely(self) -> bool {
        let is_unforced = |course: &Course<V>| {
            Course {
                precise: None,
                ..course.clone()
            }
            .is_straight(true)
                && course.precise.is_some()
        };
        self.course().is_some_and(is_unforced) && self.spins().next().is_none()
    }

    /// Whether its centre leaves a straight line.
    #[inline(always)]
    pub fn is_curved(self) -> bool {
        self.kind.is_curved()
    }

    /// Whether it has a shape, which its ball only bounds.
    pub fn has_shape(self) -> bool {
        self.kind.has_shape()
    }

    /// Whether it is a shape that stays where it is.
    #[inline(always)]
    pub fn is_fixed_shape(self) -> bool {
        self.kind == Kind::FixedShape
    }

    /// Whether it is *dormant*: it rests in a physics engine, and is fixed until something disturbs it. It is then *roused*, and followed.
    #[inline]
    pub fn is_dormant(self) -> bool {
        !self.kind.is_followed() && self.response().is_some()
    }

    /// Whether it moves and is solid in a physics engine, while some body is dormant.
    pub(crate) fn may_knock_dormant(self) -> bool {
        self.store.has_dormant() && !self.is_still() && self.store.surfaces.get(self.id).is_some()
    }

    /// Whether its path is still to be worked out, because nothing that is watched is near it.
    pub fn awaits_journey(self) -> bool {
        self.kind.is_followed() && self.journey().is_none()
    }

    /// Whether it is scenery, or rests in a physics engine.
    pub(crate) fn rests(self) -> bool {
        self.filter.craft == Filter::SCENERY || self.rules().is_resting
    }

    /// How its shape turns, if it has one that does.
    #[inline(always)]
    pub fn turn(self) -> Option<&'a Spin> {
        Some(&self.extras?.turn).filter(|turn| !turn.is_still())
    }

    /// Whether any point of it is on a curve.
    #[inline(always)]
    pub(crate) fn is_bent(self) -> bool {
        self.is_curved() || self.turn().is_some()
    }

    /// Its shape or its ball, as the solvers see it.
    #[inline(always)]
    pub fn figure(self) -> Figure<'a> {
        Figure::new(self.shape, self.ball.radius)
    }

    /// How it goes round its craft's origin.
    pub fn spin(self) -> Spin {
        let path = self.extras.and_then(|extras| extras.path.as_ref());
        path.map_or_else(Spin::default, |path| path.spin.clone())
    }

    /// The body's path before any integration.
    #[inline(always)]
    pub(crate) fn first_path(self) -> Cow<'a, Path<V::Wide>> {
        match self.extras.filter(|extras| extras.is_curved) {
            Some(Extras {
                path: Some(path), ..
            }) => Cow::Borrowed(path),
            Some(extras) => Cow::Owned(extras.course.path(0.0)),
            None => Cow::Owned(Path::straight(self.ball.velocity.widen())),
        }
    }

    /// The body's path as a parabola, if the body is a ball on a parabola or a line.
    #[inline(always)]
    pub(crate) fn parabola(self) -> Option<Parabola<V::Wide>> {
        match self.extras.filter(|extras| extras.is_curved) {
            _ if self.shape.is_some() => None,
            Some(Extras { path: Some(_), .. }) => None,
            Some(extras) => extras.course.parabola(),
            None => Some(Parabola {
                velocity: self.ball.velocity.widen(),
                ..Parabola::default()
            }),
        }
    }

    /// The body's path. If the work allows, it is known as far as any pair looks, and also up to the finite time `until`.
    #[inline(always)]
    pub fn path(self, until: f64) -> Cow<'a, Path<V::Wide>> {
        match self.extras {
            Some(extras) if extras.is_curved && extras.course.is_attracted => {
                self.orbit(extras, until)
            }
            _ => self.first_path(),
        }
    }

    /// The body's [`path`](Self::path), or `None` if its centre flies straight.
    #[inline(always)]
    pub(crate) fn curve(self, until: f64) -> Option<Cow<'a, Path<V::Wide>>> {
        if self.is_curved() {
            Some(self.path(until))
        } else {
            None
        }
    }

    /// The path of an attracted body, which is integrated on first use.
    fn orbit(self, extras: &'a Extras<V>, until: f64) -> Cow<'a, Path<V::Wide>> {
        let store = self.store;
        // The stored path always goes equally far, so that its bits do not depend on which caller asks first.
        let integrated = || {
            let mut path = Box::new(self.first_path().into_owned());
            let until = self.lasts_until(self.longest_horizon());
            store
                .field()
                .follow(&extras.course, &mut path, until.into());
            path
        };
        // A probe's path has already been integrated as far as the probe looks.
        if let Some(known) = extras.path.as_ref().filter(|path| !path.awaits_gravity()) {
            return Cow::Borrowed(known);
        }
        let path = extras.orbit.get_or_init(integrated);
        // If the work ran out once, it would again.
        let is_cut_short = path.known_until() < self.lasts_until(self.longest_horizon()).into();
        let until = if is_cut_short { 0.0 } else { until };
        (store.gravity).extended(&extras.course, path, until, store.attracted())
    }

    #[inline(always)]
    pub(crate) fn rules(self) -> Rules {
        let plain = || Rules::expiring_in(self.store.lifetimes.of(self.id));
        self.extras.map_or_else(plain, |extras| extras.rules)
    }

    /// Its record at the place where it really is, without any lift off its ground.
    pub(crate) fn grounded(self) -> BodyRecord<V> {
        let mut record = *self.record;
        if let Some(&lift) = self.store.lifts.get(&self.id) {
            record.ball.position = record.ball.position - lift;
        }
        record
    }

    /// Whether each contact that it begins is reported.
    pub fn reports_impacts(self) -> bool {
        self.rules().reports_impacts
    }

    /// The bounds at which its world wraps round.
    pub fn wrap(self) -> &'a Wrap {
        &self.store.wrap
    }

    /// The plane that it is in, if it is 2D.
    pub fn plane(self) -> PredictionPlane {
        self.store.settings.plane
    }

    /// Whether its craft is one that contacts turn.
    pub fn is_solid_craft(self) -> bool {
        self.response().is_some_and(|response| response.is_solid())
    }

    /// Whether its craft is gone after its first impact.
    pub fn stops_at_impact(self) -> bool {
        self.rules().stops_at_impact
    }

    /// Whether its craft stops at an impact with `other` that has this `closing_speed`.
    pub fn is_stopped_by(self, other: BodyView<V>, closing_speed: f32) -> bool {
        self.rules().stops_at_impact && !other.rules().stops_nothing && closing_speed > 0.0
    }

    /// What stopped its craft during the tick just gone, if anything did. The craft is then *spent*.
    #[inline]
    pub(crate) fn stopper(self) -> Option<Id> {
        let may_be_spent = self.stops_at_impact() && !self.is_imagined;
        may_be_spent.then(|| self.store.spent.get(&self.craft()).copied())?
    }

    /// Returns `horizon`, or the time at which the body expires if that is sooner.
    #[inline(always)]
    pub fn lasts_until(self, horizon: f32) -> f32 {
        self.rules()
            .expires_in
            .map_or(horizon, |seconds| horizon.min(seconds))
    }

    /// The larger of the two bodies' horizons, after each has been made [finite](Self::finite_with) if it must be.
    #[inline(always)]
    pub(crate) fn horizon_with(self, other: BodyView<V>) -> f32 {
        self.finite_with(other, self.horizon)
            .max(self.finite_with(other, other.horizon))
    }

    /// Returns `horizon` unchanged, unless it is infinite and either body is on a curve or turns, or the world wraps. It then returns the
    /// time for which both bodies can be followed.
    #[inline(always)]
    pub(crate) fn finite_with(self, other: BodyView<V>, horizon: f32) -> f32 {
        if horizon < f32::INFINITY
            || !(self.is_bent() || other.is_bent() || self.store.wrap.is_on())
        {
            return horizon;
        }
        let [ours, theirs] = [self, other].map(|body| self.store.endless_horizon(body.course()));
        ours.min(theirs)
    }

    /// Whether the two bodies may pair. They do if they [may meet](Self::may_meet), unless both rest in a physics engine.
    #[inline]
    pub(crate) fn pairs_with(self, other: BodyView<V>) -> bool {
        self.may_meet(other) && !self.rests_with(other) && !other.rests_with(self)
    }

    /// Whether the two bodies may meet once either moves, given their layers, their crafts, what they ignore and any physics engine's rules.
    #[inline]
    pub(crate) fn may_meet(self, other: BodyView<V>) -> bool {
        self.filter.admits(other.filter)
            && !self.ignores(other)
            && !other.ignores(self)
            && !self
                .store
                .exclusions
                .rules_out([(self.id, self.filter), (other.id, other.filter)])
    }

    /// Whether it stays put in a physics engine, and `other` does too, or is a solid body that moves only as it does.
    #[inline]
    fn rests_with(self, other: BodyView<V>) -> bool {
        let stays_put = |body: BodyView<V>| body.rests() && !body.kind.is_followed();
        let moves_alike = || {
            !other.rules().stops_nothing
                && !other.is_bent()
                && other.ball.velocity == self.ball.velocity
                && self.store.surfaces.get(other.id).is_some()
        };
        self.rules().is_resting && stays_put(self) && (stays_put(other) || moves_alike())
    }

    /// What its craft does at a contact, if that craft is followed.
    #[inline]
    pub(crate) fn response(self) -> Option<&'a Response> {
        self.extras?.course.response.as_deref()
    }

    /// Whether its craft is a [lever](crate::motion::Tether::is_lever).
    #[inline]
    pub(crate) fn is_lever(self) -> bool {
        self.response()
            .and_then(|it| it.rigid_body.as_ref()?.tether.as_ref())
            .is_some_and(|tether| tether.is_lever)
    }

    /// The contacts of its craft, if they have been followed.
    #[inline]
    pub fn journey(self) -> Option<&'a Journey<V>> {
        self.extras?.journey.as_deref()
    }

    /// Whether a contact with `other` turns its craft. A physics engine's body is turned only by what that engine collides it
    /// with, or by a probe that bounces.
    pub fn is_turned_by(self, other: BodyView<V>) -> bool {
        let Some(response) = self.response().filter(|response| response.is_solid()) else {
            return false;
        };
        if self.rules().stops_nothing
            || other.rules().stops_nothing
            || (self.is_lever() && other.response().is_some() && !other.is_lever())
        {
            return false;
        } else if response.rigid_body.is_none() {
            return self.pairs_with(other);
        }
        let steers = |response: &Response| response.rigid_body.as_ref().is_some_and(|it| it.steers);
        if steers(response) && other.response().is_some_and(steers) {
            return false;
        }
        let store = self.store;
        match [store.surfaces.get(self.id), store.surfaces.get(other.id)] {
            [Some(ours), Some(theirs)] => {
                let filter = |body: BodyView<V>, [memberships, filters]: [u32; 2]| Filter {
                    memberships,
                    filters,
                    craft: body.filter.craft,
                };
                let pair = [
                    (self.id, filter(self, ours.layers)),
                    (other.id, filter(other, theirs.layers)),
                ];
                pair[0].1.admits(pair[1].1) && !store.exclusions.rules_out(pair)
            }
            [Some(_), None] => {
                other.is_imagined
                    && other.response().is_some_and(Response::is_solid)
                    && self.pairs_with(other)
            }
            [None, _] => false,
        }
    }

    /// The direction that its top faces at some `time`, if it is a one-way platform.
    pub(crate) fn one_way_top(self, time: f64) -> Option<DVec3> {
        let is_one_way = self.rules().is_one_way
            || self
                .store
                .surfaces
                .get(self.id)
                .is_some_and(|it| it.is_one_way);
        let up = is_one_way.then(|| self.shape.map_or(DVec3::Y, Placed::up))?;
        Some(self.turn().map_or(up, |turn| turn.turn(time).map * up))
    }

    /// If either body is a one-way platform, the direction from this body to `other` when one lies squarely on the other's top.
    pub(crate) fn one_way_toward(self, other: Self, time: f64) -> Option<DVec3> {
        other
            .one_way_top(time)
            .map(|up| -up)
            .or_else(|| self.one_way_top(time))
    }

    /// The journey that holds every contact of this body with `other`, if either turns the other. An imagined body is in no
    /// journey but its own. The flag tells whether the journey is that of `other`.
    #[inline]
    pub(crate) fn journey_with(self, other: Self) -> Option<(&'a Journey<V>, bool)> {
        self.journey()
            .or(other.journey())
            .filter(|_| other.placing != Placing::Moved)?;
        let turns = [self.is_turned_by(other), other.is_turned_by(self)];
        let is_others = !self.is_imagined && (other.is_imagined || !turns[0] || self.is_dormant());
        let (owner, met) = if is_others {
            (other, self)
        } else {
            (self, other)
        };
        let journey = owner
            .journey()
            .filter(|journey| (turns[0] || turns[1]) && !journey.buried_in.contains(&met.id))?;
        Some((journey, is_others))
    }

    /// The body as the searches for contacts need it, on this `path`.
    pub(crate) fn party<'b>(self, path: &'b Path<V::Wide>) -> Party<'b, V::Wide>
    where
        'a: 'b,
    {
        Party {
            figure: self.figure(),
            centre: self.centre(),
            path,
            turn: self.turn(),
            nearby: None,
        }
    }

    /// The piece of its shape that an `impact` hits. If that is in the past, the body is taken to have flown straight since.
    pub fn piece_hit(self, impact: &Impact<V>) -> Option<ShapePiece> {
        let (shape, time) = (self.shape?, f64::from(impact.time));
        let moved = if time > 0.0 {
            self.path(time).state(time).position
        } else {
            self.ball.velocity.widen() * time
        };
        let offset = impact.point.widen() - self.centre() - moved;
        let [point, normal] =
            [offset - self.store.wrap.lap(offset), impact.normal.widen()].map(|vector| {
                self.turn()
                    .map_or(vector.to_3d(), |turn| turn.turn(time).undo(vector.to_3d()))
            });
        shape.piece_at(point, normal)
    }

    /// A box around it as it lies now, with its margin.
    pub(crate) fn aabb(self) -> Aabb {
        let (centre, margin) = (
            self.ball.position.to_world().as_dvec3(),
            self.margin.max(0.0),
        );
        let of_ball = || Aabb::around([centre; 2], f64::from(self.ball.radius) + f64::from(margin));
        self.shape
            .map_or_else(of_ball, |shape| shape.aabb(centre, margin))
    }

    /// About half of its least width.
    pub(crate) fn thickness(self) -> f64 {
        self.shape
            .map_or(self.ball.radius.into(), |shape| shape.thickness(V::AXES))
    }

    #[inline]
    pub(crate) fn ignores(self, other: BodyView<V>) -> bool {
        let host = self.rules().ignores.filter(|&host| host != Id::NONE);
        host.is_some_and(|host| self.store.crafts.stands_for(host, other.id))
    }
}
