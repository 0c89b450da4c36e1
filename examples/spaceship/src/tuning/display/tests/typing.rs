//! Tests of typing into the panels.

use super::*;

#[test]
fn typed_numbers_reach_the_verdict_and_the_working_while_paused() {
    let mut game = Game::new();
    game.expect("Collision in 3.6 s");
    for (field, text) in [
        ("Ship x", "0"),
        ("Ship y", "0"),
        ("Ship i", "3"),
        ("Ship j", "4"),
        ("Ship radius", "2"),
        ("Moon x", "10"),
        ("Moon y", "5"),
        ("Moon radius", "3"),
    ] {
        game.enter(field, text);
    }
    for text in [
        "Just touches in 2.0 s",
        "n = (-j, i) = (-4, 3)",
        "x: 3·λ + 4·θ = 10",
        "y: 4·λ - 3·θ = 5",
        "θ = 25 / 25 = 1",
        "clearance = 5 - 2 - 3 = 0",
    ] {
        game.expect(text);
    }
    game.click("Touching counts as a collision");
    game.expect("touching counts as a miss");
    game.enter("Moon radius", "1,5");
    game.expect("Misses by 1.5");
}

#[test]
fn a_refused_number_says_why_and_changes_nothing() {
    let mut game = Game::new();
    game.enter("Ship radius", "-4");
    game.expect("Ship radius must not be negative");
    game.enter("Ship y", "1e39");
    game.expect("Ship y must be within");
    game.enter("Moon x", "nan");
    game.expect("Moon x must be a number");
    assert_eq!(game.flight().now(), &Scenario::opening());
}

#[test]
fn the_working_explains_its_special_cases() {
    let mut game = Game::new();
    game.click("Moon behind");
    game.expect("Moving away");
    game.expect("The line hits the moon, but the ship does not");
    game.enter("Ship i", "0");
    game.enter("Ship j", "0");
    game.expect("would divide by zero");
}

#[test]
fn a_short_horizon_hides_a_later_collision() {
    let mut game = Game::new();
    game.click("Endless");
    game.enter("Horizon seconds", "2,5");
    game.expect("Clear for 2.5 s");
}

#[test]
fn moons_can_be_added_and_removed() {
    let mut game = Game::new();
    game.click("Add");
    game.expect("Working for moon 2");
    assert_eq!(game.flight().now().moons[1].velocity, Vec2::ZERO);
    game.click("2 of 2 ⏷");
    game.click("Moon 1: Collision in 3.6 s");
    game.expect("Working for moon 1");
    game.click("Remove");
    game.click("Remove");
    game.expect("Open space");
}

#[test]
fn extreme_numbers_leave_the_scene_valid() {
    let texts = ["0", "1e-44", "1e30", "3.4e38"].into_iter();
    for (text, preset) in texts.flat_map(|text| [(text, "Head-on"), (text, "Long ship")]) {
        let mut game = Game::new();
        game.click(preset);
        for field in [
            "Ship i",
            "Ship j",
            "Moon x",
            "Moon radius",
            "Ship radius",
            "Ship y",
        ] {
            game.enter(field, text);
            game.click("Fit view");
            game.click("Step");
        }
        assert!(game.flight().now().ship.position.is_finite(), "{text}");
        assert!(
            game.0.query_all_by_label_contains("NaN").next().is_none(),
            "{text}"
        );
    }
}

#[test]
fn crash_tweak_and_retry() {
    for (field, text, verdict) in [
        ("Ship j", "0", "Misses by 119.0"),
        ("Moon radius", "130", "Collision in 3.4 s"),
    ] {
        let mut game = Game::new();
        game.play_to_the_impact();
        game.enter(field, text);
        game.expect(verdict);
        game.click("Reset");
        game.expect(verdict);
        assert_eq!(
            game.flight().now().ship.position,
            Scenario::opening().ship.position
        );
    }
}

#[test]
fn a_graze_closes_at_zero() {
    let mut game = Game::new();
    game.click("Exact graze");
    game.enter("Clock", "9");
    game.expect("grazed, closing at 0.");
}

#[test]
fn a_shape_and_its_values_reach_the_verdict() {
    let mut game = Game::new();
    game.click("Shape, spin, drag and bounce");
    game.0.run_steps(20);
    game.click("Ship capsule");
    game.expect("later than their bounding circles");
    for (field, text) in [
        ("Ship width", "0,1"),
        ("Ship angle", "20"),
        ("Ship spin", "-5"),
        ("Ship drag", "0.5"),
    ] {
        game.enter(field, text);
    }
    let Scenario { ship, drag, .. } = *game.flight().set_up();
    assert_eq!(
        (ship.width, ship.angle, ship.spin, drag),
        (0.1, 20.0, -5.0, 0.5)
    );
    game.expect("Capsule, spin -5°/s, drag 0.5");
}

#[test]
fn a_limit_that_leaves_predictions_out_is_never_an_all_clear() {
    let mut game = Game::new();
    game.press(egui::Modifiers::NONE, egui::Key::I);
    game.enter("Prediction limit", "0");
    game.click("Head-on");
    game.expect("Predictions left out");
    game.click("Add");
    game.click("2 of 2 ⏷");
    game.expect("Moon 1: Not predicted");
    (0..3).for_each(|_| game.click("Undo"));
    game.expect("Collision in 3.6 s");
}

#[test]
fn each_kind_of_edit_is_one_step_to_undo_and_to_redo() {
    let mut game = Game::new();
    let edits: [fn(&mut Game); 8] = [
        |game| game.enter("Ship x", "-123,456"),
        |game| {
            let from = game
                .view()
                .screen_at(game.flight().now().moons[0].position.into());
            game.0.hover_at(from);
            game.0.drag_at(from);
            for step in 1..=5 {
                game.0.hover_at(from + egui::vec2(9.0, 4.0) * step as f32);
            }
            game.0.drop_at(from + egui::vec2(45.0, 20.0));
            game.settle();
        },
        |game| game.click("Add"),
        |game| game.click("Endless"),
        |game| game.click("Touching counts as a collision"),
        |game| game.click("Remove"),
        |game| game.click("Moving moon"),
        |game| game.enter("Moon j", "7"),
    ];
    let mut states = vec![Scenario::opening()];
    for edit in edits {
        edit(&mut game);
        assert_ne!(Some(game.flight().now()), states.last());
        states.push(game.flight().now().clone());
    }
    for state in states.iter().rev().skip(1) {
        game.press(egui::Modifiers::COMMAND, egui::Key::Z);
        assert_eq!(game.flight().now(), state);
    }
    assert_eq!(game.flight().can_undo_and_redo(), [false, true]);
    for state in &states[1..] {
        game.click("Redo");
        assert_eq!(game.flight().now(), state);
    }
    game.click("Undo");
    game.click("Head-on");
    assert_eq!(game.flight().can_undo_and_redo(), [true, false]);
}

#[test]
fn typed_text_goes_to_the_moon_that_it_was_typed_for() {
    let radii = |game: &Game| -> Vec<f32> {
        game.flight()
            .now()
            .moons
            .iter()
            .map(|moon| moon.radius)
            .collect()
    };
    let mut game = Game::new();
    game.start_typing("Moon radius", "120");
    game.tap("Add");
    assert_eq!(radii(&game)[0], 120.0);

    game.click("Play");
    game.start_typing("Moon radius", "20");
    game.0.run_steps(300);
    game.press(egui::Modifiers::NONE, egui::Key::Enter);
    assert_eq!(radii(&game), [120.0, 20.0]);

    game.start_typing("Moon radius", "77");
    game.tap("Remove");
    assert_eq!(radii(&game), [120.0]);
}

#[test]
fn a_tap_on_another_tab_finishes_the_typing() {
    let mut game = Game::sized(800.0, 600.0);
    game.start_typing("Ship x", "55");
    game.tap("Working");
    game.expect("S + λv = (55, -130)");
}

#[test]
fn typed_gravity_and_thrust_bend_the_verdict_and_can_be_undone() {
    let mut game = Game::new();
    game.enter("Thrust y", "-40");
    game.expect("Misses by");
    game.expect("That holds only for straight flight");
    game.enter("Moon gravity", "400");
    game.expect("On the true path: collision in");
    (0..2).for_each(|_| game.press(egui::Modifiers::COMMAND, egui::Key::Z));
    assert_eq!(game.flight().now(), &Scenario::opening());
}
