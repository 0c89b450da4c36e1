//! Seeded, closed levels with slopes, steps and loose obstacles, in either dimension.

use super::*;

/// Half of a room's width, and its height. Its floor is uneven, and is nowhere below y = -3.
pub const ROOM: Vec2 = vec2(20.0, 24.0);

/// The outline of a room as seen along z, which ends where it starts.
fn profile(rng: &mut Rng) -> Vec<Vec2> {
    let (mut points, mut at) = (Vec::new(), vec2(-ROOM.x, 0.0));
    while at.x < ROOM.x - 1.0 {
        points.push(at);
        let (run, rise) = (1.0 + 5.0 * rng.f32(), 2.0 * rng.f32() - 1.0);
        at += match rng.u8(..4) {
            0 => vec2(run, 0.0),
            1 if points.len() > 1 && points[points.len() - 2].x < at.x => vec2(0.0, 1.5 * rise),
            _ => vec2(run, 0.5 * run * rise),
        };
        at.y = at.y.clamp(-3.0, 3.0);
    }
    let last = points[points.len() - 1];
    points.extend([last.with_x(ROOM.x), ROOM, ROOM.with_x(-ROOM.x), points[0]]);
    points.dedup();
    points
}

/// Spawns a closed room, with some obstacles in the air.
pub fn spawn_room<V: Space>(game: &mut Game, rng: &mut Rng) {
    let profile = profile(rng);
    if V::AXES == 2 {
        game.spawn(BoundingShape2d::polyline(profile));
    } else {
        let vertices = profile
            .iter()
            .flat_map(|point| [point.extend(-8.0), point.extend(8.0)]);
        let strips = (0..profile.len() as u32 - 1).map(|strip| 2 * strip);
        game.spawn(BoundingShape3d::mesh(
            vertices,
            strips.flat_map(|at| [[at, at + 1, at + 2], [at + 1, at + 3, at + 2]]),
        ));
        for side in [-1.0, 1.0] {
            game.spawn((
                Transform::from_xyz(0.0, 0.0, 8.0 * side),
                BoundingShape3d::half_space(Vec3::Z * -side),
            ));
        }
    }
    for index in 0..5 {
        let place = Transform::from_xyz(-16.0 + 8.0 * index as f32, 8.0, 0.0);
        let corners: Vec<_> = (0..rng.usize(1..7))
            .map(|_| vec3(rng.f32(), rng.f32(), rng.f32()) * 3.0 - 1.5)
            .collect();
        game.spawn((
            place,
            V::hull(&corners, if corners.len() < 3 { 0.7 } else { 0.0 }),
        ));
    }
}

/// A place in the top of a room that is clear of the places with other indices, of which there are 64.
pub fn start<V: Space>(index: usize, rng: &mut Rng) -> Transform {
    let cell = vec3(
        -18.0 + 2.3 * (index % 16) as f32,
        13.0 + 2.5 * (index / 16) as f32,
        12.0 * rng.f32() - 6.0,
    );
    Transform::from_translation(V::of(cell + 0.3 * rng.f32()).to_world())
}

pub fn is_inside(position: Vec3) -> bool {
    position.x.abs() <= ROOM.x && (-3.0..=ROOM.y).contains(&position.y) && position.z.abs() <= 8.0
}
