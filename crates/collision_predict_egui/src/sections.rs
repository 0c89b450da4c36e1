//! Connects each section to the world.

use bevy_diagnostic::DiagnosticsStore;
use bevy_ecs::{prelude::*, system::SystemParam};
use bevy_egui::egui::{CollapsingHeader, Ui};
use bevy_gizmos::config::GizmoConfigStore;
use collision_predict::prelude::*;

use crate::{
    PredictionInspector, gizmos, picked::EditableBodies, settings, statistics, table::Table,
};

const NO_PLUGIN: &str = "Add CollisionPredictPlugin to get predictions.";

/// The sections of the inspector, for a game's own panels. Needs
/// [`PredictionInspectorPlugin`](crate::PredictionInspectorPlugin).
///
/// It borrows [`PredictionInspector`], the settings and the components of bodies mutably,
/// `Transform` among them.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_egui::{EguiContexts, egui};
/// # use collision_predict_egui::InspectorSections;
/// fn radar(mut contexts: EguiContexts, mut sections: InspectorSections) -> Result {
///     egui::Window::new("Radar").show(contexts.ctx_mut()?, |ui| sections.table(ui));
///     Ok(())
/// }
/// ```
#[derive(SystemParam)]
pub struct InspectorSections<'w, 's> {
    pub(crate) inspector: ResMut<'w, PredictionInspector>,
    settings: Option<ResMut<'w, PredictionSettings>>,
    circles: Option<Res<'w, Predictions>>,
    spheres: Option<Res<'w, Predictions3d>>,
    diagnostics: Option<Res<'w, DiagnosticsStore>>,
    gizmos: Option<ResMut<'w, GizmoConfigStore>>,
    names: Query<'w, 's, &'static Name>,
    bodies: EditableBodies<'w, 's>,
    table: Local<'s, Table>,
}

impl InspectorSections<'_, '_> {
    /// Every section, under headings that fold.
    pub fn all(&mut self, ui: &mut Ui) {
        let heading = |text| CollapsingHeader::new(text).default_open(true);
        self.statistics(ui);
        heading("Settings").show(ui, |ui| self.settings(ui));
        heading("Gizmos").show(ui, |ui| self.gizmos(ui));
        // The click that picks another body also finishes any typing, which belongs to this one.
        let picked = self.inspector.picked;
        heading("Soonest collisions").show(ui, |ui| self.table(ui));
        heading("Picked body").show(ui, |ui| self.body(ui, picked));
    }

    /// The body count, the collision count and the tick time, and a warning if the tick was truncated.
    pub fn statistics(&self, ui: &mut Ui) {
        let truncated = self
            .circles
            .as_deref()
            .is_some_and(Predictions::is_truncated)
            || self
                .spheres
                .as_deref()
                .is_some_and(Predictions::is_truncated);
        statistics::show(ui, self.diagnostics.as_deref(), truncated);
    }

    /// Edits [`PredictionSettings`].
    pub fn settings(&mut self, ui: &mut Ui) {
        let Some(current) = &mut self.settings else {
            ui.weak(NO_PLUGIN);
            return;
        };
        let mut edited = current.clone();
        settings::settings_editor(ui, &mut edited);
        settings::limit_editor(ui, &mut edited);
        settings::curve_editor(ui, &mut edited);
        // Comparing bits keeps a NaN from counting as an edit on every frame.
        let key = |of: &PredictionSettings| {
            let seconds = [of.horizon, of.curve_horizon, of.integration_step];
            (seconds.map(f32::to_bits), of.touching, of.max_predictions)
        };
        if key(&edited) != key(current) {
            **current = edited;
        }
    }

    /// The switches of [`PredictionGizmos`].
    pub fn gizmos(&mut self, ui: &mut Ui) {
        gizmos::show(ui, self.gizmos.as_mut(), self.diagnostics.as_deref());
    }

    /// The soonest collisions. A click on a heading sorts them, and one on a name picks that body.
    pub fn table(&mut self, ui: &mut Ui) {
        let Some(predictions) = self.circles.as_deref().zip(self.spheres.as_deref()) else {
            ui.weak(NO_PLUGIN);
            return;
        };
        let PredictionInspector { picked, rows, .. } = *self.inspector;
        let name = |entity| name_of(entity, &self.names);
        if let Some(clicked) = self.table.show(ui, predictions, rows, picked, &name) {
            self.inspector.picked = Some(clicked);
        }
    }

    /// Edits the components of [`PredictionInspector::picked`].
    pub fn picked_body(&mut self, ui: &mut Ui) {
        self.body(ui, self.inspector.picked);
    }

    fn body(&mut self, ui: &mut Ui, picked: Option<Entity>) {
        let Some(entity) = picked else {
            ui.weak("Click a name in the table to pick a body.");
            return;
        };
        ui.horizontal(|ui| {
            ui.strong(format!("Picked: {}", name_of(entity, &self.names)));
            if ui.button("Unpick").clicked() {
                self.inspector.picked = None;
            }
        });
        let plane = self.settings.as_ref().map(|settings| settings.plane);
        // Half-typed text must not carry over to the next body.
        ui.push_id(entity, |ui| {
            self.bodies.show(ui, entity, plane.unwrap_or_default())
        });
    }
}

fn name_of(entity: Entity, names: &Query<&Name>) -> String {
    names
        .get(entity)
        .map_or_else(|_| entity.to_string(), Name::to_string)
}
