//! The verdict at the top of the playfield: a sign, a headline and a detail.

use bevy_egui::egui::{self, Color32, Pos2, Rect, RichText, Shape, Stroke, vec2};
use collision_predict::prelude::LastMoment;

use crate::tuning::Flight;
use crate::tuning::simulation::outlook::Outlook;
use crate::tuning::simulation::verdict::{Assessment, Verdict};
use crate::ui::numbers::{fixed, seconds};
use crate::ui::theme;

const WIDTH: f32 = 420.0;

/// The colour that goes with a verdict, wherever it shows.
pub fn verdict_colour(verdict: Verdict) -> Color32 {
    match verdict {
        Verdict::Hit | Verdict::InContact | Verdict::Collision => theme::DANGER,
        Verdict::Unknown
        | Verdict::Bounce
        | Verdict::Touch
        | Verdict::BeyondHorizon
        | Verdict::StillClosing => theme::CAUTION,
        Verdict::Landed | Verdict::Miss | Verdict::MovingAway | Verdict::Still => theme::SAFE,
    }
}

/// Shows the banner, and returns the rectangle that it covers.
pub fn show(ui: &mut egui::Ui, area: Rect, flight: &Flight, outlook: &Outlook) -> Rect {
    let (verdict, headline, details) = words(flight, outlook);
    let colour = verdict_colour(verdict);
    let width = WIDTH.min(area.width() - 16.0).max(0.0);
    let place = Rect::from_min_size(
        area.center_top() + vec2(-width / 2.0, 12.0),
        vec2(width, 120.0),
    );
    let mut ui = ui.new_child(egui::UiBuilder::new().max_rect(place));
    let frame = egui::Frame::new()
        .fill(theme::SHADE)
        .stroke(Stroke::new(1.5_f32, colour))
        .corner_radius(8)
        .inner_margin(egui::Margin::symmetric(14, 8));
    let shown = frame.show(&mut ui, |ui| {
        ui.set_width(ui.available_width());
        ui.horizontal_top(|ui| {
            let (_, sign) = ui.allocate_space(vec2(44.0, 48.0));
            draw_sign(ui.painter(), sign.center() - vec2(3.0, 0.0), verdict);
            ui.vertical(|ui| {
                ui.label(RichText::new(headline).size(25.0).color(colour));
                for (index, detail) in details.into_iter().enumerate() {
                    let colour = if index == 0 {
                        theme::TEXT
                    } else {
                        theme::CAUTION
                    };
                    ui.colored_label(colour, detail);
                }
            });
        });
    });
    shown.response.rect
}

/// The verdict, its headline, and the lines of detail under the headline. Each line after the first is a note of caution.
fn words(flight: &Flight, outlook: &Outlook) -> (Verdict, String, Vec<String>) {
    let (Some(urgent), Some(selected)) = (outlook.urgent, outlook.selected) else {
        let detail = "There is nothing to hit.".to_owned();
        return (Verdict::Still, "Open space".to_owned(), vec![detail]);
    };
    if outlook.is_truncated && urgent.verdict() != Verdict::Hit {
        let limit = flight.settings().max_predictions;
        let advice = format!("The limit is {limit}. Raise it in the inspector (I).");
        return (
            Verdict::Unknown,
            "Predictions left out".to_owned(),
            vec![advice],
        );
    }
    // While the ship safely misses every moon, the banner prefers the selected moon, which the working describes.
    let is_safe = |moon: &Assessment| verdict_colour(moon.verdict()) == theme::SAFE;
    let doubtful = outlook.moons.iter().find(|moon| !is_safe(moon));
    let shown = match doubtful {
        Some(_) if !is_safe(&urgent) => urgent,
        Some(&moon) => moon,
        None if selected.verdict() == Verdict::Miss => selected,
        None => urgent,
    };
    let mut details = vec![format!(
        "{}: {}",
        flight.now().name_of(shown.index),
        shown.detail(1)
    )];
    if shown.verdict() == Verdict::Hit {
        details[0] += ". Space replays.";
    }
    match outlook
        .last_moment
        .filter(|_| shown.verdict() == Verdict::Collision)
    {
        // At that scale the two times look the same.
        Some(LastMoment::In(time @ 3600.0..)) => {
            let before = seconds(shown.contact.unwrap_or(time) - time, 1);
            details.push(format!("It can wait until {before} before that to brake."));
        }
        Some(LastMoment::In(time)) => details.push(format!(
            "It can wait {} before it must brake.",
            seconds(time, 1)
        )),
        Some(LastMoment::TooLate) => details.push("Braking cannot save it.".to_owned()),
        _ => {}
    }
    details.extend(shown.disagreement(1));
    if shown.index != urgent.index && urgent.approach.clearance < shown.approach.clearance {
        let gap = fixed(urgent.approach.clearance, 1);
        details.push(format!(
            "{} is closer, with a gap of {gap}.",
            flight.now().name_of(urgent.index)
        ));
    }
    (shown.verdict(), shown.headline(1), details)
}

/// Draws the verdict's icon. Each kind of verdict has its own shape, so that it can be told apart without colour.
fn draw_sign(painter: &egui::Painter, centre: Pos2, verdict: Verdict) {
    let stroke = Stroke::new(2.5_f32, verdict_colour(verdict));
    let at = |x: f32, y: f32| centre + vec2(x, y);
    let path = |points: &[Pos2]| {
        painter.add(Shape::line(points.to_vec(), stroke));
    };
    match verdict {
        Verdict::Hit | Verdict::InContact | Verdict::Collision => {
            let triangle = vec![at(0.0, -16.0), at(18.0, 15.0), at(-18.0, 15.0)];
            painter.add(Shape::convex_polygon(triangle, stroke.color, Stroke::NONE));
            painter.line_segment(
                [at(0.0, -6.0), at(0.0, 5.0)],
                Stroke::new(3.5_f32, theme::PANEL),
            );
            painter.circle_filled(at(0.0, 10.0), 2.0, theme::PANEL);
        }
        Verdict::Unknown => {
            let font = egui::FontId::proportional(24.0);
            painter.circle_stroke(centre, 15.0, stroke);
            painter.text(centre, egui::Align2::CENTER_CENTER, "?", font, stroke.color);
        }
        Verdict::Touch => {
            painter.circle_stroke(at(0.0, 3.0), 11.0, stroke);
            path(&[at(-18.0, -10.0), at(18.0, -10.0)]);
        }
        Verdict::Bounce => {
            path(&[at(-15.0, -12.0), at(0.0, 10.0), at(15.0, -12.0)]);
            path(&[at(-18.0, 13.0), at(18.0, 13.0)]);
        }
        Verdict::Landed => {
            painter.circle_stroke(at(0.0, 1.0), 11.0, stroke);
            path(&[at(-18.0, 13.0), at(18.0, 13.0)]);
        }
        Verdict::BeyondHorizon | Verdict::StillClosing => {
            painter.circle_stroke(centre, 15.0, stroke);
            path(&[at(0.0, -10.0), centre, at(7.0, 5.0)]);
        }
        Verdict::Miss | Verdict::Still => path(&[at(-14.0, 1.0), at(-4.0, 11.0), at(15.0, -11.0)]),
        Verdict::MovingAway => {
            for x in [-12.0, 2.0] {
                path(&[at(x, -12.0), at(x + 11.0, 0.0), at(x, 12.0)]);
            }
        }
    }
}
