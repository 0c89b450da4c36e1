//! `dodge` finds the way where there is only just one.

use crate::support::*;

fn dodge(game: &mut Game, ship: Entity, preferred: Vec2, limits: DodgeLimits) -> Vec2 {
    game.run(1);
    let safe = game
        .ask(|forecast| forecast.dodge(ship, preferred, limits))
        .unwrap();
    assert_eq!(
        game.ask(|forecast| forecast.what_if(ship, safe)),
        Ok(vec![])
    );
    safe
}

const CRUISE: Vec2 = vec2(50.0, 0.0);

fn between(game: &mut Game, offset: f32, their_velocity: Vec2) -> Entity {
    for y in [offset, -offset] {
        game.spawn(bundle(Body::new(vec2(0.0, y), their_velocity, 5.0)));
    }
    game.spawn(bundle(Body::new(Vec2::ZERO, CRUISE, 5.0)))
}

#[test]
fn it_holds_a_course_that_draws_nearer_to_neither_side() {
    for their_velocity in [Vec2::ZERO, CRUISE] {
        let mut game = Game::new(5.0);
        let ship = between(&mut game, 12.0, their_velocity);
        let limits = DodgeLimits::new(60.0).with_margin(3.0);
        assert_eq!(dodge(&mut game, ship, CRUISE, limits), CRUISE);
    }
}

#[test]
fn it_slides_between_rocks_that_it_touches_if_touching_misses() {
    let mut game = Game::new(5.0);
    game.settings().touching = Touching::Misses;
    let ship = between(&mut game, 10.0, Vec2::ZERO);
    assert_eq!(
        dodge(&mut game, ship, CRUISE, DodgeLimits::new(60.0)),
        CRUISE
    );
}

#[test]
fn shut_in_for_ever_it_all_but_stands_still() {
    for horizon in [1e9, 1e30, f32::INFINITY] {
        let mut game = Game::new(horizon);
        for side in [Vec2::X, Vec2::Y, -Vec2::X, -Vec2::Y] {
            game.spawn((
                at(100.0 * side.x, 100.0 * side.y),
                BoundingCircle2d::new(70.0),
            ));
        }
        let ship = game.spawn(bundle(Body::new(Vec2::ZERO, Vec2::ZERO, 5.0)));
        let safe = dodge(&mut game, ship, CRUISE, DodgeLimits::new(60.0));
        assert!(safe.length() < 1e-6, "{safe} for {horizon}");
    }
}

#[test]
fn nose_to_nose_at_the_margin_it_has_an_answer() {
    let mut game = Game::new(5.0);
    let (position, velocity) = (
        vec2(-0.5499475, 0.006670576),
        vec2(0.99999934, -0.0012019161),
    );
    let mirror = vec2(-1.0, 1.0);
    let ship = game.spawn(bundle(Body::new(position, velocity, 0.5)));
    game.spawn(bundle(Body::new(position * mirror, velocity * mirror, 0.5)));
    game.run(1);
    let limits = DodgeLimits::new(1.0).with_margin(0.1);
    let safe = game
        .ask(|forecast| forecast.dodge(ship, velocity, limits))
        .unwrap();
    assert!(
        safe.abs_diff_eq(-Vec2::X, 0.002) && safe.length() <= 1.0,
        "{safe}"
    );
}

#[test]
fn in_a_room_of_hundreds_of_circles_it_finds_the_one_door() {
    for count in [80, 240, 800] {
        let mut game = Game::new(f32::INFINITY);
        let step = core::f32::consts::TAU / count as f32;
        for index in (0..count).filter(|index| !(count / 8..count / 8 + 3).contains(index)) {
            let place = Vec2::from_angle(step * index as f32) * 1000.0;
            game.spawn((at(place.x, place.y), BoundingCircle2d::new(600.0 * step)));
        }
        let ship = game.spawn(bundle(unit([0.0; 2], [0.0; 2])));
        let safe = dodge(&mut game, ship, CRUISE, DodgeLimits::new(60.0));
        let door = (count / 8 - 1) as f32 * step + 0.6 * step + 0.001;
        let expected = CRUISE.project_onto(Vec2::from_angle(door));
        assert!(safe.abs_diff_eq(expected, 0.05), "{safe} for {expected}");
    }
}

#[test]
fn it_keeps_its_margin_from_what_it_would_not_hit() {
    let mut game = Game::new(5.0);
    let rock = Body::new(vec2(100.0, 12.0), Vec2::ZERO, 5.0);
    game.spawn(bundle(rock));
    let ship = game.spawn(bundle(Body::new(Vec2::ZERO, CRUISE, 5.0)));
    let safe = dodge(
        &mut game,
        ship,
        CRUISE,
        DodgeLimits::new(60.0).with_margin(3.0),
    );
    let clearance = closest_approach(Body::new(Vec2::ZERO, safe, 5.0), rock).clearance;
    assert!((3.0..3.01).contains(&clearance), "{clearance}");
}
