//! Everything that egui draws: the bars, the panels, and the display over the flight.

mod cards;
mod gauges;
mod marks;
mod news;
mod panels;
mod pen;
mod warnings;

use bevy::prelude::*;
use bevy_egui::{EguiContexts, EguiPrimaryContextPass, egui};

use self::news::Headlines;
use self::pen::Pen;
use super::keys;
use super::level::Level;
use super::outlook::Outlook;
use super::run::{Phase, Run};
use super::ship::Controls;
use crate::Scene;
use crate::camera::View;
use crate::ui::{self, theme};

/// Shows the interface while the scene runs.
pub fn plugin(app: &mut App) {
    app.insert_resource(Switches {
        panels: true,
        frozen_cast: false,
    })
    .add_plugins(news::plugin)
    .add_systems(
        EguiPrimaryContextPass,
        show.run_if(in_state(Scene::MoonRun)),
    );
}

/// The parts of the interface that the player can hide.
#[derive(Resource)]
pub struct Switches {
    /// The panels that tune the level.
    pub panels: bool,
    /// What a cast against a frozen world says.
    pub frozen_cast: bool,
}

fn show(
    mut contexts: EguiContexts,
    mut level: ResMut<Level>,
    mut run: ResMut<Run>,
    mut controls: ResMut<Controls>,
    mut switches: ResMut<Switches>,
    mut view: ResMut<View>,
    mut next_scene: ResMut<NextState<Scene>>,
    outlook: Res<Outlook>,
    headlines: Res<Headlines>,
) -> Result {
    let ui = &mut ui::root(contexts.ctx_mut()?);
    // A copy, so that the rocks are retuned only when something has really changed.
    let mut edited = level.clone();
    theme::fixed(egui::Panel::top("moon run bar")).show(ui, |ui| {
        ui.horizontal(|ui| {
            if let Some(scene) = ui::scene_tabs(ui, Scene::MoonRun) {
                next_scene.set(scene);
            }
            ui.add_space(24.0);
            panels::top_bar(ui, &mut edited, &mut run, &mut controls, &mut switches);
        });
    });
    theme::fixed(egui::Panel::bottom("moon run keys"))
        .show(ui, |ui| theme::key_hints(ui, &keys::HINTS));
    if switches.panels {
        theme::fixed(egui::Panel::right("moon run tuning"))
            .exact_size(250.0)
            .show(ui, |ui| panels::tuning(ui, &mut edited, &mut run));
    }

    let area = ui.available_rect_before_wrap();
    if area.is_positive() {
        let pen = Pen::new(ui.painter_at(area), &view, area);
        if run.ending().is_none() {
            marks::draw(&pen, &outlook, &level, switches.frozen_cast);
        }
        news::draw(&pen, &headlines);
        if run.phase == Phase::Flying {
            warnings::draw(&pen, &outlook, &level, &run, switches.frozen_cast);
        }
        gauges::draw(&pen, &outlook, &level, &run, &controls);
        cards::show(ui, &pen, &mut edited, &mut run);
        // Only now, because the sprites of this frame were placed by the view as it was.
        view.window = ui.ctx().viewport_rect();
        view.area = area;
    }
    level.set_if_neq(edited);
    Ok(())
}
