//! Compares each kind of motion with slow numerical integration, for pairs that barely hit or miss and for whole scenes.

use std::collections::BTreeMap;

use crate::support::{flights::*, *};

/// The error that the plugin promises to stay within, as a share of the present gap plus the distance travelled until the impact.
const TOLERANCE: f64 = 1e-5;

fn check_pairs<V: Space>(motions: [Motion; 2]) {
    let (mut rng, mut counts) = (Rng::with_seed(12), [0; 2]);
    let mut game = Game::new(0.0);
    for case in 0..60 {
        let horizon = 1.0 + 7.0 * rng.f32();
        let [a, b] = motions.map(|motion| Craft::any::<V>(&mut rng, motion, 120.0));
        let mut crafts = [a, b, planet()];
        let flights = fly(&crafts, horizon, 4000);
        let distance = |time: f32| flights[0].at(time).distance(flights[1].at(time));
        let least = flights[0].least_distance(&flights[1], horizon);
        let travel = |time: f32| flights[0].travel(time) + flights[1].travel(time);

        // The radii are chosen so that the pair misses, or overlaps, by 2 to 2,000 tolerances.
        let is_hit = rng.bool();
        let by = TOLERANCE
            * (distance(0.0) - least + travel(horizon))
            * 2.0
            * 1000_f64.powf(rng.f64().powi(2));
        let radius = ((least + if is_hit { by } else { -by }) / 2.0) as f32;
        if radius < 0.0 {
            continue;
        }
        (crafts[0].radius, crafts[1].radius) = (Some(radius), Some(radius));
        let radii = 2.0 * f64::from(radius);
        let slack = |time: f32| TOLERANCE * ((distance(0.0) - radii).abs() + travel(time) + radii);

        game.settings().horizon = horizon;
        game.settings().curve_horizon = horizon;
        let spawned = crafts.each_ref().map(|craft| craft.spawn::<V>(&mut game));
        let (hits, name) = (
            game.first_contacts::<V>(),
            format!("case {case} of {crafts:?}"),
        );
        assert_eq!(hits.len(), usize::from(is_hit), "{name}");
        counts[hits.len()] += 1;
        if let Some(hit) = hits
            .first()
            .map(|hit| hit.seen_from(spawned[0][1]).unwrap().impact)
        {
            let gap = distance(hit.time) - radii;
            assert!(
                gap.abs() <= slack(hit.time) || (hit.time == 0.0 && gap < 0.0),
                "{gap} in {name}"
            );
            let before = flights[0].least_distance(&flights[1], hit.time) - radii;
            assert!(
                before >= -slack(hit.time) || hit.time == 0.0,
                "not the first contact in {name}"
            );
            let exit = hit.exit_time.min(horizon);
            let gap = distance(exit) - radii;
            assert!(
                gap <= slack(exit) && (exit == horizon || gap >= -slack(exit)),
                "{gap} at the exit in {name}"
            );
            let (own, other) = (flights[0].at(hit.time), flights[1].at(hit.time));
            assert!(
                own.midpoint(other)
                    .distance(hit.point.to_world().as_dvec3())
                    < 0.01,
                "{name}"
            );
            assert!(
                (other - own)
                    .normalize()
                    .distance(hit.normal.to_world().as_dvec3())
                    < 0.01,
                "{name}"
            );
        }
        let approach = game
            .ask::<V, _>(|forecast| forecast.between(spawned[0][1], spawned[1][1]))
            .unwrap();
        for found in [approach.distance.into(), distance(approach.time)] {
            assert!(
                (found - least).abs() <= slack(horizon),
                "{approach:?}, not {least}, in {name}"
            );
        }
        spawned
            .into_iter()
            .for_each(|[craft, _]| _ = game.world().despawn(craft));
    }
    assert!(counts.iter().all(|&count| count > 15), "{counts:?}");
}

macro_rules! in_both_dimensions {
    ($($test:ident: $a:ident, $b:ident;)*) => {$(
        #[test]
        fn $test() {
            check_pairs::<Vec2>([Motion::$a, Motion::$b]);
            check_pairs::<Vec3>([Motion::$a, Motion::$b]);
        }
    )*};
}

in_both_dimensions! {
    thrust_is_within_the_tolerance: Thrust, Thrust;
    falling_past_a_straight_flier_is_within_the_tolerance: Falling, Straight;
    falling_together_is_within_the_tolerance: Falling, Falling;
    drag_is_within_the_tolerance: Drag, Drag;
    orbits_are_within_the_tolerance: Orbit, Orbit;
    moons_that_pull_each_other_are_within_the_tolerance: Moon, Moon;
    an_orbit_near_a_moon_is_within_the_tolerance: Orbit, Moon;
    waypoints_are_within_the_tolerance: Waypoints, Waypoints;
    spins_are_within_the_tolerance: Spin, Spin;
    all_at_once_are_within_the_tolerance: Everything, Waypoints;
}

/// Runs a tick, and returns each collision's exact values as text, by the keys of its pair.
fn by_key<V: Space>(game: &mut Game) -> BTreeMap<[u64; 2], String> {
    let hits = game.first_contacts::<V>();
    assert!(!game.world().resource::<Predictions<V>>().is_truncated());
    let keys =
        |hit: &PredictedCollision<V>| [hit.a, hit.b].map(|body| game.get::<PredictionKey>(body).0);
    let found: BTreeMap<_, _> = (hits.iter())
        .map(|hit| (keys(hit), format!("{:?}", (hit.impact, hit.approach))))
        .collect();
    assert_eq!(found.len(), hits.len(), "a pair came twice");
    found
}

/// On each tick, some crafts are replaced by new ones with other motions. `straight` is the share that fly straight.
fn check_churn<V: Space>(straight: f32) {
    use Motion::*;
    const HORIZON: f32 = 3.0;
    /// Far more than the error of the oracle's long steps.
    const DOUBT: f64 = 0.02;
    let mut rng = Rng::with_seed(13);
    let any = |rng: &mut Rng| {
        let curved = [Thrust, Falling, Drag, Orbit, Waypoints, Spin, Everything][rng.usize(..7)];
        let motion = if rng.f32() < straight {
            Straight
        } else {
            curved
        };
        let craft = Craft::any::<V>(rng, motion, if V::AXES == 2 { 400.0 } else { 100.0 });
        Craft {
            radius: Some(1.0 + 7.0 * rng.f32()),
            ..craft
        }
    };
    let spawn = |game: &mut Game, craft: &Craft, key: usize| {
        let [craft, body] = craft.spawn::<V>(game);
        game.insert(body, PredictionKey(key as u64));
        craft
    };
    let mut crafts: Vec<_> = (0..150).map(|_| any(&mut rng)).chain([planet()]).collect();
    let mut game = Game::new(HORIZON);
    let mut entities: Vec<_> = (0..crafts.len())
        .map(|key| spawn(&mut game, &crafts[key], key))
        .collect();
    let mut total = 0;
    for tick in 0..40 {
        for _ in 0..3 {
            let key = rng.usize(..150);
            crafts[key] = any(&mut rng);
            game.world().despawn(entities[key]);
            entities[key] = spawn(&mut game, &crafts[key], key);
        }
        // One more craft keeps its entity, and only changes its motion.
        let key = rng.usize(..150);
        if crafts[key].acceleration == Vec3::ZERO {
            crafts[key].acceleration = Vec3::X * 15.0;
        } else {
            crafts[key].acceleration = Vec3::ZERO;
        }
        game.insert(
            entities[key],
            V::of(crafts[key].acceleration).acceleration(),
        );
        let found = by_key::<V>(&mut game);

        let mut fresh = Game::new(HORIZON);
        (0..crafts.len())
            .rev()
            .for_each(|key| _ = spawn(&mut fresh, &crafts[key], key));
        assert_eq!(
            found,
            by_key::<V>(&mut fresh),
            "tick {tick} depends on those before"
        );
        if tick % 8 != 7 {
            continue;
        }
        let flights = fly(&crafts, HORIZON, 300);
        for (a, b) in (0..150).flat_map(|b| (0..b).map(move |a| (a, b))) {
            let radii = crafts[a].radius.unwrap() + crafts[b].radius.unwrap();
            let gap = flights[a].least_distance(&flights[b], HORIZON) - f64::from(radii);
            let is_found = found.contains_key(&[a as u64, b as u64]);
            assert!(
                gap.abs() < DOUBT || is_found == (gap < 0.0),
                "{gap} for {:?}",
                [&crafts[a], &crafts[b]]
            );
        }
        total += found.len();
    }
    assert!(total > 100, "only {total} collisions were checked");
}

#[test]
fn churning_scenes_of_mixed_motions_give_every_pair() {
    for straight in [0.0, 0.4, 0.93] {
        check_churn::<Vec2>(straight);
        check_churn::<Vec3>(straight);
    }
}
