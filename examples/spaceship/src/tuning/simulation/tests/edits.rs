//! Tests of editing during a flight or after a crash. An edit changes the set-up. Only dragging the ship in flight and "Start
//! from here" move the start.

use super::*;
use crate::tuning::Solid;
use crate::tuning::scenario::Shape;

/// One edit of every value that a panel has.
const EDITS: [fn(&mut Scenario); 13] = [
    |it| it.ship.position.x -= 25.0,
    |it| it.ship.velocity.y = 0.0,
    |it| it.ship.radius = 60.0,
    |it| it.ship.shape = Shape::Box,
    |it| it.ship.spin = 40.0,
    |it| it.thrust = Vec2::new(3.0, -2.0),
    |it| it.drag = 0.1,
    |it| it.moons[0].radius = 130.0,
    |it| it.moons[0].gravity = 60.0,
    |it| it.moons[0].velocity.x = -10.0,
    |it| it.moons[0].position.y += 15.0,
    |it| it.moons[0].shape = Shape::Rock,
    |it| it.touching = Touching::Misses,
];

#[test]
fn no_edit_at_any_moment_loses_the_start() {
    let mut random = fastrand::Rng::with_seed(50);
    for round in 0..40 {
        let mut expected = PRESETS[round % PRESETS.len()].scenario.clone();
        let mut flight = Flight::new(expected.clone());
        for _ in 0..6 {
            flight.resume();
            flight.stick = [Vec2::ZERO, Vec2::Y, Vec2::NEG_X][random.usize(..3)];
            for _ in 0..random.usize(..6) {
                flight.advance(0.25);
            }
            flight.stick = Vec2::ZERO;
            flight.advance(8.0 * random.f32());
            let edit = EDITS[random.usize(..EDITS.len())];
            flight.edit(edit);
            edit(&mut expected);
            assert_eq!((flight.set_up(), flight.moved_start()), (&expected, None));

            // The scene on the screen must be the one that the set-up and the burns lead to.
            let (clock, shown) = (flight.clock(), flight.now().ship);
            flight.scrub(0.0);
            assert_eq!(flight.now(), &expected);
            flight.scrub(clock);
            assert!(
                flight.now().ship.position.distance(shown.position) < 1e-2,
                "round {round}"
            );
        }
        flight.reset();
        assert_eq!(flight.now(), &expected);
    }
}

#[test]
fn after_a_crash_an_edit_gives_the_verdict_of_the_whole_new_flight_at_once() {
    for edit in EDITS {
        let mut expected = preset("Head-on");
        edit(&mut expected);
        let mut app = headless(preset("Head-on"));
        flight(&mut app).scrub(100.0);
        flight(&mut app).edit(edit);
        app.update();
        let fresh = verdict::assess_all(&expected)[0];
        assert_eq!(urgent(&app).contact, fresh.contact);
        assert_eq!(urgent(&app).approach, fresh.approach);
    }
}

#[test]
fn an_edit_in_flight_replays_the_burns_under_the_new_value() {
    let fly = |flight: &mut Flight| {
        flight.resume();
        for stick in [Vec2::ZERO, Vec2::NEG_Y, Vec2::NEG_Y, Vec2::ZERO] {
            flight.stick = stick;
            flight.advance(0.25);
        }
    };
    for edit in EDITS {
        let mut edited = Flight::new(preset("Head-on"));
        fly(&mut edited);
        edited.edit(edit);
        let mut fresh = Flight::new(edited.set_up().clone());
        fly(&mut fresh);
        assert_eq!((edited.clock(), edited.now()), (1.0, fresh.now()));
        assert!(edited.is_playing());
    }
}

#[test]
fn an_edit_that_crashes_the_ship_early_does_not_lose_its_later_burns() {
    let mut flight = Flight::new(preset("Near miss"));
    flight.scrub(8.0);
    flight.resume();
    flight.stick = Vec2::Y;
    flight.advance(1.0);
    let (flown, radius) = (flight.now().clone(), flight.now().moons[0].radius);
    flight.edit(|it| it.moons[0].radius += 80.0);
    assert!(flight.crash().is_some());
    flight.edit(|it| it.moons[0].radius = radius);
    flight.scrub(9.0);
    assert_eq!(flight.now(), &flown);
}

#[test]
fn dragging_the_ship_in_flight_moves_the_start_and_dragging_anything_else_does_not() {
    let start = preset("Moving moon");
    let mut flight = Flight::new(start.clone());
    flight.scrub(2.0);
    let (ship, moon) = (flight.now().ship.body, flight.now().moons[0].body);
    let moon = Body {
        position: Vec2::new(300.0, 300.0),
        ..moon
    };
    flight.drag(Some(0), moon);
    flight.drag(
        None,
        Body {
            radius: 9.0,
            ..ship
        },
    );
    assert_eq!((flight.clock(), flight.now().moons[0].body), (2.0, moon));
    assert_eq!(
        flight.set_up().ship.body,
        Body {
            radius: 9.0,
            ..start.ship.body
        }
    );
    assert_eq!(flight.moved_start(), None);

    flight.finish_edit();
    let ship = Body {
        position: Vec2::Y * 300.0,
        ..ship
    };
    flight.drag(None, ship);
    assert_eq!(
        (flight.clock(), flight.set_up().ship),
        (0.0, Solid::from(ship))
    );
    assert_eq!(
        (flight.now(), flight.moved_start()),
        (flight.set_up(), Some(2.0))
    );
    flight.undo();
    assert_eq!(
        (flight.clock(), flight.set_up().ship.position),
        (2.0, start.ship.position)
    );
}

#[test]
fn every_setting_in_the_inspector_applies() {
    let mut app = headless(preset("Stable orbit"));
    let before = urgent(&app);
    let mut settings = app.world_mut().resource_mut::<PredictionSettings>();
    (settings.curve_horizon, settings.integration_step) = (20.0, 0.25);
    let wanted = settings.clone();
    run(&mut app, 3);
    assert_eq!(app.world().resource::<PredictionSettings>(), &wanted);
    assert!(urgent(&app).detail(1).contains("of the next 20 s"));
    assert!((urgent(&app).approach.clearance - before.approach.clearance).abs() > 0.01);

    flight(&mut app).edit(|it| it.drag = 4.0);
    app.update();
    assert_eq!(urgent(&app).verdict(), Verdict::Unknown);
    assert!(
        urgent(&app)
            .detail(1)
            .contains("drag × the integration step")
    );
}
