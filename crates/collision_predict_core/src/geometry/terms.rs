//! The coefficients of the quadratic whose roots are the times of contact.

/// The terms that suffer from cancellation. Each has its exact sign, and is good to 1e-7.
#[derive(Clone, Copy)]
pub(super) struct Terms {
    /// −p·v: positive while the centres draw nearer.
    pub closing: f64,
    /// |p|² − R²: positive while the edges are apart.
    pub excess: f64,
    /// p × v, one component for each of the dimension's planes, and zero beyond.
    pub cross: [f64; 3],
    /// R²|v|² − |p × v|²: positive if the endless course cuts through.
    pub discriminant: f64,
}
