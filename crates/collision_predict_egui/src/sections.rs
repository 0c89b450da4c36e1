//! `InspectorSections`, which gives each section of the inspector the resources and components that it shows.

use bevy_diagnostic::DiagnosticsStore;
use bevy_ecs::{prelude::*, system::SystemParam};
use bevy_egui::egui::{CollapsingHeader, Ui};
use bevy_gizmos::config::GizmoConfigStore;
use bevy_math::Vec2;
use collision_predict::prelude::*;

use crate::{
    PredictionInspector, gizmos, picked::EditableBodies, pointer::BodyFinder, settings, statistics,
    table::Table,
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
    pub(crate) finder: BodyFinder<'w, 's>,
    table: Local<'s, Table>,
    /// The body whose fields were last shown.
    shown: Local<'s, Option<Entity>>,
}

impl InspectorSections<'_, '_> {
    /// Every section, under headings that fold.
    pub fn all(&mut self, ui: &mut Ui) {
        let heading = |text| CollapsingHeader::new(text).default_open(true);
        self.statistics(ui);
        // The picked body is shown before the table, so that typed text is applied before a click in the table picks another
        // body.
        heading("Picked body").show(ui, |ui| self.picked_body(ui));
        heading("Settings").show(ui, |ui| self.settings(ui));
        heading("Gizmos").show(ui, |ui| self.gizmos(ui));
        heading("Soonest collisions").show(ui, |ui| self.table(ui));
    }

    /// Returns [`PredictionInspector::picked`]. A system that has these sections cannot also borrow that resource.
    pub fn picked(&self) -> Option<Entity> {
        self.inspector.picked
    }

    /// Picks the 2D body that is within `margin` of a `point` of the plane, and returns it. If there is none,
    /// the pick stays as it was.
    ///
    /// The inspector's window does this for each click. Call it if that window is closed.
    pub fn pick_at(&mut self, point: Vec2, margin: f32) -> Option<Entity> {
        let body = self.finder.at(point, margin)?;
        self.inspector.picked = Some(body);
        Some(body)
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
            (
                seconds.map(f32::to_bits),
                of.touching,
                of.scope,
                [of.max_predictions, of.max_contacts],
            )
        };
        if key(&edited) != key(current) {
            **current = edited;
        }
    }

    /// The switches of [`PredictionGizmos`].
    pub fn gizmos(&mut self, ui: &mut Ui) {
        gizmos::show(ui, self.gizmos.as_mut(), self.diagnostics.as_deref());
    }

    /// Shows the soonest collisions. Clicking a heading sorts by that column, and clicking a name picks that body.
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
        let picked = self.inspector.picked;
        let is_new = core::mem::replace(&mut *self.shown, picked) != picked;
        let Some(entity) = picked else {
            ui.weak("Click a body, or its name in the table, to pick it.");
            return;
        };
        let plane = self.plane();
        // Half-typed text must not carry over to the next body.
        let fields = ui.push_id(entity, |ui| {
            ui.horizontal(|ui| {
                ui.strong(format!("Picked: {}", name_of(entity, &self.names)));
                if ui.button("Unpick").clicked() {
                    self.inspector.picked = None;
                }
            });
            self.bodies.show(ui, entity, plane)
        });
        if is_new {
            fields.response.scroll_to_me(None);
        }
    }

    pub(crate) fn plane(&self) -> PredictionPlane {
        let settings = self.settings.as_ref();
        settings.map(|settings| settings.plane).unwrap_or_default()
    }
}

fn name_of(entity: Entity, names: &Query<&Name>) -> String {
    names
        .get(entity)
        .map_or_else(|_| entity.to_string(), Name::to_string)
}
