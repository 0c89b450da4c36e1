//! The warning line under the gauges, and the line that says what would be predicted if the rocks stood still.

use bevy_egui::egui::{self, Color32, Label, RichText};
use collision_predict::prelude::LastMoment;

use super::marks::landing_colour;
use crate::moon_run::simulation::level::{Level, StationSpec};
use crate::moon_run::simulation::outlook::Outlook;
use crate::moon_run::simulation::run::{Phase, Run};
use crate::moon_run::simulation::ship::ADRIFT_LIMIT;
use crate::ui::theme;

/// Below this share of the tank, the player is told where fuel comes from.
pub const LOW_FUEL: f32 = 0.25;
/// The call to brake comes this many seconds before it is needed.
const REACTION_TIME: f32 = 0.5;

/// Shows the most urgent warning. The line takes its space even with no warning, so that the playfield does not jump.
pub fn show(
    ui: &mut egui::Ui,
    outlook: &Outlook,
    level: &Level,
    run: &Run,
    autopilot: bool,
    still_rocks: bool,
) {
    let warning = most_urgent(outlook, level, run).filter(|_| run.phase == Phase::Flying);
    let idle = if autopilot { "Autopilot" } else { " " };
    let (text, colour) = warning.unwrap_or_else(|| (idle.to_owned(), theme::MUTED));
    ui.vertical_centered(|ui| {
        let size = (ui.available_width() / 24.0).round().min(22.0);
        ui.add(Label::new(RichText::new(text).size(size).color(colour)).truncate());
        if still_rocks {
            let verdict = RichText::new(still_verdict(outlook)).color(theme::VIOLET);
            ui.add(Label::new(verdict).truncate());
        }
    });
}

fn most_urgent(outlook: &Outlook, level: &Level, run: &Run) -> Option<(String, Color32)> {
    if let Some(preview) = &outlook.preview {
        let cost = preview.burn.length();
        if let Some((_, time)) = preview.hit.filter(|_| cost > 0.0) {
            return Some((
                format!("Burn {cost:.0}: impact in {time:.1} s"),
                theme::DANGER,
            ));
        }
        return Some(match outlook.touchdown {
            _ if cost == 0.0 => ("Aim a burn with the arrow keys".into(), theme::ACCENT),
            Some(touchdown) => (
                format!(
                    "Burn {cost:.0}: touchdown at {:.0}",
                    touchdown.closing_speed
                ),
                landing_colour(touchdown, level),
            ),
            None => (
                format!("Burn {cost:.0}: clear. Let go of Shift to fly it"),
                theme::SAFE,
            ),
        });
    }
    if let Some(threat) = outlook.threats.first() {
        return Some((format!("Impact in {:.1} s", threat.time), theme::DANGER));
    }
    if let Some(touchdown) = outlook.touchdown {
        let (time, speed, limit) = (
            touchdown.time,
            touchdown.closing_speed,
            level.moon.safe_speed,
        );
        let wait = match outlook.last_moment {
            Some(LastMoment::In(wait)) => wait,
            _ => 0.0,
        };
        return Some(if speed <= limit {
            (
                format!("Touchdown in {time:.1} s at {speed:.0}"),
                theme::SAFE,
            )
        } else if wait > REACTION_TIME {
            (
                format!(
                    "Brake within {wait:.1} s. Touchdown at {speed:.0}, over the limit of {limit:.0}"
                ),
                theme::CAUTION,
            )
        } else {
            (
                format!("Brake! Touchdown at {speed:.0}, over the limit of {limit:.0}"),
                theme::DANGER,
            )
        });
    }
    if run.adrift_for > 0.0 {
        let left = ADRIFT_LIMIT - run.adrift_for;
        return Some((
            format!("No fuel: {left:.1} s to skim a rock"),
            theme::DANGER,
        ));
    }
    let is_ahead = |station: &StationSpec| station.distance > outlook.ship.position.x;
    if !run.has_refuelled && level.station.as_ref().is_some_and(is_ahead) {
        return Some((
            "Fly through the station's hub for fuel".into(),
            theme::CAUTION,
        ));
    }
    (run.fuel(level) < LOW_FUEL * level.ship.tank)
        .then(|| ("Low fuel: skim a rock".into(), theme::CAUTION))
}

/// Says what a prediction that ignores the rocks' motion gives, and whether that is right.
fn still_verdict(outlook: &Outlook) -> String {
    let Some(frozen) = outlook.frozen else {
        return match outlook.threats.first() {
            Some(_) => "If rocks stood still: all clear. Wrong: one is coming.".into(),
            None => "If rocks stood still: all clear. This time that is right.".into(),
        };
    };
    let truth = match outlook
        .threats
        .iter()
        .find(|threat| threat.entity == frozen.entity)
    {
        Some(threat) => format!("It really comes in {:.1} s.", threat.time),
        None => "Wrong: it will have moved on.".into(),
    };
    format!(
        "If rocks stood still: impact in {:.1} s. {truth}",
        frozen.time
    )
}
