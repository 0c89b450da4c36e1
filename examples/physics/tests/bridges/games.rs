//! Whole games on seeded random levels, in which predictions through contacts are held against the engine. `--nocapture` prints the
//! table that is in the docs. Set the environment variable `SEEDS` for a longer run.

use std::collections::HashMap;

use bevy::prelude::*;
use collision_predict::prelude::*;
use fastrand::Rng;

use super::game::Game;
use super::glue;
use super::space::{Vector, in_3d, vector};
use crate::thing::{Form, Kind, Thing};

/// Contacts count if they are this many seconds ahead.
const AHEAD: std::ops::RangeInclusive<f32> = 1.0..=2.75;
/// A prediction is right if it is within this many seconds.
const SLACK: f32 = 0.1;
/// Half of a level's length and of its depth.
const HALF: Vec2 = vec2(24.0, 2.0);

/// The forms of characters.
const FIGURES: [Form; 2] = [Form::Capsule(0.3, 0.8), Form::Box(vec3(0.6, 1.4, 0.6))];

/// What a game does on each frame.
type Driver = Box<dyn FnMut(&mut Game)>;

/// A game that has been set up: the colliders whose contacts count, and the game's own code.
struct Play {
    targets: Vec<Entity>,
    drive: Driver,
}

fn between(rng: &mut Rng, low: f32, high: f32) -> f32 {
    low.lerp(high, rng.f32())
}

/// A point with this x and y, and in 3D any z within `depth` of zero.
fn point(rng: &mut Rng, x: f32, y: f32, depth: f32) -> Vec3 {
    in_3d(vector(vec3(x, y, between(rng, -depth, depth))))
}

/// A static slab whose top runs between two points.
fn slab(from: Vec2, to: Vec2) -> Thing {
    let centre = from.midpoint(to) - (to - from).normalize().perp();
    let mut slab = Thing::new(
        Form::Box(vec3(from.distance(to), 2.0, 40.0)),
        centre.extend(0.0),
    )
    .of_kind(Kind::Static);
    slab.place.rotate_z((to - from).to_angle());
    slab
}

/// Spawns ground that falls from left to right, in steps and in slopes of up to this `steepness`. Returns the top of each stretch.
fn spawn_ground(
    game: &mut Game,
    rng: &mut Rng,
    steepness: f32,
    surface: impl Bundle + Clone,
) -> Vec<[Vec2; 2]> {
    let (mut at, mut stretches) = (vec2(-HALF.x, 0.0), Vec::new());
    while at.x < 2.0 * HALF.x {
        let run = between(rng, 4.0, 9.0);
        let next = at + vec2(run, -run * steepness * between(rng, 0.1, 1.0));
        game.spawn_with(slab(at, next), surface.clone());
        stretches.push([at, next]);
        at = next - vec2(0.5, between(rng, 0.5, 2.0));
    }
    stretches
}

/// A point at some `height` over the ground, and no further right than `last`.
fn over(rng: &mut Rng, ground: &[[Vec2; 2]], last: f32, height: f32) -> Vec3 {
    let x = between(rng, 1.0 - HALF.x, last);
    let [from, to] = *ground.iter().find(|ends| x <= ends[1].x + 0.6).unwrap();
    point(
        rng,
        x,
        from.y.lerp(to.y, (x - from.x) / (to.x - from.x)) + height,
        HALF.y / 2.0,
    )
}

fn spawn_sensor(game: &mut Game, position: Vec3) -> Entity {
    game.spawn_with(
        Thing::new(Form::Ball(0.3), position).of_kind(Kind::Static),
        glue::Sensor,
    )
}

fn spawn_sensors(
    game: &mut Game,
    rng: &mut Rng,
    ground: &[[Vec2; 2]],
    highest: f32,
) -> Vec<Entity> {
    let places = (0..24).map(|_| {
        let height = between(rng, 0.3, highest);
        over(rng, ground, HALF.x, height)
    });
    places
        .collect::<Vec<_>>()
        .into_iter()
        .map(|place| spawn_sensor(game, place))
        .collect()
}

/// The layers of bodies that pass through each other, so that each is a trial of its own.
fn apart() -> impl Bundle {
    glue::layers(2, 1)
}

/// Throws balls from some `heights` over the ground, at speeds of up to `speed`.
fn balls(
    game: &mut Game,
    rng: &mut Rng,
    [steepness, restitution, height, speed]: [f32; 4],
) -> Play {
    let ground = spawn_ground(game, rng, steepness, glue::restitution(restitution));
    for _ in 0..20 {
        let (radius, drop) = (between(rng, 0.25, 0.5), height * rng.f32());
        let place = over(rng, &ground, HALF.x / 2.0, 1.1 * radius + drop);
        let forward = speed * rng.f32();
        let velocity = point(rng, forward, 0.0, 0.2);
        game.spawn_with(
            Thing {
                velocity,
                ..Thing::new(Form::Ball(radius), place)
            },
            (apart(), glue::restitution(restitution)),
        );
    }
    Play {
        targets: spawn_sensors(game, rng, &ground, 1.0 + 2.0 * restitution),
        drive: Box::new(|_| {}),
    }
}

/// Spawns characters of some `forms` at up to some `height` over the `ground`. Their game sets their sideways speed on each frame.
fn runners(
    game: &mut Game,
    rng: &mut Rng,
    (ground, height): (&[[Vec2; 2]], f32),
    forms: &[Form],
) -> Play {
    let runners: Vec<_> = (0..20)
        .map(|index| {
            let form = forms[index % forms.len()];
            let drop = if height > 0.0 {
                height * rng.f32()
            } else {
                0.0
            };
            let runner = game.spawn_with(
                Thing::new(form, over(rng, ground, HALF.x / 2.0, 0.75 + drop)),
                (apart(), glue::LockedAxes::ROTATION_LOCKED),
            );
            if index % 4 < 2 {
                game.entity(runner).insert(glue::friction(0.0));
            }
            (runner, between(rng, 3.0, 6.0))
        })
        .collect();
    let drive = move |game: &mut Game| {
        runners
            .iter()
            .for_each(|&(runner, speed)| glue::walk(&mut game.entity(runner), Vec2::X * speed))
    };
    Play {
        targets: spawn_sensors(game, rng, ground, 2.0),
        drive: Box::new(drive),
    }
}

fn characters(game: &mut Game, rng: &mut Rng) -> Play {
    let ground = spawn_ground(game, rng, 0.0, ());
    runners(game, rng, (&ground, 0.0), &FIGURES)
}

/// Characters that fall against blocks which hang in the air, and that run into kerbs. In 3D the blocks are turned, and some stand on the
/// ground, so that the characters slide round them. Half of the blocks are smooth.
fn obstacle_course(game: &mut Game, rng: &mut Rng) -> Play {
    let ground = spawn_ground(game, rng, 0.0, ());
    let is_solid = in_3d(vector(Vec3::Z)) == Vec3::Z;
    for (index, &[from, to]) in ground.iter().enumerate() {
        let (middle, is_standing) = (from.midpoint(to), is_solid && index % 2 == 0);
        let size = vec3(1.0, 2.0, if is_standing { 1.0 } else { 6.0 });
        let height = if is_standing {
            1.0
        } else {
            between(rng, 2.6, 3.2)
        };
        let mut block = Thing::new(
            Form::Box(size),
            point(rng, from.x + 2.0, from.y + height, 0.5),
        )
        .of_kind(Kind::Static);
        block.place.rotate_y(if is_standing {
            between(rng, 0.6, 1.0)
        } else {
            0.0
        });
        game.spawn_with(block, glue::friction(if rng.bool() { 0.0 } else { 0.5 }));
        if index % 3 == 0 {
            let kerb = Form::Box(vec3(1.0, between(rng, 0.1, 0.5), 6.0));
            game.spawn(Thing::new(kerb, (middle + Vec2::X).extend(0.0)).of_kind(Kind::Static));
        }
    }
    runners(game, rng, (&ground, 4.0), &FIGURES)
}

/// Capsules on hills that are made of boxes. Either engine would snag a box for good at some of the seams.
fn ramps(game: &mut Game, rng: &mut Rng) -> Play {
    let (mut at, mut ground) = (vec2(-HALF.x, 0.0), Vec::new());
    while at.x < 2.0 * HALF.x {
        let next = at + vec2(1.0, between(rng, -0.3, 0.3)) * between(rng, 4.0, 9.0);
        game.spawn(slab(at, next));
        ground.push([at, next]);
        at = next;
    }
    runners(game, rng, (&ground, 0.3), &FIGURES[..1])
}

/// Lively balls that bounce on the ground and off each other, in groups of five.
fn lively_balls(game: &mut Game, rng: &mut Rng) -> Play {
    let lively = glue::restitution(0.7);
    let corners = [
        vec2(-4.0, 9.0),
        vec2(-4.0, 0.0),
        vec2(4.0, 0.0),
        vec2(4.0, 9.0),
    ];
    corners
        .windows(2)
        .for_each(|ends| _ = game.spawn_with(slab(ends[0], ends[1]), lively));
    for index in 0..20 {
        let (group, x, y) = (
            index / 5,
            1.5 * (index % 5) as f32 - 3.0,
            between(rng, 2.0, 7.0),
        );
        let velocity = vec3(between(rng, -5.0, 5.0), between(rng, -3.0, 3.0), 0.0);
        let thing = Thing {
            velocity,
            ..Thing::new(Form::Ball(between(rng, 0.25, 0.5)), point(rng, x, y, 0.2))
        };
        game.spawn_with(thing, (glue::layers(2 << group, 1 | 2 << group), lively));
    }
    let places: Vec<_> = (0..8)
        .map(|_| vec3(between(rng, -3.5, 3.5), between(rng, 0.3, 3.0), 0.0))
        .collect();
    Play {
        targets: places
            .into_iter()
            .map(|place| spawn_sensor(game, place))
            .collect(),
        drive: Box::new(|_| {}),
    }
}

/// Spawns four cushions round a table of this `half` size, in a world with no gravity.
fn spawn_cushions(game: &mut Game, half: Vec2, surface: impl Bundle + Clone) -> Vec<Entity> {
    glue::set_gravity(game.world(), Vec3::ZERO);
    let corners = [
        -half,
        half.with_y(-half.y),
        half,
        half.with_x(-half.x),
        -half,
    ];
    corners
        .windows(2)
        .map(|ends| game.spawn_with(slab(ends[0], ends[1]), surface.clone()))
        .collect()
}

fn cushions(game: &mut Game, rng: &mut Rng) -> Play {
    let half = vec2(between(rng, 6.0, 9.0), between(rng, 3.0, 5.0));
    spawn_cushions(game, half, glue::restitution(0.8));
    let anywhere =
        |rng: &mut Rng| ((vec2(rng.f32(), rng.f32()) * 2.0 - 1.0) * (half - 1.0)).extend(0.0);
    for _ in 0..20 {
        let velocity = (Vec2::from_angle(7.0 * rng.f32()) * between(rng, 6.0, 14.0)).extend(0.0);
        game.spawn_with(
            Thing {
                velocity,
                ..Thing::new(Form::Ball(0.3), anywhere(rng))
            },
            (apart(), glue::restitution(0.8), glue::damping(0.4, 0.4)),
        );
    }
    Play {
        targets: (0..10).map(|_| spawn_sensor(game, anywhere(rng))).collect(),
        drive: Box::new(|_| {}),
    }
}

/// Several tables, in each of which a cue ball is struck at one of five others. Every contact counts.
fn pool(game: &mut Game, rng: &mut Rng) -> Play {
    let mut targets = spawn_cushions(
        game,
        vec2(12.0, 6.0),
        (glue::restitution(0.9), glue::friction(0.1)),
    );
    for table in 0..12 {
        let places: Vec<_> = (0..6)
            .map(|index| {
                vec3(
                    3.5 * index as f32 - 10.0 + 2.0 * rng.f32(),
                    between(rng, -5.0, 5.0),
                    0.0,
                )
            })
            .collect();
        let aim =
            (places[rng.usize(1..6)] + Vec3::Y * between(rng, -0.6, 0.6) - places[0]).normalize();
        for (index, &place) in places.iter().enumerate() {
            let velocity = if index == 0 {
                aim * between(rng, 8.0, 14.0)
            } else {
                Vec3::ZERO
            };
            let own = (
                glue::layers(2 << table, 1 | 2 << table),
                glue::restitution(0.9),
                glue::friction(0.1),
                glue::damping(0.3, 0.3),
            );
            targets.push(game.spawn_with(
                Thing {
                    velocity,
                    ..Thing::new(Form::Ball(0.5), place)
                },
                own,
            ));
        }
    }
    Play {
        targets,
        drive: Box::new(|_| {}),
    }
}

/// Crates and characters that stand on platforms, which shuttle to and fro. The game tells the plugin where each platform will turn.
fn riders(game: &mut Game, rng: &mut Rng) -> Play {
    let (mut shuttles, mut targets) = (Vec::new(), Vec::new());
    for index in 0..12 {
        let (start, way) = (
            Vec3::Y * 10.0 * index as f32,
            vec3(1.0, between(rng, -0.03, 0.03), 0.0),
        );
        let (speed, seconds) = (between(rng, 1.0, 2.0), between(rng, 1.5, 2.5));
        let platform = Thing::new(Form::Box(vec3(6.0, 1.0, 4.0)), start).of_kind(Kind::Kinematic);
        shuttles.push((game.spawn(platform), platform, way * speed, seconds));
        let rider = game.spawn_with(
            Thing::new(
                [Form::Box(vec3(1.0, 0.6, 1.0)), Form::Capsule(0.2, 0.2)][index % 2],
                start + Vec3::Y * 0.8,
            ),
            apart(),
        );
        if index % 2 == 1 {
            game.entity(rider).insert(glue::LockedAxes::ROTATION_LOCKED);
        }
        for share in [0.1, 0.5, 0.75] {
            targets.push(spawn_sensor(
                game,
                start + way * (speed * seconds * share) + Vec3::Y * 1.1,
            ));
        }
    }
    let began = game.now();
    let drive = move |game: &mut Game| {
        for &(entity, platform, velocity, seconds) in &shuttles {
            let (lap, phase) = (
                ((game.now() - began) / seconds) as u32,
                (game.now() - began) % seconds,
            );
            let velocity = if lap % 2 == 0 { velocity } else { -velocity };
            let turn = game.entity(entity).get::<Transform>().unwrap().translation
                + velocity * (seconds - phase);
            let turns = [
                turn,
                turn - velocity * seconds,
                turn,
                turn - velocity * seconds,
            ]
            .map(vector);
            glue::launch(
                &mut game.entity(entity),
                &Thing {
                    velocity,
                    ..platform
                },
            );
            game.entity(entity)
                .insert(PlannedPath::<Vector>::waypoints(turns, velocity.length()));
        }
    };
    Play {
        targets,
        drive: Box::new(drive),
    }
}

/// Balls that swing on ropes and on hinges, through sensors.
fn pendulums(game: &mut Game, rng: &mut Rng) -> Play {
    let mut targets = Vec::new();
    for index in 0..12 {
        let (pivot, length, angle) = (
            Vec3::X * 12.0 * index as f32,
            between(rng, 2.0, 5.0),
            between(rng, 0.7, 1.4),
        );
        let at = |angle: f32| pivot + Quat::from_rotation_z(angle) * Vec3::NEG_Y * length;
        let hook = game.spawn(Thing::new(Form::Ball(0.1), pivot).of_kind(Kind::Static));
        let bob = game.spawn(Thing::new(Form::Ball(0.4), at(angle)));
        match index % 2 {
            0 => glue::rope(game.world(), [hook, bob], length),
            _ => glue::hinge(game.world(), [hook, bob], [Vec3::ZERO, pivot - at(angle)]),
        }
        targets.extend([-0.5, 0.4].map(|share| spawn_sensor(game, at(share * angle))));
    }
    Play {
        targets,
        drive: Box::new(|_| {}),
    }
}

/// Balls on ropes and on hinges that swing into walls, or into other such balls. Every contact counts, as do those with sensors.
fn wrecking_balls(game: &mut Game, rng: &mut Rng) -> Play {
    let mut targets = Vec::new();
    for index in 0..12 {
        let (pivot, length, angle) = (
            Vec3::X * 16.0 * index as f32,
            between(rng, 2.0, 5.0),
            between(rng, 0.7, 1.4),
        );
        let (lively, at) = (glue::restitution(between(rng, 0.6, 0.9)), |angle: f32| {
            Quat::from_rotation_z(angle) * Vec3::NEG_Y * length
        });
        let mut hang = |pivot: Vec3, angle: f32| {
            let hook = game.spawn(Thing::new(Form::Ball(0.1), pivot).of_kind(Kind::Static));
            let bob = game.spawn_with(Thing::new(Form::Ball(0.4), pivot + at(angle)), lively);
            match index % 2 {
                0 => glue::rope(game.world(), [hook, bob], length),
                _ => glue::hinge(game.world(), [hook, bob], [Vec3::ZERO, -at(angle)]),
            }
            bob
        };
        targets.push(hang(pivot, angle));
        if index % 3 == 0 {
            targets.push(hang(pivot - Vec3::X * between(rng, 0.85, 1.2), 0.0));
        } else {
            let x = pivot.x - between(rng, 0.5, 1.0);
            game.spawn_with(slab(vec2(x, -0.5), vec2(x, -8.0)), lively);
        }
        spawn_sensor(game, pivot + at(0.5 * angle));
    }
    Play {
        targets,
        drive: Box::new(|_| {}),
    }
}

#[derive(Resource)]
struct Idle;

type SetUp = fn(&mut Game, &mut Rng) -> Play;
type Pair = [Entity; 2];
/// A time at which a game is judged, with the seconds until each contact that is then expected.
type Look = (f32, HashMap<Pair, f32>);

/// The times at which a game is judged.
const LOOKS: [f32; 3] = [0.3, 0.9, 1.5];

/// Plays a game. Returns its predictions at each of the `LOOKS`, and the times of each pair's real contacts. At any look that is
/// `nudged`, each ball is moved by a millimetre.
fn play(set_up: SetUp, seed: u64, nudged: Option<usize>) -> (Vec<Look>, HashMap<Pair, Vec<f32>>) {
    let (mut game, mut rng) = (Game::new(), Rng::with_seed(seed));
    // To save time, a short run predicts only from a little before each frame that is judged. Those frames still use kept paths.
    let lead = if std::env::var("SEEDS").is_ok() {
        f32::INFINITY
    } else {
        0.1
    };
    game.app.configure_sets(
        glue::PREDICTS_IN,
        PredictionSystems::Predict.run_if(not(resource_exists::<Idle>)),
    );
    let Play { targets, mut drive } = set_up(&mut game, &mut rng);
    let counts = |pair: [Entity; 2]| {
        pair.iter()
            .any(|body| targets.contains(body))
            .then(|| [pair[0].min(pair[1]), pair[0].max(pair[1])])
    };
    let (mut looks, mut contacts) = (Vec::new(), HashMap::<_, Vec<f32>>::new());
    while game.now() < LOOKS[2] + AHEAD.end() + 2.0 * SLACK {
        let is_due = LOOKS
            .get(looks.len())
            .is_some_and(|&time| game.now() >= time);
        if LOOKS.get(looks.len()).is_some_and(|&time| {
            game.now() >= time - lead && nudged.is_none_or(|look| look == looks.len())
        }) {
            game.world().remove_resource::<Idle>();
        } else {
            game.world().insert_resource(Idle);
        }
        drive(&mut game);
        game.frame();
        if is_due {
            let mut warnings = HashMap::new();
            for hit in game.predictions() {
                warnings.extend(
                    counts([hit.a, hit.b])
                        .map(|pair| (pair, hit.impact.time))
                        .filter(|(pair, _)| !warnings.contains_key(pair)),
                );
            }
            if nudged == Some(looks.len()) {
                let mut balls = game
                    .world()
                    .query_filtered::<&mut Transform, With<Bounces>>();
                for mut place in balls.iter_mut(game.world()) {
                    place.translation += Vec2::from_angle(7.0 * rng.f32()).extend(0.0) * 1e-3;
                }
            }
            looks.push((game.now(), warnings));
        }
        // An engine also starts a contact for bodies that only come near. So a contact counts once it pushes, or overlaps a sensor.
        let now = game.now() - glue::FRAMES_LATE / glue::FRAME_RATES[0];
        for touch in std::mem::take(&mut game.touches) {
            let is_sensed = touch
                .pair
                .iter()
                .any(|&body| game.entity(body).contains::<glue::Sensor>());
            let is_real = if is_sensed {
                glue::is_overlapping
            } else {
                glue::is_pressed
            };
            if is_real(game.world(), touch.pair) {
                counts(touch.pair)
                    .into_iter()
                    .for_each(|pair| contacts.entry(pair).or_default().push(now));
            } else if now - touch.time < 0.5 {
                game.touches.push(touch);
            }
        }
    }
    (looks, contacts)
}

/// The seconds from `now` until the next of some `times`.
fn next_after(now: f32, times: &[f32]) -> Option<f32> {
    Some(times.iter().find(|&&time| time > now)? - now)
}

/// How many `contacts` there were and how many the `looks` foresaw, and how many warnings there were and how many came true.
fn tally((looks, contacts): (Vec<Look>, HashMap<Pair, Vec<f32>>)) -> [usize; 4] {
    let mut tally = [0; 4];
    for (now, warnings) in &looks {
        let next = |pair| next_after(*now, contacts.get(pair)?);
        let happened = contacts
            .keys()
            .map(|pair| (0, next(pair), warnings.get(pair).copied()));
        for (side, time, other) in happened.chain(
            warnings
                .iter()
                .map(|(pair, &time)| (2, Some(time), next(pair))),
        ) {
            // A pair that overlaps now has that as its prediction.
            if let Some(time) = time.filter(|time| AHEAD.contains(time) && other != Some(0.0)) {
                tally[side] += 1;
                tally[side + 1] +=
                    usize::from(other.is_some_and(|other| (other - time).abs() <= SLACK));
            }
        }
    }
    tally
}

/// Prints a row of the table, and returns the per cent foreseen and the per cent that came true. A short run has this many `seeds`.
fn measure(name: &str, seeds: u64, tally: impl Fn(u64) -> [usize; 4]) -> [f32; 2] {
    let seeds = std::env::var("SEEDS").map_or(seeds, |count| count.parse().unwrap());
    let [contacts, foreseen, warnings, came_true] =
        (0..seeds).map(tally).fold([0; 4], |sum, next| {
            [0, 1, 2, 3].map(|index| sum[index] + next[index])
        });
    let shares = [(foreseen, contacts), (came_true, warnings)]
        .map(|(part, all)| 100.0 * part as f32 / all as f32);
    println!(
        "| {name} | {} | {contacts} | {:.0} / {:.0} |",
        module_path!(),
        shares[0],
        shares[1]
    );
    assert!(contacts >= 50, "{contacts}");
    shares
}

fn check_with(seeds: u64, least: f32, name: &str, set_up: SetUp) {
    let shares = measure(name, seeds, |seed| tally(play(set_up, seed, None)));
    assert!(shares.iter().all(|&share| share >= least), "{shares:?}");
}

fn check(name: &str, set_up: SetUp) {
    check_with(3, 90.0, name, set_up);
}

#[test]
fn characters_that_run_off_ledges() {
    check("Characters that run off ledges", characters);
}

#[test]
fn characters_that_push_against_walls_and_kerbs() {
    // Few of these characters get as far as a sensor, so it takes more levels to judge them.
    check_with(
        8,
        glue::PUSHERS_PER_CENT,
        "Characters that push against walls and kerbs",
        obstacle_course,
    );
}

#[test]
fn characters_on_ramps_of_boxes() {
    check("Characters on ramps of boxes", ramps);
}

/// Such balls are chaotic, so they are held against what the engine itself foresees from a state that is off by a millimetre.
#[test]
fn lively_balls_that_hit_each_other() {
    // Both figures vary by some per cent over a few levels. The build for Bevy 0.20 is optimized, and has time for more.
    let seeds = if cfg!(bevy_0_20) { 12 } else { 3 };
    let ours = measure("Lively balls that hit each other", seeds, |seed| {
        tally(play(lively_balls, seed, None))
    });
    let engines = measure(
        "The same, as the engine itself foresees them",
        seeds,
        |seed| {
            let (mut looks, contacts) = play(lively_balls, seed, None);
            for (index, (now, warnings)) in looks.iter_mut().enumerate() {
                let twin = play(lively_balls, seed, Some(index)).1;
                *warnings = twin
                    .into_iter()
                    .filter_map(|(pair, times)| Some((pair, next_after(*now, &times)?)))
                    .collect();
            }
            tally((looks, contacts))
        },
    );
    assert!(
        ours[0] >= 0.95 * engines[0] && ours[1] >= 0.95 * engines[1],
        "{ours:?} against {engines:?}"
    );
}

#[test]
fn balls_that_roll_down_slopes_and_steps() {
    check("Balls that roll down slopes and steps", |game, rng| {
        balls(game, rng, [0.4, 0.0, 0.0, 2.0])
    });
}

#[test]
fn balls_that_land_dead_and_roll() {
    check("Balls that land dead and roll", |game, rng| {
        balls(game, rng, [0.0, 0.0, 6.0, 8.0])
    });
}

#[test]
fn balls_with_restitution_and_friction() {
    check("Balls with restitution 0.6 and friction", |game, rng| {
        balls(game, rng, [0.1, 0.6, 6.0, 8.0])
    });
}

#[test]
fn damped_balls_between_cushions() {
    check("Damped balls between cushions", cushions);
}

#[test]
fn pool_tables() {
    check("Pool", pool);
}

#[test]
fn riders_on_shuttles() {
    check("Riders on shuttles", riders);
}

#[test]
fn pendulums_on_ropes_and_hinges() {
    check("Pendulums", pendulums);
}

#[test]
fn pendulums_that_hit_things() {
    check("Pendulums that hit walls and each other", wrecking_balls);
}
