//! `PredictionScope::Watched` reports less than `All`, and never anything else.

use crate::support::rooms::{spawn_room, start};
use crate::support::scenes::{assert_same, between, in_cube};
use crate::support::*;

/// A seeded room of things that bounce, fall, fly, spin, stop at an impact or lie still. Returns the game and the watched bodies.
fn world<V: Space>(seed: u64, scope: PredictionScope) -> (Game, Vec<Entity>) {
    let (mut game, rng) = (Game::with_mover(1.5), &mut Rng::with_seed(seed));
    game.settings().scope = scope;
    spawn_room::<V>(&mut game, rng);
    let mut bodies = Vec::new();
    for index in 0..32 {
        let body = game.spawn((
            start::<V>(index, rng),
            V::shape(between(rng, 0.4, 0.9)),
            in_cube::<V>(rng, 9.0).velocity(),
        ));
        let falls = V::of(Vec3::NEG_Y * 10.0).acceleration();
        match rng.u8(..8) {
            0 | 1 => game.insert(
                body,
                (Bounces::new(0.9).with_mass(between(rng, 0.5, 4.0)), falls),
            ),
            2 => game.insert(body, (Bounces::new(1.0), V::default().velocity())),
            3 => game.insert(body, (StopsAtImpact, falls)),
            4 => game.insert(body, StopsAtImpact),
            5 => game.insert(
                body,
                (
                    V::hull(&[Vec3::X * 0.7, Vec3::X * -0.7], 0.2),
                    V::spin(Vec3::Z),
                ),
            ),
            6 => {
                _ = game
                    .world()
                    .entity_mut(body)
                    .remove::<(Velocity2d, Velocity3d)>()
            }
            _ => {}
        }
        bodies.push(body);
    }
    rng.shuffle(&mut bodies);
    bodies.truncate([1, 4, 20][seed as usize % 3]);
    for (index, &body) in bodies.iter().enumerate() {
        match (seed as usize + index) % 4 {
            0 => game.insert(body, Watched),
            1 => game.insert(body, Threats::default()),
            2 => game.insert(body, NearMissMargin(1.0)),
            _ => game.insert(body, ReportsImpacts),
        }
    }
    game.record::<ImpactOccurred>();
    (game, bodies)
}

fn a_watched_body_gets_the_same_answers<V: Space>() {
    let (mut reported, mut left_out) = (0, 0);
    for seed in 0..12 {
        let [(mut all, watched), (mut few, _)] =
            [PredictionScope::All, PredictionScope::Watched].map(|scope| world::<V>(seed, scope));
        for tick in 0..40 {
            let (context, mut expected) = (format!("seed {seed}, tick {tick}"), all.tick_in::<V>());
            left_out += expected
                .extract_if(.., |hit| {
                    !watched.contains(&hit.a) && !watched.contains(&hit.b)
                })
                .count();
            assert_same(&few.tick_in::<V>(), &expected, &context);
            reported += expected.len();
            let told = [&mut all, &mut few].map(|game| {
                let threats: Vec<_> = watched
                    .iter()
                    .map(|&body| game.world().get::<Threats>(body).cloned())
                    .collect();
                let misses = game
                    .world()
                    .resource::<Predictions<V>>()
                    .near_misses()
                    .to_vec();
                let cast = game.ask(|forecast: &Forecast<V>| {
                    forecast.hits(&Probe::new(
                        Body::new(V::of(Vec3::Y * 12.0), V::of(Vec3::X * 9.0), 1.0),
                        1.5,
                    ))
                });
                format!(
                    "{threats:?} {misses:?} {:?} {cast:?}",
                    game.take::<ImpactOccurred>()
                )
            });
            assert_eq!(told[0], told[1], "{context}");
        }
    }
    assert!(
        reported > 1000 && left_out > 1000,
        "{reported} and {left_out}"
    );
}

#[test]
fn a_watched_body_gets_the_same_answers_in_2d() {
    a_watched_body_gets_the_same_answers::<Vec2>();
}

#[test]
fn a_watched_body_gets_the_same_answers_in_3d() {
    a_watched_body_gets_the_same_answers::<Vec3>();
}

#[test]
fn what_cannot_reach_a_watched_body_is_followed_only_when_it_is_asked_about() {
    let mut game = Game::new(3.0);
    game.settings().scope = PredictionScope::Watched;
    game.spawn((at(0.0, -3.0), contacts::ground()));
    let [near, far] =
        [0.0, 1000.0].map(|x| game.spawn(contacts::ball([x, 0.0], [0.0, -2.0], Bounces::new(1.0))));
    assert_eq!(game.tick(), []);
    game.insert(near, Watched);
    let before = game.statistics::<Vec2>().followed_anew;
    assert_eq!(
        (
            game.times(),
            game.statistics::<Vec2>().followed_anew - before
        ),
        (vec![1.0], 1)
    );
    contacts::assert_at(
        contacts::path_of(&mut game, far).position_at(2.0),
        [1000.0, 0.0],
        1e-2,
    );
}

#[test]
fn a_marker_on_a_craft_or_on_a_level_watches_each_of_its_bodies() {
    let mut game = Game::new(3.0);
    game.settings().scope = PredictionScope::Watched;
    let [craft, level] = [
        game.spawn(moving(0.0, 0.0, [4.0, 0.0])),
        game.spawn(at(0.0, 20.0)),
    ];
    for parent in [craft, level] {
        game.spawn((rock(0.0, 0.0), ChildOf(parent)));
    }
    game.spawn(rock(6.0, 0.0));
    game.spawn(bundle(unit([10.0, 20.0], [-4.0, 0.0])));
    (0..3).for_each(|_| _ = game.tick());
    game.insert(level, Watched);
    assert_eq!(game.times(), [2.0]);
    game.insert(craft, Watched);
    assert_eq!(game.times(), [1.0, 2.0]);
}

#[test]
fn a_list_of_threats_can_keep_to_some_layers() {
    let mut game = Game::new(3.0);
    let ship = game.spawn((
        bundle(unit([0.0, 0.0], [4.0, 0.0])),
        Threats::from_layers(0b10),
    ));
    game.spawn(rock(6.0, 0.0));
    let mine = game.spawn((rock(10.0, 0.0), PredictionLayers::new(0b10, u32::MAX)));
    assert_eq!(game.times(), [1.0, 2.0]);
    assert_eq!(
        Vec::from_iter(game.get::<Threats>(ship).iter().map(|threat| threat.other)),
        [mine]
    );
}

#[test]
fn a_knock_reaches_a_watched_body_through_a_long_row() {
    let mut game = Game::new(1.0);
    game.settings().scope = PredictionScope::Watched;
    let row: Vec<_> = (0..12)
        .map(|index| {
            game.spawn(contacts::ball(
                [2.01 * index as f32, 0.0],
                [0.0; 2],
                Bounces::new(1.0),
            ))
        })
        .collect();
    game.spawn(contacts::ball([-2.5, 0.0], [2.0, 0.0], Bounces::new(1.0)));
    game.insert(row[11], Watched);
    let times = game.times();
    assert!(
        times.len() == 1 && (times[0] - 0.305).abs() < 0.01,
        "{times:?}"
    );
}

#[test]
fn a_far_shot_is_stopped_by_a_far_ball_whatever_was_asked_before() {
    let mut game = Game::new(3.0);
    game.settings().scope = PredictionScope::Watched;
    game.spawn((rock(-1000.0, 0.0), Watched));
    let shot = game.spawn((bundle(unit([0.0, 0.0], [10.0, 0.0])), StopsAtImpact));
    game.spawn(contacts::ball([10.0, 0.0], [0.0; 2], Bounces::new(1.0)));
    let target = game.spawn(rock(20.0, 1.5));
    game.run(1);
    let approach = game.ask(|forecast: &Forecast| forecast.between(shot, target).unwrap());
    assert_within(approach.time, 0.8, 1e-3);
}

#[test]
fn a_plain_paddle_knocks_a_still_puck_into_a_watched_goal() {
    let mut game = Game::new(2.0);
    game.settings().scope = PredictionScope::Watched;
    game.spawn((rock(12.0, 0.0), Watched));
    game.spawn(contacts::ball([0.0, 0.0], [0.0; 2], Bounces::new(1.0)));
    game.spawn(bundle(unit([-3.0, 0.0], [10.0, 0.0])));
    assert_within(game.times()[0], 0.1 + 10.0 / 20.0, 1e-2);
}
