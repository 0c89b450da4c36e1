//! Checks that the cache for curves is used and changes no result, and that small edits do not rebuild the tree of scenery.

use core::time::Duration;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_math::Vec2;
use bevy_time::Time;
use bevy_transform::components::Transform;
use collision_predict::{
    bridging::{LatestTick, Workers},
    prelude::*,
};
use fastrand::Rng;

use crate::{any_vector as any, app_with, statistics};

const CRAFTS: usize = 600;

fn spawn_craft(world: &mut World, rng: &mut Rng) -> Entity {
    let (place, circle) = (any(rng, 2000.0), BoundingCircle2d::new(4.0));
    let mut craft = world.spawn((
        Transform::from_translation(place.extend(0.0)),
        Velocity2d(any(rng, 140.0)),
        circle,
    ));
    match rng.u8(..8) {
        0 => craft.insert((Attracted, NearMissMargin(5.0))),
        1 => craft.insert((Acceleration2d(any(rng, 60.0)), Threats::default())),
        2 => craft.insert((Acceleration2d(any(rng, 60.0)), LinearDrag(0.4))),
        3 => craft.insert(PlannedPath::waypoints(
            [(); 3].map(|()| place + any(rng, 200.0)),
            60.0,
        )),
        4 => craft
            .insert(Spin2d(any(rng, 4.0).x))
            .with_child((Transform::from_xyz(20.0, 0.0, 0.0), circle)),
        5 => craft.insert((Attracted, LookAhead(1.0))),
        6 => craft.insert(Threats::default()),
        _ => &mut craft,
    };
    craft.id()
}

/// Returns each tick's results as text, with the number of bodies in the cache. On every fourth tick one craft is replaced, and
/// another's velocity changes by a random amount. On one tick the planet's velocity changes.
fn play(keeps_cache: bool) -> Vec<(String, usize)> {
    let (mut app, mut rng) = (app_with(Workers::detect(usize::MAX)), Rng::with_seed(14));
    app.add_plugins(MoveBodiesPlugin::new(PreUpdate))
        .insert_resource(PredictionSettings::default().with_horizon(3.0))
        .init_resource::<Time>();
    let world = app.world_mut();
    let planet = world
        .spawn((Attractor::new(2e7, 500.0), Velocity2d(Vec2::X)))
        .id();
    let mut crafts: Vec<_> = (0..CRAFTS).map(|_| spawn_craft(world, &mut rng)).collect();

    let tick = |tick: usize| {
        let world = app.world_mut();
        world
            .resource_mut::<Time>()
            .advance_by(Duration::from_secs(1) / 64);
        if tick.is_multiple_of(4) {
            let [gone, nudged] = [(); 2].map(|()| rng.usize(..CRAFTS));
            world.despawn(crafts[gone]);
            crafts[gone] = spawn_craft(world, &mut rng);
            let by = any(&mut rng, 200.0) * rng.f32().powi(6);
            world.get_mut::<Velocity2d>(crafts[nudged]).unwrap().0 += by;
        }
        if tick == 100 {
            world.get_mut::<Velocity2d>(planet).unwrap().0 = Vec2::Y * 90.0;
        }
        if !keeps_cache {
            world
                .resource_mut::<LatestTick<Vec2>>()
                .predictor
                .drop_caches();
        }
        app.update();

        let world = app.world();
        let predictions = world.resource::<Predictions>();
        assert!(predictions.collisions().len() > 50 && !predictions.is_truncated());
        let threats = crafts
            .iter()
            .filter_map(|&craft| world.get::<Threats>(craft));
        let threats: Vec<_> = threats.flatten().collect();
        let told = (predictions.collisions(), predictions.near_misses(), threats);
        (format!("{told:?}"), statistics(&app).cached_curves)
    };
    (0..200).map(tick).collect()
}

#[test]
fn bodies_that_keep_to_their_curves_are_held_and_no_result_changes() {
    let [cached, fresh] = [true, false].map(play);
    for (tick, (cached, fresh)) in cached.iter().zip(&fresh).enumerate() {
        assert!(cached.0 == fresh.0, "tick {tick} differs");
        assert_eq!(fresh.1, 0);
    }
    let held: Vec<_> = cached.iter().map(|(_, held)| *held).collect();
    let ticks = held.iter().filter(|&&held| held > CRAFTS).count();
    assert!(ticks > 180, "{held:?}");
}

#[test]
fn editing_a_wall_or_a_tile_does_not_remake_the_tree_of_scenery() {
    let (mut app, mut rng) = (app_with(Workers::detect(usize::MAX)), Rng::with_seed(15));
    let mut wall = || BoundingShape2d::capsule(any(&mut rng, 900.0), any(&mut rng, 900.0), 1.0);
    let walls: Vec<_> = (0..1000)
        .map(|_| app.world_mut().spawn(wall()).id())
        .collect();
    let map = app
        .world_mut()
        .spawn(BoundingShape2d::tiles(Vec2::ONE, [[0, 0].into()]))
        .id();
    let rebuilds_after_a_tick = |app: &mut App| {
        app.update();
        statistics(app).scenery_builds
    };
    assert_eq!(rebuilds_after_a_tick(&mut app), 1);
    for (step, &edited) in (1..20).zip(&walls) {
        let world = app.world_mut();
        world.entity_mut(edited).insert(wall());
        world
            .get_mut::<BoundingShape2d>(map)
            .unwrap()
            .set_tile([step, 0].into(), true);
        assert_eq!(rebuilds_after_a_tick(&mut app), 1);
    }
    walls
        .iter()
        .for_each(|&edited| _ = app.world_mut().entity_mut(edited).insert(wall()));
    assert_eq!(rebuilds_after_a_tick(&mut app), 2);
}

#[test]
fn a_circle_that_becomes_a_shape_of_the_same_size_leaves_the_cache() {
    let (mut app, mut rng) = (app_with(Workers::detect(1)), Rng::with_seed(16));
    let world = app.world_mut();
    for _ in 0..3000 {
        let place = Transform::from_translation((any(&mut rng, 9000.0) + 9000.0).extend(0.0));
        world.spawn((place, BoundingCircle2d::new(1.0), Velocity2d::default()));
    }
    world.spawn((
        Transform::from_xyz(-20.0, 0.0, 0.0),
        BoundingCircle2d::new(1.0),
        Velocity2d(Vec2::X * 10.0),
    ));
    let post = world.spawn(BoundingCircle2d::new(0.0)).id();
    for tick in 0..40 {
        if tick == 20 {
            app.world_mut()
                .entity_mut(post)
                .insert(BoundingShape2d::default());
        }
        app.update();
        assert_eq!(
            app.world()
                .resource::<Predictions>()
                .involving(post)
                .count(),
            1,
            "tick {tick}"
        );
    }
    assert!(statistics(&app).cached_ticks > 30);
}
