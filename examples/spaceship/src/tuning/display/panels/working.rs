//! The Working panel, which shows the step-by-step calculation for the selected moon, and the plot under it.

use bevy_egui::egui::{self, FontId, RichText, TextFormat, text::LayoutJob};

use super::plot;
use crate::tuning::Flight;
use crate::tuning::display::playfield::verdict_colour;
use crate::tuning::simulation::outlook::Outlook;
use crate::tuning::simulation::working::Working;
use crate::ui::theme;

/// The share of the panel's height that the plot takes, and the least height at which the plot can be read.
const PLOT: (f32, f32) = (0.27, 130.0);

/// Shows the working for the selected moon, and its plot.
pub fn show(ui: &mut egui::Ui, flight: &mut Flight, outlook: &Outlook) {
    let Some(assessment) = &outlook.selected else {
        ui.label("No working: there is no moon.");
        return;
    };
    let working = Working::new(assessment, 1);
    let plot_height = (PLOT.0 * ui.available_height()).max(PLOT.1);
    let has_room = ui.available_height() > 2.5 * plot_height;
    let below = |id| {
        egui::Panel::bottom(id)
            .frame(egui::Frame::NONE)
            .resizable(false)
    };
    if has_room {
        below("plot")
            .exact_size(plot_height)
            .show(ui, |ui| plot::show(ui, flight, outlook));
    }
    // In a short window the steps scroll, and the conclusion stays in sight under them.
    let (font, mut conclusion) = (
        egui::TextStyle::Body.resolve(ui.style()),
        LayoutJob::default(),
    );
    let mut add =
        |text: &str, colour| conclusion.append(text, 0.0, TextFormat::simple(font.clone(), colour));
    let colour = verdict_colour(assessment.verdict());
    match &working.caveat {
        None => add(&working.conclusion, colour),
        Some(caveat) => {
            add(&format!("{} ", working.conclusion), theme::MUTED);
            add(caveat, colour);
        }
    }
    let conclusion = egui::WidgetText::from(conclusion).into_galley(
        ui,
        Some(egui::TextWrapMode::Wrap),
        ui.available_width(),
        egui::TextStyle::Body,
    );
    let room = ui.available_height() - conclusion.size().y - 3.0 * ui.spacing().item_spacing.y;
    let area = egui::ScrollArea::vertical()
        .id_salt("working")
        .max_height(room);
    area.min_scrolled_height(0.0)
        .auto_shrink([false, true])
        .show(ui, |ui| {
            steps(ui, &working);
            if !has_room {
                let size = egui::vec2(ui.available_width(), plot_height);
                ui.allocate_ui(size, |ui| plot::show(ui, flight, outlook));
            }
        });
    ui.label(conclusion);
}

fn steps(ui: &mut egui::Ui, working: &Working) {
    ui.spacing_mut().item_spacing.y = 1.5;
    for (number, step) in (1..).zip(&working.steps) {
        ui.add_space(4.0);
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
}

/// Lays out an equation, giving λ and θ the colours of their lines in the scene. The colour also helps to tell θ from 0.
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
