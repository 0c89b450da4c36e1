//! The collapsible part of a body's panel, which edits its shape and its spin, and the ship's drag and bounciness.

use bevy_egui::egui;
use collision_predict_egui::NumberField;

use crate::tuning::Solid;
use crate::tuning::scenario::Shape;
use crate::ui::numbers::short;

/// The bounciness that the ship gets when it is first told to bounce.
const FIRST_BOUNCINESS: f32 = 0.8;

/// The values that the ship has, and a moon does not.
pub struct ShipOnly<'a> {
    pub drag: &'a mut f32,
    pub bounciness: &'a mut Option<f32>,
}

/// Edits the shape of the body called `owner`, and more if it is the `ship`.
///
/// Every shape has the same rows, so that choosing another shape does not move the widgets below.
pub fn show(ui: &mut egui::Ui, owner: &str, solid: &mut Solid, mut ship: Option<ShipOnly>) {
    let title = title(solid, ship.as_ref());
    let header = egui::CollapsingHeader::new(title).id_salt((owner, "shape"));
    header.show_unindented(ui, |ui| {
        ui.horizontal(|ui| {
            for shape in Shape::ALL {
                let button =
                    ui.selectable_value(&mut solid.shape, shape, capitalised(shape.name()));
                button.widget_info(|| {
                    let name = format!("{owner} {}", shape.name());
                    egui::WidgetInfo::selected(
                        egui::WidgetType::RadioButton,
                        true,
                        solid.shape == shape,
                        name,
                    )
                });
            }
        });
        let grid = egui::Grid::new((owner, "shape grid")).min_col_width(0.0);
        grid.spacing([5.0, 4.0]).show(ui, |ui| {
            let name = |field| format!("{owner} {field}");
            ui.label("Angle")
                .on_hover_text("Where its length points, anticlockwise from +x");
            ui.add(NumberField::new(&name("angle"), &mut solid.angle).with_unit("°"));
            ui.label("Width")
                .on_hover_text("Of a capsule or a box, as a share of its length");
            let width = name("width");
            let width = NumberField::new(&width, &mut solid.width).with_range(0.0..=1.0);
            ui.add_enabled(solid.shape.has_width(), width.with_speed(0.005));
            ui.end_row();

            ui.label("Spin").on_hover_text("Anticlockwise");
            ui.add(NumberField::new(&name("spin"), &mut solid.spin).with_unit("°/s"));
            if let Some(ShipOnly { drag, .. }) = &mut ship {
                ui.label("Drag")
                    .on_hover_text("The share of its velocity that it loses each second");
                ui.add(
                    NumberField::new(&name("drag"), *drag)
                        .non_negative()
                        .with_speed(0.002),
                );
            }
            ui.end_row();
        });
        if let Some(ShipOnly { bounciness, .. }) = ship {
            ui.horizontal(|ui| {
                let (mut bounces, mut share) =
                    (bounciness.is_some(), bounciness.unwrap_or(FIRST_BOUNCINESS));
                ui.checkbox(&mut bounces, "Bounces").on_hover_text(
                    "It rebounds from a moon with this share of its speed, and does not crash",
                );
                let field = NumberField::new("Ship bounciness", &mut share).with_range(0.0..=1.0);
                ui.add_enabled(bounces, field.with_speed(0.005));
                *bounciness = bounces.then_some(share);
            });
        }
    });
}

/// The title of the collapsible section. It lists any values that are set, so that collapsing the section does not hide them.
fn title(solid: &Solid, ship: Option<&ShipOnly>) -> String {
    let parts = [
        (solid.shape != Shape::Circle).then(|| solid.shape.name().to_owned()),
        (solid.spin != 0.0).then(|| format!("spin {}°/s", short(solid.spin, 0))),
        ship.filter(|ship| *ship.drag != 0.0)
            .map(|ship| format!("drag {}", short(*ship.drag, 2))),
        ship.and_then(|ship| *ship.bounciness)
            .map(|share| format!("bounce {}", short(share, 2))),
    ];
    let parts: Vec<_> = parts.into_iter().flatten().collect();
    match (parts.is_empty(), ship) {
        (false, _) => capitalised(&parts.join(", ")),
        (true, Some(_)) => "Shape, spin, drag and bounce".to_owned(),
        (true, None) => "Shape and spin".to_owned(),
    }
}

fn capitalised(word: &str) -> String {
    word[..1].to_uppercase() + &word[1..]
}
