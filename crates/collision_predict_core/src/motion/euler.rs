//! The Euler steps in which a game moves a craft, and the smooth curve that passes through their points.
//!
//! A step does three things in some order: it accelerates the craft, damps its velocity, and moves it.

use crate::geometry::WideVector;

/// Below this value of k·dt, the closed forms lose their precision to cancellation, so Taylor series are used instead.
const SMALL: f64 = 1e-4;

/// The integration step in which a game moves a craft. The default is no step at all, which gives the true curve.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct EulerStep {
    /// The length of the step. It is zero for the true curve, and negative if the game moves the craft before accelerating it.
    pub seconds: f32,
    pub(crate) damping: Damping,
}

/// How a step applies a drag of k. The default is `v += (a − kv)·dt`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Damping {
    formula: Formula,
    order: Order,
}

/// The factor by which a step reduces the velocity.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Formula {
    /// `v *= 1 − k·dt`
    #[default]
    Linear,
    /// `v /= 1 + k·dt`
    Reciprocal,
    /// `v *= exp(−k·dt)`
    Exponential,
}

/// When in a step the velocity is damped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Order {
    #[default]
    BeforeAccelerating,
    AfterAccelerating,
    /// The move comes between damping and accelerating.
    AcrossTheMove,
}

impl Damping {
    /// Every way to damp, with the default first.
    pub(super) fn all() -> impl Iterator<Item = Self> {
        use {Formula::*, Order::*};
        [Linear, Reciprocal, Exponential]
            .into_iter()
            .flat_map(|formula| {
                [BeforeAccelerating, AfterAccelerating, AcrossTheMove]
                    .map(|order| Self { formula, order })
            })
    }
}

/// What one step does. Each result is a weighted sum of the old velocity v and the push a·dt, and is given as those two weights.
#[derive(Clone, Copy)]
pub(super) struct Shares {
    /// The fraction of v that is lost, divided by k·dt.
    loss: f64,
    pub in_new_velocity: [f64; 2],
    /// The weights of the velocity with which the craft is moved.
    pub in_move: [f64; 2],
}

impl Shares {
    /// `constants` is k·dt: the length of the step in time constants of the drag.
    #[inline]
    pub fn new(damping: Damping, constants: f64, moves_first: bool) -> Self {
        let loss = match damping.formula {
            Formula::Linear => 1.0,
            Formula::Reciprocal => 1.0 / (1.0 + constants),
            Formula::Exponential if constants < SMALL => 1.0 - constants / 2.0,
            Formula::Exponential => -libm::expm1(-constants) / constants,
        };
        let kept = 1.0 - constants * loss;
        let (push, in_move) = match (damping.order, moves_first) {
            (Order::BeforeAccelerating, false) => (1.0, [kept, 1.0]),
            (Order::AfterAccelerating, false) => (kept, [kept, kept]),
            (Order::AcrossTheMove, false) => (kept, [1.0, 1.0]),
            (Order::BeforeAccelerating, true) => (1.0, [1.0, 0.0]),
            (Order::AfterAccelerating, true) => (kept, [1.0, 0.0]),
            (Order::AcrossTheMove, true) => (1.0, [kept, 0.0]),
        };
        Self {
            loss,
            in_new_velocity: [kept, push],
            in_move,
        }
    }
}

impl EulerStep {
    /// A step of `v += (a − kv)·dt; x += v·dt`.
    #[inline]
    pub fn of(seconds: f32) -> Self {
        Self {
            seconds,
            damping: Damping::default(),
        }
    }

    /// Whether a craft with this `drag` keeps some of its velocity through a step.
    #[inline(always)]
    pub(crate) fn suits(self, drag: f32) -> bool {
        drag * self.seconds.abs() < 1.0
    }
}

/// The corrections that make a smooth curve pass exactly through the points of a game's steps.
#[derive(Clone, Copy)]
pub(super) struct EulerMatch {
    /// Every acceleration is multiplied by this factor.
    pub gain: f64,
    /// The curve's drag.
    pub drag: f64,
    /// The curve's initial velocity is v × `kept` + a × `lead`, where v is the game's velocity and a is the acceleration.
    kept: f64,
    lead: f64,
}

impl EulerMatch {
    /// The `step` must [suit](EulerStep::suits) the `drag`.
    #[inline(always)]
    pub fn new(drag: f32, step: EulerStep) -> Self {
        match drag {
            // Without drag, the steps lead the true curve by half a step, or trail it if the game moves first.
            0.0 => Self {
                gain: 1.0,
                drag: 0.0,
                kept: 1.0,
                lead: f64::from(step.seconds) / 2.0,
            },
            _ => Self::with_drag(drag, step),
        }
    }

    fn with_drag(drag: f32, step: EulerStep) -> Self {
        let (drag, seconds) = (f64::from(drag), f64::from(step.seconds.abs()));
        let shares = Shares::new(step.damping, drag * seconds, step.seconds < 0.0);
        let lost = drag * seconds * shares.loss;
        let excess = if lost < SMALL {
            0.5 + lost * (1.0 / 3.0 + lost / 4.0)
        } else {
            (-libm::log1p(-lost) / lost - 1.0) / lost
        };
        let gain = 1.0 + lost * excess;
        // The velocity with which the craft is moved decays like the craft's own, and gains this multiple of a·dt in each step.
        let [of_velocity, of_push] = shares.in_move;
        let push = of_velocity * shares.in_new_velocity[1] + of_push * lost;
        Self {
            gain: gain * push,
            drag: drag * shares.loss * gain,
            kept: of_velocity * gain,
            lead: seconds * (of_push * gain - push * excess),
        }
    }

    /// Converts the game's velocity to the curve's.
    #[inline]
    pub fn to_curve<W: WideVector>(self, velocity: W, acceleration: W) -> W {
        velocity * self.kept + acceleration * self.lead
    }

    /// Converts the curve's velocity to the game's.
    pub fn to_game<W: WideVector>(self, velocity: W, acceleration: W) -> W {
        (velocity - acceleration * self.lead) / self.kept
    }
}
