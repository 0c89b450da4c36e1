//! A pilot built on [`Forecast::dodge`]. It sets the same [`Controls`] as the keys do.

use bevy::prelude::*;
use collision_predict::prelude::*;

use super::RunSystems;
use super::contacts::Walls;
use super::level::{Level, StationSpec};
use super::run::{Run, is_flying};
use super::ship::{CRUISE_SPEED, Controls, Ship, coasting};
use super::station::{self, WINGSPAN};
use super::turret::{self, Shot};

/// The safety margins to try for a dodge, in order of preference. They are small, because a close pass
/// earns the fuel that the dodge costs.
const MARGINS: [f32; 2] = [10.0, 3.0];
/// The largest difference between the ship's velocity and the velocity that it prefers for a dodge. A small difference makes
/// the ship slide along the edge of a blocked range of headings, instead of crossing the range.
const NUDGE: f32 = 20.0;
/// With a full tank, the autopilot burns no fuel to correct a velocity error of less than about this.
const SLACK: f32 = 15.0;
/// The share of full thrust that the autopilot plans to brake with.
const BRAKING_SHARE: f32 = 0.25;
/// The autopilot shoots a rock that is still on course this many seconds before the impact.
const LAST_MOMENT: f32 = 0.5;
/// The margin with which a course through the station's gates is planned, and the smaller margin that the
/// course must keep, or else be planned again.
const GATE_MARGINS: [f32; 2] = [16.0, 11.0];
/// The interval between the speeds that are tried for passing through the station.
const SPEED_STEP: f32 = 4.0;
/// For a canyon, the distance to the pad along x is multiplied by this when aiming, so that the ship lines up before it enters.
const LINE_UP: f32 = 0.5;

/// Flies the ship while [`Controls::autopilot`] is set.
pub fn plugin(app: &mut App) {
    app.add_systems(
        Update,
        fly.run_if(is_flying)
            .run_if(|controls: Res<Controls>| controls.autopilot)
            .before(turret::fire)
            .in_set(RunSystems::Foresee),
    );
}

fn fly(
    forecast: Forecast,
    level: Res<Level>,
    mut run: ResMut<Run>,
    mut controls: ResMut<Controls>,
    ship: Single<(Entity, &Threats), With<Ship>>,
    shots: Query<(), With<Shot>>,
    walls: Walls,
) {
    let (entity, threats) = *ship;
    let Ok(body) = forecast.body(entity) else {
        return;
    };
    run.assisted = true;
    let fuel = run.fuel(&level);
    let gates = level.station.as_ref();
    if let Some(velocity) = gates.and_then(|it| through(it, &forecast, body, &level, &run)) {
        controls.burn = velocity - body.velocity;
        return;
    }
    let preferred = body.velocity + correction(body, fuel, &level);
    let limits = DodgeLimits::new(level.ship.top_speed).with_max_change(fuel);
    let safe = MARGINS.iter().find_map(|&gap| {
        forecast
            .dodge(entity, preferred, limits.with_margin(gap))
            .ok()
    });
    controls.burn = safe.unwrap_or(preferred) - body.velocity;

    let cornered = threats
        .soonest()
        .is_some_and(|threat| threat.time < LAST_MOMENT && !walls.contains(threat.other));
    controls.fire |= cornered && shots.is_empty() && run.shots(&level) > 0;
}

/// Finds a velocity that takes the ship in by one gate, over the hub and out by another gate. Returns `None` if there is no
/// such velocity, or if the ship has already passed the station.
fn through(
    station: &StationSpec,
    forecast: &Forecast,
    ship: Body,
    level: &Level,
    run: &Run,
) -> Option<Vec2> {
    let way_left = station.distance + station.radius + WINGSPAN + ship.radius - ship.position.x;
    let is_clear = |velocity: Vec2, margin: f32| {
        let (ship, seconds) = (Body { velocity, ..ship }, way_left / velocity.x);
        let hits = || forecast.hits(&coasting(ship, seconds).with_margin(margin));
        velocity.x >= SPEED_STEP
            && (run.has_refuelled || station::time_to_hub(ship, station, seconds).is_some())
            && hits().is_ok_and(|hits| hits.is_empty())
    };
    if way_left <= 0.0 {
        return None;
    } else if is_clear(ship.velocity, GATE_MARGINS[1]) {
        return Some(ship.velocity);
    }
    let heading = if run.has_refuelled {
        ship.velocity
    } else {
        station.hub() - ship.position
    };
    let steps = (run.fuel(level) / SPEED_STEP) as i32;
    let changes = (0..=steps).flat_map(|step| [step, -step]);
    changes
        .map(|step| ship.velocity.length() + step as f32 * SPEED_STEP)
        .filter(|&speed| speed <= level.ship.top_speed)
        .map(|speed| heading.normalize_or_zero() * speed)
        .find(|&velocity| is_clear(velocity, GATE_MARGINS[0]))
}

/// The change of velocity that the autopilot would make if there were no rocks.
fn correction(ship: Body, fuel: f32, level: &Level) -> Vec2 {
    let mut to_moon = level.moon.goal().position - ship.position;
    if level.moon.canyon.is_some() {
        to_moon.x *= LINE_UP;
    }
    let altitude = level.moon.altitude(ship);
    let touchdown = 0.3 * level.moon.safe_speed;
    let braking = BRAKING_SHARE * level.ship.thrust;
    let descent = (touchdown * touchdown + 2.0 * braking * altitude).sqrt();
    let wanted = to_moon.normalize_or_zero() * descent.min(CRUISE_SPEED);
    let error = wanted - ship.velocity;
    if descent < level.ship.top_speed {
        return error.clamp_length_max(NUDGE);
    }
    // The less fuel there is beyond what the landing needs, the further off course the ship may drift.
    let spare = (fuel - 1.3 * CRUISE_SPEED).max(1.0);
    let slack = (SLACK * level.ship.tank / spare).min(0.7 * CRUISE_SPEED);
    error.normalize_or_zero() * (error.length() - slack).clamp(0.0, NUDGE)
}
