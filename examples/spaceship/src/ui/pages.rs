//! The pages of a scene's side panel, and the two that every scene has: the inspector and the event log.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_egui::egui::{self, Key, Modifiers};
use collision_predict::prelude::*;
use collision_predict_egui::{InspectorSections, PredictionInspector};

use super::event_log::{self, EventLog};
use super::pen::Pen;
use super::{layout, theme};
use crate::Scene;
use crate::graphics::camera::View;

/// The keys of the two shared pages, as the bottom of the window lists them.
pub const HINT: (&str, &str) = ("I / E", "inspector, events");
/// The inspector's table and the working's equations need a panel this wide.
pub const WIDE: f32 = 376.0;
/// A click within this many points of a body picks that body.
const SLACK: f64 = 6.0;

/// Sets up the shared pages. The inspector's own window stays closed, because its sections go in the side panel.
pub fn plugin(app: &mut App) {
    app.add_plugins(event_log::plugin)
        .insert_resource(PredictionInspector::default().with_open(false));
    for scene in Scene::ALL {
        app.add_systems(
            OnExit(scene),
            |mut inspector: ResMut<PredictionInspector>| inspector.picked = None,
        );
    }
}

/// What a side panel holds.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Page {
    /// The scene's own values.
    #[default]
    SetUp,
    /// The tuning scene's working.
    Working,
    /// The inspector.
    Inspector,
    /// The event log.
    Events,
}

/// The page that a scene's side panel shows, and the data that the shared pages need.
#[derive(SystemParam)]
pub struct Pages<'w, 's> {
    /// The inspector's sections, for a scene that lays them out in its own way.
    pub inspector: InspectorSections<'w, 's>,
    chosen: Local<'s, Page>,
    log: Res<'w, EventLog>,
    forecast: Forecast<'w>,
}

impl Pages<'_, '_> {
    /// Whether the inspector or the event log is chosen.
    pub fn is_shared(&self) -> bool {
        matches!(*self.chosen, Page::Inspector | Page::Events)
    }

    /// Lets I and E open and close the shared pages. Returns whether one was opened.
    pub fn read_keys(&mut self, ui: &egui::Ui) -> bool {
        let is_typing = ui.ctx().egui_wants_keyboard_input();
        let pressed =
            |key| !is_typing && ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        let keys = [(Key::I, Page::Inspector), (Key::E, Page::Events)];
        let Some((_, page)) = keys.into_iter().find(|&(key, _)| pressed(key)) else {
            return false;
        };
        *self.chosen = if *self.chosen == page {
            Page::SetUp
        } else {
            page
        };
        self.is_shared()
    }

    /// Shows tabs for the scene's `own` pages and for the shared pages, and returns the page to show under them. If the chosen
    /// page has no tab, the first page is returned.
    ///
    /// After a click on a tab, the old page shows for one more frame, so that the click also applies any
    /// text being typed there.
    pub fn tabs(&mut self, ui: &mut egui::Ui, own: &[(Page, &str)]) -> Page {
        let tabs = [
            own,
            &[(Page::Inspector, "Inspector"), (Page::Events, "Events")],
        ]
        .concat();
        let chosen = tabs.iter().find(|(page, _)| *page == *self.chosen);
        let (showing, _) = *chosen.unwrap_or(&tabs[0]);
        ui.horizontal(|ui| {
            for (page, title) in tabs {
                if layout::tab(ui, title, page == showing) {
                    *self.chosen = page;
                }
            }
        });
        ui.add_space(2.0);
        showing
    }

    /// Fills the panel of a scene that has one page of its own.
    pub fn show(&mut self, ui: &mut egui::Ui, title: &str, own: impl FnOnce(&mut egui::Ui)) {
        match self.tabs(ui, &[(Page::SetUp, title)]) {
            Page::Inspector => layout::scrolling(ui, "inspector", |ui| self.inspector.all(ui)),
            Page::Events => self.events(ui),
            Page::SetUp | Page::Working => own(ui),
        }
    }

    /// Shows the event log.
    pub fn events(&self, ui: &mut egui::Ui) {
        layout::scrolling(ui, "events", |ui| self.log.show(ui));
    }

    /// While the inspector shows, lets a click on the playfield pick a body, and rings the one that is picked.
    pub fn pick_in(&mut self, ui: &egui::Ui, view: &View) {
        if *self.chosen != Page::Inspector {
            return;
        }
        let click = ui.input(|input| {
            input
                .pointer
                .interact_pos()
                .filter(|_| input.pointer.primary_clicked())
        });
        if let Some(click) = click.filter(|_| ui.rect_contains_pointer(view.area)) {
            let margin = (SLACK * view.scale()) as f32;
            self.inspector
                .pick_at(view.world_at(click).as_vec2(), margin);
        }
        let picked = self
            .inspector
            .picked()
            .map(|entity| self.forecast.body(entity));
        if let Some(Ok(body)) = picked {
            let pen = Pen::new(ui, view);
            pen.circle(
                body.position,
                body.radius + pen.points(SLACK) as f32,
                2.0,
                theme::PINK,
            );
        }
    }
}
