//! Tells how far the game has moved its bodies since the last tick, by watching a few of them.
//!
//! No clock could: a game may pause its movement, slow it, or wind it back. A wrong estimate only
//! makes bodies look as if they had left their paths, which costs time and changes no result.

use super::{Mover, frame::median};
use crate::geometry::{Body, PredictionVector, dot};

const SAMPLES: usize = 63;

#[derive(Default)]
pub(super) struct Pace<V: PredictionVector> {
    /// The seconds of movement so far.
    pub now: f64,
    /// The seconds of movement in the last tick.
    pub elapsed: f32,
    /// The length of a tick lately, leaning to the longer ones.
    pub tick: f32,
    /// The share of bodies that kept their course through the last tick.
    pub steady: f32,
    /// Whether the last tick was as long as the one before.
    pub is_even: bool,
    watched: Vec<(usize, Body<V>)>,
    round: usize,
}

impl<V: PredictionVector> Pace<V> {
    pub fn observe(&mut self, movers: &[Mover<V>]) {
        let unturned = || {
            self.watched.iter().filter_map(|&(slot, before)| {
                let now = movers.get(slot)?.body;
                (now.velocity == before.velocity).then(|| (now.position - before.position, now))
            })
        };
        let times = unturned().map(|(moved, body)| {
            let velocity = body.velocity.widen();
            (dot::<V>(moved.widen(), velocity) / dot::<V>(velocity, velocity)) as f32
        });
        let elapsed = median(times.filter(|time| time.is_finite()));
        let on_course = unturned().filter(|&(moved, body)| {
            let rounding = body.position.taxicab() * f32::EPSILON;
            (moved - body.velocity * elapsed).taxicab()
                <= rounding + (body.radius + moved.taxicab()) / 32.0
        });

        self.steady = on_course.count() as f32 / self.watched.len().max(1) as f32;
        self.is_even = (elapsed - self.elapsed).abs() <= elapsed.abs() / 128.0;
        self.elapsed = elapsed;
        self.now += f64::from(elapsed);
        // One leap, as when a game catches up, must not pass for the length of a tick.
        let believed = if self.tick > 0.0 {
            elapsed.min(2.0 * self.tick)
        } else {
            elapsed
        };
        if believed > 0.0 {
            self.tick = believed.max(self.tick * 0.75);
        }

        // Other bodies each time, so that their rounding errors cancel and do not add up.
        self.round += 1;
        let stride = movers.len().div_ceil(SAMPLES).max(1) | 1;
        let sample = movers
            .iter()
            .enumerate()
            .skip(self.round % stride)
            .step_by(stride);
        self.watched.clear();
        self.watched.extend(
            sample
                .filter(|(_, mover)| mover.filter.is_active())
                .map(|(slot, mover)| (slot, mover.body)),
        );
    }
}
