//! What is drawn: the panels, the playfield between them, and the sprites.

mod panels;
mod playfield;
mod sprites;
#[cfg(test)]
mod tests;

use std::path::Path;

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_egui::{EguiContexts, EguiPrimaryContextPass, egui};
use collision_predict_egui::{InspectorSections, PredictionInspector, PredictionInspectorPlugin};

use self::panels::scenarios::ScenarioPanel;
use self::playfield::Playfield;
use super::simulation::answers::{Answers, Questions};
use super::simulation::outlook::Outlook;
use super::{Flight, keys};
use crate::Scene;
use crate::graphics::camera::View;
use crate::ui::layout;

const SET_UP_WIDTH: f32 = 264.0;
const WORKING_WIDTH: f32 = 376.0;
/// Below this, two panels would leave no playfield to speak of, so they share one side.
const ROOM_FOR_BOTH: f32 = 1120.0;

/// Draws the scene while it runs.
pub fn plugin(app: &mut App) {
    // The inspector's own window stays closed. Its sections go in a panel, beside the action.
    app.add_plugins((PredictionInspectorPlugin, sprites::plugin))
        .insert_resource(PredictionInspector::default().with_open(false))
        .add_systems(
            OnExit(Scene::Tuning),
            |mut inspector: ResMut<PredictionInspector>| inspector.picked = None,
        )
        .add_systems(
            EguiPrimaryContextPass,
            show_screen.run_if(in_state(Scene::Tuning)),
        );
}

/// What the interface remembers between frames.
#[derive(Resource)]
pub struct Interface {
    page: Page,
    scenarios: ScenarioPanel,
    playfield: Playfield,
}

impl Interface {
    /// `file` is the scenario that the game was started with.
    pub fn new(file: Option<&Path>) -> Self {
        Self {
            page: Page::Working,
            scenarios: ScenarioPanel::new(file),
            playfield: Playfield::default(),
        }
    }
}

/// What the panel on the right holds.
#[derive(Clone, Copy, PartialEq)]
enum Page {
    /// Only in a window too small to give it a panel of its own.
    SetUp,
    Working,
    Inspector,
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
    inspector: InspectorSections<'w, 's>,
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
        layout::beside_or_below(ui, egui::Panel::right("pages"), WORKING_WIDTH)
            .show(ui, |ui| self.pages(ui, has_room));
        self.interface.playfield.show(
            ui,
            &mut self.flight,
            &self.outlook,
            &self.answers,
            &mut self.view,
        );

        // All that one drag does is one step of Undo.
        if ui.input(|input| input.pointer.any_pressed() || !input.pointer.any_down()) {
            self.flight.finish_edit();
        }
    }

    fn pages(&mut self, ui: &mut egui::Ui, has_room: bool) {
        let page = &mut self.interface.page;
        if has_room && *page == Page::SetUp {
            *page = Page::Working;
        }
        let working = match self.outlook.selected {
            Some(moon) => format!("Working for moon {}", moon.index + 1),
            None => "Working".to_owned(),
        };
        let tabs = [
            (Page::SetUp, "Set-up"),
            (Page::Working, working.as_str()),
            (Page::Inspector, "Inspector"),
        ];
        // The old page shows once more, so that the click on a tab also finishes any typing there.
        let showing = *page;
        ui.horizontal(|ui| {
            for &(tab, title) in &tabs[usize::from(has_room)..] {
                if layout::tab(ui, title, showing == tab) {
                    *page = tab;
                }
            }
        });
        ui.add_space(2.0);
        match showing {
            Page::SetUp => self.set_up(ui),
            Page::Working => panels::working::show(ui, &mut self.flight, &self.outlook),
            Page::Inspector => layout::scrolling(ui, "inspector", |ui| self.inspector.all(ui)),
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

    /// The keys that belong to the interface. Those that fly the ship are in [`keys`].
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
        let interface = &mut *self.interface;
        interface.playfield.has_grid ^= pressed(Modifiers::NONE, Key::G);
        if pressed(Modifiers::NONE, Key::I) {
            interface.page = match interface.page {
                Page::Inspector => Page::Working,
                _ => Page::Inspector,
            };
        }
    }
}
