//! What a shape can be made from, what is wrong with some data, and its saved form.

#[cfg(not(bevy_0_20))]
use bevy_math::primitives::*;
use bevy_math::{Dir2, Dir3, Isometry2d};
#[cfg(bevy_0_20)]
use bevy_shape::*;

use crate::support::*;

/// The time at which a point hits `shape`, if the point flies down the y axis from y = 100 at a speed of 1.
fn time_to<V: Space>(shape: impl Into<V::Shape>) -> Option<f32> {
    let mut game = Game::new(200.0);
    game.spawn(shape.into());
    game.spawn(bundle(Body::new(
        V::of(Vec3::Y * 100.0),
        V::of(Vec3::NEG_Y),
        0.0,
    )));
    game.tick_in::<V>().first().map(|hit| hit.impact.time)
}

fn flat_shapes() -> Vec<(BoundingShape2d, f32)> {
    let notched = [
        [-4.0, 0.0],
        [4.0, 0.0],
        [4.0, 9.0],
        [0.0, 5.0],
        [0.0, 5.0],
        [-2.0, 7.0],
        [-4.0, 9.0],
        [-4.0, 0.0],
    ]
    .map(Vec2::from);
    vec![
        (Circle::new(3.0).into(), 3.0),
        (Capsule2d::new(1.0, 6.0).into(), 4.0),
        (Segment2d::new(vec2(-1.0, 1.0), vec2(1.0, 3.0)).into(), 2.0),
        (
            Triangle2d::new(Vec2::X, Vec2::NEG_X, Vec2::Y * 7.0).into(),
            7.0,
        ),
        (Rectangle::new(2.0, 5.0).into(), 2.5),
        (Rhombus::new(2.0, 12.0).into(), 6.0),
        (RegularPolygon::new(8.0, 5).into(), 8.0),
        (Polygon::new(notched).into(), 5.0),
        (Polyline2d::new(notched).into(), 5.0),
        (Plane2d { normal: Dir2::Y }.into(), 0.0),
        (
            BoundingShape2d::convex((-20..20).map(|x| vec2(x as f32, 1.0 + x as f32 / 2.0))),
            1.0,
        ),
        (
            BoundingShape2d::convex(
                (0..900).map(|step| Vec2::from_angle(step as f32).perp() * 9.0),
            ),
            9.0,
        ),
        (
            BoundingShape2d::polygon([Vec2::Y; 3])
                .rounded(1.0)
                .rounded(2.0),
            4.0,
        ),
        (BoundingShape2d::polyline([Vec2::Y]), 1.0),
        (
            BoundingShape2d::tiles(
                vec2(1.0, 2.0),
                [IVec2::new(-1, 3), IVec2::new(0, 3), IVec2::new(0, 3)],
            ),
            8.0,
        ),
        (
            BoundingShape2d::compound([(
                Isometry2d::new(Vec2::Y, 90_f32.to_radians().into()),
                BoundingShape2d::half_plane(Vec2::X).rounded(1.0),
            )])
            .rounded(1.0),
            3.0,
        ),
    ]
}

#[test]
fn primitives_and_repeated_or_collinear_points_are_ordinary() {
    for (index, (shape, top)) in flat_shapes().into_iter().enumerate() {
        let time = time_to::<Vec2>(shape).unwrap_or_else(|| panic!("shape {index}"));
        assert_within(time, 100.0 - top, 1e-4);
    }
    let square = [
        vec3(1.0, 2.0, 1.0),
        vec3(-1.0, 2.0, 1.0),
        vec3(-1.0, 2.0, -1.0),
        vec3(1.0, 2.0, -1.0),
    ];
    let solid: [(BoundingShape3d, f32); 10] = [
        (Sphere::new(3.0).into(), 3.0),
        (Capsule3d::new(1.0, 6.0).into(), 4.0),
        (Segment3d::new(Vec3::ZERO, Vec3::Y).into(), 1.0),
        (
            Triangle3d::new(square[0], square[1], vec3(0.0, 2.0, -1.0)).into(),
            2.0,
        ),
        (Cuboid::new(1.0, 5.0, 3.0).into(), 2.5),
        (
            Tetrahedron::new(square[0], square[1], square[2], Vec3::Y * 7.0).into(),
            7.0,
        ),
        (InfinitePlane3d { normal: Dir3::Y }.into(), 0.0),
        (Plane3d::new(Vec3::ONE, Vec2::ONE).into(), 0.0),
        (
            Polyline3d::new([square[1], square[0], square[2]]).into(),
            2.0,
        ),
        (BoundingShape3d::convex(square.repeat(5)), 2.0),
    ];
    for (index, (shape, top)) in solid.into_iter().enumerate() {
        let time = time_to::<Vec3>(shape).unwrap_or_else(|| panic!("solid {index}"));
        assert_within(time, 100.0 - top, 1e-4);
    }
}

fn assert_left_out<V: Space>(shape: V::Shape, transform: Transform, cause: &str) {
    let mut game = Game::new(200.0);
    let bad = game.spawn((shape, transform));
    game.spawn(bundle(Body::new(V::default(), V::of(Vec3::X), 500.0)));
    (0..3).for_each(|_| assert_eq!(game.tick_in::<V>(), []));
    logs::assert_one_warning_with(&[&bad.to_string(), cause]);
    game.insert(bad, (V::hull(&[Vec3::ZERO], 1.0), Transform::default()));
    assert_eq!(game.tick_in::<V>().len(), 1);
}

#[test]
fn bad_data_leaves_the_body_out_with_one_warning_that_names_the_cause() {
    let nested = (0..20).fold(BoundingShape2d::default(), |inner, _| {
        BoundingShape2d::compound([(Isometry2d::IDENTITY, inner)])
    });
    let flat = [
        (BoundingShape2d::convex([]), "empty"),
        (BoundingShape2d::polygon([]), "empty"),
        (BoundingShape2d::tiles(Vec2::ONE, []), "empty"),
        (BoundingShape2d::compound([]), "empty"),
        (
            BoundingShape2d::polyline([Vec2::X, Vec2::NAN]),
            "point 1 is NaN",
        ),
        (BoundingShape2d::rectangle(Vec2::INFINITY), "infinite"),
        (BoundingShape2d::rectangle(vec2(-1.0, 1.0)), "negative"),
        (
            BoundingShape2d::tiles(vec2(1.0, 0.0), [IVec2::ZERO]),
            "cell size",
        ),
        (
            BoundingShape2d::tiles(Vec2::ONE, [IVec2::MAX, IVec2::MIN]),
            "a cell beyond",
        ),
        (BoundingShape2d::half_plane(Vec2::ZERO), "normal"),
        (
            BoundingShape2d::capsule(Vec2::X, Vec2::Y, -1.0).rounded(2.0),
            "rounded by -1",
        ),
        (
            BoundingShape2d::compound([(Isometry2d::IDENTITY, BoundingShape2d::convex([]))]),
            "part 0 is empty",
        ),
        (
            BoundingShape2d::compound([(Isometry2d::from_xy(f32::NAN, 0.0), floor(1))]),
            "NaN",
        ),
        (nested, "nest"),
    ];
    for (shape, cause) in flat {
        assert!(
            shape.fault().is_some_and(|fault| fault.contains(cause)),
            "{cause}"
        );
        assert_left_out::<Vec2>(shape, Transform::default(), cause);
    }
    let solid = [
        (BoundingShape3d::mesh([Vec3::X; 3], []), "empty"),
        (
            BoundingShape3d::mesh([Vec3::X; 3], [[0, 1, 2], [0, 3, 1]]),
            "triangle 1 has the index 3",
        ),
        (
            BoundingShape3d::triangle_list(&[[0.0; 3]; 4], 0..4),
            "triangle 1 lacks an index",
        ),
        (BoundingShape3d::cuboid(Vec3::NEG_ONE), "negative"),
    ];
    for (shape, cause) in solid {
        assert_left_out::<Vec3>(shape, Transform::default(), cause);
    }
    assert_left_out::<Vec2>(floor(3), at(f32::NAN, 0.0), "position");
    assert_left_out::<Vec2>(floor(3), Transform::from_scale(Vec3::NAN), "scale");
}

#[test]
fn a_polygon_may_touch_itself_as_a_keyhole_does() {
    let outer = [
        [0.0, -9.0],
        [9.0, -9.0],
        [9.0, 9.0],
        [-9.0, 9.0],
        [-9.0, -9.0],
        [0.0, -9.0],
    ];
    let inner = [
        [0.0, -5.0],
        [-5.0, -5.0],
        [-5.0, 5.0],
        [5.0, 5.0],
        [5.0, -5.0],
        [0.0, -5.0],
    ];
    let mut game = Game::new(10.0);
    game.spawn(BoundingShape2d::polygon(
        [outer, inner].concat().into_iter().map(Vec2::from),
    ));
    game.spawn(bundle(unit([0.0, 0.0], [2.0, 0.0])));
    assert_eq!(game.times(), [2.0]);
}

#[cfg(feature = "serde")]
#[test]
fn a_saved_shape_is_the_same_when_it_is_loaded() {
    for (index, (shape, _)) in flat_shapes().into_iter().enumerate() {
        let loaded: BoundingShape2d =
            postcard::from_bytes(&postcard::to_allocvec(&shape).unwrap()).unwrap();
        assert_eq!(loaded.pieces(), shape.pieces());
        assert_eq!(
            time_to::<Vec2>(loaded),
            time_to::<Vec2>(shape),
            "shape {index}"
        );
    }
}
