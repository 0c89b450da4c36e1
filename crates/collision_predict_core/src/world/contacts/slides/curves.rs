//! Steps along surfaces that curve or accelerate, by the implicit midpoint rule, which keeps a craft's energy.

use bevy_math::DVec3;
use smallvec::SmallVec;

use super::forces::{End, Slide};
use crate::geometry::{PredictionVector, WideVector};
use crate::solve::CutShort;
use crate::solve::impulses::Constraint;
use crate::world::contacts::island::Target;
use crate::world::contacts::member::{INSTANT, TURN};

/// Over the angle [`TURN`] a round surface falls away from its tangent by this share of its radius.
const DIP: f64 = TURN * TURN / 2.0;
/// The cosine of the sharpest edge that a slide follows round. It flies off a sharper one.
const SHARPEST: f64 = 0.87;

impl<V: PredictionVector> Slide<'_, '_, V> {
    /// How a curved row lies after some `seconds`, and by how much its gap has grown.
    fn measure(&self, index: usize, seconds: f64) -> Result<Option<(End, f64)>, CutShort> {
        let (row, time) = (&self.rows[index], self.island.time + seconds);
        let (Some(touch), Some(end)) = (self.touch(row), row.end) else {
            return Ok(None);
        };
        let (start, mut nearest) = (self.island.facets[touch.facet].near.gap, None::<(End, f64)>);
        for facet in self
            .island
            .facets
            .iter()
            .filter(|facet| Some(facet.touch) == row.touch)
        {
            let near = self
                .cast
                .meet(facet.own, facet.other, [time; 2], |meeting| {
                    meeting.measure(&facet.pieces, time)
                })?;
            if nearest.is_none_or(|(_, grown)| near.gap - start < grown) {
                let surface = match facet.other {
                    Target::Immovable(body, lap) if !touch.is_steady => self.cast.velocity_of(
                        body,
                        self.cast.point_of(facet.own, &near, time) - lap.to_3d(),
                        time.next_down(),
                    ),
                    _ => end.surface,
                };
                nearest = Some((
                    End {
                        normal: near.normal,
                        surface,
                        ..end
                    },
                    near.gap - start,
                ));
            }
        }
        Ok(nearest)
    }

    /// By what factor a row's step is too long, if its member walks over a crest onto ground that is too steep to stand on.
    fn overstep(&self, index: usize, end: &End) -> f64 {
        /// A walker loses its footing within this many radians of its steepest slope.
        const SLIP: f64 = TURN / 8.0;
        let row = &self.rows[index];
        let walks = self.touch(row).is_some_and(|touch| touch.walker == Some(0));
        match walks
            && !self.member(row).can_stand_on(end.normal, &self.cast.field)
            && end.normal.dot(row.start.normal) >= SHARPEST
        {
            true => end.normal.distance(row.start.normal) / SLIP,
            false => 0.0,
        }
    }

    /// Finds a step that is short enough for the rows that curve, and bends the legs to end on their surfaces. Returns its seconds.
    pub(super) fn follow_curves(&mut self, mut seconds: f64) -> Result<f64, CutShort> {
        /// The step is found in two or three tries.
        const MOST_TRIES: usize = 12;
        let curved: SmallVec<[(usize, f64); 2]> = (self.rows.iter().enumerate())
            .filter_map(|(index, row)| {
                let (touch, member) = (
                    self.touch(row).filter(|_| row.end.is_some())?,
                    self.member(row),
                );
                let near = self.island.facets[touch.facet].near;
                let radius = near
                    .radii
                    .max(member.thickness)
                    .max(member.tolerance.touch / DIP);
                if touch.is_steady {
                    seconds = seconds
                        .min(
                            radius
                                / touch
                                    .constraint
                                    .slipping(&self.island.masses)
                                    .length()
                                    .max(near.velocity.length()),
                        )
                        .min(3.0 * TURN * (radius / touch.pressing).sqrt());
                }
                Some((index, DIP * radius))
            })
            .collect();
        let mut ends = SmallVec::<[(End, f64); 2]>::new();
        for tries in 0..MOST_TRIES {
            for &(index, _) in &curved {
                let (row, time) = (self.rows[index], self.island.time + seconds);
                if let (Some(touch), Some(end)) =
                    (self.touch(&row).filter(|touch| !touch.is_steady), row.end)
                    && let Target::Immovable(body, lap) = self.island.facets[touch.facet].other
                {
                    let surface = self.cast.velocity_of(
                        body,
                        touch.point - lap.to_3d() + self.member(&row).mass.velocity * seconds,
                        time.next_down(),
                    );
                    self.rows[index].end = Some(End { surface, ..end });
                }
            }
            self.try_for(seconds);
            ends.clear();
            let mut excess = 0.0_f64;
            for &(index, dip) in &curved {
                ends.extend(
                    self.measure(index, seconds)?
                        .inspect(|(_, grown)| excess = excess.max(grown.abs() / dip))
                        .inspect(|(end, _)| excess = excess.max(self.overstep(index, end))),
                );
            }
            if excess <= 1.0 || tries + 1 == MOST_TRIES {
                break;
            }
            // A round surface falls away with the square of the step, and one beyond a sharp edge in proportion to it.
            seconds *= 0.9 / if tries == 0 { excess.sqrt() } else { excess };
        }

        for (&(index, _), &(end, _)) in curved.iter().zip(&ends) {
            let row = self.rows[index];
            let is_walking = self.touch(&row).is_some_and(|touch| touch.walker.is_some())
                && self.member(&row).hugs_ground();
            let holds = is_walking
                && row.touch.map_or(Ok(false), |touch| {
                    self.island.ground_goes_on(self.cast, touch, end.normal)
                })?;
            (self.rows[index].start.holds, self.rows[index].end) = (holds, Some(end));
            if !holds && end.normal.dot(row.start.normal) < SHARPEST {
                // A constraint with no normal does nothing.
                (self.rows[index].start.normal, self.rows[index].end) = (
                    DVec3::ZERO,
                    Some(End {
                        normal: DVec3::ZERO,
                        ..end
                    }),
                );
            }
        }
        self.try_for(seconds);
        let mut is_corrected = false;
        for &(index, _) in &curved {
            if self.constraints[index].impulse != 0.0
                && let Some((end, grown)) = self.measure(index, seconds)?
            {
                let middle = &self.constraints[index];
                let slip = middle.slipping(self.masses)
                    - Constraint {
                        normal: end.normal,
                        ..*middle
                    }
                    .slipping(self.masses);
                let (normal, slip) = (
                    self.rows[index].end.map_or(end.normal, |old| old.normal),
                    slip.reject_from_normalized(middle.normal),
                );
                self.rows[index].end = Some(End {
                    // In a very short step the gap has only changed by rounding, and making up for that would take a vast speed.
                    correction: -2.0 * grown / seconds.max(INSTANT),
                    normal,
                    slip,
                    ..end
                });
                is_corrected = true;
            }
        }
        if is_corrected {
            self.try_for(seconds);
        }
        Ok(seconds)
    }
}
