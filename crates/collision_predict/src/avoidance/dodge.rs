//! The safe velocity nearest to a wanted one. Each dimension has a search of its own.

use core::any::Any;

use bevy_ecs::prelude::*;
use bevy_math::Vec3;

use super::limits::DodgeLimits;
use super::sampled_dodge::Found;
use crate::forecast::{Forecast, ForecastArgument, ForecastError, Trial};
use crate::geometry::PredictionVector;

impl<V: PredictionVector> Forecast<'_, V> {
    /// The velocity nearest to `preferred`, within `limits`, at which the craft of `entity` hits nothing.
    ///
    /// It is for one craft among things that keep to their paths. Crafts that avoid each other, or that must get round
    /// something large to a goal, need [`Steering`](crate::Steering).
    ///
    /// It is safe by [`what_if`](Self::what_if), except that moving out of an overlap that exists
    /// now counts as safe. It draws no nearer to a body that is already within the margin. It gives a body
    /// on a curve a little more room than it needs: 2% of the two radii, or on a very long curve more. For a
    /// shape that curves or turns, that is a tenth of the smaller body.
    ///
    /// In 3D no safe velocity is nearer by more than 2%, unless it lies in a gap a thousandth as wide as the limits. Among very
    /// many obstacles, it is the nearest that a bounded search finds.
    ///
    /// The craft keeps its thrust, its drag and its gravity. With any of those, or where shapes make the exact search slow, the
    /// answer comes from trying velocities all round. It is still safe, but a nearer one may lie in a gap of a few degrees.
    pub fn dodge(
        &self,
        entity: Entity,
        preferred: V,
        limits: DodgeLimits,
    ) -> Result<V, ForecastError> {
        let probe = self.probe(entity)?;
        let radii = probe
            .parts
            .iter()
            .map(|part| part.record.ball.radius + limits.margin);
        let radius = radii.fold(0.0, f32::max);
        if let Some((argument, _)) = limits.fault() {
            return Err(ForecastError::Invalid(argument));
        }
        ForecastArgument::Preferred.require(preferred.all_finite())?;
        ForecastArgument::Margin.require(radius.is_finite())?;

        // Speeds far below this one count as zero.
        let slow = limits
            .max_speed
            .min(limits.max_change)
            .min(radius.max(f32::EPSILON));
        let (present, probe) = (probe.present_velocity(), probe.redirected(preferred));
        let (scene, velocities): (&dyn Any, _) =
            (self.scene(), [preferred, present].map(V::to_world));
        dodge((scene, &probe), velocities, limits, slow).map(V::from_world)
    }
}

/// It takes the scene and the probe of either dimension. It is not generic, so that a game does not compile the searches again.
fn dodge(
    (scene, probe): (&dyn Any, &dyn Any),
    velocities: [Vec3; 2],
    limits: DodgeLimits,
    slow: f32,
) -> Result<Vec3, ForecastError> {
    #[cfg(feature = "2d")]
    if let Some((scene, probe)) = scene.downcast_ref().zip(probe.downcast_ref()) {
        let trial = &mut Trial::within(scene, probe, limits.horizon)?;
        let velocities = velocities.map(Vec3::truncate);
        let found = super::dodge_2d::search(trial, velocities, limits, slow)?;
        let found = found.map_or(Found::Unsure(None), Found::Nearest);
        return Ok(found
            .or_sampled(trial, velocities, limits, slow)?
            .extend(0.0));
    }
    #[cfg(feature = "3d")]
    if let Some((scene, probe)) = scene.downcast_ref().zip(probe.downcast_ref()) {
        let trial = &mut Trial::within(scene, probe, limits.horizon)?;
        let found = super::dodge_3d::search(trial, velocities, limits, slow)?;
        return found.or_sampled(trial, velocities, limits, slow);
    }
    unreachable!("a dimension has a Forecast only if its feature is on")
}
