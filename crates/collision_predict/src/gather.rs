//! The first step of a tick: from components to plain numbers.

use core::fmt;

use bevy_ecs::{
    entity_disabling::Disabled,
    prelude::*,
    query::{Allow, QueryData},
};
use bevy_platform::time::Instant;
use bevy_transform::components::Transform;

use crate::{
    Body, LookAhead, NearMissMargin, PredictionLayers,
    bodies::Bodies,
    checked_settings::CheckedSettings,
    diagnostics::Tally,
    dimension::Dimension,
    geometry::is_length,
    placement::{Ancestry, Placement},
    search::{Filter, Mover},
    warnings::EntityWarnings,
};

/// The components that a body takes from its craft if it has none of its own.
#[derive(QueryData)]
#[query_data(contiguous(all))]
pub(crate) struct Options {
    layers: Option<&'static PredictionLayers>,
    look_ahead: Option<&'static LookAhead>,
    margin: Option<&'static NearMissMargin>,
}

pub(crate) fn gather<V: Dimension>(
    roots: Query<(Entity, &Transform, &V::Shape, Option<&V::Velocity>, Options), Without<ChildOf>>,
    children: Query<(
        Entity,
        &Transform,
        &V::Shape,
        Option<&V::Velocity>,
        Options,
        &ChildOf,
    )>,
    crafts: Query<(Entity, &V::Velocity, Options), Allow<Disabled>>,
    ancestry: Ancestry,
    settings: Res<CheckedSettings>,
    mut tally: ResMut<Tally>,
    mut bodies: ResMut<Bodies<V>>,
    mut warnings: Local<EntityWarnings>,
) {
    let (bodies, warnings, default_horizon) = (&mut *bodies, &mut *warnings, settings.horizon);
    let start = Instant::now();
    bodies.begin(roots.count() + children.count(), settings.past > 0.0);

    let tables = roots.contiguous_iter();
    let by_table = tables.is_ok();
    for (entities, transforms, shapes, velocities, options) in tables.into_iter().flatten() {
        let rows = entities.iter().zip(transforms).zip(shapes).enumerate();
        // Most bodies are this plain, and a loop of their own spares them every other check.
        if let (Some(velocities), None, None, None) = (
            velocities,
            options.layers,
            options.look_ahead,
            options.margin,
        ) {
            for ((_, ((&entity, transform), shape)), velocity) in rows.zip(velocities) {
                let options = OptionsItem {
                    layers: None,
                    look_ahead: None,
                    margin: None,
                };
                Parts::of_root(entity, transform, shape, Some(velocity), options).store(
                    entity,
                    default_horizon,
                    bodies,
                    warnings,
                );
            }
            continue;
        }
        for (row, ((&entity, transform), shape)) in rows {
            let options = OptionsItem {
                layers: options.layers.map(|all| &all[row]),
                look_ahead: options.look_ahead.map(|all| &all[row]),
                margin: options.margin.map(|all| &all[row]),
            };
            Parts::of_root(
                entity,
                transform,
                shape,
                velocities.map(|all| &all[row]),
                options,
            )
            .store(entity, default_horizon, bodies, warnings);
        }
    }
    // A game's own sparse disabling component rules out reading whole tables.
    for (entity, transform, shape, velocity, options) in roots.iter().take_while(|_| !by_table) {
        Parts::of_root(entity, transform, shape, velocity, options).store(
            entity,
            default_horizon,
            bodies,
            warnings,
        );
    }

    for (entity, transform, shape, velocity, mut options, child_of) in &children {
        let mut craft = velocity.map(|velocity| (entity, **velocity));
        let placement = ancestry.place(transform, Some(child_of.parent()), |ancestor| {
            if craft.is_none()
                && let Ok((owner, velocity, inherited)) = crafts.get(ancestor)
            {
                craft = Some((owner, **velocity));
                options.layers = options.layers.or(inherited.layers);
                options.margin = options.margin.or(inherited.margin);
                options.look_ahead = options.look_ahead.or(inherited.look_ahead);
            }
        });
        match placement {
            Some(placement) => Parts {
                placement,
                shape,
                craft,
                options,
            }
            .store(entity, default_horizon, bodies, warnings),
            None => warnings.report(entity, LeftOut("ChildOf", "a loop of ancestors")),
        }
        if let Some((owner, _)) = craft.filter(|&(owner, _)| owner != entity) {
            bodies.add_part(owner, entity);
        }
    }

    bodies.finish();
    warnings.end_tick();
    tally.bodies += bodies.len();
    tally.add_time_since(start);
}

/// All that makes up one body, not yet checked.
struct Parts<'a, V: Dimension> {
    placement: Placement<V>,
    shape: &'a V::Shape,
    /// The entity that has the velocity, and that velocity.
    craft: Option<(Entity, V)>,
    options: OptionsItem<'a, 'a>,
}

impl<'a, V: Dimension> Parts<'a, V> {
    #[inline(always)]
    fn of_root(
        entity: Entity,
        transform: &Transform,
        shape: &'a V::Shape,
        velocity: Option<&V::Velocity>,
        options: OptionsItem<'a, 'a>,
    ) -> Self {
        let craft = velocity.map(|velocity| (entity, **velocity));
        Self {
            placement: Placement::of_root(transform),
            shape,
            craft,
            options,
        }
    }

    #[inline(always)]
    fn store(
        self,
        entity: Entity,
        default_horizon: f32,
        bodies: &mut Bodies<V>,
        warnings: &mut EntityWarnings,
    ) {
        let (craft, velocity, horizon) = match self.craft {
            Some((owner, velocity)) => (owner.index_u32(), velocity, default_horizon),
            None => (Filter::SCENERY, V::default(), 0.0),
        };
        let horizon = self
            .options
            .look_ahead
            .map_or(horizon, |look_ahead| look_ahead.0);
        let radius = V::radius(self.shape);
        let body = Body::new(
            self.placement.position,
            velocity,
            radius * self.placement.scale,
        );
        let PredictionLayers {
            memberships,
            filters,
        } = self.options.layers.copied().unwrap_or_default();
        let filter = Filter {
            memberships,
            filters,
            craft,
        };
        let margin = self
            .options
            .margin
            .map(|margin| margin.0)
            .filter(|&margin| margin >= 0.0);
        let mover = Mover {
            margin: margin.unwrap_or(Mover::<V>::NO_MARGIN),
            body,
            horizon,
            filter,
            id: entity.to_bits(),
        };

        // What has not changed since the last tick was checked then.
        if radius >= 0.0
            && body.position.taxicab() <= f32::MAX
            && bodies.set_if_only_moved(entity, &mover)
        {
            return;
        }
        if body.is_valid() && radius >= 0.0 && horizon >= 0.0 {
            bodies.set(entity, mover);
        } else {
            report_invalid(entity, body, radius, horizon, warnings);
        }
    }
}

#[cold]
fn report_invalid<V: Dimension>(
    entity: Entity,
    body: Body<V>,
    unscaled_radius: f32,
    horizon: f32,
    warnings: &mut EntityWarnings,
) {
    let (field, value): (&str, &dyn fmt::Debug) = if !body.position.all_finite() {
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
    warnings.report(entity, LeftOut(field, format_args!("{value:?}")));
}

/// The field at fault, and its value.
struct LeftOut<T>(&'static str, T);

impl<T: fmt::Display> fmt::Display for LeftOut<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "is left out of collision prediction: its {} is {}",
            self.0, self.1
        )
    }
}
