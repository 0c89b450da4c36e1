//! Decides what a rigid body does at a contact: it bounces, it walks, it stays put, or it is immovable.

use bevy::prelude::*;
use collision_predict::{
    bridging::{EngineTraits, RigidBodyTraits},
    prelude::*,
};

use crate::contacts::Footing;
use crate::gait::{Footfall, Gait};
use crate::state::{BodyState, Form};

/// The steepest slope of a character that has no controller, in radians. A game that holds its speed drives it up steep ground.
const MAX_SLOPE: f32 = core::f32::consts::FRAC_PI_3;
/// A ball with this much restitution is meant to bounce, and is no character even if it is locked upright.
pub(crate) const LIVELY: f32 = 0.3;
/// A body is all but still if its speed could lift it by less than this share of the height of its centre.
const STILL: f32 = 0.005;
/// Any shape counts as rolling while it slips by less than this share of its speed.
const ROLLING_SLIP: f32 = 0.1;

/// The components that say what a body does at a contact. With none of them, it keeps to its path.
#[derive(Default)]
pub(crate) struct Stance {
    pub bounces: Option<Bounces>,
    pub walks: Option<Walks>,
    pub traits: Option<EngineTraits>,
    /// Whether it is asleep or stacked.
    pub is_resting: bool,
}

impl Footing {
    /// Whether a `body` moves along its ground at more than a creep, and rolls.
    pub fn rolls(&self, body: &BodyState) -> bool {
        self.ground.is_some_and(|ground| {
            let speed = body.velocity.distance(ground.velocity);
            !is_creep(speed, body, ground.height) && ground.slip < ROLLING_SLIP * speed
        })
    }

    /// Whether a `body` stands still on a platform. It is then friction, and not its game, that carries it along.
    fn rides(&self, body: &BodyState) -> bool {
        self.ground
            .is_some_and(|ground| ground.is_platform && is_creep(ground.slip, body, ground.height))
    }

    /// Whether a `body` lies all but still among other bodies.
    fn is_stacked(&self, body: &BodyState) -> bool {
        self.has_company
            && self.ground.is_some_and(|ground| {
                is_creep(
                    body.velocity.length() + body.spin.length() * ground.height,
                    body,
                    ground.height,
                )
            })
    }
}

fn is_creep(speed: f32, body: &BodyState, height: f32) -> bool {
    speed * speed <= 2.0 * body.gravity.length() * STILL * height
}

impl BodyState {
    fn traits(&self, is_rolling: bool, footing: Footing) -> Option<EngineTraits> {
        Some(EngineTraits(RigidBodyTraits {
            free_axes: self.free_axes,
            mobility: self.mobility,
            angular_drag: self.angular_damping * self.stepping.pace,
            is_rolling,
            dominance: self.dominance,
            tether: self.tether,
            drive: None,
            steers: false,
            stands_by_hook: footing.ground.is_some_and(|ground| ground.is_hooked),
        }))
    }

    /// Takes away its motion, but not its forces.
    fn halt(&mut self) {
        (self.velocity, self.spin, self.sleep) = (Vec3::ZERO, Vec3::ZERO, None);
    }
}

impl Stance {
    /// The stance of a body that stays where it is.
    pub const RESTING: Self = Self {
        bounces: None,
        walks: None,
        traits: None,
        is_resting: true,
    };

    /// The stance of a dynamic `body`, whose state is changed to suit.
    #[inline]
    pub fn of_dynamic(
        body: &mut BodyState,
        (footing, is_rolling): (Footing, bool),
        gait: &mut Gait,
        form: impl Fn() -> Form,
    ) -> Self {
        let down = body.acceleration.normalize_or_zero();
        let cannot_tip = (body.mobility * (1.0 - down * down)).max_element()
            <= f32::EPSILON * body.mobility.max_element();
        let is_hanging = body.tether.is_some() && footing.ground.is_none();
        let may_walk = down != Vec3::ZERO
            && !is_hanging
            && cannot_tip
            && (body.material.restitution < LIVELY || form() != Form::Ball);
        let walks = (may_walk
            && !gait.coasts(body, down, footing.ground.map(|ground| ground.velocity))
            && !footing.rides(body))
        .then(|| Walks::default().with_max_slope(MAX_SLOPE));

        let mut stance = Self {
            bounces: Some(body.material),
            walks,
            traits: body.traits(is_rolling && form() != Form::Ball, footing),
            is_resting: false,
        };
        if body.is_still || footing.is_stacked(body) {
            body.halt();
            // A ball rolls away when it is hit. A character keeps its forces, so that a question can make it jump.
            stance.is_resting = walks.is_none() || footing.has_company;
            stance.bounces.take_if(|_| form() != Form::Ball);
            if stance.bounces.is_none() && walks.is_none() {
                return Self::RESTING;
            }
        }
        stance
    }

    /// The stance of a kinematic `body` after a tick of this many of the engine's `seconds`. Its state is changed to suit.
    /// `is_told_to_walk` tells whether the game has given it [`Walks`].
    pub fn of_kinematic(
        body: &mut BodyState,
        (seconds, is_told_to_walk): (f32, bool),
        gait: &mut Gait,
        form: impl Fn() -> Form,
    ) -> Self {
        let down = body.gravity.normalize_or(Vec3::NEG_Y);
        let is_character = is_told_to_walk || body.controller.is_some();
        let gravity = match gait.footfall(body, down, seconds) {
            Footfall::Standing(learned) => {
                // A controller leaves a little downward speed, which only keeps its body on the ground.
                body.velocity -= down * body.velocity.dot(down).max(0.0);
                if learned > 0.0 {
                    down * learned
                } else {
                    body.gravity
                }
            }
            Footfall::Falling(learned) if is_character || form() == Form::Capsule => down * learned,
            _ if is_told_to_walk => body.gravity,
            _ if is_character => Vec3::ZERO,
            _ if body.is_still => return Self::RESTING,
            _ => return Self::default(),
        };
        if body.is_still {
            body.halt();
        }
        (body.acceleration, body.free_axes) = (body.acceleration + gravity, Vec3::ONE);
        let max_slope = body
            .controller
            .map_or(MAX_SLOPE, |controller| controller.max_slope);
        Self {
            walks: Some(Walks::default().with_max_slope(max_slope)),
            traits: body.traits(false, Footing::default()),
            ..default()
        }
    }
}
