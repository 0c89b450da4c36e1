//! What `Steering` does beside walls, and through gaps.

use crate::support::{crowds::*, *};

#[test]
fn a_goal_near_a_wall_is_reached_at_full_speed_and_kept() {
    for short in [1.0, 0.65] {
        let mut crowd = Crowd::new();
        crowd
            .game
            .spawn(wall([2.5 + short, -50.0], [2.5 + short, 50.0]));
        let person = crowd.walk(Vec2::ZERO, vec2(2.5, 0.0));
        crowd.assert_all_arrive_within(2.5);
        crowd.run(2.0);
        assert!(crowd.position(person).distance(vec2(2.5, 0.0)) < 1e-5);
        assert_eq!(
            (
                crowd.steering(person).velocity(),
                crowd.steering(person).is_clear()
            ),
            (Vec2::ZERO, true)
        );
    }
}

#[test]
fn a_wall_of_tiles_is_slid_along_at_full_speed_and_a_craft_within_it_comes_out() {
    let mut crowd = Crowd::new();
    crowd.game.spawn(BoundingShape2d::polyline(
        (0..40).map(|x| vec2(x as f32, 0.0)),
    ));
    crowd.game.spawn((
        at(0.0, -20.0),
        BoundingShape2d::tiles(Vec2::splat(4.0), [IVec2::ZERO, IVec2::X]),
    ));
    crowd.walk(vec2(1.0, 0.6), vec2(21.0, 0.6));
    let buried = crowd.add(vec2(3.0, -17.0), 0.5, Steering::new(PERSON));
    crowd.run(20.2);
    assert_eq!((crowd.arrived(), crowd.touched.len()), (2, 1));
    assert_within(crowd.position(buried).y, -15.4, 0.05);
}

#[test]
fn limited_thrust_keeps_off_a_wall_that_is_approached_at_a_slant() {
    for (gap, velocity, thrust) in [
        (1.5, vec2(0.0, -2.0), 2.0),
        (2.0, vec2(0.0, -2.0), 2.0),
        (4.0, vec2(0.0, -2.0), 2.0),
        (40.0, vec2(4.2, -4.2), 0.6),
    ] {
        let mut crowd = Crowd::<Vec2>::new();
        crowd.game.spawn(BoundingShape2d::half_plane(Vec2::Y));
        let limits = DodgeLimits::new(10.0)
            .with_max_change(thrust * TICK)
            .with_horizon(1.0);
        let steering = Steering::new(limits).with_preferred(vec2(10.0, velocity.y));
        let ship = crowd.game.spawn((
            bundle(Body::new(vec2(0.0, gap + 0.5), velocity, 0.5)),
            steering,
        ));
        crowd.run(25.0);
        assert_eq!(crowd.touched.len(), 0, "from {gap}");
        assert!(
            crowd.steering(ship).velocity().x > 8.0 && crowd.position(ship).y < 3.0,
            "from {gap}"
        );
    }
}

#[test]
fn a_slow_braking_ship_flies_a_corridor_of_short_pieces_at_full_speed_and_stops_at_its_end() {
    let mut crowd = Crowd::new();
    let side = |y: f32| (0..=240).map(move |x| vec2(x as f32 / 4.0, y));
    crowd
        .game
        .spawn(BoundingShape2d::polyline(side(1.0).chain(side(-1.0).rev())));
    let limits = DodgeLimits::new(6.0)
        .with_max_change(2.0 * TICK)
        .with_horizon(0.0);
    let ship = crowd.add(
        Vec2::X,
        0.5,
        Steering::new(limits).with_preferred(Vec2::X * 6.0),
    );
    crowd.run(5.0);
    assert_eq!(crowd.steering(ship).velocity(), Vec2::X * 6.0);
    crowd.run(10.0);
    assert!(crowd.touched.is_empty() && crowd.position(ship).x > 59.0);
}

#[test]
fn a_door_that_only_just_fits_is_used() {
    for shape in [
        BoundingShape2d::rectangle(Vec2::splat(0.8)),
        BoundingShape2d::capsule(Vec2::ZERO, Vec2::ZERO, 0.45),
    ] {
        let mut crowd = Crowd::<Vec2>::new();
        crowd.game.spawn(BoundingShape2d::tiles(
            Vec2::ONE,
            (-30..30).filter(|&y| y != 0).map(|y| IVec2::new(0, y)),
        ));
        let unit = crowd.game.spawn((
            at(-3.0, 1.5),
            shape,
            Steering::new(DodgeLimits::new(1.0)).with_goal(vec2(4.0, 0.5)),
        ));
        crowd.run(9.0);
        assert!(
            crowd.touched.is_empty() && crowd.position(unit).x > 3.9,
            "{}",
            crowd.position(unit)
        );
    }
}

#[test]
fn a_long_ship_and_one_of_parts_keep_their_ends_off_a_wall_and_a_spinning_bar() {
    let mut crowd = Crowd::<Vec2>::new();
    crowd
        .game
        .spawn((at(12.0, 0.0), BoundingShape2d::half_plane(-Vec2::X)));
    crowd
        .game
        .spawn((at(5.0, 0.0), wall([0.0, -2.0], [0.0, 2.0]), Spin2d(0.3)));
    let steering =
        |y| Steering::new(DodgeLimits::new(2.0).with_margin(0.2)).with_goal(vec2(20.0, y));
    let long = crowd.game.spawn((
        at(0.0, 0.0),
        BoundingShape2d::capsule(-Vec2::X, Vec2::X, 0.3),
        steering(0.0),
    ));
    let parts = crowd.game.spawn((at(0.0, 8.0), steering(8.0)));
    [-1.0, 1.0]
        .into_iter()
        .for_each(|x| _ = crowd.game.spawn((rock(x, 0.0), ChildOf(parts))));
    for _ in 0..900 {
        crowd.tick();
        assert_eq!(crowd.game.predictions().overlaps(), []);
    }
    assert_within(crowd.position(long).x, 10.4, 0.3);
    assert_within(crowd.position(parts).x, 9.7, 0.3);
    assert_eq!(logs::take(), [""; 0]);
}
