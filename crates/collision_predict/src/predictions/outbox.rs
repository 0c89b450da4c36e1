//! Writes the messages, and keeps Bevy's buffers for them within bounds.

use bevy_ecs::{prelude::*, system::SystemParam};
use bevy_math::{Vec2, Vec3};
use bevy_reflect::{GetPath, Reflect};
use bevy_time::{Time, Virtual};

use super::messages::{PredictedCollision, PredictedNearMiss};
use super::resource::Predictions;
use crate::buffers::HighWater;

/// While a game is paused, messages are kept for at least this many ticks.
const PAUSED_TICKS_HELD: u32 = 32;
/// Some 60 MB of them.
const MOST_MESSAGES_HELD: usize = 1_000_000;

/// A writer of messages that does not let them pile up.
#[derive(SystemParam)]
pub(super) struct Outbox<'w, 's, M: Message + Copy> {
    messages: ResMut<'w, Messages<M>>,
    has_warned: Local<'s, bool>,
}

impl<M: Message + Copy> Outbox<'_, '_, M> {
    pub fn write(&mut self, batch: &[M]) {
        let held = self.messages.iter_current_update_messages().len();
        let is_full = held > 0 && held + batch.len() > MOST_MESSAGES_HELD;
        if is_full && !core::mem::replace(&mut *self.has_warned, true) {
            log::warn!(
                "Over {MOST_MESSAGES_HELD} predictions are waiting as messages, so the oldest are dropped. \
                 Read them on every tick, or use the Predictions resource."
            );
        }
        if is_full {
            self.messages.update();
        }
        self.messages.write_batch(batch.iter().copied());
    }
}

/// What has happened since the messages were last aged.
#[derive(Resource, Default)]
pub(super) struct Delivery {
    /// Whether the messages that are waiting were written by [`replay_messages`].
    is_replayed: bool,
    has_ticked: bool,
}

/// Drops the older messages when Bevy would, but only once for each tick. In a schedule that runs less often than Bevy's fixed
/// one, a reader that comes before the plugin would otherwise miss some.
pub(super) fn age_messages(
    mut circles: ResMut<Messages<PredictedCollision<Vec2>>>,
    mut spheres: ResMut<Messages<PredictedCollision<Vec3>>>,
    mut near_misses: ResMut<Messages<PredictedNearMiss>>,
    mut delivery: ResMut<Delivery>,
) {
    if core::mem::take(&mut delivery.has_ticked) {
        circles.update();
        spheres.update();
        near_misses.update();
    }
}

/// Puts the messages of the restored predictions in place of any others, until the next tick. So a
/// reader that runs before the plugin gets them again, and one that runs after it does not.
pub(crate) fn replay_messages(world: &mut World) {
    fn replace<M: Message>(world: &mut World, batch: Vec<M>) {
        let mut messages = world.resource_mut::<Messages<M>>();
        messages.clear();
        messages.write_batch(batch);
    }
    let flat = world.resource::<Predictions<Vec2>>();
    let solid = world.resource::<Predictions<Vec3>>();
    let (circles, spheres) = (flat.collisions.clone(), solid.collisions.clone());
    replace(world, [flat.near_misses(), solid.near_misses()].concat());
    replace(world, circles);
    replace(world, spheres);
    world.insert_resource(Delivery {
        is_replayed: true,
        has_ticked: false,
    });
}

pub(super) fn tidy_messages(
    circles: ResMut<Messages<PredictedCollision<Vec2>>>,
    spheres: ResMut<Messages<PredictedCollision<Vec3>>>,
    near_misses: ResMut<Messages<PredictedNearMiss>>,
    mut delivery: ResMut<Delivery>,
    time: Option<Res<Time<Virtual>>>,
    mut high_waters: Local<[HighWater; 3]>,
    mut paused_ticks: Local<u32>,
) {
    // Bevy drops old messages only after a fixed tick, and there are none while a game is paused.
    let is_paused = time.is_some_and(|time| time.is_paused() || time.relative_speed() == 0.0);
    *paused_ticks = u32::from(is_paused) * (*paused_ticks % PAUSED_TICKS_HELD + 1);
    delivery.has_ticked = true;
    let drops = if core::mem::take(&mut delivery.is_replayed) {
        2
    } else {
        usize::from(*paused_ticks == PAUSED_TICKS_HELD)
    };
    tidy(circles, drops, &mut high_waters[0]);
    tidy(spheres, drops, &mut high_waters[1]);
    tidy(near_misses, drops, &mut high_waters[2]);
}

/// Drops this many of Bevy's two buffers of messages, older first.
fn tidy<M: Message>(mut messages: ResMut<Messages<M>>, drops: usize, mark: &mut HighWater)
where
    Messages<M>: Reflect,
{
    (0..drops).for_each(|_| messages.update());
    if !mark.has_ebbed(messages.len()) {
        return;
    }
    // Bevy's buffers never shrink, so new ones take over. Readers go by a count of all messages ever
    // written, which only reflection can set.
    let mut fresh = Messages::default();
    let Ok(count) = fresh.path_mut::<usize>("message_count") else {
        return;
    };
    *count = messages.oldest_message_count();
    fresh.clear();
    fresh.write_batch(messages.update_drain());
    fresh.update();
    fresh.write_batch(messages.update_drain());
    *messages = fresh;
}
