//! Reads the round bodies that have no parent, which are most.

use bevy_ecs::{prelude::*, query::QueryItem};
use bevy_transform::components::Transform;

use super::carriers::{Carriers, Craft, Rare, WithRare, WithoutRare};
use super::dimension::Dimension;
use super::extras::{Extras, Rules};
use super::reader::{Inheritable, InheritableItem, Reader, leave_out};
use super::shard::Shard;
use super::world_pose::WorldPose;
use crate::broad_phase::EscapeCheck;
use crate::buffers::prefetch_line;
use crate::motion::{Course, Spin};
use crate::parallel::Workers;
use crate::settings::{CheckedSettings, PredictionPlane};

/// A transform is fetched this many rows before it is read. The processor alone stops at each page.
const AHEAD: usize = 48;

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

pub(super) fn gather_roots<V: Dimension>(
    roots: &Roots<V>,
    reader: &mut Reader<V>,
    plane: PredictionPlane,
    workers: Workers,
) {
    let (horizon, check) = (reader.default_horizon, reader.escape_check);
    let left = match roots.count() {
        0 => return,
        // A game's own sparse disabling component rules out reading whole tables.
        _ if roots.contiguous_iter().is_err() => roots.iter().map(|row| row.0).collect(),
        // As a constant, the plane costs the loop nothing.
        rows => reader.bodies.in_shards(rows, workers, |shard| match plane {
            PredictionPlane::Xz if V::AXES == 2 => {
                read_tables::<V, true>(roots, shard, check, horizon)
            }
            _ => read_tables::<V, false>(roots, shard, check, horizon),
        }),
    };
    for (entity, transform, ball, velocity, own) in
        left.into_iter().filter_map(|entity| roots.get(entity).ok())
    {
        let craft = velocity.map(|velocity| (entity, **velocity));
        reader.add(
            entity,
            WorldPose::of_root(transform, plane),
            V::radius(ball),
            craft,
            own,
        );
    }
}

fn read_tables<V: Dimension, const IS_XZ: bool>(
    roots: &Roots<V>,
    shard: &mut Shard<V>,
    check: EscapeCheck<V>,
    horizon: f32,
) {
    let plane = if IS_XZ {
        PredictionPlane::Xz
    } else {
        PredictionPlane::Xy
    };
    for (entities, transforms, balls, velocities, columns) in
        roots.contiguous_iter().into_iter().flatten()
    {
        let (transforms, balls) = (&transforms[..entities.len()], &balls[..entities.len()]);
        let read = core::convert::identity(
            #[inline(always)]
            |row: usize, velocity: Option<&V::Velocity>, own: InheritableItem| {
                prefetch_line(transforms, row + AHEAD);
                let (entity, radius) = (entities[row], V::radius(&balls[row]));
                let (pose, craft) = (
                    WorldPose::of_root(&transforms[row], plane),
                    velocity.map(|it| (entity, **it)),
                );
                (own.record(entity, pose, radius, craft, horizon), radius)
            },
        );
        match (
            velocities,
            columns.layers,
            columns.look_ahead,
            columns.margin,
        ) {
            // Most movers and scenery are this plain, and a loop of their own spares them every other check.
            (Some(velocities), None, None, None) => {
                shard.update(
                    entities,
                    check,
                    #[inline(always)]
                    |row| read(row, Some(&velocities[row]), InheritableItem::NONE),
                );
            }
            (None, None, None, None) => {
                shard.update(
                    entities,
                    check,
                    #[inline(always)]
                    |row| read(row, None, InheritableItem::NONE),
                );
            }
            (velocities, layers, look_aheads, margins) => shard.update(
                entities,
                check,
                #[inline(always)]
                |row| {
                    let own = InheritableItem {
                        layers: layers.map(|all| &all[row]),
                        look_ahead: look_aheads.map(|all| &all[row]),
                        margin: margins.map(|all| &all[row]),
                    };
                    read(row, velocities.map(|all| &all[row]), own)
                },
            ),
        }
    }
}

pub(super) fn gather_rare_roots<V: Dimension>(
    roots: &RareRoots<V>,
    carriers: &Carriers<V>,
    reader: &mut Reader<V>,
    settings: &CheckedSettings,
) {
    let has_attractors = reader.bodies.gravity.has_attractors();
    roots.iter().for_each(
        #[inline(always)]
        |((entity, transform, ball, velocity, own), rare)| {
            let pose = WorldPose::of_root(transform, settings.plane);
            // Shots and ships are this plain, and are spared every other check.
            let course =
                velocity.and_then(|velocity| rare.plain_course(entity, pose.position, **velocity));
            if let Some(course) = course.map(|course| Course {
                step: carriers.step_of(&course, settings),
                ..course
            }) && course.is_valid()
            {
                let (mut rules, is_curved) =
                    (Rules::default(), !course.is_straight(has_attractors));
                carriers.inherit(&mut rules, &rare);
                let (radius, craft) = (V::radius(ball), Some((entity, course.velocity)));
                if let Some(slot) = reader.add_rare(entity, pose, radius, craft, own, is_curved) {
                    (reader.bodies).set_extras(
                        slot,
                        #[inline(always)]
                        |old| old.set_plain(course, rules, is_curved),
                    );
                }
            } else if let Ok(root) = roots.get(entity) {
                add_rare_root(root, carriers, reader, settings);
            }
        },
    );
}

#[inline(never)]
fn add_rare_root<V: Dimension>(
    ((entity, transform, ball, velocity, own), rare): QueryItem<(Components<V>, Rare<V>)>,
    carriers: &Carriers<V>,
    reader: &mut Reader<V>,
    settings: &CheckedSettings,
) {
    let mut pose = WorldPose::of_root(transform, settings.plane);
    let craft = Craft {
        entity,
        depth: 0,
        velocity: velocity.map(|velocity| **velocity),
    };
    let checked = rare.validate().map_err(|bad| (entity, bad));
    let course = match checked.and_then(|()| carriers.course(craft, pose.position, settings)) {
        Ok(course) => course,
        Err(fault) => return leave_out(reader.warnings, fault),
    };
    let mut rules = Rules::default();
    carriers.inherit(&mut rules, &rare);
    let is_straight = course.is_straight(reader.bodies.gravity.has_attractors());
    let spin = match rare.pivot {
        Some(_) => Spin::new(&carriers.arms(&[entity], pose.position, settings.plane)),
        None => Spin::default(),
    };
    let extras = Extras::new(course, spin, rules, is_straight, |it| it.path(0.0));
    let craft = (velocity.is_some() || rare.spin.is_some()).then_some(entity);
    if craft.is_some() {
        pose.position = rare.lifted(pose.position, settings.plane);
    }
    reader.add_with_extras(entity, pose, V::radius(ball), craft, own, extras);
}
