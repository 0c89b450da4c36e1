//! A path that the game has laid out.

use std::sync::Arc;

use bevy_ecs::prelude::*;
use bevy_math::{Vec2, Vec3};
use bevy_reflect::prelude::*;
use bevy_transform::components::Transform;

use super::cubic::State;
use super::legs::Legs;
use super::path_points::{PathPoint, PathPoints};
use super::planner::Planner;
use super::spline::Spline;
use crate::components::add_velocity;
use crate::geometry::{PredictionVector, WideVector, is_length};

/// A leg of this many roundings has a direction that is good to a hundredth of a degree.
const SLIVER: f64 = 1e3;
/// In seconds: more than the rounding of an `f32` step of a quarter of a second.
const STEP_ROUNDING: f64 = 1e-7;
/// So many legs are laid out at first, which is all of most paths. Each further run is twice as long as the last.
const FIRST_LEGS: usize = 8;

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
pub struct PlannedPath<V: PredictionVector = Vec2> {
    pace: Pace,
    points: PathPoints<V>,
    /// The seconds that have been flown, which are taken off the points' times.
    elapsed: f64,
    end: PathEnd,
    /// `None` for a plan of the game's own.
    #[reflect(ignore, clone)]
    #[cfg_attr(feature = "serde", serde(skip))]
    planner: Option<Planner<V, PlannedPath<V>>>,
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
    PlannedPath::made_by(Planner {
        plan: Arc::new(planner),
        velocity,
        seconds,
    })
}

/// [`PlannedPath`] for circles.
pub type PlannedPath2d = PlannedPath<Vec2>;
/// [`PlannedPath`] for spheres.
pub type PlannedPath3d = PlannedPath<Vec3>;

/// What a craft does after the last point of its [`PlannedPath`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Default)]
#[non_exhaustive]
pub enum PathEnd {
    /// It stays there.
    #[default]
    Stop,
    /// It flies straight on as it arrived, or with no points at its own velocity.
    Coast,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
enum Pace {
    Speed(f32),
    #[default]
    Timed,
    Smooth,
}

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
        let points = points.map(|(time, position, velocity)| PathPoint {
            time,
            position,
            velocity,
        });
        Self {
            pace,
            points: points.collect(),
            ..Self::default()
        }
    }

    fn made_by(planner: Planner<V, Self>) -> Self {
        let plan = (planner.plan)(planner.velocity, planner.seconds);
        Self {
            planner: Some(planner),
            ..plan
        }
    }

    /// Whether it follows from the craft's velocity. If not, it takes the place of that.
    pub(crate) fn is_replannable(&self) -> bool {
        self.planner.is_some()
    }

    /// The plan for a craft that sets out at another `velocity`. `None` if this one stays as it is.
    pub(super) fn replanned(&self, velocity: V) -> Option<Self> {
        let planner = self.planner.clone().filter(|it| it.velocity != velocity)?;
        Some(Self::made_by(Planner {
            velocity,
            ..planner
        }))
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
        self.points.iter().map(|point| point.position)
    }

    /// The same points, to move them.
    pub fn points_mut(&mut self) -> impl ExactSizeIterator<Item = &mut V> {
        self.points
            .to_mut()
            .iter_mut()
            .map(|point| &mut point.position)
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
        let is_valid = position.all_finite() && velocity.all_finite() && is_length(seconds);
        if !is_valid || self.fault().is_some() {
            return (position, velocity);
        }
        let (mut spline, mut last) = (
            Spline::default(),
            State::new(V::Wide::default(), velocity.widen()),
        );
        let flown = self.lay_out(
            position,
            (&mut spline, &mut last),
            seconds.into(),
            usize::MAX,
        );
        let state = spline.piece(seconds.into()).0.state(seconds.into());
        self.points.drop_first(flown);
        self.elapsed += f64::from(seconds);
        (
            V::narrow(position.widen() + state.position),
            V::narrow(state.velocity),
        )
    }

    /// What is wrong with it, if anything is.
    pub(super) fn fault(&self) -> Option<&'static str> {
        let soundness = self.points.soundness();
        match self.pace {
            _ if !(soundness.is_finite && self.elapsed.is_finite()) => {
                Some("one with a point that is not finite")
            }
            Pace::Speed(speed) => {
                (!is_length(speed)).then_some("one with a negative or endless speed")
            }
            _ => (!soundness.is_in_order).then_some("one whose times do not rise"),
        }
    }

    /// How far a craft goes from its `origin`, if it sets out with this `velocity` after a `delay` in seconds.
    pub(super) fn legs(&self, origin: V, velocity: V, delay: f64) -> Legs<V::Wide> {
        let delayed = Self {
            elapsed: self.elapsed + delay,
            ..self.clone()
        };
        let start = State::new(V::Wide::default(), velocity.widen());
        delayed.into_legs(origin, (Spline::default(), start), FIRST_LEGS)
    }

    /// Adds `count` legs to a spline that ends in the state `last`, and leaves the rest for later.
    fn into_legs(
        mut self,
        origin: V,
        (mut spline, mut last): (Spline<V::Wide>, State<V::Wide>),
        count: usize,
    ) -> Legs<V::Wide> {
        if let Some(planner) = self.planner.take_if(|_| self.points.is_empty()) {
            // Points that are due already are passed over.
            let whole = (planner.plan)(planner.velocity, f32::INFINITY);
            (self.points, self.end) = (whole.points, whole.end);
        }
        let laid = self.lay_out(origin, (&mut spline, &mut last), f64::INFINITY, count);
        self.points.drop_first(laid);
        let sequel = spline.sequel();
        Legs::new(spline, move || {
            self.into_legs(origin, (sequel, last), 2 * count)
        })
    }

    /// The same plan in another space.
    pub(super) fn map<U: PredictionVector>(
        &self,
        place: impl Fn(V) -> U,
        turn: impl Fn(V) -> U,
    ) -> PlannedPath<U> {
        let points = self.points.iter();
        let points = points.map(|point| (point.time, place(point.position), turn(point.velocity)));
        PlannedPath {
            elapsed: self.elapsed,
            end: self.end,
            ..PlannedPath::new(self.pace, points)
        }
    }

    /// Adds legs to a spline that ends in the state `last`, as far as the time `until`, or until it has the `most`.
    /// Positions count from `origin`. Returns how many points it has reached.
    fn lay_out(
        &self,
        origin: V,
        (spline, last): (&mut Spline<V::Wide>, &mut State<V::Wide>),
        until: f64,
        most: usize,
    ) -> usize {
        for (reached, point) in self.points.iter().enumerate() {
            if spline.len() == most {
                return reached;
            }
            let position = point.position.widen() - origin.widen();
            let leg = position - last.position;
            let arrival = match self.pace {
                Pace::Speed(_) if leg == V::Wide::default() => spline.end,
                Pace::Speed(speed) => spline.end + leg.length() / f64::from(speed.abs()),
                Pace::Timed | Pace::Smooth => f64::from(point.time) - self.elapsed,
            };
            if arrival > spline.end && self.pace == Pace::Smooth {
                let next = State::new(position, point.velocity.widen());
                spline.push_cubic(core::mem::replace(last, next), next, arrival);
            } else if arrival > spline.end {
                let (seconds, is_first) = (arrival - spline.end, spline.end == 0.0);
                spline.push_line(State::new(last.position, leg / seconds), arrival);
                // The last sliver of a leg is mostly rounding, and the craft's velocity tells its way better.
                let rounding = f64::from(4.0 * f32::EPSILON * origin.taxicab())
                    + STEP_ROUNDING * last.velocity.taxicab();
                let is_sliver = is_first
                    && leg.taxicab() <= SLIVER * rounding
                    && (leg - last.velocity * seconds).taxicab() <= rounding;
                *last = State::new(
                    position,
                    if is_sliver {
                        last.velocity
                    } else {
                        leg / seconds
                    },
                );
            }
            if arrival > until || arrival == f64::INFINITY {
                return reached;
            }
        }
        if self.planner.is_some() && until == f64::INFINITY {
            // The planner has more, which `into_legs` asks it for.
            return self.points.len();
        }
        if self.end == PathEnd::Stop {
            last.velocity = V::Wide::default();
        }
        spline.push_line(*last, f64::INFINITY);
        self.points.len()
    }
}
