//! An engine's bodies obey move orders among its own colliders: seen from above in 2D, and under gravity on a floor in 3D.

use bevy::prelude::*;
use collision_predict::prelude::*;
use fastrand::Rng;

use super::game::Game;
use super::glue;
use super::space::{Vector, in_3d, on_streets, vector};
use crate::thing::{Form, Kind, Thing};

#[test]
fn characters_cross_a_town_and_keep_to_its_floor() {
    const RADIUS: f32 = 0.4;
    let count = std::env::var("CRAFTS").map_or(8, |count| count.parse().unwrap());
    let (mut game, mut rng, (steering, turn)) = (
        Game::new(),
        Rng::with_seed(1),
        on_streets(DodgeLimits::new(4.0)),
    );
    *game.world().resource_mut() = PredictionSettings::default().with_horizon(1.0);
    let (is_solid, place) = (turn != Quat::IDENTITY, |point: Vec2| {
        turn * point.extend(0.9)
    });
    match is_solid {
        true => _ = game.spawn(Thing::floor()),
        false => glue::set_gravity(game.world(), Vec3::ZERO),
    }
    let mut houses: Vec<_> = (0..9)
        .map(|plot| {
            (
                vec2((plot % 3 - 1) as f32, (plot / 3 - 1) as f32) * 5.5,
                vec2(rng.f32(), rng.f32()) + 2.0,
                3.0 * rng.f32(),
            )
        })
        .collect();
    houses.push((Vec2::X * -9.0, vec2(0.3, 9.0), 0.0));
    for &(centre, size, angle) in &houses {
        let mut house = Thing::new(Form::Box(size.extend(3.0)), in_3d(vector(place(centre))))
            .of_kind(Kind::Static);
        house.place.rotation = turn * Quat::from_rotation_z(angle);
        game.spawn(house);
    }
    let crafts: Vec<_> = (0..count)
        .map(|index| {
            let start = vec2(
                -11.0 - 1.4 * (index / 8) as f32,
                1.4 * (index % 8 - 4) as f32,
            );
            let thing = Thing::new(
                if is_solid {
                    Form::Capsule(RADIUS, 1.0)
                } else {
                    Form::Ball(RADIUS)
                },
                in_3d(vector(place(start))),
            );
            game.spawn_with(
                thing,
                (
                    glue::LockedAxes::ROTATION_LOCKED,
                    steering.clone().with_goal(vector(place(-start))),
                ),
            )
        })
        .collect();
    let mut arrived = 0;
    while arrived < crafts.len() {
        assert!(game.now() < 12.0 + count as f32 / 3.0, "{arrived} arrived");
        game.frame();
        arrived = 0;
        for &craft in &crafts {
            let mut craft = game.entity(craft);
            let (steering, at) = (
                craft.get::<Steering<Vector>>().unwrap(),
                turn.inverse() * craft.get::<Transform>().unwrap().translation,
            );
            arrived += usize::from(steering.status() == SteeringStatus::Arrived);
            let velocity = in_3d(steering.velocity());
            glue::launch(
                &mut craft,
                &Thing {
                    velocity,
                    ..Thing::ball(0.0, 0.0)
                },
            );
            let gap = |&(centre, size, angle): &(Vec2, Vec2, f32)| {
                (Vec2::from_angle(-angle).rotate(at.xy() - centre).abs() - size / 2.0)
                    .max(Vec2::ZERO)
                    .length()
            };
            assert!(
                houses.iter().all(|house| gap(house) > RADIUS)
                    && (!is_solid || (at.z - 0.9).abs() < 0.03),
                "{at}"
            );
        }
    }
}

/// A game with nothing in it but any floor, the steering of a craft with this top `speed`, and the turn from the plane to that ground.
fn open_ground(speed: f32) -> (Game, Steering<Vector>, Quat) {
    let (mut game, (steering, turn)) = (Game::new(), on_streets(DodgeLimits::new(speed)));
    match turn == Quat::IDENTITY {
        true => glue::set_gravity(game.world(), Vec3::ZERO),
        false => _ = game.spawn(Thing::floor()),
    }
    (game, steering, turn)
}

#[test]
fn characters_that_steer_are_warned_of_each_other_but_are_not_followed_into_a_pile() {
    let (mut game, steering, turn) = open_ground(4.0);
    let crafts = Vec::from_iter((0..12).map(|index| {
        let outward = Vec2::from_angle(index as f32 * std::f32::consts::TAU / 12.0);
        let thing = Thing {
            velocity: turn * (outward * -4.0).extend(0.0),
            ..Thing::new(
                Form::Capsule(0.4, 1.0),
                in_3d(vector(turn * (outward * 12.0).extend(0.9))),
            )
        };
        (
            game.spawn_with(thing, (glue::LockedAxes::ROTATION_LOCKED, steering.clone())),
            thing,
        )
    }));
    let fly = |game: &mut Game| {
        for _ in 0..4 {
            crafts
                .iter()
                .for_each(|(craft, thing)| glue::launch(&mut game.entity(*craft), thing));
            game.frame();
        }
    };
    fly(&mut game);
    assert!(
        !game
            .world()
            .resource::<Predictions<Vector>>()
            .is_truncated()
    );
    // In a pile, crafts from opposite sides would never reach each other.
    let due = game.time_to([crafts[0].0, crafts[6].0]).unwrap();
    assert!((game.now() + due - 11.6 / 4.0).abs() < 0.15, "{due}");
    for &(craft, _) in &crafts {
        game.entity(craft).remove::<Steering<Vector>>();
    }
    fly(&mut game);
    assert_eq!(game.time_to([crafts[0].0, crafts[6].0]), None);
}

#[test]
fn a_craft_that_has_fallen_asleep_beside_a_wall_does_not_set_out_into_it() {
    let (mut game, steering, turn) = open_ground(6.0);
    game.spawn(Thing::wall(0.53));
    let ball = Thing::new(Form::Ball(0.5), in_3d(vector(turn * Vec3::Z * 0.5)));
    let craft = game.spawn_with(ball, (glue::LockedAxes::ROTATION_LOCKED, steering));
    game.run(3.0);
    assert!(glue::is_asleep(game.world().entity(craft)));
    game.entity(craft)
        .get_mut::<Steering<Vector>>()
        .unwrap()
        .set_preferred(vector(Vec3::X * 6.0));
    game.frame();
    let speed = game
        .entity(craft)
        .get::<Steering<Vector>>()
        .unwrap()
        .velocity()
        .x;
    assert!(speed / 60.0 < 0.03, "{speed}");
}
