//! Drives the panels as a user would, over the scene's real systems.

mod files;
mod pages;
mod pointer;
mod typing;

use bevy::ecs::system::SystemState;
use collision_predict::prelude::*;
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;

use super::*;
use crate::tuning::Scenario;
use crate::tuning::simulation::tests::headless;
use crate::ui::theme;

/// The tuning scene's app, with its interface in a test harness.
struct Game(Harness<'static, App>);

impl Game {
    fn new() -> Self {
        Self::sized(1280.0, 720.0)
    }

    fn sized(width: f32, height: f32) -> Self {
        let mut app = headless(Scenario::opening());
        app.insert_resource(Interface::new(None))
            .add_plugins(crate::ui::pages::plugin);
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
