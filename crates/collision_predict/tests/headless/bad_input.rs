//! Bad values warn once, name their cause, and spoil nothing else.

use crate::support::*;

const NAN: f32 = f32::NAN;
const INFINITY: f32 = f32::INFINITY;

fn with_one_collision(horizon: f32) -> Game {
    let mut game = Game::new(horizon);
    game.spawn(bundle(unit([0.0, 0.0], [1.0, 0.0])));
    game.spawn(rock(6.0, 0.0));
    game
}

#[track_caller]
fn assert_left_out(fault: impl Bundle, field: &str) {
    let mut game = with_one_collision(5.0);
    let entity = game.spawn(rock(0.0, 0.0));
    assert_eq!(game.times(), [0.0, 4.0]);
    game.insert(entity, fault);
    for _ in 0..3 {
        assert_eq!(game.times(), [4.0]);
    }
    logs::assert_one_warning_with(&[&entity.to_string(), field]);
}

#[test]
fn a_bad_body_is_left_out_with_one_warning() {
    for bad in [NAN, INFINITY, -INFINITY] {
        assert_left_out(at(0.0, bad), "position");
        assert_left_out(Velocity2d(vec2(bad, 0.0)), "velocity");
        assert_left_out(BoundingCircle2d::new(bad), "radius");
        assert_left_out(Transform::from_scale(vec3(1.0, bad, 1.0)), "scale");
    }
    assert_left_out(
        (
            BoundingCircle2d::new(-1.0),
            Transform::from_scale(Vec3::ZERO),
        ),
        "radius",
    );
    assert_left_out(LookAhead(NAN), "LookAhead");
    assert_left_out(LookAhead(-1.0), "LookAhead");
}

#[test]
fn a_mended_body_comes_back() {
    let mut game = with_one_collision(5.0);
    let entity = game.spawn(rock(NAN, 0.0));
    game.tick();
    game.insert(entity, at(3.0, 0.0));
    assert_eq!(game.times(), [1.0, 4.0]);
}

#[test]
fn a_loop_of_parents_is_reported_and_does_not_hang() {
    let mut game = with_one_collision(5.0);
    let first = game.spawn(at(0.0, 0.0));
    let second = game.spawn((at(0.0, 0.0), ChildOf(first)));
    game.insert(first, ChildOf(second));
    let circle = game.spawn((rock(0.0, 0.0), ChildOf(second)));
    assert_eq!(game.times(), [4.0]);
    logs::assert_one_warning_with(&[&circle.to_string(), "loop"]);
}

#[test]
fn a_bad_horizon_warns_once_and_the_default_is_used() {
    for bad in [NAN, -1.0] {
        let mut game = with_one_collision(bad);
        game.spawn(rock(7.5, 0.0));
        for _ in 0..3 {
            assert_eq!(game.times(), [4.0]);
        }
        logs::assert_one_warning_with(&["horizon"]);
    }
}

#[test]
fn the_plain_functions_refuse_bad_input() {
    let good = unit([0.0, 0.0], [1.0, 0.0]);
    for bad in [
        unit([NAN, 0.0], [0.0, 0.0]),
        unit([0.0, 0.0], [0.0, INFINITY]),
        Body {
            radius: -1.0,
            ..good
        },
    ] {
        assert_eq!(
            (first_impact(good, bad, 5.0), first_impact(bad, good, 5.0)),
            (None, None)
        );
        assert!(closest_approach(good, bad).clearance.is_nan());
        assert_eq!(worked_solution(good, bad), Err(NoCourse::InvalidBody));
    }
    assert_eq!(
        (
            first_impact(good, good, NAN),
            first_impact(good, good, -1.0)
        ),
        (None, None)
    );
}
