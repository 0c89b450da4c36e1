//! The constraints due to bodies that do not steer. A craft keeps off the near ones, and dodges those that are coming at it.

use super::braking::keep_room_to_stop_at;
use super::demands::{Demands, Dodged, Wish};
use super::detour::{Detour, Way};
use super::lookout::Lookout;
use super::members::Craft;
use crate::avoidance::tangents::{nearnesses, tangent};
use crate::geometry::{HalfSpace, Nearness, PredictionVector, Tangent, WideVector};
use crate::solve::{Budget, CutShort};
use crate::support::sort::{sort_by, sort_by_key};
use crate::world::pairs::impact;
use crate::world::search::Scene;
use crate::world::store::BodyView;
use crate::world::timeline::Timeline;

/// The weight of keeping the margin from a wall: more than a crowd can push.
const WALL_WEIGHT: f64 = 100.0;
/// A craft eases up to that margin over the time in which it flies this share of its radius, or over this many ticks if that is
/// longer.
const WALL_EASE: [f64; 2] = [0.4, 3.0];
/// Only this many of the tightest rules of walls are kept, and only this many of the nearest pieces can hide others.
const MOST_RULES: usize = 32;
/// Pieces count as flush if they are within this share of the craft's radius of one plane. The craft stops that far short of
/// each.
const FLUSH: f64 = 0.01;
/// The weight of a dodge that is far off, and what is added to that for one that is due.
const DODGE_WEIGHTS: [f64; 2] = [5.0, 1000.0];
/// A dodge is due when the impact is nearer than the time that the craft takes to fly this many radii and then stop.
const DUE: f64 = 1.1;
/// A shot is a body that is faster than the craft's top speed. The craft leaves a shot's path this many times as fast as it must,
/// so that it has time to spare for the next shot.
const HURRY: f64 = 2.5;
/// If leaving a shot's path takes more than this share of the top speed, the craft looks for a slower way out.
const SLOW_ENOUGH: f64 = 0.8;
/// No dodge asks for more than this share of the top speed, so that a hopeless one does not outweigh the rest.
const MOST_ASKED: f64 = 1.2;

/// One thread's scratch buffers.
#[derive(Default)]
pub(super) struct ObstacleBuffers<W> {
    slots: Vec<u32>,
    near: Vec<Nearness<W>>,
}

/// One craft among the other bodies.
pub(super) struct Surroundings<'a, V: PredictionVector> {
    pub scene: &'a Scene<V>,
    pub lookout: &'a Lookout,
    pub craft: &'a Craft<V::Wide>,
    pub tick: f64,
}

impl<V: PredictionVector> Surroundings<'_, V> {
    /// Adds the craft's rules, its wishes and any detour to its `demands`. `index` is the craft's index in the crowd.
    pub fn avoid(
        &self,
        index: usize,
        buffers: &mut ObstacleBuffers<V::Wide>,
        demands: &mut Demands<V::Wide>,
    ) {
        let (scene, lookout, craft @ (member, agent)) = (self.scene, self.lookout, self.craft);
        let ObstacleBuffers { slots, near } = buffers;
        demands.is_in_doubt |= !lookout
            .around(scene, index, member, agent, slots)
            .is_whole();
        if slots.is_empty() {
            return;
        }
        let (bodies, mut budget) = (&scene.bodies, Budget::for_question());
        let mut timeline = Timeline::new(scene, Some(member.id));
        let mut parts: Vec<_> = bodies.covered_by(member.id).collect();
        sort_by_key(&mut parts, |own| bodies.rank(own.id));
        let mut gap = f64::INFINITY;
        for &own in &parts {
            near.clear();
            for other in slots
                .iter()
                .map(|&slot| bodies.view(slot))
                .filter(|&other| own.pairs_with(other))
            {
                let listed = own.flying(V::default(), |own| {
                    nearnesses(
                        [own, other],
                        agent.alert_distance(),
                        &mut budget,
                        &mut |it| near.push(it),
                    )
                });
                let dodged = self.dodge([own, other], &mut timeline, &mut budget, demands);
                demands.is_in_doubt |= listed.is_err() || dodged.is_err();
            }
            sort_by(near, |a, b| a.gap.total_cmp(&b.gap));
            gap = near.first().map_or(gap, |nearest| gap.min(nearest.gap));
            if own.figure().is_convex() {
                drop_hidden(near, FLUSH * agent.radius);
            }
            near.iter().for_each(|piece| self.stay_off(piece, demands));
        }
        // The tightest come first, and so win.
        sort_by(&mut demands.rules, |a, b| {
            b.excess(agent.velocity())
                .total_cmp(&a.excess(agent.velocity()))
        });
        let is_broken = |rule: &HalfSpace<V::Wide>| rule.excess(agent.velocity()) > 0.0;
        demands.is_in_doubt |= !timeline.completeness.is_whole()
            || demands.rules.get(MOST_RULES).is_some_and(is_broken);
        demands.rules.truncate(MOST_RULES);

        match Detour::new(scene, lookout, craft, &parts, gap).way(slots, &mut budget) {
            Way::Round(velocity) => demands.way_round = Some(velocity),
            Way::Open => {}
            Way::Barred(half_space) => demands.wishes.push(Wish {
                half_space,
                weight: WALL_WEIGHT,
            }),
        }
    }

    /// Adds the rule and the wish that keep the craft off a `piece` that is near now.
    fn stay_off(&self, piece: &Nearness<V::Wide>, demands: &mut Demands<V::Wide>) {
        let (
            agent,
            &Nearness {
                normal,
                gap,
                velocity,
                ..
            },
        ) = (&self.craft.1, piece);
        let (retreat, room) = (normal.dot(velocity), gap - agent.wall_margin);
        demands.is_in_doubt |= gap < 0.0;
        // A piece that the craft cannot outrun gets no rule, which could force the craft into a neighbour. It is dodged instead.
        if velocity.length() > agent.limits.max_speed {
            if room > 0.0 {
                return;
            }
        } else {
            let short = gap - FLUSH * agent.radius;
            if velocity == V::Wide::default() {
                keep_room_to_stop_at(agent, (normal, short), self.tick, demands);
            } else {
                let offset = retreat + short.max(0.0) / (2.0 * self.tick + agent.stopping_time);
                demands.rules.push(HalfSpace { normal, offset });
            }
        }
        let seconds = (WALL_EASE[0] * agent.radius / agent.cruise).max(WALL_EASE[1] * self.tick);
        let offset = (retreat + room / seconds).max(-agent.limits.max_speed);
        if offset < agent.fastest {
            demands.wishes.push(Wish {
                half_space: HalfSpace { normal, offset },
                weight: WALL_WEIGHT,
            });
        }
    }

    /// Adds the wish to dodge a body that moves, or any body if the craft is overpowered. The present velocity is tested first,
    /// and the preferred one if the body is nowhere near the present course.
    fn dodge(
        &self,
        [own, other]: [BodyView<V>; 2],
        timeline: &mut Timeline<V>,
        budget: &mut Budget,
        demands: &mut Demands<V::Wide>,
    ) -> Result<(), CutShort> {
        let agent = &self.craft.1;
        let is_overpowered = self.craft.0.is_overpowered;
        if other.is_still() && !is_overpowered {
            return Ok(());
        }
        let mut horizon = self.craft.0.horizon_with(agent, other);
        let mut escape = |velocity: V::Wide, horizon: f32, band: f64| {
            let bounds = [horizon, agent.margin as f32, band as f32];
            let plane = |own: BodyView<V>| tangent([own, other], bounds, budget);
            let found = match is_overpowered {
                true => own.coasting(V::narrow(velocity), plane)?,
                false => own.flying(V::narrow(velocity), plane)?,
            };
            Ok(found.map(
                |(
                    Tangent {
                        normal,
                        slack,
                        time,
                    },
                    _,
                )| {
                    (
                        HalfSpace {
                            normal,
                            offset: normal.dot(velocity) + slack,
                        },
                        time,
                    )
                },
            ))
        };
        let mut nearest = |horizon: f32| match escape(agent.velocity(), horizon, agent.band())? {
            None => escape(agent.preferred, horizon, agent.band()),
            found => Ok(found),
        };
        let mut found = nearest(horizon)?;
        if found.is_some() && other.rules().stops_at_impact {
            horizon = timeline.lasts_until(other, None, horizon);
            found = nearest(horizon)?;
        }
        let Some((mut safe, mut time)) = found else {
            return Ok(());
        };

        let top = agent.limits.max_speed;
        let is_shot = other.ball.velocity.widen().length() > top;
        // The nearest way out may be to outrun the body, which may take too much speed. The way out from a standstill is the
        // slowest.
        if safe.offset < -top * if is_shot { SLOW_ENOUGH } else { 1.0 }
            && let Some(slowest) = escape(V::Wide::default(), horizon, f32::MAX.into())?
            && slowest.0.offset > safe.offset
        {
            (safe, time) = slowest;
        }
        let hurried = if is_shot {
            (HURRY * safe.offset).max(-top)
        } else {
            safe.offset
        };
        let asked = safe.offset.min(hurried).max(-MOST_ASKED * top);
        let wait = time / (DUE * agent.radius / agent.cruise + agent.stopping_time);
        demands.dodged.push(Dodged {
            ids: [own.id, other.id],
            safe,
            horizon,
        });
        demands.wishes.push(Wish {
            half_space: HalfSpace {
                offset: asked,
                ..safe
            },
            weight: DODGE_WEIGHTS[0] + DODGE_WEIGHTS[1] / (1.0 + (wait * wait) * (wait * wait)),
        });
        Ok(())
    }
}

/// Whether a craft that flies straight at a `velocity` is hit by a body that it `dodged`. A test that is cut short counts as a hit.
pub(super) fn is_hit<V: PredictionVector>(
    scene: &Scene<V>,
    dodged: &Dodged<V::Wide>,
    velocity: V,
) -> bool {
    let misses = |(own, other): (BodyView<V>, BodyView<V>)| {
        let found = own.flying(velocity, |own| {
            impact([own, other], dodged.horizon, &mut Budget::for_question())
        });
        matches!(found, Ok(None))
    };
    let [own, other] = dodged.ids;
    dodged.safe.excess(velocity.widen()) > 0.0
        && !scene
            .bodies
            .get(own)
            .zip(scene.bodies.get(other))
            .is_some_and(misses)
}

/// Leaves out each piece that is wholly behind the plane of a nearer one, so that a seam ahead does not slow a craft along a wall.
fn drop_hidden<W: WideVector>(near: &mut Vec<Nearness<W>>, tolerance: f64) {
    let mut kept = 0;
    for index in 0..near.len() {
        if !near[..kept.min(MOST_RULES)]
            .iter()
            .any(|nearer| nearer.hides(&near[index], tolerance))
        {
            near.swap(kept, index);
            kept += 1;
        }
    }
    near.truncate(kept);
}
