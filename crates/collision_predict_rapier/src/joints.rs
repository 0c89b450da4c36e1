//! Reads rapier's joints. The file is compiled once for each dimension.

use bevy::prelude::*;
use collision_predict_bridge::{BodyState, Joint, JointEnd, JointKind, ToWorld};

use super::bevy_rapier::{
    prelude::{RapierContextJoints, RapierRigidBodySet},
    rapier::dynamics::{GenericJoint, JointAxesMask, JointAxis, RigidBodyHandle},
};
use super::hinge_axis;

/// Every joint that is enabled, and that has a body among the `due` entities. `state` reads a body.
pub(super) fn all(
    joints: &RapierContextJoints,
    bodies: &RapierRigidBodySet,
    due: impl Iterator<Item = Entity>,
    state: impl Fn(RigidBodyHandle) -> Option<BodyState>,
) -> impl Iterator<Item = Joint> {
    let (impulse, chains) = (&joints.impulse_joints, &joints.multibody_joints);
    let has_joints = !impulse.is_empty() || chains.multibodies().next().is_some();
    let (mut attached, mut links) = (Vec::new(), Vec::new());
    for &body in due
        .take_while(|_| has_joints)
        .filter_map(|entity| bodies.entity2body().get(&entity))
    {
        attached.extend(
            impulse
                .attached_joints(body)
                .map(|(_, _, handle, joint)| (handle.into_raw_parts(), joint)),
        );
        links.extend(
            chains
                .attached_joints(body)
                .map(|(parent, child, handle)| ([parent, child], handle)),
        );
    }
    attached.sort_unstable_by_key(|joint| joint.0);
    attached.dedup_by_key(|joint| joint.0);
    links.sort_unstable_by_key(|link| link.1.into_raw_parts());
    links.dedup();
    let links = links.into_iter().filter_map(|(handles, joint)| {
        let (multibody, link) = chains.get(joint)?;
        Some((handles, &multibody.link(link)?.joint().data))
    });
    attached
        .into_iter()
        .map(|(_, joint)| ([joint.body1(), joint.body2()], &joint.data))
        .chain(links)
        .filter(|(_, data)| data.is_enabled())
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
