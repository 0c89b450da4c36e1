//! Differential tests: on seeded random scenes, they compare two parts of the plugin that should agree.

use bevy_math::Isometry2d;

use crate::support::{mixes::*, *};

const TICK: f32 = 1.0 / 64.0;
/// A contact that is shallower than this may come or go with the rounding of the mover's steps.
const GRAZE: f32 = 0.02;

/// The seeds to try. Set the environment variable `SEEDS` to try more.
fn seeds(usual: u64) -> core::ops::Range<u64> {
    0..std::env::var("SEEDS").map_or(usual, |count| count.parse().unwrap())
}

/// Checks that predictions hold on every tick while `MoveBodiesPlugin` moves the bodies. When a contact is due it shows as an
/// overlap, which depends only on the transforms.
fn hold_against_the_mover<V: Space>() {
    const TICKS: usize = 160;
    let mut come_true = 0;
    // With the two extra seeds, a gap dips and closes again within one step of the solver.
    for seed in seeds(40).chain([67, 257]) {
        let mut game = Game::with_mover(3.0);
        spawn_mix::<V>(&mut game, &mut Rng::with_seed(seed));
        let mut open = game.tick_in::<V>();
        let mut over = Vec::new();
        for tick in 1..TICKS {
            let (now, elapsed) = (game.tick_in::<V>(), tick as f32 * TICK);
            assert!(!game.is_truncated::<V>(), "seed {seed}, tick {tick}");
            let pair = |hit: &PredictedCollision<V>| [hit.a, hit.b];
            over.extend(
                open.extract_if(.., |hit| hit.impact.time <= elapsed - TICK)
                    .map(|hit| pair(&hit)),
            );
            for old in &open {
                let due = old.impact.time - elapsed;
                // A pair that touches now may have its next impact listed too.
                let error = |new: &&PredictedCollision<V>| (new.impact.time - due).abs();
                let new = now
                    .iter()
                    .filter(|new| pair(new) == pair(old))
                    .min_by(|one, other| error(one).total_cmp(&error(other)));
                let is_on_time = new.is_some_and(|new| {
                    (new.impact.time - due.max(0.0)).abs() * old.impact.closing_speed <= GRAZE
                });
                let sooner = new.filter(|new| new.impact.time < due).unwrap_or(old);
                let has_parted = old.impact.exit_time < elapsed + 1e-3;
                assert!(
                    is_on_time || has_parted || sooner.approach.clearance > -GRAZE,
                    "seed {seed}, tick {tick}: {old:?} became {new:?}"
                );
                come_true += usize::from(due <= 0.0 && old.impact.time > 0.0 && is_on_time);
            }
            for new in now
                .iter()
                .filter(|new| new.impact.time + elapsed < 2.9 && new.approach.clearance < -GRAZE)
            {
                let is_known =
                    over.contains(&pair(new)) || open.iter().any(|old| pair(old) == pair(new));
                assert!(
                    is_known,
                    "seed {seed}, tick {tick}: {new:?} was not foreseen"
                );
            }
        }
    }
    assert!(come_true > 60, "{come_true}");
}

#[test]
fn predictions_in_2d_agree_with_the_mover() {
    hold_against_the_mover::<Vec2>();
}

#[test]
fn predictions_in_3d_agree_with_the_mover() {
    hold_against_the_mover::<Vec3>();
}

/// Sorts a craft's hits by their pairs of bodies, so that two lists can be compared.
fn listed(hits: impl Iterator<Item = (Entity, Entity, f32)>) -> Vec<(Entity, Entity, f32)> {
    let mut hits: Vec<_> = hits.collect();
    hits.sort_by_key(|&(own, other, _)| (own, other));
    hits
}

fn hold_questions_against_messages<V: Space>() {
    let (mut hits, mut dodges) = (0, 0);
    for seed in seeds(40) {
        let mut game = Game::new(3.0);
        let crafts = spawn_mix::<V>(&mut game, &mut Rng::with_seed(seed));
        game.tick_in::<V>();
        let predictions = game.world().resource::<Predictions<V>>().clone();
        for craft in crafts {
            let has_plan = game.world().get::<PlannedPath<V>>(craft).is_some();
            game.ask::<V, _>(|forecast| {
                let Ok(probe) = forecast.probe(craft) else {
                    return;
                };
                let asked = if has_plan {
                    forecast.hits(&probe)
                } else {
                    forecast.what_if(craft, probe.velocity())
                };
                let asked = listed(
                    asked
                        .unwrap()
                        .iter()
                        .map(|hit| (hit.own.unwrap(), hit.other, hit.impact.time)),
                );
                let told = listed(
                    predictions
                        .involving_craft(craft)
                        .map(|hit| (hit.a, hit.b, hit.impact.time)),
                );
                let is_same = |(one, other): (&(_, _, f32), &(_, _, f32))| {
                    (one.0, one.1) == (other.0, other.1) && (one.2 - other.2).abs() < 1e-3
                };
                assert!(
                    asked.len() == told.len() && asked.iter().zip(&told).all(is_same),
                    "seed {seed}: {asked:?} is not {told:?}"
                );
                hits += told.len();
                match forecast.dodge(craft, probe.velocity(), DodgeLimits::new(60.0)) {
                    Ok(safe) => {
                        let left = forecast.what_if(craft, safe).unwrap();
                        assert!(
                            left.iter().all(|hit| hit.impact.time == 0.0),
                            "seed {seed}: {left:?}"
                        );
                        dodges += usize::from(safe != probe.velocity());
                    }
                    Err(error) => assert_eq!(error, ForecastError::NoSafeVelocity, "seed {seed}"),
                }
            });
        }
    }
    assert!(hits > 100 && dodges > 40, "{hits} hits and {dodges} dodges");
}

#[test]
fn questions_agree_with_the_messages() {
    hold_questions_against_messages::<Vec2>();
    hold_questions_against_messages::<Vec3>();
}

#[test]
fn blocked_headings_agree_with_what_if() {
    let (mut blocked, mut needless) = (0, 0);
    for seed in seeds(12) {
        let mut game = Game::new(3.0);
        let crafts = spawn_mix::<Vec2>(&mut game, &mut Rng::with_seed(seed));
        game.tick();
        for craft in crafts {
            game.ask::<Vec2, _>(|forecast| {
                if !forecast
                    .what_if(craft, Vec2::ZERO)
                    .is_ok_and(|hits| hits.iter().all(|hit| hit.impact.time > 0.0))
                {
                    return;
                }
                let arcs = forecast.blocked_headings(craft, 15.0).unwrap();
                for heading in (0..90).map(|step| (step as f32 * 4.0 + 0.3).to_radians()) {
                    let hits = forecast
                        .what_if(craft, Vec2::from_angle(heading) * 15.0)
                        .unwrap();
                    let is_in_arc = arcs.iter().any(|arc| arc.contains(heading));
                    assert!(
                        is_in_arc || hits.is_empty(),
                        "seed {seed}, heading {heading}: {hits:?}"
                    );
                    blocked += usize::from(is_in_arc);
                    needless += usize::from(is_in_arc && hits.is_empty());
                }
            });
        }
    }
    assert!(
        blocked > 500 && needless * 20 < blocked,
        "{needless} of {blocked}"
    );
}

/// Checks that a body with a margin, which starts outside, gets the same results against each of the `twins`. The twins are one
/// shape built in different ways, and the first is convex.
fn hold_against_twins<V: Space>(twins: &[V::Shape]) {
    let (mut hits, mut misses) = (0, 0);
    let mut game = Game::new(4.0);
    for seed in seeds(40).flat_map(|seed| seed * 10..seed * 10 + 10) {
        let rng = &mut Rng::with_seed(seed);
        let start = V::of(any::<V>(rng, 1.0).to_world().normalize() * 45.0);
        let velocity = (any::<V>(rng, 22.0) - start) / 2.0;
        let guest = game.spawn((
            Transform::from_translation(start.to_world()),
            velocity.velocity(),
            NearMissMargin(5.0),
        ));
        let corners = (0..8).map(|bits| {
            V::of(
                vec3(
                    (bits & 1) as f32,
                    (bits >> 1 & 1) as f32,
                    (bits >> 2) as f32,
                ) * 4.0
                    - 2.0,
            )
            .to_world()
        });
        match rng.u8(..3) {
            0 => game.insert(guest, V::shape(2.0)),
            1 => game.insert(guest, V::hull(&corners.collect::<Vec<_>>(), 0.0)),
            _ => game.insert(guest, hull::<V>(rng, 3.0)),
        }
        match rng.u8(..5) {
            0 => game.insert(guest, any::<V>(rng, 3.0).acceleration()),
            1 => game.insert(
                guest,
                PlannedPath::waypoints([0; 3].map(|_| any::<V>(rng, 35.0)), 50.0),
            ),
            _ => {}
        }
        let hosts: Vec<_> = twins
            .iter()
            .map(|shape| game.spawn(shape.clone()))
            .collect();
        game.tick_in::<V>();
        let predictions = game.world().resource::<Predictions<V>>();
        assert!(!predictions.is_truncated(), "seed {seed}");
        let outcome = |host: Entity| {
            let miss = predictions
                .near_misses()
                .iter()
                .find(|miss| miss.other(host).is_some());
            [
                predictions
                    .involving(host)
                    .next()
                    .map(|hit| hit.impact.time),
                miss.map(|miss| miss.approach.clearance),
            ]
        };
        let expected = outcome(hosts[0]);
        for (index, &twin) in hosts.iter().enumerate() {
            let is_same = |(one, other): (Option<f32>, Option<f32>)| {
                one.zip(other)
                    .map_or(one == other, |(one, other)| (one - other).abs() < 1e-3)
            };
            assert!(
                outcome(twin).into_iter().zip(expected).all(is_same),
                "seed {seed}, twin {index}: {:?} is not {expected:?}",
                outcome(twin)
            );
        }
        (hits, misses) = (
            hits + usize::from(expected[0].is_some()),
            misses + usize::from(expected[1].is_some()),
        );
        hosts
            .into_iter()
            .chain([guest])
            .for_each(|entity| _ = game.world().despawn(entity));
    }
    assert!(
        hits > 60 && misses > 40,
        "{hits} hits and {misses} near misses"
    );
}

/// A cube of side 20 as twelve triangles.
pub fn mesh_cube() -> BoundingShape3d {
    let corners = (0..8).map(|bits| {
        vec3(
            (bits & 1) as f32,
            (bits >> 1 & 1) as f32,
            (bits >> 2) as f32,
        ) * 20.0
            - 10.0
    });
    let faces = [
        [0, 1, 3, 2],
        [4, 5, 7, 6],
        [0, 1, 5, 4],
        [2, 3, 7, 6],
        [0, 2, 6, 4],
        [1, 3, 7, 5],
    ];
    BoundingShape3d::mesh(
        corners,
        faces
            .into_iter()
            .flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]),
    )
}

#[test]
fn a_square_of_many_pieces_fares_as_its_convex_twin() {
    let outline = [
        [-10, -10],
        [3, -10],
        [10, -10],
        [10, 10],
        [-2, 10],
        [-10, 10],
        [-10, -10],
    ];
    let quarter = |x, y| {
        (
            Isometry2d::from_xy(x, y),
            BoundingShape2d::rectangle(Vec2::splat(10.0)),
        )
    };
    hold_against_twins::<Vec2>(&[
        BoundingShape2d::rectangle(Vec2::splat(20.0)),
        BoundingShape2d::polyline(outline.map(|point| IVec2::from(point).as_vec2())),
        BoundingShape2d::tiles(
            Vec2::splat(5.0),
            (0..16).map(|index| IVec2::new(index % 4 - 2, index / 4 - 2)),
        ),
        BoundingShape2d::compound([
            quarter(5.0, 5.0),
            quarter(-5.0, 5.0),
            quarter(5.0, -5.0),
            quarter(-5.0, -5.0),
        ]),
    ]);
}

#[test]
fn a_cube_of_many_pieces_fares_as_its_convex_twin() {
    let half = |x| (Vec3::X * x, BoundingShape3d::cuboid(vec3(10.0, 20.0, 20.0)));
    hold_against_twins::<Vec3>(&[
        BoundingShape3d::cuboid(Vec3::splat(20.0)),
        mesh_cube(),
        Vec3::compound(vec![half(5.0), half(-5.0)]),
    ]);
}

#[test]
fn guards_on_waypoints_among_crates_never_truncate_a_tick() {
    let (mut game, rng) = (Game::with_mover(5.0), &mut Rng::with_seed(1));
    let points = [vec2(-10.0, 10.0), vec2(10.0, -30.0), vec2(-50.0, -50.0)];
    game.spawn((
        at(0.0, -50.0),
        BoundingCircle2d::new(8.0),
        PlannedPath::waypoints(points, 50.0),
    ));
    game.spawn(BoundingShape2d::rectangle(Vec2::splat(10.0)));
    for _ in 0..200 {
        let (post, place) = (any::<Vec2>(rng, 400.0), any::<Vec2>(rng, 400.0));
        let round = PlannedPath::waypoints([0; 6].map(|_| post + any::<Vec2>(rng, 60.0)), 50.0);
        game.spawn((at(post.x, post.y), BoundingCircle2d::new(8.0), round));
        game.spawn((
            at(place.x, place.y),
            BoundingShape2d::rectangle(Vec2::splat(10.0)),
        ));
    }
    for tick in 0..seeds(60).end {
        assert!(game.tick().len() > 100 || tick > 60);
        assert!(!game.is_truncated::<Vec2>(), "tick {tick}");
    }
}
