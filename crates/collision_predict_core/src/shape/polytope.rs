//! Grows a polygon or a polyhedron inside a convex set, using only the set's support function: its furthest point in each
//! direction.
//!
//! Always growing the facet that is nearest to the origin gives the depth of an overlap. That is the expanding polytope algorithm
//! (EPA). Growing every facet gives the convex hull, as Quickhull does.

use crate::support::sort::sort_by_key;
use bevy_math::DVec3;
use smallvec::{SmallVec, smallvec};

/// A polytope grows to at most this many corners. That gives a depth to one part in a thousand, even for a ball.
const MOST_CORNERS: usize = 256;

/// An edge in 2D, or a triangle in 3D.
#[derive(Clone, Copy)]
struct Facet {
    /// Indices into the polytope's corners. In 2D the last index is repeated.
    corners: [u16; 3],
    /// The outward unit normal.
    normal: DVec3,
    /// The signed distance of the facet's plane from the origin.
    height: f64,
    /// Whether the set is known to go no further than this facet.
    is_final: bool,
}

pub(super) struct Polytope<F> {
    /// The support function of the set.
    furthest: F,
    axes: usize,
    /// Lengths below this count as rounding error.
    noise: f64,
    corners: SmallVec<[DVec3; 16]>,
    facets: SmallVec<[Facet; 16]>,
    /// An interior point, which tells which side of a facet is outward.
    inside: DVec3,
}

/// The set has no interior, so no polytope fits in it.
pub(super) struct Flat {
    /// A unit vector perpendicular to the set.
    pub normal: DVec3,
}

impl<F: Fn(DVec3) -> DVec3> Polytope<F> {
    /// Starts the polytope as a simplex. If the set is flat, the error has the set's normal that is nearest to `hint`.
    pub fn new(furthest: F, axes: usize, noise: f64, hint: DVec3) -> Result<Self, Flat> {
        let mut corners: SmallVec<[DVec3; 16]> = smallvec![furthest(DVec3::X)];
        let mut basis = SmallVec::<[DVec3; 3]>::new();
        while corners.len() <= axes {
            let reject = |vector: DVec3| {
                basis
                    .iter()
                    .fold(vector, |rest, &unit| rest.reject_from_normalized(unit))
            };
            // The second rejection removes the rounding error of the first.
            let across = |vector: DVec3| reject(reject(vector));
            let longest = |one: &DVec3, other: &DVec3| {
                one.length_squared().total_cmp(&other.length_squared())
            };
            let ways: SmallVec<[DVec3; 3]> = DVec3::AXES[..axes]
                .iter()
                .map(|&axis| across(axis))
                .collect();
            let found = ways.iter().flat_map(|&way| [furthest(way), furthest(-way)]);
            let found = found.map(|point| (point, across(point - corners[0])));
            let (point, off) = found
                .max_by(|one, other| longest(&one.1, &other.1))
                .unwrap_or_default();
            if off.length() <= noise {
                let any = ways.iter().copied().max_by(longest).unwrap_or(DVec3::X);
                let hinted = Some(across(hint)).filter(|way| way.length() > 1e-9 * hint.length());
                return Err(Flat {
                    normal: hinted.unwrap_or(any).normalize(),
                });
            }
            corners.push(point);
            basis.push(off.normalize());
        }
        let inside = corners.iter().sum::<DVec3>() / corners.len() as f64;
        let mut polytope = Self {
            furthest,
            axes,
            noise,
            corners,
            facets: SmallVec::new(),
            inside,
        };
        let simplex: &[[u16; 3]] = match axes {
            2 => &[[0, 1, 1], [0, 2, 2], [1, 2, 2]],
            _ => &[[0, 1, 2], [0, 1, 3], [0, 2, 3], [1, 2, 3]],
        };
        simplex
            .iter()
            .for_each(|&corners| polytope.add_facet(corners));
        Ok(polytope)
    }

    /// `corners` are in rising order.
    fn add_facet(&mut self, corners: [u16; 3]) {
        let [a, b, c] = corners.map(|index| self.corners[usize::from(index)]);
        let normal = (b - a).cross(if self.axes == 2 { DVec3::Z } else { c - a });
        let outward = a - self.inside;
        let normal = normal
            .try_normalize()
            .unwrap_or_else(|| outward.normalize_or(DVec3::X));
        let normal = if normal.dot(outward) < 0.0 {
            -normal
        } else {
            normal
        };
        self.facets.push(Facet {
            corners,
            normal,
            height: normal.dot(a),
            is_final: false,
        });
    }

    /// Adds the set's furthest point along one facet's normal, or else marks that facet as final. Returns the height of that
    /// point along the normal.
    fn grow(&mut self, index: usize) -> f64 {
        let Facet { normal, height, .. } = self.facets[index];
        let point = (self.furthest)(normal);
        if normal.dot(point) - height <= self.noise || self.corners.contains(&point) {
            self.facets[index].is_final = true;
            return normal.dot(point);
        }
        // The facets that the new point can see are removed. The silhouette is the ridges that only one of those facets has.
        let (mut silhouette, (axes, noise)) =
            (SmallVec::<[[u16; 2]; 16]>::new(), (self.axes, self.noise));
        self.facets.retain(|facet| {
            let (is_in_sight, [a, b, c]) = (
                facet.normal.dot(point) - facet.height > noise / 2.0,
                facet.corners,
            );
            let ridges: &[[u16; 2]] = match (is_in_sight, axes) {
                (false, _) => &[],
                (true, 2) => &[[a, a], [b, b]],
                (true, _) => &[[a, b], [a, c], [b, c]],
            };
            for ridge in ridges {
                match silhouette.iter().position(|other| other == ridge) {
                    Some(place) => _ = silhouette.swap_remove(place),
                    None => silhouette.push(*ridge),
                }
            }
            !is_in_sight
        });
        let new = self.corners.len() as u16;
        self.corners.push(point);
        for [a, b] in silhouette {
            self.add_facet(if axes == 2 {
                [a, new, new]
            } else {
                [a, b, new]
            });
        }
        normal.dot(point)
    }

    fn has_room(&self) -> bool {
        // Rounding could tangle the facets, and then they would multiply.
        self.corners.len() < MOST_CORNERS && self.facets.len() < 4 * MOST_CORNERS
    }

    /// How deep the origin is in the set, and the direction of the shortest way out.
    pub fn depth(mut self) -> (f64, DVec3) {
        let mut best = (f64::INFINITY, DVec3::X);
        while self.has_room()
            && let Some((index, &nearest)) = self
                .facets
                .iter()
                .enumerate()
                .min_by(|one, other| one.1.height.total_cmp(&other.1.height))
            && !nearest.is_final
        {
            let depth = self.grow(index);
            if depth < best.0 {
                best = (depth, nearest.normal);
            }
        }
        best
    }

    /// Grows the polytope into the whole hull. Returns `false` if it ran out of room first.
    fn grow_fully(&mut self) -> bool {
        while let Some(index) = self.facets.iter().position(|facet| !facet.is_final) {
            if !self.has_room() {
                return false;
            }
            self.grow(index);
        }
        true
    }
}

/// The index and the position of the point that is furthest in a direction.
#[inline(always)]
pub(super) fn furthest(points: &[DVec3], direction: DVec3) -> (usize, DVec3) {
    let mut best = (0, f64::NEG_INFINITY);
    for (index, point) in points.iter().enumerate() {
        let height = point.dot(direction);
        if height > best.1 {
            best = (index, height);
        }
    }
    (best.0, points[best.0])
}

/// A bound on the rounding error in lengths that are worked out from these points.
fn noise_in(points: &[DVec3]) -> f64 {
    points
        .iter()
        .map(|point| point.abs().max_element())
        .fold(0.0, f64::max)
        * 64.0
        * f64::EPSILON
}

/// Whether the hull of some points has an interior, and the hull's corners. The corners are `None` if they are not wanted, if the
/// hull is flat, or if there are more than [`MOST_CORNERS`].
pub(super) fn hull(
    points: &[DVec3],
    axes: usize,
    wants_corners: bool,
) -> (bool, Option<Vec<DVec3>>) {
    match Polytope::new(
        |way| furthest(points, way).1,
        axes,
        noise_in(points),
        DVec3::ZERO,
    ) {
        Ok(mut polytope) => (
            true,
            (wants_corners && polytope.grow_fully()).then(|| polytope.corners.to_vec()),
        ),
        Err(_) => (false, None),
    }
}

/// The edges of the hull of some points. If the hull has very many corners, the edges are those of a slightly smaller hull.
pub fn hull_edges(points: &[DVec3], axes: usize) -> SmallVec<[[DVec3; 2]; 4]> {
    if let [first] | [first, _] = *points {
        return smallvec![[first, points[points.len() - 1]]];
    }
    let noise = noise_in(points);
    let mut polytope = match Polytope::new(|way| furthest(points, way).1, axes, noise, DVec3::ZERO)
    {
        Ok(polytope) => polytope,
        Err(_) if axes == 2 => {
            let far_from = |from: DVec3| {
                points
                    .iter()
                    .copied()
                    .max_by(|one, other| one.distance(from).total_cmp(&other.distance(from)))
            };
            let end = far_from(points[0]).unwrap_or_default();
            return smallvec![[end, far_from(end).unwrap_or_default()]];
        }
        Err(Flat { normal }) => {
            let (x, y) = normal.any_orthonormal_pair();
            let flat: Vec<_> = points
                .iter()
                .map(|&point| DVec3::new(x.dot(point), y.dot(point), 0.0))
                .collect();
            let lift = |point: DVec3| x * point.x + y * point.y + normal * normal.dot(points[0]);
            return hull_edges(&flat, 2)
                .into_iter()
                .map(|ends| ends.map(lift))
                .collect();
        }
    };
    polytope.grow_fully();
    let ridges = polytope.facets.iter().flat_map(
        |&Facet {
             corners: [a, b, c],
             normal,
             ..
         }| {
            [[a, b], [a, c], [b, c]]
                .map(|ends| (ends, normal))
                .into_iter()
                .take(2 * axes - 3)
        },
    );
    let mut ridges: SmallVec<[_; 16]> = ridges.collect();
    sort_by_key(&mut ridges, |ridge| ridge.0);
    // A ridge between two coplanar facets only crosses a flat face, and is not an edge.
    let is_edge = |sides: &&[([u16; 2], DVec3)]| !matches!(sides, [one, other] if one.1.distance(other.1) < 1e-5);
    let edges = ridges
        .chunk_by(|one, other| one.0 == other.0)
        .filter(is_edge);
    edges
        .map(|sides| sides[0].0.map(|index| polytope.corners[usize::from(index)]))
        .collect()
}
