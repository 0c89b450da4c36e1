//! Tests of the records that a tick writes to the store.

use bevy_app::{App, Update};
use bevy_ecs::{entity_disabling::Disabled, prelude::*};
use bevy_math::{Mat3, Quat, Vec3};
use bevy_transform::components::{GlobalTransform, Transform};
use collision_predict_core::world::{BodyStore, BodyView, Filter};
use fastrand::Rng;

use super::world_pose::{NEAR_LEVELS, greatest_stretch};
use crate::components::Dimension;
use crate::ids::id_of;
use crate::latest::LatestTick;
use crate::prelude::*;

fn new_app(plane: PredictionPlane) -> App {
    let mut app = App::new();
    app.add_plugins(CollisionPredictPlugin::new(Update));
    app.insert_resource(PredictionSettings::default().with_plane(plane));
    app
}

fn tick<V: Dimension>(app: &mut App) -> &BodyStore<V> {
    app.update();
    app.world().resource::<LatestTick<V>>().bodies()
}

/// A vector whose coordinates are each within `size` of zero.
fn vector(rng: &mut Rng, size: f32) -> Vec3 {
    Vec3::from_array([(); 3].map(|()| (2.0 * rng.f32() - 1.0) * size))
}

/// A transform whose scale is non-uniform, and mirrors one time in four.
fn transform(rng: &mut Rng) -> Transform {
    let mirror = if rng.u8(..4) == 0 { -1.0 } else { 1.0 };
    Transform::from_translation(vector(rng, 50.0))
        .with_rotation(Quat::from_scaled_axis(vector(rng, 3.0)))
        .with_scale((vector(rng, 0.2) + 1.0) * Vec3::new(mirror, 1.0, 1.0))
}

/// The largest singular value, from sampling directions in a shrinking region round the best direction so far.
fn sampled_stretch(matrix: Mat3, rng: &mut Rng) -> f32 {
    let mut best = Vec3::X;
    for step in 0..600 {
        let next = (best + vector(rng, 4.0 * 0.99_f32.powi(step))).normalize();
        if (matrix * next).length() > (matrix * best).length() {
            best = next;
        }
    }
    (matrix * best).length()
}

#[test]
fn the_greatest_stretch_is_the_longest_image_of_a_unit_vector() {
    let rng = &mut Rng::with_seed(1);
    for case in 0..100 {
        let [x, y, z] = [(); 3].map(|()| vector(rng, 5.0));
        // Besides general matrices: the flat ones of 2D, those of rank one, and those with a repeated singular value.
        let turn = Mat3::from_quat(Quat::from_scaled_axis(x));
        let repeated = [turn.x_axis * 3.0, turn.y_axis * 3.0, turn.z_axis * z.z];
        let columns = [[x, y, z], [x, y, Vec3::ZERO], [x, -x, x], repeated][case % 4];
        let sampled = sampled_stretch(Mat3::from_cols(columns[0], columns[1], columns[2]), rng);
        assert!(
            (greatest_stretch(columns) / sampled - 1.0).abs() < 1e-3,
            "{columns:?}"
        );
    }
}

#[test]
fn a_child_has_the_pose_that_bevy_composes_and_the_velocity_of_its_nearest_craft() {
    let (rng, mut app) = (&mut Rng::with_seed(2), new_app(PredictionPlane::Xy));
    let mut nodes: Vec<(Entity, GlobalTransform, Option<(Entity, Vec3)>)> = Vec::new();
    for index in 0..200_usize {
        // The first bodies form a chain that is deep enough to have far ancestors, with a craft among those.
        let in_chain = index < 2 * NEAR_LEVELS;
        let parent = index
            .checked_sub(1)
            .map(|last| nodes[if in_chain { last } else { rng.usize(..index) }]);
        let (local, velocity) = (transform(rng), vector(rng, 9.0));
        let mut body = app.world_mut().spawn((local, BoundingSphere3d::new(2.0)));
        let (mut global, mut craft) = (GlobalTransform::from(local), None);
        if let Some((parent, above, carrier)) = parent {
            body.insert(ChildOf(parent));
            (global, craft) = (above.mul_transform(local), carrier);
        }
        if index == 10 || (!in_chain && rng.u8(..5) == 0) {
            craft = Some((body.insert(Velocity3d(velocity)).id(), velocity));
        }
        nodes.push((body.id(), global, craft));
    }
    let bodies = tick::<Vec3>(&mut app);
    for (entity, global, craft) in nodes {
        let body = bodies.get(id_of(entity)).unwrap();
        let radius = 2.0 * sampled_stretch(global.affine().matrix3.into(), rng);
        assert!(
            body.ball.position.distance(global.translation()) < 0.01,
            "{entity}"
        );
        assert!((body.ball.radius / radius - 1.0).abs() < 1e-3, "{entity}");
        let expected = craft.map_or((Filter::SCENERY, Vec3::ZERO), |(craft, velocity)| {
            (craft.index_u32(), velocity)
        });
        assert_eq!((body.filter.craft, body.ball.velocity), expected);
    }
}

/// All that the store holds of a body, apart from its id and the index of its craft.
fn describe<V: Dimension>(body: BodyView<V>) -> String {
    let layers = (
        body.filter.memberships,
        body.filter.filters,
        body.filter.craft == Filter::SCENERY,
    );
    let motion = (
        body.is_curved(),
        body.path(2.0).state(2.0).position,
        body.lasts_until(f32::INFINITY),
    );
    let mut pieces = Vec::new();
    _ = body.figure().select(&|_, _| true, &mut |piece| {
        pieces.push((
            piece
                .points
                .iter()
                .map(|&point| point + 0.0)
                .collect::<Vec<_>>(),
            piece.radius,
        ));
        Ok::<_, ()>(())
    });
    format!(
        "{:?}",
        (body.ball, body.horizon, body.margin, layers, motion, pieces)
    )
}

/// Edits bodies at random. Each has a twin under an identity parent, which the general reader reads in full on every tick.
fn compare_fast_paths<V: Dimension>(
    plane: PredictionPlane,
    ball: fn(f32) -> V::Ball,
    shape: fn(Vec3) -> V::Shape,
    thrust: fn(V) -> V::Acceleration,
) {
    let (rng, mut app) = (&mut Rng::with_seed(3), new_app(plane));
    let parent = app.world_mut().spawn(Transform::IDENTITY).id();
    let mut twins: Vec<[Entity; 2]> = Vec::new();
    for _ in 0..600 {
        let world = app.world_mut();
        if twins.len() < 8 {
            twins.push([
                world.spawn(Transform::IDENTITY).id(),
                world.spawn((Transform::IDENTITY, ChildOf(parent))).id(),
            ]);
        }
        let (index, edit, pose) = (rng.usize(..twins.len()), rng.u8(..20), transform(rng));
        let (size, way) = (1.0 + rng.f32(), V::from_world(vector(rng, 9.0)));
        for entity in twins[index] {
            let mut body = world.entity_mut(entity);
            match edit {
                0 | 1 => _ = body.insert(ball(size)),
                2 | 3 => _ = body.insert(shape(pose.scale.abs())),
                4 | 5 => _ = body.insert(V::Velocity::from(way)),
                6 | 7 => _ = body.insert(pose),
                8 | 9 => body.get_mut::<Transform>().unwrap().translation = pose.translation,
                10 => _ = body.insert((thrust(way), LinearDrag(size), ExpiresIn(size))),
                11 => _ = body.insert(LookAhead(size)),
                12 => _ = body.insert(NearMissMargin(size)),
                13 => _ = body.insert(PredictionLayers::new(size.to_bits(), 3)),
                14 => _ = body.remove::<V::Shape>(),
                15 => _ = body.remove::<(LookAhead, NearMissMargin, PredictionLayers)>(),
                16..19 => {
                    _ = body.remove::<(V::Velocity, V::Acceleration, LinearDrag, ExpiresIn)>()
                }
                _ => body.despawn(),
            }
        }
        let bodies = tick::<V>(&mut app);
        for pair in &twins {
            let [root, child] = pair.map(|entity| bodies.get(id_of(entity)).map(describe));
            assert_eq!(root, child, "after edit {edit}");
        }
        twins.retain(|pair| app.world().get_entity(pair[0]).is_ok());
    }
}

#[test]
fn the_fast_paths_write_the_same_bodies_as_the_general_reader() {
    for plane in [PredictionPlane::Xy, PredictionPlane::Xz] {
        let rectangle = |size: Vec3| BoundingShape2d::rectangle(size.truncate());
        compare_fast_paths(plane, BoundingCircle2d::new, rectangle, Acceleration2d);
    }
    compare_fast_paths(
        PredictionPlane::Xy,
        BoundingSphere3d::new,
        BoundingShape3d::cuboid,
        Acceleration3d,
    );
}

#[test]
fn scenery_in_a_large_table_follows_each_edit() {
    let (rng, mut app) = (&mut Rng::with_seed(4), new_app(PredictionPlane::Xy));
    let wall = |_| {
        app.world_mut()
            .spawn((BoundingShape3d::cuboid(Vec3::ONE), transform(rng)))
            .id()
    };
    // There are enough walls for several chunks of change ticks.
    let walls: Vec<_> = (0..600).map(wall).collect();
    for _ in 0..60 {
        if let Ok(mut wall) = app
            .world_mut()
            .get_entity_mut(walls[rng.usize(..walls.len())])
        {
            match rng.u8(..4) {
                0 => wall.despawn(),
                1 => _ = wall.insert(Disabled),
                _ => _ = wall.insert(transform(rng)),
            }
        }
        app.update();
        let bodies = app.world().resource::<LatestTick<Vec3>>().bodies();
        for &wall in &walls {
            let pose = app
                .world()
                .get::<Transform>(wall)
                .filter(|_| app.world().get::<Disabled>(wall).is_none());
            let position = bodies.get(id_of(wall)).map(|body| body.ball.position);
            assert_eq!(position, pose.map(|pose| pose.translation));
        }
    }
}

#[test]
fn a_body_is_left_out_while_it_has_a_bad_value() {
    let spoilers: [fn(&mut EntityWorldMut); 9] = [
        |body| _ = body.insert(Transform::from_xyz(0.0, f32::NAN, 0.0)),
        |body| _ = body.insert(Transform::from_scale(Vec3::new(1.0, f32::NAN, 1.0))),
        |body| {
            _ = body.insert((
                BoundingSphere3d::new(-1.0),
                Transform::from_scale(Vec3::ZERO),
            ))
        },
        |body| _ = body.insert(Velocity3d(Vec3::INFINITY)),
        |body| _ = body.insert(LookAhead(-1.0)),
        |body| _ = body.insert(LinearDrag(-1.0)),
        |body| _ = body.insert(ExpiresIn(f32::NAN)),
        |body| _ = body.insert(Spin3d(Vec3::NAN)),
        |body| _ = body.insert(BoundingShape3d::convex([])),
    ];
    let mut app = new_app(PredictionPlane::Xy);
    let sound = (
        Transform::IDENTITY,
        BoundingSphere3d::new(1.0),
        Velocity3d(Vec3::X),
    );
    let [parent, root, child] = [(); 3].map(|()| app.world_mut().spawn(sound).id());
    app.world_mut().entity_mut(child).insert(ChildOf(parent));
    for (case, spoil) in spoilers.into_iter().enumerate() {
        for entity in [root, child] {
            assert_eq!(tick::<Vec3>(&mut app).len(), 3, "before case {case}");
            spoil(&mut app.world_mut().entity_mut(entity));
            let bodies = tick::<Vec3>(&mut app);
            assert!(
                bodies.get(id_of(entity)).is_none() && bodies.len() == 2,
                "case {case}"
            );
            app.world_mut()
                .entity_mut(entity)
                .retain::<ChildOf>()
                .insert(sound);
        }
    }
}
