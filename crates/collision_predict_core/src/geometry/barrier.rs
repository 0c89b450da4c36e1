//! The velocities at which a point would hit a capsule or a half-plane: the velocity obstacle of a wall.

use bevy_math::DVec2;
use smallvec::SmallVec;

use super::edge::Edge;

/// The shape of a wall at time zero, relative to the moving point.
#[derive(Clone, Copy)]
pub(crate) enum Outline {
    Capsule {
        ends: [DVec2; 2],
        radius: f64,
    },
    /// The half-plane of all positions that are at least `distance` along the unit `normal`.
    Plane {
        normal: DVec2,
        distance: f64,
    },
}

/// The velocity obstacle of one capsule or half-plane that moves at a constant velocity.
#[derive(Clone, Copy)]
pub(crate) struct Barrier {
    outline: Outline,
    /// The wall's own velocity, which is the apex of the velocity obstacle.
    pub tip: DVec2,
    /// Only hits between these two times count.
    span: [f64; 2],
    /// Whether the velocities on the boundary of the velocity obstacle are allowed.
    pub is_open: bool,
}

impl Barrier {
    pub fn new(outline: Outline, tip: DVec2, span: [f64; 2], is_open: bool) -> Self {
        Self {
            outline,
            tip,
            span,
            is_open,
        }
    }

    /// A fingerprint of the barrier, with each `f64` folded into 32 bits. It identifies a barrier and breaks ties without using
    /// ids.
    pub fn fingerprint(&self) -> [u32; 10] {
        let (first, second, length) = match self.outline {
            Outline::Capsule {
                ends: [from, to],
                radius,
            } => (from, to, radius),
            Outline::Plane { normal, distance } => (normal, DVec2::NAN, distance),
        };
        let numbers = [
            first.x,
            first.y,
            second.x,
            second.y,
            length,
            self.tip.x,
            self.tip.y,
            self.span[0],
            self.span[1],
            f64::NAN,
        ];
        numbers.map(|number| {
            (number.to_bits() >> 32) as u32 ^ (number.to_bits() as u32).rotate_left(7)
        })
    }

    /// The distance from the point to the wall at time zero. It is negative if the point is inside.
    pub fn gap(&self) -> f64 {
        match self.outline {
            Outline::Capsule { ends, radius } => {
                nearest_on_segment(ends, DVec2::ZERO).length() - radius
            }
            Outline::Plane { distance, .. } => distance,
        }
    }

    /// Whether the point touches the wall already, so that the velocity obstacle is a half-plane.
    pub fn is_half_plane(&self) -> bool {
        self.span[0] == 0.0 && self.gap() <= 0.0
    }

    /// The unit vector from the point into the wall, for a barrier that [is a half-plane](Self::is_half_plane).
    fn inward(&self) -> DVec2 {
        match self.outline {
            Outline::Capsule { ends, .. } => {
                nearest_on_segment(ends, DVec2::ZERO).normalize_or(DVec2::X)
            }
            Outline::Plane { normal, .. } => normal,
        }
    }

    /// Whether the point would hit the wall at this `velocity`. Moving out of an overlap does not count.
    pub fn blocks(&self, velocity: DVec2) -> bool {
        let (approach, [from, until]) = (velocity - self.tip, self.span);
        if self.is_half_plane() {
            let closing = approach.dot(self.inward());
            return closing > 0.0 || (closing == 0.0 && !self.is_open);
        }
        match self.outline {
            Outline::Plane { normal, distance } => {
                let closing = approach.dot(normal);
                closing * if closing > 0.0 { until } else { from } >= distance
            }
            Outline::Capsule {
                ends: ends @ [a, b],
                radius,
            } => {
                // Once the point has travelled further than both ends of the capsule, it only moves away from the capsule.
                let until = until
                    .min(a.length().max(b.length()) / approach.length())
                    .min(f64::MAX)
                    .max(from);
                let flight @ [c, d] = [approach * from, approach * until];
                let straddles = |[a, b]: [DVec2; 2], [c, d]: [DVec2; 2]| {
                    (b - a).perp_dot(c - a) * (b - a).perp_dot(d - a) < 0.0
                };
                let is_within = |line, point: DVec2| {
                    nearest_on_segment(line, point).distance_squared(point) <= radius * radius
                };
                (straddles(ends, flight) && straddles(flight, ends))
                    || is_within(flight, a)
                    || is_within(flight, b)
                    || is_within(ends, c)
                    || is_within(ends, d)
            }
        }
    }

    /// Lines and circles that together contain the whole boundary of the velocity obstacle.
    pub fn edges(&self) -> SmallVec<[Edge; 6]> {
        let line = |through: DVec2, towards_allowed| Edge::Line {
            through: self.tip + through,
            towards_allowed,
        };
        let mut edges = SmallVec::new();
        if self.is_half_plane() {
            edges.push(line(DVec2::ZERO, -self.inward()));
            return edges;
        }
        let times = self.span.into_iter().filter(|&time| time > 0.0);
        match self.outline {
            Outline::Plane { normal, distance } => {
                edges.extend(times.map(|time| line(normal * (distance / time), -normal)))
            }
            Outline::Capsule { ends, radius } => {
                // The sides of the cone are the outermost tangents to the capsule's two end circles.
                for side in [1.0, -1.0].into_iter().filter(|_| self.gap() > 0.0) {
                    let [one, other] = ends.map(|end| {
                        let (axis, sine) = (end.normalize(), radius / end.length());
                        axis.perp() * (side * (1.0 - sine * sine).sqrt()) - axis * sine
                    });
                    edges.push(line(
                        DVec2::ZERO,
                        if one.dot(ends[1]) <= -radius {
                            one
                        } else {
                            other
                        },
                    ));
                }
                let across = (ends[1] - ends[0]).perp().try_normalize();
                for time in times.filter(|time| time.is_finite()) {
                    let caps = ends.iter().take(1 + usize::from(across.is_some()));
                    edges.extend(caps.map(|&end| Edge::Circle {
                        centre: self.tip + end / time,
                        radius: radius / time,
                        allows_inside: false,
                    }));
                    let sides = across.into_iter().flat_map(|across| [across, -across]);
                    // The capsule's far side lies inside the velocity obstacle, unless the span starts after time zero.
                    let sides =
                        sides.filter(|side| self.span[0] > 0.0 || side.dot(ends[0]) + radius < 0.0);
                    edges.extend(sides.map(|side| line((ends[0] + side * radius) / time, side)));
                }
            }
        }
        edges
    }
}

/// The point of a segment that is nearest to `point`.
fn nearest_on_segment([from, to]: [DVec2; 2], point: DVec2) -> DVec2 {
    let along = to - from;
    from + along
        * ((point - from).dot(along) / along.length_squared().max(f64::MIN_POSITIVE))
            .clamp(0.0, 1.0)
}
