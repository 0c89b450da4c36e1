//! The Scenario panel: presets, and the user's own files.

use bevy_egui::egui::{self, RichText};

use crate::files;
use crate::tuning::scenario::PRESETS;
use crate::tuning::{Flight, Scenario};
use crate::ui::theme;

/// The file name that is typed in, and how the last action on it went.
pub struct ScenarioPanel {
    file_name: String,
    status: Status,
}

enum Status {
    Quiet,
    AskingToReplace,
    Done(String),
    Failed(String),
}

impl Default for ScenarioPanel {
    fn default() -> Self {
        Self {
            file_name: "my-scenario.toml".to_owned(),
            status: Status::Quiet,
        }
    }
}

impl ScenarioPanel {
    /// Shows the panel.
    pub fn show(&mut self, ui: &mut egui::Ui, flight: &mut Flight) {
        theme::heading(ui, "Scenario");
        let width = (ui.available_width() - ui.spacing().item_spacing.x) / 2.0;
        let size = egui::vec2(width.floor(), ui.spacing().interact_size.y);
        let button =
            |ui: &mut egui::Ui, text: &str| ui.add_sized(size, egui::Button::new(text)).clicked();

        for row in PRESETS.chunks(2) {
            ui.horizontal(|ui| {
                for preset in row {
                    if button(ui, preset.name) {
                        flight.load(preset.scenario());
                        self.status = Status::Quiet;
                    }
                }
            });
        }
        ui.add_space(6.0);
        ui.horizontal(|ui| {
            let label = ui.label("File");
            let field =
                egui::TextEdit::singleline(&mut self.file_name).desired_width(f32::INFINITY);
            if ui.add(field).labelled_by(label.id).changed() {
                self.status = Status::Quiet;
            }
        });
        ui.horizontal(|ui| {
            if self.file_name.trim().is_empty() {
                ui.disable();
            }
            if button(ui, "Load") {
                self.load(flight);
            }
            if button(ui, "Save") {
                if files::would_replace(&files::typed_path(&self.file_name)) {
                    self.status = Status::AskingToReplace;
                } else {
                    self.save(flight.now());
                }
            }
        });

        let (message, colour) = match &self.status {
            Status::Quiet => return,
            Status::AskingToReplace => ("That file exists already.", theme::CAUTION),
            Status::Done(message) => (message.as_str(), theme::SAFE),
            Status::Failed(message) => (message.as_str(), theme::DANGER),
        };
        ui.label(RichText::new(message).color(colour));
        if matches!(self.status, Status::AskingToReplace) {
            ui.horizontal(|ui| {
                if button(ui, "Replace it") {
                    self.save(flight.now());
                }
                if button(ui, "Keep it") {
                    self.status = Status::Quiet;
                }
            });
        }
    }

    fn load(&mut self, flight: &mut Flight) {
        let path = files::typed_path(&self.file_name);
        self.status = match Scenario::load(&path) {
            Ok(scenario) => {
                flight.load(scenario);
                Status::Done(format!("Loaded {}", path.display()))
            }
            Err(message) => Status::Failed(message),
        };
    }

    fn save(&mut self, scenario: &Scenario) {
        let path = files::typed_path(&self.file_name);
        self.status = match scenario.save(&path) {
            Ok(()) => Status::Done(format!("Saved {}", path.display())),
            Err(message) => Status::Failed(message),
        };
    }
}
