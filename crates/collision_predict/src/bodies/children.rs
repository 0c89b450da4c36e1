//! Reads the bodies that have a parent, each with what its ancestors hand down. A shape with a rare component takes
//! this way too, since its own spin moves its centre as an ancestor's would.

use bevy_ecs::{entity::EntityHashSet, prelude::*, system::SystemParam};
use bevy_transform::components::Transform;

use super::carriers::{Carriers, Craft, Fault, WithRare};
use super::dimension::Dimension;
use super::extras::{Extras, Rules};
use super::order::OrderKey;
use super::reader::{Inheritable, InheritableItem, Reader, leave_out};
use super::roots::{Components, IsRound};
use super::world_pose::shape_pose;
use crate::components::PredictionKey;
use crate::disabled::EvenDisabled;
use crate::motion::{Arm, Course, Path, Spin};
use crate::settings::CheckedSettings;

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
    Inheritable,
    Option<&'static ChildOf>,
);

/// A spin of the other dimension. Beside a velocity, it gets another warning.
type WrongSpin<V> = (
    With<<V as Dimension>::WrongSpin>,
    Without<<V as Dimension>::Spin>,
    Without<<V as Dimension>::Velocity>,
    Without<<V as Dimension>::WrongVelocity>,
);

#[derive(SystemParam)]
pub(super) struct ChildBodies<'w, 's, V: Dimension> {
    bodies: Query<'w, 's, (Components<V>, &'static ChildOf), IsRound<V>>,
    shapes: Query<'w, 's, ShapeComponents<V>, Or<(With<ChildOf>, WithRare<V>)>>,
    /// A disabled ancestor still carries its children.
    ancestors: EvenDisabled<'w, 's, Ancestor<V>>,
    wrong_spins: Query<'w, 's, (), WrongSpin<V>>,
}

/// What was worked out for the body before. Siblings come one after another, and share it.
#[derive(Default)]
struct Shared<V: Dimension> {
    pivot: Option<(Entity, V)>,
    course: Option<(Course<V>, Path<V::Wide>)>,
}

impl<V: Dimension> ChildBodies<'_, '_, V> {
    pub fn count(&self) -> usize {
        self.bodies.count() + self.shapes.count()
    }

    pub fn gather(
        &self,
        carriers: &Carriers<V>,
        reader: &mut Reader<V>,
        settings: &CheckedSettings,
    ) {
        let (plane, has_rare) = (settings.plane, !carriers.rare.is_empty());
        let has_wrong_spins = !self.wrong_spins.is_empty();
        let (mut chain, mut linked, mut shared) =
            (Vec::new(), EntityHashSet::default(), Shared::<V>::default());
        let balls = self
            .bodies
            .iter()
            .map(|((entity, transform, ball, _, own), child_of)| {
                (
                    entity,
                    transform,
                    V::radius(ball),
                    None,
                    own,
                    Some(child_of),
                )
            });
        let shapes = self
            .shapes
            .iter()
            .map(|(entity, transform, shape, own, child_of)| {
                (entity, transform, 0.0, Some(V::shape(shape)), own, child_of)
            });
        for (entity, transform, radius, shape, mut own, child_of) in balls.chain(shapes) {
            chain.clear();
            chain.push(entity);
            let parent = child_of.map(ChildOf::parent);
            let Some(pose) = carriers
                .ancestry
                .place(transform, parent, plane, |link| chain.push(link))
            else {
                leave_out(
                    reader.warnings,
                    (entity, ("ChildOf", "a loop of ancestors".into())),
                );
                continue;
            };
            let craft = carriers.craft(&chain);
            let pivot = craft.map_or(parent.unwrap_or(entity), |craft| craft.entity);
            let origin = match shared.pivot {
                _ if pivot == entity => pose.position,
                Some((last, origin)) if last == pivot => origin,
                _ => carriers
                    .ancestry
                    .origin(pivot, plane)
                    .unwrap_or(pose.position),
            };
            shared.pivot = Some((pivot, origin));
            let mut shape = shape.map(|shape| {
                (
                    shape,
                    shape_pose::<V>(carriers.ancestry.transforms(&chain), plane),
                    pose.scale,
                )
            });
            let ball = match &shape {
                Some((shape, pose, scale)) => reader.ball_of(entity, shape, pose, *scale),
                None => Some((pose, radius)),
            };
            let Some((mut pose, radius)) = ball else {
                continue;
            };

            // A craft's bodies inherit from it alone, and scenery from every ancestor, nearest first.
            let givers = match craft {
                Some(Craft { depth, .. }) => &chain[depth.max(1)..depth + 1],
                None => &chain[1..],
            };
            let key = self.inherit(entity, &mut own, givers, craft.is_some(), reader);
            if craft.is_none() {
                // Siblings share the rest of their chain, which is linked only once.
                let links = chain.array_windows();
                for &[member, owner] in links.take_while(|[member, _]| linked.insert(*member)) {
                    reader.bodies.crafts.link(owner, member, None);
                }
            } else if pivot != entity {
                reader
                    .bodies
                    .crafts
                    .link(pivot, entity, Some(origin.to_world()));
            }

            let carried = &chain[..craft.map_or(chain.len(), |craft| craft.depth + 1)];
            let pivots = if shape.is_some() {
                carried
            } else {
                carriers.pivots_of_point(carried)
            };
            let mut arms = Vec::new();
            if has_wrong_spins
                && let Some(&link) = pivots.iter().find(|&&link| self.wrong_spins.contains(link))
            {
                let fault = format_args!(
                    "has a spin that does not carry the bodies under it: they need a Spin{}d",
                    V::AXES
                );
                reader.warnings.report(link, "wrong spin", fault);
            }
            if has_rare && carried.iter().any(|&link| carriers.rare.contains(link)) {
                arms = carriers.arms(pivots, pose.position, plane, |spin, offset| (spin, offset));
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
                match body.extras(carriers, settings, has_attractors, &mut shared) {
                    Ok(extras) => reader.add_with_extras(
                        entity,
                        pose,
                        radius,
                        craft.map(|_| pivot),
                        own,
                        extras,
                    ),
                    Err(fault) => leave_out(reader.warnings, fault),
                }
            } else {
                let craft = craft.map(|craft| (pivot, craft.velocity.unwrap_or_default()));
                reader.add(entity, pose, radius, craft, own);
            }
            if let Some((shape, pose, scale)) = &shape {
                reader
                    .bodies
                    .set_shape(entity, (shape, pose, *scale), Spin::turning(&arms));
            }
            if settings.has_margins {
                reader
                    .bodies
                    .set_arm(entity, (pose.position - origin).to_world().length());
            }
            if let Some(key) = key {
                reader
                    .bodies
                    .set_key(entity, |ball| OrderKey::inherited(key, ball));
            }
        }
    }

    /// Fills in what a body lacks, and returns the nearest key.
    fn inherit<'a>(
        &'a self,
        entity: Entity,
        own: &mut InheritableItem<'a, '_>,
        givers: &[Entity],
        has_craft: bool,
        reader: &mut Reader<V>,
    ) -> Option<&'a PredictionKey> {
        let mut inherited_key = None;
        for &giver in givers {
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

/// A body that has a rare component, or is under one.
struct Carried<'a, V> {
    /// Up to its craft, if it has one.
    chain: &'a [Entity],
    givers: &'a [Entity],
    arms: &'a [Arm],
    craft: Option<Craft<V>>,
    origin: V,
    position: V,
}

impl<V: Dimension> Carried<'_, V> {
    fn extras(
        &self,
        carriers: &Carriers<V>,
        settings: &CheckedSettings,
        has_attractors: bool,
        shared: &mut Shared<V>,
    ) -> Result<Extras<V>, Fault> {
        carriers.validate(self.chain)?;
        let mut rules = Rules::default();
        for &giver in self.chain[..1].iter().chain(self.givers) {
            (carriers.rare.get(giver).iter()).for_each(|rare| carriers.inherit(&mut rules, rare));
        }
        let Some(craft) = self.craft else {
            let still = Course::straight(self.chain[0], self.position, V::default());
            return Ok(Extras::on_path(still, None, rules));
        };
        let (course, drive) = match &mut shared.course {
            Some(last) if last.0.craft == craft.entity => last,
            last => {
                let course = carriers.course(craft, self.origin, settings)?;
                let drive = course.path(0.0, settings.integration_step);
                last.insert((course, drive))
            }
        };
        let is_straight = course.is_straight(has_attractors);
        Ok(Extras::new(
            course.clone(),
            Spin::new(self.arms),
            rules,
            is_straight,
            |_| drive.clone(),
        ))
    }
}
