//! What is drawn: the bars, the panels, the sprites, and the marks over the flight.

mod cards;
mod chase;
mod gauges;
mod marks;
mod news;
mod panels;
mod sprites;
mod structures;
mod wake;
mod warnings;

use bevy::prelude::*;
use bevy_egui::{EguiContexts, EguiPrimaryContextPass, egui};

use self::news::Headlines;
use super::keys;
use crate::Scene;
use crate::graphics::camera::View;
use crate::moon_run::simulation::level::Level;
use crate::moon_run::simulation::outlook::Outlook;
use crate::moon_run::simulation::run::Run;
use crate::moon_run::simulation::ship::Controls;
use crate::ui::layout;
use crate::ui::pen::Pen;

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
    /// What would be predicted if the rocks stood still, which is all that a shape cast can tell.
    pub still_rocks: bool,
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
    let ui = &mut layout::root(contexts.ctx_mut()?);
    let bar =
        |ui: &mut egui::Ui| panels::top_bar(ui, &level, &mut run, &mut controls, &mut switches);
    if let Some(scene) = layout::top_bar(ui, Scene::MoonRun, bar) {
        next_scene.set(scene);
    }
    layout::key_bar(ui, &keys::HINTS);
    if switches.panels {
        // A copy, so that the rocks are retuned only when something has really changed.
        let mut edited = level.clone();
        layout::beside_or_below(ui, egui::Panel::right("moon run tuning"), 270.0)
            .show(ui, |ui| panels::tuning(ui, &mut edited, &mut run));
        level.set_if_neq(edited);
    }
    // These have panels of their own, so that they never hide a rock.
    layout::fixed(egui::Panel::top("gauges")).show(ui, |ui| {
        gauges::show(ui, &outlook, &level, &run);
        warnings::show(
            ui,
            &outlook,
            &level,
            &run,
            controls.autopilot,
            switches.still_rocks,
        );
    });

    let area = ui.available_rect_before_wrap();
    if area.is_positive() {
        let mut pen = Pen::new(ui, &view);
        pen.reserve_body(outlook.ship);
        news::draw(&mut pen, &headlines, outlook.ship);
        if run.ending().is_none() {
            marks::draw(&mut pen, &outlook, &level, &run, switches.still_rocks);
        }
        drop(pen);
        cards::show(ui, area, &level, &mut run);
        // Only now, because the sprites of this frame were placed by the view as it was.
        view.window = ui.ctx().viewport_rect();
        view.area = area;
    }
    Ok(())
}
