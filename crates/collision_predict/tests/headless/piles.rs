//! Bodies on one point cut a tick short, and cost the rest of the game nothing that it needs.

use crate::support::*;

fn pile(game: &mut Game, count: usize, radius: f32, extra: impl Bundle + Clone) -> Vec<Entity> {
    let body = Body::new(vec2(9000.0, 0.0), Vec2::ZERO, radius);
    let spawn = |_| game.spawn((bundle(body), extra.clone()));
    (0..count).map(spawn).collect()
}

#[test]
fn a_distant_ship_keeps_its_threat_beside_a_pile() {
    let mut game = Game::new(9.0);
    game.record::<ThreatEnded>();
    let ship = game.spawn((bundle(unit([0.0; 2], [10.0, 0.0])), Threats::default()));
    let ahead = game.spawn(rock(42.0, 0.0));
    pile(&mut game, 1500, 1.0, Threats::default());
    for _ in 0..4 {
        assert_eq!(game.tick().len(), 10_000);
        assert!(game.predictions().is_truncated());
        let threats: Vec<_> = game.get::<Threats>(ship).iter().copied().collect();
        let threat = Threat::new(ahead, ship, 4.0, -2.0, 10.0);
        assert_eq!(threats, [threat.with_contact(Vec3::X * 41.0, Vec3::X)]);
    }
    assert!(
        game.take::<ThreatEnded>()
            .iter()
            .all(|end| end.entity != ship)
    );
    logs::assert_one_warning_with(&["max_predictions"]);
}

#[test]
fn still_bodies_within_each_others_margins_do_not_cost_a_distant_pass() {
    let mut game = Game::new(9.0);
    game.settings().max_predictions = 1000;
    game.start_moving();
    game.record::<NearMissPassed>();
    for index in 0..200 {
        let body = unit([9000.0, 3.0 * index as f32], [0.0; 2]);
        game.spawn((bundle(body), NearMissMargin(1000.0)));
    }
    let ship = game.spawn((bundle(unit([0.0; 2], [0.0; 2])), NearMissMargin(3.0)));
    let shot = game.spawn(bundle(unit([-10.5, 3.0], [64.0, 0.0])));
    game.run(20);
    assert_eq!(
        game.take::<NearMissPassed>(),
        [NearMissPassed::new(ship, shot, 1.0)]
    );
}

#[test]
fn pairs_that_give_no_prediction_count_against_a_limit_too() {
    let mut game = Game::new(9.0);
    game.settings().touching = Touching::Misses;
    pile(&mut game, 25_000, 0.0, ());
    for _ in 0..3 {
        assert_eq!(game.tick(), []);
        assert!(game.predictions().is_truncated());
    }
}

#[test]
fn the_tick_after_a_pile_has_gone_is_whole() {
    let mut game = Game::new(9.0);
    let bodies = pile(
        &mut game,
        3000,
        1.0,
        (Threats::default(), NearMissMargin(1.0)),
    );
    (0..3).for_each(|_| assert_eq!(game.tick().len(), 10_000));
    bodies[10..]
        .iter()
        .for_each(|&body| assert!(game.world().despawn(body)));
    for _ in 0..200 {
        assert_eq!(game.tick().len(), 45);
        assert!(!game.predictions().is_truncated());
        assert_eq!(game.get::<Threats>(bodies[0]).len(), 9);
    }
}

#[test]
fn beside_a_pile_a_full_list_still_takes_a_sooner_threat() {
    let mut game = Game::new(9.0);
    let ship = game.spawn((bundle(unit([0.0; 2], [10.0, 0.0])), Threats::default()));
    (0..20).for_each(|index| _ = game.spawn(rock(42.0 + index as f32, 0.0)));
    pile(&mut game, 20_000, 1.0, Threats::default());
    game.run(3);
    assert!(game.predictions().is_truncated() && game.get::<Threats>(ship).len() >= 8);
    let sooner = game.spawn(rock(4.0, 0.0));
    game.run(1);
    assert_eq!(game.get::<Threats>(ship).soonest().unwrap().other, sooner);
}

#[test]
fn a_ship_that_is_headed_through_a_pile_keeps_its_soonest_threat() {
    for seed in 0..8 {
        let (mut game, mut rng) = (Game::new(9.0), Rng::with_seed(seed));
        pile(&mut game, 20_000, 1.0, Threats::default());
        let heading = Vec2::from_angle(rng.f32() * core::f32::consts::TAU);
        let on_course = |distance: f32| vec2(9000.0, 0.0) - heading * distance;
        let ship = Body::new(on_course(80.0), heading * 10.0, 1.0);
        let ship = game.spawn((bundle(ship), Threats::default()));
        game.run(2);
        assert!(game.get::<Threats>(ship).len() >= 8);
        let ahead = game.spawn(rock(on_course(40.0).x, on_course(40.0).y));
        game.run(1);
        assert_eq!(game.get::<Threats>(ship).soonest().unwrap().other, ahead);
    }
}

#[test]
fn a_reader_misses_no_message_while_their_memory_is_given_back() {
    #[derive(Resource, Default)]
    struct Read(usize);

    let mut game = Game::new(9.0);
    let count = |mut hits: MessageReader<PredictedCollision>, mut read: ResMut<Read>| {
        read.0 += hits.read().count();
    };
    game.0.init_resource::<Read>().add_systems(First, count);
    let bodies = pile(&mut game, 200, 1.0, ());
    game.run(3);
    (bodies[3..].iter()).for_each(|&body| assert!(game.world().despawn(body)));
    game.run(21);
    assert_eq!(game.world().resource::<Read>().0, 3 * 19_900 + 20 * 3);
}

#[test]
fn beside_a_pile_a_craft_of_many_bodies_lists_more_than_the_first_rock() {
    let mut game = Game::new(9.0);
    pile(&mut game, 20_000, 1.0, Threats::default());
    let craft = game.spawn((
        at(0.0, 0.0),
        Velocity2d(vec2(10.0, 0.0)),
        Threats::default(),
    ));
    (0..9).for_each(|part| _ = game.spawn((rock(0.0, 0.1 * part as f32), ChildOf(craft))));
    let rocks = [20.0, 40.0].map(|x| game.spawn(rock(x, 0.0)));
    game.run(1);
    let listed = game.get::<Threats>(craft).iter().map(|threat| threat.other);
    assert_eq!(listed.collect::<Vec<_>>(), rocks);
}

#[test]
fn a_pile_is_cut_off_long_before_the_limit_unless_that_is_raised() {
    let mut game = Game::new(5.0);
    (0..500).for_each(|_| _ = game.spawn(bundle(unit([0.0; 2], [0.0; 2]))));
    assert_eq!(
        (game.tick().len(), game.predictions().is_truncated()),
        (10_000, true)
    );
    logs::assert_one_warning_with(&["66000 predictions", "max_predictions"]);
    game.settings().max_predictions += 1;
    assert_eq!(
        (game.tick().len(), game.predictions().is_truncated()),
        (500 * 499 / 2, false)
    );
}

#[test]
fn a_list_that_lacks_threats_says_so() {
    let mut game = Game::new(5.0);
    let watcher =
        |x: f32, y: f32, speed: f32| (bundle(unit([x, y], [speed, 0.0])), Threats::default());
    let (busy, calm) = (
        game.spawn(watcher(0.0, 0.0, 100.0)),
        game.spawn(watcher(0.0, 50.0, 100.0)),
    );
    (1..=100).for_each(|x| _ = game.spawn(rock(4.0 * x as f32, 0.0)));
    game.spawn(rock(40.0, 50.0));
    let pile: Vec<_> = (0..3000)
        .map(|_| game.spawn(watcher(0.0, 9000.0, 0.0)))
        .collect();
    game.run(1);
    assert!(game.predictions().is_truncated());
    for (entity, all) in [(busy, 100), (calm, 1), (pile[0], 2999), (pile[2999], 2999)] {
        let threats = game.get::<Threats>(entity);
        assert_eq!(
            threats.is_truncated(),
            threats.len() < all,
            "{} of {all}",
            threats.len()
        );
    }
}
