//! Names the piece of a shape that is at some point: the cell of a tile map, the triangle of a mesh, the part of a compound.

use bevy_math::{DAffine3, DVec2, DVec3, IVec2};
use bevy_reflect::Reflect;

use super::distance::{Posed, Separation};
use super::geometry::{Data, Geometry};
use super::piece::{Core, Piece};
use super::ray::{Ray, SweepLimits, inverse};
use super::tree::Boxes;

/// Cells whose distances differ by less than this share of a cell are equally near.
const TIE: f64 = 0.05;

/// One piece of a shape that has many.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
#[type_path = "collision_predict::shapes"]
pub enum ShapePiece {
    /// A solid cell of a tile map.
    Cell(IVec2),
    /// A triangle of a mesh, by its index.
    Triangle(u32),
    /// A segment of a polyline, by the index of its first point.
    Segment(u32),
    /// A part of a compound, by its index.
    Part(u32),
}

impl Geometry {
    /// The piece whose surface is nearest to a `point`, and how far away that surface is. The shape is placed by a `pose`, and
    /// its parts' rounding is multiplied by `scale`. Of cells that meet at the point, it is one with a free face toward or away
    /// from the `normal`. A shape of one piece, or a polygon, has no name for it.
    pub(super) fn nearest_piece(
        &self,
        (pose, scale): (&DAffine3, f64),
        [point, normal]: [DVec3; 2],
    ) -> (Option<ShapePiece>, f64) {
        let dot = Piece::point(point, 0.0);
        let distance = |piece: &Piece| {
            Separation::new(
                [piece, &dot].map(|piece| Posed {
                    piece,
                    rotation: None,
                    shift: DVec3::ZERO,
                }),
                0.0,
            )
            .distance
        };
        if let Some(piece) = self.only_piece(pose, 0.0) {
            return (None, distance(&piece));
        } else if let Data::Tiles(tiles) = &self.data {
            let size = tiles.cell_size.as_dvec2();
            let place = inverse(&pose.matrix3).map_or(DVec2::NAN, |inverse| {
                (inverse * (point - pose.translation)).truncate() / size
            });
            let across = IVec2::AXES[usize::from(
                normal.dot(pose.matrix3.y_axis.normalize()).abs()
                    > normal.dot(pose.matrix3.x_axis.normalize()).abs(),
            )];
            let is_hidden = |cell: IVec2| {
                tiles.is_solid(cell.saturating_add(across))
                    && tiles.is_solid(cell.saturating_sub(across))
            };
            let around = (0..25).map(|index| {
                place
                    .floor()
                    .as_ivec2()
                    .saturating_add(IVec2::new(index % 5 - 2, index / 5 - 2))
            });
            let gap = |cell: IVec2| {
                let offset = place - place.clamp(cell.as_dvec2(), cell.as_dvec2() + 1.0);
                (
                    Some(ShapePiece::Cell(cell)),
                    (pose.matrix3 * (offset * size).extend(0.0)).length(),
                )
            };
            let rank = |&((_, gap), is_hidden): &((Option<ShapePiece>, f64), bool)| {
                gap + if is_hidden {
                    TIE * size.min_element() * scale
                } else {
                    0.0
                }
            };
            let cells = around.filter(|&cell| place.is_finite() && tiles.is_solid(cell));
            return cells
                .map(|cell| (gap(cell), is_hidden(cell)))
                .min_by(|one, other| rank(one).total_cmp(&rank(other)))
                .map(|best| best.0)
                .unwrap_or((None, f64::INFINITY));
        }
        let (limits, mut nearest) = (
            SweepLimits::nearest(f64::from(f32::MAX)),
            (None, f64::INFINITY),
        );
        let ray = Ray::new(point, DVec3::ZERO, self.inner_radius * scale, [0.0; 2]).within(pose);
        _ = self.tree.sweep(&ray, &limits, |index, _| {
            let (corners, count) = self.data.facet(index);
            let facet = || distance(&Piece::new(&corners[..count], Core::Thin, pose, 0.0));
            let found = match &self.data {
                Data::Compound(parts) => {
                    let part = &parts[index as usize];
                    let gap = part
                        .shape
                        .geometry
                        .nearest_piece((&(*pose * part.pose), scale), [point, normal])
                        .1;
                    (
                        Some(ShapePiece::Part(index)),
                        gap - f64::from(part.shape.radius) * scale,
                    )
                }
                Data::Mesh(..) => (Some(ShapePiece::Triangle(index)), facet()),
                Data::Polyline(_) => (Some(ShapePiece::Segment(index)), facet()),
                _ => (None, facet()),
            };
            if found.1 < nearest.1 {
                nearest = found;
                limits.gap.set(found.1.max(0.0));
            }
            Ok::<_, ()>(())
        });
        nearest
    }
}
