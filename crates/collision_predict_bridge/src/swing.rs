//! Simulates a pendulum: a body that hangs from a hinge or a rope.

use bevy::{math::DVec3, prelude::*};

use collision_predict::bridging::{EngineSway, Sway, Tether};

use crate::flight::Points;
use crate::joint::{Joint, JointKind};
use crate::state::BodyState;

/// The simulation takes the engine's substeps, but none shorter than this many seconds.
const SHORTEST_STEP: f64 = 1.0 / 512.0;
/// Two points of the path are at most this many seconds apart...
const LONGEST_SPAN: f64 = 1.0 / 16.0;
/// ...and the arm turns by at most this many radians between them.
const WIDEST_TURN: f64 = 0.5;
/// An arm that would swing through a radian in fewer seconds than this is only the play in a pin.
const QUICKEST: f64 = 1.0 / 64.0;
/// A pull turns a hinged body only if more than this share of it acts across the axis, with an arm of more than this share of the
/// body's radius of gyration.
const LEAST_LEVER: f64 = 0.01;

/// A pendulum, relative to its pivot. It may be made of several bodies.
#[derive(Clone, Copy)]
pub(crate) struct Swing {
    pivot_velocity: DVec3,
    /// From the pivot to the pendulum's centre of mass.
    arm: DVec3,
    /// The axis of its hinge, or zero.
    axis: DVec3,
    /// The axis that its bodies turn about as it swings. It is zero for one body on a rope, and on a slack rope, where they keep their own spin.
    about: DVec3,
    /// The least and the greatest length of the arm.
    lengths: [f64; 2],
    /// The share of its inertia that is that of its centre of mass. The rest is that of turning.
    share: f64,
    acceleration: DVec3,
    drag: f64,
}

impl Swing {
    /// The swing of the `whole` of an assembly from a `tie`. `is_chain` tells whether the assembly has several bodies. `None` if the
    /// joint does not swing, or if it only turns at a steady rate.
    pub fn new(tie: &Joint, whole: &BodyState, is_chain: bool) -> Option<Self> {
        let [fixed, own] = tie.ends;
        let (arm, pull) = (
            (whole.centre - fixed.point).as_dvec3(),
            whole.acceleration.as_dvec3(),
        );
        let mut swing = Self {
            pivot_velocity: fixed.velocity().as_dvec3(),
            arm,
            axis: DVec3::ZERO,
            about: if is_chain && !tie.is_slack() {
                arm.cross(pull).normalize_or(DVec3::Z)
            } else {
                DVec3::ZERO
            },
            lengths: [0.0; 2],
            share: 1.0,
            acceleration: pull,
            drag: whole.damping.into(),
        };
        match tie.kind {
            JointKind::Rope(limits) => {
                let extra = f64::from(whole.centre.distance(own.point));
                swing.lengths = limits.map(|limit| {
                    if limit > 0.0 {
                        f64::from(limit) + extra
                    } else {
                        0.0
                    }
                });
            }
            JointKind::Hinge(axis) => {
                let axis = axis.as_dvec3();
                let [arm, across] = [arm, pull].map(|vector| vector - axis * vector.dot(axis));
                let about = if axis == DVec3::ZERO {
                    arm.cross(across).normalize_or(DVec3::Z)
                } else {
                    axis
                };
                // The body must turn as it swings, so only this share of its inertia is that of its centre of mass.
                let leverage = whole.mobility.as_dvec3().dot(about * about) * arm.length_squared();
                let share = if whole.mobility == Vec3::ZERO {
                    1.0
                } else {
                    leverage / (1.0 + leverage)
                };
                if across.length() <= LEAST_LEVER * pull.length()
                    || share <= LEAST_LEVER * LEAST_LEVER
                {
                    return None;
                }
                let drag = share * swing.drag + (1.0 - share) * f64::from(whole.angular_damping);
                swing = Self {
                    arm,
                    axis,
                    about,

                    lengths: [arm.length(); 2],
                    share,
                    acceleration: across * share,
                    drag,
                    ..swing
                };
            }
            JointKind::Other => return None,
        }
        let is_pin = swing.acceleration.length() * QUICKEST * QUICKEST > swing.lengths[1];
        (swing.lengths[0] <= swing.lengths[1] && !is_pin).then_some(swing)
    }

    /// Makes a `body` respond to forces and to contacts as the pendulum's centre of mass does. The turn of a pendulum that
    /// `is_ball` does not show.
    pub fn constrain(&self, body: &mut BodyState, is_ball: bool) {
        /// No rope counts as longer than this, so that its length can be squared.
        const LONGEST_ROPE: f64 = 1e9;
        let length = self.arm.length();
        body.tether = Some(Tether {
            arm: self.arm.as_vec3(),
            pivot_velocity: self.pivot_velocity.as_vec3() * body.stepping.pace,
            lengths: [
                self.lengths[0].min(length),
                self.lengths[1].min(LONGEST_ROPE).max(length),
            ]
            .map(|it| it as f32),
            axis: self.axis.as_vec3(),
            is_lever: self.about != DVec3::ZERO && !is_ball,
        });
        (body.acceleration, body.damping, body.thrust) =
            (self.acceleration.as_vec3(), self.drag as f32, Vec3::ZERO);
        body.material.mass /= self.share as f32;
    }

    /// The time, the arm and the arm's velocity, now and at intervals for these `seconds`. Each step moves freely and then restores
    /// the arm's length, which loses about as much energy as an engine does.
    fn states(&self, body: &BodyState, seconds: f32) -> impl Iterator<Item = (f64, DVec3, DVec3)> {
        let step = f64::from(body.stepping.substep).max(SHORTEST_STEP);
        let velocity = body.velocity.as_dvec3() - self.pivot_velocity;
        let now = (
            0.0,
            self.arm,
            velocity - self.axis * velocity.dot(self.axis),
        );
        core::iter::successors(Some(now), move |&(mut time, mut arm, mut velocity)| {
            if time >= f64::from(seconds) {
                return None;
            }
            let span = LONGEST_SPAN.min(WIDEST_TURN * self.lengths[1] / velocity.length());
            for _ in 0..(span / step).max(1.0) as u32 {
                let (damped, gained) = (
                    velocity / (1.0 + self.drag * step),
                    self.acceleration * step,
                );
                let free = arm + (damped + gained) * step;
                let next = free.normalize_or_zero()
                    * free.length().clamp(self.lengths[0], self.lengths[1]);
                // Only the motion of the centre of mass loses anything. The turn keeps its speed.
                let (moved, along) = (
                    (next - arm) / step,
                    damped.reject_from(arm).normalize_or_zero() * damped.length(),
                );
                let speed = (along + gained.reject_from(arm)).length();
                let kept = (moved.normalize_or_zero() * speed).lerp(moved, self.share);
                (velocity, arm, time) = (
                    if self.share < 1.0 { kept } else { moved },
                    next,
                    time + step,
                );
            }
            Some((time, arm, velocity))
        })
    }

    /// The points that a `body` passes within these `seconds`.
    pub fn points(&self, body: &BodyState, seconds: f32) -> Points {
        let point = |(time, arm, velocity): (f64, DVec3, DVec3)| {
            let offset = self.pivot_velocity * time + (arm - self.arm);
            (
                time as f32,
                offset.as_vec3(),
                (self.pivot_velocity + velocity).as_vec3(),
            )
        };
        self.states(body, seconds).skip(1).map(point).collect()
    }

    /// How a `body` turns, in the game's time. `None` if it keeps its own spin. On a ball joint it also leans out of the plane of its swing.
    pub fn sways(self, body: BodyState, seconds: [f32; 2]) -> Option<EngineSway> {
        let (about, pace) = (self.about.try_normalize()?, f64::from(body.stepping.pace));
        let turns = move |seconds| {
            let (mut last, mut angle) = (self.arm, 0.0);
            let knot = |(time, arm, velocity): (f64, DVec3, DVec3)| {
                let arm = arm.reject_from_normalized(about);
                (last, angle) = (
                    arm,
                    angle + libm::atan2(about.dot(last.cross(arm)), last.dot(arm)),
                );
                [
                    time / pace,
                    angle,
                    pace * about.dot(arm.cross(velocity)) / arm.length_squared(),
                ]
            };
            self.states(&body, seconds).map(knot).collect()
        };
        let leans = move |seconds| {
            let knot = |(time, arm, velocity): (f64, DVec3, DVec3)| {
                let level = arm.reject_from_normalized(about).length();
                [
                    time / pace,
                    libm::atan2(arm.dot(about), level),
                    pace * velocity.dot(about) / level,
                ]
            };
            self.states(&body, seconds).map(knot).collect()
        };
        // Its energy bounds its rate, since it can fall by at most twice its length.
        let (length, speed) = (self.lengths[1], self.states(&body, 0.0).next()?.2.length());
        let fastest =
            pace * (speed * speed + 4.0 * self.acceleration.length() * length).sqrt() / length;
        let across = self
            .arm
            .cross(about)
            .try_normalize()
            .filter(|_| self.axis == DVec3::ZERO);
        Some(EngineSway([
            across.and_then(|axis| Sway::new(axis, fastest, leans, seconds)),
            Sway::new(about, fastest, turns, seconds),
        ]))
    }
}
