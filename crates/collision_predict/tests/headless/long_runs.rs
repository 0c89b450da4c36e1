//! Hundreds of ticks in which everything that could outdate the cache happens.

use crate::support::{chaos::Chaos, scenes::*, *};

fn check<V: Space>(seed: u64, events_per_tick: f32, unit: f32) {
    let mut chaos = Chaos::<V>::new(seed, 250, unit);
    let mut total = 0;
    for tick in 0..600 {
        chaos.step(events_per_tick);
        let expected = every_pair(&chaos.resolved(), chaos.game.settings().touching);
        assert_same(
            &chaos.game.tick_in(),
            &expected,
            &format!("seed {seed}, tick {tick}"),
        );
        total += expected.len();
    }
    assert!(total > 5000, "only {total} collisions were checked");
}

#[test]
fn every_tick_of_a_calm_game_is_right() {
    (0..3).for_each(|seed| check::<Vec2>(seed, 0.1, 1.0));
}

#[test]
fn every_tick_of_a_busy_game_is_right() {
    (3..6).for_each(|seed| check::<Vec2>(seed, 4.0, 1.0));
}

#[test]
fn every_tick_of_a_frantic_game_is_right() {
    (6..8).for_each(|seed| check::<Vec2>(seed, 25.0, 1.0));
}

#[test]
fn every_tick_is_right_for_spheres() {
    for (seed, events) in [(10, 0.1), (11, 4.0), (12, 25.0)] {
        check::<Vec3>(seed, events, 1.0);
    }
}

#[test]
fn every_tick_is_right_in_extreme_units() {
    for unit in [1e-38, 1e-15, 1e17, 1e33] {
        check::<Vec2>(8, 2.0, unit);
    }
}

#[test]
fn every_tick_of_thousands_of_bodies_is_right() {
    // Enough bodies for the plugin to use a second thread, if there is a second core.
    let mut chaos = Chaos::<Vec2>::new(13, 4500, 1.0);
    chaos.game.settings().horizon = 0.2;
    for tick in 0..220 {
        chaos.step(if (150..160).contains(&tick) {
            1500.0
        } else {
            20.0
        });
        let (hits, touching) = (chaos.game.tick(), chaos.game.settings().touching);
        // Only some ticks are checked, because ten million pairs take a while and an error in the cache lasts for many ticks.
        if tick % 7 == 0 {
            let expected = every_pair(&chaos.resolved(), touching);
            assert!(expected.len() > 500);
            assert_same(&hits, &expected, &format!("tick {tick}"));
        }
    }
}

#[test]
fn a_pile_that_forms_in_a_calm_game_is_cut_short_and_then_recovers() {
    let (mut game, mut rng) = (Game::new(3.0), Rng::with_seed(1));
    game.settings().max_predictions = 1000;
    let still = |rng: &mut Rng| Body {
        velocity: Vec2::ZERO,
        ..ordinary(rng)
    };
    let bodies: Vec<_> = (0..1000)
        .map(|_| Resolved::spawn(&mut game, still(&mut rng)))
        .collect();
    let expected = every_pair(&bodies, Touching::Collides);
    (0..20).for_each(|_| assert_same(&game.tick(), &expected, "before"));

    let pile: Vec<_> = (0..150)
        .map(|_| game.spawn(bundle(unit([9e3, 0.0], [0.0, 0.0]))))
        .collect();
    for _ in 0..3 {
        assert_eq!(
            (game.tick().len(), game.predictions().is_truncated()),
            (1000, true)
        );
    }
    pile.into_iter()
        .for_each(|entity| assert!(game.world().despawn(entity)));
    (0..100).for_each(|_| assert_same(&game.tick(), &expected, "after"));
}

#[test]
fn a_mass_despawn_leaves_the_rest_right() {
    let (mut game, mut rng) = (Game::new(30.0), Rng::with_seed(2));
    let mut bodies: Vec<_> = (0..1000)
        .map(|_| Resolved::<Vec2>::spawn(&mut game, ordinary(&mut rng)))
        .collect();
    while bodies.len() > 70 {
        assert_same(
            &game.tick(),
            &every_pair(&bodies, Touching::Collides),
            "while despawning",
        );
        bodies
            .drain(..bodies.len() / 12)
            .for_each(|body| assert!(game.world().despawn(body.entity)));
    }
}
