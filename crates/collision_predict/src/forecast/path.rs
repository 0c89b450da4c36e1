//! Where a probe would go.

use bevy_ecs::entity::Entity;
use bevy_math::Vec2;
use collision_predict_core::{geometry::PredictionVector, world};

use super::results::{ForecastHit, forecast_hit};
use crate::ids::entity_of;

/// The path of a craft's origin, from [`Forecast::path`](crate::Forecast::path). Its times count from the tick on which it was
/// asked for.
///
/// If the craft [`Bounces`](crate::Bounces) or [`Walks`](crate::Walks), the path follows it through its contacts. Otherwise
/// collisions do not change the path.
#[derive(Clone, Debug)]
pub struct PredictedPath<V: PredictionVector = Vec2> {
    path: world::PredictedPath<V>,
    contacts: Vec<ForecastHit<V>>,
    knocked: Vec<(Entity, Self)>,
}

impl<V: PredictionVector> PredictedPath<V> {
    pub(super) fn new(mut path: world::PredictedPath<V>) -> Self {
        Self {
            contacts: path
                .contacts()
                .iter()
                .map(|contact| forecast_hit(contact.ids, contact.impact))
                .collect(),
            knocked: path
                .knocked
                .drain(..)
                .map(|(craft, path)| (entity_of(craft), Self::new(path)))
                .collect(),
            path,
        }
    }

    /// When the path starts. That is zero, unless the probe was delayed with [`Probe::starting_in`](crate::Probe::starting_in).
    pub fn start_time(&self) -> f32 {
        self.path.start_time()
    }

    /// When the path ends, which is at the probe's horizon or when the probe expires, unless the path is
    /// [truncated](Self::is_truncated). With an infinite horizon, the path ends at
    /// [`curve_horizon`](crate::PredictionSettings::curve_horizon) if that is set, or else after three laps of an orbit or after
    /// a minute.
    pub const fn end_time(&self) -> f32 {
        self.path.end
    }

    /// Whether the path ends early, because the craft makes more than [`max_contacts`](crate::PredictionSettings::max_contacts)
    /// contacts, is crushed, or is in a pile that takes too much work to follow.
    pub const fn is_truncated(&self) -> bool {
        self.path.is_truncated
    }

    /// The impacts that turn the craft, in order. Its support is not among them.
    pub fn contacts(&self) -> &[ForecastHit<V>] {
        &self.contacts
    }

    /// The other crafts that this one moves by hitting them, and those that they move in turn, each with the path that it then takes.
    /// They come in the order in which they are first hit.
    pub fn knocked(&self) -> &[(Entity, Self)] {
        &self.knocked
    }

    /// Where the craft is after `time` seconds. Any time before the start gives the starting position.
    ///
    /// After the end, a craft that bounces, walks or decelerates is taken to be as it was at the end. Any other flies on. For an
    /// attracted craft that takes extra work, and the result is NaN if it takes too much.
    pub fn position_at(&self, time: f32) -> V {
        self.path.position_at(time)
    }

    /// The craft's velocity after `time` seconds. Times outside the path are treated as in [`position_at`](Self::position_at).
    pub fn velocity_at(&self, time: f32) -> V {
        self.path.velocity_at(time)
    }

    /// Points from the start of the path to its end, close enough together that lines between them look smooth.
    ///
    /// The lines are within 1/128 of the radius of the craft's smallest body, and within 1/4096 of the path's size. There are at most
    /// 4,096 lines. A path that would need more is finest near its start.
    pub fn points(&self) -> impl Iterator<Item = V> + use<V> {
        self.points_until(self.end_time())
    }

    /// The [`points`](Self::points) up to some `time`, for drawing in a world that [wraps](crate::PredictionSettings::wrap). `points`
    /// goes on past the edge there, and this starts a new strip on the other side.
    pub fn strips_until(&self, time: f32) -> Vec<Vec<V>> {
        self.path.wrap.cut(self.path.points_until(time))
    }

    /// Like [`points`](Self::points), but up to any `time` within the probe's horizon, such as the time of an impact.
    pub fn points_until(&self, time: f32) -> impl Iterator<Item = V> + use<V> {
        self.path.points_until(time).into_iter()
    }
}
