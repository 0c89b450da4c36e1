//! Draws shapes, piece by piece.

use bevy_math::{DMat3, DVec3};
use collision_predict_core::{
    geometry::{PredictionVector, WideVector},
    shape::{Figure, Piece, hull_edges},
};

/// The rounding of a hull is drawn as a ball at each corner, for at most this many corners.
const MOST_BALLS: usize = 32;
/// A half-plane is drawn this far each way, which is several screens.
const HALF_PLANE_EXTENT: f64 = 1e4;
/// A half-space is drawn as a grid with this many lines on each side of its origin, a unit apart.
const GRID_LINES: i32 = 16;

/// One stroke of an outline: a line between two points, or a ball with its centre and radius.
pub(super) enum Mark<V> {
    Line([V; 2]),
    Ball(V, f32),
}

/// Calls `draw` with the marks of a `figure` that is rotated and then put at `centre`. Pieces are skipped if their bounding
/// ball is not `wanted`. Each piece that is drawn takes one from the budget `left`. Returns `false` if the budget ran out.
pub(super) fn outline<V: PredictionVector>(
    figure: Figure,
    (rotation, centre): (DMat3, V),
    wanted: &dyn Fn(V, f32) -> bool,
    left: &mut usize,
    draw: &mut dyn FnMut(Mark<V>),
) -> bool {
    let place = |point: DVec3| V::narrow(centre.widen() + V::Wide::from_3d(rotation * point));
    let drawn = figure.select(
        &|centre, radius| wanted(place(centre), radius as f32),
        &mut |piece| {
            *left = left.checked_sub(1).ok_or(())?;
            lines(piece, V::AXES, &mut |ends| {
                draw(Mark::Line(ends.map(place)))
            });
            if piece.radius > 0.0 && piece.plane().is_none() {
                piece
                    .points
                    .iter()
                    .take(MOST_BALLS)
                    .for_each(|&point| draw(Mark::Ball(place(point), piece.radius as f32)));
            }
            Ok::<_, ()>(())
        },
    );
    drawn.is_ok()
}

/// Calls `draw` with the two ends of each straight line in the outline of a `piece`.
fn lines(piece: &Piece, axes: usize, draw: &mut dyn FnMut([DVec3; 2])) {
    if let Some(normal) = piece.plane() {
        let origin = piece.points[0] + normal * piece.radius;
        if axes == 2 {
            return draw(
                [-HALF_PLANE_EXTENT, HALF_PLANE_EXTENT]
                    .map(|way| origin + normal.cross(DVec3::Z) * way),
            );
        }
        let (x, y) = normal.any_orthonormal_pair();
        for (line, [along, across]) in
            (-GRID_LINES..=GRID_LINES).flat_map(|line| [(line, [x, y]), (line, [y, x])])
        {
            draw(
                [-GRID_LINES, GRID_LINES]
                    .map(|way| origin + along * f64::from(way) + across * f64::from(line)),
            );
        }
        return;
    }
    for ends @ [from, to] in hull_edges(&piece.points, axes) {
        let Some(along) = (to - from).try_normalize() else {
            continue;
        };
        let (x, y) = if axes == 2 {
            (along.cross(DVec3::Z), DVec3::ZERO)
        } else {
            along.any_orthonormal_pair()
        };
        let sides = if piece.radius > 0.0 { 2 * axes - 2 } else { 1 };
        // The edge of a rounded solid is drawn only on its outer side.
        let is_outer = |side: &DVec3| {
            piece.radius == 0.0 || !piece.is_solid() || side.dot(from - piece.centre()) > 0.0
        };
        for side in [x, -x, y, -y].into_iter().take(sides).filter(is_outer) {
            draw(ends.map(|end| end + side * piece.radius));
        }
    }
}
