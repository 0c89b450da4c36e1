//! Small cases that collision libraries are known to get wrong.

use bevy_math::dvec2;

use crate::support::*;

const FOR_EVER: f32 = f32::INFINITY;

/// The plugin's answer for a pair. It must equal that of `first_impact`, whose time must not change when the bodies are swapped.
fn impact(a: Body, b: Body, horizon: f32) -> Option<Impact> {
    let mut game = Game::new(horizon);
    let [first, _] = [a, b].map(|body| game.spawn(bundle(body)));
    let impact = game
        .tick()
        .first()
        .map(|hit| hit.seen_from(first).unwrap().impact);
    assert_eq!(impact, first_impact(a, b, horizon));
    assert_eq!(
        impact.map(|hit| hit.time),
        first_impact(b, a, horizon).map(|hit| hit.time)
    );
    impact
}

fn ship(speed: f32) -> Body {
    unit([0.0, 0.0], [speed, 0.0])
}

fn still(x: f32, y: f32, radius: f32) -> Body {
    Body::new(vec2(x, y), Vec2::ZERO, radius)
}

#[test]
fn the_starting_method_just_touches() {
    let (ship, moon) = (
        Body::new(Vec2::ZERO, vec2(3.0, 4.0), 2.0),
        still(10.0, 5.0, 3.0),
    );
    let working = WorkedSolution::new(
        dvec2(-4.0, 3.0),
        dvec2(10.0, 5.0),
        25.0,
        25.0,
        1.0,
        2.0,
        5.0,
        0.0,
    );
    assert_eq!(worked_solution(ship, moon), Ok(working));
    assert_eq!(
        impact(ship, moon, 5.0),
        Some(Impact::new(2.0, 2.0, vec2(7.6, 6.8), vec2(0.8, -0.6), 0.0))
    );
    assert_eq!(Touching::Misses.first_impact(ship, moon, 5.0), None);
}

#[test]
fn a_target_behind_is_not_hit() {
    let (a, b) = (ship(10.0), still(-50.0, 0.0, 1.0));
    assert_eq!(impact(a, b, FOR_EVER), None);
    assert_eq!(closest_approach(a, b), Approach::new(0.0, 50.0, 48.0));
    assert_eq!(worked_solution(a, b).unwrap().lambda, -5.0);
}

#[test]
fn without_relative_motion_only_an_overlap_collides() {
    let (a, b) = (ship(5.0), unit([10.0, 0.0], [5.0, 0.0]));
    assert_eq!(impact(a, b, FOR_EVER), None);
    assert_eq!(closest_approach(a, b).clearance, 8.0);
    assert_eq!(worked_solution(a, b), Err(NoCourse::NoRelativeVelocity));
    assert_eq!(
        impact(a, a, 0.0),
        Some(Impact::new(0.0, FOR_EVER, Vec2::ZERO, Vec2::X, 0.0))
    );
    assert_eq!(closest_approach(a, a).clearance, -2.0);
}

#[test]
fn an_overlap_collides_now_even_when_parting() {
    let expected = Impact::new(0.0, 0.5, vec2(0.75, 0.0), Vec2::X, -1.0);
    assert_eq!(
        impact(ship(-1.0), still(1.5, 0.0, 1.0), 5.0),
        Some(expected)
    );
}

#[test]
fn touching_now_collides_now() {
    let expected = Impact::new(0.0, 4.0, Vec2::X, Vec2::X, 1.0);
    assert_eq!(impact(ship(1.0), still(2.0, 0.0, 1.0), 5.0), Some(expected));
}

#[test]
fn an_exact_graze_collides() {
    let (a, b) = (ship(1.0), still(10.0, 2.0, 1.0));
    assert_eq!(impact(a, b, 20.0).unwrap().time, 10.0);
    assert_eq!(closest_approach(b, a).clearance, 0.0);
}

#[test]
fn long_range_keeps_its_precision() {
    let bullet = Body {
        radius: 0.5,
        ..ship(1000.0)
    };
    assert_eq!(impact(bullet, still(1e4, 2.0, 0.5), 20.0), None);
    assert_eq!(
        closest_approach(bullet, still(1e4, 2.0, 0.5)).clearance,
        1.0
    );
    assert_near(
        impact(bullet, still(1e4, 0.5, 0.5), 20.0).unwrap().time,
        9.999134,
    );
}

#[test]
fn a_huge_target_keeps_its_precision() {
    let lander = unit([0.0, 1_000_101.0], [0.0, -10.0]);
    assert_eq!(
        impact(lander, still(0.0, 0.0, 1e6), 20.0).unwrap().time,
        10.0
    );
}

#[test]
fn tracks_that_have_crossed_still_have_a_closest_point() {
    let approach = closest_approach(unit([1.0, 0.0], [1.0, 0.0]), unit([0.0, -10.0], [0.0, 5.0]));
    assert_near(approach.time, 1.884615);
    assert_near(approach.clearance, 0.941742);
}

#[test]
fn contact_counts_even_if_the_closest_point_is_beyond_the_horizon() {
    let (a, b) = (
        Body {
            radius: 30.0,
            ..ship(10.0)
        },
        still(100.0, 0.0, 30.0),
    );
    assert_eq!(impact(a, b, 5.0).unwrap().time, 4.0);
    assert_eq!(closest_approach(a, b).time, 10.0);
}

#[test]
fn two_points_meet_head_on() {
    let expected = Impact::new(2.0, 2.0, vec2(6.0, 0.0), Vec2::X, 3.0);
    assert_eq!(
        impact(
            Body {
                radius: 0.0,
                ..ship(3.0)
            },
            still(6.0, 0.0, 0.0),
            5.0
        ),
        Some(expected)
    );
}
