//! Draws the edges of a world that wraps, and the parts of bodies that reach across them.

use bevy::math::{Rect, Vec2};

use crate::tuning::Scenario;
use crate::ui::pen::Pen;
use crate::ui::theme;

/// Draws the bounds, and a ghost on the far side of each body that lies over an edge.
pub fn draw(pen: &Pen, scenario: &Scenario) {
    let Some(bounds @ Rect { min, max }) = scenario.wrap else {
        return;
    };
    let corners = [min, min.with_x(max.x), max, min.with_y(max.y), min];
    pen.path(corners.map(Into::into), 1.5, theme::MUTED);
    let laps = (0..9)
        .filter(|&lap| lap != 4)
        .map(|lap: i8| Vec2::new((lap % 3 - 1).into(), (lap / 3 - 1).into()) * bounds.size());
    for lap in laps {
        for (_, solid) in scenario
            .solids()
            .filter(|(_, solid)| bounds.inflate(solid.radius).contains(solid.position + lap))
        {
            pen.ghost(solid.position + lap, solid.radius, theme::MUTED);
        }
    }
}
