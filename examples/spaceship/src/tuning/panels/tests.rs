//! Drives the panels as a user would, over the scene's real systems.

use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;

use super::*;
use crate::tuning::Scenario;
use crate::tuning::tests::headless;

struct Game(Harness<'static, App>);

impl Game {
    fn new() -> Self {
        let mut panels = Panels::default();
        let frame = move |ui: &mut egui::Ui, app: &mut App| {
            app.update();
            let world = app.world_mut();
            let outlook = world.resource::<Outlook>().clone();
            world.resource_scope(|world, mut view: Mut<View>| {
                panels.show(
                    ui,
                    &mut world.resource_mut::<Flight>(),
                    &outlook,
                    &mut view,
                    &mut false,
                );
            });
        };
        let harness = Harness::builder()
            .with_size([1280.0, 720.0])
            .with_step_dt(1.0 / 60.0)
            .build_ui_state(frame, headless(Scenario::opening()));
        theme::apply(&harness.ctx);
        let mut game = Self(harness);
        game.settle();
        game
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
        self.0
            .key_press_modifiers(egui::Modifiers::COMMAND, egui::Key::A);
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
    game.click("Previous");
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
    game.click("Play");
    game.0.run_steps(240);
    game.expect("Impact at 3.6 s");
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
    game.enter("File", path.to_str().unwrap());
    game.click("Save");
    game.click("Near miss");
    game.click("Save");
    game.click("Keep it");
    game.click("Load");
    assert_eq!(game.flight().now(), &Scenario::opening());

    game.click("Near miss");
    game.click("Save");
    game.click("Replace it");
    assert_eq!(&Scenario::load(&path).unwrap(), game.flight().now());

    std::fs::write(&path, "[ship]\nradius = -1").unwrap();
    game.click("Load");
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
