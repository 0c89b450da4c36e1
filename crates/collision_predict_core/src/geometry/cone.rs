//! The velocities at which one circle would hit another: the velocity obstacle of a circle.
//!
//! In the plane of velocities this region is a cone, with its tip at the other body's velocity. A horizon rounds the tip off,
//! because slow approaches do not arrive in time. A start time after zero cuts the far end off, because fast approaches are over
//! by then. For circles that overlap already, the region is the half-plane of velocities that do not separate them.

use bevy_math::DVec2;

use super::body::Body;
use super::edge::Edge;
use super::impact::Touching;

/// A relative margin that is thousands of times the rounding error of an `f64`.
const MISS_MARGIN: f64 = 1e-12;

/// The velocity obstacle that one circle makes for another.
#[derive(Clone, Copy)]
pub(crate) struct Cone {
    /// The body that chooses a velocity. Its radius includes the margin.
    own: Body,
    other: Body,
    /// Only hits between this time and the `horizon` count.
    start: f32,
    horizon: f32,
    /// Whether an exact touch is a hit. With a margin it is not, so a body may pass at exactly that margin.
    touching: Touching,
    /// Whether the velocities on the cone's boundary are allowed.
    is_open: bool,
}

impl Cone {
    /// The velocities at which `own` would come within `margin` of `other`. The present velocity of `own` is ignored.
    pub fn new(own: Body, other: Body, horizon: f32, margin: f32, touching: Touching) -> Self {
        let widened = Body {
            radius: own.radius + margin,
            ..own
        };
        let rule = if widened.radius > own.radius {
            Touching::Misses
        } else {
            touching
        };
        Self {
            own: widened,
            other,
            start: 0.0,
            horizon,
            touching: rule,
            // Bodies that collide now must move apart. Bodies that are only within the margin may keep their distance.
            is_open: rule == Touching::Misses && touching.first_impact(own, other, 0.0).is_none(),
        }
    }

    /// Counts only the hits from the time `start` on.
    pub fn starting_at(self, start: f32) -> Self {
        Self { start, ..self }
    }

    /// The bits of the numbers that define the cone. They identify a cone and break ties without using ids.
    pub fn fingerprint(&self) -> [u32; 10] {
        let (ours, theirs) = (self.own, self.other);
        let ([x, y], [i, j]) = (theirs.position.to_array(), theirs.velocity.to_array());
        let [own_x, own_y] = ours.position.to_array();
        [
            x,
            y,
            theirs.radius,
            i,
            j,
            self.horizon,
            own_x,
            own_y,
            ours.radius,
            self.start,
        ]
        .map(f32::to_bits)
    }

    /// Whether the velocities on the cone's boundary are allowed.
    pub fn is_open(&self) -> bool {
        self.is_open
    }

    /// Whether the two bodies are within the margin already, so that the cone has opened into a half-plane.
    pub fn is_half_plane(&self) -> bool {
        let (offset, radii) = self.offset_and_radii();
        offset.length() <= radii && self.start == 0.0
    }

    /// The other body's velocity, at which the two would keep their distance.
    pub fn tip(&self) -> DVec2 {
        self.other.velocity.as_dvec2()
    }

    /// Whether `velocity` would collide. Moving out of an overlap does not count. The answer is exact if the cone starts at time
    /// zero.
    #[inline]
    pub fn blocks(&self, velocity: bevy_math::Vec2) -> bool {
        // Most velocities lie on a line that misses by far more than any rounding error, and need no exact test.
        let (offset, radii) = self.offset_and_radii();
        let approach = velocity.as_dvec2() - self.tip();
        let aside = offset.perp_dot(approach);
        let padded = radii + (radii + offset.abs().element_sum()) * MISS_MARGIN;
        if aside * aside > padded * padded * approach.length_squared() {
            return false;
        }
        if self.start > 0.0 {
            return self.blocks_roughly(velocity.as_dvec2());
        }
        let own = Body {
            velocity,
            ..self.own
        };
        self.touching
            .first_impact(own, self.other, self.horizon)
            .is_some_and(|impact| self.is_closing(impact.closing_speed.into()))
    }

    /// Whether a contact at this closing speed counts as a collision.
    fn is_closing(&self, speed: f64) -> bool {
        speed > 0.0 || (speed == 0.0 && !self.is_open)
    }

    /// Like [`blocks`](Self::blocks), but for an `f64` velocity, and not exact on the boundary.
    pub fn blocks_roughly(&self, velocity: DVec2) -> bool {
        let (offset, radii) = self.offset_and_radii();
        let approach = velocity - self.other.velocity.as_dvec2();
        if self.is_half_plane() {
            return self.is_closing(approach.dot(offset.normalize_or(DVec2::X)));
        }
        let nearest = (offset.dot(approach) / approach.length_squared()).max(self.start.into());
        offset.distance(approach * nearest.min(self.horizon.into())) <= radii
    }

    /// Lines and circles that together contain the cone's whole boundary.
    pub fn edges(&self) -> impl Iterator<Item = Edge> + use<> {
        let (offset, radii) = self.offset_and_radii();
        let (tip, axis) = (
            self.other.velocity.as_dvec2(),
            offset.normalize_or(DVec2::X),
        );
        let (distance, horizon) = (offset.length(), f64::from(self.horizon));

        // For an overlap the two sides open out into one line.
        let sine = if distance > radii {
            radii / distance
        } else {
            1.0
        };
        let aside = axis.perp() * (1.0 - sine * sine).sqrt();
        let side = |aside: DVec2| Edge::Line {
            through: tip,
            towards_allowed: aside - axis * sine,
        };
        let cap = move |time: f64| Edge::Circle {
            centre: tip + offset / time,
            radius: radii / time,
            allows_inside: false,
        };
        let has_cap = distance > radii && horizon > 0.0 && horizon.is_finite();
        let sides = match distance > radii {
            true => 2,
            false => usize::from(self.start == 0.0),
        };
        [side(aside), side(-aside)]
            .into_iter()
            .take(sides)
            .chain(has_cap.then(|| cap(horizon)))
            .chain((self.start > 0.0).then(|| cap(self.start.into())))
    }

    /// The other body's position relative to the own body's, and the sum of their radii.
    fn offset_and_radii(&self) -> (DVec2, f64) {
        let offset = self.other.position.as_dvec2() - self.own.position.as_dvec2();
        (
            offset,
            f64::from(self.own.radius) + f64::from(self.other.radius),
        )
    }
}
