//! The lines and circles that bound regions of velocities.

use bevy_math::DVec2;

/// A line or a circle in the plane of velocities, with a side on which velocities are allowed.
#[derive(Clone, Copy)]
pub(crate) enum Edge {
    Line {
        through: DVec2,
        towards_allowed: DVec2,
    },
    Circle {
        centre: DVec2,
        radius: f64,
        allows_inside: bool,
    },
}

impl Edge {
    /// The edge that allows the velocities within `radius` of `centre`.
    pub fn disc(centre: DVec2, radius: f64) -> Self {
        Self::Circle {
            centre,
            radius,
            allows_inside: true,
        }
    }

    /// The magnitude of the point that positions this edge, which sets the size of its rounding errors.
    pub fn scale(self) -> f64 {
        match self {
            Self::Line { through: point, .. } | Self::Circle { centre: point, .. } => {
                point.length()
            }
        }
    }

    /// This edge, moved the distance `by` towards its allowed side.
    pub fn nudged(mut self, by: f64) -> Self {
        match &mut self {
            Self::Line {
                through,
                towards_allowed,
            } => *through += *towards_allowed * by,
            Self::Circle {
                radius,
                allows_inside: true,
                ..
            } => *radius = (*radius - by).max(0.0),
            Self::Circle { radius, .. } => *radius += by,
        }
        self
    }

    /// The point of this circle that lies furthest on the allowed side of `other`. It is NaN if this edge is a line.
    pub fn deepest_within(self, other: Self) -> DVec2 {
        let Self::Circle { centre, radius, .. } = self else {
            return DVec2::NAN;
        };
        let outward = match other {
            Self::Line {
                towards_allowed, ..
            } => towards_allowed,
            Self::Circle {
                centre: middle,
                allows_inside: true,
                ..
            } => middle - centre,
            Self::Circle { centre: middle, .. } => centre - middle,
        };
        centre + outward.normalize_or(DVec2::X) * radius
    }

    /// A signed measure of how far `point` is from `start` along the edge. Its size grows with the distance, and its sign gives
    /// the direction.
    pub fn way_from(self, start: DVec2, point: DVec2) -> f64 {
        match self {
            Self::Line {
                towards_allowed, ..
            } => towards_allowed.perp_dot(point - start),
            Self::Circle { centre, .. } => {
                let [start, point] = [start, point].map(|on| (on - centre).normalize_or(DVec2::X));
                start.distance(point).copysign(start.perp_dot(point))
            }
        }
    }

    /// The point of the edge that is nearest to `point`.
    pub fn nearest_to(self, point: DVec2) -> DVec2 {
        match self {
            Self::Line {
                through,
                towards_allowed: normal,
            } => point - normal * (point - through).dot(normal),
            Self::Circle { centre, radius, .. } => {
                centre + (point - centre).normalize_or(DVec2::X) * radius
            }
        }
    }

    /// The most points at which the two edges can cross.
    pub fn most_crossings(self, other: Self) -> usize {
        match (self, other) {
            (Self::Line { .. }, Self::Line { .. }) => 1,
            _ => 2,
        }
    }

    /// The points at which the two edges cross. A crossing that does not exist has coordinates that are not finite.
    #[inline(always)]
    pub fn crossings(self, other: Self) -> [DVec2; 2] {
        use Edge::{Circle, Line};
        match (self, other) {
            (
                Line {
                    through,
                    towards_allowed: normal,
                },
                Line {
                    through: other,
                    towards_allowed: across,
                },
            ) => {
                let along = normal.perp();
                [
                    through + along * ((other - through).dot(across) / along.dot(across)),
                    DVec2::NAN,
                ]
            }
            (
                line @ Line {
                    towards_allowed: normal,
                    ..
                },
                Circle { centre, radius, .. },
            )
            | (
                Circle { centre, radius, .. },
                line @ Line {
                    towards_allowed: normal,
                    ..
                },
            ) => chord(centre, radius, line.nearest_to(centre), normal),
            (
                Circle { centre, radius, .. },
                Circle {
                    centre: other,
                    radius: other_radius,
                    ..
                },
            ) => {
                let apart = centre.distance(other);
                let to_chord =
                    (apart + (radius - other_radius) * (radius + other_radius) / apart) / 2.0;
                let normal = (other - centre) / apart;
                chord(centre, radius, centre + normal * to_chord, normal)
            }
        }
    }
}

/// The ends of the chord of a circle that has this `middle` and this unit `normal`. They are NaN if `middle` is outside the
/// circle.
fn chord(centre: DVec2, radius: f64, middle: DVec2, normal: DVec2) -> [DVec2; 2] {
    let half = normal.perp() * (radius * radius - middle.distance_squared(centre)).sqrt();
    [middle - half, middle + half]
}
