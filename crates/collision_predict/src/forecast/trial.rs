//! A probe as bodies among the real ones, and what those would hit.

use bevy_ecs::entity::{Entity, EntityHashMap};
use bevy_platform::collections::HashSet;

use super::probe::Probe;
use super::results::{ForecastArgument, ForecastError, ForecastHit};
use crate::bodies::{BodyRecord, BodyView, Extras, OrderKey};
use crate::geometry::{PredictionVector, WideVector, is_length};
use crate::motion::{Course, Path};
use crate::narrow_phase::{self, Budget};
use crate::scene::{Scene, Sight, Stops};
use crate::shapes::Placed;

pub(crate) struct Trial<'a, V: PredictionVector> {
    pub scene: &'a Scene<V>,
    probe: &'a Probe<V>,
    /// That of the probe, at the velocity that is being tried.
    course: Course<V>,
    /// How far that is followed.
    horizon: f32,
    parts: Vec<(BodyRecord<V>, Extras<V>, Option<Placed>)>,
    sight: Sight,
    /// When the real bodies stop, with the probe's original out of their way.
    pub stops: Stops<'a, V>,
    slots: Vec<u32>,
}

/// What rules a velocity out.
#[derive(Clone, Copy)]
pub(crate) struct Blocker {
    /// When it does so, and what settles a tie.
    pub rank: (f32, (OrderKey, u32)),
    pub entity: Entity,
    pub is_convex: bool,
}

struct Contact<V: PredictionVector> {
    hit: ForecastHit<V>,
    /// Whether it is of the kind that stops the probe, and the other body.
    stops: [bool; 2],
    /// Whether each of the two bodies is gone once its craft has stopped. Other bodies of that craft may fly on.
    can_stop: [bool; 2],
    /// Whether it is within its pair's horizon.
    is_seen: bool,
}

impl<'a, V: PredictionVector> Trial<'a, V> {
    pub fn new(scene: &'a Scene<V>, probe: &'a Probe<V>) -> Result<Self, ForecastError> {
        Self::within(scene, probe, None)
    }

    /// A `horizon` takes the place of every pair's.
    pub fn within(
        scene: &'a Scene<V>,
        probe: &'a Probe<V>,
        horizon: Option<f32>,
    ) -> Result<Self, ForecastError> {
        let sight = if probe.original.is_some() && horizon.is_none() {
            Sight::Mutual
        } else {
            Sight::Own
        };
        let course = probe.checked_course(scene)?;
        let parts = probe.parts.iter().map(|part| {
            let extras = Extras::on_path(course.clone(), None, part.rules);
            let mut record = BodyRecord {
                margin: -1.0,
                horizon: horizon.unwrap_or(part.record.horizon),
                ..part.record
            };
            record.ball.radius += probe.margin;
            let mut shape = part.shape.clone();
            shape
                .iter_mut()
                .for_each(|shape| shape.set_margin(probe.margin));
            let is_valid = record.ball.radius.is_finite();
            ForecastArgument::Margin
                .require(is_valid)
                .map(|()| (record, extras, shape))
        });
        let mut trial = Self {
            scene,
            probe,
            parts: parts.collect::<Result<_, _>>()?,
            horizon: horizon.unwrap_or(probe.horizon()),
            course,
            sight,
            stops: Stops::new(scene, probe.original),
            slots: Vec::new(),
        };
        trial.redirect(trial.course.velocity, -1.0);
        let is_valid = trial.parts.iter().all(|part| part.0.ball.is_valid());
        ForecastArgument::Velocity.require(is_valid).map(|()| trial)
    }

    /// Has the probe set out at another velocity, and has it offered all that comes within `margin`.
    pub fn redirect(&mut self, velocity: V, margin: f32) {
        self.course.set_velocity(velocity);
        let (scene, course, start) = (self.scene, &self.course, self.probe.start);
        let is_straight = start == 0.0 && course.is_straight(scene.bodies.gravity.has_attractors());
        let drive = (!is_straight).then(|| {
            drive(
                scene,
                course,
                start,
                scene.reach(self.horizon, Some(course), self.sight),
            )
        });
        for ((record, extras, _), part) in self.parts.iter_mut().zip(&self.probe.parts) {
            let straight = || (!part.spin.is_still()).then(|| Path::straight(velocity.widen()));
            let path = drive
                .clone()
                .or_else(straight)
                .map(|drive| drive.with_spin(part.spin.clone()));
            *extras = Extras::on_path(course.clone(), path, part.rules);
            (record.ball.velocity, record.margin) = (extras.velocity(), margin);
        }
    }

    /// Whether forces bend its path, so that it has no velocity obstacles to go by.
    pub fn has_forces(&self) -> bool {
        self.course
            .has_forces(self.scene.bodies.gravity.has_attractors())
    }

    /// Whether it looks for ever among curves, which is further than their velocity obstacles go.
    pub fn is_endless(&self) -> bool {
        let Scene {
            bodies, settings, ..
        } = self.scene;
        (settings.is_endless(self.horizon) || (self.sight == Sight::Mutual && bodies.is_endless()))
            && bodies.has_bent()
    }

    /// Its first body.
    pub fn body(&self) -> BodyView<'_, V> {
        let (record, extras, shape) = &self.parts[0];
        BodyView {
            record,
            extras: Some(extras),
            shape: shape.as_ref(),
            store: &self.scene.bodies,
        }
    }

    /// Sets out at a `velocity`, and finds the soonest thing that rules that out with this `margin`.
    #[cfg(feature = "avoidance")]
    pub fn blocker(&mut self, velocity: V, margin: f32) -> Result<Option<Blocker>, ForecastError> {
        self.redirect(velocity, margin);
        let (settings, mut budget, mut soonest) =
            (&self.scene.settings, Budget::default(), None::<Blocker>);
        self.pairs(0.0, |pair @ [_, other], horizon, stops| {
            let horizon = stops.lasts_until(other, Entity::PLACEHOLDER, horizon);
            if let Some(time) =
                narrow_phase::blocks_at(pair, [horizon, margin], settings, &mut budget)?
            {
                let rank = (time, other.store.rank(other.entity));
                let blocker = Blocker {
                    rank,
                    entity: other.entity,
                    is_convex: other.figure().is_convex(),
                };
                soonest = soonest.filter(|old| old.rank <= rank).or(Some(blocker));
            }
            Ok(())
        })?;
        Ok(soonest)
    }

    /// An earlier `blocker` again, if it rules out this `velocity` too. That is much quicker to tell than a search is.
    #[cfg(feature = "avoidance")]
    pub fn same_blocker(
        &mut self,
        blocker: Blocker,
        velocity: V,
        margin: f32,
    ) -> Result<Option<Blocker>, ForecastError> {
        self.redirect(velocity, margin);
        let Scene {
            bodies, settings, ..
        } = self.scene;
        let Some(other) = bodies.get(blocker.entity).filter(|_| self.parts.len() == 1) else {
            return Ok(None);
        };
        let horizon = self.sight.horizon(self.body(), other);
        let horizon = self.stops.lasts_until(other, Entity::PLACEHOLDER, horizon);
        let (pair, budget) = ([self.body(), other], &mut Budget::default());
        let time = narrow_phase::blocks_at(pair, [horizon, margin], settings, budget)?;
        Ok(time.map(|time| Blocker {
            rank: (time, blocker.rank.1),
            ..blocker
        }))
    }

    /// Gives `visit` each of its bodies with each real one that it may hit, if its velocity may be off by `spread`,
    /// and their horizon.
    pub fn pairs(
        &mut self,
        spread: f32,
        mut visit: impl FnMut([BodyView<V>; 2], f32, &mut Stops<V>) -> Result<(), ForecastError>,
    ) -> Result<(), ForecastError> {
        let (store, probe) = (&self.scene.bodies, self.probe);
        for (record, extras, shape) in &self.parts {
            let own = BodyView {
                record,
                extras: Some(extras),
                shape: shape.as_ref(),
                store,
            };
            // With no bound on its breadth it is never cut short.
            let _ = self
                .scene
                .near(own, self.sight, spread, usize::MAX, &mut self.slots);
            for other in self.slots.iter().map(|&slot| store.view(slot)) {
                let ignored = probe
                    .ignored
                    .iter()
                    .map(|&entity| store.crafts.craft_of(entity));
                let is_left_out = ignored
                    .chain(probe.original)
                    .any(|host| store.crafts.stands_for(host, other.entity));
                let (pair, horizon) = ([own, other], self.sight.horizon(own, other));
                if !is_left_out
                    && own.pairs_with(other)
                    && !turns_out_of_reach(pair, horizon, spread)
                {
                    visit(pair, horizon, &mut self.stops)?;
                }
            }
        }
        if self.stops.is_in_doubt {
            Err(ForecastError::CutShort)
        } else {
            Ok(())
        }
    }

    /// Every impact with what is still there, in no particular order.
    fn contacts(&mut self) -> Result<Vec<Contact<V>>, ForecastError> {
        let settings = &self.scene.settings;
        let (mut contacts, mut budget) = (Vec::new(), Budget::default());
        self.pairs(0.0, |[own, other], horizon, stops| {
            if let Some((impact, _)) =
                narrow_phase::impact([own, other], horizon, settings, &mut budget)?
                && stops.lasts_until(other, Entity::PLACEHOLDER, impact.time) == impact.time
            {
                let stops =
                    [(own, other), (other, own)].map(|(a, b)| Stops::is_stopped_by(a, b, &impact));
                let can_stop = [own, other].map(|body| body.rules().stops_at_impact);
                let own = Some(own.entity).filter(|&entity| entity != Entity::PLACEHOLDER);
                let hit = ForecastHit::new(other.entity, own, impact);
                contacts.push(Contact {
                    hit,
                    stops,
                    can_stop,
                    is_seen: true,
                });
            }
            Ok(())
        })?;
        Ok(contacts)
    }

    /// Adds the impacts beyond their own horizons that may stop the probe before the last of the `contacts`.
    fn add_unseen(&mut self, contacts: &mut Vec<Contact<V>>) -> Result<(), ForecastError> {
        let last = contacts
            .iter()
            .map(|it| it.hit.impact.time)
            .fold(0.0, f32::max);
        let is_short = |(record, extras, _): &(BodyRecord<V>, Extras<V>, _)| {
            extras.rules.stops_at_impact && self.scene.settings.on_curves(record.horizon) < last
        };
        if !self.parts.iter().any(is_short) {
            return Ok(());
        }
        let mut parts = self.parts.clone();
        parts
            .iter_mut()
            .for_each(|(record, ..)| record.horizon = last);
        let parts = core::mem::replace(&mut self.parts, parts);
        let all = self.contacts();
        self.parts = parts;
        let bodies = |it: &Contact<V>| (it.hit.own, it.hit.other);
        let seen: HashSet<_> = contacts.iter().map(bodies).collect();
        let unseen = all?.into_iter().filter(|it| !seen.contains(&bodies(it)));
        contacts.extend(unseen.map(|it| Contact {
            is_seen: false,
            ..it
        }));
        Ok(())
    }

    /// Soonest first.
    pub fn hits(&mut self) -> Result<Vec<ForecastHit<V>>, ForecastError> {
        let (bodies, mut hits) = (&self.scene.bodies, self.contacts()?);
        self.add_unseen(&mut hits)?;
        let rank = |body| bodies.rank(body);
        hits.sort_by_cached_key(|Contact { hit, .. }| {
            (
                hit.impact.time.to_bits(),
                rank(hit.other),
                hit.own.map(rank),
            )
        });

        // The probe may stop at an impact too, and may stop what it hits.
        let (mut own_stop, mut stops) = (f32::INFINITY, EntityHashMap::default());
        if hits.iter().any(|it| it.stops.contains(&true)) {
            hits.retain(|it| {
                let (ForecastHit { other, impact, .. }, [stops_own, stops_other]) =
                    (it.hit, it.stops);
                let stop = stops
                    .entry(bodies.crafts.craft_of(other))
                    .or_insert(f32::INFINITY);
                let is_kept = (it.can_stop.into_iter().zip([own_stop, *stop]))
                    .all(|(can_stop, stop)| !can_stop || impact.time <= stop);
                for (stop, is_stopped) in [(&mut own_stop, stops_own), (stop, stops_other)] {
                    if is_kept && is_stopped {
                        *stop = stop.min(impact.time);
                    }
                }
                is_kept
            });
        }
        Ok(hits
            .iter()
            .filter(|it| it.is_seen)
            .map(|it| it.hit)
            .collect())
    }
}

impl<V: PredictionVector> Probe<V> {
    /// Its course with the integration step that it flies by, if all its values are valid.
    pub(super) fn checked_course(&self, scene: &Scene<V>) -> Result<Course<V>, ForecastError> {
        use ForecastArgument as Argument;

        let mut course = self.course.clone();
        if !self.has_own_step {
            course.step = scene.bodies.step_for(&course);
        }
        Argument::Position.require(course.origin.all_finite())?;
        Argument::Velocity.require(course.velocity.all_finite())?;
        Argument::Acceleration.require(course.acceleration.all_finite())?;
        Argument::Drag.require(course.redirected(course.velocity).is_valid())?;
        Argument::Path.require(course.is_valid())?;
        Argument::Margin.require(is_length(self.margin))?;
        Argument::Start.require(is_length(self.start))?;
        for part in &self.parts {
            Argument::Shape.require(!part.shape.as_ref().is_some_and(Placed::has_fault))?;
            Argument::Position.require(part.record.ball.position.all_finite())?;
            Argument::Radius.require(is_length(part.record.ball.radius))?;
            Argument::Horizon.require(part.record.horizon >= 0.0)?;
        }
        Ok(course)
    }

    /// How its origin moves now, which a planned path decides.
    pub(crate) fn present_velocity(&self) -> V {
        match self.course.plan {
            Some(_) => V::narrow(self.course.path(0.0).state(0.0).velocity),
            None => self.course.velocity,
        }
    }

    /// The longest of its bodies' horizons.
    pub(super) fn horizon(&self) -> f32 {
        self.parts
            .iter()
            .map(|part| part.record.horizon)
            .fold(0.0, f32::max)
    }
}

/// The path along a `course` that is taken at the time `start`, known as far as the finite time `until` if the work allows.
pub(super) fn drive<V: PredictionVector>(
    scene: &Scene<V>,
    course: &Course<V>,
    start: f32,
    until: f32,
) -> Path<V::Wide> {
    let mut path = course.path(start.into());
    if course.is_attracted && course.plan.is_none() {
        let field = scene.bodies.gravity.until(until.max(start).into(), 1);
        field.follow(course, &mut path, until.into());
    }
    path
}

/// Whether either shape turns, and their balls fly straight and stay apart even if the first is off by `spread`.
///
/// Such a shape is given room beyond its ball. That must not count just because the broad phase happened to offer it.
fn turns_out_of_reach<V: PredictionVector>(
    [own, other]: [BodyView<V>; 2],
    horizon: f32,
    spread: f32,
) -> bool {
    if own.turn().or(other.turn()).is_none() || own.is_curved() || other.is_curved() {
        return false;
    }
    let offset = other.ball.position.widen() - own.ball.position.widen();
    let velocity = other.ball.velocity.widen() - own.ball.velocity.widen();
    let reach = f64::from(own.proxy().ball.radius) + f64::from(other.ball.radius);
    let (horizon, spread) = (f64::from(horizon), f64::from(spread));
    // The squared distance less the squared reach is a parabola in time, which is least at its vertex or at an end.
    let bend = velocity.dot(velocity) - spread * spread;
    let vertex = (reach * spread - offset.dot(velocity)) / bend;
    let time = if bend > 0.0 {
        vertex.min(horizon).max(0.0)
    } else {
        horizon
    };
    [0.0, time]
        .iter()
        .all(|&time| (offset + velocity * time).length() > reach + spread * time)
}
