//! Reads the round bodies that have no parent, which are most.

use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;

use super::carriers::{Carriers, Rare, WithRare, WithoutRare};
use super::dimension::Dimension;
use super::extras::{Extras, Rules};
use super::reader::{Inheritable, InheritableItem, Reader, leave_out};
use super::world_pose::WorldPose;
use crate::motion::{Course, Spin};
use crate::settings::{CheckedSettings, PredictionPlane};

pub(super) type Components<V> = (
    Entity,
    &'static Transform,
    &'static <V as Dimension>::Ball,
    Option<&'static <V as Dimension>::Velocity>,
    Inheritable,
);
/// A shape wins over a ball.
pub(super) type IsRound<V> = Without<<V as Dimension>::Shape>;
pub(super) type Roots<'w, 's, V> =
    Query<'w, 's, Components<V>, (IsRound<V>, Without<ChildOf>, WithoutRare<V>)>;
pub(super) type RareRoots<'w, 's, V> =
    Query<'w, 's, (Components<V>, Rare<V>), (IsRound<V>, Without<ChildOf>, WithRare<V>)>;

#[inline(always)]
pub(super) fn gather_roots<V: Dimension>(
    roots: &Roots<V>,
    reader: &mut Reader<V>,
    plane: PredictionPlane,
) {
    let Ok(tables) = roots.contiguous_iter() else {
        // A game's own sparse disabling component rules out reading whole tables.
        for (entity, transform, shape, velocity, own) in roots {
            reader.add_root(entity, transform, shape, velocity, own, plane);
        }
        return;
    };
    for (entities, transforms, shapes, velocities, columns) in tables {
        let rows = entities.iter().zip(transforms).zip(shapes);
        let (layers, look_aheads, margins) = (columns.layers, columns.look_ahead, columns.margin);
        // Most bodies are this plain, and a loop of their own spares them every other check.
        if let (Some(velocities), None, None, None) = (velocities, layers, look_aheads, margins) {
            for (((&entity, transform), shape), velocity) in rows.zip(velocities) {
                reader.add_root(
                    entity,
                    transform,
                    shape,
                    Some(velocity),
                    InheritableItem::NONE,
                    plane,
                );
            }
            continue;
        }
        for (row, ((&entity, transform), shape)) in rows.enumerate() {
            let own = InheritableItem {
                layers: layers.map(|all| &all[row]),
                look_ahead: look_aheads.map(|all| &all[row]),
                margin: margins.map(|all| &all[row]),
            };
            reader.add_root(
                entity,
                transform,
                shape,
                velocities.map(|all| &all[row]),
                own,
                plane,
            );
        }
    }
}

pub(super) fn gather_rare_roots<V: Dimension>(
    roots: &RareRoots<V>,
    carriers: &Carriers<V>,
    reader: &mut Reader<V>,
    settings: &CheckedSettings,
) {
    let (step, has_attractors) = (
        settings.integration_step,
        reader.bodies.gravity.has_attractors(),
    );
    roots
        .iter()
        .for_each(|((entity, transform, shape, velocity, own), rare)| {
            let mut pose = WorldPose::of_root(transform, settings.plane);
            let mut course = Course::straight(entity, pose.position, V::default());
            if let Some(velocity) = velocity {
                course.velocity = **velocity;
                rare.bend(&mut course);
            }
            if let Err(bad) = rare.validate().and_then(|()| course.validate(step)) {
                return leave_out(reader.warnings, (entity, bad));
            }
            let mut rules = Rules::default();
            carriers.inherit(&mut rules, &rare);
            let is_straight = course.is_straight(has_attractors);
            let spin = match rare.pivot {
                Some(_) => {
                    carriers.spin(&[entity], pose.position, settings.plane, |spin, offset| {
                        (spin, offset)
                    })
                }
                None => Spin::default(),
            };
            let extras = Extras::new(course, spin, rules, is_straight, |it| it.path(0.0, step));
            let craft = (velocity.is_some() || rare.spin.is_some()).then_some(entity);
            if craft.is_some() {
                pose.position = rare.lifted(pose.position, settings.plane);
            }
            reader.add_with_extras(entity, pose, V::radius(shape), craft, own, extras);
        });
}
