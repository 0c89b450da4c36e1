//! Everything that moves a body in the engine also moves it in predictions.

use bevy::prelude::*;
use collision_predict::prelude::*;

use super::game::{Game, collider};
use super::glue;
use super::space::OurVelocity;
use crate::thing::{Form, Kind, Thing};

/// Compares the predicted path of a thrown ball with the ball's position in the engine two seconds later.
#[track_caller]
fn assert_path_is_kept(set_up: impl Fn(&mut Game, Entity)) {
    for &frame_rate in glue::FRAME_RATES {
        let mut game = Game::at(frame_rate);
        let ball = game.spawn(Thing::ball(0.0, 0.0).moving(9.0, 6.0));
        game.run(0.1);
        set_up(&mut game, ball);
        game.frame();
        game.assert_keeps_its_path(ball, 2.0, 0.003);
    }
}

#[test]
fn gravity_its_scale_and_steady_forces_carry_over() {
    assert_path_is_kept(|_, _| {});
    assert_path_is_kept(|game, _| glue::set_gravity(game.world(), vec3(3.0, -30.0, 1.0)));
    assert_path_is_kept(|game, ball| {
        _ = game
            .entity(ball)
            .insert((glue::GravityScale(-0.5), glue::force(Vec3::X * 2.0)))
    });
}

#[test]
fn damping_and_locked_axes_carry_over() {
    for damping in [0.001, 0.8, 30.0] {
        assert_path_is_kept(|game, ball| _ = game.entity(ball).insert(glue::damping(damping, 0.0)));
    }
    assert_path_is_kept(|game, ball| _ = game.entity(ball).insert(glue::locked_height()));
}

#[test]
fn substeps_and_the_time_scale_carry_over_whatever_the_games_own_integration_step() {
    for (substeps, scale, own_step) in [
        (1, 0.4, None),
        (3, 1.7, None),
        (2, 1.0, Some(0.05)),
        (1, 0.0, None),
    ] {
        assert_path_is_kept(|game, ball| {
            game.entity(ball).insert(glue::damping(0.5, 0.0));
            glue::set_substeps(game.world(), substeps);
            glue::set_time_scale(game.world(), scale);
            if let Some(step) = own_step {
                game.world()
                    .resource_mut::<PredictionSettings>()
                    .integration_step = step;
                game.frame();
                assert_eq!(
                    game.world()
                        .resource::<PredictionSettings>()
                        .integration_step,
                    step
                );
            }
        });
    }
}

#[test]
fn kinematic_and_disabled_bodies_feel_no_gravity() {
    assert_path_is_kept(|game, ball| {
        _ = game
            .entity(ball)
            .insert((glue::kind(Kind::Kinematic), glue::damping(0.0, 0.0)))
    });
    assert_path_is_kept(|game, ball| _ = game.entity(ball).insert(glue::RigidBodyDisabled));
}

#[test]
fn a_body_spins_about_its_centre_of_mass_with_its_child_colliders() {
    let mut game = Game::new();
    let mut hammer = Thing::new(Form::Ball(0.1), Vec3::ZERO).spinning(Vec3::Z * 1.2);
    hammer.place.scale = Vec3::splat(2.0);
    let handle = game.spawn_with(hammer, glue::GravityScale(0.0));
    let head = (
        collider(Form::Ball(0.6)),
        Transform::from_xyz(2.0, 0.0, 0.0),
        ChildOf(handle),
    );
    game.world().spawn(head);
    // The handle swings round the head, which stays about where it is.
    let post = game.spawn(Thing::ball(5.0, -3.8).of_kind(Kind::Static));
    game.run(0.1);
    assert_eq!(game.predictions().len(), 1);
    game.assert_on_time([handle, post]);
}

#[test]
fn static_bodies_are_scenery() {
    let mut game = Game::new();
    let posts =
        [0.0, 0.4].map(|x| game.spawn(Thing::ball(x, 0.0).of_kind(Kind::Static).moving(1.0, 0.0)));
    game.world()
        .spawn(collider(Form::Ball(1.0)))
        .insert(Transform::default());
    let ball = game.spawn_with(Thing::ball(0.0, 9.0), glue::Sensor);
    game.frame();
    assert!(
        posts
            .iter()
            .all(|&post| !game.entity(post).contains::<OurVelocity>())
    );
    assert_eq!(game.predictions().len(), 3);
    assert!(
        game.predictions()
            .iter()
            .all(|hit| hit.a == ball || hit.b == ball)
    );
}

#[test]
fn the_plugin_that_moves_a_games_own_bodies_leaves_the_engines_alone() {
    let mut game = Game::with(
        glue::FRAME_RATES[0],
        (
            glue::plugins(),
            glue::Bridge::default(),
            MoveBodiesPlugin::default(),
        ),
    );
    let pair = [
        Thing::block(0.0, 9.0).moving(5.0, 3.0).spinning(Vec3::Z),
        Thing::floor(),
    ]
    .map(|it| game.spawn(it));
    game.frame();
    game.assert_on_time(pair);
}

#[test]
fn a_dominant_ball_is_not_slowed_by_the_ball_that_it_hits() {
    let mut game = Game::new();
    glue::set_gravity(game.world(), Vec3::ZERO);
    let ball = game.spawn_with(Thing::ball(0.0, 0.0).moving(4.0, 0.0), glue::dominance(1));
    game.spawn(Thing::ball(3.0, 0.4));
    game.run(0.1);
    game.assert_keeps_its_path(ball, 2.0, 0.05);
}
