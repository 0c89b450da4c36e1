//! Keeps the ship, and what it is flying into, in view.

use bevy::prelude::*;
use bevy_egui::egui;

use crate::Scene;
use crate::graphics::camera::View;
use crate::moon_run::simulation::outlook::Outlook;
use crate::moon_run::simulation::run::{Phase, Run};

/// Half of the box that always shows with room around it.
const HALF_FRAME: Vec2 = Vec2::new(470.0, 275.0);
/// The camera looks this many seconds of travel ahead of the ship.
const LEAD_SECONDS: f32 = 2.2;
const LONGEST_LEAD: Vec2 = Vec2::new(320.0, 110.0);
/// How quickly the lead follows a change of course, as a rate of decay per second.
const LEAD_RATE: f32 = 1.6;

/// Follows the ship while the scene shows.
pub fn plugin(app: &mut App) {
    app.init_resource::<Card>();
    // After all drawing, so that the sprites and the overlay share one view in each frame.
    app.add_systems(Last, follow_ship.run_if(in_state(Scene::MoonRun)));
}

/// The part of the screen that a card covers, if one shows.
#[derive(Resource, Default)]
pub struct Card(pub Option<egui::Rect>);

fn follow_ship(
    time: Res<Time>,
    run: Res<Run>,
    outlook: Res<Outlook>,
    card: Res<Card>,
    mut view: ResMut<View>,
    mut lead: Local<Vec2>,
) {
    let ship = outlook.ship;
    let wanted = match run.ending() {
        // The ship's last place stays in sight, beside the card that tells of it.
        Some(_) => Vec2::NEG_X * 0.7 * LONGEST_LEAD.x,
        None => (ship.velocity * LEAD_SECONDS).clamp(-LONGEST_LEAD, LONGEST_LEAD),
    };
    if run.clock == 0.0 {
        // The course goes in the middle of what the briefing leaves free.
        let briefing = card.0.filter(|_| run.phase == Phase::Briefing);
        let covered = briefing.map_or(0.0, |card| view.area.bottom() - card.top());
        *lead = Vec2::new(1.25 * LONGEST_LEAD.x, -covered / 2.0 * view.scale() as f32);
    } else {
        lead.smooth_nudge(&wanted, LEAD_RATE, time.delta_secs());
    }
    let centre = ship.position + *lead;
    view.frame((centre - HALF_FRAME).into(), (centre + HALF_FRAME).into());
}
