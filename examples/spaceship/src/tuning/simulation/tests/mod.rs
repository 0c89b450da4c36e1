//! Flies the scene's real systems, with the real plugin and no window.

use std::time::Duration;

use bevy::state::app::StatesPlugin;
use bevy::time::TimeUpdateStrategy;

use super::bodies::{Moon, Ship};
use super::flight::Flight;
use super::leg::Crash;
use super::outlook::Outlook;
use super::verdict::Verdict;
use super::*;
use crate::graphics::camera::View;
use crate::input::keyboard::GameKeys;
use crate::tuning::scenario::PRESETS;
use crate::tuning::{Scenario, keys};

mod bounces;
mod curves;
mod edits;
mod shapes;
mod space;

#[derive(Resource, Default)]
struct Explosions(Vec<Vec2>);

/// The scene without its window, at 60 frames a second.
pub fn headless(scenario: Scenario) -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, StatesPlugin))
        .insert_resource(TimeUpdateStrategy::ManualDuration(
            Duration::from_secs(1) / 60,
        ))
        .insert_resource(Flight::new(scenario))
        .init_resource::<View>()
        .init_resource::<GameKeys>()
        .init_resource::<Explosions>()
        .init_state::<Scene>()
        .add_plugins((CollisionPredictPlugin::new(Update), plugin, keys::plugin))
        .add_observer(|crash: On<Crash>, mut seen: ResMut<Explosions>| {
            seen.0.push(crash.impact.point)
        });
    app.update();
    app
}

fn preset(name: &str) -> Scenario {
    PRESETS
        .iter()
        .find(|preset| preset.name == name)
        .unwrap()
        .scenario
        .clone()
}

fn flight(app: &mut App) -> Mut<'_, Flight> {
    app.world_mut().resource_mut()
}

fn urgent(app: &App) -> verdict::Assessment {
    app.world().resource::<Outlook>().urgent.unwrap()
}

fn run(app: &mut App, frames: usize) {
    (0..frames).for_each(|_| app.update());
}

fn hold(app: &mut App, key: KeyCode, frames: usize) {
    app.world_mut().resource_mut::<GameKeys>().0.press(key);
    for _ in 0..frames {
        app.update();
        app.world_mut().resource_mut::<GameKeys>().0.clear();
    }
    app.world_mut().resource_mut::<GameKeys>().0.reset_all();
    app.update();
}

#[test]
fn the_ship_stops_at_the_predicted_contact() {
    for name in ["Head-on", "Moving moon", "Exact graze"] {
        let scenario = preset(name);
        let mut app = headless(scenario.clone());
        let predicted = urgent(&app).impact.unwrap();
        hold(&mut app, KeyCode::Space, 400);

        let world = app.world_mut();
        let ship = world
            .query_filtered::<&Transform, With<Ship>>()
            .single(world)
            .unwrap();
        let expected = scenario.ship.position + scenario.ship.velocity * predicted.time;
        assert!(
            ship.translation.truncate().distance(expected) < 0.01,
            "{name}"
        );
        let explosions = &world.resource::<Explosions>().0;
        assert_eq!(explosions.len(), 1, "{name}");
        assert!(explosions[0].distance(predicted.point) < 0.01, "{name}");
        assert!(
            (flight(&mut app).clock() - f64::from(predicted.time)).abs() < 1e-4,
            "{name}"
        );
    }
}

#[test]
fn no_speed_or_horizon_lets_the_ship_tunnel() {
    for speed in [1e3, 1e6, 1e12, 1e30] {
        for horizon in [0.0, f32::INFINITY] {
            let moon = |x| Body::new(Vec2::new(x, 0.0), Vec2::ZERO, 0.5).into();
            let mut app = headless(Scenario {
                ship: Body::new(Vec2::ZERO, Vec2::new(speed, 0.0), 0.5).into(),
                moons: vec![moon(503.0), moon(500.0)],
                horizon,
                ..Scenario::opening()
            });
            flight(&mut app).time_scale = 20.0;
            hold(&mut app, KeyCode::Space, 10);
            // Pushing on into the moon gets no further.
            hold(&mut app, KeyCode::KeyD, 10);
            let flight = flight(&mut app);
            assert_eq!(flight.crash().unwrap().moon, 1);
            assert!(
                (flight.now().ship.position.x - 499.0).abs() < 1e-3,
                "at {speed}"
            );
        }
    }
}

#[test]
fn a_graze_stays_exact_and_passes_when_touching_misses() {
    let mut app = headless(Scenario {
        touching: Touching::Misses,
        ..preset("Exact graze")
    });
    flight(&mut app).resume();
    for _ in 0..200 {
        app.update();
        assert_eq!(urgent(&app).verdict(), Verdict::Touch);
    }
    run(&mut app, 100);
    assert_eq!(urgent(&app).verdict(), Verdict::MovingAway);
    assert!(flight(&mut app).is_playing());
}

#[test]
fn the_ship_can_leave_an_overlap_or_a_crash() {
    let mut app = headless(preset("Overlapping"));
    hold(&mut app, KeyCode::Space, 60);
    assert_eq!(urgent(&app).verdict(), Verdict::MovingAway);

    let mut app = headless(preset("Head-on"));
    hold(&mut app, KeyCode::Space, 300);
    assert!(flight(&mut app).crash().is_some());
    hold(&mut app, KeyCode::ArrowLeft, 60);
    assert_eq!(urgent(&app).verdict(), Verdict::MovingAway);
}

#[test]
fn thrust_steers_out_of_a_collision() {
    let mut app = headless(preset("Head-on"));
    hold(&mut app, KeyCode::KeyS, 60);
    assert_eq!(urgent(&app).verdict(), Verdict::Miss);
    assert!((flight(&mut app).now().ship.velocity.y + 40.0).abs() < 1.0);
}

#[test]
fn reset_undoes_the_flight_and_keeps_the_edits() {
    let mut expected = preset("Head-on");
    let mut app = headless(expected.clone());
    hold(&mut app, KeyCode::KeyW, 30);
    flight(&mut app).edit(|it| it.ship.radius = 5.0);
    hold(&mut app, KeyCode::KeyR, 1);
    expected.ship.radius = 5.0;
    assert_eq!(flight(&mut app).now(), &expected);
}

#[test]
fn thousands_of_moons_pair_only_with_the_ship() {
    let mut scenario = preset("Head-on");
    scenario.moons = vec![scenario.moons[0]; 3000];
    let mut app = headless(scenario);
    assert_eq!(
        app.world().resource::<Predictions>().collisions().len(),
        3000
    );

    flight(&mut app).load(preset("Near miss"));
    app.update();
    let world = app.world_mut();
    assert_eq!(world.query::<&Moon>().iter(world).count(), 1);
}

#[test]
fn the_soonest_contact_leads_even_when_all_are_beyond_the_horizon() {
    let saved = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/src/tuning/scenario/samples/format-1.toml"
    );
    let app = headless(Scenario {
        horizon: 1.25,
        ..Scenario::load(saved.as_ref()).unwrap()
    });
    assert_eq!(urgent(&app).index, 2);
    assert_eq!(
        urgent(&app).detail(1),
        "contact in 1.8 s is beyond the horizon"
    );
    let moons = &app.world().resource::<Outlook>().moons;
    assert_eq!(
        moons.iter().map(|moon| moon.index).collect::<Vec<_>>(),
        [2, 0, 1]
    );
}

#[test]
fn the_working_arrives_at_the_time_that_the_plugin_gives() {
    let mut random = fastrand::Rng::with_seed(4);
    let mut body = || {
        let mut number = || (random.f32() - 0.5) * 200.0;
        let (position, velocity) = (Vec2::new(number(), number()), Vec2::new(number(), number()));
        Body::new(position, velocity, number().abs() / 3.0)
    };
    let mut compared = 0;
    for _ in 0..2000 {
        let scenario = Scenario {
            ship: body().into(),
            moons: vec![body().into()],
            ..Scenario::opening()
        };
        let moon = verdict::assess_all(&scenario)[0];
        let solution = worked_solution(*moon.ship, *moon.moon).unwrap();
        let worked = working::FirstTouch::new(&moon, &solution).map(|touch| touch.time);
        match moon.contact.filter(|&time| time > 0.0) {
            Some(time) => {
                assert!((worked.unwrap() / f64::from(time) - 1.0).abs() < 1e-5);
                compared += 1;
            }
            None => assert!(worked.is_none_or(|time| time <= 0.0)),
        }
    }
    assert!(compared > 100);
}

#[test]
fn scrubbing_retraces_the_burns_both_ways_and_a_new_burn_replaces_the_later_ones() {
    let mut app = headless(preset("Moving moon"));
    let mut flown = Vec::new();
    for key in [KeyCode::KeyS, KeyCode::KeyS, KeyCode::KeyA] {
        hold(&mut app, key, 25);
        run(&mut app, 10);
        flown.push((flight(&mut app).clock(), flight(&mut app).now().clone()));
    }
    for (time, scenario) in flown.iter().rev().chain(&flown) {
        flight(&mut app).scrub(*time);
        assert_eq!(flight(&mut app).now(), scenario);
    }
    flight(&mut app).scrub(0.0);
    assert_eq!(flight(&mut app).now(), &preset("Moving moon"));

    flight(&mut app).scrub(flown[0].0);
    hold(&mut app, KeyCode::KeyW, 5);
    let velocity = flight(&mut app).now().ship.velocity;
    flight(&mut app).scrub(flown[2].0);
    assert_eq!(flight(&mut app).now().ship.velocity, velocity);
}

#[test]
fn burns_outlast_a_replay_and_an_edit_of_a_still_moon() {
    let mut app = headless(preset("Head-on"));
    hold(&mut app, KeyCode::KeyW, 10);
    run(&mut app, 300);
    let hit = flight(&mut app).crash().unwrap().time;
    assert!(hit < 3.5);
    hold(&mut app, KeyCode::Space, 300);
    assert_eq!(flight(&mut app).crash().unwrap().time, hit);

    let mut flight = flight(&mut app);
    flight.scrub(1.0);
    let ship = flight.now().ship;
    flight.edit(|it| it.moons[0].radius = 3.0);
    flight.scrub(0.0);
    assert_eq!(flight.now().ship, preset("Head-on").ship);
    flight.scrub(1.0);
    assert_eq!(flight.now().ship, ship);
}

#[test]
fn an_edit_that_leaves_the_hit_as_it_was_keeps_it() {
    let mut flight = Flight::new(preset("Head-on"));
    flight.scrub(100.0);
    flight.add_moon(Body::new(Vec2::Y * 900.0, Vec2::ZERO, 5.0));
    flight.set_settings(&flight.settings().with_horizon(1.0));
    assert_eq!(flight.crash().unwrap().moon, 0);
}

#[test]
fn at_the_moment_of_a_touch_the_working_gives_a_time_of_zero() {
    let mut random = fastrand::Rng::with_seed(53);
    for _ in 0..200 {
        let mut scenario = preset("Head-on");
        scenario.ship.velocity.y += 50.0 * random.f32();
        let mut flight = Flight::new(scenario);
        flight.scrub(100.0);
        assert!(flight.crash().is_some());
        let working = working::Working::new(&verdict::assess_all(flight.now())[0], 1);
        assert!(
            working.steps[6].lines[1].ends_with("= 0"),
            "{}",
            working.steps[6].lines[1]
        );
    }
}
