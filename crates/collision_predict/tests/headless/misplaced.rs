//! Motion that cannot be what the game meant gets a warning that says what to do.

use crate::support::*;

fn play(spawn: impl FnOnce(&mut Game)) {
    let mut game = Game::new(5.0);
    spawn(&mut game);
    game.run(4);
}

#[test]
fn motion_of_the_other_dimension_is_named() {
    let ship = || bundle(unit([0.0; 2], [1.0, 0.0]));
    let sphere = || (BoundingSphere3d::new(1.0), Velocity3d(Vec3::X));
    play(|game| _ = game.spawn((ship(), Acceleration3d(Vec3::Y))));
    logs::assert_one_warning_with(&["Acceleration3d", "need Acceleration2d"]);
    play(|game| _ = game.spawn((sphere(), PlannedPath::waypoints([Vec2::Y], 1.0))));
    logs::assert_one_warning_with(&["PlannedPath2d", "need PlannedPath3d"]);
    play(|game| _ = game.spawn((BoundingShape2d::rectangle(Vec2::ONE), Spin3d(Vec3::Z))));
    logs::assert_one_warning_with(&["Spin3d", "need Spin2d"]);
    play(|game| {
        _ = game.spawn((
            Velocity3d(Vec3::X),
            Acceleration2d(Vec2::Y),
            children![BoundingSphere3d::new(1.0)],
        ))
    });
    logs::assert_one_warning_with(&["Acceleration2d", "need Acceleration3d"]);
}

#[test]
fn circles_on_the_ground_of_a_3d_game_are_told_from_layers_of_sprites() {
    let circle = |x, y, z, velocity| {
        (
            Transform::from_xyz(x, y, z),
            BoundingCircle2d::new(1.0),
            Velocity2d(velocity),
        )
    };
    play(|game| {
        _ = [
            circle(0.0, 0.0, 0.0, Vec2::Y),
            circle(5.0, 0.5, 40.0, Vec2::ZERO),
        ]
        .map(|it| game.spawn(it))
    });
    logs::assert_one_warning_with(&["PredictionPlane::Xz"]);
    play(|game| {
        _ = [
            circle(0.0, 0.0, 0.0, Vec2::Y),
            circle(5.0, 30.0, 40.0, Vec2::ZERO),
        ]
        .map(|it| game.spawn(it))
    });
    assert_eq!(logs::take(), [""; 0]);
    play(|game| {
        _ = [
            circle(0.0, 0.0, 0.0, Vec2::X),
            circle(50.0, 0.0, 10.0, Vec2::ZERO),
        ]
        .map(|it| game.spawn(it))
    });
    assert_eq!(logs::take(), [""; 0]);
}

#[test]
fn thrust_on_a_part_of_a_craft_is_warned_of() {
    let part = || (rock(5.0, 0.0), Acceleration2d(Vec2::Y));
    play(|game| _ = game.spawn((moving(0.0, 0.0, [9.0, 0.0]), children![part()])));
    logs::assert_one_warning_with(&["Acceleration2d", "craft of its own"]);
    play(|game| {
        _ = game.spawn((
            moving(0.0, 0.0, [9.0, 0.0]),
            children![(part(), Velocity2d(Vec2::X * 9.0))],
        ))
    });
    assert_eq!(logs::take(), [""; 0]);
}

#[test]
fn a_response_to_contacts_on_scenery_is_named() {
    play(|game| _ = game.spawn((BoundingCircle2d::new(1.0), Bounces::new(0.5))));
    logs::assert_one_warning_with(&["has Bounces", "without a Velocity2d"]);
    play(|game| _ = game.spawn((BoundingCircle2d::new(1.0), Walks::default())));
    logs::assert_one_warning_with(&["has Walks", "without a Velocity2d"]);
    play(|game| _ = game.spawn((BoundingCircle2d::new(1.0), Deceleration(1.0))));
    logs::assert_one_warning_with(&["has a Deceleration", "without a Velocity2d"]);
}
