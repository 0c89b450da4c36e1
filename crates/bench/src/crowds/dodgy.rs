//! The peer for steering: optimal reciprocal collision avoidance (ORCA) from dodgy_2d and dodgy_3d, with a grid to find
//! neighbours.

use std::{borrow::Cow, fmt, time::Instant};

use bevy::prelude::*;
use fastrand::Rng;

use super::flight::{Flight, Pilot, SHOT_RADIUS};
use super::grid::Grid;
use super::scenes::{DOOR_POSTS, MARGIN};
use crate::scene::TICK;

/// The size of the random change to each preferred velocity. The examples of ORCA's authors add such noise to break symmetries.
const JOG: f32 = 1e-3;
/// dodgy's obstacles are polygons, so a wall needs some thickness.
const WALL_THICKNESS: f32 = 2e-3;

#[derive(Clone, Copy)]
pub struct Settings {
    horizon: f32,
    neighbours: usize,
    per_cell: f32,
}

impl Settings {
    pub fn all() -> impl Iterator<Item = Self> {
        let with = |horizon| {
            [6, 10].map(|neighbours| Self {
                horizon,
                neighbours,
                per_cell: 4.0,
            })
        };
        [0.25, 0.5, 1.0, 2.0, 5.0].into_iter().flat_map(with)
    }

    /// The settings to time, which differ only in cell size. They use as many neighbours as the plugin does, which is the fewest
    /// that include every craft that can be touching.
    pub fn for_cost(is_3d: bool) -> impl Iterator<Item = Self> {
        let neighbours = if is_3d { 10 } else { 6 };
        [2.0, 3.0, 5.0].into_iter().map(move |per_cell| Self {
            horizon: 2.0,
            neighbours,
            per_cell,
        })
    }
}

impl fmt::Display for Settings {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} s, {}", self.horizon, self.neighbours)
    }
}

pub struct Dodgy {
    settings: Settings,
    grid: Grid,
    rng: Rng,
}

/// The position, the velocity, the radius and the responsibility.
type Agent = (Vec3, Vec3, f32, f32);

impl Dodgy {
    pub fn new(settings: Settings) -> Self {
        Self {
            settings,
            grid: Grid::default(),
            rng: Rng::with_seed(4),
        }
    }

    /// Returns a new velocity for each craft. `choose` is given the craft, its neighbours, its preferred velocity and its top
    /// speed. `convert` makes dodgy's agents.
    fn each<A: Clone>(
        &mut self,
        flight: &Flight,
        convert: impl Fn(Agent) -> A,
        choose: impl Fn(&A, &[Cow<A>], Vec3, f32) -> Vec3,
    ) -> Vec<Vec3> {
        let (
            crafts,
            Settings {
                horizon,
                neighbours,
                per_cell,
            },
        ) = (&flight.crowd.crafts, self.settings);
        self.grid.fill(&flight.positions, per_cell);
        let agent = |&(position, index): &(Vec3, u32)| {
            let craft = &crafts[index as usize];
            convert((
                position,
                flight.velocities[index as usize],
                craft.radius + MARGIN / 2.0,
                1.0 / craft.priority,
            ))
        };
        let agents: Vec<_> = self.grid.points.iter().map(agent).collect();
        let shots = flight.shots.iter().map(|shot| {
            (
                shot,
                convert((
                    shot.position,
                    shot.velocity,
                    SHOT_RADIUS + MARGIN / 2.0,
                    0.0,
                )),
            )
        });
        let shots: Vec<_> = shots.collect();
        let furthest = crafts
            .iter()
            .map(|craft| craft.radius + MARGIN + craft.speed * horizon)
            .fold(0.0, f32::max);
        let (mut answers, mut found, mut near) =
            (vec![Vec3::ZERO; crafts.len()], Vec::new(), Vec::new());
        for (place, &(position, index)) in self.grid.points.iter().enumerate() {
            let (index, craft) = (index as usize, &crafts[index as usize]);
            let reach = craft.radius + craft.speed * horizon;
            self.grid
                .nearest(place, neighbours, reach + furthest, &mut found);
            near.clear();
            near.extend(
                found
                    .iter()
                    .map(|&(_, other)| Cow::Borrowed(&agents[other])),
            );
            let coming = shots.iter().filter(|(shot, _)| {
                shot.position.distance(position) < reach + 1.0 + shot.velocity.length() * horizon
            });
            near.extend(coming.map(|(_, shot)| Cow::Borrowed(shot)));

            let way = flight.waypoint(index) - position;
            let speed = craft
                .speed
                .min((1.6 * craft.acceleration * way.length()).sqrt())
                .min(way.length() / (4.0 * TICK));
            let jog = (Vec3::new(self.rng.f32(), self.rng.f32(), self.rng.f32()) - 0.5) * JOG;
            let chosen = choose(
                &agents[place],
                &near,
                way.normalize_or_zero() * speed + jog,
                craft.speed,
            );
            // dodgy has no limit on acceleration, so a game must clamp the change of velocity itself.
            answers[index] =
                flight.velocities[index].move_towards(chosen, craft.acceleration * TICK);
        }
        answers
    }

    fn flat(&mut self, flight: &Flight) -> Vec<Vec3> {
        use dodgy_2d::{Agent, AvoidanceOptions, Obstacle};

        let vector = |of: Vec3| dodgy_2d::Vec2::new(of.x, of.y);
        let wall = |side: f32| {
            let corners = [(-0.5, 0), (0.5, 0), (0.5, 1), (-0.5, 1)];
            let vertices = corners
                .map(|(x, end)| dodgy_2d::Vec2::new(x * WALL_THICKNESS, DOOR_POSTS[end]) * side);
            Cow::Owned(Obstacle::Closed {
                vertices: vertices.into(),
            })
        };
        let walls: Vec<_> = [1.0, -1.0]
            .into_iter()
            .filter(|_| flight.crowd.has_door)
            .map(wall)
            .collect();
        let time_horizon = self.settings.horizon;
        self.each(
            flight,
            |(position, velocity, radius, avoidance_responsibility)| Agent {
                position: vector(position),
                velocity: vector(velocity),
                radius,
                avoidance_responsibility,
            },
            |own, near, preferred, speed| {
                let options = AvoidanceOptions {
                    obstacle_margin: own.radius,
                    time_horizon,
                    obstacle_time_horizon: time_horizon.min(0.5),
                };
                let chosen = own.compute_avoiding_velocity(
                    near,
                    &walls,
                    vector(preferred),
                    speed,
                    TICK,
                    &options,
                );
                Vec3::new(chosen.x, chosen.y, 0.0)
            },
        )
    }

    fn solid(&mut self, flight: &Flight) -> Vec<Vec3> {
        use dodgy_3d::{Agent, AvoidanceOptions};

        let vector = |of: Vec3| dodgy_3d::Vec3::from_array(of.to_array());
        let options = AvoidanceOptions {
            time_horizon: self.settings.horizon,
        };
        self.each(
            flight,
            |(position, velocity, radius, avoidance_responsibility)| Agent {
                position: vector(position),
                velocity: vector(velocity),
                radius,
                avoidance_responsibility,
            },
            |own, near, preferred, speed| {
                own.compute_avoiding_velocity(near, vector(preferred), speed, TICK, &options)
                    .to_array()
                    .into()
            },
        )
    }
}

impl Pilot for Dodgy {
    fn steer(&mut self, flight: &Flight) -> (Vec<Vec3>, f64) {
        let start = Instant::now();
        let velocities = if flight.crowd.is_3d {
            self.solid(flight)
        } else {
            self.flat(flight)
        };
        (velocities, start.elapsed().as_secs_f64() * 1e3)
    }
}
