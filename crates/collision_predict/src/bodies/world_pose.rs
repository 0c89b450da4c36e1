//! Where an entity is in the world now, from the `Transform`s of its ancestors. `GlobalTransform` would be a frame late.

use core::marker::PhantomData;

use bevy_ecs::{prelude::*, system::SystemParam};
use bevy_math::{DAffine3, DMat3, DVec3, Quat, Vec3};
use bevy_transform::components::Transform;

use crate::disabled::EvenDisabled;
use crate::geometry::PredictionVector;
use crate::settings::PredictionPlane;
use crate::shapes::rotation_matrix;

/// A world position, and the factor that the world scale puts on a radius.
#[derive(Clone, Copy)]
pub(crate) struct WorldPose<V> {
    pub position: V,
    pub scale: f32,
}

impl<V: PredictionVector> WorldPose<V> {
    #[inline(always)]
    pub fn of_root(transform: &Transform, plane: PredictionPlane) -> Self {
        Self {
            position: V::from_world(plane.arrange::<V>(transform.translation)),
            scale: largest::<V>(plane.arrange::<V>(transform.scale)),
        }
    }
}

/// From the space of a shape to that of its dimension, through these `transforms`, innermost first. It is in `f64`,
/// since the far end of a long wall would magnify the rounding.
#[inline]
pub(super) fn shape_pose<'a, V: PredictionVector>(
    transforms: impl IntoIterator<Item = &'a Transform>,
    plane: PredictionPlane,
) -> DAffine3 {
    let local = |transform: &Transform| {
        let wide = |vector: Vec3| flatten::<V>(vector, plane).as_dvec3();
        let (scale, translation) = (wide(transform.scale), wide(transform.translation));
        let rotation = if transform.rotation == Quat::IDENTITY {
            DMat3::IDENTITY
        } else {
            rotation_matrix(transform.rotation)
        };
        let matrix = DMat3::from_cols(
            rotation.x_axis * scale.x,
            rotation.y_axis * scale.y,
            rotation.z_axis * scale.z,
        );
        DAffine3::from_mat3_translation(matrix, translation)
    };
    let world = transforms
        .into_iter()
        .map(local)
        .reduce(|inner, outer| outer * inner)
        .unwrap_or_default();
    if V::AXES == 3 {
        return world;
    }
    let second = if plane == PredictionPlane::Xz { 2 } else { 1 };
    let flat = |vector: DVec3| DVec3::new(vector.x, vector[second], 0.0);
    DAffine3::from_cols(
        flat(world.matrix3.x_axis),
        flat(world.matrix3.col(second)),
        DVec3::Z,
        flat(world.translation),
    )
}

/// In 2D, a height that is not finite must not spread into the plane through a rotation.
#[inline]
fn flatten<V: PredictionVector>(vector: Vec3, plane: PredictionPlane) -> Vec3 {
    let arranged = plane.arrange::<V>(vector);
    if V::AXES == 2 && !arranged.z.is_finite() {
        plane.arrange::<V>(arranged.with_z(0.0))
    } else {
        vector
    }
}

/// The largest size among the axes that `V` has.
#[inline(always)]
fn largest<V: PredictionVector>(scale: Vec3) -> f32 {
    // Sizes order as their bits do, and this way a NaN comes out on top and is noticed.
    f32::from_bits(
        (0..V::AXES)
            .map(|axis| scale[axis].abs().to_bits())
            .fold(0, u32::max),
    )
}

/// Walks up the hierarchy. A disabled ancestor still carries its children.
#[derive(SystemParam)]
pub(crate) struct Ancestry<'w, 's> {
    links: EvenDisabled<'w, 's, (Option<&'static Transform>, Option<&'static ChildOf>)>,
}

impl Ancestry<'_, '_> {
    /// Where an entity is. `None` if the ancestors form a loop.
    pub fn origin<V: PredictionVector>(&self, entity: Entity, plane: PredictionPlane) -> Option<V> {
        let pose = self.place::<V>(&Transform::IDENTITY, Some(entity), plane, |_| {});
        pose.map(|pose| pose.position)
    }

    /// The transforms of those of a `chain` that have one.
    pub fn transforms(&self, chain: &[Entity]) -> impl Iterator<Item = &Transform> {
        chain
            .iter()
            .filter_map(|&link| self.links.get(link).ok()?.0)
    }

    /// An entity and then its ancestors, nearest first. A loop is followed only part of the way round.
    pub fn chain(&self, entity: Entity) -> Vec<Entity> {
        let (mut chain, plane) = (Vec::new(), PredictionPlane::Xy);
        self.place::<Vec3>(&Transform::IDENTITY, Some(entity), plane, |link| {
            chain.push(link)
        });
        chain
    }

    /// Places a child of `parent`, and shows `visit` each ancestor, nearest first.
    /// `None` if the ancestors form a loop.
    pub fn place<V: PredictionVector>(
        &self,
        local: &Transform,
        parent: Option<Entity>,
        plane: PredictionPlane,
        mut visit: impl FnMut(Entity),
    ) -> Option<WorldPose<V>> {
        let mut pose = Carried::<V>::new(local, plane);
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
                pose.lift(transform);
            }
            next = child_of.map(ChildOf::parent);
        }
        Some(pose.finish())
    }
}

/// An entity's origin and axes in the space of some ancestor.
struct Carried<V> {
    plane: PredictionPlane,
    position: Vec3,
    /// The images of the axes that `V` has, and zero for any other.
    axes: [Vec3; 3],
    /// The product of the largest scales, which no length is stretched beyond.
    scale: f32,
    /// How many of the scales differ between axes.
    uneven: u32,
    dimension: PhantomData<V>,
}

impl<V: PredictionVector> Carried<V> {
    fn new(local: &Transform, plane: PredictionPlane) -> Self {
        let mut axes = [Vec3::ZERO; 3];
        for (axis, unit) in axes.iter_mut().zip(Vec3::AXES).take(V::AXES) {
            *axis = plane.arrange::<V>(unit);
        }
        let mut carried = Self {
            plane,
            position: Vec3::ZERO,
            axes,
            scale: 1.0,
            uneven: 0,
            dimension: PhantomData,
        };
        carried.lift_axes(local);
        carried.position = carried.flatten(local.translation);
        carried
    }

    fn lift(&mut self, parent: &Transform) {
        let stretched = self.flatten(parent.scale) * self.position;
        self.position = self.flatten(rotate(parent.rotation, stretched) + parent.translation);
        self.lift_axes(parent);
    }

    fn lift_axes(&mut self, by: &Transform) {
        let (stretch, sizes) = (
            self.flatten(by.scale),
            self.plane.arrange::<V>(by.scale).abs(),
        );
        self.scale *= largest::<V>(sizes);
        self.uneven += u32::from((1..V::AXES).any(|axis| sizes[axis] != sizes.x));
        for axis in &mut self.axes[..V::AXES] {
            *axis = rotate(by.rotation, stretch * *axis);
        }
    }

    fn finish(self) -> WorldPose<V> {
        // Two uneven scales need not stretch the same way. With fewer there is no square root, so
        // turning a craft never disturbs its radii.
        let is_loose = self.uneven > 1 && self.scale.is_finite();
        WorldPose {
            position: V::from_world(self.plane.arrange::<V>(self.position)),
            scale: if is_loose {
                self.scale.min(greatest_stretch(self.axes))
            } else {
                self.scale
            },
        }
    }

    fn flatten(&self, vector: Vec3) -> Vec3 {
        flatten::<V>(vector, self.plane)
    }
}

/// `rotation * vector` in plain arithmetic. glam's own differs between instruction sets.
pub(crate) fn rotate(rotation: Quat, vector: Vec3) -> Vec3 {
    let (axis, w) = (rotation.xyz(), rotation.w);
    vector * (w * w - axis.dot(axis))
        + axis * (vector.dot(axis) * 2.0)
        + axis.cross(vector) * (w * 2.0)
}

/// The largest singular value of the matrix with these columns.
fn greatest_stretch(columns: [Vec3; 3]) -> f32 {
    let columns = columns.map(Vec3::as_dvec3);
    let gram = DMat3::from_cols_array_2d(&columns.map(|a| columns.map(|b| a.dot(b))));
    // Less the mean of its eigenvalues, its characteristic polynomial is x³ − px − q.
    let mean = (gram.x_axis.x + gram.y_axis.y + gram.z_axis.z) / 3.0;
    let rest = gram - DMat3::IDENTITY * mean;
    let p = rest
        .to_cols_array()
        .map(|entry| entry * entry)
        .iter()
        .sum::<f64>()
        / 2.0;
    let q = rest.determinant();
    // Newton's method from above the largest root only ever falls, until rounding stops it.
    let mut x = (4.0 * p / 3.0).sqrt();
    for _ in 0..f64::MANTISSA_DIGITS {
        let next = x - (x * x * x - p * x - q) / (3.0 * x * x - p);
        if !(next < x && 3.0 * next * next >= p) {
            break;
        }
        x = next;
    }
    (mean + x).sqrt() as f32
}
