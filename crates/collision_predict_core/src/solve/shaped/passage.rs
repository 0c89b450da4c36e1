//! Finds when two simple pieces in steady flight touch, in closed form.
//!
//! The pieces touch while the line of their relative motion is within the sum of their radii of the Minkowski difference of their
//! cores. In 2D that difference is a polygon, as it is in 3D for a ball and a triangle, or for parallel capsules. So the line enters and leaves through the
//! ball around a corner, the cylinder around an edge, or the face.

use bevy_math::{DVec2, DVec3};
use smallvec::SmallVec;

use super::convex::TOLERANCE;
use crate::shape::Piece;

/// With more corners than this, conservative advancement is quicker.
const MOST_CORNERS: usize = 16;
/// If a corner turns by fewer radians than this, the direction of its turn may be only rounding error.
const LEAST_TURN: f64 = 1e-9;

/// The closed form has no answer, because the pieces are not simple enough or because the case is borderline.
pub(super) struct Unsure;

/// The straight path of the second body's centre, relative to the first body's centre.
pub(super) struct Line {
    origin: DVec3,
    pub heading: DVec3,
    /// Unit vectors perpendicular to the heading. In 2D the second is zero.
    sides: [DVec3; 2],
    axes: usize,
    /// Lengths that differ by less than this may be equal.
    blur: f64,
}

/// The contact of two pieces, from start to end. `entry`, `exit` and `nearest` are distances along the line.
#[derive(Clone, Copy)]
pub(super) struct Passage {
    pub entry: f64,
    pub exit: f64,
    /// Where the cores are nearest. If the cores cross, it is halfway through the crossing.
    pub nearest: f64,
    /// The cores' distance at `nearest`, or minus their depth there.
    pub distance: f64,
    /// The direction from the first piece to the second at the entry.
    pub normal: DVec3,
    /// The nearest point of the first piece's core at the entry.
    pub point: DVec3,
    pub radii: [f64; 2],
}

/// A corner of the Minkowski difference, in coordinates along the line and across it.
#[derive(Clone, Copy)]
struct Corner {
    along: f64,
    aside: DVec2,
    /// The index of the point of each piece that makes this corner.
    indices: [u8; 2],
}

type Corners = SmallVec<[Corner; MOST_CORNERS]>;

/// The part of the Minkowski difference through which the line enters.
#[derive(Clone, Copy)]
enum Feature {
    Corner(Corner),
    /// The ends of the edge, and the fraction of the way along it.
    Edge([Corner; 2], f64),
    /// The barycentric weights of the three corners.
    Face([f64; 3]),
}

/// The line's first entry and last exit over all the corners, the edges and the face.
struct Crossings {
    entry: (f64, Feature),
    exit: f64,
    /// The least squared distance from the line to an edge, and how far along the line that is.
    nearest: (f64, f64),
    /// Where the line first and last meets the difference itself, with no radius.
    through_core: [f64; 2],
}

/// The margin of error at a distance `along` a line. Lengths that differ by less make a case borderline, and such a case is left
/// to the general solver's rules for touching and sliding.
#[inline(always)]
pub(super) fn doubt(blur: f64, along: f64) -> f64 {
    blur + 8.0 * TOLERANCE * along.abs()
}

impl Line {
    /// `heading` is of unit length.
    #[inline]
    pub fn new(origin: DVec3, heading: DVec3, axes: usize, blur: f64) -> Self {
        let sides = match axes {
            2 => [DVec3::new(-heading.y, heading.x, 0.0), DVec3::ZERO],
            _ => heading.any_orthonormal_pair().into(),
        };
        Self {
            origin,
            heading,
            sides,
            axes,
            blur,
        }
    }

    #[inline(always)]
    pub fn doubt(&self, along: f64) -> f64 {
        doubt(self.blur, along)
    }

    /// The contact of two pieces along the whole line, past as well as future. `None` if they never touch.
    pub fn passage(&self, pieces @ [a, b]: [&Piece; 2]) -> Result<Option<Passage>, Unsure> {
        let (counts, radius) = ([a.points.len(), b.points.len()], a.radius + b.radius);
        let is_simple = match self.axes {
            2 => counts[0] + counts[1] <= MOST_CORNERS,
            _ => counts[0] * counts[1] <= 3 || self.are_parallel(pieces),
        };
        if !is_simple || a.plane().or(b.plane()).is_some() {
            return Err(Unsure);
        }
        let mut corners = Corners::new();
        self.add_difference(pieces, &mut corners)?;

        let (mut low, mut high, mut furthest) = (DVec2::INFINITY, DVec2::NEG_INFINITY, 0.0);
        for corner in &corners {
            (low, high) = (low.min(corner.aside), high.max(corner.aside));
            furthest = if corner.along.abs() > furthest {
                corner.along.abs()
            } else {
                furthest
            };
        }
        let (doubt, outside) = (self.doubt(furthest + radius), low.max(-high));
        if outside.max_element() > radius + doubt {
            return Ok(None);
        }
        let found = Crossings::new(&corners, self.axes, radius, doubt);
        let is_crossing = found.through_core[0] <= found.through_core[1];
        // How far the line passes outside the Minkowski difference. It is negative if the line passes through.
        let miss = match self.axes {
            2 => outside.x,
            _ => found
                .nearest
                .0
                .sqrt()
                .copysign(if is_crossing { -1.0 } else { 1.0 }),
        };
        if miss > radius + doubt {
            return Ok(None);
        } else if !(miss < radius - doubt && found.entry.0 <= found.exit) {
            return Err(Unsure);
        }

        let middle = found.through_core[0].midpoint(found.through_core[1]);
        let (nearest, distance) = match is_crossing {
            true if self.axes == 2 => (middle, -depth(&corners, middle)),
            true => (middle, 0.0),
            false => (found.nearest.1, miss.max(0.0)),
        };
        let (normal, point) = self.contact(pieces, &corners, found.entry, doubt)?;
        Ok(Some(Passage {
            entry: found.entry.0,
            exit: found.exit,
            nearest,
            distance,
            normal,
            point,
            radii: [a.radius, b.radius],
        }))
    }

    /// Whether both pieces are segments, and have the same direction or opposite ones. So are all capsules that stand upright.
    fn are_parallel(&self, [a, b]: [&Piece; 2]) -> bool {
        let (&[a0, a1], &[b0, b1]) = (&a.points[..], &b.points[..]) else {
            return false;
        };
        let (ours, theirs) = (a1 - a0, b1 - b0);
        ours.cross(theirs).length_squared()
            <= self.blur * self.blur * ours.length_squared().max(theirs.length_squared())
    }

    #[inline(always)]
    fn corner(&self, offset: DVec3, indices: [usize; 2]) -> Corner {
        Corner {
            along: offset.dot(self.heading),
            aside: DVec2::new(offset.dot(self.sides[0]), offset.dot(self.sides[1])),
            indices: indices.map(|index| index as u8),
        }
    }

    #[inline(always)]
    fn offset(&self, [a, b]: [&Piece; 2], [ours, theirs]: [usize; 2]) -> DVec3 {
        a.points[ours] - b.points[theirs] - self.origin
    }

    /// Appends the corners of the Minkowski difference, the first piece minus the second, in order round its boundary.
    #[inline(always)]
    fn add_difference(&self, pieces: [&Piece; 2], corners: &mut Corners) -> Result<(), Unsure> {
        let mut add = |indices| corners.push(self.corner(self.offset(pieces, indices), indices));
        match pieces.map(|piece| piece.points.len()) {
            [count, 1] => (0..count).for_each(|index| add([index, 0])),
            [1, count] => (0..count).for_each(|index| add([0, index])),
            // Two segments that are parallel give one that is as long as both.
            _ if self.axes == 3 => {
                let [ours, theirs] = pieces.map(|piece| piece.points[1] - piece.points[0]);
                let flip = usize::from(ours.dot(theirs) > 0.0);
                add([0, flip]);
                add([1, 1 - flip]);
            }
            _ => {
                let ours = Ring::new(&pieces[0].points, self.sides[0], self.heading)?;
                let theirs = Ring::new(&pieces[1].points, -self.sides[0], -self.heading)?;
                // The two pieces' edges are merged in order of angle. A cross product can compare angles only within half a turn,
                // so each half is merged separately.
                for (from, to) in [(0, 1), (1, 0)] {
                    let mut at = [ours.ends[from], theirs.ends[from]];
                    while at != [ours.ends[to], theirs.ends[to]] {
                        add(at);
                        let ((next, own), (after, other)) = (ours.edge(at[0]), theirs.edge(at[1]));
                        let is_ours = (at[1] == theirs.ends[to])
                            | (at[0] != ours.ends[to]) & (own.perp_dot(other) <= 0.0);
                        at = core::hint::select_unpredictable(
                            is_ours,
                            [next, at[1]],
                            [at[0], after],
                        );
                    }
                }
            }
        }
        if corners.is_empty() {
            Err(Unsure)
        } else {
            Ok(())
        }
    }

    /// The normal and the first piece's point at the entry. They are worked out from the pieces' own coordinates and not the
    /// line's, so that the normal of a level floor is exact.
    #[inline(always)]
    fn contact(
        &self,
        pieces: [&Piece; 2],
        corners: &[Corner],
        (entry, feature): (f64, Feature),
        doubt: f64,
    ) -> Result<(DVec3, DVec3), Unsure> {
        let offset = |corner: Corner| self.offset(pieces, corner.indices.map(usize::from));
        let own = |corner: Corner| pieces[0].points[usize::from(corner.indices[0])];
        let (normal, point) = match feature {
            Feature::Corner(_) if pieces[0].radius + pieces[1].radius <= doubt => {
                return Err(Unsure);
            }
            Feature::Corner(corner) => (self.heading * entry - offset(corner), own(corner)),
            Feature::Edge([from, to], share) => {
                let edge = offset(to) - offset(from);
                let away = if self.axes == 2 {
                    -self.heading
                } else {
                    self.heading * entry - offset(from)
                };
                (
                    edge.cross(away.cross(edge)),
                    own(from) + (own(to) - own(from)) * share,
                )
            }
            Feature::Face(weights) => {
                let [first, second, third] = [0, 1, 2].map(|index| offset(corners[index]));
                let normal = (second - first).cross(third - first);
                let point = (0..3)
                    .map(|index| own(corners[index]) * weights[index])
                    .sum();
                (normal * -normal.dot(self.heading).signum(), point)
            }
        };
        Ok((normal.try_normalize().ok_or(Unsure)?, point))
    }
}

/// Walks the corners of a 2D hull anticlockwise.
struct Ring<'a> {
    points: &'a [DVec3],
    /// What is added to an index, modulo the number of points, to reach the next corner.
    step: usize,
    /// The indices of the lowest and the highest corner.
    ends: [usize; 2],
}

impl<'a> Ring<'a> {
    /// Heights are measured along `up`. Of two corners at the same height, the one further `ahead` counts as higher.
    #[inline(always)]
    fn new(points: &'a [DVec3], up: DVec3, ahead: DVec3) -> Result<Self, Unsure> {
        let mut step = 1;
        if let [first, second, third, ..] = points {
            let (one, other) = ((second - first).truncate(), (third - second).truncate());
            let turn = one.perp_dot(other);
            if turn.abs() <= LEAST_TURN * one.abs().element_sum() * other.abs().element_sum() {
                return Err(Unsure);
            }
            // The corners of a mirrored hull run clockwise.
            step = if turn > 0.0 { 1 } else { points.len() - 1 };
        }
        let mut ends = [(0, f64::INFINITY), (0, f64::NEG_INFINITY)];
        // The slight tilt settles ties, and is still far more than the rounding.
        let up = (up + ahead * 1e-12).truncate();
        for (index, point) in points.iter().enumerate() {
            let height = (point - points[0]).truncate().dot(up);
            ends[0] =
                core::hint::select_unpredictable(height < ends[0].1, (index, height), ends[0]);
            ends[1] =
                core::hint::select_unpredictable(height > ends[1].1, (index, height), ends[1]);
        }
        Ok(Self {
            points,
            step,
            ends: ends.map(|end| end.0),
        })
    }

    /// The index of the corner after `from`, and the vector to that corner.
    #[inline(always)]
    fn edge(&self, from: usize) -> (usize, DVec2) {
        let next = from + self.step;
        let next = next.min(next.wrapping_sub(self.points.len()));
        (next, (self.points[next] - self.points[from]).truncate())
    }
}

/// Each edge of a polygon. A segment has one, and a point has one of no length.
#[inline(always)]
fn edges(corners: &[Corner]) -> impl Iterator<Item = [Corner; 2]> {
    let count = corners.len();
    (usize::from(count == 2)..count)
        .map(move |to| [corners[to.checked_sub(1).unwrap_or(count - 1)], corners[to]])
}

/// How deep inside a 2D polygon the line is at the distance `along`.
#[inline(always)]
fn depth(corners: &[Corner], along: f64) -> f64 {
    let squares = edges(corners).map(|ends| {
        let [from, to] = ends.map(|corner| DVec2::new(corner.along - along, corner.aside.x));
        from.perp_dot(to).powi(2) / from.distance_squared(to)
    });
    let least = squares.fold(
        f64::INFINITY,
        |least, square| if square < least { square } else { least },
    );
    if corners.len() > 2 && least.is_finite() {
        least.sqrt()
    } else {
        0.0
    }
}

impl Crossings {
    /// Tests each feature, but skips the edges that are further from the line than `radius` plus `doubt`.
    #[inline(always)]
    fn new(corners: &[Corner], axes: usize, radius: f64, doubt: f64) -> Self {
        let mut found = Self {
            entry: (f64::INFINITY, Feature::Corner(corners[0])),
            exit: f64::NEG_INFINITY,
            nearest: (f64::INFINITY, 0.0),
            through_core: [f64::INFINITY, f64::NEG_INFINITY],
        };
        for &corner in corners {
            let room = radius * radius - corner.aside.length_squared();
            if room > 0.0 {
                found.enter(corner.along - room.sqrt(), Feature::Corner(corner));
                found.leave(corner.along + room.sqrt());
            }
        }
        for ends @ [from, to] in edges(corners) {
            if from
                .aside
                .min(to.aside)
                .max(-from.aside.max(to.aside))
                .max_element()
                <= radius + doubt
            {
                found.add_edge(ends, axes, radius);
            }
        }
        if let (&[first, second, third], 3) = (corners, axes) {
            found.add_face([first, second, third], radius);
        }
        found
    }

    #[inline(always)]
    fn enter(&mut self, along: f64, feature: Feature) {
        if along < self.entry.0 {
            self.entry = (along, feature);
        }
    }

    #[inline(always)]
    fn leave(&mut self, along: f64) {
        self.exit = if along > self.exit { along } else { self.exit };
    }

    #[inline(always)]
    fn cross_core(&mut self, along: f64) {
        self.through_core = [
            self.through_core[0].min(along),
            self.through_core[1].max(along),
        ];
    }

    #[inline(always)]
    fn add_edge(&mut self, ends @ [from, to]: [Corner; 2], axes: usize, radius: f64) {
        let (length, width) = (to.along - from.along, to.aside - from.aside);
        let breadth = width.length_squared();
        if breadth == 0.0 {
            let nearest = (from.aside.length_squared(), from.along.min(to.along));
            self.nearest = if nearest < self.nearest {
                nearest
            } else {
                self.nearest
            };
            return;
        }
        // The fraction of the way along the edge, extended if need be, at which it is nearest to the line.
        let foot = -from.aside.dot(width) / breadth;
        let share = foot.clamp(0.0, 1.0);
        let nearest = (
            (from.aside + width * share).length_squared(),
            from.along + length * share,
        );
        self.nearest = if nearest < self.nearest {
            nearest
        } else {
            self.nearest
        };
        if axes == 2 && share == foot {
            self.cross_core(nearest.1);
        }

        let (mut half, mut slide) = (0.0, 0.0);
        if radius > 0.0 || axes == 3 {
            let (room, whole) = (
                radius * radius - from.aside.perp_dot(width).powi(2) / breadth,
                breadth + length * length,
            );
            half = (room * whole / breadth).sqrt();
            slide = half * length / whole;
        }
        if (0.0..=1.0).contains(&(foot - slide)) {
            self.enter(
                from.along + length * foot - half,
                Feature::Edge(ends, foot - slide),
            );
        }
        if (0.0..=1.0).contains(&(foot + slide)) {
            self.leave(from.along + length * foot + half);
        }
    }

    #[inline(always)]
    fn add_face(&mut self, corners: [Corner; 3], radius: f64) {
        let [first, second, third] = corners.map(|corner| corner.aside.extend(corner.along));
        let normal = (second - first).cross(third - first);
        // Finds the point of the face that has this offset from the line. Gives its distance along the line and its barycentric
        // weights.
        let under = |aside: DVec2| {
            let [a, b, c] = corners.map(|corner| corner.aside - aside);
            let areas = DVec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b)) * normal.z.signum();
            (areas.min_element() > 0.0).then(|| {
                let weights = areas / areas.element_sum();
                (weights.dot(DVec3::new(first.z, second.z, third.z)), weights)
            })
        };
        if let Some((along, _)) = under(DVec2::ZERO) {
            self.cross_core(along);
        }
        let onward = normal * (radius / normal.length()).copysign(normal.z);
        if let Some((along, weights)) = under(onward.truncate()) {
            self.enter(along - onward.z, Feature::Face(weights.to_array()));
        }
        if let Some((along, _)) = under(-onward.truncate()) {
            self.leave(along + onward.z);
        }
    }
}
