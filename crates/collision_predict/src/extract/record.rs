//! Makes one body's record, and warns if that is not valid.

use core::fmt::Debug;

use bevy_derive::{Deref, DerefMut};
use bevy_ecs::{prelude::*, query::QueryData};
use collision_predict_core::{
    geometry::{Body, PredictionVector, is_length},
    motion::BadValue,
    world::{BodyRecord, Filter, NO_MARGIN},
};

use crate::components::{LookAhead, NearMissMargin, PredictionLayers};
use crate::ids::{entity_of, id_of};
use crate::warnings::Warnings;

/// The components that a body takes from its craft if it has none of its own.
#[derive(QueryData)]
#[query_data(contiguous(all), derive(Clone, Copy))]
pub(crate) struct Inheritable {
    pub layers: Option<&'static PredictionLayers>,
    pub look_ahead: Option<&'static LookAhead>,
    pub margin: Option<&'static NearMissMargin>,
}

impl InheritableItem<'_, '_> {
    pub const NONE: Self = Self {
        layers: None,
        look_ahead: None,
        margin: None,
    };

    /// The record of a body that has these components. `craft` is the entity of the body's craft with the body's velocity, or
    /// `None` for scenery.
    #[inline(always)]
    pub(super) fn record<V: PredictionVector>(
        &self,
        entity: Entity,
        (position, radius): (V, f32),
        craft: Option<(Entity, V)>,
        default_horizon: f32,
    ) -> BodyRecord<V> {
        match craft {
            Some((owner, velocity)) => self.in_craft(
                entity,
                Body::new(position, velocity, radius),
                owner.index_u32(),
                default_horizon,
            ),
            None => self.in_craft(
                entity,
                Body::new(position, V::default(), radius),
                Filter::SCENERY,
                0.0,
            ),
        }
    }

    /// Like [`record`](Self::record), for a `ball` in the `craft` that has this number.
    #[inline(always)]
    pub(super) fn in_craft<V: PredictionVector>(
        &self,
        entity: Entity,
        ball: Body<V>,
        craft: u32,
        horizon: f32,
    ) -> BodyRecord<V> {
        let PredictionLayers {
            memberships,
            filters,
        } = self.layers.copied().unwrap_or_default();
        let margin = self.margin.map(|own| own.0).filter(|&gap| gap >= 0.0);
        BodyRecord {
            horizon: self.look_ahead.map_or(horizon, |own| own.0),
            ball,
            filter: Filter {
                memberships,
                filters,
                craft,
            },
            margin: margin.unwrap_or(NO_MARGIN),
            id: id_of(entity),
        }
    }
}

/// The warnings of every system that reads bodies, since several may meet the same fault.
#[derive(Resource, Default, Deref, DerefMut)]
pub(crate) struct BodyWarnings(Warnings);

/// An entity that has a bad value, with the name and the text of that value.
pub(crate) type Fault = (Entity, BadValue);

/// Finds the bad value in a `record` that is not valid. `own_radius` is the body's radius before scaling.
#[cold]
pub(super) fn fault_of<V: PredictionVector>(record: &BodyRecord<V>, own_radius: f32) -> Fault {
    let (field, value): (_, &dyn Debug) = if !record.ball.position.all_finite() {
        ("position", &record.ball.position)
    } else if !record.ball.velocity.all_finite() {
        ("velocity", &record.ball.velocity)
    } else if !is_length(own_radius) {
        ("radius", &own_radius)
    } else if !is_length(record.ball.radius) {
        ("radius times its scale", &record.ball.radius)
    } else {
        ("LookAhead", &record.horizon)
    };
    (entity_of(record.id), (field, format!("{value:?}")))
}

/// Warns that an entity is left out because of a fault.
#[cold]
pub(crate) fn leave_out(warnings: &mut Warnings, (entity, (field, value)): Fault) {
    // In some games every shot outlives its `ExpiresIn` by a tick, so one warning covers all the entities that have expired.
    let is_expired = field == "ExpiresIn" && value != "NaN";
    if !is_expired || warnings.is_new(Entity::PLACEHOLDER, field) {
        let fault = format_args!("is left out of collision prediction: its {field} is {value}");
        warnings.report(entity, "left out", fault);
    }
}
