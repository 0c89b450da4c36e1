//! Remembers how a body was at one time, and tells whether it has since moved as was predicted then.

use std::sync::Arc;

use bevy_math::{DMat3, DVec3, Vec3};

use super::drive::Driving;
use crate::geometry::{PredictionVector, WideVector};
use crate::motion::{Course, Response, Spin, Tether};
use crate::shape::Placed;
use crate::support::id::IdMapper;
use crate::world::store::{BodyRecord, BodyView, Exclusion, Extras, Journey, Rules, Surface};

/// A craft or a resting body is where it was predicted to be if it is off by less than this share of its thickness.
const PLACE: f64 = 0.05;
/// Its velocity may be off by that length each second, and by this share of its speed. That is 15 ms in 3 s.
const SPEED: f64 = 0.005;
/// A craft that walks may be off by this many times as much. Friction takes 2% off its speed on the ground and nothing in the air, and
/// no bounce magnifies its errors.
const WALKING: f64 = 4.0;
/// On its ground, its speed up or down may also be off by this share of its speed, as when it is a step late at a bend of 14°.
const CLIMB: f64 = 0.25;
/// Any other body may be off by this share of how far it has gone, which covers the rounding of its steps.
const DRIFT: f64 = 1e-4;
/// A position is rounded by at most this share of its coordinates.
const ROUNDING: f64 = 8.0 * f32::EPSILON as f64;
/// An engine takes up to this many steps to resolve an impact.
const CONTACT_TICKS: f64 = 3.0;
/// A planned path is compared at this many times within the horizon.
const SAMPLES: u32 = 16;
/// A turn is compared now, and this many seconds ahead.
const TURN_AHEAD: f64 = 0.25;

/// All that decides what comes of a body's contacts.
#[derive(Clone)]
pub(super) struct Sighting<V: PredictionVector> {
    /// When it was made, on the keeper's clock.
    pub time: f64,
    record: BodyRecord<V>,
    extras: Option<Extras<V>>,
    rules: Rules,
    shape: Option<Placed>,
    surface: Option<Surface>,
    exclusion: Option<Exclusion>,
}

impl<V: PredictionVector> Sighting<V> {
    pub fn new(body: BodyView<V>, time: f64) -> Self {
        Self {
            time,
            record: *body,
            extras: body.extras.cloned(),
            rules: body.rules(),
            shape: body.shape.cloned(),
            surface: body.store.surfaces.get(body.id).copied(),
            exclusion: body.store.exclusions.get(body.id).cloned(),
        }
    }

    /// The journey that the body's craft was given, and where the craft's origin was.
    pub fn journey(&self) -> Option<(&Arc<Journey<V>>, V)> {
        let extras = self.extras.as_ref()?;
        Some((extras.journey.as_ref()?, extras.course.origin))
    }

    /// Whether the body was predicted to touch anything within a few ticks of this `time`.
    pub fn is_in_contact(&self, time: f64, tick: f32) -> bool {
        let span =
            [-1.0, 1.0].map(|side| time - self.time + side * CONTACT_TICKS * f64::from(tick));
        self.journey()
            .is_some_and(|(journey, _)| journey.touches_during(span))
    }

    /// Whether the `body` is as it was predicted to be at this `time`, and will go on as was predicted. Each tolerance
    /// is multiplied by `leeway`, or by more for a walker.
    pub fn holds(&self, body: BodyView<V>, time: f64, leeway: f64) -> bool {
        let (store, age) = (body.store, time - self.time);
        let old = BodyView::new(
            &self.record,
            self.extras.as_ref(),
            self.shape.as_ref(),
            store,
        );
        let pairing = |it: BodyView<V>| {
            (
                it.filter.memberships,
                it.filter.filters,
                it.margin,
                it.craft(),
                it.has_shape(),
            )
        };
        // When such a body stops depends on others, which are not compared here.
        let may_stop = !body.kind.is_followed() && body.rules().stops_at_impact && !body.is_still();
        if may_stop
            || pairing(old) != pairing(body)
            || !has_same_rules(self.rules, body.rules(), age, store.settings.tick)
            || !has_same_forces(old.course(), body.course())
            || self.surface.as_ref() != store.surfaces.get(body.id)
            || self.exclusion.as_ref() != store.exclusions.get(body.id)
        {
            return false;
        }
        let (before, now) = (old.first_path(), body.first_path());
        let (then, apart) = (
            before.state(age),
            body.ball.position.widen() - old.ball.position.widen(),
        );
        let walks = body.response().is_some_and(|it| it.max_slope.is_some());
        let leeway = leeway.max(if walks { WALKING } else { 1.0 });
        let is_loose = body.kind.is_followed() || body.rules().is_resting;
        let length = ROUNDING * body.ball.position.widen().largest()
            + if is_loose {
                leeway * PLACE * body.thickness()
            } else {
                DRIFT * then.position.length()
            };
        let speed = length + then.velocity.length() * if is_loose { leeway * SPEED } else { DRIFT };
        // An engine's body jitters on its contacts, by the speed that it gains in a step. It may also be a step early or late there.
        let tick = if self.is_in_contact(time, store.settings.tick) {
            store.settings.tick.into()
        } else {
            0.0
        };
        let jitter = body.course().map_or(DVec3::ZERO, |course| {
            let pull = course.acceleration.widen().to_3d();
            let climb = if walks && tick > 0.0 {
                CLIMB * then.velocity.length()
            } else {
                0.0
            };
            pull * tick + pull.normalize_or_zero() * climb
        });
        let calmed = |slip: DVec3| {
            slip - jitter
                * (slip.dot(jitter) / jitter.length_squared().max(f64::MIN_POSITIVE))
                    .clamp(-1.0, 1.0)
        };
        // A jolt does not change where a character is going, but a change of its drive does.
        let [old_drive, new_drive] =
            [old, body].map(|it| Driving::new(it.course()?, store.settings.engine?.step, 0.0));
        let sideways_as_driven = |slip: DVec3| match (old_drive, new_drive) {
            (Some(old), Some(new)) => slip - new.level(slip) + (new.velocity - old.velocity),
            (None, None) => slip,
            _ => DVec3::INFINITY,
        };
        // On the ground a craft has the game's velocity, and in the air that of the curve through the game's steps.
        let slip = [body.ball.velocity.widen(), now.state(0.0).velocity]
            .map(|it| calmed(sideways_as_driven((it - then.velocity).to_3d())).length());
        let is_planned = [old, body]
            .iter()
            .any(|it| it.course().is_some_and(|course| course.plan.is_some()));
        let keeps_to_plan = |sample: u32| {
            let ahead = f64::from(store.longest_horizon()) * f64::from(sample) / f64::from(SAMPLES);
            (apart + now.state(ahead).position - before.state(age + ahead).position).length()
                <= length + speed * ahead
        };
        let spins = self
            .journey()
            .and_then(|(journey, _)| journey.spin_at(age))
            .zip(body.response().and_then(|it| it.spin));
        (apart - then.position).length() <= length + then.velocity.length() * tick
            && slip[0].min(slip[1]) <= speed
            && (!is_planned || (1..=SAMPLES).all(keeps_to_plan))
            && spins.is_none_or(|(old, new)| {
                old.distance(new.as_dvec3()) * body.thickness() <= 2.0 * speed
            })
            && self.has_same_shape([old, body], age, length)
    }

    /// Whether each point of the new body is within a `length` of where the old one's was predicted to be at this `age`.
    fn has_same_shape(&self, [old, new]: [BodyView<V>; 2], age: f64, length: f64) -> bool {
        let Some((before, now)) = old.shape.zip(new.shape) else {
            return f64::from(old.ball.radius - new.ball.radius).abs() <= length;
        };
        let turn = |spin: Option<&Spin>, time: f64| {
            spin.filter(|_| time > 0.0)
                .map_or(DMat3::IDENTITY, |spin| spin.turn(time).map)
        };
        let stop = self
            .journey()
            .and_then(|(journey, _)| journey.arrival.stopped_turning)
            .filter(|&stop| stop > age);
        let ahead = stop.map_or(TURN_AHEAD, |stop| TURN_AHEAD.min(stop - age));
        let holds = |ahead: f64| {
            Placed::distance([
                (before, turn(old.turn(), age + ahead)),
                (now, turn(new.turn(), ahead)),
            ]) <= length
        };
        // Two steady spins part no faster than their rates differ, which is quicker to tell.
        let steady = |body: BodyView<V>| body.turn().map_or(Some(DVec3::ZERO), Spin::steady);
        let spin_alike = steady(old).zip(steady(new)).is_some_and(|(old, now)| {
            old.distance(now) * ahead * f64::from(new.ball.radius) <= length
        });
        holds(0.0) && (spin_alike || holds(ahead))
    }

    pub fn map_ids(&mut self, map: IdMapper) {
        self.record.id = map(self.record.id);
        self.exclusion
            .iter_mut()
            .for_each(|exclusion| exclusion.map_ids(map));
        self.rules.ignores = self.rules.ignores.map(&mut *map);
        if let Some(extras) = &mut self.extras {
            extras.map_ids(map);
            extras
                .journey
                .iter_mut()
                .for_each(|journey| Arc::make_mut(journey).map_ids(map));
        }
    }
}

/// Whether the `new` rules are the `old` ones at some `age`. A lifetime may be off by one `tick`.
fn has_same_rules(old: Rules, new: Rules, age: f64, tick: f32) -> bool {
    let expires_alike = match (old.expires_in, new.expires_in) {
        (Some(old), Some(new)) => {
            old == new && old.is_infinite() || (old - age as f32 - new).abs() <= tick
        }
        (old, new) => old == new,
    };
    expires_alike
        && Rules {
            expires_in: None,
            ..old
        } == Rules {
            expires_in: None,
            ..new
        }
}

/// Whether two courses have the same forces and the same response. An attracted course never has, since its attractors may change.
fn has_same_forces<V: PredictionVector>(old: Option<&Course<V>>, new: Option<&Course<V>>) -> bool {
    /// The pace of an engine whose step follows the frame rate wavers by less than this share.
    const WAVER: f32 = 1e-3;
    let Some((old, new)) = old.zip(new) else {
        return old.is_none() && new.is_none();
    };
    let response = |course: &Course<V>| {
        let mut response = Response {
            spin: None,
            ..*course.response.as_deref()?
        };
        if let Some(body) = &mut response.rigid_body {
            // These change as the body moves. Its inertia is given about the axes of the world, and so changes as it turns.
            (body.mobility, body.stands_by_hook) = (body.mobility.ceil().min(Vec3::ONE), false);
            body.tether = body.tether.map(|_| Tether::default());
            body.drive = None;
        }
        Some(response)
    };
    !(old.is_attracted || new.is_attracted)
        && (old.acceleration - new.acceleration).taxicab() <= WAVER * old.acceleration.taxicab()
        && (old.drag - new.drag).abs() <= WAVER * old.drag
        && response(old) == response(new)
}
