//! Predicts what happens to one pair of bodies. This is the *narrow phase*.
//!
//! A [`Pair`] picks the solver. Two balls on straight lines are solved exactly, by [`geometry`](crate::geometry). Balls on curves
//! are solved to a tolerance, in `curved.rs`. A pair with at least one shape is solved in `shaped/`.

mod budget;
mod collider;
mod curved;
pub(crate) mod impulses;
mod outcome;
mod pair;
mod parabolas;
mod roots;
mod shaped;
pub(crate) mod soft_steps;
mod sweep;

pub(crate) use budget::{Budget, CutShort};
pub(crate) use collider::Collider;
pub(crate) use curved::foresee_falling_together;
pub(crate) use outcome::Outcome;
pub(crate) use pair::Pair;
pub(crate) use parabolas::ParabolaBatch;
pub(crate) use shaped::{
    COPLANAR, Meeting, Nearby, OneWay, Party, PastTouch, Proximity, ShapedBodies, ShapedStep,
    Shelter, Tolerance, foresee_boxes, past_touch,
};
#[cfg(feature = "avoidance")]
pub(crate) use shaped::{KEPT, NOISE, barriers, near_pieces};
