//! Floating text, such as "Hull hit!", which appears where something happened, drifts away from the ship and fades.

use bevy::prelude::*;
use bevy_egui::egui;
use collision_predict::Body;

use crate::Scene;
use crate::moon_run::simulation::run::{LONGEST_STEP, News, Run, Story};
use crate::ui::pen::Pen;
use crate::ui::theme;

/// How many real seconds each piece of text stays on the screen.
const LIFE: f32 = 1.3;
/// A near miss with at least this closeness is announced as "By a hair!".
const HAIR: f32 = 0.8;

/// Collects [`News`] and ages it.
pub fn plugin(app: &mut App) {
    app.init_resource::<Headlines>()
        .add_observer(|news: On<News>, mut headlines: ResMut<Headlines>| {
            headlines.0.push((*news, 0.0));
        })
        .add_systems(Update, age.run_if(in_state(Scene::MoonRun)));
}

/// The news that is showing, each with the share of its life that has gone.
#[derive(Resource, Default)]
pub struct Headlines(Vec<(News, f32)>);

fn age(time: Res<Time>, run: Res<Run>, mut headlines: ResMut<Headlines>) {
    headlines.0.retain_mut(|(_, age)| {
        *age += time.delta_secs().min(LONGEST_STEP) / LIFE;
        *age < 1.0 && run.clock > 0.0
    });
}

/// Draws the news.
pub fn draw(pen: &mut Pen, headlines: &Headlines, ship: Body) {
    for (news, age) in &headlines.0 {
        let (text, size, colour) = match news.story {
            Story::Grazed { closeness, fuel } if closeness >= HAIR => {
                (format!("By a hair! +{fuel:.0} fuel"), 22.0, theme::CAUTION)
            }
            Story::Grazed { fuel, .. } => (format!("+{fuel:.0} fuel"), 17.0, theme::CAUTION),
            Story::Refuelled => ("Tank full!".into(), 22.0, theme::CAUTION),
            Story::Hit => {
                let flash = theme::DANGER.gamma_multiply(0.3 * (1.0 - age).powi(4));
                pen.painter.rect_filled(pen.view.area, 0.0, flash);
                ("Hull hit!".into(), 22.0, theme::DANGER)
            }
            Story::NoTarget => ("Nothing on course to hit".into(), 15.0, theme::MUTED),
            Story::NoShots => ("No shots left".into(), 15.0, theme::DANGER),
        };
        let (from, ship) = (pen.at(news.point), pen.at(ship.position));
        let away = egui::Vec2::Y * if from.y > ship.y { 1.0 } else { -1.0 };
        let colour = colour.gamma_multiply(1.0 - age.powi(3));
        let font = egui::FontId::proportional(size);
        pen.label_on_screen(from + away * (30.0 + 44.0 * age), away, &text, font, colour);
    }
}
