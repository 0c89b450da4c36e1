//! The first step of a tick: finds every body's components.

use bevy_ecs::{entity_disabling::Disabled, prelude::*, query::Allow};
use bevy_platform::time::Instant;
use bevy_transform::components::Transform;

use crate::{
    bodies::Bodies,
    checked_settings::CheckedSettings,
    diagnostics::Tally,
    dimension::Dimension,
    intake::{Intake, Options, OptionsItem},
    placement::Ancestry,
    predict::Predictor,
    warnings::EntityWarnings,
};

type Components<V> = (
    Entity,
    &'static Transform,
    &'static <V as Dimension>::Shape,
    Option<&'static <V as Dimension>::Velocity>,
    Options,
);
type Roots<'w, 's, V> = Query<'w, 's, Components<V>, Without<ChildOf>>;

pub(crate) fn gather<V: Dimension>(
    roots: Roots<V>,
    children: Query<(Components<V>, &ChildOf)>,
    crafts: Query<(Entity, &V::Velocity, Options), Allow<Disabled>>,
    ancestry: Ancestry,
    settings: Res<CheckedSettings>,
    predictor: Res<Predictor<V>>,
    mut tally: ResMut<Tally>,
    mut bodies: ResMut<Bodies<V>>,
    mut warnings: Local<EntityWarnings>,
) {
    let start = Instant::now();
    bodies.begin(roots.count() + children.count(), settings.past > 0.0);
    let mut intake = Intake {
        bodies: &mut *bodies,
        warnings: &mut warnings,
        watch: predictor.search.watch(),
        default_horizon: settings.horizon,
    };
    gather_roots(&roots, &mut intake);

    for ((entity, transform, shape, velocity, mut options), child_of) in &children {
        let mut craft = velocity.map(|velocity| (entity, **velocity));
        let placement = ancestry.place(transform, Some(child_of.parent()), |ancestor| {
            if craft.is_none()
                && let Ok((owner, velocity, inherited)) = crafts.get(ancestor)
            {
                craft = Some((owner, **velocity));
                options.layers = options.layers.or(inherited.layers);
                options.look_ahead = options.look_ahead.or(inherited.look_ahead);
                options.margin = options.margin.or(inherited.margin);
            }
        });
        match placement {
            Some(placement) => intake.add(entity, placement, shape, craft, options),
            None => intake.leave_out(entity, "ChildOf", "a loop of ancestors"),
        }
        if let Some((owner, _)) = craft.filter(|&(owner, _)| owner != entity) {
            intake.bodies.add_part(owner, entity);
        }
    }

    bodies.finish();
    warnings.end_tick();
    tally.bodies += bodies.len();
    tally.add_time_since(start);
}

#[inline(always)]
fn gather_roots<V: Dimension>(roots: &Roots<V>, intake: &mut Intake<V>) {
    let Ok(tables) = roots.contiguous_iter() else {
        // A game's own sparse disabling component rules out reading whole tables.
        for (entity, transform, shape, velocity, options) in roots {
            intake.add_root(entity, transform, shape, velocity, options);
        }
        return;
    };
    for (entities, transforms, shapes, velocities, options) in tables {
        let rows = entities.iter().zip(transforms).zip(shapes);
        let (layers, look_aheads, margins) = (options.layers, options.look_ahead, options.margin);
        // Most bodies are this plain, and a loop of their own spares them every other check.
        if let (Some(velocities), None, None, None) = (velocities, layers, look_aheads, margins) {
            for (((&entity, transform), shape), velocity) in rows.zip(velocities) {
                intake.add_root(entity, transform, shape, Some(velocity), OptionsItem::NONE);
            }
            continue;
        }
        for (row, ((&entity, transform), shape)) in rows.enumerate() {
            let options = OptionsItem {
                layers: layers.map(|all| &all[row]),
                look_ahead: look_aheads.map(|all| &all[row]),
                margin: margins.map(|all| &all[row]),
            };
            intake.add_root(
                entity,
                transform,
                shape,
                velocities.map(|all| &all[row]),
                options,
            );
        }
    }
}
