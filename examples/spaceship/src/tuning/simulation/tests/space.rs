//! The last moment to brake, a world that wraps, and a flight at true scale.

use super::*;

fn last_moment(app: &App) -> Option<LastMoment> {
    app.world().resource::<Outlook>().last_moment
}

#[test]
fn a_ship_that_brakes_just_before_the_last_moment_stops_short() {
    for (delay, crashes) in [(-0.05, false), (0.05, true)] {
        let mut scenario = preset("Head-on");
        (scenario.ship.position, scenario.ship.velocity) = (
            scenario.moons[0].position - Vec2::X * 500.0,
            Vec2::X * 100.0,
        );
        let mut app = headless(scenario);
        let Some(LastMoment::In(wait)) = last_moment(&app) else {
            panic!()
        };
        flight(&mut app).scrub(f64::from(wait) + delay);
        hold(&mut app, KeyCode::ArrowLeft, 120);
        assert_eq!(!app.world().resource::<Explosions>().0.is_empty(), crashes);
    }
    assert_eq!(last_moment(&headless(preset("Near miss"))), None);
}

#[test]
fn the_ship_crashes_when_it_was_predicted_to_across_an_edge_and_on_the_way_to_the_moon() {
    for (name, tolerance) in [("Wrap round", 1e-3), ("Earth and Moon", 1.0)] {
        let mut app = headless(preset(name));
        let predicted = urgent(&app);
        assert!(
            matches!(last_moment(&app), Some(LastMoment::In(_)))
                && predicted.as_worked().contact.is_none(),
            "{name}"
        );
        hold(&mut app, KeyCode::Space, 1);
        for _ in 0..1200 {
            let time = flight(&mut app).clock() as f32;
            if flight(&mut app).crash().is_none() {
                let due = time + urgent(&app).contact.unwrap();
                assert!(
                    (due - predicted.contact.unwrap()).abs() < 20.0 * tolerance,
                    "{name} at {time}: {due}"
                );
                app.update();
            }
        }
        let crash = flight(&mut app).crash().unwrap();
        assert!(
            crash.moon == predicted.index
                && (crash.time as f32 - predicted.contact.unwrap()).abs() < tolerance,
            "{name}: {crash:?}"
        );
    }
}
