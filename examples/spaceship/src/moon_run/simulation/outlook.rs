//! What the plugin foresees for the ship, gathered as plain data for the display.

use bevy::prelude::*;
use collision_predict::prelude::*;

use super::alarm::Alarm;
use super::burn::Preview;
use super::contacts::{Walls, obstacle};
use super::debris::Rock;
use super::level::Level;
use super::run::Run;
use super::ship::{Controls, Ship, coasting};
use super::turret::{self, Shot};
use super::{RunSystems, moon};

/// Renews the [`Outlook`] each frame.
pub fn plugin(app: &mut App) {
    app.init_resource::<Outlook>()
        .add_systems(Update, look.in_set(RunSystems::Foresee));
}

/// A rock or a wall that the ship will hit or pass closely.
#[derive(Clone, Copy, Debug)]
pub struct Encounter {
    /// The entity of the rock or the wall.
    pub entity: Entity,
    /// The rock as it is now, or the spot at which the wall is met.
    pub rock: Body,
    /// The seconds until the impact, or until the closest approach.
    pub time: f32,
}

/// The latest predictions for the ship. Once the flight has ended, only `ship` is filled in.
#[derive(Resource, Default)]
pub struct Outlook {
    /// The ship as it is now.
    pub ship: Body,
    /// The path that the ship takes with its engine off.
    pub path: Option<PredictedPath>,
    /// The ship's alarm.
    pub alarm: Alarm,
    /// What is on course to hit, soonest first.
    pub threats: Vec<Encounter>,
    /// Rocks on course to pass closely, each with its gap.
    pub grazes: Vec<(Encounter, f32)>,
    /// The headings that lead to a collision at the ship's speed, or at the speed that a planned burn would give.
    pub blocked: Vec<BlockedArc>,
    /// Where the turret would aim.
    pub lead: Option<Vec2>,
    /// How the ship meets the moon, after any burn that is being planned.
    pub touchdown: Option<Impact>,
    /// How long the ship can wait before it must brake, if it would land too hard.
    pub last_moment: Option<LastMoment>,
    /// The burn that is being planned.
    pub preview: Option<Preview>,
    /// What the ship would hit first if every rock stood still.
    pub frozen: Option<Encounter>,
}

/// Asks the plugin about the ship.
fn look(
    forecast: Forecast,
    predictions: Res<Predictions>,
    level: Res<Level>,
    run: Res<Run>,
    controls: Res<Controls>,
    ship: Single<(Entity, &Threats, &Alarm), With<Ship>>,
    rocks: Query<(Entity, &Transform, &BoundingCircle2d), With<Rock>>,
    shots: Query<&Shot>,
    walls: Walls,
    mut outlook: ResMut<Outlook>,
) {
    let (entity, threats, &alarm) = *ship;
    let ship = forecast.body(entity).unwrap_or(outlook.ship);
    *outlook = Outlook { ship, ..default() };
    if run.ending().is_some() {
        return;
    }
    let horizon = level.ship.look_ahead;
    let encounter = |entity, time, point| {
        let rock = obstacle(&forecast, &walls, entity, point).ok()?;
        Some(Encounter { entity, rock, time })
    };
    let plan = || Preview::new(&forecast, &walls, ship, controls.burn, &level).ok();
    let preview = controls.planning.then(plan).flatten();
    let planned = ship.velocity + preview.as_ref().map_or(Vec2::ZERO, |it| it.burn);
    let adrift = coasting(
        ship,
        moon::landing_horizon(ship.position, &level).max(horizon),
    );
    // A cliff may be beyond the look-ahead and still be hit before the pad, so the whole way to the touchdown is checked.
    let is_reached = |touchdown: &Impact| {
        let hits = forecast.hits(&coasting(ship, touchdown.time));
        hits.is_ok_and(|hits| !hits.iter().any(|hit| walls.contains(hit.other)))
    };
    let grazes = predictions.near_misses().iter().filter_map(|miss| {
        let rock = miss.other(entity).filter(|&other| !walls.contains(other))?;
        let pass = encounter(rock, miss.approach.time, ship.position)?;
        Some((pass, miss.approach.clearance))
    });
    let frozen = rocks.iter().filter_map(|(rock, transform, circle)| {
        let still = Body::new(transform.translation.truncate(), Vec2::ZERO, circle.radius);
        let impact = first_impact(ship, still, horizon)?;
        encounter(rock, impact.time, impact.point)
    });

    let touchdown = match &preview {
        Some(preview) => preview.touchdown,
        None => moon::touchdown(&forecast, adrift.clone()).filter(is_reached),
    };
    let is_too_hard =
        touchdown.is_some_and(|it| it.closing_speed > level.moon.safe_speed) && preview.is_none();

    *outlook = Outlook {
        ship,
        path: forecast.path(&adrift).ok(),
        alarm,
        threats: threats
            .iter()
            .filter_map(|threat| encounter(threat.other, threat.time, threat.point().truncate()))
            .collect(),
        grazes: grazes.collect(),
        blocked: forecast
            .blocked_headings(entity, planned.length())
            .unwrap_or_default(),
        lead: turret::aim(&forecast, ship, threats, &shots, &walls)
            .filter(|_| run.shots(&level) > 0)
            .map(|(_, aim)| aim.point),
        touchdown,
        last_moment: is_too_hard
            .then(|| moon::last_moment(&forecast, adrift, level.ship.thrust))
            .flatten(),
        frozen: frozen.min_by(|one, other| one.time.total_cmp(&other.time)),
        preview,
    };
}
