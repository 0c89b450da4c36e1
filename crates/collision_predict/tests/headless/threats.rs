//! Threat lists, and the starts and ends of threats.

use std::collections::HashSet;

use ThreatEndReason::{Cleared, Gone};

use crate::support::{chaos::Chaos, scenes::*, *};

/// A ship at the origin, flying along x at 10, whose events are recorded.
fn with_ship(hold: f32) -> (Game, Entity) {
    let mut game = Game::new(20.0);
    game.record::<ThreatStarted>();
    game.record::<ThreatEnded>();
    let ship = game.spawn((
        bundle(unit([0.0, 0.0], [10.0, 0.0])),
        Threats::default().with_hold(hold),
    ));
    (game, ship)
}

fn listed(game: &mut Game, entity: Entity) -> Vec<(Entity, Entity, f32)> {
    let threats = game.world().get::<Threats>(entity).unwrap();
    threats
        .iter()
        .map(|threat| (threat.other, threat.own, threat.time))
        .collect()
}

fn reasons(game: &mut Game) -> Vec<ThreatEndReason> {
    game.take::<ThreatEnded>()
        .iter()
        .map(|end| end.reason)
        .collect()
}

#[test]
fn a_hold_stops_an_alarm_from_flickering() {
    for (hold, starts, ends) in [(0.25, 1, 0), (0.0, 20, 20)] {
        let (mut game, _) = with_ship(hold);
        let target = game.spawn(rock(100.0, 0.0));
        for tick in 0..40 {
            game.insert(target, at(100.0, [1.99, 2.01][tick % 2]));
            game.tick();
        }
        assert_eq!(
            (game.take::<ThreatStarted>().len(), reasons(&mut game).len()),
            (starts, ends)
        );
    }
}

#[test]
fn a_hold_delays_the_end_but_not_the_list() {
    let (mut game, ship) = with_ship(0.25);
    let target = game.spawn(rock(100.0, 0.0));
    game.tick();
    game.insert(target, at(100.0, 50.0));
    game.run(15);
    assert_eq!(
        (listed(&mut game, ship), reasons(&mut game)),
        (vec![], vec![])
    );
    game.tick();
    assert_eq!(reasons(&mut game), [Cleared]);
}

#[test]
fn whatever_removes_either_side_ends_the_threat_once_as_gone() {
    let removals: [fn(EntityWorldMut); 4] = [
        |entity| entity.despawn(),
        |mut entity| _ = entity.insert(Disabled),
        |mut entity| _ = entity.remove::<BoundingCircle2d>(),
        |mut entity| _ = entity.insert(at(f32::NAN, 0.0)),
    ];
    for (remove, side) in removals
        .into_iter()
        .flat_map(|remove| [(remove, 0), (remove, 1)])
    {
        let (mut game, ship) = with_ship(10.0);
        let target = game.spawn(rock(100.0, 0.0));
        game.tick();
        remove(game.world().entity_mut([ship, target][side]));
        game.run(3);
        assert_eq!(game.take::<ThreatStarted>().len(), 1);
        assert_eq!(
            game.take::<ThreatEnded>(),
            [ThreatEnded::new(ship, target, Gone)]
        );
        assert!(
            game.world()
                .get::<Threats>(ship)
                .is_none_or(Threats::is_empty)
        );
    }
}

#[test]
fn replacing_the_component_keeps_the_threat_and_removing_it_ends_it() {
    let (mut game, ship) = with_ship(0.0);
    game.spawn(rock(100.0, 0.0));
    game.tick();
    game.insert(ship, Threats::default().with_hold(1.0));
    game.tick();
    assert_eq!(
        (game.take::<ThreatStarted>().len(), reasons(&mut game)),
        (1, vec![])
    );
    game.world().entity_mut(ship).remove::<Threats>();
    game.run(2);
    assert_eq!(reasons(&mut game), [Gone]);
}

#[test]
fn the_most_urgent_comes_first_not_the_oldest() {
    let (mut game, ship) = with_ship(0.0);
    game.insert(ship, Velocity2d::default());
    game.spawn(bundle(unit([20.0, 0.0], [0.0, 10.0])));
    let slow = game.spawn(bundle(unit([0.0, 12.0], [0.0, -1.0])));
    game.tick();
    let fast = game.spawn(bundle(unit([100.0, 0.0], [-50.0, 0.0])));
    game.tick();
    assert_eq!(
        listed(&mut game, ship),
        [(fast, ship, 1.96), (slow, ship, 10.0)]
    );
    assert_eq!(
        game.world().get::<Threats>(ship).unwrap().soonest(),
        Some(&Threat::new(fast, ship, 1.96, -2.0, 50.0).with_contact(Vec3::X, Vec3::X))
    );
}

#[test]
fn a_list_keeps_to_its_own_horizon() {
    let (mut game, ship) = with_ship(0.0);
    let other = game.spawn((bundle(unit([32.0, 0.0], [0.0, 0.0])), Threats::default()));
    for (look_ahead, count) in [(3_f32.next_down(), 0), (3.0, 1)] {
        game.insert(ship, LookAhead(look_ahead));
        game.tick();
        assert_eq!(
            [ship, other].map(|entity| listed(&mut game, entity).len()),
            [count, 1]
        );
    }
}

#[test]
fn a_craft_covers_all_its_circles_and_lists_each_body_once() {
    let (mut game, craft) = with_ship(0.0);
    game.world().entity_mut(craft).remove::<BoundingCircle2d>();
    let tail = game.spawn((rock(0.0, 0.0), ChildOf(craft), Threats::default()));
    let nose = game.spawn((rock(10.0, 0.0), ChildOf(craft)));
    let target = game.spawn(rock(32.0, 0.0));
    game.tick();
    assert_eq!(listed(&mut game, craft), [(target, nose, 2.0)]);
    assert_eq!(listed(&mut game, tail), [(target, tail, 3.0)]);
    game.world().despawn(nose);
    game.tick();
    assert_eq!(
        (game.take::<ThreatStarted>().len(), reasons(&mut game)),
        (2, vec![])
    );
}

#[test]
fn a_truncated_tick_clears_nothing() {
    let (mut game, _) = with_ship(0.0);
    let target = game.spawn(rock(100.0, 0.0));
    game.tick();
    game.settings().max_predictions = 0;
    game.run(3);
    assert_eq!(reasons(&mut game), []);
    game.insert(target, at(100.0, 50.0));
    game.tick();
    assert_eq!(reasons(&mut game), [Cleared]);
}

#[test]
fn a_bad_hold_warns_once_and_counts_as_zero() {
    let (mut game, ship) = with_ship(f32::NAN);
    let target = game.spawn(rock(100.0, 0.0));
    game.tick();
    game.insert(target, at(100.0, 50.0));
    game.tick();
    assert_eq!(reasons(&mut game), [Cleared]);
    logs::assert_one_warning_with(&[&ship.to_string(), "hold"]);
}

fn check_pairing<V: Space>(seed: u64) {
    let (mut chaos, mut rng) = (Chaos::<V>::new(seed, 150, 1.0), Rng::with_seed(seed));
    chaos.game.record::<ThreatStarted>();
    chaos.game.record::<ThreatEnded>();
    let (mut open, mut starts) = (HashSet::new(), 0);
    for _ in 0..400 {
        chaos.step(5.0);
        let bodies: Vec<Resolved<V>> = chaos.resolved();
        let chosen = rng.choice(&bodies).unwrap();
        chaos.game.insert(
            chosen.craft.unwrap_or(chosen.entity),
            Threats::default().with_hold(rng.f32() * 0.2),
        );
        chaos.game.run(1);
        for end in chaos.game.take::<ThreatEnded>() {
            assert!(
                open.remove(&(end.entity, end.other)),
                "{end:?} had no start"
            );
        }
        for start in chaos.game.take::<ThreatStarted>() {
            assert!(
                open.insert((start.entity, start.other)),
                "{start:?} started twice"
            );
            starts += 1;
        }
        let world = chaos.game.world();
        for (entity, threats) in world.query::<(Entity, &Threats)>().iter(world) {
            assert!(
                threats
                    .iter()
                    .all(|threat| open.contains(&(entity, threat.other)))
            );
        }
    }
    chaos
        .resolved()
        .iter()
        .for_each(|body| _ = chaos.game.world().despawn(body.entity));
    chaos.game.run(1);
    assert_eq!(chaos.game.take::<ThreatEnded>().len(), open.len());
    assert!(starts > 100, "only {starts} starts");
}

#[test]
fn starts_and_ends_pair_up_whatever_happens() {
    (0..4).for_each(check_pairing::<Vec2>);
    (4..6).for_each(check_pairing::<Vec3>);
}
