//! The Working panel.

use bevy_egui::egui::{self, RichText};

use crate::tuning::playfield::verdict_colour;
use crate::tuning::verdict::Assessment;
use crate::tuning::working::Working;
use crate::ui::theme;

/// Shows the working for the selected moon.
pub fn show(ui: &mut egui::Ui, selected: Option<&Assessment>) {
    let Some(assessment) = selected else {
        theme::heading(ui, "Working");
        ui.label("No working: there is no moon.");
        return;
    };
    theme::heading(ui, &format!("Working for moon {}", assessment.index + 1));
    let working = Working::new(assessment, 1);
    ui.spacing_mut().item_spacing.y = 2.0;
    for (number, step) in (1..).zip(&working.steps) {
        ui.add_space(4.0);
        ui.label(RichText::new(format!("{number}. {}", step.title)).color(theme::MUTED));
        let indent = egui::Margin {
            left: 14,
            ..Default::default()
        };
        egui::Frame::new().inner_margin(indent).show(ui, |ui| {
            for line in &step.lines {
                ui.monospace(line);
            }
        });
    }
    ui.add_space(6.0);
    ui.label(RichText::new(working.conclusion).color(verdict_colour(assessment.verdict())));
}
