//! How results are published.

use bevy_ecs::schedule::{LogLevel, ScheduleBuildSettings};

use crate::support::*;

#[test]
fn each_body_sees_its_own_collisions_soonest_first() {
    let mut game = Game::new(10.0);
    let far = game.spawn(rock(9.0, 0.0));
    let ship = game.spawn(bundle(unit([0.0, 0.0], [1.0, 0.0])));
    let [near, bystander] = [(4.0, 0.0), (4.0, 9.0)].map(|(x, y)| game.spawn(rock(x, y)));
    let hits = game.tick();

    let seen = |entity| -> Vec<_> {
        game.predictions()
            .involving(entity)
            .map(|hit| (hit.a, hit.b, hit.impact.normal))
            .collect()
    };
    assert_eq!(seen(ship), [(ship, near, Vec2::X), (ship, far, Vec2::X)]);
    assert_eq!(seen(far), [(far, ship, -Vec2::X)]);
    assert_eq!(seen(bystander), []);
    assert_eq!(
        (hits[0].other(near), hits[0].other(far)),
        (Some(ship), None)
    );

    game.world().despawn(near);
    game.tick();
    assert_eq!(
        game.predictions()
            .involving(ship)
            .map(|hit| hit.b)
            .collect::<Vec<_>>(),
        [far]
    );
}

#[test]
fn diagnostics_count_bodies_and_collisions() {
    let mut game = Game::new(10.0);
    game.spawn(bundle(unit([0.0, 0.0], [1.0, 0.0])));
    game.spawn(rock(4.0, 0.0));
    game.spawn(rock(4.0, 9.0));
    game.run(2);
    let store = game.world().resource::<bevy_diagnostic::DiagnosticsStore>();
    let value = |path| store.get(&path).unwrap().value().unwrap();
    assert_eq!(
        [
            PredictionDiagnostics::BODY_COUNT,
            PredictionDiagnostics::COLLISION_COUNT
        ]
        .map(value),
        [3.0, 1.0]
    );
    assert!(value(PredictionDiagnostics::TICK_TIME) > 0.0);
}

#[test]
fn overlaps_are_told_from_collisions_to_come() {
    let mut game = Game::new(10.0);
    game.spawn(bundle(unit([0.0, 0.0], [1.0, 0.0])));
    for x in [4.0, 2.0, -1.0] {
        game.spawn(rock(x, 0.0));
    }
    let hits = game.tick();
    assert_eq!(
        (game.predictions().overlaps(), game.predictions().upcoming()),
        hits.split_at(2)
    );
}

#[test]
fn nothing_is_moved() {
    let mut game = Game::new(10.0);
    let ship = game.spawn(bundle(unit([1.0, 2.0], [3.0, 4.0])));
    game.tick();
    assert_eq!(game.world().get(ship), Some(&at(1.0, 2.0)));
}

#[test]
fn it_runs_in_any_schedule_with_no_other_plugin_and_no_ambiguity() {
    let mut app = App::new();
    app.add_plugins(CollisionPredictPlugin::new(Update))
        .edit_schedule(Update, |schedule| {
            let strict = ScheduleBuildSettings {
                ambiguity_detection: LogLevel::Error,
                ..Default::default()
            };
            schedule.set_build_settings(strict);
        });
    app.world_mut().spawn(bundle(unit([0.0, 0.0], [1.0, 0.0])));
    app.world_mut().spawn(rock(4.0, 0.0));
    app.update();
    assert_eq!(
        app.world().resource::<Predictions>().collisions()[0]
            .impact
            .time,
        2.0
    );
}

#[test]
fn reaching_the_limit_is_not_passing_it() {
    let mut game = Game::new(5.0);
    for _ in 0..5 {
        game.spawn(bundle(unit([0.0, 0.0], [0.0, 0.0])));
    }
    for (limit, truncated) in [(10, false), (9, true), (0, true), (usize::MAX, false)] {
        game.settings().max_predictions = limit;
        assert_eq!(
            (game.tick().len(), game.predictions().is_truncated()),
            (limit.min(10), truncated)
        );
    }
}

#[test]
fn a_huge_pile_is_cut_short_with_one_warning() {
    let mut game = Game::new(5.0);
    game.settings().max_predictions = 10_000;
    for _ in 0..100_000 {
        game.spawn(bundle(unit([0.0, 0.0], [0.0, 0.0])));
    }
    for _ in 0..4 {
        assert_eq!(
            (game.tick().len(), game.predictions().is_truncated()),
            (10_000, true)
        );
    }
    logs::assert_one_warning_with(&["10000", "max_predictions"]);
}
