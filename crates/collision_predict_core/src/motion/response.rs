//! What a craft does when it meets something solid, and the brake that slows it on the way.

use bevy_math::{DVec3, Vec3};

use crate::geometry::is_length;

/// The cosine of the sharpest bend that a craft follows without a new impact, which is about 30°.
pub const BEND: f64 = 0.86;

/// The values of the plugin's `Bounces`, `Walks` and `Deceleration`. A craft that has any of them is *followed*: its path is
/// worked out contact by contact.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Response {
    /// How it bounces, if it does.
    pub bounces: Option<Material>,
    /// The steepest ground that it can stand on, in radians, if it walks.
    pub max_slope: Option<f32>,
    /// The rate at which a brake takes away its speed.
    pub deceleration: f32,
    /// Its angular velocity, if it is free to roll. In 2D the axis is z.
    pub spin: Option<Vec3>,
    /// What a physics engine adds, if one moves the craft.
    pub rigid_body: Option<RigidBodyTraits>,
}

/// How a craft bounces.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Material {
    /// The speed at which it leaves a surface, as a share of the speed at which it arrived.
    pub restitution: f32,
    /// The Coulomb coefficient.
    pub friction: f32,
    /// It matters only against another craft that bounces.
    pub mass: f32,
}

/// The facts about a physics engine's rigid body that its [`Material`] does not give.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RigidBodyTraits {
    /// 0 for each axis that a contact may not push it along, and 1 for the others.
    pub free_axes: Vec3,
    /// Its mass divided by its moment of inertia, about each axis. It is zero about a locked axis.
    pub mobility: Vec3,
    /// The rate at which it loses its spin, per second.
    pub angular_drag: f32,
    /// Whether it rolls although it is not a ball, as a barrel or a car does. Friction then does not slow it.
    pub is_rolling: bool,
    /// It pushes a body that has less dominance out of its way, and is not pushed back.
    pub dominance: i8,
    /// Whether the engine holds it up by a contact that a hook of the game's has let stand.
    pub stands_by_hook: bool,
    /// The joint that it swings from, if it has one.
    pub tether: Option<Tether>,
    /// How its game drives it, if it is a character.
    pub drive: Option<Drive>,
    /// Whether it steers. Two crafts that steer make way for each other, so neither is taken to turn the other.
    pub steers: bool,
}

/// The sideways velocity that a game gives a character on each step, whatever a wall has left of it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Drive {
    /// That velocity.
    pub wanted: Vec3,
    /// The velocity that the character has. If a question tries another sideways velocity, that one is the wanted one too.
    pub actual: Vec3,
}

/// A hinge or a rope that ties a craft to a pivot which is immovable.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tether {
    /// From the pivot to the craft's centre of mass, as they are now.
    pub arm: Vec3,
    /// The velocity of the pivot, which is taken to be constant.
    pub pivot_velocity: Vec3,
    /// The least and the greatest length of the arm.
    pub lengths: [f32; 2],
    /// The axis of the hinge, or zero if the arm may point any way.
    pub axis: Vec3,
    /// Whether the craft is a *lever*: a shape that turns as it swings. A contact ends that turn, so only what is immovable, or is a
    /// lever too, may turn it. To any other craft it is immovable.
    pub is_lever: bool,
}

/// How a physics engine finds and resolves contacts. It does so only at the start of each step.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct EngineSolver {
    /// The length of a step in seconds.
    pub step: f32,
    /// How many substeps a step has.
    pub substeps: u32,
    /// The engine sees a contact coming if the gap is at most this wide. Otherwise the bodies overlap before it sees them.
    pub foresight: f32,
    /// It also sees a contact if the bodies could cover the gap in this many steps.
    pub look_ahead: f32,
    /// What pushes overlapping bodies apart: first for two that are dynamic, and then for any other two.
    pub springs: [Spring; 2],
    /// The greatest speed at which the springs push.
    pub fastest_push: f32,
    /// Whether friction also acts in the pass that has the springs.
    pub rubs_while_sprung: bool,
    /// A fast body is stopped when it is this deep in a fixed surface. It is infinite if the engine does not do that.
    pub deepest_fast_overlap: f32,
    /// A body that arrives more slowly than this does not rebound.
    pub least_rebound: f32,
    /// Whether a contact that already bears a load can rebound.
    pub rebounds_again: bool,
    /// Its gravity. This tells what a body stands on, even if that body does not fall.
    pub gravity: Vec3,
}

/// The spring of a contact in a physics engine.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Spring {
    /// Its natural frequency, in hertz.
    pub frequency: f32,
    /// Its damping, as a multiple of the least that stops it from oscillating.
    pub damping_ratio: f32,
}

impl EngineSolver {
    /// The same solver in the seconds of a game, in each of which `pace` of the engine's seconds pass.
    pub fn at_pace(self, pace: f32) -> Self {
        Self {
            step: self.step / pace,
            springs: self.springs.map(|spring| Spring {
                frequency: spring.frequency * pace,
                ..spring
            }),
            fastest_push: self.fastest_push * pace,
            least_rebound: self.least_rebound * pace,
            gravity: self.gravity * (pace * pace),
            ..self
        }
    }

    /// The start of the step that some `time` is in.
    pub(crate) fn step_start(&self, time: f64) -> f64 {
        /// A time that rounding has put this share of a step before a step's start is in that step.
        const ROUNDING: f64 = 1e-9;
        let step = f64::from(self.step);
        (time / step + ROUNDING).floor() * step
    }

    /// The length of a substep in seconds.
    pub(crate) fn substep(&self) -> f64 {
        f64::from(self.step) / f64::from(self.substeps)
    }

    /// Whether a surface that is in the direction `normal` from a body lies under that body.
    pub(crate) fn is_ground(&self, normal: DVec3) -> bool {
        /// The cosine of 60°. Anything steeper is a wall.
        const STEEPEST: f64 = 0.5;
        normal.dot(self.gravity.as_dvec3()) > STEEPEST * f64::from(self.gravity.length())
    }
}

impl Response {
    /// Whether solid bodies turn the craft.
    #[inline]
    pub fn is_solid(&self) -> bool {
        self.bounces.is_some() || self.max_slope.is_some()
    }

    /// Whether the craft pushes one that has the `other` response out of its way, and is not pushed back.
    pub(crate) fn dominates(&self, other: &Self) -> bool {
        let rank = |it: &Self| {
            (
                it.bounces.is_none(),
                it.rigid_body.map_or(0, |body| body.dominance),
            )
        };
        other.bounces.is_some() && rank(self) > rank(other)
    }

    /// The name of the first value that is not valid, and that value.
    pub(crate) fn fault(&self) -> Option<(&'static str, f32)> {
        let material = self.bounces.unwrap_or(Material {
            restitution: 0.0,
            friction: 0.0,
            mass: 1.0,
        });
        let lengths = [
            ("restitution", material.restitution),
            ("friction", material.friction),
            ("mass", material.mass),
            ("max_slope", self.max_slope.unwrap_or(0.0)),
            ("Deceleration", self.deceleration),
        ];
        let spin = self.spin.map_or(0.0, |spin| spin.abs().element_sum());
        (lengths.into_iter().chain([("spin", spin)]))
            .find(|&(name, value)| !is_length(value) || (name == "mass" && value == 0.0))
    }
}
