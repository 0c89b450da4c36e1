//! Bodies that joints hold together move as one.

use bevy::{ecs::system::RunSystemOnce, prelude::*};
use collision_predict::prelude::*;

use super::game::Game;
use super::glue;
use super::space::Vector;
use crate::thing::{Form, Kind, Thing};

#[test]
fn a_cart_rolls_to_the_wall_as_one_craft() {
    let mut game = Game::new();
    game.spawn(Thing::floor());
    game.spawn(Thing::wall(12.0));
    let body =
        game.spawn(Thing::new(Form::Box(vec3(3.0, 0.3, 1.0)), Vec3::Y * 0.9).moving(4.0, 0.0));
    for x in [-1.0, 1.0] {
        let wheel = game.spawn(
            Thing::new(Form::Ball(0.3), vec3(x, 0.3, 0.0))
                .moving(4.0, 0.0)
                .spinning(Vec3::Z * -4.0 / 0.3),
        );
        glue::hinge(
            game.world(),
            [body, wheel],
            [vec3(x, -0.6, 0.0), Vec3::ZERO],
        );
    }
    game.run(0.3);
    game.assert_reaches(body, 10.5, 4.0);
}

#[test]
fn two_balls_on_a_rope_whirl_round_each_other() {
    let mut game = Game::new();
    glue::set_gravity(game.world(), Vec3::ZERO);
    let wall = game.spawn(Thing::wall(3.6));
    let pair =
        [1.0, -1.0].map(|side| game.spawn(Thing::ball(2.0 * side, 0.0).moving(1.0, 3.0 * side)));
    glue::rope(game.world(), pair, 4.0);
    game.run(0.2);
    game.assert_on_time([pair[1], wall]);
}

#[test]
fn a_door_turns_about_its_hinge_and_does_not_fall() {
    let mut game = Game::new();
    glue::set_gravity(game.world(), Vec3::NEG_Z * 9.81);
    let post = game.spawn(Thing::new(Form::Ball(0.05), Vec3::ZERO).of_kind(Kind::Static));
    let door = game.spawn(
        Thing::new(Form::Box(vec3(3.0, 0.2, 0.2)), Vec3::X * 2.0)
            .moving(0.0, 2.0)
            .spinning(Vec3::Z),
    );
    glue::hinge(game.world(), [post, door], [Vec3::ZERO, Vec3::X * -2.0]);
    let stop = game.spawn(Thing::ball(-1.0, 3.0).of_kind(Kind::Static));
    game.run(0.1);
    // An engine's hinge loses a little speed.
    assert!(game.lateness([door, stop]).abs() <= 3.0);
}

#[test]
fn a_ball_on_a_slack_rope_lands_on_the_floor() {
    let mut game = Game::new();
    let [hook, floor, ball] = [
        Thing::ball(0.0, 12.0).of_kind(Kind::Static),
        Thing::floor(),
        Thing::ball(2.0, 9.0),
    ]
    .map(|it| game.spawn(it));
    glue::rope(game.world(), [hook, ball], 20.0);
    game.run(0.1);
    game.assert_on_time([ball, floor]);
    game.run(0.5);
    assert_eq!(game.predictions(), []);
}

#[test]
fn a_plank_that_swings_reaches_a_target_with_its_end() {
    let mut game = Game::new();
    let post = game.spawn(Thing::new(Form::Ball(0.05), Vec3::ZERO).of_kind(Kind::Static));
    let plank = game.spawn(Thing::new(Form::Box(vec3(7.0, 0.2, 0.2)), Vec3::X * 4.0));
    glue::hinge(game.world(), [post, plank], [Vec3::ZERO, Vec3::X * -4.0]);
    // A plank that kept level would pass above this.
    let target = game.spawn(Thing::ball(-4.5, -5.5).of_kind(Kind::Static));
    game.run(0.1);
    game.assert_on_time([plank, target]);
}

#[test]
fn a_bar_that_spins_on_a_hinge_near_its_middle_keeps_its_speed() {
    let mut game = Game::new();
    let post = game.spawn_with(
        Thing::new(Form::Ball(0.05), Vec3::ZERO).of_kind(Kind::Static),
        glue::Sensor,
    );
    let bar = game.spawn(
        Thing::new(Form::Box(vec3(4.0, 0.2, 0.2)), Vec3::X * 0.3)
            .moving(0.0, 1.8)
            .spinning(Vec3::Z * 6.0),
    );
    glue::hinge(game.world(), [post, bar], [Vec3::ZERO, Vec3::X * -0.3]);
    game.run(0.1);
    game.assert_keeps_its_path(bar, 2.5, 0.06);
}

#[test]
fn a_plank_that_swings_into_a_wall_does_not_reach_what_is_behind_it() {
    let mut game = Game::new();
    let post = game.spawn(Thing::new(Form::Ball(0.05), Vec3::ZERO).of_kind(Kind::Static));
    let plank = game.spawn(Thing::new(Form::Box(vec3(7.0, 0.2, 0.2)), Vec3::X * 4.0));
    glue::hinge(game.world(), [post, plank], [Vec3::ZERO, Vec3::X * -4.0]);
    let wall = game.spawn(Thing::block(-1.0, -6.0).of_kind(Kind::Static));
    let behind = game.spawn(Thing::ball(-4.5, -5.5).of_kind(Kind::Static));
    game.run(0.1);
    assert_eq!(game.time_to([plank, behind]), None);
    game.assert_on_time([plank, wall]);
}

#[test]
fn a_ball_that_rolls_to_the_end_of_its_rope_stops_short_of_the_wall() {
    let mut game = Game::new();
    let hook = game.spawn_with(Thing::ball(0.0, 0.5).of_kind(Kind::Static), glue::Sensor);
    let [_, wall, ball] = [
        Thing::floor(),
        Thing::wall(7.0),
        Thing::ball(2.0, 0.5).moving(3.0, 0.0),
    ]
    .map(|it| game.spawn(it));
    glue::rope(game.world(), [hook, ball], 5.0);
    game.run(0.1);
    assert_eq!(game.time_to([ball, wall]), None);
    game.assert_keeps_its_path(ball, 2.0, 0.2);
}

#[test]
fn a_wrecking_ball_on_a_chain_swings_to_the_wall_and_no_further() {
    let mut game = Game::new();
    let mut last = game.spawn(Thing::new(Form::Ball(0.05), Vec3::ZERO).of_kind(Kind::Static));
    let way = vec3(-0.6, -0.8, 0.0) * 2.0;
    for (index, radius) in [(1.0, 0.3), (2.0, 0.3), (3.0, 0.8)] {
        let link = game.spawn(Thing::new(Form::Ball(radius), way * index));
        glue::rope(game.world(), [last, link], 2.0);
        last = link;
    }
    let wall = game.spawn(Thing::block(1.5, -6.0).of_kind(Kind::Static));
    let behind = game.spawn(Thing::ball(3.5, -5.0).of_kind(Kind::Static));
    game.run(0.1);
    assert_eq!(game.time_to([last, behind]), None);
    let late = game.lateness([last, wall]);
    assert!(late.abs() <= 6.0, "{late} ticks late");
}

#[test]
fn a_plank_swings_on_after_it_has_struck_a_pebble() {
    let mut game = Game::new();
    let post = game.spawn(Thing::new(Form::Ball(0.05), Vec3::ZERO).of_kind(Kind::Static));
    let plank = game.spawn(Thing::new(Form::Box(vec3(7.0, 0.2, 0.2)), Vec3::X * 4.0));
    glue::hinge(game.world(), [post, plank], [Vec3::ZERO, Vec3::X * -4.0]);
    let pebble = game.spawn_with(
        Thing::new(Form::Ball(0.03), vec3(6.0, -2.0, 0.0)),
        glue::GravityScale(0.0),
    );
    let target = game.spawn(Thing::ball(-4.5, -5.5).of_kind(Kind::Static));
    game.run(0.1);
    assert!(game.time_to([plank, pebble]).is_some());
    game.assert_on_time([plank, target]);
}

#[test]
fn a_question_follows_a_plank_that_will_clash_with_another() {
    let mut game = Game::new();
    let planks = [-1.0, 1.0].map(|side| {
        let post = game.spawn(Thing::new(Form::Ball(0.05), Vec3::X * side).of_kind(Kind::Static));
        let plank = game.spawn(Thing::new(
            Form::Box(vec3(3.6, 0.2, 0.2)),
            Vec3::X * 3.2 * side,
        ));
        glue::hinge(
            game.world(),
            [post, plank],
            [Vec3::ZERO, Vec3::X * -2.2 * side],
        );
        plank
    });
    game.run(0.1);
    let ask = move |forecast: Forecast<Vector>| {
        forecast.hits(&forecast.probe(planks[0]).unwrap()).unwrap()
    };
    let hits = game.world().run_system_once(ask).unwrap();
    let time = game.time_to(planks).unwrap();
    assert!(
        hits.iter()
            .any(|hit| hit.other == planks[1] && (hit.impact.time - time).abs() < 0.02),
        "{hits:?}"
    );
}
