//! Shapes whose answers can be worked out on paper.

use core::f32::consts::{FRAC_PI_2, PI};

use crate::support::*;

/// The one prediction of `first` against `second`, if there is one.
#[track_caller]
fn predict<V: Space>(
    touching: Touching,
    first: impl Bundle,
    second: impl Bundle,
) -> Option<PredictedCollision<V>> {
    let mut game = Game::new(10.0);
    game.settings().touching = touching;
    let (first, _) = (game.spawn(first), game.spawn(second));
    let hits = game.tick_in::<V>();
    assert!(
        hits.len() <= 1 && !game.world().resource::<Predictions<V>>().is_truncated(),
        "{hits:?}"
    );
    assert_eq!(logs::take(), [""; 0]);
    hits.first().and_then(|hit| hit.seen_from(first))
}

#[track_caller]
fn impact<V: Space>(first: impl Bundle, second: impl Bundle) -> Impact<V> {
    predict(Touching::Collides, first, second)
        .expect("they collide")
        .impact
}

fn circle(radius: f32) -> BoundingCircle2d {
    BoundingCircle2d::new(radius)
}

#[test]
fn corners_that_land_on_seams_are_one_impact_with_the_floor() {
    let hit = impact(
        (
            BoundingShape2d::rectangle(Vec2::ONE),
            moving(0.5, 1.5, [2.0, -1.0]),
        ),
        floor(10),
    );
    assert_near(hit.time, 1.0);
    assert_close(hit.normal, Vec2::NEG_Y);
}

#[test]
fn a_circle_sunk_into_tiles_slides_over_their_seams() {
    let hit = impact((circle(0.5), moving(0.5, 0.484375, [3.0, 0.0])), floor(10));
    assert_eq!(
        (hit.time, hit.normal, hit.closing_speed),
        (0.0, Vec2::NEG_Y, 0.0)
    );
}

#[test]
fn sliding_from_contact_follows_touching() {
    let slide = |touching, rise: f32| {
        predict::<Vec2>(
            touching,
            (circle(1.0), moving(0.0, 1.0, [3.0, rise])),
            wall([-10.0, 0.0], [10.0, 0.0]),
        )
        .map(|hit| hit.impact)
    };
    for rise in [0.0, 1.0, -1.0] {
        let hit = slide(Touching::Collides, rise).unwrap();
        assert_eq!((hit.time, hit.closing_speed), (0.0, -rise));
        let strict = slide(Touching::Misses, rise).map(|hit| (hit.time, hit.closing_speed));
        assert_eq!(strict, (rise < 0.0).then_some((0.0, 1.0)));
    }
    assert_near(
        slide(Touching::Collides, 0.0).unwrap().exit_time,
        10.0 / 3.0,
    );
}

#[test]
fn a_shallow_angle_is_as_right_as_a_steep_one() {
    let hit = impact(
        (circle(0.5), moving(-4.0, 73.0 / 128.0, [4.0, -1.0 / 128.0])),
        BoundingShape2d::rectangle(vec2(10.0, 0.125)),
    );
    assert_near(hit.time, 1.0);
    assert_close(hit.point, vec2(0.0, 0.0625));
    assert_close(hit.normal, Vec2::NEG_Y);
    assert_near(hit.closing_speed, 1.0 / 128.0);
}

#[test]
fn a_capsule_of_no_length_is_a_circle() {
    let capsule =
        |half: f32| BoundingShape2d::capsule(vec2(10.0 - half, 0.0), vec2(10.0 + half, 0.0), 1.0);
    let mut game = Game::new(10.0);
    game.spawn(bundle(unit([0.0, 0.0], [2.0, 0.0])));
    let shrinking = game.spawn(capsule(0.0));
    for (half, time) in [(0.0, 4.0), (2.0, 3.0), (0.0, 4.0)] {
        game.insert(shrinking, capsule(half));
        let hit = game.tick()[0].impact;
        assert_eq!((hit.time, hit.normal), (time, Vec2::X));
    }
}

#[test]
fn parallel_edges_meet_at_a_point_that_they_share() {
    for (radius, time) in [(0.5, 4.0), (0.0, 5.0)] {
        let capsule = |from: f32, to: f32, y: f32| {
            BoundingShape2d::capsule(vec2(from, y), vec2(to, y), radius)
        };
        let hit = impact(
            (capsule(-2.0, 2.0, 0.0), Velocity2d(Vec2::Y)),
            capsule(-1.0, 7.0, 5.0),
        );
        assert_near(hit.time, time);
        assert_close(hit.normal, Vec2::Y);
        assert_near(hit.point.y, 5.0 - radius);
        assert!((-1.0..=2.0).contains(&hit.point.x), "{hit:?}");
    }
    let square = || BoundingShape2d::rectangle(Vec2::splat(2.0));
    let hit = impact::<Vec2>((square(), Velocity2d(Vec2::Y)), (square(), at(1.5, 5.0)));
    assert_eq!(
        (hit.time, hit.exit_time, hit.normal, hit.point.y),
        (3.0, 7.0, Vec2::Y, 4.0)
    );
    assert!((0.5..=1.0).contains(&hit.point.x), "{hit:?}");
}

#[test]
fn a_body_inside_a_solid_collides_now_with_the_shortest_way_apart() {
    let notched = [
        [-10.0, -10.0],
        [10.0, -10.0],
        [10.0, 10.0],
        [0.0, 5.0],
        [-10.0, 10.0],
    ];
    let block = (-10..10).flat_map(|x| (-10..10).map(move |y| IVec2::new(x, y)));
    let solids = [
        (
            BoundingShape2d::polygon(notched.map(Vec2::from)),
            at(0.0, 0.0),
        ),
        (BoundingShape2d::tiles(Vec2::ONE, block), at(0.0, 0.0)),
        (BoundingShape2d::rectangle(Vec2::splat(20.0)), at(0.0, 0.0)),
        (BoundingShape2d::half_plane(Vec2::X), at(10.0, 0.0)),
    ];
    for solid in solids {
        let hit = predict::<Vec2>(
            Touching::Misses,
            solid,
            (circle(1.0), moving(7.0, 0.0, [1.0, 0.0])),
        )
        .unwrap();
        assert_eq!(
            (hit.impact.time, hit.impact.normal, hit.impact.closing_speed),
            (0.0, Vec2::X, -1.0)
        );
        assert_near(hit.impact.exit_time, 4.0);
        assert!((-4.0..=-1.0).contains(&hit.approach.clearance), "{hit:?}");
    }
    let hit = impact(
        BoundingShape3d::cuboid(Vec3::splat(20.0)),
        bundle(Body::new(vec3(1.0, 2.0, -7.0), Vec3::X, 1.0)),
    );
    assert_eq!((hit.time, hit.normal), (0.0, Vec3::NEG_Z));
}

#[test]
fn a_contact_lasts_through_a_thick_wall_and_ends_before_the_next() {
    let cells = [2, 3, 4, 9]
        .into_iter()
        .flat_map(|x| (-50..50).map(move |y| IVec2::new(x, y)));
    let level = BoundingShape2d::tiles(Vec2::splat(2.0), cells);
    for radius in [0.0, 0.5] {
        let hit = predict::<Vec2>(
            Touching::Collides,
            (circle(radius), moving(0.0, 0.3, [2.0, 1.0])),
            level.clone(),
        )
        .unwrap();
        assert_near(hit.impact.time, (4.0 - radius) / 2.0);
        assert_near(hit.impact.exit_time, (10.0 + radius) / 2.0);
        assert!(
            hit.approach.distance == 0.0 && hit.approach.clearance < 0.0,
            "{hit:?}"
        );
    }
}

#[test]
fn a_spinning_bar_sweeps_and_a_door_on_a_hinge_hits() {
    let bar = (wall([-5.0, 0.0], [5.0, 0.0]), Spin2d(0.5));
    let hit = impact::<Vec2>(bar, rock(0.0, 4.0));
    assert_within(hit.time, (FRAC_PI_2 - 0.25_f32.asin()) / 0.5, 1e-4);
    assert_within(hit.closing_speed, 0.5 * 15_f32.sqrt(), 1e-3);

    let mut game = Game::new(10.0);
    let door = (
        BoundingShape3d::cuboid(vec3(2.0, 4.0, 0.0)),
        Transform::from_xyz(1.0, 0.0, 0.0),
    );
    game.spawn((Spin3d(Vec3::Y), children![door]));
    game.spawn((
        BoundingSphere3d::new(0.5),
        Transform::from_xyz(-1.0, 1.0, 0.0),
    ));
    assert_within(
        game.tick_in::<Vec3>()[0].impact.time,
        PI - 0.5_f32.asin(),
        1e-4,
    );
}

#[test]
fn a_shell_lands_on_a_half_space_and_on_a_mesh() {
    let corners = [
        [-50.0, 0.0, -50.0],
        [50.0, 0.0, -50.0],
        [50.0, 0.0, 50.0],
        [-50.0, 0.0, 50.0],
    ];
    for ground in [
        BoundingShape3d::half_space(Vec3::Y),
        BoundingShape3d::triangle_list(&corners, [0, 1, 2, 0, 2, 3, 1, 1, 3]),
    ] {
        let shell = bundle(Body::new(Vec3::Y * 16.0, vec3(3.0, 10.0, 3.0), 1.0));
        let hit = impact((shell, Acceleration3d(Vec3::NEG_Y * 10.0)), ground);
        assert_within(hit.time, 3.0, 1e-5);
        assert_close(hit.point, vec3(9.0, 0.0, 9.0));
        assert_close(hit.normal, Vec3::NEG_Y);
    }
}

#[test]
fn a_shape_takes_its_whole_transform_and_its_rounding_the_largest_scale() {
    let wedge = BoundingShape2d::convex([Vec2::ZERO, vec2(0.0, 2.0), vec2(1.0, 0.0)]).rounded(0.5);
    let turned = at(20.0, 0.0)
        .with_scale(vec3(1.0, -3.0, 1.0))
        .with_rotation(Quat::from_rotation_z(-FRAC_PI_2));
    let hit = impact::<Vec2>(bundle(unit([0.0, 0.0], [2.0, 0.0])), (wedge, turned));
    assert_within(hit.time, (20.0 - 6.0 - 1.5 - 1.0) / 2.0, 1e-5);
}

#[test]
fn a_shape_wins_over_a_circle_and_a_ball_bounds_it() {
    let mut game = Game::new(10.0);
    game.spawn(bundle(unit([0.0, 0.0], [2.0, 0.0])));
    let both = game.spawn((rock(11.0, 0.0), wall([0.0, -3.0], [0.0, 5.0])));
    assert_eq!(game.times(), [5.0]);
    let ball = game.ask::<Vec2, _>(|forecast| forecast.body(both)).unwrap();
    assert_eq!(ball.position, vec2(11.0, 1.0));
    assert!((4.0..4.001).contains(&ball.radius));
    game.world().entity_mut(both).remove::<BoundingShape2d>();
    assert_eq!(game.times(), [4.5]);
}

#[test]
fn shapes_lie_on_the_ground_in_the_other_plane() {
    let mut game = Game::new(10.0);
    game.spawn((BoundingCircle2d::new(1.0), Velocity2d(Vec2::Y)));
    let turned =
        Transform::from_xyz(0.0, 77.0, 9.0).with_rotation(Quat::from_rotation_y(FRAC_PI_2));
    game.spawn((wall([0.0, 0.0], [3.0, 0.0]), turned));
    assert_eq!(game.times(), []);
    game.settings().plane = PredictionPlane::Xz;
    assert_within(game.times()[0], 5.0, 1e-5);
}

#[test]
fn a_box_that_is_passed_at_exactly_the_margin_is_a_near_miss() {
    for unit in [1.0, 20.0] {
        let mut game = Game::new(9.0);
        game.spawn(BoundingShape2d::rectangle(Vec2::splat(unit)));
        game.spawn((
            bundle(Body::new(
                vec2(-4.0, 2.0) * unit,
                Vec2::X * unit,
                0.5 * unit,
            )),
            NearMissMargin(unit),
        ));
        game.run(1);
        assert_within(game.predictions().near_misses()[0].approach.time, 3.5, 1e-3);
    }
}
