//! Orbits that are kept while a ship looks hours ahead.

use crate::support::{scenes::*, *};

const STRENGTH: f32 = 3.986e14;

/// A craft on a circular orbit, which passes the x axis toward `across` after some `seconds`.
fn satellite(radius: f64, across: Vec3, seconds: f64, size: f32) -> impl Bundle {
    let rate = (f64::from(STRENGTH) / radius.powi(3)).sqrt();
    let ((sin, cos), [x, across]) = (
        (-seconds * rate).sin_cos(),
        [Vec3::X, across].map(Vec3::as_dvec3),
    );
    let [position, velocity] =
        [x * cos + across * sin, (across * cos - x * sin) * rate].map(|it| (it * radius).as_vec3());
    (bundle(Body::new(position, velocity, size)), Attracted)
}

/// A game with a planet, in which each tick takes some `seconds`.
fn game(seconds: f64, scope: PredictionScope) -> Game {
    let mut game = Game::with(5.0, |app| {
        app.add_plugins(MoveBodiesPlugin::default())
            .insert_resource(Time::<bevy_time::Fixed>::from_seconds(seconds));
        app.world_mut()
            .resource_mut::<Time<bevy_time::Virtual>>()
            .set_max_delta(Duration::MAX);
    });
    game.settings().scope = scope;
    game.spawn((
        Attractor::new(STRENGTH, 6.4e6),
        BoundingSphere3d::new(6.4e6),
    ));
    game
}

#[test]
fn an_alarm_twelve_hours_ahead_starts_once_and_comes_true() {
    let usual: fn(&mut Game) = |_| {};
    let wrapped: fn(&mut Game) = |game| {
        let settings = game
            .settings()
            .clone()
            .with_wrap(Vec3::splat(-3e7), Vec3::splat(3e7));
        *game.settings() = settings;
    };
    let endless: fn(&mut Game) = |game| {
        _ = game.spawn((
            at(5e7, 0.0),
            BoundingSphere3d::new(1.0),
            LookAhead(f32::INFINITY),
        ))
    };
    for (step, scope, set_up) in [
        (1.0 / 64.0, PredictionScope::All, usual),
        (1.0 / 64.0, PredictionScope::All, wrapped),
        (1.0 / 64.0, PredictionScope::Watched, endless),
        (15.625, PredictionScope::Watched, usual),
    ] {
        let mut game = game(step, scope);
        set_up(&mut game);
        game.record::<ThreatStarted>();

        let ship = game.spawn((
            satellite(7.0e6, Vec3::Y, 0.0, 10.0),
            LookAhead(45_000.0),
            Threats::default(),
        ));
        game.run(1);
        let path = game
            .ask(|it: &Forecast3d| it.path(&it.probe(ship).unwrap()))
            .unwrap();
        // The debris is flown backward from the hit. Rounding its state to `f32` moves it by up to its radius, twelve hours on.
        let (position, velocity) = (path.position_at(43_200.0), path.velocity_at(43_200.0));
        let back = Probe::new(
            Body::new(position, -velocity.cross(position.normalize()) * 1.01, 10.0),
            43_200.0,
        )
        .attracted();
        let back = game.ask(|it: &Forecast3d| it.path(&back)).unwrap();
        let start = 43_200.0;
        let debris = game.spawn((
            bundle(Body::new(
                back.position_at(start),
                -back.velocity_at(start),
                300.0,
            )),
            Attracted,
        ));
        let first = game.tick_in::<Vec3>()[0].impact.time;
        let ticks = if step > 1.0 {
            (first as f64 / step) as usize - 1
        } else {
            128
        };
        for tick in 1..=ticks {
            let hits = game.tick_in::<Vec3>();
            assert_eq!(hits.len(), 1, "tick {tick}");
            assert_within(
                hits[0].impact.time,
                first - (tick as f64 * step) as f32,
                0.02,
            );
        }
        let starts = game.take::<ThreatStarted>();
        assert_eq!((starts.len(), starts[0].threat.other), (1, debris));
    }
}

#[test]
fn kept_orbits_give_the_answers_of_fresh_ones_through_kicks_and_rollbacks() {
    let (mut game, rng) = (
        game(15.625, PredictionScope::Watched),
        &mut Rng::with_seed(1),
    );
    let ship = game.spawn((
        satellite(7.0e6, Vec3::Y, 0.0, 1e5),
        LookAhead(6000.0),
        Watched,
    ));
    let mut crafts = vec![ship];
    for _ in 0..30 {
        let across = Quat::from_rotation_x(between(rng, 0.1, 3.0)) * Vec3::Y;
        crafts.push(game.spawn(satellite(
            between(rng, 6.8e6, 7.2e6).into(),
            across,
            between(rng, -200.0, 200.0).into(),
            1e5,
        )));
    }
    let mut seen = 0;
    for tick in 0..300 {
        if tick % 40 == 39 {
            let kicked = crafts[rng.usize(..3)];
            game.world().get_mut::<Velocity3d>(kicked).unwrap().0 += in_cube::<Vec3>(rng, 20.0);
        }
        let hits = game.tick_in::<Vec3>();
        if tick % 50 == 7 {
            PredictionSnapshot::take(game.world()).restore(game.world());
        }
        let fresh = game
            .ask(|it: &Forecast3d| it.hits(&it.probe(ship).unwrap()))
            .unwrap();
        assert_eq!(hits.len(), fresh.len(), "tick {tick}");
        hits.iter()
            .zip(&fresh)
            .for_each(|(kept, fresh)| assert_within(kept.impact.time, fresh.impact.time, 0.5));
        seen += hits.len();
    }
    assert!(seen > 300, "{seen}");
}

#[test]
fn a_graze_starts_one_alarm_while_its_orbits_are_worked_out_anew_and_a_clear_miss_ends_it() {
    [false, true].into_iter().for_each(check_graze);
}

fn check_graze(is_precise: bool) {
    let mut game = game(1.0 / 64.0, PredictionScope::Watched);
    game.record::<ThreatStarted>();
    game.record::<ThreatEnded>();
    let ship = game.spawn((
        satellite(7.0e6, Vec3::Y, 5000.0, 10.0),
        LookAhead(6000.0),
        Threats::default(),
    ));
    let debris = game.spawn(satellite(7.0e6 + 900.0, Vec3::Z, 5000.0, 10.0));
    for craft in [ship, debris].into_iter().filter(|_| is_precise) {
        let (position, velocity) = (
            game.get::<Transform>(craft).translation,
            game.get::<Velocity3d>(craft).0,
        );
        game.insert(
            craft,
            (
                PrecisePosition3d(position.as_dvec3()),
                PreciseVelocity3d(velocity.as_dvec3()),
            ),
        );
    }
    game.run(1);
    let clearance = game
        .ask(|it: &Forecast3d| it.between(ship, debris))
        .unwrap()
        .clearance;
    let mut verdicts = [0; 2];
    for tick in 0..150 {
        // Precise orbits differ too little to be sure of both verdicts, so the size wavers by as much as they may.
        let waver = if is_precise {
            [0.5, -0.5][tick % 2]
        } else {
            0.0
        };
        game.insert(debris, BoundingSphere3d::new(10.0 + clearance + waver));
        // A new attractor ends every kept path, although this one is too weak to matter.
        let speck = game.spawn((at(1e9, 0.0), Attractor::new(1.0, 1.0)));
        game.run(1);
        verdicts[usize::from(game.get::<Threats>(ship).soonest().is_some())] += 1;
        game.world().despawn(speck);
    }
    assert!(verdicts[0] > 0 && verdicts[1] > 0, "{verdicts:?}");
    assert_eq!(
        (
            game.take::<ThreatStarted>().len(),
            game.take::<ThreatEnded>().len()
        ),
        (1, 0)
    );
    game.insert(debris, BoundingSphere3d::new(clearance - 200.0));
    game.run(1);
    assert_eq!(game.take::<ThreatEnded>().len(), 1);
}
