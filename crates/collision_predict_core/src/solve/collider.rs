//! The view of one body that the solvers take.

use std::borrow::Cow;

use crate::geometry::{Body, PredictionVector};
use crate::motion::{Path, Spin};
use crate::shape::{Figure, Placed};

#[derive(Clone, Copy)]
pub(crate) struct Collider<'a, V: PredictionVector> {
    /// The body itself, or a ball that bounds its shape.
    pub ball: &'a Body<V>,
    /// The path of the ball's centre. `None` if the centre flies straight.
    pub curve: Option<&'a Path<V::Wide>>,
    pub shape: Option<&'a Placed>,
    /// How the shape turns about the ball's centre, if it turns.
    pub turn: Option<&'a Spin>,
}

impl<'a, V: PredictionVector> Collider<'a, V> {
    /// The path of its centre, whether that is a curve or a line.
    #[inline(always)]
    pub fn path(self) -> Cow<'a, Path<V::Wide>> {
        match self.curve {
            Some(curve) => Cow::Borrowed(curve),
            None => Cow::Owned(Path::straight(self.ball.velocity.widen())),
        }
    }

    /// Whether any point of the body moves on a curve, because its path curves or its shape turns.
    #[inline(always)]
    pub fn is_bent(self) -> bool {
        self.curve.is_some() || self.turn.is_some()
    }

    #[inline(always)]
    pub fn figure(self) -> Figure<'a> {
        Figure::new(self.shape, self.ball.radius)
    }
}
