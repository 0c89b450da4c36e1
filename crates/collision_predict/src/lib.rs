//! A Bevy plugin that tells a game what is going to hit what, when, where and how closely.
//!
//! Add [`CollisionPredictPlugin`], give entities a [`BoundingCircle2d`] and a [`Velocity2d`], and
//! read [`PredictedCollision`] messages or the [`Predictions`] resource.
//!
//! ```
//! use bevy::{prelude::*, time::TimeUpdateStrategy};
//! use collision_predict::prelude::*;
//!
//! let mut app = App::new();
//! app.add_plugins((MinimalPlugins, CollisionPredictPlugin::default()))
//!     .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
//! let world = app.world_mut();
//! let ship = world.spawn((BoundingCircle2d::new(1.0), Velocity2d(Vec2::X * 10.0))).id();
//! let moon = world.spawn((BoundingCircle2d::new(9.0), Transform::from_xyz(40.0, 0.0, 0.0))).id();
//! app.update(); // Bevy's first update has no fixed tick.
//! app.update();
//!
//! let hit = app.world().resource::<Predictions>().involving(ship).next().unwrap();
//! assert_eq!((hit.b, hit.impact.time), (moon, 3.0));
//! ```
//!
//! # Four words
//!
//! | Word | Meaning |
//! |---|---|
//! | Body | An entity that has a bounding circle, a sphere or a shape. Predictions are about pairs of bodies. |
//! | Craft | An entity that has a velocity, together with the bodies that take their velocity from it. |
//! | Scenery | A body that has no velocity, and no ancestor with one. It stands still, and never pairs with other scenery. |
//! | Horizon | How many seconds ahead the plugin looks: 5 by default. |
//!
//! # Topics
//!
//! Each module covers one topic. The [`prelude`] has the items of them all.
//!
//! | Module | Topic |
//! |---|---|
//! | [`components`] | Making an entity a body, and choosing how far it looks and what it can hit |
//! | [`components::motion`] | Curved paths: thrust, drag, gravity, spin and planned paths |
//! | [`components::contacts`] | What happens after a contact: bouncing, sliding, rolling and walking |
//! | [`components::shapes`] | Bodies that are not round |
//! | [`components::pair_rules`] | Ruling out collisions that cannot happen |
//! | [`components::large_worlds`] | Positions in `f64`, for solar distances |
//! | [`velocity_sources`] | Taking velocities from another component, or from movement |
//! | [`settings`] | The settings that apply to every body |
//! | [`predictions`] | Reading what is going to collide |
//! | [`impacts`] | Knowing when a contact has really happened |
//! | [`threats`] | Sounding an alarm when something is about to hit an entity |
//! | [`near_misses`] | Scoring bodies that pass close by |
//! | [`forecast`] | Trying a shot or a course before taking it |
//! | [`avoidance`] | Finding a safe velocity for one craft |
//! | [`steering`] | Steering crafts to their goals, round walls and each other |
//! | [`movement`] | Moving crafts along their predicted paths |
//! | [`snapshot`] | Saving and restoring the plugin's state, for rollback |
//! | [`diagnostics`] | Watching what the plugin costs |
//! | `gizmos` | Drawing the bodies and their predictions, with the Cargo feature of that name |
//! | [`geometry`] | Plain functions that need no `App`, and the types that describe a contact |
//!
//! # What a prediction means
//!
//! A pair collides if, on their present paths, their edges touch or overlap at some time from now to the horizon. A pair that
//! already overlaps collides at time 0, and [`Impact::closing_speed`] tells whether the two bodies are closing or parting. A
//! touch hides nothing: a pair that touches now and is not closing also gets its next impact, as a second prediction.
//!
//! For two balls (circles or spheres) on straight lines, the verdict of hit or miss is the one that exact arithmetic gives on
//! the `f32` inputs, and times and distances are right to 1e-5. For a curve or a shape, let ε be 1e-5 × (the gap between the
//! bodies now + how far each body travels until the time in question). The verdict is right whenever the least gap is further
//! than ε from zero, and at the time of impact the gap is within ε of zero. A gravitational slingshot magnifies any error, so
//! nothing is promised for the path after a slingshot.
//!
//! The results and their order do not depend on the number of threads or on the processor. Ties are broken by entity id, unless
//! bodies have a [`PredictionKey`]. For rollback, see [`PredictionSnapshot`].
//!
//! # Curved paths
//!
//! | For | Put on the craft |
//! |---|---|
//! | Thrust, or a flat world's gravity | [`Acceleration2d`] |
//! | Drag | [`LinearDrag`] |
//! | Brakes, or the cloth of a table | [`Deceleration`] |
//! | Thrust or brakes that start and end | [`Burns`] |
//! | Bouncing, sliding and rolling | [`Bounces`] |
//! | A character on the ground | [`Walks`] |
//! | A platform that can be jumped through from below | [`OneWay`] |
//! | Orbits | [`Attracted`], with an [`Attractor`] on what pulls |
//! | Waypoints, or any path that the game can roll forward | [`PlannedPath`] |
//! | A top, or a body that tumbles | [`Precession`] beside its [`Spin3d`] |
//! | A turret or a station | [`Spin2d`], with a [`SpinPivot`] if it is not about the origin |
//!
//! [`MoveBodiesPlugin`] moves crafts along these paths. If the game moves its crafts itself, the plugin learns the game's
//! [integration step](PredictionSettings::integration_step) by watching how they move.
//!
//! # Shapes
//!
//! For a wall, a level or a long ship, use a [`BoundingShape2d`] in place of the circle: a capsule, a box, a convex hull, a
//! polygon, a polyline, a map of tiles, a half-plane, or a compound of them. [`BoundingShape3d`] also has triangle meshes.
//!
//! # Physics engines
//!
//! The crates `collision_predict_avian` and `collision_predict_rapier` are bridges: they fill in shapes, velocities and forces
//! from a physics engine's bodies.
//!
//! # Which bodies pair
//!
//! | To | Use |
//! |---|---|
//! | Build a craft of several parts | Children with circles or shapes, under one [`Velocity2d`] |
//! | Add scenery | A circle or a shape with no velocity |
//! | Let bullets ignore each other | [`PredictionLayers`] |
//! | Let a shot ignore its shooter | [`Ignores`] |
//! | End a shot after a time, or at what it hits | [`ExpiresIn`]; [`StopsAtImpact`] and [`StopsNothing`] |
//! | Report only the pairs of a few bodies | [`PredictionScope::Watched`] and [`Watched`] |
//! | See further or less far | [`PredictionSettings::horizon`], or [`LookAhead`] for one body |
//! | Leave a body out for a while | Bevy's `Disabled`, or a disabling component of your own, on each body. |
//! | Put circles on a 3D game's ground | [`PredictionSettings::plane`] |
//!
//! A body is left out if it has a NaN or infinite position, velocity or radius, a negative radius, a NaN or negative
//! [`LookAhead`], or a bad value in its motion or its shape. Each such body gets one warning that names the entity and the
//! field.
//!
//! # Acting on predictions
//!
//! | To | Use |
//! |---|---|
//! | Sound an alarm | [`Threats`], [`ThreatStarted`] and [`ThreatEnded`] |
//! | Know when a contact has happened, however fast | [`ReportsImpacts`] and [`ImpactOccurred`] |
//! | Score close shaves | [`NearMissMargin`], [`PredictedNearMiss`] and [`NearMissPassed`] |
//! | Try a shot or a course before taking it, or dodge | [`Forecast`], with a [`Probe`] |
//! | Steer a crowd, or one craft to a goal | [`Steering`] |
//! | Lead a target | [`intercept`], [`intercept_ballistic`] or [`Forecast::aim`] |
//! | Take velocities from your own component, or from movement | [`VelocityFrom`], [`EstimateVelocity`] |
//! | Watch the cost | [`PredictionDiagnostics`] |
//!
//! # 3D
//!
//! The same plugin handles spheres. Use [`BoundingSphere3d`] and [`Velocity3d`], and read
//! [`PredictedCollision3d`], [`Predictions3d`] and [`Forecast3d`]. Settings, layers, threats and near
//! misses are shared. Bodies in 3D never pair with those in 2D.
//!
//! # Without an `App`
//!
//! [`first_impact`], [`closest_approach`] and [`worked_solution`] take plain [`Body`] values, which
//! fly straight. They give the same numbers as the plugin, to the bit.
//!
//! # Cargo features
//!
//! - `2d` and `3d`, on by default: predictions in each dimension. A body of a dimension that is off gets a warning.
//! - `avoidance`, on by default: [`Steering`], [`Forecast::dodge`] and [`Forecast::blocked_headings`].
//! - `gizmos`: `PredictionGizmosPlugin`, which draws bodies and predictions.
//! - `serde`: serialization for components, settings and results. Saving through reflection, as a scene does, needs no feature.

// Without one of the default features, some helpers that the rest shares are left unused.
#![cfg_attr(
    not(all(feature = "2d", feature = "3d", feature = "avoidance")),
    allow(dead_code, unused)
)]

// The public modules are the topics of the manual. To follow a tick through the code, start at `tick.rs`.
#[cfg(feature = "avoidance")]
pub mod avoidance;
pub mod components;
pub mod diagnostics;
pub mod forecast;
#[cfg(feature = "gizmos")]
pub mod gizmos;
pub mod impacts;
pub mod movement;
pub mod near_misses;
pub mod predictions;
pub mod settings;
pub mod snapshot;
#[cfg(feature = "avoidance")]
pub mod steering;
pub mod threats;
pub mod velocity_sources;

mod census;
mod changes;
mod dimensions;
mod disabled;
mod expired;
mod extract;
mod ids;
mod latest;
mod misplaced;
mod plugin;
mod remembered;
mod respawns;
mod schedule;
#[cfg(feature = "serde")]
mod stored;
mod tick;
mod unused;
mod warnings;

/// Plain functions for two balls that fly straight, and the types that describe any contact.
///
/// [`first_impact`], [`closest_approach`], [`intercept`] and [`worked_solution`] take [`Body`] values and need no `App`.
/// They give the same numbers as the plugin, to the bit. Every prediction holds an [`Impact`] and an [`Approach`].
pub mod geometry {
    #[doc(inline)]
    pub use collision_predict_core::{
        geometry::{
            Approach, Body, Impact, Intercept, NoCourse, PredictionVector, Touching,
            WorkedSolution, closest_approach, first_impact, intercept, worked_solution,
        },
        motion::intercept_ballistic,
    };
}

pub use plugin::CollisionPredictPlugin;
#[doc(no_inline)]
pub use prelude::*;
pub use schedule::PredictionSystems;

/// The extra items that a bridge to a physics engine, or a test of the plugin, needs. They are not part of the API for games,
/// and may change in any release.
#[doc(hidden)]
pub mod bridging {
    pub use collision_predict_core::{
        motion::{Drive, EngineSolver, RigidBodyTraits, Spring, Sway, Tether},
        support::parallel::Workers,
        world::{Coefficient, CombineRule, Statistics, Surface},
    };

    pub use crate::{
        changes::{AllowDisabled, ChangeScan, Changes, Columns, columns},
        components::{
            BringsVelocity, EngineBody, EngineContacts, EngineRest, EngineRules, EngineStep,
            EngineSurface, EngineSway, EngineTraits, Steers, replannable,
        },
        extract::greatest_stretch,
        latest::LatestTick,
        remembered::Remembered,
    };
}

/// Everything that a game needs, for `use collision_predict::prelude::*`.
///
/// Start with [`CollisionPredictPlugin`], [`BoundingCircle2d`], [`Velocity2d`] and [`Predictions`]. The [list of
/// topics](crate#topics) leads to the rest.
pub mod prelude {
    #[cfg(all(feature = "avoidance", feature = "2d"))]
    pub use crate::avoidance::BlockedArc;
    #[cfg(feature = "gizmos")]
    pub use crate::gizmos::{PredictionGizmos, PredictionGizmosPlugin};
    #[cfg(feature = "avoidance")]
    pub use crate::{
        avoidance::DodgeLimits,
        steering::{Steering, Steering2d, Steering3d, SteeringStatus},
    };
    pub use crate::{
        components::contacts::{Bounces, OneWay, Walks},
        components::large_worlds::{
            PrecisePosition2d, PrecisePosition3d, PreciseVelocity2d, PreciseVelocity3d,
            PredictionOrigin,
        },
        components::motion::{
            Acceleration2d, Acceleration3d, Attracted, Attractor, Burns, Burns2d, Burns3d,
            Deceleration, GroundClearance, LinearDrag, MovedExternally, PathEnd, PlannedPath,
            PlannedPath2d, PlannedPath3d, Precession, Spin2d, Spin3d, SpinPivot,
        },
        components::pair_rules::{ExpiresIn, Ignores, StopsAtImpact, StopsNothing},
        components::shapes::{BoundingShape2d, BoundingShape3d, ShapePiece},
        components::{
            BoundingCircle2d, BoundingSphere3d, LookAhead, NearMissMargin, PredictionKey,
            PredictionLayers, ReportsImpacts, Velocity2d, Velocity3d, Watched,
        },
        diagnostics::PredictionDiagnostics,
        forecast::{
            Forecast, Forecast3d, ForecastArgument, ForecastError, ForecastHit, LastMoment,
            PredictedPath, Probe,
        },
        geometry::{
            Approach, Body, Impact, Intercept, NoCourse, PredictionVector, Touching,
            WorkedSolution, closest_approach, first_impact, intercept, intercept_ballistic,
            worked_solution,
        },
        impacts::ImpactOccurred,
        movement::MoveBodiesPlugin,
        near_misses::NearMissPassed,
        plugin::CollisionPredictPlugin,
        predictions::{
            PredictedCollision, PredictedCollision3d, PredictedNearMiss, Predictions, Predictions3d,
        },
        schedule::PredictionSystems,
        settings::{PredictionPlane, PredictionScope, PredictionSettings},
        snapshot::PredictionSnapshot,
        threats::{Threat, ThreatEndReason, ThreatEnded, ThreatStarted, Threats},
        velocity_sources::{EstimateVelocity, VelocityFrom},
    };
}

/// Runs the README's snippets as doc tests.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
