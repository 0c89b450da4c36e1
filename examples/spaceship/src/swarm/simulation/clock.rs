//! The scene's own time, which slows down when the machine cannot keep up.

use std::time::Duration;

use bevy::prelude::*;

use super::controls::Controls;
use super::{SwarmSystems, add_scene_resource};
use crate::Scene;

/// Each frame is one tick, of at most this many seconds. Extra ticks never make up for a slow frame, because they would make
/// the next frame slower still.
pub const LONGEST_TICK: f32 = 1.0 / 30.0;
/// How quickly the average frame time follows the latest, as a rate of decay per second.
const SMOOTHING_RATE: f32 = 2.0;

/// Updates the [`Clock`] each frame.
pub fn plugin(app: &mut App) {
    add_scene_resource::<Clock>(app);
    // `Steering` takes the length of a tick from Bevy's virtual clock, so that clock needs the same limit.
    let at_most =
        |longest: Duration| move |mut time: ResMut<Time<Virtual>>| time.set_max_delta(longest);
    app.add_systems(Update, wind.in_set(SwarmSystems::Prepare))
        .add_systems(
            OnEnter(Scene::Swarm),
            at_most(Duration::from_secs_f32(LONGEST_TICK)),
        )
        .add_systems(
            OnExit(Scene::Swarm),
            at_most(Time::<Virtual>::default().max_delta()),
        );
}

/// How much time passes in the swarm.
#[derive(Resource, Debug, Default)]
pub struct Clock {
    /// The seconds that this tick lasts. Zero while paused.
    pub tick: f32,
    /// A moving average of the real seconds that a frame takes.
    pub frame_time: f32,
}

impl Clock {
    /// Seconds of flight for each real second: below 1 in slow motion.
    pub fn pace(&self) -> f32 {
        LONGEST_TICK / self.frame_time.max(LONGEST_TICK)
    }
}

/// A run condition: whether time passes on this tick.
pub fn is_running(clock: Option<Res<Clock>>) -> bool {
    clock.is_some_and(|clock| clock.tick > 0.0)
}

fn wind(time: Res<Time<Real>>, controls: Res<Controls>, mut clock: ResMut<Clock>) {
    let real = time.delta_secs();
    clock.frame_time.smooth_nudge(&real, SMOOTHING_RATE, real);
    clock.tick = if controls.paused {
        0.0
    } else {
        real.min(LONGEST_TICK)
    };
}
