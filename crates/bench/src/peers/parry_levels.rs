//! One parry shape cast for each body against the level. It finds no pairs between the bodies.

use super::{Finder, LEVEL};
use crate::{
    level::{CELL, Level},
    scene::Scene,
};

/// Makes the peer for one level shape. It is a macro because parry2d and parry3d have the same names but no trait in common.
macro_rules! caster {
    ($parry:ident, $level:expr) => {{
        use $parry::{
            math::{Pose, Vector},
            query,
            shape::Ball,
        };
        let level = $level;
        let finder: Finder = Box::new(move |scene, pairs| {
            let options = query::ShapeCastOptions::with_max_time_of_impact(scene.horizon);
            for (index, actor) in (0..).zip(&scene.actors) {
                let [position, velocity] = [actor.body.position, actor.body.velocity]
                    .map(|it| Vector::from_slice(&it.to_array()));
                let (pose, ball) = (
                    Pose::from_translation(position),
                    Ball::new(actor.body.radius),
                );
                let hit = query::cast_shapes(
                    &Pose::IDENTITY,
                    Vector::ZERO,
                    &level,
                    &pose,
                    velocity,
                    &ball,
                    options,
                );
                if hit.is_ok_and(|hit| hit.is_some()) {
                    pairs.push([index, LEVEL]);
                }
            }
        });
        finder
    }};
}

/// One choice of settings for each kind of parry shape that can represent the level.
pub fn settings(scene: &Scene) -> Vec<Finder> {
    match scene.level.as_deref() {
        Some(Level::Tiles(map)) => {
            use parry2d::{
                math::{IVector, Pose},
                shape::{Compound, SharedShape, Voxels},
            };
            let cells: Vec<_> = map
                .cells()
                .map(|cell| IVector::new(cell.x, cell.y))
                .collect();
            let tile = SharedShape::cuboid(CELL / 2.0, CELL / 2.0);
            let tiles = cells.iter().map(|cell| {
                (
                    Pose::from_translation((cell.as_vec2() + 0.5) * CELL),
                    tile.clone(),
                )
            });
            vec![
                caster!(parry2d, Voxels::new(Vector::splat(CELL), &cells)),
                caster!(parry2d, Compound::new(tiles.collect())),
            ]
        }
        Some(Level::Terrain(terrain)) => {
            let vertices = terrain.vertices().map(|vertex| vertex.to_array().into());
            let mesh =
                parry3d::shape::TriMesh::new(vertices.collect(), terrain.triangles().collect());
            mesh.into_iter()
                .map(|mesh| caster!(parry3d, mesh))
                .collect()
        }
        Some(Level::Crates(..)) | None => Vec::new(),
    }
}
