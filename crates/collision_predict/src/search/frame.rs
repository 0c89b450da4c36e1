//! The scales of a scene, read from a sample of its bodies so that there is nothing to tune.

use super::{Filter, Mover, tree::Source};
use crate::geometry::PredictionVector;

const SAMPLES: usize = 63;

/// The number of [classes](Frame::class).
pub(super) const CLASSES: usize = 8;

/// The point of view that a tree is built from. It affects speed alone: any frame is correct.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Frame<V: PredictionVector> {
    /// The common velocity, which is taken off every body.
    pub drift: V,
    /// The time over which bounds are tightest. Positive and finite.
    pub span: f32,
    /// How far a typical body reaches within the span.
    typical_reach: f32,
}

impl<V: PredictionVector> Frame<V> {
    pub fn fit(source: &Source<impl Fn(usize) -> u32, impl Fn(u32) -> Mover<V>>) -> Self {
        let (mut sample, mut count) = ([Mover::default(); SAMPLES], 0);
        for index in (0..source.len).step_by(source.len.div_ceil(SAMPLES).max(1) | 1) {
            sample[count] = (source.mover)((source.slot)(index));
            count += usize::from(sample[count].filter.is_active());
        }
        let sample = || sample[..count].iter();
        let (mut centre, mut drift) = (V::default(), V::default());
        for axis in 0..V::AXES {
            centre[axis] = median(sample().map(|mover| mover.body.position[axis]));
            drift[axis] = median(sample().map(|mover| mover.body.velocity[axis]));
        }
        let speed = |mover: &Mover<V>| (mover.body.velocity - drift).taxicab();

        // Beyond the time that it takes to cross the scene, velocity alone says where a body is.
        let extent = median(sample().map(|mover| (mover.body.position - centre).taxicab()));
        let crossing = extent / median(sample().map(speed).filter(|&speed| speed > 0.0));
        let craft = sample().filter(|mover| mover.filter.craft != Filter::SCENERY);
        let span = median(craft.map(|mover| mover.horizon)).min(crossing);
        let span = if span.is_finite() {
            span.max(f32::MIN_POSITIVE)
        } else {
            1.0
        };

        let mut frame = Self {
            drift,
            span,
            typical_reach: 0.0,
        };
        frame.typical_reach = median(sample().map(|mover| frame.reach(mover)));
        frame
    }

    #[inline]
    fn reach(&self, mover: &Mover<V>) -> f32 {
        mover.body.radius + (mover.body.velocity - self.drift).taxicab() * self.span * 0.5
    }

    /// Big, fast and far-sighted bodies are grouped apart, or each would bloat its neighbours' bounds.
    #[inline]
    pub fn class(&self, mover: &Mover<V>) -> u8 {
        let reach = self.reach(mover);
        let beyond = |times: f32| u8::from(reach > self.typical_reach * times);
        beyond(4.0) + beyond(16.0) + beyond(256.0) + 4 * u8::from(mover.horizon > self.span * 2.0)
    }
}

/// The middle one of up to [`SAMPLES`] values, or zero if there are none.
pub(crate) fn median(values: impl Iterator<Item = f32>) -> f32 {
    let mut buffer = [0.0; SAMPLES];
    let count = buffer
        .iter_mut()
        .zip(values)
        .map(|(slot, value)| *slot = value)
        .count();
    *buffer[..count.max(1)]
        .select_nth_unstable_by(count / 2, f32::total_cmp)
        .1
}
