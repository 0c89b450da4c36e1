//! Compares the plain geometry functions with exact rational arithmetic, on pairs that are made to be hard.

use crate::support::{oracle::answer, scenes::*, *};

type Case<V> = (Body<V>, Body<V>, f32);

#[track_caller]
fn assert_right(actual: f32, expected: f64, context: &dyn core::fmt::Debug) {
    let allowed = expected.abs() * 1e-5 + f64::from(f32::from_bits(1));
    let right = actual == expected as f32 || (f64::from(actual) - expected).abs() <= allowed;
    assert!(right, "{actual} is not {expected} for {context:?}");
}

/// Returns whether the pair collides.
fn check<V: Space>(case: Case<V>) -> bool {
    let (a, b, horizon) = case;
    let expected = answer(a, b, horizon);
    for (a, b) in [(a, b), (b, a)] {
        let impact = first_impact(a, b, horizon);
        assert_eq!(impact.is_some(), expected.hit, "{case:?}");
        assert_eq!(
            Touching::Misses.first_impact(a, b, horizon).is_some(),
            expected.strict_hit,
            "{case:?}"
        );
        if let Some(impact) = impact {
            assert_right(impact.time, expected.time, &case);
            assert_right(impact.exit_time, expected.exit_time, &case);
            assert_right(impact.normal.to_world().length(), 1.0, &case);
            assert!(
                impact.time <= horizon && impact.time <= impact.exit_time,
                "{case:?}"
            );
            assert!(
                !impact.point.to_world().is_nan() && !impact.closing_speed.is_nan(),
                "{case:?}"
            );
        }
        let approach = closest_approach(a, b);
        assert_right(approach.time, expected.closest_time, &case);
        assert_right(approach.distance, expected.distance, &case);
        assert_right(approach.clearance, expected.clearance, &case);
        assert_eq!(
            approach.clearance == 0.0,
            expected.clearance == 0.0,
            "{case:?}"
        );
    }
    expected.hit
}

/// Checks a family of random cases. The family must include both hits and misses, or it would prove little.
fn check_family<V: Space>(make: fn(&mut Rng) -> Case<V>) {
    const CASES: usize = 1000;
    let mut rng = Rng::with_seed(7);
    let hits = (0..CASES).filter(|_| check(make(&mut rng))).count();
    assert!((CASES / 20..CASES * 19 / 20).contains(&hits), "{hits} hits");
}

fn nudge(rng: &mut Rng, value: f32) -> f32 {
    [value.next_down(), value, value.next_up()][rng.usize(..3)]
}

fn aimed<V: Space>(rng: &mut Rng) -> Case<V> {
    let unit = any_size(rng, 1e-30, 1e28);
    let a = Body::new(
        in_cube::<V>(rng, 1e3) * unit,
        in_cube::<V>(rng, 100.0) * unit,
        rng.f32() * unit,
    );
    let (velocity, time) = (in_cube::<V>(rng, 100.0) * unit, any_size(rng, 1e-3, 1e4));
    let position = a.position + (a.velocity - velocity) * time + in_cube(rng, 1.5 * unit);
    (
        a,
        Body::new(position, velocity, rng.f32() * unit),
        time * any_size(rng, 0.5, 8.0),
    )
}

/// Small whole numbers give every kind of tie: touching now, grazing, and touching exactly at the horizon.
fn lattice<V: Space>(rng: &mut Rng) -> Case<V> {
    let unit = 2_f32.powi(rng.i32(-125..120));
    let mut body = || {
        Body::new(
            on_grid::<V>(rng, 3) * unit,
            on_grid::<V>(rng, 2) * unit,
            rng.u8(..3) as f32 * unit,
        )
    };
    (
        body(),
        body(),
        [0.0, 0.5, 1.0, 2.0, f32::INFINITY][rng.usize(..5)],
    )
}

/// An exact graze on a slanted course, shifted by an offset so tiny that an `f64` subtraction would lose it.
fn dusty_graze<V: Space>(rng: &mut Rng) -> Case<V> {
    let (along, aside) = match V::AXES {
        2 => (vec3(3.0, 4.0, 0.0), vec3(-4.0, 3.0, 0.0)),
        _ => (vec3(2.0, 3.0, 6.0), vec3(6.0, 2.0, -3.0)),
    };
    let [ahead, gap, speed] = [(); 3].map(|()| rng.u16(1..) as f32);
    let dust = any_size(rng, 1e-44, 1e-6);
    let a = Body::new(in_cube(rng, dust), V::of(along * speed), 1.0);
    let b = Body::new(
        V::of(along * ahead + aside * gap),
        V::default(),
        aside.length() * gap - 1.0,
    );
    (a, b, f32::INFINITY)
}

fn horizon_at_contact<V: Space>(rng: &mut Rng) -> Case<V> {
    let (a, b, horizon) = aimed(rng);
    let contact = first_impact(a, b, f32::INFINITY).map_or(horizon, |impact| impact.time);
    (a, b, nudge(rng, contact).max(0.0))
}

fn extremes<V: Space>(rng: &mut Rng) -> Case<V> {
    const SIZES: [f32; 8] = [
        0.0,
        1e-45,
        f32::MIN_POSITIVE,
        1e-20,
        1.0,
        3.0,
        1e20,
        f32::MAX,
    ];
    let mut size = || SIZES[rng.usize(..SIZES.len())] * if rng.bool() { 1.0 } else { -1.0 };
    let mut body = || {
        let [position, velocity] = [(); 2].map(|()| V::of(vec3(size(), size(), size())));
        Body::new(position, velocity, size().abs())
    };
    (body(), body(), size().abs())
}

macro_rules! in_both_dimensions {
    ($($test:ident: $family:ident,)*) => {$(
        #[test]
        fn $test() {
            check_family($family::<Vec2>);
            check_family($family::<Vec3>);
        }
    )*};
}

in_both_dimensions! {
    aimed_pairs_are_exact_in_any_unit: aimed,
    ties_are_exact: lattice,
    the_finest_dust_decides_a_graze: dusty_graze,
    the_last_bit_of_the_horizon_counts: horizon_at_contact,
    the_ends_of_the_f32_range_are_exact: extremes,
}

#[test]
fn the_contact_lies_on_both_edges() {
    let mut rng = Rng::with_seed(1);
    let pairs = core::iter::repeat_with(|| [(); 2].map(|()| ordinary::<Vec2>(&mut rng)));
    let hits = pairs.filter_map(|[a, b]| Some((a, b, first_impact(a, b, 30.0)?)));
    for (a, b, impact) in hits.filter(|(.., impact)| impact.time > 0.0).take(200) {
        let from_a = a.position_at(impact.time) + impact.normal * a.radius;
        let from_b = b.position_at(impact.time) - impact.normal * b.radius;
        assert!(from_a.distance(impact.point) < 1e-3 && from_b.distance(impact.point) < 1e-3);
        assert!(((a.velocity - b.velocity).dot(impact.normal) - impact.closing_speed).abs() < 1e-3);
    }
}

#[test]
fn the_working_solves_its_own_equations() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..500 {
        let [ship, moon] = [(); 2].map(|()| ordinary::<Vec2>(&mut rng));
        let working = worked_solution(ship, moon).unwrap();
        let course = (ship.velocity.as_dvec2() - moon.velocity.as_dvec2()) * working.lambda;
        let to_course = working.perpendicular * working.theta;
        assert!((course - to_course).distance(working.offset) < 1e-6);
        assert!((to_course.length() - working.distance).abs() < 1e-6);
        assert!(
            (working.distance - f64::from(ship.radius + moon.radius) - working.clearance).abs()
                < 1e-5
        );
    }
}
