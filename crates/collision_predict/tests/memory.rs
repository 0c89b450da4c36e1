//! Checks that memory is bounded, and is freed again. The allocator counts for the whole process, so this is a single test.

use bevy_app::{TaskPoolPlugin, prelude::*};
use bevy_ecs::prelude::*;
use bevy_math::{IVec2, Vec2};
use bevy_time::{Time, TimePlugin, TimeUpdateStrategy, Virtual};
use bevy_transform::components::Transform;
use collision_predict::prelude::*;
use fastrand::Rng;
use peak_alloc::PeakAlloc;

#[global_allocator]
static ALLOCATOR: PeakAlloc = PeakAlloc;

const MIB: usize = 1 << 20;

#[test]
fn memory_is_bounded_and_comes_back() {
    a_paused_game_stays_flat();
    clones_and_edits_of_a_shape_share_its_pieces();
    // The first pile is far past the default limit on predictions, and the second is just within it.
    a_pile_is_bounded_and_leaves_little(100_000, 24, 10);
    a_pile_is_bounded_and_leaves_little(1400, 3, 10);
    // Here no body is left, so the memory must be freed without the help of later ticks.
    a_pile_is_bounded_and_leaves_little(500, 3, 0);
}

fn bare_app() -> App {
    let mut app = App::new();
    app.add_plugins((TaskPoolPlugin::default(), TimePlugin))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    app
}

fn app() -> App {
    let mut app = bare_app();
    app.add_plugins(CollisionPredictPlugin::new(Update));
    app
}

fn peak_during(app: &mut App, ticks: usize) -> usize {
    ALLOCATOR.reset_peak_usage();
    (0..ticks).for_each(|_| app.update());
    ALLOCATOR.peak_usage()
}

fn a_paused_game_stays_flat() {
    let mut app = app();
    let body = (BoundingCircle2d::new(1.0), Velocity2d(Vec2::X));
    app.world_mut().spawn_batch(vec![body; 60]);
    app.world_mut().resource_mut::<Time<Virtual>>().pause();
    let early = peak_during(&mut app, 200);
    let late = peak_during(&mut app, 1000);
    assert!(late <= early + MIB / 16, "{early} and then {late}");
}

fn clones_and_edits_of_a_shape_share_its_pieces() {
    let mut app = app();
    app.world_mut().spawn(BoundingShape2d::default());
    peak_during(&mut app, 2);
    let start = ALLOCATOR.current_usage();
    let cells = (0..300 * 300).map(|index| IVec2::new(index % 300, index / 300) * 2);
    let map = BoundingShape2d::tiles(Vec2::ONE, cells);
    let one = ALLOCATOR.current_usage() - start;
    assert!(one < 5 * map.pieces(), "{one} for {map:?}");
    for index in 0..100 {
        let mut clone = map.clone();
        if index % 10 == 0 {
            clone.set_tile(IVec2::splat(index + 1), true);
        }
        app.world_mut().spawn(clone);
    }
    let all = peak_during(&mut app, 2) - start;
    assert!(all < 6 * map.pieces(), "{all} for 100 of {one}");
}

fn a_pile_is_bounded_and_leaves_little(count: usize, ticks: usize, left: usize) {
    let [peak, kept] = peak_and_kept(app(), count, ticks, left);
    let [_, kept_by_bevy] = peak_and_kept(bare_app(), count, ticks, left);
    assert!(peak < 1024 * MIB, "{count} bodies took {peak}");
    assert!(kept < kept_by_bevy + 2 * MIB, "{kept} for {kept_by_bevy}");
}

fn peak_and_kept(mut app: App, count: usize, ticks: usize, left: usize) -> [usize; 2] {
    let mut rng = Rng::with_seed(1);
    let jitter = move |mut bodies: Query<(&mut Transform, &mut Velocity2d)>| {
        for (mut transform, mut velocity) in &mut bodies {
            transform.translation += velocity.extend(0.0) / 64.0;
            velocity.0 = Vec2::new(rng.f32(), rng.f32()) - 0.5;
        }
    };
    let shape = (BoundingCircle2d::new(1.0), Velocity2d::default());
    let body = (shape, Threats::default(), NearMissMargin(1.0));
    let world = app.add_systems(PreUpdate, jitter).world_mut();
    let bodies: Vec<_> = world.spawn_batch(vec![body; count]).collect();

    let before = ALLOCATOR.current_usage();
    let peak = peak_during(&mut app, ticks);
    for &body in &bodies[left..] {
        app.world_mut().despawn(body);
    }
    (0..8).for_each(|_| app.update());
    // Bevy's message buffers never shrink, and cannot be made to. They need only be bounded, but all other memory must be freed.
    let with_messages = ALLOCATOR.current_usage();
    app.world_mut()
        .remove_resource::<Messages<PredictedCollision>>();
    let kept = ALLOCATOR.current_usage();
    assert!(
        with_messages - kept < 16 * MIB,
        "{with_messages} against {kept}"
    );
    [peak, kept.saturating_sub(before)]
}
