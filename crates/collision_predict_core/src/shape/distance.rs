//! The distance between the cores of two convex pieces, by the Gilbert-Johnson-Keerthi algorithm (GJK).
//!
//! The reported distance is always the gap along the direction that was found. A poor direction can therefore only make it too
//! small, and two pieces are never reported to be further apart than they are.

use bevy_math::{DMat3, DVec3};

use super::cuboid::Cuboid;
use super::piece::Piece;
use super::polytope::{Polytope, furthest};

/// The limit on GJK iterations. Polytopes need only a handful, unless rounding makes the search cycle.
const MOST_STEPS: usize = 48;
/// An area or a volume below this fraction of the product of its sides may be only rounding error.
const SLIVER: f64 = 16.0 * f64::EPSILON;

/// A piece that is turned about the centre of its body by `rotation`, and then moved by `shift`.
#[derive(Clone, Copy)]
pub(crate) struct Posed<'a> {
    pub piece: &'a Piece,
    pub rotation: Option<&'a DMat3>,
    pub shift: DVec3,
}

impl Posed<'_> {
    /// Where a point of the piece ends up.
    #[inline(always)]
    pub fn place(&self, point: DVec3) -> DVec3 {
        self.rotation.map_or(point, |rotation| *rotation * point) + self.shift
    }

    /// The support function: the index and the position of the piece's furthest point in a direction.
    #[inline(always)]
    pub fn furthest(&self, direction: DVec3) -> (usize, DVec3) {
        let direction = self
            .rotation
            .map_or(direction, |rotation| rotation.transpose() * direction);
        let (index, point) = furthest(&self.piece.points, direction);
        (index, self.place(point))
    }

    /// How far its core extends in a direction of unit length.
    #[inline(always)]
    pub fn height(&self, direction: DVec3) -> f64 {
        let own = self
            .rotation
            .map_or(direction, |rotation| rotation.transpose() * direction);
        let higher = |best: f64, point: &DVec3| {
            if point.dot(own) > best {
                point.dot(own)
            } else {
                best
            }
        };
        self.piece.points.iter().fold(f64::NEG_INFINITY, higher) + self.shift.dot(direction)
    }

    /// The outward normal after the turn, if the piece is a half-space.
    #[inline(always)]
    pub fn plane(&self) -> Option<DVec3> {
        let normal = self.piece.plane()?;
        // Normals transform by the inverse transpose, since a turn under a non-uniform scale is not a pure rotation.
        Some(self.rotation.map_or(normal, |map| {
            (map.inverse().transpose() * normal).normalize()
        }))
    }
}

/// How the cores of two pieces lie relative to each other. Their radii are not counted.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Separation {
    /// For hulls that overlap this is zero, until [`with_depth`](Self::with_depth) makes it minus the penetration depth. With a
    /// half-space it is always signed.
    pub distance: f64,
    /// The unit vector from the first core to the second. For hulls that touch or overlap it means nothing until the depth is
    /// known.
    pub normal: DVec3,
    /// The nearest point of each core, or a point that both cores contain.
    pub points: [DVec3; 2],
}

impl Separation {
    /// Measures two pieces. Lengths below `noise` count as rounding error.
    #[inline(always)]
    pub fn new([a, b]: [Posed; 2], noise: f64) -> Self {
        match (a.plane(), b.plane()) {
            (None, None) => match (&a.piece.points[..], &b.piece.points[..]) {
                (_, &[p, q, r]) => {
                    Self::of_corner_and_triangle(a, [b.place(p), b.place(q), b.place(r)], noise)
                }
                (&[p, q, r], _) => {
                    Self::of_corner_and_triangle(b, [a.place(p), a.place(q), a.place(r)], noise)
                        .map(Self::reversed)
                }
                ([_] | [_, _], [_, _, _, _, _, _, _, _]) => Self::of_capsule_and_box([a, b], noise),
                ([_, _, _, _, _, _, _, _], [_] | [_, _]) => {
                    Self::of_capsule_and_box([b, a], noise).map(Self::reversed)
                }
                _ => None,
            }
            .unwrap_or_else(|| Self::of_hulls([a, b], noise)),
            (Some(normal), _) => Self::from_plane(a, normal, b),
            (None, Some(normal)) => Self::from_plane(b, normal, a).reversed(),
        }
    }

    #[inline(always)]
    fn reversed(self) -> Self {
        Self {
            distance: self.distance,
            normal: -self.normal,
            points: [self.points[1], self.points[0]],
        }
    }

    /// The separation of `other` from the half-space `own`, which has this outward `normal`.
    fn from_plane(own: Posed, normal: DVec3, other: Posed) -> Self {
        let (_, point) = other.furthest(-normal);
        let distance = normal.dot(point - own.place(own.piece.points[0]));
        // Two half-spaces overlap somewhere, unless they face each other as nearly as an `f32` can tell.
        let is_askew = other
            .plane()
            .is_some_and(|theirs| (theirs + normal).length() > 4.0 * f64::from(f32::EPSILON));
        Self {
            distance: if is_askew {
                -distance.abs() - f64::from(f32::MIN_POSITIVE)
            } else {
                distance
            },
            normal,
            points: [point - normal * distance, point],
        }
    }

    /// A closed form for the commonest case in a level of triangles: the corner of the `hull` that is nearest to the triangle's plane
    /// is also nearest to the triangle. It takes a fraction of the time of GJK. `None` if that is not the case.
    #[inline(always)]
    fn of_corner_and_triangle(hull: Posed, [a, b, c]: [DVec3; 3], noise: f64) -> Option<Self> {
        let (mut own, is_point) = (
            hull.place(hull.piece.points[0]),
            hull.piece.points.len() == 1,
        );
        if !is_point {
            let face = (b - a).cross(c - a);
            own = hull.furthest(face * face.dot(a - own).signum()).1;
        }
        let offsets = [a - own, b - own, c - own];
        let Nearest(nearest, _) = on_triangle(offsets);
        let length = nearest.length();
        let normal = nearest * length.recip();
        let beyond = if is_point {
            0.0
        } else {
            normal.dot(hull.furthest(normal).1 - own)
        };
        let lesser = |one: f64, other: f64| if other < one { other } else { one };
        let distance = lesser(
            lesser(normal.dot(offsets[0]), normal.dot(offsets[1])),
            normal.dot(offsets[2]),
        ) - beyond;
        // Rounding may also spoil the direction to a point that is very near an edge.
        (length > noise && length - distance <= noise).then_some(Self {
            distance,
            normal,
            points: [own, own + nearest],
        })
    }

    /// A closed form for a point or a segment and a box, such as a character among crates. `None` if the two overlap, or if the segment
    /// slants past an edge.
    #[inline(never)]
    fn of_capsule_and_box([capsule, hull]: [Posed; 2], noise: f64) -> Option<Self> {
        let cuboid = Cuboid::new(hull.piece.points[..].try_into().ok()?, noise, |it| {
            hull.place(it)
        })?;
        let mut own = capsule.place(capsule.piece.points[0]);
        let mut nearest = cuboid.offset_from(own)?;
        if let &[_, end] = &capsule.piece.points[..] {
            let along = capsule.place(end) - own;
            let share = nearest.dot(along) / along.length_squared();
            if share > 0.0 {
                own += along * share.min(1.0);
                nearest = cuboid.offset_from(own)?;
            }
        }
        let length = nearest.length();
        let normal = nearest * length.recip();
        let distance = -(hull.height(-normal) + capsule.height(normal));
        (length > noise && length - distance <= noise).then_some(Self {
            distance,
            normal,
            points: [own, own + nearest],
        })
    }

    /// Runs GJK. `nearest` gives an upper bound on the distance, and `best` holds the greatest lower bound with its direction.
    #[inline(never)]
    fn of_hulls([a, b]: [Posed; 2], noise: f64) -> Self {
        let vertex = |(ours, theirs): (usize, usize), own: DVec3, other: DVec3| Vertex {
            indices: (ours, theirs),
            own,
            offset: other - own,
        };
        let mut simplex = Simplex::new(vertex(
            (0, 0),
            a.place(a.piece.points[0]),
            b.place(b.piece.points[0]),
        ));
        let (mut nearest, mut best) = (simplex.vertices[0].offset, (0.0, DVec3::ZERO));
        for _ in 0..MOST_STEPS {
            let length = nearest.length();
            if length <= noise {
                best = (0.0, DVec3::ZERO);
                break;
            }
            let normal = nearest / length;
            let ((ours, own), (theirs, other)) = (a.furthest(normal), b.furthest(-normal));
            let next = vertex((ours, theirs), own, other);
            if normal.dot(next.offset) > best.0 {
                best = (normal.dot(next.offset), normal);
            }
            if length - best.0 <= noise || simplex.holds(&next) {
                break;
            }
            nearest = simplex.add(next);
        }
        let own = simplex.own_point();
        Self {
            distance: best.0,
            normal: best.1,
            points: [own, own + nearest],
        }
    }

    /// Works out the penetration depth of cores that touch or overlap.
    ///
    /// Also returns whether the cores are too thin to have a depth, as two segments on one line are. The normal is then the valid
    /// direction that is nearest to `hint`.
    pub fn with_depth(
        self,
        [a, b]: [Posed; 2],
        axes: usize,
        noise: f64,
        hint: DVec3,
    ) -> (Self, bool) {
        if self.distance > noise || a.plane().or(b.plane()).is_some() {
            return (self, false);
        }
        match Polytope::new(
            |way| a.furthest(way).1 - b.furthest(-way).1,
            axes,
            noise,
            hint,
        ) {
            Ok(polytope) => {
                let (depth, normal) = polytope.depth();
                (
                    Self {
                        distance: -depth.max(0.0),
                        normal,
                        ..self
                    },
                    false,
                )
            }
            Err(flat) => (
                Self {
                    distance: 0.0,
                    normal: flat.normal,
                    ..self
                },
                true,
            ),
        }
    }
}

/// A vertex of the Minkowski difference, made from one point of each piece.
#[derive(Clone, Copy)]
struct Vertex {
    indices: (usize, usize),
    /// The point of the first piece.
    own: DVec3,
    /// From `own` to the point of the second piece.
    offset: DVec3,
}

/// The GJK simplex. The weighted sum of its vertices' offsets is the nearest point to the origin that has been found so far.
struct Simplex {
    vertices: [Vertex; 4],
    weights: [f64; 4],
    len: usize,
}

impl Simplex {
    #[inline(always)]
    fn new(first: Vertex) -> Self {
        Self {
            vertices: [first; 4],
            weights: [1.0, 0.0, 0.0, 0.0],
            len: 1,
        }
    }

    #[inline(always)]
    fn holds(&self, vertex: &Vertex) -> bool {
        self.vertices[..self.len]
            .iter()
            .any(|own| own.indices == vertex.indices)
    }

    /// The point of the first piece that is nearest to the second so far.
    #[inline(always)]
    fn own_point(&self) -> DVec3 {
        (0..self.len)
            .map(|index| self.vertices[index].own * self.weights[index])
            .sum()
    }

    /// Adds a vertex, drops the vertices that are no longer needed, and returns the new nearest point.
    #[inline(always)]
    fn add(&mut self, vertex: Vertex) -> DVec3 {
        self.vertices[self.len] = vertex;
        let [a, b, c, d] = self.vertices.map(|vertex| vertex.offset);
        let (nearest, weights) = match self.len {
            1 => on_segment([a, b]).spread([0, 1]),
            2 => on_triangle([a, b, c]).spread([0, 1, 2]),
            _ => on_tetrahedron([a, b, c, d]).spread([0, 1, 2, 3]),
        }
        .into();
        self.len = 0;
        for (index, &weight) in weights
            .iter()
            .enumerate()
            .filter(|(_, weight)| **weight > 0.0)
        {
            (self.vertices[self.len], self.weights[self.len]) = (self.vertices[index], weight);
            self.len += 1;
        }
        nearest
    }
}

/// The point of a simplex that is nearest to the origin, and its barycentric weights.
#[derive(Clone, Copy)]
struct Nearest<const N: usize>(DVec3, [f64; N]);

impl<const N: usize> Nearest<N> {
    /// The same point as part of a larger simplex, in which the corners of this simplex have the indices `places`.
    #[inline(always)]
    fn spread<const M: usize>(self, places: [usize; N]) -> Nearest<M> {
        let mut weights = [0.0; M];
        (0..N).for_each(|index| weights[places[index]] = self.1[index]);
        Nearest(self.0, weights)
    }

    #[inline(always)]
    fn or_nearer(self, other: Self) -> Self {
        if other.0.length_squared() < self.0.length_squared() {
            other
        } else {
            self
        }
    }
}

impl From<Nearest<4>> for (DVec3, [f64; 4]) {
    #[inline(always)]
    fn from(Nearest(point, weights): Nearest<4>) -> Self {
        (point, weights)
    }
}

#[inline(always)]
fn on_segment([a, b]: [DVec3; 2]) -> Nearest<2> {
    let along = b - a;
    let (before, after) = (-a.dot(along), b.dot(along));
    if before <= 0.0 {
        return Nearest(a, [1.0, 0.0]);
    } else if after <= 0.0 {
        return Nearest(b, [0.0, 1.0]);
    }
    // Cross products keep the result perpendicular to the segment, however near to the origin the segment passes.
    let per = 1.0 / along.length_squared();
    let nearer = if before < after { a } else { b };
    Nearest(
        along.cross(nearer.cross(along)) * per,
        [after * per, before * per],
    )
}

#[inline(always)]
fn on_triangle([a, b, c]: [DVec3; 3]) -> Nearest<3> {
    let normal = (b - a).cross(c - a);
    let area = |from: DVec3, to: DVec3| normal.dot(from.cross(to - from));
    let weights @ [of_a, of_b, of_c] = [area(b, c), area(c, a), area(a, b)];
    let sum = of_a + of_b + of_c;
    // A sliver has no reliable normal, so its nearest point is taken from all its edges.
    let is_sound = sum > 0.0
        && normal.length_squared()
            > SLIVER * SLIVER * (b - a).length_squared() * (c - a).length_squared();
    if is_sound && of_a >= 0.0 && of_b >= 0.0 && of_c >= 0.0 {
        return Nearest(
            normal * (normal.dot(a) / normal.length_squared()),
            weights.map(|weight| weight / sum),
        );
    }
    // Otherwise the nearest point is on an edge that the origin lies beyond.
    let mut best = Nearest(DVec3::INFINITY, [0.0; 3]);
    if of_b < 0.0 || !is_sound {
        best = on_segment([a, c]).spread([0, 2]);
    }
    if of_a < 0.0 || !is_sound {
        best = best.or_nearer(on_segment([b, c]).spread([1, 2]));
    }
    if of_c < 0.0 || !is_sound {
        best = best.or_nearer(on_segment([a, b]).spread([0, 1]));
    }
    best
}

/// `d` is the newest vertex, so only the faces that contain it can hold the nearest point.
fn on_tetrahedron([a, b, c, d]: [DVec3; 4]) -> Nearest<4> {
    let volume = |p: DVec3, q: DVec3, r: DVec3| p.dot((q - p).cross(r - p));
    let weights = [
        volume(b, c, d),
        volume(a, d, c),
        volume(a, b, d),
        volume(a, c, b),
    ];
    let sum: f64 = weights.iter().sum();
    let is_sliver = sum.abs() <= SLIVER * (b - a).length() * (c - a).length() * (d - a).length();
    if !is_sliver && weights.iter().all(|&weight| weight * sum.signum() >= 0.0) {
        return Nearest(DVec3::ZERO, weights.map(|weight| weight / sum));
    }
    let faces = [
        ([a, b, d], [0, 1, 3]),
        ([a, c, d], [0, 2, 3]),
        ([b, c, d], [1, 2, 3]),
    ];
    let [first, second, third] = faces.map(|(corners, places)| on_triangle(corners).spread(places));
    first.or_nearer(second).or_nearer(third)
}
