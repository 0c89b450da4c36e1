//! One ball's path through a level of 8,000 triangles, beside stepping an avian world that holds only that ball and that level:
//! `cargo bench -p physics --bench ball`.

use std::time::{Duration, Instant};

use avian3d::prelude::*;
use bevy::{
    ecs::{schedule::SingleThreadedExecutor, system::SystemState},
    prelude::*,
    time::TimeUpdateStrategy,
};
use collision_predict_avian::prelude::*;
use fastrand::Rng;

const SECONDS: f32 = 6.0;
const THROWS: usize = 200;
const RADIUS: f32 = 0.9;
/// The level has this many squares along each side, of two triangles each.
const SQUARES: u32 = 63;
const SIDE: f32 = 100.0;

/// A pitch that curves up into its walls.
#[derive(Clone, Copy)]
struct Ground {
    /// Whether the flat pitch is two triangles and all the rest are in the walls, as in a ball game's arena. If not, all are the
    /// same size.
    has_plain_pitch: bool,
    /// The height of the hills that cover it.
    hills: f32,
}

const LEVELS: [(&str, Ground); 3] = [
    (
        "arena",
        Ground {
            has_plain_pitch: true,
            hills: 0.0,
        },
    ),
    (
        "even grid",
        Ground {
            has_plain_pitch: false,
            hills: 0.0,
        },
    ),
    (
        "hills",
        Ground {
            has_plain_pitch: false,
            hills: 1.5,
        },
    ),
];

fn level(ground: Ground) -> Collider {
    /// The share of the level's width that is pitch.
    const PITCH: f32 = 0.75;
    let row = SQUARES + 1;
    let vertices = (0..row * row).map(|index| {
        let mut at = uvec2(index % row, index / row).as_vec2() * (2.0 / SQUARES as f32) - 1.0;
        if ground.has_plain_pitch {
            at = at.signum() * PITCH + at * (1.0 - PITCH);
        }
        let wall = 40.0 * ((at.abs().max_element() - PITCH).max(0.0) / (1.0 - PITCH)).powi(3);
        vec3(
            at.x * SIDE / 2.0,
            wall + ground.hills * (9.0 * at.x).sin() * (7.0 * at.y).sin(),
            at.y * SIDE / 2.0,
        )
    });
    let corners = (0..SQUARES * SQUARES).map(|square| square / SQUARES * row + square % SQUARES);
    let triangles =
        corners.flat_map(|at| [[at, at + row, at + 1], [at + 1, at + row, at + row + 1]]);
    Collider::trimesh_with_config(
        vertices.collect(),
        triangles.collect(),
        TrimeshFlags::FIX_INTERNAL_EDGES,
    )
}

/// A world that steps once on each update, and its ball.
fn world(ground: Ground, more: impl Plugin) -> (App, Entity) {
    let mut app = App::new();
    app.add_plugins((
        MinimalPlugins,
        TransformPlugin,
        PhysicsPlugins::default(),
        more,
    ))
    .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    // Threads would only slow a world of one body.
    for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
        schedule.set_executor(SingleThreadedExecutor::new());
    }
    app.finish();
    app.world_mut()
        .spawn((RigidBody::Static, level(ground), Restitution::new(0.6)));
    let ball = app
        .world_mut()
        .spawn((
            RigidBody::Dynamic,
            Collider::sphere(RADIUS),
            Restitution::new(0.6),
            SleepingDisabled,
        ))
        .id();
    app.update();
    (app, ball)
}

fn throw(app: &mut App, ball: Entity, [position, velocity]: [Vec3; 2]) {
    app.world_mut().entity_mut(ball).insert((
        Transform::from_translation(position),
        Position(position),
        LinearVelocity(velocity),
        AngularVelocity::ZERO,
    ));
    app.update();
}

fn main() {
    println!(
        "| Level | Bounces | Path, in a row | Path, cold | Cold median | Slowest | Stepping avian | Ratio | Apart after 2 s, median | Truncated |\n|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|"
    );
    for (name, ground) in LEVELS {
        let ((mut game, ball), (mut copy, its_ball)) = (
            world(ground, AvianPredictPlugin::default()),
            world(ground, |_: &mut App| {}),
        );
        let mut forecast = SystemState::<Forecast3d>::new(game.world_mut());
        let (mut rng, mut times, mut errors, mut stepping, mut bounces) =
            (Rng::with_seed(1), Vec::new(), Vec::new(), Duration::ZERO, 0);
        let (mut truncated, mut probes) = (0, Vec::new());
        for _ in 0..THROWS {
            let mut any = || vec3(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0;
            let start = [
                any() * vec3(30.0, 4.0, 30.0) + Vec3::Y * 8.0,
                any() * vec3(15.0, 8.0, 15.0),
            ];
            throw(&mut game, ball, start);
            throw(&mut copy, its_ball, start);

            let (forecast, began) = (forecast.get(game.world()).unwrap(), Instant::now());
            let probe = forecast.probe(ball).unwrap().with_horizon(SECONDS);
            let path = forecast.path(&probe).unwrap();
            times.push(began.elapsed());
            probes.push((probe, path.position_at(SECONDS)));
            truncated += usize::from(path.is_truncated());
            bounces += path.contacts().len();

            // Only avian's own schedule is run, which is the least that a preview by stepping needs.
            let (world, began) = (copy.world_mut(), Instant::now());
            for step in 1..=(64.0 * SECONDS) as u32 {
                world
                    .resource_mut::<Time<Physics>>()
                    .advance_by(Duration::from_secs(1) / 64);
                *world.resource_mut::<Time>() = world.resource::<Time<Physics>>().as_generic();
                world.run_schedule(PhysicsSchedule);
                if step == 128 {
                    errors.push(
                        world
                            .get::<Position>(its_ball)
                            .unwrap()
                            .distance(path.position_at(2.0)),
                    );
                }
            }
            stepping += began.elapsed();
        }
        // Above, avian's steps have emptied the processor's caches before each path. Here each throw is asked once more, with nothing
        // in between, as a bot asks when it tries many shots.
        let (forecast, began) = (forecast.get(game.world()).unwrap(), Instant::now());
        for (probe, end) in &probes {
            assert_eq!(forecast.path(probe).unwrap().position_at(SECONDS), *end);
        }
        let in_a_row = began.elapsed() / THROWS as u32;
        times.sort();
        errors.sort_by(f32::total_cmp);
        let [in_a_row, mean, median, slowest, stepping] = [
            in_a_row,
            times.iter().sum::<Duration>() / THROWS as u32,
            times[THROWS / 2],
            times[THROWS - 1],
            stepping / THROWS as u32,
        ]
        .map(|time| time.as_secs_f64() * 1e6);
        println!(
            "| {name} | {:.1} | {in_a_row:.0} µs | {mean:.0} µs | {median:.0} µs | {slowest:.0} µs | {stepping:.0} µs | {:.0} | {:.3} m | {truncated} |",
            bounces as f32 / THROWS as f32,
            stepping / mean,
            errors[THROWS / 2]
        );
    }
}
