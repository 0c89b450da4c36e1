//! Reads rapier's joints. The file is compiled once for each dimension.

use bevy::prelude::*;
use collision_predict_bridge::{BodyState, Joint, JointEnd, JointKind, ToWorld};

use super::bevy_rapier::{
    prelude::{RapierContextJoints, RapierRigidBodySet},
    rapier::dynamics::{GenericJoint, JointAxesMask, JointAxis, RigidBodyHandle},
};
use super::hinge_axis;

/// Every joint that is enabled, and that has a body which `is_due`. `state` reads a body.
pub(super) fn all(
    joints: &RapierContextJoints,
    bodies: &RapierRigidBodySet,
    is_due: impl Fn(Entity) -> bool,
    state: impl Fn(RigidBodyHandle) -> Option<BodyState>,
) -> impl Iterator<Item = Joint> {
    let impulse = joints
        .impulse_joints
        .iter()
        .map(|(_, joint)| ([joint.body1(), joint.body2()], &joint.data));
    let links = joints
        .multibody_joints
        .iter()
        .filter_map(|(_, _, multibody, link)| {
            let parent = multibody.link(link.parent_id()?)?;
            Some((
                [parent.rigid_body_handle(), link.rigid_body_handle()],
                &link.joint().data,
            ))
        });
    impulse
        .chain(links)
        .filter(move |(handles, data)| {
            let entity = |&handle: &RigidBodyHandle| {
                Entity::try_from_bits(bodies.bodies.get(handle)?.user_data as u64)
            };
            data.is_enabled() && handles.iter().filter_map(entity).any(&is_due)
        })
        .filter_map(move |(handles, data)| {
            let frame = |side: usize| {
                Some(
                    *bodies.bodies.get(handles[side])?.position()
                        * [data.local_frame1, data.local_frame2][side],
                )
            };
            let frames = [frame(0)?, frame(1)?];
            Some(Joint {
                ends: [0, 1].map(|side| JointEnd {
                    body: state(handles[side]),
                    point: frames[side].translation.in_3d(),
                }),
                kind: kind(data, hinge_axis(&frames[0]))?,
            })
        })
}

/// `None` if the joint holds nothing in place. `axis` is the one that it turns about if it is a hinge.
fn kind(joint: &GenericJoint, axis: Vec3) -> Option<JointKind> {
    let (locked, moves) = (joint.locked_axes, JointAxesMask::LIN_AXES);
    match joint.limits(JointAxis::LinX) {
        _ if locked == JointAxesMask::LOCKED_REVOLUTE_AXES => Some(JointKind::Hinge(axis)),
        _ if locked == moves => Some(JointKind::Hinge(Vec3::ZERO)),
        Some(limits) if joint.coupled_axes.contains(moves) => {
            Some(JointKind::Rope([limits.min.max(0.0), limits.max]))
        }
        _ => (locked | joint.limit_axes | joint.motor_axes)
            .intersects(moves)
            .then_some(JointKind::Other),
    }
}
