//! The system parameter, and the questions that try a body or a velocity.

use bevy_ecs::{prelude::*, system::SystemParam};
use bevy_math::{Vec2, Vec3};

use super::results::{ForecastError, ForecastHit};
use crate::bodies::BodyRecord;
use crate::broad_phase::Filter;
use crate::components::PredictionLayers;
use crate::geometry::{Approach, Body, PredictionVector};
use crate::narrow_phase;
use crate::pipeline::LatestTick;

/// Asks "what if" of the bodies as they were on the latest tick. Before the first there are none.
///
/// A system that is not ordered against the plugin sees the old tick or the new, and never a mixture.
///
/// It reads no components, so it never conflicts with `&mut Transform` or `&mut Velocity2d` in the
/// same system. Questions use the plugin's search, and cost microseconds even in a huge scene.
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

/// [`Forecast`] for spheres. It has all but `blocked_headings` and `dodge`.
pub type Forecast3d<'w> = Forecast<'w, Vec3>;

impl<V: PredictionVector> Forecast<'_, V> {
    /// What a body that does not exist would hit within `horizon` seconds, soonest first.
    pub fn cast(
        &self,
        body: Body<V>,
        horizon: f32,
        layers: PredictionLayers,
    ) -> Result<Vec<ForecastHit<V>>, ForecastError> {
        require(body.is_valid() && horizon >= 0.0)?;
        let filter = Filter {
            memberships: layers.memberships,
            filters: layers.filters,
            craft: Filter::NO_CRAFT,
        };
        let probe = BodyRecord {
            ball: body,
            horizon,
            filter,
            ..BodyRecord::default()
        };
        let hits = self
            .near(&probe, 0.0)
            .filter_map(|other| self.hit(&probe, other, horizon));
        Ok(soonest_first(hits.collect()))
    }

    /// What would be predicted for the whole craft of `entity` at another velocity, soonest first.
    ///
    /// `entity` is a body, or the entity that gives bodies their velocity. As in
    /// [`Predictions`](crate::Predictions), each pair uses the larger of its horizons.
    pub fn what_if(
        &self,
        entity: Entity,
        velocity: V,
    ) -> Result<Vec<ForecastHit<V>>, ForecastError> {
        let craft = self.craft(entity)?;
        require(velocity.all_finite())?;
        let hits = self
            .pairs_at(&craft, velocity, 0.0)
            .filter_map(|(own, other)| {
                self.hit(
                    &own.with_velocity(velocity),
                    other,
                    own.horizon.max(other.horizon),
                )
            });
        Ok(soonest_first(hits.collect()))
    }

    /// The closest approach of two bodies, whatever their layers and horizons.
    /// For a craft with no shape of its own, that of its body with the least clearance.
    pub fn between(&self, a: Entity, b: Entity) -> Result<Approach, ForecastError> {
        let bodies = |entity| {
            self.latest
                .bodies
                .get(entity)
                .map_or_else(|| self.craft(entity), |body| Ok(vec![*body]))
        };
        let (ours, theirs) = (bodies(a)?, bodies(b)?);
        let approaches = ours
            .iter()
            .flat_map(|a| theirs.iter().map(|b| narrow_phase::approach(a, b)));
        approaches
            .min_by(|one, other| one.clearance.total_cmp(&other.clearance))
            .ok_or(ForecastError::NotABody(a))
    }

    /// The body of `entity` as the plugin saw it: in world space, scaled, and with its craft's
    /// velocity. Ready for [`intercept`](crate::intercept) and the other plain functions.
    pub fn body(&self, entity: Entity) -> Result<Body<V>, ForecastError> {
        self.latest
            .bodies
            .get(entity)
            .map(|record| record.ball)
            .ok_or(ForecastError::NotABody(entity))
    }

    /// The entity that gave this body its velocity: itself or an ancestor. `None` for scenery.
    pub fn craft_of(&self, body: Entity) -> Result<Option<Entity>, ForecastError> {
        let record = self
            .latest
            .bodies
            .get(body)
            .ok_or(ForecastError::NotABody(body))?;
        Ok((record.filter.craft != Filter::SCENERY).then(|| self.latest.bodies.craft_of(body)))
    }

    /// Every body that would move if `entity` did. There is at least one.
    pub(super) fn craft(&self, entity: Entity) -> Result<Vec<BodyRecord<V>>, ForecastError> {
        if let Some(&(mut scenery)) = self
            .latest
            .bodies
            .get(entity)
            .filter(|own| own.filter.craft == Filter::SCENERY)
        {
            // With a velocity it would be a craft, and look ahead like one.
            scenery.filter.craft = Filter::NO_CRAFT;
            if scenery.horizon == 0.0 {
                scenery.horizon = self.latest.settings.horizon;
            }
            return Ok(vec![scenery]);
        }
        let craft: Vec<_> = self
            .latest
            .bodies
            .covered_by(self.latest.bodies.craft_of(entity))
            .copied()
            .collect();
        if craft.is_empty() {
            Err(ForecastError::NotABody(entity))
        } else {
            Ok(craft)
        }
    }

    /// Each body of `craft` with each other that it may hit at `velocity` ± `spread`.
    pub(super) fn pairs_at<'a>(
        &'a self,
        craft: &'a [BodyRecord<V>],
        velocity: V,
        spread: f32,
    ) -> impl Iterator<Item = (&'a BodyRecord<V>, &'a BodyRecord<V>)> {
        craft.iter().flat_map(move |own| {
            self.near(&own.with_velocity(velocity), spread)
                .filter(|other| other.entity != own.entity)
                .map(move |other| (own, other))
        })
    }

    fn near<'a>(
        &'a self,
        probe: &BodyRecord<V>,
        spread: f32,
    ) -> impl Iterator<Item = &'a BodyRecord<V>> + use<'a, V> {
        let slots = self.latest.broad_phase.query(&probe.proxy(), spread);
        let records = self.latest.bodies.records();
        slots.into_iter().map(|slot| &records[slot as usize])
    }

    fn hit(
        &self,
        own: &BodyRecord<V>,
        other: &BodyRecord<V>,
        horizon: f32,
    ) -> Option<ForecastHit<V>> {
        let impact = narrow_phase::impact(own, other, horizon, self.latest.settings.touching)?;
        let own = Some(own.entity).filter(|&entity| entity != Entity::PLACEHOLDER);
        Some(ForecastHit::new(other.entity, own, impact))
    }
}

pub(super) fn require(valid: bool) -> Result<(), ForecastError> {
    valid.then_some(()).ok_or(ForecastError::InvalidInput)
}

fn soonest_first<V: PredictionVector>(mut hits: Vec<ForecastHit<V>>) -> Vec<ForecastHit<V>> {
    hits.sort_unstable_by_key(|hit| {
        (
            hit.impact.time.to_bits(),
            hit.other.index_u32(),
            hit.own.map(Entity::index_u32),
        )
    });
    hits
}
