//! Long runs give the same bits on any number of threads and with any instruction set.

mod caches;

use core::time::Duration;
use std::collections::BTreeSet;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_math::{Vec2, Vec3};
use bevy_tasks::{ComputeTaskPool, TaskPoolBuilder};
use bevy_time::Time;
use bevy_transform::components::Transform;
use collision_predict::bridging::{LatestTick, Statistics, Workers};
use collision_predict::prelude::*;
use fastrand::Rng;

/// The expected hashes of the runs. They change only if a result of the plugin changes.
const PINNED_HASH: u64 = 1836568234738417447;
const PINNED_HASH_OF_EVERYTHING: u64 = 10832196914147022947;
const PINNED_HASH_OF_CURVES: u64 = 17705927252104539538;
const PINNED_HASH_OF_SHAPES: u64 = 15639582753110604082;
const PINNED_HASH_OF_STEERING: u64 = 7718920404414698624;

/// Enough bodies to keep eight threads busy.
const BODIES: usize = 17_000;

fn statistics(app: &App) -> Statistics {
    app.world()
        .resource::<LatestTick<Vec2>>()
        .predictor
        .scene()
        .statistics()
}

fn any_vector(rng: &mut Rng, size: f32) -> Vec2 {
    Vec2::new(rng.f32() - 0.5, rng.f32() - 0.5) * size
}

fn app_with(workers: Workers) -> App {
    start_threads();
    let mut app = App::new();
    app.add_plugins(CollisionPredictPlugin::new(Update).with_workers(workers));
    app
}

fn mix(hash: u64, word: u32) -> u64 {
    (hash.rotate_left(5) ^ u64::from(word)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

fn hash_of_run(workers: Workers) -> u64 {
    let (mut app, mut rng) = (app_with(workers), Rng::with_seed(9));
    let first = app.world_mut().spawn_empty().id().index_u32();
    for _ in 0..BODIES {
        let transform = Transform::from_translation(any_vector(&mut rng, 13_000.0).extend(0.0));
        let velocity = Velocity2d(any_vector(&mut rng, 140.0));
        app.world_mut().spawn((
            transform,
            velocity,
            BoundingCircle2d::new(1.0 + 4.0 * rng.f32()),
        ));
    }

    let (mut hash, mut most_threads) = (0_u64, 0);
    for tick in 0..240 {
        // The share of bodies that turn goes through four phases. It is low for long enough that the cache is rebuilt, then too
        // high for the cache (which takes the plugin some ticks to notice), then all of them, and then low again.
        let turning = match tick {
            150..200 => 0.03,
            200..210 => 1.0,
            _ => 0.0,
        };
        let world = app.world_mut();
        for (mut transform, mut velocity) in world
            .query::<(&mut Transform, &mut Velocity2d)>()
            .iter_mut(world)
        {
            if rng.f32() < turning {
                velocity.0 = any_vector(&mut rng, 140.0);
            }
            transform.translation += velocity.extend(0.0) / 64.0;
        }
        app.update();
        most_threads = most_threads.max(statistics(&app).threads);
        for PredictedCollision {
            a,
            b,
            impact,
            approach,
            ..
        } in app.world().resource::<Predictions>().collisions()
        {
            let (point, normal) = (impact.point, impact.normal);
            let numbers = [
                impact.time,
                impact.exit_time,
                impact.closing_speed,
                point.x,
                point.y,
                normal.x,
                normal.y,
                approach.time,
                approach.distance,
                approach.clearance,
            ];
            let entities = [a, b].map(|entity| entity.index_u32() - first);
            for word in entities.into_iter().chain(numbers.map(f32::to_bits)) {
                hash = mix(hash, word);
            }
        }
    }

    // The hash says nothing of the cache or of threads unless they were used.
    let counters = statistics(&app);
    assert!((185..195).contains(&counters.cached_ticks), "{counters:?}");
    assert!(
        counters.builds == 2 && counters.rebuilds >= 2,
        "{counters:?}"
    );
    assert_eq!(most_threads, workers.max_threads);
    hash
}

/// A hash of every result and event that a game receives, in order, and a count of each kind.
#[derive(Resource, Default)]
struct Told {
    hash: u64,
    /// Entity indices are hashed relative to this index, because the number of entities that Bevy itself spawns may change.
    first: u32,
    counts: [usize; 8],
}

impl Told {
    fn add(&mut self, kind: usize, entities: [Entity; 2], numbers: &[f32]) {
        self.counts[kind] += 1;
        let entities = entities.map(|entity| entity.index_u32() - self.first);
        let words = numbers.iter().map(|number| number.to_bits());
        self.hash = words.chain(entities).fold(mix(self.hash, kind as u32), mix);
    }

    fn add_predictions<V: PredictionVector>(&mut self, predictions: &Predictions<V>) {
        for hit in predictions.collisions() {
            let (impact, entities) = (hit.impact, [hit.a, hit.b]);
            let [point, normal] = [impact.point, impact.normal].map(|v| v.to_world().to_array());
            let rest = [impact.time, impact.exit_time, hit.approach.clearance];
            self.add(V::AXES - 2, entities, [point, normal, rest].as_flattened());
        }
        for PredictedNearMiss { a, b, approach, .. } in predictions.near_misses() {
            self.add(V::AXES, [*a, *b], &[approach.time, approach.clearance]);
        }
    }
}

/// Hashes a run of circles and spheres that turn and are despawned, with crafts, scenery, layers, horizons, margins and threats.
fn hash_of_everything(workers: Workers) -> u64 {
    let (mut app, mut rng) = (app_with(workers), Rng::with_seed(10));
    app.init_resource::<Time>()
        .add_observer(|pass: On<NearMissPassed>, mut told: ResMut<Told>| {
            told.add(4, [pass.entity, pass.other], &[pass.clearance]);
        })
        .add_observer(|start: On<ThreatStarted>, mut told: ResMut<Told>| {
            told.add(5, [start.entity, start.other], &[start.threat.time]);
        })
        .add_observer(|end: On<ThreatEnded>, mut told: ResMut<Told>| {
            told.add(6, [end.entity, end.other], &[end.reason as u8 as f32]);
        })
        .insert_resource(PredictionSettings::default().with_horizon(1.0))
        .init_resource::<Told>()
        .update();

    let any = |rng: &mut Rng, size: f32| (Vec3::from([(); 3].map(|()| rng.f32())) - 0.5) * size;
    let world = app.world_mut();
    let mut crafts = Vec::new();
    for index in 0..9000 {
        let (is_3d, radius) = (index % 2 == 0, 1.0 + 4.0 * rng.f32());
        let shape = |entity: &mut EntityWorldMut| match is_3d {
            true => _ = entity.insert(BoundingSphere3d::new(radius)),
            false => _ = entity.insert(BoundingCircle2d::new(radius)),
        };
        let place = any(&mut rng, if is_3d { 600.0 } else { 4000.0 });
        let mut craft = world.spawn(Transform::from_translation(place));
        shape(&mut craft);
        let velocity = any(&mut rng, 140.0);
        match (rng.u8(..10), is_3d) {
            (0, _) => {}
            (_, true) => _ = craft.insert(Velocity3d(velocity)),
            (_, false) => _ = craft.insert(Velocity2d(velocity.truncate())),
        }
        let has_velocity = craft.contains::<Velocity2d>() || craft.contains::<Velocity3d>();
        match rng.u8(..20) {
            0 => _ = craft.insert(PredictionLayers::new(2, 1)),
            1 => _ = craft.insert((LookAhead(3.0), Threats::default().with_hold(0.1))),
            2..5 => _ = craft.insert((NearMissMargin(6.0), Threats::default())),
            _ => {}
        }
        let id = craft.id();
        if has_velocity && rng.u8(..10) == 0 {
            shape(&mut world.spawn((Transform::from_xyz(7.0, 2.0, 1.0), ChildOf(id))));
        }
        crafts.push(id);
    }
    world.resource_mut::<Told>().first = crafts[0].index_u32();

    for tick in 0..120 {
        let world = app.world_mut();
        world
            .resource_mut::<Time>()
            .advance_by(Duration::from_secs(1) / 64);
        world.despawn(crafts.swap_remove(rng.usize(..crafts.len())));
        let turning = if (60..66).contains(&tick) { 0.5 } else { 0.01 };
        for &craft in &crafts {
            let mut craft = world.entity_mut(craft);
            let turn = (rng.f32() < turning).then(|| any(&mut rng, 140.0));
            let mut velocity = Vec3::ZERO;
            if let Some(mut own) = craft.get_mut::<Velocity2d>() {
                own.0 = turn.map_or(own.0, Vec3::truncate);
                velocity = own.extend(0.0);
            } else if let Some(mut own) = craft.get_mut::<Velocity3d>() {
                own.0 = turn.unwrap_or(own.0);
                velocity = own.0;
            }
            craft.get_mut::<Transform>().unwrap().translation += velocity / 64.0;
        }
        app.update();
        app.world_mut()
            .resource_scope(|world, mut told: Mut<Told>| {
                told.add_predictions(world.resource::<Predictions>());
                told.add_predictions(world.resource::<Predictions3d>());
                let lists = crafts
                    .iter()
                    .filter_map(|&craft| world.get::<Threats>(craft));
                for threat in lists.flatten() {
                    let numbers = [threat.time, threat.clearance, threat.closing_speed];
                    told.add(7, [threat.own, threat.other], &numbers);
                }
            });
    }
    let told = app.world().resource::<Told>();
    assert!(
        told.counts.iter().all(|&count| count > 500),
        "{:?}",
        told.counts
    );
    told.hash
}

/// Hashes a run that has every kind of curve.
fn hash_of_curves(workers: Workers) -> u64 {
    let (mut app, mut rng) = (app_with(workers), Rng::with_seed(12));
    let world = app.world_mut();
    let first = world.spawn(Attractor::new(1e8, 500.0)).id().index_u32();
    for index in 0..6000 {
        let mut any = |size| any_vector(&mut rng, size);
        let (place, circle) = (any(9000.0), BoundingCircle2d::new(3.0));
        let mut craft = world.spawn((
            Transform::from_translation(place.extend(0.0)),
            Velocity2d(any(140.0)),
            circle,
        ));
        match index % 7 {
            _ if index < 2 => craft.insert((Attracted, Attractor::new(1e6, 50.0))),
            0 => craft.insert((Attracted, NearMissMargin(5.0))),
            1 => craft.insert((Acceleration2d(any(60.0)), StopsAtImpact)),
            2 => craft.insert((Acceleration2d(any(60.0)), LinearDrag(0.4))),
            3 => craft.insert(PlannedPath::waypoints(
                [(); 3].map(|()| place + any(200.0)),
                60.0,
            )),
            4 => craft
                .insert(Spin2d(any(4.0).x))
                .with_child((Transform::from_xyz(20.0, 0.0, 0.0), circle)),
            _ => &mut craft,
        };
    }
    hash_of_flight(app, first)
}

/// Hashes a run of balls and boxes on lines and on curves, among walls and in a map of tiles.
fn hash_of_shapes(workers: Workers) -> u64 {
    let (mut app, mut rng) = (app_with(workers), Rng::with_seed(13));
    let cells = (0..9000).map(|_| any_vector(&mut rng, 450.0).as_ivec2());
    let map = BoundingShape2d::tiles(Vec2::splat(20.0), cells);
    let world = app.world_mut();
    let first = world.spawn(map).id().index_u32();
    for index in 0..6000 {
        let mut any = |size| any_vector(&mut rng, size);
        let mut body = world.spawn(Transform::from_translation(any(9000.0).extend(0.0)));
        let hull = BoundingShape2d::convex([(); 5].map(|()| any(20.0)));
        let velocity = Velocity2d(any(140.0));
        match index % 24 {
            0 => body.insert((hull, velocity, Spin2d(any(4.0).x))),
            1 => body.insert((hull, velocity, Acceleration2d(any(60.0)))),
            2..6 => body.insert((hull.rounded(2.0), velocity, NearMissMargin(9.0))),
            6..9 => body.insert(BoundingShape2d::polyline([(); 4].map(|()| any(90.0)))),
            9..16 => body.insert((hull, velocity)),
            _ => body.insert((BoundingCircle2d::new(3.0), velocity)),
        };
    }
    hash_of_flight(app, first)
}

/// Hashes a run of a mixed crowd that steers among walls and shots. Some of its members overlap.
fn hash_of_steering(workers: Workers) -> u64 {
    let (mut app, mut rng) = (app_with(workers), Rng::with_seed(14));
    app.add_plugins(MoveBodiesPlugin::new(PreUpdate))
        .init_resource::<Time>();
    for index in 0..4400 {
        let mut any = |size| any_vector(&mut rng, size);
        let mut body = app.world_mut().spawn((
            Transform::from_translation(any(200.0).extend(0.0)),
            BoundingCircle2d::new(0.6 + any(0.6).x),
        ));
        let limits =
            DodgeLimits::new(3.0 + any(4.0).x).with_max_change([0.1, f32::INFINITY][index % 2]);
        match index % 44 {
            0 => body.insert(BoundingShape2d::polyline([(); 3].map(|()| any(6.0)))),
            1 => body.insert((Velocity2d(any(40.0)), Acceleration2d(any(9.0)))),
            _ => body.insert(Steering::new(limits.with_horizon(2.0)).with_goal(any(200.0))),
        };
    }
    for _ in 0..8 {
        (app.world_mut().resource_mut::<Time>()).advance_by(Duration::from_secs(1) / 64);
        app.update();
    }
    let mut crafts = app.world_mut().query::<&Steering>();
    let words = crafts.iter(app.world()).flat_map(|craft| {
        [
            craft.velocity().x.to_bits(),
            craft.velocity().y.to_bits(),
            craft.is_clear().into(),
        ]
    });
    words.fold(0, mix)
}

/// Hashes a run in which `MoveBodiesPlugin` moves the bodies. `first` is the entity index of the first body.
fn hash_of_flight(mut app: App, first: u32) -> u64 {
    app.add_plugins(MoveBodiesPlugin::new(PreUpdate))
        .init_resource::<Time>();
    let mut told = Told {
        first,
        ..Told::default()
    };
    for _ in 0..8 {
        (app.world_mut().resource_mut::<Time>()).advance_by(Duration::from_secs(1) / 64);
        app.update();
        told.add_predictions(app.world().resource::<Predictions>());
    }
    assert!(
        told.counts[0] > 5000 && told.counts[2] > 500,
        "{:?}",
        told.counts
    );
    told.hash
}

fn start_threads() {
    let pool = ComputeTaskPool::get_or_init(|| TaskPoolBuilder::new().num_threads(8).build());
    assert_eq!(pool.thread_num(), 8);
}

/// Checks that every run gives the same hash as the first, and that this hash is `pinned`. If only the second check fails, a
/// change to the code has changed a result.
#[track_caller]
fn assert_same_runs(hash: fn(Workers) -> u64, all: impl IntoIterator<Item = Workers>, pinned: u64) {
    let mut first = None;
    for workers in all {
        let hash = hash(workers);
        assert_eq!(
            hash,
            *first.get_or_insert(hash),
            "{workers:?} differs from the first run"
        );
    }
    assert_eq!(
        first,
        Some(pinned),
        "the runs agree, but a result has changed"
    );
}

/// A short list of workers that includes each instruction set, and each of the thread counts in `threads`, at least once.
fn mixes(threads: &[usize]) -> Vec<Workers> {
    let levels = Workers::at_each_level();
    let count = levels.len().max(threads.len());
    let mixes = levels.into_iter().cycle().zip(threads.iter().cycle());
    mixes
        .take(count)
        .map(|(level, &max_threads)| Workers {
            max_threads,
            ..level
        })
        .collect()
}

#[test]
fn results_do_not_depend_on_threads_or_instructions() {
    let all = Workers::at_each_level().into_iter().flat_map(|level| {
        [1, 2, 8].map(|max_threads| Workers {
            max_threads,
            ..level
        })
    });
    assert_same_runs(hash_of_run, all, PINNED_HASH);
}

/// On each cached tick that two threads shared, some bodies are tested against all the others.
#[test]
fn two_threads_find_what_testing_every_pair_does() {
    let mut rng = Rng::with_seed(11);
    let mut app = app_with(Workers {
        max_threads: 2,
        ..Workers::detect(1)
    });
    let mut bodies: Vec<_> = (0..6000)
        .map(|_| {
            let body = Body::new(
                any_vector(&mut rng, 3000.0),
                any_vector(&mut rng, 140.0),
                3.0,
            );
            let entity = app.world_mut().spawn(BoundingCircle2d::new(body.radius));
            (entity.id(), body)
        })
        .collect();
    let mut shared_cached_ticks = 0;
    for tick in 0..200 {
        for (entity, body) in &mut bodies {
            if rng.f32() < 0.005 {
                body.velocity = any_vector(&mut rng, 140.0);
            }
            body.position += body.velocity / 64.0;
            let transform = Transform::from_translation(body.position.extend(0.0));
            app.world_mut()
                .entity_mut(*entity)
                .insert((transform, Velocity2d(body.velocity)));
        }
        let before = statistics(&app);
        app.update();
        let (world, after) = (app.world(), statistics(&app));
        if after.cached_ticks == before.cached_ticks || after.threads < 2 {
            continue;
        }
        shared_cached_ticks += 1;
        let horizon = world.resource::<PredictionSettings>().horizon;
        for &(entity, body) in bodies.iter().skip(tick).step_by(200) {
            let hits = world.resource::<Predictions>().involving(entity);
            let found: BTreeSet<_> = hits.map(|hit| hit.b).collect();
            let expected = bodies.iter().filter(|&&(other, theirs)| {
                other != entity && first_impact(body, theirs, horizon).is_some()
            });
            assert_eq!(
                found,
                expected.map(|&(other, _)| other).collect(),
                "tick {tick}"
            );
        }
    }
    assert!(shared_cached_ticks > 180, "{shared_cached_ticks}");
}

#[test]
fn nor_do_spheres_near_misses_threats_or_events() {
    assert_same_runs(
        hash_of_everything,
        mixes(&[1, 2]),
        PINNED_HASH_OF_EVERYTHING,
    );
}

#[test]
fn nor_do_curves_or_shapes() {
    assert_same_runs(hash_of_curves, mixes(&[1, 2, 8]), PINNED_HASH_OF_CURVES);
    assert_same_runs(hash_of_shapes, mixes(&[1, 2, 8]), PINNED_HASH_OF_SHAPES);
}

#[test]
fn nor_does_steering() {
    assert_same_runs(hash_of_steering, mixes(&[1, 2, 8]), PINNED_HASH_OF_STEERING);
}

/// Each pair takes far more work than an ordinary pair, so the work budget runs short. The way that the budget is shared out then
/// decides the results, and it must not depend on the number of threads.
#[test]
fn nor_does_the_work_that_hard_pairs_are_given() {
    let [alone, shared] = [1, 2].map(|max_threads| {
        let mut app = app_with(Workers {
            max_threads,
            ..Workers::detect(1)
        });
        for pair in 0..6000_u16 {
            let place = Vec3::new((pair % 80).into(), (pair / 80).into(), 0.0) * 100.0;
            for (x, spin) in [(0.0, 120.0), (21.5, -120.0)] {
                let arm = (
                    Transform::from_xyz(0.0, 10.0 * f32::signum(spin), 0.0),
                    BoundingCircle2d::new(1.0),
                );
                app.world_mut()
                    .spawn((
                        Transform::from_translation(place + Vec3::X * x),
                        Spin2d(spin),
                    ))
                    .with_child(arm);
            }
        }
        app.update();
        let predictions = app.world().resource::<Predictions>();
        (
            predictions.is_truncated(),
            predictions.collisions().to_vec(),
        )
    });
    assert!(
        alone == shared,
        "{:?}",
        [&alone, &shared].map(|(is_truncated, hits)| (is_truncated, hits.len()))
    );
    assert!(!alone.0);
}
