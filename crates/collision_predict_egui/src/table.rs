//! The sortable table of the soonest collisions.

use core::cmp::Ordering;

use bevy_ecs::prelude::*;
use bevy_egui::egui::{self, Button, Label, RichText, Ui};
use collision_predict::prelude::*;

use crate::{format_count, format_number};

const VISIBLE_ROWS: f32 = 7.0;
const NARROWEST_CELL: f32 = 56.0;

#[derive(Clone, Copy, Default, PartialEq)]
enum Column {
    A,
    B,
    #[default]
    Time,
    Clearance,
    ClosingSpeed,
}

/// Each column with its heading and its hint.
const COLUMNS: [(Column, &str, &str); 5] = [
    (Column::A, "Body", "One of the pair"),
    (Column::B, "Other", "The other of the pair"),
    (Column::Time, "Time", "Seconds until they touch"),
    (
        Column::Clearance,
        "Clearance",
        "The gap at their closest approach; negative is overlap",
    ),
    (
        Column::ClosingSpeed,
        "Closing",
        "The speed of the impact along its normal",
    ),
];

/// A 2D or 3D collision. The names are copied, so that a frozen row keeps them after its bodies are despawned.
struct Row {
    bodies: [(String, Entity); 2],
    time: f32,
    clearance: f32,
    closing_speed: f32,
}

impl Row {
    fn compare(&self, other: &Self, column: Column) -> Ordering {
        match column {
            Column::A => self.bodies[0].cmp(&other.bodies[0]),
            Column::B => self.bodies[1].cmp(&other.bodies[1]),
            Column::Time => self.time.total_cmp(&other.time),
            Column::Clearance => self.clearance.total_cmp(&other.clearance),
            Column::ClosingSpeed => self.closing_speed.total_cmp(&other.closing_speed),
        }
    }
}

/// The table's rows and the user's choices, which are kept between frames.
#[derive(Default)]
pub struct Table {
    rows: Vec<Row>,
    total: usize,
    sorted_by: Column,
    descending: bool,
    frozen: bool,
    hides_overlaps: bool,
}

impl Table {
    /// Shows the soonest `limit` collisions, and returns the body whose name was clicked.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        (circles, spheres): (&Predictions, &Predictions3d),
        limit: usize,
        picked: Option<Entity>,
        name: &dyn Fn(Entity) -> String,
    ) -> Option<Entity> {
        if !self.frozen {
            (self.total, self.rows) = (0, Vec::new());
            self.add_soonest(circles, limit, name);
            self.add_soonest(spheres, limit, name);
            self.rows
                .sort_by(|one, other| one.compare(other, Column::Time));
            self.rows.truncate(limit);
        }
        ui.horizontal(|ui| {
            ui.checkbox(&mut self.frozen, "Freeze")
                .on_hover_text("Holds the rows still while the game runs");
            ui.add_enabled(
                !self.frozen,
                egui::Checkbox::new(&mut self.hides_overlaps, "Hide overlaps"),
            );
            let [shown, total] =
                [self.rows.len(), self.total].map(|count| format_count(count as u64));
            ui.weak(format!("The soonest {shown} of {total}"));
        });

        ui.scope(|ui| self.show_grid(ui, picked)).inner
    }

    fn show_grid(&mut self, ui: &mut Ui, picked: Option<Entity>) -> Option<Entity> {
        // The spacing is tight, so that five columns fit in a side panel.
        ui.spacing_mut().button_padding.x = 1.0;
        ui.spacing_mut().item_spacing.x = 2.0;
        let (spacing, count) = (ui.spacing(), COLUMNS.len() as f32);
        let width =
            (ui.available_width() - spacing.scroll.bar_width) / count - spacing.item_spacing.x;
        let text_height = ui.text_style_height(&egui::TextStyle::Button);
        let height = spacing
            .interact_size
            .y
            .max(text_height + 2.0 * spacing.button_padding.y);
        let cell = egui::vec2(width.max(NARROWEST_CELL), height);
        ui.horizontal(|ui| self.show_headings(ui, cell));
        self.rows
            .sort_by(|one, other| match one.compare(other, self.sorted_by) {
                order if self.descending => order.reverse(),
                order => order,
            });
        self.show_rows(ui, cell, picked)
    }

    fn add_soonest<V: PredictionVector>(
        &mut self,
        predictions: &Predictions<V>,
        limit: usize,
        name: &dyn Fn(Entity) -> String,
    ) {
        // In a crowd, the pairs that touch already would fill the table.
        let all = if self.hides_overlaps {
            predictions.upcoming()
        } else {
            predictions.collisions()
        };
        self.total += all.len();
        self.rows.extend(all.iter().take(limit).map(|hit| Row {
            bodies: [hit.a, hit.b].map(|entity| (name(entity), entity)),
            time: hit.impact.time,
            clearance: hit.approach.clearance,
            closing_speed: hit.impact.closing_speed,
        }));
    }

    fn show_headings(&mut self, ui: &mut Ui, cell: egui::Vec2) {
        for (column, heading, hint) in COLUMNS {
            let sorted = column == self.sorted_by;
            let text = match (sorted, self.descending) {
                (false, _) => heading.to_owned(),
                (true, false) => format!("{heading} ⏶"),
                (true, true) => format!("{heading} ⏷"),
            };
            let button = Button::new(RichText::new(text).strong()).truncate();
            if ui.add_sized(cell, button).on_hover_text(hint).clicked() {
                self.descending = sorted && !self.descending;
                self.sorted_by = column;
            }
        }
    }

    fn show_rows(&self, ui: &mut Ui, cell: egui::Vec2, picked: Option<Entity>) -> Option<Entity> {
        let mut clicked = None;
        // A fixed height stops the widgets below the table from jumping as rows come and go.
        let height = VISIBLE_ROWS * (cell.y + ui.spacing().item_spacing.y);
        let area = egui::ScrollArea::vertical()
            .id_salt("collisions")
            .auto_shrink(false)
            .min_scrolled_height(height)
            .max_height(height);
        area.show_rows(ui, cell.y, self.rows.len(), |ui, visible| {
            for row in self.rows.get(visible).unwrap_or_default() {
                ui.horizontal(|ui| {
                    for (name, entity) in &row.bodies {
                        let button = Button::selectable(picked == Some(*entity), name.as_str());
                        if ui.add_sized(cell, button.truncate()).clicked() {
                            clicked = Some(*entity);
                        }
                    }
                    for value in [row.time, row.clearance, row.closing_speed] {
                        ui.add_sized(
                            cell,
                            Label::new(format_number(value.into(), 0..=2)).truncate(),
                        );
                    }
                });
            }
        });
        clicked
    }
}
