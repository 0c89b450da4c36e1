//! How long rapier's steps are, and its pace: how fast its time runs compared with the game's.

use bevy::{ecs::system::SystemParam, prelude::*};
use collision_predict_bridge::schedule_with;

use super::bevy_rapier::prelude::*;
use crate::frames::{FrameSchedules, Frames};

/// A pace this near to 1 is only the rounding of a clock that counts in nanoseconds.
const SAME_PACE: f32 = 1e-5;

/// How often rapier's schedule runs.
#[derive(Resource, Clone, Copy, Default, PartialEq)]
pub(super) enum Cadence {
    #[default]
    EachFrame,
    EachFixedTick,
    /// Whenever the game runs it, as with a rollback schedule.
    TheGamesOwn,
}

pub(super) fn plugin(app: &mut App) {
    FrameSchedules::note(app);
    // The engine may be added after the bridge, so its schedule is looked up at startup.
    app.init_resource::<Cadence>()
        .add_systems(PreStartup, |world: &mut World| {
            let cadence = match schedule_with(world, PhysicsSet::Writeback) {
                Some((_, true)) => Cadence::EachFixedTick,
                Some((schedule, false))
                    if !world.resource::<FrameSchedules>().0.contains(&schedule) =>
                {
                    Cadence::TheGamesOwn
                }
                _ => Cadence::EachFrame,
            };
            world.insert_resource(cadence);
        });
}

#[derive(SystemParam)]
pub(super) struct Clock<'w, 's> {
    mode: Res<'w, TimestepMode>,
    cadence: Res<'w, Cadence>,
    current: Res<'w, Time>,
    fixed: Res<'w, Time<Fixed>>,
    frame: Res<'w, Time<Virtual>>,
    frames: Local<'s, Frames>,
}

impl Clock<'_, '_> {
    /// The seconds in one run of rapier's pipeline, and its pace.
    pub fn tick(&mut self) -> [f32; 2] {
        // Only frames vary in length. For other cadences no history is kept, since it would differ between peers.
        if *self.cadence != Cadence::EachFrame {
            *self.frames = Frames::default();
        }
        let is_frame_clock = (self.current.elapsed(), self.current.delta())
            == (self.frame.elapsed(), self.frame.delta());
        self.frames.record(match (*self.cadence, *self.mode) {
            (Cadence::EachFrame, _) => self.frame.delta_secs(),
            (Cadence::EachFixedTick, _) => self.fixed.timestep().as_secs_f32(),
            // If the game gives its schedule no clock of its own, assume that it runs once every `dt`.
            (Cadence::TheGamesOwn, TimestepMode::Fixed { dt, .. }) if is_frame_clock => dt,
            (Cadence::TheGamesOwn, _) => self.current.delta_secs(),
        });
        let (means, substeps) = match *self.mode {
            TimestepMode::Fixed { dt, substeps } => (self.frames.means(|_| dt), substeps),
            TimestepMode::Variable {
                max_dt,
                time_scale,
                substeps,
            } => (
                self.frames.means(|frame| max_dt.min(frame * time_scale)),
                substeps,
            ),
            TimestepMode::Interpolated {
                dt,
                time_scale,
                substeps,
            } => (Some([dt * time_scale, dt]), substeps),
        };
        means.map_or([0.0, 1.0], |[step, frame]| {
            let pace = step / frame;
            [
                step / substeps.max(1) as f32,
                if (pace - 1.0).abs() <= SAME_PACE {
                    1.0
                } else {
                    pace
                },
            ]
        })
    }
}
