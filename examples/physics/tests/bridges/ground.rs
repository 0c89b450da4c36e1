//! Bodies that rest, roll and slide.

use bevy::prelude::*;

use super::game::Game;
use super::glue;
use super::space::{Acceleration, OurVelocity, in_3d};
use crate::thing::{Form, Kind, Thing};

fn level(wall: f32) -> Thing {
    Thing::new(Form::Level(wall), Vec3::ZERO).of_kind(Kind::Static)
}

#[test]
fn what_rests_awake_or_asleep_collides_with_nothing() {
    for ground in [Thing::floor(), level(20.0)] {
        let mut game = Game::new();
        game.spawn(ground);
        let mut lying = Thing::new(Form::Capsule(0.3, 1.0), vec3(6.0, 0.4, 0.0));
        lying.place.rotate_z(std::f32::consts::FRAC_PI_2);
        let bodies =
            [Thing::ball(0.3, 0.6), Thing::block(3.0, 0.6), lying].map(|it| game.spawn(it));
        game.run(0.4);
        while game.now() < 4.0 {
            game.frame();
            assert_eq!(
                game.predictions(),
                [],
                "at {} s on {:?}",
                game.now(),
                ground.form
            );
        }
        for body in bodies {
            assert!(glue::is_asleep(game.world().entity(body)));
            assert_eq!(game.entity(body).get(), Some(&OurVelocity::default()));
        }
    }
}

#[test]
fn a_rolling_ball_sees_the_wall_of_the_very_level_that_it_is_on() {
    let mut game = Game::new();
    let pair = [
        level(12.0),
        Thing::ball(0.0, 0.5)
            .moving(4.0, 0.0)
            .spinning(Vec3::Z * -8.0),
    ]
    .map(|it| game.spawn(it));
    game.run(0.1);
    // The engine itself may catch the ball on a seam and make it hop, so the prediction is timed only after the last seam.
    while game.now() < 1.2 {
        game.frame();
        let is_hopping = in_3d(game.entity(pair[1]).get::<OurVelocity>().unwrap().0)
            .y
            .abs()
            > 0.1
            || game
                .entity(pair[1])
                .get::<Transform>()
                .unwrap()
                .translation
                .y
                > 0.505;
        let [hit] = game.predictions() else {
            panic!("{:?} at {} s", game.predictions(), game.now())
        };
        assert!(
            is_hopping || (hit.impact.point.x - 12.0).abs() < 1e-3,
            "{hit:?} at {} s",
            game.now()
        );
    }
    game.assert_reaches(pair[1], 11.5, 5.0);
}

#[test]
fn a_ball_gathers_speed_down_a_slope_as_rolling_lets_it() {
    for friction in [0.5, 0.02] {
        let mut game = Game::new();
        let mut slope = Thing::floor();
        slope
            .place
            .rotate_around(Vec3::ZERO, Quat::from_rotation_z(-0.3));
        game.spawn_with(slope, glue::friction(friction));
        game.spawn(Thing::wall(8.0));
        let ball = game.spawn_with(
            Thing::ball(0.0, 0.525),
            (glue::friction(friction), glue::damping(0.1, 0.2)),
        );
        game.run(0.2);
        game.assert_reaches(ball, 7.5, 5.0);
    }
}

#[test]
fn friction_stops_a_box_short_of_a_far_wall_but_not_of_a_near_one() {
    // With a friction coefficient of 0.5, the body slides 10.2 m.
    for wall in [9.5, 11.5] {
        let mut game = Game::new();
        game.spawn(Thing::floor());
        game.spawn(Thing::wall(wall));
        let block =
            game.spawn(Thing::new(Form::Box(vec3(1.0, 0.4, 1.0)), Vec3::Y * 0.2).moving(10.0, 0.0));
        game.run(0.1);
        if wall < 10.0 {
            game.assert_reaches(block, wall - 0.5, 3.0);
        } else {
            assert_eq!(game.predictions(), []);
        }
    }
}

#[test]
fn a_box_stays_on_a_slope_that_it_grips_and_rides_a_platform() {
    let mut game = Game::new();
    let (mut slope, mut block) = (Thing::floor(), Thing::block(0.0, 0.5));
    for thing in [&mut slope, &mut block] {
        thing
            .place
            .rotate_around(Vec3::ZERO, Quat::from_rotation_z(-0.2));
        game.spawn(*thing);
    }
    game.spawn(Thing::wall(3.0));
    game.run(0.2);
    assert_eq!(game.predictions(), []);

    let mut game = Game::new();
    game.spawn(
        Thing::new(Form::Box(vec3(1.1, 1.0, 4.0)), Vec3::Y * -0.5)
            .of_kind(Kind::Kinematic)
            .moving(1.0, 0.5),
    );
    game.spawn(Thing::new(Form::Box(Vec3::splat(0.4)), vec3(3.2, 2.25, 0.0)).of_kind(Kind::Static));
    let rider = game.spawn(Thing::block(0.0, 0.5).moving(1.0, 0.5));
    game.run(0.3);
    game.assert_reaches(rider, 2.5, 2.0);
}

#[test]
fn a_stack_stands_on_the_ground_and_falls_without_it() {
    let mut game = Game::new();
    let floor = game.spawn(Thing::floor());
    let stack = [0.5, 1.5, 2.5].map(|y| game.spawn(Thing::block(0.0, y)));
    game.run(0.3);
    assert!(
        stack
            .iter()
            .all(|&block| game.time_to([block, floor]).is_none())
    );
    game.world().despawn(floor);
    game.frame();
    for block in stack {
        assert!((in_3d(game.entity(block).get::<Acceleration>().unwrap().0).y + 9.81).abs() < 0.01);
    }
}

#[test]
fn a_jump_is_predicted_to_land() {
    let mut game = Game::new();
    let pair = [Thing::ball(0.0, 0.5), Thing::floor()].map(|it| game.spawn(it));
    game.run(0.2);
    glue::launch(
        &mut game.entity(pair[0]),
        &Thing::ball(0.0, 0.0).moving(1.0, 7.0),
    );
    game.frame();
    game.assert_on_time(pair);
}

#[test]
fn a_character_that_the_game_drives_against_friction_sees_the_wall() {
    for is_locked in [true, false] {
        let mut game = Game::new();
        let wall = [Thing::floor(), Thing::wall(12.0)].map(|it| game.spawn(it))[1];
        let walker = Thing::new(Form::Box(vec3(1.0, 0.4, 1.0)), Vec3::Y * 0.2).moving(5.0, 0.0);
        let body = game.spawn(walker);
        match is_locked {
            true => game.entity(body).insert(glue::LockedAxes::ROTATION_LOCKED),
            false => game.entity(body).insert(Acceleration::default()),
        };
        for _ in 0..20 {
            glue::launch(&mut game.entity(body), &walker);
            game.frame();
        }
        let due = game.now() + game.time_to([body, wall]).unwrap();
        assert!(
            (due - 11.5 / 5.0).abs() < 0.06 && game.predictions().len() == 1,
            "{due}"
        );
    }
}

#[test]
fn what_does_not_fall_still_stands_on_the_ground() {
    let mut game = Game::new();
    game.spawn(Thing::floor());
    game.spawn_with(Thing::block(0.0, 0.499), glue::GravityScale(0.0));
    game.spawn_with(Thing::block(3.0, 0.499), glue::locked_height());
    game.run(0.1);
    assert_eq!(game.predictions(), []);
}

#[test]
fn a_game_in_pixels_rests_and_rolls_as_one_in_metres_does() {
    let mut game = Game::new();
    glue::set_gravity(game.world(), Vec3::Y * -980.0);
    let things = [
        Thing::floor(),
        Thing::wall(9.0),
        Thing::block(-4.0, 0.5),
        Thing::ball(0.0, 0.5).spinning(Vec3::Z * -8.0),
    ];
    let [.., ball] = things.map(|mut thing| {
        thing.place = Transform::from_scale(Vec3::splat(40.0)) * thing.place;
        game.spawn(thing.moving(-20.0 * thing.spin.z, 0.0))
    });
    game.run(0.3);
    game.assert_reaches(ball, 40.0 * 8.5, 5.0);
}
