//! The Scenario panel, which loads presets, loads and saves the user's files, and copies the scenario as Rust.

use std::path::{Path, PathBuf};

use bevy_egui::egui::{self, RichText};

use crate::storage;
use crate::tuning::scenario::PRESETS;
use crate::tuning::{Flight, Scenario};
use crate::ui::theme;

/// The panel's state: the file name that is typed in, and the result of the last action.
pub struct ScenarioPanel {
    file_name: String,
    status: Status,
    /// Whether the status is new, and so must be scrolled into view.
    has_news: bool,
}

/// What the panel shows under its buttons.
enum Status {
    Quiet,
    AskingToReplace,
    /// The user is choosing one of these files to load. The list is never empty.
    Choosing(Vec<PathBuf>),
    Done(String),
    Failed(String),
}

impl ScenarioPanel {
    /// `file` is the file name that the panel starts with, if there is one.
    pub fn new(file: Option<&Path>) -> Self {
        let file = file.unwrap_or("my-scenario.toml".as_ref());
        Self {
            file_name: file.display().to_string(),
            status: Status::Quiet,
            has_news: false,
        }
    }

    /// Shows the presets, in rows that are low enough for all the panels to fit in the window.
    fn presets(&mut self, ui: &mut egui::Ui, flight: &mut Flight) {
        let spacing = ui.spacing_mut();
        (
            spacing.item_spacing.y,
            spacing.interact_size.y,
            spacing.button_padding.y,
        ) = (2.0, 18.0, 0.0);
        for row in PRESETS.chunks(2) {
            ui.horizontal(|ui| {
                for preset in row {
                    let is_loaded = preset.scenario == *flight.set_up();
                    if half_width(ui, egui::Button::new(preset.name).selected(is_loaded)).clicked()
                    {
                        flight.load(preset.scenario.clone());
                        self.report(Status::Quiet);
                    }
                }
            });
        }
    }

    /// Shows the panel.
    pub fn show(&mut self, ui: &mut egui::Ui, flight: &mut Flight) {
        ui.horizontal(|ui| {
            theme::heading(ui, "Scenario");
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                self.copy_button(ui, flight)
            });
        });
        ui.scope(|ui| self.presets(ui, flight));
        ui.horizontal(|ui| {
            let label = ui.label("File");
            let field =
                egui::TextEdit::singleline(&mut self.file_name).desired_width(f32::INFINITY);
            if ui.add(field).labelled_by(label.id).changed() {
                self.report(Status::Quiet);
            }
        });
        ui.horizontal(|ui| self.file_buttons(ui, flight));
        if flight.clock() > 0.0 {
            let adopt = half_button(ui, "Start from here").on_hover_text(
                "Save, Copy and Reset use the start. This makes the present moment the start.",
            );
            if adopt.clicked() {
                flight.start_from_here();
            }
        }

        let status = ui.scope(|ui| self.show_status(ui, flight)).response;
        if status.rect.height() > 0.0 && std::mem::take(&mut self.has_news) {
            status.scroll_to_me(None);
        }
    }

    fn file_buttons(&mut self, ui: &mut egui::Ui, flight: &Flight) {
        if half_button(ui, "Load…").clicked() {
            self.report(match self.status {
                Status::Choosing(_) => Status::Quiet,
                _ => self
                    .saved_files()
                    .map_or_else(Status::Failed, Status::Choosing),
            });
        }
        if self.file_name.trim().is_empty() {
            ui.disable();
        }
        if half_button(ui, "Save").clicked() {
            if storage::would_replace(&self.path()) {
                self.report(Status::AskingToReplace);
            } else {
                self.save(flight);
            }
        }
    }

    fn copy_button(&mut self, ui: &mut egui::Ui, flight: &Flight) {
        let copy = ui.button("Copy as Rust").on_hover_text(
            "A whole Bevy program that spawns this set-up and prints its predictions",
        );
        if copy.clicked() {
            ui.ctx().copy_text(flight.set_up().to_rust());
            self.report(Status::Done("Copied. Paste it into a main.rs.".to_owned()));
        }
    }

    fn show_status(&mut self, ui: &mut egui::Ui, flight: &mut Flight) {
        match &self.status {
            Status::Quiet => {}
            Status::Done(message) => _ = ui.colored_label(theme::SAFE, message),
            Status::Failed(message) => _ = ui.colored_label(theme::DANGER, message),
            Status::AskingToReplace => {
                ui.colored_label(theme::CAUTION, "That file exists already.");
                ui.horizontal(|ui| {
                    if half_button(ui, "Replace it").clicked() {
                        self.save(flight);
                    }
                    if half_button(ui, "Keep it").clicked() {
                        self.report(Status::Quiet);
                    }
                });
            }
            Status::Choosing(paths) => {
                ui.label(RichText::new("Choose one to load:").color(theme::MUTED));
                let mut chosen = None;
                for path in paths {
                    let name = path.file_name().unwrap_or_default().to_string_lossy();
                    let size = [ui.available_width(), ui.spacing().interact_size.y];
                    if ui
                        .add_sized(size, egui::Button::new(name).truncate())
                        .clicked()
                    {
                        chosen = Some(path.clone());
                    }
                }
                if let Some(path) = chosen {
                    self.load(&path, flight);
                }
            }
        }
    }

    fn path(&self) -> PathBuf {
        storage::typed_path(&self.file_name)
    }

    /// The files to offer: first the named file, even if it is invalid, and then the valid scenarios in the same folder.
    fn saved_files(&self) -> Result<Vec<PathBuf>, String> {
        let named = self.path();
        let mut paths = storage::neighbours(&named)?;
        paths.retain(|path| {
            *path == named || (storage::may_be_toml(path) && Scenario::load(path).is_ok())
        });
        paths.sort_by_key(|path| *path != named);
        if paths.is_empty() {
            let name = named.display();
            return Err(format!("There is no saved scenario at or beside {name}."));
        }
        Ok(paths)
    }

    fn load(&mut self, path: &Path, flight: &mut Flight) {
        match Scenario::load(path) {
            Ok(scenario) => {
                flight.load(scenario);
                if path != self.path() {
                    self.file_name = storage::short_name(path);
                }
                self.report(Status::Done(format!("Loaded {}", path.display())));
            }
            Err(message) => self.report(Status::Failed(message)),
        }
    }

    fn save(&mut self, flight: &Flight) {
        let path = self.path();
        self.report(match flight.set_up().save(&path) {
            Ok(()) => Status::Done(format!("Saved the set-up as {}", path.display())),
            Err(message) => Status::Failed(message),
        });
    }

    fn report(&mut self, status: Status) {
        (self.status, self.has_news) = (status, true);
    }
}

fn half_button(ui: &mut egui::Ui, text: &str) -> egui::Response {
    half_width(ui, egui::Button::new(text))
}

/// Adds a button half as wide as the panel.
fn half_width(ui: &mut egui::Ui, button: egui::Button) -> egui::Response {
    let width = (ui.max_rect().width() - ui.spacing().item_spacing.x) / 2.0;
    let size = [width.floor(), ui.spacing().interact_size.y];
    ui.add_sized(size, button)
}
