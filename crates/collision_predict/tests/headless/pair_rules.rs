//! Tests the rules that exclude a collision: after an expiry, between a shot and its shooter, and behind a wall.

use crate::support::scenes::{between, in_cube};
use crate::support::*;

fn shot(x: f32, speed: f32) -> impl Bundle {
    (bundle(unit([x, 0.0], [speed, 0.0])), StopsAtImpact)
}

fn pairs(game: &mut Game) -> Vec<[Entity; 2]> {
    game.tick().iter().map(|hit| [hit.a, hit.b]).collect()
}

fn what_if(game: &mut Game, craft: Entity, velocity: Vec2) -> Vec<Entity> {
    let hits = game
        .ask(|forecast| forecast.what_if(craft, velocity))
        .unwrap();
    hits.iter().map(|hit| hit.other).collect()
}

#[test]
fn a_shot_that_hits_a_wall_is_no_threat_behind_it() {
    let mut game = Game::new(5.0);
    let (shot, wall) = (game.spawn(shot(0.0, 10.0)), game.spawn(rock(12.0, 0.0)));
    let ship = game.spawn((bundle(unit([32.0, 0.0], [0.0, 0.0])), Threats::default()));
    assert_eq!(pairs(&mut game), [[shot, wall]]);
    assert!(game.get::<Threats>(ship).is_empty());
    assert_eq!(what_if(&mut game, ship, Vec2::ZERO), []);
    assert_eq!(what_if(&mut game, shot, Vec2::X * 20.0), [wall]);
    assert_eq!(
        game.ask(|forecast| forecast.dodge(ship, Vec2::ZERO, DodgeLimits::new(5.0))),
        Ok(Vec2::ZERO)
    );
    assert_near(
        game.ask::<Vec2, _>(|forecast| forecast.between(shot, ship))
            .unwrap()
            .clearance,
        20.0,
    );

    game.insert(wall, StopsNothing);
    assert_eq!(pairs(&mut game), [[shot, wall], [shot, ship]]);
    game.world().despawn(wall);
    assert_eq!(pairs(&mut game), [[shot, ship]]);
    assert_eq!(game.get::<Threats>(ship).len(), 1);
}

#[test]
fn a_stop_is_sought_beyond_the_shots_own_horizon() {
    let mut game = Game::new(0.5);
    let shot = game.spawn(shot(0.0, 10.0));
    let wall = game.spawn(rock(12.0, 0.0));
    game.spawn((rock(32.0, 0.0), LookAhead(5.0)));
    let tried = |game: &mut Game| {
        game.ask(|forecast| forecast.what_if(shot, Vec2::X * 10.0))
            .unwrap()
            .len()
    };
    assert_eq!((game.times(), tried(&mut game)), (vec![], 0));
    game.world().despawn(wall);
    assert_eq!((game.times(), tried(&mut game)), (vec![3.0], 1));
}

#[test]
fn an_impact_that_is_dropped_stops_nothing() {
    let mut game = Game::new(10.0);
    let (first, wall) = (
        game.spawn(shot(0.0, 10.0)),
        game.spawn((rock(12.0, 0.0), PredictionLayers::new(1, 1))),
    );
    let second = game.spawn((shot(62.0, -10.0), PredictionLayers::new(2, 3)));
    game.insert(first, PredictionLayers::new(1, 3));
    let target = game.spawn((rock(-10.0, 0.0), PredictionLayers::new(1, 2)));
    assert_eq!(pairs(&mut game), [[first, wall], [second, target]]);
}

#[test]
fn impacts_at_the_instant_of_the_stop_are_kept_and_parting_stops_nothing() {
    let mut game = Game::new(5.0);
    game.spawn(shot(0.0, 10.0));
    for (x, y) in [(-1.0, 0.0), (20.0, 1.0), (20.0, -1.0), (30.0, 0.0)] {
        game.spawn(rock(x, y));
    }
    let times = game.times();
    assert_eq!((times.len(), times[0], times[1]), (3, 0.0, times[2]));
}

#[test]
fn a_whole_craft_stops_when_any_of_its_bodies_hits_even_on_a_curve() {
    let mut game = Game::new(9.0);
    let craft = game.spawn((
        at(0.0, 0.0),
        Acceleration2d(Vec2::X * 4.0),
        StopsAtImpact,
        NearMissMargin(5.0),
    ));
    let [left, _] = [5.0, -5.0].map(|y| game.spawn((rock(0.0, y), ChildOf(craft))));
    let wall = game.spawn(rock(10.0, 5.0));
    game.spawn(rock(20.0, -5.0));
    game.spawn(rock(30.0, -8.0));
    assert_eq!(pairs(&mut game), [[left, wall]]);
    assert_eq!(game.predictions().near_misses(), []);
}

#[test]
fn nothing_is_predicted_after_the_sooner_expiry() {
    let mut game = Game::new(5.0);
    let shot = game.spawn((bundle(unit([0.0, 0.0], [10.0, 0.0])), ExpiresIn(3.0)));
    let ship = game.spawn((bundle(unit([32.0, 0.0], [0.0, 0.0])), Threats::default()));
    assert_eq!(game.times(), [3.0]);
    game.insert(ship, ExpiresIn(2.9));
    assert_eq!(game.times(), []);
    game.insert(ship, ExpiresIn::default());
    game.insert(shot, (ExpiresIn(2.9), LinearDrag(1e-6)));
    assert_eq!(game.times(), []);
    assert!(game.get::<Threats>(ship).is_empty());
    assert_eq!(what_if(&mut game, ship, Vec2::ZERO), []);
    assert_eq!(what_if(&mut game, ship, Vec2::NEG_X), [shot]);
}

#[test]
fn a_shot_ignores_all_of_its_shooter_and_nothing_else() {
    let mut game = Game::new(5.0);
    let shooter = game.spawn((at(0.0, 0.0), Velocity2d::default(), Threats::default()));
    let [_, gun] = [5.0, 0.0].map(|x| game.spawn((rock(x, 0.0), ChildOf(shooter))));
    let fort = game.spawn(at(20.0, 0.0));
    let tower = game.spawn((rock(0.0, 0.0), ChildOf(fort)));
    let shot = game.spawn((bundle(unit([0.0, 0.0], [10.0, 0.0])), Ignores(gun)));
    assert_eq!(pairs(&mut game), [[tower, shot]]);
    assert!(game.get::<Threats>(shooter).is_empty());
    assert_eq!(what_if(&mut game, shooter, Vec2::Y), []);

    game.insert(shot, Ignores(fort));
    assert_eq!(game.tick().iter().filter(|hit| hit.a != tower).count(), 2);
    assert_eq!(game.predictions().collisions().len(), 2);
    game.world().despawn(fort);
    assert_eq!(game.tick().len(), 2);
}

/// The expected result comes from predicting the same scene without stops, and then applying the stops soonest first.
#[test]
fn stops_in_a_crowd_are_settled_soonest_first() {
    let (mut game, mut rng) = (Game::new(4.0), Rng::with_seed(15));
    let bodies: Vec<_> = (0..400)
        .map(|index| {
            let motion = [flights::Motion::Straight, flights::Motion::Thrust][index % 2];
            let craft = flights::Craft {
                radius: Some(4.0),
                ..flights::Craft::any::<Vec2>(&mut rng, motion, 300.0)
            };
            craft.spawn::<Vec2>(&mut game)[0]
        })
        .collect();
    let mut expected = game.tick();
    let stoppers: Vec<_> = bodies.iter().copied().filter(|_| rng.u8(..3) > 0).collect();
    let (all, mut stopped) = (expected.len(), Vec::<(Entity, f32)>::new());
    expected.retain(|hit| {
        let is_kept = !stopped
            .iter()
            .any(|&(body, time)| [hit.a, hit.b].contains(&body) && time < hit.impact.time);
        let stops = [hit.a, hit.b]
            .into_iter()
            .filter(|body| is_kept && hit.impact.closing_speed > 0.0 && stoppers.contains(body));
        stopped.extend(stops.map(|body| (body, hit.impact.time)));
        is_kept
    });
    assert!(
        expected.len() > 100 && expected.len() < all / 2,
        "{} of {all}",
        expected.len()
    );
    stoppers
        .iter()
        .for_each(|&body| game.insert(body, StopsAtImpact));
    assert_eq!(game.tick(), expected);

    // A question to `Forecast` looks for the stops one at a time, and must find the same ones.
    for &body in bodies.iter().step_by(5) {
        let hits = game
            .ask::<Vec2, _>(|forecast| forecast.hits(&forecast.probe(body)?))
            .unwrap();
        let first = game.predictions().involving(body).next().map(|hit| hit.b);
        assert_eq!(hits.first().map(|hit| hit.other), first);
    }
}

#[test]
fn a_body_that_ignores_no_one_is_seen_by_a_cast() {
    let mut game = Game::new(5.0);
    game.spawn((rock(12.0, 0.0), Ignores(Entity::PLACEHOLDER)));
    game.run(1);
    let hits = game.ask(|forecast| forecast.hits(&Probe::new(unit([0.0, 0.0], [10.0, 0.0]), 5.0)));
    assert_eq!(hits.unwrap().len(), 1);
}

#[test]
fn what_if_drops_only_what_the_messages_drop_after_a_stop() {
    let times = |game: &mut Game, ship: Entity, velocity: Vec2| {
        let told = game.times();
        let asked = game.ask::<Vec2, _>(|forecast| forecast.what_if(ship, velocity).unwrap());
        assert_eq!(
            asked.iter().map(|hit| hit.impact.time).collect::<Vec<_>>(),
            told
        );
        told
    };

    // Two shots come at a ship from opposite sides.
    let mut game = Game::new(10.0);
    let ship = game.spawn(bundle(unit([0.0, 0.0], [0.0, 0.0])));
    let layers = PredictionLayers::new(2, 1);
    game.spawn((
        bundle(unit([-12.0, 0.0], [10.0, 0.0])),
        StopsAtImpact,
        layers,
    ));
    game.spawn((
        bundle(unit([22.0, 0.0], [-10.0, 0.0])),
        StopsAtImpact,
        layers,
    ));
    assert_eq!(times(&mut game, ship, Vec2::ZERO), [1.0, 2.0]);

    // One part of a ship stops at the first rock on its way, and the rest flies on.
    let mut game = Game::new(10.0);
    let ship = game.spawn(bundle(unit([0.0, 0.0], [10.0, 0.0])));
    game.spawn((rock(0.0, 5.0), StopsAtImpact, ChildOf(ship)));
    for (x, y) in [(12.0, 5.0), (22.0, 5.0), (32.0, 0.0)] {
        game.spawn(rock(x, y));
    }
    assert_eq!(times(&mut game, ship, Vec2::X * 10.0), [1.0, 3.0]);
}

/// A ball that only expires is tested in a batch. One that also has another rule goes to the general solver.
#[test]
fn a_crowd_that_only_expires_has_the_results_of_the_general_solver() {
    for seed in 0..4 {
        let [batched, general] = [false, true].map(|has_rule| {
            let (mut game, rng) = (Game::with_mover(5.0), &mut fastrand::Rng::with_seed(seed));
            let mut spawn = |index: usize| {
                let body = Body::new(in_cube::<Vec2>(rng, 300.0), in_cube(rng, 40.0), 3.0);
                let entity = game.spawn((bundle(body), ExpiresIn(between(rng, 0.0, 6.0))));
                match index % 5 {
                    0 => game.insert(entity, (NearMissMargin(4.0), Threats::default())),
                    1 => _ = game.world().entity_mut(entity).remove::<ExpiresIn>(),
                    _ => {}
                }
                if has_rule {
                    game.insert(entity, LinearDrag(0.0));
                }
                entity
            };
            let watcher = spawn(0);
            (1..300).for_each(|index| _ = spawn(index));
            let ticks = (0..20).map(|tick| {
                let hits = game.tick();
                if tick % 3 == 0 {
                    PredictionSnapshot::take(game.world()).restore(game.world());
                }
                let asked = game.ask(|forecast| forecast.what_if(watcher, Vec2::X * 30.0));
                let threats: Vec<_> = game
                    .get::<Threats>(watcher)
                    .iter()
                    .map(|it| it.time)
                    .collect();
                assert!(hits.len() > 10);
                (
                    hits,
                    game.predictions().near_misses().to_vec(),
                    asked,
                    threats,
                )
            });
            ticks.collect::<Vec<_>>()
        });
        assert_eq!(batched, general, "seed {seed}");
    }
}
