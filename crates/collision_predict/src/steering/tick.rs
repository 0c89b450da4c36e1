//! The system that reads the crafts of one dimension, has the crowd choose, and writes the answers.

use core::time::Duration;

use bevy_ecs::prelude::*;
use bevy_platform::time::Instant;

use super::agent::{Agent, Orders};
use super::component::{Answer, Steering};
use super::crowd::Crowd;
use super::members::{self, Unfit};
use crate::bodies::{Dimension, UnusedCheck};
use crate::diagnostics::SteeringTime;
use crate::pipeline::{HAS_CLOCK, LatestTick};
use crate::predictions::Predictions;
use crate::settings::{CheckedSettings, USUAL_TICK};
use crate::warnings::Warnings;

pub(super) fn steer<V: Dimension>(
    mut crafts: Query<(Entity, &mut Steering<V>, Option<&V::Velocity>)>,
    latest: Res<LatestTick<V>>,
    predictions: Res<Predictions<V>>,
    settings: Res<CheckedSettings>,
    mut crowd: Local<Crowd<V>>,
    mut warnings: Local<Warnings>,
    mut unused: Local<UnusedCheck>,
    mut spent: ResMut<SteeringTime>,
) {
    let start = HAS_CLOCK.then(Instant::now);
    let (scene, mut bodiless) = (&latest.scene, Vec::new());
    let tick = if settings.tick > 0.0 {
        settings.tick.into()
    } else {
        USUAL_TICK
    };
    crowd.clear();
    for (entity, mut steering, velocity) in &mut crafts {
        let velocity = velocity.map(|velocity| **velocity);
        let read = velocity
            .ok_or(Unfit::NoBody)
            .and_then(|velocity| members::read(entity, &steering, velocity, scene, tick));
        let answer = match read {
            Ok((member, orders))
                if orders.limits.max_speed > 0.0 && orders.limits.max_change > 0.0 =>
            {
                crowd.add(member, Agent::new(&orders, tick));
                continue;
            }
            // It can do nothing, so the others must do it all.
            Ok((_, Orders { limits, .. })) => Answer {
                velocity: limits.rounded(limits.braked()),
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
                Answer::holding(velocity.unwrap_or_default())
            }
        };
        steering.set_answer(entity, answer);
    }
    warnings.end_tick();
    let [ball, velocity, _] = V::NAMES;
    let fault = format_args!(
        "has Steering, but is no craft. It needs a {velocity}, and a valid {ball} or shape on it or on a child"
    );
    unused.warn_of(bodiless.into_iter(), fault);

    let mut answers = crowd.choose(scene, tick).peekable();
    for (entity, mut steering, _) in &mut crafts {
        if let Some((_, answer)) = answers.next_if(|&(craft, _)| craft == entity) {
            steering.set_answer(entity, answer);
        }
    }
    spent.0 += start.map_or(Duration::ZERO, |start| start.elapsed());
}
