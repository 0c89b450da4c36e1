//! Times a world that wraps, and a long look among satellites.

use std::{
    f32::consts::TAU,
    time::{Duration, Instant},
};

use bevy::prelude::*;
use collision_predict::prelude::*;
use fastrand::Rng;

use crate::{
    game::one_tick_an_update,
    hard_cases::{components, milliseconds},
    row::rounded,
    timings::{OPENING_TICKS, Timings},
};

/// The Earth's mass times the constant of gravity, and its radius, in metres and seconds.
const EARTH: [f32; 2] = [3.986e14, 6.371e6];

/// How the bodies of a field fly.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Flight {
    Straight,
    /// The game turns each by half a radian a second.
    Turning,
    /// Each has a thrust of its own, of up to 40.
    Thrusting,
}

pub fn print(ticks: usize) {
    for flight in [Flight::Straight, Flight::Turning, Flight::Thrusting] {
        [100, 1000, 10_000, 100_000]
            .into_iter()
            .for_each(|bodies| wrap(flight, bodies, ticks));
    }
    [1.0, 1000.0]
        .into_iter()
        .for_each(|speed| long_look(speed, ticks));
}

/// Compares the benchmark's field with the same field in a world that wraps. In both, the game wraps the bodies round.
fn wrap(flight: Flight, bodies: usize, ticks: usize) {
    let half = Vec2::splat(50.0 * (bodies as f32).sqrt());
    let mut apps = [Vec3::ZERO, half.extend(0.0)].map(|corner| {
        let mut app = one_tick_an_update(3.0, |app| {
            _ = app.add_plugins(CollisionPredictPlugin::default().with_max_threads(1))
        });
        app.world_mut().resource_mut::<PredictionSettings>().wrap = [-corner, corner];
        let mut rng = Rng::with_seed(64);
        let mut any = || Vec2::new(rng.f32(), rng.f32()) * 2.0 - 1.0;
        for _ in 0..bodies {
            let mut body = app.world_mut().spawn(components(Body::new(
                any() * half,
                any().normalize() * 100.0 * any().x,
                4.0 + 2.0 * any().x,
            )));
            if flight == Flight::Thrusting {
                body.insert(Acceleration2d(any().normalize() * 40.0 * any().x));
            }
        }
        app
    });
    let tick = |app: &mut App| {
        let world = app.world_mut();
        let turn = Vec2::from_angle(0.5 / 64.0);
        for (mut transform, mut velocity, thrust) in world
            .query::<(&mut Transform, &mut Velocity2d, Option<&Acceleration2d>)>()
            .iter_mut(world)
        {
            if let Some(thrust) = thrust {
                velocity.0 += thrust.0 / 64.0;
            } else if flight == Flight::Turning {
                velocity.0 = turn.rotate(velocity.0);
            }
            let next = transform.translation.truncate() + velocity.0 / 64.0;
            transform.translation = (next - (next / (2.0 * half)).round() * 2.0 * half).extend(0.0);
        }
        milliseconds(|| app.update())
    };
    let times: Vec<_> = (0..OPENING_TICKS + ticks)
        .map(|_| apps.each_mut().map(tick))
        .skip(OPENING_TICKS)
        .collect();
    let [plain, wrapped] =
        [0, 1].map(|which| Timings::from_iter(times.iter().map(|both| both[which])).mean());
    let [within, all] = apps.map(|app| app.world().resource::<Predictions>().collisions().len());
    println!(
        "{flight:?}, {bodies} bodies in a world that wraps: {} ms, or {} times the plain field, for {all} collisions and not {within}",
        rounded(wrapped),
        rounded(wrapped / plain)
    );
}

/// When `MoveBodiesPlugin` began on the latest tick, and the milliseconds that it took.
#[derive(Resource)]
struct Moving(Instant, f64);

/// Times a game in which one watched ship looks six hours ahead among a thousand satellites, at some multiple of real `speed`.
fn long_look(speed: f64, ticks: usize) {
    let mut app = one_tick_an_update(5.0, |app| {
        app.add_plugins((
            CollisionPredictPlugin::default().with_max_threads(1),
            MoveBodiesPlugin::default(),
        ))
        .insert_resource(Time::<Fixed>::from_seconds(speed / 64.0))
        .insert_resource(Moving(Instant::now(), 0.0))
        .add_systems(
            FixedUpdate,
            (|mut moving: ResMut<Moving>| moving.0 = Instant::now())
                .before(PredictionSystems::Move),
        )
        .add_systems(
            FixedUpdate,
            (|mut moving: ResMut<Moving>| moving.1 = moving.0.elapsed().as_secs_f64() * 1e3)
                .after(PredictionSystems::Move),
        );
        app.world_mut()
            .resource_mut::<Time<Virtual>>()
            .set_max_delta(Duration::MAX);
    });
    let (world, mut rng) = (app.world_mut(), Rng::with_seed(6));
    world.resource_mut::<PredictionSettings>().scope = PredictionScope::Watched;
    world.spawn((
        Attractor::new(EARTH[0], EARTH[1]),
        BoundingSphere3d::new(EARTH[1]),
    ));
    let mut satellite = || {
        let (turn, radius) = (
            Quat::from_euler(
                EulerRot::ZXZ,
                TAU * rng.f32(),
                TAU * rng.f32(),
                TAU * rng.f32(),
            ),
            6.8e6 + 6e5 * rng.f32(),
        );
        let velocity = turn * Vec3::Y * (EARTH[0] / radius).sqrt() * (0.99 + 0.02 * rng.f32());
        (
            Transform::from_translation(turn * Vec3::X * radius),
            Velocity3d(velocity),
            BoundingSphere3d::new(10.0),
            Attracted,
        )
    };
    world.spawn((satellite(), LookAhead(6.0 * 3600.0), Threats::default()));
    (0..1000).for_each(|_| _ = world.spawn(satellite()));
    let opening = (0..OPENING_TICKS)
        .map(|_| milliseconds(|| app.update()))
        .fold(0.0, f64::max);
    let tick = |_| {
        let (whole, moving) = (
            milliseconds(|| app.update()),
            app.world().resource::<Moving>().1,
        );
        (whole - moving, moving)
    };
    let (times, moving): (Vec<_>, Vec<_>) = (0..8 * ticks).map(tick).unzip();
    let [times, moving] = [times, moving].map(Timings::from_iter);
    assert!(!app.world().resource::<Predictions3d>().is_truncated());
    println!(
        "Six hours ahead among 1,000 satellites, at {speed} times speed: {} ms a tick, {} at the 99th percentile, and {} at first. Moving them adds {}.",
        rounded(times.mean()),
        rounded(times.percentile(99)),
        rounded(opening),
        rounded(moving.mean())
    );
}
