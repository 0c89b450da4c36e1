//! Times the cases that are rare but must not stall a game: snapshots, dodging when shut in, deep hierarchies and piles.

use std::{f32::consts::TAU, hint::black_box, time::Instant};

use bevy::{ecs::system::SystemState, prelude::*};
use collision_predict::prelude::*;
use fastrand::Rng;

use crate::{
    ALLOCATOR,
    game::{DEEP_LEVELS, Game, one_tick_an_update},
    row::{rounded, take_turns},
    scene::{Layout, Recipe},
    timings::{OPENING_TICKS, Timings},
};

pub fn print(ticks: usize) {
    snapshot(ticks);
    for circles in [80, 240, 800] {
        let step = TAU / circles as f32;
        let wall = (0..circles).map(|index| Vec2::from_angle(step * index as f32) * 1000.0);
        let wall = wall.map(|position| Body::new(position, Vec2::ZERO, 600.0 * step));
        dodge(&format!("a room of {circles} circles"), f32::INFINITY, wall);
    }
    let mut rng = Rng::with_seed(1);
    let mut any = |size: Vec2| Vec2::new(rng.f32() - 0.5, rng.f32() - 0.5) * size;
    let screen = Vec2::new(1280.0, 720.0);
    let shots = (0..5000).map(|_| Body::new(any(screen), any(Vec2::splat(400.0)), 2.0));
    dodge("5,000 shots", 1.0, shots);
    [1000, 100_000]
        .into_iter()
        .for_each(|bodies| cliffs(bodies, ticks));
    [1000, 10_000, 100_000].into_iter().for_each(chain);
    pile(100_000, ticks);
    // A smaller pile, whose pairs are just under a million.
    pile(1400, ticks.min(8));
}

pub fn milliseconds<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    black_box(work());
    start.elapsed().as_secs_f64() * 1e3
}

fn app_with(horizon: f32) -> App {
    one_tick_an_update(horizon, |app| {
        app.add_plugins(CollisionPredictPlugin::default().with_max_threads(1));
    })
}

pub fn components(body: Body) -> impl Bundle {
    let transform = Transform::from_translation(body.position.extend(0.0));
    let shape = BoundingCircle2d::new(body.radius);
    (transform, shape, Velocity2d(body.velocity))
}

fn snapshot(ticks: usize) {
    let recipe = Recipe {
        layout: Layout::Field,
        bodies: 1000,
        turning: 0.0,
        unit: 1.0,
    };
    let mut game = Game::with_plugin(recipe, 1);
    let (tick, take): (Vec<_>, Vec<_>) = (0..ticks)
        .map(|_| {
            let tick = game.tick();
            (
                tick,
                milliseconds(|| PredictionSnapshot::take(game.app.world())),
            )
        })
        .unzip();
    let [tick, take] = [tick, take].map(|times| Timings::from_iter(times).mean());
    println!(
        "A snapshot of 1,000 bodies: {} ms, or {} of their tick",
        rounded(take),
        rounded(take / tick)
    );
}

/// Times `dodge` for a hundred preferred headings, for a ship in the middle of `others`. The others ignore each other.
fn dodge(name: &str, horizon: f32, others: impl Iterator<Item = Body>) {
    let mut app = app_with(horizon);
    for body in others {
        app.world_mut()
            .spawn((components(body), PredictionLayers::new(2, 1)));
    }
    let ship = Body::new(Vec2::ZERO, Vec2::ZERO, 3.0);
    let ship = app.world_mut().spawn(components(ship)).id();
    app.update();
    let mut state = SystemState::<Forecast>::new(app.world_mut());
    let forecast = state.get(app.world()).expect("the plugin has been added");
    let mut given_up = 0;
    let times = (0..100).map(|heading| {
        let preferred = Vec2::from_angle(TAU * heading as f32 / 100.0) * 100.0;
        milliseconds(|| {
            let answer = forecast.dodge(ship, preferred, DodgeLimits::new(120.0));
            given_up += usize::from(answer == Err(ForecastError::TooCrowded));
        })
    });
    let mean = rounded(Timings::from_iter(times).mean());
    println!("One dodge in {name}: {mean} ms, and {given_up} in 100 given up");
}

/// Compares the plain field with the same field after small changes that could make every body cost more.
fn cliffs(bodies: usize, ticks: usize) {
    let recipe = |layout| Recipe {
        layout,
        bodies,
        turning: 0.0,
        unit: 1.0,
    };
    let [mut plain, mut margin, mut lifetimes] =
        [(); 3].map(|()| Game::with_plugin(recipe(Layout::Field), 1));
    let [mut deep, mut animated] = [(); 2].map(|()| Game::with_plugin(recipe(Layout::Deep), 1));
    let mut bare = Game::bare(recipe(Layout::Field));
    animated.app.add_systems(
        FixedLast,
        (|mut balls: Query<&mut Transform, With<BoundingCircle2d>>| {
            balls.iter_mut().for_each(|mut it| it.set_changed())
        })
        .before(PredictionSystems::Predict),
    );
    let distant = Body::new(Vec2::splat(-1e5), Vec2::X, 4.0);
    margin
        .app
        .world_mut()
        .spawn((components(distant), NearMissMargin(4.0)));
    // The lifetimes end after the horizon, so there are as many collisions as in the plain field.
    for &entity in &lifetimes.entities {
        lifetimes
            .app
            .world_mut()
            .entity_mut(entity)
            .insert(ExpiresIn(10.0));
    }
    let mut games = [
        &mut bare,
        &mut plain,
        &mut margin,
        &mut lifetimes,
        &mut deep,
        &mut animated,
    ];
    games
        .iter_mut()
        .for_each(|game| _ = game.play(OPENING_TICKS));
    let [bare, times @ ..] = take_turns(games, &mut [], ticks).map(|times| times.mean());
    let [plain, others @ ..] = times.map(|time| time - bare);
    let names = [
        "one distant NearMissMargin".into(),
        "ExpiresIn on each".into(),
        format!("each {DEEP_LEVELS} levels below a craft of its own"),
        "the same, where each body's own Transform changes on every tick".into(),
    ];
    for (name, time) in names.into_iter().zip(others) {
        println!(
            "{bodies} bodies, {name}: {} ms, or {} times the plain field",
            rounded(time),
            rounded(time / plain)
        );
    }
}

/// Times a chain in which each link is a body, and the child of the link before it.
fn chain(links: usize) {
    let mut app = app_with(3.0);
    let world = app.world_mut();
    let head = world
        .spawn(components(Body::new(Vec2::ZERO, Vec2::X, 1.0)))
        .id();
    let link = (
        Transform::from_xyz(3.0, 0.0, 0.0),
        BoundingCircle2d::new(1.0),
    );
    (1..links).fold(head, |parent, _| world.spawn((link, ChildOf(parent))).id());
    (0..OPENING_TICKS).for_each(|_| app.update());
    let mean = Timings::from_iter((0..20).map(|_| milliseconds(|| app.update()))).mean();
    println!("A chain of {links} bodies: {} ms", rounded(mean));
}

/// Measures the time and memory of `count` bodies on one point, and the memory that remains after most are despawned.
fn pile(count: usize, ticks: usize) {
    let (mut app, mut rng) = (app_with(5.0), Rng::with_seed(2));
    let body = Body::new(Vec2::ZERO, Vec2::ZERO, 1.0);
    let watchful = || (components(body), Threats::default(), NearMissMargin(1.0));
    let world = app.world_mut();
    let bodies: Vec<_> = (0..count).map(|_| world.spawn(watchful()).id()).collect();
    let before = ALLOCATOR.current_usage();
    let megabytes = |bytes: usize| bytes.saturating_sub(before) / 1_000_000;
    ALLOCATOR.reset_peak_usage();
    let times = (0..ticks).map(|_| {
        let world = app.world_mut();
        for (mut transform, mut velocity) in world
            .query::<(&mut Transform, &mut Velocity2d)>()
            .iter_mut(world)
        {
            velocity.0 = Vec2::new(rng.f32() - 0.5, rng.f32() - 0.5);
            transform.translation += velocity.extend(0.0) / 64.0;
        }
        milliseconds(|| app.update())
    });
    let mean = rounded(Timings::from_iter(times).mean());
    let peak = megabytes(ALLOCATOR.peak_usage());
    for &body in &bodies[10..] {
        app.world_mut().despawn(body);
    }
    (0..640).for_each(|_| app.update());
    println!(
        "{count} bodies on one point, with threats and margins: {mean} ms a tick and at most {peak} MB. \
         Ten seconds after all but ten have gone: {} MB",
        megabytes(ALLOCATOR.current_usage())
    );
}
