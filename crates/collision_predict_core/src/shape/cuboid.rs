//! The nearest point of a box in 3D, in closed form.

use bevy_math::DVec3;

/// A box, which may be sheared. Rounding a rotation to `f32` always shears it a little.
pub(super) struct Cuboid {
    corner: DVec3,
    edges: [DVec3; 3],
    /// The dot product of each of these with an offset from the corner is a share of the matching edge. Each is normal to two faces.
    duals: [DVec3; 3],
}

impl Cuboid {
    /// The box with these `points`, in the order that [`Shape::cuboid`](super::Shape::cuboid) gives them. `None` if they are not the
    /// corners of a box to within the `noise`.
    #[inline(always)]
    pub fn new(points: &[DVec3; 8], noise: f64, place: impl Fn(DVec3) -> DVec3) -> Option<Self> {
        let error = |[one, other]: [usize; 2]| {
            (points[one] + points[other] - points[0] - points[one + other]).abs()
        };
        let errors = error([1, 2]) + error([1, 4]) + error([2, 4]) + error([3, 4]);
        let corner = place(points[0]);
        let edges @ [x, y, z] = [
            place(points[1]) - corner,
            place(points[2]) - corner,
            place(points[4]) - corner,
        ];
        let scale = x.dot(y.cross(z)).recip();
        (errors.max_element() <= noise && scale.is_finite()).then(|| Self {
            corner,
            edges,
            duals: [y.cross(z) * scale, z.cross(x) * scale, x.cross(y) * scale],
        })
    }

    /// The offset from a `point` to the face, the edge or the corner that it is beyond. It is zero inside the box. If the box is much
    /// sheared, another part may be nearer, and then the result is `None` or leads to some other point of the box.
    #[inline(always)]
    pub fn offset_from(&self, point: DVec3) -> Option<DVec3> {
        /// The foot of a point may be off its face by this share of the offset, which changes the distance only by rounding.
        const SKEW: f64 = 1e-7;
        let Self {
            corner,
            edges: [x, y, z],
            duals,
        } = *self;
        let shares_of = |offset: DVec3| {
            DVec3::new(
                duals[0].dot(offset),
                duals[1].dot(offset),
                duals[2].dot(offset),
            )
        };
        let shares = shares_of(point - corner);
        let within = shares.clamp(DVec3::ZERO, DVec3::ONE);
        let (lacking, is_beyond) = (within - shares, within.cmpne(shares).bitmask());
        let to_box = x * lacking.x + y * lacking.y + z * lacking.z;
        Some(match is_beyond.count_ones() {
            1 => {
                let axis = is_beyond.trailing_zeros() as usize;
                let offset = duals[axis] * (lacking[axis] / duals[axis].length_squared());
                let foot = shares + shares_of(offset);
                let off = foot.clamp(DVec3::ZERO, DVec3::ONE) - foot;
                let is_on_face = (x * off.x + y * off.y + z * off.z).length_squared()
                    <= SKEW * SKEW * offset.length_squared();
                is_on_face.then_some(offset)?
            }
            2 => {
                let axis = is_beyond.trailing_ones() as usize;
                let edge = self.edges[axis];
                to_box
                    + edge
                        * (-to_box.dot(edge) / edge.length_squared())
                            .clamp(-shares[axis], 1.0 - shares[axis])
            }
            _ => to_box,
        })
    }
}
