//! Tests of a game that changes its bodies, opts out of the bridge, or supplies values of its own.

use bevy::prelude::*;
use collision_predict::prelude::*;

use super::game::{Game, collider};
use super::glue::{self, PredictionOptIn, PredictionOptOut};
use super::space::{Acceleration, Ball, OurVelocity, Shape, in_3d, vector};
use crate::thing::{Form, Kind, Thing};

fn drop_a_ball(game: &mut Game) -> [Entity; 2] {
    let pair = [Thing::ball(0.0, 20.0), Thing::floor()].map(|it| game.spawn(it));
    game.frame();
    pair
}

fn is_mirrored(game: &mut Game, entity: Entity) -> [bool; 2] {
    game.frame();
    let entity = game.entity(entity);
    [
        entity.contains::<Ball>() || entity.contains::<Shape>(),
        entity.contains::<OurVelocity>(),
    ]
}

#[test]
fn changes_carry_over_on_the_next_tick() {
    let mut game = Game::new();
    let pair @ [ball, floor] = drop_a_ball(&mut game);
    let before = game.time_to(pair).unwrap();
    game.entity(ball)
        .insert(collider(Form::Box(Vec3::splat(10.0))));
    game.frame();
    assert!(game.time_to(pair).unwrap() < before - 0.2 && !game.entity(ball).contains::<Ball>());

    game.entity(floor).insert(glue::ColliderDisabled);
    game.frame();
    assert_eq!(game.predictions(), []);
    game.entity(floor).remove::<glue::ColliderDisabled>();
    game.frame();
    assert_eq!(game.predictions().len(), 1);

    game.entity(ball).insert(glue::kind(Kind::Static));
    assert_eq!(is_mirrored(&mut game, ball), [true, false]);
    game.entity(ball).insert(glue::kind(Kind::Dynamic));
    assert_eq!(is_mirrored(&mut game, ball), [true, true]);
    game.entity(ball).remove::<glue::Collider>();
    assert_eq!(is_mirrored(&mut game, ball), [false, true]);
    game.entity(ball).remove::<glue::RigidBody>();
    assert_eq!(is_mirrored(&mut game, ball), [false, false]);
    assert!(
        !game.entity(ball).contains::<Acceleration>()
            && !game.entity(ball).contains::<PredictionLayers>()
    );
}

#[test]
fn an_entity_can_opt_out_with_all_that_is_under_it() {
    let mut game = Game::new();
    let [ball, _] = drop_a_ball(&mut game);
    let child = game
        .world()
        .spawn((
            collider(Form::Ball(0.1)),
            Transform::default(),
            ChildOf(ball),
        ))
        .id();
    game.entity(ball).insert(PredictionOptOut);
    assert_eq!(
        [ball, child].map(|it| is_mirrored(&mut game, it)),
        [[false; 2]; 2]
    );
    game.entity(ball).remove::<PredictionOptOut>();
    game.entity(child).insert(PredictionOptOut);
    assert_eq!(
        [ball, child].map(|it| is_mirrored(&mut game, it)),
        [[true; 2], [false; 2]]
    );
}

#[test]
fn a_game_can_ask_for_only_what_it_marks() {
    let mut game = Game::with(
        glue::FRAME_RATES[0],
        (glue::plugins(), glue::Bridge::default().only_marked()),
    );
    let [ball, floor] = drop_a_ball(&mut game);
    assert_eq!(
        [ball, floor].map(|it| is_mirrored(&mut game, it)),
        [[false; 2]; 2]
    );
    game.entity(floor).insert(PredictionOptIn);
    let foot = (
        collider(Form::Ball(0.6)),
        Transform::default(),
        ChildOf(ball),
        PredictionOptIn,
        glue::events(),
    );
    let foot = game.world().spawn(foot).id();
    assert_eq!(is_mirrored(&mut game, ball), [false, true]);
    game.assert_on_time([foot, floor]);
}

#[test]
fn the_games_own_components_win_until_it_removes_them() {
    let mut game = Game::new();
    let [ball, _] = drop_a_ball(&mut game);
    let own = (
        Ball::new(3.0),
        Acceleration(vector(Vec3::X)),
        PredictionLayers::new(4, 4),
    );
    game.entity(ball).insert(own);
    let block = game.spawn_with(Thing::block(9.0, 9.0).moving(0.0, 5.0), own);
    game.run(0.1);
    for body in [ball, block] {
        let body = game.entity(body);
        assert_eq!(
            (body.get(), body.get(), body.get()),
            (Some(&own.0), Some(&own.1), Some(&own.2))
        );
        assert!(!body.contains::<Shape>());
        assert!(
            in_3d(body.get::<OurVelocity>().unwrap().0).y.abs() > 0.5,
            "the engine's velocity is still mirrored"
        );
    }

    game.entity(ball)
        .remove::<(Ball, Acceleration, PredictionLayers)>();
    game.entity(block).insert(PredictionOptOut);
    game.frame();
    assert_eq!(game.entity(ball).get(), Some(&Ball::new(0.5)));
    assert_eq!(game.predictions().len(), 1);
    assert_eq!(game.entity(block).get(), Some(&own.0));
}

#[test]
fn the_plugin_may_be_added_before_the_bridge_or_after_it_and_the_engine_last() {
    let (rate, own) = (glue::FRAME_RATES[0], || {
        CollisionPredictPlugin::new(glue::PREDICTS_IN)
    });
    let games = [
        Game::with(rate, (own(), glue::plugins(), glue::Bridge::default())),
        Game::with(rate, (glue::Bridge::default(), own(), glue::plugins())),
    ];
    for mut game in games {
        let pair = drop_a_ball(&mut game);
        assert_eq!(game.predictions().len(), 1);
        game.assert_on_time(pair);
    }
}

#[test]
fn the_engines_pace_is_known_in_whichever_schedule_predictions_run() {
    let mut game = Game::with(
        32.0,
        (
            CollisionPredictPlugin::default(),
            glue::plugins(),
            glue::Bridge::default(),
        ),
    );
    let pair = drop_a_ball(&mut game);
    game.run(0.1);
    // Predictions that run in another schedule than the engine may be a frame old.
    assert!(game.lateness(pair).abs() <= 4.0);
}

#[test]
fn an_estimate_takes_the_velocity_over() {
    let mut game = Game::new();
    let lift = game.spawn(Thing::block(0.0, 0.0).of_kind(Kind::Kinematic));
    game.frame();
    game.entity(lift).insert(EstimateVelocity::per_frame());
    for _ in 0..6 {
        game.entity(lift)
            .get_mut::<Transform>()
            .unwrap()
            .translation
            .x += 2.0 / glue::FRAME_RATES[0];
        game.frame();
    }
    assert!((game.entity(lift).get::<OurVelocity>().unwrap().x - 2.0).abs() < 0.01);
}
