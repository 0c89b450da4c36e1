//! Chooses where each body wants to fly. With dodging on, the plugin's `Steering` turns that into a safe velocity.

use bevy::prelude::*;
use collision_predict::prelude::*;

use super::SwarmSystems;
use super::clock::{Clock, is_running};
use super::controls::Controls;
use super::layouts::Layout;
use super::population::{Arena, Errand, Pilot, Signals, fly, lay_out};

const LIMITS: DodgeLimits = DodgeLimits::new(10.0).with_margin(0.3);
/// A body shows as dodging once its velocity differs from the wanted velocity by this share of its top speed.
const SWERVE: f32 = 0.05;
/// Without dodging, a body on an errand starts to slow down this many seconds from its waypoint.
const ARRIVAL_TIME: f32 = 0.1;

/// Changes the bodies' velocities.
pub fn plugin(app: &mut App) {
    app.add_systems(
        Update,
        (
            hand_out_steering
                .after(lay_out)
                .in_set(SwarmSystems::Prepare),
            give_orders.after(fly).in_set(SwarmSystems::Move),
            follow_orders.run_if(is_running).in_set(SwarmSystems::Steer),
        ),
    );
}

/// Adds `Steering` to every body while dodging is on, and removes it while dodging is off.
fn hand_out_steering(
    mut commands: Commands,
    controls: Res<Controls>,
    blind: Query<Entity, (With<Pilot>, Without<Steering>)>,
    dodging: Query<Entity, (With<Pilot>, With<Steering>)>,
) {
    if controls.everyone_dodges {
        let bodies: Vec<_> = blind
            .iter()
            .map(|body| (body, Steering2d::new(LIMITS)))
            .collect();
        commands.try_insert_batch(bodies);
    } else {
        dodging
            .iter()
            .for_each(|body| _ = commands.entity(body).try_remove::<Steering>());
    }
}

/// Gives each body's `Steering` its goal or its preferred velocity, before the plugin runs.
fn give_orders(
    clock: Res<Clock>,
    controls: Res<Controls>,
    mut bodies: Query<(&Pilot, &Velocity2d, Option<&Errand>, &mut Steering)>,
) {
    for (pilot, velocity, errand, mut steering) in &mut bodies {
        match errand {
            Some(errand) => steering.set_goal(errand.0[1]),
            None => {
                let cruising = velocity.normalize_or(Vec2::X) * pilot.cruise_speed;
                steering.set_preferred(pilot.turned(cruising, &controls, clock.tick));
            }
        }
    }
}

/// Sets each body's velocity: to the one that `Steering` chose, or with dodging off, to the one that the body wants.
fn follow_orders(
    clock: Res<Clock>,
    controls: Res<Controls>,
    arena: Res<Arena>,
    mut bodies: Query<(
        &Pilot,
        &Transform,
        &mut Velocity2d,
        &mut Signals,
        Option<&Errand>,
        Option<&Steering>,
    )>,
) {
    for (pilot, transform, mut velocity, mut signals, errand, steering) in &mut bodies {
        let straight = errand.map(|errand| {
            let way = arena.waypoint(transform, errand) - transform.translation.xy();
            (way / ARRIVAL_TIME).clamp_length_max(LIMITS.max_speed)
        });
        let Some(steering) = steering else {
            velocity.0 = match straight {
                // A body that has just collided keeps the velocity of its bounce, or it would be driven through the other body.
                Some(_) if signals.struck > 0.0 || signals.is_touching => velocity.0,
                Some(straight) => straight,
                None => pilot.turned(velocity.0, &controls, clock.tick),
            };
            continue;
        };
        velocity.0 = steering.velocity();
        // Among walls a body does not want to fly straight, so it shows as dodging only while it is held up.
        let wanted = match (controls.layout, steering.status()) {
            (Layout::Field | Layout::Ring, _) => {
                straight.or(steering.preferred()).unwrap_or_default()
            }
            (_, SteeringStatus::Moving) => velocity.normalize_or(Vec2::X) * LIMITS.max_speed,
            _ => Vec2::ZERO,
        };
        if velocity.distance(wanted) > SWERVE * LIMITS.max_speed {
            signals.dodged = 1.0;
        }
    }
}
