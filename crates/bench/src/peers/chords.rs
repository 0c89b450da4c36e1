//! The peer for curved paths. It cuts each path into straight chords, and fills the grid once for each slice of time. The pair
//! test also uses the chords in place of the curves.

use collision_predict::Body;

use super::Finder;
use super::driver::{Index, Packed, balls_collide, common_velocity};
use super::grid::{CELL_SIZES, Grid};
use crate::scene::TICK;

const CHORDS: usize = 12;

pub fn settings() -> Vec<Finder> {
    CELL_SIZES.map(finder).into()
}

fn finder(cell_size: f32) -> Finder {
    let (mut grid, mut states, mut chords, mut boxes) = (
        Grid::<2>::new(cell_size),
        Vec::new(),
        Vec::<Packed>::new(),
        Vec::new(),
    );
    Box::new(move |scene, pairs| {
        let seconds = scene.horizon / CHORDS as f32;
        states.clear();
        // Half a tick of acceleration makes the curve match the game's own steps.
        states.extend(scene.actors.iter().map(|actor| {
            let (body, thrust) = (actor.body, actor.acceleration.extend(0.0));
            let pull = thrust + scene.pull_at(body.position);
            (
                body.position,
                body.velocity + pull * TICK / 2.0,
                pull,
                thrust,
                body.radius,
            )
        }));
        for _ in 0..CHORDS {
            chords.clear();
            // Velocity Verlet, which is exact for a constant acceleration.
            chords.extend((0..).zip(&mut states).map(
                |(index, (position, velocity, pull, thrust, radius))| {
                    let body = Body::new(*position, *velocity + *pull * seconds / 2.0, *radius);
                    *position += body.velocity * seconds;
                    *pull = *thrust + scene.pull_at(*position);
                    *velocity = body.velocity + *pull * seconds / 2.0;
                    Packed {
                        body,
                        horizon: seconds,
                        craft: index,
                        index,
                    }
                },
            ));
            let frame = common_velocity(&chords, |chord| chord.body.velocity);
            boxes.clear();
            boxes.extend(chords.iter().map(|Packed { body, .. }| {
                let end = body.position + (body.velocity - frame) * seconds;
                [
                    body.position.min(end) - body.radius,
                    body.position.max(end) + body.radius,
                ]
            }));
            grid.update(&boxes);
            grid.self_pairs(|[a, b]| {
                if balls_collide(scene, [&chords[a as usize], &chords[b as usize]], seconds) {
                    pairs.push([a.min(b), a.max(b)]);
                }
            });
        }
        pairs.sort_unstable();
        pairs.dedup();
    })
}
