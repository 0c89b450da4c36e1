//! Random crafts of every kind of motion, shape and hierarchy, all within a few seconds' flight of each other.

use super::*;

/// Each coordinate is within `size` of zero.
pub fn any<V: Space>(rng: &mut Rng, size: f32) -> V {
    V::of((vec3(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0) * size)
}

fn point<V: Space>(rng: &mut Rng, size: f32) -> Vec3 {
    any::<V>(rng, size).to_world()
}

fn placed<V: Space>(rng: &mut Rng, size: f32) -> Transform {
    let turn = any::<Vec3>(rng, 3.0) * if V::AXES == 2 { Vec3::Z } else { Vec3::ONE };
    Transform::from_translation(point::<V>(rng, size)).with_rotation(Quat::from_scaled_axis(turn))
}

pub fn hull<V: Space>(rng: &mut Rng, size: f32) -> V::Shape {
    let points: Vec<_> = (0..rng.usize(2..7))
        .map(|_| point::<V>(rng, size))
        .collect();
    V::hull(&points, if rng.bool() { 0.0 } else { rng.f32() })
}

fn give_shape<V: Space>(rng: &mut Rng, entity: &mut EntityWorldMut) {
    let size = 2.0 * V::AXES as f32;
    match rng.u8(..4) {
        0 | 1 => entity.insert(V::shape(size * (0.3 + rng.f32() / 2.0))),
        2 => entity.insert(hull::<V>(rng, size)),
        _ => entity.insert(V::compound(
            (0..3)
                .map(|_| (point::<V>(rng, size), hull::<V>(rng, size / 2.0)))
                .collect(),
        )),
    };
}

fn give_spin<V: Space>(rng: &mut Rng, entity: &mut EntityWorldMut) {
    entity.insert(V::spin(any(rng, 2.0)));
    if rng.bool() {
        entity.insert(SpinPivot(point::<V>(rng, 6.0)));
    }
}

/// Gives `entity` a random motion, with a velocity that takes it past the middle of the scene.
fn give_flight<V: Space>(rng: &mut Rng, entity: &mut EntityWorldMut) {
    let from = V::of(entity.get::<Transform>().unwrap().translation);
    entity.insert((any::<V>(rng, 6.0) - from / 2.0).velocity());
    let points: Vec<V> = (0..4).map(|_| any(rng, 20.0)).collect();
    match rng.u8(..7) {
        0 => entity.insert(any::<V>(rng, 8.0).acceleration()),
        1 => entity.insert((any::<V>(rng, 4.0).acceleration(), LinearDrag(rng.f32()))),
        2 => entity.insert(Attracted),
        3 => entity.insert(PlannedPath::waypoints(points, 10.0 + 30.0 * rng.f32())),
        4 => entity.insert(PlannedPath::timed(
            (1..).map(|time| time as f32 * 0.9).zip(points),
        )),
        _ => entity,
    };
}

/// Spawns a few crafts and some scenery, and returns the entities that have velocities.
pub fn spawn_mix<V: Space>(game: &mut Game, rng: &mut Rng) -> Vec<Entity> {
    let (world, mut crafts) = (game.world(), Vec::new());
    world.spawn((placed::<V>(rng, 20.0), Attractor::new(2000.0, 12.0)));
    let mut scenery = world.spawn(placed::<V>(rng, 10.0));
    give_shape::<V>(rng, &mut scenery);
    for _ in 0..4 {
        let (depth, mut parent) = (rng.usize(1..=3), None);
        // One level of the hierarchy may be stretched, and any level may be mirrored.
        let stretched = rng.usize(..depth + 1);
        for level in 0..depth {
            let mut place = placed::<V>(rng, if level == 0 { 30.0 } else { 8.0 });
            place.scale.x *= if rng.u8(..4) == 0 { -1.0 } else { 1.0 };
            place.scale.y *= if level == stretched {
                0.5 + rng.f32()
            } else {
                1.0
            };
            let mut entity = world.spawn(place);
            if rng.u8(..5) < if level == 0 { 4 } else { 1 } {
                give_flight::<V>(rng, &mut entity);
                crafts.push(entity.id());
            }
            if rng.bool() {
                give_spin::<V>(rng, &mut entity);
            }
            if level + 1 == depth || rng.u8(..3) == 0 {
                give_shape::<V>(rng, &mut entity);
            }
            if let Some(parent) = parent.replace(entity.id()) {
                entity.insert(ChildOf(parent));
            }
        }
    }
    crafts
}
