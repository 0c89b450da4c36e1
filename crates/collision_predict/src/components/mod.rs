//! Making an entity a body, and saying how far it looks and what it can hit.
//!
//! A *body* is an entity with a [`BoundingCircle2d`], a [`BoundingSphere3d`] or a [shape](shapes). A *craft* is an entity with
//! a [`Velocity2d`] or a [`Velocity3d`], together with the bodies that take that velocity from it. A body with no velocity, and
//! no ancestor that has one, is *scenery*. The *horizon* is how many seconds ahead a body looks.
//!
//! Put a [`LookAhead`] on a body to give it its own horizon, and [`PredictionLayers`] to choose what it can hit. The other
//! components are in five modules: [`motion`] for curved paths, [`contacts`] for bouncing and walking, [`shapes`] for bodies that
//! are not round, [`pair_rules`] for ruling out collisions, and [`large_worlds`] for positions in `f64`.

mod bodies;
mod burns;
pub mod contacts;
mod dimension;
mod engine;
pub mod large_worlds;
pub mod motion;
pub mod pair_rules;
mod planned_path;
mod primitives;
pub mod shapes;

use bevy_app::App;

pub(crate) use bodies::add_velocity;
pub use bodies::{
    BoundingCircle2d, BoundingSphere3d, LookAhead, NearMissMargin, PredictionKey, PredictionLayers,
    ReportsImpacts, Velocity2d, Velocity3d, Watched,
};
pub(crate) use dimension::{Dimension, IsBody};
#[doc(hidden)]
pub use {
    bodies::{BringsVelocity, Steers},
    engine::{
        EngineBody, EngineContacts, EngineRest, EngineRules, EngineStep, EngineSurface, EngineSway,
        EngineTraits,
    },
    planned_path::replannable,
};

/// Registers the components for reflection. Those of a dimension whose feature is off are not reflected, which shortens the build.
pub(crate) fn plugin(app: &mut App) {
    use self::{contacts::*, large_worlds::*, motion::*, pair_rules::*, shapes::*};

    #[cfg(feature = "2d")]
    app.register_type::<BoundingCircle2d>()
        .register_type::<BoundingShape2d>()
        .register_type::<Velocity2d>()
        .register_type::<Acceleration2d>()
        .register_type::<Spin2d>()
        .register_type::<Burns2d>()
        .register_type::<PrecisePosition2d>()
        .register_type::<PreciseVelocity2d>()
        .register_type::<PlannedPath2d>();
    #[cfg(feature = "3d")]
    app.register_type::<BoundingSphere3d>()
        .register_type::<BoundingShape3d>()
        .register_type::<Velocity3d>()
        .register_type::<Acceleration3d>()
        .register_type::<Spin3d>()
        .register_type::<Burns3d>()
        .register_type::<PrecisePosition3d>()
        .register_type::<PreciseVelocity3d>()
        .register_type::<Precession>()
        .register_type::<PlannedPath3d>();
    app.init_resource::<PredictionOrigin>()
        .register_type::<PredictionOrigin>()
        .register_type::<PredictionLayers>()
        .register_type::<LookAhead>()
        .register_type::<PredictionKey>()
        .register_type::<NearMissMargin>()
        .register_type::<ReportsImpacts>()
        .register_type::<Watched>()
        .register_type::<LinearDrag>()
        .register_type::<Deceleration>()
        .register_type::<Bounces>()
        .register_type::<Walks>()
        .register_type::<OneWay>()
        .register_type::<Attractor>()
        .register_type::<Attracted>()
        .register_type::<SpinPivot>()
        .register_type::<GroundClearance>()
        .register_type::<MovedExternally>()
        .register_type::<ExpiresIn>()
        .register_type::<Ignores>()
        .register_type::<StopsAtImpact>()
        .register_type::<StopsNothing>();
}
