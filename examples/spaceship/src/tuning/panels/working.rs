//! The Working panel.

use bevy_egui::egui::{self, FontId, RichText, TextFormat, text::LayoutJob};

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
        ui.add_space(6.0);
        ui.label(RichText::new(format!("{number}. {}", step.title)).color(theme::MUTED));
        let indent = egui::Margin {
            left: 14,
            ..Default::default()
        };
        egui::Frame::new().inner_margin(indent).show(ui, |ui| {
            for line in &step.lines {
                ui.label(equation(line));
            }
        });
    }
    ui.add_space(6.0);
    ui.label(RichText::new(working.conclusion).color(verdict_colour(assessment.verdict())));
}

/// Gives λ and θ the colours of their lines in the scene, which also tells θ from 0.
fn equation(line: &str) -> LayoutJob {
    let mut job = LayoutJob::default();
    for piece in line.split_inclusive(['λ', 'θ']) {
        let (plain, unknown) = piece.split_at(piece.trim_end_matches(['λ', 'θ']).len());
        let colour = if unknown == "λ" {
            theme::ACCENT
        } else {
            theme::VIOLET
        };
        for (text, colour) in [(plain, theme::TEXT), (unknown, colour)] {
            job.append(
                text,
                0.0,
                TextFormat::simple(FontId::monospace(13.0), colour),
            );
        }
    }
    job
}
