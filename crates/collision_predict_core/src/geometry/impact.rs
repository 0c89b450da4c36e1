//! When and where two bodies first touch.

use core::cmp::Ordering;

use bevy_math::Vec2;
use bevy_reflect::{Reflect, serde::ReflectDeserializeWithRegistry};

use super::body::Body;
use super::encounter::Encounter;
use super::exact;
use super::vector::{PredictionVector, x_axis};

/// A contact time has a relative error below 1e-7. Only a horizon that is within this share of it needs an exact comparison.
const HORIZON_DOUBT: f64 = 1e-6;

/// The first contact of two bodies, `a` and `b`.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
#[reflect(DeserializeWithRegistry)]
#[type_path = "collision_predict::geometry::impact"]
pub struct Impact<V: PredictionVector = Vec2> {
    /// Seconds from now. Zero if the bodies overlap already.
    #[cfg_attr(feature = "serde", serde(with = "crate::support::serde_float"))]
    pub time: f32,
    /// When the bodies would separate if they passed through each other, in seconds from now. Infinite if they never would.
    #[cfg_attr(feature = "serde", serde(with = "crate::support::serde_float"))]
    pub exit_time: f32,
    /// Where the edges meet at `time`, in world space. If the bodies overlap already, it is midway between their edges.
    pub point: V,
    /// The unit vector from `a` to `b` at `time`. It is +x if the centres coincide now.
    pub normal: V,
    /// The speed at which the bodies approach each other along the normal. Negative if they are moving apart.
    #[cfg_attr(feature = "serde", serde(with = "crate::support::serde_float"))]
    pub closing_speed: f32,
}

crate::may_be_endless!(Impact<V: PredictionVector>);

impl<V: PredictionVector> Impact<V> {
    /// An impact with the given values, for your own tests.
    pub const fn new(time: f32, exit_time: f32, point: V, normal: V, closing_speed: f32) -> Self {
        Self {
            time,
            exit_time,
            point,
            normal,
            closing_speed,
        }
    }

    /// The same impact with `a` and `b` exchanged.
    #[doc(hidden)]
    pub fn reversed(self) -> Self {
        Self {
            normal: -self.normal,
            ..self
        }
    }
}

/// Whether edges that touch, but never overlap, count as a collision.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
#[type_path = "collision_predict::geometry::impact"]
pub enum Touching {
    /// A clearance of exactly zero is a collision.
    #[default]
    Collides,
    /// Only an overlap is a collision.
    Misses,
}

impl Touching {
    /// [`first_impact`] under this rule.
    pub fn first_impact<V: PredictionVector>(
        self,
        a: Body<V>,
        b: Body<V>,
        horizon: f32,
    ) -> Option<Impact<V>> {
        if a.is_valid() && b.is_valid() && horizon >= 0.0 {
            Encounter::new(&a, &b).impact(horizon, self)
        } else {
            None
        }
    }

    /// Whether a contact counts as a collision, given how its time compares with the horizon.
    #[inline]
    fn admits(self, ordering: Ordering) -> bool {
        ordering.is_lt() || (ordering.is_eq() && self == Self::Collides)
    }
}

/// The first contact of `a` and `b` within `horizon` seconds, which may be zero or infinite.
///
/// Whether they hit is decided as if by exact arithmetic. An exact touch counts as a collision; for the other rule see
/// [`Touching::first_impact`]. The result is `None` if a body is not [valid](Body::is_valid), or the horizon is NaN or negative.
///
/// ```
/// # use bevy_math::Vec2;
/// # use collision_predict_core::geometry::*;
/// let ship = Body::new(Vec2::ZERO, Vec2::new(10.0, 0.0), 1.0);
/// let moon = Body::new(Vec2::new(50.0, 0.0), Vec2::ZERO, 9.0);
/// assert_eq!(first_impact(ship, moon, 5.0).map(|impact| impact.time), Some(4.0));
/// assert_eq!(first_impact(ship, moon, 3.0), None);
/// ```
pub fn first_impact<V: PredictionVector>(
    a: Body<V>,
    b: Body<V>,
    horizon: f32,
) -> Option<Impact<V>> {
    Touching::Collides.first_impact(a, b, horizon)
}

impl<V: PredictionVector> Encounter<'_, V> {
    /// The first contact within `horizon`, which must be zero or more.
    #[inline(always)]
    pub(crate) fn impact(&self, horizon: f32, touching: Touching) -> Option<Impact<V>> {
        let terms = &self.terms;
        let within =
            |excess: f64| excess < 0.0 || (excess == 0.0 && touching == Touching::Collides);
        if within(terms.excess) {
            return Some(self.impact_now());
        }
        if !((terms.closing > 0.0) & within(-terms.discriminant)) {
            return None;
        }

        let (time, root) = self.contact_time();
        let limit = f64::from(horizon);
        let in_time = if (time - limit).abs() <= time * HORIZON_DOUBT {
            touching.admits(exact::compare_contact(self.a, self.b, horizon))
        } else {
            time < limit
        };
        in_time.then(|| {
            let contact = if self.radii > 0.0 {
                self.edge_contact(root)
            } else {
                self.point_contact()
            };
            self.impact_later(time.min(limit), root, contact)
        })
    }

    /// A branch-free [`impact`](Self::impact) for the usual kind of hit, in which the bodies are apart now and overlap well
    /// before the horizon. The flag says whether this is such a hit. If it is not, the impact is meaningless.
    #[inline(always)]
    pub(super) fn clear_cut_impact(&self, horizon: f32) -> (Impact<V>, bool) {
        let (time, root) = self.contact_time();
        let clear_cut = (self.terms.excess > 0.0)
            & (self.terms.closing > 0.0)
            & (self.terms.discriminant > 0.0)
            & (f64::from(horizon) - time > time * HORIZON_DOUBT);
        (
            self.impact_later(time, root, self.edge_contact(root)),
            clear_cut,
        )
    }

    /// Whether the bodies are apart now, and certainly stay apart until the `horizon`. It has no branches.
    #[inline(always)]
    pub(super) fn is_clear_cut_miss(&self, horizon: f32) -> bool {
        let (terms, (time, _)) = (&self.terms, self.contact_time());
        (terms.excess > 0.0)
            & ((terms.closing <= 0.0)
                | (terms.discriminant < 0.0)
                | (time - f64::from(horizon) > time * HORIZON_DOUBT))
    }

    /// The time of first contact and the square root of the discriminant, for bodies that are apart and on course to touch.
    #[inline(always)]
    fn contact_time(&self) -> (f64, f64) {
        let root = self.terms.discriminant.sqrt();
        (self.terms.excess / (self.terms.closing + root), root)
    }

    /// The contact of bodies whose radii are not both zero. `root` is the square root of the discriminant.
    #[inline(always)]
    fn edge_contact(&self, root: f64) -> Contact<V> {
        // The normal is found by stepping back along the course from the point of closest approach. Stepping forward from the
        // present position would lose a small, distant target in rounding error.
        let mut scaled = self.velocity * -root;
        for (cross, &(i, j)) in self.terms.cross.iter().zip(V::PLANES) {
            scaled[i] += cross * self.velocity[j];
            scaled[j] -= cross * self.velocity[i];
        }
        let scale = (self.speed_squared * self.radii).recip();
        Contact {
            normal: scaled * scale,
            closing_speed: root * self.speed_squared * scale,
        }
    }

    /// The contact of two points, which can only meet head-on.
    fn point_contact(&self) -> Contact<V> {
        let speed = self.speed_squared.sqrt();
        Contact {
            normal: self.velocity / -speed,
            closing_speed: speed,
        }
    }

    /// The impact of bodies that are apart now and first touch at `time`.
    #[inline(always)]
    fn impact_later(&self, time: f64, root: f64, contact: Contact<V>) -> Impact<V> {
        let centre = self.a.position.widen() + self.a.velocity.widen() * time;
        let point = centre + contact.normal * f64::from(self.a.radius);
        contact.narrowed(
            time,
            (self.terms.closing + root) / self.speed_squared,
            point,
        )
    }

    /// The impact of bodies that touch or overlap already.
    fn impact_now(&self) -> Impact<V> {
        let (distance, closing) = (self.distance_now(), self.terms.closing);
        let contact: Contact<V> = if distance > 0.0 {
            Contact {
                normal: self.offset / distance,
                closing_speed: closing / distance,
            }
        } else {
            Contact {
                normal: x_axis::<V>(),
                closing_speed: -self.velocity[0],
            }
        };
        let root = self.terms.discriminant.sqrt();
        let exit_time = if self.speed_squared == 0.0 {
            f64::INFINITY
        } else if closing >= 0.0 {
            (closing + root) / self.speed_squared
        } else {
            -self.terms.excess / (root - closing)
        };
        let to_point = (distance + f64::from(self.a.radius) - f64::from(self.b.radius)) / 2.0;
        let point = self.a.position.widen() + contact.normal * to_point;
        contact.narrowed(0.0, exit_time, point)
    }
}

/// The normal and the closing speed of an [`Impact`], before they are rounded to `f32`.
struct Contact<V: PredictionVector> {
    normal: V::Wide,
    closing_speed: f64,
}

impl<V: PredictionVector> Contact<V> {
    #[inline(always)]
    fn narrowed(self, time: f64, exit_time: f64, point: V::Wide) -> Impact<V> {
        // Adding zero turns −0 into 0, which sorts and prints as it should.
        Impact {
            time: time as f32 + 0.0,
            exit_time: exit_time.max(time) as f32 + 0.0,
            point: V::narrow(point),
            normal: V::narrow(self.normal),
            closing_speed: self.closing_speed as f32 + 0.0,
        }
    }
}
