//! The nearest point to a wanted velocity that is within the limits and outside every obstacle.
//!
//! That is the wanted velocity itself, or a point on an edge. So a *walker* starts from the nearest
//! point of each edge and goes outward both ways, stepping over whatever blocks it, and the walker that
//! is nearest always moves first (a best-first search). An obstacle joins in only once it has blocked a
//! walker, so most neighbours are never looked at, and edges are crossed only with those that block them.

use core::cmp::Reverse;
use std::collections::BinaryHeap;

use bevy_math::{DVec2, Vec2};
use bevy_platform::collections::HashMap;

use crate::geometry::{Edge, VelocityObstacle};

/// Points are set off from their edges by this share of their size, so that rounding them to `f32`
/// leaves them on the allowed side.
const NUDGE: f64 = 2.0 * f32::EPSILON as f64;
/// The tip of an obstacle is tried before the points that are this many nudges nearer. Many edges
/// cross there, each pair at a point of its own once they are nudged.
const TIP_HEAD_START: f64 = 64.0;
/// So many of the regions that blocked last are tried before the scene is asked.
const RECENT: usize = 24;

/// Velocities that are ruled out.
#[derive(Clone, Copy)]
pub(super) enum Region {
    /// Those further than the radius from the centre.
    Beyond(Vec2, f32),
    Obstacle(VelocityObstacle),
}

impl Region {
    fn blocks(&self, velocity: Vec2) -> bool {
        match *self {
            Self::Obstacle(ref obstacle) => obstacle.blocks(velocity),
            // By either precision, so that a velocity scaled to the limit in `f32` counts as within it.
            Self::Beyond(centre, radius) => {
                let exact = velocity.as_dvec2().distance(centre.as_dvec2());
                exact > radius.into()
                    && (velocity.distance(centre) > radius
                        || exact > f64::from(radius) * (1.0 + NUDGE))
            }
        }
    }

    fn edges(&self) -> Vec<Edge> {
        match *self {
            Self::Obstacle(obstacle) => obstacle.edges().collect(),
            Self::Beyond(centre, radius) => vec![Edge::disc(centre.as_dvec2(), radius.into())],
        }
    }
}

struct Known {
    region: Region,
    edges: Vec<Edge>,
    has_walkers: bool,
}

#[derive(Clone, Copy)]
struct Walker {
    edge: Edge,
    /// Whether it walks on the very edge, which is the only way through a gap of no width.
    is_exact: bool,
    /// How far it has gone from the nearest point, and which way. At zero it goes both ways.
    way: f64,
}

/// A velocity to try, and the walker that is there, if any is.
type Candidate = (Vec2, Option<Walker>);

pub(super) struct NearestFree {
    preferred: DVec2,
    slow: f64,
    /// The limits come first.
    known: Vec<Known>,
    limits: usize,
    by_numbers: HashMap<[u32; 9], usize>,
    /// Indices of `known`, latest first.
    recent: Vec<usize>,
    candidates: Vec<Candidate>,
    /// The bits of each distance, which sort as it does, with the index of its candidate.
    queue: BinaryHeap<Reverse<(u64, usize)>>,
    /// The walker at the velocity that is being tried.
    waiting: Option<Walker>,
    last_tip: DVec2,
}

impl NearestFree {
    /// The answer must be within each of `discs`. Speeds below `slow` are nudged as if they were that.
    pub fn new(preferred: Vec2, slow: f32, discs: [(Vec2, f32); 2]) -> Self {
        let bounded = discs.into_iter().filter(|(_, radius)| radius.is_finite());
        let known: Vec<_> = bounded
            .map(|(centre, radius)| Known::new(Region::Beyond(centre, radius)))
            .collect();
        Self {
            preferred: preferred.as_dvec2(),
            slow: slow.into(),
            limits: known.len(),
            known,
            by_numbers: HashMap::default(),
            recent: Vec::new(),
            candidates: vec![(preferred, None)],
            queue: BinaryHeap::from([Reverse((0, 0))]),
            waiting: None,
            last_tip: DVec2::NAN,
        }
    }

    /// The nearest velocity that nothing recent blocks. `None` if there is none, or no work is left.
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

    /// Takes note of what blocks the velocity that was to be tried. Equal `numbers` mean the same region.
    pub fn blocked_by(&mut self, numbers: [u32; 9], region: Region) {
        let index = *self.by_numbers.entry(numbers).or_insert(self.known.len());
        if index == self.known.len() {
            self.known.push(Known::new(region));
        }
        self.step_over(index);
    }

    /// Sends the waiting walker on to where it next crosses an edge of a region.
    fn step_over(&mut self, region: usize) {
        if region >= self.limits {
            self.recent.retain(|&other| other != region);
            self.recent.insert(0, region);
            self.recent.truncate(RECENT);
        }
        if !core::mem::replace(&mut self.known[region].has_walkers, true) {
            self.start_walkers(region);
        }
        let Some(walker) = self.waiting.take() else {
            return;
        };
        let start = walker.edge.nearest_to(self.preferred);
        // The nearest crossing on each side: before the start, and after it.
        let mut next: [Option<(f64, DVec2)>; 2] = [None; 2];
        for &other in &self.known[region].edges {
            let scale = walker.edge.scale().max(other.scale());
            for (which, rough) in walker.edge.crossings(other).into_iter().enumerate() {
                // Edges that only touch may cross once they are nudged.
                let by = self.nudge(if rough.is_finite() { rough } else { start }, scale);
                let point = walker.nudged(by).crossings(other.nudged(by))[which];
                let way = walker.edge.way_from(start, point);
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

    fn start_walkers(&mut self, region: usize) {
        let mut has_exact = false;
        if let Region::Obstacle(obstacle) = self.known[region].region {
            has_exact = obstacle.is_open() && obstacle.is_half_plane();
            // Matching its velocity is safe even when the way to get there is too narrow for `f32`.
            let tip = obstacle.tip();
            if core::mem::replace(&mut self.last_tip, tip) != tip {
                let head_start = TIP_HEAD_START * self.nudge(tip, 0.0);
                self.offer(tip, head_start, None);
            }
        }
        for index in 0..self.known[region].edges.len() {
            let edge = self.known[region].edges[index];
            let by = self.nudge(edge.nearest_to(self.preferred), edge.scale());
            for is_exact in [false].into_iter().chain(has_exact.then_some(true)) {
                let walker = Walker {
                    edge,
                    is_exact,
                    way: 0.0,
                };
                self.offer(
                    walker.nudged(by).nearest_to(self.preferred),
                    0.0,
                    Some(walker),
                );
            }
            // What a limit leaves beyond an edge may be thinner than a nudge.
            for limit in (0..self.limits).filter(|&limit| limit != region) {
                self.offer(self.known[limit].edges[0].deepest_within(edge), 0.0, None);
            }
        }
    }

    /// How far to set a point off from edges that are placed by numbers of size `scale`.
    fn nudge(&self, point: DVec2, scale: f64) -> f64 {
        (point.length() + self.slow) * NUDGE
            + (scale + self.preferred.length()) * 16.0 * f64::EPSILON
    }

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

impl Known {
    fn new(region: Region) -> Self {
        Self {
            edges: region.edges(),
            region,
            has_walkers: false,
        }
    }
}

impl Walker {
    fn nudged(self, by: f64) -> Edge {
        if self.is_exact {
            self.edge
        } else {
            self.edge.nudged(by)
        }
    }
}
