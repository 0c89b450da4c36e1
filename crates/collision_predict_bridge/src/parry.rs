//! Converts parry's shapes. This is a macro because each engine has its own parry crate for each dimension, with no common trait.

/// Defines `fn trace(&dyn Shape, &Pose, rounding, &mut Outline)` and `fn form` for the `2d` or `3d` crate that is in scope as
/// `parry`.
#[macro_export]
macro_rules! trace_parry {
    (2d) => {
        $crate::trace_parry!(@both);

        fn trace_other(shape: &dyn parry::shape::Shape, pose: &parry::math::Pose, radius: f32, outline: &mut $crate::Outline<parry::math::Vector>) -> bool {
            use parry::shape::TypedShape;
            match (shape.as_typed_shape(), shape.as_support_map()) {
                (TypedShape::ConvexPolygon(it), _) => outline.hull(it.points().iter().map(|&point| pose * point), radius),
                (TypedShape::RoundConvexPolygon(it), _) => trace(&it.inner_shape, pose, it.border_radius, outline),
                (TypedShape::HeightField(it), _) => outline.segments(it.segments().map(|it| [pose * it.a, pose * it.b])),
                (_, Some(convex)) => outline.convex(|direction| convex.support_point(pose, direction), radius),
                (_, None) => return false,
            }
            true
        }
    };
    (3d) => {
        $crate::trace_parry!(@both);

        fn trace_other(shape: &dyn parry::shape::Shape, pose: &parry::math::Pose, radius: f32, outline: &mut $crate::Outline<parry::math::Vector>) -> bool {
            use parry::shape::TypedShape;
            let place = |point: parry::math::Vector| pose * point;
            match shape.as_typed_shape() {
                TypedShape::ConvexPolyhedron(it) => outline.hull(it.points().iter().copied().map(place), radius),
                TypedShape::Cylinder(it) => outline.turned([[-it.half_height, it.radius], [it.half_height, it.radius]], radius, place),
                TypedShape::Cone(it) => outline.turned([[-it.half_height, it.radius], [it.half_height, 0.0]], radius, place),
                TypedShape::RoundConvexPolyhedron(it) => trace(&it.inner_shape, pose, it.border_radius, outline),
                TypedShape::RoundCylinder(it) => trace(&it.inner_shape, pose, it.border_radius, outline),
                TypedShape::RoundCone(it) => trace(&it.inner_shape, pose, it.border_radius, outline),
                TypedShape::HeightField(it) => {
                    let corners: Vec<_> = it.triangles().flat_map(|it| [it.a, it.b, it.c]).collect();
                    let indices: Vec<_> = (0..corners.len() as u32).collect();
                    if !corners.is_empty() {
                        outline.mesh(corners.into_iter().map(place), indices.as_chunks().0);
                    }
                }
                _ => return false,
            }
            true
        }
    };
    (@both) => {
        /// The form of a rigid body whose solid colliders have these `shapes`.
        pub(crate) fn form<'a>(mut shapes: impl Iterator<Item = &'a parry::shape::SharedShape>) -> $crate::Form {
            match (shapes.next().map(|shape| shape.shape_type()), shapes.next()) {
                (Some(parry::shape::ShapeType::Ball), None) => $crate::Form::Ball,
                (Some(parry::shape::ShapeType::Capsule), None) => $crate::Form::Capsule,
                _ => $crate::Form::Other,
            }
        }

        pub(crate) fn trace(shape: &dyn parry::shape::Shape, pose: &parry::math::Pose, radius: f32, outline: &mut $crate::Outline<parry::math::Vector>) {
            use parry::shape::TypedShape;
            let place = |point: parry::math::Vector| pose * point;
            match shape.as_typed_shape() {
                TypedShape::Ball(it) => outline.hull([pose.translation], it.radius),
                TypedShape::Cuboid(it) => outline.cuboid([-it.half_extents, it.half_extents], radius, place),
                TypedShape::Capsule(it) => outline.hull([it.segment.a, it.segment.b].map(place), it.radius),
                TypedShape::Segment(it) => outline.hull([it.a, it.b].map(place), radius),
                TypedShape::Triangle(it) => outline.hull([it.a, it.b, it.c].map(place), radius),
                TypedShape::RoundCuboid(it) => trace(&it.inner_shape, pose, it.border_radius, outline),
                TypedShape::RoundTriangle(it) => trace(&it.inner_shape, pose, it.border_radius, outline),
                TypedShape::HalfSpace(it) => outline.half_space(pose.translation, pose.rotation * it.normal),
                TypedShape::Polyline(it) => outline.segments(it.segments().map(|it| [it.a, it.b].map(place))),
                TypedShape::TriMesh(it) => outline.mesh(it.vertices().iter().copied().map(place), it.indices()),
                TypedShape::Compound(it) => {
                    for (within, part) in it.shapes() {
                        trace(&**part, &(*pose * *within), radius, outline);
                    }
                }
                TypedShape::Voxels(it) => {
                    let half = it.voxel_size() / 2.0;
                    for voxel in it.voxels().filter(|it| !it.state.is_empty() && !it.state.free_faces().is_empty()) {
                        outline.cuboid([voxel.center - half, voxel.center + half], radius, place);
                    }
                }
                _ if trace_other(shape, pose, radius, outline) => {}
                _ => {
                    let bounds = shape.compute_local_aabb();
                    outline.cuboid([bounds.mins, bounds.maxs], radius, place);
                }
            }
        }
    };
}
