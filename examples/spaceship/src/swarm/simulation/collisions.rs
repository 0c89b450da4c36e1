//! Reads the predicted and the actual collisions, to mark, count and bounce the bodies.

use bevy::platform::collections::HashSet;
use bevy::prelude::*;
use collision_predict::prelude::*;

use super::clock::{Clock, is_running};
use super::controls::Controls;
use super::population::{Arena, Signals, Warning};
use super::{SwarmSystems, add_scene_resource};

/// How many seconds the mark of a collision or a dodge lasts.
const AFTERGLOW: f32 = 0.45;

/// Lights up threatened bodies, and counts and bounces those that meet.
pub fn plugin(app: &mut App) {
    add_scene_resource::<Collisions>(app);
    app.add_systems(
        Update,
        (warn, count_new_contacts, bounce.run_if(is_running))
            .chain()
            .in_set(SwarmSystems::Collide),
    );
}

/// This tick's counts.
#[derive(Resource, Default)]
pub struct Collisions {
    /// Pairs that are apart, and due to meet within the horizon.
    pub predicted: usize,
    /// Pairs that overlap now and did not on the tick before, whether that was foreseen or not.
    pub actual: usize,
    /// The share of the bodies whose velocity has changed since the tick before.
    pub turned: f64,
    /// The pairs that overlap, kept for comparison on the next tick.
    overlapping: HashSet<(Entity, Entity)>,
}

/// Fades each body's signals, and gives each body its soonest predicted impact.
fn warn(
    clock: Res<Clock>,
    controls: Res<Controls>,
    predictions: Res<Predictions>,
    mut collisions: ResMut<Collisions>,
    mut bodies: Query<(&mut Signals, &Velocity2d)>,
) {
    let (fade, mut turned) = (clock.tick / AFTERGLOW, 0_u32);
    for (mut signals, velocity) in &mut bodies {
        turned += u32::from(signals.velocity != velocity.0);
        *signals = Signals {
            threat: None,
            is_touching: false,
            velocity: velocity.0,
            struck: (signals.struck - fade).max(0.0),
            dodged: (signals.dodged - fade).max(0.0),
        };
    }
    collisions.turned = f64::from(turned) / bodies.iter().len().max(1) as f64;
    let future = predictions.upcoming();
    collisions.predicted = future.len();
    for hit in future {
        for body in [hit.a, hit.b] {
            if let Ok((mut signals, _)) = bodies.get_mut(body) {
                // The list is sorted by time, so the first hit of a body is its soonest.
                signals.threat.get_or_insert(Warning {
                    urgency: 1.0 - hit.impact.time / controls.horizon,
                    point: hit.impact.point,
                });
            }
        }
    }
}

fn count_new_contacts(
    arena: Res<Arena>,
    predictions: Res<Predictions>,
    mut collisions: ResMut<Collisions>,
    mut bodies: Query<&mut Signals>,
) {
    let present = predictions.overlaps();
    let pairs = present
        .iter()
        .map(|hit| (hit.a.min(hit.b), hit.a.max(hit.b)));
    let before = std::mem::replace(&mut collisions.overlapping, pairs.clone().collect());
    collisions.actual = 0;
    // Bodies that have just been placed on top of each other do not count as collisions.
    if arena.rearranged {
        return;
    }
    for (a, b) in pairs.filter(|pair| !before.contains(pair)) {
        collisions.actual += 1;
        for body in [a, b] {
            if let Ok(mut signals) = bodies.get_mut(body) {
                signals.struck = 1.0;
            }
        }
    }
}

/// Reflects the velocity of each overlapping body as if the other body were a wall, so that both keep their speeds.
fn bounce(predictions: Res<Predictions>, mut bodies: Query<(&mut Velocity2d, &mut Signals)>) {
    for hit in predictions.overlaps() {
        for (body, inward) in [(hit.a, hit.impact.normal), (hit.b, -hit.impact.normal)] {
            if let Ok((mut velocity, mut signals)) = bodies.get_mut(body) {
                signals.is_touching = true;
                if hit.impact.closing_speed > 0.0 && velocity.dot(inward) > 0.0 {
                    velocity.0 = velocity.reflect(inward);
                }
            }
        }
    }
}
