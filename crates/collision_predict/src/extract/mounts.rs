//! The fast path for *mounted* balls: children that keep their place on a craft which is a root and has no rare component.
//!
//! A mount remembers where its ball is in the craft's space. So a tick reads only the craft, however many levels lie between the two.
//! `idle.rs` takes a ball off its mount when the ball or one of those levels changes.

use bevy_ecs::{entity::EntityHashMap, prelude::*};
use bevy_transform::components::Transform;
use collision_predict_core::geometry::Body;

use super::reader::{AnyBodyItem, Reader};
use super::record::InheritableItem;
use super::world_pose::Ascent;
use crate::components::{Dimension, LookAhead, NearMissMargin, PredictionKey, PredictionLayers};
use crate::ids::id_of;

/// One mounted ball, with copies of its own components.
struct Mount<V> {
    entity: Entity,
    craft: Entity,
    /// The ball's pose in the space of its craft.
    pose: Ascent<V>,
    radius: f32,
    layers: Option<PredictionLayers>,
    look_ahead: Option<LookAhead>,
    margin: Option<NearMissMargin>,
}

/// What a craft gives the balls that are mounted on it, on this tick.
#[derive(Clone, Copy)]
struct Carrier<'a, V> {
    entity: Entity,
    transform: &'a Transform,
    origin: V,
    velocity: V,
    given: InheritableItem<'a, 'a>,
    key: Option<&'a PredictionKey>,
}

#[derive(Default)]
pub(super) struct Mounts<V> {
    list: Vec<Mount<V>>,
    /// The index in `list` of each mounted ball.
    indices: EntityHashMap<usize>,
}

impl<V: Dimension> Mounts<V> {
    /// Mounts the `body` that the `reader` has just written, if it can be mounted. Returns how many ancestors lie between it and its craft.
    pub fn add(&mut self, body: &AnyBodyItem<V>, reader: &Reader<V>) -> Option<usize> {
        let (lineage, plane) = (&reader.lineage, reader.settings.plane);
        let (craft, between) = lineage.links.split_last()?;
        let is_plain = body.shape.is_none()
            && lineage.outer.is_none()
            && !lineage.flags.has_rare()
            && !(reader.has_rare && reader.carriers.rare.contains(body.entity));
        let is_on_root = craft.velocity.is_some()
            && body.velocity.is_none()
            && between.iter().all(|link| link.velocity.is_none());
        if !(is_plain && is_on_root) {
            return None;
        }
        let mut pose = Ascent::new(body.transform, plane);
        between
            .iter()
            .filter_map(|link| link.transform)
            .for_each(|parent| pose.lift(parent, plane));
        pose.through_root(craft.transform?, plane)?;
        let radius = V::radius(body.ball?);
        self.indices.insert(body.entity, self.list.len());
        self.list.push(Mount {
            entity: body.entity,
            craft: craft.entity,
            pose,
            radius,
            layers: body.own.layers.copied(),
            look_ahead: body.own.look_ahead.copied(),
            margin: body.own.margin.copied(),
        });
        Some(between.len())
    }

    /// Takes an `entity` off its mount, if it has one.
    pub fn remove(&mut self, entity: Entity) {
        let Some(index) = self.indices.remove(&entity) else {
            return;
        };
        self.list.swap_remove(index);
        match self.list.get(index) {
            Some(moved) => _ = self.indices.insert(moved.entity, index),
            None if self.list.is_empty() => *self = Self::default(),
            None => {}
        }
    }

    /// Writes every mounted ball. One that needs the general reader is taken off its mount, and is added to `fallen`.
    pub fn read(&mut self, reader: &mut Reader<V>, fallen: &mut Vec<Entity>) {
        if self.list.is_empty() {
            return;
        }
        reader.hierarchy.prepare();
        let (before, mut carrier) = (fallen.len(), None::<Carrier<V>>);
        for mount in &self.list {
            if carrier
                .as_ref()
                .is_none_or(|last| last.entity != mount.craft)
            {
                carrier = Carrier::read(mount.craft, reader);
            }
            if carrier
                .as_ref()
                .and_then(|carrier| mount.write(carrier, reader))
                .is_none()
            {
                fallen.push(mount.entity);
            }
        }
        fallen[before..]
            .iter()
            .for_each(|&entity| self.remove(entity));
    }
}

impl<'a, V: Dimension> Carrier<'a, V> {
    /// `None` if the `entity` is no longer a craft that balls can be mounted on.
    #[inline(always)]
    fn read(entity: Entity, reader: &Reader<'a, '_, '_, V>) -> Option<Self> {
        let (link, plane) = (reader.hierarchy.link(entity), reader.settings.plane);
        if link.parent.is_some()
            || link.flags.has_rare()
            || (reader.has_disabled_crafts && reader.carriers.is_halted(entity))
        {
            return None;
        }
        let (transform, given) = (
            link.transform?,
            link.flags
                .has_inheritance()
                .then(|| reader.hierarchy.inheritance(entity))
                .flatten(),
        );
        Some(Self {
            entity,
            transform,
            origin: V::from_world(plane.arrange::<V>(transform.translation)),
            velocity: *link.velocity?,
            given: given
                .as_ref()
                .map_or(InheritableItem::NONE, |given| given.inheritable),
            key: given.and_then(|given| given.key),
        })
    }
}

impl<V: Dimension> Mount<V> {
    /// Writes what the general reader would. `None` if that reader is needed.
    #[inline(always)]
    fn write(&self, carrier: &Carrier<V>, reader: &mut Reader<V>) -> Option<()> {
        let (settings, writer) = (&reader.settings, &mut reader.writer);
        let (position, radius) = self
            .pose
            .through_root(carrier.transform, settings.plane)?
            .ball(self.radius);
        let own = InheritableItem {
            layers: self.layers.as_ref().or(carrier.given.layers),
            look_ahead: self.look_ahead.as_ref().or(carrier.given.look_ahead),
            margin: self.margin.as_ref().or(carrier.given.margin),
        };
        let record = own.in_craft(
            self.entity,
            Body::new(position, carrier.velocity, radius),
            self.craft.index_u32(),
            settings.horizon,
        );
        writer.write_ball(&record).then_some(())?;
        writer.link(id_of(self.craft), record.id, Some(carrier.origin));
        if self.margin.is_none() && own.margin.is_some() {
            writer.set_margin_host(record.id, id_of(self.craft));
        }
        if settings.tracks_steps {
            writer.set_distance_from_pivot(
                record.id,
                (position - carrier.origin).to_world().length(),
            );
        }
        if let Some(key) = carrier.key {
            writer.set_key(record.id, key.0, true);
        }
        Some(())
    }
}
