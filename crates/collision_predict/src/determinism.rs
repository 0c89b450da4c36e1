//! One long run gives the same bits on any number of threads and with any instruction set.

use bevy_app::prelude::*;
use bevy_math::Vec2;
use bevy_tasks::{ComputeTaskPool, TaskPoolBuilder};
use bevy_transform::components::Transform;
use fastrand::Rng;
use fearless_simd::Level;

use crate::{prelude::*, search::Workers};

/// Changes only if a result does.
const PINNED_HASH: u64 = 1836568234738417447;

/// Enough to keep eight threads busy.
const BODIES: usize = 17_000;

fn levels() -> Vec<Level> {
    let best = Level::new();
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    let lesser = [
        best.as_sse2().map(Level::Sse2),
        best.as_sse4_2().map(Level::Sse4_2),
        best.as_avx2().map(Level::Avx2),
    ];
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    let lesser = [None];
    lesser
        .into_iter()
        .flatten()
        .chain([Level::fallback(), best])
        .collect()
}

fn any_vector(rng: &mut Rng, size: f32) -> Vec2 {
    Vec2::new(rng.f32() - 0.5, rng.f32() - 0.5) * size
}

fn hash_of_run(workers: Workers) -> u64 {
    let mut plugin = CollisionPredictPlugin::new(Update);
    plugin.workers = workers;
    let (mut app, mut rng) = (App::new(), Rng::with_seed(9));
    app.add_plugins(plugin);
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

    let mut hash = 0_u64;
    for tick in 0..240 {
        // Calm for long enough to renew the cache, then busy, then too busy for it, then calm again.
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
        for PredictedCollision {
            a,
            b,
            impact,
            approach,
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
                hash = (hash.rotate_left(5) ^ u64::from(word)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            }
        }
    }
    hash
}

#[test]
fn results_do_not_depend_on_threads_or_instructions() {
    let pool = ComputeTaskPool::get_or_init(|| TaskPoolBuilder::new().num_threads(8).build());
    assert_eq!(pool.thread_num(), 8);
    for simd in levels() {
        for max_threads in [1, 2, 8] {
            let workers = Workers { max_threads, simd };
            assert_eq!(workers.threads_for(BODIES), max_threads);
            assert_eq!(hash_of_run(workers), PINNED_HASH, "{workers:?}");
        }
    }
}
