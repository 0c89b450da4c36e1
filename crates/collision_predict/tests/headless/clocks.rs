//! Events and estimates depend on how bodies moved, not on which schedule moved them.

use crate::support::*;

/// Whether bodies move in a fixed schedule, whether the plugin runs in one, the frame rate, and a factor on the velocities.
type Clock = (bool, bool, f32, f32);

const CLOCKS: [Clock; 7] = [
    (true, true, 64.0, 1.0),
    (false, true, 30.0, 1.0),
    (false, true, 144.0, 1.0),
    (true, true, 64.0, 2.0),
    (true, true, 64.0, 0.3),
    (true, false, 240.0, 1.0),
    (true, false, 20.0, 1.0),
];

/// A game with a still ship of margin 5 at the origin.
fn game_on((moves_fixed, predicts_fixed, rate, factor): Clock) -> Game {
    let schedule = |is_fixed| match is_fixed {
        true => [FixedUpdate.intern(), FixedLast.intern()],
        false => [Update.intern(); 2],
    };
    let mut game = Game::in_schedule(schedule(predicts_fixed)[1], 1.0, |_| {});
    let fly = move |mut bodies: Query<(&mut Transform, &Velocity2d)>, time: Res<Time>| {
        for (mut transform, velocity) in &mut bodies {
            transform.translation += velocity.extend(0.0) * time.delta_secs() * factor;
        }
    };
    game.0.add_systems(schedule(moves_fixed)[0], fly);
    game.set_frame(1.0 / rate);
    game.record::<NearMissPassed>();
    game.spawn((bundle(unit([0.0; 2], [0.0; 2])), NearMissMargin(5.0)));
    game
}

#[test]
fn every_shot_passes_once_on_any_clock() {
    for clock in CLOCKS {
        let mut game = game_on(clock);
        for shot in 0..200 {
            let body = unit([-100.0 - 3.7 * shot as f32, 4.0], [1000.0, 0.0]);
            game.spawn((bundle(body), PredictionLayers::new(2, 1)));
        }
        game.run(4 * clock.2 as usize);
        let passes = game.take::<NearMissPassed>();
        assert_eq!(passes.len(), 200, "{clock:?}");
        assert!(passes.iter().all(|pass| pass.clearance == 2.0));
    }
}

#[test]
fn a_rewound_or_wrapped_shot_passes_nothing_on_any_clock() {
    for clock in CLOCKS {
        for (from, to) in [(20.0, -20.0), (400.0, -400.0), (-400.0, 400.0)] {
            let mut game = game_on(clock);
            let shot = game.spawn(bundle(unit([from, 4.0], [10.0, 0.0])));
            game.run(8);
            game.insert(shot, at(to, 4.0));
            game.run(8);
            assert_eq!(game.take::<NearMissPassed>(), [], "{clock:?} {from}");
        }
    }
}

#[test]
fn a_shift_of_the_origin_neither_makes_nor_loses_a_pass() {
    for shift_tick in 1..16 {
        let mut game = game_on(CLOCKS[0]);
        let passer = game.spawn(bundle(unit([-10.5, 4.0], [64.0, 0.0])));
        game.run(shift_tick);
        game.spawn(bundle(unit([-40.0, 0.0], [64.0, 0.0])));
        let world = game.world();
        for mut transform in world.query::<&mut Transform>().iter_mut(world) {
            transform.translation.x += 1024.0;
        }
        game.run(60);
        let passes = game.take::<NearMissPassed>();
        let others: Vec<_> = passes.iter().map(|pass| pass.other).collect();
        assert_eq!(others, [passer], "shifted on tick {shift_tick}");
    }
}

#[test]
fn a_smooth_u_turn_within_a_margin_passes_twice() {
    let mut game = game_on(CLOCKS[0]);
    let shot = game.spawn(bundle(unit([-4.0, 3.0], [16.0, 0.0])));
    for tick in 0..128 {
        game.insert(shot, Velocity2d(vec2(16.0 - tick as f32 * 0.3, 0.0)));
        game.run(1);
    }
    assert_eq!(game.take::<NearMissPassed>().len(), 2);
}

#[test]
fn a_paused_game_does_not_pile_up_messages() {
    let mut game = Game::in_schedule(Update, 9.0, |_| {});
    game.spawn(bundle(unit([0.0; 2], [1.0, 0.0])));
    (0..50).for_each(|index| _ = game.spawn(rock(5.0, index as f32 / 50.0)));
    let mut time = game.world().resource_mut::<Time<bevy_time::Virtual>>();
    time.pause();
    let mut most_in = |frames| {
        let lengths = (0..frames).map(|_| {
            game.run(1);
            game.world()
                .resource::<Messages<PredictedCollision>>()
                .len()
        });
        lengths.max().unwrap()
    };
    let early = most_in(5000);
    assert!(early >= 50 && most_in(15_000) <= early);
}

fn estimated(estimate: EstimateVelocity) -> impl Bundle {
    (BoundingCircle2d::new(1.0), estimate)
}

fn slide(mut bodies: Query<&mut Transform, With<EstimateVelocity>>, time: Res<Time>) {
    for mut transform in &mut bodies {
        transform.translation.x += 100.0 * time.delta_secs();
    }
}

#[track_caller]
fn assert_speed_is_100_on_uneven_frames(mut game: Game, estimate: EstimateVelocity) {
    let body = game.spawn(estimated(estimate));
    for frame in 0..40 {
        game.set_frame([0.02, 0.04, 0.017][frame % 3]);
        game.run(1);
        if frame > 3 {
            let speed = game.get::<Velocity2d>(body).x;
            assert!((speed - 100.0).abs() < 0.1, "{speed} on frame {frame}");
        }
    }
}

#[test]
fn an_estimate_per_frame_is_true_wherever_in_the_frame_the_body_moves() {
    for plugin in [FixedLast.intern(), Update.intern(), Last.intern()] {
        for mover in [PreUpdate.intern(), Update.intern(), PostUpdate.intern()] {
            let game = Game::in_schedule(plugin, 1.0, |app| {
                app.add_systems(mover, slide.before(PredictionSystems::Prepare));
            });
            assert_speed_is_100_on_uneven_frames(game, EstimateVelocity::per_frame());
        }
    }
}

#[test]
fn an_estimate_per_tick_is_true_in_a_schedule_of_the_games_own() {
    #[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
    struct Simulation;

    let game = Game::in_schedule(Simulation, 1.0, |app| {
        app.add_systems(Simulation, slide.before(PredictionSystems::Prepare))
            .add_systems(Update, |world: &mut World| {
                (0..2).for_each(|_| world.run_schedule(Simulation));
            });
    });
    assert_speed_is_100_on_uneven_frames(game, EstimateVelocity::per_tick());
}

#[test]
fn a_still_body_that_is_cloned_or_brought_back_elsewhere_is_still() {
    for estimate in [EstimateVelocity::per_tick(), EstimateVelocity::per_frame()] {
        let mut game = Game::new(1.0);
        let body = game.spawn(estimated(estimate));
        game.run(4);
        let clone = game.world().entity_mut(body).clone_and_spawn();
        game.insert(clone, at(100.0, 0.0));
        game.insert(body, Disabled);
        for tick in 0..8 {
            if tick == 3 {
                game.insert(body, at(0.0, 100.0));
                game.world().entity_mut(body).remove::<Disabled>();
            }
            game.run(1);
            let velocities = [body, clone].map(|body| game.get::<Velocity2d>(body).0);
            assert_eq!(velocities, [Vec2::ZERO; 2], "tick {tick}");
        }
    }
}

#[test]
fn after_jumped_a_shift_of_the_origin_keeps_the_velocity() {
    for estimate in [EstimateVelocity::per_tick(), EstimateVelocity::per_frame()] {
        let mut game = Game::with(1.0, |app| _ = app.add_systems(FixedUpdate, slide));
        let body = game.spawn(estimated(estimate));
        game.run(4);
        let mut entity = game.world().entity_mut(body);
        entity.get_mut::<Transform>().unwrap().translation.y += 1024.0;
        entity.get_mut::<EstimateVelocity>().unwrap().jumped();
        for _ in 0..4 {
            game.run(1);
            assert_eq!(game.get::<Velocity2d>(body).0, vec2(100.0, 0.0));
        }
    }
}

#[test]
fn an_estimate_per_tick_is_true_whatever_moves_it_beside_a_schedule_of_the_games_own() {
    #[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
    struct Radar;

    for (mover, every) in [(FixedUpdate.intern(), 1), (PreUpdate.intern(), 2)] {
        let game = Game::in_schedule(Radar, 1.0, |app| {
            let sweep = move |world: &mut World, mut frame: Local<u32>| {
                if frame.is_multiple_of(every) {
                    world.run_schedule(Radar);
                }
                *frame += 1;
            };
            app.add_systems(mover, slide).add_systems(Update, sweep);
        });
        assert_speed_is_100_on_uneven_frames(game, EstimateVelocity::per_tick());
    }
}

#[test]
fn a_hit_is_no_pass_when_the_two_move_on_different_clocks() {
    #[derive(Component)]
    struct PerFrame;

    fn fly<F: bevy_ecs::query::QueryFilter>(
        mut bodies: Query<(&mut Transform, &Velocity2d), F>,
        time: Res<Time>,
    ) {
        for (mut transform, velocity) in &mut bodies {
            transform.translation += velocity.extend(0.0) * time.delta_secs();
        }
    }
    for start in 0..15 {
        let mut game = Game::with(1.0, |app| {
            app.add_systems(FixedUpdate, fly::<Without<PerFrame>>)
                .add_systems(Update, fly::<With<PerFrame>>);
        });
        game.set_frame(1.0 / 30.0);
        game.record::<NearMissPassed>();
        game.spawn((bundle(unit([0.0; 2], [0.0, 20.0])), NearMissMargin(5.0)));
        let seconds = 1.0 + 0.007 * start as f32;
        game.spawn((
            bundle(unit([-100.0 * seconds, 20.0 * seconds], [100.0, 0.0])),
            PerFrame,
        ));
        game.run(60);
        assert_eq!(game.take::<NearMissPassed>(), [], "{start}");
    }
}

#[test]
fn a_wing_that_swings_fast_is_still_passed() {
    let mut game = Game::new(1.0);
    game.start_moving();
    game.record::<NearMissPassed>();
    let craft = game.spawn((at(0.0, 0.0), Velocity2d(Vec2::ZERO), NearMissMargin(10.0)));
    game.spawn((rock(0.0, 40.0), ChildOf(craft)));
    game.spawn(bundle(unit([-300.0, 47.0], [1920.0, 0.0])));
    for tick in -9..9 {
        game.insert(
            craft,
            Transform::from_rotation(Quat::from_rotation_z(0.1 * tick as f32)),
        );
        game.run(1);
    }
    assert_eq!(game.take::<NearMissPassed>().len(), 1);
}

#[test]
fn nor_does_a_shift_that_the_shots_could_have_flown() {
    for (shift, ship_speed) in [(100.0, 0.0), (-10.0, 0.0), (100.0, 300.0)] {
        let mut game = Game::new(1.0);
        game.start_moving();
        game.record::<NearMissPassed>();
        let ship = unit([0.0; 2], [ship_speed, 0.0]);
        let ship = game.spawn((bundle(ship), NearMissMargin(5.0)));
        for shot in 0..40 {
            let body = unit([-20.0 - 7.0 * shot as f32, 4.0], [1000.0, 0.0]);
            game.spawn((bundle(body), PredictionLayers::new(2, 1)));
        }
        game.run(8);
        let x = game.get::<Transform>(ship).translation.x;
        game.spawn(bundle(unit([x + 10.0, -4.0], [1000.0, 0.0])));
        let world = game.world();
        for mut transform in world.query::<&mut Transform>().iter_mut(world) {
            transform.translation.x += shift;
        }
        game.run(60);
        assert_eq!(game.take::<NearMissPassed>().len(), 40, "{shift}");
    }
}

#[test]
fn a_question_that_is_not_ordered_against_the_plugin_sees_a_whole_tick() {
    #[derive(Resource, Default)]
    struct Answers(Vec<usize>);

    // The rock is respawned elsewhere along the cast on each tick, so mixing one tick's tree with another's bodies would miss it.
    let leap = |mut commands: Commands, rocks: Query<Entity, With<BoundingCircle2d>>| {
        let filler = commands.spawn(rock(0.0, 50.0)).id();
        rocks.iter().for_each(|old| commands.entity(old).despawn());
        commands.spawn(rock(20.0 + (filler.index_u32() % 7) as f32, 0.0));
    };
    let ask = |forecast: Forecast, _: Res<Predictions>, mut answers: ResMut<Answers>| {
        let shot = unit([0.0; 2], [10.0, 0.0]);
        let hits = forecast.cast(shot, 9.0, PredictionLayers::default());
        answers.0.push(hits.unwrap().len());
    };
    let mut game = Game::in_schedule(Update, 1.0, |app| {
        app.init_resource::<Answers>()
            .add_systems(PreUpdate, leap)
            .add_systems(Update, (ask, ask, ask, ask))
            .edit_schedule(Update, |schedule| {
                schedule.set_executor(bevy_ecs::schedule::MultiThreadedExecutor::new());
            });
    });
    game.world().resource_mut::<Answers>().0.clear();
    game.run(500);
    assert_eq!(game.world().resource::<Answers>().0, [1; 2000]);
}

#[test]
fn one_jump_among_two_bodies_is_no_shift_of_the_origin() {
    let mut game = Game::new(1.0);
    game.start_moving();
    game.record::<NearMissPassed>();
    game.spawn((bundle(unit([0.0; 2], [100.0, 0.0])), NearMissMargin(5.0)));
    let shot = game.spawn(bundle(unit([30.0, 4.0], [10.0, 0.0])));
    game.run(4);
    game.insert(shot, at(-10.0, 4.0));
    game.run(8);
    assert_eq!(game.take::<NearMissPassed>(), []);
}

#[test]
fn a_frame_of_many_ticks_loses_no_message() {
    #[derive(Resource, Default)]
    struct Read(usize);

    let mut game = Game::new(9.0);
    let count = |mut hits: MessageReader<PredictedCollision>, mut read: ResMut<Read>| {
        read.0 += hits.read().count();
    };
    game.0.init_resource::<Read>().add_systems(PreUpdate, count);
    game.spawn(bundle(unit([0.0; 2], [1.0, 0.0])));
    game.spawn(rock(5.0, 0.0));
    game.0
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(10));
    let mut time = game.world().resource_mut::<Time<bevy_time::Virtual>>();
    time.set_relative_speed(10.0);
    time.set_max_delta(Duration::from_secs(9));
    game.run(4);
    assert_eq!(game.world().resource::<Read>().0, 300);
}
