//! Tests of the inspector and the event log.

use super::*;

#[test]
fn a_click_picks_a_body_whose_fields_are_in_sight_and_change_the_set_up() {
    let mut game = Game::sized(800.0, 600.0);
    game.press(egui::Modifiers::NONE, egui::Key::I);
    game.drag_in_world(Scenario::opening().moons[0].position, Vec2::ZERO);
    game.expect("Moon 1, at the start");
    let field = game.0.get_by_label("Moon radius").rect();
    assert!(game.view().window.contains_rect(field));
    game.enter("Moon radius", "20");
    assert_eq!(game.flight().set_up().moons[0].radius, 20.0);
}

#[test]
fn the_log_shows_each_kind_of_event_with_its_code() {
    let mut game = Game::new();
    game.click("Events");
    game.expect("Ship and Moon 1: impact in 3.6 s");
    game.expect("mut hits: MessageReader<PredictedCollision>");
    game.expect("1 on each tick");
    game.click("Near miss");
    game.expect("end: On<ThreatEnded>");
    game.expect("mut misses: MessageReader<PredictedNearMiss>");
    game.click("Play");
    game.0.run_steps(420);
    game.expect("pass: On<NearMissPassed>");
    game.click("Head-on");
    game.expect("start: On<ThreatStarted>");
}
