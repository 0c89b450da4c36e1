//! Platforms that a contact hook of the game's lets bodies pass from below.

use bevy::prelude::*;

use super::game::Game;
use super::glue;
use crate::thing::{Form, Kind, Thing};

fn game() -> Game {
    Game::with(
        glue::FRAME_RATES[0],
        (glue::plugins_with_hook, glue::Bridge::default()),
    )
}

fn platform(height: f32) -> Thing {
    Thing::new(Form::Box(vec3(20.0, 0.4, 20.0)), Vec3::Y * height).of_kind(Kind::Static)
}

#[test]
fn a_character_jumps_through_a_platform_and_lands_on_it() {
    let mut game = game();
    let platform = game.spawn_with(platform(3.0), glue::hooked());
    let jumper = game.spawn_with(
        Thing::new(Form::Capsule(0.3, 0.8), Vec3::Y).moving(1.0, 11.0),
        glue::LockedAxes::ROTATION_LOCKED,
    );
    let due = 2.0 * 11.0 / 9.81 - 0.306;
    game.run(0.1);
    while game.now() < due - 0.1 {
        let time = game
            .time_to([jumper, platform])
            .expect("the landing is foreseen");
        assert!(
            (game.now() + time - due).abs() < 0.06,
            "{time} s ahead at {}",
            game.now()
        );
        game.frame();
    }
    game.run(0.2);
    for _ in 0..20 {
        game.assert_keeps_its_path(jumper, 0.03, 0.1);
        assert_eq!(game.predictions(), []);
    }
    assert!(
        game.entity(jumper)
            .get::<Transform>()
            .unwrap()
            .translation
            .y
            > 3.8
    );
}

#[test]
fn a_jump_that_falls_short_comes_down_on_the_floor() {
    let mut game = game();
    let floor = game.spawn(Thing::floor());
    game.spawn_with(platform(4.0), glue::hooked());
    let ball = game.spawn(Thing::ball(0.0, 0.6).moving(1.0, 8.7));
    game.run(0.1);
    for _ in 0..70 {
        assert_eq!(game.predictions().len(), 1);
        assert!(game.time_to([ball, floor]).is_some());
        game.frame();
    }
    game.run(0.8);
    assert!(game.entity(ball).get::<Transform>().unwrap().translation.y < 0.6);
}

#[test]
fn a_slab_with_some_other_hook_is_solid_once_it_has_stopped_a_body_from_below() {
    let mut game = game();
    let belt = game.spawn_with(platform(8.0), (glue::hooked(), Name::new("belt")));
    game.spawn(Thing::ball(5.0, 6.0).moving(0.0, 6.5));
    game.run(0.6);
    let ball = game.spawn(Thing::ball(0.0, 0.0).moving(0.0, 12.3));
    game.run(0.03);
    let time = game.time_to([ball, belt]).unwrap();
    assert!((0.9..1.0).contains(&time), "{time}");
}

#[test]
fn a_belt_that_lies_on_the_floor_is_solid() {
    let mut game = game();
    game.spawn(Thing::floor());
    let belt = game.spawn_with(
        Thing::new(Form::Box(vec3(8.0, 1.0, 8.0)), vec3(10.0, 0.5, 0.0)).of_kind(Kind::Static),
        (glue::hooked(), Name::new("belt")),
    );
    let ball = game.spawn(
        Thing::ball(0.0, 0.5)
            .moving(4.0, 0.0)
            .spinning(Vec3::Z * -8.0),
    );
    game.run(0.1);
    game.assert_on_time([ball, belt]);
}
