//! Solid polygons, and convex hulls in 2D.
//!
//! A polygon is a set of closed rings, filled by the even-odd rule: a point is inside if a ray from it crosses the rings an odd
//! number of times. Under that rule every edge separates inside from outside, even where rings cross. The one exception is where
//! an even number of edges lie on one another, as they do along a cut that leads to a hole.

use bevy_math::{DVec2, DVec3, Vec3, Vec3Swizzles};

use super::aabb::Aabb;
use super::ray::{Ray, SweepLimits};
use super::tree::{Boxes, Tree};
use crate::support::sort::sort_by;

type Edge = [Vec3; 2];

#[derive(Debug)]
pub(super) struct Polygon {
    /// The corners of each ring, as the game gave them.
    pub rings: Vec<Vec<Vec3>>,
    /// The edges that separate inside from outside, followed by any spikes, which have no width.
    pub edges: Vec<Edge>,
    /// How many of the `edges` come before the spikes.
    surfaces: usize,
}

impl Polygon {
    /// A polygon that has no edges until it is [traced](Self::trace).
    pub fn new(rings: Vec<Vec<Vec3>>) -> Self {
        Self {
            rings,
            edges: Vec::new(),
            surfaces: 0,
        }
    }

    /// Finds its edges, and returns their tree.
    pub fn trace(&mut self) -> Tree {
        let tree_of =
            |edges: &[Edge]| Tree::new((0..).zip(edges.iter().map(|&ends| Aabb::of(ends))));
        let edges = self.rings.iter().flat_map(|ring| ring_edges(ring));
        let (surfaces, mut doubled) = cancel_overlaps(edges.collect());
        (self.surfaces, self.edges) = (surfaces.len(), surfaces);
        let tree = tree_of(&self.edges);
        // A doubled edge inside the solid is a cut, and is dropped. One outside the solid is a spike, and can be hit.
        doubled
            .retain(|&[from, to]| !self.encloses(&tree, from.as_dvec3().midpoint(to.as_dvec3())));
        if self.edges.is_empty() && doubled.is_empty() {
            doubled.extend(self.rings.iter().flatten().take(1).map(|&point| [point; 2]));
        }
        if doubled.is_empty() {
            return tree;
        }
        self.edges.append(&mut doubled);
        tree_of(&self.edges)
    }

    /// Whether a point is inside, by counting the crossings of a ray along +x. `edges` is the tree from [`trace`](Self::trace).
    pub fn encloses(&self, edges: &Tree, point: DVec3) -> bool {
        let (ray, mut is_inside) = (Ray::new(point, DVec3::X, 0.0, [0.0, f64::INFINITY]), false);
        let _: Result<(), ()> = edges.sweep(&ray, &SweepLimits::soonest(0.0), |index, _| {
            let line @ [from, to] = self.edges[index as usize].map(flat);
            let is_rising = to.y > point.y;
            is_inside ^= (index as usize) < self.surfaces
                && (from.y > point.y) != is_rising
                && (side(line, point.xy()) > 0.0) == is_rising;
            Ok(())
        });
        is_inside
    }

    /// Whether the polygon is a single convex ring.
    pub fn is_convex(&self) -> bool {
        let [ring] = &self.rings[..] else {
            return false;
        };
        let directions: Vec<_> = ring_edges(ring)
            .map(|[from, to]| flat(to) - flat(from))
            .collect();
        let corners = || directions.iter().zip(directions.iter().cycle().skip(1));
        // A spike doubles back on itself. NaN makes it fail both of the tests below.
        let turns = || {
            corners().map(|(one, next)| match one.perp_dot(*next) {
                0.0 if one.dot(*next) < 0.0 => f64::NAN,
                turn => turn,
            })
        };
        // A star also turns the same way at every corner, but it winds round more than once.
        let is_onward = |way: &DVec2| (way.x, way.y) > (0.0, 0.0);
        let reversals = corners().filter(|(one, next)| is_onward(one) != is_onward(next));
        (turns().all(|turn| turn >= 0.0) || turns().all(|turn| turn <= 0.0))
            && reversals.count() <= 2
    }
}

fn flat(point: Vec3) -> DVec2 {
    point.xy().as_dvec2()
}

/// Positive if `point` is to the left of a line.
fn side([from, to]: [DVec2; 2], point: DVec2) -> f64 {
    (to - from).perp_dot(point - from)
}

/// The edges of a ring, without any of zero length.
fn ring_edges(ring: &[Vec3]) -> impl Iterator<Item = Edge> {
    let edges = ring
        .iter()
        .zip(ring.iter().cycle().skip(1))
        .map(|(&from, &to)| [from, to]);
    edges.filter(|[from, to]| from != to)
}

/// Splits collinear edges where they overlap. Returns the stretches that are covered an odd number of times, and then those that
/// are covered an even number of times.
fn cancel_overlaps(edges: Vec<Edge>) -> (Vec<Edge>, Vec<Edge>) {
    // Edges are grouped by slope and intercept. Each of these is one division of numbers that are exact, or nearly so, in `f64`,
    // so collinear edges get the same bits.
    let line_of = |edge: &Edge| {
        let [from, to] = edge.map(flat);
        let line = match to.x - from.x {
            0.0 => [f64::INFINITY, from.x],
            run => [(to.y - from.y) / run, from.perp_dot(to) / run],
        };
        line.map(|number| (number + 0.0).to_bits())
    };
    let mut lines: Vec<_> = edges.iter().map(line_of).zip(0..).collect();
    lines.sort_unstable();
    let (mut edges, mut doubled): (Vec<_>, _) = (edges.into_iter().map(Some).collect(), Vec::new());
    for line in lines
        .chunk_by(|one, other| one.0 == other.0)
        .filter(|line| line.len() > 1)
    {
        let place = |point: Vec3| (point.x, point.y);
        let ends = line
            .iter()
            .filter_map(|&(_, index): &(_, usize)| edges[index])
            .flat_map(|[from, to]| {
                let step = if place(from) < place(to) { 1 } else { -1 };
                [(from, step), (to, -step)]
            });
        let mut ends: Vec<(Vec3, i32)> = ends.collect();
        sort_by(&mut ends, |one, other| {
            place(one.0)
                .partial_cmp(&place(other.0))
                .unwrap_or(core::cmp::Ordering::Equal)
        });
        let mut cover = 0;
        let stretches = ends.array_windows().filter_map(|&[(from, step), (to, _)]| {
            cover += step;
            (cover > 0 && from != to).then_some(([from, to], cover))
        });
        let stretches: Vec<_> = stretches.collect();
        if stretches.iter().any(|&(_, cover)| cover > 1) {
            line.iter().for_each(|&(_, index)| edges[index] = None);
            for (stretch, cover) in stretches {
                if cover % 2 == 1 {
                    edges.push(Some(stretch))
                } else {
                    doubled.push(stretch)
                }
            }
        }
    }
    (edges.into_iter().flatten().collect(), doubled)
}

/// The corners of the hull of some points, anticlockwise, by Andrew's monotone chain.
pub(super) fn hull(mut points: Vec<Vec3>) -> Vec<Vec3> {
    sort_by(&mut points, |one, other| {
        (one.x + 0.0)
            .total_cmp(&(other.x + 0.0))
            .then(one.y.total_cmp(&other.y))
    });
    points.dedup();
    let chain = |points: &mut dyn Iterator<Item = &Vec3>| {
        let mut chain = Vec::new();
        for &point in points {
            while matches!(chain[..], [.., from, to] if side([from, to].map(flat), flat(point)) <= 0.0)
            {
                chain.pop();
            }
            chain.push(point);
        }
        chain.pop();
        chain
    };
    match points.len() {
        ..=2 => points,
        _ => [chain(&mut points.iter()), chain(&mut points.iter().rev())].concat(),
    }
}
