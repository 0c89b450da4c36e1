//! Where an entity is in the world now, from the `Transform`s of its ancestors. `GlobalTransform` would be a frame late.

use bevy_ecs::{entity_disabling::Disabled, prelude::*, query::Allow, system::SystemParam};
use bevy_math::Vec3;
use bevy_transform::components::Transform;

use crate::geometry::PredictionVector;

/// A world position, and the factor that the world scale puts on a radius.
#[derive(Clone, Copy)]
pub(crate) struct WorldPose<V> {
    pub position: V,
    pub scale: f32,
}

impl<V: PredictionVector> WorldPose<V> {
    #[inline(always)]
    pub fn of_root(transform: &Transform) -> Self {
        Self::new(transform.translation, transform.scale)
    }

    #[inline(always)]
    fn new(position: Vec3, scale: Vec3) -> Self {
        // Sizes order as their bits do, and this way a NaN comes out on top and is noticed.
        let largest = (0..V::AXES)
            .map(|axis| scale[axis].abs().to_bits())
            .fold(0, u32::max);
        Self {
            position: V::from_world(position),
            scale: f32::from_bits(largest),
        }
    }
}

/// Walks up the hierarchy. A disabled ancestor still carries its children.
#[derive(SystemParam)]
pub(crate) struct Ancestry<'w, 's> {
    links: Query<'w, 's, (Option<&'static Transform>, Option<&'static ChildOf>), Allow<Disabled>>,
}

impl Ancestry<'_, '_> {
    /// Places a child of `parent`, and shows `visit` each ancestor, nearest first.
    /// `None` if the ancestors form a loop.
    pub fn place<V: PredictionVector>(
        &self,
        local: &Transform,
        parent: Option<Entity>,
        mut visit: impl FnMut(Entity),
    ) -> Option<WorldPose<V>> {
        let mut pose = Carried::new::<V>(local);
        let (mut next, mut landmark, mut depth) = (parent, None, 0_usize);
        while let Some(ancestor) = next {
            // Brent's method: a loop comes back to the landmark, which moves ever less often.
            if next == landmark {
                return None;
            }
            depth += 1;
            if depth.is_power_of_two() {
                landmark = next;
            }
            visit(ancestor);
            let (transform, child_of) = self.links.get(ancestor).unwrap_or_default();
            if let Some(transform) = transform {
                pose.lift::<V>(transform);
            }
            next = child_of.map(ChildOf::parent);
        }
        Some(WorldPose::new(pose.position, pose.scale))
    }
}

/// An entity's origin and axes in the space of some ancestor.
struct Carried {
    position: Vec3,
    directions: [Vec3; 3],
    scale: Vec3,
}

impl Carried {
    fn new<V: PredictionVector>(local: &Transform) -> Self {
        Self {
            position: flatten::<V>(local.translation),
            directions: Vec3::AXES.map(|axis| local.rotation * axis),
            scale: local.scale,
        }
    }

    fn lift<V: PredictionVector>(&mut self, parent: &Transform) {
        let stretch = flatten::<V>(parent.scale);
        self.position = parent.rotation * (stretch * self.position) + parent.translation;
        self.position = flatten::<V>(self.position);

        // An even scale needs no square root, so turning a craft never disturbs its radii.
        let even = (1..V::AXES).all(|axis| stretch[axis].abs() == stretch.x.abs());
        for axis in 0..V::AXES {
            let stretched = stretch * self.directions[axis];
            let factor = if even {
                stretch.x.abs()
            } else {
                stretched.length()
            };
            self.scale[axis] *= factor;
            if factor > 0.0 {
                self.directions[axis] = parent.rotation * (stretched / factor);
            }
        }
    }
}

/// In 2D, a z that is not finite must not spread to x and y through a rotation.
fn flatten<V: PredictionVector>(vector: Vec3) -> Vec3 {
    if V::AXES == 2 && !vector.z.is_finite() {
        vector.with_z(0.0)
    } else {
        vector
    }
}
