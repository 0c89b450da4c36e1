//! Chooses the width of the strips and the span, from a sample of the proxies and the cost of the last search. The choice affects only
//! speed.

use crate::geometry::PredictionVector;
use crate::index::filter::Filter;
use crate::index::proxy::Proxy;
use crate::support::sampling::{median, stride};

/// The cost of making an entry, sorting it and fetching its proxy, in the unit of [`Work::cost`].
const ENTRY_COST: f32 = 4.0;
/// When the width is tuned, a box counts as at most 1 minus this share of it. Strips are not widened once a box is below this share.
const LEAST_BOX: f32 = 0.05;
/// With nothing learned from earlier searches, a strip is this many times as wide as the usual box.
const FIRST_WIDTH: f32 = 4.0;
/// The span covers the horizons of this share of the proxies. The rest become outsiders, if there are few enough.
const USUAL_SHARE: f32 = 0.9;

/// A sample of the active proxies, from which the scales of the scene are estimated.
pub(super) struct ProxySample<V: PredictionVector>(Vec<Proxy<V>>);

impl<V: PredictionVector> ProxySample<V> {
    pub fn new(proxies: &[Proxy<V>]) -> Self {
        let sample = proxies.iter().step_by(stride(proxies.len()));
        Self(
            sample
                .filter(|proxy| proxy.filter.is_active())
                .copied()
                .collect(),
        )
    }

    /// The median velocity on each axis.
    pub fn common_velocity(&self) -> V {
        let mut velocity = V::default();
        for axis in 0..V::AXES {
            velocity[axis] = median(self.0.iter().map(|proxy| proxy.ball.velocity[axis]));
        }
        velocity
    }

    /// The horizon that [`USUAL_SHARE`] of the proxies do not exceed, leaving out scenery.
    pub fn usual_horizon(&self) -> f32 {
        let crafts = self
            .0
            .iter()
            .filter(|proxy| proxy.filter.craft != Filter::SCENERY);
        let mut horizons: Vec<_> = crafts.map(|proxy| proxy.horizon).collect();
        horizons.sort_unstable_by(f32::total_cmp);
        let usual = horizons.get((USUAL_SHARE * horizons.len() as f32) as usize);
        usual.copied().unwrap_or_default()
    }

    /// A kind of proxy that cannot pair with its own kind and makes up more than half of the sample, if there is one.
    pub fn passive(&self) -> Option<Passive> {
        let kinds = self
            .0
            .iter()
            .take(8)
            .filter_map(|proxy| Passive::like(proxy.filter));
        let count = |kind: Passive| self.0.iter().filter(|it| kind.includes(it.filter)).count();
        kinds
            .into_iter()
            .find(|&kind| 2 * count(kind) > self.0.len())
    }

    /// The median side of a proxy's box over `span` seconds, in a grid that moves at `velocity`. It is never zero.
    pub fn box_side(&self, velocity: V, span: f32) -> f32 {
        let side = median(self.0.iter().map(|proxy| {
            2.0 * proxy.ball.radius
                + (proxy.ball.velocity - velocity).taxicab() * span / V::AXES as f32
        }));
        let rounding =
            median(self.0.iter().map(|it| it.ball.position.taxicab())) * LEAST_SHARE_OF_DISTANCE;
        side.max(rounding).max(f32::MIN_POSITIVE)
    }
}

/// A box counts as at least this share of its distance from the origin, which keeps the steps' coordinates in range.
const LEAST_SHARE_OF_DISTANCE: f32 = 4e-5;

/// A kind of proxy that never pairs with its own kind, such as scenery, or shots that pass through each other.
#[derive(Clone, Copy)]
pub(super) enum Passive {
    Scenery,
    /// The proxies that are only on these layers, and that accept none of these layers.
    Layers(u32),
}

impl Passive {
    /// A passive kind that includes a proxy with this `filter`, if there is one.
    fn like(filter: Filter) -> Option<Self> {
        let kinds = [Self::Scenery, Self::Layers(!filter.filters)];
        kinds.into_iter().find(|kind| kind.includes(filter))
    }

    #[inline(always)]
    pub fn includes(self, filter: Filter) -> bool {
        match self {
            Self::Scenery => filter.craft == Filter::SCENERY,
            Self::Layers(layers) => (filter.filters & layers) | (filter.memberships & !layers) == 0,
        }
    }
}

/// Counts of the work that it takes to fill and search the grid.
#[derive(Clone, Copy, Default)]
pub(super) struct Work {
    pub proxies: usize,
    pub entries: usize,
    /// The vector tests within strips.
    pub tests: usize,
    /// The vector tests of outsiders.
    pub outsider_tests: usize,
}

impl Work {
    /// The total cost. Its unit is one vector test, of one proxy against a vector of others.
    pub fn cost(&self) -> f32 {
        ENTRY_COST * self.entries as f32 + self.tests as f32 + self.outsider_tests as f32
    }

    /// The factor by which the width of a strip should be multiplied to minimise the cost, if strips cut this many `axes`.
    ///
    /// With d such axes, a box of side b covers (1 + b/c)ᵈ strips of width c, and the tests for each entry are proportional to (b +
    /// c)ᵈ. The total cost is least where tests × (c − b) = the cost of the entries × b.
    pub fn better_width(&self, axes: usize) -> f32 {
        let per_proxy = self.entries as f32 / self.proxies.max(1) as f32;
        let box_share = libm::powf(per_proxy, 1.0 / axes as f32) - 1.0;
        let share = box_share.clamp(LEAST_BOX, 1.0 - LEAST_BOX);
        let balance = (ENTRY_COST * self.entries as f32 * share + 1.0)
            / (self.tests as f32 * (1.0 - share) + 1.0);
        let most = (box_share / LEAST_BOX).max(1.0);
        libm::powf(balance, 1.0 / (axes + 2) as f32).min(most)
    }
}

/// The width that the last search found best, and the side of the usual box in that search.
#[derive(Clone, Copy, Default)]
pub(super) struct BestWidth {
    pub width: f32,
    pub usual_box: f32,
}

impl BestWidth {
    /// The width to try first. It is the last best width, unless the usual box has since become much larger or smaller.
    pub fn first_for(self, usual_box: f32) -> f32 {
        let is_alike = (1.0 / FIRST_WIDTH..FIRST_WIDTH).contains(&(usual_box / self.usual_box));
        if is_alike {
            self.width.max(usual_box)
        } else {
            FIRST_WIDTH * usual_box
        }
    }
}
