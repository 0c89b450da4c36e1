//! Flies the real game systems, with no window.

use std::time::Duration;

use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use bevy::state::app::StatesPlugin;
use bevy::time::{TimePlugin, TimeUpdateStrategy};
use collision_predict::prelude::*;

use super::alarm::Alarm;
use super::burn::Preview;
use super::contacts::Walls;
use super::level::Level;
use super::outlook::Outlook;
use super::run::{Ending, InPlay, LONGEST_STEP, Phase, Run};
use super::ship::{CRUISE_SPEED, Controls, Ship};
use super::{layers, plugin, score};
use crate::Scene;

const SEEDS: u32 = 20;
/// The number of the level with the station and the canyon. The earlier levels have only debris.
const CANYON: usize = 4;

/// A flight that has just set off, at the lowest frame rate that keeps real time.
pub fn launch(level: Level, autopilot: bool) -> App {
    let frame = Duration::from_secs_f32(LONGEST_STEP);
    let mut app = App::new();
    app.add_plugins((TaskPoolPlugin::default(), TimePlugin, StatesPlugin))
        .insert_state(Scene::MoonRun)
        .add_plugins((CollisionPredictPlugin::new(Update), plugin))
        .insert_resource(TimeUpdateStrategy::ManualDuration(frame))
        .insert_resource(level);
    // Handing such small systems to other threads costs more than running them.
    for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
        schedule.set_executor(bevy::ecs::schedule::SingleThreadedExecutor::new());
    }
    app.world_mut().resource_mut::<Run>().restart = Some(Phase::Flying);
    controls(&mut app).autopilot = autopilot;
    app.update();
    app
}

fn controls(app: &mut App) -> Mut<'_, Controls> {
    app.world_mut().resource_mut()
}

/// Flies until the flight ends, or its clock reads `seconds`.
fn fly_until(app: &mut App, seconds: f32) -> Run {
    loop {
        let run = app.world().resource::<Run>();
        if run.ending().is_some() || run.clock >= seconds {
            return run.clone();
        }
        app.update();
    }
}

pub fn empty_sky() -> Level {
    let mut level = Level::built_in(1);
    level.debris.rocks = 0;
    level
}

fn add_rock(app: &mut App, position: Vec2, velocity: Vec2) {
    app.world_mut().spawn((
        InPlay,
        Transform::from_translation(position.extend(0.0)),
        BoundingCircle2d::new(20.0),
        Velocity2d(velocity),
        LookAhead(0.0),
        layers::ROCK,
    ));
}

/// Has the autopilot fly the level once with each seed.
fn flights(level: &Level) -> impl Iterator<Item = Run> {
    (1..=SEEDS).map(|seed| {
        fly_until(
            &mut launch(
                Level {
                    seed,
                    ..level.clone()
                },
                true,
            ),
            240.0,
        )
    })
}

fn has_landed(run: &Run) -> bool {
    matches!(run.ending(), Some(Ending::Landed(_)))
}

/// Counts how often the autopilot lands, and prints the level's figures.
fn landings(level: &Level) -> usize {
    let runs: Vec<_> = flights(level).collect();
    let count = runs.iter().filter(|run| has_landed(run)).count();
    let seconds: f32 = runs.iter().map(|run| run.clock).sum();
    println!(
        "level {}, looking {} s ahead, refills of {}: {count} of {SEEDS} landed; flights lasted a mean {:.0} s, with {} hits and {} near misses in all",
        level.number,
        level.ship.look_ahead,
        level.debris.graze_fuel,
        seconds / SEEDS as f32,
        runs.iter().map(|run| run.hits).sum::<u32>(),
        runs.iter().map(|run| run.near_misses).sum::<u32>(),
    );
    count
}

#[test]
fn the_autopilot_lands_with_predictions_and_seldom_without() {
    let mut level = Level::built_in(1);
    let sighted = landings(&level);
    level.ship.look_ahead = 0.0;
    let blind = landings(&level);
    assert!(sighted >= 18, "{sighted} landings with predictions");
    assert!(blind <= sighted / 2, "{blind} landings without");
}

#[test]
fn the_tank_alone_is_seldom_enough() {
    let mut level = Level::built_in(1);
    level.debris.graze_fuel = 0.0;
    assert!(landings(&level) <= SEEDS as usize / 2);
}

#[test]
fn each_level_of_debris_is_harder_than_the_last_and_can_be_landed() {
    for number in 2..CANYON {
        let (last, level) = (Level::built_in(number - 1), Level::built_in(number));
        assert!(level.debris.rocks > last.debris.rocks && level.ship.tank < last.ship.tank);
        assert!(
            flights(&level).any(|run| has_landed(&run)),
            "level {number} is never landed"
        );
    }
}

#[test]
#[ignore = "takes minutes, and is needed only to renew the figures in the docs"]
fn the_last_level_of_debris_is_landed_less_often_than_the_one_before() {
    assert!(landings(&Level::built_in(CANYON - 1)) < landings(&Level::built_in(CANYON - 2)));
}

#[test]
fn the_autopilot_flies_through_the_station_and_lands_in_the_canyon() {
    let level = Level::built_in(CANYON);
    for seed in 1..=SEEDS {
        let run = fly_until(
            &mut launch(
                Level {
                    seed,
                    ..level.clone()
                },
                true,
            ),
            25.0,
        );
        assert!(
            run.has_refuelled && run.ending().is_none(),
            "seed {seed}: {run:?}"
        );
    }
    let count = landings(&level);
    assert!(count >= 16, "{count} landings");
}

#[test]
fn a_ship_that_coasts_meets_the_turning_station_when_it_was_told_and_cannot_shoot_it() {
    let mut app = launch(Level::built_in(CANYON), false);
    while app.world().resource::<Outlook>().threats.is_empty() {
        assert!(app.world().resource::<Run>().clock < 10.0, "no warning");
        app.update();
    }
    let warning = app.world().resource::<Outlook>().threats[0].time;
    let due = app.world().resource::<Run>().clock + warning;
    controls(&mut app).fire = true;
    let run = fly_until(&mut app, 20.0);
    assert_eq!((run.ending(), run.shots_fired), (Some(Ending::HitWall), 0));
    assert!(
        warning > 3.9 && (run.clock - due).abs() <= LONGEST_STEP,
        "{run:?}, due at {due}"
    );
}

#[test]
fn only_the_pad_is_a_landing_and_it_is_no_threat() {
    let arrive = |aside: f32| {
        let mut level = Level::built_in(CANYON);
        (level.station, level.debris.rocks, level.ship.top_speed) = (None, 0, 30.0);
        (level.moon.distance, level.moon.gravity) = (level.moon.radius + 200.0, 0.0);
        let mut app = launch(level, false);
        let world = app.world_mut();
        world
            .query_filtered::<&mut Transform, With<Ship>>()
            .single_mut(world)
            .unwrap()
            .translation
            .y = aside;
        let mut was_warned = false;
        while fly_until(&mut app, 0.0).ending().is_none() && fly_until(&mut app, 0.0).clock < 30.0 {
            app.update();
            was_warned |= !app.world().resource::<Outlook>().threats.is_empty();
        }
        (fly_until(&mut app, 0.0).ending(), was_warned)
    };
    assert_eq!(arrive(40.0), (Some(Ending::Landed(30.0)), false));
    assert_eq!(arrive(60.0), (Some(Ending::HitWall), true));
    assert_eq!(arrive(300.0), (Some(Ending::HitWall), true));
}

#[test]
fn a_restart_repeats_the_flight() {
    let mut app = launch(Level::built_in(1), true);
    let first = fly_until(&mut app, 20.0);
    app.world_mut().resource_mut::<Run>().restart = Some(Phase::Flying);
    app.update();
    assert!(first.near_misses > 0);
    assert_eq!(fly_until(&mut app, 20.0), first);
}

#[test]
fn a_closer_pass_gives_more_fuel() {
    let refund = |gap: f32| {
        let level = empty_sky();
        let aside = level.ship.radius + 20.0 + gap;
        let mut app = launch(level, false);
        app.world_mut().resource_mut::<Run>().fuel_used = 200.0;
        add_rock(&mut app, Vec2::new(150.0, aside), Vec2::ZERO);
        200.0 - fly_until(&mut app, 3.0).fuel_used
    };
    assert!(refund(5.0) > refund(30.0) && refund(30.0) > 0.0);
    assert_eq!(refund(60.0), 0.0);
}

#[test]
fn a_rock_that_crosses_the_ship_within_one_long_frame_still_hits() {
    let mut app = launch(empty_sky(), false);
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(2)));
    add_rock(&mut app, Vec2::new(5000.0, 0.0), Vec2::NEG_X * 9000.0);
    assert_eq!(fly_until(&mut app, 2.0).hits, 1);
}

#[test]
fn the_turret_leads_a_threat_and_spends_nothing_on_a_miss() {
    let outcome = |start: Vec2, fire: bool| {
        let mut app = launch(empty_sky(), false);
        add_rock(&mut app, start, Vec2::NEG_Y * 100.0);
        controls(&mut app).fire = fire;
        let run = fly_until(&mut app, 5.0);
        (run.shots_fired, run.hits)
    };
    let on_course = Vec2::new(3.0 * CRUISE_SPEED, 300.0);
    assert_eq!(outcome(on_course, false), (0, 1));
    assert_eq!(outcome(on_course, true), (1, 0));
    assert_eq!(outcome(on_course.with_y(0.0), true), (0, 0));
}

#[test]
fn a_softer_landing_scores_more_and_a_fast_one_crashes() {
    let arrive = |speed: f32| {
        let mut level = empty_sky();
        (level.ship.top_speed, level.moon.gravity) = (speed, 0.0);
        level.moon.distance = level.moon.radius + level.ship.radius + speed;
        let run = fly_until(&mut launch(level.clone(), false), 5.0);
        (run.ending(), score::total(&run, &level))
    };
    assert!(matches!(arrive(10.0).0, Some(Ending::Landed(_))));
    assert!(arrive(10.0).1 > arrive(40.0).1 + 500);
    assert!(matches!(arrive(50.0), (Some(Ending::Crashed(_)), 0)));
}

#[test]
fn a_dry_ship_that_misses_the_moon_is_lost() {
    let mut app = launch(empty_sky(), false);
    app.world_mut().resource_mut::<Run>().fuel_used = 450.0;
    controls(&mut app).stick = Vec2::Y;
    assert_eq!(fly_until(&mut app, 20.0).ending(), Some(Ending::Adrift));
}

#[test]
fn the_preview_foresees_the_hit_that_the_burn_gives() {
    let burn = Vec2::Y * 100.0;
    let mut app = launch(empty_sky(), false);
    add_rock(&mut app, Vec2::new(380.0, 270.0), Vec2::ZERO);
    app.update();
    let preview = move |forecast: Forecast,
                        walls: Walls,
                        level: Res<Level>,
                        ship: Single<Entity, With<Ship>>| {
        Preview::new(
            &forecast,
            &walls,
            forecast.body(*ship).unwrap(),
            burn,
            &level,
        )
        .unwrap()
    };
    let (_, time) = app
        .world_mut()
        .run_system_once(preview)
        .unwrap()
        .hit
        .unwrap();
    let due = app.world().resource::<Run>().clock + time;
    controls(&mut app).burn = burn;
    assert_eq!(fly_until(&mut app, due - 0.1).hits, 0);
    assert_eq!(fly_until(&mut app, due + 0.1).hits, 1);
}

#[test]
fn the_moon_pulls_and_a_planned_burn_lands_as_it_was_foreseen() {
    let mut level = empty_sky();
    (level.moon.distance, level.moon.gravity) = (700.0, 60.0);
    let mut app = launch(level, false);
    app.update();
    // Without gravity, the ship would miss the moon after this burn.
    *controls(&mut app) = Controls {
        burn: Vec2::Y * 75.0,
        planning: true,
        ..default()
    };
    app.update();
    let foreseen = app.world().resource::<Outlook>().touchdown.unwrap();
    let due = app.world().resource::<Run>().clock + foreseen.time;
    controls(&mut app).planning = false;
    let run = fly_until(&mut app, 20.0);
    let Some(Ending::Crashed(speed)) = run.ending() else {
        panic!("{run:?}");
    };
    assert!(
        (run.clock - due).abs() < 0.1 && (speed / foreseen.closing_speed - 1.0).abs() < 0.03,
        "{run:?}, {foreseen:?}"
    );
}

#[test]
fn leaving_the_scene_leaves_no_bodies() {
    let mut app = launch(Level::built_in(1), false);
    let mut bodies = app.world_mut().query::<&BoundingCircle2d>();
    assert!(bodies.iter(app.world()).count() > 100);
    app.world_mut()
        .resource_mut::<NextState<Scene>>()
        .set(Scene::Tuning);
    app.update();
    assert_eq!(bodies.iter(app.world()).count(), 0);
}

fn switch_to(app: &mut App, scene: Scene) {
    app.world_mut()
        .resource_mut::<NextState<Scene>>()
        .set(scene);
    (0..3).for_each(|_| app.update());
}

#[test]
fn a_flight_waits_while_another_scene_shows_and_goes_on_as_if_it_had_not() {
    let steady = fly_until(&mut launch(Level::built_in(1), true), 20.0);
    let mut app = launch(Level::built_in(1), true);
    let left = fly_until(&mut app, 10.0);
    switch_to(&mut app, Scene::Swarm);
    switch_to(&mut app, Scene::MoonRun);
    let mut run = app.world_mut().resource_mut::<Run>();
    assert_eq!((run.phase, run.clock), (Phase::Paused, left.clock));
    run.set_off();
    assert_eq!(fly_until(&mut app, 20.0), steady);
}

#[test]
fn a_tuned_level_is_kept_while_another_is_flown() {
    let mut app = launch(empty_sky(), false);
    for (number, expected) in [(2, Level::built_in(2)), (1, empty_sky()), (1, empty_sky())] {
        app.world_mut().resource_mut::<Run>().open_level(number);
        app.update();
        assert_eq!(app.world().resource::<Level>(), &expected);
    }
}

#[test]
fn the_alarm_sounds_from_the_start_of_a_threat_until_it_is_dodged() {
    let is_sounding = |app: &mut App| {
        let world = app.world_mut();
        world.query::<&Alarm>().single(world).unwrap().is_sounding()
    };
    let mut app = launch(empty_sky(), false);
    add_rock(&mut app, Vec2::X * 8.0 * CRUISE_SPEED, Vec2::ZERO);
    fly_until(&mut app, 1.0);
    assert!(!is_sounding(&mut app));
    fly_until(&mut app, 5.5);
    assert!(is_sounding(&mut app));

    switch_to(&mut app, Scene::Tuning);
    switch_to(&mut app, Scene::MoonRun);
    assert!(is_sounding(&mut app));
    app.world_mut().resource_mut::<Run>().set_off();
    controls(&mut app).burn = Vec2::Y * 80.0;
    fly_until(&mut app, 7.0);
    assert!(!is_sounding(&mut app));
}
