//! The plane that a craft moves in, and the squares of it that are mapped.

use bevy_math::{DMat3, DVec2, DVec3, Vec3Swizzles};

use crate::shape::Aabb;

/// A frame whose x and y lie in the plane, and whose z is up. In 2D it is the frame of the world.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Plane {
    /// Turns a vector of the world into this frame.
    pub turn: DMat3,
}

impl Plane {
    /// The plane across a unit vector.
    pub fn across(up: DVec3) -> Self {
        let first = if up.x.abs() < 0.5 { DVec3::X } else { DVec3::Y };
        let x = first.reject_from_normalized(up).normalize();
        Self {
            turn: DMat3::from_cols(x, up.cross(x), up).transpose(),
        }
    }

    pub fn local(&self, vector: DVec3) -> DVec3 {
        self.turn * vector
    }

    pub fn world(&self, vector: DVec2, height: f64) -> DVec3 {
        self.turn.transpose() * vector.extend(height)
    }

    /// The corners of a rectangle that holds a box of the world, as seen from above. They are NaN if the box has no end.
    pub fn shadow(&self, aabb: Aabb) -> [DVec2; 2] {
        let (centre, half) = (
            self.local(aabb.centre()).xy(),
            (self.turn.abs() * aabb.half_size()).xy(),
        );
        [centre - half, centre + half]
    }
}

/// A square of the plane.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Square {
    pub centre: DVec2,
    /// Half of its side.
    pub half: f64,
}

impl Square {
    /// Its corners, anticlockwise.
    pub fn corners(&self) -> [DVec2; 4] {
        [
            DVec2::ONE,
            DVec2::new(-1.0, 1.0),
            DVec2::NEG_ONE,
            DVec2::new(1.0, -1.0),
        ]
        .map(|way| self.centre + way * self.half)
    }

    pub fn widened(self, by: f64) -> Self {
        Self {
            half: self.half + by,
            ..self
        }
    }

    /// Whether it overlaps the rectangle between two corners. It overlaps one whose corners are NaN.
    pub fn overlaps(&self, [low, high]: [DVec2; 2]) -> bool {
        !(low.cmpgt(self.centre + self.half) | high.cmplt(self.centre - self.half)).any()
    }

    /// The part of a segment that is inside it.
    pub fn clip(&self, [from, to]: [DVec2; 2]) -> Option<[DVec2; 2]> {
        let (start, way, mut shares) = (from - self.centre, to - from, [0.0_f64, 1.0]);
        for axis in 0..2 {
            let [one, other] = [-self.half, self.half].map(|edge| (edge - start[axis]) / way[axis]);
            if way[axis] != 0.0 {
                shares = [shares[0].max(one.min(other)), shares[1].min(one.max(other))];
            } else if start[axis].abs() > self.half {
                return None;
            }
        }
        (shares[0] <= shares[1]).then(|| shares.map(|share| from.lerp(to, share)))
    }
}
