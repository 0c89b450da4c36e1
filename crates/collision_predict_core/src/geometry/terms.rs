//! The coefficients of the quadratic whose roots are the times of contact.

/// The quantities whose computation can suffer cancellation. Each has its exact sign, and a relative error below 1e-7.
///
/// p is the relative position, v is the relative velocity, and R is the sum of the radii.
#[derive(Clone, Copy)]
pub(super) struct Terms {
    /// −p·v: positive while the centres draw nearer.
    pub closing: f64,
    /// |p|² − R²: positive while the edges are apart.
    pub excess: f64,
    /// p × v. In 2D only the first component is used, and the others are zero.
    pub cross: [f64; 3],
    /// R²|v|² − |p × v|²: positive if the bodies overlap at some time, in the past or the future.
    pub discriminant: f64,
}
