//! Writes the messages, and keeps Bevy's buffers for them within bounds.

use bevy_ecs::{prelude::*, system::SystemParam};
use bevy_math::{Vec2, Vec3};
use bevy_time::{Time, Virtual};

use super::messages::{PredictedCollision, PredictedNearMiss};
use super::resource::Predictions;

/// While a game is paused, messages are kept for at least this many ticks.
const PAUSED_TICKS_HELD: u32 = 32;
/// The older messages of one type are dropped once a buffer holds this many, which take about 60 MB.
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

/// Drops the older messages when Bevy would, but only if a tick has run since the last time. If the plugin's schedule runs less
/// often than Bevy's fixed one, a reader that comes before the plugin would otherwise miss some messages.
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

/// Replaces all waiting messages with those of the restored predictions. The next tick drops them, so a reader that runs before
/// the plugin gets them again, and a reader that runs after the plugin does not.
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

/// At the start of a tick, drops the messages that were replayed, and those that pile up while a game is paused.
pub(super) fn drop_stale_messages(
    mut circles: ResMut<Messages<PredictedCollision<Vec2>>>,
    mut spheres: ResMut<Messages<PredictedCollision<Vec3>>>,
    mut near_misses: ResMut<Messages<PredictedNearMiss>>,
    mut delivery: ResMut<Delivery>,
    time: Option<Res<Time<Virtual>>>,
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
    // Each update drops the older of Bevy's two buffers.
    for _ in 0..drops {
        circles.update();
        spheres.update();
        near_misses.update();
    }
}
