//! A shape in its own space: its data, which is validated once, and the tree of its pieces.

use std::sync::Arc;

use bevy_math::{DAffine3, DMat3, DVec3, IVec2, Vec3};

use super::aabb::Aabb;
use super::chunks::{Chunks, Content};
use super::piece::{Core, Piece};
use super::polygon::{self, Polygon};
use super::polytope::hull;
use super::ray::{Ray, SweepLimits, inverse};
use super::tiles::{FURTHEST_CELL, Tiles};
use super::tree::{Boxes, Tree};
use crate::geometry::is_length;

/// How deep compounds may nest. Each level takes a stack frame in a search, and may double the number of pieces.
const MOST_NESTING: usize = 16;
/// Nesting can repeat a part any number of times at no cost in memory, but a test may have to visit every copy. Visiting this
/// many takes some tens of milliseconds.
const MOST_NESTED_PARTS: usize = 250_000;
/// The limit on the pieces of a compound, whose parts can share one mesh. It is more than the triangles of a large level.
const MOST_PIECES: usize = 16_000_000;
/// In 3D, a hull of more points than a box has drops its interior points.
const FEW_POINTS: usize = 8;

/// A shape in its own space, in either dimension. Clones share their geometry.
#[derive(Clone, Debug)]
pub struct Shape {
    pub(super) geometry: Arc<Geometry>,
    /// The radius by which the shape is rounded.
    pub radius: f32,
}

/// The description that a shape is built from.
#[derive(Debug)]
pub(super) enum Data {
    /// The points of a hull. In 2D, building the shape reduces them to the hull's corners, in anticlockwise order.
    Convex(Vec<Vec3>),
    /// The outward normal.
    HalfSpace(Vec3),
    Polyline(Vec<Vec3>),
    Polygon(Polygon),
    Mesh(Vec<Vec3>, Vec<[u32; 3]>),
    Tiles(Tiles),
    Compound(Vec<Part>),
}

/// One shape within a compound.
#[derive(Debug)]
pub(super) struct Part {
    pub pose: DAffine3,
    pub shape: Shape,
}

/// A shape's data, with everything that is worked out from it.
#[derive(Debug)]
pub(super) struct Geometry {
    pub data: Data,
    /// What is wrong with the data. If this is set, the fields below mean nothing.
    pub fault: Option<Box<str>>,
    /// The boxes of its edges, triangles or parts. A tile map has its own trees.
    pub tree: Tree,
    /// The box around the cores of its pieces.
    pub bounds: Aabb,
    /// The centre of a ball around those cores.
    pub centre: DVec3,
    /// The radius of that ball. It is infinite if the shape has a half-space.
    pub ball_radius: f64,
    /// The largest rounding of any part of a compound, summed over the levels of nesting.
    pub inner_radius: f64,
    pub pieces: usize,
    /// Whether it is a hull with an interior.
    is_solid: bool,
    /// Whether any of its pieces are the outline of a solid.
    pub has_outline: bool,
    /// How many levels of compounds it has.
    depth: usize,
    /// The number of parts in the compounds nested within it. A compound that is repeated is counted each time.
    nested_parts: usize,
}

impl Shape {
    pub(super) fn new(data: Data, axes: usize) -> Self {
        Self::with_fault(data.fault(), data, axes)
    }

    /// A box of this full `size`, centred on the origin.
    pub fn cuboid(size: Vec3, axes: usize) -> Self {
        if size.min_element() < 0.0 {
            let fault = format!("a box with a negative size, {:?}", &size.to_array()[..axes]);
            return Self::with_fault(Some(fault), Data::Convex(Vec::new()), axes);
        }
        let corners = (0..1 << axes).map(|corner: u8| {
            let is_low = |axis: u8| corner >> axis & 1 == 1;
            size * Vec3::from([0, 1, 2].map(|axis| if is_low(axis) { -0.5 } else { 0.5 }))
        });
        Self::new(Data::Convex(corners.collect()), axes)
    }

    fn with_fault(fault: Option<String>, data: Data, axes: usize) -> Self {
        let mut geometry = Geometry {
            fault: fault.map(Into::into),
            data,
            tree: Tree::default(),
            bounds: Aabb::EMPTY,
            centre: DVec3::ZERO,
            ball_radius: 0.0,
            inner_radius: 0.0,
            pieces: 0,
            is_solid: false,
            has_outline: false,
            depth: 0,
            nested_parts: 0,
        };
        if geometry.fault.is_none() {
            geometry.build(axes);
        }
        Self {
            geometry: Arc::new(geometry),
            radius: 0.0,
        }
    }

    /// Whether it is a clone of `other`, or is built from the same data. A bridge builds its shapes again after a rollback. It builds no
    /// polygons or tile maps, so those are alike only if they are clones.
    pub(super) fn is_alike(&self, other: &Self) -> bool {
        let are_alike = |(ours, theirs): (&Part, &Part)| {
            ours.pose == theirs.pose && ours.shape.is_alike(&theirs.shape)
        };
        self.radius == other.radius
            && (Arc::ptr_eq(&self.geometry, &other.geometry)
                || match (&self.geometry.data, &other.geometry.data) {
                    (Data::Convex(ours), Data::Convex(theirs))
                    | (Data::Polyline(ours), Data::Polyline(theirs)) => ours == theirs,
                    (Data::HalfSpace(ours), Data::HalfSpace(theirs)) => ours == theirs,
                    (Data::Mesh(points, faces), Data::Mesh(their_points, their_faces)) => {
                        points == their_points && faces == their_faces
                    }
                    (Data::Compound(ours), Data::Compound(theirs)) => {
                        ours.len() == theirs.len() && ours.iter().zip(theirs).all(are_alike)
                    }
                    _ => false,
                })
    }

    /// Widens it by `radius` all round, on top of any rounding that it has.
    #[must_use]
    pub fn rounded(mut self, radius: f32) -> Self {
        // An invalid radius is kept as it is, so that `fault` reports it. A sum could hide a negative one.
        self.radius = match (is_length(self.radius), is_length(radius)) {
            (true, true) => self.radius + radius,
            (true, false) => radius,
            (false, _) => self.radius,
        };
        self
    }

    /// What is wrong with the shape, worded to complete the sentence "its shape is ...".
    #[inline]
    pub fn fault(&self) -> Option<String> {
        match &self.geometry.fault {
            Some(fault) => Some(fault.to_string()),
            None => (!is_length(self.radius)).then(|| format!("rounded by {}", self.radius)),
        }
    }

    /// Whether the shape's bounding ball is centred on the shape's origin.
    pub fn is_centred(&self) -> bool {
        self.geometry.centre == DVec3::ZERO
    }

    /// A cheap key that is equal only for clones with the same rounding. It is unique only while the shape is alive.
    #[inline(always)]
    pub(crate) fn identity(&self) -> (usize, f32) {
        (Arc::as_ptr(&self.geometry).addr(), self.radius)
    }
}

impl Data {
    fn fault(&self) -> Option<String> {
        let bad_point = |points: &[Vec3]| match points.iter().position(|point| !point.is_finite()) {
            Some(index) => Some(format!("one whose point {index} is NaN or infinite")),
            None => points.is_empty().then(|| "empty".to_owned()),
        };
        match self {
            Self::Convex(points) | Self::Polyline(points) => bad_point(points),
            Self::Polygon(polygon) => bad_point(&polygon.rings.concat()),
            Self::HalfSpace(normal) => (!normal.is_finite() || *normal == Vec3::ZERO)
                .then(|| "one whose normal is zero, NaN or infinite".to_owned()),
            Self::Mesh(_, triangles) if triangles.is_empty() => Some("empty".to_owned()),
            Self::Mesh(vertices, triangles) => {
                let count = vertices.len();
                match triangles
                    .as_flattened()
                    .iter()
                    .position(|&index| index as usize >= count)
                {
                    Some(place) => Some(match triangles.as_flattened()[place] {
                        u32::MAX => format!("a mesh whose triangle {} lacks an index", place / 3),
                        index => format!(
                            "a mesh of {count} vertices whose triangle {} has the index {index}",
                            place / 3
                        ),
                    }),
                    None => bad_point(vertices),
                }
            }
            Self::Tiles(tiles) if tiles.chunks.is_none() => Some("empty".to_owned()),
            Self::Tiles(tiles) if !tiles.is_in_range() => {
                Some(format!("one with a cell beyond ±{FURTHEST_CELL}"))
            }
            Self::Tiles(Tiles { cell_size, .. }) => (!(cell_size.is_finite()
                && cell_size.min_element() > 0.0))
                .then(|| format!("one whose cell size is {cell_size}")),
            Self::Compound(parts) if parts.is_empty() => Some("empty".to_owned()),
            Self::Compound(parts) if nested_parts(parts) > MOST_NESTED_PARTS => Some(format!(
                "one whose nested compounds have more than {MOST_NESTED_PARTS} parts in all"
            )),
            Self::Compound(parts) if pieces(parts) > MOST_PIECES => {
                Some(format!("a compound of more than {MOST_PIECES} pieces"))
            }
            Self::Compound(parts) => {
                parts
                    .iter()
                    .enumerate()
                    .find_map(|(index, Part { pose, shape })| {
                        let fault = match shape.fault() {
                            _ if shape.geometry.depth >= MOST_NESTING => {
                                return Some(format!(
                                    "one whose compounds nest more than {MOST_NESTING} deep"
                                ));
                            }
                            None if !pose.is_finite() => {
                                "placed by a value that is NaN or infinite".to_owned()
                            }
                            fault => fault?,
                        };
                        Some(format!("a compound whose part {index} is {fault}"))
                    })
            }
        }
    }

    /// The corners of the edge or the triangle with this `index`, and how many corners there are.
    #[inline(always)]
    pub(super) fn facet(&self, index: u32) -> ([Vec3; 3], usize) {
        match self {
            Self::Polyline(points) => {
                let [from, to] =
                    [index, index + 1].map(|index| points[(index as usize).min(points.len() - 1)]);
                ([from, to, to], 2)
            }
            Self::Polygon(polygon) => {
                let [from, to] = polygon.edges[index as usize];
                ([from, to, to], 2)
            }
            Self::Mesh(vertices, triangles) => (triangle(vertices, triangles[index as usize]), 3),
            Self::Convex(_) | Self::HalfSpace(_) | Self::Tiles(_) | Self::Compound(_) => {
                Default::default()
            }
        }
    }
}

#[inline(always)]
fn triangle(vertices: &[Vec3], [a, b, c]: [u32; 3]) -> [Vec3; 3] {
    [
        vertices[a as usize],
        vertices[b as usize],
        vertices[c as usize],
    ]
}

/// The total number of pieces in some `parts`.
fn pieces(parts: &[Part]) -> usize {
    let each = parts.iter().map(|part| part.shape.geometry.pieces);
    each.fold(0, usize::saturating_add)
}

/// The total number of parts in the compounds among `parts`, at every level.
fn nested_parts(parts: &[Part]) -> usize {
    let within = |Part { shape, .. }: &Part| match &shape.geometry.data {
        Data::Compound(own) => shape.geometry.nested_parts + own.len(),
        _ => shape.geometry.nested_parts,
    };
    parts.iter().map(within).fold(0, usize::saturating_add)
}

/// Extends the `pose` of a tile map so that it takes coordinates in cells.
fn in_cells(tiles: &Tiles, pose: &DAffine3) -> DAffine3 {
    *pose * DAffine3::from_mat3(DMat3::from_diagonal(tiles.cell_size.as_dvec2().extend(1.0)))
}

impl Geometry {
    /// Simplifies valid data, and works out its tree and its bounds.
    fn build(&mut self, axes: usize) {
        let mut outline = Tree::default();
        match &mut self.data {
            Data::Polygon(polygon) if polygon.is_convex() => {
                self.data = Data::Convex(polygon.rings.concat())
            }
            Data::Polygon(polygon) => outline = polygon.trace(),
            _ => {}
        }
        let facets = |count: usize| {
            (
                count,
                Tree::new(
                    (0..count as u32).map(|index| (index, Aabb::of(self.data.facet(index).0))),
                ),
            )
        };
        (self.pieces, self.tree) = match &self.data {
            Data::Convex(_) | Data::HalfSpace(_) => (1, Tree::default()),
            Data::Polyline(points) => facets((points.len() - 1).max(1)),
            Data::Polygon(polygon) => (polygon.edges.len(), outline),
            Data::Mesh(_, triangles) => facets(triangles.len()),
            Data::Tiles(tiles) => (
                tiles.chunks.as_ref().map_or(0, |chunks| chunks.edges),
                Tree::default(),
            ),
            Data::Compound(parts) => {
                let boxes = parts
                    .iter()
                    .map(|part| part.shape.geometry.bounds.moved(&part.pose, 0.0));
                (pieces(parts), Tree::new((0..).zip(boxes)))
            }
        };
        self.bounds = self.tree.bounds();

        match &mut self.data {
            Data::Polygon(_) => self.has_outline = true,
            Data::Convex(points) => {
                let wide: Vec<_> = points.iter().map(|point| point.as_dvec3()).collect();
                let (is_solid, corners) = hull(&wide, axes, axes == 3 && wide.len() > FEW_POINTS);
                if axes == 2 {
                    *points = polygon::hull(core::mem::take(points));
                } else if let Some(corners) = corners {
                    // The corners keep their original order, so that saving and loading a hull gives the same hull.
                    let mut left = corners;
                    points.retain(|point| {
                        left.iter()
                            .position(|&corner| corner == point.as_dvec3())
                            .map(|place| left.swap_remove(place))
                            .is_some()
                    });
                }
                points.dedup();
                points.shrink_to_fit();
                (self.is_solid, self.bounds) = (is_solid, Aabb::of(points.iter().copied()));
            }
            Data::HalfSpace(_) => self.bounds = Aabb::EVERYTHING,
            Data::Tiles(tiles) => {
                let cells = tiles
                    .chunks
                    .as_ref()
                    .map_or(Aabb::EMPTY, |chunks| chunks.bounds);
                (self.has_outline, self.bounds) = (
                    true,
                    cells.moved(&in_cells(tiles, &DAffine3::IDENTITY), 0.0),
                );
            }
            Data::Compound(parts) => {
                self.nested_parts = nested_parts(parts);
                for Shape { geometry, radius } in parts.iter().map(|part| &part.shape) {
                    self.inner_radius = self
                        .inner_radius
                        .max(geometry.inner_radius + f64::from(*radius));
                    self.has_outline |= geometry.has_outline;
                    self.depth = self.depth.max(geometry.depth + 1);
                }
            }
            Data::Polyline(_) | Data::Mesh(..) => {}
        }

        self.centre = self.bounds.centre().with_z(if axes == 2 {
            0.0
        } else {
            self.bounds.centre().z
        });
        let furthest = |points: &[Vec3]| {
            points
                .iter()
                .map(|point| point.as_dvec3().distance(self.centre))
                .fold(0.0, f64::max)
        };
        self.ball_radius = match &self.data {
            _ if self.bounds == Aabb::EVERYTHING => f64::INFINITY,
            Data::Convex(points) | Data::Polyline(points) => furthest(points),
            Data::Polygon(polygon) => furthest(polygon.edges.as_flattened()),
            _ => self.bounds.half_size().length(),
        };
    }

    /// Its one piece, if it is a hull or a half-space.
    #[inline]
    pub fn only_piece(&self, pose: &DAffine3, radius: f64) -> Option<Piece> {
        match &self.data {
            Data::Convex(points) => Some(Piece::new(
                points,
                if self.is_solid {
                    Core::Solid
                } else {
                    Core::Thin
                },
                pose,
                radius,
            )),
            Data::HalfSpace(normal) => Some(Piece::half_space(*normal, pose, radius)),
            _ => None,
        }
    }

    /// Gives `visit` each piece that `search` finds, with the span of time in which the piece may be touched.
    ///
    /// `radius` is the rounding that applies to the whole shape, and `scale` multiplies the rounding of each part of a compound.
    pub fn find<E>(
        &self,
        (pose, radius, scale): (&DAffine3, f64, f64),
        search: &impl PieceSearch,
        visit: &mut dyn FnMut(&Piece, [f64; 2]) -> Result<(), E>,
    ) -> Result<(), E> {
        let rounding = radius + self.inner_radius * scale;
        match &self.data {
            Data::Convex(_) | Data::HalfSpace(_) => self
                .only_piece(pose, radius)
                .map_or(Ok(()), |piece| visit(&piece, search.span())),
            Data::Polyline(_) | Data::Polygon(_) => {
                search.run(&self.tree, pose, rounding, |index, span| {
                    let (corners, count) = self.data.facet(index);
                    visit(&Piece::facet(corners, count, pose, radius), span)
                })
            }
            Data::Mesh(vertices, triangles) => {
                let corners = |index: u32| triangle(vertices, triangles[index as usize]);
                search.run_among_triangles(
                    (&self.tree, |index| Some(corners(index))),
                    pose,
                    rounding,
                    |index, span| visit(&Piece::facet(corners(index), 3, pose, radius), span),
                )
            }
            Data::Tiles(tiles) => {
                let pose = &in_cells(tiles, pose);
                let mut visit = |ends: [Vec3; 2], span| {
                    visit(&Piece::new(&ends, Core::Thin, pose, radius), span)
                };
                tiles
                    .chunks
                    .iter()
                    .try_for_each(|chunks| find_edges(chunks, (pose, rounding), search, &mut visit))
            }
            Data::Compound(parts) => {
                search.run(&self.tree, pose, rounding, |index, [from, until]| {
                    let Part {
                        pose: within,
                        shape,
                    } = &parts[index as usize];
                    let placing = (
                        &(*pose * *within),
                        radius + f64::from(shape.radius) * scale,
                        scale,
                    );
                    (shape.geometry).find(placing, search, &mut |piece, span| {
                        visit(
                            piece,
                            [span[0].max(from), span[1].min(until).max(span[0].max(from))],
                        )
                    })
                })
            }
        }
    }

    /// Whether a point is inside one of its polygons or tile maps. Other kinds of shape enclose nothing.
    pub fn encloses(&self, pose: &DAffine3, point: DVec3) -> bool {
        let Some(inverse) = self.has_outline.then(|| inverse(&pose.matrix3)).flatten() else {
            return false;
        };
        let point = inverse * (point - pose.translation);
        match &self.data {
            Data::Polygon(polygon) => polygon.encloses(&self.tree, point),
            Data::Tiles(tiles) => {
                let cell: IVec2 = (point.truncate() / tiles.cell_size.as_dvec2())
                    .floor()
                    .as_ivec2();
                tiles.is_solid(cell)
            }
            Data::Compound(parts) => {
                let ray = Ray::new(point, DVec3::ZERO, 0.0, [0.0; 2]);
                let found = self
                    .tree
                    .sweep(&ray, &SweepLimits::soonest(0.0), |index, _| {
                        let part = &parts[index as usize];
                        if part.shape.geometry.encloses(&part.pose, point) {
                            Err(())
                        } else {
                            Ok(())
                        }
                    });
                found.is_err()
            }
            _ => false,
        }
    }
}

/// Gives `visit` the ends of each edge in `chunks` that `search` finds, with the span of time in which the edge may be touched.
fn find_edges<E>(
    chunks: &Chunks,
    placing @ (pose, rounding): (&DAffine3, f64),
    search: &impl PieceSearch,
    visit: &mut dyn FnMut([Vec3; 2], [f64; 2]) -> Result<(), E>,
) -> Result<(), E> {
    match &chunks.content {
        Content::One(chunk) => search.run(&chunk.edges, pose, rounding, |index, span| {
            visit(chunk.edges.ends(index), span)
        }),
        Content::Many { children, tree, .. } => search.run(tree, pose, rounding, |index, _| {
            find_edges(&children[index as usize], placing, search, visit)
        }),
    }
}

/// A way to pick items from the trees of a shape.
pub(super) trait PieceSearch {
    /// The whole span of time that the search covers.
    fn span(&self) -> [f64; 2];

    /// Gives `visit` each item that is picked, with its span of time. `pose` places the boxes, and their items are rounded by at
    /// most `radius`.
    fn run<E>(
        &self,
        boxes: &impl Boxes,
        pose: &DAffine3,
        radius: f64,
        visit: impl FnMut(u32, [f64; 2]) -> Result<(), E>,
    ) -> Result<(), E>;

    /// Like [`run`](Self::run), but the boxes come with the corners of each item that is a triangle, which may rule that item out.
    #[inline(always)]
    fn run_among_triangles<E>(
        &self,
        (boxes, _): (&impl Boxes, impl Fn(u32) -> Option<[Vec3; 3]>),
        pose: &DAffine3,
        radius: f64,
        visit: impl FnMut(u32, [f64; 2]) -> Result<(), E>,
    ) -> Result<(), E> {
        self.run(boxes, pose, radius, visit)
    }
}
