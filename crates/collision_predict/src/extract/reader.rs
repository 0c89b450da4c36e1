//! The general reader, which can read any body, with everything that the body inherits from its ancestors.

use bevy_ecs::{entity::EntityHashSet, entity_disabling::Disabled, prelude::*, query::QueryData};
use bevy_math::{DVec3, Vec3};
use bevy_transform::components::Transform;
use collision_predict_core::{
    geometry::{Sealed, WideVector},
    motion::{Course, Path, Spin},
    shape::{Placed, Shape},
    world::{Extras, PosedShape, Rules, Settings, Stance, Writer},
};
use smallvec::SmallVec;

use super::carriers::{Carriers, Craft};
use super::hierarchy::{AncestorQueries, Hierarchy, Lineage};
use super::record::{Fault, Inheritable, InheritableItem, fault_of, leave_out};
use super::world_pose::shape_pose;
use crate::components::{Dimension, IsBody, PredictionKey};
use crate::ids::id_of;
use crate::warnings::Warnings;

/// The common components of a body. If it has both a ball and a shape, the ball is ignored.
#[derive(QueryData)]
pub(super) struct AnyBody<V: Dimension> {
    pub entity: Entity,
    pub transform: &'static Transform,
    pub ball: Option<&'static <V as Dimension>::Ball>,
    pub shape: Option<&'static <V as Dimension>::Shape>,
    pub velocity: Option<&'static <V as Dimension>::Velocity>,
    pub own: Inheritable,
    child_of: Option<&'static ChildOf>,
}

/// Every body of one dimension. It includes those that are `Disabled`, since a physics engine may still use them.
pub(super) type EveryBody<'w, 's, V> = Query<'w, 's, AnyBody<V>, (IsBody<V>, Allow<Disabled>)>;

/// Writes bodies to the store during one tick. Siblings tend to be read one after another, so it caches what it worked out for
/// the previous body.
pub(super) struct Reader<'a, 'w, 's, V: Dimension> {
    pub writer: Writer<'a, V>,
    pub settings: Settings,
    pub carriers: &'a Carriers<'w, 's, V>,
    every_body: &'a EveryBody<'w, 's, V>,
    warnings: &'a mut Warnings,
    /// Whether any entity at all has a rare component.
    pub has_rare: bool,
    pub has_disabled_crafts: bool,
    pub hierarchy: Hierarchy<'a, 'w, 's, V>,
    /// The ancestors of the body that is being read.
    pub lineage: Lineage<'a, V>,
    /// The last pivot that was looked up, and its position. A body's pivot is the entity that it may swing about: its craft, or
    /// for scenery its parent.
    pivot: Option<(Entity, V)>,
    /// Scratch space for finding the position of a pivot.
    pivot_lineage: Lineage<'a, V>,
    /// The course of the last craft, and the path of its origin.
    course: Option<(Course<V>, Path<<V as Sealed>::Wide>)>,
    /// Whether the last body that was written may be kept if it is idle, with its craft and the craft's origin unless it is scenery.
    keepable: Option<Option<(Entity, V)>>,
    /// The ancestors of scenery that have already been linked to their own parents in this tick.
    linked: EntityHashSet,
}

impl<'a, 'w, 's, V: Dimension> Reader<'a, 'w, 's, V> {
    pub fn new(
        writer: Writer<'a, V>,
        every_body: &'a EveryBody<'w, 's, V>,
        carriers: &'a Carriers<'w, 's, V>,
        ancestors: &'a AncestorQueries<'w, 's, V>,
        warnings: &'a mut Warnings,
    ) -> Self {
        let settings = writer.bodies().settings;
        Self {
            writer,
            settings,
            carriers,
            every_body,
            warnings,
            has_rare: !carriers.rare.is_empty(),
            has_disabled_crafts: carriers.has_disabled_crafts(),
            hierarchy: Hierarchy::new(ancestors, carriers, settings.plane),
            lineage: Lineage::default(),
            pivot: None,
            pivot_lineage: Lineage::default(),
            course: None,
            keepable: None,
            linked: EntityHashSet::default(),
        }
    }

    /// Reads an `entity`, if it is a body in this dimension.
    #[inline(never)]
    pub fn read_entity(&mut self, entity: Entity) {
        if let Ok(body) = self.every_body.get(entity) {
            self.read(&body);
        }
    }

    /// Writes a `body` and returns `true`, or warns of why it is left out.
    #[inline(always)]
    pub fn read(&mut self, body: &AnyBodyItem<'a, '_, V>) -> bool {
        self.try_read(body)
            .map_err(|fault| leave_out(self.warnings, fault))
            .is_ok()
    }

    /// Lets the `entity` that has just been written stay in the store with its links, if it is idle. Returns whether it does.
    #[inline]
    pub fn keep(&mut self, entity: Entity) -> bool {
        let Some(craft) = self.keepable.filter(|_| self.writer.keep(id_of(entity))) else {
            return false;
        };
        match craft {
            Some((owner, _)) if owner == entity => {}
            Some((owner, origin)) => {
                self.writer
                    .keep_link(id_of(owner), id_of(entity), Some(origin))
            }
            None => {
                let mut member = entity;
                for owner in self.lineage.links.iter().map(|link| link.entity) {
                    self.writer.keep_link(
                        id_of(owner),
                        id_of(core::mem::replace(&mut member, owner)),
                        None,
                    );
                }
            }
        }
        true
    }

    /// The ancestors of the body that has just been written, nearest first.
    pub fn ancestors(&self) -> impl Iterator<Item = Entity> {
        self.lineage.links.iter().map(|link| link.entity)
    }

    /// Places a body in the world, finds its craft, fills in what it inherits, and writes its record.
    #[inline(never)]
    fn try_read(&mut self, body: &AnyBodyItem<'a, '_, V>) -> Result<(), Fault> {
        let (entity, parent) = (body.entity, body.child_of.map(ChildOf::parent));
        let pose = self
            .hierarchy
            .place(body.transform, parent, &mut self.lineage);
        let mut pose = pose.ok_or_else(|| (entity, ("ChildOf", "a loop of ancestors".into())))?;

        // The chain is the body and then its ancestors. Only rare components need it.
        let mut chain = SmallVec::<[Entity; 8]>::new();
        if self.lineage.flags.has_rare() || (self.has_rare && self.carriers.rare.contains(entity)) {
            chain.push(entity);
            chain.extend(self.lineage.links.iter().map(|link| link.entity));
        }
        let plane = self.settings.plane;
        let anchor = chain
            .first()
            .and_then(|&own| self.carriers.anchor_of(own, plane));
        let from_anchor = |entity| {
            self.carriers
                .point_of(entity, Vec3::ZERO, plane)
                .unwrap_or_default()
        };
        let in_world = |point: V| {
            V::Wide::from_3d(plane.arrange_wide::<V>(anchor.unwrap_or_default())) + point.widen()
        };
        if anchor.is_some() {
            pose.position = from_anchor(entity);
        }
        let craft = self
            .flying_craft(body)
            .or_else(|| self.carriers.craft(&chain));
        let pivot = craft.map_or(parent.unwrap_or(entity), |craft| craft.entity);
        let origin = match pivot == entity || (craft.is_none() && !self.settings.tracks_steps) {
            true => pose.position,
            false if anchor.is_some() => from_anchor(pivot),
            false => self.origin_of(pivot),
        };

        let own_radius = body
            .ball
            .filter(|_| body.shape.is_none())
            .map_or(0.0, V::radius);
        let (mut position, mut radius, mut shape) = (pose.position, pose.scaled(own_radius), None);
        if let Some(own) = body.shape.map(V::shape) {
            let is_plain_craft = parent.is_none() && chain.is_empty() && craft.is_some();
            let posed = shape.insert(self.pose_shape(own, body, pose.scale, is_plain_craft)?);
            if anchor.is_some() {
                posed.pose.translation = pose.position.to_world().as_dvec3();
            }
            (position, radius) = Placed::ball(own, &posed.pose, pose.scale.into());
        }

        let (mut own, mut key) = (body.own, None);
        if self.lineage.flags.has_inheritance() {
            key = self.inherit(body, craft, &mut own);
        }
        match craft {
            None => self.link_scenery(entity, parent),
            Some(_) if pivot != entity => self.writer.link(
                id_of(pivot),
                id_of(entity),
                Some(anchor.map_or(origin, |_| V::narrow(in_world(origin)))),
            ),
            Some(_) => {}
        }

        // The ancestors above the craft do not move the body.
        chain.truncate(craft.map_or(usize::MAX, |craft| craft.depth + 1));
        let mut extras = None;
        if !chain.is_empty()
            && let Some((found, turn)) =
                self.extras(&chain, craft, ([origin, position], anchor), shape.is_some())?
        {
            radius *= turn.stretch() as f32;
            extras = Some(found.with_turn(turn));
            let lifted = craft.map_or(position, |craft| {
                self.carriers
                    .lifted(craft.entity, position, self.settings.plane)
            });
            if let Some(shape) = &mut shape {
                shape.pose.translation +=
                    lifted.to_world().as_dvec3() - position.to_world().as_dvec3();
            }
            self.writer.set_lift(id_of(entity), lifted - position);
            position = lifted;
        }

        let arm = position - origin;
        if let Some(extras) = extras.as_mut().filter(|extras| extras.is_precise()) {
            let local = position;
            position = V::narrow(in_world(local));
            extras.set_centre(in_world(local));
            if let Some(shape) = &mut shape {
                shape.pose.translation += (position.widen() - local.widen()).to_3d();
            }
        }
        let velocity = |craft: Craft<V>| {
            extras
                .as_ref()
                .map_or(craft.velocity.unwrap_or_default(), Extras::velocity)
        };
        let record = own.record(
            entity,
            (position, radius),
            craft.map(|craft| (pivot, velocity(craft))),
            self.settings.horizon,
        );
        let is_valid = match (&extras, &shape) {
            (None, None) => self.writer.write_ball(&record),
            _ => self.writer.write(&record, extras, shape.as_ref()),
        };
        if !is_valid {
            return Err(fault_of(&record, own_radius));
        }
        if self.settings.tracks_steps {
            // The store still has the crafts of the last tick.
            let last_craft = || self.writer.bodies().crafts.craft_of(record.id);
            match craft.is_some() && pivot != entity && last_craft() != id_of(pivot) {
                true => self.writer.set_joined(record.id),
                false => self
                    .writer
                    .set_distance_from_pivot(record.id, arm.to_world().length()),
            }
        }
        if let Some(key) = key {
            self.writer.set_key(record.id, key.0, true);
        }
        // The store forgets keys on each tick, and a lineage does not list every far ancestor.
        self.keepable =
            (key.is_none() && self.lineage.outer.is_none()).then(|| craft.map(|_| (pivot, origin)));
        Ok(())
    }

    /// Works out the world pose of the `shape` of the body that is being read.
    ///
    /// A plain craft has no parent and no rare component. If its shape is centred on its origin, the shape gets a `Stance`,
    /// which lets the fast path in `shapes.rs` reuse the pose until the shape, the rotation or the scale changes.
    fn pose_shape(
        &self,
        shape: &'a Shape,
        body: &AnyBodyItem<'a, '_, V>,
        scale: f32,
        is_plain_craft: bool,
    ) -> Result<PosedShape<'a>, Fault> {
        let transforms = [body.transform]
            .into_iter()
            .chain(self.lineage.transforms());
        let pose = shape_pose::<V>(transforms, self.lineage.outer.as_ref(), self.settings.plane);
        if let Some(fault) = shape.fault() {
            return Err((body.entity, ("shape", fault)));
        } else if !pose.matrix3.is_finite() {
            return Err((body.entity, ("rotation or scale", "NaN or infinite".into())));
        }
        let stance = match is_plain_craft && shape.is_centred() {
            true => Stance::new(shape, body.transform.rotation, body.transform.scale),
            false => Stance::default(),
        };
        Ok(PosedShape {
            shape,
            pose,
            scale,
            stance,
        })
    }

    /// A body's curved path and pair rules, and how its shape turns. `None` if no entity of its `chain` has a rare component
    /// and no spin moves the body. `origin` is the position of the craft, and `position` is that of the body. Both count from any `anchor`.
    fn extras(
        &mut self,
        chain: &[Entity],
        craft: Option<Craft<V>>,
        ([origin, position], anchor): ([V; 2], Option<DVec3>),
        has_shape: bool,
    ) -> Result<Option<(Extras<V>, Spin)>, Fault> {
        let carriers = self.carriers;
        let arms = carriers.arms(chain, position, self.settings.plane);
        let (mut rules, mut has_rare) = (Rules::default(), false);
        for (depth, &link) in chain.iter().enumerate() {
            if let Ok(rare) = carriers.rare.get(link) {
                rare.validate().map_err(|bad| (link, bad))?;
                has_rare = true;
                // A craft's bodies inherit only from the craft's entity. Scenery inherits from every ancestor.
                if depth == 0 || craft.is_none_or(|craft| craft.depth == depth) {
                    carriers.inherit(&mut rules, &rare);
                }
            }
        }
        if !has_rare && arms.is_empty() && anchor.is_none() {
            return Ok(None);
        }
        let Some(craft) = craft else {
            let mut still = Course::straight(id_of(chain[0]), position, V::default());
            Carriers::make_precise(&mut still, anchor, None, self.settings.plane);
            let path = anchor.map(|_| still.path(0.0));
            return Ok(Some((Extras::on_path(still, path, rules), Spin::default())));
        };
        let (course, path) = match &mut self.course {
            Some(last) if last.0.craft == id_of(craft.entity) => last,
            last => {
                let course = carriers.course(craft, origin, &self.settings)?;
                let path = course.path(0.0);
                last.insert((course, path))
            }
        };
        let is_straight = course.is_straight(self.writer.bodies().gravity.has_attractors());
        let extras = Extras::new(course.clone(), Spin::new(&arms), rules, is_straight, |_| {
            path.clone()
        });
        Ok(Some((
            extras,
            if has_shape {
                Spin::turning(&arms)
            } else {
                Spin::default()
            },
        )))
    }

    /// Fills in the components that a body lacks in `own` from its ancestors, and returns the nearest key that it can inherit.
    fn inherit(
        &mut self,
        body: &AnyBodyItem<V>,
        craft: Option<Craft<V>>,
        own: &mut InheritableItem<'a, '_>,
    ) -> Option<PredictionKey> {
        // A craft's bodies inherit only from the craft's entity. Scenery inherits from every ancestor, nearest first.
        let depths = craft.map_or(0..self.lineage.links.len(), |craft| {
            craft.depth.saturating_sub(1)..craft.depth
        });
        let mut key = None;
        for giver in depths
            .map(|depth| self.lineage.links[depth].entity)
            .collect::<SmallVec<[_; 8]>>()
        {
            let Some(given) = self.hierarchy.inheritance(giver) else {
                continue;
            };
            key = key.or(given.key.copied());
            own.look_ahead = own.look_ahead.or(given.inheritable.look_ahead);
            if own.margin.is_none() && given.inheritable.margin.is_some() {
                own.margin = given.inheritable.margin;
                self.writer
                    .set_margin_host(id_of(body.entity), id_of(giver));
            }
            if craft.is_some() {
                own.layers = own.layers.or(given.inheritable.layers);
            } else if given.has_wrong_velocity {
                self.report_wrong_velocity(body.entity, body.shape.is_some());
            } else if given.inheritable.layers.is_some()
                && own.layers.is_none()
                && !self.every_body.contains(giver)
            {
                let fault = "has PredictionLayers, which the scenery under it does not take. Put them on each body";
                self.warnings.report(giver, "layers", fault);
            }
        }
        key
    }

    /// The nearest entity that has a velocity, among the body that is being read and its ancestors.
    #[inline(always)]
    fn flying_craft(&self, body: &AnyBodyItem<V>) -> Option<Craft<V>> {
        if let Some(velocity) = body.velocity {
            return Some(Craft {
                entity: body.entity,
                depth: 0,
                velocity: Some(**velocity),
            });
        }
        let (link, depth) = self
            .lineage
            .links
            .iter()
            .zip(1..)
            .find(|(link, _)| link.velocity.is_some())?;
        let is_halted = self.has_disabled_crafts && self.carriers.is_halted(link.entity);
        Some(Craft {
            entity: link.entity,
            depth,
            velocity: if is_halted {
                Some(V::default())
            } else {
                link.velocity.copied()
            },
        })
    }

    /// The world position of an ancestor.
    #[inline(always)]
    fn origin_of(&mut self, pivot: Entity) -> V {
        if let Some((_, origin)) = self.pivot.filter(|&(last, _)| last == pivot) {
            return origin;
        }
        let pose = self
            .hierarchy
            .place(&Transform::IDENTITY, Some(pivot), &mut self.pivot_lineage);
        let origin = pose.map_or_else(V::default, |pose| pose.position);
        self.pivot.insert((pivot, origin)).1
    }

    /// Records that the parent of scenery stands for it, and likewise for each further ancestor that has not been linked yet.
    fn link_scenery(&mut self, mut member: Entity, mut parent: Option<Entity>) {
        while let Some(owner) = parent {
            self.writer.link(id_of(owner), id_of(member), None);
            member = owner;
            parent = self
                .hierarchy
                .link(owner)
                .parent
                .filter(|_| self.linked.insert(owner));
        }
    }

    /// Warns of a body whose only velocity, its own or an ancestor's, is of the other dimension.
    #[cold]
    pub fn report_wrong_velocity(&mut self, entity: Entity, has_shape: bool) {
        let [ball, right, wrong] = V::NAMES;
        let shape = if has_shape { "shape" } else { ball };
        let fault = format_args!("counts as scenery: its {shape} needs a {right}, not a {wrong}");
        self.warnings.report(entity, "wrong velocity", fault);
    }
}
