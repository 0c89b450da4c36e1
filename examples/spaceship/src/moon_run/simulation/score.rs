//! Works out the score of a flight.

use super::level::Level;
use super::run::{Ending, Run};

/// A landing earns [`POINTS_A_SECOND`] for each second by which the flight is shorter than this.
const PAR_SECONDS: f32 = 120.0;
const POINTS_A_SECOND: f32 = 20.0;
const FOR_THE_STATION: u32 = 500;

/// The points for a near miss. `closeness` is 0 at the edge of the margin and 1 for a touch.
pub fn for_near_miss(closeness: f32) -> u32 {
    (10.0 + 140.0 * closeness * closeness).round() as u32
}

/// The lines of the score table so far, each with its caption and its points.
pub fn lines(run: &Run, level: &Level) -> Vec<(String, u32)> {
    let near_misses = format!("Near misses: {}", run.near_misses);
    let mut lines = vec![(near_misses, run.near_miss_points)];
    if run.has_refuelled {
        lines.push(("Through the station".into(), FOR_THE_STATION));
    }
    if let Some(Ending::Landed(speed)) = run.ending() {
        let softness = (1.0 - speed / level.moon.safe_speed).clamp(0.0, 1.0);
        let (fuel, hull) = (run.fuel(level), run.hull(level));
        let early = (PAR_SECONDS - run.clock).max(0.0);
        let bonuses = [
            (
                format!("Touchdown speed: {speed:.0}"),
                500.0 + 1500.0 * softness,
            ),
            (format!("Time: {:.0} s", run.clock), POINTS_A_SECOND * early),
            (format!("Fuel left: {fuel:.0}"), fuel),
            (format!("Hull left: {hull}"), 250.0 * hull as f32),
        ];
        lines.extend(bonuses.map(|(what, points)| (what, points.round() as u32)));
    }
    lines
}

/// The sum of the [`lines`].
pub fn total(run: &Run, level: &Level) -> u32 {
    lines(run, level).iter().map(|(_, points)| points).sum()
}
