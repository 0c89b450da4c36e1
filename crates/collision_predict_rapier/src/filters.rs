//! The pairs that rapier rules out by its joints and by its kinds of body.

use bevy::{ecs::entity::EntityHashMap, prelude::*};
use collision_predict::bridging::EngineRules;

use super::bevy_rapier::{
    prelude::{RapierContextJoints, RapierRigidBodySet},
    rapier::{
        dynamics::{RigidBodyHandle, RigidBodyType},
        geometry::Collider,
    },
};

const KINDS: [RigidBodyType; 4] = [
    RigidBodyType::Dynamic,
    RigidBodyType::Fixed,
    RigidBodyType::KinematicPositionBased,
    RigidBodyType::KinematicVelocityBased,
];

/// The ruled-out pairs of one of rapier's worlds.
pub(super) struct Filters<'a> {
    bodies: &'a RapierRigidBodySet,
    /// For each body, the bodies that its joints keep it from colliding with.
    joined: EntityHashMap<Vec<Entity>>,
}

impl<'a> Filters<'a> {
    pub fn new(bodies: &'a RapierRigidBodySet, joints: &RapierContextJoints) -> Self {
        let mut filters = Self {
            bodies,
            joined: EntityHashMap::default(),
        };
        let impulse = joints.impulse_joints.iter().map(|(_, joint)| joint);
        for joint in impulse.filter(|joint| !joint.data.contacts_enabled) {
            filters.join(joint.body1(), joint.body2());
        }
        for (_, _, multibody, link) in joints.multibody_joints.iter() {
            let is_parent = |index: usize| {
                Some(index) == link.parent_id() && !link.joint().data.contacts_enabled
            };
            let others = multibody
                .links()
                .enumerate()
                .filter(|&(index, _)| is_parent(index) || !multibody.self_contacts_enabled());
            others.for_each(|(_, other)| {
                filters.join(link.rigid_body_handle(), other.rigid_body_handle())
            });
        }
        filters
    }

    /// The entity of a rigid body.
    pub fn entity_of(&self, body: RigidBodyHandle) -> Option<Entity> {
        Entity::try_from_bits(self.bodies.bodies.get(body)?.user_data as u64)
    }

    fn join(&mut self, one: RigidBodyHandle, other: RigidBodyHandle) {
        if let Some((one, other)) = self.entity_of(one).zip(self.entity_of(other)) {
            self.joined.entry(one).or_default().push(other);
            self.joined.entry(other).or_default().push(one);
        }
    }

    /// The kind of rigid body that a `collider` has.
    pub fn kind_of(&self, collider: &Collider) -> RigidBodyType {
        let body = collider
            .parent()
            .and_then(|body| self.bodies.bodies.get(body));
        body.map_or(RigidBodyType::Fixed, |body| body.body_type())
    }

    /// The rules for one collider, or `None` if none applies. A character is exempt from the rules on kinds, since its controller
    /// stops it at walls anyway.
    pub fn rules(
        &self,
        collider: &Collider,
        is_character: bool,
        is_disabled: bool,
    ) -> Option<EngineRules> {
        let body = collider.parent().and_then(|body| self.entity_of(body));
        let (joined, own) = (
            body.and_then(|body| self.joined.get(&body)),
            self.kind_of(collider),
        );
        let is_unmet = |&&other: &&RigidBodyType| {
            !is_character && !collider.active_collision_types().test(own, other)
        };
        let unmet_kinds = KINDS
            .iter()
            .filter(is_unmet)
            .fold(0, |bits, &kind| bits | 1 << kind as u8);
        (joined.is_some() || is_disabled || unmet_kinds != 0).then(|| EngineRules {
            body,
            joined: joined.cloned().unwrap_or_default(),
            kind: 1 << own as u8,
            unmet_kinds,
            outlasts_disabling: is_disabled,
        })
    }
}
