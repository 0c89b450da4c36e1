//! Turns one body's components into plain numbers, or says why it cannot.

use core::fmt::{Debug, Display};

use bevy_ecs::{prelude::*, query::QueryData};
use bevy_transform::components::Transform;

use crate::{
    Body, LookAhead, NearMissMargin, PredictionLayers,
    bodies::Bodies,
    dimension::Dimension,
    geometry::is_length,
    placement::Placement,
    search::{Filter, Mover, Watch},
    warnings::EntityWarnings,
};

/// The components that a body takes from its craft if it has none of its own.
#[derive(QueryData)]
#[query_data(contiguous(all))]
pub(crate) struct Options {
    pub layers: Option<&'static PredictionLayers>,
    pub look_ahead: Option<&'static LookAhead>,
    pub margin: Option<&'static NearMissMargin>,
}

impl OptionsItem<'_, '_> {
    pub const NONE: Self = Self {
        layers: None,
        look_ahead: None,
        margin: None,
    };
}

pub(crate) struct Intake<'a, V: Dimension> {
    pub bodies: &'a mut Bodies<V>,
    pub warnings: &'a mut EntityWarnings,
    pub watch: Watch<'a, V>,
    pub default_horizon: f32,
}

impl<V: Dimension> Intake<'_, V> {
    #[inline(always)]
    pub fn add_root(
        &mut self,
        entity: Entity,
        transform: &Transform,
        shape: &V::Shape,
        velocity: Option<&V::Velocity>,
        options: OptionsItem,
    ) {
        let craft = velocity.map(|velocity| (entity, **velocity));
        self.add(entity, Placement::of_root(transform), shape, craft, options);
    }

    /// `craft` is the entity that has the velocity, with that velocity.
    #[inline(always)]
    pub fn add(
        &mut self,
        entity: Entity,
        placement: Placement<V>,
        shape: &V::Shape,
        craft: Option<(Entity, V)>,
        options: OptionsItem,
    ) {
        let (craft, velocity, horizon) = match craft {
            Some((owner, velocity)) => (owner.index_u32(), velocity, self.default_horizon),
            None => (Filter::SCENERY, V::default(), 0.0),
        };
        let PredictionLayers {
            memberships,
            filters,
        } = options.layers.copied().unwrap_or_default();
        let margin = options.margin.map(|own| own.0).filter(|&gap| gap >= 0.0);
        let radius = V::radius(shape);
        let mover = Mover {
            horizon: options.look_ahead.map_or(horizon, |own| own.0),
            body: Body::new(placement.position, velocity, radius * placement.scale),
            filter: Filter {
                memberships,
                filters,
                craft,
            },
            margin: margin.unwrap_or(Mover::<V>::NO_MARGIN),
            id: entity.to_bits(),
        };

        // What has not changed since the last tick was checked then.
        let placed = radius >= 0.0 && placement.position.taxicab() <= f32::MAX;
        if placed && self.bodies.set_if_only_moved(entity, &mover, self.watch) {
            return;
        }
        if mover.body.is_valid() && radius >= 0.0 && mover.horizon >= 0.0 {
            self.bodies.set(entity, mover);
        } else {
            self.report_invalid(entity, mover.body, radius, mover.horizon);
        }
    }

    #[cold]
    fn report_invalid(
        &mut self,
        entity: Entity,
        body: Body<V>,
        unscaled_radius: f32,
        horizon: f32,
    ) {
        let (field, value): (&str, &dyn Debug) = if !body.position.all_finite() {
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
        self.leave_out(entity, field, format_args!("{value:?}"));
    }

    pub fn leave_out(&mut self, entity: Entity, field: &str, value: impl Display) {
        let fault = format_args!("is left out of collision prediction: its {field} is {value}");
        self.warnings.report(entity, fault);
    }
}
