//! Estimates by how many seconds the game has moved its bodies since the last tick, from a sample of the bodies.
//!
//! No clock can tell that, because a game may pause, slow or rewind its movement. A wrong estimate only makes proxies seem to
//! have left their fat proxies, which costs time and changes no result.

use crate::geometry::{Body, PredictionVector, dot};
use crate::index::proxy::Proxies;
use crate::support::sampling::{median, stride};

/// A proxy counts as on course if its error is within this share of its radius plus its travel. That is twice a fat proxy's least
/// slack.
const ON_COURSE: f32 = 1.0 / 32.0;
/// Two steps that differ by less than this share count as equal. Half of a fat proxy's slack absorbs the difference.
const EVEN: f32 = 1.0 / 128.0;
/// After a shorter tick, the estimated length of a tick falls to no less than this share of what it was.
const TICK_DECAY: f32 = 0.75;

/// A clock that is driven by the observed movement of the bodies.
#[derive(Default)]
pub(super) struct StepEstimator<V: PredictionVector> {
    /// The seconds of movement so far.
    pub now: f64,
    /// The seconds of movement in the last tick.
    pub elapsed: f32,
    /// The length of recent ticks in seconds, biased towards the longer ones.
    pub tick: f32,
    /// The share of bodies that kept their velocity through the last tick, but did not move at that velocity.
    pub strayed: f32,
    /// Whether the last tick was as long as the one before.
    pub is_even: bool,
    /// Some slots, and their bodies as they were on the last tick.
    sample: Vec<(u32, Body<V>)>,
    round: usize,
}

impl<V: PredictionVector> StepEstimator<V> {
    /// Updates the estimates from how the sampled bodies have moved, and takes a new sample.
    pub fn observe(&mut self, proxies: &impl Proxies<V>) {
        let unturned = || {
            self.sample.iter().filter_map(|&(slot, before)| {
                let now = ((slot as usize) < proxies.slots()).then(|| proxies.proxy(slot).ball)?;
                (now.velocity == before.velocity).then(|| (now.position - before.position, now))
            })
        };
        let times = unturned().map(|(travel, body)| {
            let velocity = body.velocity.widen();
            (dot::<V>(travel.widen(), velocity) / dot::<V>(velocity, velocity)) as f32
        });
        let elapsed = median(times.filter(|time| time.is_finite()));
        let on_course = unturned().filter(|&(travel, body)| {
            let rounding = body.position.taxicab() * f32::EPSILON;
            (travel - body.velocity * elapsed).taxicab()
                <= rounding + (body.radius + travel.taxicab()) * ON_COURSE
        });

        let strayed = unturned().count() - on_course.count();
        self.strayed = strayed as f32 / self.sample.len().max(1) as f32;
        self.is_even = (elapsed - self.elapsed).abs() <= elapsed.abs() * EVEN;
        self.elapsed = elapsed;
        self.now += f64::from(elapsed);
        // A single long step, as when a game catches up, must not be taken for the usual length of a tick.
        let believed = if self.tick > 0.0 {
            elapsed.min(2.0 * self.tick)
        } else {
            elapsed
        };
        if believed > 0.0 {
            self.tick = believed.max(self.tick * TICK_DECAY);
        }

        // Different bodies are sampled on each tick, so that their rounding errors cancel instead of adding up.
        self.round += 1;
        let stride = stride(proxies.slots());
        let slots = (0..proxies.slots() as u32)
            .skip(self.round % stride)
            .step_by(stride);
        let sample = slots.map(|slot| (slot, proxies.proxy(slot)));
        self.sample.clear();
        self.sample.extend(
            sample
                .filter(|(_, proxy)| proxy.filter.is_active())
                .map(|(slot, proxy)| (slot, proxy.ball)),
        );
    }
}
