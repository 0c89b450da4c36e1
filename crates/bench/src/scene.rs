//! Seeded scenes as plain data, which the plugin and the peers each play from the start.

use std::{f32::consts::TAU, sync::Arc};

use bevy::math::{Vec2, Vec3};
use clap::ValueEnum;
use collision_predict::prelude::*;
use fastrand::Rng;

use crate::level::Level;

pub const TICK: f32 = 1.0 / 64.0;

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Layout {
    /// Uniform in a square of side 100·√N, radius 2 to 6, speed 0 to 100, horizon 3 s.
    Field,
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
    /// A tenth as many circles as the field's, which turn back at the walls of a map with 100 solid tiles for each.
    Tiles,
    /// A tenth as many spheres, which turn back at the ground, over a mesh with 50 triangles for each.
    Terrain,
    /// The field, where each body is a box at any angle, with sides of 4 to 12.
    Boxes,
    /// A tenth of the field, beside ten times as many still boxes that nothing comes near.
    Scenery,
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
    pub fn name(&self) -> String {
        let layout = format!("{:?}", self.layout).to_lowercase();
        match self.turning {
            0.0 => layout,
            1.0 => format!("{layout}, all turn"),
            share => format!("{layout}, {}% turn", share * 100.0),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Actor {
    pub body: Body<Vec3>,
    pub layers: Option<PredictionLayers>,
    pub acceleration: Vec2,
    pub is_attracted: bool,
    /// Its size and its angle, if it is a box.
    pub rectangle: Option<(Vec2, f32)>,
}

impl Actor {
    pub fn flat(&self) -> Body {
        Body::new(
            self.body.position.truncate(),
            self.body.velocity.truncate(),
            self.body.radius,
        )
    }

    pub fn pairs_with(&self, other: &Self) -> bool {
        let (a, b) = (
            self.layers.unwrap_or_default(),
            other.layers.unwrap_or_default(),
        );
        a.memberships & b.filters != 0 && b.memberships & a.filters != 0
    }
}

#[derive(Clone)]
pub struct Scene {
    pub actors: Vec<Actor>,
    pub horizon: f32,
    /// The actors that the last step replaced with new ones.
    pub respawned: Vec<usize>,
    pub level: Option<Arc<Level>>,
    recipe: Recipe,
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
            Layout::Scenery => {
                let corner = Vec2::X * (100.0 * (bodies as f32).sqrt() + 2000.0);
                Some(Level::crates(10 * bodies, corner, &mut rng))
            }
            _ => None,
        };
        let mut scene = Self {
            actors: Vec::new(),
            horizon,
            respawned: Vec::new(),
            level: level.map(Arc::new),
            recipe,
            rng,
        };
        scene.actors = (0..recipe.bodies)
            .map(|index| scene.new_actor(index))
            .collect();
        scene
    }

    pub fn is_3d(&self) -> bool {
        matches!(self.recipe.layout, Layout::Field3d | Layout::Terrain)
    }

    /// One tick of the game's own movement.
    pub fn step(&mut self) {
        let Recipe {
            layout,
            bodies,
            turning,
            unit,
        } = self.recipe;
        for index in 0..bodies {
            if turning > 0.0 && self.rng.f32() < turning {
                let speed = self.actors[index].body.velocity.length();
                self.actors[index].body.velocity = self.direction() * speed;
            }
            let gravity = self.gravity();
            let Actor {
                body, acceleration, ..
            } = &mut self.actors[index];
            body.velocity += acceleration.extend(0.0) * TICK;
            if matches!(layout, Layout::Ring | Layout::Orbiting) {
                let position = body.position / unit;
                body.velocity -= position * (gravity / position.length().powi(3) * TICK * unit);
            }
            let next = body.position + body.velocity * TICK;
            match &self.level {
                Some(level) if level.blocks(next, body.radius) => body.velocity *= -1.0,
                _ => body.position = next,
            }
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

    /// What pulls the actors that are attracted, from the origin.
    pub fn attractor(&self) -> Option<Attractor> {
        let strength = self.gravity() * self.recipe.unit.powi(3);
        (self.recipe.layout == Layout::Orbiting).then(|| Attractor::new(strength, 0.0))
    }

    fn side(&self) -> f32 {
        100.0 * (self.recipe.bodies as f32).sqrt()
    }

    /// Makes the ring's middle orbit at a speed of 500.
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
        let (mut layers, mut acceleration, mut rectangle) = (None, Vec2::ZERO, None);

        match self.recipe.layout {
            Layout::Field | Layout::Churn | Layout::Scenery => {}
            Layout::Tiles | Layout::Terrain => {
                if let Some(level) = &self.level {
                    let mut places =
                        std::iter::from_fn(|| level.any_place(&mut self.rng)).take(100);
                    position = places
                        .find(|&place| !level.blocks(place, radius))
                        .unwrap_or(position);
                }
            }
            Layout::Boxes => {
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
                layers = Some(PredictionLayers::new(0b10, 0b01));
            }
        }
        let unit = self.recipe.unit;
        Actor {
            body: Body::new(position * unit, velocity * unit, radius * unit),
            layers,
            acceleration: acceleration * unit,
            is_attracted: self.recipe.layout == Layout::Orbiting,
            rectangle,
        }
    }
}
