//! Polygons that cross themselves or have holes, seams within compounds, and shapes that are large.

use bevy_math::Isometry2d;

use crate::differential::mesh_cube;
use crate::support::{mixes::any, *};

fn points<const N: usize>(points: [[f32; 2]; N]) -> [Vec2; N] {
    points.map(Vec2::from)
}

fn is_solid_at(game: &mut Game, point: Vec2) -> bool {
    let dot = Probe::new(Body::new(point, Vec2::ZERO, 1e-4), 0.0);
    !game
        .ask::<Vec2, _>(|forecast| forecast.hits(&dot))
        .unwrap()
        .is_empty()
}

#[test]
fn a_polygon_that_rounding_crosses_is_hit() {
    let mut game = Game::new(5.0);
    game.spawn(BoundingShape2d::polygon(points([
        [0.0, 0.0],
        [10.0, 7.0],
        [9.0, 12.0],
        [1.0, 0.7],
        [0.0, 8.0],
    ])));
    game.spawn(bundle(unit([-5.0, 4.0], [2.0, 0.0])));
    assert_eq!(game.times(), [2.0]);
}

#[test]
fn any_rings_are_filled_by_the_even_odd_rule() {
    let mut inside = 0;
    for seed in 0..60 {
        let (mut game, rng) = (Game::new(1.0), &mut Rng::with_seed(seed));
        // On a coarse grid, many edges lie on one another.
        let rings: Vec<Vec<_>> = (0..rng.usize(1..4))
            .map(|_| {
                (0..rng.usize(3..9))
                    .map(|_| any::<Vec2>(rng, 2.4).round())
                    .collect()
            })
            .collect();
        game.spawn(BoundingShape2d::polygon_with_holes(
            rings[0].clone(),
            rings[1..].to_vec(),
        ));
        game.tick();
        let edges = || {
            rings.iter().flat_map(|ring| {
                ring.iter()
                    .copied()
                    .zip(ring.iter().copied().cycle().skip(1))
            })
        };
        for point in (0..100).map(|_| any::<Vec2>(rng, 2.2)) {
            if edges().any(|(from, to)| {
                from != to && (to - from).normalize().perp_dot(point - from).abs() < 1e-3
            }) {
                continue;
            }
            let is_above = |(from, to): &(Vec2, Vec2)| {
                (from.x < point.x) != (to.x < point.x)
                    && from.y + (to.y - from.y) * (point.x - from.x) / (to.x - from.x) > point.y
            };
            let expected = edges().filter(is_above).count() % 2 == 1;
            assert_eq!(
                is_solid_at(&mut game, point),
                expected,
                "seed {seed}, at {point}"
            );
            inside += usize::from(expected);
        }
    }
    assert!(inside > 800, "{inside}");
}

#[test]
fn a_cut_that_leads_to_a_hole_is_no_surface() {
    let outline = points([[0.0, 0.0], [20.0, 0.0], [20.0, 20.0], [0.0, 20.0]]);
    let hole = points([[8.0, 12.0], [12.0, 12.0], [12.0, 8.0], [8.0, 8.0]]);
    let cut = points([[0.0, 10.0], [8.0, 10.0]]);
    let keyhole =
        outline
            .into_iter()
            .chain(cut)
            .chain(hole)
            .chain([cut[1], vec2(5.0, 10.0), cut[0]]);
    for shape in [
        BoundingShape2d::polygon(keyhole),
        BoundingShape2d::polygon_with_holes(outline, [hole]),
    ] {
        let mut game = Game::new(5.0);
        game.spawn((
            at(2.0, 10.5),
            BoundingCircle2d::new(0.25),
            Velocity2d::default(),
        ));
        game.spawn(shape);
        game.spawn(bundle(unit([10.0, 10.0], [0.5, 0.0])));
        let [buried, in_the_hole] = game.tick()[..] else {
            panic!()
        };
        assert_eq!(
            (buried.impact.normal, in_the_hole.impact.time),
            (Vec2::X, 2.0)
        );
    }
}

#[test]
fn a_ray_along_a_seam_is_no_mere_touch() {
    let mut game = Game::new(5.0);
    game.settings().touching = Touching::Misses;
    let part = |x, y| {
        (
            Isometry2d::from_xy(x, y),
            BoundingShape2d::rectangle(Vec2::splat(2.0)),
        )
    };
    game.spawn(BoundingShape2d::compound([
        part(6.0, 1.0),
        part(6.0, -1.0),
        part(6.0, 11.0),
        part(7.0, 9.0),
    ]));
    let cubes = [[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]]
        .map(|[y, z]| (vec3(6.0, y, z), BoundingShape3d::cuboid(Vec3::splat(2.0))));
    game.spawn(Vec3::compound(cubes.to_vec()));
    game.tick();
    fn time<V: Space>(game: &mut Game, y: f32) -> Option<f32> {
        let ray = Probe::new(
            Body::new(V::of(vec3(3.0, y, 0.0)), V::of(Vec3::X), 0.0),
            5.0,
        );
        game.ask::<V, _>(|forecast| forecast.hits(&ray))
            .unwrap()
            .first()
            .map(|hit| hit.impact.time)
    }
    assert_eq!(
        [0.0, 2.0, 10.0].map(|y| time::<Vec2>(&mut game, y)),
        [Some(2.0), None, Some(3.0)]
    );
    assert_eq!(
        [0.0, 2.0].map(|y| time::<Vec3>(&mut game, y)),
        [Some(2.0), None]
    );
}

#[test]
fn a_cube_passes_a_mesh_as_it_does_a_cuboid() {
    let mut game = Game::new(5.0);
    let motion = (
        Transform::from_xyz(-40.0, -4.0, -22.0),
        Velocity3d(vec3(20.0, -4.0, 3.0)),
    );
    game.spawn((
        BoundingShape3d::cuboid(Vec3::splat(4.0)),
        motion,
        NearMissMargin(5.0),
    ));
    game.spawn(mesh_cube());
    game.run(1);
    assert_within(
        game.world().resource::<Predictions3d>().near_misses()[0]
            .approach
            .clearance,
        3.2,
        0.05,
    );
}

#[test]
fn compounds_that_repeat_their_parts_without_end_are_refused() {
    let notched =
        BoundingShape2d::polygon(points([[0.0, 0.0], [4.0, 0.0], [1.0, 1.0], [0.0, 4.0]]));
    let nested = |depth| {
        (0..depth).fold(notched.clone(), |part, _| {
            BoundingShape2d::compound(vec![(Isometry2d::IDENTITY, part); 3])
        })
    };
    assert_eq!(nested(8).fault(), None);
    assert!(
        nested(16)
            .fault()
            .unwrap()
            .contains("more than 250000 parts")
    );
    let zigzag = BoundingShape2d::polyline((0..2000).map(|x| vec2(x as f32, (x % 2) as f32)));
    let many = BoundingShape2d::compound(vec![(Isometry2d::IDENTITY, zigzag); 10_000]);
    assert!(many.fault().unwrap().contains("more than 16000000 pieces"));
}

#[test]
fn a_wide_map_that_is_edited_is_the_map_of_its_cells() {
    let (mut game, rng) = (Game::new(1.0), &mut Rng::with_seed(1));
    let (mut map, mut cells) = (BoundingShape2d::tiles(Vec2::ONE, []), Vec::new());
    for step in 0..600 {
        let cell = match cells.len() {
            count if count > 0 && step % 3 == 0 => cells[rng.usize(..count)],
            _ => any::<Vec2>(rng, [40.0, 3000.0, 1e6][step / 2 % 3]).as_ivec2(),
        };
        let was_solid = cells
            .iter()
            .position(|&it| it == cell)
            .map(|index| cells.swap_remove(index))
            .is_some();
        assert_eq!(map.set_tile(cell, !was_solid), Some(was_solid));
        cells.extend((!was_solid).then_some(cell));
    }
    assert_eq!(
        map.pieces(),
        BoundingShape2d::tiles(Vec2::ONE, cells.clone()).pieces()
    );
    game.spawn(map);
    game.tick();
    for cell in cells {
        let ray = Probe::new(
            Body::new(cell.as_vec2() + vec2(-0.5, 0.5), Vec2::X, 0.125),
            1.0,
        )
        .with_acceleration(Vec2::X);
        assert_eq!(
            game.ask::<Vec2, _>(|forecast| forecast.hits(&ray))
                .unwrap()
                .len(),
            1,
            "{cell}"
        );
    }
}

#[test]
fn a_long_plan_is_followed_however_far_anything_asks() {
    let mut game = Game::with_mover(5.0);
    let zigzag = (1..=10_000).map(|step| (step as f32, vec2(step as f32, (step % 2) as f32)));
    let craft = game.spawn((rock(0.0, 0.0), PlannedPath::timed(zigzag)));
    let far = game.spawn(rock(9000.0, 2.5));
    game.run(64 * 20);
    assert_eq!(
        (game.tick(), game.get::<PlannedPath>(craft).points().len()),
        (vec![], 9980)
    );
    assert_within(
        game.ask::<Vec2, _>(|forecast| forecast.between(craft, far))
            .unwrap()
            .time,
        8979.0,
        0.1,
    );
}

#[test]
fn tiles_of_any_size_are_met_from_any_distance() {
    // Each case is the size of a cell, the circle's radius, and how far away the circle starts. It takes a second to arrive.
    for (size, radius, distance) in [
        (Vec2::ONE, 1.0, 1e17),
        (Vec2::ONE, 1.0, 1e25),
        (Vec2::splat(1e30), 1.0, 1e30),
        (Vec2::splat(1e-15), 0.0, 10.0),
        (vec2(1e30, 1.0), 1.0, 10.0),
        (vec2(1.0, 1e-15), 0.0, 10.0),
    ] {
        let mut game = Game::new(2.0);
        game.spawn(BoundingShape2d::tiles(size, [IVec2::ZERO]));
        game.spawn((
            moving(-distance, size.y / 2.0, [distance, 0.0]),
            BoundingCircle2d::new(radius),
        ));
        let times = game.times();
        assert!(
            times.len() == 1 && times[0] <= 1.001,
            "{size}, {distance}: {times:?}"
        );
    }
}
