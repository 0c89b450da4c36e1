//! Finds the pieces of two bodies that are near each other now, for avoidance.

use core::cell::Cell;

use super::bodies::{centre_path_of, shape_pair};
use super::convex::Sample;
use crate::geometry::{Nearness, PredictionVector, WideVector};
use crate::motion::Relative;
use crate::shape::{Piece, SweepLimits};
use crate::solve::budget::CutShort;
use crate::solve::collider::Collider;

/// Gives `visit` each pair of pieces whose gap is at most `range`. If the bodies are not both convex and their cores overlap, it
/// gives only the deepest overlap.
pub(crate) fn near_pieces<V: PredictionVector>(
    bodies @ [own, other]: [Collider<V>; 2],
    range: f64,
    work: &mut usize,
    visit: &mut dyn FnMut(Nearness<V::Wide>),
) -> Result<(), CutShort> {
    let (ours, theirs) = (own.path(), other.path());
    let relative = Relative::new(
        &ours,
        &theirs,
        other.ball.position.widen() - own.ball.position.widen(),
    );
    let pair = shape_pair(bodies, centre_path_of(&relative), Cell::from_mut(work));
    let mut report = |sample: Sample, piece: Option<&Piece>| {
        let points = piece
            .iter()
            .filter(|piece| piece.plane().is_none())
            .flat_map(|piece| &piece.points);
        let radius = piece.map_or(0.0, |piece| piece.radius);
        visit(Nearness {
            normal: V::Wide::from_3d(sample.cores.normal),
            gap: sample.gap,
            corners: points
                .map(|&point| relative.offset + V::Wide::from_3d(point))
                .collect(),
            radius,
            level: sample.cores.points[1].dot(sample.cores.normal) - radius,
            velocity: V::Wide::from_3d(sample.velocity),
        });
    };
    if !pair.is_convex()
        && let Some(now) = pair
            .separation(0.0, 0.0)?
            .map(|now| now.sample)
            .filter(Sample::is_within_solid)
    {
        report(now, None);
        return Ok(());
    }
    pair.each_pair([0.0; 2], &SweepLimits::soonest(range), &mut |pieces, _| {
        let sample = pieces.deepened(pieces.sample(0.0)?).0;
        if sample.gap <= range {
            report(sample, Some(pieces.pieces[1]));
        }
        Ok(())
    })
}
