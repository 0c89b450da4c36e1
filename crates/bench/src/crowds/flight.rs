//! Flies a crowd at the velocities that a pilot chooses, and judges the flight independently of the pilot.

use std::{cmp::Ordering, collections::HashSet, f32::consts::TAU};

use bevy::prelude::*;
use fastrand::Rng;

use super::grid::Grid;
use super::scenes::{Crowd, DOOR_POSTS};
use crate::scene::TICK;

pub const SHOT_RADIUS: f32 = 0.2;
/// A shot passes through the crowd this long after it is fired, and lasts twice as long.
const SHOT_TIME: f32 = 3.0;
const SHOT_SPEED: f32 = 12.0;
/// A craft has arrived once its distance from its goal is at most this share of its radius.
const ARRIVED: f32 = 0.5;
/// An overlap is counted if its depth is at least this share of the smaller radius.
const OVERLAP: f32 = 0.1;
/// A limit counts as exceeded only beyond this share, which allows for rounding.
const ROUNDING: f32 = 1e-4;

pub trait Pilot {
    /// A velocity for each craft, and the milliseconds that choosing took.
    fn steer(&mut self, flight: &Flight) -> (Vec<Vec3>, f64);
}

#[derive(Clone, Copy)]
pub struct Shot {
    pub position: Vec3,
    pub velocity: Vec3,
    pub acceleration: Vec3,
    pub seconds_left: f32,
    pub number: usize,
}

pub struct Flight<'a> {
    pub crowd: &'a Crowd,
    pub positions: Vec<Vec3>,
    pub velocities: Vec<Vec3>,
    pub shots: Vec<Shot>,
    fired: usize,
    seconds: f32,
    rng: Rng,
}

#[derive(Default)]
pub struct Outcome {
    /// The share of crafts that have reached their goals.
    pub arrived: f32,
    /// The seconds until the last craft arrived, if all of them did.
    pub all_arrived: Option<f32>,
    /// How many pairs of crafts ever overlapped.
    pub overlaps: usize,
    /// How many crafts ever overlapped a wall.
    pub in_walls: usize,
    /// How many pairs of a craft and a shot ever touched.
    pub hits: usize,
    /// How many times a craft exceeded its top speed or its acceleration.
    pub over_a_limit: usize,
    /// The share of steps on which a velocity jumped by half the top speed.
    pub jerks: f64,
    /// The pilot's mean time for one craft on one tick.
    pub microseconds: f64,
}

impl Outcome {
    /// Orders the better outcome first: by fewer hits, then more arrivals, then less time. Overlaps and jerks are ignored.
    pub fn compare(&self, other: &Self) -> Ordering {
        let seconds = |of: &Self| of.all_arrived.unwrap_or(f32::INFINITY);
        (self.hits.cmp(&other.hits))
            .then(other.arrived.total_cmp(&self.arrived))
            .then(seconds(self).total_cmp(&seconds(other)))
    }
}

impl<'a> Flight<'a> {
    pub fn new(crowd: &'a Crowd) -> Self {
        Self {
            crowd,
            positions: crowd.crafts.iter().map(|craft| craft.start).collect(),
            velocities: vec![Vec3::ZERO; crowd.crafts.len()],
            shots: Vec::new(),
            fired: 0,
            seconds: 0.0,
            rng: Rng::with_seed(3),
        }
    }

    /// Where a craft is heading now. As with a path finder, that is a point just beyond the door until the craft is through, and
    /// then its goal.
    pub fn waypoint(&self, index: usize) -> Vec3 {
        let goal = self.crowd.crafts[index].goal;
        match self.crowd.has_door && goal.x * self.positions[index].x < 0.0 {
            true => Vec3::X * goal.x.signum(),
            false => goal,
        }
    }

    pub fn step(&mut self, velocities: &[Vec3]) {
        self.velocities.copy_from_slice(velocities);
        self.positions
            .iter_mut()
            .zip(velocities)
            .for_each(|(position, velocity)| *position += velocity * TICK);
        self.seconds += TICK;
        for shot in &mut self.shots {
            shot.position += (shot.velocity + shot.acceleration * TICK / 2.0) * TICK;
            (shot.velocity, shot.seconds_left) = (
                shot.velocity + shot.acceleration * TICK,
                shot.seconds_left - TICK,
            );
        }
        self.shots.retain(|shot| shot.seconds_left > 0.0);
        if (self.fired as f32) < self.crowd.shots * self.seconds {
            self.fire();
        }
    }

    /// Fires a shot from a random side, on a parabola through the point where a random craft would be if it flew straight. The
    /// aim ignores where the craft really is, so every pilot meets the same shots.
    fn fire(&mut self) {
        let craft = self.crowd.crafts[self.rng.usize(..self.positions.len())];
        let target = craft
            .start
            .move_towards(craft.goal, craft.speed * (self.seconds + SHOT_TIME));
        let heading = Vec2::from_angle(TAU * self.rng.f32());
        let acceleration = (heading.perp() * (8.0 * self.rng.f32() - 4.0)).extend(0.0);
        let velocity = heading.extend(0.0) * SHOT_SPEED - acceleration * SHOT_TIME;
        let position = target - (velocity + acceleration * SHOT_TIME / 2.0) * SHOT_TIME;
        self.shots.push(Shot {
            position,
            velocity,
            acceleration,
            seconds_left: 2.0 * SHOT_TIME,
            number: self.fired,
        });
        self.fired += 1;
    }

    /// Flies until the time is up. A scene without shots ends sooner, once every craft has arrived.
    pub fn fly(mut self, pilot: &mut impl Pilot) -> Outcome {
        let crafts = &self.crowd.crafts;
        let (mut outcome, mut steps, mut grid, mut near) =
            (Outcome::default(), 0.0, Grid::default(), Vec::new());
        let [mut arrived, mut in_walls]: [HashSet<usize>; 2] = default();
        let [mut overlaps, mut hits]: [HashSet<(usize, usize)>; 2] = default();
        let largest = crafts.iter().map(|craft| craft.radius).fold(0.0, f32::max);
        while self.seconds < self.crowd.seconds
            && (outcome.all_arrived.is_none() || self.crowd.shots > 0.0)
        {
            let (velocities, milliseconds) = pilot.steer(&self);
            for ((new, old), craft) in velocities.iter().zip(&self.velocities).zip(crafts) {
                let excess = (new.length() / craft.speed)
                    .max(new.distance(*old) / (craft.acceleration * TICK));
                outcome.over_a_limit += usize::from(excess > 1.0 + ROUNDING);
                outcome.jerks += f64::from(new.distance(*old) >= craft.speed / 2.0);
            }
            (outcome.microseconds, steps) = (
                outcome.microseconds + 1e3 * milliseconds,
                steps + crafts.len() as f64,
            );
            self.step(&velocities);

            grid.fill(&self.positions, 2.0);
            for (place, &(position, index)) in grid.points.iter().enumerate() {
                let (index, craft) = (index as usize, crafts[index as usize]);
                grid.nearest(place, crafts.len(), craft.radius + largest, &mut near);
                for (squared, other) in near
                    .iter()
                    .map(|&(squared, other)| (squared, grid.points[other].1 as usize))
                {
                    let radius = crafts[other].radius;
                    if craft.radius + radius - squared.sqrt() >= OVERLAP * craft.radius.min(radius)
                    {
                        overlaps.insert((index.min(other), index.max(other)));
                    }
                }
                let wall = Vec3::Y * position.y.abs().clamp(DOOR_POSTS[0], DOOR_POSTS[1]);
                in_walls.extend(
                    (self.crowd.has_door && wall.distance(position.abs()) < craft.radius)
                        .then_some(index),
                );
                arrived.extend(
                    (position.distance(craft.goal) <= ARRIVED * craft.radius).then_some(index),
                );
                let touching = self
                    .shots
                    .iter()
                    .filter(|shot| shot.position.distance(position) < craft.radius + SHOT_RADIUS);
                hits.extend(touching.map(|shot| (index, shot.number)));
            }
            outcome.all_arrived = outcome
                .all_arrived
                .or((arrived.len() == crafts.len()).then_some(self.seconds));
        }
        Outcome {
            arrived: arrived.len() as f32 / crafts.len() as f32,
            overlaps: overlaps.len(),
            in_walls: in_walls.len(),
            hits: hits.len(),
            jerks: outcome.jerks / steps,
            microseconds: outcome.microseconds / steps,
            ..outcome
        }
    }
}
