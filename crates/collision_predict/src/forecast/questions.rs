//! The system parameter through which a game asks its questions.

use bevy_ecs::{prelude::*, system::SystemParam};
use bevy_math::{Vec2, Vec3};
use collision_predict_core::{
    geometry::{Approach, Body, Impact, Intercept, PredictionVector},
    shape::ShapePiece,
    world::{Filter, LastMoment},
};

use super::path::PredictedPath;
use super::probe::Probe;
use super::results::{ForecastError, ForecastHit, forecast_error, forecast_hit, forecast_hits};
use crate::components::{PredictionLayers, motion::Burns};
use crate::ids::{entity_of, id_of};
use crate::latest::LatestTick;

/// Answers "what if" questions about the bodies as they were on the latest tick. Before the first tick there are no bodies.
///
/// A system that is not ordered against the plugin sees the old tick or the new, and never a mixture.
///
/// A `Forecast` reads no components, so it never conflicts with `&mut Transform` or `&mut Velocity2d` in the same system.
/// Questions use the plugin's bounding volume trees, so their cost depends on how many bodies are near the path in question.
/// While many bodies are changing course, no tree is built until one is needed: a tick's first few questions then test every
/// body, and the next question builds the tree.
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
    #[system_param(
        validation_message = "Forecast needs CollisionPredictPlugin, and the Cargo feature of its dimension"
    )]
    pub(crate) latest: Res<'w, LatestTick<V>>,
}

/// [`Forecast`] for spheres. It has every method except `blocked_headings`.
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

    /// The collisions that the whole craft of `entity` would have if it set out at another velocity, soonest first. The craft
    /// keeps its spin, its thrust, its drag and its gravity. The velocity replaces any planned path.
    ///
    /// `entity` is a body, the entity that gives bodies their velocity, or an ancestor of scenery. As in
    /// [`Predictions`](crate::Predictions), each pair uses the larger of its horizons.
    pub fn what_if(
        &self,
        entity: Entity,
        velocity: V,
    ) -> Result<Vec<ForecastHit<V>>, ForecastError> {
        let answer = self
            .latest
            .questions()
            .what_if(id_of(entity), velocity)
            .map(forecast_hits);
        answer.map_err(forecast_error)
    }

    /// A copy of the whole craft of `entity`, with its path, to alter and try.
    ///
    /// `entity` is as for [`what_if`](Self::what_if), and so are the horizons. The copy neither hits its original,
    /// nor is pulled by it.
    pub fn probe(&self, entity: Entity) -> Result<Probe<V>, ForecastError> {
        let answer = self.latest.questions().probe(id_of(entity)).map(Probe);
        answer.map_err(forecast_error)
    }

    /// What a probe would hit, soonest first. Each pair of bodies is listed at its first impact. A probe that
    /// [bounces](Probe::with_bounces) moves the crafts that it hits, within this one question.
    pub fn hits(&self, probe: &Probe<V>) -> Result<Vec<ForecastHit<V>>, ForecastError> {
        let answer = self.latest.questions().hits(&probe.0).map(forecast_hits);
        answer.map_err(forecast_error)
    }

    /// Where the origin of a probe would go, to draw it or to place things along it.
    pub fn path(&self, probe: &Probe<V>) -> Result<PredictedPath<V>, ForecastError> {
        let answer = self
            .latest
            .questions()
            .path(&probe.0)
            .map(PredictedPath::new);
        answer.map_err(forecast_error)
    }

    /// Each way to hit `target`, centre to centre, within the horizon of the `shot`, soonest first. The shot is launched with
    /// the probe's own velocity, plus `speed` in the direction that the answer gives.
    ///
    /// The target may be on any path. The shot may have any forces, but one that has a planned path is
    /// [invalid](crate::ForecastArgument::Shot). Ask [`hits`](Self::hits) whether the way is clear.
    ///
    /// For a shot that [bounces](Probe::with_bounces), the answers include bank shots off up to three surfaces, and the way to
    /// each is clear. Those, and the answers for a shot that is attracted, brakes or burns, are found by trying directions, 2° apart
    /// in 2D and 9° in 3D. So a way through a narrower opening may be missed.
    ///
    /// It gives no way to hit a target after that has stopped or expired. The answer is for a shot that starts from the latest
    /// tick, so spawn the shot before anything moves: with the mover, before
    /// [`PredictionSystems::Move`](crate::PredictionSystems::Move).
    pub fn aim(
        &self,
        shot: &Probe<V>,
        speed: f32,
        target: Entity,
    ) -> Result<Vec<Intercept<V>>, ForecastError> {
        let answer = self.latest.questions().aim(&shot.0, speed, id_of(target));
        answer.map_err(forecast_error)
    }

    /// How long the craft of `entity` can wait before it begins some `burns`, and still hit nothing. While it waits it keeps its
    /// other forces, but makes no burns of its own and follows no planned path.
    ///
    /// It looks to the craft's horizon, or to the end of the burns if that is later. Under gravity a craft falls again after a
    /// [`brake`](Burns::brake), so for a landing ask about [`brake_and_hold`](Burns::brake_and_hold).
    ///
    /// ```
    /// # use bevy::prelude::*;
    /// # use collision_predict::prelude::*;
    /// fn must_brake(forecast: &Forecast, ship: Entity) -> bool {
    ///     match forecast.last_moment(ship, &Burns::new().brake(100.0)) {
    ///         Ok(LastMoment::NotNeeded) => false,
    ///         Ok(LastMoment::In(seconds)) => seconds < 0.1,
    ///         Ok(LastMoment::TooLate) | Err(_) => true,
    ///     }
    /// }
    /// ```
    pub fn last_moment(
        &self,
        entity: Entity,
        burns: &Burns<V>,
    ) -> Result<LastMoment, ForecastError> {
        self.last_moment_of(&self.probe(entity)?, burns)
    }

    /// Like [`last_moment`](Self::last_moment), for a `probe`, which may have other layers or a longer horizon than any entity.
    pub fn last_moment_of(
        &self,
        probe: &Probe<V>,
        burns: &Burns<V>,
    ) -> Result<LastMoment, ForecastError> {
        self.latest
            .questions()
            .last_moment(&probe.0, &burns.schedule())
            .map_err(forecast_error)
    }

    /// What the craft of `entity` stands, slides or rolls on now, if it [`Bounces`](crate::Bounces) or [`Walks`](crate::Walks).
    /// `None` while it is in the air. A character can ask this before it jumps.
    pub fn support(&self, entity: Entity) -> Result<Option<ForecastHit<V>>, ForecastError> {
        let answer = self
            .latest
            .questions()
            .support(id_of(entity))
            .map_err(forecast_error)?;
        Ok(answer.map(|contact| forecast_hit(contact.ids, contact.impact)))
    }

    /// The piece of a `body` that one of its impacts hits: the cell of a tile map, the triangle of a mesh, the segment of a
    /// polyline or the part of a compound. `None` for any other shape.
    pub fn piece_hit(
        &self,
        body: Entity,
        impact: &Impact<V>,
    ) -> Result<Option<ShapePiece>, ForecastError> {
        self.latest
            .questions()
            .piece_hit(id_of(body), impact)
            .map_err(forecast_error)
    }

    /// The closest approach of two bodies before either stops or expires, whatever their layers and horizons. It looks as far as an
    /// [infinite horizon](crate::Predictions::endless_horizon) does. Of passes that are equally near, it gives the soonest. For
    /// a craft whose entity is not itself a body, it gives the approach of the craft's body that comes nearest.
    pub fn between(&self, a: Entity, b: Entity) -> Result<Approach, ForecastError> {
        let answer = self.latest.questions().between([a, b].map(id_of));
        answer.map_err(forecast_error)
    }

    /// For how many seconds [`Predictions`](crate::Predictions) and [`what_if`](Self::what_if) follow two bodies. That is the
    /// pair's horizon, unless a body expires sooner, or the horizon is [infinite](crate::Predictions::endless_horizon) and a
    /// body orbits or spins. For a craft whose entity is not itself a body, it is the least such time among the craft's bodies.
    pub fn horizon_between(&self, a: Entity, b: Entity) -> Result<f32, ForecastError> {
        let answer = self.latest.questions().horizon_between([a, b].map(id_of));
        answer.map_err(forecast_error)
    }

    /// The body of `entity` as the plugin saw it: in world space, scaled, and with the velocity of its centre. It can be passed
    /// to [`intercept`](crate::intercept) and the other plain functions. For a shape it is a bounding ball, whose radius is
    /// `f32::MAX` for a half-space.
    pub fn body(&self, entity: Entity) -> Result<Body<V>, ForecastError> {
        let body = self.latest.bodies().get(id_of(entity));
        body.map(|body| body.ball)
            .ok_or(ForecastError::NotABody(entity))
    }

    /// The entity of this body's craft, which is the body itself or an ancestor. `None` for scenery.
    pub fn craft_of(&self, body: Entity) -> Result<Option<Entity>, ForecastError> {
        let bodies = self.latest.bodies();
        let record = bodies
            .get(id_of(body))
            .ok_or(ForecastError::NotABody(body))?;
        Ok((record.filter.craft != Filter::SCENERY)
            .then(|| entity_of(bodies.crafts.craft_of(record.id))))
    }
}
