//! `Steering` with values that are bad or odd.

use crate::support::{crowds::*, *};

#[test]
fn a_bad_value_warns_once_and_the_craft_holds_its_course_while_others_avoid_it() {
    let good = Steering::new(PERSON).with_goal(Vec2::Y);
    let with = |limits| Steering::new(limits).with_goal(Vec2::Y);
    let cases = [
        ("goal", good.clone().with_goal(Vec2::NAN)),
        ("preferred", good.clone().with_preferred(Vec2::INFINITY)),
        ("priority", good.clone().with_priority(-1.0)),
        ("arrival", good.clone().with_arrival_radius(f32::NAN)),
        ("max_speed", with(PERSON.with_max_speed(f32::NAN))),
        ("max_change", with(PERSON.with_max_change(-1.0))),
        ("margin", with(PERSON.with_margin(f32::INFINITY))),
        ("horizon", with(PERSON.with_horizon(f32::NAN))),
    ];
    for (word, steering) in cases {
        let mut crowd = Crowd::new();
        let bad = crowd
            .game
            .spawn((bundle(Body::new(vec2(5.0, 0.0), -Vec2::X, 0.5)), steering));
        crowd.walk(vec2(-5.0, 0.0), vec2(5.0, 0.0));
        while crowd.arrived() == 0 && crowd.seconds < 12.0 {
            crowd.tick();
            assert_eq!(crowd.game.predictions().overlaps(), []);
        }
        logs::assert_one_warning_with(&[&bad.to_string(), word, "holds its course"]);
        assert_eq!(
            (
                crowd.steering(bad).velocity(),
                crowd.steering(bad).is_clear(),
                crowd.position(bad).y
            ),
            (-Vec2::X, false, 0.0)
        );
        assert_eq!(crowd.arrived(), 1);
    }
}

#[test]
fn steering_that_can_do_nothing_says_why() {
    let mut game = Game::new(5.0);
    game.spawn((BoundingSphere3d::new(1.0), Steering2d::default()));
    game.run(4);
    assert!(
        logs::take()
            .iter()
            .any(|warning| warning.contains("has Steering, but is no craft"))
    );
    let mut game = Game::new(5.0);
    game.spawn((
        rock(0.0, 0.0),
        Steering2d::default(),
        PlannedPath::waypoints([Vec2::X], 1.0),
    ));
    game.run(4);
    logs::assert_one_warning_with(&["Steering", "PlannedPath"]);
}

#[test]
fn odd_limits_and_sizes_give_a_velocity_within_them() {
    let values = [0.0, 1e-30, 1.0, 1e30, f32::INFINITY];
    for (speed, change) in values
        .into_iter()
        .flat_map(|speed| values.map(|change| (speed, change)))
    {
        for (radius, horizon) in [(0.0, f32::INFINITY), (0.5, 0.0), (1e20, 1.0)] {
            let mut crowd = Crowd::new();
            crowd
                .game
                .spawn((rock(2.0, 0.1), BoundingShape2d::rectangle(Vec2::ONE)));
            let limits = DodgeLimits::new(speed)
                .with_max_change(change)
                .with_horizon(horizon);
            crowd.add(
                Vec2::ZERO,
                radius,
                Steering::new(limits).with_goal(vec2(9.0, 0.0)),
            );
            crowd.add(
                Vec2::ZERO,
                radius,
                Steering::new(limits).with_preferred(Vec2::splat(1e30)),
            );
            crowd.add(vec2(5.0, 0.0), radius, Steering::new(limits));
            crowd.run(0.2);
        }
    }
}
