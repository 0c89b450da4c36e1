//! One attempt at a level: its phase, its clock and its supplies.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use collision_predict::prelude::*;

use super::RunSystems;
use super::level::{Level, TunedLevels};
use super::ship::Controls;
use crate::Scene;

/// The longest step, in seconds. If a frame takes longer, the game runs in slow motion.
pub const LONGEST_STEP: f32 = 0.05;
/// How fast time runs while a burn is being planned.
const PLANNING_PACE: f32 = 0.15;

/// Runs the clock, moves the bodies and starts each attempt.
pub fn plugin(app: &mut App) {
    app.insert_resource(Run {
        restart: Some(Phase::Briefing),
        ..default()
    })
    .add_systems(OnExit(Scene::MoonRun), put_away)
    .add_systems(OnEnter(Scene::MoonRun), bring_back)
    .add_systems(
        Update,
        (
            tick.in_set(RunSystems::Clock),
            (drift, turn).in_set(RunSystems::Drift),
            restart.in_set(RunSystems::Restart),
        ),
    );
}

/// Marks an entity that lasts for one attempt.
#[derive(Component, Default)]
pub struct InPlay;

/// The stage that an attempt has reached.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Phase {
    /// Time stands still until the player sets off.
    #[default]
    Briefing,
    /// The ship is under way.
    Flying,
    /// Time stands still until the player goes on.
    Paused,
    /// The flight has ended, and the rocks drift on.
    Over(Ending),
}

/// How a flight ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    /// The ship landed safely, at this closing speed.
    Landed(f32),
    /// The ship hit the moon too fast, at this closing speed.
    Crashed(f32),
    /// Rocks destroyed the hull.
    Wrecked,
    /// The ship hit the station or the cliffs.
    HitWall,
    /// The ship ran out of fuel, and was not on course for the moon.
    Adrift,
}

/// The attempt in progress. It counts the supplies that are used, not those that are left, so that the
/// panels can change the totals in flight.
#[derive(Resource, Clone, Debug, Default, PartialEq)]
pub struct Run {
    /// The stage that the attempt has reached.
    pub phase: Phase,
    /// Set this to start a new attempt in the given phase.
    pub restart: Option<Phase>,
    /// The number of the level to switch to at the next restart.
    pub next_level: Option<usize>,
    /// The seconds that pass in this frame.
    pub step: f32,
    /// Seconds flown.
    pub clock: f32,
    /// Seconds since the flight ended.
    pub over_for: f32,
    /// How much fuel is missing from a full tank.
    pub fuel_used: f32,
    /// Whether the ship has flown through the station's hub.
    pub has_refuelled: bool,
    /// Seconds that the ship has been out of fuel, and on course for neither the moon nor the station's hub.
    pub adrift_for: f32,
    /// How many rocks have hit the ship.
    pub hits: u32,
    /// Shots fired.
    pub shots_fired: u32,
    /// How many rocks have passed within the near-miss margin.
    pub near_misses: u32,
    /// The points that the near misses have earned.
    pub near_miss_points: u32,
    /// How many of the level's rocks have been spawned, including any since destroyed.
    pub rocks_spawned: u32,
    /// Whether the autopilot flew any part of the attempt.
    pub assisted: bool,
}

impl Run {
    /// What is left in the tank.
    pub fn fuel(&self, level: &Level) -> f32 {
        (level.ship.tank - self.fuel_used).max(0.0)
    }

    /// How many more hits would wreck the ship.
    pub fn hull(&self, level: &Level) -> u32 {
        level.ship.hull.saturating_sub(self.hits)
    }

    /// How many shots are left.
    pub fn shots(&self, level: &Level) -> u32 {
        level.ship.shots.saturating_sub(self.shots_fired)
    }

    /// How the flight ended, if it has.
    pub fn ending(&self) -> Option<Ending> {
        match self.phase {
            Phase::Over(ending) => Some(ending),
            _ => None,
        }
    }

    /// Leaves the briefing or the pause.
    pub fn set_off(&mut self) {
        if matches!(self.phase, Phase::Briefing | Phase::Paused) {
            self.phase = Phase::Flying;
        }
    }

    /// Goes to the briefing of a level, as it was last tuned.
    pub fn open_level(&mut self, number: usize) {
        self.next_level = Some(number);
        self.restart = Some(Phase::Briefing);
    }
}

/// A run condition: whether the ship is under way.
pub fn is_flying(run: Res<Run>) -> bool {
    run.phase == Phase::Flying
}

/// Something to tell the player, at a place in the world.
#[derive(Event, Clone, Copy, Debug)]
pub struct News {
    /// Where it happened.
    pub point: Vec2,
    /// What happened.
    pub story: Story,
}

/// The kinds of [`News`].
#[derive(Clone, Copy, Debug)]
pub enum Story {
    /// A near miss.
    Grazed {
        /// How close the pass was, from 0 at the edge of the near-miss margin to 1 for a touch.
        closeness: f32,
        /// The fuel that the pass earned.
        fuel: f32,
    },
    /// The station filled the tank.
    Refuelled,
    /// A rock hit the ship.
    Hit,
    /// The turret had no rock to fire at.
    NoTarget,
    /// The turret had nothing to fire.
    NoShots,
}

fn tick(time: Res<Time>, controls: Res<Controls>, mut run: ResMut<Run>) {
    let pace = match run.phase {
        Phase::Briefing | Phase::Paused => 0.0,
        Phase::Flying if controls.planning => PLANNING_PACE,
        Phase::Flying | Phase::Over(_) => 1.0,
    };
    run.step = time.delta_secs().min(LONGEST_STEP) * pace;
    match run.phase {
        Phase::Over(_) => run.over_for += run.step,
        _ => run.clock += run.step,
    }
}

fn drift(
    run: Res<Run>,
    level: Res<Level>,
    mut bodies: Query<(&mut Transform, &mut Velocity2d, Has<Attracted>), With<InPlay>>,
) {
    for (mut transform, mut velocity, is_attracted) in &mut bodies {
        // This is leapfrog integration: applying half of the pull before the move and half after stays close to the true curve.
        let half_kick = |place: Vec3| match is_attracted && run.phase == Phase::Flying {
            true => level.moon.pull(place.truncate()) * run.step / 2.0,
            false => Vec2::ZERO,
        };
        velocity.0 += half_kick(transform.translation);
        transform.translation += (velocity.0 * run.step).extend(0.0);
        velocity.0 += half_kick(transform.translation);
    }
}

fn turn(run: Res<Run>, mut bodies: Query<(&mut Transform, &Spin2d), With<InPlay>>) {
    for (mut transform, spin) in &mut bodies {
        transform.rotation =
            (Quat::from_rotation_z(spin.0 * run.step) * transform.rotation).normalize();
    }
}

fn restart(
    mut commands: Commands,
    mut run: ResMut<Run>,
    mut controls: ResMut<Controls>,
    mut level: ResMut<Level>,
    mut tuned: ResMut<TunedLevels>,
    leftovers: Query<Entity, With<InPlay>>,
) {
    let Some(phase) = run.restart else { return };
    if let Some(number) = run.next_level {
        tuned.switch(&mut level, number);
    }
    for entity in &leftovers {
        commands.entity(entity).try_despawn();
    }
    let reserve = level
        .station
        .as_ref()
        .map_or(f32::INFINITY, |station| station.reserve);
    *run = Run {
        phase,
        fuel_used: (level.ship.tank - reserve).max(0.0),
        ..default()
    };
    *controls = Controls {
        autopilot: controls.autopilot,
        ..default()
    };
}

/// Pauses the flight and disables its entities while another scene shows. The plugin and the renderer both
/// ignore disabled entities.
fn put_away(mut commands: Commands, mut run: ResMut<Run>, in_play: Query<Entity, With<InPlay>>) {
    if run.phase == Phase::Flying {
        run.phase = Phase::Paused;
    }
    for entity in &in_play {
        commands
            .entity(entity)
            .insert_recursive::<Children>(Disabled);
    }
}

fn bring_back(mut commands: Commands, waiting: Query<Entity, (With<InPlay>, With<Disabled>)>) {
    for entity in &waiting {
        commands
            .entity(entity)
            .remove_recursive::<Children, Disabled>();
    }
}
