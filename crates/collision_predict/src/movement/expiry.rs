//! Counts down lifetimes, and despawns the entities whose time is up.
//!
//! Impacts and near misses are found from how bodies have moved. So if either is reported, an entity that has expired is left for the
//! coming tick to see and to despawn.

use bevy_ecs::{entity::EntityHashMap, prelude::*};
use bevy_time::Time;

use super::unrounded::Unrounded;
use crate::census::{Census, kinds};
use crate::components::pair_rules::ExpiresIn;
use crate::components::{NearMissMargin, ReportsImpacts};
use crate::expired::{Expired, Expiry};

/// An entity waits for a tick for at most this many seconds, since a game may pause prediction. It is Bevy's longest frame.
const LONGEST_WAIT: f32 = 0.25;

pub(super) fn expire(
    mut commands: Commands,
    mut crafts: Query<(Entity, &mut ExpiresIn)>,
    mut unrounded: ResMut<Unrounded>,
    (census, time, mut expired): (Census, Option<Res<Time>>, Option<ResMut<Expired>>),
) {
    let (seconds, lifetimes) = (
        time.map_or(0.0, |time| time.delta_secs()),
        &mut unrounded.lifetimes,
    );
    let earlier = expired.iter_mut().flat_map(|expired| expired.0.drain(..));
    let earlier: EntityHashMap<f32> = earlier.map(|it| (it.entity, it.seconds_ago)).collect();
    let mut waiting = expired
        .filter(|_| !crafts.is_empty() && census.any(kinds![ReportsImpacts, NearMissMargin]));
    for (entity, mut left) in &mut crafts {
        let [exact] = lifetimes.refine(entity, [left.0]);
        [left.0] = lifetimes.round(entity, [exact - f64::from(seconds)]);
        if left.0 <= 0.0 {
            let before = earlier.get(&entity).copied();
            match waiting
                .as_mut()
                .filter(|_| before.is_none_or(|it| it < LONGEST_WAIT))
            {
                Some(waiting) => {
                    let seconds_ago = before.unwrap_or(0.0) - core::mem::replace(&mut left.0, 0.0);
                    waiting.0.push(Expiry {
                        entity,
                        seconds_ago,
                    });
                }
                None => commands.entity(entity).try_despawn(),
            }
        }
    }
}
