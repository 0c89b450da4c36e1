//! Chooses the cells from a sample of the proxies, and from what the last ones cost. It affects speed alone.

use crate::geometry::PredictionVector;
use crate::index::filter::Filter;
use crate::index::proxy::Proxy;
use crate::support::sampling::{median, stride};

/// Sorting an entry and fetching its proxy cost about this many vector tests of one proxy.
const ENTRY_COST: f32 = 4.0;
/// Making one costs this many, even if it is passive and is then dropped.
const CELL_COST: f32 = 1.0;
/// Cells are shrunk no further for boxes that are as small as this share of them.
const LEAST_BOX: f32 = 0.05;
/// The first cells are this many boxes wide.
const FIRST_SIDE: f32 = 4.0;
/// The span is that of this share of the proxies. The rest are outsiders, if they are few.
const USUAL_SHARE: f32 = 0.9;

/// The scales of a scene.
pub(super) struct Sample<V: PredictionVector>(Vec<Proxy<V>>);

impl<V: PredictionVector> Sample<V> {
    pub fn new(proxies: &[Proxy<V>]) -> Self {
        let sample = proxies.iter().step_by(stride(proxies.len()));
        Self(
            sample
                .filter(|proxy| proxy.filter.is_active())
                .copied()
                .collect(),
        )
    }

    pub fn common_velocity(&self) -> V {
        let mut velocity = V::default();
        for axis in 0..V::AXES {
            velocity[axis] = median(self.0.iter().map(|proxy| proxy.ball.velocity[axis]));
        }
        velocity
    }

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

    /// What most proxies are, if no two of those pair.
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

    /// The side of a usual box, or if they are all points how far apart those are.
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

/// A box is taken to be at least this share of its distance from the origin, so that its cell has a number.
const LEAST_SHARE_OF_DISTANCE: f32 = 1e-5;

/// Proxies of which no two pair, such as scenery, or shots that pass through each other.
#[derive(Clone, Copy)]
pub(super) enum Passive {
    Scenery,
    /// Those that see none of these layers, and are on no other.
    Layers(u32),
}

impl Passive {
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

/// What a search of some cells takes.
#[derive(Clone, Copy, Default)]
pub(super) struct Work {
    pub proxies: usize,
    /// Counted once for each proxy that covers them.
    pub cells: usize,
    /// Those of them that were entered.
    pub entries: usize,
    pub tests: usize,
    /// The tests of outsiders.
    pub other_tests: usize,
}

impl Work {
    /// In vector tests of one proxy.
    pub fn cost(&self) -> f32 {
        CELL_COST * self.cells as f32
            + ENTRY_COST * self.entries as f32
            + self.tests as f32
            + self.other_tests as f32
    }

    /// What the side of a cell should be multiplied by.
    ///
    /// Boxes of side b in cells of side c cover (1 + b/c)ᵈ each, and the tests for each entry go as (b + c)ᵈ. The sum
    /// is least where tests × (c − b) = entries' cost × b.
    pub fn better_side(&self, axes: usize) -> f32 {
        let per_proxy = self.cells as f32 / self.proxies.max(1) as f32;
        let box_share =
            (libm::powf(per_proxy, 1.0 / axes as f32) - 1.0).clamp(LEAST_BOX, 1.0 - LEAST_BOX);
        let (entries, kept) = (
            ENTRY_COST * self.entries as f32,
            self.entries as f32 / self.cells.max(1) as f32,
        );
        // While most passive entries are dropped, those that are kept go by the crowding, as tests do.
        let (crowding, cutting) = (
            self.tests as f32 + entries * (1.0 - kept),
            CELL_COST * self.cells as f32 + entries * kept,
        );
        let balance = (cutting * box_share + 1.0) / (crowding * (1.0 - box_share) + 1.0);
        libm::powf(balance, 1.0 / (axes + 2) as f32)
    }
}

/// The side of a cell that the last search found best, and that of its usual box.
#[derive(Clone, Copy, Default)]
pub(super) struct BestSide {
    pub cell: f32,
    pub usual_box: f32,
}

impl BestSide {
    /// The side to try first for boxes of this one.
    pub fn first_for(self, usual_box: f32) -> f32 {
        let is_alike = (1.0 / FIRST_SIDE..FIRST_SIDE).contains(&(usual_box / self.usual_box));
        if is_alike {
            self.cell.max(usual_box)
        } else {
            FIRST_SIDE * usual_box
        }
    }
}
