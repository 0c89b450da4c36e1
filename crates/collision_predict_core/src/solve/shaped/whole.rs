//! Finds the contact, the closest approach and the near miss of two whole shapes, by combining the answers for their pieces.
//!
//! To tell a real collision from a touch or a slide, the pieces are *eroded*: they are shrunk slightly, and must still meet.

use bevy_math::DVec3;

use super::convex::{ConvexPair, Sample, TOLERANCE};
use super::pieces::ShapePair;
use crate::geometry::Touching;
use crate::shape::{Piece, SweepLimits};
use crate::solve::budget::CutShort;

/// Times that differ by less than this fraction count as the same, as when a body meets two pieces at their seam.
const SAME_TIME: f64 = 1e-9;
/// Under [`Touching::Misses`], pieces are eroded by this many times the rounding error.
const EROSION: f64 = 128.0;
/// A normal is reliable once the cores are this many times the rounding error apart.
pub(super) const CLEAR_OF_NOISE: f64 = 1e5;
/// A gap is clearly wider than another if they differ by this many times the largest difference that counts as level.
const CLEAR_OF_LEVEL: f64 = 1e3;
/// A pair that is nearly at rest on each other is searched again with more erosion each time, at most this many times.
const MOST_RETRIES: usize = 24;

/// Where two pieces first touch.
#[derive(Clone)]
pub(super) struct Contact {
    pub sample: Sample,
    /// The radius of the first piece.
    pub radius: f64,
    /// The two pieces, if the contact was found by a search through time. `None` if it was measured at a single time.
    pieces: Option<Box<[Piece; 2]>>,
    /// Whether the sample's normal is valid. Cores that touch have no direction between them until [`with_normal`] works one out.
    has_normal: bool,
}

impl Contact {
    pub fn new(sample: Sample, radius: f64) -> Self {
        Self {
            sample,
            radius,
            pieces: None,
            has_normal: true,
        }
    }

    /// The point halfway through the overlap, relative to the first body's centre. If the cores themselves overlap, it is a point
    /// that they share.
    pub fn point(&self) -> DVec3 {
        let Sample {
            cores, gap, noise, ..
        } = self.sample;
        cores.points[0]
            + cores.normal
                * if cores.distance >= -noise {
                    self.radius + gap / 2.0
                } else {
                    0.0
                }
    }
}

/// A contact, followed to its end.
pub(super) struct Hit {
    pub contact: Contact,
    /// When the shapes part. `None` if they have not parted by the time until which the contact was followed.
    pub exit: Option<f64>,
    pub deepest: Sample,
}

/// The first contact, if there is one, and the least gap at the start of the search.
type ContactAndGap = (Option<Contact>, f64);

impl ShapePair<'_> {
    /// The first contact in a span, followed until the time `end`.
    pub fn hit(
        &self,
        span: [f64; 2],
        end: f64,
        touching: Touching,
    ) -> Result<Option<Hit>, CutShort> {
        Ok(self.first_contact(span, touching)?.map(|contact| {
            // The contact is still reported if the work runs out while finding its exit or its depth.
            let exit = self.exit(&contact, end).ok().flatten();
            let deepest = self.deepest(&contact, exit, end).unwrap_or(contact.sample);
            Hit {
                contact,
                exit,
                deepest,
            }
        }))
    }

    /// The first contact in a span, with a valid normal.
    pub fn first_contact(
        &self,
        span @ [from, _]: [f64; 2],
        touching: Touching,
    ) -> Result<Option<Contact>, CutShort> {
        let Some(mut contact) = self.first_touch(span, touching)? else {
            return Ok(None);
        };
        let Some([a, b]) = contact.pieces.as_deref() else {
            return Ok(Some(contact));
        };
        // For a contact at the very start, the normal is chosen from all the pieces that touch then. If a touch counts as a miss,
        // that is done only when the shapes really overlap.
        if contact.sample.time == from
            && !self.is_convex()
            && let Some(now) = self.separation(from, 8.0 * contact.sample.noise)?
            && (touching == Touching::Collides || now.sample.gap < -EROSION * now.sample.noise)
        {
            return Ok(Some(now));
        }
        if !contact.has_normal {
            contact.sample = with_normal(&self.convex([a, b]), contact.sample, from)?;
        }
        Ok(Some(contact))
    }

    /// The first contact in a span. Its time is reliable, but its normal may not be.
    pub fn first_touch(
        &self,
        span @ [from, _]: [f64; 2],
        touching: Touching,
    ) -> Result<Option<Contact>, CutShort> {
        if self.is_enclosed(from)
            && let Some(now) = self.separation(from, 0.0)?
            && now.sample.gap < -now.sample.noise
        {
            return Ok(Some(now));
        }
        let erosion = (touching == Touching::Misses).then_some(0.0);
        let (mut found, gap_now) = self.search(span, erosion)?;
        let travel = |contact: &Contact| {
            contact
                .pieces
                .as_deref()
                .map_or(0.0, |[a, b]| self.convex([a, b]).travel(&contact.sample))
        };
        // In `f32`, a body that slides along a slope is never quite parallel to it. So that the body does not catch on the slope
        // or on a seam, a pair that starts within the tolerance is searched again with erosion.
        for _ in 0..MOST_RETRIES {
            let Some(travelled) = found
                .as_ref()
                .map(travel)
                .filter(|&travelled| travelled > 0.0 && gap_now <= TOLERANCE * travelled)
            else {
                break;
            };
            found = self.search(span, Some(4.0 * TOLERANCE * travelled))?.0;
            if found
                .as_ref()
                .is_none_or(|contact| travel(contact) <= 2.0 * travelled)
            {
                break;
            }
        }
        Ok(found)
    }

    /// When two shapes that touch now first sink deeper than `depth` into each other.
    pub fn sinking(&self, span: [f64; 2], depth: f64) -> Result<Option<f64>, CutShort> {
        Ok(self
            .search(span, Some(depth))?
            .0
            .map(|contact| contact.sample.time))
    }

    /// Finds the earliest contact of any two pieces. With an `erosion`, the pieces must sink into each other by about that much,
    /// and by more than the rounding error.
    fn search(
        &self,
        span @ [from, _]: [f64; 2],
        erosion: Option<f64>,
    ) -> Result<ContactAndGap, CutShort> {
        let (reach, mut gap_now) = (SweepLimits::soonest(0.0), f64::INFINITY);
        let mut best = None::<(Sample, [Piece; 2])>;
        self.each_pair(span, &reach, &mut |pair, [start, end]| {
            let (start, end) = (pair.sample(start)?, end.min(reach.until.get()).max(start));
            if start.time == from {
                gap_now = gap_now.min(start.gap);
            }
            let found = match erosion {
                Some(erosion) => match self.sunken_entry(&pair, start, [from, end], erosion)? {
                    None => self.entry_along_seam(&pair, start, [from, end])?,
                    sunken => sunken,
                },
                None => pair.entry(start, end, 0.0)?,
            };
            let Some(sample) = found else {
                return Ok(());
            };
            let is_best = match &best {
                Some((old, [a, b])) if sample.time >= old.time - SAME_TIME * old.time.abs() => {
                    // At a seam two pieces are met at once. The true face belongs to the piece that was nearer just before.
                    let before = just_before(&sample, from);
                    pair.sample(before)?.gap < self.convex([a, b]).sample(before)?.gap
                }
                _ => true,
            };
            if is_best {
                reach.until.set(sample.time + SAME_TIME * sample.time.abs());
                best = Some((sample, pair.pieces.map(Piece::clone)));
            }
            if sample.time == from {
                reach.stop();
            }
            Ok(())
        })?;
        let contact = |(sample, pieces): (Sample, [Piece; 2])| Contact {
            sample,
            radius: pieces[0].radius,
            pieces: Some(Box::new(pieces)),
            has_normal: erosion.is_some(),
        };
        Ok((best.map(contact), gap_now))
    }

    /// The start of the first contact in which two pieces sink in by more than the `erosion`, and do not only touch.
    fn sunken_entry(
        &self,
        pair: &ConvexPair,
        start: Sample,
        [from, until]: [f64; 2],
        erosion: f64,
    ) -> Result<Option<Sample>, CutShort> {
        let erosion = erosion + EROSION * start.noise;
        let mut pieces = pair.pieces.map(Piece::clone);
        let has_solid = pieces.iter().any(Piece::is_solid);
        let is_thin = pair.radii < 2.0 * erosion && !has_solid;
        // An edge is not shortened against a point, which could otherwise slip through the opening between two edges.
        let has_point = pieces.iter().any(|piece| piece.points.len() == 1);
        for piece in &mut pieces {
            if pair.radii < 2.0 * erosion && (piece.is_solid() || (!has_solid && !has_point)) {
                piece.shrink(if has_solid {
                    erosion
                } else {
                    EROSION * start.noise
                });
            }
            piece.radius *= 1.0 - (erosion / pair.radii).min(0.5);
        }
        let eroded = pair.with_pieces([&pieces[0], &pieces[1]]);

        let mut sample = eroded.sample(start.time)?;
        while let Some(sunk) = eroded.entry(sample, until, 0.0)? {
            // Two pieces with no thickness collide if they pass through each other, but not if they slide along each other.
            let (touch, is_flat) = if is_thin && pair.radii == 0.0 {
                eroded.deepened(sunk)
            } else {
                (sunk, false)
            };
            let delay = CLEAR_OF_NOISE * sunk.noise / sunk.velocity.length();
            let is_crossing = touch.closing_speed() > SAME_TIME * sunk.velocity.length();
            if !is_flat || (is_crossing && (sunk.time > from || self.is_enclosed(from + delay))) {
                let sunk = with_normal(&eroded, sunk, from)?;
                let earlier = (sunk.time - 4.0 * erosion / sunk.closing_speed().abs()).max(from);
                let first = pair
                    .entry(pair.sample(earlier)?, sunk.time, 0.0)?
                    .unwrap_or(sunk);
                return Ok(Some(match sunk.time == from {
                    true => pair.deepened(first).0,
                    false => with_normal_of(first, &sunk),
                }));
            }
            match eroded.exit(sunk, until)?.map(|exit| exit + delay) {
                Some(parted) if parted < until => sample = eroded.sample(parted)?,
                _ => break,
            }
        }
        Ok(None)
    }

    /// Finds where a point or a segment slips in between two solid parts that lie flush. It only touches each part, but it is
    /// inside the whole shape.
    fn entry_along_seam(
        &self,
        pair: &ConvexPair,
        start: Sample,
        [from, until]: [f64; 2],
    ) -> Result<Option<Sample>, CutShort> {
        let is_host = |&body: &usize| {
            !self.figures[body].is_convex()
                && pair.pieces[body].is_solid()
                && !pair.pieces[1 - body].is_solid()
        };
        let Some(host) = (0..2).find(is_host).filter(|_| pair.radii == 0.0) else {
            return Ok(None);
        };
        let Some(touch) = pair.entry(start, until, 0.0)? else {
            return Ok(None);
        };
        let (depth, speed) = (CLEAR_OF_NOISE * touch.noise, touch.velocity.length());
        let within = pair.sample(
            touch.time
                + if speed > 0.0 {
                    16.0 * depth / speed
                } else {
                    0.0
                },
        )?;
        let is_buried = within.touches() && self.is_surrounded(host, &within, depth);
        is_buried
            .then(|| with_normal(pair, touch, from))
            .transpose()
    }

    /// The nearest two pieces at one time, or the deepest two if any overlap. `None` if their gap is more than `gap`.
    pub fn separation(&self, time: f64, gap: f64) -> Result<Option<Contact>, CutShort> {
        let (reach, mut best) = (SweepLimits::nearest(gap), None::<Contact>);
        let mut is_flat = false;
        self.each_pair([time; 2], &reach, &mut |pair, _| {
            let (sample, has_no_depth) = pair.deepened(pair.sample(time)?);
            let is_best = best.as_ref().map_or(
                sample.gap <= reach.gap.get(),
                |Contact { sample: old, .. }| {
                    // Of two equal gaps, the one with the lower closing speed wins. A body that slides over a seam touches the
                    // side of the next piece, but does not run into it.
                    let is_gentler = sample.closing_speed().abs() < old.closing_speed().abs();
                    sample.gap < old.gap - 4.0 * sample.noise
                        || (sample.gap <= old.gap + 4.0 * sample.noise && is_gentler)
                },
            );
            if is_best {
                reach.gap.set(sample.gap.max(0.0) + 4.0 * sample.noise);
                (best, is_flat) = (
                    Some(Contact::new(sample, pair.pieces[0].radius)),
                    has_no_depth,
                );
            }
            Ok(())
        })?;
        if let Some(Contact { sample, .. }) = &mut best
            && is_flat
            && self.points_into_first(sample)
        {
            sample.cores.normal *= -1.0;
        }
        let is_flush = best
            .as_ref()
            .is_none_or(|best| best.sample.gap >= -EROSION * best.sample.noise);
        let enclosed = self.deepest_enclosed(time, is_flush)?;
        Ok(enclosed
            .filter(|it| {
                best.as_ref()
                    .is_none_or(|best| it.sample.gap < best.sample.gap)
            })
            .or(best))
    }

    /// Whether the normal is the wrong way round, for a sample whose point lies exactly on an outline.
    fn points_into_first(&self, sample: &Sample) -> bool {
        let (moment, step) = (
            self.flight.at(sample.time),
            sample.cores.normal * CLEAR_OF_NOISE * sample.noise,
        );
        let point = sample.cores.points[0];
        self.figures[0].encloses(moment.unturned(0, point + step))
            || self.figures[1].encloses(moment.unturned(1, point - step - moment.state.position))
    }

    /// When the shapes first part after a contact. `None` if they have not parted by `until`.
    pub fn exit(&self, contact: &Contact, until: f64) -> Result<Option<f64>, CutShort> {
        let mut time = contact.sample.time;
        if let Some([a, b]) = contact.pieces.as_deref() {
            match self.convex([a, b]).exit(contact.sample, until)? {
                Some(exit) if !self.is_convex() => time = exit,
                exit => return Ok(exit),
            }
        }
        loop {
            let (reach, mut last) = (SweepLimits::soonest(4.0 * contact.sample.noise), time);
            self.each_pair([time; 2], &reach, &mut |pair, _| {
                let sample = pair.sample(time)?;
                if sample.touches() {
                    last = last.max(pair.exit(sample, until)?.unwrap_or(f64::INFINITY));
                }
                Ok(())
            })?;
            if last == f64::INFINITY {
                return Ok(None);
            } else if last > time + SAME_TIME * time.abs() {
                time = last;
                continue;
            }
            // No pieces touch any longer, but one shape may now be inside the other's outline.
            let delay = CLEAR_OF_NOISE * contact.sample.noise / contact.sample.velocity.length();
            let after = time
                + if delay.is_finite() {
                    delay.max(SAME_TIME * time.abs())
                } else {
                    SAME_TIME * time.abs()
                };
            if !self.is_enclosed(after) {
                return Ok(Some(last));
            }
            match self.search([after.min(until), until], None)?.0 {
                Some(edge) if after < until => time = edge.sample.time,
                _ => return Ok(None),
            }
        }
    }

    /// The sample at which the shapes are nearest during a contact. If their cores overlap, the result is a depth that they do
    /// reach, but it may not be the greatest.
    pub fn deepest(
        &self,
        contact: &Contact,
        exit: Option<f64>,
        until: f64,
    ) -> Result<Sample, CutShort> {
        let (start, mut best) = (contact.sample.time, contact.sample);
        // A contact that never ends is probed until the bodies have moved by about the smaller body's radius.
        let endless = start
            + (self.figures[0]
                .radius
                .min(self.figures[1].radius)
                .max(best.noise / TOLERANCE / TOLERANCE))
                / best.velocity.length();
        let end = exit.unwrap_or(until);
        let last = if end.is_finite() {
            end
        } else if endless.is_finite() {
            endless
        } else {
            start
        };
        for share in [0.5, 0.9375] {
            let found = self.separation(start + (last - start) * share, 0.0)?;
            best = found
                .map(|found| found.sample)
                .filter(|found| found.gap < best.gap - found.noise)
                .unwrap_or(best);
            if best.cores.distance < -best.noise {
                return Ok(best);
            } else if best.gap < -best.noise {
                break;
            }
        }
        if best.cores.distance <= best.noise {
            return Ok(best);
        }
        Ok(self
            .nearest(
                [start, end],
                best.gap + TOLERANCE * best.gap.abs() + best.noise,
            )?
            .unwrap_or(best))
    }

    /// The sample at which the shapes are nearest in a span, if their gap there is at most `gap`. Of equally near samples, the
    /// earliest is chosen. If the cores meet, it is their first touch.
    pub fn nearest(&self, span: [f64; 2], gap: f64) -> Result<Option<Sample>, CutShort> {
        let (reach, mut best) = (SweepLimits::nearest(gap.max(0.0)), None::<Sample>);
        self.each_pair(span, &reach, &mut |pair, [start, end]| {
            let bound = best.map_or(gap, |best| {
                best.gap + pair.slack(&best) * if start < best.time { 1.0 } else { -1.0 }
            });
            if let Some(found) = pair.nearest(pair.sample(start)?, end, bound)?
                && best.is_none_or(|best| {
                    found.time < best.time
                        || (found.gap < best.gap - pair.slack(&best)
                            && found.is_nearer_than(&best, &self.flight))
                })
            {
                reach.gap.set(
                    (found.gap + pair.slack(&found))
                        .max(0.0)
                        .min(reach.gap.get()),
                );
                best = Some(found);
            }
            Ok(())
        })?;
        Ok(best)
    }

    /// The first sample at which the shapes stop closing with a gap of at most `gap`.
    pub fn first_dip(
        &self,
        span @ [from, _]: [f64; 2],
        gap: f64,
    ) -> Result<Option<Sample>, CutShort> {
        let (reach, mut best) = (SweepLimits::soonest(gap), None::<Sample>);
        self.each_pair(span, &reach, &mut |pair, [start, end]| {
            let mut sample = pair.sample(start)?;
            while let Some(dip) =
                pair.next_dip(sample, end.min(reach.until.get()).max(start), gap)?
            {
                if self.is_convex() || self.is_whole_dip(&pair, &dip, from)? {
                    reach.until.set(dip.time);
                    best = Some(dip);
                    break;
                }
                sample = dip;
            }
            Ok(())
        })?;
        Ok(best)
    }

    /// Whether the `dip` of one `pair` of pieces is a dip for the whole shapes too. It is not if other pieces are nearer then, or
    /// were as near just before, as happens along a wall with seams.
    fn is_whole_dip(&self, pair: &ConvexPair, dip: &Sample, from: f64) -> Result<bool, CutShort> {
        let level = TOLERANCE * TOLERANCE.sqrt() * dip.gap.abs() + 16.0 * dip.noise;
        if self.separation(dip.time, dip.gap - level)?.is_some() {
            return Ok(false);
        }
        // Step back in time until this pair is clearly further apart. That takes much longer along an edge than round a corner.
        let length = (level * dip.cores.distance).sqrt();
        let mut back = (length / dip.velocity.length()).max(TOLERANCE * dip.time.abs());
        let before = loop {
            let before = pair.sample((dip.time - back).max(from))?;
            if before.gap > dip.gap + CLEAR_OF_LEVEL * level || before.time == from {
                break before;
            }
            back *= 4.0;
        };
        let as_near = dip.gap + (before.gap - dip.gap) / 2.0;
        Ok(self.separation(before.time, as_near)?.is_none())
    }
}

/// A time shortly before a sample at which two pieces touch, when they are still clearly apart. It is no earlier than `from`.
fn just_before(sample: &Sample, from: f64) -> f64 {
    let seconds = (CLEAR_OF_NOISE * sample.noise / sample.velocity.length())
        .max(0.1 * TOLERANCE * (sample.time - from));
    (sample.time - seconds).max(from)
}

/// Gives a sample a reliable normal. Cores that touch have no direction between them, so the normal is taken from just before.
fn with_normal(pair: &ConvexPair, sample: Sample, from: f64) -> Result<Sample, CutShort> {
    if sample.cores.distance > CLEAR_OF_NOISE * sample.noise {
        return Ok(sample);
    }
    let before = pair.deepened(pair.sample(just_before(&sample, from))?).0;
    Ok(if sample.time == from {
        before
    } else {
        with_normal_of(sample, &before)
    })
}

fn with_normal_of(mut sample: Sample, other: &Sample) -> Sample {
    sample.cores.normal = other.cores.normal.normalize_or(DVec3::X);
    sample
}
