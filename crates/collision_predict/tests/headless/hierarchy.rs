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
fn the_bodies_of_a_disabled_craft_stand_still_as_they_do_under_the_mover() {
    let motions: [fn(&mut Game) -> Entity; 4] = [
        |game| game.spawn(moving(0.0, 0.0, [-10.0, 10.0])),
        |game| {
            game.spawn((
                moving(0.0, 0.0, [0.0, 0.0]),
                Acceleration2d(vec2(-10.0, 10.0)),
            ))
        },
        |game| game.spawn(PlannedPath::waypoints([vec2(-10.0, 10.0)], 10.0)),
        |game| game.spawn(Spin2d(1.0)),
    ];
    for spawn in motions {
        let mut game = Game::with_mover(5.0);
        let craft = spawn(&mut game);
        game.spawn((rock(10.0, 0.0), ChildOf(craft)));
        game.spawn(rock(0.0, 10.0));
        assert_eq!(game.times().len(), 1);
        game.insert(craft, Disabled);
        assert_eq!(game.times(), []);
        game.world().entity_mut(craft).remove::<Disabled>();
        assert_eq!(game.times().len(), 1);
    }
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

/// Entities under `top`, each the child of the one before.
fn chain_under(
    game: &mut Game,
    top: Entity,
    links: usize,
    link: impl Bundle + Clone,
) -> Vec<Entity> {
    let next = |parent: &mut Entity, _| {
        *parent = game.spawn((link.clone(), ChildOf(*parent)));
        Some(*parent)
    };
    (0..links).scan(top, next).collect()
}

/// Work that grew as the square of the length would take minutes.
#[test]
fn a_straight_chain_of_a_hundred_thousand_links_is_read() {
    let mut game = Game::new(5.0);
    let craft = game.spawn(moving(0.0, 0.0, [0.0, 10.0]));
    let link = (at(3.0, 0.0), BoundingCircle2d::new(1.0));
    let links = chain_under(&mut game, craft, 100_000, link);
    let target = game.spawn(rock(300_000.0, 12.0));
    let hits = game.tick();
    assert_eq!(
        (hits.len(), hits[0].other(target), hits[0].impact.time),
        (1, links.last().copied(), 1.0)
    );
}

#[test]
fn every_link_of_a_long_chain_is_placed_and_takes_from_its_craft() {
    const LINKS: usize = 400;
    let mut game = Game::new(1.0);
    let craft = game.spawn((
        Transform::from_scale(Vec3::splat(2.0)),
        Velocity2d(Vec2::Y),
        LookAhead(90.0),
    ));
    // The links go once round a circle of this radius, starting along x.
    let turn = core::f32::consts::TAU / LINKS as f32;
    let radius = 3.0 / (turn / 2.0).sin();
    let centre = vec2(3.0, radius * (turn / 2.0).cos());
    let link = Transform::from_xyz(3.0, 0.0, 0.0).with_rotation(Quat::from_rotation_z(turn));
    let links = chain_under(&mut game, craft, LINKS, (link, BoundingCircle2d::new(0.5)));
    let middle = links[LINKS / 2];
    game.insert(
        middle,
        BoundingShape2d::capsule(Vec2::ZERO, Vec2::ZERO, 0.5),
    );
    let roof = game.spawn((
        BoundingShape2d::half_plane(Vec2::NEG_Y),
        Transform::from_xyz(0.0, 800.0, 0.0),
    ));
    game.run(2);

    let predictions = game.world().resource::<Predictions>();
    for (index, &link) in links.iter().enumerate() {
        let angle = turn * (index as f32 + 0.5);
        let place = centre + radius * vec2(angle.sin(), -angle.cos());
        let time = 799.0 - place.y;
        let hit = predictions.involving(link).next();
        assert_eq!(
            hit.map(|hit| hit.b),
            (time < 90.0).then_some(roof),
            "link {index}"
        );
        let error = hit.map_or(0.0, |hit| {
            (hit.impact.time - time).abs() + (hit.impact.point.x - place.x).abs()
        });
        assert!(error < 0.02, "link {index} is off by {error}");
    }
    assert!(
        predictions
            .involving_craft(craft)
            .any(|hit| hit.a == middle)
    );
}

#[test]
fn far_ancestors_spin_expire_and_stand_for_scenery_as_near_ones_do() {
    let results = [3, 100].map(|depth| {
        let (mut game, ship) = with_ship();
        let level = game.spawn((
            Transform::from_xyz(50.0, 0.0, 0.0),
            LookAhead(9.0),
            Threats::default(),
        ));
        let rock = chain_under(&mut game, level, depth, Transform::IDENTITY)[depth - 1];
        game.insert(rock, BoundingCircle2d::new(1.0));
        for (x, seconds) in [(100.0, 30.0), (150.0, 1.0)] {
            let station = game.spawn((
                Transform::from_xyz(x, 0.0, 0.0),
                Velocity2d::default(),
                ExpiresIn(seconds),
            ));
            let links = chain_under(&mut game, station, depth, Transform::IDENTITY);
            game.insert(links[0], Spin2d(0.1));
            game.insert(links[1], Spin2d(0.06));
            game.insert(
                links[depth - 1],
                (
                    BoundingCircle2d::new(1.0),
                    Transform::from_xyz(0.0, 9.0, 0.0),
                ),
            );
        }
        game.run(1);
        assert_eq!(
            game.get::<Threats>(level)
                .soonest()
                .map(|it| (it.own, it.other)),
            Some((rock, ship))
        );
        let hits = game.world().resource::<Predictions>().involving(ship);
        hits.map(|hit| hit.impact.time).collect::<Vec<_>>()
    });
    assert_eq!((results[0].len(), results[0][0]), (2, 4.8));
    assert_eq!(results[0], results[1]);
}

#[test]
fn a_parent_that_does_not_list_its_children_still_carries_them() {
    let (mut game, ship) = with_ship();
    let parent = game.spawn(Transform::from_xyz(50.0, 0.0, 0.0));
    let mut child = game.world().spawn(BoundingCircle2d::new(1.0));
    child.insert_with_relationship_hook_mode(
        ChildOf(parent),
        bevy_ecs::relationship::RelationshipHookMode::Skip,
    );
    game.run(1);
    assert!(game.world().get::<Children>(parent).is_none());
    let hit = game
        .world()
        .resource::<Predictions>()
        .involving(ship)
        .next();
    assert_eq!(hit.map(|hit| hit.impact.time), Some(4.8));
}
