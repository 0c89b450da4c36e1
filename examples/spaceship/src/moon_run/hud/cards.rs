//! The cards that stop the action: the briefing, the pause, and the win and lose screens.

use bevy_egui::egui::{self, Color32, Rect, RichText, TextStyle};

use super::pen::Pen;
use crate::moon_run::level::{LEVEL_COUNT, Level};
use crate::moon_run::run::{Ending, Phase, Run};
use crate::moon_run::{keys, score};
use crate::ui::theme;

const WIDTH: f32 = 430.0;
const HEIGHT: f32 = 340.0;
/// The seconds to watch the landing or the wreck before its card comes up.
const LAST_LOOK: f32 = 0.9;

/// Shows the card for the run's phase, if it has one.
pub fn show(ui: &mut egui::Ui, pen: &Pen, level: &mut Level, run: &mut Run) {
    let (title, colour) = match run.phase {
        Phase::Flying => return,
        Phase::Over(_) if run.over_for < LAST_LOOK => return,
        Phase::Briefing => ("Land on the moon", theme::ACCENT),
        Phase::Paused => ("Paused", theme::ACCENT),
        Phase::Over(Ending::Landed(_)) => ("Touchdown!", theme::SAFE),
        Phase::Over(Ending::Crashed(_)) => ("Crashed", theme::DANGER),
        Phase::Over(Ending::Wrecked) => ("Wrecked", theme::DANGER),
        Phase::Over(Ending::Adrift) => ("Adrift", theme::DANGER),
    };
    let zoom = pen.zoom.max(1.0);
    let mut place = Rect::from_center_size(pen.area.center(), egui::vec2(WIDTH, HEIGHT) * zoom);
    if run.ending().is_some() {
        // Aside, so that the ship still shows.
        let spare = (place.left() - pen.area.left()).max(0.0);
        place = place.translate(egui::vec2(-0.8 * spare, 0.0));
    }
    let mut ui = ui.new_child(egui::UiBuilder::new().max_rect(place));
    for style in [TextStyle::Body, TextStyle::Button] {
        let font = egui::FontId::proportional(16.0 * zoom);
        ui.style_mut().text_styles.insert(style, font);
    }
    ui.spacing_mut().item_spacing = egui::vec2(14.0, 7.0) * zoom;
    ui.spacing_mut().button_padding = egui::vec2(16.0, 7.0) * zoom;
    egui::Frame::new()
        .fill(theme::SHADE)
        .stroke((1.5, colour))
        .corner_radius(10)
        .inner_margin(20.0 * zoom)
        .show(&mut ui, |ui| {
            ui.set_width(ui.available_width());
            let subtitle = format!("LEVEL {} OF {LEVEL_COUNT}  ·  {}", level.number, level.name);
            ui.label(
                RichText::new(subtitle.to_uppercase())
                    .size(13.0 * zoom)
                    .color(theme::MUTED),
            );
            ui.label(RichText::new(title).size(36.0 * zoom).color(colour));
            match run.ending() {
                Some(ending) => results(ui, ending, level, run, zoom),
                None => briefing(ui, level),
            }
            ui.add_space(6.0);
            buttons(ui, level, run);
        });
}

fn words(text: impl Into<String>, colour: Color32) -> RichText {
    RichText::new(text).color(colour)
}

fn briefing(ui: &mut egui::Ui, level: &Level) {
    let landing = format!("Touch down slower than {:.0}.", level.moon.safe_speed);
    let rules = [
        (
            "Circled red",
            theme::DANGER,
            "It will hit you. Dodge it or shoot it.",
        ),
        (
            "Circled gold",
            theme::CAUTION,
            "A near miss. Closer gives more fuel.",
        ),
        ("The moon", theme::SAFE, landing.as_str()),
        ("Arrows", theme::TEXT, "Thrust. Red headings hit rocks."),
        ("Hold Shift", theme::TEXT, "Slow time and plan a burn."),
        ("Space", theme::TEXT, "Shoot the soonest threat."),
    ];
    egui::Grid::new("briefing").show(ui, |ui| {
        for (what, colour, rule) in rules {
            ui.label(words(what, colour));
            ui.label(words(rule, theme::MUTED));
            ui.end_row();
        }
    });
}

fn results(ui: &mut egui::Ui, ending: Ending, level: &Level, run: &Run, zoom: f32) {
    let story = match ending {
        Ending::Landed(_) if run.assisted => "Down safely, with the autopilot's help.".into(),
        Ending::Landed(_) => "Down safely.".into(),
        Ending::Crashed(speed) => format!(
            "You met the moon at {speed:.0}, and the limit is {:.0}. Thrust away from it to brake.",
            level.moon.safe_speed
        ),
        Ending::Wrecked => "One rock too many. Hold Shift for time to think.".into(),
        Ending::Adrift => "The tank ran dry. Pass close to rocks to refill it.".into(),
    };
    ui.label(words(story, theme::TEXT));
    for (what, points) in score::lines(run, level) {
        row(
            ui,
            words(what, theme::MUTED),
            words(points.to_string(), theme::TEXT),
        );
    }
    ui.separator();
    let total = score::total(run, level).to_string();
    let large = |text: &str| words(text, theme::CAUTION).size(24.0 * zoom);
    row(ui, large("Score"), large(&total));
}

fn row(ui: &mut egui::Ui, left: RichText, right: RichText) {
    egui::Sides::new().show(ui, |ui| ui.label(left), |ui| ui.label(right));
}

fn buttons(ui: &mut egui::Ui, level: &mut Level, run: &mut Run) {
    let landed = matches!(run.ending(), Some(Ending::Landed(_)));
    let action = match run.phase {
        Phase::Briefing => "Press an arrow key to launch",
        Phase::Flying | Phase::Paused => "Fly on  (Esc)",
        Phase::Over(_) if !landed => "Try again  (R)",
        Phase::Over(_) if level.number < LEVEL_COUNT => "Next level  (Enter)",
        Phase::Over(_) => "Back to level 1  (Enter)",
    };
    ui.horizontal(|ui| {
        let main = egui::Button::new(words(action, Color32::WHITE));
        if ui.add(main.fill(ui.visuals().selection.bg_fill)).clicked() {
            keys::go_on(run, level);
        }
        if landed && ui.button(words("Again  (R)", theme::TEXT)).clicked() {
            run.restart = Some(Phase::Flying);
        }
    });
}
