//! Fields for a body's position, velocity and radius.

use bevy_egui::egui::{Grid, RichText, Ui};
use collision_predict::prelude::*;

use crate::number_field::NumberField;

/// Edits a position (x, y), a velocity (i, j) and a radius. Text that would make the body invalid
/// is refused with a message, which calls the body `name`.
///
/// Returns whether the user is typing or dragging the position, which is a good time to pause.
pub fn body_editor<V: PredictionVector>(ui: &mut Ui, name: &str, body: &mut Body<V>) -> bool {
    body_fields(ui, name, body, None)
}

/// Does the work of `body_editor`. If there is a `velocity_lock`, the velocity fields are disabled and it is shown as the reason.
pub(crate) fn body_fields<V: PredictionVector>(
    ui: &mut Ui,
    name: &str,
    body: &mut Body<V>,
    velocity_lock: Option<&str>,
) -> bool {
    let grid = Grid::new(name).min_col_width(0.0).spacing([5.0, 4.0]);
    let shown = grid.show(ui, |ui| {
        ui.label("Position");
        let held = vector_fields(ui, name, ["x", "y", "z"], &mut body.position, true);
        ui.label("Velocity");
        vector_fields(
            ui,
            name,
            ["i", "j", "k"],
            &mut body.velocity,
            velocity_lock.is_none(),
        );
        ui.label("Radius");
        ui.label(RichText::new("r").monospace().weak());
        let name = format!("{name} radius");
        ui.add(
            NumberField::live(&name, &mut body.radius)
                .non_negative()
                .with_speed(0.5),
        );
        ui.end_row();
        held
    });
    if let Some(reason) = velocity_lock {
        ui.weak(reason);
    }
    shown.inner
}

/// Fills the rest of a grid row with a field for each coordinate. Returns whether the user is typing in one or dragging one.
fn vector_fields<V: PredictionVector>(
    ui: &mut Ui,
    name: &str,
    symbols: [&str; 3],
    vector: &mut V,
    enabled: bool,
) -> bool {
    let mut held = false;
    for (coordinate, symbol) in vector.coordinates_mut().iter_mut().zip(symbols) {
        ui.label(RichText::new(symbol).monospace().weak());
        let name = format!("{name} {symbol}");
        let field = ui.add_enabled(enabled, NumberField::live(&name, coordinate));
        held |= field.has_focus() || field.dragged();
    }
    ui.end_row();
    held
}
