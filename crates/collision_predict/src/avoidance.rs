//! Finding a safe velocity for one craft.
//!
//! [`Forecast::dodge`] gives the safe velocity that is nearest to a preferred velocity, within some [`DodgeLimits`].
//! [`Forecast::blocked_headings`] gives each [`BlockedArc`] of directions in which a craft would collide. For crafts that avoid
//! each other, see [`steering`](crate::steering).

use bevy_ecs::entity::Entity;
use bevy_reflect::{
    Reflect, TypeRegistry,
    serde::{ReflectDeserializeWithRegistry, ReflectSerializeWithRegistry, SerializeWithRegistry},
};
use collision_predict_core::{avoidance::Limits, geometry::PredictionVector};
use serde::{Serializer, ser::SerializeStruct};

use crate::forecast::{Forecast, ForecastError, forecast_error};
use crate::ids::id_of;

#[cfg(feature = "2d")]
pub use collision_predict_core::avoidance::BlockedArc;

/// What a craft can do in a [dodge](crate::Forecast::dodge) or in [`Steering`](crate::Steering), and how much room it wants.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[type_path = "collision_predict::forecast::dodge"]
#[reflect(SerializeWithRegistry, DeserializeWithRegistry)]
#[non_exhaustive]
pub struct DodgeLimits {
    /// The greatest speed. It may be infinite.
    pub max_speed: f32,
    /// The gap to keep from other bodies: zero by default.
    pub margin: f32,
    /// The greatest change from the craft's velocity on the latest tick: infinite by default.
    pub max_change: f32,
    /// How many seconds ahead to be safe, which may be infinite. By default it is each pair's horizon.
    #[reflect(default)]
    pub horizon: Option<f32>,
}

impl DodgeLimits {
    /// Any velocity up to `max_speed`.
    pub const fn new(max_speed: f32) -> Self {
        Self {
            max_speed,
            margin: 0.0,
            max_change: f32::INFINITY,
            horizon: None,
        }
    }

    /// Sets [`max_speed`](Self::max_speed).
    #[must_use]
    pub const fn with_max_speed(self, max_speed: f32) -> Self {
        Self { max_speed, ..self }
    }

    /// Sets [`margin`](Self::margin).
    #[must_use]
    pub const fn with_margin(self, margin: f32) -> Self {
        Self { margin, ..self }
    }

    /// Sets [`max_change`](Self::max_change), for a craft with limited thrust.
    #[must_use]
    pub const fn with_max_change(self, max_change: f32) -> Self {
        Self { max_change, ..self }
    }

    /// Sets [`horizon`](Self::horizon).
    #[must_use]
    pub const fn with_horizon(self, seconds: f32) -> Self {
        Self {
            horizon: Some(seconds),
            ..self
        }
    }

    /// The same limits as the core takes them.
    pub(crate) const fn to_core(self) -> Limits {
        let Self {
            max_speed,
            margin,
            max_change,
            horizon,
        } = self;
        Limits {
            max_speed,
            margin,
            max_change,
            horizon,
        }
    }
}

/// Writes the same form that reflection gives any struct, except that text formats get an infinite horizon as `"inf"`. JSON
/// would otherwise save it as `null`, which also means `None`.
impl SerializeWithRegistry for DodgeLimits {
    fn serialize<S: Serializer>(&self, serializer: S, _: &TypeRegistry) -> Result<S::Ok, S::Error> {
        let is_text = serializer.is_human_readable();
        let mut fields = serializer.serialize_struct("DodgeLimits", 4)?;
        fields.serialize_field("max_speed", &self.max_speed)?;
        fields.serialize_field("margin", &self.margin)?;
        fields.serialize_field("max_change", &self.max_change)?;
        match self.horizon {
            Some(f32::INFINITY) if is_text => fields.serialize_field("horizon", &Some("inf"))?,
            horizon => fields.serialize_field("horizon", &horizon)?,
        }
        fields.end()
    }
}

collision_predict_core::may_be_endless!(DodgeLimits);

impl<V: PredictionVector> Forecast<'_, V> {
    /// The velocity nearest to `preferred`, within `limits`, at which the craft of `entity` hits nothing.
    ///
    /// This is meant for one craft among bodies that keep to their paths. Crafts that avoid each other, or that must get round
    /// something large to reach a goal, need [`Steering`](crate::Steering).
    ///
    /// [`what_if`](Self::what_if) finds no hit at the returned velocity, except that moving out of an existing overlap counts
    /// as safe. The craft draws no nearer to a body that is already within the margin. A body on a curve is given a little more
    /// room than it needs: 2% of the two radii, or more on a very long curve. For a shape that curves or turns, the extra room
    /// is a tenth of the smaller body's size.
    ///
    /// In 3D the answer is approximate: no safe velocity is more than 2% nearer, unless it lies in a gap a thousandth as wide
    /// as the limits. Among very many obstacles, the answer is the nearest velocity that a bounded search finds.
    ///
    /// The craft keeps its thrust, its drag and its gravity. If it has any of those, or if shapes make the exact search slow,
    /// the answer comes from sampling velocities in all directions. That answer is still safe, but a nearer one may lie in a
    /// gap of a few degrees.
    pub fn dodge(
        &self,
        entity: Entity,
        preferred: V,
        limits: DodgeLimits,
    ) -> Result<V, ForecastError> {
        let answer = self
            .latest
            .questions()
            .dodge(id_of(entity), preferred, limits.to_core());
        answer.map_err(forecast_error)
    }
}

#[cfg(feature = "2d")]
impl Forecast<'_, bevy_math::Vec2> {
    /// The headings at which the craft of `entity` would collide if it set out at `speed`, merged and
    /// sorted by start. Headings that lead out of an overlap that exists now are not blocked by it.
    /// A body on a curve is given a little more room than it needs, as by [`dodge`](Self::dodge).
    ///
    /// The craft keeps its thrust, its drag and its gravity. If it has any of those, or is among many shapes that curve or
    /// turn, headings are sampled one by one, and each arc is up to a tenth of a degree too wide. A very narrow opening between
    /// two arcs may then count as blocked.
    pub fn blocked_headings(
        &self,
        entity: Entity,
        speed: f32,
    ) -> Result<Vec<BlockedArc>, ForecastError> {
        let scene = self.latest.predictor.scene();
        collision_predict_core::avoidance::blocked_headings(scene, id_of(entity), speed)
            .map_err(forecast_error)
    }
}
