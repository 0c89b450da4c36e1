//! A path that the game has laid out.

use std::sync::Arc;

use bevy_ecs::prelude::*;
use bevy_math::{Vec2, Vec3};
use bevy_reflect::prelude::*;
use bevy_transform::components::Transform;

use super::bodies::add_velocity;
use collision_predict_core::{
    geometry::PredictionVector,
    motion::{Pace, PathEnd, PathPoints, Plan, Planner},
};

/// The way that a craft will go, from where it is now. It takes the place of its velocity and of
/// every force, and adds a velocity if there is none. The points are in world space. A craft that spins about a
/// [`SpinPivot`](crate::SpinPivot) takes that pivot through them.
///
/// [`MoveBodiesPlugin`](crate::MoveBodiesPlugin) flies it. A game that moves its own crafts calls
/// [`advance`](Self::advance), or inserts a new plan on each tick. The default stands still.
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
    /// The seconds that have been flown, which are taken off the points' times.
    elapsed: f64,
    end: PathEnd,
    /// `None` for a plan of the game's own.
    #[reflect(ignore, clone)]
    #[cfg_attr(feature = "serde", serde(skip))]
    planner: Option<Planner<V, Plan<V>>>,
}

/// A plan that follows from a craft's `velocity`, as a slide does. The `planner` takes a velocity, and the seconds for which
/// its plan must be right. A longer plan must begin with the points of a shorter one.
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
    /// Straight to each point in turn, at one `speed`.
    pub fn waypoints(points: impl IntoIterator<Item = V>, speed: f32) -> Self {
        let points = points.into_iter().map(|point| (0.0, point, V::default()));
        Self::new(Pace::Speed(speed), points)
    }

    /// Straight to each point in turn, to be there this many seconds from now. The times must rise,
    /// and points that are due already are passed over.
    pub fn timed(points: impl IntoIterator<Item = (f32, V)>) -> Self {
        let points = points.into_iter();
        Self::new(
            Pace::Timed,
            points.map(|(time, point)| (time, point, V::default())),
        )
    }

    /// Along cubics from the present position and velocity, through each point at its time and with its
    /// velocity. Sample whatever the game can roll forward. The times are as for [`timed`](Self::timed).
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

    /// The same points, to move them.
    pub fn points_mut(&mut self) -> impl ExactSizeIterator<Item = &mut V> {
        self.points.positions_mut()
    }

    /// The speed of a path of [waypoints](Self::waypoints), to change it. `None` for any other.
    pub const fn speed_mut(&mut self) -> Option<&mut f32> {
        match &mut self.pace {
            Pace::Speed(speed) => Some(speed),
            Pace::Timed | Pace::Smooth => None,
        }
    }

    /// Flies a craft with this `position` and `velocity` for some `seconds`, and drops the points that it
    /// reaches. Returns its new position and velocity. With a bad value anywhere, nothing changes.
    pub fn advance(&mut self, position: V, velocity: V, seconds: f32) -> (V, V) {
        let mut plan = self.plan();
        let after = plan.advance(position, velocity, seconds);
        *self = Self::of(plan);
        after
    }
}
