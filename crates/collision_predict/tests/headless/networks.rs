//! `PredictionKey` makes two apps agree, and a snapshot makes an app agree with itself when it replays ticks.

use bevy_ecs::entity::{EntityHashMap, MapEntities};

use crate::support::*;

/// Every result and event that a game receives, with keys in place of entities. `Debug` prints floats exactly.
#[derive(Resource, Default)]
struct Log(Vec<String>);

fn keys(world: &World, entities: [Entity; 2]) -> [Option<u64>; 2] {
    entities.map(|entity| Some(world.get::<PredictionKey>(entity)?.0))
}

fn log<E: Event>(game: &mut Game, describe: fn(&E) -> ([Entity; 2], String)) {
    game.0
        .add_observer(move |event: On<E>, mut commands: Commands| {
            let (entities, text) = describe(&event);
            commands.queue(move |world: &mut World| {
                let line = format!("{text} {:?}", keys(world, entities));
                world.resource_mut::<Log>().0.push(line);
            });
        });
}

/// A crowd on a grid, so that times tie and bodies overlap. `shuffle` seeds the order of spawning. If `has_curves` is true, some
/// of the bodies are on curves.
fn crowd(shuffle: u64, has_curves: bool) -> Game {
    let mut game = Game::new(1.0);
    game.start_moving();
    game.0.init_resource::<Log>();
    log(&mut game, |it: &ThreatStarted| {
        (
            [it.entity, it.other],
            format!("start {:?}", it.threat.point()),
        )
    });
    log(&mut game, |it: &ThreatEnded| {
        ([it.entity, it.other], format!("end {:?}", it.reason))
    });
    log(&mut game, |it: &NearMissPassed| {
        ([it.entity, it.other], format!("pass {:?}", it.clearance))
    });

    let mut order: Vec<u64> = (0..300).collect();
    let mut rng = Rng::with_seed(shuffle);
    rng.shuffle(&mut order);
    for key in order {
        (0..rng.u8(..3)).for_each(|_| _ = game.spawn(()));
        let mut rng = Rng::with_seed(key);
        let mut any =
            |range: i32, step: f32| [(); 2].map(|()| rng.i32(-range..=range) as f32 * step);
        let body = game.spawn((bundle(unit(any(40, 1.5), any(2, 16.0))), PredictionKey(key)));
        if key % 4 == 0 {
            game.insert(
                body,
                (Threats::default().with_hold(0.1), NearMissMargin(2.0)),
            );
        }
        match key % 21 {
            _ if !has_curves => {}
            0 => game.insert(body, (Attracted, Attractor::new(900.0, 9.0))),
            1..4 => game.insert(body, Attracted),
            4..7 => game.insert(body, (Acceleration2d(any(2, 8.0).into()), StopsAtImpact)),
            7 => game.insert(body, (LinearDrag(0.5), ExpiresIn(0.5))),
            _ => {}
        }
    }
    game
}

fn by_key(game: &mut Game) -> Vec<(PredictionKey, Entity)> {
    let mut query = game.world().query::<(&PredictionKey, Entity)>();
    let mut bodies: Vec<_> = query
        .iter(game.0.world())
        .map(|(&key, entity)| (key, entity))
        .collect();
    bodies.sort();
    bodies
}

/// Logs the results as they stand, lets some bodies dodge, and runs a tick.
fn play(game: &mut Game, ticks: usize) -> Vec<String> {
    for _ in 0..ticks {
        let (bodies, mut lines) = (by_key(game), Vec::new());
        for &(_, ship) in bodies.iter().step_by(20) {
            let limits = DodgeLimits::new(40.0).with_margin(0.5);
            let safe = game.ask(|forecast| forecast.dodge(ship, vec2(16.0, 0.0), limits));
            let hits = game.ask(|forecast| forecast.what_if(ship, vec2(0.0, 32.0)));
            let world = game.0.world();
            let hits = hits.into_iter().flatten();
            lines.extend(
                hits.map(|hit| format!("if {:?} {:?}", keys(world, [ship, hit.other]), hit.impact)),
            );
            if let Ok(safe) = safe {
                lines.push(format!("dodge {safe:?}"));
                game.insert(ship, Velocity2d(safe));
            }
        }
        let (world, predictions) = (game.0.world(), game.predictions());
        for PredictedCollision {
            a,
            b,
            impact,
            approach,
            ..
        } in predictions.collisions()
        {
            lines.push(format!(
                "hit {:?} {impact:?} {approach:?}",
                keys(world, [*a, *b])
            ));
        }
        for &(_, ship) in bodies.iter().step_by(4) {
            for threat in game.get::<Threats>(ship) {
                lines.push(format!(
                    "threat {:?} {:?}",
                    keys(world, [ship, threat.other]),
                    threat.time
                ));
            }
        }
        for miss in predictions.near_misses() {
            lines.push(format!(
                "miss {:?} {:?}",
                keys(world, [miss.a, miss.b]),
                miss.approach
            ));
        }
        game.world().resource_mut::<Log>().0.extend(lines);
        game.run(1);
    }
    core::mem::take(&mut game.world().resource_mut::<Log>().0)
}

#[track_caller]
fn assert_same_log(log: &[String], expected: &[String]) {
    for kind in [
        "hit", "miss", "threat", "start", "end", "pass", "if", "dodge",
    ] {
        assert!(
            expected.iter().any(|line| line.starts_with(kind)),
            "no {kind}"
        );
    }
    log.iter()
        .zip(expected)
        .for_each(|(line, expected)| assert_eq!(line, expected));
    assert_eq!(log.len(), expected.len());
}

#[test]
fn apps_that_spawn_in_any_order_agree_bit_for_bit() {
    for has_curves in [false, true] {
        let expected = play(&mut crowd(0, has_curves), 80);
        for shuffle in 1..4 {
            assert_same_log(&play(&mut crowd(shuffle, has_curves), 80), &expected);
        }
    }
}

#[test]
fn a_restored_game_plays_the_same_again_even_with_its_entities_spawned_anew() {
    let cases = [(1, false), (8, true), (30, false), (45, true)];
    for (has_curves, (saved_at, respawns)) in [false, true]
        .into_iter()
        .flat_map(|has| cases.map(|case| (has, case)))
    {
        let mut game = crowd(saved_at as u64, has_curves);
        play(&mut game, saved_at);
        let mut snapshot = PredictionSnapshot::take(game.world());
        let saved: Vec<_> = by_key(&mut game)
            .into_iter()
            .map(|(_, body)| {
                (
                    body,
                    *game.get::<Transform>(body),
                    *game.get::<Velocity2d>(body),
                )
            })
            .collect();
        let expected = play(&mut game, 25);

        let mut map = EntityHashMap::default();
        for (mut body, transform, velocity) in saved {
            if respawns {
                let new = game.world().entity_mut(body).clone_and_spawn();
                game.world().despawn(body);
                map.insert(core::mem::replace(&mut body, new), new);
            }
            game.insert(body, (transform, velocity));
        }
        snapshot.map_entities(&mut map);
        snapshot.restore(game.world());
        assert_same_log(&play(&mut game, 25), &expected);
    }
}

#[test]
fn a_snapshot_holds_estimated_velocities() {
    let mut game = Game::new(1.0);
    let body = game.spawn((rock(0.0, 0.0), EstimateVelocity::per_tick()));
    game.run(2);
    let snapshot = PredictionSnapshot::take(game.world());
    game.insert(body, at(50.0, 0.0));
    game.run(2);
    snapshot.restore(game.world());
    game.insert(body, at(1.0, 0.0));
    game.run(1);
    assert_eq!(game.get::<Velocity2d>(body).0, vec2(64.0, 0.0));
}

#[test]
fn keyed_bodies_come_first_and_a_duplicate_warns_once() {
    let mut game = Game::new(9.0);
    let unkeyed = game.spawn(bundle(unit([10.0, 0.0], [-2.0, 0.0])));
    let keyed = game.spawn((rock(0.0, 0.0), PredictionKey(u64::MAX)));
    assert_eq!(
        game.tick().iter().map(|hit| [hit.a, hit.b]).next(),
        Some([keyed, unkeyed])
    );
    game.insert(unkeyed, PredictionKey(u64::MAX));
    game.run(9);
    logs::assert_one_warning_with(&["PredictionKey"]);
}

#[test]
fn threats_are_mapped_and_loaded_predictions_are_cleared() {
    let mut game = Game::new(9.0);
    let [a, b, c, d] = [(); 4].map(|()| game.spawn(()));
    let mut threats = Threats::new([Threat::new(a, b, 1.0, -1.0, 2.0)]);
    Component::map_entities(&mut threats, &mut EntityHashMap::from([(a, c), (b, d)]));
    assert_eq!(threats, Threats::new([Threat::new(c, d, 1.0, -1.0, 2.0)]));

    let impact = Impact::new(1.0, 2.0, Vec2::ZERO, Vec2::X, 1.0);
    let hit = PredictedCollision::new(a, b, impact, Approach::new(1.5, 0.0, -2.0));
    game.0.insert_resource(Predictions::new([hit]));
    assert_eq!(game.tick(), []);
}

#[test]
fn an_unkeyed_craft_goes_by_the_keys_of_its_bodies() {
    for keys in [[1, 2], [2, 1]] {
        let mut game = Game::new(9.0);
        game.start_moving();
        game.record::<NearMissPassed>();
        game.spawn(bundle(unit([-10.5, 0.0], [64.0, 0.0])));
        let mut crafts = keys.map(|key| {
            let craft = game.spawn((at(0.0, 0.0), Velocity2d(Vec2::ZERO), NearMissMargin(2.0)));
            game.spawn((
                rock(0.0, 6.0 * key as f32 - 9.0),
                PredictionKey(key),
                ChildOf(craft),
            ));
            (key, craft)
        });
        crafts.sort();
        game.run(20);
        let passed: Vec<_> = game
            .take::<NearMissPassed>()
            .iter()
            .map(|pass| pass.entity)
            .collect();
        assert_eq!(passed, crafts.map(|(_, craft)| craft));
    }
}

#[test]
fn after_a_restore_each_reader_gets_the_messages_that_it_got_before() {
    let mut game = Game::new(9.0);
    game.start_moving();
    let reader = |name: &'static str| {
        move |mut hits: MessageReader<PredictedCollision>, mut log: ResMut<Log>| {
            let lines = hits.read().map(|hit| format!("{name} {}", hit.impact.time));
            log.0.extend(lines);
        }
    };
    game.0
        .init_resource::<Log>()
        .add_systems(FixedFirst, reader("before"))
        .add_systems(Update, reader("after"));
    let ship = game.spawn(bundle(unit([0.0; 2], [8.0, 0.0])));
    game.spawn(rock(42.0, 0.0));
    game.run(3);
    let snapshot = PredictionSnapshot::take(game.world());
    let place = *game.get::<Transform>(ship);
    let play = |game: &mut Game| {
        game.world().resource_mut::<Log>().0.clear();
        game.run(4);
        game.world().resource::<Log>().0.clone()
    };
    let expected = play(&mut game);
    game.insert(ship, place);
    snapshot.restore(game.world());
    assert_eq!((play(&mut game), 8), (expected.clone(), expected.len()));
}

#[test]
fn a_body_that_was_gone_by_the_snapshot_does_not_clash_with_the_heir_to_its_index() {
    let mut game = Game::new(9.0);
    let ship = game.spawn(bundle(unit([0.0; 2], [10.0, 0.0])));
    let gone = game.spawn(bundle(unit([42.0, 0.0], [0.0; 2])));
    game.run(1);
    let mut snapshot = PredictionSnapshot::take(game.world());
    let heir = Entity::from_index_and_generation(gone.index(), gone.generation().after_versions(1));
    snapshot.map_entities(&mut EntityHashMap::from([(ship, heir)]));
    snapshot.restore(game.world());
    let hits = game.ask(|forecast| forecast.what_if(heir, vec2(20.0, 0.0)));
    let hits: Vec<_> = hits.unwrap().iter().map(|hit| hit.other).collect();
    assert_eq!(hits, [gone]);
}

#[test]
fn a_new_shot_passes_again_after_a_restore_when_bodies_outrun_their_velocities() {
    let mut game = Game::new(1.0);
    game.start_moving();
    game.start_moving();
    game.record::<NearMissPassed>();
    game.spawn((bundle(unit([0.0; 2], [0.0; 2])), NearMissMargin(5.0)));
    let mover = game.spawn(bundle(unit([0.0, 90.0], [64.0, 0.0])));
    game.run(4);
    let snapshot = PredictionSnapshot::take(game.world());
    let place = *game.get::<Transform>(mover);
    for _ in 0..2 {
        let shot = game.spawn(bundle(unit([-5.0, 4.0], [640.0, 0.0])));
        game.run(2);
        assert_eq!(game.take::<NearMissPassed>().len(), 1);
        game.world().despawn(shot);
        game.insert(mover, place);
        snapshot.restore(game.world());
    }
}
