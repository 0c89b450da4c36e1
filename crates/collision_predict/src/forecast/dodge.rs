//! The safe velocity nearest to a wanted one. Each dimension has a search of its own.

use core::any::Any;

use bevy_ecs::prelude::*;

use super::limits::DodgeLimits;
use super::questions::Forecast;
use super::results::{ForecastError, require};
use super::trial::Trial;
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
        require(preferred.all_finite() && limits.fault().is_none() && radius.is_finite())?;

        // Whatever is slow beside this may as well be still.
        let slow = limits
            .max_speed
            .min(limits.max_change)
            .min(radius.max(f32::EPSILON));
        let (present, probe) = (
            probe.present_velocity().to_world(),
            probe.straight_at(preferred),
        );
        let (scene, probe): (&dyn Any, &dyn Any) = (self.scene(), &probe);
        let found = if let Some((scene, probe)) = scene.downcast_ref().zip(probe.downcast_ref()) {
            let trial = Trial::within(scene, probe, limits.horizon)?;
            super::dodge_2d::search(trial, [probe.velocity(), present.truncate()], limits, slow)?
                .extend(0.0)
        } else {
            let (scene, probe) = scene
                .downcast_ref()
                .zip(probe.downcast_ref())
                .expect("there are only two dimensions");
            super::dodge_3d::search(
                Trial::within(scene, probe, limits.horizon)?,
                [probe.velocity(), present],
                limits,
                slow,
            )?
        };
        Ok(V::from_world(found))
    }
}
