//! The crowds' starting points and goals. Unless a scene says otherwise, a craft has a radius of 0.5 and a speed of 1.

use std::f32::consts::TAU;

use bevy::prelude::*;
use fastrand::Rng;

/// The gap that every craft wants.
pub const MARGIN: f32 = 0.1;
/// The wall lies along x = 0, and covers this range of y on each side of the origin. That leaves a door four bodies wide.
pub const DOOR_POSTS: [f32; 2] = [2.0, 60.0];

#[derive(Clone, Copy)]
pub struct Craft {
    pub start: Vec3,
    pub goal: Vec3,
    pub radius: f32,
    pub speed: f32,
    pub acceleration: f32,
    pub priority: f32,
}

#[derive(Default)]
pub struct Crowd {
    pub name: String,
    pub crafts: Vec<Craft>,
    pub is_3d: bool,
    pub has_door: bool,
    /// How many shots are fired each second.
    pub shots: f32,
    /// The time limit of the flight.
    pub seconds: f32,
}

impl Crowd {
    /// A crowd whose time limit is four times its `straight_flight`.
    fn new(name: impl Into<String>, crafts: impl IntoIterator<Item = Craft>) -> Self {
        let crowd = Self {
            name: name.into(),
            crafts: crafts.into_iter().collect(),
            ..default()
        };
        Self {
            seconds: 4.0 * crowd.straight_flight(),
            ..crowd
        }
    }

    /// The seconds that the last craft would take to arrive with nothing in its way.
    pub fn straight_flight(&self) -> f32 {
        let times = self
            .crafts
            .iter()
            .map(|craft| craft.start.distance(craft.goal) / craft.speed);
        times.fold(0.0, f32::max)
    }
}

fn person(start: Vec3, goal: Vec3) -> Craft {
    Craft {
        start,
        goal,
        radius: 0.5,
        speed: 1.0,
        acceleration: f32::INFINITY,
        priority: 1.0,
    }
}

/// The scenes that are flown to their end.
pub fn trials() -> Vec<Crowd> {
    let others = [
        sphere(200),
        crossing(),
        door("200 through a door", 200, 1),
        door("60 through it both ways", 30, 2),
        shots(),
        ships(),
    ];
    [2, 4, 8, 100, 250]
        .map(ring)
        .into_iter()
        .chain(others)
        .collect()
}

/// The scenes that are only timed.
pub fn loads() -> Vec<Crowd> {
    let kinds = [
        ("open field", 3.0, false),
        ("dense field", 1.25, false),
        ("open space", 3.0, true),
    ];
    kinds
        .into_iter()
        .flat_map(|kind| [10_000, 100_000].map(|count| field(kind, count)))
        .collect()
}

fn ring(count: usize) -> Crowd {
    let radius = (2.0 * count as f32 / TAU).max(5.0);
    let places = (0..count)
        .map(|index| (Vec2::from_angle(TAU * index as f32 / count as f32) * radius).extend(0.0));
    Crowd::new(
        format!("ring of {count}"),
        places.map(|place| person(place, -place)),
    )
}

/// Crafts on a sphere, which swap places with the crafts directly opposite. The golden angle spreads them evenly.
fn sphere(count: usize) -> Crowd {
    let places = (0..count / 2).flat_map(|index| {
        let height = 1.0 - (index as f32 + 0.5) / (count / 2) as f32;
        let around = Vec2::from_angle(2.399_963 * index as f32) * (1.0 - height * height).sqrt();
        [10.0, -10.0].map(|radius| Vec3::new(around.x, height, around.y) * radius)
    });
    Crowd {
        is_3d: true,
        ..Crowd::new(
            format!("sphere of {count}"),
            places.map(|place| person(place, -place)),
        )
    }
}

/// Positions in rows of `width`. The rows are centred on y = 0, and run back from x = 0 toward negative x.
fn block(count: usize, width: usize, spacing: f32) -> impl Iterator<Item = Vec3> {
    (0..count).map(move |index| {
        Vec3::new(
            -((index / width) as f32),
            (index % width) as f32 - (width - 1) as f32 / 2.0,
            0.0,
        ) * spacing
    })
}

fn crossing() -> Crowd {
    let eastward =
        block(100, 10, 2.0).map(|place| person(place - Vec3::X * 12.0, place + Vec3::X * 30.0));
    Crowd::new(
        "two blocks of 100 cross",
        eastward.flat_map(|craft| [craft, person(craft.start.yxz(), craft.goal.yxz())]),
    )
}

/// `count` crafts on each of one or two `sides` of the wall, which go through the door and form a block again beyond it.
fn door(name: &str, count: usize, sides: usize) -> Crowd {
    let width = (count as f32).sqrt().round() as usize;
    let beyond = 8.0 + (count / width) as f32 * 1.6;
    let crafts = [1.0, -1.0].into_iter().take(sides).flat_map(|side| {
        block(count, width, 1.6).map(move |place| {
            person(
                (place - Vec3::X * 4.0) * side,
                (place + Vec3::X * beyond) * side,
            )
        })
    });
    Crowd {
        has_door: true,
        seconds: 240.0,
        ..Crowd::new(name, crafts)
    }
}

fn shots() -> Crowd {
    let crafts = block(100, 10, 2.5).map(|place| person(place, place + Vec3::X * 22.0));
    Crowd {
        shots: 2.0,
        seconds: 60.0,
        ..Crowd::new("100 among shots", crafts)
    }
}

/// Ships of mixed sizes, speeds and priorities. Each takes from half a second to three seconds to reach its top speed.
fn ships() -> Crowd {
    let (mut rng, mut crafts) = (Rng::with_seed(1), Vec::<Craft>::new());
    while crafts.len() < 100 {
        let mut place = || Vec3::new(rng.f32() - 0.5, rng.f32() - 0.5, 0.0) * 70.0;
        let (start, goal, speed) = (place(), place(), 1.0 + 5.0 * rng.f32());
        let ship = Craft {
            radius: 0.3 + 1.7 * rng.f32().powi(2),
            speed,
            acceleration: speed * (0.33 + 1.67 * rng.f32()),
            priority: [0.5, 1.0, 4.0][rng.usize(..3)],
            ..person(start, goal)
        };
        let room = |other: &Craft| {
            other.start.distance(start).min(other.goal.distance(goal)) - other.radius - ship.radius
        };
        if crafts.iter().all(|other| room(other) > 0.5) {
            crafts.push(ship);
        }
    }
    Crowd::new("100 mixed ships", crafts)
}

/// Crafts on a rough lattice, each going its own way.
fn field((name, spacing, is_3d): (&str, f32, bool), count: usize) -> Crowd {
    let (mut rng, axes) = (Rng::with_seed(2), Vec3::new(1.0, 1.0, f32::from(is_3d)));
    let width = (count as f32).powf(1.0 / axes.element_sum()).ceil() as usize;
    let mut any = || (Vec3::new(rng.f32(), rng.f32(), rng.f32()) - 0.5) * axes;
    let mut crafts: Vec<_> = (0..count)
        .map(|index| {
            let cell = Vec3::from_array(
                [index % width, index / width % width, index / width / width]
                    .map(|cell| cell as f32),
            );
            let start = cell * spacing + any() * (spacing - 1.0 - MARGIN);
            person(start, start + any().normalize_or(Vec3::X) * 100.0)
        })
        .collect();
    // In a game, neighbours are seldom spawned one after another.
    rng.shuffle(&mut crafts);
    Crowd {
        is_3d,
        ..Crowd::new(name, crafts)
    }
}
