//! Seeded layouts of walls for crafts that steer, and a field in which they stand: in 2D, or on a floor in 3D.

use std::{cmp::Reverse, collections::BinaryHeap};

use bevy_math::Dir3;

use super::{crowds::Crowd, scenes::between, *};

pub const LIMITS: DodgeLimits = DodgeLimits::new(2.0);
/// Every layout lies within this distance of the origin along each axis.
pub const HALF: f32 = 17.0;

/// A rectangle with rounded corners: its centre, its half size, its angle and the radius of its rounding.
pub type Block = (Vec2, Vec2, f32, f32);

pub fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("SEEDS").map_or(usual, |count| count.parse().unwrap())
}

pub fn anywhere(rng: &mut Rng, half: f32) -> Vec2 {
    vec2(between(rng, -half, half), between(rng, -half, half))
}

pub fn clearance(blocks: &[Block], point: Vec2) -> f32 {
    let distance = |&(centre, half, angle, radius): &Block| {
        (Vec2::from_angle(-angle).rotate(point - centre).abs() - half)
            .max(Vec2::ZERO)
            .length()
            - radius
    };
    blocks.iter().map(distance).fold(f32::INFINITY, f32::min)
}

pub fn one_wall(rng: &mut Rng) -> Vec<Block> {
    vec![(
        anywhere(rng, 2.0),
        vec2(between(rng, 0.05, 1.0), between(rng, 3.0, 10.0)),
        between(rng, -0.7, 0.7),
        0.0,
    )]
}

pub fn posts(rng: &mut Rng) -> Vec<Block> {
    let (spacing, way) = (
        between(rng, 1.1, 1.95),
        Vec2::from_angle(between(rng, 1.0, 2.1)),
    );
    (-4..=4)
        .map(|post| (way * spacing * post as f32, Vec2::ZERO, 0.0, 0.5))
        .collect()
}

/// Three walls that overlap at their ends, and are open toward -x.
pub fn pocket(rng: &mut Rng) -> Vec<Block> {
    let (depth, width, angle) = (
        between(rng, 0.5, 4.0),
        between(rng, 1.0, 5.0),
        between(rng, -0.5, 0.5),
    );
    let walls = [
        (vec2(depth, 0.0), vec2(0.3, width)),
        (Vec2::Y * width, vec2(depth, 0.3)),
        (Vec2::Y * -width, vec2(depth, 0.3)),
    ];
    walls
        .map(|(centre, half)| (Vec2::from_angle(angle).rotate(centre), half, angle, 0.0))
        .into()
}

pub fn town(rng: &mut Rng) -> Vec<Block> {
    (0..24)
        .map(|_| {
            (
                anywhere(rng, 11.0),
                vec2(between(rng, 0.3, 2.2), between(rng, 0.3, 2.2)),
                between(rng, 0.0, 3.0),
                [0.0, 0.3][rng.usize(..2)],
            )
        })
        .collect()
}

/// A maze of 11 by 11 tiles of this `size`, in which one way leads from each room to each other.
pub fn maze(rng: &mut Rng, size: f32) -> Vec<IVec2> {
    assert!(6.0 * size <= HALF);
    maze_within(rng, 4)
}

/// The walls of such a maze, whose rooms are at most this `far` from its middle along each axis. That must be an even number.
pub fn maze_within(rng: &mut Rng, far: i32) -> Vec<IVec2> {
    let (mut open, mut stack) = (vec![IVec2::ZERO], vec![IVec2::ZERO]);
    while let Some(&room) = stack.last() {
        let ways: Vec<_> = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y]
            .into_iter()
            .filter(|&way| {
                (room + 2 * way).abs().max_element() <= far && !open.contains(&(room + 2 * way))
            })
            .collect();
        match rng.choice(ways) {
            Some(way) => {
                open.extend([room + way, room + 2 * way]);
                stack.push(room + 2 * way);
            }
            None => _ = stack.pop(),
        }
    }
    let side = 2 * far + 3;
    (0..side * side)
        .map(|cell| IVec2::new(cell % side, cell / side) - (far + 1))
        .filter(|cell| !open.contains(cell))
        .collect()
}

/// The length of the shortest way between two points for a craft of this `radius`.
pub fn shortest(blocks: &[Block], radius: f32, [from, to]: [Vec2; 2]) -> Option<f32> {
    lengths_from(blocks, radius, from)(to)
}

/// The length of the shortest way to each point, by Dijkstra's method on a grid with knight's moves.
pub fn lengths_from(
    blocks: &[Block],
    radius: f32,
    from: Vec2,
) -> impl Fn(Vec2) -> Option<f32> + use<> {
    const CELL: f32 = 0.2;
    let side = (2.0 * HALF / CELL) as i32 + 1;
    let index = move |point: Vec2| {
        ((point + HALF) / CELL)
            .round()
            .as_ivec2()
            .dot(IVec2::new(1, side))
    };
    let place = |cell: i32| IVec2::new(cell % side, cell / side).as_vec2() * CELL - HALF;
    let (mut lengths, mut open) = (
        vec![None; (side * side) as usize],
        BinaryHeap::from([Reverse((0, index(from)))]),
    );
    while let Some(Reverse((bits, cell))) = open.pop() {
        if lengths[cell as usize].is_some() {
            continue;
        }
        lengths[cell as usize] = Some(f32::from_bits(bits));
        if place(cell).abs().max_element() < HALF - 3.0 * CELL
            && clearance(blocks, place(cell)) > radius
        {
            for step in [[1, 0], [2, 1], [1, 1], [1, 2]]
                .map(IVec2::from)
                .into_iter()
                .flat_map(|step| [step, step.perp(), -step, -step.perp()])
            {
                let next = cell + step.dot(IVec2::new(1, side));
                if lengths[next as usize].is_none() {
                    open.push(Reverse((
                        (f32::from_bits(bits) + CELL * step.as_vec2().length()).to_bits(),
                        next,
                    )));
                }
            }
        }
    }
    move |to| lengths[index(to) as usize]
}

/// A point within `half` of `centre` that is clear of the blocks and of the `taken` points.
pub fn free_point(
    blocks: &[Block],
    taken: &mut Vec<Vec2>,
    rng: &mut Rng,
    centre: Vec2,
    half: f32,
) -> Vec2 {
    let point = std::iter::repeat_with(|| centre + anywhere(rng, half))
        .take(100_000)
        .find(|&point| {
            clearance(blocks, point) > 0.7 && taken.iter().all(|other| other.distance(point) > 1.3)
        });
    taken.extend(point);
    point.expect("the layout has no room left")
}

/// Lets one layout stand in 2D, or on a floor in 3D.
pub trait Land: Space {
    /// The point at this `height` over a point of the layout.
    fn lift(point: Vec2, height: f32) -> Self;
    fn flat(self) -> Vec2;
    fn steering(limits: DodgeLimits) -> Steering<Self>;
    fn floor(game: &mut Game) -> Option<Entity>;
}

impl Land for Vec2 {
    fn lift(point: Vec2, _: f32) -> Self {
        point
    }
    fn flat(self) -> Vec2 {
        self
    }
    fn steering(limits: DodgeLimits) -> Steering<Self> {
        Steering::new(limits)
    }
    fn floor(_: &mut Game) -> Option<Entity> {
        None
    }
}

impl Land for Vec3 {
    fn lift(point: Vec2, height: f32) -> Self {
        vec3(point.x, height, -point.y)
    }
    fn flat(self) -> Vec2 {
        vec2(self.x, -self.z)
    }
    fn steering(limits: DodgeLimits) -> Steering<Self> {
        Steering::new(limits).on_ground(Dir3::Y)
    }
    fn floor(game: &mut Game) -> Option<Entity> {
        Some(game.spawn((
            Transform::from_xyz(0.0, -1.0, 0.0),
            BoundingShape3d::cuboid(vec3(900.0, 2.0, 900.0)),
        )))
    }
}

impl<V: Land> Crowd<V> {
    /// A field with these `blocks` in it.
    pub fn among(blocks: &[Block]) -> Self {
        let mut crowd = Self::new();
        crowd.floors.extend(V::floor(&mut crowd.game));
        blocks.iter().for_each(|&block| _ = crowd.build(block));
        crowd
    }

    pub fn build(&mut self, (centre, half, angle, radius): Block) -> Entity {
        let corners = [half, half.with_x(-half.x), -half, half.with_y(-half.y)]
            .map(|corner| Vec2::from_angle(angle).rotate(corner));
        let points =
            [-1.0, 5.0].map(|height| corners.map(|corner| V::lift(corner, height).to_world()));
        self.game.spawn((
            Transform::from_translation(V::lift(centre, 0.0).to_world()),
            V::hull(points.as_flattened(), radius),
        ))
    }

    /// Adds a craft of this `radius` that goes between two `ends`.
    pub fn send(&mut self, [from, to]: [Vec2; 2], radius: f32, limits: DodgeLimits) -> Entity {
        self.add(
            V::lift(from, radius),
            radius,
            V::steering(limits).with_goal(V::lift(to, radius)),
        )
    }

    pub fn count(&self, status: SteeringStatus) -> usize {
        self.members()
            .into_iter()
            .filter(|&member| self.steering(member).status() == status)
            .count()
    }

    /// Fails unless all the members have arrived by the time that the clock shows some `seconds`, and none has touched anything.
    #[track_caller]
    pub fn run_until_all_arrive(&mut self, seconds: f32, context: impl core::fmt::Debug) {
        while self.count(SteeringStatus::Arrived) < self.members().len() {
            let late = self
                .members()
                .into_iter()
                .filter(|&it| self.steering(it).status() != SteeringStatus::Arrived);
            let late = late.map(|it| {
                (
                    self.position(it).to_world(),
                    self.steering(it).goal().unwrap().to_world(),
                    self.steering(it).status(),
                )
            });
            assert!(
                self.seconds < seconds,
                "{context:?} in {}D: {:?}",
                V::AXES,
                Vec::from_iter(late.map(|it| format!("{:.1} to {:.1} {:?}", it.0, it.1, it.2)))
            );
            self.tick();
        }
        assert!(
            self.touched.is_empty() && self.least_gap > -0.1,
            "{context:?} in {}D: {:?}, {}",
            V::AXES,
            self.touched,
            self.least_gap
        );
    }
}

/// The blocks of some square `cells` of this `size`.
pub fn blocks_of(cells: &[IVec2], size: f32) -> Vec<Block> {
    cells
        .iter()
        .map(|cell| (cell.as_vec2() * size, Vec2::splat(size / 2.0), 0.0, 0.0))
        .collect()
}

/// Sends some `crafts` between places within `half` of the origin that are joined to a `hub`, or with `is_shared` to that hub.
pub fn cross<V: Land>(
    blocks: &[Block],
    (half, crafts): (f32, usize),
    (hub, is_shared): (Vec2, bool),
    rng: &mut Rng,
) -> Crowd<V> {
    let (mut crowd, mut taken, lengths) = (
        Crowd::among(blocks),
        [Vec::new(), Vec::new()],
        lengths_from(blocks, 0.65, hub),
    );
    while crowd.members().len() < crafts {
        let [from, to] = taken
            .each_mut()
            .map(|taken| free_point(blocks, taken, rng, Vec2::ZERO, half));
        if lengths(from).and(lengths(to)).is_some() {
            crowd.send([from, if is_shared { hub } else { to }], 0.5, LIMITS);
        }
    }
    crowd
}

/// How many crafts a crowd has: as `usual`, or as the environment variable `CRAFTS` says.
pub fn crafts(usual: usize) -> usize {
    std::env::var("CRAFTS").map_or(usual, |count| count.parse().unwrap())
}
