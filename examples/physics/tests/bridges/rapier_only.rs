//! Tests of the features that only bevy_rapier has.

use bevy::{
    ecs::{entity_disabling::Disabled, schedule::ScheduleLabel, system::RunSystemOnce},
    prelude::*,
};

use collision_predict::prelude::*;

use super::engine::prelude::*;
use super::game::Game;
use super::glue;
use super::space::{OurVelocity, Vector, vector};
use crate::thing::{Form, Kind, Thing};

#[test]
fn a_long_fall_keeps_to_the_speed_limit() {
    let mut game = Game::new();
    glue::set_gravity(game.world(), Vec3::NEG_Y * 980.0);
    let ball = game.spawn(Thing::ball(0.0, 0.0).moving(100.0, 0.0));
    game.run(0.1);
    game.assert_keeps_its_path(ball, 2.7, 2.0);
    assert!(game.entity(ball).get::<Transform>().unwrap().translation.y > -1200.0);
}

#[test]
fn fixed_steps_in_a_schedule_of_the_games_own_keep_their_pace_at_any_frame_rate() {
    #[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
    struct Rolled;

    let mut game = Game::with(144.0, (glue::plugins_in(Rolled), glue::Bridge::default()));
    game.world().insert_resource(TimestepMode::Fixed {
        dt: 1.0 / 60.0,
        substeps: 1,
    });
    game.app
        .add_systems(PreUpdate, |world: &mut World, mut owed: Local<f32>| {
            *owed += 60.0 / 144.0;
            if *owed >= 1.0 {
                *owed -= 1.0;
                world.run_schedule(Rolled);
            }
        });
    let ball = game.spawn(Thing::ball(0.0, 0.0).moving(6.0, 0.0));
    game.run(0.3);
    assert_eq!(game.entity(ball).get::<OurVelocity>().unwrap().x, 6.0);
}

#[test]
fn a_disabled_wall_stays_solid() {
    let mut game = Game::new();
    let pair = [Thing::ball(0.0, 20.0), Thing::floor()].map(|it| game.spawn(it));
    game.run(0.1);
    game.entity(pair[1]).insert(Disabled);
    game.run(0.1);
    game.assert_on_time(pair);
}

#[test]
fn a_kinematic_body_is_damped() {
    let mut game = Game::new();
    let lift = Thing::block(0.0, 0.0)
        .of_kind(Kind::Kinematic)
        .moving(9.0, 0.0);
    let lift = game.spawn_with(lift, glue::damping(0.5, 0.0));
    game.run(0.1);
    game.assert_keeps_its_path(lift, 2.0, 0.003);
}

#[test]
fn only_the_active_kinds_of_body_collide() {
    for types in [ActiveCollisionTypes::default(), ActiveCollisionTypes::all()] {
        let mut game = Game::new();
        let door = Thing::block(0.0, 0.0)
            .of_kind(Kind::Kinematic)
            .moving(2.0, 0.0);
        let pair = [game.spawn_with(door, types), game.spawn(Thing::wall(4.0))];
        game.run(0.1);
        let is_predicted = game.time_to(pair).is_some();
        game.run(2.5);
        let is_active = types != default();
        assert_eq!(
            (is_predicted, !game.touches.is_empty()),
            (is_active, is_active)
        );
    }
}

/// They stay in force in bevy_rapier 0.36, and not in 0.37.
#[test]
fn removed_groups_and_skins_count_as_they_do_in_rapier() {
    let mut game = Game::new();
    let floor = game.spawn(Thing::floor());
    let ghost = game.spawn_with(Thing::ball(9.0, 9.0), glue::layers(0, 0));
    let padded = game.spawn_with(Thing::ball(0.0, 20.0), ContactSkin(3.0));
    game.run(0.1);
    game.entity(ghost).remove::<CollisionGroups>();
    game.entity(padded).remove::<ContactSkin>();
    game.run(0.1);
    assert_eq!(game.time_to([ghost, floor]).is_some(), cfg!(bevy_0_20));
    game.assert_on_time([padded, floor]);
    assert_eq!(
        game.entity(ghost).get::<Transform>().unwrap().translation.y > -2.0,
        cfg!(bevy_0_20)
    );
}

#[test]
fn questions_keep_to_the_speed_limit_at_any_velocity_and_beyond_the_horizon() {
    let mut game = Game::new();
    glue::set_gravity(game.world(), Vec3::NEG_Y * 980.0);
    game.world().resource_mut::<PredictionSettings>().horizon = 3.0;
    let steering = Steering::<Vector>::new(DodgeLimits::new(5.0));
    let ball = game.spawn_with(Thing::ball(0.0, 1000.0), steering);
    let pair = [ball, game.spawn(Thing::floor())];
    game.run(0.05);
    let told = game.time_to(pair).unwrap();
    let ask = move |forecast: Forecast<Vector>| {
        let present = forecast.probe(ball).unwrap().velocity();
        [present, vector(Vec3::NEG_Y * 400.0)]
            .map(|velocity| forecast.what_if(ball, velocity).unwrap()[0].impact.time)
    };
    let [same, fastest] = game.world().run_system_once(ask).unwrap();
    assert!(
        told > 2.6 && same == told && (fastest - 2.5).abs() < 0.03,
        "{told}, {same}, {fastest}"
    );

    game.world().resource_mut::<PredictionSettings>().horizon = 1.0;
    glue::launch(
        &mut game.entity(ball),
        &Thing::ball(0.0, 0.0).moving(0.0, 390.0),
    );
    game.frame();
    game.assert_keeps_its_path(ball, 2.5, 2.0);
}

#[test]
fn a_character_controller_sees_the_pit_below_its_ledge_and_not_its_floor() {
    let mut game = Game::new();
    game.spawn(Thing::new(Form::Box(vec3(10.0, 2.0, 10.0)), Vec3::NEG_Y).of_kind(Kind::Static));
    let pit = game.spawn(
        Thing::new(Form::Box(vec3(60.0, 2.0, 10.0)), Vec3::Y * -5.905).of_kind(Kind::Static),
    );
    let walker =
        game.spawn(Thing::new(Form::Capsule(0.1, 1.0), Vec3::Y * 0.61).of_kind(Kind::Kinematic));
    game.entity(walker)
        .insert(RigidBody::KinematicPositionBased);
    while game.now() < 0.8 {
        let translation = Some(vector(vec3(4.0, -0.15, 0.0) / 60.0));
        game.entity(walker).insert(KinematicCharacterController {
            translation,
            ..default()
        });
        game.frame();
        let x = game
            .entity(walker)
            .get::<Transform>()
            .unwrap()
            .translation
            .x;
        // It runs to the ledge, rolls off that, and falls for a second.
        let error = game
            .time_to([walker, pit])
            .map(|time| time - (5.05 - x) / 4.0 - 1.0);
        assert!(
            game.now() < 0.2 || (game.predictions().len() == 1 && error.unwrap().abs() < 0.05),
            "{:?}",
            game.predictions()
        );
    }
}

#[test]
fn a_disabled_rigid_body_meets_nothing_until_it_is_enabled() {
    let mut game = Game::new();
    let pair = [Thing::floor(), Thing::ball(0.0, 60.0)].map(|it| game.spawn(it));
    game.run(0.7);
    game.entity(pair[0]).insert(glue::RigidBodyDisabled);
    game.frame();
    assert_eq!(game.predictions(), []);
    game.entity(pair[0]).remove::<glue::RigidBodyDisabled>();
    game.frame();
    game.assert_on_time(pair);
}

#[test]
fn a_character_controller_that_falls_along_a_block_walks_on_beneath_it() {
    let mut game = Game::new();
    game.spawn(Thing::new(Form::Box(vec3(14.0, 2.0, 10.0)), Vec3::NEG_Y).of_kind(Kind::Static));
    game.spawn(
        Thing::new(Form::Box(vec3(2.0, 9.0, 9.0)), vec3(1.32, 6.5, 0.0)).of_kind(Kind::Static),
    );
    let coin = game.spawn_with(Thing::ball(5.0, 0.8).of_kind(Kind::Static), glue::Sensor);
    let walker =
        game.spawn(Thing::new(Form::Capsule(0.3, 1.0), Vec3::Y * 7.0).of_kind(Kind::Kinematic));
    game.entity(walker).insert((
        RigidBody::KinematicPositionBased,
        ActiveCollisionTypes::all(),
    ));
    let (mut due, mut fall) = (None, 0.0);
    while game
        .entity(walker)
        .get::<Transform>()
        .unwrap()
        .translation
        .x
        < 4.2
    {
        let is_down = game
            .entity(walker)
            .get::<Transform>()
            .unwrap()
            .translation
            .y
            < 0.83;
        fall = if is_down { 0.0 } else { fall + 9.81 / 60.0 };
        let translation = Some(vector(vec3(4.0, -fall, 0.0) / 60.0));
        game.entity(walker).insert(KinematicCharacterController {
            translation,
            ..default()
        });
        game.frame();
        if game.now() > 0.4 {
            due = due.or_else(|| Some(game.now() + game.time_to([walker, coin]).unwrap()));
        }
        assert!(game.now() < 4.0);
    }
    assert!(
        (game.now() - due.unwrap()).abs() < 0.1,
        "{due:?} at {}",
        game.now()
    );
}

#[test]
fn a_character_controller_that_a_slope_slows_is_predicted_as_slow() {
    for degrees in [-20.0_f32, 20.0, 35.0] {
        let (mut game, turn) = (Game::new(), Quat::from_rotation_z(degrees.to_radians()));
        let mut slope =
            Thing::new(Form::Box(vec3(40.0, 2.0, 10.0)), turn * Vec3::NEG_Y).of_kind(Kind::Static);
        slope.place.rotation = turn;
        game.spawn(slope);
        let end = turn * Vec3::X * 7.0;
        let coin = game.spawn_with(
            Thing::ball(end.x, end.y + 0.8).of_kind(Kind::Static),
            glue::Sensor,
        );
        let walker =
            game.spawn(Thing::new(Form::Capsule(0.3, 1.0), Vec3::Y * 0.9).of_kind(Kind::Kinematic));
        game.entity(walker).insert((
            RigidBody::KinematicPositionBased,
            ActiveCollisionTypes::all(),
        ));
        let mut due = None;
        while game
            .entity(walker)
            .get::<Transform>()
            .unwrap()
            .translation
            .x
            < end.x - 0.8
        {
            let translation = Some(vector(vec3(2.5, -1.0, 0.0) / 60.0));
            game.entity(walker).insert(KinematicCharacterController {
                translation,
                filter_flags: QueryFilterFlags::EXCLUDE_SENSORS,
                ..default()
            });
            game.frame();
            if game.now() > 0.5 {
                due = due.or_else(|| Some(game.now() + game.time_to([walker, coin]).unwrap()));
            }
            assert!(game.now() < 6.0);
        }
        assert!(
            (game.now() - due.unwrap()).abs() < 0.1,
            "{degrees}: {due:?} at {}",
            game.now()
        );
    }
}

#[cfg(bevy_0_20)]
#[test]
fn groups_that_test_either_way_pair_as_they_do_in_rapier() {
    use InteractionTestMode::{And, Or};

    // The floor never admits the ball.
    for (modes, admitted, is_hit) in [
        ([Or, Or], Group::GROUP_2, true),
        ([Or, And], Group::GROUP_2, false),
        ([Or, Or], Group::GROUP_3, false),
    ] {
        let mut game = Game::new();
        let groups = |memberships, filters, test_mode| CollisionGroups {
            memberships,
            filters,
            test_mode,
        };
        let ball = game.spawn_with(
            Thing::ball(0.0, 10.0),
            groups(Group::GROUP_1, admitted, modes[0]),
        );
        let floor = game.spawn_with(
            Thing::floor(),
            groups(Group::GROUP_2, !Group::GROUP_1, modes[1]),
        );
        game.run(0.1);
        assert_eq!(game.time_to([ball, floor]).is_some(), is_hit, "{modes:?}");
        game.assert_keeps_its_path(ball, 2.5, 0.1);
    }
}

#[cfg(bevy_0_20)]
#[test]
fn bodies_stand_still_while_rapier_only_detects_collisions() {
    let mut game = Game::new();
    let pair = [Thing::ball(0.0, 10.0), Thing::floor()].map(|it| game.spawn(it));
    game.run(0.1);
    assert!(game.time_to(pair).is_some());
    let world = game.world();
    world
        .query::<&mut RapierConfiguration>()
        .single_mut(world)
        .unwrap()
        .simulation_mode = SimulationMode::CollisionOnly;
    game.run(0.1);
    assert_eq!(game.time_to(pair), None);
}

#[test]
fn a_pause_changes_nothing_for_a_character_that_falls_or_a_crate_that_slides() {
    let mut game = Game::new();
    let floor =
        game.spawn(Thing::new(Form::Box(vec3(60.0, 2.0, 10.0)), Vec3::NEG_Y).of_kind(Kind::Static));
    let walker = game
        .spawn(Thing::new(Form::Capsule(0.3, 1.0), vec3(-5.0, 7.0, 0.0)).of_kind(Kind::Kinematic));
    game.entity(walker)
        .insert(RigidBody::KinematicPositionBased);
    let sliding = Thing::new(Form::Box(Vec3::ONE), Vec3::Y * 0.5).moving(9.0, 0.0);
    let sliding = game.spawn_with(sliding, LockedAxes::ROTATION_LOCKED);
    let coin = game.spawn_with(Thing::ball(7.0, 0.5).of_kind(Kind::Static), glue::Sensor);
    let (mut fall, mut before) = (0.0, None);
    for frame in 0..30 {
        let seconds = if frame < 20 { 1.0 / 60.0 } else { 0.0 };
        if seconds == 0.0 {
            game.world().resource_mut::<Time<Virtual>>().pause();
        }
        fall += 9.81 * seconds;
        let translation = Some(vector(vec3(2.0, -fall, 0.0) * seconds));
        game.entity(walker).insert(KinematicCharacterController {
            translation,
            ..default()
        });
        game.frame();
        if frame >= 19 {
            let times = [[walker, floor], [sliding, coin]].map(|pair| game.time_to(pair).unwrap());
            let before = *before.get_or_insert(times);
            assert!(
                Vec2::from(times).abs_diff_eq(before.into(), 0.02),
                "{times:?}, not {before:?}, on frame {frame}"
            );
        }
    }
}
