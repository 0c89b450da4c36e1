//! Lets a search from scratch find the pairs that meet across the edge of a world that wraps.
//!
//! A *ghost* is an image of a proxy, on a lap where that proxy comes inside the bounds. Any contact has an image inside the bounds, so
//! one search of the proxies and their ghosts finds every pair.

use bevy_math::DVec3;

use super::bvh::set_bits;
use super::proxy::{Proxy, SlotPair};
use crate::geometry::{PredictionVector, WideVector, Wrap};

/// There may be this many ghosts, and one more for each proxy. With more, it is cheaper for each proxy to search from its own images.
const SPARE: usize = 16;

struct Ghost<V: PredictionVector> {
    proxy: Proxy<V>,
    /// The index of the proxy that it copies.
    original: u32,
    lap: V::Wide,
}

/// The ghosts of a set of proxies. Their indices follow on from those of the proxies.
pub(super) struct Ghosts<V: PredictionVector> {
    ghosts: Vec<Ghost<V>>,
    first: u32,
}

impl<V: PredictionVector> Ghosts<V> {
    /// The ghosts of this `count` of proxies, which are searched for some `seconds`. `None` if they would be too many.
    pub fn new(
        count: u32,
        proxy: impl Fn(u32) -> Proxy<V>,
        wrap: &Wrap,
        seconds: f32,
    ) -> Option<Self> {
        let (bounds @ [low, high], most, mut ghosts) =
            (wrap.corners(), SPARE + count as usize, Vec::new());
        let bounds = bounds.map(|corner| V::narrow(V::Wide::from_3d(corner)));
        let crosses = |index: u32| !proxy(index).ball.stays_within(bounds, seconds);
        for original in indices_where(count, crosses) {
            let own = proxy(original);
            if !own.filter.is_active() {
                continue;
            }
            let [min, max]: [DVec3; 2] = own.swept_box(seconds);
            let laps =
                wrap.laps_between([low - max, high - min], most.saturating_sub(ghosts.len()))?;
            ghosts.extend(
                laps.filter(|&lap| lap != V::Wide::default())
                    .map(|lap| Ghost {
                        proxy: Proxy {
                            ball: own.ball.in_lap(lap),
                            ..own
                        },
                        original,
                        lap,
                    }),
            );
        }
        Some(Self {
            ghosts,
            first: count,
        })
    }

    pub fn len(&self) -> usize {
        self.ghosts.len()
    }

    #[inline(always)]
    fn get(&self, index: u32) -> Option<&Ghost<V>> {
        self.ghosts.get(index.checked_sub(self.first)? as usize)
    }

    /// The proxy with this `index`, if it is a ghost.
    #[inline(always)]
    pub fn proxy(&self, index: u32) -> Option<Proxy<V>> {
        self.get(index).map(|ghost| ghost.proxy)
    }

    /// The indices of the proxies that have ghosts.
    pub fn originals(&self) -> impl Iterator<Item = u32> {
        self.ghosts.iter().map(|ghost| ghost.original)
    }

    /// The indices of the originals of a `pair`, unless those are one and the same or are on the same lap.
    pub fn across(&self, pair: SlotPair) -> Option<SlotPair> {
        let [one, other] = pair.map(|index| {
            self.get(index)
                .map_or((index, V::Wide::default()), |it| (it.original, it.lap))
        });
        (one.0 != other.0 && one.1 != other.1).then_some([one.0, other.0])
    }
}

/// The indices below `count` that pass a `test`. They are tested 64 at a time with no branch, since few pass and which do is random.
#[inline(always)]
fn indices_where(count: u32, test: impl Fn(u32) -> bool) -> impl Iterator<Item = u32> {
    (0..count).step_by(64).flat_map(move |first| {
        let bit = |index: u32| u64::from(test(index)) << (index - first);
        let bits = (first..count.min(first + 64)).fold(0, |bits, index| bits | bit(index));
        set_bits(bits).map(move |bit| first + bit as u32)
    })
}
