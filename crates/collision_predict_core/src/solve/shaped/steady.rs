//! Finds the contact of two whole shapes in steady flight, by joining the passages of their pieces.
//!
//! It answers only clear-cut cases. Grazing, resting and sliding are left to `whole.rs`, which has the rules for them.

use bevy_math::DVec3;
use smallvec::SmallVec;

use super::convex::{NOISE, Sample, spend};
use super::passage::{Line, Passage, Unsure};
use super::pieces::ShapePair;
use super::whole::{CLEAR_OF_NOISE, Contact, Hit};
use crate::shape::{Separation, SweepLimits};
use crate::solve::budget::CutShort;

/// A contact whose closing speed is below this fraction of the relative speed is nearly a slide, and so is borderline.
pub(super) const SHALLOWEST: f64 = 1e-4;
/// A contact that involves more pairs of pieces than this is left to `whole.rs`.
const MOST_PASSAGES: usize = 64;
/// Pieces that are rounded by at least this many times the [doubt](super::passage::doubt) have no sharp corner to catch at a
/// seam.
pub(super) const ROUND: f64 = 16.0;
/// Normals that differ by less than this count as the same.
const SAME_NORMAL: f64 = 1e-6;

impl From<CutShort> for Unsure {
    fn from(_: CutShort) -> Self {
        Self
    }
}

/// A pair in steady flight. Distances along its line are measured from where it is at the time `start`.
struct Steady<'a> {
    pair: &'a ShapePair<'a>,
    line: Line,
    start: f64,
    velocity: DVec3,
    speed: f64,
    noise: f64,
}

/// Passages that follow one another with no break.
struct Run {
    first: Passage,
    deepest: Option<Passage>,
    exit: f64,
}

impl Passage {
    fn least_gap(&self) -> f64 {
        self.distance - self.radii[0] - self.radii[1]
    }
}

impl ShapePair<'_> {
    /// The first contact in a span, followed until the time `end`.
    #[inline]
    pub fn steady_hit(&self, [start, until]: [f64; 2], end: f64) -> Result<Option<Hit>, Unsure> {
        let velocity = self.flight.steady_velocity().ok_or(Unsure)?;
        let (speed, origin) = (velocity.length(), self.flight.state(start).position);
        if speed == 0.0 {
            return Err(Unsure);
        }
        let noise =
            NOISE * (origin.abs().element_sum() + self.figures[0].radius + self.figures[1].radius);
        let line = Line::new(origin, velocity / speed, self.axes, CLEAR_OF_NOISE * noise);
        let (steady, limit) = (
            Steady {
                pair: self,
                line,
                start,
                velocity,
                speed,
                noise,
            },
            (until - start) * speed,
        );
        let run = match self.is_convex() {
            true => steady.only_passage(limit)?,
            false => steady.first_run(limit)?,
        };
        run.map(|run| steady.hit(&run, limit, end)).transpose()
    }
}

impl Steady<'_> {
    fn time(&self, along: f64) -> f64 {
        self.start + along / self.speed
    }

    /// Whether a passage may overlap the stretch of the line between the distances `from` and `to`.
    fn is_due(&self, passage: &Passage, [from, to]: [f64; 2]) -> bool {
        passage.exit >= from - self.line.doubt(from) && passage.entry <= to + self.line.doubt(to)
    }

    /// The contact of two single pieces, if it starts within the distance `limit`.
    #[inline]
    fn only_passage(&self, limit: f64) -> Result<Option<Run>, Unsure> {
        let [ours, theirs] = self.pair.figures;
        let (Some(ours), Some(theirs)) = (&ours.only_piece(), &theirs.only_piece()) else {
            return Err(Unsure);
        };
        let passage = self.line.passage([&**ours, &**theirs])?;
        Ok(passage
            .filter(|passage| self.is_due(passage, [0.0, limit]))
            .map(Run::new))
    }

    /// Fills `passages` with the earliest passages between the distances `from` and `to`, in order of entry. Those that end
    /// before the distance `past` are left out.
    ///
    /// The search goes only a little beyond the first passage, where the next passage of a run would be. Returns how far it went.
    fn gather(
        &self,
        span @ [from, to]: [f64; 2],
        past: f64,
        passages: &mut SmallVec<[Passage; 8]>,
    ) -> Result<f64, Unsure> {
        let (reach, mut seen) = (SweepLimits::soonest(self.line.doubt(from)), to);
        passages.clear();
        self.pair.each_pair(
            span.map(|along| self.time(along)),
            &reach,
            &mut |pair, _| {
                spend(self.pair.work, 1)?;
                let passage = self.line.passage(pair.pieces).map_err(|Unsure| CutShort)?;
                if let Some(passage) =
                    passage.filter(|passage| self.is_due(passage, span) && passage.exit >= past)
                {
                    seen = seen.min(
                        2.0 * passage.exit - passage.entry.max(from)
                            + 4.0 * self.line.doubt(passage.exit),
                    );
                    reach.until.set(self.time(seen));
                    passages.push(passage);
                }
                if passages.len() > MOST_PASSAGES {
                    Err(CutShort)
                } else {
                    Ok(())
                }
            },
        )?;
        passages.sort_unstable_by(|one, other| one.entry.total_cmp(&other.entry));
        Ok(seen)
    }

    /// The first contact of shapes with many pieces, if it starts within the distance `limit`. The contact goes on for as long as
    /// passages overlap or one shape is inside the other's outline.
    fn first_run(&self, limit: f64) -> Result<Option<Run>, Unsure> {
        if self.pair.is_enclosed(self.start) {
            return Err(Unsure);
        }
        let mut passages = SmallVec::new();
        let mut seen = self.gather([0.0, limit], f64::NEG_INFINITY, &mut passages)?;
        let Some((&first, rest)) = passages.split_first() else {
            return Ok(None);
        };
        // At a seam, the hidden side of the next piece is entered at the same moment as the true face, so the normal is
        // ambiguous.
        let mut ties = rest
            .iter()
            .take_while(|next| next.entry <= first.entry + self.line.doubt(first.entry));
        if ties.any(|next| !next.normal.abs_diff_eq(first.normal, SAME_NORMAL))
            && first.radii[0] + first.radii[1] < ROUND * self.line.doubt(first.entry)
        {
            return Err(Unsure);
        }

        let (mut run, mut is_inside) = (Run::new(first), false);
        for _ in 0..MOST_PASSAGES {
            for &passage in &passages {
                if core::mem::take(&mut is_inside)
                    || passage.entry <= run.exit + self.line.doubt(0.0)
                {
                    run.add(passage);
                }
            }
            let after = run.exit + 2.0 * self.line.doubt(0.0);
            let span = if after > seen {
                [seen, 2.0 * after - run.first.entry.max(0.0)]
            } else if self.pair.is_enclosed(self.time(after)) {
                is_inside = true;
                [after, f64::INFINITY]
            } else {
                return Ok(Some(run));
            };
            seen = self.gather(span, run.exit.max(span[0]), &mut passages)?;
        }
        Err(Unsure)
    }

    fn sample(&self, along: f64, distance: f64, passage: &Passage) -> Sample {
        let &Passage {
            normal,
            point,
            radii,
            ..
        } = passage;
        Sample {
            time: self.time(along),
            cores: Separation {
                distance,
                normal,
                points: [point, point + normal * distance],
            },
            gap: distance - (radii[0] + radii[1]),
            velocity: self.velocity,
            noise: self.noise,
        }
    }

    /// Converts a run to a [`Hit`], unless its entry is borderline.
    #[inline]
    fn hit(&self, run: &Run, limit: f64, end: f64) -> Result<Hit, Unsure> {
        let first = &run.first;
        let doubt = self.line.doubt(first.entry);
        let contact = if first.entry > doubt {
            if first.entry > limit - doubt || -first.normal.dot(self.line.heading) < SHALLOWEST {
                return Err(Unsure);
            }
            let sample = self.sample(first.entry, first.radii[0] + first.radii[1], first);
            Contact::new(sample, first.radii[0])
        } else {
            let now = self.pair.separation(self.start, 0.0)?;
            now.filter(|now| now.sample.gap < -doubt).ok_or(Unsure)?
        };
        let exit = Some(self.time(run.exit)).filter(|&exit| exit <= end);
        let ahead = run
            .deepest
            .map(|deepest| self.sample(deepest.nearest, deepest.distance, &deepest));
        let deepest = ahead
            .filter(|ahead| ahead.gap < contact.sample.gap)
            .unwrap_or(contact.sample);
        // A point has no depth at the moment that it crosses an outline, so the depth must be sought further inside.
        let deepest = match deepest.time <= end && deepest.gap < -self.line.doubt(0.0) {
            true => deepest,
            false => self.pair.deepest(&contact, exit, end)?,
        };
        Ok(Hit {
            contact,
            exit,
            deepest,
        })
    }
}

impl Run {
    #[inline]
    fn new(first: Passage) -> Self {
        let mut run = Self {
            first,
            deepest: None,
            exit: first.exit,
        };
        run.add(first);
        run
    }

    #[inline]
    fn add(&mut self, passage: Passage) {
        self.exit = self.exit.max(passage.exit);
        if passage.nearest >= 0.0
            && self
                .deepest
                .is_none_or(|deepest| passage.least_gap() < deepest.least_gap())
        {
            self.deepest = Some(passage);
        }
    }
}
