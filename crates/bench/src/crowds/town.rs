//! Two hundred crafts that obey move orders in a town, in 2D and on the ground in 3D. No peer finds routes, so this has none.

use std::time::Instant;

use bevy::{diagnostic::DiagnosticsStore, prelude::*};
use collision_predict::prelude::*;
use fastrand::Rng;

use crate::{game::one_tick_an_update, row::rounded, scene::TICK};

pub const HEADER: &str = "\
| Town | Orders | Arrive | Seconds | Mean tick | Steering in it | Slowest tick after an order | First tick |
|---|---|--:|--:|--:|--:|--:|--:|";

const CRAFTS: usize = 200;
/// The town has this many plots along each side, each with one house on it.
const PLOTS: i32 = 10;
const PLOT: f32 = 8.0;
/// How many orders are given, and the seconds that the crafts get for each.
const ORDERS: usize = 4;
const PATIENCE: f32 = 150.0;
/// So many ticks after an order count as coming after it.
const AFTER: usize = 64;

/// A point of the town in 3D.
fn lift(point: Vec2) -> Vec3 {
    vec3(point.x, 0.9, point.y)
}

fn build(world: &mut World, is_3d: bool, rng: &mut Rng) {
    if is_3d {
        world.spawn((
            Transform::from_xyz(0.0, -1.0, 0.0),
            BoundingShape3d::cuboid(vec3(400.0, 2.0, 400.0)),
        ));
    }
    for plot in 0..PLOTS * PLOTS {
        let (centre, size, angle) = (
            (ivec2(plot % PLOTS, plot / PLOTS).as_vec2() + 0.5) * PLOT,
            vec2(rng.f32(), rng.f32()) * 2.0 + 2.0,
            3.0 * rng.f32(),
        );
        match is_3d {
            true => world.spawn((
                Transform::from_translation(lift(centre))
                    .with_rotation(Quat::from_rotation_y(angle)),
                BoundingShape3d::cuboid(vec3(size.x, 4.0, size.y)),
            )),
            false => world.spawn((
                Transform::from_translation(centre.extend(0.0))
                    .with_rotation(Quat::from_rotation_z(angle)),
                BoundingShape2d::rectangle(size),
            )),
        };
    }
}

/// Different places in the streets, in a random order.
fn places(rng: &mut Rng) -> Vec<Vec2> {
    let corners = (0..PLOTS * PLOTS).map(|plot| ivec2(plot % PLOTS, plot / PLOTS).as_vec2() * PLOT);
    let mut places: Vec<_> = corners
        .flat_map(|at| [at, at + Vec2::X * 2.0, at + Vec2::Y * 2.0])
        .collect();
    rng.shuffle(&mut places);
    places
}

/// A row of the table. All the crafts go to one place if the orders `are_shared`. Times are those of the whole `App::update`.
pub fn row(is_3d: bool, are_shared: bool) -> String {
    let mut app = one_tick_an_update(PredictionSettings::default().horizon, |app| {
        app.add_plugins((
            CollisionPredictPlugin::default().with_max_threads(1),
            MoveBodiesPlugin::default(),
        ));
    });
    let (rng, limits) = (&mut Rng::with_seed(1), DodgeLimits::new(3.0));
    build(app.world_mut(), is_3d, rng);
    let spawn = |place: Vec2| match is_3d {
        true => app
            .world_mut()
            .spawn((
                Transform::from_translation(lift(place)),
                BoundingShape3d::capsule(Vec3::Y * -0.4, Vec3::Y * 0.4, 0.5),
                Steering3d::new(limits).on_ground(Dir3::Y),
            ))
            .id(),
        false => app
            .world_mut()
            .spawn((
                Transform::from_translation(place.extend(0.0)),
                BoundingCircle2d::new(0.5),
                Steering2d::new(limits),
            ))
            .id(),
    };
    let crafts: Vec<_> = places(rng).into_iter().take(CRAFTS).map(spawn).collect();
    let arrived = |world: &World| {
        let status = |&craft: &Entity| {
            world
                .get::<Steering2d>(craft)
                .map(Steering::status)
                .or(world.get::<Steering3d>(craft).map(Steering::status))
        };
        crafts
            .iter()
            .filter(|craft| status(craft) == Some(SteeringStatus::Arrived))
            .count()
    };
    let (mut ticks, mut arrivals, mut steering) = (Vec::<Vec<f64>>::new(), 0, 0.0);
    for _ in 0..ORDERS {
        let goals = places(rng);
        for (index, &craft) in crafts.iter().enumerate() {
            let (goal, world) = (goals[if are_shared { 0 } else { index }], app.world_mut());
            world
                .get_mut::<Steering2d>(craft)
                .into_iter()
                .for_each(|mut own| own.set_goal(goal));
            world
                .get_mut::<Steering3d>(craft)
                .into_iter()
                .for_each(|mut own| own.set_goal(lift(goal)));
        }
        let own = ticks.push_mut(Vec::new());
        while arrived(app.world()) < CRAFTS && (own.len() as f32) < PATIENCE / TICK {
            let start = Instant::now();
            app.update();
            own.push(start.elapsed().as_secs_f64() * 1e3);
            let diagnostic = app
                .world()
                .resource::<DiagnosticsStore>()
                .get(&PredictionDiagnostics::STEERING_TIME);
            steering += diagnostic
                .and_then(|it| it.value())
                .expect("steering is timed");
        }
        arrivals += arrived(app.world());
    }
    let (all, after_orders) = (
        ticks.concat(),
        ticks.iter().flat_map(|own| own.iter().take(AFTER)),
    );
    let cells = [
        ["2D", "3D"][usize::from(is_3d)].into(),
        ["A goal each", "One goal"][usize::from(are_shared)].into(),
        format!("{:.1}%", 100.0 * arrivals as f32 / (ORDERS * CRAFTS) as f32),
        rounded(all.len() as f64 * f64::from(TICK) / ORDERS as f64),
        rounded(all.iter().sum::<f64>() / all.len() as f64),
        rounded(steering / all.len() as f64),
        rounded(after_orders.skip(1).copied().fold(0.0, f64::max)),
        rounded(all[0]),
    ];
    format!("| {} |", cells.join(" | "))
}
