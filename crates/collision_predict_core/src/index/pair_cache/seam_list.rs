//! The part of a Verlet list for a world that wraps: the pairs of fat proxies that meet across an edge.

use bevy_math::DVec3;
use fearless_simd::Level;

use super::bvh_stack::BvhStack;
use super::fat_proxies::{CachedPair, FatProxies};
use crate::geometry::{PredictionVector, Wrap};
use crate::index::proxy::{Proxies, Proxy};

/// The list gives up if a fat proxy has more images than this that may meet others, or if it has more pairs than this for each proxy.
const MOST_LAPS: usize = 64;
const MOST_PAIRS: usize = 16;

#[derive(Default)]
pub(super) struct SeamList {
    /// A pair that meets on several laps is listed for each.
    pub pairs: Vec<CachedPair>,
    /// The wrap that the list is right for. It is off if the list has given up.
    pub wrap: Wrap,
    /// The longest horizon of any fat proxy, and the corners of a box that holds them all until then.
    horizon: f32,
    extent: [DVec3; 2],
}

impl SeamList {
    /// Lists the pairs of all the `fat` proxies, which are in these `trees`.
    pub fn new<V: PredictionVector>(
        fat: &FatProxies<V>,
        trees: &BvhStack<V>,
        proxies: &impl Proxies<V>,
        simd: Level,
    ) -> Self {
        let wrap = proxies.wrap();
        let slots = 0..if wrap.is_on() {
            proxies.slots() as u32
        } else {
            0
        };
        let active = slots
            .clone()
            .map(|slot| fat.get(slot, proxies))
            .filter(|proxy| proxy.filter.is_active());
        let mut list = Self {
            pairs: Vec::new(),
            wrap,
            horizon: active.map(|proxy| proxy.horizon).fold(0.0, f32::max),
            extent: wrap.corners(),
        };
        list.add(slots, fat, trees, proxies, simd);
        list
    }

    /// Adds the pairs of the fat proxies in some `slots`.
    pub fn add<V: PredictionVector>(
        &mut self,
        slots: impl Iterator<Item = u32> + Clone,
        fat: &FatProxies<V>,
        trees: &BvhStack<V>,
        proxies: &impl Proxies<V>,
        simd: Level,
    ) {
        if self.wrap.is_on() && self.try_add(slots, fat, trees, proxies, simd).is_none() {
            *self = Self::default();
        }
    }

    fn try_add<V: PredictionVector>(
        &mut self,
        slots: impl Iterator<Item = u32> + Clone,
        fat: &FatProxies<V>,
        trees: &BvhStack<V>,
        proxies: &impl Proxies<V>,
        simd: Level,
    ) -> Option<()> {
        let (wrap, horizon) = (self.wrap, self.horizon);
        let active = slots
            .map(|slot| (slot, fat.get(slot, proxies)))
            .filter(|(_, own)| own.filter.is_active());
        for (_, own) in active.clone() {
            let [min, max] =
                (own.horizon <= horizon && horizon.is_finite()).then(|| own.swept_box(horizon))?;
            self.extent = [self.extent[0].min(min), self.extent[1].max(max)];
        }
        for (slot, own) in active {
            let [min, max] = own.swept_box(horizon);
            let range = [self.extent[0] - max, self.extent[1] - min];
            // Most proxies are far from every edge.
            if wrap
                .select(range[1].max(-range[0]) - wrap.period(), DVec3::NEG_ONE)
                .max_element()
                < 0.0
            {
                continue;
            }
            for lap in wrap
                .laps_between::<V::Wide>(range, MOST_LAPS)?
                .filter(|&lap| lap != V::Wide::default())
            {
                let image = Proxy {
                    ball: own.ball.in_lap(lap),
                    ..own
                };
                for (tree, is_latest) in trees.trees() {
                    _ = tree.query_between(&[image; 2], None, usize::MAX, simd, |other| {
                        let theirs = fat.get(other, proxies);
                        if other != slot && is_latest(other) && own.filter.admits(theirs.filter) {
                            self.pairs
                                .extend(fat.meeting([slot, other], &image, &theirs));
                        }
                    });
                }
            }
            (self.pairs.len() <= MOST_PAIRS * proxies.slots()).then_some(())?;
        }
        Some(())
    }
}
