//! The collapsible part of a body's panel, which edits its shape, its spin and its drag.

use bevy_egui::egui;
use collision_predict_egui::NumberField;

use crate::tuning::Solid;
use crate::tuning::scenario::Shape;
use crate::ui::numbers::short;

/// Edits the shape of the body called `owner`, and its `drag` if it can have any.
///
/// Every shape has the same rows, so that choosing another shape does not move the widgets below.
pub fn show(ui: &mut egui::Ui, owner: &str, solid: &mut Solid, drag: Option<&mut f32>) {
    let title = title(solid, drag.as_deref().copied());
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
            if let Some(drag) = drag {
                ui.label("Drag")
                    .on_hover_text("The share of its velocity that it loses each second");
                ui.add(
                    NumberField::new(&name("drag"), drag)
                        .non_negative()
                        .with_speed(0.002),
                );
            }
            ui.end_row();
        });
    });
}

/// The title of the collapsible section. It lists any values that are set, so that collapsing the section does not hide them.
fn title(solid: &Solid, drag: Option<f32>) -> String {
    let parts = [
        (solid.shape != Shape::Circle).then(|| solid.shape.name().to_owned()),
        (solid.spin != 0.0).then(|| format!("spin {}°/s", short(solid.spin, 0))),
        drag.filter(|&drag| drag != 0.0)
            .map(|drag| format!("drag {}", short(drag, 2))),
    ];
    let parts: Vec<_> = parts.into_iter().flatten().collect();
    match (parts.is_empty(), drag) {
        (false, _) => capitalised(&parts.join(", ")),
        (true, Some(_)) => "Shape, spin and drag".to_owned(),
        (true, None) => "Shape and spin".to_owned(),
    }
}

fn capitalised(word: &str) -> String {
    word[..1].to_uppercase() + &word[1..]
}
