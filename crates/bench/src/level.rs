//! Seeded levels as plain data, from which the plugin and parry each build their own shapes.

use bevy::{math::Vec3Swizzles, prelude::*};
use collision_predict::prelude::*;
use fastrand::Rng;

/// The side of a tile, and of each square of terrain.
pub const CELL: f32 = 16.0;

pub enum Level {
    Tiles(TileMap),
    Terrain(Terrain),
    /// The centre and the size of each crate, and whether they are round.
    Crates(Vec<[Vec2; 2]>, bool),
}

/// Blocks of 1 to 8 tiles each way, which fill a quarter of a square.
pub struct TileMap {
    side: i32,
    is_solid: Vec<bool>,
}

/// Rolling hills with a rough surface, up to about 60 high. Up is z.
pub struct Terrain {
    /// The number of vertices along each side.
    side: u32,
    heights: Vec<f32>,
}

impl Level {
    pub fn tiles(count: usize, rng: &mut Rng) -> Self {
        let side = (4 * count).isqrt() as i32;
        let (mut is_solid, mut left) = (vec![false; (side * side) as usize], count);
        while left > 0 {
            let [columns, rows] = [(); 2].map(|()| {
                let first = rng.i32(0..side);
                first..side.min(first + rng.i32(1..=8))
            });
            for index in rows.flat_map(|y| columns.clone().map(move |x| (y * side + x) as usize)) {
                if left > 0 && !std::mem::replace(&mut is_solid[index], true) {
                    left -= 1;
                }
            }
        }
        Self::Tiles(TileMap { side, is_solid })
    }

    pub fn terrain(triangles: usize, rng: &mut Rng) -> Self {
        let side = (triangles / 2).isqrt() as u32 + 1;
        let height = |index: u32| {
            let [x, y] = [index % side, index / side].map(|step| step as f32);
            30.0 + 20.0 * (x / 7.0).sin() * (y / 9.0).sin()
                + 8.0 * ((x + y) / 3.0).sin()
                + 4.0 * rng.f32()
        };
        let heights = (0..side * side).map(height).collect();
        Self::Terrain(Terrain { side, heights })
    }

    /// Scatters `count` crates as densely as the field's bodies, in a square whose lowest corner is `corner`.
    pub fn crates(count: usize, corner: Vec2, are_round: bool, rng: &mut Rng) -> Self {
        let side = 100.0 * (count as f32).sqrt();
        let mut any = || vec2(rng.f32(), rng.f32());
        Self::Crates(
            (0..count)
                .map(|_| [corner + any() * side, 4.0 + any() * 8.0])
                .collect(),
            are_round,
        )
    }

    /// A random position in the level, or `None` for the crates, which bodies do not move among.
    pub fn any_place(&self, rng: &mut Rng) -> Option<Vec3> {
        let place = vec2(rng.f32(), rng.f32()) * CELL;
        match self {
            Self::Tiles(map) => Some((place * map.side as f32).extend(0.0)),
            Self::Terrain(terrain) => {
                Some((place * (terrain.side - 1) as f32).extend(200.0 * rng.f32()))
            }
            Self::Crates(..) => None,
        }
    }

    /// The game's own rough test of whether a body has run into the level.
    pub fn blocks(&self, position: Vec3, radius: f32) -> bool {
        let corners = [[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]];
        let mut cells = (corners.into_iter()).map(|signs| {
            ((position.xy() + Vec2::from(signs) * radius) / CELL)
                .floor()
                .as_ivec2()
        });
        match self {
            Self::Tiles(map) => cells.any(|cell| map.is_solid(cell)),
            Self::Terrain(terrain) => cells.any(|cell| position.z - radius < terrain.top(cell)),
            Self::Crates(..) => false,
        }
    }

    pub fn spawn(&self, world: &mut World) {
        match self {
            Self::Tiles(map) => {
                _ = world.spawn(BoundingShape2d::tiles(Vec2::splat(CELL), map.cells()))
            }
            Self::Terrain(terrain) => {
                _ = world.spawn(BoundingShape3d::mesh(
                    terrain.vertices(),
                    terrain.triangles(),
                ))
            }
            Self::Crates(crates, true) => {
                world.spawn_batch(crates.iter().map(|&[centre, size]| {
                    (
                        Transform::from_translation(centre.extend(0.0)),
                        BoundingCircle2d::new(size.x / 2.0),
                    )
                }));
            }
            Self::Crates(crates, false) => {
                world.spawn_batch(crates.iter().map(|&[centre, size]| {
                    (
                        Transform::from_translation(centre.extend(0.0)),
                        BoundingShape2d::rectangle(size),
                    )
                }));
            }
        }
    }
}

impl TileMap {
    fn is_solid(&self, cell: IVec2) -> bool {
        cell.min_element() >= 0
            && cell.max_element() < self.side
            && self.is_solid[(cell.y * self.side + cell.x) as usize]
    }

    pub fn cells(&self) -> impl Iterator<Item = IVec2> {
        let all =
            (0..self.side * self.side).map(|index| ivec2(index % self.side, index / self.side));
        all.filter(|&cell| self.is_solid(cell))
    }
}

impl Terrain {
    /// The height of the highest corner of `cell`.
    fn top(&self, cell: IVec2) -> f32 {
        let cell = cell
            .clamp(IVec2::ZERO, IVec2::splat(self.side as i32 - 2))
            .as_uvec2();
        let corners =
            [0, 1, self.side, self.side + 1].map(|step| cell.y * self.side + cell.x + step);
        corners
            .map(|index| self.heights[index as usize])
            .into_iter()
            .fold(0.0, f32::max)
    }

    pub fn vertices(&self) -> impl Iterator<Item = Vec3> {
        let place = |index: u32| uvec2(index % self.side, index / self.side).as_vec2() * CELL;
        (0..)
            .zip(&self.heights)
            .map(move |(index, &height)| place(index).extend(height))
    }

    pub fn triangles(&self) -> impl Iterator<Item = [u32; 3]> {
        let side = self.side;
        let squares = (0..side * (side - 1)).filter(move |index| index % side < side - 1);
        squares.flat_map(move |at| [[at, at + 1, at + side + 1], [at, at + side + 1, at + side]])
    }
}
