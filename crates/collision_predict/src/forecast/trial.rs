//! A probe as bodies among the real ones, and what those would hit.

use bevy_ecs::entity::{Entity, EntityHashMap};
use bevy_platform::collections::HashSet;

use super::probe::Probe;
use super::results::{ForecastError, ForecastHit, require};
use crate::bodies::{BodyRecord, BodyView, Extras};
use crate::geometry::{PredictionVector, WideVector, is_length};
use crate::motion::Path;
use crate::narrow_phase::{self, Budget};
use crate::scene::{Scene, Sight, Stops};
use crate::shapes::Placed;

pub(super) struct Trial<'a, V: PredictionVector> {
    pub scene: &'a Scene<V>,
    probe: &'a Probe<V>,
    parts: Vec<(BodyRecord<V>, Extras<V>, Option<Placed>)>,
    sight: Sight,
    /// When the real bodies stop, with the probe's original out of their way.
    pub stops: Stops<'a, V>,
    slots: Vec<u32>,
}

struct Contact<V: PredictionVector> {
    hit: ForecastHit<V>,
    /// Whether it is of the kind that stops the probe, and the other body.
    stops: [bool; 2],
    /// Whether it is within its pair's horizon.
    is_seen: bool,
}

impl<'a, V: PredictionVector> Trial<'a, V> {
    pub fn new(scene: &'a Scene<V>, probe: &'a Probe<V>) -> Result<Self, ForecastError> {
        Self::within(scene, probe, None)
    }

    /// A `horizon` takes the place of every pair's, for a probe whose origin flies straight.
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
        let is_straight = probe.start == 0.0
            && probe
                .course
                .is_straight(scene.bodies.gravity.has_attractors());
        probe.validate(scene)?;
        let drive = (!is_straight).then(|| probe.drive(scene, scene.reach(probe.horizon(), sight)));
        let parts = probe.parts.iter().map(|part| {
            let straight = || Path::straight(probe.course.velocity.widen());
            let drive = drive
                .clone()
                .or_else(|| (!part.spin.is_still()).then(straight));
            let path = drive.map(|drive| drive.with_spin(part.spin.clone()));
            let extras = Extras::on_path(probe.course.clone(), path, part.rules);
            let mut record = BodyRecord {
                margin: -1.0,
                horizon: horizon.unwrap_or(part.record.horizon),
                ..part.record
            };
            record.ball.velocity = extras.velocity();
            record.ball.radius += probe.margin;
            let mut shape = part.shape.clone();
            shape
                .iter_mut()
                .for_each(|shape| shape.set_margin(probe.margin));
            require(record.ball.is_valid()).map(|()| (record, extras, shape))
        });
        Ok(Self {
            scene,
            probe,
            parts: parts.collect::<Result<_, _>>()?,
            sight,
            stops: Stops::new(scene, probe.original),
            slots: Vec::new(),
        })
    }

    /// For a probe that flies straight: gives it another velocity, and has it offered all that comes within `margin`.
    pub fn redirect(&mut self, velocity: V, margin: f32) {
        for (record, extras, _) in &mut self.parts {
            *extras = extras.flying(velocity);
            (record.ball.velocity, record.margin) = (extras.velocity(), margin);
        }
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
                let own = Some(own.entity).filter(|&entity| entity != Entity::PLACEHOLDER);
                let hit = ForecastHit::new(other.entity, own, impact);
                contacts.push(Contact {
                    hit,
                    stops,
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
                let is_kept = impact.time <= own_stop.min(*stop);
                for (stop, is_stopped) in [(&mut own_stop, stops_own), (stop, stops_other)] {
                    if is_kept && is_stopped {
                        *stop = impact.time;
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
    pub(super) fn validate(&self, scene: &Scene<V>) -> Result<(), ForecastError> {
        let is_sound =
            |record: &BodyRecord<V>| is_length(record.ball.radius) && record.horizon >= 0.0;
        require(
            self.course
                .validate(scene.settings.integration_step)
                .is_ok()
                && is_length(self.margin)
                && is_length(self.start)
                && self.parts.iter().all(|part| is_sound(&part.record)),
        )
    }

    /// How its origin moves now, which a planned path decides.
    pub(super) fn present_velocity(&self) -> V {
        match self.course.plan {
            Some(_) => V::narrow(self.course.path(0.0, 0.0).state(0.0).velocity),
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

    /// The path of its origin, known as far as the finite time `until` if the work allows.
    pub(super) fn drive(&self, scene: &Scene<V>, until: f32) -> Path<V::Wide> {
        let mut path = self
            .course
            .path(self.start.into(), scene.settings.integration_step);
        if self.course.is_attracted {
            let field = scene.bodies.gravity.until(until.max(self.start).into(), 1);
            field.follow(&self.course, &mut path, until.into());
        }
        path
    }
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
