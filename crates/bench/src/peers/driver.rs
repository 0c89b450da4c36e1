//! Drives any spatial index as a careful game would: it separates the layers first, indexes scenery only once, and subtracts the
//! bodies' common velocity.

use bevy::math::{Vec2, Vec2Swizzles, Vec3};
use collision_predict::prelude::*;

use super::{Finder, Pair};
use crate::scene::{Actor, Role, Scene};

/// The lowest and the highest corner of a box.
pub type Bounds = [Vec3; 2];

/// A spatial index of boxes. A box is identified by its index in the list that was last given to `update`.
pub trait Index: 'static {
    /// Sets the boxes. Every call lists the same bodies in the same order.
    fn update(&mut self, boxes: &[Bounds]);
    /// Calls `visit` once for each overlapping pair, and perhaps for some pairs that do not overlap.
    fn self_pairs(&mut self, visit: impl FnMut(Pair));
    /// Like `self_pairs`, but each pair is an index into `queries` followed by the index of a stored box.
    fn query(&mut self, queries: &[Bounds], visit: impl FnMut(Pair));
}

/// The data that the test of a pair reads about one body, packed together for the CPU's cache.
#[derive(Clone, Copy)]
pub struct Packed {
    pub body: Body<Vec3>,
    pub horizon: f32,
    pub craft: u32,
    /// The index of the body's actor in the scene.
    pub index: u32,
}

/// The actors that have one role.
#[derive(Default)]
struct Group {
    bodies: Vec<Packed>,
    boxes: Vec<Bounds>,
}

impl Group {
    /// Collects the actors that have `role`. Their boxes hold their paths as seen by an observer whose velocity is `frame`.
    fn fill(&mut self, scene: &Scene, role: Role, frame: Vec3) {
        self.bodies.clear();
        self.boxes.clear();
        for (index, actor) in (0..)
            .zip(&scene.actors)
            .filter(|(_, actor)| actor.role == role)
        {
            let craft = actor.craft.unwrap_or(index);
            self.bodies.push(Packed {
                body: actor.body,
                horizon: scene.horizon_of(actor),
                craft,
                index,
            });
            self.boxes
                .push(swept_box(actor, frame, scene.horizon, scene.margin / 2.0));
        }
    }
}

/// Makes a peer from an index and a pair test. `collides` takes the scene, two bodies of different crafts, and their horizon.
pub fn finder<I: Index>(
    new: impl Fn() -> I,
    collides: impl Fn(&Scene, [&Packed; 2], f32) -> bool + 'static,
) -> Finder {
    let (mut moving, mut still) = (new(), new());
    let [mut movers, mut bullets, mut scenery]: [Group; 3] = Default::default();
    let mut has_bullets = None;
    Box::new(move |scene, pairs| {
        let has_bullets = *has_bullets.get_or_insert_with(|| {
            scenery.fill(scene, Role::Scenery, Vec3::ZERO);
            if !scenery.boxes.is_empty() {
                still.update(&scenery.boxes);
            }
            scene.actors.iter().any(|actor| actor.role == Role::Bullet)
        });
        let frame = if scenery.boxes.is_empty() {
            common_velocity(&scene.actors, |actor| actor.body.velocity)
        } else {
            Vec3::ZERO
        };
        let mut test = |a: &Packed, b: &Packed| {
            if a.craft != b.craft && collides(scene, [a, b], a.horizon.max(b.horizon)) {
                pairs.push([a.index, b.index]);
            }
        };
        movers.fill(scene, Role::Mover, frame);
        moving.update(&movers.boxes);
        let mover = |index: u32| &movers.bodies[index as usize];
        moving.self_pairs(|[a, b]| test(mover(a), mover(b)));
        if has_bullets {
            bullets.fill(scene, Role::Bullet, frame);
            moving.query(&bullets.boxes, |[a, b]| {
                test(&bullets.bodies[a as usize], mover(b))
            });
        }
        if !scenery.boxes.is_empty() {
            still.query(&movers.boxes, |[a, b]| {
                test(mover(a), &scenery.bodies[b as usize])
            });
        }
    })
}

/// The mean velocity of a sample of up to 1,000 items.
pub fn common_velocity<T>(all: &[T], velocity: impl Fn(&T) -> Vec3) -> Vec3 {
    let sample = all.iter().step_by(all.len().div_ceil(1000));
    sample.clone().map(velocity).sum::<Vec3>() / sample.count() as f32
}

/// The box around an actor's whole path, relative to the velocity `frame`, and enlarged by `room` on each side.
pub fn swept_box(actor: &Actor, frame: Vec3, horizon: f32, room: f32) -> Bounds {
    let Body {
        position,
        velocity,
        radius,
    } = actor.body;
    let end = position + (velocity - frame) * horizon;
    let reach = actor
        .rectangle
        .map_or(Vec3::splat(radius), |(size, angle)| {
            let along = Vec2::from_angle(angle).abs();
            ((along * size.x + along.yx() * size.y) / 2.0).extend(0.0)
        });
    [
        position.min(end) - reach - room,
        position.max(end) + reach + room,
    ]
}

/// The plain test of two balls, in `f64`.
#[inline]
pub fn balls_collide(_: &Scene, [a, b]: [&Packed; 2], horizon: f32) -> bool {
    let offset = b.body.position.as_dvec3() - a.body.position.as_dvec3();
    let velocity = b.body.velocity.as_dvec3() - a.body.velocity.as_dvec3();
    let nearest = (-offset.dot(velocity) / velocity.length_squared())
        .max(0.0)
        .min(horizon.into());
    (offset + velocity * nearest).length_squared()
        <= (f64::from(a.body.radius) + f64::from(b.body.radius)).powi(2)
}
