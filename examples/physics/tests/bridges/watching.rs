//! What sleeps costs nothing until it wakes, paths are kept while they hold, and watching changes no answer.

use bevy::{ecs::system::RunSystemOnce, prelude::*};
use collision_predict::{
    bridging::{LatestTick, Statistics},
    prelude::*,
};
use fastrand::Rng;

use super::game::Game;
use super::glue;
use super::space::{Vector, in_3d, vector};
use crate::thing::{Form, Kind, Thing};

fn statistics(game: &mut Game) -> Statistics {
    game.world()
        .resource::<LatestTick<Vector>>()
        .predictor
        .scene()
        .statistics()
}

fn run_until_asleep(game: &mut Game, bodies: &[Entity]) {
    while !bodies
        .iter()
        .all(|&body| glue::is_asleep(game.world().entity(body)))
    {
        assert!(game.now() < 10.0);
        game.frame();
    }
}

#[test]
fn sleepers_are_not_read_and_give_no_message_until_they_are_moved() {
    let mut game = Game::new();
    game.spawn(Thing::floor());
    let things = [
        Thing::block(0.0, 0.5),
        Thing::block(0.0, 1.5),
        Thing::block(1.0, 0.5),
        Thing::ball(5.0, 0.5),
    ];
    let bodies = things.map(|thing| game.spawn(thing));
    run_until_asleep(&mut game, &bodies);
    game.run(1.0);
    assert_eq!(game.predictions(), []);
    assert_eq!(statistics(&mut game).written, 0);

    let ball = game.spawn(Thing::ball(0.0, 12.0));
    game.run(0.1);
    assert!(
        game.time_to([ball, bodies[1]]).is_some()
            && game
                .time_to([ball, bodies[2]])
                .is_none_or(|time| time > 1.5)
    );
    game.entity(bodies[2])
        .insert(Transform::from_xyz(0.0, 8.0, 0.0));
    game.run(0.05);
    assert!(
        game.time_to([bodies[2], bodies[1]])
            .is_some_and(|time| time < 1.1)
    );
}

#[test]
fn a_path_is_kept_until_something_comes_into_its_way() {
    let mut game = Game::new();
    let pair @ [ball, _] =
        [Thing::ball(0.0, 30.0).moving(4.0, 0.0), Thing::floor()].map(|it| game.spawn(it));
    game.run(0.1);
    let (before, due) = (
        statistics(&mut game).followed_anew,
        game.now() + game.time_to(pair).unwrap(),
    );
    game.run(0.4);
    assert_eq!(statistics(&mut game).followed_anew, before);
    assert!((game.now() + game.time_to(pair).unwrap() - due).abs() < 2e-3);
    let wall = game.spawn(Thing::wall(8.0));
    game.frame();
    game.assert_on_time([ball, wall]);
}

/// Crates, balls that are thrown at them, and shots that stop. The first three that are returned are watched.
fn world(seed: u64, scope: PredictionScope) -> (Game, Vec<Entity>) {
    let (mut game, mut rng) = (Game::new(), Rng::with_seed(seed));
    *game.world().resource_mut() = PredictionSettings::default().with_horizon(2.0);
    game.spawn(Thing::floor());
    let sleeper = |index: usize| {
        Thing::new(
            [Form::Box(Vec3::ONE), Form::Ball(0.5)][index % 2],
            vec3(4.0 * index as f32, 0.5, 0.0),
        )
    };
    let mut bodies: Vec<_> = (0..6).map(|index| game.spawn(sleeper(index))).collect();
    run_until_asleep(&mut game, &bodies);
    // The scopes part only now, so that both games have kept the same paths and their answers have the same bits.
    game.world().resource_mut::<PredictionSettings>().scope = scope;
    for index in 0..8 {
        let mut any = || in_3d(vector(vec3(rng.f32(), rng.f32(), 0.1 * rng.f32())));
        // The last two are too far away to matter.
        let place = vec3(
            3.0 * index as f32 + if index < 6 { 0.0 } else { 600.0 },
            2.0,
            0.0,
        ) + any();
        let ball = game.spawn_with(
            Thing {
                velocity: any() * 10.0 - Vec3::X * 5.0,
                ..Thing::new(Form::Ball(0.4), place)
            },
            glue::restitution(0.7),
        );
        if index % 3 == 2 {
            game.entity(ball).insert(StopsAtImpact);
        }
        bodies.extend((index < 6).then_some(ball));
    }
    rng.shuffle(&mut bodies);
    bodies.truncate(3);
    bodies
        .iter()
        .for_each(|&body| _ = game.entity(body).insert(Watched));
    (game, bodies)
}

#[test]
fn a_watched_body_gets_the_same_answers_among_sleepers_that_wake() {
    let (mut reported, mut left_out) = (0, 0);
    for seed in 0..3 {
        let [(mut all, watched), (mut few, _)] =
            [PredictionScope::All, PredictionScope::Watched].map(|scope| world(seed, scope));
        for tick in 0..120 {
            [&mut all, &mut few].into_iter().for_each(Game::frame);
            let mut expected = all.predictions().to_vec();
            left_out += expected
                .extract_if(.., |hit| {
                    !watched.contains(&hit.a) && !watched.contains(&hit.b)
                })
                .count();
            assert_eq!(few.predictions(), expected, "seed {seed}, tick {tick}");
            reported += expected.len();
        }
    }
    assert!(
        reported > 200 && left_out > 200,
        "{reported} and {left_out}"
    );
}

#[test]
fn a_static_collider_that_is_moved_under_a_mark_is_left_out() {
    let mut game = Game::new();
    let [plain, marked] = [(); 2].map(|()| game.world().spawn(Transform::default()).id());
    game.entity(marked).insert(glue::PredictionOptOut);
    let floor = game.spawn_with(Thing::floor(), ChildOf(plain));
    let ball = game.spawn(Thing::ball(0.0, 60.0));
    game.run(0.7);
    assert!(game.time_to([ball, floor]).is_some());
    game.entity(floor).insert(ChildOf(marked));
    game.frame();
    assert_eq!(game.predictions(), []);
}

#[test]
fn sleeping_balls_are_followed_only_while_something_will_knock_them() {
    let mut game = Game::new();
    game.spawn(Thing::floor());
    let lively = || (glue::restitution(1.0), glue::friction(0.0));
    let balls: Vec<_> = [6.0, 10.0, 200.0]
        .map(|x| game.spawn_with(Thing::ball(x, 0.5), lively()))
        .into();
    let hook = game.spawn(Thing::ball(-20.0, 5.0).of_kind(Kind::Static));
    let bob = game.spawn(Thing::ball(-20.0, 2.0));
    glue::rope(game.world(), [hook, bob], 3.0);
    run_until_asleep(&mut game, &[balls[0], balls[1], balls[2], bob]);
    game.run(1.0);
    let before = statistics(&mut game);
    game.run(0.2);
    assert_eq!(
        (
            statistics(&mut game).written,
            statistics(&mut game).followed_anew
        ),
        (0, before.followed_anew)
    );

    // A question moves them only for itself.
    let cue = Probe::new(
        Body::new(vector(Vec3::Y * 0.5), vector(Vec3::X * 6.0), 0.5),
        3.0,
    )
    .with_bounces(Bounces::new(1.0));
    let knocked = move |forecast: Forecast<Vector>| {
        forecast
            .path(&cue)
            .unwrap()
            .knocked()
            .iter()
            .map(|it| it.0)
            .collect::<Vec<_>>()
    };
    assert_eq!(game.world().run_system_once(knocked).unwrap(), balls[..2]);

    game.spawn_with(Thing::ball(0.0, 0.5).moving(6.0, 0.0), lively());
    game.run(0.1);
    assert_eq!(
        game.predictions()
            .iter()
            .filter(|hit| [hit.a, hit.b].contains(&balls[1]))
            .count(),
        1
    );
    game.assert_on_time([balls[0], balls[1]]);
}

#[test]
fn a_kinematic_paddle_is_predicted_to_knock_a_sleeping_ball_into_a_wall() {
    let mut game = Game::new();
    let [_, wall, ball] = [Thing::floor(), Thing::wall(12.0), Thing::ball(4.0, 0.5)]
        .map(|it| game.spawn_with(it, (glue::restitution(0.8), glue::friction(0.0))));
    run_until_asleep(&mut game, &[ball]);
    game.run(1.0);
    game.spawn_with(
        Thing::block(0.0, 0.6)
            .of_kind(Kind::Kinematic)
            .moving(3.0, 0.0),
        (glue::restitution(0.8), glue::friction(0.0)),
    );
    game.run(0.1);
    let time = game.time_to([ball, wall]).unwrap();
    assert!((time - (0.9 + 7.5 / 5.4)).abs() < 0.08, "{time}");
}

/// A floor, a wall and a row of elastic balls that have fallen asleep at some `places`. Returns the wall and the balls.
fn sleeping_row(game: &mut Game, wall: f32, places: &[f32]) -> (Entity, Vec<Entity>) {
    let mut spawn = |it: Thing| game.spawn_with(it, (glue::restitution(1.0), glue::friction(0.0)));
    let [_, wall] = [Thing::floor(), Thing::wall(wall)].map(&mut spawn);
    let balls: Vec<_> = places.iter().map(|&x| spawn(Thing::ball(x, 0.5))).collect();
    run_until_asleep(game, &balls);
    game.run(1.0);
    (wall, balls)
}

#[test]
fn a_paddle_that_brakes_knocks_a_sleeping_ball() {
    let mut game = Game::new();
    let (wall, balls) = sleeping_row(&mut game, 8.0, &[3.0]);
    let paddle = Thing::block(0.0, 0.6)
        .of_kind(Kind::Kinematic)
        .moving(4.0, 0.0);
    game.spawn_with(paddle, (glue::restitution(1.0), Deceleration(2.0)));
    game.run(0.1);
    assert!(game.time_to([balls[0], wall]).is_some());
}

#[test]
fn a_plank_that_swings_knocks_a_sleeping_ball() {
    let mut game = Game::new();
    let (wall, balls) = sleeping_row(&mut game, 9.0, &[0.6]);
    let post = game.spawn(Thing::new(Form::Ball(0.05), Vec3::Y * 4.2).of_kind(Kind::Static));
    let plank = game.spawn(Thing::new(
        Form::Box(vec3(3.6, 0.2, 0.2)),
        vec3(-2.2, 4.2, 0.0),
    ));
    glue::hinge(game.world(), [post, plank], [Vec3::ZERO, Vec3::X * 2.2]);
    game.run(0.1);
    assert!(game.time_to([balls[0], wall]).is_some());
}

#[test]
fn a_knock_reaches_a_watched_body_through_a_sleeping_row() {
    let mut game = Game::new();
    *game.world().resource_mut() = PredictionSettings::default()
        .with_horizon(1.0)
        .with_scope(PredictionScope::Watched);
    let (_, balls) = sleeping_row(
        &mut game,
        30.0,
        &Vec::from_iter((0..12).map(|index| 1.03 * index as f32)),
    );
    game.entity(balls[11]).insert(Watched);
    game.spawn_with(
        Thing::ball(-1.6, 0.5).moving(2.0, 0.0),
        (glue::restitution(1.0), glue::friction(0.0)),
    );
    game.run(0.1);
    assert!(game.time_to([balls[10], balls[11]]).is_some());
}

#[test]
fn a_question_sees_a_sleeping_ball_knocked_though_nothing_near_it_is_watched() {
    for (kind, speed) in [(Kind::Dynamic, 5.0), (Kind::Kinematic, 2.5)] {
        let mut game = Game::new();
        *game.world().resource_mut() = PredictionSettings::default()
            .with_horizon(2.0)
            .with_scope(PredictionScope::Watched);
        let (wall, balls) = sleeping_row(&mut game, 8.0, &[1.5]);
        let cue = Thing::ball(0.0, 0.5).of_kind(kind).moving(speed, 0.0);
        game.spawn_with(cue, (glue::restitution(1.0), glue::friction(0.0)));
        game.run(0.1);
        let ask = move |forecast: Forecast<Vector>| forecast.between(balls[0], wall).unwrap();
        let approach = game.world().run_system_once(ask).unwrap();
        assert!(
            approach.time > 0.5 && approach.clearance < 0.05,
            "{approach:?}"
        );
    }
}

#[test]
fn balls_that_are_bowled_into_a_line_keep_a_sane_speed_and_their_warning() {
    for seed in 0..4 {
        let (mut game, mut rng) = (Game::new(), Rng::with_seed(seed));
        let mut between = move |low: f32, high: f32| low + (high - low) * rng.f32();
        game.spawn_with(Thing::floor(), glue::restitution(0.3));
        let mut balls = vec![game.spawn_with(Thing::ball(0.0, 0.5), glue::restitution(0.5))];
        let mut throws = Vec::new();
        for side in [1.0, -1.0] {
            let mut x = between(2.0, 4.0);
            for index in 0..4 {
                balls.push(game.spawn_with(
                    Thing::ball(side * x, 0.5),
                    (glue::restitution(0.8), glue::damping(0.1, 0.0)),
                ));
                x += between(1.03, 2.5) + if index == 2 { between(1.0, 4.0) } else { 0.0 };
            }
            throws.push((balls[balls.len() - 1], -side * between(6.0, 12.0)));
        }
        run_until_asleep(&mut game, &balls);
        game.run(0.7);
        for (ball, speed) in throws {
            glue::launch(
                &mut game.entity(ball),
                &Thing::ball(0.0, 0.0).moving(speed, 0.0),
            );
        }
        for tick in 0..40 {
            game.frame();
            let hits = game.predictions();
            assert!(
                hits.iter().any(|hit| [hit.a, hit.b].contains(&balls[0])),
                "seed {seed}, tick {tick}"
            );
            assert!(
                hits.iter().all(|hit| hit.impact.closing_speed < 24.0),
                "seed {seed}, tick {tick}"
            );
        }
    }
}

#[test]
fn a_ball_that_is_crushed_against_a_wall_is_not_flung_out() {
    let (mut game, mut rng) = (Game::new(), Rng::with_seed(1));
    game.spawn_with(Thing::floor(), glue::restitution(0.3));
    for index in 0..6 {
        let x = 14.0 * index as f32 - 40.0;
        game.spawn_with(
            Thing::block(x, 0.5).of_kind(Kind::Static),
            glue::restitution(0.1),
        );
        game.spawn_with(
            Thing::ball(x + 1.5 + rng.f32(), 0.5),
            glue::restitution(0.8),
        );
        let paddle = Thing::block(x + 4.0 + rng.f32(), 0.5).of_kind(Kind::Kinematic);
        game.spawn_with(paddle.moving(-1.5, 0.0), glue::restitution(0.8));
    }
    let mut seen = 0;
    for tick in 0..40 {
        game.frame();
        for hit in game.predictions() {
            assert!(hit.impact.closing_speed < 100.0, "tick {tick}: {hit:?}");
            seen += 1;
        }
    }
    assert!(seen > 200, "{seen}");
}

#[test]
fn a_restored_snapshot_still_knows_which_sleeping_balls_will_be_knocked() {
    for scope in [PredictionScope::All, PredictionScope::Watched] {
        let mut game = Game::new();
        game.world().resource_mut::<PredictionSettings>().scope = scope;
        let (wall, balls) = sleeping_row(&mut game, 12.0, &[4.0, 7.0]);
        game.entity(balls[1]).insert(Watched);
        game.spawn_with(
            Thing::ball(0.0, 0.5).moving(5.0, 0.0),
            (glue::restitution(1.0), glue::friction(0.0)),
        );
        game.run(0.1);
        let ask = move |balls: In<Entity>, forecast: Forecast<Vector>| {
            forecast.between(*balls, wall).unwrap()
        };
        let before = game.world().run_system_once_with(ask, balls[1]).unwrap();
        let snapshot = PredictionSnapshot::take(game.world());
        game.run(0.2);
        snapshot.restore(game.world());
        let after = game.world().run_system_once_with(ask, balls[1]).unwrap();
        assert!(before.time > 1.5 && before.clearance < 0.05, "{before:?}");
        assert!(
            (after.time - before.time).abs() < 0.02 && after.clearance < 0.05,
            "{before:?} and {after:?}"
        );
    }
}

#[test]
fn a_question_past_the_horizon_sees_a_paddle_knock_a_sleeping_ball() {
    let mut game = Game::new();
    *game.world().resource_mut() = PredictionSettings::default().with_horizon(0.5);
    let (_, balls) = sleeping_row(&mut game, 8.0, &[4.0]);
    game.spawn_with(
        Thing::block(0.0, 0.6)
            .of_kind(Kind::Kinematic)
            .moving(2.0, 0.0),
        glue::restitution(1.0),
    );
    game.run(0.1);
    assert_eq!(game.predictions(), []);
    // The ball is knocked after 1.4 s, and then needs 0.5 s to reach a probe that hangs in its way.
    let probe = Probe::new(
        Body::new(vector(vec3(6.6, 0.6, 0.0)), Vector::ZERO, 0.1),
        2.2,
    );
    let hits = game
        .world()
        .run_system_once(move |forecast: Forecast<Vector>| forecast.hits(&probe).unwrap())
        .unwrap();
    assert!(
        matches!(hits[..], [hit] if hit.other == balls[0]  && (hit.impact.time - 1.9).abs() < 0.08),
        "{hits:?}"
    );
}

#[test]
fn a_wall_that_came_while_all_slept_is_met_until_it_goes() {
    let mut game = Game::new();
    let [_, first] = [Thing::floor(), Thing::block(0.0, 0.6)].map(|it| game.spawn(it));
    run_until_asleep(&mut game, &[first]);
    game.run(1.0);
    // The wall comes while no path is kept, and the next path must still end at it.
    let wall = game.spawn(Thing::wall(8.0));
    game.run(1.0);
    let ball = game.spawn(Thing::ball(0.0, 30.0).moving(4.0, 0.0));
    game.run(0.1);
    assert!(game.time_to([ball, wall]).is_some());
    game.world().despawn(wall);
    game.frame();
    assert!(
        game.predictions()
            .iter()
            .all(|hit| ![hit.a, hit.b].contains(&wall))
    );
}

#[test]
fn a_crate_that_is_pulled_out_of_a_sleeping_stack_falls_from_that_tick_on() {
    let mut game = Game::new();
    let floor = game.spawn(Thing::floor());
    game.spawn(Thing::block(0.0, 9.5).of_kind(Kind::Static));
    let stack = [10.5, 11.5].map(|y| game.spawn(Thing::block(0.0, y)));
    run_until_asleep(&mut game, &stack);
    game.run(1.0);
    game.entity(stack[0])
        .get_mut::<Transform>()
        .unwrap()
        .translation
        .x += 5.0;
    game.frame();
    assert!(
        game.time_to([stack[0], floor])
            .is_some_and(|time| (time - 1.42).abs() < 0.05),
        "{:?}",
        game.predictions()
    );
}
