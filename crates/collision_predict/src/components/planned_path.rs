//! A path that the game has laid out.

use std::sync::Arc;

use bevy_ecs::prelude::*;
use bevy_math::{Vec2, Vec3};
use bevy_reflect::prelude::*;
use bevy_transform::components::Transform;
use collision_predict_core::{
    geometry::PredictionVector,
    motion::{Pace, PathEnd, PathPoints, Plan, Planner},
};

use super::bodies::add_velocity;

/// The path that a craft will follow, from where it is now. It overrides the craft's velocity and every force, and adds a
/// velocity if there is none. The points are in world space. If the craft spins about a [`SpinPivot`](crate::SpinPivot), it is
/// that pivot that passes through the points.
///
/// [`MoveBodiesPlugin`](crate::MoveBodiesPlugin) moves the craft along the path. A game that moves its own crafts calls
/// [`advance`](Self::advance), or inserts a new path on each tick. The default path stands still.
///
/// ```
/// # use bevy::prelude::*;
/// # use collision_predict::prelude::*;
/// let mut patrol = PlannedPath::waypoints([Vec2::new(20.0, 0.0), Vec2::new(20.0, 40.0)], 10.0);
/// let (position, velocity) = patrol.advance(Vec2::ZERO, Vec2::ZERO, 3.0);
/// assert_eq!((position, velocity), (Vec2::new(20.0, 10.0), Vec2::new(0.0, 10.0)));
/// assert_eq!(patrol.points().len(), 1);
/// ```
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default)]
#[component(on_add = add_velocity::<V>)]
#[require(Transform)]
#[type_path = "collision_predict::motion::planned_path"]
pub struct PlannedPath<V: PredictionVector = Vec2> {
    pace: Pace,
    points: PathPoints<V>,
    /// The seconds that have been flown so far, which are subtracted from the points' times.
    elapsed: f64,
    end: PathEnd,
    /// Makes the plan again for another velocity. Only a plan from [`replannable`] has a planner.
    #[reflect(ignore, clone)]
    #[cfg_attr(feature = "serde", serde(skip))]
    planner: Option<Planner<V, Plan<V>>>,
}

/// A plan that depends on a craft's `velocity`, such as a slide along the ground. The `planner` takes a velocity, and the
/// seconds for which its plan must be right. A longer plan must begin with the points of a shorter one.
///
/// A question that tries another velocity, or that looks beyond these `seconds`, calls the planner again.
#[doc(hidden)]
pub fn replannable<V: PredictionVector>(
    planner: impl Fn(V, f32) -> PlannedPath<V> + Send + Sync + 'static,
    velocity: V,
    seconds: f32,
) -> PlannedPath<V> {
    let planner = Arc::new(move |velocity, seconds| planner(velocity, seconds).plan());
    PlannedPath::of(Plan::replannable(planner, velocity, seconds))
}

/// [`PlannedPath`] for circles.
pub type PlannedPath2d = PlannedPath<Vec2>;
/// [`PlannedPath`] for spheres.
pub type PlannedPath3d = PlannedPath<Vec3>;

impl<V: PredictionVector> PlannedPath<V> {
    /// A path that goes straight to each point in turn, at a constant `speed`.
    pub fn waypoints(points: impl IntoIterator<Item = V>, speed: f32) -> Self {
        let points = points.into_iter().map(|point| (0.0, point, V::default()));
        Self::new(Pace::Speed(speed), points)
    }

    /// A path that goes straight to each `(time, point)` in turn, and arrives that many seconds from now. The times must
    /// increase. Points whose time has already come are skipped.
    pub fn timed(points: impl IntoIterator<Item = (f32, V)>) -> Self {
        let points = points.into_iter();
        Self::new(
            Pace::Timed,
            points.map(|(time, point)| (time, point, V::default())),
        )
    }

    /// A path of cubic curves that starts at the present position and velocity, and passes through each `(time, point,
    /// velocity)`. Use it for samples of any motion that the game can simulate ahead. The times are as for
    /// [`timed`](Self::timed).
    pub fn smooth(points: impl IntoIterator<Item = (f32, V, V)>) -> Self {
        Self::new(Pace::Smooth, points.into_iter())
    }

    fn new(pace: Pace, points: impl Iterator<Item = (f32, V, V)>) -> Self {
        Self {
            pace,
            points: PathPoints::new(points),
            ..Self::default()
        }
    }

    fn of(
        Plan {
            pace,
            points,
            elapsed,
            end,
            planner,
        }: Plan<V>,
    ) -> Self {
        Self {
            pace,
            points,
            elapsed,
            end,
            planner,
        }
    }

    /// The same path as the core takes it. The two share their points.
    pub(crate) fn plan(&self) -> Plan<V> {
        let Self {
            pace,
            points,
            elapsed,
            end,
            planner,
        } = self.clone();
        Plan {
            pace,
            points,
            elapsed,
            end,
            planner,
        }
    }

    /// Sets what happens after the last point.
    #[must_use]
    pub fn then(self, end: PathEnd) -> Self {
        Self { end, ..self }
    }

    /// What happens after the last point.
    pub const fn end(&self) -> PathEnd {
        self.end
    }

    /// The points that are still to be reached.
    pub fn points(&self) -> impl ExactSizeIterator<Item = V> {
        self.points.positions()
    }

    /// The points that are still to be reached, for editing.
    pub fn points_mut(&mut self) -> impl ExactSizeIterator<Item = &mut V> {
        self.points.positions_mut()
    }

    /// The speed of a path of [waypoints](Self::waypoints), for editing. `None` for any other kind of path.
    pub const fn speed_mut(&mut self) -> Option<&mut f32> {
        match &mut self.pace {
            Pace::Speed(speed) => Some(speed),
            Pace::Timed | Pace::Smooth => None,
        }
    }

    /// Moves a craft with this `position` and `velocity` along the path for some `seconds`, and drops the points that it
    /// reaches. Returns the new position and velocity. If the path or an argument has a bad value, nothing changes.
    pub fn advance(&mut self, position: V, velocity: V, seconds: f32) -> (V, V) {
        let mut plan = self.plan();
        let after = plan.advance(position, velocity, seconds);
        *self = Self::of(plan);
        after
    }
}
