//! Drives the panels as a user would, over the scene's real systems.

use bevy::ecs::system::SystemState;
use collision_predict::prelude::*;
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;

use super::panels::plot::Marks;
use super::*;
use crate::tuning::Scenario;
use crate::tuning::simulation::tests::headless;
use crate::ui::theme;

struct Game(Harness<'static, App>);

impl Game {
    fn new() -> Self {
        Self::sized(1280.0, 720.0)
    }

    fn sized(width: f32, height: f32) -> Self {
        let mut app = headless(Scenario::opening());
        app.insert_resource(Interface::new(None))
            .init_resource::<PredictionInspector>();
        let mut screen = SystemState::<Screen>::new(app.world_mut());
        let frame = move |ui: &mut egui::Ui, app: &mut App| {
            app.update();
            screen.get_mut(app.world_mut()).unwrap().show(ui);
        };
        let harness = Harness::builder()
            .with_size([width, height])
            .with_step_dt(1.0 / 60.0)
            .build_ui_state(frame, app);
        theme::apply(&harness.ctx);
        let mut game = Self(harness);
        game.settle();
        game
    }

    fn press(&mut self, modifiers: egui::Modifiers, key: egui::Key) {
        self.0.key_press_modifiers(modifiers, key);
        self.settle();
    }

    /// Presses and releases within one frame, as a tap or a slow frame does.
    fn tap(&mut self, label: &str) {
        let pos = self.0.get_by_label(label).rect().center();
        let events = [true, false].map(|pressed| egui::Event::PointerButton {
            pos,
            button: egui::PointerButton::Primary,
            pressed,
            modifiers: egui::Modifiers::NONE,
        });
        self.0.hover_at(pos);
        self.0.step();
        self.0.input_mut().events.extend(events);
        self.settle();
    }

    fn start_typing(&mut self, label: &str, text: &str) {
        self.click(label);
        self.0.event(egui::Event::Text(text.to_owned()));
        self.settle();
    }

    fn play_to_the_impact(&mut self) {
        self.click("Play");
        self.0.run_steps(240);
        self.expect("Impact at 3.6 s");
    }

    fn name_file(&mut self, path: &Path) {
        self.click("File");
        self.press(egui::Modifiers::COMMAND, egui::Key::A);
        self.0.event(egui::Event::Text(path.display().to_string()));
        self.settle();
    }

    fn settle(&mut self) {
        self.0.run_steps(3);
    }

    fn flight(&self) -> &Flight {
        self.0.state().world().resource()
    }

    fn view(&self) -> View {
        self.0.state().world().resource::<View>().clone()
    }

    fn click(&mut self, label: &str) {
        self.0.get_by_label(label).click();
        self.settle();
    }

    fn enter(&mut self, label: &str, text: &str) {
        self.click(label);
        for character in text.chars() {
            self.0.event(egui::Event::Text(character.to_string()));
        }
        self.0.key_press(egui::Key::Enter);
        self.settle();
    }

    fn drag(&mut self, from: egui::Pos2, to: egui::Pos2) {
        self.0.hover_at(from);
        self.0.drag_at(from);
        self.0.hover_at(to);
        self.0.drop_at(to);
        self.settle();
    }

    fn drag_in_world(&mut self, from: Vec2, by: Vec2) {
        let view = self.view();
        self.drag(
            view.screen_at(from.into()),
            view.screen_at((from + by).into()),
        );
    }

    #[track_caller]
    fn expect(&self, text: &str) {
        assert!(
            self.0.query_all_by_label_contains(text).next().is_some(),
            "{text:?} is not showing"
        );
    }
}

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
    game.click("Moon 1: Collision in 3.6 s");
    game.expect("Working for moon 1");
    game.click("Remove");
    game.click("Remove");
    game.expect("Open space");
}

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
fn files_save_load_and_are_replaced_only_on_request() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mine.toml");
    let mut game = Game::new();
    game.name_file(&path);
    game.click("Save");
    game.click("Near miss");
    game.click("Save");
    game.click("Keep it");
    game.click("Load…");
    game.click("mine.toml");
    assert_eq!(game.flight().now(), &Scenario::opening());

    game.click("Near miss");
    game.click("Save");
    game.click("Replace it");
    assert_eq!(&Scenario::load(&path).unwrap(), game.flight().now());

    std::fs::write(&path, "[ship]\nradius = -1").unwrap();
    game.click("Load…");
    game.click("mine.toml");
    game.expect("mine.toml: line 2: ship.radius: must not be negative");
    game.expect("Misses by 41.0");
}

#[test]
fn extreme_numbers_leave_the_scene_valid() {
    for text in ["0", "1e-44", "1e30", "3.4e38"] {
        let mut game = Game::new();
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
fn typing_after_a_flight_replaces_all_the_digits() {
    let mut game = Game::new();
    game.play_to_the_impact();
    assert!(game.flight().now().ship.position.x.to_string().len() > 8);
    game.enter("Ship x", "50");
    assert_eq!(game.flight().now().ship.position.x, 50.0);
    assert_eq!(game.flight().now(), game.flight().set_up());
}

#[test]
fn after_the_hit_its_working_and_plot_stay_and_save_writes_the_set_up() {
    let mut game = Game::new();
    let before = Marks::new(game.flight(), 0);
    game.expect("t = λ - h/|v| = 4.815 - 125.6/104 = 3.608");
    game.play_to_the_impact();
    game.expect("S + λv = (-240, -130)");
    game.expect("t = λ - h/|v| = 4.815 - 125.6/104 = 3.608");
    game.expect("they collided after 3.6 s");
    assert_eq!(Marks::new(game.flight(), 0), before);
    assert_eq!(before.impact, Some(game.flight().clock()));

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("tried.toml");
    game.name_file(&path);
    game.click("Save");
    assert_eq!(Scenario::load(&path), Ok(Scenario::opening()));
}

#[test]
fn load_lists_the_scenarios_beside_the_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let mut game = Game::new();
    game.name_file(&folder.path().join("new.toml"));
    game.click("Load…");
    game.expect("There is no saved scenario");

    let other = Scenario {
        horizon: 2.0,
        ..Scenario::opening()
    };
    other.save(&folder.path().join("other.toml")).unwrap();
    std::fs::write(folder.path().join("Cargo.toml"), "[package]").unwrap();
    game.click("Load…");
    assert!(game.0.query_by_label("Cargo.toml").is_none());
    game.click("other.toml");
    assert_eq!(game.flight().now(), &other);
    game.click("Undo");
    assert_eq!(game.flight().now(), &Scenario::opening());
}

#[test]
fn a_limit_that_leaves_predictions_out_is_never_an_all_clear() {
    let mut game = Game::new();
    game.press(egui::Modifiers::NONE, egui::Key::I);
    game.enter("Prediction limit", "0");
    game.click("Head-on");
    game.expect("Predictions left out");
    game.click("Add");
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
    let moon = game.flight().now().moons[0];
    let handle = playfield::grip::handle(Some(0), &moon, game.flight(), &game.view());
    let (handle, velocity) = (handle.unwrap().as_vec2(), Vec2::new(-40.0, -60.0));
    game.drag_in_world(handle, moon.position + velocity - handle);
    assert_eq!(game.flight().now().moons[0], Body { velocity, ..moon });
    game.drag_in_world(moon.position + velocity, Vec2::ONE - velocity);
    assert_eq!(game.flight().now().moons[0], moon);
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
    let gap_at = |velocity| closest_approach(Body { velocity, ..ship }, moons[0]);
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
fn copy_as_rust_puts_the_program_on_the_clipboard() {
    let mut game = Game::new();
    game.0.get_by_label("Copy as Rust").click();
    game.0.step();
    let copied = egui::OutputCommand::CopyText(Scenario::opening().to_rust());
    assert_eq!(game.0.output().platform_output.commands, [copied]);
}

#[test]
fn in_a_small_window_the_verdict_and_the_conclusion_stay_whole_and_the_rest_is_a_tab_away() {
    for (width, height) in [(960.0, 600.0), (800.0, 600.0), (420.0, 800.0)] {
        let mut game = Game::sized(width, height);
        let window = game.view().window;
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
    game.click("Set-up");
    game.start_typing("Ship x", "55");
    game.tap("Working for moon 1");
    game.expect("S + λv = (55, -130)");
}
