//! Compares predictions with the engine's own contact events. `--nocapture` prints the table that is in the docs.

use bevy::{ecs::entity::EntityHashMap, prelude::*};
use collision_predict::prelude::*;
use fastrand::Rng;

use super::game::Game;
use super::glue;
use super::space::{in_3d, rotation, vector};
use crate::thing::{Form, Kind, TICK, Thing};

/// Sets a scene up, and returns the pair that is to touch.
type Scene = fn(&mut Game) -> [Entity; 2];

/// Each scene's name, the number of ticks by which its prediction may be wrong, and its set-up.
const SCENES: [(&str, f32, Scene); 5] = [
    ("thrown ball", 2.0, |game| {
        [Thing::ball(0.0, 2.0).moving(6.0, 9.0), Thing::floor()].map(|it| game.spawn(it))
    }),
    ("tumbling box", 2.0, |game| {
        let block = Thing::new(Form::Box(vec3(1.6, 0.6, 1.0)), Vec3::Y * 3.0);
        [
            block.moving(3.0, 8.0).spinning(vec3(1.0, 0.5, 3.0)),
            Thing::floor(),
        ]
        .map(|it| game.spawn(it))
    }),
    ("damped puck", 2.0, |game| {
        game.spawn_with(Thing::floor(), glue::friction(0.0));
        let puck = Thing::new(Form::Box(vec3(1.0, 0.4, 1.0)), Vec3::Y * 0.2).moving(9.0, 0.0);
        [
            game.spawn_with(puck, (glue::friction(0.0), glue::damping(0.6, 0.0))),
            game.spawn(Thing::wall(10.0)),
        ]
    }),
    ("rolling ball", 5.0, |game| {
        game.spawn(Thing::floor());
        [Thing::ball(0.0, 0.5).moving(6.0, 0.0), Thing::wall(9.0)].map(|it| game.spawn(it))
    }),
    ("spinning bar", 2.0, |game| {
        let bar =
            Thing::new(Form::Box(vec3(8.0, 0.3, 0.3)), Vec3::Y * 3.0).of_kind(Kind::Kinematic);
        let hanging = game.spawn_with(Thing::ball(-0.5, 6.0), glue::GravityScale(0.0));
        [game.spawn(bar.spinning(Vec3::Z * 0.9)), hanging]
    }),
];

#[test]
fn contacts_come_when_they_were_predicted_to() {
    for &frame_rate in glue::FRAME_RATES {
        let lateness = SCENES.map(|(_, _, scene)| {
            let mut game = Game::at(frame_rate);
            let pair = scene(&mut game);
            game.run(0.1);
            game.lateness(pair)
        });
        println!(
            "{} at {frame_rate} fps: {lateness:+.1?} ticks late",
            module_path!()
        );
        for ((name, ticks, _), late) in SCENES.iter().zip(lateness) {
            assert!(
                late.abs() <= *ticks,
                "{name} at {frame_rate} fps: {late} ticks late"
            );
        }
    }
}

#[derive(Resource)]
struct HasPredicted;

/// Balls, boxes and capsules over a floor with posts, near enough for many to meet in the air.
fn throw(game: &mut Game, rng: &mut Rng) -> Vec<Entity> {
    let is_flat = in_3d(vector(Vec3::Z)) == Vec3::ZERO;
    let (columns, rows, spacing) = if is_flat {
        (250, 1, 7.0)
    } else {
        (25, 10, 3.5)
    };
    // The floor is spawned first, as a level would be. If colliders are spawned on the same frame, rapier's order for them
    // depends on unrelated parts of the app, and one order can find a box's contact a step or two later than the other.
    game.spawn(Thing::floor());
    game.frame();
    let mut bodies = Vec::new();
    for index in 0..500 {
        let mut any = || vec3(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0;
        let cell = vec3(
            (index % columns - columns / 2) as f32,
            0.0,
            (index / columns % rows) as f32,
        ) * spacing;
        let form = match (index % 3, any().abs()) {
            (0, size) => Form::Ball(0.3 + 0.3 * size.x),
            (1, size) => Form::Box(0.5 + 0.7 * size),
            (_, size) => Form::Capsule(0.2 + 0.15 * size.x, 0.3 + 0.5 * size.y),
        };
        let position = in_3d(vector(
            cell + Vec3::Y * (5.0 + 5.0 * (index / 250) as f32) + 0.6 * any(),
        ));
        let mut thing = Thing {
            velocity: 4.0 * any() + Vec3::Y * 4.0,
            ..Thing::new(form, position).spinning(1.5 * any())
        };
        thing.place.rotation = rotation(3.0 * any());
        let damping = if index % 4 == 0 { 0.3 } else { 0.0 };
        bodies.push(game.spawn_with(thing, glue::damping(damping, 0.0)));
        if index % 10 == 0 {
            game.spawn(
                Thing::new(Form::Box(vec3(1.0, 2.0, 1.0)), cell + Vec3::Y).of_kind(Kind::Static),
            );
        }
    }
    bodies
}

/// For each body, the entities that it met and the times, earliest first.
type Meetings = EntityHashMap<Vec<(Entity, f32)>>;

fn note(meetings: &mut Meetings, [a, b]: [Entity; 2], time: f32) {
    meetings.entry(a).or_default().push((b, time));
    meetings.entry(b).or_default().push((a, time));
}

fn share(all: &[bool]) -> f32 {
    all.iter().filter(|&&it| it).count() as f32 / all.len() as f32
}

/// Whether each first contact was foreseen, and whether each first prediction came true.
fn judge(
    bodies: &[Entity],
    predicted: &EntityHashMap<(Entity, f32)>,
    bounces: &Meetings,
    frame_rate: f32,
) -> [Vec<bool>; 2] {
    // A prediction no longer holds once either body of the pair has bounced off something else.
    let is_fresh = |body: Entity, partner: Entity, time: f32| {
        !bodies.contains(&body) || bounces[&body][0].0 == partner || bounces[&body][0].1 >= time
    };
    let is_match = |one: (Entity, f32), other: (Entity, f32)| {
        one.0 == other.0 && (one.1 - other.1).abs() <= 2.0 * TICK + 1.0 / frame_rate
    };
    let (mut foreseen, mut came_true) = (Vec::new(), Vec::new());
    for &body in bodies {
        let ((met, when), guess @ (expected, due)) = (bounces[&body][0], predicted[&body]);
        let was_turned_aside = !is_fresh(expected, body, due) && due < when;
        if is_fresh(met, body, when) && !was_turned_aside {
            foreseen.push(
                bounces[&body]
                    .iter()
                    .any(|&bounce| bounce.1 <= when + 2.0 * TICK && is_match(bounce, guess)),
            );
        }
        if is_fresh(expected, body, due) && (is_fresh(met, body, when) || due < when) {
            came_true.push(bounces[&body].iter().any(|&bounce| is_match(bounce, guess)));
        }
    }
    [foreseen, came_true]
}

#[test]
fn the_first_impacts_of_500_thrown_bodies_are_foreseen_and_come_true() {
    for &frame_rate in glue::FRAME_RATES {
        let mut game = Game::at(frame_rate);
        game.app.configure_sets(
            glue::PREDICTS_IN,
            PredictionSystems::Predict.run_if(not(resource_exists::<HasPredicted>)),
        );
        game.world().resource_mut::<PredictionSettings>().horizon = 8.0;
        let bodies = throw(&mut game, &mut Rng::with_seed(7));
        game.frame();
        game.world().insert_resource(HasPredicted);
        let mut predicted = EntityHashMap::default();
        for hit in game.predictions() {
            for (own, other) in [(hit.a, hit.b), (hit.b, hit.a)] {
                predicted
                    .entry(own)
                    .or_insert((other, game.now() + hit.impact.time));
            }
        }

        // A bounce is a contact that the engine has started, and then pushes on.
        let (mut bounces, mut events) = (Meetings::default(), Meetings::default());
        while bodies.iter().any(|body| !bounces.contains_key(body)) {
            assert!(game.now() < 10.0);
            let waiting = game.touches.len();
            game.frame();
            let (now, mut touches) = (game.now(), std::mem::take(&mut game.touches));
            touches[waiting..]
                .iter()
                .for_each(|touch| note(&mut events, touch.pair, now));
            for touch in touches.extract_if(.., |touch| glue::is_pressed(game.world(), touch.pair))
            {
                note(&mut bounces, touch.pair, now);
            }
            game.touches = touches;
        }

        let [foreseen, came_true] = judge(&bodies, &predicted, &bounces, frame_rate);
        let of_all_events = judge(&bodies, &predicted, &events, frame_rate).map(|all| share(&all));
        let in_the_air = bodies
            .iter()
            .filter(|body| bodies.contains(&bounces[*body][0].0))
            .count();
        let shares = [share(&foreseen), share(&came_true)];
        println!(
            "{} at {frame_rate} fps: {} contacts, {in_the_air} in the air, foreseen and came true {shares:.3?}, of all events {of_all_events:.3?}",
            module_path!(),
            foreseen.len()
        );
        assert!(foreseen.len() > 400 && came_true.len() > 400 && in_the_air > 50);
        assert!(
            shares.iter().all(|&share| share >= 0.98),
            "{shares:?} at {frame_rate} fps"
        );
    }
}
