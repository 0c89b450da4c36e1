//! Where a body is, how big it is, and what it takes from its ancestors.

use core::f32::consts::FRAC_PI_2;

use crate::support::*;

/// A game with a ship at the origin, flying along x at 10.
fn with_ship() -> (Game, Entity) {
    let mut game = Game::new(20.0);
    let ship = game.spawn(bundle(unit([0.0, 0.0], [10.0, 0.0])));
    (game, ship)
}

#[test]
fn velocity_is_in_world_space() {
    let (mut game, ship) = with_ship();
    game.insert(
        ship,
        Transform::from_rotation(Quat::from_rotation_z(FRAC_PI_2)),
    );
    game.spawn(rock(100.0, 0.0));
    assert_eq!(game.times(), [9.8]);
}

#[test]
fn a_fresh_spawn_is_never_seen_at_the_origin() {
    let (mut game, _) = with_ship();
    let parent = game.spawn(rock(0.0, -100.0));
    game.spawn((rock(0.0, 0.0), ChildOf(parent)));
    assert_eq!(game.times(), [0.0; 0]);
}

#[test]
fn a_parents_scale_moves_and_grows_its_child() {
    let (mut game, _) = with_ship();
    let parent = game.spawn(at(100.0, 0.0).with_scale(Vec3::splat(2.0)));
    game.spawn((rock(10.0, 0.0), ChildOf(parent)));
    assert_eq!(game.times(), [11.7]);
}

#[test]
fn the_larger_of_x_and_y_scales_the_radius_and_z_is_ignored() {
    let (mut game, _) = with_ship();
    let transform = Transform::from_xyz(100.0, 0.0, f32::NAN).with_scale(vec3(2.0, -9.0, 50.0));
    let parent = game.spawn((transform, BoundingCircle2d::new(1.0)));
    game.spawn((rock(10.0, 0.0), ChildOf(parent)));
    assert_eq!(game.times(), [9.0, 11.0]);
}

#[test]
fn uneven_scales_combine_along_the_turned_axes() {
    let (mut game, _) = with_ship();
    let parent = game.spawn(at(100.0, 0.0).with_scale(vec3(2.0, 1.0, 1.0)));
    let turned = Transform::from_rotation(Quat::from_rotation_z(FRAC_PI_2));
    game.spawn((
        turned.with_scale(vec3(3.0, 1.0, 1.0)),
        BoundingCircle2d::new(1.0),
        ChildOf(parent),
    ));
    assert_near(game.times()[0], 9.6);
}

#[test]
fn a_grandchild_is_carried_by_every_ancestor_even_a_disabled_one() {
    let (mut game, _) = with_ship();
    let root = game.spawn((
        at(100.0, -30.0).with_rotation(Quat::from_rotation_z(FRAC_PI_2)),
        Disabled,
    ));
    let middle = game.spawn((at(10.0, 0.0), ChildOf(root)));
    game.spawn((rock(20.0, 0.0), ChildOf(middle)));
    assert_near(game.times()[0], 9.8);
}

#[test]
fn a_craft_shares_its_velocity_and_never_hits_itself() {
    let (mut game, ship) = with_ship();
    let wing = game.spawn((rock(0.0, 1.5), ChildOf(ship)));
    let tip = game.spawn((rock(0.0, 1.5), ChildOf(wing)));
    let target = game.spawn(rock(50.0, 5.0));
    let hits = game.tick();
    assert_eq!(hits.len(), 1);
    assert_eq!(
        (hits[0].other(target), hits[0].impact.time),
        (Some(tip), 5.0)
    );
}

#[test]
fn a_child_with_its_own_velocity_is_another_craft() {
    let (mut game, ship) = with_ship();
    game.spawn((bundle(unit([12.0, 0.0], [0.0, 0.0])), ChildOf(ship)));
    assert_eq!(game.times(), [1.0]);
}

#[test]
fn a_circle_takes_its_crafts_layers_and_look_ahead_unless_it_has_its_own() {
    let mut game = Game::new(1.0);
    let craft = game.spawn((
        at(0.0, 0.0),
        Velocity2d(Vec2::X),
        LookAhead(50.0),
        PredictionLayers::new(2, 2),
    ));
    let circle = game.spawn((rock(0.0, 0.0), ChildOf(craft)));
    game.spawn(rock(12.0, 0.0));
    game.spawn((rock(22.0, 0.0), PredictionLayers::new(2, 2)));
    assert_eq!(game.times(), [20.0]);
    game.insert(circle, PredictionLayers::default());
    assert_eq!(game.times(), [10.0]);
    game.insert(circle, LookAhead(9.0));
    assert_eq!(game.times(), [0.0; 0]);
}
