//! The ship, with its engine and its fuel. The player and the autopilot fly it through the same controls.

use bevy::prelude::*;
use collision_predict::prelude::*;

use super::alarm::{self, Alarm};
use super::contacts::Walls;
use super::level::Level;
use super::run::{Ending, InPlay, News, Phase, Run, Story, is_flying};
use super::{RunSystems, layers, moon, score, station};

/// The ship sets off at this speed, and the autopilot keeps to it.
pub const CRUISE_SPEED: f32 = 125.0;
/// How many seconds a ship with no fuel has to earn some by a near miss, before the flight ends.
pub const ADRIFT_LIMIT: f32 = 8.0;
/// A ship with no fuel is not given up if it will coast to the moon or the station's hub within this many seconds.
const LONGEST_GLIDE: f32 = 30.0;

/// Spawns the ship and runs its engine.
pub fn plugin(app: &mut App) {
    app.init_resource::<Controls>().add_systems(
        Update,
        (
            (spawn_ship, tune_ship).chain().in_set(RunSystems::Tune),
            run_engine.run_if(is_flying).in_set(RunSystems::Steer),
            give_up_when_dry
                .run_if(is_flying)
                .in_set(RunSystems::Foresee),
        ),
    );
}

/// The player's ship.
#[derive(Component, Default)]
#[require(InPlay)]
pub struct Ship {
    /// What the engine is doing, as a share of full thrust.
    pub throttle: Vec2,
}

/// What the pilot asks of the ship.
#[derive(Resource, Clone, Debug, Default)]
pub struct Controls {
    /// The direction of the keys that are held, or zero.
    pub stick: Vec2,
    /// A change of velocity that is still to be made.
    pub burn: Vec2,
    /// While this is set, time slows and the burn waits.
    pub planning: bool,
    /// Asks for one shot.
    pub fire: bool,
    /// Whether the autopilot chooses the burns.
    pub autopilot: bool,
}

/// A probe for the ship with its engine off, which looks `horizon` seconds ahead.
pub fn coasting(ship: Body, horizon: f32) -> Probe {
    Probe::new(ship, horizon)
        .with_layers(layers::SHIP)
        .attracted()
}

fn spawn_ship(mut commands: Commands, level: Res<Level>, ships: Query<(), With<Ship>>) {
    if ships.is_empty() {
        let speed = CRUISE_SPEED.min(level.ship.top_speed);
        commands
            .spawn((
                Name::new("ship"),
                Ship::default(),
                Transform::from_xyz(0.0, 0.0, 3.0),
                Velocity2d(Vec2::X * speed),
                Attracted,
                Threats::default().with_hold(alarm::HOLD),
                Alarm::default(),
                layers::SHIP,
            ))
            .observe(refuel);
    }
}

fn tune_ship(mut commands: Commands, level: Res<Level>, ship: Single<(Entity, Ref<Ship>)>) {
    let (entity, ship) = ship.into_inner();
    if level.is_changed() || ship.is_added() {
        commands.entity(entity).insert((
            BoundingCircle2d::new(level.ship.radius),
            LookAhead(level.ship.look_ahead),
            NearMissMargin(level.debris.graze_gap),
        ));
    }
}

fn run_engine(
    level: Res<Level>,
    mut run: ResMut<Run>,
    mut controls: ResMut<Controls>,
    ship: Single<(&mut Ship, &mut Velocity2d)>,
) {
    let (mut ship, mut velocity) = ship.into_inner();
    let full_burn = level.ship.thrust * run.step;
    if controls.planning || full_burn == 0.0 {
        ship.throttle = Vec2::ZERO;
        return;
    }
    if controls.stick != Vec2::ZERO {
        controls.burn = controls.stick * full_burn;
    }
    let asked = controls
        .burn
        .clamp_length_max(full_burn.min(run.fuel(&level)));
    controls.burn -= asked;

    // Pushing against the top speed changes nothing, and so costs nothing.
    let limit = level.ship.top_speed.max(velocity.length());
    let change = (velocity.0 + asked).clamp_length_max(limit) - velocity.0;
    velocity.0 += change;
    ship.throttle = change / full_burn;
    run.fuel_used += change.length();
    if run.fuel(&level) == 0.0 {
        controls.burn = Vec2::ZERO;
    }
}

/// Awards fuel and points for a near miss of a rock. The smaller the gap, the larger the award.
fn refuel(
    pass: On<NearMissPassed>,
    mut commands: Commands,
    level: Res<Level>,
    mut run: ResMut<Run>,
    places: Query<&Transform>,
    walls: Walls,
) {
    if run.phase != Phase::Flying || walls.contains(pass.other) {
        return;
    }
    let closeness = level.debris.closeness(pass.clearance);
    let fuel = level.debris.graze_fuel * closeness;
    run.fuel_used = (run.fuel_used.min(level.ship.tank) - fuel).max(0.0);
    run.near_misses += 1;
    run.near_miss_points += score::for_near_miss(closeness);
    if let Ok(rock) = places.get(pass.other) {
        commands.trigger(News {
            point: rock.translation.truncate(),
            story: Story::Grazed { closeness, fuel },
        });
    }
}

/// Ends the flight once the ship has drifted with no fuel for `ADRIFT_LIMIT` seconds.
fn give_up_when_dry(
    forecast: Forecast,
    level: Res<Level>,
    mut run: ResMut<Run>,
    ship: Single<Entity, With<Ship>>,
) {
    let can_glide = || {
        let body = forecast.body(*ship).ok();
        body.and_then(|body| moon::touchdown(&forecast, coasting(body, LONGEST_GLIDE)))
            .is_some()
    };
    let can_refuel = || {
        let (station, body) = (level.station.as_ref()?, forecast.body(*ship).ok()?);
        station::time_to_hub(body, station, LONGEST_GLIDE).filter(|_| !run.has_refuelled)
    };
    if run.fuel(&level) >= 1.0 || can_glide() || can_refuel().is_some() {
        run.adrift_for = 0.0;
        return;
    }
    run.adrift_for += run.step;
    if run.adrift_for >= ADRIFT_LIMIT {
        run.phase = Phase::Over(Ending::Adrift);
    }
}
