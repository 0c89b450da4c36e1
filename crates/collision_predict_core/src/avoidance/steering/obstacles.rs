//! The constraints due to bodies that do not steer. A craft keeps off the near ones, and dodges those that are coming at it.

use super::agent::Agent;
use super::braking::keep_room_to_stop_at;
use super::demands::{Demands, Dodged, Hindrance, ObstacleBuffers, Wish};
use super::detour::{Detour, Way};
use super::flanks::{Flank, flank_of_shape};
use super::forces::would_crash;
use super::lookout::{Lookout, is_sensor};
use super::members::{Craft, Member};
use super::push::Push;
use super::setting::Setting;
use crate::avoidance::tangents::{nearnesses, tangent};
use crate::geometry::{HalfSpace, Nearness, PredictionVector, Tangent, WideVector};
use crate::solve::{Budget, CutShort};
use crate::support::sort::{sort_by, sort_by_key};
use crate::world::images::{each_image, needs_placing};
use crate::world::pairs::impact;
use crate::world::search::Scene;
use crate::world::store::{BodyStore, BodyView};
use crate::world::timeline::Timeline;

/// The weight of keeping the margin from a wall: more than a crowd can push.
const WALL_WEIGHT: f64 = 100.0;
/// A craft eases up to that margin over the time in which it flies this share of its radius, or over this many ticks if that is
/// longer.
const WALL_EASE: [f64; 2] = [0.4, 3.0];
/// Only this many of the tightest rules of walls are kept, and only this many of the nearest pieces can hide others.
const MOST_RULES: usize = 32;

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

/// The scene, as it is met by crafts that move freely.
pub(super) struct OpenSpace<'a, V: PredictionVector> {
    pub scene: &'a Scene<V>,
    pub lookout: &'a Lookout,
    pub tick: f64,
}

impl<V: PredictionVector> Setting<V> for OpenSpace<'_, V> {
    fn has_obstacles(&self) -> bool {
        self.lookout.has_any(self.scene)
    }

    fn avoid(
        &self,
        index: usize,
        craft: &Craft<V::Wide>,
        buffers: &mut ObstacleBuffers<V::Wide>,
        demands: &mut Demands<V::Wide>,
    ) {
        let &Self {
            scene,
            lookout,
            tick,
        } = self;
        Surroundings {
            scene,
            lookout,
            craft,
            tick,
        }
        .avoid(index, buffers, demands);
    }

    fn is_clear(
        &self,
        (member, agent): &Craft<V::Wide>,
        demands: &Demands<V::Wide>,
        velocity: V,
    ) -> bool {
        let (scene, steers) = (self.scene, |slot| self.lookout.steers(slot));
        // A craft that is overpowered does not fly straight, and the second test follows its curve.
        (member.is_overpowered
            || !demands
                .dodged
                .iter()
                .any(|dodged| is_hit(scene, dodged, velocity.widen(), velocity)))
            && (scene.bodies.curved() == 0
                || !would_crash(
                    scene,
                    (member.id, member.is_overpowered),
                    (velocity, agent.horizon as f32),
                    steers,
                ))
    }

    fn both_last(&self, members: [&Member; 2]) -> f32 {
        both_last(&self.scene.bodies, members)
    }
}

/// For how many seconds two crafts matter to each other: until either expires, or zero if they cannot touch.
pub(super) fn both_last<V: PredictionVector>(
    bodies: &BodyStore<V>,
    members @ [own, other]: [&Member; 2],
) -> f32 {
    if !own.may_touch(other) {
        return 0.0;
    } else if !(own.ignores_or_expires || other.ignores_or_expires) {
        return f32::INFINITY;
    }
    let [ours, theirs] = members.map(|member| bodies.view(member.slot));
    match ours.ignores(theirs) || theirs.ignores(ours) {
        true => 0.0,
        false => ours.lasts_until(theirs.lasts_until(f32::INFINITY)),
    }
}

/// One craft among the other bodies.
struct Surroundings<'a, V: PredictionVector> {
    scene: &'a Scene<V>,
    lookout: &'a Lookout,
    craft: &'a Craft<V::Wide>,
    tick: f64,
}

impl<V: PredictionVector> Surroundings<'_, V> {
    /// Adds the craft's rules, its wishes and any detour to its `demands`. `index` is the craft's index in the crowd.
    fn avoid(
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
        let mut parts: smallvec::SmallVec<[_; 1]> = bodies.covered_by(member.id).collect();
        sort_by_key(&mut parts, |own| bodies.rank(own.id));
        let mut gap = f64::INFINITY;
        for &own in &parts {
            near.clear();
            for other in slots
                .iter()
                .map(|&slot| bodies.view(slot))
                .filter(|&other| own.may_meet(other) && !is_sensor(other))
            {
                let range = if agent.finds_way && other.is_still() {
                    agent.wall_distance()
                } else {
                    agent.alert_distance()
                };
                let mut heed = |[own, other]: [BodyView<V>; 2]| {
                    let listed = own.flying(V::default(), |own| {
                        nearnesses([own, other], range, &mut budget, &mut |it| near.push(it))
                    });
                    self.dodge([own, other], &mut timeline, &mut budget, demands)
                        .and(listed)
                };
                let heeded = match needs_placing([own, other]) {
                    true => {
                        let bounds = [
                            member.horizon_with(agent.horizon, other),
                            range as f32,
                            2.0 * agent.fastest as f32,
                        ];
                        each_image([own, other], bounds, &mut |pair, _| {
                            heed(pair).map(|()| bounds[0])
                        })
                    }
                    false => heed([own, other]),
                };
                demands.is_in_doubt |= heeded.is_err();
            }
            gap = near.iter().fold(gap, |gap, piece| gap.min(piece.gap));
            stay_off_all(agent, near, own.figure().is_convex(), self.tick, demands);
        }
        keep_tightest_rules(agent, demands);
        demands.is_in_doubt |= !timeline.completeness.is_whole();

        match Detour::new(scene, lookout, craft, &parts, gap).way(slots, &mut budget) {
            Way::Round(velocity) => demands.way_round = Some(velocity),
            Way::Open => {}
            Way::Barred(half_space) => demands.wishes.push(Wish {
                half_space,
                weight: WALL_WEIGHT,
            }),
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
        let mut horizon = self.craft.0.horizon_with(agent.horizon, other);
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

        if let Some(flank) = flank_of_shape(agent, [own, other], time.min(horizon.into()))
            .filter(|_| !is_overpowered)
        {
            safe = flank.safe;
            wish_to_get_past(agent, flank, demands);
        }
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
        wish_to_dodge(
            agent,
            Dodged {
                ids: [own.id, other.id],
                safe,
                horizon,
            },
            time,
            is_shot,
            demands,
        );
        Ok(())
    }
}

/// Adds the rules and the wishes that keep a craft off the pieces that are `near` it now.
pub(super) fn stay_off_all<W: WideVector>(
    agent: &Agent<W>,
    near: &mut Vec<Nearness<W>>,
    is_convex: bool,
    tick: f64,
    demands: &mut Demands<W>,
) {
    sort_by(near, |a, b| a.gap.total_cmp(&b.gap));
    if is_convex {
        drop_hidden(near, agent.flush());
    }
    near.iter()
        .for_each(|piece| stay_off(agent, piece, tick, demands));
}

/// Adds the rule and the wish that keep the craft off a `piece` that is near now.
pub(super) fn stay_off<W: WideVector>(
    agent: &Agent<W>,
    piece: &Nearness<W>,
    tick: f64,
    demands: &mut Demands<W>,
) {
    let &Nearness {
        normal,
        gap,
        velocity,
        ..
    } = piece;
    let (retreat, room) = (normal.dot(velocity), gap - agent.wall_margin);
    demands.is_in_doubt |= gap < 0.0;
    // A piece that the craft cannot outrun gets no rule, which could force the craft into a neighbour. It is dodged instead.
    if velocity.length() > agent.limits.max_speed {
        if room > 0.0 {
            return;
        }
    } else {
        let short = gap - agent.flush();
        if velocity == W::default() {
            keep_room_to_stop_at(agent, (normal, short), tick, demands);
        } else {
            let offset = retreat + short.max(0.0) / agent.yielding_time(tick);
            demands.rules.push(HalfSpace { normal, offset });
            demands.push = demands
                .push
                .into_iter()
                .chain(Push::of(piece, agent, tick))
                .min_by(|one, other| one.due.total_cmp(&other.due));
        }
    }
    let seconds = (WALL_EASE[0] * agent.radius / agent.cruise).max(WALL_EASE[1] * tick);
    let offset = (retreat + room / seconds).max(-agent.limits.max_speed);
    if offset < agent.fastest {
        if velocity == W::default() {
            let is_in_the_way = normal.dot(agent.preferred) > offset;
            demands.hindrance = demands.hindrance.max(if is_in_the_way {
                Hindrance::InTheWay
            } else {
                Hindrance::Near
            });
        }
        demands.wishes.push(Wish {
            half_space: HalfSpace { normal, offset },
            weight: WALL_WEIGHT,
        });
    }
}

/// Puts the tightest rules first, so that they win, and drops any that are too many.
pub(super) fn keep_tightest_rules<W: WideVector>(agent: &Agent<W>, demands: &mut Demands<W>) {
    let excess = |rule: &HalfSpace<W>| rule.excess(agent.velocity());
    sort_by(&mut demands.rules, |a, b| excess(b).total_cmp(&excess(a)));
    demands.is_in_doubt |= demands
        .rules
        .get(MOST_RULES)
        .is_some_and(|rule| excess(rule) > 0.0);
    demands.rules.truncate(MOST_RULES);
}

/// Adds the wish to keep to the safe side of a body that is `dodged`, and that would otherwise hit after some `time`.
pub(super) fn wish_to_dodge<W: WideVector>(
    agent: &Agent<W>,
    dodged: Dodged<W>,
    time: f64,
    is_shot: bool,
    demands: &mut Demands<W>,
) {
    let (top, safe) = (agent.limits.max_speed, dodged.safe);
    let hurried = if is_shot {
        (HURRY * safe.offset).max(-top)
    } else {
        safe.offset
    };
    let asked = safe.offset.min(hurried).max(-MOST_ASKED * top);
    let wait = time / (DUE * agent.radius / agent.cruise + agent.stopping_time);
    demands.dodged.push(dodged);
    demands.wishes.push(Wish {
        half_space: HalfSpace {
            offset: asked,
            ..safe
        },
        weight: DODGE_WEIGHTS[0] + DODGE_WEIGHTS[1] / (1.0 + (wait * wait) * (wait * wait)),
    });
}

/// Adds the wish to get on along a `flank`. The preferred velocity may pull the other way, so the wish asks for enough extra speed to cancel that pull.
pub(super) fn wish_to_get_past<W: WideVector>(
    agent: &Agent<W>,
    flank: Flank<W>,
    demands: &mut Demands<W>,
) {
    let (onward, weight) = (flank.onward, DODGE_WEIGHTS[0]);
    let wish = Wish {
        half_space: HalfSpace {
            offset: onward.offset - onward.excess(agent.preferred).max(0.0) / weight,
            ..onward
        },
        weight,
    };
    demands
        .wishes
        .extend(onward.offset.is_finite().then_some(wish));
}

/// Whether a craft that flies straight at a `velocity` is hit by a body that it `dodged`. That velocity is `chosen` in the craft's
/// own space. A test that is cut short counts as a hit.
pub(super) fn is_hit<V: PredictionVector, W: WideVector>(
    scene: &Scene<V>,
    dodged: &Dodged<W>,
    chosen: W,
    velocity: V,
) -> bool {
    let misses = |(own, other): (BodyView<V>, BodyView<V>)| {
        let found = own.flying(velocity, |own| {
            impact([own, other], dodged.horizon, &mut Budget::for_question())
        });
        matches!(found, Ok(None))
    };
    let [own, other] = dodged.ids;
    dodged.safe.excess(chosen) > 0.0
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
