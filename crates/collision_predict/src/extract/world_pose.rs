//! Works out where an entity is in the world now, from the `Transform`s of its ancestors. `GlobalTransform` would be a frame
//! late.

use core::{hint::cold_path, marker::PhantomData};
use std::sync::Arc;

use bevy_ecs::{prelude::*, system::SystemParam};
use bevy_math::{DAffine3, DMat3, DVec3, Quat, Vec3};
use bevy_transform::components::Transform;
use collision_predict_core::{
    geometry::{PredictionPlane, PredictionVector},
    motion::Skew,
    shape::rotation_matrix,
};
use smallvec::SmallVec;

use crate::disabled::{Builder, even_disabled};

/// The transforms of this many nearest ancestors are applied to an entity one by one. Any further ones are applied together, as
/// one [`Composed`] transform. The number is greater than the depth of a character's skeleton.
pub(super) const NEAR_LEVELS: usize = 32;

/// A world position, and the factor that the world scale puts on a radius.
#[derive(Clone, Copy)]
pub(crate) struct WorldPose<V> {
    pub position: V,
    pub scale: f32,
}

impl<V: PredictionVector> WorldPose<V> {
    /// The pose of an entity that has no parent.
    #[inline(always)]
    pub fn of_root(transform: &Transform, plane: PredictionPlane) -> Self {
        Self {
            position: V::from_world(plane.arrange::<V>(transform.translation)),
            scale: largest::<V>(plane.arrange::<V>(transform.scale)),
        }
    }

    /// A radius at this scale. A negative radius stays negative, even at a scale of zero, so that it is found to be invalid.
    #[inline(always)]
    pub fn scaled(self, radius: f32) -> f32 {
        if radius >= 0.0 {
            radius * self.scale
        } else {
            cold_path();
            radius
        }
    }

    /// The centre and the radius in the world of a ball that has this `radius` in its own space.
    #[inline(always)]
    pub fn ball(self, radius: f32) -> (V, f32) {
        (self.position, self.scaled(radius))
    }
}

/// An entity's origin and scale in the space of some ancestor, part of the way up the hierarchy to world space.
#[derive(Clone, Copy)]
pub(super) struct Ascent<V> {
    position: Vec3,
    stretch: ScaleBound,
    dimension: PhantomData<V>,
}

impl<V: PredictionVector> Ascent<V> {
    #[inline(always)]
    pub fn new(local: &Transform, plane: PredictionPlane) -> Self {
        Self {
            position: flatten::<V>(local.translation, plane),
            stretch: ScaleBound::of::<V>(local, plane),
            dimension: PhantomData,
        }
    }

    /// Goes up one level, by applying the transform of the next ancestor.
    #[inline(always)]
    pub fn lift(&mut self, parent: &Transform, plane: PredictionPlane) {
        let stretched = flatten::<V>(parent.scale, plane) * self.position;
        self.position = flatten::<V>(
            rotate(parent.rotation, stretched) + parent.translation,
            plane,
        );
        self.stretch = self.stretch.and(ScaleBound::of::<V>(parent, plane));
    }

    /// The world pose of the entity, if the next ancestor is a `root`. `None` if the scale depends on the rotations in between.
    #[inline(always)]
    pub fn through_root(
        mut self,
        root: &Transform,
        plane: PredictionPlane,
    ) -> Option<WorldPose<V>> {
        self.lift(root, plane);
        (self.stretch.uneven <= 1).then(|| self.finish([].into_iter(), None, plane))
    }

    /// Gives the world pose. `transforms` are the entity's own and those that have been passed to `lift`. `outer` holds any that remain.
    #[inline(always)]
    pub fn finish<'a>(
        self,
        transforms: impl Iterator<Item = &'a Transform> + Clone,
        outer: Option<&Composed>,
        plane: PredictionPlane,
    ) -> WorldPose<V> {
        let Self {
            mut position,
            mut stretch,
            ..
        } = self;
        if let Some(outer) = outer {
            position = outer.affine.transform_point3(position.as_dvec3()).as_vec3();
            stretch = stretch.and(outer.stretch);
        }
        // Two non-uniform scales may stretch along different axes, so the product of their largest factors may be too large.
        // With fewer than two, the product is exact and does not depend on rotations, so turning a craft never disturbs its
        // radii.
        if stretch.uneven > 1 && stretch.most.is_finite() {
            let mut axes = [Vec3::ZERO; 3];
            for (axis, unit) in axes.iter_mut().zip(Vec3::AXES).take(V::AXES) {
                *axis = transforms
                    .clone()
                    .fold(plane.arrange::<V>(unit), |axis, by| {
                        rotate(by.rotation, flatten::<V>(by.scale, plane) * axis)
                    });
                *axis = outer.map_or(*axis, |outer| {
                    (outer.affine.matrix3 * axis.as_dvec3()).as_vec3()
                });
            }
            stretch.most = stretch.most.min(greatest_stretch(axes));
        }
        WorldPose {
            position: V::from_world(plane.arrange::<V>(position)),
            scale: stretch.most,
        }
    }
}

/// An upper bound on how much a series of scales stretches any length.
#[derive(Clone, Copy)]
struct ScaleBound {
    /// The product of the largest factor of each scale.
    most: f32,
    /// How many of the scales are non-uniform.
    uneven: u32,
}

impl ScaleBound {
    #[inline(always)]
    fn of<V: PredictionVector>(transform: &Transform, plane: PredictionPlane) -> Self {
        let sizes = plane.arrange::<V>(transform.scale).abs();
        let is_uneven = (sizes.y != sizes.x) | (V::AXES == 3) & (sizes.z != sizes.x);
        Self {
            most: largest::<V>(sizes),
            uneven: is_uneven.into(),
        }
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        Self {
            most: self.most * other.most,
            uneven: self.uneven + other.uneven,
        }
    }
}

/// The transforms of an entity and all its ancestors, composed into one.
#[derive(Clone, Copy)]
pub(super) struct Composed {
    affine: DAffine3,
    stretch: ScaleBound,
}

impl Composed {
    pub fn new<V: PredictionVector>(
        own: Option<&Transform>,
        parent: Option<&Self>,
        plane: PredictionPlane,
    ) -> Self {
        let own = own.unwrap_or(&Transform::IDENTITY);
        let (affine, stretch) = (affine::<V>(own, plane), ScaleBound::of::<V>(own, plane));
        parent.map_or(Self { affine, stretch }, |parent| Self {
            affine: parent.affine * affine,
            stretch: stretch.and(parent.stretch),
        })
    }
}

/// The map from the space of an entity to its parent's, in `f64`.
#[inline]
fn affine<V: PredictionVector>(transform: &Transform, plane: PredictionPlane) -> DAffine3 {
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
}

/// The map from a shape's own space to the coordinates of `V`, through these `transforms`, innermost first, and then any
/// `outer` ones. It is in `f64`, since the far end of a long wall would magnify the rounding.
#[inline]
pub(super) fn shape_pose<'a, V: PredictionVector>(
    transforms: impl IntoIterator<Item = &'a Transform>,
    outer: Option<&Composed>,
    plane: PredictionPlane,
) -> DAffine3 {
    let world = (transforms
        .into_iter()
        .map(|transform| affine::<V>(transform, plane)))
    .chain(outer.map(|outer| outer.affine))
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

/// In 2D, replaces a NaN or infinite height with zero, so that a rotation cannot spread it to the coordinates in the plane.
#[inline(always)]
fn flatten<V: PredictionVector>(vector: Vec3, plane: PredictionPlane) -> Vec3 {
    let arranged = plane.arrange::<V>(vector);
    if V::AXES == 2 && !arranged.z.is_finite() {
        cold_path();
        plane.arrange::<V>(arranged.with_z(0.0))
    } else {
        vector
    }
}

/// The largest absolute value of a `scale`, among the axes that `V` has.
#[inline(always)]
fn largest<V: PredictionVector>(scale: Vec3) -> f32 {
    // Absolute values have the same order as their bits. Comparing the bits also makes a NaN the largest, so it is not lost.
    let size = |number: f32| number.abs().to_bits();
    let third = if V::AXES == 3 { size(scale.z) } else { 0 };
    f32::from_bits(size(scale.x).max(size(scale.y)).max(third))
}

/// Walks up the hierarchy from one entity at a time. A disabled ancestor still carries its children.
#[derive(SystemParam)]
#[system_param(builder)]
pub(crate) struct Ancestry<'w, 's> {
    links: Query<'w, 's, (Option<&'static Transform>, Option<&'static ChildOf>)>,
}

impl Ancestry<'static, 'static> {
    pub fn builder() -> impl Builder<Self> {
        AncestryBuilder {
            links: even_disabled(),
        }
    }
}

impl Ancestry<'_, '_> {
    /// The world position of an entity. `None` if the ancestors form a loop.
    pub fn origin<V: PredictionVector>(&self, entity: Entity, plane: PredictionPlane) -> Option<V> {
        self.point_of(entity, Vec3::ZERO, plane)
    }

    /// The world position of a `point` of an entity's own space. `None` if the ancestors form a loop.
    pub fn point_of<V: PredictionVector>(
        &self,
        entity: Entity,
        point: Vec3,
        plane: PredictionPlane,
    ) -> Option<V> {
        let pose = self.place::<V>(
            &Transform::from_translation(point),
            Some(entity),
            plane,
            |_| {},
        );
        pose.map(|pose| pose.position)
    }

    /// An entity and then its ancestors, nearest first. If the ancestors form a loop, the list ends once the loop is detected.
    pub fn chain(&self, entity: Entity) -> Vec<Entity> {
        let (mut chain, plane) = (Vec::new(), PredictionPlane::Xy);
        self.place::<Vec3>(&Transform::IDENTITY, Some(entity), plane, |link| {
            chain.push(link)
        });
        chain
    }

    /// How the scales of an entity's ancestors distort its spin, in the coordinates of `V`. `None` if those scales are uniform.
    pub fn skew<V: PredictionVector>(
        &self,
        entity: Entity,
        plane: PredictionPlane,
    ) -> Option<Arc<Skew>> {
        let parent = self.links.get(entity).ok()?.1?.parent();
        let chain = self.chain(parent);
        let above = chain
            .iter()
            .filter_map(|&link| self.links.get(link).ok()?.0);
        if above
            .clone()
            .all(|transform| ScaleBound::of::<V>(transform, plane).uneven == 0)
        {
            return None;
        }
        // The distortion is the ancestors' whole linear map, with its rotations and reflections taken out.
        let (mut whole, mut rigid) = (DMat3::IDENTITY, DMat3::IDENTITY);
        for transform in above {
            whole = affine::<V>(transform, plane).matrix3 * whole;
            rigid =
                affine::<V>(&transform.with_scale(transform.scale.signum()), plane).matrix3 * rigid;
        }
        let map = whole * rigid.transpose();
        if V::AXES == 3 {
            return Skew::new(map);
        }
        let [x, y] = [DVec3::X, DVec3::Y].map(|axis| {
            plane
                .arrange_wide::<V>(map * plane.arrange_wide::<V>(axis))
                .with_z(0.0)
        });
        Skew::new(DMat3::from_cols(x, y, DVec3::Z * x.length()))
    }

    /// The world pose of a child of `parent` that has this `local` transform. Calls `visit` with each ancestor, nearest first.
    /// `None` if the ancestors form a loop.
    pub fn place<V: PredictionVector>(
        &self,
        local: &Transform,
        parent: Option<Entity>,
        plane: PredictionPlane,
        visit: impl FnMut(Entity),
    ) -> Option<WorldPose<V>> {
        self.place_under(local, (parent, false), plane, visit)
    }

    /// Like [`point_of`](Self::point_of), as if the entity's root were at zero.
    pub fn point_from_root<V: PredictionVector>(
        &self,
        entity: Entity,
        point: Vec3,
        plane: PredictionPlane,
    ) -> Option<V> {
        Some(
            self.place_under(
                &Transform::from_translation(point),
                (Some(entity), true),
                plane,
                |_| {},
            )?
            .position,
        )
    }

    /// The furthest ancestor of an entity that has a transform, or else the entity itself.
    pub fn root_of(&self, entity: Entity) -> Entity {
        let (mut walk, mut root, mut next) = (Walk::default(), entity, Some(entity));
        while let Some(link) = next.filter(|&link| !walk.has_looped(link))
            && let Ok((transform, child_of)) = self.links.get(link)
        {
            (root, next) = (
                transform.map_or(root, |_| link),
                child_of.map(ChildOf::parent),
            );
        }
        root
    }

    fn place_under<V: PredictionVector>(
        &self,
        local: &Transform,
        (parent, is_from_root): (Option<Entity>, bool),
        plane: PredictionPlane,
        mut visit: impl FnMut(Entity),
    ) -> Option<WorldPose<V>> {
        let at_zero;
        let (mut next, mut walk, mut transforms) =
            (parent, Walk::default(), SmallVec::<[_; 16]>::new());
        while let Some(ancestor) = next {
            if walk.has_looped(ancestor) {
                return None;
            }
            visit(ancestor);
            let (transform, child_of) = self.links.get(ancestor).unwrap_or_default();
            transforms.push(transform);
            next = child_of.map(ChildOf::parent);
        }
        if is_from_root && let Some(root) = transforms.iter_mut().flatten().next_back() {
            at_zero = root.with_translation(Vec3::ZERO);
            *root = &at_zero;
        }
        let (near, far) = transforms.split_at(transforms.len().min(NEAR_LEVELS));
        let outer = far.iter().rfold(None, |above, &own| {
            Some(Composed::new::<V>(own, above.as_ref(), plane))
        });
        let (near, mut ascent) = (near.iter().flatten().copied(), Ascent::new(local, plane));
        near.clone().for_each(|parent| ascent.lift(parent, plane));
        Some(ascent.finish([local].into_iter().chain(near), outer.as_ref(), plane))
    }
}

/// Detects a loop during a walk from parent to parent.
#[derive(Default)]
pub(super) struct Walk {
    landmark: Option<Entity>,
    depth: usize,
}

impl Walk {
    /// Takes a step to the `next` entity, and returns whether the walk has been found to loop. This is Brent's cycle detection:
    /// the landmark moves at each power of two, so a loop eventually comes back to it.
    pub fn has_looped(&mut self, next: Entity) -> bool {
        let has_looped = self.landmark == Some(next);
        self.depth += 1;
        if self.depth.is_power_of_two() {
            self.landmark = Some(next);
        }
        has_looped
    }
}

/// `rotation * vector` in scalar arithmetic. The result of glam's own operator differs between instruction sets.
#[inline(always)]
fn rotate(rotation: Quat, vector: Vec3) -> Vec3 {
    let (axis, w) = (rotation.xyz(), rotation.w);
    vector * (w * w - axis.dot(axis))
        + axis * (vector.dot(axis) * 2.0)
        + axis.cross(vector) * (w * 2.0)
}

/// The greatest factor by which the matrix with these columns stretches any length: its largest singular value.
pub fn greatest_stretch(columns: [Vec3; 3]) -> f32 {
    let columns = columns.map(Vec3::as_dvec3);
    let gram = DMat3::from_cols_array_2d(&columns.map(|a| columns.map(|b| a.dot(b))));
    // The answer is the square root of the Gram matrix's largest eigenvalue. Once the mean of the eigenvalues is subtracted
    // from the diagonal, the characteristic polynomial is x³ − px − q.
    let mean = (gram.x_axis.x + gram.y_axis.y + gram.z_axis.z) / 3.0;
    let rest = gram - DMat3::IDENTITY * mean;
    let p = rest
        .to_cols_array()
        .map(|entry| entry * entry)
        .iter()
        .sum::<f64>()
        / 2.0;
    let q = rest.determinant();
    // Newton's method starts above the largest root, so each step goes down until rounding stops it.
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
