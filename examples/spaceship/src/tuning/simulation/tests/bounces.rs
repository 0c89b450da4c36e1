//! A ship that bounces.

use super::*;

#[test]
fn a_bank_shot_is_foreseen_and_flown_with_no_crash() {
    let mut app = headless(preset("Bank shot"));
    let moons = app.world().resource::<Outlook>().moons.clone();
    // The ship covers 280 before the edges meet, and then turns to the direction (-0.28, 0.96).
    assert_eq!(moons[0].headline(2), "Bounces in 2.80 s");
    assert!(
        moons[1].detail(1).starts_with("after 1 other bounce"),
        "{moons:?}"
    );
    flight(&mut app).resume();
    run(&mut app, 200);
    let ship = flight(&mut app).now().ship;
    assert!(
        ship.velocity.abs_diff_eq(vec2(-28.0, 96.0), 0.01),
        "{ship:?}"
    );
    assert!(app.world().resource::<Explosions>().0.is_empty());
}

#[test]
fn bounces_die_away_and_the_plot_never_goes_under_the_surface() {
    let mut app = headless(preset("Bumpy landing"));
    assert!(urgent(&app).rebounds.unwrap().count > 5);
    let (outlook, now) = (
        app.world().resource::<Outlook>(),
        app.world().resource::<Flight>(),
    );
    let gaps = outlook.clearances(now, 0, (0..400).map(|step| f64::from(step) / 10.0));
    assert!(
        gaps.len() == 400 && gaps.iter().all(|&[_, gap]| gap > -0.2),
        "{gaps:?}"
    );
    flight(&mut app).scrub(50.0);
    app.update();
    assert_eq!(urgent(&app).verdict(), Verdict::Landed);
}

#[test]
fn with_no_bounciness_the_same_ship_crashes() {
    let mut app = headless(Scenario {
        bounciness: None,
        ..preset("Bank shot")
    });
    flight(&mut app).resume();
    run(&mut app, 200);
    assert_eq!(urgent(&app).verdict(), Verdict::Hit);
}
