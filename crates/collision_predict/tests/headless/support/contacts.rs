//! The bodies and the checks that the tests of contacts share.

use super::*;

/// A ball of radius 1.
pub fn ball(position: [f32; 2], velocity: [f32; 2], bounces: Bounces) -> impl Bundle {
    (bundle(unit(position, velocity)), bounces)
}

pub fn gravity(strength: f32) -> Acceleration2d {
    Acceleration2d(Vec2::NEG_Y * strength)
}

pub fn outline(points: &[[f32; 2]]) -> BoundingShape2d {
    BoundingShape2d::polyline(points.iter().map(|&point| Vec2::from(point)))
}

pub fn court() -> BoundingShape2d {
    outline(&[
        [500.0, 11.0],
        [-500.0, 11.0],
        [-500.0, -11.0],
        [500.0, -11.0],
    ])
}

pub fn ground() -> BoundingShape2d {
    BoundingShape2d::half_plane(Vec2::Y)
}

pub fn path_of<V: Space>(game: &mut Game, entity: Entity) -> PredictedPath<V> {
    game.ask(|forecast| forecast.path(&forecast.probe(entity).unwrap()).unwrap())
}

pub fn times_of<V: Space>(path: &PredictedPath<V>) -> Vec<f32> {
    path.contacts().iter().map(|hit| hit.impact.time).collect()
}

#[track_caller]
pub fn assert_at(actual: Vec2, expected: [f32; 2], slack: f32) {
    assert!(
        actual.distance(expected.into()) <= slack,
        "{actual} is not {expected:?}"
    );
}

#[track_caller]
pub fn assert_times(actual: &[f32], expected: &[f32]) {
    let is_near = |(actual, expected): (&f32, &f32)| (actual - expected).abs() <= 1e-4;
    assert!(
        actual.len() == expected.len() && actual.iter().zip(expected).all(is_near),
        "{actual:?} is not {expected:?}"
    );
}

/// The corners of a box.
pub fn corners(centre: Vec3, half_size: Vec3) -> [Vec3; 8] {
    core::array::from_fn(|corner| {
        centre
            + half_size * Vec3::from([0, 1, 2].map(|axis| (corner >> axis & 1) as f32 * 2.0 - 1.0))
    })
}
