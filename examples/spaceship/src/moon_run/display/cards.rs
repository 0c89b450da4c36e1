//! The cards that stop the action: the briefing, the pause, and the win and lose screens.

use bevy_egui::egui::{self, Align2, Color32, Rect, RichText, TextStyle};

use crate::moon_run::keys;
use crate::moon_run::simulation::level::{LEVEL_COUNT, Level};
use crate::moon_run::simulation::run::{Ending, Phase, Run};
use crate::moon_run::simulation::score;
use crate::ui::theme;

const WIDTH: f32 = 470.0;
/// The briefing is wide and low, so that the course shows above it.
const BRIEFING_WIDTH: f32 = 740.0;
/// The largest share of the playfield's height that the briefing may cover.
const BRIEFING_SHARE: f32 = 0.66;
/// How many seconds the player sees the landing or the wreck before the card appears.
const LAST_LOOK: f32 = 0.9;

/// Shows the card for the run's phase, if the phase has one, and returns the rectangle that the card covers.
pub fn show(ui: &mut egui::Ui, area: Rect, level: &Level, run: &mut Run) -> Option<Rect> {
    let (title, colour) = match run.phase {
        Phase::Flying => return None,
        Phase::Over(_) if run.over_for < LAST_LOOK => return None,
        Phase::Briefing if level.moon.canyon.is_some() => ("Land in the canyon", theme::ACCENT),
        Phase::Briefing => ("Land on the moon", theme::ACCENT),
        Phase::Paused => ("Paused", theme::ACCENT),
        Phase::Over(Ending::Landed(_)) => ("Touchdown!", theme::SAFE),
        Phase::Over(Ending::Crashed(_)) => ("Crashed", theme::DANGER),
        Phase::Over(Ending::Wrecked | Ending::HitWall) => ("Wrecked", theme::DANGER),
        Phase::Over(Ending::Adrift) => ("Adrift", theme::DANGER),
    };
    // Each card is placed off centre, so that the ship and its course still show.
    let (anchor, share, width, height) = match run.phase {
        Phase::Over(_) => (Align2::LEFT_CENTER, [0.03, 0.0], WIDTH, 1.0),
        Phase::Paused => (Align2::LEFT_BOTTOM, [0.02, -0.02], 0.5 * WIDTH, 1.0),
        _ => (
            Align2::CENTER_BOTTOM,
            [0.0, -0.02],
            BRIEFING_WIDTH,
            BRIEFING_SHARE,
        ),
    };
    let is_roomy = area.width() > 1.6 * WIDTH && area.height() > WIDTH;
    let size = if is_roomy { 15.5 } else { 13.5 };
    let frame = egui::Frame::new()
        .fill(theme::SHADE)
        .stroke((1.5, colour))
        .corner_radius(10)
        .inner_margin(size);
    let card = egui::Area::new("card".into())
        .anchor(anchor, egui::Vec2::from(share) * area.size())
        .constrain_to(area);
    let shown = card.show(ui.ctx(), |ui| {
        frame.show(ui, |ui| {
            ui.set_width(width.min(area.width() * 0.94 - 2.0 * size));
            for style in [TextStyle::Body, TextStyle::Button] {
                let font = egui::FontId::proportional(size);
                ui.style_mut().text_styles.insert(style, font);
            }
            ui.spacing_mut().item_spacing = egui::vec2(0.8, 0.35) * size;
            ui.spacing_mut().button_padding = egui::vec2(1.0, 0.4) * size;
            // The text gets the height that the frame and the buttons leave.
            let room = (height * area.height() - 6.0 * size).max(size);
            let scrolling = egui::ScrollArea::vertical().max_height(room);
            scrolling.min_scrolled_height(room).show(ui, |ui| {
                let subtitle =
                    format!("LEVEL {} OF {LEVEL_COUNT}  ·  {}", level.number, level.name);
                let subtitle = words(subtitle.to_uppercase(), theme::MUTED).size(0.85 * size);
                let title = words(title, colour);
                if run.phase == Phase::Briefing {
                    ui.horizontal_wrapped(|ui| {
                        (ui.label(title.size(1.5 * size)), ui.label(subtitle))
                    });
                    return briefing(ui, level);
                }
                ui.label(subtitle);
                ui.label(title.size(2.0 * size));
                match run.ending() {
                    Some(ending) => results(ui, ending, level, run),
                    None => _ = ui.collapsing("Rules", |ui| briefing(ui, level)),
                }
            });
            ui.add_space(0.2 * size);
            buttons(ui, level, run);
        });
    });
    Some(shown.response.rect)
}

fn words(text: impl Into<String>, colour: Color32) -> RichText {
    RichText::new(text).color(colour)
}

fn briefing(ui: &mut egui::Ui, level: &Level) {
    let place = if level.moon.canyon.is_some() {
        "on the green pad, "
    } else {
        ""
    };
    let landing = format!(
        "Touch down {place}slower than {:.0}.",
        level.moon.safe_speed
    );
    let station = level.station.iter().map(|_| {
        (
            "The station",
            theme::CAUTION,
            "Fly through its hub to fill the tank. Change speed to meet its gates.",
        )
    });
    let rules = [
        ("The moon", theme::SAFE, landing.as_str()),
        (
            "Arrows",
            theme::TEXT,
            "Thrust. The ring is red where you would hit a rock.",
        ),
        (
            "Fuel",
            theme::CAUTION,
            "Thrust burns it, and near misses of rocks refill it.",
        ),
        (
            "Gold circle",
            theme::CAUTION,
            "A near miss, and the fuel it gives. Closer gives more.",
        ),
        (
            "Red circle",
            theme::DANGER,
            "That rock will hit you. Dodge it, or shoot with Space.",
        ),
        (
            "Ghosts",
            theme::DANGER,
            "Tinted discs: you and the rock at the moment you hit.",
        ),
        (
            "Hold Shift",
            theme::TEXT,
            "Slows time to plan a burn: aim with the arrows, see its course, and let go to fly it.",
        ),
    ];
    for (what, colour, rule) in station.chain(rules) {
        ui.horizontal_top(|ui| {
            let name = ui.label(words(what, colour));
            ui.add_space(5.0 * name.rect.height() - name.rect.width() - 10.0);
            ui.add(egui::Label::new(words(rule, theme::MUTED)).wrap());
        });
    }
}

fn results(ui: &mut egui::Ui, ending: Ending, level: &Level, run: &Run) {
    let story = match ending {
        Ending::Landed(_) if run.assisted => "Down safely, with the autopilot's help.".into(),
        Ending::Landed(_) => "Down safely.".into(),
        Ending::Crashed(speed) => format!(
            "You met the moon at {speed:.0}, and the limit is {:.0}. Thrust away from it to brake.",
            level.moon.safe_speed
        ),
        Ending::Wrecked => "One rock too many. Hold Shift for time to think.".into(),
        Ending::HitWall => "No hull stands up to a wall. Hold Shift to find a way through.".into(),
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
    let large = |text: &str| words(text, theme::CAUTION).size(24.0);
    row(ui, large("Score"), large(&total));
}

fn row(ui: &mut egui::Ui, left: RichText, right: RichText) {
    egui::Sides::new().show(ui, |ui| ui.label(left), |ui| ui.label(right));
}

fn buttons(ui: &mut egui::Ui, level: &Level, run: &mut Run) {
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
