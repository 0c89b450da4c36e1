//! The points of a planned path. Clones share them, so that reading a long path on each tick copies and checks nothing.

use core::{fmt, ops::Deref};
use std::sync::{Arc, OnceLock};

use bevy_math::{Vec2, Vec3};
use bevy_reflect::prelude::*;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::geometry::PredictionVector;

/// One point of a plan. Its time and its velocity are used only at a [`Pace`](super::Pace) that needs them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PathPoint<V> {
    pub time: f32,
    pub position: V,
    pub velocity: V,
}

impl<V: PredictionVector> PathPoint<V> {
    fn to<U: PredictionVector>(self) -> PathPoint<U> {
        PathPoint {
            time: self.time,
            position: U::from_world(self.position.to_world()),
            velocity: U::from_world(self.velocity.to_world()),
        }
    }
}

/// The results of validating all the points, which are cached until a point changes.
#[derive(Clone, Copy)]
pub(super) struct Soundness {
    pub is_finite: bool,
    pub is_in_order: bool,
}

#[derive(Clone, Default)]
struct Shared<V> {
    points: Vec<PathPoint<V>>,
    soundness: OnceLock<Soundness>,
}

/// The points that are still to be reached. They are saved as a plain list.
#[derive(Clone, Default, Reflect)]
#[reflect(opaque)]
#[reflect(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[type_path = "collision_predict::motion::path_points"]
pub struct PathPoints<V: PredictionVector> {
    shared: Arc<Shared<V>>,
    reached: usize,
}

impl<V: PredictionVector> PathPoints<V> {
    /// Points that are each a time, a position and a velocity.
    pub fn new(points: impl Iterator<Item = (f32, V, V)>) -> Self {
        points
            .map(|(time, position, velocity)| PathPoint {
                time,
                position,
                velocity,
            })
            .collect()
    }

    /// Where the points are.
    pub fn positions(&self) -> impl ExactSizeIterator<Item = V> {
        self.iter().map(|point| point.position)
    }

    /// Where the points are, for changing them. The list is copied first if a clone shares it.
    pub fn positions_mut(&mut self) -> impl ExactSizeIterator<Item = &mut V> {
        self.to_mut().iter_mut().map(|point| &mut point.position)
    }

    pub(super) fn drop_first(&mut self, count: usize) {
        self.reached += count;
    }

    fn to_mut(&mut self) -> &mut [PathPoint<V>] {
        let shared = Arc::make_mut(&mut self.shared);
        shared.points.drain(..core::mem::take(&mut self.reached));
        shared.soundness.take();
        &mut shared.points
    }

    pub(super) fn soundness(&self) -> Soundness {
        let Shared { points, soundness } = &*self.shared;
        *soundness.get_or_init(|| Soundness {
            is_finite: points.iter().all(|point| {
                point.time.is_finite() && point.position.all_finite() && point.velocity.all_finite()
            }),
            is_in_order: points.array_windows().all(|[one, next]| {
                one.time < next.time || (one.time, one.position) == (next.time, next.position)
            }),
        })
    }
}

impl<V: PredictionVector> Deref for PathPoints<V> {
    type Target = [PathPoint<V>];

    fn deref(&self) -> &Self::Target {
        &self.shared.points[self.reached..]
    }
}

impl<V: PredictionVector> FromIterator<PathPoint<V>> for PathPoints<V> {
    fn from_iter<I: IntoIterator<Item = PathPoint<V>>>(points: I) -> Self {
        let shared = Shared {
            points: points.into_iter().collect(),
            soundness: OnceLock::new(),
        };
        Self {
            shared: Arc::new(shared),
            reached: 0,
        }
    }
}

impl<V: PredictionVector> PartialEq for PathPoints<V> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl<V: PredictionVector> fmt::Debug for PathPoints<V> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(formatter)
    }
}

// Reflection needs serde's traits for any `V`, but only `Vec2` and `Vec3` are known to have them. So the points are converted.
impl<V: PredictionVector> Serialize for PathPoints<V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match V::AXES {
            2 => serializer.collect_seq(self.iter().map(|point| point.to::<Vec2>())),
            _ => serializer.collect_seq(self.iter().map(|point| point.to::<Vec3>())),
        }
    }
}

impl<'de, V: PredictionVector> Deserialize<'de> for PathPoints<V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(match V::AXES {
            2 => Vec::<PathPoint<Vec2>>::deserialize(deserializer)?
                .into_iter()
                .map(PathPoint::to)
                .collect(),
            _ => Vec::<PathPoint<Vec3>>::deserialize(deserializer)?
                .into_iter()
                .map(PathPoint::to)
                .collect(),
        })
    }
}
