//! The system that passes the steering crafts of one dimension to the core's `Crowd`, and writes back the velocities that it
//! chooses.

use core::time::Duration;

use bevy_ecs::prelude::*;
use bevy_platform::time::Instant;
use collision_predict_core::avoidance::{Choice, Crowd, Request, Unfit};

use super::component::Steering;
use crate::components::Dimension;
use crate::diagnostics::SteeringTime;
use crate::ids::id_of;
use crate::latest::{HAS_CLOCK, LatestTick};
use crate::predictions::Predictions;
use crate::unused::UnusedCheck;
use crate::warnings::Warnings;

pub(super) fn steer<V: Dimension>(
    mut crafts: Query<(Entity, &mut Steering<V>, Option<&V::Velocity>)>,
    latest: Res<LatestTick<V>>,
    predictions: Res<Predictions<V>>,
    mut crowd: Local<Crowd<V>>,
    mut warnings: Local<Warnings>,
    mut unused: Local<UnusedCheck>,
    mut spent: ResMut<SteeringTime>,
) {
    let start = HAS_CLOCK.then(Instant::now);
    let (scene, mut bodiless) = (latest.predictor.scene(), Vec::new());
    crowd.clear();
    for (entity, mut steering, velocity) in &mut crafts {
        let velocity = velocity.map(|velocity| **velocity);
        let (limits, priority, wanted) = (
            steering.limits.to_core(),
            steering.priority,
            steering.wanted,
        );
        let request = velocity.map(|velocity| Request {
            limits,
            priority,
            wanted,
            velocity,
            arrival_radius: steering.arrival_radius,
            holds_ground: steering.holds_ground,
            up: steering.up.map(Into::into),
        });
        let answer = match request
            .ok_or(Unfit::NoBody)
            .and_then(|request| crowd.add(id_of(entity), request, &mut steering.progress, scene))
        {
            Ok(None) => continue,
            // The craft does not steer, so it is clear only if nothing is going to hit it.
            Ok(Some(velocity)) => Choice {
                velocity,
                is_clear: !predictions.is_truncated()
                    && predictions.involving_craft(entity).next().is_none(),
                is_chosen: true,
            },
            Err(unfit) => {
                match unfit {
                    Unfit::NoBody => bodiless.push(entity),
                    Unfit::Bad(kind, fault) => warnings.report(
                        entity,
                        kind,
                        format_args!("has Steering with {fault}, so it holds its course"),
                    ),
                }
                Choice::holding(velocity.unwrap_or_default())
            }
        };
        steering.set_answer(entity, answer);
    }
    warnings.end_tick();
    let [ball, velocity, _] = V::NAMES;
    let fault = format_args!(
        "has Steering, but is no craft. It needs a {velocity}, and a valid {ball} or shape on it or on a child"
    );
    unused.warn_of(bodiless, fault);

    latest.questions().steer(&mut crowd);
    for (entity, mut steering, _) in &mut crafts {
        if let Some(answer) = crowd.take(id_of(entity), &mut steering.progress) {
            steering.set_answer(entity, answer);
        }
    }
    spent.0 += start.map_or(Duration::ZERO, |start| start.elapsed());
}
