//! Reads avian's joints. The file is compiled once for each dimension.

use bevy::{ecs::system::SystemParam, prelude::*};
use collision_predict_bridge::{BodyState, Due, Joint, JointEnd, JointKind, ToWorld};

use super::avian::{math::Vector, prelude::*};
use super::{BallJoints, hinge_axis, turned};

pub(super) type Enabled<'w, 's, J> = Query<'w, 's, &'static J, Without<JointDisabled>>;

#[derive(SystemParam)]
pub(super) struct Joints<'w, 's> {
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
    /// Every joint that is enabled, and that has a body which is `due`. `read` gives a body's state and its pose.
    pub fn all(
        &self,
        due: &Due<Vector>,
        read: impl Fn(Entity) -> Option<(Option<BodyState>, Vector, Rotation)>,
    ) -> impl Iterator<Item = Joint> {
        let links = (self
            .hinges
            .iter()
            .map(|it| link_of!(it, JointKind::Hinge(hinge_axis(it)))))
        .chain(super::ball_links(&self.balls))
        .chain(
            self.ropes
                .iter()
                .map(|it| link_of!(it, JointKind::Rope([it.limits.min, it.limits.max]))),
        )
        .chain(self.welds.iter().map(|it| link_of!(it, JointKind::Other)))
        .chain(self.sliders.iter().map(|it| link_of!(it, JointKind::Other)));
        let links = links.filter(|link| link.0.iter().any(|&body| due.has(body)));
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
