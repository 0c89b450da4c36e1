//! Tests what a physics engine's bodies need: a pivot away from the origin, precession, ground clearance, and being left alone.

use core::f32::consts::{FRAC_PI_2, PI};

use crate::support::{logs::assert_one_warning_with, *};

/// Spawns a craft with one round body. `way` chooses whether that body is a plain ball, a shape or a child.
fn spawn_each_way(way: usize, game: &mut Game, craft: impl Bundle) -> Entity {
    let craft = game.spawn(craft);
    match way {
        0 => game.insert(craft, BoundingCircle2d::new(0.25)),
        1 => game.insert(craft, BoundingShape2d::default().rounded(0.25)),
        _ => _ = game.spawn((BoundingCircle2d::new(0.25), ChildOf(craft))),
    }
    craft
}

#[test]
fn a_craft_swings_round_its_pivot_and_is_moved_so() {
    for (way, is_nested) in (0..3).flat_map(|way| [(way, false), (way, true)]) {
        let mut game = Game::with(3.0, |app| _ = app.add_plugins(MoveBodiesPlugin::default()));
        // The pivot is at (4, 0), and goes up by 1 a second.
        let place =
            Transform::from_rotation(Quat::from_rotation_z(FRAC_PI_2)).with_scale(Vec3::splat(2.0));
        let motion = (
            place,
            Velocity2d(Vec2::Y),
            Spin2d(FRAC_PI_2),
            SpinPivot(Vec3::NEG_Y * 2.0),
        );
        let craft = spawn_each_way(way, &mut game, motion);
        if is_nested {
            let parent = game.spawn(Transform::default());
            game.insert(craft, ChildOf(parent));
        }
        game.spawn((BoundingShape2d::half_plane(Vec2::NEG_X), at(4.5, 0.0)));
        let hit = game.tick()[0].impact;
        assert_within(hit.time, 1.0 - 1.0 / 64.0, 1e-4);
        assert_within(hit.closing_speed, 2.0 * PI, 1e-3);

        game.run(63);
        assert_within(
            game.get::<Transform>(craft)
                .translation
                .distance(vec3(4.0, -3.0, 0.0)),
            0.0,
            1e-3,
        );
    }
}

#[test]
fn a_clearance_lifts_a_craft_off_the_floor() {
    for way in 0..3 {
        let mut game = Game::new(10.0);
        game.spawn(BoundingShape2d::polyline([
            Vec2::ZERO,
            vec2(10.0, 0.0),
            vec2(10.0, 5.0),
        ]));
        let craft = spawn_each_way(way, &mut game, moving(1.75, 0.24, [2.0, 0.0]));
        assert_eq!(game.times(), [0.0, 4.0]);
        game.insert(craft, GroundClearance(Vec3::Y * 0.02));
        let hit = game.tick()[0].impact;
        assert_near(hit.time, 4.0);
        assert_close(hit.point, vec2(10.0, 0.26));
        let hits = game
            .ask(|forecast: &Forecast| forecast.what_if(craft, Vec2::X * 4.0))
            .unwrap();
        assert_near(hits[0].impact.time, 2.0);
    }
}

#[test]
fn a_bad_pivot_or_clearance_leaves_the_body_out_with_a_warning() {
    for way in 0..3 {
        for name in ["SpinPivot", "GroundClearance"] {
            let mut game = Game::new(10.0);
            game.spawn(rock(3.0, 0.0));
            let craft = spawn_each_way(way, &mut game, (moving(0.0, 0.0, [1.0, 0.0]), Spin2d(1.0)));
            match name {
                "SpinPivot" => game.insert(craft, SpinPivot(Vec3::NAN)),
                _ => game.insert(craft, GroundClearance(Vec3::INFINITY)),
            }
            assert_eq!(game.tick(), []);
            assert_one_warning_with(&[name, &craft.to_string()]);
        }
    }
}

#[test]
fn what_is_moved_externally_is_neither_flown_nor_turned() {
    let mut game = Game::with(1.0, |app| _ = app.add_plugins(MoveBodiesPlugin::default()));
    let craft = game.spawn((moving(1.0, 2.0, [3.0, 0.0]), Spin2d(1.0), MovedExternally));
    game.run(5);
    assert_eq!(*game.get::<Transform>(craft), at(1.0, 2.0));
}

#[test]
fn a_second_plugin_is_left_out_and_warns_only_if_it_differs() {
    let again = (
        CollisionPredictPlugin::default(),
        CollisionPredictPlugin::new(Last),
    );
    let mut game = Game::with(10.0, |app| _ = app.add_plugins(again));
    assert_one_warning_with(&["added already", "FixedLast"]);
    game.spawn(rock(3.0, 0.0));
    game.spawn(bundle(unit([0.0, 0.0], [1.0, 0.0])));
    assert_eq!(game.times(), [1.0]);
}

#[test]
fn a_precession_carries_the_axis_of_the_rest_of_the_spin_round() {
    let (precession, rest) = (Vec3::Y * 1.3, Vec3::X * 2.1);
    let tip = |time: f32| {
        Quat::from_scaled_axis(precession * time)
            * Quat::from_scaled_axis(rest * time)
            * vec3(1.0, 0.0, 3.0)
    };
    let mut game = Game::with(3.0, |app| _ = app.add_plugins(MoveBodiesPlugin::default()));
    let top = game.spawn((Spin3d(precession + rest), Precession(precession)));
    game.spawn((
        BoundingSphere3d::new(0.001),
        Transform::from_xyz(1.0, 0.0, 3.0),
        ChildOf(top),
    ));
    game.spawn((
        BoundingSphere3d::new(0.001),
        Transform::from_translation(tip(2.0)),
    ));
    for tick in 1..100 {
        assert_within(
            game.tick_in::<Vec3>()[0].impact.time,
            2.0 - tick as f32 / 64.0,
            1e-3,
        );
    }
}
