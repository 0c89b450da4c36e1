//! The constrained Delaunay triangulation of the space between some barriers.

use bevy_math::{DVec2, DVec3};
use smallvec::SmallVec;
use spade::handles::{FixedFaceHandle, FixedVertexHandle, InnerTag};
use spade::{
    ConstrainedDelaunayTriangulation, FloatTriangulation, Point2, PositionInTriangulation,
    Triangulation,
};

use super::plane::Square;
use crate::shape::{Aabb, Boxes, Tree};

/// Coordinates are rounded to this many parts of a unit, so that corners which nearly coincide become one.
const GRID: f64 = 4096.0;
/// Two cuts of a segment that are nearer than this many units count as one. That widens no gap by more than 1% of a unit.
const NEAREST_CUTS: f64 = 0.2;
/// A gap of this many units is wide enough for every craft that uses the map.
const WIDE_ENOUGH: f64 = 4.2;
/// The triangle beside a barrier is sought this many units from it.
const BESIDE: f64 = 0.01;

/// A segment that a craft cannot cross on one map.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Barrier {
    pub ends: [DVec2; 2],
    /// On the ground, a map shows one storey. If the ground on the left goes on into another storey, this is that storey's level.
    pub leads_to: Option<f64>,
}

/// The barriers in some square.
pub(crate) struct Barriers {
    pub all: Vec<Barrier>,
    /// The storeys of all the levels between these two have the same barriers.
    pub levels: [f64; 2],
}

impl Default for Barriers {
    fn default() -> Self {
        Self {
            all: Vec::new(),
            levels: [f64::NEG_INFINITY, f64::INFINITY],
        }
    }
}

impl Barriers {
    /// Notes that they hold only between two `levels`.
    pub fn narrow(&mut self, levels: [f64; 2]) {
        self.levels = [self.levels[0].max(levels[0]), self.levels[1].min(levels[1])];
    }
}

pub(super) type Face = FixedFaceHandle<InnerTag>;

/// A triangulation in which every barrier is a constraint, or is too short for a craft to pass. Its lengths are in *units*, and its
/// positions count from the centre of its window. The crafts that use it have radii of one to two units.
pub(super) struct Map {
    pub window: Square,
    pub unit: f64,
    pub triangles: ConstrainedDelaunayTriangulation<Point2<f64>>,
    /// The index of each triangle that leads to another storey, with that storey's level. They are sorted.
    stairs: Vec<(usize, f64)>,
}

pub(super) fn point_of(position: Point2<f64>) -> DVec2 {
    DVec2::new(position.x, position.y)
}

fn snapped(point: DVec2) -> DVec2 {
    // Adding zero turns -0.0 into 0.0.
    (point * GRID).round() / GRID + 0.0
}

impl Map {
    /// The map of the `barriers` in a `window`.
    pub fn new(window: Square, unit: f64, barriers: &[Barrier]) -> Self {
        let mut map = Self {
            window,
            unit,
            triangles: ConstrainedDelaunayTriangulation::new(),
            stairs: Vec::new(),
        };
        let clipped = barriers
            .iter()
            .filter_map(|barrier| window.clip(barrier.ends));
        let segments: Vec<_> = clipped.map(|ends| ends.map(|end| map.local(end))).collect();
        for corner in window.corners() {
            map.insert(map.local(corner));
        }
        let mut sides = Vec::new();
        for chain in cut_at_gaps(&segments) {
            let corners: SmallVec<[_; 4]> = chain
                .into_iter()
                .filter_map(|point| map.insert(point))
                .collect();
            sides.extend(corners.array_windows().copied());
        }
        while let Some([from, to]) = sides.pop() {
            let [a, b] = [from, to].map(|corner| point_of(map.triangles.vertex(corner).position()));
            // Rounding may leave two sides that cross. One is then halved, until the part that crosses is too short to pass.
            if from != to
                && map.triangles.try_add_constraint(from, to).is_empty()
                && a.distance(b) > 1.0
            {
                let middle = map.insert(a.midpoint(b));
                sides.extend(
                    middle
                        .into_iter()
                        .flat_map(|middle| [[from, middle], [middle, to]]),
                );
            }
        }
        let stairs = barriers.iter().filter_map(
            |&Barrier {
                 ends: [from, to],
                 leads_to,
             }| {
                let level = leads_to?;
                Some((
                    map.locate(
                        from.midpoint(to) + (to - from).try_normalize()?.perp() * (BESIDE * unit),
                    )?
                    .index(),
                    level,
                ))
            },
        );
        map.stairs = stairs.collect();
        map.stairs
            .sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        map.stairs.dedup();
        map
    }

    pub fn local(&self, point: DVec2) -> DVec2 {
        (point - self.window.centre) / self.unit
    }

    pub fn world(&self, point: Point2<f64>) -> DVec2 {
        point_of(point) * self.unit + self.window.centre
    }

    fn insert(&mut self, point: DVec2) -> Option<FixedVertexHandle> {
        let point = snapped(point);
        self.triangles.insert(Point2::new(point.x, point.y)).ok()
    }

    /// The triangle that holds a `point` of the plane.
    pub fn locate(&self, point: DVec2) -> Option<Face> {
        // The search always starts from the same corner, so that a point on an edge always gets the same triangle.
        let (triangles, first, point) = (
            &self.triangles,
            self.triangles.fixed_vertices().next()?,
            snapped(self.local(point)),
        );
        let edge = match triangles.locate_with_hint(Point2::new(point.x, point.y), first) {
            PositionInTriangulation::OnFace(face) => return Some(face),
            PositionInTriangulation::OnEdge(edge) => triangles.directed_edge(edge),
            PositionInTriangulation::OnVertex(corner) => triangles.vertex(corner).out_edge()?,
            _ => return None,
        };
        edge.face().as_inner().map(|face| face.fix())
    }

    /// Whether a disc round a `point` of the plane touches no barrier.
    pub fn is_clear(&self, point: DVec2, radius: f64) -> bool {
        let (centre, radius) = (snapped(self.local(point)), radius / self.unit);
        let mut edges = self
            .triangles
            .get_edges_in_circle(Point2::new(centre.x, centre.y), radius * radius);
        !edges.any(|edge| edge.is_constraint_edge())
    }

    /// The levels of the storeys that a `face` leads to.
    pub fn stairs_from(&self, face: Face) -> impl Iterator<Item = f64> {
        let rest = &self.stairs[self.stairs.partition_point(|stair| stair.0 < face.index())..];
        rest.iter()
            .take_while(move |stair| stair.0 == face.index())
            .map(|stair| stair.1)
    }
}

/// Cuts the `segments` where they cross, and opposite each corner that is near them. Every narrow gap is then between two corners,
/// and so becomes an edge of the triangulation. Returns each segment as a chain of points.
fn cut_at_gaps(segments: &[[DVec2; 2]]) -> impl Iterator<Item = SmallVec<[DVec2; 4]>> {
    let aabb =
        |ends: [DVec2; 2], pad: f64| Aabb::around(ends.map(|end| DVec3::from((end, 0.0))), pad);
    let tree = Tree::new((0..).zip(segments.iter().map(|&ends| aabb(ends, 0.0))));
    segments.iter().map(move |&ends @ [from, to]| {
        let (way, length, around) = (
            (to - from).normalize_or_zero(),
            from.distance(to),
            aabb(ends, WIDE_ENOUGH),
        );
        let mut cuts = SmallVec::<[f64; 8]>::new();
        let look_at = |other: u32| {
            let [a, b] = segments[other as usize]
                .map(|end| DVec2::new((end - from).dot(way), way.perp_dot(end - from)));
            cuts.extend(
                [a, b]
                    .into_iter()
                    .filter(|end| end.y.abs() < WIDE_ENOUGH)
                    .map(|end| end.x),
            );
            cuts.extend((a.y * b.y < 0.0).then(|| a.x + (b.x - a.x) * (a.y / (a.y - b.y))));
            Ok::<_, ()>(())
        };
        if length > 2.0 * NEAREST_CUTS {
            _ = tree.select(|own| own.overlaps(around), look_at);
        }
        cuts.sort_unstable_by(f64::total_cmp);
        let (mut chain, mut last) = (SmallVec::from_slice(&[from]), 0.0);
        for cut in cuts {
            if cut > last + NEAREST_CUTS && cut < length - NEAREST_CUTS {
                chain.push(from + way * cut);
                last = cut;
            }
        }
        chain.push(to);
        chain
    })
}
