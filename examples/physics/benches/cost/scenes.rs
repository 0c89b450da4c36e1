//! Spawns the benchmark's scenes, and times the engine, the bridge and the plugin separately.

use std::time::{Duration, Instant};

use bevy::{ecs::entity::EntityHashMap, prelude::*};
use collision_predict::prelude::*;
use fastrand::Rng;

use super::game::Game;
use super::glue;
use super::space::{angular, in_3d, vector};
use crate::thing::{Form, Thing};

const BODIES: usize = 10_000;
/// This is long enough for each path that is kept to be worked out again. It is too short for anything to land.
const TICKS: u32 = 96;

pub const HEADER: &str = "| Engine | Bodies | Its step | The bridge | Predicting | Both, in steps | First tick | Collisions | µs a collision | parry's cast, µs |\n|---|---|--:|--:|--:|--:|--:|--:|--:|--:|";

/// The instants at which the engine's step started and ended, the bridge started and ended, and the plugin ended.
#[derive(Resource)]
struct Laps([Instant; 5]);

fn lap<const INDEX: usize>(world: &mut World) {
    world.resource_mut::<Laps>().0[INDEX] = Instant::now();
}

/// Prints a row for balls and boxes in the air, and one for them on the ground. Times are in milliseconds.
pub fn measure(engine: &str) {
    for (name, height, follows) in [
        ("in the air, first impacts", 60.0, false),
        ("in the air, followed", 60.0, true),
        ("on the ground", 0.5, true),
    ] {
        if !crate::is_wanted(&format!("crowd {engine} {name}")) {
            continue;
        }
        let mut game = Game::new();
        if !follows {
            game.world()
                .resource_mut::<PredictionSettings>()
                .max_contacts = 0;
        }
        let (schedule, first, last) = glue::STEP;
        game.app
            .insert_resource(Laps([Instant::now(); 5]))
            .add_systems(
                schedule,
                (
                    lap::<0>.before(first),
                    lap::<1>.after(last).before(lap::<2>),
                ),
            )
            .add_systems(
                glue::PREDICTS_IN,
                (
                    lap::<2>.before(PredictionSystems::Prepare),
                    lap::<3>
                        .after(PredictionSystems::Prepare)
                        .before(PredictionSystems::Predict),
                    lap::<4>.after(PredictionSystems::Predict),
                ),
            );
        let things = spawn(&mut game, height);
        let mut first = Duration::ZERO;
        for _ in 0..4 {
            game.frame();
            let laps = game.world().resource::<Laps>().0;
            first = first.max(laps[4] - laps[2]);
        }
        let mut totals = [Duration::ZERO; 3];
        for _ in 0..TICKS {
            game.frame();
            let laps = game.world().resource::<Laps>().0;
            for (total, from) in totals.iter_mut().zip([0, 2, 3]) {
                *total += laps[from + 1] - laps[from];
            }
        }
        let [step, bridge, predicting] = totals.map(|total| (total / TICKS).as_secs_f64() * 1e3);
        let (collisions, steps, first) = (
            game.predictions().len(),
            (bridge + predicting) / step,
            first.as_secs_f64() * 1e3,
        );
        let each = match follows {
            true => "– | –".into(),
            false => format!(
                "{:.1} | {:.1}",
                1e3 * predicting / collisions as f64,
                cast_with_parry(&game, &things)
            ),
        };
        println!(
            "| {engine} | {name} | {step:.1} | {bridge:.1} | {predicting:.1} | {steps:.1} | {first:.0} | {collisions} | {each} |"
        );
    }
}

/// The mean microseconds of parry's nonlinear cast, for each pair of bodies that is predicted to meet in the air. The cast has no
/// gravity, which such a pair does not feel.
fn cast_with_parry(game: &Game, things: &EntityHashMap<Thing>) -> f64 {
    use glue::parry::{math::Pose, query};
    let world = game.app.world();
    let flyer = |entity: Entity| {
        let (thing, place) = (things.get(&entity)?, world.get::<Transform>(entity)?);
        let pose = Pose::new(
            vector(place.translation),
            angular(place.rotation.to_scaled_axis()),
        );
        let motion = query::NonlinearRigidMotion::new(
            pose,
            default(),
            vector(thing.velocity),
            angular(thing.spin),
        );
        Some((motion, &**glue::scaled_shape(world.get(entity)?)))
    };
    let pairs: Vec<_> = game
        .predictions()
        .iter()
        .filter_map(|hit| flyer(hit.a).zip(flyer(hit.b)))
        .collect();
    let (horizon, began) = (
        world.resource::<PredictionSettings>().horizon,
        Instant::now(),
    );
    for ((ours, own), (theirs, other)) in &pairs {
        _ = std::hint::black_box(query::cast_shapes_nonlinear(
            ours, *own, theirs, *other, 0.0, horizon, true,
        ));
    }
    began.elapsed().as_secs_f64() * 1e6 / pairs.len() as f64
}

/// Spawns the bodies on a grid, 6 m apart. In 2D, each row on the ground has a floor of its own.
fn spawn(game: &mut Game, height: f32) -> EntityHashMap<Thing> {
    let (mut rng, is_flat) = (Rng::with_seed(1), in_3d(vector(Vec3::Z)) == Vec3::ZERO);
    let across = if is_flat { Vec3::Y } else { Vec3::Z } * 6.0;
    for row in 0..if is_flat && height < 1.0 { 100 } else { 1 } {
        let mut floor = Thing::floor();
        floor.place.translation += across * row as f32;
        game.spawn(floor);
    }
    let mut things = EntityHashMap::default();
    for index in 0..BODIES {
        let position =
            vec3(6.0 * (index % 100) as f32, height, 0.0) + across * (index / 100) as f32;
        let form = if index % 2 == 0 {
            Form::Ball(0.5)
        } else {
            Form::Box(Vec3::ONE)
        };
        let velocity = vec3(rng.f32(), 0.0, rng.f32()) * 4.0 - vec3(2.0, 0.0, 2.0);
        let spin = if height < 1.0 {
            Vec3::ZERO
        } else {
            velocity.zyx()
        };
        let thing = Thing {
            velocity,
            spin,
            ..Thing::new(form, position)
        };
        things.insert(game.spawn(thing), thing);
    }
    things
}
