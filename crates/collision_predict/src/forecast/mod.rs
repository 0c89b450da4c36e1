//! Questions about things that have not been decided yet.

mod dodge;
mod headings;
mod results;

use bevy_ecs::{prelude::*, system::SystemParam};
use bevy_math::{Vec2, Vec3};
pub use dodge::DodgeLimits;
pub use headings::BlockedArc;
pub use results::{ForecastError, ForecastHit};

use crate::{
    Approach, Body, PredictionLayers, PredictionVector,
    bodies::Bodies,
    checked_settings::CheckedSettings,
    closest_approach,
    predict::Predictor,
    search::{Filter, Mover},
};

/// Asks "what if" of the bodies as they were on the latest tick. Before the first there are none.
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
    bodies: Res<'w, Bodies<V>>,
    predictor: Res<'w, Predictor<V>>,
    settings: Res<'w, CheckedSettings>,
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
        let probe = Mover {
            body,
            horizon,
            filter,
            ..Mover::default()
        };
        let hits = self
            .near(&probe, 0.0)
            .filter_map(|other| self.hit(None, body, other, horizon));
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
            .filter_map(|(own, other, horizon)| {
                self.hit(
                    Some(own.entity()),
                    Body {
                        velocity,
                        ..own.body
                    },
                    other,
                    horizon,
                )
            });
        Ok(soonest_first(hits.collect()))
    }

    /// The closest approach of two bodies, whatever their layers and horizons.
    /// For a craft with no shape of its own, that of its body with the least clearance.
    pub fn between(&self, a: Entity, b: Entity) -> Result<Approach, ForecastError> {
        let bodies = |entity| {
            self.bodies
                .get(entity)
                .map_or_else(|| self.craft(entity), |body| Ok(vec![*body]))
        };
        let (ours, theirs) = (bodies(a)?, bodies(b)?);
        let approaches = ours
            .iter()
            .flat_map(|a| theirs.iter().map(|b| closest_approach(a.body, b.body)));
        approaches
            .min_by(|one, other| one.clearance.total_cmp(&other.clearance))
            .ok_or(ForecastError::NotABody(a))
    }

    /// The body of `entity` as the plugin saw it: in world space, scaled, and with its craft's
    /// velocity. Ready for [`intercept`](crate::intercept) and the other plain functions.
    pub fn body(&self, entity: Entity) -> Result<Body<V>, ForecastError> {
        self.bodies
            .get(entity)
            .map(|mover| mover.body)
            .ok_or(ForecastError::NotABody(entity))
    }

    /// The entity that gave this body its velocity: itself or an ancestor. `None` for scenery.
    pub fn craft_of(&self, body: Entity) -> Result<Option<Entity>, ForecastError> {
        let mover = self.bodies.get(body).ok_or(ForecastError::NotABody(body))?;
        Ok((mover.filter.craft != Filter::SCENERY).then(|| self.bodies.craft_of(body)))
    }

    /// Every body that would move if `entity` did. There is at least one.
    fn craft(&self, entity: Entity) -> Result<Vec<Mover<V>>, ForecastError> {
        if let Some(&(mut scenery)) = self
            .bodies
            .get(entity)
            .filter(|own| own.filter.craft == Filter::SCENERY)
        {
            // With a velocity it would be a craft, and look ahead like one.
            scenery.filter.craft = Filter::NO_CRAFT;
            if scenery.horizon == 0.0 {
                scenery.horizon = self.settings.horizon;
            }
            return Ok(vec![scenery]);
        }
        let craft: Vec<_> = self
            .bodies
            .covered_by(self.bodies.craft_of(entity))
            .copied()
            .collect();
        if craft.is_empty() {
            Err(ForecastError::NotABody(entity))
        } else {
            Ok(craft)
        }
    }

    /// Each body of `craft` with each other that it may hit at `velocity` ± `spread`, and their horizon.
    fn pairs_at<'a>(
        &'a self,
        craft: &'a [Mover<V>],
        velocity: V,
        spread: f32,
    ) -> impl Iterator<Item = (&'a Mover<V>, &'a Mover<V>, f32)> {
        craft.iter().flat_map(move |own| {
            let probe = Mover {
                body: Body {
                    velocity,
                    ..own.body
                },
                ..*own
            };
            let others = self.near(&probe, spread).filter(|other| other.id != own.id);
            others.map(move |other| (own, other, own.horizon.max(other.horizon)))
        })
    }

    fn near<'a>(
        &'a self,
        probe: &Mover<V>,
        spread: f32,
    ) -> impl Iterator<Item = &'a Mover<V>> + use<'a, V> {
        let (slots, movers) = (
            self.predictor.search.near(probe, spread),
            self.bodies.movers(),
        );
        slots
            .into_iter()
            .filter_map(|slot| movers.get(slot as usize))
    }

    fn hit(
        &self,
        own: Option<Entity>,
        body: Body<V>,
        other: &Mover<V>,
        horizon: f32,
    ) -> Option<ForecastHit<V>> {
        let impact = self
            .settings
            .touching
            .first_impact(body, other.body, horizon)?;
        Some(ForecastHit::new(other.entity(), own, impact))
    }
}

fn require(valid: bool) -> Result<(), ForecastError> {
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
