//! How a free body tumbles in 3D, approximated by the nearest symmetric top.

use bevy::prelude::*;

/// A wobble of less than this share of the spin is left out, since a plain spin is cheaper to follow.
const LEAST_WOBBLE: f32 = 0.01;

/// A body's inertia in 3D.
#[derive(Clone, Copy, Debug)]
pub struct Inertia {
    /// The moment of inertia about each principal axis.
    pub moments: Vec3,
    /// The rotation from the principal axes to the world's.
    pub axes: Quat,
}

impl Inertia {
    /// The part of a `spin` that turns about the angular momentum, whose direction is fixed. It is zero if the body hardly
    /// wobbles.
    #[inline]
    pub(crate) fn precession(self, spin: Vec3) -> Vec3 {
        let Self { moments, axes } = self;
        let own = axes.inverse() * spin;
        let (momentum, ease) = (own * moments, moments.recip());
        // The top's axis is the one that is least like the other two.
        let mut across = Vec3::ONE;
        across[(ease - ease.element_sum() / 3.0).abs().max_position()] = 0.0;
        let precession =
            momentum * ((own * across).dot(momentum) / (momentum * across).length_squared());
        match (
            precession.cross(own).length() > LEAST_WOBBLE * own.length_squared(),
            precession.is_finite(),
        ) {
            (true, true) => axes * precession,
            _ => Vec3::ZERO,
        }
    }
}
