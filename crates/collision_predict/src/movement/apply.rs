//! Writes one step's moves to the world.

use bevy_ecs::{entity::EntityHashMap, prelude::*, system::SystemParam};
use bevy_math::{Quat, Vec2, Vec3};
use bevy_time::Time;
use bevy_transform::components::Transform;

use super::plan::{self, Flight, Moves};
use crate::bodies::{Dimension, rotate};
use crate::disabled::EvenDisabled;
use crate::motion::{PlannedPath, Precession, Spin3d, SpinPivot};
use crate::pair_rules::ExpiresIn;
use crate::settings::PredictionPlane;

/// Far deeper than any real hierarchy, so that a loop of parents ends.
const DEEPEST: usize = 1 << 16;

type Crafts<'w, 's, V> = Query<
    'w,
    's,
    (
        &'static mut <V as Dimension>::Velocity,
        Option<&'static mut PlannedPath<V>>,
    ),
>;

#[derive(SystemParam)]
pub(super) struct Hierarchy<'w, 's> {
    transforms: EvenDisabled<'w, 's, &'static mut Transform>,
    parents: EvenDisabled<'w, 's, &'static ChildOf>,
    pivots: Query<'w, 's, &'static SpinPivot>,
}

/// A craft with a parent, and where it must be in the world once its ancestors have moved.
struct Nested {
    entity: Entity,
    position: Vec3,
    rotation: Quat,
}

pub(super) fn apply_moves(
    In(moves): In<Moves>,
    mut hierarchy: Hierarchy,
    mut flat: Crafts<Vec2>,
    mut solid: Crafts<Vec3>,
    mut spins: Query<(&mut Spin3d, Option<&mut Precession>)>,
) {
    let turns: EntityHashMap<Quat> = moves.turns.iter().copied().collect();
    let is_craft = |entity| flat.contains(entity) || solid.contains(entity);
    // All of these are worked out from where things were before the step.
    let mut local_turns = Vec::new();
    for &(entity, turn) in &moves.turns {
        let (mut axis, mut carried) = (turn.xyz(), Vec::<&Quat>::new());
        for ancestor in hierarchy.ancestors(entity).into_iter().rev() {
            axis = hierarchy
                .transform(ancestor)
                .map_or(axis, |above| axis_within(&above, axis));
            if is_craft(ancestor) {
                carried.clear();
            }
            carried.extend(turns.get(&ancestor));
        }
        local_turns.push((entity, Quat::from_vec4(axis.extend(turn.w))));
        if let Ok((mut spin, precession)) = spins.get_mut(entity) {
            if let Some(wobble) = precession
                .as_ref()
                .and_then(|own| plan::turn(own.as_dvec3(), moves.seconds))
            {
                spin.0 = (wobble * spin.as_dvec3()).as_vec3();
            }
            if !carried.is_empty() && !is_craft(entity) {
                let carry = |axis| {
                    carried
                        .iter()
                        .rfold(axis, |axis, &&turn| rotate(turn, axis))
                };
                spin.0 = carry(spin.0);
                precession
                    .into_iter()
                    .for_each(|mut own| own.0 = carry(own.0));
            }
        }
    }
    let mut nested = Vec::new();
    fly(
        &moves.flat,
        &moves,
        &turns,
        &mut flat,
        &hierarchy,
        &mut nested,
    );
    fly(
        &moves.solid,
        &moves,
        &turns,
        &mut solid,
        &hierarchy,
        &mut nested,
    );
    hierarchy.move_roots(&moves.flat, moves.plane);
    hierarchy.move_roots(&moves.solid, moves.plane);

    for (entity, turn) in local_turns {
        let pivot = hierarchy.pivot(entity);
        if let Ok(mut transform) = hierarchy.transforms.get_mut(entity) {
            if let Some(pivot) = pivot {
                let arm = rotate(transform.rotation, transform.scale * pivot);
                transform.translation += arm - rotate(turn, arm);
            }
            transform.rotation = compose(turn, transform.rotation);
        }
    }
    nested.sort_by_cached_key(|craft| hierarchy.ancestors(craft.entity).len());
    nested.into_iter().for_each(|craft| hierarchy.put(craft));
}

/// Writes the velocities and the plans, and lists the crafts that have a parent.
fn fly<V: Dimension>(
    flights: &[Flight<V>],
    moves: &Moves,
    turns: &EntityHashMap<Quat>,
    crafts: &mut Crafts<V>,
    hierarchy: &Hierarchy,
    nested: &mut Vec<Nested>,
) {
    for &Flight {
        entity,
        before,
        position,
        velocity,
    } in flights
    {
        if let Ok((mut own, plan)) = crafts.get_mut(entity) {
            own.set_if_neq(velocity.into());
            if let Some(mut plan) = plan {
                plan.advance(before[0], before[1], moves.seconds);
            }
        }
        if hierarchy.parents.contains(entity) {
            let (old, rotation) = hierarchy.world_pose(entity, Vec3::ZERO);
            let swing = turns
                .get(&entity)
                .zip(hierarchy.pivot(entity))
                .map(|(&turn, pivot)| {
                    let arm = hierarchy.world_pose(entity, pivot).0 - old;
                    arm - rotate(turn, arm)
                });
            nested.push(Nested {
                entity,
                position: placed(old, position, moves.plane) + swing.unwrap_or_default(),
                rotation: turns
                    .get(&entity)
                    .map_or(rotation, |&turn| compose(turn, rotation)),
            });
        }
    }
}

/// `position` in the world, at the height of `old` if it has none.
fn placed<V: Dimension>(old: Vec3, position: V, plane: PredictionPlane) -> Vec3 {
    let mut arranged = plane.arrange::<V>(old);
    (0..V::AXES).for_each(|axis| arranged[axis] = position[axis]);
    plane.arrange::<V>(arranged)
}

impl Hierarchy<'_, '_> {
    /// Nearest first.
    fn ancestors(&self, entity: Entity) -> Vec<Entity> {
        self.parents.iter_ancestors(entity).take(DEEPEST).collect()
    }

    fn transform(&self, entity: Entity) -> Option<Transform> {
        self.transforms.get(entity).ok().copied()
    }

    fn move_roots<V: Dimension>(&mut self, flights: &[Flight<V>], plane: PredictionPlane) {
        for flight in flights
            .iter()
            .filter(|flight| flight.position != flight.before[0])
        {
            if !self.parents.contains(flight.entity)
                && let Ok(mut transform) = self.transforms.get_mut(flight.entity)
            {
                transform.translation = placed(transform.translation, flight.position, plane);
            }
        }
    }

    fn pivot(&self, entity: Entity) -> Option<Vec3> {
        Some(self.pivots.get(entity).ok()?.0).filter(|pivot| pivot.is_finite())
    }

    /// Where a `point` of its own space is, and how it is turned.
    fn world_pose(&self, entity: Entity, point: Vec3) -> (Vec3, Quat) {
        let chain = [entity].into_iter().chain(self.ancestors(entity));
        let transforms = chain.filter_map(|link| self.transform(link));
        transforms.fold((point, Quat::IDENTITY), |(position, rotation), above| {
            let position = rotate(above.rotation, above.scale * position) + above.translation;
            (position, compose(above.rotation, rotation))
        })
    }

    fn put(
        &mut self,
        Nested {
            entity,
            mut position,
            mut rotation,
        }: Nested,
    ) {
        for above in self
            .ancestors(entity)
            .into_iter()
            .rev()
            .filter_map(|link| self.transform(link))
        {
            let back = above.rotation.conjugate();
            position = rotate(back, position - above.translation) / above.scale;
            rotation = compose(back, rotation);
        }
        if let Ok(mut transform) = self.transforms.get_mut(entity) {
            // A scale of zero hides an axis, which is then left as it is.
            transform.translation =
                Vec3::select(position.is_finite_mask(), position, transform.translation);
            transform.rotation = rotation;
        }
    }
}

/// An axis of turning, as it is for the children of `parent`. A mirror reverses the sense.
fn axis_within(parent: &Transform, axis: Vec3) -> Vec3 {
    let signs = parent.scale.signum();
    rotate(parent.rotation.conjugate(), axis) * signs * signs.element_product()
}

/// `a * b`, normalized. In `f32`, glam's own differs between instruction sets.
fn compose(a: Quat, b: Quat) -> Quat {
    let (a, b) = (a.as_dquat(), b.as_dquat());
    (a * b).normalize().as_quat()
}

pub(super) fn expire(
    mut commands: Commands,
    mut crafts: Query<(Entity, &mut ExpiresIn)>,
    time: Option<Res<Time>>,
) {
    let seconds = time.map_or(0.0, |time| time.delta_secs());
    for (entity, mut left) in &mut crafts {
        left.0 -= seconds;
        if left.0 <= 0.0 {
            commands.entity(entity).try_despawn();
        }
    }
}
