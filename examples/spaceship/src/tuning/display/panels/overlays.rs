//! The checkboxes for the playfield's optional overlays. Each overlay's answer is also given in words.

use bevy_egui::egui::{self, Color32, RichText};
use collision_predict::prelude::*;

use crate::tuning::Scenario;
use crate::tuning::simulation::answers::{Answers, Questions};
use crate::ui::numbers::{pair, seconds, short};
use crate::ui::theme;

/// With more blocked ranges of headings than this, the text gives their count instead of a list.
const MOST_ARCS: usize = 4;

/// Shows the switches, under a heading that starts folded.
pub fn show(
    ui: &mut egui::Ui,
    grid: &mut bool,
    questions: &mut Questions,
    answers: &Answers,
    now: &Scenario,
) {
    // The answers hold only within the horizon, so the text says how long that is.
    let within = match now.horizon {
        f32::INFINITY => String::new(),
        horizon => format!(" within {} s", short(horizon, 2)),
    };
    let title = RichText::new("Show more").heading().color(theme::ACCENT);
    ui.collapsing(title, |ui| {
        ui.checkbox(grid, "Grid (G)");

        if now.is_curved() {
            ui.weak("These three fly the ship straight, with no gravity, thrust or drag.");
        }

        ui.checkbox(&mut questions.blocked, "Blocked headings")
            .on_hover_text("Forecast::blocked_headings: where not to point, at this speed");
        if questions.blocked {
            answer(ui, &answers.blocked, theme::DANGER, |arcs| {
                format!("{}{within}.", headings(arcs))
            });
        }

        ui.checkbox(&mut questions.dodge, "Nearest dodge")
            .on_hover_text("Forecast::dodge: the least change of velocity that hits nothing");
        if questions.dodge {
            answer(ui, &answers.dodge, theme::SAFE, |&velocity| {
                if velocity == now.ship.velocity {
                    format!("None is needed: the ship hits nothing{within}.")
                } else {
                    format!(
                        "Velocity {} just clears every moon{within}.",
                        pair(velocity, 2)
                    )
                }
            });
        }

        ui.checkbox(&mut questions.aim, "Intercept aim")
            .on_hover_text("intercept: the heading that meets the selected moon, at this speed");
        if questions.aim {
            answer(ui, &answers.aim, theme::PINK, |aim| {
                let (heading, time) = (degrees(aim.direction.to_angle()), seconds(aim.time, 1));
                format!("Heading {heading} meets its centre in {time}.")
            });
        }
    });
}

fn answer<T>(
    ui: &mut egui::Ui,
    answer: &Option<Result<T, String>>,
    colour: Color32,
    in_words: impl Fn(&T) -> String,
) {
    match answer {
        Some(Ok(answer)) => ui.colored_label(colour, in_words(answer)),
        Some(Err(reason)) => ui.colored_label(theme::CAUTION, reason),
        None => ui.weak("Pause to see it."),
    };
}

fn headings(arcs: &[BlockedArc]) -> String {
    let range = |arc: &BlockedArc| {
        let [from, to] = [arc.start, arc.start + arc.sweep].map(degrees);
        format!("{from} to {to}")
    };
    match arcs {
        [] => "None".to_owned(),
        [all] if all.sweep >= std::f32::consts::TAU => "All of them".to_owned(),
        many if many.len() > MOST_ARCS => format!("{} ranges", many.len()),
        few => few.iter().map(range).collect::<Vec<_>>().join(", "),
    }
}

/// Formats a heading in degrees from 0 to 360, anticlockwise from +x.
fn degrees(radians: f32) -> String {
    format!("{}°", short(radians.to_degrees().rem_euclid(360.0), 1))
}
