//! The system parameter, and the questions that try a body or a velocity.

use bevy_ecs::{prelude::*, system::SystemParam};
use bevy_math::{Vec2, Vec3};

use super::predicted_path::PredictedPath;
use super::probe::{Part, Probe};
use super::results::{ForecastArgument, ForecastError, ForecastHit};
use super::trial::{Trial, drive};
use crate::bodies::{BodyRecord, BodyView};
use crate::broad_phase::Filter;
use crate::components::PredictionLayers;
use crate::geometry::{Approach, Body, Intercept, PredictionVector, is_length};
use crate::motion::{Course, intercepts};
use crate::narrow_phase::{self, Budget};
use crate::pipeline::LatestTick;
use crate::scene::{Scene, Sight, Stops};
use crate::settings::FOR_EVER;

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

    /// What would be predicted for the whole craft of `entity` if it set out at another velocity,
    /// soonest first. It keeps its spin, its thrust, its drag and its gravity. The velocity takes the place of any planned path.
    ///
    /// `entity` is a body, the entity that gives bodies their velocity, or an ancestor of scenery. As in
    /// [`Predictions`](crate::Predictions), each pair uses the larger of its horizons.
    pub fn what_if(
        &self,
        entity: Entity,
        velocity: V,
    ) -> Result<Vec<ForecastHit<V>>, ForecastError> {
        self.hits(&self.probe(entity)?.redirected(velocity))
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
        let course = probe.checked_course(scene)?;
        let expiry = probe
            .parts
            .iter()
            .map(|part| part.rules.expires_in.unwrap_or(f32::INFINITY));
        let expiry = expiry.fold(0.0, f32::max);
        let limit = scene
            .reach(probe.horizon(), Some(&course), Sight::Own)
            .min(expiry);
        // Nobody can draw or walk along a path that goes on for ever.
        let end = if limit < FOR_EVER {
            limit
        } else {
            scene.settings.on_curves(probe.horizon())
        };
        let path = drive(scene, &course, probe.start, limit);
        if path.known_until() < limit.into() {
            return Err(ForecastError::CutShort);
        }
        let gravity = scene.bodies.gravity.clone();
        let radii = probe.parts.iter().map(|part| part.record.ball.radius);
        Ok(PredictedPath {
            radius: radii.fold(f32::INFINITY, f32::min),
            course,
            path,
            gravity,
            end,
            limit,
        })
    }

    /// Each way to hit `target`, centre to centre, within the horizon of the `shot`, soonest first. The shot's
    /// velocity is its own plus the direction × `speed`.
    ///
    /// The target may be on any path. The shot may have acceleration and drag, but one that is attracted or has a
    /// planned path is [invalid](ForecastArgument::Shot). Ask [`hits`](Self::hits) whether the way is clear.
    pub fn aim(
        &self,
        shot: &Probe<V>,
        speed: f32,
        target: Entity,
    ) -> Result<Vec<Intercept<V>>, ForecastError> {
        let scene = self.scene();
        let course = shot.checked_course(scene)?;
        let is_pulled = course.is_attracted && scene.bodies.gravity.has_attractors();
        ForecastArgument::Speed.require(is_length(speed))?;
        ForecastArgument::Shot.require(course.plan.is_none() && !is_pulled)?;
        let first = self.bodies_of(target)?[0];
        // A target that goes round for ever could be hit in endless ways.
        let horizon = match first.spin().is_still() {
            true => scene.reach(shot.horizon(), first.course(), Sight::Own),
            false => scene.settings.on_curves(shot.horizon()),
        };
        let horizon = (shot.parts.iter()).fold(horizon, |until, part| {
            part.rules.expires_in.map_or(until, |own| own.min(until))
        });
        let mut stops = Stops::new(scene, shot.original);
        let until = stops.lasts_until(first, Entity::PLACEHOLDER, first.lasts_until(horizon));
        // A craft with no shape of its own is aimed at by its origin.
        let (position, path) = if first.entity == target {
            (first.ball.position, first.path(until.into()).into_owned())
        } else {
            let craft = self.probe(target)?;
            (craft.position(), drive(scene, &craft.course, 0.0, until))
        };
        if shot.start > until {
            return Ok(Vec::new());
        }
        let span = [shot.start.into(), until.into()];
        let is_known = path.known_until() >= span[1] && !stops.is_in_doubt;
        let found = is_known.then(|| intercepts(&course, speed, (position, &path), span));
        found.flatten().ok_or(ForecastError::CutShort)
    }

    /// The closest approach of two bodies while both last, whatever their layers and horizons. It looks as
    /// far as an [infinite horizon](crate::Predictions::endless_horizon) does. Of passes that are equally near, it gives the soonest.
    /// For a craft with no shape of its own, that of its body with the least clearance.
    pub fn between(&self, a: Entity, b: Entity) -> Result<Approach, ForecastError> {
        let (ours, theirs) = (self.bodies_of(a)?, self.bodies_of(b)?);
        let mut budget = Budget::default();
        let (mut stops, mut nearest) = (Stops::new(self.scene(), None), None::<Approach>);
        for pair @ [a, b] in ours
            .iter()
            .flat_map(|&a| theirs.iter().map(move |&b| [a, b]))
        {
            let mut approach = narrow_phase::approach(pair, f32::INFINITY, &mut budget)?;
            let until = stops.lasts_until(a, b.entity, approach.time);
            let until = stops.lasts_until(b, a.entity, until);
            if until < approach.time {
                approach = narrow_phase::approach(pair, until, &mut budget)?;
            }
            nearest = nearest
                .filter(|best| best.clearance <= approach.clearance)
                .or(Some(approach));
        }
        nearest
            .filter(|_| !stops.is_in_doubt)
            .ok_or(ForecastError::CutShort)
    }

    /// For how many seconds [`Predictions`](crate::Predictions) and [`what_if`](Self::what_if) follow two bodies. That is
    /// their horizon, unless one expires sooner, or it is [infinite](crate::Predictions::endless_horizon) and one orbits or spins.
    /// For a craft with no shape of its own, it is the least among its bodies.
    pub fn horizon_between(&self, a: Entity, b: Entity) -> Result<f32, ForecastError> {
        let (ours, theirs) = (self.bodies_of(a)?, self.bodies_of(b)?);
        let pairs = ours
            .iter()
            .flat_map(|&a| theirs.iter().map(move |&b| (a, b)));
        let horizons = pairs.map(|(a, b)| narrow_phase::followed(a, b, a.horizon_with(b)).0);
        Ok(horizons
            .filter(|&horizon| horizon != FOR_EVER)
            .fold(f32::INFINITY, f32::min))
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
