//! Plays small games that move their own crafts, and compares one tick's predictions with what then happens.
//!
//! Run with `--nocapture` for the table in docs/curves.md.

use std::collections::BTreeMap;

use crate::support::{flights::*, hulls::signed_distance, *};

const TICK: f32 = 1.0 / 64.0;
const HORIZON: f32 = 5.0;
/// A prediction comes true if the pair first touches within this many seconds of its time.
const SLACK: f32 = 2.0 * TICK;

type Contacts = BTreeMap<[usize; 2], f32>;

/// The game's own tick, in `f32`.
fn step(crafts: &mut [Craft]) {
    let wells: Vec<_> = (crafts.iter())
        .filter_map(|craft| Some((craft.position, craft.attractor?)))
        .collect();
    for craft in crafts {
        craft.offset = Quat::from_scaled_axis(craft.spin * TICK) * craft.offset;
        if craft.speed > 0.0 {
            let mut left = craft.speed * TICK;
            while let Some(&next) = craft.waypoints.first().filter(|_| left > 0.0) {
                let distance = craft.position.distance(next);
                craft.position = craft.position.move_towards(next, left);
                if distance <= left {
                    craft.waypoints.remove(0);
                }
                left -= distance;
            }
            continue;
        }
        let pulls = wells
            .iter()
            .filter(|_| craft.is_attracted)
            .map(|&(place, well)| {
                let offset = place - craft.position;
                offset * well.strength / offset.length().max(well.radius).powi(3)
            });
        craft.velocity +=
            (craft.acceleration + pulls.sum::<Vec3>() - craft.drag * craft.velocity) * TICK;
        craft.position += craft.velocity * TICK;
    }
}

/// When each pair that starts apart first touches, with straight flight between ticks.
fn play(mut crafts: Vec<Craft>) -> Contacts {
    let mut contacts = Contacts::new();
    for tick in 0..((HORIZON + SLACK) / TICK) as usize {
        let centre = |craft: &Craft| craft.position + craft.offset;
        let before: Vec<_> = crafts.iter().map(centre).collect();
        step(&mut crafts);
        let moves = crafts.iter().zip(before).map(|(craft, from)| {
            Body::new(from, (centre(craft) - from) / TICK, craft.radius.unwrap())
        });
        let moves: Vec<_> = moves.collect();
        for (a, b) in (0..moves.len()).flat_map(|b| (0..b).map(move |a| (a, b))) {
            if moves[a].position.distance(moves[b].position)
                < moves[a].radius + moves[b].radius + 50.0
                && let Some(impact) = first_impact(moves[a], moves[b], TICK)
            {
                contacts
                    .entry([a, b])
                    .or_insert(tick as f32 * TICK + impact.time);
            }
        }
    }
    contacts
}

fn predict(crafts: &[Craft]) -> Contacts {
    let mut game = Game::new(HORIZON);
    game.settings().integration_step = TICK;
    for (key, craft) in crafts.iter().enumerate() {
        let [_, body] = craft.spawn::<Vec2>(&mut game);
        game.insert(body, PredictionKey(key as u64));
    }
    contacts_in(&mut game)
}

/// One tick's predictions, by the keys of their bodies.
fn contacts_in(game: &mut Game) -> Contacts {
    let hits = game.first_contacts::<Vec2>();
    let key = |body| game.get::<PredictionKey>(body).0 as usize;
    hits.iter()
        .map(|hit| ([hit.a, hit.b].map(key), hit.impact.time))
        .collect()
}

/// How many of `these` contacts are still to come within the horizon, and the percentage of them that `those` also has on time.
fn share(these: &Contacts, those: &Contacts) -> (usize, f32) {
    let due: Vec<_> = these
        .iter()
        .filter(|&(_, &time)| time > 0.0 && time <= HORIZON)
        .collect();
    let matched = due.iter().filter(|&&(pair, time)| {
        those
            .get(pair)
            .is_some_and(|other| (other - time).abs() <= SLACK)
    });
    (due.len(), 100.0 * matched.count() as f32 / due.len() as f32)
}

/// The craft as a game would describe it with only a velocity, and no forces or spin.
fn straightened(craft: &Craft) -> Craft {
    let mut next = [craft.clone()];
    step(&mut next);
    let position = craft.position + craft.offset;
    let velocity = (next[0].position + next[0].offset - position) / TICK;
    Craft {
        position,
        velocity,
        radius: craft.radius,
        ..Craft::default()
    }
}

fn check(name: &str, craft: fn(&mut Rng, usize) -> Craft) {
    let mut rng = Rng::with_seed(14);
    let crafts: Vec<_> = (0..300).map(|index| craft(&mut rng, index)).collect();
    let (contacts, predictions) = (play(crafts.clone()), predict(&crafts));
    let straight = predict(&crafts.iter().map(straightened).collect::<Vec<_>>());
    let ((count, foreseen), (_, came_true)) = (
        share(&contacts, &predictions),
        share(&predictions, &contacts),
    );
    let before = [share(&contacts, &straight).1, share(&straight, &contacts).1];
    println!(
        "| {name} | {count} | {foreseen:.1}% | {came_true:.1}% | {:.0}%, {:.0}% |",
        before[0], before[1]
    );
    assert!(
        count >= 200 && foreseen >= 99.0 && came_true >= 99.0,
        "{count}, {foreseen}, {came_true}"
    );
    assert!(before[0] < 70.0, "straight lines would do for this game");
}

fn any(rng: &mut Rng, motion: Motion, size: f32) -> Craft {
    Craft {
        radius: Some(2.0 + 4.0 * rng.f32()),
        ..Craft::any::<Vec2>(rng, motion, size)
    }
}

#[test]
fn predictions_come_true_in_orbit() {
    check("Ships in orbit round a planet with a moon", |rng, index| {
        const STRENGTH: f32 = 8e6;
        let (outward, distance) = (
            Vec2::from_angle(rng.f32() * 6.3).extend(0.0),
            200.0 + 500.0 * rng.f32(),
        );
        let velocity =
            Vec3::Z.cross(outward) * (STRENGTH / distance).sqrt() * (0.5 + 0.7 * rng.f32());
        let ship = Craft {
            position: outward * distance,
            velocity,
            ..any(rng, Motion::Orbit, 0.0)
        };
        match index {
            0 => Craft {
                attractor: Some(Attractor::new(STRENGTH, 120.0)),
                radius: Some(120.0),
                ..Craft::default()
            },
            1 => Craft {
                attractor: Some(Attractor::new(2e5, 30.0)),
                radius: Some(30.0),
                ..ship
            },
            _ => ship,
        }
    });
}

#[test]
fn predictions_come_true_under_thrust() {
    check("Ships under thrust", |rng, _| {
        any(rng, Motion::Thrust, 400.0)
    });
}

#[test]
fn predictions_come_true_for_shells() {
    check("Shells and drones", |rng, index| {
        let drone = any(rng, Motion::Straight, 500.0);
        if index % 2 == 0 {
            return drone;
        }
        let (position, velocity) = (
            drone.position.with_y(-600.0),
            drone.velocity * 4.0 + Vec3::Y * 1200.0,
        );
        Craft {
            position,
            velocity,
            acceleration: Vec3::NEG_Y * 980.0,
            ..drone
        }
    });
}

#[test]
fn predictions_come_true_for_sliding_pucks() {
    check("Sliding pucks", |rng, _| {
        let puck = any(rng, Motion::Straight, 400.0);
        Craft {
            velocity: puck.velocity * 6.0,
            drag: 0.5 + rng.f32(),
            ..puck
        }
    });
}

#[test]
fn predictions_come_true_on_patrol() {
    check("Patrols on waypoints", |rng, _| {
        any(rng, Motion::Waypoints, 300.0)
    });
}

#[test]
fn predictions_come_true_at_a_spinning_station() {
    check("Ships at a spinning station", |rng, index| {
        if index >= 60 {
            let ship = any(rng, Motion::Straight, 400.0);
            return Craft {
                velocity: Vec3::X * 30.0,
                ..ship
            };
        }
        let offset =
            Vec2::from_angle((index % 3) as f32 * 2.1).extend(0.0) * (20 + index / 3 * 20) as f32;
        Craft {
            spin: Vec3::Z * 0.4,
            offset,
            radius: Some(8.0),
            ..Craft::default()
        }
    });
}

#[test]
fn predictions_come_true_for_long_ships_that_turn() {
    const RADIUS: f32 = 2.0;
    let mut rng = Rng::with_seed(14);
    // The offset leads from the ship's centre to its nose.
    let ships = (0..200).map(|_| Craft {
        offset: Vec2::from_angle(rng.f32() * 6.3).extend(0.0) * 25.0,
        spin: Vec3::Z * (rng.f32() - 0.5),
        ..any(&mut rng, Motion::Thrust, 600.0)
    });
    let mut ships: Vec<_> = ships.collect();

    let mut game = Game::new(HORIZON);
    game.settings().integration_step = TICK;
    for (key, ship) in ships.iter().enumerate() {
        let [craft, _] = Craft {
            offset: Vec3::ZERO,
            radius: None,
            ..ship.clone()
        }
        .spawn::<Vec2>(&mut game);
        game.insert(
            craft,
            (
                Vec2::hull(&[-ship.offset, ship.offset], RADIUS),
                PredictionKey(key as u64),
            ),
        );
    }
    let predictions = contacts_in(&mut game);

    let mut contacts = Contacts::new();
    for tick in 0..=((HORIZON + SLACK) / TICK) as usize {
        for (a, b) in (0..ships.len()).flat_map(|b| (0..b).map(move |a| (a, b))) {
            let keel = |ship: &Craft| {
                [-ship.offset, ship.offset].map(|end| (ship.position + end).as_dvec3())
            };
            if ships[a].position.distance(ships[b].position) < 55.0
                && signed_distance::<Vec2>(&keel(&ships[a]), &keel(&ships[b]))
                    <= (2.0 * RADIUS).into()
            {
                contacts.entry([a, b]).or_insert(tick as f32 * TICK);
            }
        }
        step(&mut ships);
    }
    let ((count, foreseen), (_, came_true)) = (
        share(&contacts, &predictions),
        share(&predictions, &contacts),
    );
    println!("| Long ships that turn | {count} | {foreseen:.1}% | {came_true:.1}% | |");
    assert!(
        count >= 200 && foreseen >= 99.0 && came_true >= 99.0,
        "{count}, {foreseen}, {came_true}"
    );
}
