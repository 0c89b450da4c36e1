//! Predicts the motion of one rigid body up to its first contact, from its own velocity or from any other.

use bevy::prelude::*;
use collision_predict::{
    bridging::{EngineSway, replannable},
    prelude::*,
};

use crate::flight::{self, Points};
use crate::space::Space;
use crate::state::BodyState;
use crate::stepping::Flight;
use crate::swing::Swing;

/// No plan covers more than this many seconds.
pub(crate) const LONGEST: f32 = 60.0;

/// All that is needed to predict one body's motion.
#[derive(Clone)]
pub(crate) struct Outlook {
    pub state: BodyState,
    pub swing: Option<Swing>,
}

impl Outlook {
    /// The velocity, acceleration and drag to give the plugin, whose integration step is `step`.
    #[inline]
    pub fn flight(&self, step: f32) -> Flight {
        self.state.stepping.matched(self.steady(), step)
    }

    /// Whether the body needs a planned path within these `seconds`.
    #[inline]
    pub fn needs_plan(&self, seconds: f32) -> bool {
        self.swing.is_some()
            || flight::is_unsteady(
                &self.state,
                self.steady(),
                seconds * self.state.stepping.pace,
            )
    }

    /// The body's planned path for these `seconds`, from a `start` in the world. `told` is the velocity that the plugin was
    /// given. The plugin works the plan out again when a question tries another velocity.
    pub fn plan<V: Space>(self, start: Vec3, told: V, seconds: f32) -> PlannedPath<V> {
        let pace = self.state.stepping.pace;
        let planner = move |velocity: V, seconds: f32| {
            let mut outlook = self.clone();
            if velocity != told {
                outlook.state.velocity += (velocity.in_3d() - told.in_3d()) / pace;
                outlook.state.sleep = None;
            }
            let (points, end) = outlook.points(seconds.min(LONGEST) * pace);
            let points = points.into_iter().map(|(time, offset, velocity)| {
                (time / pace, V::of(start + offset), V::of(velocity * pace))
            });
            PlannedPath::smooth(points).then(end)
        };
        replannable(planner, told, seconds)
    }

    /// How the body turns within these `seconds`, if it turns as it swings.
    pub fn sway(&self, seconds: f32) -> Option<EngineSway> {
        self.swing?.sways(
            self.state,
            [seconds, LONGEST].map(|seconds| seconds * self.state.stepping.pace),
        )
    }

    /// Whether it stops for good within these `seconds`.
    pub fn falls_asleep(&self, seconds: f32) -> bool {
        self.state.sleep.is_some()
            && self.points(seconds * self.state.stepping.pace).1 == PathEnd::Stop
    }

    fn points(&self, seconds: f32) -> (Points, PathEnd) {
        match &self.swing {
            Some(swing) => (swing.points(&self.state, seconds), PathEnd::Coast),
            None => flight::fly(&self.state, self.steady(), seconds),
        }
    }

    #[inline]
    fn steady(&self) -> Flight {
        Flight {
            velocity: self.state.velocity,
            acceleration: self.state.acceleration,
            drag: self.state.damping,
        }
    }
}
