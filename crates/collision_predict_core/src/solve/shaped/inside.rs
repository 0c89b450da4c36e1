//! Finds overlaps that no pair of pieces shows. The pieces of a polygon or a tile map are only its outline, and a piece of
//! another body may lie wholly inside that outline.
//!
//! The *host* is the body with the outline, and the *guest* is the other body.

use bevy_math::DVec3;

use super::convex::Sample;
use super::pieces::ShapePair;
use super::whole::Contact;
use crate::shape::{Piece, Ray, SweepLimits};
use crate::solve::budget::CutShort;

/// The solid behind an edge is probed at this fraction of the edge's length from it.
const NUDGE: f64 = 1e-3;
/// At most this many enclosed pieces are measured to find the deepest.
const MOST_PIECES: usize = 32;
/// The half size of a box whose corners are used as probes. Its sides differ so that a seam is unlikely to lie along a diagonal.
const ASKEW: DVec3 = DVec3::new(1.0, 0.83, 0.61);

impl ShapePair<'_> {
    /// Whether a piece of either body lies inside an outline of the other. The answer is reliable only if no cores cross.
    #[inline]
    pub fn is_enclosed(&self, time: f64) -> bool {
        self.each_enclosed(time, &mut |_, _, _| Err(())).is_err()
    }

    /// Whether `host` is solid on every side of its point in a `sample`, judging by probes at about this `distance`.
    pub fn is_surrounded(&self, host: usize, sample: &Sample, distance: f64) -> bool {
        let moment = self.flight.at(sample.time);
        let centre = if host == 0 {
            DVec3::ZERO
        } else {
            moment.state.position
        };
        let point = moment.unturned(host, sample.cores.points[host] - centre);
        (0..1 << self.axes).all(|corner: u8| {
            let side =
                |axis: usize| f64::from(corner >> axis & 1) * 2.0 - f64::from(axis < self.axes);
            let way = DVec3::new(side(0), side(1), side(2)) * ASKEW;
            self.figures[host].is_solid_at(point + way * distance, sample.noise)
        })
    }

    /// Calls `visit` for each enclosed piece, with the host's index, the guest's piece, and a point of the guest that is inside
    /// the host.
    fn each_enclosed<E>(
        &self,
        time: f64,
        visit: &mut dyn FnMut(usize, &Piece, DVec3) -> Result<(), E>,
    ) -> Result<(), E> {
        for host in (0..2).filter(|&host| self.figures[host].has_outline()) {
            let (moment, guest) = (self.flight.at(time), 1 - host);
            let (outer, inner) = (self.figures[host], self.figures[guest]);
            let is_in_host = |point| {
                outer.encloses(
                    moment.unturned(host, moment.offset_from(host) + moment.turned(guest, point)),
                )
            };
            let around = Ray::new(
                moment.unturned(guest, moment.offset_from(guest)),
                DVec3::ZERO,
                outer.radius,
                [0.0; 2],
            );
            inner.sweep(around, &SweepLimits::soonest(0.0), &mut |piece, _| {
                let centre = piece.centre();
                // Two outlines may coincide, as those of tile maps on one grid do, so the solid just behind the edge is tested
                // too.
                let behind = match piece.points[..] {
                    [from, to] if inner.has_outline() => {
                        let aside = DVec3::Z.cross(to - from) * NUDGE;
                        [centre + aside, centre - aside]
                            .into_iter()
                            .find(|&point| inner.encloses(point) && is_in_host(point))
                    }
                    _ => None,
                };
                match behind
                    .or_else(|| (piece.plane().is_none() && is_in_host(centre)).then_some(centre))
                {
                    Some(point) => visit(host, piece, point),
                    None => Ok(()),
                }
            })?;
        }
        Ok(())
    }

    /// The contact of the piece that is deepest inside an outline, with its shortest way out. `is_flush` says that no two pieces
    /// sink into each other. In that case a piece that lies along the outline is measured too, by a point of it that is inside.
    pub fn deepest_enclosed(&self, time: f64, is_flush: bool) -> Result<Option<Contact>, CutShort> {
        let (mut best, mut left) = (None::<Contact>, MOST_PIECES);
        let searched = self.each_enclosed(time, &mut |host, piece, point| {
            left = left.checked_sub(1).ok_or(None)?;
            let mut found = self.way_out(host, piece, time)?;
            if found.is_none() && is_flush {
                found = self.way_out(host, &Piece::point(point, piece.radius), time)?;
            }
            if let Some(found) = found.filter(|it| {
                best.as_ref()
                    .is_none_or(|best| it.sample.gap < best.sample.gap)
            }) {
                best = Some(found);
            }
            Ok(())
        });
        searched
            .or_else(|stop: Option<CutShort>| stop.map_or(Ok(()), Err))
            .map(|()| best)
    }

    /// The shortest way out for a piece that is inside an outline of `host`, as a contact with a negative distance. `None` if the
    /// piece's core touches the outline.
    fn way_out(&self, host: usize, piece: &Piece, time: f64) -> Result<Option<Contact>, CutShort> {
        let (reach, mut nearest) = (SweepLimits::nearest(f64::INFINITY), None::<Contact>);
        self.each_pair_with((host, piece), time, &reach, &mut |pair| {
            let sample = pair.sample(time)?;
            if nearest
                .as_ref()
                .is_none_or(|old| sample.gap < old.sample.gap)
            {
                reach.gap.set(sample.gap.max(0.0));
                nearest = Some(Contact::new(sample, pair.pieces[0].radius));
            }
            Ok(())
        })?;
        nearest.take_if(|it| it.sample.cores.distance <= 4.0 * it.sample.noise);
        if let Some(Contact { sample, .. }) = &mut nearest {
            sample.gap -= 2.0 * sample.cores.distance;
            sample.cores.distance *= -1.0;
            sample.cores.normal *= -1.0;
            // The guest's point is inside the host, so both bodies contain it.
            sample.cores.points = [sample.cores.points[1 - host]; 2];
        }
        Ok(nearest)
    }
}
