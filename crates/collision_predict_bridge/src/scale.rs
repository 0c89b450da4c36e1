//! An engine gives lengths with the scale in them already, and the plugin would put it in again. This takes it out.

use bevy::{ecs::system::SystemParam, prelude::*};

use crate::selection::DEEPEST;
use crate::space::Space;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WorldScale {
    /// From the engine's space of an entity, which only turns with it, to the entity's own.
    pub undo: Mat3,
    /// The factor that the plugin puts on a radius.
    pub largest: f32,
}

#[derive(SystemParam)]
pub(crate) struct Scales<'w, 's> {
    links: Query<'w, 's, (Option<&'static Transform>, Option<&'static ChildOf>)>,
}

impl Scales<'_, '_> {
    #[inline]
    pub fn of<V: Space>(&self, link: (Option<&Transform>, Option<&ChildOf>)) -> WorldScale {
        self.within::<V>(link, DEEPEST)
    }

    /// An engine takes some mirrors for half turns, which shows in the `rotation` that it gives a collider.
    #[inline]
    pub fn of_collider<V: Space>(
        &self,
        link: (Option<&Transform>, Option<&ChildOf>),
        rotation: Mat3,
    ) -> WorldScale {
        let mut world = self.of::<V>(link);
        if Vec3::new(
            world.undo.x_axis.x,
            world.undo.y_axis.y,
            world.undo.z_axis.z,
        )
        .min_element()
            < 0.0
        {
            let chain = core::iter::successors(Some(link), |(_, child_of)| {
                self.links.get((*child_of)?.parent()).ok()
            });
            let ours = chain
                .take(DEEPEST)
                .filter_map(|link| link.0)
                .fold(Quat::IDENTITY, |below, own| own.rotation * below);
            let turn = Mat3::from_quat(ours.inverse()) * rotation;
            world.undo *= Mat3::from_diagonal(
                Vec3::new(turn.x_axis.x, turn.y_axis.y, turn.z_axis.z).signum(),
            );
        }
        world
    }

    fn within<V: Space>(
        &self,
        (own, child_of): (Option<&Transform>, Option<&ChildOf>),
        depth: usize,
    ) -> WorldScale {
        let parent = child_of
            .filter(|_| depth > 0)
            .and_then(|it| self.links.get(it.parent()).ok());
        let mut world = parent.map_or(
            WorldScale {
                undo: Mat3::IDENTITY,
                largest: 1.0,
            },
            |link| self.within::<V>(link, depth - 1),
        );
        let Some(own) = own else { return world };
        // An even scale is the same whichever way a child is turned, and rounding must not make it seem to change.
        if parent.is_some() && world.undo != Mat3::IDENTITY * world.undo.x_axis.x {
            let rotation = Mat3::from_quat(own.rotation);
            world.undo = rotation.transpose() * world.undo * rotation;
        }
        if own.scale != Vec3::ONE {
            let scale = if V::IS_FLAT {
                own.scale.with_z(own.scale.x)
            } else {
                own.scale
            };
            // What is scaled to nothing has no size to undo.
            let scale = Vec3::select(scale.cmpeq(Vec3::ZERO), Vec3::splat(f32::EPSILON), scale);
            world.undo = Mat3::from_diagonal(scale.recip()) * world.undo;
            world.largest *= scale.abs().max_element();
        }
        world
    }
}
