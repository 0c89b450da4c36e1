//! What is particular to 3D. The seeded tests elsewhere run in both dimensions.

use core::f32::consts::FRAC_PI_2;

use crate::support::*;

fn ball(position: Vec3, velocity: Vec3) -> impl Bundle {
    bundle(Body::new(position, velocity, 1.0))
}

fn times(game: &mut Game) -> Vec<f32> {
    game.tick_in::<Vec3>()
        .iter()
        .map(|hit| hit.impact.time)
        .collect()
}

#[test]
fn spheres_pair_with_spheres_only_and_z_counts() {
    let mut game = Game::new(20.0);
    game.spawn(ball(Vec3::ZERO, Vec3::Z));
    game.spawn(bundle(unit([0.0, 0.0], [0.0, 0.0])));
    let target = game.spawn(ball(Vec3::Z * 12.0, Vec3::ZERO));
    let expected = Impact::new(10.0, 14.0, Vec3::Z * 11.0, Vec3::Z, 1.0);
    assert_eq!(
        game.tick_in::<Vec3>()
            .iter()
            .map(|hit| hit.impact)
            .collect::<Vec<_>>(),
        [expected]
    );
    assert_eq!(game.predictions().collisions(), []);

    game.world().despawn(target);
    assert_eq!(times(&mut game), []);
}

#[test]
fn the_largest_of_three_axes_scales_the_radius_through_any_parent() {
    let mut game = Game::new(20.0);
    game.spawn(ball(Vec3::ZERO, Vec3::X * 10.0));
    let turned = at(100.0, 0.0).with_rotation(Quat::from_rotation_y(FRAC_PI_2));
    let parent = game.spawn((
        turned.with_scale(vec3(1.0, 2.0, -4.0)),
        BoundingSphere3d::new(1.0),
    ));
    game.spawn((
        Transform::from_xyz(0.0, 0.0, 10.0),
        BoundingSphere3d::new(1.0),
        ChildOf(parent),
    ));
    let times = times(&mut game);
    assert_eq!(times.len(), 2);
    assert_near(times[0], 5.5);
    assert_near(times[1], 9.5);
}

#[test]
fn a_sphere_has_near_misses() {
    let mut game = Game::new(5.0);
    game.record::<NearMissPassed>();
    let ship = game.spawn((ball(Vec3::ZERO, Vec3::ZERO), NearMissMargin(4.0)));
    let shot = game.spawn(ball(vec3(3.0, 4.0, -50.0), Vec3::Z * 6400.0));
    game.run(1);
    let expected = PredictedNearMiss::new(ship, shot, Approach::new(1.0 / 128.0, 5.0, 3.0));
    assert_eq!(
        game.world().resource::<Predictions3d>().near_misses(),
        [expected]
    );
    game.insert(shot, Transform::from_xyz(3.0, 4.0, 50.0));
    game.run(3);
    assert_eq!(
        game.take::<NearMissPassed>(),
        [NearMissPassed::new(ship, shot, 3.0)]
    );
}

#[test]
fn a_craft_with_circles_and_spheres_has_one_list_of_threats() {
    let mut game = Game::new(20.0);
    let ship = game.spawn((
        ball(Vec3::ZERO, Vec3::Z),
        BoundingCircle2d::new(1.0),
        Velocity2d(Vec2::X),
        Threats::default(),
    ));
    let (circle, sphere) = (
        game.spawn(rock(9.0, 0.0)),
        game.spawn(ball(Vec3::Z * 5.0, Vec3::ZERO)),
    );
    game.run(1);
    let listed: Vec<_> = game
        .world()
        .get::<Threats>(ship)
        .unwrap()
        .iter()
        .map(|threat| threat.other)
        .collect();
    assert_eq!(listed, [sphere, circle]);
}

#[test]
fn velocity_sources_feed_spheres() {
    #[derive(Component)]
    struct Speed(Vec3);

    let mut game = Game::with(20.0, |app| {
        _ = app.add_plugins(VelocityFrom::new(|speed: &Speed| speed.0))
    });
    game.spawn((BoundingSphere3d::new(1.0), Speed(Vec3::Z * 36.0)));
    let glider = game.spawn((
        Transform::from_xyz(0.0, 0.0, 103.0),
        BoundingSphere3d::new(1.0),
        EstimateVelocity::per_tick(),
    ));
    times(&mut game);
    game.insert(glider, Transform::from_xyz(0.0, 0.0, 102.0));
    assert_eq!(times(&mut game), [1.0]);
    assert_eq!(game.world().get::<Velocity2d>(glider), None);
}

#[test]
fn a_bad_z_leaves_a_sphere_out() {
    let mut game = Game::new(5.0);
    game.spawn(ball(Vec3::ZERO, Vec3::ZERO));
    let bad = game.spawn(ball(vec3(0.0, 0.0, f32::NAN), Vec3::ZERO));
    assert_eq!(times(&mut game), []);
    logs::assert_one_warning_with(&[&bad.to_string(), "position"]);
}
