//! Reads avian's joints. The file is compiled once for each dimension.

use bevy::{ecs::system::SystemParam, prelude::*};
use collision_predict_bridge::{BodyState, Due, Joint, JointEnd, JointKind, ToWorld};

use super::Vector;
use super::avian::prelude::*;
use super::version::joint_graph::JointGraph;
use super::{BallJoints, hinge_axis, turned};

pub(super) type Enabled<'w, 's, J> = Query<'w, 's, &'static J, Without<JointDisabled>>;

#[derive(SystemParam)]
pub(super) struct Joints<'w, 's> {
    graph: Option<Res<'w, JointGraph>>,
    hinges: Enabled<'w, 's, RevoluteJoint>,
    balls: BallJoints<'w, 's>,
    ropes: Enabled<'w, 's, DistanceJoint>,
    welds: Enabled<'w, 's, FixedJoint>,
    sliders: Enabled<'w, 's, PrismaticJoint>,
}

/// A joint's two bodies, its anchor on each of them, and its kind. The axis of a hinge is in the first body's space.
pub(super) type Link = ([Entity; 2], [Option<Vector>; 2], JointKind);

/// The [`Link`] of one of avian's joints, which share the names of their fields but no trait.
macro_rules! link_of {
    ($joint:ident, $kind:expr) => {
        (
            [$joint.body1, $joint.body2],
            [$joint.local_anchor1(), $joint.local_anchor2()],
            $kind,
        )
    };
}
#[allow(unused_imports, reason = "only 3D has a joint of its own")]
pub(super) use link_of;

impl Joints<'_, '_> {
    /// The joints of each kind that an `entity` holds.
    fn links(&self, entity: Entity) -> [Option<Link>; 5] {
        [
            self.hinges
                .get(entity)
                .ok()
                .map(|it| link_of!(it, JointKind::Hinge(hinge_axis(it)))),
            super::ball_link(&self.balls, entity),
            self.ropes
                .get(entity)
                .ok()
                .map(|it| link_of!(it, JointKind::Rope([it.limits.min, it.limits.max]))),
            self.welds
                .get(entity)
                .ok()
                .map(|it| link_of!(it, JointKind::Other)),
            self.sliders
                .get(entity)
                .ok()
                .map(|it| link_of!(it, JointKind::Other)),
        ]
    }

    /// Every joint that is enabled, and that has a body which is `due`. `read` gives a body's state and its pose.
    pub fn all(
        &self,
        due: &Due<Vector>,
        read: impl Fn(Entity) -> Option<(Option<BodyState>, Vector, Rotation)>,
    ) -> impl Iterator<Item = Joint> {
        let graph = self
            .graph
            .as_ref()
            .filter(|all| all.graph().edge_count() > 0);
        let attached = graph
            .into_iter()
            .flat_map(|all| due.entities().flat_map(|body| all.joints_of(body)));
        let mut joints: Vec<_> = attached.map(|joint| joint.entity).collect();
        joints.sort_unstable_by_key(|joint| joint.index_u32());
        joints.dedup();
        let links = joints
            .into_iter()
            .flat_map(|joint| self.links(joint))
            .flatten();
        links.filter_map(move |(bodies, anchors, kind): Link| {
            let found = [read(bodies[0])?, read(bodies[1])?];
            let end = |side: usize| {
                let (body, position, rotation) = found[side];
                Some(JointEnd {
                    body,
                    point: (position + rotation * anchors[side]?).in_3d(),
                })
            };
            let kind = match kind {
                JointKind::Hinge(axis) => JointKind::Hinge(turned(&found[0].2, axis)),
                other => other,
            };
            Some(Joint {
                ends: [end(0)?, end(1)?],
                kind,
            })
        })
    }
}
