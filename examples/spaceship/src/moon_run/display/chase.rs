//! The chase camera, which keeps the ship and what lies ahead of it in view.

use bevy::prelude::*;
use bevy_egui::egui;

use crate::Scene;
use crate::graphics::camera::View;
use crate::moon_run::simulation::outlook::Outlook;
use crate::moon_run::simulation::run::{Phase, Run};

/// The half size of the box of the world that is always in view, with a margin around it.
const HALF_FRAME: Vec2 = Vec2::new(470.0, 275.0);
/// The camera looks this many seconds of travel ahead of the ship.
const LEAD_SECONDS: f32 = 2.2;
/// The furthest that the camera looks ahead of the ship, along x and along y.
const LONGEST_LEAD: Vec2 = Vec2::new(320.0, 110.0);
/// How quickly the lead follows a change of course, as a rate of decay per second.
const LEAD_RATE: f32 = 1.6;

/// Follows the ship while the scene shows.
pub fn plugin(app: &mut App) {
    app.init_resource::<Card>();
    // This runs after all drawing, so that the sprites and the overlay use the same view in each frame.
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
        // The ship's final position stays in sight, to the right of the results card.
        Some(_) => Vec2::NEG_X * 0.7 * LONGEST_LEAD.x,
        None => (ship.velocity * LEAD_SECONDS).clamp(-LONGEST_LEAD, LONGEST_LEAD),
    };
    if run.clock == 0.0 {
        // Before the launch, centre the course in the space above the briefing.
        let briefing = card.0.filter(|_| run.phase == Phase::Briefing);
        let covered = briefing.map_or(0.0, |card| view.area.bottom() - card.top());
        *lead = Vec2::new(1.25 * LONGEST_LEAD.x, -covered / 2.0 * view.scale() as f32);
    } else {
        lead.smooth_nudge(&wanted, LEAD_RATE, time.delta_secs());
    }
    let centre = ship.position + *lead;
    view.frame((centre - HALF_FRAME).into(), (centre + HALF_FRAME).into());
}
