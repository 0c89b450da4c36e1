//! Turns one body's components into a record, or warns of why it cannot.

use core::fmt::Debug;

use bevy_derive::{Deref, DerefMut};
use bevy_ecs::{prelude::*, query::QueryData};
use bevy_math::DAffine3;

use super::carriers::Fault;
use super::dimension::Dimension;
use super::extras::Extras;
use super::record::{BodyRecord, NO_MARGIN};
use super::store::BodyStore;
use super::world_pose::WorldPose;
use crate::broad_phase::{EscapeCheck, Filter};
use crate::components::{LookAhead, NearMissMargin, PredictionLayers};
use crate::geometry::{Body, is_length};
use crate::shapes::{Placed, Shape};
use crate::warnings::Warnings;

/// The components that a body takes from its craft if it has none of its own.
#[derive(QueryData)]
#[query_data(contiguous(all))]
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

    /// The record of a body that has these. `craft` is the entity that has the velocity, with that velocity.
    #[inline(always)]
    pub(super) fn record<V: Dimension>(
        &self,
        entity: Entity,
        pose: WorldPose<V>,
        radius: f32,
        craft: Option<(Entity, V)>,
        default_horizon: f32,
    ) -> BodyRecord<V> {
        let (craft, velocity, horizon) = match craft {
            Some((owner, velocity)) => (owner.index_u32(), velocity, default_horizon),
            None => (Filter::SCENERY, V::default(), 0.0),
        };
        let PredictionLayers {
            memberships,
            filters,
        } = self.layers.copied().unwrap_or_default();
        let margin = self.margin.map(|own| own.0).filter(|&gap| gap >= 0.0);
        BodyRecord {
            horizon: self.look_ahead.map_or(horizon, |own| own.0),
            ball: Body::new(pose.position, velocity, radius * pose.scale),
            filter: Filter {
                memberships,
                filters,
                craft,
            },
            margin: margin.unwrap_or(NO_MARGIN),
            entity,
        }
    }
}

pub(crate) struct Reader<'a, V: Dimension> {
    pub bodies: &'a mut BodyStore<V>,
    pub warnings: &'a mut Warnings,
    pub escape_check: EscapeCheck<'a, V>,
    pub default_horizon: f32,
}

impl<V: Dimension> Reader<'_, V> {
    /// `craft` is the entity that has the velocity, with that velocity.
    #[inline(always)]
    pub fn add(
        &mut self,
        entity: Entity,
        pose: WorldPose<V>,
        radius: f32,
        craft: Option<(Entity, V)>,
        inheritable: InheritableItem,
    ) {
        let record = inheritable.record(entity, pose, radius, craft, self.default_horizon);
        let is_set = (self.bodies).set_if_only_moved((&record, radius), self.escape_check);
        if !is_set && self.is_valid(&record, radius) {
            self.bodies.set(entity, record);
        }
    }

    /// As [`add`](Self::add), where `craft` is `None` for scenery.
    #[inline(always)]
    pub fn add_with_extras(
        &mut self,
        entity: Entity,
        pose: WorldPose<V>,
        radius: f32,
        craft: Option<Entity>,
        inheritable: InheritableItem,
        extras: Extras<V>,
    ) {
        let craft = craft.map(|craft| (craft, extras.velocity()));
        if let Some(slot) =
            self.add_rare(entity, pose, radius, craft, inheritable, extras.is_curved)
        {
            self.bodies.set_extras(slot, |old| *old = extras);
        }
    }

    /// As [`add`](Self::add), for a body that is to have extras. Returns its slot, unless it is left out.
    #[inline(always)]
    pub fn add_rare(
        &mut self,
        entity: Entity,
        pose: WorldPose<V>,
        radius: f32,
        craft: Option<(Entity, V)>,
        inheritable: InheritableItem,
        is_curved: bool,
    ) -> Option<usize> {
        if !is_curved {
            self.add(entity, pose, radius, craft, inheritable);
            return self.bodies.fresh_slot(entity);
        }
        let record = inheritable.record(entity, pose, radius, craft, self.default_horizon);
        (self.is_valid(&record, radius)).then(|| self.bodies.set(entity, record))
    }

    /// The ball that holds a `shape` with this pose and scale, as a pose and a radius. Warns if there is none.
    #[inline]
    pub fn ball_of(
        &mut self,
        entity: Entity,
        shape: &Shape,
        pose: &DAffine3,
        scale: f32,
    ) -> Option<(WorldPose<V>, f32)> {
        let bad = match shape.fault() {
            Some(fault) => ("shape", fault),
            None if !pose.matrix3.is_finite() => {
                ("rotation or scale", "NaN or infinite".to_owned())
            }
            None => {
                let (position, radius) = Placed::ball(shape, pose, scale.into());
                return Some((
                    WorldPose {
                        position,
                        scale: 1.0,
                    },
                    radius,
                ));
            }
        };
        leave_out(self.warnings, (entity, bad));
        None
    }

    /// Warns if it is not.
    #[inline(always)]
    fn is_valid(&mut self, record: &BodyRecord<V>, unscaled_radius: f32) -> bool {
        let is_valid = record.is_valid(unscaled_radius);
        if !is_valid {
            self.report_invalid(record.entity, record.ball, unscaled_radius, record.horizon);
        }
        is_valid
    }

    #[cold]
    fn report_invalid(
        &mut self,
        entity: Entity,
        body: Body<V>,
        unscaled_radius: f32,
        horizon: f32,
    ) {
        let (field, value): (_, &dyn Debug) = if !body.position.all_finite() {
            ("position", &body.position)
        } else if !body.velocity.all_finite() {
            ("velocity", &body.velocity)
        } else if !is_length(unscaled_radius) {
            ("radius", &unscaled_radius)
        } else if !is_length(body.radius) {
            ("radius times its scale", &body.radius)
        } else {
            ("LookAhead", &horizon)
        };
        leave_out(self.warnings, (entity, (field, format!("{value:?}"))));
    }

    /// For a body whose only velocity, its own or an ancestor's, is of the other dimension.
    #[cold]
    pub fn report_wrong_velocity(&mut self, entity: Entity) {
        let [ball, right, wrong] = V::NAMES;
        let shape = if self
            .bodies
            .get(entity)
            .is_some_and(|body| body.shape.is_some())
        {
            "shape"
        } else {
            ball
        };
        let fault = format_args!("counts as scenery: its {shape} needs a {right}, not a {wrong}");
        self.warnings.report(entity, "wrong velocity", fault);
    }
}

/// The warnings of every system that reads bodies, since several may meet the same fault.
#[derive(Resource, Default, Deref, DerefMut)]
pub(crate) struct BodyWarnings(Warnings);

#[cold]
pub(crate) fn leave_out(warnings: &mut Warnings, (entity, (field, value)): Fault) {
    // Every shot of a game may outlive its time by a tick, and one warning will do for them all.
    let is_expired = field == "ExpiresIn" && value != "NaN";
    if !is_expired || warnings.is_new(Entity::PLACEHOLDER, field) {
        let fault = format_args!("is left out of collision prediction: its {field} is {value}");
        warnings.report(entity, "left out", fault);
    }
}
