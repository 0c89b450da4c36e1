//! Puts the parts of a collider together as one of the plugin's shapes.

use core::f32::consts::{PI, TAU};

use bevy::prelude::*;

use crate::scale::Fit;
use crate::space::Space;

/// A cylinder or a cone is wrapped in a hull with this many sides, whose corners stick out by 0.5% of the radius.
const SIDES: usize = 32;
/// How closely a curve is followed in 2D, as a share of its size.
const CLOSENESS: f32 = 1e-3;

/// Collects the parts of one collider. Its methods take the engine's lengths, which already include the entity's scale.
pub struct Outline<V: Space> {
    scale: Fit,
    parts: Vec<(Vec3, V::Shape)>,
    /// The radius of the last part that was a ball about the origin.
    ball: Option<f32>,
}

/// The component that a collider becomes.
#[derive(Clone)]
pub(crate) enum Traced<V: Space> {
    Ball(V::Ball),
    Shape(V::Shape),
}

impl<V: Space> Outline<V> {
    pub(crate) fn new(scale: Fit) -> Self {
        Self {
            scale,
            parts: Vec::new(),
            ball: None,
        }
    }

    /// The finished shape, grown by the collider's `margin`. `None` if it has no parts, which can happen with a voxel collider.
    pub(crate) fn finish(mut self, margin: f32) -> Option<Traced<V>> {
        let margin = margin / self.scale.largest;
        let whole = match (&self.parts[..], self.ball) {
            ([], _) => return None,
            ([_], Some(radius)) => return Some(Traced::Ball(V::ball(radius + margin))),
            ([(Vec3::ZERO, _)], None) => self.parts.remove(0).1,
            _ => V::compound(self.parts.into_iter()),
        };
        Some(Traced::Shape(V::rounded(whole, margin)))
    }

    fn unscaled(&self, points: impl IntoIterator<Item = V>) -> Vec<Vec3> {
        points
            .into_iter()
            .map(|point| self.scale.place(point.in_3d()))
            .collect()
    }

    /// Adds all that is within `radius` of the hull of some points.
    pub fn hull(&mut self, points: impl IntoIterator<Item = V>, radius: f32) {
        let (points, radius) = (self.unscaled(points), radius / self.scale.largest);
        if points == [Vec3::ZERO] {
            self.ball = Some(radius);
        }
        self.parts
            .push((Vec3::ZERO, V::rounded(V::hull(&points), radius)));
    }

    /// Adds a box that is rounded by `radius`. `place` transforms each corner.
    pub fn cuboid(&mut self, [min, max]: [V; 2], radius: f32, place: impl Fn(V) -> V) {
        let corners = (0..if V::IS_FLAT { 4 } else { 8 }).map(|corner: u8| {
            let is_high = BVec3::from([1, 2, 4].map(|bit| corner & bit != 0));
            place(V::of(Vec3::select(is_high, max.in_3d(), min.in_3d())))
        });
        self.hull(corners, radius);
    }

    /// Adds line segments. Each run of segments that join end to start becomes one polyline.
    pub fn segments(&mut self, segments: impl Iterator<Item = [V; 2]>) {
        let segments: Vec<_> = segments.collect();
        for chain in segments.chunk_by(|one, next| one[1].in_3d() == next[0].in_3d()) {
            let points = self.unscaled(
                [chain[0][0]]
                    .into_iter()
                    .chain(chain.iter().map(|ends| ends[1])),
            );
            self.parts.push((Vec3::ZERO, V::polyline(&points)));
        }
    }

    /// Adds triangles, each of which is three indices of `vertices`.
    pub fn mesh(&mut self, vertices: impl Iterator<Item = V>, triangles: &[[u32; 3]]) {
        self.parts
            .push((Vec3::ZERO, V::mesh(self.unscaled(vertices), triangles)));
    }

    /// Adds the half-space whose surface passes through `point`, with this outward `normal`.
    pub fn half_space(&mut self, point: V, normal: V) {
        let undo = self.scale.undo;
        self.parts.push((
            self.scale.place(point.in_3d()),
            V::half_space(undo.inverse().transpose() * normal.in_3d()),
        ));
    }
}

impl Outline<Vec2> {
    /// Adds a hull around any convex shape, given its furthest point in each direction.
    pub fn convex(&mut self, support: impl Fn(Vec2) -> Vec2, radius: f32) {
        let mut corners = [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y, Vec2::X]
            .map(&support)
            .to_vec();
        let (slack, mut index, mut proud) =
            (CLOSENESS * corners[0].distance(corners[2]), 0, 0.0_f32);
        // An edge is split for as long as the shape bulges past it.
        while let [from, to, ..] = corners[index..] {
            let outward = (from - to).perp().try_normalize();
            match outward.map(|outward| (support(outward), (support(outward) - from).dot(outward)))
            {
                Some((point, bulge)) if bulge > slack && corners.len() < 8 * SIDES => {
                    corners.insert(index + 1, point)
                }
                last => {
                    (index, proud) = (index + 1, proud.max(last.map_or(0.0, |(_, bulge)| bulge)))
                }
            }
        }
        self.hull(corners, radius + proud);
    }
}

impl Outline<Vec3> {
    /// Adds a hull around a cylinder or a cone, given the height and the radius of each end. `place` transforms each corner.
    pub fn turned(&mut self, ends: [[f32; 2]; 2], radius: f32, place: impl Fn(Vec3) -> Vec3) {
        let corners = (0..SIDES).flat_map(|side| {
            let (sin, cos) = libm::sincosf(TAU * side as f32 / SIDES as f32);
            let across = Vec3::new(cos, 0.0, sin) / libm::cosf(PI / SIDES as f32);
            ends.map(|[height, radius]| (across * radius).with_y(height))
        });
        self.hull(corners.map(place), radius);
    }
}
