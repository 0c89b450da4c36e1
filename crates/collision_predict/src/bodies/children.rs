//! Reads the bodies that have a parent, each with what its ancestors hand down. A shape with a rare component takes
//! this way too, since its own spin moves its centre as an ancestor's would.

use bevy_ecs::{
    entity::EntityHashSet, entity_disabling::Disabled, prelude::*, system::SystemParam,
};
use bevy_transform::components::Transform;
use smallvec::SmallVec;

use super::carried::{Carried, SharedCourse};
use super::carriers::{Carriers, Craft, WithRare};
use super::dimension::Dimension;
use super::engine_rules::EngineRules;
use super::hierarchy::{AncestorQueries, Hierarchy, Lineage};
use super::order::OrderKey;
use super::reader::{Inheritable, InheritableItem, Reader, leave_out};
use super::roots::{Components, IsRound};
use super::world_pose::shape_pose;
use crate::components::PredictionKey;
use crate::disabled::EvenDisabled;
use crate::motion::Spin;
use crate::settings::CheckedSettings;
use crate::shapes::Shape;

/// What an ancestor can hand down.
type Ancestor<V> = (
    Has<<V as Dimension>::WrongVelocity>,
    Has<<V as Dimension>::Ball>,
    Has<<V as Dimension>::Shape>,
    Option<&'static PredictionKey>,
    Inheritable,
);

type ShapeComponents<V> = (
    Entity,
    &'static Transform,
    &'static <V as Dimension>::Shape,
    Option<&'static <V as Dimension>::Velocity>,
    Inheritable,
    Option<&'static ChildOf>,
);

type DisabledComponents<V> = (
    (
        Entity,
        &'static EngineRules,
        &'static Transform,
        Option<&'static ChildOf>,
    ),
    AnyOf<(
        &'static <V as Dimension>::Ball,
        &'static <V as Dimension>::Shape,
    )>,
    Option<&'static <V as Dimension>::Velocity>,
    Inheritable,
);

#[derive(SystemParam)]
pub(super) struct ChildBodies<'w, 's, V: Dimension> {
    bodies: Query<'w, 's, (Components<V>, &'static ChildOf), IsRound<V>>,
    shapes: Query<'w, 's, ShapeComponents<V>, Or<(With<ChildOf>, WithRare<V>)>>,
    /// The colliders that an engine goes on using while they are disabled are among these.
    disabled: Query<'w, 's, DisabledComponents<V>, With<Disabled>>,
    /// A disabled ancestor still carries its children.
    ancestors: EvenDisabled<'w, 's, Ancestor<V>>,
    ancestor_queries: AncestorQueries<'w, 's, V>,
}

impl<V: Dimension> ChildBodies<'_, '_, V> {
    pub fn count(&self) -> usize {
        self.bodies.count() + self.shapes.count() + self.disabled.count()
    }

    pub fn gather(
        &self,
        carriers: &Carriers<V>,
        reader: &mut Reader<V>,
        settings: &CheckedSettings,
    ) {
        if self.count() == 0 {
            return;
        }
        let mut pass = Pass {
            children: self,
            carriers,
            settings,
            has_rare: !carriers.rare.is_empty(),
            hierarchy: Hierarchy::new(&self.ancestor_queries, settings.plane),
            lineage: Lineage::default(),
            pivot: None,
            pivot_lineage: Lineage::default(),
            course: None,
            linked: EntityHashSet::default(),
        };
        self.bodies
            .iter()
            .for_each(|((entity, transform, ball, velocity, own), child_of)| {
                let body = Child {
                    entity,
                    transform,
                    velocity: velocity.map(|it| **it),
                    parent: Some(child_of.parent()),
                };
                pass.add(body, (V::radius(ball), None), own, reader);
            });
        for (entity, transform, shape, velocity, own, child_of) in &self.shapes {
            let body = Child {
                entity,
                transform,
                velocity: velocity.map(|it| **it),
                parent: child_of.map(ChildOf::parent),
            };
            pass.add(body, (0.0, Some(V::shape(shape))), own, reader);
        }
        for ((entity, rules, transform, child_of), (ball, shape), velocity, own) in &self.disabled {
            let body = Child {
                entity,
                transform,
                velocity: velocity.map(|it| **it),
                parent: child_of.map(ChildOf::parent),
            };
            if rules.outlasts_disabling {
                pass.add(
                    body,
                    (ball.map_or(0.0, V::radius), shape.map(V::shape)),
                    own,
                    reader,
                );
            }
        }
    }

    /// Fills in what a body lacks, and returns the nearest key.
    fn inherit<'a>(
        &'a self,
        entity: Entity,
        own: &mut InheritableItem<'a, '_>,
        givers: impl Iterator<Item = Entity>,
        has_craft: bool,
        reader: &mut Reader<V>,
    ) -> Option<&'a PredictionKey> {
        let mut inherited_key = None;
        for giver in givers {
            let Ok((has_wrong_velocity, has_ball, has_shape, key, given)) =
                self.ancestors.get(giver)
            else {
                continue;
            };
            inherited_key = inherited_key.or(key);
            own.look_ahead = own.look_ahead.or(given.look_ahead);
            if own.margin.is_none() && given.margin.is_some() {
                own.margin = given.margin;
                reader.bodies.margin_hosts.insert(entity, giver);
            }
            if has_craft {
                own.layers = own.layers.or(given.layers);
            } else if has_wrong_velocity {
                reader.report_wrong_velocity(entity);
            } else if given.layers.is_some() && own.layers.is_none() && !has_ball && !has_shape {
                let fault = "has PredictionLayers, which the scenery under it does not take. \
                             Put them on each body";
                reader.warnings.report(giver, "layers", fault);
            }
        }
        inherited_key
    }
}

/// What is read of a body, whether it is a ball or a shape.
struct Child<'a, V> {
    entity: Entity,
    transform: &'a Transform,
    velocity: Option<V>,
    parent: Option<Entity>,
}

/// One tick's reading. Siblings come one after another, and share what was worked out for the one before.
struct Pass<'a, 'w, 's, V: Dimension> {
    children: &'a ChildBodies<'w, 's, V>,
    carriers: &'a Carriers<'a, 'a, V>,
    settings: &'a CheckedSettings,
    has_rare: bool,
    hierarchy: Hierarchy<'a, 'w, 's, V>,
    /// The ancestors of the body in hand.
    lineage: Lineage<'a, V>,
    /// An entity that bodies may swing about, and where it is.
    pivot: Option<(Entity, V)>,
    pivot_lineage: Lineage<'a, V>,
    course: SharedCourse<V>,
    /// The ancestors of scenery that are linked to their own.
    linked: EntityHashSet,
}

impl<'a, V: Dimension> Pass<'a, '_, '_, V> {
    #[inline(always)]
    fn add(
        &mut self,
        Child {
            entity,
            transform,
            velocity,
            parent,
        }: Child<'a, V>,
        (radius, shape): (f32, Option<&Shape>),
        mut own: InheritableItem<'a, '_>,
        reader: &mut Reader<V>,
    ) {
        let (carriers, settings, plane) = (self.carriers, self.settings, self.settings.plane);
        let Some(pose) = self.hierarchy.place(transform, parent, &mut self.lineage) else {
            return leave_out(
                reader.warnings,
                (entity, ("ChildOf", "a loop of ancestors".into())),
            );
        };
        let traits = self.lineage.traits;
        let has_rare = traits.has_rare() || (self.has_rare && carriers.rare.contains(entity));
        // The body and its ancestors. Only what is rare needs them.
        let mut chain = SmallVec::<[Entity; 8]>::new();
        if has_rare {
            chain.push(entity);
            chain.extend(self.lineage.links.iter().map(|link| link.entity));
        }
        let craft = self
            .flying_craft(entity, velocity)
            .or_else(|| has_rare.then(|| carriers.craft(&chain))?);
        let pivot = craft.map_or(parent.unwrap_or(entity), |craft| craft.entity);
        let origin = match pivot == entity || (craft.is_none() && !settings.has_margins) {
            true => pose.position,
            false => self.origin_of(pivot),
        };

        let mut shape = shape.map(|shape| {
            let transforms = [transform].into_iter().chain(self.lineage.transforms());
            (
                shape,
                shape_pose::<V>(transforms, self.lineage.outer.as_ref(), plane),
                pose.scale,
            )
        });
        let ball = match &shape {
            Some((shape, pose, scale)) => reader.ball_of(entity, shape, pose, *scale),
            None => Some((pose, radius)),
        };
        let Some((mut pose, radius)) = ball else {
            return;
        };

        // A craft's bodies inherit from it alone, and scenery from every ancestor, nearest first.
        let givers = craft.map_or(0..self.lineage.links.len(), |craft| {
            craft.depth.saturating_sub(1)..craft.depth
        });
        let mut key = None;
        if traits.has_bequest() {
            let givers = self.lineage.links[givers.clone()]
                .iter()
                .map(|link| link.entity);
            key = self
                .children
                .inherit(entity, &mut own, givers, craft.is_some(), reader);
        }
        match craft {
            None => self.link_scenery(entity, parent, reader),
            Some(_) if pivot != entity => reader.bodies.link(pivot, entity, Some(origin)),
            Some(_) => {}
        }

        let carried = &chain[..craft
            .map_or(usize::MAX, |craft| craft.depth + 1)
            .min(chain.len())];
        let arms = carriers.arms(carried, pose.position, plane);
        let turn = shape
            .as_ref()
            .map_or_else(Spin::default, |_| Spin::turning(&arms));
        let radius = radius * turn.stretch() as f32;
        if !arms.is_empty() || carried.iter().any(|&link| carriers.rare.contains(link)) {
            let givers = &chain[givers.start + 1..givers.end + 1];
            let body = Carried {
                arms: &arms,
                chain: carried,
                givers,
                craft,
                origin,
                position: pose.position,
            };
            if let Some(rare) = craft.and_then(|craft| carriers.rare.get(craft.entity).ok()) {
                pose.position = rare.lifted(pose.position, plane);
                let lift =
                    pose.position.to_world().as_dvec3() - body.position.to_world().as_dvec3();
                shape
                    .iter_mut()
                    .for_each(|(_, pose, _)| pose.translation += lift);
            }
            let has_attractors = reader.bodies.gravity.has_attractors();
            match body.extras(carriers, settings, has_attractors, &mut self.course) {
                Ok(extras) => {
                    reader.add_with_extras(entity, pose, radius, craft.map(|_| pivot), own, extras)
                }
                Err(fault) => leave_out(reader.warnings, fault),
            }
        } else {
            let craft = craft.map(|craft| (pivot, craft.velocity.unwrap_or_default()));
            reader.add(entity, pose, radius, craft, own);
        }
        if let Some((shape, pose, scale)) = &shape {
            (reader.bodies).set_shape(entity, (shape, pose, *scale), turn);
        }
        if settings.has_margins {
            (reader.bodies).set_arm(entity, (pose.position - origin).to_world().length());
        }
        if let Some(key) = key {
            (reader.bodies).set_key(entity, |ball| OrderKey::inherited(key, ball));
        }
    }

    /// The nearest that has a velocity, among a body with this `velocity` and its lineage.
    #[inline(always)]
    fn flying_craft(&self, entity: Entity, velocity: Option<V>) -> Option<Craft<V>> {
        if velocity.is_some() {
            return Some(Craft {
                entity,
                depth: 0,
                velocity,
            });
        }
        let (link, depth) = self
            .lineage
            .links
            .iter()
            .zip(1..)
            .find(|(link, _)| link.velocity.is_some())?;
        Some(Craft {
            entity: link.entity,
            depth,
            velocity: link.velocity.copied(),
        })
    }

    /// Where an ancestor is.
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

    /// Links scenery to its parent, and so on up as far as is new.
    fn link_scenery(
        &mut self,
        mut member: Entity,
        mut parent: Option<Entity>,
        reader: &mut Reader<V>,
    ) {
        while let Some(owner) = parent {
            reader.bodies.link(owner, member, None);
            member = owner;
            parent = self
                .hierarchy
                .link(owner)
                .parent
                .filter(|_| self.linked.insert(owner));
        }
    }
}
