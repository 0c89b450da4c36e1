//! Bodies that fly curves, and bodies that dodge.

use bevy::ecs::entity::EntityHashSet;
use bevy::prelude::*;
use collision_predict::prelude::*;

use super::SwarmSystems;
use super::clock::{Clock, is_running};
use super::controls::Controls;
use super::population::Signals;

/// The margin leaves room for the other body to turn as well.
const DODGE_LIMITS: DodgeLimits = DodgeLimits::new(10.0).with_margin(0.4);
/// Keeps a tick short when a huge swarm starts to dodge. The soonest impacts go first, so those
/// that wait have the time to.
const MOST_DODGES_A_TICK: usize = 2_000;

/// Changes the bodies' velocities.
pub fn plugin(app: &mut App) {
    let is_dodging = |controls: Res<Controls>| controls.everyone_dodges;
    app.add_systems(
        Update,
        (turn, dodge.run_if(is_dodging))
            .chain()
            .run_if(is_running)
            .in_set(SwarmSystems::Steer),
    );
}

/// How a body likes to fly.
#[derive(Component, Clone, Copy, Debug)]
pub struct Pilot {
    /// The speed that it starts at, and keeps to where it can.
    pub cruise_speed: f32,
    /// Radians a second, anticlockwise, while it steers.
    turn_rate: f32,
    /// It steers while the share that steers is above this percentage.
    reluctance: f32,
}

impl Pilot {
    /// A pilot with random tastes.
    pub fn random(random: &mut fastrand::Rng) -> Self {
        let side = if random.bool() { 1.0 } else { -1.0 };
        Self {
            cruise_speed: 4.0 + 4.0 * random.f32(),
            turn_rate: side * (0.3 + 0.5 * random.f32()),
            reluctance: 100.0 * random.f32(),
        }
    }

    /// Whether it is among the share that steers.
    pub fn steers(&self, controls: &Controls) -> bool {
        self.reluctance < controls.steering_percent
    }
}

fn turn(clock: Res<Clock>, controls: Res<Controls>, mut bodies: Query<(&Pilot, &mut Velocity2d)>) {
    for (pilot, mut velocity) in &mut bodies {
        if pilot.steers(&controls) {
            velocity.0 = Vec2::from_angle(pilot.turn_rate * clock.tick).rotate(velocity.0);
        }
    }
}

fn dodge(
    forecast: Forecast,
    predictions: Res<Predictions>,
    mut bodies: Query<(&Pilot, &mut Velocity2d, &mut Signals)>,
) {
    let future = predictions.upcoming();
    let mut settled = EntityHashSet::default();
    let mut attempts = 0;
    for hit in future {
        if attempts >= MOST_DODGES_A_TICK {
            break;
        }
        // A dodge takes the other body to hold its course, so only one of a pair gives way.
        if settled.contains(&hit.a) || settled.contains(&hit.b) {
            continue;
        }
        for body in [hit.a, hit.b] {
            let Ok((pilot, mut velocity, mut signals)) = bodies.get_mut(body) else {
                continue;
            };
            attempts += 1;
            let preferred = velocity.normalize_or(Vec2::X) * pilot.cruise_speed;
            if let Ok(safe) = forecast.dodge(body, preferred, DODGE_LIMITS) {
                velocity.0 = safe;
                signals.dodged = 1.0;
                settled.extend([hit.a, hit.b]);
                break;
            }
        }
    }
}
