//! The build parameters: the scales of a scene, read from a sample of its proxies.

use super::source::Source;
use crate::geometry::PredictionVector;
use crate::index::filter::Filter;
use crate::index::proxy::Proxy;
use crate::support::sampling::{SAMPLES, median, stride};

/// The number of [classes](BuildParams::class).
pub(super) const CLASSES: usize = 8;

/// The scales that a tree is tuned to, measured on a sample of its proxies. They affect only speed, and never the results.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct BuildParams<V: PredictionVector> {
    /// The median velocity, which is subtracted from the velocity of every proxy.
    pub common_velocity: V,
    /// The seconds over which the moving boxes are tightest. It is positive and finite.
    pub span: f32,
    /// The median [`size`](Self::size) of a proxy.
    typical_size: f32,
}

impl<V: PredictionVector> BuildParams<V> {
    /// Parameters for boxes that each hold a single proxy. Such a box is equally tight with any parameters.
    pub fn for_single_proxies() -> Self {
        Self {
            span: 1.0,
            ..Self::default()
        }
    }

    /// Measures the parameters on a sample of `source`.
    pub fn fit(source: &Source<impl Fn(usize) -> u32, impl Fn(u32) -> Proxy<V>>) -> Self {
        let (mut sample, mut count) = ([Proxy::default(); SAMPLES], 0);
        for index in (0..source.len).step_by(stride(source.len)) {
            sample[count] = (source.proxy)((source.slot)(index));
            count += usize::from(sample[count].filter.is_active());
        }
        let sample = || sample[..count].iter();
        let (mut centre, mut common_velocity) = (V::default(), V::default());
        for axis in 0..V::AXES {
            centre[axis] = median(sample().map(|proxy| proxy.ball.position[axis]));
            common_velocity[axis] = median(sample().map(|proxy| proxy.ball.velocity[axis]));
        }
        let speed = |proxy: &Proxy<V>| (proxy.ball.velocity - common_velocity).taxicab();

        // The span is at most the time to cross the scene. After that time, a body's position depends mostly on its velocity.
        let extent = median(sample().map(|proxy| (proxy.ball.position - centre).taxicab()));
        let crossing = extent / median(sample().map(speed).filter(|&speed| speed > 0.0));
        let craft = sample().filter(|proxy| proxy.filter.craft != Filter::SCENERY);
        let span = median(craft.map(|proxy| proxy.horizon)).min(crossing);
        let span = if span.is_finite() {
            span.max(f32::MIN_POSITIVE)
        } else {
            1.0
        };

        let mut params = Self {
            common_velocity,
            span,
            typical_size: 0.0,
        };
        params.typical_size = median(sample().map(|proxy| params.size(proxy)));
        params
    }

    /// About half the width of the region that a proxy sweeps within the span.
    #[inline]
    fn size(&self, proxy: &Proxy<V>) -> f32 {
        proxy.ball.radius + (proxy.ball.velocity - self.common_velocity).taxicab() * self.span * 0.5
    }

    /// The proxy's class, below [`CLASSES`]. Proxies that are big or fast, or have a long horizon, are grouped apart from the
    /// others, because each would enlarge the boxes of its neighbours.
    #[inline]
    pub fn class(&self, proxy: &Proxy<V>) -> u8 {
        let size = self.size(proxy);
        let beyond = |times: f32| u8::from(size > self.typical_size * times);
        // Each threshold is the square of the one before, so that three thresholds cover all the sizes that games have.
        beyond(4.0) + beyond(16.0) + beyond(256.0) + 4 * u8::from(proxy.horizon > self.span * 2.0)
    }
}
