//! Draws Moon run: the bars, the panels, the sprites, and the marks over the playfield.

mod cards;
mod chase;
mod gauges;
mod marks;
mod news;
mod panels;
mod sprites;
mod structures;
#[cfg(test)]
mod tests;
mod wake;
mod warnings;

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_egui::{EguiContexts, EguiPrimaryContextPass, egui};

use self::chase::Card;
use self::news::Headlines;
use super::keys;
use crate::Scene;
use crate::graphics::camera::View;
use crate::moon_run::simulation::RunSystems;
use crate::moon_run::simulation::level::Level;
use crate::moon_run::simulation::outlook::Outlook;
use crate::moon_run::simulation::run::{Phase, Run};
use crate::moon_run::simulation::ship::Controls;
use crate::ui::layout;
use crate::ui::pages::{self, Pages};
use crate::ui::pen::Pen;

const PANEL_WIDTH: f32 = 270.0;

/// Shows the interface while the scene runs.
pub fn plugin(app: &mut App) {
    app.insert_resource(Switches {
        panels: true,
        still_rocks: false,
    })
    .add_plugins((
        chase::plugin,
        news::plugin,
        sprites::plugin,
        structures::plugin,
        wake::plugin,
    ))
    .add_systems(Update, panels::share_horizon.in_set(RunSystems::Clock))
    .add_systems(
        EguiPrimaryContextPass,
        show.run_if(in_state(Scene::MoonRun)),
    );
}

/// The parts of the interface that the player can hide.
#[derive(Resource)]
pub struct Switches {
    /// Whether the panels that tune the level show.
    pub panels: bool,
    /// Whether to show what would be predicted if the rocks stood still, which is all that a shape cast can tell.
    pub still_rocks: bool,
}

/// Everything that the interface shows or changes. Tests drive it with no renderer.
#[derive(SystemParam)]
struct Screen<'w, 's> {
    level: ResMut<'w, Level>,
    run: ResMut<'w, Run>,
    controls: ResMut<'w, Controls>,
    switches: ResMut<'w, Switches>,
    view: ResMut<'w, View>,
    card: ResMut<'w, Card>,
    next_scene: ResMut<'w, NextState<Scene>>,
    outlook: Res<'w, Outlook>,
    headlines: Res<'w, Headlines>,
    pages: Pages<'w, 's>,
}

fn show(mut contexts: EguiContexts, mut screen: Screen) -> Result {
    screen.show(&mut layout::root(contexts.ctx_mut()?));
    Ok(())
}

impl Screen<'_, '_> {
    fn show(&mut self, ui: &mut egui::Ui) {
        let (run, controls, switches) = (&mut *self.run, &mut *self.controls, &mut *self.switches);
        switches.panels |= self.pages.read_keys(ui);
        let bar = |ui: &mut egui::Ui| panels::top_bar(ui, &self.level, run, controls, switches);
        if let Some(scene) = layout::top_bar(ui, Scene::MoonRun, bar) {
            self.next_scene.set(scene);
        }
        layout::key_bar(ui, &keys::HINTS);
        if switches.panels {
            // The panel edits a copy, so that change detection retunes the rocks only when a value has really changed.
            let mut edited = self.level.clone();
            let width = if self.pages.is_shared() {
                pages::WIDE
            } else {
                PANEL_WIDTH
            };
            layout::beside_or_below(ui, egui::Panel::right("moon run tuning"), width).show(
                ui,
                |ui| {
                    self.pages
                        .show(ui, "Level", |ui| panels::tuning(ui, &mut edited, run))
                },
            );
            self.level.set_if_neq(edited);
        }
        // While a text field has the keyboard, the player cannot fly, so the flight pauses.
        if ui.ctx().egui_wants_keyboard_input() && run.phase == Phase::Flying {
            run.phase = Phase::Paused;
        }
        // The gauges and the warnings have a panel of their own, so that they never hide a rock.
        let (outlook, level) = (&*self.outlook, &*self.level);
        layout::fixed(egui::Panel::top("gauges")).show(ui, |ui| {
            gauges::show(ui, outlook, level, run);
            warnings::show(
                ui,
                outlook,
                level,
                run,
                controls.autopilot,
                switches.still_rocks,
            );
        });

        let area = ui.available_rect_before_wrap();
        if area.is_positive() {
            let mut pen = Pen::new(ui, &self.view);
            pen.reserve_body(outlook.ship);
            news::draw(&mut pen, &self.headlines, outlook.ship);
            if run.ending().is_none() {
                marks::draw(&mut pen, outlook, level, run, switches.still_rocks);
            }
            drop(pen);
            if switches.panels {
                self.pages.pick_in(ui, &self.view);
            }
            self.card.0 = cards::show(ui, area, level, run);
            // The view is updated last, because this frame's sprites were placed with the old view and the
            // marks must match them.
            self.view.window = ui.ctx().viewport_rect();
            self.view.area = area;
        }
    }
}
