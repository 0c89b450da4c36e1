//! Writes one step's moves to the world.

use bevy_ecs::{entity::EntityHashMap, prelude::*};
use bevy_math::{DQuat, DVec3, Vec2, Vec3};

use collision_predict_core::{geometry::WideVector, support::sort::sort_by_key};

use super::plan::{self, Flight, Moves};
use super::poses::Poses;
use crate::components::Dimension;
use crate::components::motion::{Burns, PlannedPath, Precession, Spin2d, Spin3d};

type CraftMotions<'w, 's, V> = Query<
    'w,
    's,
    (
        &'static mut <V as Dimension>::Velocity,
        Option<&'static mut PlannedPath<V>>,
        Option<&'static mut Burns<V>>,
        Option<&'static mut <V as Dimension>::PreciseVelocity>,
    ),
>;
type Spins<'w, 's> = Query<'w, 's, (&'static mut Spin3d, Option<&'static mut Precession>)>;

/// Carries out the [`Moves`] that `plan_moves` has worked out.
pub(super) fn apply_moves(
    mut poses: Poses,
    (mut commands, mut moves, mut flat, mut solid, mut spins, mut flat_spins): (
        Commands,
        ResMut<Moves>,
        CraftMotions<Vec2>,
        CraftMotions<Vec3>,
        Spins,
        Query<&mut Spin2d>,
    ),
) {
    let moves = core::mem::take(&mut *moves);
    if moves.seconds == 0.0 {
        return poses.show_precise();
    }
    poses.unrounded.begin_step();
    poses.show_precise();
    // A craft with a parent moves and turns in world space, whatever its ancestors do. So its target position, and every turn,
    // is worked out before anything moves.
    let nested = nested(&moves.flat, &moves).chain(nested(&moves.solid, &moves));
    let targets: EntityHashMap<DVec3> = nested
        .map(|(entity, travel)| {
            (
                entity,
                moves.wrap.inside(poses.pivot_in_world(entity) + travel),
            )
        })
        .collect();
    let still = targets
        .keys()
        .filter(|entity| !moves.turns.contains_key(*entity));
    let turns = moves.turns.keys().chain(still).filter_map(|&entity| {
        let (own, carried) = (
            moves.turns.get(&entity),
            carried_turn(entity, &moves, &targets, &poses),
        );
        let is_craft = flat.contains(entity) || solid.contains(entity);
        turn_spin(
            entity,
            carried.filter(|_| !is_craft),
            moves.seconds,
            &mut spins,
        );
        let undone = carried
            .filter(|_| targets.contains_key(&entity))
            .map(DQuat::conjugate);
        let turn = undone
            .into_iter()
            .chain(own.copied())
            .reduce(|outer, inner| outer * inner)?;
        Some((entity, poses.turn_within(entity, turn)))
    });
    let turns: Vec<_> = turns.collect();

    #[cfg(feature = "2d")]
    fly(&moves.flat, &moves, &mut flat, &mut poses, &mut commands);
    #[cfg(feature = "3d")]
    fly(&moves.solid, &moves, &mut solid, &mut poses, &mut commands);
    for &(entity, to) in &moves.spins[0] {
        flat_spins
            .get_mut(entity)
            .into_iter()
            .for_each(|mut spin| spin.0 = to.z);
    }
    for &(entity, to) in &moves.spins[1] {
        if let Ok((mut spin, precession)) = spins.get_mut(entity) {
            spin.0 = to;
            precession
                .into_iter()
                .for_each(|mut own| _ = own.set_if_neq(Precession(Vec3::ZERO)));
        }
    }
    turns
        .into_iter()
        .for_each(|(entity, turn)| poses.turn(entity, turn));
    // Each ancestor must be in place before its descendants are.
    let mut targets: Vec<_> = targets
        .into_iter()
        .map(|(entity, point)| (poses.ancestors(entity).len(), entity, point))
        .collect();
    sort_by_key(&mut targets, |&(depth, ..)| depth);
    targets
        .into_iter()
        .for_each(|(_, entity, point)| poses.put(entity, point));
}

/// The crafts that have a parent, each with how far it goes in the world.
fn nested<V: Dimension>(
    flights: &[Flight<V>],
    moves: &Moves,
) -> impl Iterator<Item = (Entity, DVec3)> {
    let flights = flights.iter().filter(|flight| flight.has_parent);
    flights.map(|flight| {
        (
            flight.entity,
            moves.plane.arrange_wide::<V>(flight.travel.to_3d()),
        )
    })
}

/// The rotation in world space that an entity gets from its ancestors, if any of them turns. A craft that is among the `nested`
/// does not turn with its own ancestors, so it passes on only its own turn.
fn carried_turn(
    entity: Entity,
    moves: &Moves,
    nested: &EntityHashMap<DVec3>,
    poses: &Poses,
) -> Option<DQuat> {
    let ancestors = poses.ancestors(entity);
    let carriers = ancestors
        .split_inclusive(|link| nested.contains_key(link))
        .next()?;
    let turns = carriers
        .iter()
        .filter_map(|link| moves.turns.get(link).copied());
    turns.reduce(|inner, outer| outer * inner)
}

/// Rotates the axis of an entity's spin by its own precession, and by the turn that is `carried` down from its ancestors.
fn turn_spin(entity: Entity, carried: Option<DQuat>, seconds: f32, spins: &mut Spins) {
    let Ok((mut spin, precession)) = spins.get_mut(entity) else {
        return;
    };
    let turned = |turn: DQuat, axis: Vec3| (turn * axis.as_dvec3()).as_vec3();
    if let Some(wobble) = precession
        .as_ref()
        .and_then(|own| plan::turn(own.as_dvec3(), seconds))
    {
        spin.0 = turned(wobble, spin.0);
    }
    if let Some(carried) = carried {
        spin.0 = turned(carried, spin.0);
        precession
            .into_iter()
            .for_each(|mut own| own.0 = turned(carried, own.0));
    }
}

/// Writes the velocities and the plans, and moves the crafts that have no parent.
fn fly<V: Dimension>(
    flights: &[Flight<V>],
    moves: &Moves,
    crafts: &mut CraftMotions<V>,
    poses: &mut Poses,
    commands: &mut Commands,
) {
    let wrap = moves.wrap.arranged::<V>(moves.plane);
    for &Flight {
        entity,
        has_parent,
        before: [origin, old],
        mut travel,
        mut velocity,
        arrival,
        burnt,
        is_exact,
    } in flights
    {
        let Ok((mut own, mut plan, burns, precise)) = crafts.get_mut(entity) else {
            continue;
        };
        if let Some((mut burns, burnt)) = burns.zip(burnt) {
            burns.spend(burnt);
        }

        // A planned path starts from the rounded position. On arrival the carried error is dropped, so that the craft ends
        // exactly on the last point.
        let has_arrived = plan.is_some() && velocity == V::Wide::default();
        if let Some(arrival) = arrival {
            if plan.is_some() {
                commands.entity(entity).try_remove::<PlannedPath<V>>();
            }
            let ride = if arrival.is_standing {
                velocity
            } else {
                V::Wide::default()
            };
            if arrival.climb != V::Wide::default() || ride != V::Wide::default() {
                poses.unrounded.climbs.0.insert(
                    entity,
                    [velocity, arrival.climb, ride].map(|it| it.to_3d().as_vec3()),
                );
            }
            // A craft at rest is set on its surface anew on each step, which must not make its rounded position flicker.
            if velocity == V::Wide::default()
                && old == V::default()
                && travel.largest() <= f64::from(4.0 * f32::EPSILON * origin.taxicab())
            {
                travel = V::Wide::default();
            }
        } else if let Some(plan) = &mut plan {
            plan.advance(origin, old, moves.seconds);
        } else if is_exact {
            poses
                .unrounded
                .velocities
                .round(entity, velocity.to_3d().into());
        } else if velocity != old.widen() {
            let exact = &mut poses.unrounded.velocities;
            let lost =
                DVec3::from(exact.refine(entity, old.to_world().into())) - old.widen().to_3d();
            velocity =
                V::from_world(exact.round(entity, (velocity.to_3d() + lost).into()).into()).widen();
        }
        own.set_if_neq(V::narrow(velocity).into());
        if let Some(mut precise) = precise.filter(|precise| ***precise != velocity) {
            **precise = velocity;
        }
        if !has_parent {
            let travel = moves.plane.arrange_wide::<V>(travel.to_3d());
            if has_arrived {
                poses.translate(entity, |exact| exact.as_vec3().as_dvec3());
            }
            poses.shift(entity, travel, |reached| {
                let reached = moves.plane.arrange_wide::<V>(reached);
                let lap = if wrap.is_on() {
                    wrap.inside(reached) - reached
                } else {
                    DVec3::ZERO
                };
                // The rest of a planned path goes with its craft.
                if let Some(plan) = plan.as_mut().filter(|_| lap != DVec3::ZERO) {
                    plan.points_mut().for_each(|point| {
                        *point = V::narrow(point.widen() + V::Wide::from_3d(lap))
                    });
                }
                moves.plane.arrange_wide::<V>(lap)
            });
        }
    }
}
