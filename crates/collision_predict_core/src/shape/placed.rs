//! A shape with its body's present transform, and the searches for its pieces.

use std::borrow::Cow;

use bevy_math::{DAffine3, DMat3, DVec2, DVec3, Quat};

use super::aabb::Aabb;
use super::bent_ray::BentRay;
use super::distance::{Posed, Separation};
use super::geometry::{Data, PieceSearch, Shape};
use super::naming::ShapePiece;
use super::piece::{INLINE_POINTS, Piece};
use super::ray::{Ray, SweepLimits};
use super::tiles::Grid;
use super::tree::Boxes;
use crate::geometry::PredictionVector;

/// A shape with its pose. Positions are relative to the centre of its bounding ball.
#[derive(Clone, Debug)]
pub struct Placed {
    /// A cached copy of the shape's only piece, if that piece is small enough to need no allocation.
    piece: Option<Piece>,
    shape: Shape,
    /// Maps the shape's own space to offsets from the centre of the ball.
    pose: DAffine3,
    /// The factor by which the shape's rounding is scaled.
    scale: f64,
    /// Extra rounding, in world units.
    margin: f32,
}

impl Placed {
    /// The centre and the radius of a bounding ball for a shape. `pose` places the shape in the world, and must stretch no length
    /// by more than `scale`.
    #[inline]
    pub fn ball<V: PredictionVector>(shape: &Shape, pose: &DAffine3, scale: f64) -> (V, f32) {
        let geometry = &*shape.geometry;
        let exact = pose.transform_point3(geometry.centre);
        // Adding zero turns -0.0 into 0.0.
        let centre = exact.as_vec3() + 0.0;
        // This covers the rounding of the centre to `f32`. It is a power of two, so the radius seldom changes as the body moves.
        let rounding =
            f32::from_bits(centre.abs().max_element().to_bits() & f32::INFINITY.to_bits())
                * f32::EPSILON;
        let rounding = if geometry.centre == DVec3::ZERO && exact == centre.as_dvec3() {
            0.0
        } else {
            rounding
        };
        let radius =
            (geometry.ball_radius + geometry.inner_radius + f64::from(shape.radius)) * scale;
        let radius = match geometry.ball_radius.is_finite() {
            true => radius as f32 * (1.0 + 4.0 * f32::EPSILON) + rounding,
            false => f32::MAX,
        };
        (V::from_world(centre), radius)
    }

    /// Places a shape whose [`ball`](Self::ball) has this `centre`.
    #[inline]
    pub fn new(shape: &Shape, pose: &DAffine3, scale: f64, centre: DVec3) -> Self {
        let pose = DAffine3 {
            translation: pose.translation - centre,
            ..*pose
        };
        let mut placed = Self {
            piece: None,
            shape: shape.clone(),
            pose,
            scale,
            margin: 0.0,
        };
        placed.set_margin(0.0);
        placed
    }

    /// Widens the shape by `margin` on top of its rounding, in place of any earlier margin.
    #[inline]
    pub(crate) fn set_margin(&mut self, margin: f32) {
        self.margin = margin;
        if matches!(&self.shape.geometry.data, Data::Convex(points) if points.len() <= INLINE_POINTS)
        {
            self.piece = self.shape.geometry.only_piece(&self.pose, self.radius());
        }
    }

    /// The same shape after a `turn` about the centre of its ball.
    pub(crate) fn turned(&self, turn: DMat3) -> Self {
        let mut turned = Self {
            pose: DAffine3::from_mat3(turn) * self.pose,
            ..self.clone()
        };
        turned.set_margin(self.margin);
        turned
    }

    /// An upper bound on how far apart the points of two placements are, after each has made its turn about its centre. It is
    /// infinite if they are of different shapes.
    pub(crate) fn distance([(one, our_turn), (other, their_turn)]: [(&Self, DMat3); 2]) -> f64 {
        if !one.shape.is_alike(&other.shape) {
            return f64::INFINITY;
        }
        let rounding = (one.radius() - other.radius()).abs();
        // A capsule that turns about its own axis stays as it is.
        if let Some((ours, theirs)) = one.piece.as_ref().zip(other.piece.as_ref()) {
            let points = ours.points.iter().zip(&theirs.points);
            return rounding
                + points
                    .map(|(&a, &b)| (our_turn * a).distance(their_turn * b))
                    .fold(0.0, f64::max);
        }
        let change = our_turn * one.pose.matrix3 - their_turn * other.pose.matrix3;
        rounding + (change.abs() * one.shape.geometry.bounds.half_size()).length()
    }

    /// About half of the shape's least width, in a space of this many `axes`.
    pub(crate) fn thickness(&self, axes: usize) -> f64 {
        let geometry = &self.shape.geometry;
        let halves = geometry.bounds.half_size();
        let widths = (0..axes).map(|axis| halves[axis] * self.pose.matrix3.col(axis).length());
        let core =
            Some(widths.fold(f64::INFINITY, f64::min)).filter(|_| geometry.ball_radius.is_finite());
        core.unwrap_or(0.0) + self.radius() + geometry.inner_radius * self.scale
    }

    /// The vectors from its centre to the middles of two adjacent sides, if it is a 2D box with no rounding.
    #[inline]
    pub(crate) fn half_axes(&self) -> Option<[DVec2; 2]> {
        self.piece.as_ref()?.half_axes()
    }

    /// Whether [`new`](Self::new) would give this same placement for these arguments, apart from the margin.
    #[inline]
    pub(crate) fn is(&self, shape: &Shape, pose: &DAffine3, scale: f64, centre: DVec3) -> bool {
        self.is_of(shape)
            && (self.pose.matrix3, self.pose.translation, self.scale)
                == (pose.matrix3, pose.translation - centre, scale)
    }

    /// Whether this is a placement of `shape` or of a clone of it.
    #[inline]
    pub(crate) fn is_of(&self, shape: &Shape) -> bool {
        self.shape.identity() == shape.identity()
    }

    /// Its cells, if it is a tile map that is neither rotated nor mirrored.
    #[inline(always)]
    pub(crate) fn grid(&self) -> Option<Grid<'_>> {
        let Data::Tiles(tiles) = &self.shape.geometry.data else {
            return None;
        };
        let (x, y) = (self.pose.matrix3.x_axis, self.pose.matrix3.y_axis);
        (x.y == 0.0 && y.x == 0.0 && x.x > 0.0 && y.y > 0.0).then(|| {
            Grid::new(
                tiles,
                self.origin().truncate(),
                DVec2::new(x.x, y.y),
                self.radius(),
            )
        })
    }

    /// The piece that is touched with some `normal` at a `point`, which is relative to the centre of its ball.
    pub(crate) fn piece_at(&self, point: DVec3, normal: DVec3) -> Option<ShapePiece> {
        self.shape
            .geometry
            .nearest_piece((&self.pose, self.scale), [point, normal])
            .0
    }

    pub(crate) fn has_fault(&self) -> bool {
        self.shape.fault().is_some()
    }

    /// The direction of the shape's own y axis.
    pub(crate) fn up(&self) -> DVec3 {
        self.pose.matrix3.y_axis.normalize_or(DVec3::Y)
    }

    /// The shape's own origin, relative to the centre of its ball.
    pub fn origin(&self) -> DVec3 {
        self.pose.translation
    }

    /// A world-space box around the shape and a further `margin`, for a body at `centre`.
    pub(crate) fn aabb(&self, centre: DVec3, margin: f32) -> Aabb {
        let pose = DAffine3 {
            translation: self.pose.translation + centre,
            ..self.pose
        };
        self.shape.geometry.bounds.moved(
            &pose,
            f64::from(margin) + self.radius() + self.shape.geometry.inner_radius * self.scale,
        )
    }

    /// The rounding of the whole shape in world units, with the margin.
    #[inline(always)]
    fn radius(&self) -> f64 {
        f64::from(self.shape.radius) * self.scale + f64::from(self.margin)
    }
}

/// The rotation matrix of a quaternion, which need not be normalized. It uses only scalar arithmetic.
#[inline]
pub fn rotation_matrix(rotation: Quat) -> DMat3 {
    let [x, y, z, w] = rotation.to_array().map(f64::from);
    let twice = 2.0 / (x * x + y * y + z * z + w * w);
    let across = DMat3::from_cols_array(&[
        -y * y - z * z,
        x * y + w * z,
        x * z - w * y,
        x * y - w * z,
        -x * x - z * z,
        y * z + w * x,
        x * z + w * y,
        y * z - w * x,
        -x * x - y * y,
    ]);
    DMat3::IDENTITY + across * twice
}

/// A body's shape, or its ball if it has no shape. Positions are relative to the body's centre, before any predicted turn.
#[derive(Clone, Copy)]
pub struct Figure<'a> {
    pub(crate) shape: Option<&'a Placed>,
    /// The radius of the body's bounding ball.
    pub(crate) radius: f64,
}

impl<'a> Figure<'a> {
    #[inline(always)]
    pub(crate) fn new(shape: Option<&'a Placed>, radius: f32) -> Self {
        Self {
            shape,
            radius: radius.into(),
        }
    }

    /// How many pieces it has.
    #[inline]
    pub fn pieces(self) -> usize {
        self.shape.map_or(1, |placed| placed.shape.geometry.pieces)
    }

    /// Its one piece, if it is a ball, a hull or a half-space.
    #[inline(always)]
    pub(crate) fn only_piece(self) -> Option<Cow<'a, Piece>> {
        match self.shape {
            Some(Placed {
                piece: Some(piece), ..
            }) => Some(Cow::Borrowed(piece)),
            Some(placed) => (placed
                .shape
                .geometry
                .only_piece(&placed.pose, placed.radius()))
            .map(Cow::Owned),
            None => Some(Cow::Owned(Piece::ball(self.radius))),
        }
    }

    #[inline]
    pub(crate) fn is_convex(self) -> bool {
        (self.shape).is_none_or(|placed| {
            placed.piece.is_some()
                || matches!(
                    placed.shape.geometry.data,
                    Data::Convex(_) | Data::HalfSpace(_)
                )
        })
    }

    /// Whether any of its pieces are the outline of a solid.
    #[inline]
    pub(crate) fn has_outline(self) -> bool {
        self.shape
            .is_some_and(|placed| placed.shape.geometry.has_outline)
    }

    /// Whether a point is inside the outline of one of its polygons or tile maps.
    pub(crate) fn encloses(self, point: DVec3) -> bool {
        self.shape
            .is_some_and(|placed| placed.shape.geometry.encloses(&placed.pose, point))
    }

    /// Whether a point is inside an outline, or is within `noise` of any piece.
    pub(crate) fn is_solid_at(self, point: DVec3, noise: f64) -> bool {
        let (dot, ray) = (
            Piece::point(point, 0.0),
            Ray::new(point, DVec3::ZERO, noise, [0.0; 2]),
        );
        let found = self.sweep(ray, &SweepLimits::soonest(0.0), &mut |piece, _| {
            let pair = [piece, &dot].map(|piece| Posed {
                piece,
                rotation: None,
                shift: DVec3::ZERO,
            });
            if Separation::new(pair, noise).distance <= piece.radius + noise {
                Err(())
            } else {
                Ok(())
            }
        });
        found.is_err() || self.encloses(point)
    }

    /// Gives `visit` each piece that the `ray` may touch, with the span of time in which it may touch that piece.
    pub(crate) fn sweep<E>(
        self,
        ray: Ray,
        reach: &SweepLimits,
        visit: &mut dyn FnMut(&Piece, [f64; 2]) -> Result<(), E>,
    ) -> Result<(), E> {
        self.find(&RaySearch(ray, reach), visit)
    }

    /// Like [`sweep`](Self::sweep), for a rounded box on a parabola.
    pub(crate) fn sweep_bent<E>(
        self,
        ray: &BentRay,
        visit: &mut dyn FnMut(&Piece, [f64; 2]) -> Result<(), E>,
    ) -> Result<(), E> {
        self.find(ray, visit)
    }

    /// Gives `visit` the pieces whose bounding balls pass the test `wanted`, which takes a centre and a radius. The test is also
    /// put to groups of pieces, and a figure of one piece is visited with no test.
    pub fn select<E>(
        self,
        wanted: &dyn Fn(DVec3, f64) -> bool,
        visit: &mut dyn FnMut(&Piece) -> Result<(), E>,
    ) -> Result<(), E> {
        self.find(&BallSearch(wanted), &mut |piece, _| visit(piece))
    }

    #[inline]
    fn find<E>(
        self,
        search: &impl PieceSearch,
        visit: &mut dyn FnMut(&Piece, [f64; 2]) -> Result<(), E>,
    ) -> Result<(), E> {
        match self.shape {
            Some(placed) => placed.shape.geometry.find(
                (&placed.pose, placed.radius(), placed.scale),
                search,
                visit,
            ),
            None => visit(&Piece::ball(self.radius), search.span()),
        }
    }
}

/// The search behind [`Figure::sweep`].
struct RaySearch<'a>(Ray, &'a SweepLimits);

impl PieceSearch for RaySearch<'_> {
    fn span(&self) -> [f64; 2] {
        self.0.span
    }

    #[inline]
    fn run<E>(
        &self,
        boxes: &impl Boxes,
        pose: &DAffine3,
        radius: f64,
        visit: impl FnMut(u32, [f64; 2]) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut ray = self.0.within(pose);
        ray.radius += radius;
        boxes.sweep(&ray, self.1, visit)
    }
}

/// The search behind [`Figure::select`].
struct BallSearch<'a>(&'a dyn Fn(DVec3, f64) -> bool);

impl PieceSearch for BallSearch<'_> {
    fn span(&self) -> [f64; 2] {
        [0.0; 2]
    }

    fn run<E>(
        &self,
        boxes: &impl Boxes,
        pose: &DAffine3,
        radius: f64,
        mut visit: impl FnMut(u32, [f64; 2]) -> Result<(), E>,
    ) -> Result<(), E> {
        let is_wanted = |aabb: Aabb| {
            let aabb = aabb.moved(pose, radius);
            aabb == Aabb::EVERYTHING || self.0(aabb.centre(), aabb.half_size().length())
        };
        boxes.select(is_wanted, |item| visit(item, [0.0; 2]))
    }
}
