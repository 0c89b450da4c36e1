//! Reads how an entity moves: which craft carries it, what course that craft is on, and which spins swing the entity round.

use std::sync::Arc;

use bevy_ecs::{
    prelude::*,
    query::QueryData,
    system::{ParamBuilder, SystemParam},
};
use bevy_math::{DVec3, Vec3};
use collision_predict_core::{
    geometry::{PredictionPlane, PredictionVector, WideVector, is_length},
    motion::{Arm, BadValue, Course, EulerStep, Response, State},
    world::{Rules, Settings},
};

use super::anchors::Anchors;
use super::learned::{HasMover, Learned};
use super::record::Fault;
use super::world_pose::Ancestry;
use crate::components::contacts::{Bounces, OneWay, Walks};
use crate::components::large_worlds::{PrecisePosition2d, PrecisePosition3d};
use crate::components::motion::{
    Attracted, Attractor, Burns, Deceleration, GroundClearance, LinearDrag, MovedExternally,
    PlannedPath, Precession, SpinPivot,
};
use crate::components::pair_rules::{ExpiresIn, Ignores, StopsAtImpact, StopsNothing};
use crate::components::{
    Dimension, EngineBody, EngineRest, EngineSway, EngineTraits, ReportsImpacts,
};
use crate::disabled::{Builder, even_disabled};
use crate::ids::id_of;

/// The components that most bodies do not have.
#[derive(QueryData)]
pub(crate) struct Rare<V: Dimension> {
    acceleration: Option<&'static <V as Dimension>::Acceleration>,
    drag: Option<&'static LinearDrag>,
    is_attracted: Has<Attracted>,
    deceleration: Option<&'static Deceleration>,
    bounces: Option<&'static Bounces>,
    walks: Option<&'static Walks>,
    engine: Option<&'static EngineTraits>,
    is_resting: Has<EngineRest>,
    plan: Option<&'static PlannedPath<V>>,
    burns: Option<&'static Burns<V>>,
    precise_velocity: Option<&'static <V as Dimension>::PreciseVelocity>,
    is_anchor: (Has<PrecisePosition2d>, Has<PrecisePosition3d>),
    pub spin: Option<&'static <V as Dimension>::Spin>,
    pub pivot: Option<&'static SpinPivot>,
    precession: Option<&'static Precession>,
    sway: Option<&'static EngineSway>,
    clearance: Option<&'static GroundClearance>,
    attractor: Option<&'static Attractor>,
    expires_in: Option<&'static ExpiresIn>,
    ignores: Option<&'static Ignores>,
    stops_at_impact: Has<StopsAtImpact>,
    stops_nothing: Has<StopsNothing>,
    is_one_way: Has<OneWay>,
    reports_impacts: Has<ReportsImpacts>,
}

// Applies a query filter to each rare component. `SpinPivot`, `Precession` and `EngineSway` are left out, since they matter only
// beside a spin. `ExpiresIn` is added below, since a plain ball may have it.
macro_rules! each_rare {
    ($filter:ident, $any:ident) => {
        (
            $filter<<V as Dimension>::Acceleration>,
            $filter<LinearDrag>,
            $filter<Attracted>,
            $filter<PlannedPath<V>>,
            $filter<<V as Dimension>::Spin>,
            $filter<GroundClearance>,
            $filter<Attractor>,
            $filter<Ignores>,
            $filter<StopsAtImpact>,
            $filter<StopsNothing>,
            $filter<OneWay>,
            $filter<ReportsImpacts>,
            $any![$filter<Deceleration>, $filter<Bounces>, $filter<Walks>, $filter<EngineRest>, $filter<Burns<V>>, $filter<<V as Dimension>::PreciseVelocity>, $filter<PrecisePosition2d>, $filter<PrecisePosition3d>],
        )
    };
}

// A tuple holds at most 15 filters, so some go in a tuple of their own.
macro_rules! any {
    ($($filter:ty),*) => { Or<($($filter),*)> };
}
macro_rules! all {
    ($($filter:ty),*) => { ($($filter),*) };
}

/// Has a rare component other than `ExpiresIn`.
pub(super) type WithExtras<V> = Or<each_rare!(With, any)>;
pub(super) type WithoutExtras<V> = each_rare!(Without, all);
pub(super) type WithRare<V> = Or<(WithExtras<V>, With<ExpiresIn>)>;
pub(super) type WithoutRare<V> = (WithoutExtras<V>, Without<ExpiresIn>);

impl<V: Dimension> RareItem<'_, '_, V> {
    /// The course of a craft, unless it has a rare component that needs the general reader. Any that is not listed here is taken
    /// not to. The craft may spin steadily about its origin.
    #[inline(always)]
    pub fn plain_course(&self, craft: Entity, origin: V, velocity: V) -> Option<Course<V>> {
        let is_plain = self.plan.is_none()
            & self.spin.is_none_or(|own| V::spin(own).is_finite())
            & self.sway.is_none()
            & self.burns.is_none_or(Burns::is_empty)
            & self.precise_velocity.is_none()
            & (self.is_anchor == (false, false))
            & self.pivot.is_none_or(|own| own.0 == Vec3::ZERO)
            & self.precession.is_none_or(|own| own.0 == Vec3::ZERO)
            & self.clearance.is_none()
            & self.attractor.is_none()
            & self.expires_in.is_none_or(|own| own.0 >= 0.0);
        if !is_plain {
            return None;
        }
        let mut course = Course::straight(id_of(craft), origin, velocity);
        self.apply_forces(&mut course);
        Some(course)
    }

    #[inline(always)]
    fn apply_forces(&self, course: &mut Course<V>) {
        course.acceleration = self.acceleration.map_or_else(V::default, |own| **own);
        course.drag = self.drag.map_or(0.0, |own| own.0);
        course.is_attracted = self.is_attracted;
        if self.bounces.is_some()
            | self.walks.is_some()
            | self.deceleration.is_some_and(|own| own.0 != 0.0)
        {
            course.response = Some(self.response());
        }
    }

    #[inline(never)]
    fn response(&self) -> Arc<Response> {
        Arc::new(Response {
            bounces: self.bounces.map(|own| own.material()),
            max_slope: self.walks.map(|own| own.max_slope),
            deceleration: self.deceleration.map_or(0.0, |own| own.0),
            spin: self.spin.map(V::spin).or(self.engine.and(Some(Vec3::ZERO))),
            rigid_body: self.engine.map(|own| own.0),
        })
    }

    /// Checks the rare components that `Course::validate` does not cover.
    #[inline]
    pub fn validate(&self) -> Result<(), BadValue> {
        let is_sound = |own: &&Attractor| own.strength.is_finite() && is_length(own.radius);
        Err(
            if let Some(spin) = self.spin.map(V::spin).filter(|spin| !spin.is_finite()) {
                (
                    "spin",
                    if V::AXES == 2 {
                        spin.z.to_string()
                    } else {
                        spin.to_string()
                    },
                )
            } else if let Some(pivot) = self.pivot.filter(|own| !own.is_finite()) {
                ("SpinPivot", pivot.to_string())
            } else if let Some(precession) = self.precession.filter(|own| !own.is_finite()) {
                ("Precession", precession.to_string())
            } else if let Some(lift) = self.clearance.filter(|own| !own.is_finite()) {
                ("GroundClearance", lift.to_string())
            } else if let Some(attractor) = self.attractor.filter(|own| !is_sound(own)) {
                (
                    "Attractor",
                    format!(
                        "of strength {} and radius {}",
                        attractor.strength, attractor.radius
                    ),
                )
            } else if let Some(ExpiresIn(seconds)) =
                self.expires_in.filter(|own| own.is_nan() || own.0 < 0.0)
            {
                ("ExpiresIn", seconds.to_string())
            } else {
                return Ok(());
            },
        )
    }
}

/// The entity of the craft that carries a body. It is the body itself or an ancestor.
#[derive(Clone, Copy)]
pub(crate) struct Craft<V> {
    pub entity: Entity,
    /// Its index in the body's chain, which is zero for the body itself.
    pub depth: usize,
    /// `None` if the craft has no velocity, and only spins.
    pub velocity: Option<V>,
}

/// Reads the motion that an entity gets from itself and from its ancestors.
///
/// Several methods take a *chain*, which is an entity and then its ancestors, nearest first. Disabled ancestors still count,
/// but one that is [halted](Self::is_halted) does not move.
#[derive(SystemParam)]
#[system_param(builder)]
pub(crate) struct Carriers<'w, 's, V: Dimension> {
    pub ancestry: Ancestry<'w, 's>,
    pub anchors: Anchors<'w, 's>,
    velocities: Query<'w, 's, &'static <V as Dimension>::Velocity>,
    pub rare: Query<'w, 's, Rare<V>, WithRare<V>>,
    learned: Option<Res<'w, Learned<V>>>,
    enabled: Query<'w, 's, ()>,
    enabled_crafts: Query<'w, 's, (), With<<V as Dimension>::Velocity>>,
    moved_by_others: Query<'w, 's, (), Or<(With<EngineBody>, With<MovedExternally>)>>,
    mover: Option<Res<'w, HasMover>>,
}

impl<V: Dimension> Carriers<'static, 'static, V> {
    pub fn builder() -> impl Builder<Self> {
        CarriersBuilder {
            ancestry: Ancestry::builder(),
            anchors: Anchors::builder(),
            velocities: even_disabled(),
            rare: even_disabled(),
            learned: ParamBuilder,
            enabled: ParamBuilder,
            enabled_crafts: ParamBuilder,
            moved_by_others: even_disabled(),
            mover: ParamBuilder,
        }
    }
}

impl<V: Dimension> Carriers<'_, '_, V> {
    /// The craft of the first entity of a `chain`: the nearest entity that has a velocity, or else the furthest entity that
    /// spins.
    #[inline]
    pub fn craft(&self, chain: &[Entity]) -> Option<Craft<V>> {
        let mut levels = chain.iter().enumerate().map(|(depth, &entity)| Craft {
            entity,
            depth,
            velocity: None,
        });
        let flying = levels.clone().find_map(|craft| {
            let velocity = Some(**self.velocities.get(craft.entity).ok()?);
            Some(Craft { velocity, ..craft })
        });
        flying.or_else(|| levels.rfind(|craft| self.spin_of(craft.entity).is_some()))
    }

    /// Whether `MoveBodiesPlugin` would move an `entity`, but leaves it where it is because it is disabled. A game or an engine that
    /// moves its own crafts may go on moving a disabled one.
    pub fn is_halted(&self, entity: Entity) -> bool {
        self.mover.is_some()
            && !self.enabled.contains(entity)
            && !self.moved_by_others.contains(entity)
    }

    /// Whether any entity with a velocity is disabled.
    pub fn has_disabled_crafts(&self) -> bool {
        self.velocities.count() != self.enabled_crafts.count()
    }

    fn spin_of(&self, entity: Entity) -> Option<DVec3> {
        Some(V::spin(self.rare.get(entity).ok()?.spin?).as_dvec3())
    }

    /// Where the root of an `entity` is in the world, if that root is an anchor.
    #[inline]
    pub fn anchor_of(&self, entity: Entity, plane: PredictionPlane) -> Option<DVec3> {
        self.anchors.of(&self.ancestry, entity, plane)
    }

    /// Whether an `entity` is an anchor itself.
    pub fn is_anchor(&self, entity: Entity, plane: PredictionPlane) -> bool {
        self.anchors.get(entity, plane).is_some() && self.ancestry.root_of(entity) == entity
    }

    /// The position of a `point` of an entity's own space: from its anchor if it has one, and otherwise in the world.
    pub fn point_of<U: PredictionVector>(
        &self,
        entity: Entity,
        point: Vec3,
        plane: PredictionPlane,
    ) -> Option<U> {
        match self.anchor_of(entity, plane) {
            Some(_) => self.ancestry.point_from_root(entity, point, plane),
            None => self.ancestry.point_of(entity, point, plane),
        }
    }

    /// Makes a `course` precise, if its craft has a precise `velocity` or an `anchor`, from which its origin counts.
    #[inline]
    pub fn make_precise(
        course: &mut Course<V>,
        anchor: Option<DVec3>,
        velocity: Option<V::Wide>,
        plane: PredictionPlane,
    ) {
        if anchor.is_some() || velocity.is_some() {
            let anchor = V::Wide::from_3d(plane.arrange_wide::<V>(anchor.unwrap_or_default()));
            course.set_precise(State::new(
                anchor + course.origin.widen(),
                velocity.unwrap_or(course.velocity.widen()),
            ));
        }
    }

    /// The course of a craft whose entity is at `origin`, as [`point_of`](Self::point_of) gives that.
    pub fn course(
        &self,
        craft: Craft<V>,
        origin: V,
        settings: &Settings,
    ) -> Result<Course<V>, Fault> {
        let mut course = Course::straight(
            id_of(craft.entity),
            origin,
            craft.velocity.unwrap_or_default(),
        );
        let mut precise_velocity = None;
        if let (Ok(rare), Some(_)) = (self.rare.get(craft.entity), craft.velocity)
            && !self.is_halted(craft.entity)
        {
            rare.apply_forces(&mut course);
            course.plan = rare.plan.map(|plan| Arc::new(plan.plan()));
            course.burns = rare
                .burns
                .filter(|burns| !burns.is_empty())
                .map(|burns| Arc::new(burns.schedule()));
            precise_velocity = rare.precise_velocity.map(|own| **own);
            course.step = self.step_of(&course, settings);
            if let Some(pivot) = rare
                .pivot
                .filter(|pivot| rare.spin.is_some() && pivot.is_finite())
            {
                course.origin = self
                    .point_of(craft.entity, pivot.0, settings.plane)
                    .unwrap_or(origin);
            }
        }
        Self::make_precise(
            &mut course,
            self.anchor_of(craft.entity, settings.plane),
            precise_velocity,
            settings.plane,
        );
        let checked = course.validate();
        checked.map(|()| course).map_err(|bad| (craft.entity, bad))
    }

    /// The integration step of a craft: the learned step if there is one, or else the step in the settings.
    #[inline(always)]
    pub fn step_of(&self, course: &Course<V>, settings: &Settings) -> EulerStep {
        let learned = self
            .learned
            .as_ref()
            .and_then(|learned| learned.step_of(course));
        learned.unwrap_or(EulerStep::of(settings.integration_step))
    }

    /// The integration step that has been learned for most crafts. If none has been learned, it is the step that follows the
    /// true curve.
    pub fn usual_step(&self) -> EulerStep {
        self.learned
            .as_ref()
            .map_or_else(EulerStep::default, |learned| learned.usual)
    }

    /// The `position` of a body of a `craft`, lifted by the craft's `GroundClearance` if it has one.
    pub fn lifted(&self, craft: Entity, position: V, plane: PredictionPlane) -> V {
        let lift = self.rare.get(craft).ok().and_then(|rare| rare.clearance);
        lift.map_or(position, |lift| {
            V::from_world(position.to_world() + plane.arrange::<V>(lift.0))
        })
    }

    /// Checks the rare components of each entity of a `chain`.
    pub fn validate(&self, chain: &[Entity]) -> Result<(), Fault> {
        chain
            .iter()
            .try_for_each(|&entity| match self.rare.get(entity) {
                Ok(rare) => rare.validate().map_err(|bad| (entity, bad)),
                Err(_) => Ok(()),
            })
    }

    /// The `Precession` of an entity. It is zero if there is none, and always in 2D.
    pub fn precession_of(&self, entity: Entity) -> DVec3 {
        let own = || self.rare.get(entity).ok()?.precession;
        (V::AXES == 3)
            .then(own)
            .flatten()
            .map_or(DVec3::ZERO, |own| own.as_dvec3())
    }

    fn pivot_of(&self, entity: Entity) -> Option<&SpinPivot> {
        self.rare.get(entity).ok()?.pivot
    }

    /// The rotating arms that swing the point at `position` round, from the craft outward. Each arm reaches from one spin's
    /// pivot to the next pivot, or to the point. The `chain` must end at the craft.
    pub fn arms(&self, chain: &[Entity], position: V, plane: PredictionPlane) -> Vec<Arm> {
        let (mut arms, mut tip) = (Vec::new(), position);
        for (depth, &link) in chain.iter().enumerate() {
            let inner = arms.len();
            arms.extend(self.own_arms(link, plane));
            if depth + 1 == chain.len() {
                arms.extend(self.arms_against_ancestors(link, plane));
            }
            if let Some(arm) = arms.get_mut(inner) {
                let pivot = self.pivot_of(link).filter(|_| self.spin_of(link).is_some());
                let pivot = self
                    .point_of(link, pivot.copied().unwrap_or_default().0, plane)
                    .unwrap_or(tip);
                arm.offset = (tip.widen() - pivot.widen()).to_3d();
                tip = pivot;
            }
        }
        arms.reverse();
        arms
    }

    /// The arms of one entity's own spin and precession, innermost first. They have no length until [`arms`](Self::arms) sets
    /// it.
    fn own_arms(&self, entity: Entity, plane: PredictionPlane) -> impl Iterator<Item = Arm> {
        let spin = self
            .spin_of(entity)
            .filter(|&spin| spin != DVec3::ZERO && !self.is_halted(entity));
        let arms = spin.map(|spin| {
            let (precession, skew) = (
                self.precession_of(entity),
                self.ancestry.skew::<V>(entity, plane),
            );
            match self.rare.get(entity).ok().and_then(|rare| rare.sway) {
                Some(sways) => sways
                    .0
                    .each_ref()
                    .map(|sway| Arm::swaying(sway.as_ref()?, skew.clone())),
                None => [
                    Arm::new(spin - precession, skew.clone()),
                    Arm::new(precession, skew),
                ],
            }
        });
        arms.into_iter().flatten().flatten()
    }

    /// The arms that make a craft wobble under a spinning ancestor, innermost first.
    ///
    /// A craft with a parent keeps its orientation in the world, by turning back against the spins of its ancestors. Under a
    /// non-uniform scale the two turns do not cancel, so the arms of both are needed.
    fn arms_against_ancestors(&self, craft: Entity, plane: PredictionPlane) -> Vec<Arm> {
        let skew_of = |entity| self.ancestry.skew::<V>(entity, plane);
        let (mut arms, mut skew) = (
            Vec::new(),
            self.velocities
                .contains(craft)
                .then(|| skew_of(craft))
                .flatten(),
        );
        if skew.is_none() {
            return arms;
        }
        // Each run of ancestors ends at another craft, which likewise turns back against the spins of the next run.
        for run in
            self.ancestry.chain(craft)[1..].split_inclusive(|&link| self.velocities.contains(link))
        {
            let Some(held) = skew else { break };
            let above: Vec<_> = run
                .iter()
                .flat_map(|&link| self.own_arms(link, plane))
                .collect();
            arms.extend(above.iter().rev().map(|arm| arm.undone(held.clone())));
            arms.extend(above);
            skew = skew_of(run[run.len() - 1]);
        }
        arms
    }

    /// Fills in the pair rules that `rules` still lacks, `from` the components of one entity.
    #[inline(always)]
    pub fn inherit(&self, rules: &mut Rules, from: &RareItem<V>) {
        rules.expires_in = rules.expires_in.or(from.expires_in.map(|own| own.0));
        rules.ignores = rules
            .ignores
            .or_else(|| Some(id_of(self.host_of(from.ignores?.0))));
        rules.stops_at_impact |= from.stops_at_impact;
        rules.stops_nothing |= from.stops_nothing;
        rules.reports_impacts |= from.reports_impacts;
        rules.is_one_way |= from.is_one_way;
        rules.is_resting |= from.is_resting;
    }

    /// The craft of an entity, or for scenery the entity itself.
    fn host_of(&self, entity: Entity) -> Entity {
        if self.velocities.contains(entity) {
            return entity;
        }
        let chain = self.ancestry.chain(entity);
        self.craft(&chain).map_or(entity, |craft| craft.entity)
    }
}
