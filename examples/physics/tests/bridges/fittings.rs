//! Bodies that are steered, scaled, sunk in the floor or spawned anew, and schedules and settings of the game's own.

use bevy::{
    ecs::{
        entity::EntityHashMap, entity::MapEntities, schedule::ScheduleLabel, system::RunSystemOnce,
    },
    prelude::*,
};
use collision_predict::prelude::*;

use super::game::{Game, collider};
use super::glue;
use super::space::{OurVelocity, Vector, in_3d, vector};
use crate::thing::{Form, Kind, Thing};

fn weightless() -> Game {
    let mut game = Game::new();
    glue::set_gravity(game.world(), Vec3::ZERO);
    game
}

/// A child collider.
fn attach(game: &mut Game, parent: Entity, form: Form, place: Transform) -> Entity {
    let child = (collider(form), place, ChildOf(parent), glue::events());
    game.world().spawn(child).id()
}

#[test]
fn a_body_that_is_spawned_with_steering_has_the_engines_velocity() {
    let mut game = weightless();
    let steering = Steering::<Vector>::new(DodgeLimits::new(5.0));
    let ball = game.spawn_with(Thing::ball(0.0, 0.0).moving(5.0, 0.0), steering);
    let wall = game.spawn(Thing::wall(10.5));
    game.run(0.05);
    game.assert_on_time([ball, wall]);
}

#[test]
fn a_kinematic_body_that_is_sunk_in_the_floor_stays_where_it_is() {
    let mut game = Game::new();
    game.spawn(Thing::floor());
    let post = Thing::new(Form::Box(vec3(1.0, 3.0, 1.0)), Vec3::Y * 0.5);
    let post = game.spawn(post.of_kind(Kind::Kinematic).moving(2.0, 0.0));
    let arm = Form::Box(vec3(1.0, 0.2, 1.0));
    let arm = attach(&mut game, post, arm, Transform::from_xyz(2.0, 0.0, 0.0));
    let block = game.spawn(Thing::block(7.5, 0.5));
    let lamp = game.spawn_with(Thing::ball(4.0, 2.8), glue::GravityScale(0.0));
    game.run(0.4);
    assert_eq!(game.time_to([post, lamp]), None);
    game.assert_on_time([arm, block]);
}

#[test]
fn scales_that_undo_each_other_leave_a_ball_whole() {
    let mut game = weightless();
    let mut body = Thing::new(Form::Ball(0.01), Vec3::NEG_Y * 3.0).of_kind(Kind::Static);
    body.place.scale.x = 4.0;
    let body = game.spawn(body);
    let place = Transform::from_xyz(0.0, 3.0, 0.0).with_scale(vec3(0.25, 1.0, 1.0));
    let child = attach(&mut game, body, Form::Ball(1.0), place);
    let ball = game.spawn(Thing::ball(-5.0, 0.0).moving(2.0, 0.0));
    game.run(0.1);
    game.assert_on_time([ball, child]);
}

#[test]
fn a_collider_below_a_turned_child_of_a_stretched_body_is_where_the_engine_has_it() {
    let mut game = weightless();
    let mut body = Thing::new(Form::Ball(0.01), Vec3::ZERO).of_kind(Kind::Static);
    body.place.scale.x = 2.0;
    let body = game.spawn(body);
    let turned = Transform::from_rotation(Quat::from_rotation_z(std::f32::consts::FRAC_PI_2));
    let turned = game.world().spawn((turned, ChildOf(body))).id();
    let (block, place) = (Form::Box(Vec3::ONE), Transform::from_xyz(3.0, 0.0, 0.0));
    let child = attach(&mut game, turned, block, place);
    let ball = game.spawn(Thing::ball(0.0, 11.0).moving(0.0, -2.0));
    game.run(0.1);
    game.assert_on_time([ball, child]);
}

#[test]
fn a_body_that_a_rollback_spawns_anew_follows_the_engine() {
    for has_snapshot in [false, true] {
        let mut game = Game::new();
        let old = game.spawn(Thing::ball(0.0, 0.0).moving(5.0, 0.0));
        game.run(0.1);
        let saved = *game.entity(old).get::<OurVelocity>().unwrap();
        let mut snapshot = PredictionSnapshot::take(game.world());
        game.world().despawn(old);

        let new = game.spawn_with(Thing::ball(0.0, 0.0).moving(saved.x, saved.y), saved);
        if has_snapshot {
            MapEntities::map_entities(&mut snapshot, &mut EntityHashMap::from([(old, new)]));
            snapshot.restore(game.world());
        }
        game.run(1.0);
        let fall = in_3d(game.entity(new).get::<OurVelocity>().unwrap().0).y;
        assert!(fall < -10.0, "{fall}");
    }
}

#[test]
fn a_velocity_of_the_games_own_still_wins() {
    let mut game = Game::new();
    let own = OurVelocity::from(vector(Vec3::X * 3.0));
    let ball = game.spawn_with(Thing::ball(0.0, 0.0), own);
    game.run(0.5);
    assert_eq!(game.entity(ball).get(), Some(&own));
}

#[test]
fn the_mover_leaves_a_new_body_with_a_force_of_the_games_own_alone() {
    let plugins = (
        glue::plugins(),
        glue::Bridge::default(),
        MoveBodiesPlugin::default(),
    );
    let mut game = Game::with(glue::FRAME_RATES[0], plugins);
    let push = super::space::Acceleration(vector(Vec3::Y));
    let ball = game.spawn_with(Thing::ball(0.0, 0.0).moving(5.0, 0.0), push);
    game.run(0.2);
    let speed = game.entity(ball).get::<OurVelocity>().unwrap().x;
    assert!((speed - 5.0).abs() < 0.01, "{speed}");
}

#[test]
fn a_sliding_body_steers_and_is_asked_about_with_its_friction() {
    let mut game = Game::new();
    game.spawn(Thing::floor());
    let steering =
        Steering::<Vector>::new(DodgeLimits::new(5.0)).with_goal(vector(vec3(-9.0, 0.5, 0.0)));
    let ball = game.spawn_with(Thing::ball(0.0, 0.5).moving(4.0, 0.0), steering);
    let wall = game.spawn(Thing::wall(19.5));
    game.run(0.1);

    let chosen = game
        .entity(ball)
        .get::<Steering<Vector>>()
        .unwrap()
        .velocity();
    // If the ball held its course, friction would leave it a speed of 3.5.
    assert!(chosen.x < 2.5, "{chosen}");
    let ask = move |forecast: Forecast<Vector>| {
        [4.0, 20.0].map(|speed| {
            forecast
                .what_if(ball, vector(Vec3::X * speed))
                .unwrap()
                .first()
                .map(|hit| hit.other)
        })
    };
    assert_eq!(
        game.world().run_system_once(ask).unwrap(),
        [None, Some(wall)]
    );
}

#[test]
fn settings_that_are_replaced_get_the_engines_step_again() {
    let mut game = Game::new();
    game.spawn(Thing::ball(0.0, 0.0));
    let step = |game: &mut Game| {
        game.run(0.1);
        let settings = game.world().resource::<PredictionSettings>();
        settings.integration_step
    };
    let before = step(&mut game);
    game.world().insert_resource(PredictionSettings::default());
    assert!(before > 0.0 && (step(&mut game) / before - 1.0).abs() < 0.01);
}

/// bevy_ggrs refuses a schedule that has systems in an ambiguous order.
#[test]
fn the_bridge_adds_no_ambiguous_systems_to_the_engines_schedule() {
    #[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
    struct Rolled;

    let ambiguities = |mut game: Game| {
        game.world().schedule_scope(Rolled, |world, schedule| {
            schedule.initialize(world).unwrap();
            (
                schedule.systems_len(),
                schedule.graph().conflicting_systems().len(),
            )
        })
    };
    let alone = ambiguities(Game::with(60.0, glue::plugins_in(Rolled)));
    let bridge = (glue::Bridge::default(), MoveBodiesPlugin::default());
    let bridged = ambiguities(Game::with(60.0, (glue::plugins_in(Rolled), bridge)));
    assert!(bridged.0 > alone.0);
    assert_eq!(bridged.1, alone.1);
}

#[test]
fn a_slow_body_is_predicted_to_fall_asleep_where_it_does() {
    let mut game = weightless();
    let ball = game.spawn(Thing::ball(0.0, 0.0).moving(0.04, 0.0));
    game.run(0.1);
    game.assert_keeps_its_path(ball, 4.0, 0.003);
    assert!(glue::is_asleep(game.world().entity(ball)));
}

#[test]
fn bodies_whose_joint_turns_their_contacts_off_do_not_collide() {
    for is_joined in [false, true] {
        let mut game = weightless();
        let pair = [
            Thing::ball(0.0, 0.0).moving(2.0, 0.0),
            Thing::ball(5.0, 0.0),
        ];
        let pair = pair.map(|it| game.spawn(it));
        if is_joined {
            glue::tether(game.world(), pair);
        }
        game.run(0.1);
        let is_predicted = game.time_to(pair).is_some();
        game.run(2.5);
        assert_eq!(
            (is_predicted, game.touches.is_empty()),
            (!is_joined, is_joined)
        );
    }
}
