//! Characters that a game drives: dynamic ones that are locked upright, and kinematic ones.

use bevy::{ecs::system::RunSystemOnce, prelude::*};
use collision_predict::prelude::*;

use super::game::{Game, collider};
use super::glue;
use super::space::{OurVelocity, Vector, in_3d, vector};
use crate::thing::{Form, Kind, Thing};

fn spawn_character(game: &mut Game, x: f32, y: f32) -> Entity {
    let more = (glue::LockedAxes::ROTATION_LOCKED, Threats::default());
    game.spawn_with(
        Thing::new(Form::Capsule(0.3, 1.0), vec3(x, y + 0.8, 0.0)),
        more,
    )
}

fn threats(game: &mut Game, character: Entity) -> Vec<(Entity, f32)> {
    let entity = game.entity(character);
    entity
        .get::<Threats>()
        .unwrap()
        .iter()
        .map(|threat| (threat.other, threat.time))
        .collect()
}

#[test]
fn a_hop_does_not_lose_the_warning_of_a_rocket() {
    let mut game = Game::new();
    game.spawn(Thing::floor());
    let character = spawn_character(&mut game, 0.0, 0.0);
    let rocket = game.spawn_with(
        Thing::ball(30.0, 1.0).moving(-15.0, 0.0),
        glue::GravityScale(0.0),
    );
    game.run(0.2);
    glue::launch(
        &mut game.entity(character),
        &Thing::ball(0.0, 0.0).moving(0.0, 3.0),
    );
    while game.now() < 1.8 {
        game.frame();
        let due = game.now() + game.time_to([character, rocket]).unwrap();
        assert!((due - 29.2 / 15.0).abs() < 0.04, "{due}");
    }
}

#[test]
fn a_character_that_holds_against_a_wall_sees_its_landing() {
    let mut game = Game::new();
    let level = game.spawn_with(
        Thing::new(Form::Level(5.0), Vec3::ZERO).of_kind(Kind::Static),
        glue::friction(0.0),
    );
    let character = spawn_character(&mut game, 4.69, 8.0);
    game.entity(character).insert(glue::friction(0.0));
    while game.now() < 1.1 {
        glue::walk(&mut game.entity(character), Vec2::X * 3.0);
        game.frame();
        let landings = game
            .predictions()
            .iter()
            .filter(|hit| hit.impact.normal.y.abs() > 0.9 && [hit.a, hit.b].contains(&level));
        let due: Vec<_> = landings.map(|hit| game.now() + hit.impact.time).collect();
        assert!(
            game.now() < 0.1 || matches!(due[..], [due] if (due - 1.28).abs() < 0.05),
            "{due:?} at {} s",
            game.now()
        );
    }
}

#[test]
fn neither_a_foot_sensor_nor_the_seams_of_the_floor_hide_the_wall() {
    let mut game = Game::new();
    let level = game.spawn(Thing::new(Form::Level(8.0), Vec3::ZERO).of_kind(Kind::Static));
    let character = spawn_character(&mut game, -4.0, 0.0);
    game.world().spawn((
        collider(Form::Ball(0.1)),
        glue::Sensor,
        Transform::from_xyz(0.0, -0.8, 0.0),
        ChildOf(character),
    ));
    // Friction takes one step's worth off the speed that the game sets. A seam's jolt lasts only for a step.
    let (speed, mut checked) = (5.0 - 0.5 * 9.81 * crate::thing::TICK, 0);
    while game.now() < 2.0 {
        glue::walk(&mut game.entity(character), Vec2::X * 5.0);
        game.frame();
        let (all, Vec3 { x, y, .. }) = (
            threats(&mut game, character),
            game.entity(character)
                .get::<Transform>()
                .unwrap()
                .translation,
        );
        // The engine itself may catch the character on a seam and throw it up. It is then right to warn of the landing.
        let velocity = game.entity(character).get::<OurVelocity>().unwrap().0;
        if y + velocity.y * velocity.y / 19.62 > 0.81 {
            continue;
        }
        checked += 1;
        let is_the_wall = |&(other, time): &(Entity, f32)| {
            other == level && (time - (7.7 - x) / speed).abs() < 0.05
        };
        assert!(
            game.now() < 0.2 || (!all.is_empty() && all.iter().all(is_the_wall)),
            "{all:?} at {} s",
            game.now()
        );
    }
    assert!(checked > 30, "{checked}");
}

#[test]
fn a_character_that_stands_or_sleeps_can_ask_where_a_jump_would_land() {
    let mut game = Game::new();
    let floor = game.spawn(Thing::floor());
    let character = spawn_character(&mut game, 0.0, 0.0);
    game.run(3.0);
    assert!(glue::is_asleep(game.world().entity(character)) && game.predictions().is_empty());
    let ask = move |forecast: Forecast<Vector>| {
        (
            forecast.support(character).unwrap(),
            forecast.what_if(character, Vector::Y * 4.905).unwrap(),
        )
    };
    let (support, hits) = game.world().run_system_once(ask).unwrap();
    assert_eq!(support.map(|hit| hit.other), Some(floor));
    let landing = hits.last().unwrap();
    assert!(
        landing.other == floor && (landing.impact.time - 1.0).abs() < 0.02,
        "{hits:?}"
    );
}

#[test]
fn a_locked_crate_that_nothing_drives_slides_to_a_stop() {
    let mut game = Game::new();
    game.spawn(Thing::floor());
    game.spawn(Thing::wall(11.5));
    game.spawn_with(
        Thing::block(0.0, 0.5).moving(10.0, 0.0),
        glue::LockedAxes::ROTATION_LOCKED,
    );
    game.run(0.15);
    assert_eq!(game.predictions(), []);
}

#[test]
fn a_sleeping_ball_is_knocked_on_and_a_sleeping_stack_stays_put() {
    let mut game = Game::new();
    let [_, wall, sleeper] =
        [Thing::floor(), Thing::wall(6.0), Thing::ball(3.0, 0.5)].map(|it| game.spawn(it));
    let stack = [0.5, 1.5, 2.5].map(|y| game.spawn(Thing::block(-9.0, y)));
    game.run(4.0);
    assert!(glue::is_asleep(game.world().entity(sleeper)) && game.predictions().is_empty());
    let rolling = |x: f32, speed: f32| {
        Thing::ball(x, 0.5)
            .moving(speed, 0.0)
            .spinning(Vec3::Z * -2.0 * speed)
    };
    let striker = [rolling(-1.0, 4.0), rolling(-3.0, -4.0)]
        .map(|it| game.spawn_with(it, glue::friction(0.0)))[1];
    game.run(0.1);
    assert!(game.time_to([striker, stack[0]]).is_some());
    assert!(
        game.predictions()
            .iter()
            .all(|hit| !(stack.contains(&hit.a) && stack.contains(&hit.b)))
    );
    let late = game.lateness([sleeper, wall]);
    assert!(late.abs() < 6.4, "{late}");
}

#[test]
fn a_runner_sees_a_coin_whatever_its_restitution_or_its_floor() {
    for way in 0..3 {
        let mut game = Game::new();
        let floor = game.spawn(Thing::floor());
        let coin = game.spawn_with(Thing::ball(9.0, 0.5).of_kind(Kind::Static), glue::Sensor);
        let runner = game.spawn_with(Thing::ball(0.0, 0.5), glue::LockedAxes::ROTATION_LOCKED);
        match way {
            0 => game.entity(runner).insert(glue::restitution(0.1)),
            1 => game
                .entity(runner)
                .insert(super::space::Acceleration::default()),
            _ => game.entity(floor).insert(glue::PredictionOptOut),
        };
        while game.now() < 1.0 {
            glue::walk(&mut game.entity(runner), Vec2::X * 4.0);
            game.frame();
            let is_right = game.time_to([runner, coin]).is_some() && game.predictions().len() == 1;
            assert!(
                game.now() < 0.2 || is_right,
                "{way}: {:?}",
                game.predictions()
            );
        }
    }
}

#[test]
fn a_character_on_rough_ground_is_never_taken_for_a_crate_that_slides_to_a_stop() {
    let (mut game, mut rng) = (Game::new(), fastrand::Rng::with_seed(1));
    for index in -1..20 {
        let mut slab = Thing::new(
            Form::Box(vec3(2.0, 2.0, 9.0)),
            vec3(1.5 * index as f32, -1.0, 0.0),
        )
        .of_kind(Kind::Static);
        slab.place.rotate_z(0.1 * (rng.f32() - 0.5));
        game.spawn(slab);
    }
    let character = spawn_character(&mut game, 0.0, 0.05);
    while game.now() < 4.0 {
        glue::walk(&mut game.entity(character), Vec2::X * 4.0);
        game.frame();
        assert!(
            game.now() < 0.5 || game.entity(character).contains::<Walks>(),
            "{}",
            game.now()
        );
    }
}

/// Drives a `character` at this `speed` along x, until the game's clock shows some `seconds`.
fn drive_until(game: &mut Game, character: Entity, speed: f32, seconds: f32) {
    while game.now() < seconds {
        glue::walk(&mut game.entity(character), Vec2::X * speed);
        game.frame();
    }
}

#[test]
fn a_character_that_slides_down_a_block_is_pushed_on_beneath_it() {
    let mut game = Game::new();
    game.spawn(Thing::floor());
    game.spawn_with(
        Thing::new(Form::Box(vec3(2.0, 6.0, 9.0)), vec3(1.3, 5.0, 0.0)).of_kind(Kind::Static),
        glue::friction(0.0),
    );
    let coin = game.spawn_with(Thing::ball(5.0, 0.8).of_kind(Kind::Static), glue::Sensor);
    let character = spawn_character(&mut game, 0.0, 6.0);
    game.entity(character).insert(glue::friction(0.0));
    drive_until(&mut game, character, 4.0, 0.3);
    let due = game.now() + game.time_to([character, coin]).unwrap();
    let away =
        move |forecast: Forecast<Vector>| forecast.what_if(character, Vector::NEG_X * 4.0).unwrap();
    let hits = game.world().run_system_once(away).unwrap();
    assert!(
        !hits.is_empty() && hits.iter().all(|hit| hit.other != coin),
        "{hits:?}"
    );
    drive_until(&mut game, character, 4.0, due + 0.5);
    let touch = game
        .touches
        .iter()
        .find(|touch| touch.pair.contains(&coin))
        .unwrap();
    assert!(
        due > 1.5 && (touch.time - due).abs() < 0.1,
        "{touch:?} was due at {due}"
    );
}

#[test]
fn a_locked_box_that_nothing_drives_is_not_pushed_on_once_a_wall_has_stopped_it() {
    let mut game = Game::new();
    game.spawn(Thing::floor());
    game.spawn(
        Thing::new(Form::Box(vec3(2.0, 6.0, 9.0)), vec3(2.0, 5.0, 0.0)).of_kind(Kind::Static),
    );
    let coin = game.spawn_with(Thing::ball(4.0, 0.5).of_kind(Kind::Static), glue::Sensor);
    let thrown = game.spawn_with(
        Thing::block(0.0, 7.0).moving(4.0, 0.0),
        glue::LockedAxes::ROTATION_LOCKED,
    );
    while game.now() < 2.0 {
        game.frame();
        assert!(
            game.now() < 0.3 || game.time_to([thrown, coin]).is_none(),
            "{}",
            game.now()
        );
    }
}

#[test]
fn a_restored_character_is_driven_as_it_was_on_a_tick_that_its_game_misses() {
    let [plain, restored] = [false, true].map(|restores| {
        let mut game = Game::new();
        game.spawn(Thing::floor());
        game.spawn_with(
            Thing::new(Form::Box(vec3(2.0, 6.0, 9.0)), vec3(1.3, 5.0, 0.0)).of_kind(Kind::Static),
            glue::friction(0.0),
        );
        let coin = game.spawn_with(Thing::ball(5.0, 0.8).of_kind(Kind::Static), glue::Sensor);
        let character = spawn_character(&mut game, 0.0, 6.0);
        game.entity(character).insert(glue::friction(0.0));
        drive_until(&mut game, character, 4.0, 0.3);
        if restores {
            PredictionSnapshot::take(game.world()).restore(game.world());
        }
        game.frame();
        game.time_to([character, coin]).unwrap()
    });
    assert_eq!(plain, restored);
}

#[test]
fn a_slow_character_is_warned_of_a_wall_until_it_is_there() {
    let mut game = Game::new();
    let [_, wall] = [Thing::floor(), Thing::wall(0.9)].map(|it| game.spawn(it));
    let character = spawn_character(&mut game, 0.0, 0.0);
    drive_until(&mut game, character, 0.6, 0.2);
    while game
        .entity(character)
        .get::<Transform>()
        .unwrap()
        .translation
        .x
        < 0.585
    {
        assert!(game.time_to([character, wall]).is_some(), "{}", game.now());
        glue::walk(&mut game.entity(character), Vec2::X * 0.6);
        game.frame();
    }
}

#[test]
fn a_character_that_waits_for_a_door_to_rise_sees_what_is_beyond() {
    let mut game = Game::new();
    game.spawn(Thing::floor());
    game.spawn_with(
        Thing::new(Form::Box(vec3(1.0, 3.0, 3.0)), vec3(0.85, 1.55, 0.0))
            .of_kind(Kind::Kinematic)
            .moving(0.0, 1.0),
        glue::friction(0.0),
    );
    let coin = game.spawn_with(Thing::ball(4.0, 0.8).of_kind(Kind::Static), glue::Sensor);
    let character = spawn_character(&mut game, 0.0, 0.0);
    game.entity(character).insert(glue::friction(0.0));
    while game.now() < 1.6 {
        glue::walk(&mut game.entity(character), Vec2::X * 4.0);
        game.frame();
        assert!(
            game.now() < 0.1 || game.time_to([character, coin]).is_some(),
            "{}",
            game.now()
        );
    }
}

#[test]
fn a_character_is_warned_of_both_crates_of_a_stack_that_it_hits_at_once() {
    let mut game = Game::new();
    game.spawn(Thing::floor());
    let stack = [0.5, 1.5].map(|y| game.spawn(Thing::block(8.0, y)));
    let character = spawn_character(&mut game, 0.0, 0.0);
    game.run(3.0);
    drive_until(&mut game, character, 4.0, 3.2);
    let times = stack.map(|block| game.time_to([character, block]));
    assert!(
        times
            .iter()
            .all(|time| time.is_some_and(|time| (time - 1.63).abs() < 0.1)),
        "{times:?}"
    );
}

/// Drives a `character` at 5 along x, and returns by how many seconds it reaches a `coin` later than was predicted after 0.3 s.
fn lateness_of_a_run(game: &mut Game, [character, coin]: [Entity; 2]) -> f32 {
    drive_until(game, character, 5.0, 0.3);
    let due = game.now() + game.time_to([character, coin]).unwrap();
    assert!(due > 1.5, "{due}");
    // An engine also starts a contact for bodies that only come near.
    let has_coin = |game: &mut Game| {
        game.touches.iter().any(|touch| touch.pair.contains(&coin))
            && glue::is_overlapping(game.world(), [character, coin])
    };
    while game.now() < due + 0.5 && !has_coin(game) {
        drive_until(game, character, 5.0, game.now() + 1e-3);
    }
    game.now() - due
}

#[test]
fn a_damped_character_runs_as_fast_as_its_damping_lets_it() {
    for damping in [0.0, 1.0, 10.0] {
        let mut game = Game::new();
        game.spawn(Thing::floor());
        let coin = game.spawn_with(Thing::ball(12.0, 0.8).of_kind(Kind::Static), glue::Sensor);
        let character = spawn_character(&mut game, 0.0, 0.0);
        game.entity(character).insert(glue::damping(damping, 0.0));
        let late = lateness_of_a_run(&mut game, [character, coin]);
        assert!(
            late.abs() < 0.07,
            "{late} s late with a damping of {damping}"
        );
    }
}

#[test]
fn a_character_slides_along_a_rough_wall_as_fast_as_in_the_engine() {
    if in_3d(vector(Vec3::Z)) != Vec3::Z {
        return;
    }
    for degrees in [20.0_f32, 35.0, 50.0, 56.0] {
        let (mut game, turn) = (Game::new(), Quat::from_rotation_y(degrees.to_radians()));
        game.spawn(Thing::floor());
        let mut wall = Thing::new(Form::Box(vec3(40.0, 4.0, 1.0)), turn * Vec3::Z * 0.85)
            .of_kind(Kind::Static);
        wall.place.rotation = turn;
        game.spawn(wall);
        let speed = 5.0 * (degrees.to_radians().cos() - 0.5 * degrees.to_radians().sin());
        let place = turn * vec3(2.5 * speed + 0.6, 0.8, 0.0);
        let coin = game.spawn_with(
            Thing::new(Form::Ball(0.3), place).of_kind(Kind::Static),
            glue::Sensor,
        );
        let character = spawn_character(&mut game, 0.0, 0.0);
        let late = lateness_of_a_run(&mut game, [character, coin]);
        assert!(late.abs() < 0.07, "{late} s late at {degrees}°");
    }
}

/// Sends so many characters at each of some `spots` from each side. Returns whether the last tick was truncated.
fn is_crush_truncated(spots: &[f32], each_side: usize) -> bool {
    let mut game = Game::new();
    game.spawn(Thing::floor());
    let offsets =
        (0..each_side).flat_map(|rank| [-1.0, 1.0].map(|side| side * (0.5 + 0.7 * rank as f32)));
    let places = offsets.flat_map(|offset| {
        spots
            .iter()
            .map(move |spot| (spot + offset, -3.0 * offset.signum()))
    });
    let characters =
        Vec::from_iter(places.map(|(x, speed)| (spawn_character(&mut game, x, 0.0), speed)));
    while game.now() < 0.15 {
        for &(character, speed) in &characters {
            glue::walk(&mut game.entity(character), Vec2::X * speed);
        }
        game.frame();
    }
    game.world()
        .resource::<Predictions<Vector>>()
        .is_truncated()
}

#[test]
fn two_characters_may_shove_each_other_but_a_crush_is_cut_short() {
    assert!(!is_crush_truncated(&[-20.0, 0.0, 20.0], 1));
    assert!(is_crush_truncated(&[0.0], 3));
}
