//! Puts a probe's bodies among the real ones, and finds what they would hit.

use std::sync::Arc;

use smallvec::SmallVec;

use super::error::{Answer, ForecastArgument, QueryError};
use super::probe::Probe;
use crate::geometry::{PredictionVector, WideVector};
use crate::motion::{Course, Path, Relative};
use crate::shape::Placed;
use crate::solve::Budget;
use crate::support::sort::sort_by_key;
use crate::world::contacts::{Stage, Visitor, follow_visitor, stage_for, widen_stage, without};
use crate::world::images::{each_image, needs_placing};
use crate::world::pairs;
use crate::world::results::Collision;
use crate::world::search::{Scene, Sight};
use crate::world::store::{BodyRecord, BodyView, Extras, Journey};
use crate::world::timeline::{Guest, Timeline};

/// A callback that takes one of a trial's bodies with a real body, and the horizon of that pair.
type PairVisitor<'a, V> = &'a mut dyn FnMut([BodyView<V>; 2], f32) -> Answer<()>;

/// A probe in a scene. It can set out again and again, at different velocities.
pub(crate) struct Trial<'a, V: PredictionVector> {
    pub scene: &'a Scene<V>,
    /// The paths that the followed bodies take in this trial.
    pub stage: Stage<'a, V>,
    /// Whether the probe moves the bodies that it hits. If not, a trial is right only up to its first impact with such a body.
    disturbs: bool,
    probe: &'a Probe<V>,
    /// The probe's course, at the velocity that is being tried.
    course: Course<V>,
    /// For how many seconds that course is followed.
    horizon: f32,
    parts: Vec<(BodyRecord<V>, Extras<V>, Option<Placed>)>,
    sight: Sight,
    /// When the real bodies stop, if neither the probe nor its original is in their way.
    timeline: Timeline<'a, V>,
    slots: Vec<u32>,
}

impl<'a, V: PredictionVector> Trial<'a, V> {
    /// Validates the probe and puts it in the scene. If a `horizon` is given, it replaces the horizon of every pair.
    pub fn new(scene: &'a Scene<V>, probe: &'a Probe<V>, horizon: Option<f32>) -> Answer<Self> {
        Self::set_up(scene, probe, horizon, false)
    }

    /// Like [`new`](Self::new), for a probe that sets out only once, and that moves the bodies that it hits.
    pub fn disturbing(scene: &'a Scene<V>, probe: &'a Probe<V>) -> Answer<Self> {
        Self::set_up(scene, probe, None, true)
    }

    fn set_up(
        scene: &'a Scene<V>,
        probe: &'a Probe<V>,
        horizon: Option<f32>,
        disturbs: bool,
    ) -> Answer<Self> {
        let sight = if probe.original.is_some() && horizon.is_none() {
            Sight::Mutual
        } else {
            Sight::Own
        };
        let course = probe.checked_course(&scene.bodies)?;
        let mut parts = Vec::with_capacity(probe.parts.len());
        for part in &probe.parts {
            let (mut record, mut shape) = (part.record, part.shape.clone());
            record.horizon = horizon.unwrap_or(record.horizon);
            record.ball.radius += probe.margin;
            shape
                .iter_mut()
                .for_each(|shape| shape.set_margin(probe.margin));
            ForecastArgument::Margin.require(record.ball.radius.is_finite())?;
            parts.push((
                record,
                Extras::on_path(course.clone(), None, part.rules),
                shape,
            ));
        }
        let own = scene
            .bodies
            .settings
            .on_curves(horizon.unwrap_or(probe.horizon()));
        let mut stage = stage_for(
            scene,
            if sight == Sight::Mutual {
                own.max(scene.bodies.longest_horizon())
            } else {
                own
            },
            probe.original,
        );
        if !disturbs {
            without(&mut stage, probe.original);
        }
        let mut trial = Self {
            scene,
            stage,
            disturbs,
            probe,
            parts,
            horizon: horizon.unwrap_or(probe.horizon()),
            course,
            sight,
            timeline: Timeline::new(scene, probe.original),
            slots: Vec::new(),
        };
        trial.redirect(trial.course.velocity, -1.0);
        let is_valid = trial.parts.iter().all(|part| part.0.ball.is_valid());
        ForecastArgument::Velocity.require(is_valid).map(|()| trial)
    }

    /// Has the probe set out at another `velocity`. Later searches offer every body that comes within `margin` of the probe, so a
    /// question about bodies that are missed must call this. Unlike the probe's own margin, it changes no clearance.
    pub fn redirect(&mut self, velocity: V, margin: f32) {
        self.course.set_velocity(velocity);
        let (scene, course, start) = (self.scene, &self.course, self.probe.start);
        let is_straight = start == 0.0 && course.is_straight(scene.bodies.gravity.has_attractors());
        let until = || scene.time_to_follow(self.horizon, Some(course), self.sight);
        let path = || {
            if course.response.is_some() {
                course.path(start.into())
            } else {
                follow(scene, course, start, until())
            }
        };
        let curve = (!is_straight).then(path);
        for ((record, extras, _), part) in self.parts.iter_mut().zip(&self.probe.parts) {
            let straight = || (!part.spin.is_still()).then(|| Path::straight(velocity.widen()));
            let path = curve
                .clone()
                .or_else(straight)
                .map(|path| path.with_spin(part.spin.clone()));
            *extras =
                Extras::on_path(course.clone(), path, part.rules).with_turn(part.turn.clone());
            (record.ball.velocity, record.margin, extras.arm) =
                (extras.velocity(), margin, part.arm);
        }
        self.widen_stage(0.0);
        let is_followed = self.course.response.is_some();
        let is_bounced_off =
            self.disturbs && self.probe.original.is_some() && !self.stage.layers.is_empty();
        if (is_followed || is_bounced_off) && self.parts.iter().all(|part| part.0.ball.is_valid()) {
            let store = &scene.bodies;
            let bodies: SmallVec<[_; 1]> = (self.parts.iter())
                .map(|(record, extras, shape)| {
                    BodyView::new(record, Some(extras), shape.as_ref(), store)
                })
                .collect();
            let visitor = Visitor {
                course: &self.course,
                bodies: &bodies,
                start,
                original: self.probe.original,
                ignores: &|id| self.probe.passes_through(store, id),
                max_contacts: self
                    .probe
                    .max_contacts
                    .unwrap_or(store.settings.max_contacts),
            };
            let journey = Arc::new(follow_visitor(&mut self.stage, visitor, self.disturbs));
            drop(bodies);
            for (_, extras, _) in &mut self.parts {
                match is_followed {
                    true => *extras = extras.on_journey(journey.clone()),
                    false => extras.journey = Some(journey.clone()),
                }
            }
        }
    }

    /// Makes sure that the stage has every craft that can matter to the probe, if its velocity may be off by `spread`.
    fn widen_stage(&mut self, spread: f32) {
        let store = &self.scene.bodies;
        let bodies = self.parts.iter().map(|(record, extras, shape)| {
            BodyView::new(record, Some(extras), shape.as_ref(), store)
        });
        widen_stage(
            &mut self.stage,
            bodies.filter(|body| body.ball.is_valid()),
            spread,
        );
    }

    /// The path of the probe's origin.
    pub fn path(&self) -> Path<V::Wide> {
        self.body()
            .path(0.0)
            .into_owned()
            .with_spin(Default::default())
    }

    /// The probe's journey, if it is followed through its contacts or others bounce off it.
    pub fn journey(&self) -> Option<&Arc<Journey<V>>> {
        self.parts[0].1.journey.as_ref()
    }

    /// Whether a craft whose path ends early could have reached the probe after that, within `horizon` seconds.
    fn is_in_doubt(&self, horizon: f32) -> bool {
        let could_reach = |other: BodyView<V>, own: BodyView<V>| {
            let Some(journey) = other.journey().filter(|journey| journey.is_cut_short) else {
                return false;
            };
            let (from, until) = (
                journey.path.known_until(),
                f64::from(horizon.min(journey.until)),
            );
            let pull = other
                .course()
                .map_or(0.0, |course| course.acceleration.widen().length());
            let speed = journey.arrival.velocity.length() + pull * (until - from) / 2.0;
            let ([ours, theirs], offset) = (
                [own, other].map(|body| body.path(until)),
                other.ball.position.widen() - own.ball.position.widen(),
            );
            let chord = || {
                Relative::new(&ours, &theirs, offset)
                    .chord(from, until.min(ours.known_until()).max(from))
            };
            let reach =
                speed * (until - from) + f64::from(own.ball.radius) + f64::from(other.ball.radius);
            from < until && own.pairs_with(other) && chord().distance() - chord().pad <= reach
        };
        let mut others = self
            .stage
            .followed()
            .map(|(_, other)| other)
            .filter(|other| other.journey().is_some_and(|journey| journey.is_cut_short));
        self.journey().is_some_and(|journey| {
            journey.is_cut_short && journey.path.known_until() < horizon.into()
        }) || others.any(|other| {
            !self.probe.passes_through(&self.scene.bodies, other.id)
                && self.bodies().any(|own| could_reach(other, own))
        })
    }

    /// Whether forces bend the probe's path, in which case velocity obstacles do not apply.
    pub fn has_forces(&self) -> bool {
        self.course
            .has_forces(self.scene.bodies.gravity.has_attractors())
    }

    /// Whether the probe has an endless horizon among bodies that curve or turn. Their velocity obstacles do not go that far.
    pub fn is_endless(&self) -> bool {
        let bodies = &self.scene.bodies;
        (bodies.settings.is_endless(self.horizon)
            || (self.sight == Sight::Mutual && bodies.is_endless()))
            && bodies.has_bent()
    }

    fn bodies(&self) -> impl Iterator<Item = BodyView<'_, V>> {
        let parts = self.parts.iter();
        parts.map(|(record, extras, shape)| {
            BodyView::new(record, Some(extras), shape.as_ref(), &self.scene.bodies)
        })
    }

    /// The probe's first body.
    pub fn body(&self) -> BodyView<'_, V> {
        let (record, extras, shape) = &self.parts[0];
        BodyView::new(record, Some(extras), shape.as_ref(), &self.scene.bodies)
    }

    /// Calls `visit` with each of the probe's bodies and each real body that it may hit, if its velocity may be off by `spread`.
    /// The horizon of each pair ends when the real body stops, but not when the probe does.
    pub fn each_pair(&mut self, spread: f32, visit: PairVisitor<V>) -> Answer<()> {
        if spread > 0.0 {
            self.widen_stage(spread);
        }
        self.each_candidate(spread, None, true, visit)
    }

    /// Like [`each_pair`](Self::each_pair), but only for the real body in one `slot`, and with no search.
    pub fn each_pair_with(&mut self, slot: u32, visit: PairVisitor<V>) -> Answer<()> {
        self.each_candidate(0.0, Some(slot), true, visit)
    }

    /// Visits the pairs that a search finds. If `only` names a slot, it visits that body's pairs with no search. If the pairs
    /// are for dodging, a horizon ends when the real body stops, and each image of that body comes by itself.
    fn each_candidate(
        &mut self,
        spread: f32,
        only: Option<u32>,
        is_for_dodging: bool,
        visit: PairVisitor<V>,
    ) -> Answer<()> {
        let store = &self.scene.bodies;
        for (record, extras, shape) in &self.parts {
            let own = BodyView::new(record, Some(extras), shape.as_ref(), store);
            match only {
                Some(slot) => _ = self.slots.splice(.., [slot]),
                // With no bound on its breadth, the search is never cut off.
                None => {
                    self.scene
                        .near(own, self.sight, spread, usize::MAX, &mut self.slots);
                    for layer in self
                        .stage
                        .layers
                        .iter()
                        .filter(|&layer| !Arc::ptr_eq(layer, &self.scene.journeys))
                    {
                        self.scene.add_followed(layer, own, spread, &mut self.slots);
                    }
                    // A body that the probe only just touches must not be lost to the rounding of a search.
                    let met = extras
                        .journey
                        .iter()
                        .flat_map(|journey| &journey.met)
                        .filter_map(|&id| Some(store.slot(id)? as u32));
                    let missing: SmallVec<[u32; 2]> =
                        met.filter(|slot| !self.slots.contains(slot)).collect();
                    self.slots.extend(missing);
                }
            }
            for other in self.slots.iter().map(|&slot| self.stage.view(slot)) {
                let (pair, mut horizon) = ([own, other], self.sight.horizon(own, other));
                if !self.probe.passes_through(store, other.id)
                    && own.pairs_with(other)
                    && !turns_out_of_reach(pair, horizon, spread)
                {
                    if !is_for_dodging {
                        visit(pair, horizon)?;
                        continue;
                    }
                    horizon = self.timeline.lasts_until(other, None, horizon);
                    if needs_placing(pair) {
                        let bounds = [
                            pairs::followed(pair, horizon),
                            own.margin,
                            spread.max(f32::MIN_POSITIVE),
                        ];
                        each_image(pair, bounds, &mut |pair, _| {
                            visit(pair, bounds[0]).map(|()| bounds[0])
                        })?;
                    } else {
                        visit(pair, horizon)?;
                    }
                }
            }
        }
        self.timeline
            .completeness
            .is_whole()
            .then_some(())
            .ok_or(QueryError::CutShort)
    }

    /// The impacts that would really happen, soonest first. The probe may stop at one, and may stop what it hits.
    pub fn hits(&mut self) -> Answer<Vec<Collision<V>>> {
        let (store, mut hits, mut budget) =
            (&self.scene.bodies, Vec::new(), Budget::for_question());
        let mut has_stoppers = false;
        if self.is_in_doubt(self.horizon) {
            return Err(QueryError::CutShort);
        }
        self.each_candidate(0.0, None, false, &mut |pair @ [own, other], horizon| {
            for (impact, approach) in pairs::impacts(pair, horizon, &mut budget)? {
                hits.push(Collision {
                    ids: [own.id, other.id],
                    impact,
                    approach,
                });
                has_stoppers |= pair.iter().any(|body| body.rules().stops_at_impact);
            }
            Ok(())
        })?;
        sort_by_key(&mut hits, |hit| {
            (
                hit.impact.time.to_bits(),
                store.rank(hit.ids[1]),
                store.rank(hit.ids[0]),
            )
        });
        if !has_stoppers {
            return Ok(hits);
        }

        let bodies: Vec<_> = self.bodies().collect();
        let guest = Guest {
            bodies: &bodies,
            ignores: &|id| self.probe.passes_through(store, id),
        };
        let mut timeline = Timeline::new(self.scene, self.probe.original).with_guest(guest);
        hits.retain(
            |Collision {
                 ids: [own, other],
                 impact,
                 ..
             }| {
                let pair = bodies
                    .iter()
                    .find(|body| body.id == *own)
                    .zip(store.get(*other));
                pair.is_some_and(|(&own, other)| timeline.admit([own, other], impact))
            },
        );
        timeline
            .completeness
            .is_whole()
            .then_some(hits)
            .ok_or(QueryError::CutShort)
    }
}

/// The path of a craft that sets out on a `course` at the time `start`. If the work allows, it is known up to the
/// finite time `until`.
pub(super) fn follow<V: PredictionVector>(
    scene: &Scene<V>,
    course: &Course<V>,
    start: f32,
    until: f32,
) -> Path<V::Wide> {
    let mut path = course.path(start.into());
    if course.is_attracted && course.plan.is_none() {
        let field = scene.bodies.gravity.until(until.max(start).into(), 1);
        field.follow(course, &mut path, until.into());
    }
    path
}

/// Whether either shape turns, and their bounding balls fly straight and stay apart even if the first one's
/// velocity is off by `spread`.
///
/// A turning shape is given some room beyond its ball. Without this check, whether that room counted would depend on whether the
/// broad phase happened to offer the pair.
fn turns_out_of_reach<V: PredictionVector>(
    [own, other]: [BodyView<V>; 2],
    horizon: f32,
    spread: f32,
) -> bool {
    if own.turn().or(other.turn()).is_none()
        || needs_placing([own, other])
        || own.is_curved()
        || other.is_curved()
    {
        return false;
    }
    let offset = other.ball.position.widen() - own.ball.position.widen();
    let velocity = other.ball.velocity.widen() - own.ball.velocity.widen();
    let reach = f64::from(own.proxy().ball.radius) + f64::from(other.ball.radius);
    let (horizon, spread) = (f64::from(horizon), f64::from(spread));
    // The squared distance minus the squared reach is a parabola in time, which is least at its vertex or at an end.
    let bend = velocity.dot(velocity) - spread * spread;
    let vertex = (reach * spread - offset.dot(velocity)) / bend;
    let time = if bend > 0.0 {
        vertex.min(horizon).max(0.0)
    } else {
        horizon
    };
    [0.0, time]
        .iter()
        .all(|&time| (offset + velocity * time).length() > reach + spread * time)
}
