//! Curved paths: thrust, drag, gravity, spin and planned paths.
//!
//! A craft flies straight unless it has one of these components. Forces add up, a [`PlannedPath`] takes the place of them all, and a spin
//! comes on top of either.

// This folder also turns those components into a path. For any span of time, every kind of motion gives a cubic, and a radius
// within which the true path lies. The broad phase and the narrow phase ask for nothing else.

mod aim;
mod ballistic;
mod components;
mod course;
mod cubic;
mod damping_fit;
mod euler;
mod gravity;
mod integrator;
mod legs;
mod path;
mod path_points;
mod planned_path;
mod planner;
mod polyline;
mod reference;
mod relative;
mod spin;
mod spline;
mod step_fit;

pub use aim::intercept_ballistic;
pub(crate) use aim::intercepts;
pub(crate) use ballistic::Parabola;
use bevy_app::App;
pub use components::{
    Acceleration2d, Acceleration3d, Attracted, Attractor, GroundClearance, LinearDrag,
    MovedExternally, Precession, Spin2d, Spin3d, SpinPivot,
};
pub(crate) use course::{BadValue, Course};
pub(crate) use cubic::{Chord, Sag, State};
pub(crate) use damping_fit::DampedMove;
pub(crate) use euler::EulerStep;
pub(crate) use gravity::{Field, Gravity, Source};
pub(crate) use path::Path;
pub use planned_path::{PathEnd, PlannedPath, PlannedPath2d, PlannedPath3d, replannable};
pub(crate) use polyline::Stretch;
pub(crate) use reference::Reference;
pub(crate) use relative::{Relative, RelativePiece};
pub(crate) use spin::{Arm, Skew, Spin, Turn};
pub(crate) use step_fit::{Sighting, StepFit};

pub(crate) fn plugin(app: &mut App) {
    app.register_type::<Acceleration2d>()
        .register_type::<Acceleration3d>()
        .register_type::<LinearDrag>()
        .register_type::<Attractor>()
        .register_type::<Attracted>()
        .register_type::<Spin2d>()
        .register_type::<Spin3d>()
        .register_type::<SpinPivot>()
        .register_type::<Precession>()
        .register_type::<GroundClearance>()
        .register_type::<MovedExternally>()
        .register_type::<PlannedPath2d>()
        .register_type::<PlannedPath3d>();
}
