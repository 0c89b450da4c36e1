//! Seeded scenes as plain data, which the plugin and the peers each play from the start.

use std::{f32::consts::TAU, sync::Arc};

use bevy::math::{Vec2, Vec3};
use clap::ValueEnum;
use collision_predict::prelude::*;
use fastrand::Rng;

use crate::level::Level;

pub const TICK: f32 = 1.0 / 64.0;
/// The offsets of a craft's four bodies in the `Children` scene.
const CHILDREN: [Vec2; 4] = [
    Vec2::ZERO,
    Vec2::new(10.0, 0.0),
    Vec2::new(0.0, 10.0),
    Vec2::new(-10.0, 0.0),
];

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Layout {
    /// Uniform in a square of side 100·√N, radius 2 to 6, speed 0 to 100, horizon 3 s.
    Field,
    /// The field, where every body turns steadily at 0.3 to 0.8 radians a second.
    Smooth,
    /// The field, where nine in ten are scenery.
    MostlyStill,
    /// The field, in crafts of four children each.
    Children,
    /// The field, where each body is six levels below a craft of its own.
    Deep,
    /// The field, where every body has Threats.
    Threats,
    /// The field, where every body has a near-miss margin of 4.
    Margin,
    /// The field, with horizons of 0.5, 1 and 3 s in turn.
    Horizons,
    /// Two formations on one grid that fly through each other, so that very many impact times are equal.
    Formations,
    /// The two formations, with a little noise in the positions.
    NoisyFormations,
    /// The field with a quarter of the radii, and a horizon of 15 s.
    Long,
    /// The field plus a common velocity of (400, 300).
    Convoy,
    /// The field, where 1 in 1,000 is a huge still moon and 1 in 20 a small bullet at 1,500.
    Mixed,
    /// Sixteen fields, a million units apart.
    Clusters,
    /// A ring as dense as the field, in orbit, so that every velocity changes on every tick.
    Ring,
    /// Bullets that ignore each other, and four ships.
    Bullets,
    /// The field with an endless horizon, and a hundredth of the radii to keep the results in bounds.
    Endless,
    /// The field, where 1% are despawned and as many spawned on each tick.
    Churn,
    /// Spheres like the field's circles, in a cube of side 51·∛N, which gives about as many collisions.
    Field3d,
    /// The field under a gravity of 980, which the plugin is told of.
    Falling,
    /// The field, where each body has a thrust of its own, from 0 to 40.
    Thrusting,
    /// The ring, where the plugin is told of the attractor.
    Orbiting,
    /// A tenth as many circles as the field has, which turn back at the walls of a map that has 100 solid tiles per circle.
    Tiles,
    /// A tenth as many spheres, which turn back at the ground, over a mesh that has 50 triangles per sphere.
    Terrain,
    /// The field, where each body is a box at any angle, with sides of 4 to 12.
    Boxes,
    /// A tenth as many of those boxes, each of which spins at up to 3 radians a second.
    Spinning,
    /// A tenth of the field, beside ten times as many still boxes that nothing comes near.
    Scenery,
    /// The same, with still circles in place of the boxes.
    FarCircles,
}

/// Which scene to make.
#[derive(Clone, Copy)]
pub struct Recipe {
    pub layout: Layout,
    pub bodies: usize,
    /// The share of bodies that turn on each tick.
    pub turning: f32,
    /// Every length is multiplied by this.
    pub unit: f32,
}

impl Recipe {
    /// Where an actor that is a child sits on its craft.
    pub fn child_offset(&self, index: usize) -> Vec3 {
        CHILDREN[index % CHILDREN.len()].extend(0.0) * self.unit
    }

    pub fn name(&self) -> String {
        let layout = self
            .layout
            .to_possible_value()
            .map_or_else(String::new, |value| value.get_name().into());
        match self.turning {
            0.0 => layout,
            1.0 => format!("{layout}, all turn"),
            share => format!("{layout}, {}% turn", (share * 1e4).round() / 100.0),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Mover,
    /// A bullet pairs only with movers.
    Bullet,
    Scenery,
}

/// One body of a scene. In a 2D scene, every z is zero.
#[derive(Clone, Copy)]
pub struct Actor {
    pub body: Body<Vec3>,
    pub role: Role,
    /// The index of the first actor of this actor's craft, if the craft has several. That actor is at the craft's origin.
    pub craft: Option<u32>,
    pub look_ahead: Option<f32>,
    /// How fast the velocity turns, in radians a second.
    turn_rate: f32,
    pub acceleration: Vec2,
    pub is_attracted: bool,
    /// Its size and its angle, if it is a box.
    pub rectangle: Option<(Vec2, f32)>,
    /// How fast that angle grows, in radians a second.
    pub spin: f32,
}

impl Actor {
    pub fn pairs_with(&self, other: &Self) -> bool {
        (self.role == Role::Mover || other.role == Role::Mover)
            && (self.craft.is_none() || self.craft != other.craft)
    }
}

#[derive(Clone)]
pub struct Scene {
    pub actors: Vec<Actor>,
    /// The longest horizon of any actor.
    pub horizon: f32,
    /// The near-miss margin that every body has, or zero for none.
    pub margin: f32,
    /// The actors that the last step replaced with new ones.
    pub respawned: Vec<usize>,
    pub level: Option<Arc<Level>>,
    pub recipe: Recipe,
    rng: Rng,
}

impl Scene {
    pub fn new(recipe: Recipe) -> Self {
        let horizon = match recipe.layout {
            Layout::Long => 15.0,
            Layout::Endless => f32::INFINITY,
            _ => 3.0,
        };
        let (mut rng, bodies) = (Rng::with_seed(64), recipe.bodies);
        let level = match recipe.layout {
            Layout::Tiles => Some(Level::tiles(100 * bodies, &mut rng)),
            Layout::Terrain => Some(Level::terrain(50 * bodies, &mut rng)),
            Layout::Scenery | Layout::FarCircles => {
                let corner = Vec2::X * (100.0 * (bodies as f32).sqrt() + 2000.0);
                Some(Level::crates(
                    10 * bodies,
                    corner,
                    recipe.layout == Layout::FarCircles,
                    &mut rng,
                ))
            }
            _ => None,
        };
        let mut scene = Self {
            actors: Vec::new(),
            horizon,
            margin: if recipe.layout == Layout::Margin {
                4.0 * recipe.unit
            } else {
                0.0
            },
            respawned: Vec::new(),
            level: level.map(Arc::new),
            recipe,
            rng,
        };
        for index in 0..bodies {
            let actor = scene.new_actor(index);
            scene.actors.push(actor);
        }
        scene
    }

    pub fn is_3d(&self) -> bool {
        matches!(self.recipe.layout, Layout::Field3d | Layout::Terrain)
    }

    pub fn horizon_of(&self, actor: &Actor) -> f32 {
        actor.look_ahead.unwrap_or(if actor.role == Role::Scenery {
            0.0
        } else {
            self.horizon
        })
    }

    /// The acceleration toward the middle of the ring, if there is one.
    #[inline]
    pub fn pull_at(&self, position: Vec3) -> Vec3 {
        if !matches!(self.recipe.layout, Layout::Ring | Layout::Orbiting) {
            return Vec3::ZERO;
        }
        let position = position / self.recipe.unit;
        position * (-self.gravity() / position.length().powi(3) * self.recipe.unit)
    }

    /// One tick of the game's own movement.
    pub fn step(&mut self) {
        let Recipe {
            layout,
            bodies,
            turning,
            ..
        } = self.recipe;
        for index in 0..bodies {
            if turning > 0.0 && self.rng.f32() < turning {
                let speed = self.actors[index].body.velocity.length();
                self.actors[index].body.velocity = self.direction() * speed;
            }
            let pull = self.pull_at(self.actors[index].body.position);
            let Actor {
                body,
                acceleration,
                turn_rate,
                rectangle,
                spin,
                ..
            } = &mut self.actors[index];
            rectangle
                .iter_mut()
                .for_each(|(_, angle)| *angle += *spin * TICK);
            body.velocity += (acceleration.extend(0.0) + pull) * TICK;
            if *turn_rate != 0.0 {
                body.velocity = Vec2::from_angle(*turn_rate * TICK)
                    .rotate(body.velocity.truncate())
                    .extend(0.0);
            }
            let next = body.position + body.velocity * TICK;
            match &self.level {
                Some(level) if level.blocks(next, body.radius) => body.velocity *= -1.0,
                _ => body.position = next,
            }
        }

        // Place each child from its craft's origin, so that rounding cannot make it drift from its offset.
        for index in (0..bodies).filter(|_| layout == Layout::Children) {
            let first = self.actors[index - index % CHILDREN.len()].body;
            let own = &mut self.actors[index].body;
            (own.position, own.velocity) = (
                first.position + self.recipe.child_offset(index),
                first.velocity,
            );
        }

        self.respawned.clear();
        if layout == Layout::Churn {
            for _ in 0..bodies.div_ceil(100) {
                let index = self.rng.usize(..bodies);
                self.actors[index] = self.new_actor(index);
                self.respawned.push(index);
            }
        }
    }

    /// The attractor at the origin, if this scene tells the plugin about one.
    pub fn attractor(&self) -> Option<Attractor> {
        let strength = self.gravity() * self.recipe.unit.powi(3);
        (self.recipe.layout == Layout::Orbiting).then(|| Attractor::new(strength, 0.0))
    }

    fn side(&self) -> f32 {
        100.0 * (self.recipe.bodies as f32).sqrt()
    }

    /// The attractor's strength, chosen so that a body halfway across the ring's width orbits at a speed of 500.
    fn gravity(&self) -> f32 {
        500.0 * 500.0 * self.side()
    }

    fn direction(&mut self) -> Vec3 {
        let z = if self.is_3d() {
            2.0 * self.rng.f32() - 1.0
        } else {
            0.0
        };
        (Vec2::from_angle(self.rng.f32() * TAU) * (1.0 - z * z).sqrt()).extend(z)
    }

    fn new_actor(&mut self, index: usize) -> Actor {
        let side = self.side();
        let mut position = Vec3::new(self.rng.f32(), self.rng.f32(), 0.0) * side;
        let heading = self.direction();
        let mut velocity = heading * self.rng.f32() * 100.0;
        let mut radius = 2.0 + 4.0 * self.rng.f32();
        let (mut role, mut acceleration, mut rectangle) = (Role::Mover, Vec2::ZERO, None);
        let (mut craft, mut look_ahead, mut turn_rate) = (None, None, 0.0);

        match self.recipe.layout {
            Layout::Field
            | Layout::Deep
            | Layout::Churn
            | Layout::Scenery
            | Layout::FarCircles
            | Layout::Threats
            | Layout::Margin => {}
            Layout::Smooth => {
                turn_rate = (0.3 + 0.5 * self.rng.f32()) * if self.rng.bool() { 1.0 } else { -1.0 }
            }
            Layout::MostlyStill if index.is_multiple_of(10) => {}
            Layout::MostlyStill => (role, velocity) = (Role::Scenery, Vec3::ZERO),
            // The first step moves the children to their places on their crafts.
            Layout::Children => craft = Some((index - index % CHILDREN.len()) as u32),
            Layout::Horizons => look_ahead = Some([0.5, 1.0, 3.0][index % 3]),
            Layout::Formations | Layout::NoisyFormations => {
                let width = (self.recipe.bodies as f32).sqrt().ceil() as usize;
                let noise = if self.recipe.layout == Layout::Formations {
                    Vec3::ZERO
                } else {
                    position / side
                };
                position =
                    Vec3::new((index % width) as f32, (index / width) as f32, 0.0) * 128.0 + noise;
                (velocity, radius) = (Vec3::X * [32.0, -32.0][index % width % 2], 4.0);
            }
            Layout::Tiles | Layout::Terrain => {
                if let Some(level) = &self.level {
                    let mut places =
                        std::iter::from_fn(|| level.any_place(&mut self.rng)).take(100);
                    position = places
                        .find(|&place| !level.blocks(place, radius))
                        .unwrap_or(position);
                }
            }
            Layout::Boxes | Layout::Spinning => {
                let size = Vec2::new(2.0 * radius, 4.0 + 8.0 * self.rng.f32());
                rectangle = Some((size * self.recipe.unit, self.rng.f32() * TAU));
            }
            Layout::Field3d => {
                position = (position / side).with_z(self.rng.f32())
                    * 51.0
                    * (self.recipe.bodies as f32).cbrt()
            }
            Layout::Long => radius /= 4.0,
            Layout::Endless => radius /= 100.0,
            Layout::Convoy => velocity += Vec3::new(400.0, 300.0, 0.0),
            Layout::Mixed if index.is_multiple_of(1000) => {
                (velocity, radius) = (Vec3::ZERO, radius * 100.0)
            }
            Layout::Mixed if index % 20 == 1 => {
                (velocity, radius) = (heading * 1500.0, radius / 8.0)
            }
            Layout::Mixed => {}
            Layout::Clusters => {
                let [column, row] = [index % 4, index / 4 % 4].map(|step| step as f32 - 1.5);
                position = position / 4.0 + Vec3::new(column, row, 0.0) * 1e6;
            }
            Layout::Falling => acceleration = Vec2::NEG_Y * 980.0,
            Layout::Thrusting => acceleration = self.direction().truncate() * self.rng.f32() * 40.0,
            Layout::Ring | Layout::Orbiting => {
                let (outward, distance) = (
                    self.direction(),
                    side * (1.0 + (self.rng.f32() - 0.5) / TAU),
                );
                position = outward * distance;
                velocity =
                    Vec3::Z.cross(outward) * (self.gravity() / distance).sqrt() + velocity / 4.0;
            }
            Layout::Bullets if index < 4 => radius *= 10.0,
            Layout::Bullets => {
                (velocity, radius) = (heading * 400.0, radius / 8.0);
                role = Role::Bullet;
            }
        }
        let unit = self.recipe.unit;
        Actor {
            body: Body::new(position * unit, velocity * unit, radius * unit),
            role,
            craft,
            look_ahead,
            turn_rate,
            acceleration: acceleration * unit,
            is_attracted: self.recipe.layout == Layout::Orbiting,
            rectangle,
            // The spins have a seed of their own, so that the boxes are the same as those that do not spin.
            spin: if self.recipe.layout == Layout::Spinning {
                6.0 * Rng::with_seed(index as u64).f32() - 3.0
            } else {
                0.0
            },
        }
    }
}
