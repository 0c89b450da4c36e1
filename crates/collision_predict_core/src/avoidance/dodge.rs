//! The dodge: finds the safe velocity that is nearest to a preferred one.

use super::limits::Limits;
use super::sampled_dodge::ExactOutcome;
use crate::geometry::PredictionVector;
use crate::support::id::Id;
use crate::world::queries::{self, Answer, ForecastArgument, QueryError, Trial};
use crate::world::search::Scene;

/// Each dimension has an exact search of its own.
pub(crate) trait ExactDodge: PredictionVector {
    /// `velocities` holds the preferred velocity and the present one. Speeds far below `slow` count as zero.
    fn search(
        trial: &mut Trial<Self>,
        velocities: [Self; 2],
        limits: Limits,
        slow: f32,
    ) -> Answer<ExactOutcome<Self>>;
}

#[cfg(feature = "2d")]
impl ExactDodge for bevy_math::Vec2 {
    fn search(
        trial: &mut Trial<Self>,
        velocities: [Self; 2],
        limits: Limits,
        slow: f32,
    ) -> Answer<ExactOutcome<Self>> {
        let found = super::dodge_2d::search(trial, velocities, limits, slow)?;
        Ok(found.map_or(ExactOutcome::Unsure(None), ExactOutcome::Nearest))
    }
}

#[cfg(feature = "3d")]
impl ExactDodge for bevy_math::Vec3 {
    fn search(
        trial: &mut Trial<Self>,
        velocities: [Self; 2],
        limits: Limits,
        slow: f32,
    ) -> Answer<ExactOutcome<Self>> {
        super::dodge_3d::search(trial, velocities, limits, slow)
    }
}

/// Checks the arguments, runs the exact search for the craft of `id`, and falls back on sampling if that search gives up.
pub(crate) fn dodge<V: ExactDodge>(
    scene: &Scene<V>,
    id: Id,
    preferred: V,
    limits: Limits,
) -> Answer<V> {
    let probe = queries::probe(scene, id)?;
    let radii = probe
        .parts
        .iter()
        .map(|part| part.record.ball.radius + limits.margin);
    let radius = radii.fold(0.0, f32::max);
    if let Some((argument, _)) = limits.fault() {
        return Err(QueryError::Invalid(argument));
    }
    ForecastArgument::Preferred.require(preferred.all_finite())?;
    ForecastArgument::Margin.require(radius.is_finite())?;

    let slow = limits
        .max_speed
        .min(limits.max_change)
        .min(radius.max(f32::EPSILON));
    let (velocities, probe) = (
        [preferred, probe.present_velocity()],
        probe.redirected(preferred),
    );
    let trial = &mut Trial::new(scene, &probe, limits.horizon)?;
    V::search(trial, velocities, limits, slow)?.or_sampled(trial, velocities, limits, slow)
}
