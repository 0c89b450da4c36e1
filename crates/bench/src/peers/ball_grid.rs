//! A uniform grid that keeps each ball's numbers in its cells, and tests a pair as soon as it meets it. It is the best that we could
//! make of a grid in safe and portable Rust.
//!
//! It comes in two forms. The *plain* form compares the boxes of two balls, as most grids do. The *vector* form lays each cell out in
//! columns, so that the compiler can test the paths of eight balls at a time, with the best instructions that the processor has.

use std::array::from_fn;

use bevy::math::Vec3;
use collision_predict::Body;

use super::driver::{Bounds, Packed, balls_collide, common_velocity, swept_box};
use super::grid::{CELL_SIZES, Cells, Corners, sample};
use super::{Finder, Pair};
use crate::scene::{Role, Scene};

const LANES: usize = 8;
/// The test in `f32` only picks the pairs for the test in `f64`, so it allows this much more than the square of the radii.
const LEEWAY: f32 = 1.05;

/// The settings for a scene in which every ball pairs with every other. The grid of boxes serves the rest, since it keeps layers apart.
pub fn settings<const AXES: usize, const IS_VECTOR: bool>(scene: &Scene) -> Vec<Finder> {
    let finder = |cell_size: f32| -> Finder {
        let mut grid = BallGrid::<AXES, IS_VECTOR>::default();
        let level = fearless_simd::Level::new();
        Box::new(move |scene, pairs| match IS_VECTOR {
            true => fearless_simd::dispatch!(level, _simd => grid.find(scene, cell_size, pairs)),
            false => grid.find(scene, cell_size, pairs),
        })
    };
    let are_alike = scene.actors.iter().all(|actor| actor.role == Role::Mover);
    CELL_SIZES
        .into_iter()
        .filter(|_| are_alike)
        .map(finder)
        .collect()
}

/// A ball, with its velocity relative to the grid.
#[derive(Clone, Copy)]
struct Ball<const AXES: usize> {
    position: [f32; AXES],
    velocity: [f32; AXES],
    radius: f32,
    horizon: f32,
    craft: u32,
    index: u32,
}

impl<const AXES: usize> Ball<AXES> {
    #[inline(always)]
    fn corners(&self, horizon: f32) -> Corners<AXES> {
        let end = |axis: usize| self.position[axis] + self.velocity[axis] * horizon;
        Corners {
            low: from_fn(|axis| least(self.position[axis], end(axis)) - self.radius),
            high: from_fn(|axis| most(self.position[axis], end(axis)) + self.radius),
        }
    }

    #[inline(always)]
    fn packed(&self) -> Packed {
        let vector = |own: [f32; AXES]| {
            Vec3::from_array(from_fn(|axis| own.get(axis).copied().unwrap_or(0.0)))
        };
        Packed {
            body: Body::new(vector(self.position), vector(self.velocity), self.radius),
            horizon: self.horizon,
            craft: self.craft,
            index: self.index,
        }
    }

    /// Whether it may hit each of some `others`, with all bits set for yes.
    #[inline(always)]
    fn may_hit(&self, others: &Lanes<AXES>) -> [i32; LANES] {
        let mut hits = [0; LANES];
        for (lane, hit) in hits.iter_mut().enumerate() {
            let offset: [f32; AXES] =
                from_fn(|axis| others.position[axis][lane] - self.position[axis]);
            let velocity: [f32; AXES] =
                from_fn(|axis| self.velocity[axis] - others.velocity[axis][lane]);
            let dot = |a: [f32; AXES], b: [f32; AXES]| {
                (1..AXES).fold(a[0] * b[0], |sum, axis| sum + a[axis] * b[axis])
            };
            let time = least(
                most(dot(offset, velocity) / dot(velocity, velocity), 0.0),
                most(others.horizon[lane], self.horizon),
            );
            let (gap, radii) = (
                from_fn(|axis| offset[axis] - velocity[axis] * time),
                self.radius + others.radius[lane],
            );
            *hit = -i32::from(dot(gap, gap) <= radii * radii * LEEWAY);
        }
        hits
    }
}

// Unlike `f32::min` and `f32::max`, these are one instruction each.
#[inline(always)]
fn least(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[inline(always)]
fn most(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// The numbers of [`LANES`] balls, in columns.
#[derive(Clone, Copy)]
struct Lanes<const AXES: usize> {
    position: [[f32; LANES]; AXES],
    velocity: [[f32; LANES]; AXES],
    radius: [f32; LANES],
    horizon: [f32; LANES],
}

impl<const AXES: usize> Lanes<AXES> {
    const EMPTY: Self = Self {
        position: [[0.0; LANES]; AXES],
        velocity: [[0.0; LANES]; AXES],
        radius: [0.0; LANES],
        horizon: [0.0; LANES],
    };
}

#[derive(Default)]
struct BallGrid<const AXES: usize, const IS_VECTOR: bool> {
    balls: Vec<(Corners<AXES>, Ball<AXES>)>,
    /// The index in `entries` at which each cell starts.
    starts: Vec<u32>,
    entries: Vec<Ball<AXES>>,
    /// The boxes or the columns of the cell that is being searched.
    boxes: Vec<Corners<AXES>>,
    columns: Vec<Lanes<AXES>>,
}

impl<const AXES: usize, const IS_VECTOR: bool> BallGrid<AXES, IS_VECTOR> {
    #[inline(always)]
    fn find(&mut self, scene: &Scene, cell_size: f32, pairs: &mut Vec<Pair>) {
        let cells = self.fill(scene, cell_size);
        for (cell, range) in self.starts.windows(2).enumerate() {
            let balls = &self.entries[range[0] as usize..range[1] as usize];
            let mut test = |a: &Ball<AXES>, b: &Ball<AXES>| {
                if balls_collide(
                    scene,
                    [&a.packed(), &b.packed()],
                    most(a.horizon, b.horizon),
                ) && a.craft != b.craft
                    && cells.is_first(cell, &a.corners(scene.horizon), &b.corners(scene.horizon))
                {
                    pairs.push([a.index, b.index]);
                }
            };
            match balls.len() {
                0 | 1 => {}
                _ if IS_VECTOR => by_columns(balls, &mut self.columns, &mut test),
                _ => {
                    self.boxes.clear();
                    self.boxes
                        .extend(balls.iter().map(|ball| ball.corners(scene.horizon)));
                    for (place, (own, a)) in self.boxes.iter().zip(balls).enumerate() {
                        for (other, b) in self.boxes[..place].iter().zip(balls) {
                            if own.overlaps(other) {
                                test(a, b);
                            }
                        }
                    }
                }
            }
        }
    }

    /// Sorts the balls into cells, by a counting sort.
    fn fill(&mut self, scene: &Scene, cell_size: f32) -> Cells<AXES> {
        let (actors, frame) = (
            &scene.actors,
            common_velocity(&scene.actors, |actor| actor.body.velocity),
        );
        let sample: Vec<Bounds> = sample(actors)
            .map(|actor| swept_box(actor, frame, scene.horizon, 0.0))
            .collect();
        let mut whole = Corners::new(sample[0]);
        self.balls.clear();
        self.balls.extend((0..).zip(actors).map(|(index, actor)| {
            let ball = Ball {
                position: from_fn(|axis| actor.body.position[axis]),
                velocity: from_fn(|axis| actor.body.velocity[axis] - frame[axis]),
                radius: actor.body.radius,
                horizon: scene.horizon_of(actor),
                craft: actor.craft.unwrap_or(index),
                index,
            };
            let corners = ball.corners(scene.horizon);
            whole = Corners {
                low: from_fn(|axis| least(whole.low[axis], corners.low[axis])),
                high: from_fn(|axis| most(whole.high[axis], corners.high[axis])),
            };
            (corners, ball)
        }));
        let cells = Cells::fit(&whole, &sample, actors.len(), cell_size);
        cells.sort(
            self.balls.iter().copied(),
            &mut self.starts,
            &mut self.entries,
        );
        cells
    }
}

/// Gives `test` the pairs of `balls` that may hit. Each ball is tested against the `columns` of those before it.
#[inline(always)]
fn by_columns<const AXES: usize>(
    balls: &[Ball<AXES>],
    columns: &mut Vec<Lanes<AXES>>,
    test: &mut impl FnMut(&Ball<AXES>, &Ball<AXES>),
) {
    columns.clear();
    columns.resize(balls.len().div_ceil(LANES), Lanes::EMPTY);
    for (place, ball) in balls.iter().enumerate() {
        let (lanes, lane) = (&mut columns[place / LANES], place % LANES);
        for axis in 0..AXES {
            (lanes.position[axis][lane], lanes.velocity[axis][lane]) =
                (ball.position[axis], ball.velocity[axis]);
        }
        (lanes.radius[lane], lanes.horizon[lane]) = (ball.radius, ball.horizon);
    }
    for (place, ball) in balls.iter().enumerate() {
        for (first, lanes) in (0..place).step_by(LANES).zip(&*columns) {
            let mut hits = ball.may_hit(lanes);
            (0..)
                .zip(&mut hits)
                .for_each(|(lane, hit)| *hit &= -i32::from(lane < (place - first) as i32));
            if hits.iter().fold(0, |any, hit| any | hit) != 0 {
                (first..)
                    .zip(hits)
                    .filter(|(_, hit)| *hit != 0)
                    .for_each(|(other, _)| test(ball, &balls[other]));
            }
        }
    }
}
