//! How far a body that asks looks at the others.

use crate::geometry::PredictionVector;
use crate::world::store::BodyView;

/// How far a body looks at another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Sight {
    /// As far as its own horizon.
    Own,
    /// As far as the larger of the two.
    Mutual,
}

impl Sight {
    #[inline]
    pub fn horizon<V: PredictionVector>(self, own: BodyView<V>, other: BodyView<V>) -> f32 {
        match self {
            Self::Own => own.horizon,
            Self::Mutual => own.horizon_with(other),
        }
    }
}
