//! Compares the plugin's search with testing every pair by brute force.

use crate::support::{scenes::*, *};

/// Makes one body of a scene, given a random number generator and the body's index.
type Layout<V> = fn(&mut Rng, usize) -> Body<V>;

fn check<V: Space>(layout: Layout<V>) {
    let mut rng = Rng::with_seed(11);
    let mut total = 0;
    for count in [2, 8, 9, 65, 600] {
        for horizon in [0.0, 3.0, 1e3, f32::MAX, f32::INFINITY] {
            let mut game = Game::new(horizon);
            let touching = if rng.bool() {
                Touching::Collides
            } else {
                Touching::Misses
            };
            game.settings().touching = touching;
            let vary = rng.bool();
            let bodies: Vec<_> = (0..count)
                .map(|index| {
                    let body = Resolved::spawn(&mut game, layout(&mut rng, index));
                    if vary {
                        with_random_rules(&mut game, &mut rng, body)
                    } else {
                        body
                    }
                })
                .collect();
            let expected = every_pair(&bodies, touching);
            assert_same(
                &game.tick_in(),
                &expected,
                &format!("{count} bodies to {horizon} s"),
            );
            total += expected.len();
        }
    }
    assert!(total > 100, "only {total} collisions were checked");
}

fn with_random_rules<V: Space>(
    game: &mut Game,
    rng: &mut Rng,
    mut body: Resolved<V>,
) -> Resolved<V> {
    if rng.u8(..4) == 0 {
        body.layers = PredictionLayers::new(rng.u32(..8), rng.u32(..8));
        game.insert(body.entity, body.layers);
    }
    if rng.u8(..8) == 0 {
        body.horizon = [0.0, 0.5, 40.0, f32::INFINITY][rng.usize(..4)];
        game.insert(body.entity, LookAhead(body.horizon));
    }
    body
}

fn field<V: Space>(rng: &mut Rng, _: usize) -> Body<V> {
    ordinary(rng)
}

fn scaled<V: Space>(body: Body<V>, unit: f32) -> Body<V> {
    Body::new(
        body.position * unit,
        body.velocity * unit,
        body.radius * unit,
    )
}

fn tiny<V: Space>(rng: &mut Rng, _: usize) -> Body<V> {
    scaled(ordinary(rng), 1e-42)
}

fn huge<V: Space>(rng: &mut Rng, index: usize) -> Body<V> {
    scaled(ordinary(rng), [1e33, 5e35][index % 2])
}

fn every_scale<V: Space>(rng: &mut Rng, _: usize) -> Body<V> {
    let [place, speed, size] = [(); 3].map(|()| any_size(rng, 1e-30, 1e30));
    Body::new(in_cube(rng, place), in_cube(rng, speed), size * 1e-12)
}

fn distant_convoy<V: Space>(rng: &mut Rng, _: usize) -> Body<V> {
    let Body {
        position,
        velocity,
        radius,
    } = ordinary::<V>(rng);
    Body::new(
        position + V::of(Vec3::splat(3e7)),
        velocity + V::of(Vec3::splat(-5e6)),
        radius,
    )
}

fn moons_and_bullets<V: Space>(rng: &mut Rng, index: usize) -> Body<V> {
    let body = ordinary::<V>(rng);
    match index % 20 {
        0 => Body::new(body.position, V::default(), body.radius * 30.0),
        1..4 => Body::new(body.position, body.velocity * 50.0, body.radius / 8.0),
        4 => Body::new(body.position * 1e9, body.position * -1e9, body.radius),
        _ => body,
    }
}

/// Points and unit circles on a grid, where bounding boxes touch exactly.
fn grid<V: Space>(rng: &mut Rng, _: usize) -> Body<V> {
    let velocity = on_grid::<V>(rng, 1) * if rng.bool() { 1.0 } else { -1.0 };
    Body::new(
        on_grid(rng, if V::AXES == 2 { 20 } else { 8 }),
        velocity,
        rng.u8(..2) as f32,
    )
}

macro_rules! in_both_dimensions {
    ($($test:ident: $layout:ident,)*) => {$(
        #[test]
        fn $test() {
            check($layout::<Vec2>);
            check($layout::<Vec3>);
        }
    )*};
}

in_both_dimensions! {
    a_field_is_searched_whole: field,
    the_smallest_units_lose_nothing: tiny,
    the_largest_units_lose_nothing: huge,
    all_scales_at_once_lose_nothing: every_scale,
    a_distant_convoy_loses_nothing: distant_convoy,
    moons_and_bullets_lose_nothing: moons_and_bullets,
    exact_touches_on_a_grid_are_kept: grid,
}

#[test]
fn a_scene_large_enough_for_threads_is_searched_whole() {
    let (mut game, mut rng) = (Game::new(0.5), Rng::with_seed(3));
    let bodies: Vec<_> = (0..9000)
        .map(|_| Resolved::<Vec2>::spawn(&mut game, ordinary(&mut rng)))
        .collect();
    assert_same(
        &game.tick(),
        &every_pair(&bodies, Touching::Collides),
        "9,000 bodies",
    );
}
