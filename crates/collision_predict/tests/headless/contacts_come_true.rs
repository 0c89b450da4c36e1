//! Seeded random levels, in which predicted contacts are held against what `MoveBodiesPlugin` then does.

use crate::support::contacts::{corners, gravity, outline, path_of};
use crate::support::rooms::{is_inside, spawn_room, start};
use crate::support::*;

/// The kinds of craft, each with a name and a function that gives it its shape and its response.
const KINDS: [&str; 7] = [
    "elastic", "lively", "rolling", "sliding", "boxes", "walkers", "damped",
];

fn spawn_craft<V: Space>(game: &mut Game, rng: &mut Rng, kind: &str, index: usize) -> Entity {
    let (radius, velocity) = (
        0.3 + 0.4 * rng.f32(),
        vec3(rng.f32(), rng.f32(), rng.f32()) * 16.0 - 8.0,
    );
    let craft = game.spawn((
        start::<V>(index, rng),
        V::shape(radius),
        V::of(velocity).velocity(),
        V::of(Vec3::NEG_Y * 10.0).acceleration(),
        ReportsImpacts,
    ));
    match kind {
        "elastic" => game.insert(craft, Bounces::new(1.0).with_mass(radius)),
        "lively" => game.insert(
            craft,
            (Bounces::new(0.6).with_friction(0.3), V::spin(Vec3::ZERO)),
        ),
        "rolling" => game.insert(
            craft,
            (
                Bounces::new(0.0).with_friction(0.6),
                V::spin(velocity / 2.0),
            ),
        ),
        "sliding" => game.insert(craft, Bounces::new(0.2)),
        "boxes" => game.insert(
            craft,
            (
                Bounces::new(0.4).with_friction(0.1),
                V::hull(&corners(Vec3::ZERO, Vec3::splat(radius)), 0.0),
                V::spin(velocity / 8.0),
            ),
        ),
        "walkers" => game.insert(
            craft,
            (
                Walks::default(),
                V::hull(&[Vec3::Y * 0.3, Vec3::Y * -0.3], radius),
            ),
        ),
        _ => game.insert(
            craft,
            (
                Bounces::new(0.7).with_friction(0.2),
                LinearDrag(0.4),
                Deceleration(0.5),
                V::spin(Vec3::ZERO),
            ),
        ),
    }
    craft
}

fn position(game: &Game, entity: Entity) -> Vec3 {
    game.get::<Transform>(entity).translation
}

/// How many of the next three contacts of each craft were predicted, how many came true, how many happened and how many were
/// foreseen.
fn tally<V: Space>(kind: &str, seed: u64) -> [usize; 4] {
    const SECONDS: f32 = 3.0;
    let (mut game, mut rng) = (Game::with_mover(SECONDS + 0.2), Rng::with_seed(seed));
    spawn_room::<V>(&mut game, &mut rng);
    let crafts: Vec<_> = (0..8)
        .map(|index| spawn_craft::<V>(&mut game, &mut rng, kind, 2 * index))
        .collect();
    game.record::<ImpactOccurred>();
    // Only the ticks that are checked need to look ahead.
    let run = |game: &mut Game, ticks: usize| {
        game.settings().horizon = 0.0;
        game.run(ticks - 1);
        game.settings().horizon = SECONDS + 0.2;
        game.run(1);
    };
    run(&mut game, 60 + rng.usize(..120));
    let paths: Vec<_> = crafts
        .iter()
        .map(|&craft| path_of::<V>(&mut game, craft))
        .collect();
    game.take::<ImpactOccurred>();
    game.settings().horizon = 0.0;
    let mut happened = Vec::new();
    for tick in 1..=((SECONDS + 0.2) * 64.0) as usize {
        game.run(1);
        happened.extend(
            game.take::<ImpactOccurred>()
                .into_iter()
                .map(|hit| (hit.entity, hit.other, tick as f32 / 64.0 - hit.seconds_ago)),
        );
        assert!(
            crafts
                .iter()
                .all(|&craft| is_inside(position(&game, craft))),
            "{kind}, seed {seed}"
        );
    }
    let mut tally = [0; 4];
    for (&craft, path) in crafts.iter().zip(&paths) {
        assert!(
            !path.is_truncated(),
            "{kind}, seed {seed}: at {} after {} contacts",
            path.end_time(),
            path.contacts().len()
        );
        let predicted: Vec<_> = path
            .contacts()
            .iter()
            .map(|hit| (hit.other, hit.impact.time))
            .collect();
        let actual: Vec<_> = happened
            .iter()
            .filter(|hit| hit.0 == craft)
            .map(|hit| (hit.1, hit.2))
            .collect();
        let mut is_told = false;
        for (side, [own, other]) in [[&predicted, &actual], [&actual, &predicted]]
            .into_iter()
            .enumerate()
        {
            for (body, time) in own.iter().take(3).filter(|hit| hit.1 <= SECONDS) {
                let is_matched = other
                    .iter()
                    .any(|hit| hit.0 == *body && (hit.1 - time).abs() <= 0.1);
                tally[2 * side] += 1;
                tally[2 * side + 1] += usize::from(is_matched);
                if !is_matched && !core::mem::replace(&mut is_told, true) {
                    println!(
                        "{kind}, seed {seed}, {craft}: predicted {predicted:?}, but got {actual:?}"
                    );
                }
            }
        }
    }
    tally
}

fn contacts_come_true<V: Space>() {
    let seeds = std::env::var("SEEDS").map_or(6, |count| count.parse().unwrap());
    let mut all = [0; 4];
    for kind in KINDS {
        let sum = (0..seeds)
            .map(|seed| tally::<V>(kind, seed))
            .fold([0; 4], |sum, next| {
                [0, 1, 2, 3].map(|index| sum[index] + next[index])
            });
        println!(
            "{}D {kind}: {} of {} came true, and {} of {} were foreseen",
            V::AXES,
            sum[1],
            sum[0],
            sum[3],
            sum[2]
        );
        all = [0, 1, 2, 3].map(|index| all[index] + sum[index]);
    }
    assert!(
        all[0] > 500 && 100 * all[1] >= 99 * all[0] && 100 * all[3] >= 99 * all[2],
        "{all:?}"
    );
}

#[test]
fn the_next_three_contacts_come_true_in_2d() {
    contacts_come_true::<Vec2>();
}

#[test]
fn the_next_three_contacts_come_true_in_3d() {
    contacts_come_true::<Vec3>();
}

fn elastic_balls_stay<V: Space>(velocity_of: fn(&Game, Entity) -> Vec3) {
    let (mut game, mut rng) = (Game::with_mover(0.0), Rng::with_seed(1));
    spawn_room::<V>(&mut game, &mut rng);
    let balls: Vec<_> = (0..16)
        .map(|index| spawn_craft::<V>(&mut game, &mut rng, "elastic", index))
        .collect();
    let energy = |game: &Game| -> f32 {
        let each = |&ball: &Entity| {
            game.get::<Bounces>(ball).mass
                * (velocity_of(game, ball).length_squared() / 2.0 + 10.0 * position(game, ball).y)
        };
        balls.iter().map(each).sum()
    };
    let at_first = energy(&game);
    for _ in 0..60 * 64 {
        game.run(1);
        assert!(balls.iter().all(|&ball| is_inside(position(&game, ball))));
    }
    assert_within(energy(&game) / at_first, 1.0, 1e-3);
}

#[test]
fn elastic_balls_stay_in_a_closed_level_for_a_minute_and_keep_their_energy() {
    elastic_balls_stay::<Vec2>(|game, ball| game.get::<Velocity2d>(ball).extend(0.0));
    elastic_balls_stay::<Vec3>(|game, ball| game.get::<Velocity3d>(ball).0);
}

#[test]
fn points_and_bullets_do_not_tunnel_even_far_from_the_origin() {
    for offset in [0.0, 3000.0] {
        let (mut game, mut rng) = (Game::with_mover(0.0), Rng::with_seed(2));
        let corners = [
            [-5.0, -3.0],
            [6.0, -4.0],
            [4.0, 5.0],
            [-6.0, 3.0],
            [-5.0, -3.0],
        ];
        game.spawn((at(offset, offset), outline(&corners)));
        let shots: Vec<_> = (0..20)
            .map(|index| {
                let velocity = Vec2::from_angle(7.0 * rng.f32()) * [3.0, 40.0, 2000.0][index % 3];
                let shape = BoundingCircle2d::new([0.0, 0.01][index % 2]);
                game.spawn((
                    moving(offset, offset, velocity.into()),
                    shape,
                    Bounces::new([1.0, 0.5][index / 10]),
                    gravity(10.0),
                    PredictionLayers::new(2, 1),
                ))
            })
            .collect();
        for _ in 0..400 {
            game.run(1);
            for &shot in &shots {
                let point = position(&game, shot).truncate() - offset;
                let is_left = |ends: &[[f32; 2]]| {
                    (Vec2::from(ends[1]) - Vec2::from(ends[0]))
                        .perp_dot(point - Vec2::from(ends[0]))
                        >= 0.0
                };
                assert!(corners.windows(2).all(is_left), "{shot} is at {point}");
            }
        }
    }
}

#[test]
fn a_pile_in_a_funnel_stays_in_it_and_is_said_to_be_truncated() {
    let (mut game, mut rng) = (Game::with_mover(0.0), Rng::with_seed(3));
    game.spawn(outline(&[
        [-20.0, 40.0],
        [-20.0, 10.0],
        [0.0, -2.0],
        [20.0, 10.0],
        [20.0, 40.0],
    ]));
    let balls: Vec<_> = (0..48)
        .map(|index| {
            game.spawn((
                start::<Vec2>(index, &mut rng),
                BoundingCircle2d::new(0.9),
                gravity(10.0),
                Bounces::new(0.1).with_friction(0.2),
            ))
        })
        .collect();
    game.run(200);
    game.settings().horizon = 5.0;
    game.run(1);
    assert!(game.is_truncated::<Vec2>());
    game.settings().horizon = 0.0;
    game.run(200);
    let places: Vec<_> = balls
        .iter()
        .map(|&ball| position(&game, ball).truncate())
        .collect();
    for (index, place) in places.iter().enumerate() {
        let height = (*place - vec2(0.0, -2.0))
            .with_x(place.x.abs())
            .dot(vec2(-0.6, 1.0).normalize());
        assert!(height > 0.85 && place.y < 12.0, "{place}");
        assert!(
            places[..index]
                .iter()
                .all(|other| other.distance(*place) > 1.6),
            "{place}"
        );
    }
}

#[test]
fn a_wedge_and_a_press_let_nothing_through() {
    for restitution in [0.0, 0.5, 1.0] {
        let mut game = Game::with_mover(5.0);
        game.spawn(outline(&[[0.0, 2.0], [100.0, 0.0], [0.0, -2.0]]));
        let wedged = game.spawn((
            bundle(unit([0.0, 0.3], [30.0, 1.0])),
            Bounces::new(restitution),
        ));
        game.spawn(outline(&[[10.0, 40.0], [10.0, 60.0]]));
        game.spawn((
            moving(0.0, 50.0, [4.0, 0.0]),
            BoundingShape2d::rectangle(vec2(1.0, 10.0)),
            ExpiresIn(2.2),
        ));
        let pressed = game.spawn((
            bundle(unit([5.0, 50.0], [0.0, 0.0])),
            Bounces::new(restitution),
        ));
        game.run(1);
        assert!(game.is_truncated::<Vec2>());
        for _ in 0..200 {
            game.run(1);
            let [wedged, pressed] = [wedged, pressed].map(|ball| position(&game, ball));
            assert!(
                wedged.x < 50.01 && (wedged.x < 0.0 || wedged.y.abs() < 1.0) && pressed.x < 9.001,
                "{restitution}: {wedged} and {pressed}"
            );
        }
    }
}
