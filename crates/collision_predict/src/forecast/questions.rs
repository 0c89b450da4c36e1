//! The system parameter, and the questions that try a body or a velocity.

use bevy_ecs::{prelude::*, system::SystemParam};
use bevy_math::{Vec2, Vec3};

use super::predicted_path::PredictedPath;
use super::probe::{Part, Probe};
use super::results::{ForecastError, ForecastHit, require};
use super::trial::Trial;
use crate::bodies::{BodyRecord, BodyView};
use crate::broad_phase::Filter;
use crate::components::PredictionLayers;
use crate::geometry::{Approach, Body, Intercept, PredictionVector, is_length};
use crate::motion::{Course, intercepts};
use crate::narrow_phase::{self, Budget};
use crate::pipeline::LatestTick;
use crate::scene::{Scene, Stops};

/// Asks "what if" of the bodies as they were on the latest tick. Before the first there are none.
///
/// A system that is not ordered against the plugin sees the old tick or the new, and never a mixture.
///
/// It reads no components, so it never conflicts with `&mut Transform` or `&mut Velocity2d` in the
/// same system. Questions use the plugin's trees, so their cost follows the bodies that are near the
/// course in question. While many bodies turn there is no tree until one is needed: a tick's first few questions
/// then go through every body, and the next builds it.
///
/// ```
/// # use bevy::prelude::*;
/// # use collision_predict::prelude::*;
/// fn steer(forecast: Forecast, mut ships: Query<(Entity, &mut Velocity2d)>) {
///     for (ship, mut velocity) in &mut ships {
///         let limits = DodgeLimits::new(120.0).with_margin(5.0);
///         if let Ok(safe) = forecast.dodge(ship, Vec2::new(100.0, 0.0), limits) {
///             velocity.0 = safe;
///         }
///     }
/// }
/// # bevy::ecs::system::assert_is_system(steer);
/// ```
#[derive(SystemParam)]
pub struct Forecast<'w, V: PredictionVector = Vec2> {
    latest: Res<'w, LatestTick<V>>,
}

/// [`Forecast`] for spheres. It has all but `blocked_headings`.
pub type Forecast3d<'w> = Forecast<'w, Vec3>;

impl<V: PredictionVector> Forecast<'_, V> {
    /// What a body that does not exist would hit within `horizon` seconds, soonest first.
    pub fn cast(
        &self,
        body: Body<V>,
        horizon: f32,
        layers: PredictionLayers,
    ) -> Result<Vec<ForecastHit<V>>, ForecastError> {
        self.hits(&Probe::new(body, horizon).with_layers(layers))
    }

    /// What would be predicted for the whole craft of `entity` if it flew straight at another velocity,
    /// soonest first. Its spin is kept. To keep its forces too, use [`probe`](Self::probe).
    ///
    /// `entity` is a body, the entity that gives bodies their velocity, or an ancestor of scenery. As in
    /// [`Predictions`](crate::Predictions), each pair uses the larger of its horizons.
    pub fn what_if(
        &self,
        entity: Entity,
        velocity: V,
    ) -> Result<Vec<ForecastHit<V>>, ForecastError> {
        self.hits(&self.probe(entity)?.straight_at(velocity))
    }

    /// A copy of the whole craft of `entity`, with its path, to alter and try.
    ///
    /// `entity` is as for [`what_if`](Self::what_if), and so are the horizons. The copy neither hits its original,
    /// nor is pulled by it.
    pub fn probe(&self, entity: Entity) -> Result<Probe<V>, ForecastError> {
        let Scene {
            bodies, settings, ..
        } = self.scene();
        let host = bodies.crafts.craft_of(entity);
        let members = self.members(host)?;
        let origin = bodies.origin_of(host);
        let straight = || {
            Course::straight(
                host,
                origin.unwrap_or(members[0].ball.position),
                members[0].ball.velocity,
            )
        };
        let course = members
            .iter()
            .find_map(|own| own.extras.filter(|it| it.course.craft == host));
        let course = course.map_or_else(straight, |extras| extras.course.clone());
        let parts = members.iter().map(|own| {
            let mut record: BodyRecord<V> = **own;
            // With a velocity, scenery would be a craft, and look ahead like one.
            if own.is_blind() {
                record.horizon = settings.horizon;
            }
            record.filter.craft = Filter::NO_CRAFT;
            let spin = own.spin();
            Part {
                record,
                shape: own.shape.cloned(),
                spin,
                rules: own.rules(),
            }
        });
        Ok(Probe::of_parts(course, parts.collect(), Some(host)))
    }

    /// What a probe would hit, soonest first.
    pub fn hits(&self, probe: &Probe<V>) -> Result<Vec<ForecastHit<V>>, ForecastError> {
        Trial::new(self.scene(), probe)?.hits()
    }

    /// Where the origin of a probe would go, to draw it or to place things along it.
    pub fn path(&self, probe: &Probe<V>) -> Result<PredictedPath<V>, ForecastError> {
        let scene = self.scene();
        probe.validate(scene)?;
        let expiry = probe
            .parts
            .iter()
            .map(|part| part.rules.expires_in.unwrap_or(f32::INFINITY));
        let end = scene
            .settings
            .on_curves(probe.horizon())
            .min(expiry.fold(0.0, f32::max));
        let path = probe.drive(scene, end);
        if path.known_until() < end.into() {
            return Err(ForecastError::CutShort);
        }
        let (course, gravity) = (probe.course.clone(), scene.bodies.gravity.clone());
        let radii = probe.parts.iter().map(|part| part.record.ball.radius);
        Ok(PredictedPath {
            radius: radii.fold(f32::INFINITY, f32::min),
            course,
            path,
            gravity,
            end,
        })
    }

    /// Each way to hit `target`, centre to centre, within the horizon of the `shot`, soonest first. The shot's
    /// velocity is its own plus the direction × `speed`.
    ///
    /// The target may be on any path. The shot may have acceleration and drag, but one that is attracted or has a
    /// planned path is [invalid](ForecastError::InvalidInput). Ask [`hits`](Self::hits) whether the way is clear.
    pub fn aim(
        &self,
        shot: &Probe<V>,
        speed: f32,
        target: Entity,
    ) -> Result<Vec<Intercept<V>>, ForecastError> {
        let scene = self.scene();
        shot.validate(scene)?;
        let is_pulled = shot.course.is_attracted && scene.bodies.gravity.has_attractors();
        require(is_length(speed) && shot.course.plan.is_none() && !is_pulled)?;
        let horizon = scene.settings.on_curves(shot.horizon());
        let horizon = (shot.parts.iter()).fold(horizon, |until, part| {
            part.rules.expires_in.map_or(until, |own| own.min(until))
        });
        let mut stops = Stops::new(scene, shot.original);
        let first = self.bodies_of(target)?[0];
        let until = stops.lasts_until(first, Entity::PLACEHOLDER, first.lasts_until(horizon));
        // A craft with no shape of its own is aimed at by its origin.
        let (position, path) = if first.entity == target {
            (first.ball.position, first.path(until.into()).into_owned())
        } else {
            let craft = self.probe(target)?;
            (craft.position(), craft.drive(scene, until))
        };
        if shot.start > until {
            return Ok(Vec::new());
        }
        let (span, step) = (
            [shot.start.into(), until.into()],
            scene.settings.integration_step,
        );
        let is_known = path.known_until() >= span[1] && !stops.is_in_doubt;
        let found =
            is_known.then(|| intercepts(&shot.course, speed, step, (position, &path), span));
        found.flatten().ok_or(ForecastError::CutShort)
    }

    /// The closest approach of two bodies while both last, whatever their layers and horizons. On curves it looks as
    /// far as the [`curve_horizon`](crate::PredictionSettings::curve_horizon).
    /// For a craft with no shape of its own, that of its body with the least clearance.
    pub fn between(&self, a: Entity, b: Entity) -> Result<Approach, ForecastError> {
        let (ours, theirs) = (self.bodies_of(a)?, self.bodies_of(b)?);
        let (settings, mut budget) = (&self.scene().settings, Budget::default());
        let (mut stops, mut nearest) = (Stops::new(self.scene(), None), None::<Approach>);
        for pair @ [a, b] in ours
            .iter()
            .flat_map(|&a| theirs.iter().map(move |&b| [a, b]))
        {
            let mut approach = narrow_phase::approach(pair, f32::INFINITY, settings, &mut budget)?;
            let until = stops.lasts_until(a, b.entity, approach.time);
            let until = stops.lasts_until(b, a.entity, until);
            if until < approach.time {
                approach = narrow_phase::approach(pair, until, settings, &mut budget)?;
            }
            nearest = nearest
                .filter(|best| best.clearance <= approach.clearance)
                .or(Some(approach));
        }
        nearest
            .filter(|_| !stops.is_in_doubt)
            .ok_or(ForecastError::CutShort)
    }

    /// The body of `entity` as the plugin saw it: in world space, scaled, and with the velocity of its
    /// centre. Ready for [`intercept`](crate::intercept) and the other plain functions. For a shape, it is a ball that
    /// bounds that, and for a half-space its radius is `f32::MAX`.
    pub fn body(&self, entity: Entity) -> Result<Body<V>, ForecastError> {
        self.latest
            .bodies
            .get(entity)
            .map(|record| record.ball)
            .ok_or(ForecastError::NotABody(entity))
    }

    /// The craft of this body: itself or an ancestor. `None` for scenery.
    pub fn craft_of(&self, body: Entity) -> Result<Option<Entity>, ForecastError> {
        let record = self
            .latest
            .bodies
            .get(body)
            .ok_or(ForecastError::NotABody(body))?;
        Ok((record.filter.craft != Filter::SCENERY)
            .then(|| self.latest.bodies.crafts.craft_of(body)))
    }

    pub(super) fn scene(&self) -> &Scene<V> {
        &self.latest
    }

    /// The bodies that an entity stands for, in order. There is at least one.
    fn members(&self, host: Entity) -> Result<Vec<BodyView<'_, V>>, ForecastError> {
        let bodies = &self.scene().bodies;
        let mut members: Vec<_> = bodies.covered_by(host).collect();
        members.sort_unstable_by_key(|own| bodies.rank(own.entity));
        Some(members)
            .filter(|all| !all.is_empty())
            .ok_or(ForecastError::NotABody(host))
    }

    /// An entity's own body, or else those that it stands for.
    fn bodies_of(&self, entity: Entity) -> Result<Vec<BodyView<'_, V>>, ForecastError> {
        let own = self.scene().bodies.get(entity);
        own.map_or_else(|| self.members(entity), |own| Ok(vec![own]))
    }
}
