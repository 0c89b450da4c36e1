//! A way through a chain of portals, and the heading that follows it from any point near it.

use bevy_math::DVec2;

use super::search::Stretch;

/// A gap between two corners, as it is seen on the way to the goal.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Portal {
    /// The left corner and the right corner.
    corners: [DVec2; 2],
    /// How far from each corner the craft's centre keeps.
    rooms: [f64; 2],
    /// Where the way crosses it, and the length of the way from there.
    point: DVec2,
    left_to_go: f64,
}

/// A way to a goal. It holds only points of the world, and so outlasts the map that it was found on.
#[derive(Debug, PartialEq)]
pub(crate) struct Route {
    portals: Vec<Portal>,
    /// Where it ends and the length of the rest of the way, unless it ends at the goal. The craft must find that rest when it is there.
    pub relay: Option<(DVec2, f64)>,
}

/// Where a craft must head now.
pub(crate) struct Bearing {
    /// From the craft to the point that it makes for: the goal, or a point beside the next corner.
    pub offset: DVec2,
    /// How far the craft can keep from that corner. It is `None` if the point is the goal.
    pub room: Option<f64>,
    pub left_to_go: f64,
}

/// One side of the funnel: a heading as an angle, which goes on counting past a whole turn.
#[derive(Clone, Copy)]
struct Tangent {
    angle: f64,
    /// The distance to the corner that it passes, and the room that it leaves there.
    distance: f64,
    room: f64,
}

/// The angle from one vector to another, anticlockwise.
fn turn(from: DVec2, to: DVec2) -> f64 {
    libm::atan2(from.perp_dot(to), from.dot(to))
}

impl Route {
    /// The route that heads straight for its goal.
    pub(super) fn straight() -> Self {
        Self {
            portals: Vec::new(),
            relay: None,
        }
    }

    /// The route along a stretch of the way to a `goal`, for a craft whose centre wants this much `room` at each corner.
    pub(super) fn new(Stretch { portals, relay }: Stretch, goal: DVec2, room: f64) -> Self {
        let (goal, mut left_to_go) = relay.unwrap_or((goal, 0.0));
        let mut last = goal;
        let portal = |[left, right, point]: [DVec2; 3]| {
            left_to_go += point.distance(core::mem::replace(&mut last, point));
            let room = room.min(left.distance(right) / 2.0);
            Portal {
                corners: [left, right],
                rooms: [left, right].map(|corner| room.min(corner.distance(goal))),
                point,
                left_to_go,
            }
        };
        let mut portals: Vec<_> = portals.into_iter().rev().map(portal).collect();
        portals.reverse();
        // A corner that several portals share leaves only the room of the narrowest.
        for side in 0..2 {
            for fan in portals.chunk_by_mut(|one, other| one.corners[side] == other.corners[side]) {
                let least = fan
                    .iter()
                    .map(|portal| portal.rooms[side])
                    .fold(room, f64::min);
                fan.iter_mut().for_each(|portal| portal.rooms[side] = least);
            }
        }
        Self { portals, relay }
    }

    /// The points at which it crosses its portals, from the `next` on.
    pub fn points(&self, next: usize) -> impl Iterator<Item = DVec2> {
        self.portals.iter().skip(next).map(|portal| portal.point)
    }

    /// The index of the portal that a craft at this `position` must pass next, if on the last tick that was `next`.
    pub fn next_portal(&self, position: DVec2, mut next: usize) -> usize {
        let is_past = |index: usize| {
            self.portals.get(index).is_some_and(
                |Portal {
                     corners: [left, right],
                     ..
                 }| (*right - *left).perp_dot(position - *left) > 0.0,
            )
        };
        if next > 0 && !is_past(next - 1) {
            next -= 1;
        }
        while is_past(next) {
            next += 1;
        }
        next
    }

    /// Where a craft at this `position` must head, to pass the `next` portal and end at a `goal` that is at or near the route's own.
    ///
    /// This is the first step of the funnel algorithm. Each corner narrows the range of headings from its side, until a corner or the
    /// goal falls outside that range.
    pub fn bearing(&self, position: DVec2, next: usize, goal: DVec2) -> Bearing {
        let (goal, beyond) = self.relay.unwrap_or((goal, 0.0));
        let straight = Bearing {
            offset: goal - position,
            room: None,
            left_to_go: goal.distance(position) + beyond,
        };
        let Some(first) = self.portals.get(next) else {
            return straight;
        };
        let mut corners = first.corners.map(|corner| corner - position);
        let (zero, mut angles) = (
            corners[1].normalize_or(DVec2::X),
            [turn(corners[1], corners[0]).abs(), 0.0],
        );
        let past = |Tangent {
                        angle,
                        distance,
                        room,
                    }: Tangent| {
            let (sin, cos) = libm::sincos(angle);
            let length = (distance * distance - room * room)
                .max(room * room / 4.0)
                .sqrt();
            Bearing {
                offset: DVec2::new(cos, sin).rotate(zero) * length,
                room: Some(room),
                left_to_go: first.point.distance(position) + first.left_to_go,
            }
        };
        let mut funnel = [f64::INFINITY, f64::NEG_INFINITY].map(|angle| Tangent {
            angle,
            distance: 0.0,
            room: 0.0,
        });
        for (index, portal) in self.portals[next..].iter().enumerate() {
            for (side, inward) in [(0, -1.0), (1, 1.0)] {
                let (corner, room) = (portal.corners[side] - position, portal.rooms[side]);
                if index > 0 && corner == corners[side] {
                    continue;
                }
                angles[side] += turn(core::mem::replace(&mut corners[side], corner), corner);
                let distance = corner.length();
                let tangent = Tangent {
                    angle: angles[side] + inward * libm::asin((room / distance).min(1.0)),
                    distance,
                    room,
                };
                if (tangent.angle - funnel[1 - side].angle) * inward > 0.0 {
                    return past(if distance < funnel[1 - side].distance {
                        tangent
                    } else {
                        funnel[1 - side]
                    });
                } else if (tangent.angle - funnel[side].angle) * inward > 0.0 {
                    funnel[side] = tangent;
                }
            }
        }
        match angles[0] + turn(corners[0], straight.offset) {
            angle if angle > funnel[0].angle => past(funnel[0]),
            angle if angle < funnel[1].angle => past(funnel[1]),
            _ => straight,
        }
    }
}
