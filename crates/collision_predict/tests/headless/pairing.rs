//! Which bodies pair, and how far ahead.

use crate::support::*;

#[test]
fn scenery_never_pairs_with_scenery_but_a_still_craft_does() {
    let mut game = Game::new(5.0);
    let [first, _] = [0.0, 1.0].map(|x| game.spawn(rock(x, 0.0)));
    assert_eq!(game.tick().len(), 0);
    game.insert(first, Velocity2d::default());
    assert_eq!(game.tick().len(), 1);
}

#[test]
fn both_filters_must_agree() {
    let mut game = Game::new(5.0);
    let [a, b] = [(); 2].map(|()| game.spawn(bundle(unit([0.0, 0.0], [0.0, 0.0]))));
    game.insert(a, PredictionLayers::default().with_memberships(2));
    assert_eq!(game.tick().len(), 1);
    game.insert(b, PredictionLayers::default().with_filters(1));
    assert_eq!(game.tick().len(), 0);
}

#[test]
fn a_pair_uses_the_larger_horizon_and_scenery_has_none() {
    let mut game = Game::new(5.0);
    game.spawn((bundle(unit([0.0, 0.0], [1.0, 0.0])), LookAhead(1.0)));
    let target = game.spawn(rock(5.0, 0.0));
    assert_eq!(game.tick().len(), 0);
    game.insert(target, Velocity2d::default());
    assert_eq!(game.times(), [3.0]);
}

#[test]
fn disabled_despawned_and_shapeless_entities_are_left_out() {
    let mut game = Game::new(10.0);
    game.spawn(bundle(unit([0.0, 0.0], [1.0, 0.0])));
    let [first, second, third] = [3.0, 4.0, 5.0].map(|x| game.spawn(rock(x, 0.0)));
    assert_eq!(game.times(), [1.0, 2.0, 3.0]);
    game.insert(first, Disabled);
    game.world().despawn(second);
    assert_eq!(game.times(), [3.0]);
    game.world().entity_mut(first).remove::<Disabled>();
    game.world().entity_mut(third).remove::<BoundingCircle2d>();
    assert_eq!(game.times(), [1.0]);
}

#[test]
fn a_games_own_disabling_component_is_respected() {
    #[derive(Component)]
    #[component(storage = "SparseSet")]
    struct Asleep;

    let mut game = Game::with(10.0, |app| app.register_disabling_component::<Asleep>());
    game.spawn(bundle(unit([0.0, 0.0], [1.0, 0.0])));
    game.spawn((rock(3.0, 0.0), Asleep));
    game.spawn(rock(4.0, 0.0));
    assert_eq!(game.times(), [2.0]);
}

/// If any of these piles were paired before being filtered, the test would not end.
#[test]
fn piles_that_ignore_themselves_meet_only_the_ship() {
    const PILE: usize = 60_000;
    let mut game = Game::new(5.0);
    let craft = game.spawn((at(0.0, 50.0), Velocity2d::default()));
    for _ in 0..PILE {
        game.spawn((
            bundle(unit([0.0, 0.0], [0.0, 0.0])),
            PredictionLayers::new(2, 1),
        ));
        game.spawn((rock(0.0, 0.0), ChildOf(craft)));
        game.spawn(rock(0.0, 100.0));
    }
    let ship = game.spawn(bundle(unit([0.0, -50.0], [0.0, 50.0])));
    assert_eq!(game.tick().len(), 3 * PILE);
    assert_eq!(game.predictions().involving(ship).count(), 3 * PILE);
}
