//! Keeps a craft on the ground off the barriers, and out of the way of what moves. It can only step aside, and neither duck nor jump.

use core::ops::Range;

use bevy_math::{DVec2, DVec3, Vec2, Vec3Swizzles};
use smallvec::SmallVec;

use super::stature::Footing;
use super::tiles::Tiles;
use crate::avoidance::steering::agent::Agent;
use crate::avoidance::steering::demands::{Demands, Dodged, ObstacleBuffers};
use crate::avoidance::steering::flanks::{Flank, Oncoming, easiest};
use crate::avoidance::steering::lookout::Lookout;
use crate::avoidance::steering::members::{Craft, Member};
use crate::avoidance::steering::obstacles::{
    both_last, is_hit, keep_tightest_rules, stay_off_all, wish_to_dodge, wish_to_get_past,
};
use crate::avoidance::steering::routes::{Plane, WallsOf, nearest_on};
use crate::avoidance::steering::setting::Setting;
use crate::avoidance::tangents::nearnesses;
use crate::geometry::{Body, Nearness, PredictionVector, WideVector};
use crate::shape::Piece;
use crate::solve::{Budget, CutShort};
use crate::support::sort::sort_by_key;
use crate::world::images::nearest_lap;
use crate::world::search::{Scene, Sight};
use crate::world::store::BodyView;
use crate::world::timeline::Timeline;

/// A craft that is inside a wall looks this many times as far as usual for the way out.
const BURIED_SIGHT: f64 = 16.0;

/// The scene, as it is met by crafts on the ground.
pub(super) struct Ground<'a, V: PredictionVector> {
    scene: &'a Scene<V>,
    lookout: &'a Lookout,
    plane: Plane,
    tick: f64,
    /// Each craft's footing, and the range of the `barriers` that are near it.
    crafts: Vec<(Footing, Range<usize>)>,
    /// Their ends are relative to their craft.
    barriers: Vec<[DVec2; 2]>,
}

impl<'a, V: PredictionVector> Ground<'a, V> {
    pub fn new(scene: &'a Scene<V>, lookout: &'a Lookout, plane: Plane, tick: f64) -> Self {
        Self {
            scene,
            lookout,
            plane,
            tick,
            crafts: Vec::new(),
            barriers: Vec::new(),
        }
    }

    /// Finds the barriers near the next craft of the group.
    pub fn add(
        &mut self,
        agent: &Agent<DVec2>,
        walls: WallsOf<V>,
        footing: Footing,
        tiles: &mut Tiles,
    ) {
        let (first, position, reach) = (
            self.barriers.len(),
            agent.position,
            (agent.radius + agent.wall_distance())
                * if footing.is_buried { BURIED_SIGHT } else { 1.0 },
        );
        tiles.each_near(
            walls,
            (footing.gauge, footing.level),
            position,
            [position - reach, position + reach],
            |ends| {
                self.barriers.extend(
                    Some(ends.map(|end| end - position))
                        .filter(|&ends| nearest_on(ends).length() <= reach),
                );
            },
        );
        self.crafts.push((footing, first..self.barriers.len()));
    }

    fn in_world(&self, vector: DVec2, height: f64) -> V {
        V::narrow(V::Wide::from_3d(self.plane.world(vector, height)))
    }

    /// Adds what the bodies that move ask of a craft.
    fn avoid_movers(
        &self,
        craft @ (member, agent): &Craft<DVec2>,
        footing: &Footing,
        buffers: &mut ObstacleBuffers<DVec2>,
        demands: &mut Demands<DVec2>,
    ) {
        let (bodies, [feet, head], mut slots) =
            (&self.scene.bodies, footing.stature.heights, Vec::new());
        let reach = libm::hypot(agent.radius, (head - feet) / 2.0) + agent.alert_distance();
        let sight = if member.has_own_horizon {
            Sight::Own
        } else {
            Sight::Mutual
        };
        for velocity in [agent.velocity(), agent.preferred] {
            let ball = Body::new(
                self.in_world(agent.position, feet.midpoint(head)),
                self.in_world(velocity, 0.0),
                reach as f32,
            );
            demands.is_in_doubt |= !self
                .lookout
                .along(
                    self.scene,
                    member,
                    ball,
                    (agent.horizon as f32, sight),
                    &mut buffers.slots,
                )
                .is_whole();
            slots.extend(
                buffers
                    .slots
                    .iter()
                    .filter(|&&slot| !bodies.view(slot).is_still()),
            );
        }
        sort_by_key(&mut slots, |&slot| bodies.rank(bodies.view(slot).id));
        slots.dedup();
        let (mut budget, mut timeline) = (
            Budget::for_question(),
            Timeline::new(self.scene, Some(member.id)),
        );
        for other in slots.into_iter().map(|slot| bodies.view(slot)) {
            let parts = || {
                bodies
                    .covered_by(member.id)
                    .filter(|own| own.may_meet(other))
            };
            let Some(first) = parts().min_by_key(|own| bodies.rank(own.id)) else {
                continue;
            };
            let lap = nearest_lap([first, other]);
            let listed = parts().try_for_each(|own| {
                self.list_near([own, other], agent, footing, &mut budget, &mut buffers.near)
            });
            demands.is_in_doubt |= listed.is_err();
            let horizon =
                timeline.lasts_until(other, None, member.horizon_with(agent.horizon, other));
            if let Some((flank, time)) = self.way_past(craft, footing, (other, lap), horizon.into())
            {
                let is_shot = self
                    .plane
                    .local(other.ball.velocity.widen().to_3d())
                    .xy()
                    .length()
                    > agent.limits.max_speed;
                wish_to_get_past(agent, flank, demands);
                wish_to_dodge(
                    agent,
                    Dodged {
                        ids: [first.id, other.id],
                        safe: flank.safe,
                        horizon,
                    },
                    time,
                    is_shot,
                    demands,
                );
            }
        }
        demands.is_in_doubt |= !timeline.completeness.is_whole();
    }

    /// Adds to the pieces that are `near` those of `other` that are beside the body `own`, and neither under nor over it.
    fn list_near(
        &self,
        [own, other]: [BodyView<V>; 2],
        agent: &Agent<DVec2>,
        footing: &Footing,
        budget: &mut Budget,
        near: &mut Vec<Nearness<DVec2>>,
    ) -> Result<(), CutShort> {
        let (local, gentle) = (
            |vector: V::Wide| self.plane.local(vector.to_3d()),
            footing.gauge.slope().1,
        );
        let lowest = footing.stature.heights[0] + footing.gauge.step() - local(own.centre()).z;
        let mut add = |it: Nearness<V::Wide>| {
            let normal = local(it.normal);
            let is_low = !it.corners.is_empty()
                && it
                    .corners
                    .iter()
                    .all(|&corner| local(corner).z + it.radius <= lowest);
            if normal.z.abs() < gentle && !is_low {
                let (normal, velocity) = (normal.xy().normalize(), local(it.velocity).xy());
                near.push(Nearness {
                    normal,
                    gap: it.gap,
                    corners: SmallVec::new(),
                    radius: 0.0,
                    level: it.gap + agent.radius,
                    velocity,
                });
            }
        };
        own.flying(V::default(), |own| {
            nearnesses([own, other], agent.alert_distance(), budget, &mut add)
        })
    }

    /// The side on which to pass `other` in some `lap`, and the seconds until it comes by. `None` unless the craft's present or its
    /// preferred velocity would meet it within the `horizon`.
    fn way_past(
        &self,
        (_, agent): &Craft<DVec2>,
        footing: &Footing,
        (other, lap): (BodyView<V>, V::Wide),
        horizon: f64,
    ) -> Option<(Flank<DVec2>, f64)> {
        let (local, [feet, head]) = (
            |vector: V::Wide| self.plane.local(vector.to_3d()),
            footing.stature.heights,
        );
        let (centre, ball) = (
            local(other.centre() + lap),
            Piece::point(DVec3::ZERO, other.ball.radius.into()),
        );
        let piece = other
            .figure()
            .only_piece()
            .filter(|_| other.turn().is_none())
            .map_or(ball, |piece| piece.moved(DVec3::ZERO, self.plane.turn));
        let (offset, radius) = (
            centre.xy() - agent.position,
            piece.radius + agent.radius + agent.margin,
        );
        let ahead = offset.try_normalize().filter(|_| piece.plane().is_none())?;
        let gap = piece
            .points
            .iter()
            .map(|point| (offset + point.xy()).dot(ahead))
            .fold(f64::INFINITY, f64::min)
            - radius;
        // The bounding ball of a large body, such as a ship that the craft stands on, says nothing of where it is.
        if !other.figure().is_convex() && gap < 0.0 {
            return None;
        }
        let (path, corners) = (
            other.path(horizon),
            piece
                .points
                .iter()
                .map(|point| point.with_z(0.0))
                .collect::<SmallVec<[_; 8]>>(),
        );
        [agent.velocity(), agent.preferred]
            .into_iter()
            .find_map(|own| {
                let closing = (own - local(other.ball.velocity.widen()).xy())
                    .dot(ahead)
                    .max(0.0);
                // The tail of a body that is alongside may still hit the craft, though its middle has gone by.
                let time = Some(self.tick.max(if gap > 0.0 { gap / closing } else { 0.0 }))
                    .filter(|&time| time <= horizon)?;
                let passed = horizon.min((gap.max(0.0) + 2.0 * radius) / closing);
                let moved = [time, passed]
                    .map(|time| local(path.state(time.min(path.known_until())).position));
                let heights = || {
                    piece
                        .points
                        .iter()
                        .flat_map(|point| moved.map(|moved| centre.z + moved.z + point.z))
                };
                let is_level = heights()
                    .any(|height| height + piece.radius > feet + footing.gauge.step())
                    && heights().any(|height| height - piece.radius < head);
                let oncoming = Oncoming {
                    offset: offset.extend(0.0),
                    corners: &corners,
                    radius,
                    velocity: (moved[0] / time).with_z(0.0),
                };
                let (flanks, leeway) = (
                    oncoming.flanks(agent),
                    agent.band() / time.max(agent.band() / agent.cruise) / 4.0,
                );
                let is_in_way = flanks.clone().all(|flank| flank.safe.excess(own) > -leeway);
                let slowest = || {
                    flanks
                        .clone()
                        .max_by(|one, other| one.safe.offset.total_cmp(&other.safe.offset))
                };
                Some((easiest(agent, flanks.clone()).or_else(slowest)?, time))
                    .filter(|_| is_level && is_in_way)
            })
    }
}

impl<V: PredictionVector> Setting<Vec2> for Ground<'_, V> {
    fn has_obstacles(&self) -> bool {
        !self.barriers.is_empty() || self.lookout.has_movers()
    }

    fn avoid(
        &self,
        index: usize,
        craft @ (_, agent): &Craft<DVec2>,
        buffers: &mut ObstacleBuffers<DVec2>,
        demands: &mut Demands<DVec2>,
    ) {
        // The images of crafts in a world that wraps come last, and their choices are not used.
        let Some((footing, range)) = self.crafts.get(index) else {
            return;
        };
        buffers.near.clear();
        buffers
            .near
            .extend(self.barriers[range.clone()].iter().map(|&ends| {
                let (normal, level) = nearest_on(ends).normalize_and_length();
                Nearness {
                    normal,
                    gap: level - agent.radius,
                    corners: SmallVec::from_slice(&ends),
                    radius: 0.0,
                    level,
                    velocity: DVec2::ZERO,
                }
            }));
        if footing.is_buried {
            // It leaves by the nearest side, which it has behind it once it is out.
            let nearest = buffers
                .near
                .drain(..)
                .min_by(|one, other| one.level.total_cmp(&other.level));
            buffers.near.extend(nearest.map(|it| Nearness {
                normal: -it.normal,
                gap: -it.level - agent.radius,
                level: -it.level,
                ..it
            }));
        }
        if self.lookout.has_movers() {
            self.avoid_movers(craft, footing, buffers, demands);
        }
        stay_off_all(agent, &mut buffers.near, true, self.tick, demands);
        keep_tightest_rules(agent, demands);
    }

    fn is_clear(&self, _: &Craft<DVec2>, demands: &Demands<DVec2>, velocity: Vec2) -> bool {
        let chosen = velocity.as_dvec2();
        !demands
            .dodged
            .iter()
            .any(|dodged| is_hit(self.scene, dodged, chosen, self.in_world(chosen, 0.0)))
    }

    fn both_last(&self, members: [&Member; 2]) -> f32 {
        both_last(&self.scene.bodies, members)
    }
}
