//! Predicts the motion of one rigid body, in the air or on the ground, from its own velocity or from any other.

use bevy::prelude::*;
use collision_predict::{bridging::replannable, prelude::*};

use crate::flight::{self, Points};
use crate::friction::{self, Course, LONGEST};
use crate::ground::Ground;
use crate::space::Space;
use crate::state::{BodyState, Rolling};
use crate::stepping::Flight;

/// All that is needed to predict one body's motion.
#[derive(Clone)]
pub(crate) struct Outlook {
    pub state: BodyState,
    pub ground: Option<(Ground, Rolling)>,
}

impl Outlook {
    /// The velocity, acceleration and drag to give the plugin, whose integration step is `step`. Also returns whether the body
    /// needs a planned path within these `seconds`.
    #[inline]
    pub fn flight(&self, step: f32, seconds: f32) -> (Flight, bool) {
        let stepping = self.state.stepping;
        match self.course() {
            Course::Steady(flight) => (
                stepping.matched(flight, step),
                flight::is_unsteady(&self.state, flight, self.thrust(), seconds * stepping.pace),
            ),
            Course::Sliding { velocity, .. } => {
                let velocity = velocity * stepping.pace;
                (
                    Flight {
                        velocity,
                        ..default()
                    },
                    true,
                )
            }
        }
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

    /// Whether it stops for good within these `seconds`.
    pub fn falls_asleep(&self, seconds: f32) -> bool {
        self.state.sleep.is_some()
            && self.points(seconds * self.state.stepping.pace).1 == PathEnd::Stop
    }

    fn points(&self, seconds: f32) -> (Points, PathEnd) {
        match self.course() {
            Course::Steady(flight) => flight::fly(&self.state, flight, self.thrust(), seconds),
            Course::Sliding { slide, .. } => (slide.roll_forward(), PathEnd::Coast),
        }
    }

    #[inline]
    fn course(&self) -> Course {
        match &self.ground {
            Some((ground, rolling)) => friction::course(&self.state, ground, *rolling),
            None => Course::Steady(Flight {
                velocity: self.state.velocity,
                acceleration: self.state.acceleration,
                drag: self.state.damping,
            }),
        }
    }

    /// The part of its acceleration that turns with it. On the ground, all of its acceleration counts as constant.
    #[inline]
    fn thrust(&self) -> Vec3 {
        self.ground
            .as_ref()
            .map_or(self.state.thrust, |_| Vec3::ZERO)
    }
}
