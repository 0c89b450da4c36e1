//! What a craft asks of steering, and what is chosen for it. The plugin's `Steering` holds both, so they are saved with it.

use bevy_reflect::Reflect;

use crate::avoidance::limits::Limits;
use crate::geometry::PredictionVector;

/// What one craft asks for on this tick.
#[derive(Clone, Copy)]
pub struct Request<V: PredictionVector> {
    /// What the craft can do. Here the greatest change of velocity is for one tick.
    pub limits: Limits,
    /// Of two crafts, the one with the higher priority gives way less.
    pub priority: f32,
    /// Where it wants to go.
    pub wanted: Wanted<V>,
    /// Its present velocity.
    pub velocity: V,
    /// How near to its goal it counts as there, if the game has said.
    pub arrival_radius: Option<f32>,
    /// Whether others must go round it while it stands.
    pub holds_ground: bool,
    /// Which way is up, if it keeps to the ground in 3D.
    pub up: Option<bevy_math::Vec3>,
}

impl<V: PredictionVector> Request<V> {
    /// Its goal in the world, if it has one.
    #[inline]
    pub(super) fn goal(&self) -> Option<bevy_math::Vec3> {
        match self.wanted {
            Wanted::Goal(goal) => Some(goal.to_world()),
            Wanted::Velocity(_) => None,
        }
    }
}

/// Where a craft wants to go.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[type_path = "collision_predict::steering::component"]
pub enum Wanted<V: PredictionVector> {
    /// As near to this velocity as it can.
    Velocity(V),
    /// To this point of the world, where it stops.
    Goal(V),
}

/// What has been chosen for a craft.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename = "Answer")
)]
#[type_path = "collision_predict::steering::component"]
#[type_name = "Answer"]
pub struct Choice<V: PredictionVector> {
    /// The velocity to fly next.
    pub velocity: V,
    /// Whether that velocity is safe. If not, it is the least bad one.
    pub is_clear: bool,
    /// Whether a tick has steered the craft. If not, `velocity` is the one that the craft already had.
    pub is_chosen: bool,
}

impl<V: PredictionVector> Choice<V> {
    /// For a craft that holds its course, because it has not been steered.
    pub fn holding(velocity: V) -> Self {
        Self {
            velocity,
            ..Self::default()
        }
    }
}
