//! Draws the tuning scene: the panels, the playfield between them, and the sprites.

mod inspector;
mod panels;
mod playfield;
mod sprites;
#[cfg(test)]
mod tests;

use std::path::Path;

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_egui::{EguiContexts, EguiPrimaryContextPass, egui};

use self::panels::scenarios::ScenarioPanel;
use self::playfield::Playfield;
use super::simulation::answers::{Answers, Questions};
use super::simulation::bodies::Moon;
use super::simulation::outlook::Outlook;
use super::{Flight, keys};
use crate::Scene;
use crate::graphics::camera::View;
use crate::ui::layout;
use crate::ui::pages::{self, Page, Pages};

const SET_UP_WIDTH: f32 = 264.0;
/// Below this window width, two panels would leave too little playfield, so the set-up becomes a page of the other panel.
const ROOM_FOR_BOTH: f32 = 1120.0;

/// Draws the scene while it runs.
pub fn plugin(app: &mut App) {
    app.add_plugins(sprites::plugin).add_systems(
        EguiPrimaryContextPass,
        show_screen.run_if(in_state(Scene::Tuning)),
    );
}

/// What the interface remembers between frames.
#[derive(Resource)]
pub struct Interface {
    scenarios: ScenarioPanel,
    playfield: Playfield,
}

impl Interface {
    /// `file` is the scenario file that the game was started with, if any.
    pub fn new(file: Option<&Path>) -> Self {
        Self {
            scenarios: ScenarioPanel::new(file),
            playfield: Playfield::default(),
        }
    }
}

/// Everything that the interface shows or changes. Tests drive it with no renderer.
#[derive(SystemParam)]
struct Screen<'w, 's> {
    interface: ResMut<'w, Interface>,
    flight: ResMut<'w, Flight>,
    view: ResMut<'w, View>,
    questions: ResMut<'w, Questions>,
    next_scene: ResMut<'w, NextState<Scene>>,
    outlook: Res<'w, Outlook>,
    answers: Res<'w, Answers>,
    pages: Pages<'w, 's>,
    bodies: Query<'w, 's, (&'static Name, Option<&'static Moon>)>,
}

fn show_screen(mut contexts: EguiContexts, mut screen: Screen) -> Result {
    screen.show(&mut layout::root(contexts.ctx_mut()?));
    Ok(())
}

impl Screen<'_, '_> {
    fn show(&mut self, ui: &mut egui::Ui) {
        self.view.window = ui.max_rect();
        self.read_shortcuts(ui);
        let controls = |ui: &mut egui::Ui| panels::transport::show(ui, &mut self.flight);
        if let Some(scene) = layout::top_bar(ui, Scene::Tuning, controls) {
            self.next_scene.set(scene);
        }
        layout::key_bar(ui, &keys::HINTS);

        let has_room = ui.available_width() >= ROOM_FOR_BOTH;
        if has_room {
            layout::fixed(egui::Panel::left("set-up"))
                .exact_size(SET_UP_WIDTH)
                .show(ui, |ui| self.set_up(ui));
        }
        layout::beside_or_below(ui, egui::Panel::right("pages"), pages::WIDE)
            .show(ui, |ui| self.pages(ui, has_room));
        self.interface.playfield.show(
            ui,
            &mut self.flight,
            &self.outlook,
            &self.answers,
            &mut self.view,
        );
        self.pages.pick_in(ui, &self.view);

        // The undo step stays open while the pointer is held down, so that a whole drag is undone at once.
        if ui.input(|input| input.pointer.any_pressed() || !input.pointer.any_down()) {
            self.flight.finish_edit();
        }
    }

    fn pages(&mut self, ui: &mut egui::Ui, has_room: bool) {
        let working = match self.outlook.selected {
            Some(moon) if has_room => format!(
                "Working for {}",
                self.flight
                    .now()
                    .name_of(moon.index)
                    .replace("Moon ", "moon ")
            ),
            _ => "Working".to_owned(),
        };
        // The set-up is a page only in a window too small to give it a panel of its own.
        let own = [(Page::SetUp, "Set-up"), (Page::Working, working.as_str())];
        match self.pages.tabs(ui, &own[usize::from(has_room)..]) {
            Page::SetUp => self.set_up(ui),
            Page::Working => panels::working::show(ui, &mut self.flight, &self.outlook),
            Page::Inspector => layout::scrolling(ui, "inspector", |ui| {
                inspector::show(
                    ui,
                    &mut self.pages.inspector,
                    &mut self.flight,
                    &self.bodies,
                )
            }),
            Page::Events => self.pages.events(ui),
        }
    }

    fn set_up(&mut self, ui: &mut egui::Ui) {
        let (flight, interface) = (&mut *self.flight, &mut *self.interface);
        layout::scrolling(ui, "set-up", |ui| {
            panels::bodies::ship(ui, flight);
            ui.separator();
            panels::bodies::moon(ui, flight, &self.outlook, &self.view);
            ui.separator();
            panels::bodies::prediction(ui, flight);
            ui.separator();
            interface.scenarios.show(ui, flight);
            ui.separator();
            let grid = &mut interface.playfield.has_grid;
            panels::overlays::show(ui, grid, &mut self.questions, &self.answers, flight.now());
        });
    }

    /// Handles the shortcuts of the interface. The keys that fly the ship are in [`keys`].
    fn read_shortcuts(&mut self, ui: &egui::Ui) {
        use egui::{Key, Modifiers};

        if ui.ctx().egui_wants_keyboard_input() {
            return;
        }
        let pressed = |modifiers, key| ui.input_mut(|input| input.consume_key(modifiers, key));
        // Redo comes first, because egui lets Ctrl+Shift+Z match Ctrl+Z too.
        if pressed(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z)
            || pressed(Modifiers::COMMAND, Key::Y)
        {
            self.flight.redo();
        } else if pressed(Modifiers::COMMAND, Key::Z) {
            self.flight.undo();
        }
        self.interface.playfield.has_grid ^= pressed(Modifiers::NONE, Key::G);
        self.pages.read_keys(ui);
    }
}
