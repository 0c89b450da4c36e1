//! A game that moves its own crafts, and sets nothing, gets the right answers.

use bevy_time::Fixed;

use crate::support::{mixes::any, *};

const GRAVITY: Vec2 = vec2(0.0, -980.0);

/// How the game moves a craft.
#[derive(Component, Clone, Copy, Debug)]
struct Stepping {
    moves_first: bool,
    substeps: u8,
}

const USUAL: Stepping = Stepping {
    moves_first: false,
    substeps: 1,
};
const MOVING_FIRST: Stepping = Stepping {
    moves_first: true,
    substeps: 1,
};

impl Stepping {
    fn step(
        self,
        [position, velocity]: [&mut Vec2; 2],
        force: impl Fn(Vec2, Vec2) -> Vec2,
        seconds: f32,
    ) {
        let seconds = seconds / f32::from(self.substeps);
        for _ in 0..self.substeps {
            *position += *velocity * seconds * f32::from(self.moves_first);
            *velocity += force(*position, *velocity) * seconds;
            *position += *velocity * seconds * f32::from(!self.moves_first);
        }
    }
}

/// An acceleration, a drag, and whether the planet pulls.
type Forces = (Vec2, f32, bool);
const PLANET: Attractor = Attractor::new(4e6, 20.0);

fn force((acceleration, drag, is_attracted): Forces) -> impl Fn(Vec2, Vec2) -> Vec2 {
    move |position, velocity| {
        acceleration - velocity * drag + PLANET.pull(position) * f32::from(is_attracted)
    }
}

fn fly(
    mut crafts: Query<(
        &Stepping,
        &mut Transform,
        &mut Velocity2d,
        (&Acceleration2d, &LinearDrag, Has<Attracted>),
    )>,
    time: Res<Time>,
) {
    for (stepping, mut transform, mut velocity, (acceleration, drag, is_attracted)) in &mut crafts {
        let mut position = transform.translation.truncate();
        stepping.step(
            [&mut position, &mut velocity],
            force((acceleration.0, drag.0, is_attracted)),
            time.delta_secs(),
        );
        transform.translation = position.extend(0.0);
    }
}

fn game(schedule: impl ScheduleLabel) -> Game {
    let mut game = Game::with(5.0, |app| _ = app.add_systems(schedule, fly));
    game.spawn(PLANET);
    game
}

/// Fires a shell, and puts a target exactly where the shell will be after `steps` steps of `seconds` each.
fn fire(
    game: &mut Game,
    rng: &mut Rng,
    stepping: Stepping,
    forces: Forces,
    (steps, seconds): (usize, f32),
) -> [Entity; 2] {
    let (mut position, mut velocity) = (
        vec2(200.0, 0.0) + any::<Vec2>(rng, 30.0),
        vec2(0.0, 150.0) + any::<Vec2>(rng, 20.0),
    );
    let motion = (
        Velocity2d(velocity),
        Acceleration2d(forces.0),
        LinearDrag(forces.1),
    );
    let shell = game.spawn((
        at(position.x, position.y),
        BoundingCircle2d::new(0.2),
        motion,
        stepping,
    ));
    if forces.2 {
        game.insert(shell, Attracted);
    }
    (0..steps).for_each(|_| stepping.step([&mut position, &mut velocity], force(forces), seconds));
    [
        shell,
        game.spawn((at(position.x, position.y), BoundingCircle2d::new(0.2))),
    ]
}

fn is_foreseen(game: &Game, [shell, target]: [Entity; 2]) -> bool {
    game.predictions()
        .involving(shell)
        .any(|hit| hit.b == target)
}

#[test]
fn each_way_of_stepping_is_learned_side_by_side_within_two_ticks() {
    let (mut game, rng) = (game(FixedUpdate), &mut Rng::with_seed(1));
    let mut shots = Vec::new();
    for stepping in [
        USUAL,
        MOVING_FIRST,
        Stepping {
            substeps: 3,
            ..USUAL
        },
    ] {
        for forces in [
            (GRAVITY + Vec2::X * 500.0, 0.0, false),
            (GRAVITY, 0.8, false),
            (Vec2::ZERO, 0.0, true),
        ] {
            shots.extend((0..10).map(|_| {
                (
                    fire(&mut game, rng, stepping, forces, (100, 1.0 / 64.0)),
                    stepping,
                    forces,
                )
            }));
        }
    }
    game.run(1);
    for _ in 0..60 {
        game.run(1);
        for (shot, stepping, forces) in &shots {
            assert!(is_foreseen(&game, *shot), "{stepping:?}, {forces:?}");
        }
    }
}

/// The order in which a step accelerates, damps and moves, and the share of the velocity that it keeps, given k·dt.
#[derive(Component, Clone, Copy, Debug)]
struct Damped(&'static str, fn(f32) -> f32);

impl Damped {
    fn step(self, [position, velocity]: [&mut Vec2; 2], (thrust, drag): (Vec2, f32), seconds: f32) {
        for deed in self.0.chars() {
            match deed {
                'a' => *velocity += thrust * seconds,
                'd' => *velocity *= self.1(drag * seconds),
                _ => *position += *velocity * seconds,
            }
        }
    }
}

fn fly_damped(
    mut crafts: Query<(
        &Damped,
        &mut Transform,
        &mut Velocity2d,
        &Acceleration2d,
        &LinearDrag,
    )>,
    time: Res<Time>,
) {
    for (damped, mut transform, mut velocity, thrust, drag) in &mut crafts {
        let mut position = transform.translation.truncate();
        damped.step(
            [&mut position, &mut velocity],
            (thrust.0, drag.0),
            time.delta_secs(),
        );
        transform.translation = position.extend(0.0);
    }
}

#[test]
fn each_way_to_apply_drag_is_learned() {
    let formulas: [fn(f32) -> f32; 3] = [|x| 1.0 - x, |x| 1.0 / (1.0 + x), |x| (-x).exp()];
    let rng = &mut Rng::with_seed(5);
    for (schedule, rate) in [
        (FixedUpdate.intern(), 64.0),
        (Update.intern(), 60.0),
        (Update.intern(), 144.0),
    ] {
        let mut game = Game::with(5.0, |app| _ = app.add_systems(schedule, fly_damped));
        game.set_frame(1.0 / rate);
        let mut shots = Vec::new();
        for order in ["dam", "adm", "amd", "mda", "mad", "dma"] {
            for (formula, thrust) in formulas
                .into_iter()
                .flat_map(|it| [(it, GRAVITY), (it, Vec2::ZERO)])
            {
                let (damped, drag) = (Damped(order, formula), 0.2 + 2.0 * rng.f32());
                let mut position = any::<Vec2>(rng, 500.0);
                let mut velocity = vec2(400.0, 300.0) + any::<Vec2>(rng, 200.0);
                let motion = (
                    Velocity2d(velocity),
                    Acceleration2d(thrust),
                    LinearDrag(drag),
                );
                let shell = game.spawn((
                    at(position.x, position.y),
                    BoundingCircle2d::new(0.05),
                    motion,
                    damped,
                ));
                for _ in 0..2 * rate as usize {
                    damped.step([&mut position, &mut velocity], (thrust, drag), 1.0 / rate);
                }
                let target = game.spawn((at(position.x, position.y), BoundingCircle2d::new(0.05)));
                shots.push(([shell, target], damped, thrust));
            }
        }
        game.run(rate as usize / 10);
        for _ in 0..30 {
            game.run(1);
            for (shot, damped, thrust) in &shots {
                assert!(is_foreseen(&game, *shot), "{rate} Hz, {damped:?}, {thrust}");
            }
        }
    }
}

#[test]
fn a_game_that_moves_in_update_is_followed_at_any_frame_rate() {
    for rate in [30.0, 60.0, 144.0] {
        for stepping in [USUAL, MOVING_FIRST] {
            let mut game = game(Update);
            game.set_frame(1.0 / rate);
            let shot = fire(
                &mut game,
                &mut Rng::with_seed(2),
                stepping,
                (GRAVITY + Vec2::X * 500.0, 0.0, false),
                (rate as usize, 1.0 / rate),
            );
            game.run(rate as usize / 10);
            assert!(
                is_foreseen(&game, shot),
                "{rate} frames a second, {stepping:?}"
            );
        }
    }
}

#[test]
fn what_has_been_learned_serves_new_shots_and_probes_unless_a_step_is_set() {
    let (mut game, rng) = (game(FixedUpdate), &mut Rng::with_seed(3));
    let fall = |game: &mut Game| {
        let probe =
            Probe::new(Body::new(Vec2::ZERO, Vec2::ZERO, 1.0), 3.0).with_acceleration(GRAVITY);
        -game.ask::<Vec2, _>(|forecast| forecast.path(&probe).unwrap().position_at(3.0).y)
    };
    let forces = (GRAVITY + Vec2::X * 500.0, 0.0, false);
    let first = fire(&mut game, rng, USUAL, forces, (40, 1.0 / 64.0));
    game.run(1);
    assert_near(fall(&mut game), 4410.0);
    let before = PredictionSnapshot::take(game.world());
    game.run(1);
    game.world().despawn(first[0]);
    game.run(3);
    assert_near(fall(&mut game), 4410.0 + 1470.0 / 64.0);
    let second = fire(&mut game, rng, USUAL, forces, (40, 1.0 / 64.0));
    game.run(1);
    assert!(is_foreseen(&game, second));

    let after = PredictionSnapshot::take(game.world());
    before.restore(game.world());
    assert_near(fall(&mut game), 4410.0);
    after.restore(game.world());
    game.run(1);
    assert!(is_foreseen(&game, second));

    game.settings().integration_step = 0.1;
    game.run(1);
    assert_near(fall(&mut game), 4410.0 + 147.0);
    assert!(!is_foreseen(&game, second));
}

#[test]
fn the_mover_keeps_to_true_curves_beside_the_games_own_shells() {
    let mut game = Game::with(5.0, |app| {
        _ = app
            .add_plugins(MoveBodiesPlugin::default())
            .add_systems(FixedUpdate, fly)
    });
    let shot = fire(
        &mut game,
        &mut Rng::with_seed(4),
        USUAL,
        (GRAVITY + Vec2::X * 500.0, 0.0, false),
        (100, 1.0 / 64.0),
    );
    game.insert(shot[0], MovedExternally);
    game.run(2);
    let stone = game.spawn((rock(-50.0, 0.0), Acceleration2d(GRAVITY)));
    game.run(64);
    assert!(is_foreseen(&game, shot));
    assert_near(game.get::<Transform>(stone).translation.y, -490.0);
}

#[test]
fn the_mover_loses_nothing_to_rounding() {
    let mut game = Game::with_mover(1.0);
    let cases = [(1e4, 0.1), (4e4, 0.1), (7e6, 1.0)];
    let crafts = cases.map(|(x, speed)| game.spawn(moving(x, 0.0, [speed, 0.0])));
    let parent = game.spawn(at(-4e4, 0.0));
    let nested = game.spawn((moving(8e4, 0.0, [0.1, 0.0]), ChildOf(parent)));
    let walker = game.spawn((at(4e4, 0.0), PlannedPath::waypoints([vec2(5e4, 0.0)], 0.1)));
    let fast = game.spawn((
        moving(0.0, 0.0, [1e4, 0.0]),
        Acceleration2d(Vec2::X * 0.01),
        ExpiresIn(1e6),
    ));
    let slow = game.spawn((
        Transform::from_rotation(Quat::from_rotation_z(2.0)),
        Spin2d(2e-6),
    ));
    game.run(320);
    let halfway = (
        PredictionSnapshot::take(game.world()),
        *game.get::<Transform>(crafts[1]),
    );
    game.run(320);
    let x = |game: &Game, entity| game.get::<Transform>(entity).translation.x;
    for (craft, (start, speed)) in crafts.into_iter().zip(cases) {
        assert_eq!(x(&game, craft), start + speed * 10.0);
    }
    assert_eq!([x(&game, nested), x(&game, walker)], [80_001.0, 40_001.0]);
    assert_eq!(
        [
            game.get::<Velocity2d>(fast).x,
            game.get::<ExpiresIn>(fast).0
        ],
        [10_000.1, 999_990.0]
    );
    assert_within(
        game.get::<Transform>(slow).rotation.to_axis_angle().1,
        2.00002,
        1e-6,
    );

    game.insert(crafts[1], halfway.1);
    halfway.0.restore(game.world());
    let replayed: Vec<_> = (0..320)
        .map(|_| (game.run(1), x(&game, crafts[1])).1)
        .collect();
    let exact = (321..=640).map(|tick| (4e4 + f64::from(0.1_f32) * f64::from(tick) / 64.0) as f32);
    assert_eq!(replayed, exact.collect::<Vec<_>>());
}

#[test]
fn a_pass_is_told_under_time_warp_and_to_a_ship_that_is_moved_by_hand() {
    // Each case is the seconds in a tick, the ship's velocity, and how far the game moves the ship in a tick.
    for (tick, velocity, step) in [
        (1.0, 30.0, 30.0),
        (1.0 / 64.0, 30.0, 30.0),
        (1.0 / 64.0, 0.0, 0.5),
        (1.0 / 64.0, 0.0, 7.0),
    ] {
        let mut game = Game::new(5.0);
        game.record::<NearMissPassed>();
        game.world()
            .insert_resource(Time::<Fixed>::from_seconds(tick));
        game.world()
            .resource_mut::<Time<bevy_time::Virtual>>()
            .set_max_delta(Duration::from_secs(2));
        let ship = game.spawn((
            bundle(unit([-100.0, 0.0], [velocity, 0.0])),
            NearMissMargin(4.0),
        ));
        game.spawn(rock(0.0, 5.0));
        for _ in 0..(200.0 / step) as usize {
            game.world()
                .get_mut::<Transform>(ship)
                .unwrap()
                .translation
                .x += step;
            game.run(1);
        }
        let passes: Vec<_> = game
            .take::<NearMissPassed>()
            .iter()
            .map(|pass| pass.clearance)
            .collect();
        assert_eq!(passes, [3.0], "{tick} s, {velocity}, {step}");
    }
}

#[test]
fn a_rock_that_is_put_ahead_again_and_again_passes_nothing() {
    let mut game = Game::new(5.0);
    game.record::<NearMissPassed>();
    let ship = game.spawn((bundle(unit([0.0, 0.0], [200.0, 0.0])), NearMissMargin(4.0)));
    let stone = game.spawn(rock(100.0, 5.0));
    for tick in 1..=5 * 64 {
        game.world()
            .get_mut::<Transform>(ship)
            .unwrap()
            .translation
            .x += 200.0 / 64.0;
        if tick % 64 == 0 {
            game.world()
                .get_mut::<Transform>(stone)
                .unwrap()
                .translation
                .x += 200.0;
        }
        game.run(1);
    }
    // The ship flies past it once a second.
    assert_eq!(game.take::<NearMissPassed>().len(), 5);
}

#[test]
fn sparks_that_can_hit_nothing_do_not_sway_the_usual_step() {
    let (mut game, rng) = (game(FixedUpdate), &mut Rng::with_seed(3));
    let forces = (GRAVITY + Vec2::X * 500.0, 0.0, false);
    for _ in 0..5 {
        game.spawn((MOVING_FIRST, Acceleration2d(GRAVITY), LinearDrag(0.0)));
    }
    fire(&mut game, rng, USUAL, forces, (40, 1.0 / 64.0));
    game.run(3);
    let probe = Probe::new(Body::new(Vec2::ZERO, Vec2::ZERO, 1.0), 3.0).with_acceleration(GRAVITY);
    let end = game.ask::<Vec2, _>(|forecast| forecast.path(&probe).unwrap().position_at(3.0));
    assert_near(-end.y, 4410.0 + 1470.0 / 64.0);
}

#[test]
fn a_crowd_that_takes_turns_to_be_measured_follows_a_new_step_within_a_few_ticks() {
    let (mut game, rng) = (game(FixedUpdate), &mut Rng::with_seed(3));
    for index in 0..2000 {
        let motion = (Acceleration2d(GRAVITY), LinearDrag(0.0), USUAL);
        let body = Body::new(vec2(-10.0 * index as f32, -500.0), any(rng, 0.1), 0.1);
        game.spawn((bundle(body), motion));
    }
    let forces = (GRAVITY + Vec2::X * 500.0, 0.0, false);
    let shells = [0; 20].map(|_| fire(&mut game, rng, USUAL, forces, (0, 0.0)));
    game.run(20);
    game.world()
        .resource_mut::<Time<Fixed>>()
        .set_timestep_hz(32.0);
    game.run(4);
    for [shell, target] in shells {
        let mut position = game.get::<Transform>(shell).translation.truncate();
        let mut velocity = game.get::<Velocity2d>(shell).0;
        (0..33).for_each(|_| USUAL.step([&mut position, &mut velocity], force(forces), 1.0 / 32.0));
        game.insert(target, at(position.x, position.y));
    }
    game.run(1);
    assert!(shells.iter().all(|&shot| is_foreseen(&game, shot)));
}
