//! A craft's path, as a list of legs.
//!
//! A [`Course`] is a craft's motion as the game states it: a velocity with forces, or a [`Plan`]. The [`Path`] that follows from
//! the course is a list of smooth pieces, called *legs*, with any [`Spin`] added on top. For any span of time, a leg gives a
//! cubic curve and a bound on how far the true path is from that cubic. The search and the solvers need nothing else.

mod aim;
mod ballistic;
mod burning;
mod burns;
mod course;
mod cubic;
mod damping_fit;
mod euler;
mod gravity;
mod integrator;
mod learned_steps;
mod legs;
mod path;
mod path_points;
mod plan;
mod planned_legs;
mod planner;
mod polyline;
mod reference;
mod relative;
mod response;
mod spin;
mod step_fit;
mod sway;
#[cfg(test)]
mod tests;

pub use aim::intercept_ballistic;
pub(crate) use aim::intercepts;
pub(crate) use ballistic::{Ballistic, Parabola};
pub use burns::{Burn, Burnt, Schedule};
pub use course::{BadValue, Course};
pub(crate) use cubic::Sag;
pub use cubic::{Chord, State};
pub use euler::EulerStep;
pub use gravity::{Field, Gravity, PointMass, Source};
pub use learned_steps::{LearnedSteps, Observed};
pub(crate) use legs::{Leg, Legs};
pub(crate) use path::Flown;
pub use path::{FOR_EVER, Path};
pub use path_points::PathPoints;
pub use plan::{Pace, PathEnd, Plan};
pub use planner::Planner;
pub use polyline::PathSection;
pub(crate) use reference::Reference;
pub(crate) use relative::{Relative, RelativeLeg};
pub use response::{
    BEND, Drive, EngineSolver, Material, Response, RigidBodyTraits, Spring, Tether,
};
pub use spin::{Arm, Skew, Spin, Turn};
pub use step_fit::Observation;
pub use sway::Sway;
