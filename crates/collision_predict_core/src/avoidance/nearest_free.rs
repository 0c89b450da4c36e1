//! Finds the velocity nearest to a preferred one that is within the limits and outside every obstacle, in 2D.
//!
//! The answer is the preferred velocity itself, or a point on an edge of an obstacle or a limit. So a *walker* starts from the
//! nearest point of each edge and goes outward both ways, stepping over whatever blocks it. The walker that is nearest to the
//! preferred velocity always moves first (a best-first search). An obstacle is added only once it has blocked a walker, so most
//! neighbours are never looked at, and an edge is intersected only with the obstacles that block its walkers.

use core::{cmp::Reverse, ops::Range};
use std::collections::BinaryHeap;

use bevy_math::{DVec2, Vec2};
use bevy_platform::collections::HashMap;

use crate::geometry::{Edge, VelocityObstacle};

/// A point is moved off its edge by this share of its size, so that it is still on the allowed side after rounding to `f32`.
const NUDGE: f64 = 2.0 * f32::EPSILON as f64;
/// The tip of an obstacle is tried before points that are up to this many nudges nearer. Many edges cross at a tip, and after
/// nudging each pair of them would cross at a different point.
const TIP_HEAD_START: f64 = 64.0;
/// An allowed region that is thinner than this many nudges may have no room for a walker, so its deepest point is tried too.
const SLIVER: f64 = 1e5;
/// A velocity is tested against this many of the regions that blocked most recently, before the caller searches the scene.
const RECENT: usize = 8;

/// Velocities that are ruled out.
#[derive(Clone, Copy)]
enum Region {
    /// The velocities outside a limit, which is a disc with this centre and radius.
    Beyond(Vec2, f32),
    Obstacle(VelocityObstacle),
}

impl Region {
    #[inline]
    fn blocks(&self, velocity: Vec2) -> bool {
        match *self {
            Self::Obstacle(ref obstacle) => obstacle.blocks(velocity),
            // It must be outside in both precisions, so that a velocity scaled to the limit in `f32` counts as within it.
            Self::Beyond(centre, radius) => {
                let exact = velocity.as_dvec2().distance(centre.as_dvec2());
                exact > radius.into()
                    && (velocity.distance(centre) > radius
                        || exact > f64::from(radius) * (1.0 + NUDGE))
            }
        }
    }
}

/// A region that the search has met, with its edges.
struct Known {
    region: Region,
    /// Indices of [`NearestFree::edges`].
    edges: Range<usize>,
}

/// A point that moves along one edge, away from the preferred velocity.
#[derive(Clone, Copy)]
struct Walker {
    edge: usize,
    /// Whether it walks exactly on the edge, with no nudge. That is the only way through a gap of no width.
    is_exact: bool,
    /// How far it has gone from the edge's nearest point, with a sign for the direction. At zero it goes both ways.
    way: f64,
}

/// A velocity to try, and the walker that stands there, if any.
type Candidate = (Vec2, Option<Walker>);

/// The search. The caller takes each velocity from [`Self::next_to_try`], and reports what blocks it to [`Self::blocked_by`].
pub(super) struct NearestFree {
    preferred: DVec2,
    speed: f64,
    slow: f64,
    /// The regions met so far. The first `limits` of them are the limits.
    known: Vec<Known>,
    limits: usize,
    /// For each limit: whether its walkers have yet to start.
    is_untouched: [bool; 2],
    /// The edges of all known regions, each with its [`Edge::scale`].
    edges: Vec<(Edge, f64)>,
    /// The index in `known` of each obstacle, so that none is added twice.
    by_numbers: HashMap<[u32; 10], usize>,
    /// The indices in `known` of the obstacles that blocked most recently, latest first.
    recent: Vec<usize>,
    candidates: Vec<Candidate>,
    /// Each candidate's distance and index. The distance is stored as its bits, which sort in the same order.
    queue: BinaryHeap<Reverse<(u64, usize)>>,
    /// The walker at the velocity that is being tried.
    waiting: Option<Walker>,
    last_tip: DVec2,
}

impl NearestFree {
    /// The answer must be within each of the `discs`, given as a centre and a radius. `slow` sets the least size of a nudge.
    pub fn new(preferred: Vec2, slow: f32, discs: [(Vec2, f32); 2]) -> Self {
        let mut search = Self {
            preferred: preferred.as_dvec2(),
            speed: preferred.as_dvec2().length(),
            slow: slow.into(),
            known: Vec::new(),
            limits: 0,
            is_untouched: [true; 2],
            edges: Vec::new(),
            by_numbers: HashMap::default(),
            recent: Vec::new(),
            candidates: vec![(preferred, None)],
            queue: BinaryHeap::from([Reverse((0, 0))]),
            waiting: None,
            last_tip: DVec2::NAN,
        };
        for (centre, radius) in discs.into_iter().filter(|(_, radius)| radius.is_finite()) {
            let edge = Edge::disc(centre.as_dvec2(), radius.into());
            search.add(Region::Beyond(centre, radius), [edge]);
            search.limits += 1;
        }
        search
    }

    fn add(&mut self, region: Region, edges: impl IntoIterator<Item = Edge>) {
        let first = self.edges.len();
        self.edges
            .extend(edges.into_iter().map(|edge| (edge, edge.scale())));
        let edges = first..self.edges.len();
        self.known.push(Known { region, edges });
    }

    /// The nearest velocity that no limit and no recent obstacle blocks. `None` if there is none, or no work is left.
    pub fn next_to_try(&mut self, work_left: &mut usize) -> Option<Vec2> {
        while *work_left > 0 {
            let Reverse((_, index)) = self.queue.pop()?;
            *work_left = work_left.saturating_sub(1 + self.recent.len());
            let (velocity, walker) = self.candidates[index];
            self.waiting = walker;
            let mut regions = (0..self.limits).chain(self.recent.iter().copied());
            match regions.find(|&region| self.known[region].region.blocks(velocity)) {
                Some(region) => self.step_over(region),
                None => return Some(velocity),
            }
        }
        None
    }

    /// Records the `obstacle` that blocks the latest velocity from [`Self::next_to_try`].
    pub fn blocked_by(&mut self, obstacle: VelocityObstacle) {
        let index = *self
            .by_numbers
            .entry(obstacle.fingerprint())
            .or_insert(self.known.len());
        if index == self.known.len() {
            self.add(Region::Obstacle(obstacle), obstacle.edges());
            self.start_walkers(index);
        }
        self.step_over(index);
    }

    /// Sends the waiting walker on to where its edge next crosses an edge of the `region` that blocked it.
    fn step_over(&mut self, region: usize) {
        if region < self.limits {
            if core::mem::take(&mut self.is_untouched[region]) {
                self.start_walkers(region);
            }
        } else if let Some(place) = self.recent.iter().position(|&other| other == region) {
            self.recent[..=place].rotate_right(1);
        } else {
            self.recent.truncate(RECENT - 1);
            self.recent.insert(0, region);
        }
        let Some(walker) = self.waiting.take() else {
            return;
        };
        let (edge, own_scale) = self.edges[walker.edge];
        let start = edge.nearest_to(self.preferred);
        // The nearest crossing on each side: before the start, and after it.
        let mut next: [Option<(f64, DVec2)>; 2] = [None; 2];
        for &(other, scale) in &self.edges[self.known[region].edges.clone()] {
            let crossings = edge.crossings(other).into_iter().enumerate();
            for (which, rough) in crossings.take(edge.most_crossings(other)) {
                // Edges that only touch may cross once they are nudged.
                let near = if rough.is_finite() { rough } else { start };
                let by = self.nudge(near, scale.max(own_scale));
                let point = walker.nudge(edge, by).crossings(other.nudged(by))[which];
                let way = edge.way_from(start, point);
                let side = &mut next[usize::from(way > 0.0)];
                let is_onward = way.abs() > walker.way.abs() && way * walker.way >= 0.0;
                if point.is_finite()
                    && is_onward
                    && side.is_none_or(|(best, _)| way.abs() < best.abs())
                {
                    *side = Some((way, point));
                }
            }
        }
        for (way, point) in next.into_iter().flatten() {
            self.offer(point, 0.0, Some(Walker { way, ..walker }));
        }
    }

    /// Starts a walker on each edge of a `region`.
    fn start_walkers(&mut self, region: usize) {
        let mut has_exact = false;
        if let Region::Obstacle(obstacle) = self.known[region].region {
            has_exact = obstacle.is_open() && obstacle.is_half_plane();
            // The tip is the other body's velocity. It is safe even when the allowed wedge there is too narrow for `f32`.
            let tip = obstacle.tip();
            if core::mem::replace(&mut self.last_tip, tip) != tip {
                let head_start = TIP_HEAD_START * self.nudge(tip, 0.0);
                self.offer(tip, head_start, None);
            }
        }
        for index in self.known[region].edges.clone() {
            let (edge, scale) = self.edges[index];
            let by = self.nudge(edge.nearest_to(self.preferred), scale);
            for is_exact in [false].into_iter().chain(has_exact.then_some(true)) {
                let walker = Walker {
                    edge: index,
                    is_exact,
                    way: 0.0,
                };
                self.offer(
                    walker.nudge(edge, by).nearest_to(self.preferred),
                    0.0,
                    Some(walker),
                );
            }
            // The allowed region between a limit and an edge may be thinner than a nudge.
            for limit in (0..self.limits).filter(|&limit| limit != region) {
                let deepest = self.edges[limit].0.deepest_within(edge);
                if deepest.distance_squared(edge.nearest_to(deepest)) <= SLIVER * SLIVER * by * by {
                    self.offer(deepest, 0.0, None);
                }
            }
        }
    }

    /// How far to move a `point` off edges whose numbers are of the size `scale`.
    fn nudge(&self, point: DVec2, scale: f64) -> f64 {
        (point.length() + self.slow) * NUDGE + (scale + self.speed) * 16.0 * f64::EPSILON
    }

    /// Queues a candidate, as if it were nearer by `head_start`.
    fn offer(&mut self, point: DVec2, head_start: f64, walker: Option<Walker>) {
        let velocity = point.as_vec2();
        if velocity.is_finite() {
            let distance = (velocity.as_dvec2().distance(self.preferred) - head_start).max(0.0);
            self.queue
                .push(Reverse((distance.to_bits(), self.candidates.len())));
            self.candidates.push((velocity, walker));
        }
    }
}

impl Walker {
    fn nudge(self, edge: Edge, by: f64) -> Edge {
        if self.is_exact { edge } else { edge.nudged(by) }
    }
}
