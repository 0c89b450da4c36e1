//! Estimates by how many seconds the game has moved its bodies since the last tick, from a sample of the bodies.
//!
//! No clock can tell that, because a game may pause, slow or rewind its movement. A wrong estimate only makes proxies seem to
//! have left their fat proxies, which costs time and changes no result.

use smallvec::SmallVec;

use crate::geometry::{Body, PredictionVector, dot};
use crate::index::proxy::Proxies;
use crate::support::sampling::{SAMPLES, median, stride};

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
        let mut unturned = SmallVec::<[_; SAMPLES]>::new();
        for &(slot, before) in self
            .sample
            .iter()
            .filter(|(slot, _)| (*slot as usize) < proxies.slots())
        {
            let now = proxies.proxy(slot).ball;
            // A body that stands still tells nothing of the time, and is on course.
            if now.velocity == before.velocity
                && (now.velocity != V::default() || now.position != before.position)
            {
                unturned.push((now.position - before.position, now));
            }
        }
        let times = unturned.iter().map(|&(travel, body)| {
            let velocity = body.velocity.widen();
            (dot::<V>(travel.widen(), velocity) / dot::<V>(velocity, velocity)) as f32
        });
        let elapsed = median(times.filter(|time| time.is_finite()));
        let on_course = unturned.iter().filter(|&&(travel, body)| {
            let rounding = body.position.taxicab() * f32::EPSILON;
            (travel - body.velocity * elapsed).taxicab()
                <= rounding + (body.radius + travel.taxicab()) * ON_COURSE
        });

        let strayed = unturned.len() - on_course.count();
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
        self.sample.clear();
        for slot in ((self.round % stride) as u32..proxies.slots() as u32).step_by(stride) {
            let proxy = proxies.proxy(slot);
            if proxy.filter.is_active() {
                self.sample.push((slot, proxy.ball));
            }
        }
    }
}
