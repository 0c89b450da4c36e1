//! Tests of flights under gravity and thrust.

use super::*;
use crate::tuning::simulation::working::Working;

#[test]
fn the_ship_falls_to_the_predicted_contact_which_the_working_misses() {
    let mut app = headless(preset("Falling orbit"));
    let foreseen = urgent(&app);
    let (impact, working) = (foreseen.impact.unwrap(), Working::new(&foreseen, 1));
    assert_eq!(working.conclusion, "Above 0: the ship misses.");
    assert!(
        working
            .caveat
            .unwrap()
            .contains("On the true path: collision in")
    );

    flight(&mut app).time_scale = 4.0;
    hold(&mut app, KeyCode::Space, 200);
    assert!((flight(&mut app).clock() - f64::from(impact.time)).abs() < 1e-4);
    assert!(app.world().resource::<Explosions>().0[0].distance(impact.point) < 0.01);
    assert!((flight(&mut app).now().ship.position.length() - 130.0).abs() < 0.01);
    assert_eq!(urgent(&app).verdict(), Verdict::Hit);
}

#[test]
fn a_slingshot_clears_the_moon_that_the_straight_course_hits() {
    let mut app = headless(preset("Slingshot"));
    let shown = app.world().resource::<Outlook>().selected.unwrap();
    assert_eq!(
        (shown.verdict(), shown.as_worked().verdict()),
        (Verdict::Miss, Verdict::Collision)
    );
    flight(&mut app).scrub(30.0);
    assert_eq!(flight(&mut app).clock(), 30.0);
}

#[test]
fn a_stable_orbit_keeps_its_energy_long_past_the_curve_horizon() {
    let energy = |ship: Body| {
        ship.velocity.length_squared() / 2.0 - 75.0 * 110.0 * 110.0 / ship.position.length()
    };
    let mut flight = Flight::new(preset("Stable orbit"));
    flight.scrub(600.0);
    assert_eq!(flight.clock(), 600.0);
    assert!((energy(*flight.now().ship) / energy(*flight.set_up().ship) - 1.0).abs() < 1e-4);
}

#[test]
fn a_ship_on_a_moon_that_pulls_never_sinks_in_and_falls_back_after_a_hop() {
    let mut app = headless(preset("Falling orbit"));
    let altitude = |app: &mut App| flight(app).now().ship.position.length() - 130.0;
    flight(&mut app).scrub(50.0);
    flight(&mut app).resume();
    run(&mut app, 30);
    assert!(flight(&mut app).crash().is_some() && altitude(&mut app).abs() < 0.1);

    let up = flight(&mut app).now().ship.position;
    hold(
        &mut app,
        if up.y > 0.0 {
            KeyCode::KeyW
        } else {
            KeyCode::KeyS
        },
        60,
    );
    assert!(altitude(&mut app) > 1.0, "{up}");
    run(&mut app, 300);
    assert!(flight(&mut app).crash().is_some() && altitude(&mut app).abs() < 0.1);
}

#[test]
fn steady_thrust_bends_the_flight_and_burns_are_retraced() {
    let mut app = headless(preset("Head-on"));
    flight(&mut app).edit(|it| it.thrust = Vec2::NEG_Y * 30.0);
    flight(&mut app).scrub(2.0);
    let start = preset("Head-on").ship;
    assert!(
        flight(&mut app)
            .now()
            .ship
            .position
            .distance(start.position_at(2.0) - Vec2::Y * 60.0)
            < 1e-3
    );
    hold(&mut app, KeyCode::KeyA, 20);
    assert_eq!(urgent(&app).verdict(), Verdict::Miss);
    let (time, flown) = (flight(&mut app).clock(), flight(&mut app).now().clone());
    flight(&mut app).scrub(0.0);
    flight(&mut app).scrub(time);
    assert_eq!(flight(&mut app).now(), &flown);
}

#[test]
fn a_path_that_cannot_be_followed_is_never_an_all_clear() {
    let mut scenario = preset("Stable orbit");
    (scenario.moons[0].gravity, scenario.ship.velocity) = (7.5e19, Vec2::Y * 7e10);
    let mut app = headless(scenario);
    hold(&mut app, KeyCode::Space, 3);
    assert_eq!(
        (urgent(&app).verdict(), flight(&mut app).clock()),
        (Verdict::Unknown, 0.0)
    );
    assert!(urgent(&app).detail(1).contains("too much work"));
}

#[test]
fn a_crash_beyond_the_curve_horizon_is_no_miss_and_the_plot_finds_it_when_the_verdict_does() {
    let mut scenario = preset("Stable orbit");
    scenario.ship.body = Body::new(Vec2::X * -530.0, Vec2::X * 5.0, 20.0);
    scenario.moons[0].gravity = 0.001;
    let mut app = headless(scenario);
    assert_eq!(urgent(&app).headline(0), "Clear for 60 s");
    assert_eq!(urgent(&app).verdict(), Verdict::StillClosing);

    flight(&mut app).scrub(30.0);
    app.update();
    let due = 30.0 + f64::from(urgent(&app).impact.unwrap().time);
    let (outlook, flight) = (app.world().resource::<Outlook>(), app.world().resource());
    assert_eq!(outlook.pass(flight)[0], Some(due));
    assert!(outlook.clearances(flight, 0, [due])[0][1].abs() < 0.01);
}

#[test]
fn a_crash_is_reported_though_the_rest_of_the_horizon_is_too_much_work() {
    let scenario = Scenario {
        horizon: 1e5,
        ..preset("Falling orbit")
    };
    assert_eq!(
        verdict::assess_all(&scenario)[0].headline(1),
        "Collision in 7.0 s"
    );
}

#[test]
fn a_ship_that_starts_inside_a_moon_falls_back_on_its_surface() {
    let mut scenario = preset("Stable orbit");
    scenario.ship.body = Body::new(Vec2::X * 100.0, Vec2::X * 70.0, 20.0);
    let mut flight = Flight::new(scenario);
    flight.scrub(10.0);
    assert!(flight.crash().is_some());
    assert!((flight.now().ship.position.x - 130.0).abs() < 0.01);
}

#[test]
fn under_strong_thrust_the_true_path_arcs_over_the_moon_that_it_misses() {
    let mut scenario = preset("Head-on");
    (scenario.ship.velocity, scenario.thrust) = (Vec2::new(250.0, 500.0), Vec2::Y * -500.0);
    scenario.moons[0].position = Vec2::Y * -130.0;
    let app = headless(scenario);
    assert_eq!(urgent(&app).verdict(), Verdict::Miss);
    let path = app.world().resource::<Outlook>().path.concat();
    let middles = path.array_windows().map(|[from, to]| from.midpoint(*to));
    let top = middles.map(|point| point.y).fold(f32::MIN, f32::max);
    assert!((top - 120.0).abs() < 1.0, "{top}");
}

#[test]
fn a_ship_that_turns_back_inside_a_moon_never_falls_through_it() {
    let mut scenario = preset("Stable orbit");
    scenario.ship.body = Body::new(Vec2::X * 100.0, Vec2::X * 10.0, 20.0);
    let mut flight = Flight::new(scenario);
    flight.scrub(10.0);
    assert!(flight.crash().is_some() && flight.now().ship.position.x > 100.0);
}
