//! Estimates the length of the coming frames from the last few. Rapier's step, and so its pace, may depend on that length.

use std::collections::VecDeque;

use bevy::{app::MainScheduleOrder, ecs::schedule::InternedScheduleLabel, prelude::*};

/// This many frames are remembered, which is about a quarter of a second at 60 frames a second.
const KEPT: usize = 16;

/// The schedules that run once a frame. Bevy hides its own list while it runs them.
#[derive(Resource)]
pub(crate) struct FrameSchedules(pub Vec<InternedScheduleLabel>);

impl FrameSchedules {
    pub fn note(app: &mut App) {
        let labels = app
            .world()
            .get_resource::<MainScheduleOrder>()
            .map(|order| order.labels.clone());
        app.insert_resource(Self(labels.unwrap_or_default()));
    }
}

/// The lengths of the latest frames in seconds, newest first.
#[derive(Default)]
pub(crate) struct Frames(VecDeque<f32>);

impl Frames {
    pub fn record(&mut self, seconds: f32) {
        if seconds > 0.0 {
            self.0.push_front(seconds);
            self.0.truncate(KEPT);
        }
    }

    /// The mean of `step(frame)`, and the mean frame length. The longest frame is left out, since one hitch does not predict
    /// another.
    pub fn means(&self, step: impl Fn(f32) -> f32) -> Option<[f32; 2]> {
        let longest = self
            .0
            .iter()
            .enumerate()
            .max_by(|one, other| one.1.total_cmp(other.1))?
            .0;
        let usual = self
            .0
            .iter()
            .enumerate()
            .filter(|&(index, _)| index != longest || self.0.len() == 1);
        let [steps, frames, count] = usual.fold([0.0; 3], |[steps, frames, count], (_, &frame)| {
            [
                steps + f64::from(step(frame)),
                frames + f64::from(frame),
                count + 1.0,
            ]
        });
        Some([steps, frames].map(|sum| (sum / count) as f32))
    }
}
