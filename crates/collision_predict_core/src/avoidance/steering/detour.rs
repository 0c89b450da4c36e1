//! Finds a way round the bodies that no route takes a craft round, as in the Tangent Bug algorithm. Those are the bodies that move
//! slowly, and the walls of a craft that flies in 3D or has no goal.
//!
//! On each side, the search aims past the edge of the convex piece that is in the way, then past any piece that blocks the new
//! heading, and so on. The craft takes the side with the shorter way.

use bevy_math::DVec3;

use super::agent::Agent;
use super::lookout::{Lookout, is_sensor};
use super::members::{Craft, Member};

use crate::geometry::{Body, HalfSpace, Impact, PredictionVector, WideVector, right_of};
use crate::shape::{Piece, Posed, Ray, Separation, SweepLimits};
use crate::solve::{Budget, NOISE};
use crate::world::images::{nearest_lap, placed};
use crate::world::pairs;
use crate::world::search::{Scene, Sight};
use crate::world::store::BodyView;

/// A side is given up after this many pieces...
const MOST_PIECES: usize = 8;
/// ...or once the heading has turned by more than 154°, of which this is the cosine.
const LEAST_COSINE: f64 = -0.9;
/// A craft goes round only bodies that move at less than this share of its own speed.
const SLOW: f64 = 0.5;
/// A craft tests a heading with this share of the margin that it has now...
const LOOKING_ROOM: f64 = 0.9;
/// ...and aims past an edge as if it were this many times as large.
const PASSING_ROOM: f64 = 1.02;
/// The side that a craft already flies toward seems shorter by up to this share, so that the craft does not waver.
const PERSISTENCE: f64 = 0.6;
/// Each side must be better than the earlier ones by this share. The right comes first.
const TIE: f64 = 1e-3;

/// What the search for a detour has found.
pub(super) enum Way<W> {
    /// The craft keeps its preferred velocity.
    Open,
    /// The velocity that leads round.
    Round(W),
    /// There is no way round nearby. These velocities put off the impact until the horizon.
    Barred(HalfSpace<W>),
}

/// The search for one craft's detour.
pub(super) struct Detour<'a, V: PredictionVector> {
    scene: &'a Scene<V>,
    lookout: &'a Lookout,
    member: &'a Member,
    agent: &'a Agent<V::Wide>,
    parts: &'a [BodyView<'a, V>],
    /// The gap that the craft keeps while it tests a heading. It is a little less than both its margin and its present gap.
    room: f64,
    speed: f64,
}

/// The first body on a heading, and the body of the craft that hits it.
struct FirstHit<'a, V: PredictionVector> {
    own: BodyView<'a, V>,
    body: BodyView<'a, V>,
    /// Its point is relative to the centre of `own` now.
    impact: Impact<V>,
    /// How many seconds ahead the search looked.
    horizon: f32,
}

/// The convex `piece` that is hit, and the piece of the craft (`ours`) that hits it.
struct HitPieces {
    piece: Piece,
    ours: Piece,
    /// From the centre of the craft's body now to the centre of the other body at the time of impact.
    offset: DVec3,
    /// The normal of the impact.
    normal: DVec3,
}

impl HitPieces {
    /// Whether the craft would be clear of the piece, if the craft moved by a `shift`.
    fn admits(&self, shift: DVec3) -> bool {
        separation([(&self.ours, shift), (&self.piece, self.offset)]).distance
            > self.ours.radius + self.piece.radius
    }

    /// Whether the craft fits between this piece and the `other`.
    fn has_door_to(&self, other: &Self) -> bool {
        let Separation {
            points: [ours, theirs],
            normal,
            ..
        } = separation([self, other].map(|it| (&it.piece, it.offset)));
        let middle = (ours + normal * self.piece.radius)
            .midpoint(theirs - normal * other.piece.radius)
            - self.ours.centre();
        self.admits(middle) && other.admits(middle)
    }
}

impl<'a, V: PredictionVector> Detour<'a, V> {
    /// `gap` is the craft's present gap to the nearest body.
    pub fn new(
        scene: &'a Scene<V>,
        lookout: &'a Lookout,
        (member, agent): &'a Craft<V::Wide>,
        parts: &'a [BodyView<'a, V>],
        gap: f64,
    ) -> Self {
        let (room, speed) = (
            LOOKING_ROOM * gap.clamp(0.0, agent.wall_margin),
            agent.preferred.length(),
        );
        Self {
            scene,
            lookout,
            member,
            agent,
            parts,
            room,
            speed,
        }
    }

    /// Looks for a detour. `slots` must hold the candidates along the craft's preferred course, and is overwritten.
    pub fn way(&self, slots: &mut Vec<u32>, budget: &mut Budget) -> Way<V::Wide> {
        let agent = self.agent;
        let Some(ahead) = agent.preferred.unit() else {
            return Way::Open;
        };
        // The craft stops at its goal, which may be nearer to a wall than its margin.
        let left = ((agent.distance_left - self.room) / self.speed) as f32;
        let until = |other: BodyView<V>| self.member.horizon_with(agent.horizon, other).min(left);
        let Some(first) = self.first_on(ahead, slots, &until, budget) else {
            return Way::Open;
        };

        let right = right_of(ahead);
        let up = V::Wide::from_3d(right.to_3d().cross(ahead.to_3d()));
        // Round a ball in 3D, the shortest way is to the side that it is hit on.
        let normal = first.impact.normal.widen();
        let outward = (ahead * normal.dot(ahead) - normal)
            .unit()
            .filter(|_| V::AXES == 3);
        let sides = [right, -right, up, -up]
            .into_iter()
            .take(2 * V::AXES - 2)
            .chain(outward);
        let mut best = None::<(V::Wide, f64)>;
        for side in sides {
            let Some((heading, distance)) = self.past(&first, [ahead, side], slots, budget) else {
                continue;
            };
            let onward = match agent.distance_left < f64::INFINITY {
                true => {
                    (ahead * agent.distance_left - heading * distance).length()
                        - agent.distance_left
                }
                false => -distance * heading.dot(ahead),
            };
            let cost = (distance + onward)
                * (1.0 - PERSISTENCE * (side.dot(agent.velocity()) / self.speed).clamp(-1.0, 1.0));
            if best.is_none_or(|(_, least)| cost < least * (1.0 - TIE)) {
                best = Some((heading, cost));
            }
        }
        match best {
            Some((heading, _)) => Way::Round(heading * self.speed),
            // A moving body is dodged anyway. A craft with a goal goes right up to a wall, where it may yet find a door.
            None if !first.body.is_still() || agent.distance_left < f64::INFINITY => Way::Open,
            None => {
                let closing = f64::from(first.impact.closing_speed);
                let offset = normal.dot(agent.preferred)
                    - closing * (1.0 - f64::from(first.impact.time / first.horizon));
                Way::Barred(HalfSpace { normal, offset })
            }
        }
    }

    /// The nearest heading to one side that is open as far as the edge that it passes, and the distance of that edge.
    fn past(
        &self,
        first: &FirstHit<'a, V>,
        [ahead, side]: [V::Wide; 2],
        slots: &mut Vec<u32>,
        budget: &mut Budget,
    ) -> Option<(V::Wide, f64)> {
        let (mut heading, mut aside) = (ahead, side);
        let mut passed = self.hit_pieces(first)?;
        for _ in 0..MOST_PIECES {
            let ([cos, sin], distance) = self.edge(&passed, [heading, aside])?;
            (heading, aside) = (heading * cos + aside * sin, aside * cos - heading * sin);
            if heading.dot(ahead) < LEAST_COSINE || heading.dot(side) < 0.0 {
                return None;
            }
            // Look on beyond the edge, to see whether another piece joins this one.
            let reach = self.agent.radius + self.room;
            let seconds = ((distance + reach) / self.speed) as f32;
            let ball = Body::new(
                V::narrow(self.agent.position),
                V::narrow(heading * self.speed),
                (reach * PASSING_ROOM) as f32,
            );
            // A search that is cut off only makes the detour worse.
            _ = self
                .lookout
                .along(self.scene, self.member, ball, (seconds, Sight::Own), slots);
            let Some(blocker) = self.first_on(heading, slots, &|_| seconds, budget) else {
                return Some((heading, distance));
            };
            let next = self.hit_pieces(&blocker)?;
            let is_beyond = f64::from(blocker.impact.time) * self.speed + reach >= distance;
            if is_beyond && next.has_door_to(&passed) {
                return Some((heading, distance));
            }
            passed = next;
        }
        None
    }

    /// The first slow body among the `slots` that the craft would hit on a `heading`. `until` gives the horizon for each body.
    fn first_on(
        &self,
        heading: V::Wide,
        slots: &[u32],
        until: &dyn Fn(BodyView<V>) -> f32,
        budget: &mut Budget,
    ) -> Option<FirstHit<'a, V>> {
        let (bodies, velocity) = (&self.scene.bodies, V::narrow(heading * self.speed));
        let others = slots.iter().map(|&slot| bodies.view(slot));
        let candidates = others.flat_map(|body| self.parts.iter().map(move |&own| (own, body)));
        let found = candidates
            .filter(|&(own, body)| {
                own.may_meet(body) && !is_sensor(body) && !(self.agent.finds_way && body.is_still())
            })
            .filter_map(|(own, body)| {
                let horizon = Some(until(body))
                    .filter(|&horizon| horizon > 0.0 && self.is_slow(body, horizon))?;
                let impact = placed(
                    [own, body],
                    nearest_lap([own, body]),
                    false,
                    |[own, body], _| {
                        let hit = own.flying(velocity, |own| {
                            own.widened(self.room as f32, |own| {
                                pairs::impact([own, body], horizon, budget)
                            })
                        });
                        let (mut impact, _) = hit.ok()??;
                        impact.point = impact.point - own.ball.position;
                        Some(impact)
                    },
                )?;
                (impact.time > 0.0).then_some(FirstHit {
                    own,
                    body,
                    impact,
                    horizon,
                })
            });
        found.min_by(|a, b| a.impact.time.total_cmp(&b.impact.time))
    }

    fn is_slow(&self, body: BodyView<V>, horizon: f32) -> bool {
        let is_slow = |velocity: V::Wide| velocity.length() < SLOW * self.speed;
        is_slow(body.ball.velocity.widen())
            && (!body.is_curved()
                || is_slow(body.path(horizon.into()).state(horizon.into()).velocity))
    }

    /// The two pieces that meet in an impact.
    fn hit_pieces(&self, blocker: &FirstHit<V>) -> Option<HitPieces> {
        let FirstHit {
            own, body, impact, ..
        } = *blocker;
        let time = f64::from(impact.time);
        let centre = (body.centre() - own.centre())
            + nearest_lap([own, body])
            + body.path(time).state(time).position;
        // A body that turns counts as its bounding ball.
        let as_ball = |of: BodyView<V>| Piece::point(DVec3::ZERO, of.ball.radius.into());
        let piece = match body.turn() {
            Some(_) => as_ball(body),
            None => nearest_piece(
                body,
                (impact.point.widen() - centre).to_3d(),
                self.agent.radius + self.room,
            )?,
        };
        let only_piece = own.figure().only_piece().filter(|_| own.turn().is_none());
        let ours = only_piece.map_or_else(|| as_ball(own), |piece| piece.into_owned());
        Some(HitPieces {
            piece,
            ours,
            offset: centre.to_3d(),
            normal: impact.normal.widen().to_3d(),
        })
    }

    /// The cosine and the sine of the turn that passes a piece, and how far off its edge is.
    fn edge(&self, pieces: &HitPieces, directions: [V::Wide; 2]) -> Option<([f64; 2], f64)> {
        let (
            HitPieces {
                piece,
                ours,
                offset,
                normal,
            },
            [heading, aside],
        ) = (pieces, directions.map(WideVector::to_3d));
        let radius =
            piece.radius + ours.radius + self.room + (PASSING_ROOM - 1.0) * self.agent.radius;
        let goal = self.agent.preferred.to_3d() * (self.agent.distance_left / self.speed);
        // There is no way round a half-space, nor to a goal that is inside the piece.
        if piece.plane().is_some() || (goal.is_finite() && !pieces.admits(goal)) {
            return None;
        }
        // Turns are measured from the normal of the impact, since all the piece lies to one side of its plane.
        let facing = [normal.dot(heading), normal.dot(aside)];
        let corners = piece
            .points
            .iter()
            .flat_map(|&theirs| ours.points.iter().map(move |&ours| offset + theirs - ours));
        let tangents = corners.map(|offset| {
            let [x, y] = [offset.dot(heading), offset.dot(aside)];
            let squared = x * x + y * y;
            let (leg, radius) = (
                (squared - radius * radius).max(0.0).sqrt(),
                radius.min(squared.sqrt()),
            );
            let turn = [
                (x * leg - y * radius) / squared,
                (y * leg + x * radius) / squared,
            ];
            let [along, across] = [
                turn[0] * facing[0] + turn[1] * facing[1],
                turn[1] * facing[0] - turn[0] * facing[1],
            ];
            (libm::atan2(across, along), turn, squared.sqrt())
        });
        let (_, turn, distance) = tangents.max_by(|a, b| a.0.total_cmp(&b.0))?;
        (turn[1] > 0.0).then_some((turn, distance))
    }
}

/// The piece of a body that is nearest to a `point`, if any is within `reach`. The point is relative to the body's centre.
fn nearest_piece<V: PredictionVector>(
    body: BodyView<V>,
    point: DVec3,
    reach: f64,
) -> Option<Piece> {
    let (mut best, dot) = (None::<(f64, Piece)>, Piece::point(DVec3::ZERO, 0.0));
    let ray = Ray::new(point, DVec3::ZERO, reach, [0.0; 2]);
    let _ = body
        .figure()
        .sweep(ray, &SweepLimits::nearest(0.0), &mut |piece, _| {
            let distance =
                separation([(&dot, point), (piece, DVec3::ZERO)]).distance - piece.radius;
            if best.as_ref().is_none_or(|(least, _)| distance < *least) {
                best = Some((distance, piece.clone()));
            }
            Ok::<_, ()>(())
        });
    best.map(|(_, piece)| piece)
}

/// The separation of two pieces, each moved by its vector.
fn separation(pieces: [(&Piece, DVec3); 2]) -> Separation {
    let extent: f64 = pieces
        .iter()
        .map(|(piece, shift)| piece.reach_from(-*shift))
        .sum();
    Separation::new(
        pieces.map(|(piece, shift)| Posed {
            piece,
            rotation: None,
            shift,
        }),
        NOISE * extent,
    )
}
