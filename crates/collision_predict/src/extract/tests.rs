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
                16 => _ = body.insert(ExpiresIn(size - 1.2)),
                17..19 => {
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

/// Edits crafts of three levels at random. Each has a twin whose balls are marked as changed on every tick, and so are never mounted.
fn compare_mounts<V: Dimension>(plane: PredictionPlane, ball: fn(f32) -> V::Ball) {
    let (rng, mut app) = (&mut Rng::with_seed(5), new_app(plane));
    let mut twins: Vec<[Entity; 2]> = Vec::new();
    for index in 0..18_usize {
        let (pose, way) = (
            transform(rng).with_scale(Vec3::splat(1.5)),
            V::from_world(vector(rng, 9.0)),
        );
        twins.push([0, 1].map(|side| {
            let mut node = app.world_mut().spawn(pose);
            match index % 3 {
                0 => node.insert(V::Velocity::from(way)),
                _ => node.insert((ChildOf(twins[index - 1][side]), ball(1.0))),
            };
            node.id()
        }));
    }
    for tick_number in 0..3000 {
        let world = app.world_mut();
        let (index, edit, pose) = (rng.usize(..twins.len()), rng.u8(..80), transform(rng));
        let (size, way, parent) = (
            1.0 + rng.f32(),
            V::from_world(vector(rng, 9.0)),
            twins[rng.usize(..=index.saturating_sub(1))],
        );
        for (side, entity) in twins[index].into_iter().enumerate() {
            let mut node = world.entity_mut(entity);
            match edit {
                0 => _ = node.insert(ball(size)),
                1 => _ = node.insert(pose),
                2..6 => _ = node.insert(pose.with_scale(Vec3::splat(size))),
                6 => _ = node.insert(V::Velocity::from(way)),
                7 => _ = node.insert((LookAhead(size), PredictionLayers::new(size.to_bits(), 3))),
                8 => _ = node.insert(NearMissMargin(size)),
                9 => _ = node.insert((LinearDrag(size), ExpiresIn(size))),
                10 => _ = node.insert(Disabled),
                11 if index > 0 => _ = node.insert(ChildOf(parent[side])),
                12..20 => {
                    _ = node.remove::<(
                        LookAhead,
                        PredictionLayers,
                        NearMissMargin,
                        LinearDrag,
                        ExpiresIn,
                        Disabled,
                    )>()
                }
                20..24 if index % 3 == 0 => {
                    _ = node.insert(V::Velocity::from(way)).remove::<ChildOf>()
                }
                20..24 => _ = node.remove::<V::Velocity>(),
                _ => {}
            }
        }
        for &[mounted, twin] in &twins {
            world.get_mut::<Transform>(twin).unwrap().set_changed();
            if world.get::<ChildOf>(mounted).is_none() {
                for root in [mounted, twin] {
                    world
                        .get_mut::<Transform>(root)
                        .unwrap()
                        .rotate_local_y(0.01);
                }
            }
        }
        let bodies = tick::<V>(&mut app);
        for pair in &twins {
            let [mounted, twin] = [0, 1].map(|side| {
                let (id, body) = (id_of(pair[side]), bodies.get(id_of(pair[side])));
                let craft = twins
                    .iter()
                    .position(|it| id_of(it[side]) == bodies.crafts.craft_of(id));
                (body.map(describe), craft, bodies.origin_of(id))
            });
            assert_eq!(mounted, twin, "after edit {edit} on tick {tick_number}");
        }
    }
}

#[test]
fn a_mounted_ball_is_written_as_the_general_reader_writes_it() {
    compare_mounts::<bevy_math::Vec2>(PredictionPlane::Xy, BoundingCircle2d::new);
    compare_mounts::<bevy_math::Vec2>(PredictionPlane::Xz, BoundingCircle2d::new);
    compare_mounts::<Vec3>(PredictionPlane::Xy, BoundingSphere3d::new);
}

#[test]
fn the_levels_between_a_mounted_ball_and_its_craft_are_read_only_when_they_change() {
    let mut app = new_app(PredictionPlane::Xy);
    let world = app.world_mut();
    let craft = world.spawn((Transform::IDENTITY, Velocity3d(Vec3::X))).id();
    let limb = world.spawn((Transform::IDENTITY, ChildOf(craft))).id();
    let ball = world
        .spawn((BoundingSphere3d::new(1.0), ChildOf(limb)))
        .id();
    (0..3).for_each(|_| app.update());
    let mut place_after = |entity: Entity, edit: fn(Mut<Transform>)| {
        edit(app.world_mut().get_mut(entity).unwrap());
        tick::<Vec3>(&mut app)
            .get(id_of(ball))
            .unwrap()
            .ball
            .position
    };
    assert_eq!(
        place_after(limb, |mut it| it.bypass_change_detection().translation.y =
            2.0),
        Vec3::ZERO
    );
    assert_eq!(place_after(craft, |mut it| it.translation.x = 1.0), Vec3::X);
    assert_eq!(
        place_after(limb, |mut it| it.set_changed()),
        Vec3::new(1.0, 2.0, 0.0)
    );
}

#[test]
fn balls_that_are_out_of_place_in_a_large_table_are_still_written() {
    let (rng, mut app) = (&mut Rng::with_seed(6), new_app(PredictionPlane::Xy));
    let ball = |index: usize| {
        (
            BoundingSphere3d::new(1.0),
            Velocity3d(Vec3::X),
            Transform::from_xyz(0.0, 9.0 * index as f32, 0.0),
        )
    };
    let mut balls: Vec<_> = (0..2000)
        .map(|index| app.world_mut().spawn(ball(index)).id())
        .collect();
    for _ in 0..40 {
        // A despawn moves the table's last row into the gap.
        let (world, index) = (app.world_mut(), rng.usize(..balls.len()));
        world.despawn(balls[index]);
        balls[index] = world.spawn(ball(index)).id();
        for (mut transform, mut velocity) in world
            .query::<(&mut Transform, &mut Velocity3d)>()
            .iter_mut(world)
        {
            velocity.0.x += f32::from(rng.u8(..100) == 0);
            transform.translation += velocity.0 / 64.0;
        }
        app.update();
        let (world, bodies) = (
            app.world(),
            app.world().resource::<LatestTick<Vec3>>().bodies(),
        );
        assert_eq!(bodies.len(), balls.len());
        for &entity in &balls {
            let (ball, entity) = (
                bodies.get(id_of(entity)).unwrap().ball,
                world.entity(entity),
            );
            assert_eq!(
                (ball.position, ball.velocity),
                (
                    entity.get::<Transform>().unwrap().translation,
                    entity.get::<Velocity3d>().unwrap().0
                )
            );
        }
    }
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
