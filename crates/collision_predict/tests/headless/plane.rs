//! Circles on a 3D game's ground.

use crate::support::*;

fn on_the_ground() -> Game {
    let mut game = Game::new(9.0);
    game.settings().plane = PredictionPlane::Xz;
    game
}

#[test]
fn height_is_ignored_and_threats_are_in_world_space() {
    let mut game = on_the_ground();
    let ship = game.spawn((bundle(unit([0.0, 7.0], [0.0, 20.0])), Threats::default()));
    game.spawn((
        Transform::from_xyz(0.0, 0.0, 102.0),
        BoundingCircle2d::new(1.0),
    ));
    assert_eq!(game.times(), [5.0]);
    let threat = game.get::<Threats>(ship).soonest().unwrap();
    assert_eq!(
        (threat.point(), threat.direction()),
        (vec3(0.0, 0.0, 101.0), Vec3::Z)
    );
}

#[test]
fn a_child_is_turned_and_scaled_within_the_plane() {
    let mut game = on_the_ground();
    let pose = Transform::from_rotation(Quat::from_rotation_y(-90_f32.to_radians()));
    let parent = game.spawn(pose.with_scale(vec3(2.0, 50.0, 3.0)));
    let child = game.spawn((rock(5.0, 1.0), ChildOf(parent)));
    game.run(1);
    let body: Body = game.ask(|forecast| forecast.body(child)).unwrap();
    assert!(body.position.abs_diff_eq(vec2(0.0, 10.0), 1e-4), "{body:?}");
    assert_near(body.radius, 3.0);
}

#[test]
fn an_estimate_is_of_the_movement_along_the_ground() {
    let mut game = on_the_ground();
    let body = game.spawn((rock(0.0, 0.0), EstimateVelocity::default()));
    game.run(1);
    game.insert(body, Transform::from_xyz(1.0, 5.0, 2.0));
    game.run(1);
    assert_eq!(game.get::<Velocity2d>(body).0, vec2(64.0, 128.0));
}

#[test]
fn spheres_ignore_the_plane() {
    let mut game = on_the_ground();
    game.spawn(bundle(Body::new(Vec3::ZERO, Vec3::Y, 1.0)));
    game.spawn(bundle(Body::new(vec3(0.0, 5.0, 0.0), Vec3::ZERO, 1.0)));
    assert_eq!(game.tick_in::<Vec3>()[0].impact.point, vec3(0.0, 4.0, 0.0));
}
