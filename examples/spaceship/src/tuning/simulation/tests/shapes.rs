//! Tests of flights with shapes, spin and drag.

use super::*;
use crate::tuning::scenario::Shape;
use crate::tuning::simulation::foresight::gaps;
use crate::tuning::simulation::working::Working;
use crate::tuning::{MoonSpec, Solid};

#[test]
fn a_long_ship_slips_past_where_its_circle_would_hit() {
    let mut app = headless(preset("Long ship"));
    let moon = urgent(&app);
    assert_eq!(
        (moon.verdict(), moon.as_worked().verdict()),
        (Verdict::Miss, Verdict::Collision)
    );
    assert!(moon.disagreement(1).unwrap().contains("circles would hit"));
    assert!(
        Working::new(&moon, 1)
            .caveat
            .unwrap()
            .contains("For the true shapes: misses by")
    );
    flight(&mut app).scrub(20.0);
    assert!(flight(&mut app).crash().is_none());

    flight(&mut app).reset();
    flight(&mut app).edit(|it| it.ship.angle = 90.0);
    app.update();
    assert_eq!(urgent(&app).verdict(), Verdict::Collision);
    assert!(
        urgent(&app)
            .disagreement(1)
            .unwrap()
            .contains("later than their bounding circles")
    );
}

#[test]
fn drag_stops_the_ship_short_of_the_moon() {
    // The ship starts at a speed of 104, so it travels 104 / 0.5 = 208 units in all.
    let start = Scenario {
        drag: 0.5,
        ..preset("Head-on")
    };
    let mut flight = Flight::new(start.clone());
    flight.scrub(50.0);
    assert!((flight.now().ship.position.distance(start.ship.position) - 208.0).abs() < 1e-3);
    assert!(verdict::assess_all(&start)[0].contact.is_none());
}

#[test]
fn random_shapes_fly_as_the_verdict_says_and_never_overlap_on_the_way() {
    let mut random = fastrand::Rng::with_seed(21);
    let (mut hits, mut misses) = (0, 0);
    for round in 0..120 {
        let mut solid = |position, velocity| Solid {
            body: Body::new(position, velocity, 20.0 + 80.0 * random.f32()),
            shape: Shape::ALL[random.usize(..4)],
            width: random.f32(),
            angle: 360.0 * random.f32(),
            spin: [0.0, 200.0][random.usize(..2)] * (random.f32() - 0.5),
        };
        let ship = solid(Vec2::X * -400.0, Vec2::X * 100.0);
        let moon = solid(Vec2::Y * 1.5 * round as f32, Vec2::ZERO);
        let scenario = Scenario {
            ship,
            drag: [0.0, 0.1][round % 2],
            moons: vec![MoonSpec {
                solid: moon,
                gravity: [0.0, 0.0, 20.0][round % 3],
                name: default(),
            }],
            ..Scenario::opening()
        };
        let foreseen = verdict::assess_all(&scenario)[0];
        assert_eq!(foreseen.doubt, None, "round {round}");
        let mut flight = Flight::new(scenario);
        flight.scrub(59.0);
        assert_eq!(
            flight.crash().map(|it| it.impact.time),
            foreseen.contact.filter(|&it| it < 59.0)
        );

        let pair = |time: f64| {
            let now = flight.course().at(time);
            [now.ship, now.moons[0].solid]
        };
        let times = (0..=100).map(|step| flight.clock().min(8.0) * f64::from(step) / 100.0);
        let least = gaps(&times.map(pair).collect::<Vec<_>>())
            .into_iter()
            .fold(f64::MAX, f64::min);
        if flight.crash().is_some() {
            hits += 1;
            assert!(
                least > -0.02 && gaps(&[pair(flight.clock())])[0].abs() < 0.05,
                "round {round}"
            );
            assert!(
                foreseen.contact >= foreseen.as_worked().contact.map(|it| it - 1e-3)
                    || foreseen.is_curved
            );
        } else {
            misses += 1;
            assert!(
                least > f64::from(foreseen.approach.clearance) - 0.02,
                "round {round}"
            );
        }
    }
    assert!(hits > 30 && misses > 30, "{hits}, {misses}");
}

#[test]
fn a_ship_of_any_shape_can_lift_off_after_a_crash() {
    for shape in Shape::ALL {
        let mut scenario = preset("Head-on");
        (scenario.ship.shape, scenario.ship.spin) = (shape, 70.0);
        scenario.moons[0].shape = shape;
        scenario.moons[0].position.y = 50.0;
        let mut app = headless(scenario);
        flight(&mut app).scrub(50.0);
        assert!(flight(&mut app).crash().is_some());
        hold(&mut app, KeyCode::ArrowLeft, 60);
        assert_eq!(urgent(&app).verdict(), Verdict::MovingAway, "{shape:?}");
    }
}

#[test]
fn a_slow_shape_is_followed_until_it_has_passed_and_is_never_cleared_early() {
    let mut random = fastrand::Rng::with_seed(7);
    let (mut hits, mut open) = (0, 0);
    for round in 0..90 {
        let mut scenario = preset("Head-on");
        scenario.ship.shape = Shape::ALL[1 + round % 3];
        scenario.ship.spin = [0.0, 1.0, 50.0][round / 3 % 3];
        scenario.ship.angle = 360.0 * random.f32();
        scenario.ship.velocity = scenario
            .ship
            .velocity
            .rotate(Vec2::from_angle(0.6 * random.f32() - 0.3))
            * 0.03;
        scenario.drag = if round % 10 == 0 { 1e-4 } else { 0.0 };
        if round % 7 == 0 {
            (scenario.ship.position, scenario.ship.velocity) = (Vec2::new(45.0, 140.0), Vec2::ZERO);
        }
        let told = urgent(&headless(scenario.clone()));
        let mut flight = Flight::new(scenario);
        flight.scrub(900.0);
        match (told.verdict(), flight.crash()) {
            (Verdict::StillClosing, _) if told.is_curved => open += 1,
            (Verdict::Collision, Some(crash)) => {
                hits += 1;
                assert!(
                    (crash.time - f64::from(told.contact.unwrap())).abs() < 0.1,
                    "round {round}"
                );
            }
            (Verdict::Miss | Verdict::Still, None) | (Verdict::InContact, _) => {}
            other => panic!("round {round}: {other:?}"),
        }
    }
    assert!(hits > 20 && open > 3, "{hits}, {open}");
}
