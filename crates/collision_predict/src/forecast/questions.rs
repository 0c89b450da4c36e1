//! The system parameter, and the questions that try a body or a velocity.

use bevy_ecs::{prelude::*, system::SystemParam};
use bevy_math::{Vec2, Vec3};

use super::results::{ForecastError, ForecastHit};
use crate::bodies::BodyRecord;
use crate::broad_phase::Filter;
use crate::components::PredictionLayers;
use crate::geometry::{Approach, Body, PredictionVector, Touching};
use crate::narrow_phase;
use crate::pipeline::LatestTick;

/// Asks "what if" of the bodies as they were on the latest tick. Before the first there are none.
///
/// A system that is not ordered against the plugin sees the old tick or the new, and never a mixture.
///
/// It reads no components, so it never conflicts with `&mut Transform` or `&mut Velocity2d` in the
/// same system. Questions use the plugin's trees, so their cost follows the bodies that are near the
/// course in question, and hardly the size of the scene.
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
        Ok(self.soonest_first(hits))
    }

    /// What would be predicted for the whole craft of `entity` at another velocity, soonest first.
    ///
    /// `entity` is a body, the entity that gives bodies their velocity, or an ancestor of scenery. As in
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
        Ok(self.soonest_first(hits))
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
        Ok((record.filter.craft != Filter::SCENERY)
            .then(|| self.latest.bodies.crafts.craft_of(body)))
    }

    /// Every body that would move if `entity` did, in order. There is at least one.
    pub(super) fn craft(&self, entity: Entity) -> Result<Vec<BodyRecord<V>>, ForecastError> {
        let LatestTick {
            bodies, settings, ..
        } = &*self.latest;
        let mut craft: Vec<_> = bodies
            .covered_by(bodies.crafts.craft_of(entity))
            .copied()
            .collect();
        craft.sort_unstable_by_key(|own| bodies.rank(own.entity));
        // With a velocity, scenery would be a craft, and look ahead like one.
        for own in craft
            .iter_mut()
            .filter(|own| own.filter.craft == Filter::SCENERY)
        {
            own.filter.craft = Filter::NO_CRAFT;
            if own.horizon == 0.0 {
                own.horizon = settings.horizon;
            }
        }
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
        let bodies = &self.latest.bodies;
        // The filters part a craft from itself, but not scenery that only pretends to be one.
        let is_outside = move |other: &&BodyRecord<V>| {
            other.filter.craft != Filter::SCENERY
                || craft
                    .binary_search_by_key(&bodies.rank(other.entity), |own| bodies.rank(own.entity))
                    .is_err()
        };
        craft.iter().flat_map(move |own| {
            let others = self.near(&own.with_velocity(velocity), spread);
            others.filter(is_outside).map(move |other| (own, other))
        })
    }

    fn soonest_first(&self, hits: impl Iterator<Item = ForecastHit<V>>) -> Vec<ForecastHit<V>> {
        let (mut hits, rank) = (Vec::from_iter(hits), |body| self.latest.bodies.rank(body));
        hits.sort_by_cached_key(|hit| {
            (
                hit.impact.time.to_bits(),
                rank(hit.other),
                hit.own.map(rank),
            )
        });
        hits
    }

    pub(super) fn touching(&self) -> Touching {
        self.latest.settings.touching
    }

    pub(super) fn body_count(&self) -> usize {
        self.latest.bodies.len()
    }

    pub(super) fn near<'a>(
        &'a self,
        probe: &BodyRecord<V>,
        spread: f32,
    ) -> impl Iterator<Item = &'a BodyRecord<V>> + use<'a, V> {
        let mut slots = Vec::new();
        // With no bound on its breadth it is never cut short.
        let _ = self
            .latest
            .broad_phase
            .query(&probe.proxy(), spread, usize::MAX, &mut slots);
        let records = self.latest.bodies.records();
        slots.into_iter().map(|slot| &records[slot as usize])
    }

    pub(super) fn hit(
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
