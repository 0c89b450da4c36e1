//! Whose horizon applies when one body searches for the others that it may hit.

use crate::geometry::PredictionVector;
use crate::world::store::BodyView;

/// How far a body looks at another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Sight {
    /// As far as the searching body's own horizon.
    Own,
    /// As far as the larger of the two bodies' horizons.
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
