//! Tests of dragging, scrubbing and the layout.

use egui_kittest::kittest::NodeT;

use super::*;
use crate::tuning::scenario::PRESETS;

#[test]
fn the_transport_buttons_move_time() {
    let mut game = Game::new();
    game.click("Step");
    assert_eq!(game.flight().clock(), 0.125);
    game.play_to_the_impact();
    game.click("Reset");
    assert_eq!(game.flight().now(), &Scenario::opening());
}

#[test]
fn bodies_rims_and_arrow_tips_follow_a_drag() {
    let mut game = Game::new();
    let Scenario { ship, moons, .. } = Scenario::opening();
    let by = Vec2::new(30.0, -20.0);
    game.drag_in_world(ship.position + ship.velocity, by);
    game.drag_in_world(ship.position, by);
    game.drag_in_world(
        moons[0].position - Vec2::Y * moons[0].radius,
        Vec2::Y * 15.0,
    );
    game.drag_in_world(moons[0].position, by);
    let now = game.flight().now();
    assert_eq!(now.ship.velocity, ship.velocity + by);
    assert_eq!(now.ship.position, ship.position + by);
    assert_eq!(now.moons[0].radius, moons[0].radius - 15.0);
    assert_eq!(now.moons[0].position, moons[0].position + by);
}

#[test]
fn a_drag_pans_from_the_sky_but_not_from_a_panel() {
    let mut game = Game::new();
    let before = game.view();
    game.drag(egui::pos2(120.0, 660.0), egui::pos2(500.0, 600.0));
    assert_eq!(game.view().centre(), before.centre());
    game.drag(egui::pos2(800.0, 640.0), egui::pos2(700.0, 640.0));
    let moved = game.view().centre() - before.centre();
    assert!((moved.x - 100.0 * before.scale()).abs() < 0.01);
}

#[test]
fn the_scrubber_and_the_plot_both_move_the_flight_and_stop_at_the_hit() {
    let mut game = Game::new();
    let slider = game.0.get_by_role(egui::accesskit::Role::Slider).rect();
    game.drag(slider.left_center(), slider.right_center());
    game.expect("Impact at 3.6 s");
    game.drag(slider.center(), slider.lerp_inside([0.25, 0.5]));
    let clock = game.flight().clock();
    assert!((1.5..2.5).contains(&clock), "{clock}");
    let start = Scenario::opening().ship;
    assert_eq!(
        game.flight().now().ship.position,
        start.position_at(clock as f32)
    );

    let plot = game
        .0
        .get_by_label("Clearance against time")
        .rect()
        .left_bottom();
    game.drag(plot + egui::vec2(120.0, 50.0), plot + egui::vec2(0.0, 50.0));
    assert_eq!(game.flight().now(), &Scenario::opening());
    game.enter("Clock", "2,5");
    game.expect("Collision in 1.1 s");
}

#[test]
fn a_body_at_rest_has_a_velocity_handle_and_can_be_brought_to_rest_again() {
    let mut game = Game::new();
    let moon = game.flight().now().moons[0].body;
    let handle = playfield::grip::handle(Some(0), &moon, game.flight(), &game.view());
    let (handle, velocity) = (handle.unwrap().as_vec2(), Vec2::new(-40.0, -60.0));
    game.drag_in_world(handle, moon.position + velocity - handle);
    assert_eq!(game.flight().now().moons[0].body, Body { velocity, ..moon });
    game.drag_in_world(moon.position + velocity, Vec2::ONE - velocity);
    assert_eq!(game.flight().now().moons[0].body, moon);
}

#[test]
fn the_other_answers_show_while_paused_and_come_true() {
    let mut game = Game::new();
    game.click("Moving moon");
    game.click("Show more");
    game.0.run_steps(20);
    for switch in ["Blocked headings", "Nearest dodge", "Intercept aim"] {
        game.0.get_by_label(switch).scroll_to_me();
        game.0.run_steps(30);
        game.click(switch);
    }
    let answers = game.0.state().world().resource::<Answers>().clone();
    let Scenario { ship, moons, .. } = game.flight().now().clone();
    let gap_at = |velocity| {
        closest_approach(
            Body {
                velocity,
                ..ship.body
            },
            moons[0].body,
        )
    };
    let blocked = answers.blocked.unwrap().unwrap();
    assert!(
        blocked
            .iter()
            .any(|arc| arc.contains(ship.velocity.to_angle()))
    );
    let gap = gap_at(answers.dodge.unwrap().unwrap()).clearance;
    assert!(gap > 0.0 && gap < 0.01, "{gap}");
    let aim = answers.aim.unwrap().unwrap();
    assert!(gap_at(aim.direction * ship.velocity.length()).distance < 0.01);
    game.expect("meets its centre in");

    game.0.get_by_label("Endless").scroll_to_me();
    game.0.run_steps(30);
    game.click("Endless");
    game.enter("Horizon seconds", "1,25");
    game.expect("the ship hits nothing within 1.25 s");

    game.click("Play");
    game.expect("Pause to see it");
}

#[test]
fn a_small_window_opens_on_the_fields_and_keeps_the_verdict_and_the_conclusion_whole() {
    for (width, height) in [(960.0, 600.0), (800.0, 600.0), (420.0, 800.0)] {
        let mut game = Game::sized(width, height);
        let window = game.view().window;
        for field in ["Ship j", "Moon radius"] {
            assert!(
                window.contains_rect(game.0.get_by_label(field).rect()),
                "{width}"
            );
        }
        game.click("Working");
        let conclusion = game.0.get_by_label_contains("they collide in 3.6 s").rect();
        assert!(window.contains_rect(conclusion), "{width}");
        let headline = game.0.get_by_label("Collision in 3.6 s").rect();
        assert!(game.view().area.contains_rect(headline) && headline.height() < 40.0);
        game.click("Set-up");
        game.enter("Ship j", "0");
        game.expect("Misses by");
    }
}

#[test]
fn in_play_there_is_always_room_to_see_ahead() {
    for (width, height) in [(1280.0, 720.0), (800.0, 600.0)] {
        for (preset, stick) in [
            ("Overlapping", Vec2::ZERO),
            ("Head-on", Vec2::Y),
            ("Moon behind", Vec2::NEG_Y),
        ] {
            let mut game = Game::sized(width, height);
            let scenario = &PRESETS
                .iter()
                .find(|it| it.name == preset)
                .unwrap()
                .scenario;
            let mut flight = game.0.state_mut().world_mut().resource_mut::<Flight>();
            flight.load(scenario.clone());
            flight.edit(|it| it.thrust = stick * 80.0);
            flight.resume();
            game.0.run_steps(240);
            let (view, ship) = (game.view(), game.flight().now().ship);
            let ahead = ship.velocity.normalize().as_dvec2() * 130.0 * view.scale();
            let radius = ship.radius / view.scale() as f32;
            let in_sight = view.area.with_min_y(view.area.top() + 80.0);
            assert!(
                in_sight
                    .shrink(radius)
                    .contains(view.screen_at(ship.position.into())),
                "{preset}"
            );
            assert!(
                in_sight.contains(view.screen_at(ship.position.as_dvec2() + ahead)),
                "{preset}"
            );
        }
    }
}

#[test]
fn each_preset_gives_its_documented_verdict_and_is_marked_and_no_button_moves() {
    let docs = include_str!("../../../../../../docs/scenarios.md");
    let rows = docs.lines().filter(|line| line.contains(".toml` | "));
    assert_eq!(rows.clone().count(), PRESETS.len());
    let mut game = Game::new();
    let place = game.0.get_by_label("Slingshot").rect();
    for (preset, row) in PRESETS.iter().zip(rows) {
        game.click(preset.name);
        let verdict = row.split('|').nth(2).unwrap().trim();
        let headline = verdict
            .split(", ")
            .next()
            .unwrap()
            .split(". ")
            .next()
            .unwrap();
        game.0.get_by_label(headline);
        assert_eq!(game.0.get_by_label("Slingshot").rect(), place);
        let is_marked = |name| {
            game.0.get_by_label(name).accesskit_node().toggled()
                == Some(egui::accesskit::Toggled::True)
        };
        let marked: Vec<_> = PRESETS
            .iter()
            .map(|it| it.name)
            .filter(|name| is_marked(name))
            .collect();
        assert_eq!(marked, [preset.name]);
    }
}

#[test]
fn the_screen_says_when_the_start_has_moved() {
    let moves: [fn(&mut Game); 2] = [
        |game| game.click("Start from here"),
        |game| game.drag_in_world(game.flight().now().ship.position, Vec2::Y * 40.0),
    ];
    for move_start in moves {
        let mut game = Game::new();
        game.enter("Clock", "2");
        move_start(&mut game);
        game.expect("The start has moved to 2.0 s");
        game.click("Undo");
        assert_eq!(game.flight().set_up(), &Scenario::opening());
    }
}
