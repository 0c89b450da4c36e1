//! Estimates how far the game has moved its bodies since the last tick, from a sample of them.
//!
//! No clock could tell: a game may pause its movement, slow it, or wind it back. A wrong estimate only
//! makes proxies seem to have left their lines, which costs time and changes no result.

use crate::geometry::{Body, PredictionVector, dot};
use crate::index::proxy::Proxies;
use crate::support::sampling::{median, stride};

/// A proxy counts as on course within this share of its radius and step: twice a fat proxy's slack.
const ON_COURSE: f32 = 1.0 / 32.0;
/// Two steps that differ by less than this share are alike. Half a fat proxy's slack absorbs that.
const EVEN: f32 = 1.0 / 128.0;
/// How much of its estimate of a tick is kept after a shorter one.
const TICK_DECAY: f32 = 0.75;

#[derive(Default)]
pub(super) struct StepEstimator<V: PredictionVector> {
    /// The seconds of movement so far.
    pub now: f64,
    /// The seconds of movement in the last tick.
    pub elapsed: f32,
    /// The length of a tick lately, leaning to the longer ones.
    pub tick: f32,
    /// The share of bodies that kept their velocity through the last tick, but did not fly by it.
    pub strayed: f32,
    /// Whether the last tick was as long as the one before.
    pub is_even: bool,
    sample: Vec<(u32, Body<V>)>,
    round: usize,
}

impl<V: PredictionVector> StepEstimator<V> {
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
        // One leap, as when a game catches up, must not pass for the length of a tick.
        let believed = if self.tick > 0.0 {
            elapsed.min(2.0 * self.tick)
        } else {
            elapsed
        };
        if believed > 0.0 {
            self.tick = believed.max(self.tick * TICK_DECAY);
        }

        // Other bodies each time, so that their rounding errors cancel and do not add up.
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
