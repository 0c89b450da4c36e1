//! Questions about curves: probes, paths, aiming and dodging.

use crate::support::{flights::*, *};

const GRAVITY: Vec2 = vec2(0.0, -10.0);

fn hits(game: &mut Game, probe: &Probe) -> Vec<(Entity, f32)> {
    let hits = game.ask(|forecast| forecast.hits(probe)).unwrap();
    hits.iter()
        .map(|hit| (hit.other, hit.impact.time))
        .collect()
}

fn mixed_scene<V: Space>(rng: &mut Rng, size: f32) -> (Game, Vec<[Entity; 2]>) {
    use Motion::*;
    let mut game = Game::new(3.0);
    planet().spawn::<V>(&mut game);
    let motions = [
        Straight, Thrust, Falling, Drag, Orbit, Waypoints, Spin, Everything,
    ];
    let crafts = (0..120).map(|index| Craft {
        radius: Some(4.0),
        ..Craft::any::<V>(rng, motions[index % 8], size)
    });
    let crafts = crafts.map(|craft| craft.spawn::<V>(&mut game)).collect();
    game.run(1);
    (game, crafts)
}

#[test]
fn a_lobbed_shot_has_a_low_arc_and_a_high_one() {
    let (mortar, target) = (unit([0.0, 0.0], [0.0, 0.0]), unit([40.0, 10.0], [0.0, 0.0]));
    let mut game = Game::new(5.0);
    let entity = game.spawn(bundle(target));
    game.run(1);
    let shot = Probe::new(mortar, 10.0).with_acceleration(GRAVITY);
    let aimed = game
        .ask(|forecast| forecast.aim(&shot, 25.0, entity))
        .unwrap();
    for arcs in [
        aimed,
        intercept_ballistic(mortar, target, 25.0, GRAVITY).collect(),
    ] {
        assert_eq!(arcs.len(), 2);
        for (arc, (time, velocity)) in arcs.iter().zip([
            (2.0, vec2(20.0, 15.0)),
            (4.123_106, vec2(9.701_425, 23.040_884)),
        ]) {
            assert_near(arc.time, time);
            assert!(
                (arc.direction * 25.0).abs_diff_eq(velocity, 1e-4) && arc.point == target.position,
                "{arc:?}"
            );
        }
    }
    assert_eq!(
        intercept_ballistic(mortar, unit([40.0, 20.0], [0.0, 0.0]), 25.0, GRAVITY).count(),
        0
    );
    // At the very limit of the range, the low and the high arc are the same.
    assert_eq!(
        intercept_ballistic(mortar, unit([62.5, 0.0], [0.0, 0.0]), 25.0, GRAVITY).count(),
        1
    );
    assert_eq!(
        intercept_ballistic(mortar, target, f32::NAN, GRAVITY).count(),
        0
    );
    let straight: Vec<_> = intercept_ballistic(mortar, target, 25.0, Vec2::ZERO).collect();
    assert_eq!(straight.len(), 1);
    assert_near(
        straight[0].time,
        intercept(mortar, target, 25.0).unwrap().time,
    );
}

fn check_aim<V: Space>() {
    let mut rng = Rng::with_seed(16);
    let ((mut game, crafts), mut count) = (mixed_scene::<V>(&mut rng, 150.0), 0);
    game.settings().integration_step = 1.0 / 64.0;
    game.run(1);
    for [_, target] in crafts {
        let (own, start) = (V::of(Vec3::X * 9.0), if rng.bool() { 0.0 } else { 0.5 });
        let shot = Probe::new(Body::new(V::of(Vec3::Y * 200.0), own, 0.0), 6.0)
            .with_acceleration(V::of(Vec3::NEG_Y * 90.0));
        let shot = shot.with_drag(rng.f32() * 0.4).starting_in(start);
        game.ask(|forecast| {
            for aim in forecast.aim(&shot, 220.0, target).unwrap() {
                let fired = shot.clone().with_velocity(own + aim.direction * 220.0);
                let miss = forecast.path(&fired).unwrap().position_at(aim.time) - aim.point;
                assert!(miss.to_world().length() < 0.01, "{aim:?}");
                assert!(
                    forecast
                        .hits(&fired)
                        .unwrap()
                        .iter()
                        .any(|hit| hit.other == target && hit.impact.time < aim.time)
                );
                count += 1;
            }
        });
    }
    assert!(count > 150, "{count}");
}

#[test]
fn a_shot_that_is_aimed_at_any_path_hits() {
    check_aim::<Vec2>();
    check_aim::<Vec3>();
}

fn check_copies<V: Space>(size: f32) {
    let ((mut game, crafts), mut count) = (mixed_scene::<V>(&mut Rng::with_seed(17), size), 0);
    for [craft, body] in crafts {
        let hits = game
            .ask::<V, _>(|forecast| forecast.hits(&forecast.probe(craft)?))
            .unwrap();
        let predicted: Vec<_> = game
            .world()
            .resource::<Predictions<V>>()
            .involving(body)
            .collect();
        assert_eq!(hits.len(), predicted.len());
        for (hit, predicted) in hits.iter().zip(predicted) {
            assert_eq!((hit.own, hit.other), (Some(body), predicted.b));
            assert_within(hit.impact.time, predicted.impact.time, 1e-4);
            count += 1;
        }
    }
    assert!(count > 40, "{count}");
}

#[test]
fn a_copy_of_a_craft_hits_what_the_craft_will() {
    check_copies::<Vec2>(300.0);
    check_copies::<Vec3>(70.0);
}

#[test]
fn a_probe_takes_each_thing_that_it_is_given() {
    let mut game = Game::new(5.0);
    let (near, landing) = (game.spawn(rock(12.0, 0.0)), game.spawn(rock(20.0, -20.0)));
    game.run(1);
    let probe = || Probe::new(unit([0.0, 0.0], [10.0, 0.0]), 5.0);
    assert_eq!(hits(&mut game, &probe()), [(near, 1.0)]);
    assert_eq!(hits(&mut game, &probe().with_margin(5.0)), [(near, 0.5)]);
    assert_eq!(
        hits(&mut game, &probe().with_velocity(Vec2::X * 5.0)),
        [(near, 2.0)]
    );
    assert_eq!(hits(&mut game, &probe().starting_in(2.0)), [(near, 3.0)]);
    assert_eq!(
        hits(&mut game, &probe().with_acceleration(GRAVITY))[0].0,
        landing
    );
    let plan = PlannedPath::timed([(1.0, vec2(0.0, -20.0)), (3.0, vec2(20.0, -20.0))]);
    assert_eq!(hits(&mut game, &probe().with_path(plan)), [(landing, 2.8)]);
    let layers = PredictionLayers::new(2, 2);
    for clear in [
        probe().ignoring(near),
        probe().with_drag(1.01),
        probe().starting_in(4.5),
        probe().with_layers(layers),
    ] {
        assert_eq!(hits(&mut game, &clear), [], "{clear:?}");
    }
    let bad = [
        probe().with_drag(-1.0),
        probe().with_margin(f32::NAN),
        probe().starting_in(-1.0),
        probe().with_acceleration(Vec2::NAN),
    ];
    for bad in bad {
        assert!(matches!(
            game.ask(|forecast| forecast.hits(&bad)),
            Err(ForecastError::Invalid(_))
        ));
        assert!(game.ask(|forecast| forecast.path(&bad)).is_err());
    }
}

#[test]
fn a_path_gives_an_orbit_and_points_to_draw_it_with_no_body_in_the_world() {
    let mut game = Game::new(5.0);
    game.spawn(Attractor::new(1e6, 1.0));
    game.run(1);
    let probe = Probe::new(unit([100.0, 0.0], [0.0, 100.0]), 6.0).attracted();
    let path = game.ask(|forecast| forecast.path(&probe)).unwrap();
    for time in [0.0, 2.5, 6.0, 9.0] {
        let outward = Vec2::from_angle(time) * 100.0;
        assert!(
            path.position_at(time).abs_diff_eq(outward, 1e-3)
                && path.velocity_at(time).abs_diff_eq(outward.perp(), 1e-3)
        );
    }
    let points: Vec<_> = path.points().collect();
    assert!(points.len() < 1000 && points.last() == Some(&path.position_at(6.0)));
    assert!(
        points
            .array_windows()
            .all(|[from, to]| from.midpoint(*to).length() > 99.8)
    );
}

#[test]
fn a_copy_is_not_pulled_by_its_original_and_what_if_keeps_its_other_forces() {
    let mut game = Game::new(5.0);
    let moon = game.spawn((
        bundle(unit([0.0, 0.0], [0.0, 0.0])),
        Attractor::new(1e4, 1.0),
        Attracted,
    ));
    let target = game.spawn(rock(22.0, 0.0));
    game.run(1);
    let copy = game
        .ask(|forecast| forecast.probe(moon))
        .unwrap()
        .with_velocity(Vec2::X * 10.0);
    assert_eq!(hits(&mut game, &copy), [(target, 2.0)]);
    game.insert(moon, Acceleration2d(Vec2::X * 5.0));
    game.run(1);
    assert_eq!(
        game.ask(|forecast| forecast.what_if(moon, Vec2::X * 5.0))
            .unwrap()[0]
            .impact
            .time,
        2.0
    );
}

#[test]
fn dodges_and_blocked_headings_agree_with_what_if_among_curves() {
    let (mut game, crafts) = mixed_scene::<Vec2>(&mut Rng::with_seed(18), 300.0);
    let (mut dodged, mut blocked, mut cautious) = (0, 0, 0);
    game.ask(|forecast: &Forecast| {
        for [craft, _] in crafts {
            let hits = |velocity| forecast.what_if(craft, velocity).unwrap();
            if hits(Vec2::ZERO).iter().any(|hit| hit.impact.time == 0.0) {
                continue;
            }
            let preferred = vec2(40.0, 0.0);
            if let Ok(safe) = forecast.dodge(craft, preferred, DodgeLimits::new(80.0)) {
                assert_eq!(hits(safe), []);
                dodged += usize::from(!hits(preferred).is_empty());
            }
            let arcs = forecast.blocked_headings(craft, 40.0).unwrap();
            for heading in (0..30).map(|step| step as f32 * 0.21) {
                let is_hit = !hits(Vec2::from_angle(heading) * 40.0).is_empty();
                let is_blocked = arcs.iter().any(|arc| arc.contains(heading));
                assert!(is_blocked || !is_hit, "{heading} is not in {arcs:?}");
                blocked += usize::from(is_blocked);
                cautious += usize::from(is_blocked && !is_hit);
            }
        }
    });
    assert!(
        dodged > 30 && blocked > 1000 && cautious < blocked / 20,
        "{dodged}, {blocked}, {cautious}"
    );
}

#[test]
fn the_points_of_a_path_are_right_at_the_scale_of_its_body_however_long_it_is() {
    let mut game = Game::new(5.0);
    game.run(1);
    let mut random = Rng::with_seed(49);
    for round in 0..200 {
        let mut vector = || Vec2::from_angle(random.f32() * 6.3) * (100.0 + 900.0 * random.f32());
        let (velocity, thrust) = (vector(), vector());
        let radius = [36.0, 1.0, 0.0][round % 3];
        let horizon = [3.0, 60.0, 3600.0, 1e6][round % 4];
        let probe = Probe::new(Body::new(Vec2::ZERO, velocity, radius), horizon)
            .with_acceleration(thrust)
            .with_drag([0.0, 0.2][round / 100]);
        let path = game.ask(|forecast| forecast.path(&probe)).unwrap();
        let points: Vec<_> = path.points().collect();
        assert!(points.len() <= 4097);
        for step in 0..30 {
            let truth = path.position_at(0.1 * step as f32);
            let distance = |&[from, to]: &[Vec2; 2]| {
                let share = (truth - from).dot(to - from) / from.distance_squared(to);
                from.lerp(to, share.clamp(0.0, 1.0)).distance(truth)
            };
            let error = points
                .array_windows()
                .map(distance)
                .fold(f32::MAX, f32::min);
            let allowed = match radius {
                0.0 => 0.01 + truth.length() / 1000.0,
                _ if points.len() < 4097 => radius / 128.0 + 1e-3,
                _ => radius / 20.0,
            };
            assert!(error <= allowed, "round {round}, step {step}: {error}");
        }
    }
}
