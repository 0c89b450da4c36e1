//! The fast paths for crafts that are one shape and have no parent.

use bevy_ecs::{prelude::*, system::SystemParam};
use bevy_math::DVec3;
use collision_predict_core::{
    shape::Placed,
    world::{PosedShape, Rules, Stance},
};

use super::carriers::{Rare, RareItem, WithRare, WithoutRare};
use super::reader::{AnyBody, AnyBodyItem, Reader};
use super::world_pose::{WorldPose, shape_pose};
use crate::components::{Dimension, EngineRest};
use crate::ids::id_of;

type IsRootShape<V> = (
    With<<V as Dimension>::Shape>,
    With<<V as Dimension>::Velocity>,
    Without<ChildOf>,
);

/// The shapes that have no parent, split by whether they have a rare component.
#[derive(SystemParam)]
pub(super) struct Shapes<'w, 's, V: Dimension> {
    plain: Query<'w, 's, AnyBody<V>, (IsRootShape<V>, WithoutRare<V>)>,
    rare: Query<'w, 's, (AnyBody<V>, Rare<V>), (IsRootShape<V>, WithRare<V>, Without<EngineRest>)>,
}

impl<V: Dimension> Shapes<'_, '_, V> {
    pub fn read<'a>(&'a self, reader: &mut Reader<'a, '_, '_, V>) {
        self.read_plain(reader);
        self.rare.iter().for_each(|(body, rare)| {
            if write_with_forces(reader, &body, &rare) != Some(true) {
                reader.read(&body);
            }
        });
    }

    /// A shape with no rare component is placed again only when the shape, its rotation or its scale changes.
    fn read_plain<'a>(&'a self, reader: &mut Reader<'a, '_, '_, V>) {
        let (plane, horizon) = (reader.settings.plane, reader.settings.horizon);
        self.plain.iter().for_each(|body| {
            let (entity, transform) = (body.entity, body.transform);
            let stance = body
                .shape
                .map(|shape| Stance::new(V::shape(shape), transform.rotation, transform.scale));
            let record = |radius| {
                // Adding zero turns -0.0 into 0.0, as `Placed::ball` does for the general reader.
                let position = V::from_world(plane.arrange::<V>(transform.translation) + 0.0);
                body.own.record(
                    entity,
                    (position, radius),
                    body.velocity.map(|it| (entity, **it)),
                    horizon,
                )
            };
            if !stance.is_some_and(|stance| {
                reader
                    .writer
                    .write_same_shape(id_of(entity), &stance, record)
            }) {
                reader.read(&body);
            }
        });
    }
}

/// Writes a shape that is centred on its origin, and has only forces, a steady spin and pair rules. Returns whether it was valid, or
/// `None` for any other shape.
#[inline(always)]
fn write_with_forces<V: Dimension>(
    reader: &mut Reader<V>,
    body: &AnyBodyItem<V>,
    rare: &RareItem<V>,
) -> Option<bool> {
    let (settings, entity) = (&reader.settings, body.entity);
    let shape = V::shape(body.shape?);
    let (root, pose) = (
        WorldPose::<V>::of_root(body.transform, settings.plane),
        shape_pose::<V>([body.transform], None, settings.plane),
    );
    if !(shape.is_centred() && shape.fault().is_none() && pose.matrix3.is_finite()) {
        return None;
    }
    let mut course = rare.plain_course(entity, root.position, **body.velocity?)?;
    course.step = reader.carriers.step_of(&course, settings);
    let record = body.own.record(
        entity,
        Placed::ball(shape, &pose, root.scale.into()),
        Some((entity, course.velocity)),
        settings.horizon,
    );
    let mut rules = Rules::default();
    reader.carriers.inherit(&mut rules, rare);
    let posed = PosedShape {
        shape,
        pose,
        scale: root.scale,
        stance: Stance::default(),
    };
    let spin = rare.spin.map_or(DVec3::ZERO, |own| V::spin(own).as_dvec3());
    Some(
        course.is_valid()
            && reader
                .writer
                .write_with_forces(&record, course, rules, Some((&posed, spin))),
    )
}
