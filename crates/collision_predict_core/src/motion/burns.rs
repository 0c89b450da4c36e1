//! A list of burns, which a craft makes one after another on top of its other forces.

use bevy_reflect::Reflect;

use crate::geometry::{PredictionVector, is_length};

/// One stage of the plugin's `Burns`.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[type_path = "collision_predict::motion::burns"]
pub enum Burn<V: PredictionVector> {
    /// A constant acceleration, which is zero while the craft coasts.
    Thrust {
        /// The acceleration, in world space.
        acceleration: V,
        /// How long it lasts.
        #[cfg_attr(feature = "serde", serde(with = "crate::support::serde_float"))]
        seconds: f32,
    },
    /// A constant deceleration against the velocity, until the craft is at rest.
    Brake {
        /// The speed that is lost each second.
        deceleration: f32,
        /// Whether the brake then stays on.
        holds: bool,
    },
}

/// The burns that a craft has still to make.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Schedule<V: PredictionVector> {
    /// The burns, in order.
    pub burns: Vec<Burn<V>>,
    /// For how many seconds the first has been under way.
    pub elapsed: f64,
}

/// How far a craft has got with its [`Schedule`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Burnt {
    /// How many burns are over.
    pub count: usize,
    /// For how many seconds the next has been under way.
    pub elapsed: f64,
}

impl<V: PredictionVector> Schedule<V> {
    /// What is wrong with it, if anything is.
    pub fn fault(&self) -> Option<&'static str> {
        let fault = |burn: &Burn<V>| match *burn {
            Burn::Thrust { acceleration, .. } if !acceleration.all_finite() => {
                Some("one with a thrust that is not finite")
            }
            Burn::Thrust { seconds, .. } if seconds < 0.0 || seconds.is_nan() => {
                Some("one with a time that is NaN or negative")
            }
            Burn::Brake { deceleration, .. } if !is_length(deceleration) => {
                Some("one with a brake that is NaN, infinite or negative")
            }
            _ => None,
        };
        self.burns
            .iter()
            .find_map(fault)
            .or((!self.elapsed.is_finite()).then_some("one whose clock is not finite"))
    }

    /// The same burns in another space, to which `turn` converts a direction.
    pub(super) fn map<U: PredictionVector>(&self, turn: &dyn Fn(V) -> U) -> Schedule<U> {
        let burns = self.burns.iter().map(|&burn| match burn {
            Burn::Thrust {
                acceleration,
                seconds,
            } => Burn::Thrust {
                acceleration: turn(acceleration),
                seconds,
            },
            Burn::Brake {
                deceleration,
                holds,
            } => Burn::Brake {
                deceleration,
                holds,
            },
        });
        Schedule {
            burns: burns.collect(),
            elapsed: self.elapsed,
        }
    }

    /// The same burns, after coasting for some `seconds`.
    pub(crate) fn delayed(&self, seconds: f32) -> Self {
        let mut burns = vec![Burn::Thrust {
            acceleration: V::default(),
            seconds,
        }];
        burns.extend(&self.burns);
        if let Some(Burn::Thrust { seconds, .. }) = burns.get_mut(1) {
            *seconds = (f64::from(*seconds) - self.elapsed).max(0.0) as f32;
        }
        Self {
            burns,
            elapsed: 0.0,
        }
    }
}
