//! The countdown under the gauges, and the frozen cast's verdict beside the true one.

use bevy_egui::egui::Color32;

use super::marks::landing_colour;
use super::pen::Pen;
use crate::moon_run::level::Level;
use crate::moon_run::outlook::Outlook;
use crate::moon_run::run::Run;
use crate::moon_run::ship::ADRIFT_LIMIT;
use crate::ui::theme;

/// Below this share of the tank, the player is told where fuel comes from.
pub const LOW_FUEL: f32 = 0.25;
/// The call to brake comes this many seconds before it is needed.
const REACTION_TIME: f32 = 1.0;

/// Draws the most urgent warning.
pub fn draw(pen: &Pen, outlook: &Outlook, level: &Level, run: &Run, frozen_cast: bool) {
    if let Some((text, colour)) = most_urgent(outlook, level, run) {
        pen.label(
            pen.area.center_top() + pen.by(0.0, 88.0),
            &text,
            24.0,
            colour,
        );
    }
    if frozen_cast {
        let place = pen.area.center_bottom() - pen.by(0.0, 26.0);
        pen.label(place, &frozen_verdict(outlook), 16.0, theme::VIOLET);
    }
}

fn most_urgent(outlook: &Outlook, level: &Level, run: &Run) -> Option<(String, Color32)> {
    if let Some(preview) = &outlook.preview {
        let cost = preview.coasting.velocity.distance(outlook.ship.velocity);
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
        let stopping_time = speed / level.ship.thrust;
        return Some(if speed <= limit {
            (
                format!("Touchdown in {time:.1} s at {speed:.0}"),
                theme::SAFE,
            )
        } else if time > stopping_time + REACTION_TIME {
            (
                format!("Moon in {time:.1} s. Be ready to slow to {limit:.0}"),
                theme::CAUTION,
            )
        } else {
            (
                format!("Brake! Closing at {speed:.0}, limit {limit:.0}"),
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
    (run.fuel(level) < LOW_FUEL * level.ship.tank)
        .then(|| ("Low fuel: skim a rock".into(), theme::CAUTION))
}

fn frozen_verdict(outlook: &Outlook) -> String {
    let Some(frozen) = outlook.frozen else {
        return match outlook.threats.first() {
            Some(_) => "A frozen cast says all clear. Wrong: it misses this impact.".into(),
            None => "A frozen cast says all clear, and this time it is right.".into(),
        };
    };
    let truth = match outlook
        .threats
        .iter()
        .find(|threat| threat.entity == frozen.entity)
    {
        Some(threat) => format!("It really comes in {:.1} s.", threat.time),
        None => "False alarm: that rock will have moved on.".into(),
    };
    format!("A frozen cast says impact in {:.1} s. {truth}", frozen.time)
}
