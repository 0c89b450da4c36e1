//! Tests of the scenario file format, the shapes and the presets.

use bevy::math::{Rect, Vec2};

use super::format::{parse, print};
use super::*;
use crate::tuning::simulation::verdict::assess_all;

const LEAST: &str = "[ship]\nposition = [0, 0]\nvelocity = [30, 40.0]\nradius = 20\n\n\
                     [[moon]]\nposition = [100, 50]\nradius = 30\n";

#[test]
fn the_least_file_loads_with_defaults() {
    let expected = Scenario {
        ship: Body::new(Vec2::ZERO, Vec2::new(30.0, 40.0), 20.0).into(),
        thrust: Vec2::ZERO,
        drag: 0.0,
        bounciness: None,
        moons: vec![Body::new(Vec2::new(100.0, 50.0), Vec2::ZERO, 30.0).into()],
        horizon: f32::INFINITY,
        touching: Touching::Collides,
        curve_horizon: 60.0,
        integration_step: 0.0,
        wrap: None,
        speed: 1.0,
    };
    assert_eq!(parse(LEAST), Ok(expected));
}

/// The sample stands for the files of this format that users have saved, so it must never be edited.
#[test]
fn a_file_of_format_1_opens_with_the_values_that_it_was_saved_with() {
    let body = |x, y, i, j, radius| Body::new(Vec2::new(x, y), Vec2::new(i, j), radius);
    let expected = Scenario {
        ship: body(-240.0, -130.0, 96.0, 40.0, 36.0).into(),
        moons: vec![
            body(190.0, 140.0, 0.0, 0.0, 115.0).into(),
            body(-177.0, 155.0, 0.0, 0.0, 47.0).into(),
            body(14.0, -177.0, -12.25, 33.3333, 47.0).into(),
        ],
        horizon: 7.5,
        touching: Touching::Misses,
        ..parse(LEAST).unwrap()
    };
    assert_eq!(parse(include_str!("samples/format-1.toml")), Ok(expected));
}

/// This sample must never be edited either.
#[test]
fn a_file_of_format_2_opens_with_its_forces() {
    let scenario = parse(include_str!("samples/format-2.toml")).unwrap();
    let gravities: Vec<_> = scenario.moons.iter().map(|moon| moon.gravity).collect();
    assert_eq!(
        (scenario.thrust, gravities),
        (Vec2::new(0.5, -0.25), vec![75.0, 0.0])
    );
}

/// This sample must never be edited either.
#[test]
fn a_file_of_format_3_opens_with_its_shapes() {
    let scenario = parse(include_str!("samples/format-3.toml")).unwrap();
    let solids = scenario
        .solids()
        .map(|(_, it)| (it.shape, it.width, it.angle, it.spin));
    assert_eq!(
        solids.collect::<Vec<_>>(),
        [
            (Shape::Capsule, 0.25, 10.0, -2.5),
            (Shape::Rock, 0.4, 0.0, 12.0),
            (Shape::Box, 1.0, 30.0, 0.0)
        ]
    );
    assert_eq!(
        (
            scenario.drag,
            scenario.curve_horizon,
            scenario.integration_step
        ),
        (0.05, 45.0, 0.015625)
    );
}

#[test]
fn words_are_read_in_any_case() {
    let with = |shape, touching| {
        parse(&format!(
            "{LEAST}shape = '{shape}'\n[prediction]\ntouching = '{touching}'"
        ))
    };
    assert_eq!(
        with(" Rock", "MISSES ").unwrap(),
        with("rock", "misses").unwrap()
    );
}

#[test]
fn every_shape_just_reaches_its_bounding_circle() {
    for (shape, width) in Shape::ALL
        .into_iter()
        .flat_map(|shape| [0.0, 0.3, 1.0].map(|width| (shape, width)))
    {
        let solid = Solid {
            shape,
            width,
            ..Body::new(Vec2::ZERO, Vec2::ZERO, 50.0).into()
        };
        let reach = match solid.outline() {
            Outline::Circle(radius) => radius,
            Outline::Capsule(end, radius) => end.length() + radius,
            Outline::Box(size) => size.length() / 2.0,
            Outline::Polygon(corners) => corners.iter().map(|it| it.length()).fold(0.0, f32::max),
        };
        assert!((reach - 50.0).abs() < 1e-4, "{shape:?}");
    }
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    let windows = format!("\u{feff}{}", LEAST.replace('\n', "\r\n"));
    assert_eq!(parse(&windows).unwrap(), parse(LEAST).unwrap());
}

#[test]
fn a_saved_scenario_reads_back_the_same() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut number = || loop {
        let value = f32::from_bits(random.u32(..));
        if value.is_finite() {
            break value;
        }
    };
    let mut body = || Solid {
        body: Body::new(
            Vec2::new(number(), number()),
            Vec2::new(number(), f32::MAX),
            number().abs(),
        ),
        shape: Shape::ALL[number().to_bits() as usize % 4],
        width: number().abs().fract(),
        angle: number(),
        spin: number(),
    };
    for (count, horizon, touching) in [
        (0, f32::INFINITY, Touching::Collides),
        (300, 0.1, Touching::Misses),
    ] {
        let scenario = Scenario {
            ship: body(),
            thrust: body().position,
            moons: (0..count)
                .map(|_| MoonSpec {
                    solid: body(),
                    gravity: body().radius,
                    name: MoonName::from("\"Io\" \\ é").unwrap(),
                })
                .collect(),
            horizon,
            drag: body().radius,
            bounciness: Some(body().radius.fract()).filter(|&share| share > 0.0),
            curve_horizon: body().radius,
            integration_step: body().radius,
            wrap: (count > 0).then_some(Rect::new(-0.1, 3.0, 7e20, 4.5)),
            speed: 1.0 + count as f32 / 7.0,
            touching,
        };
        let text = print(&scenario);
        assert!(text.starts_with("format = 4\n"));
        assert_eq!(parse(&text), Ok(scenario));
    }
}

#[test]
fn each_mistake_names_its_key_and_cause() {
    let cases = [
        (
            "[ship]",
            "speed = 0\n[ship]",
            "line 1: speed: must be from 0.05 to 1000000, but is 0.0",
        ),
        (
            "[ship]",
            "[wrap]\nmin = [0, 5]\nmax = [9, 5]\n[ship]",
            "wrap: max must be above min in both x and y",
        ),
        (
            "radius = 30",
            "radius = 30\nname = 3",
            "line 9: moon.name (moon 1): must be one line of text, in quotes",
        ),
        (
            "radius = 20",
            "raduis = 20",
            "line 4: ship.raduis: unknown key `raduis`",
        ),
        (
            "radius = 30",
            "radius = -3",
            "line 8: moon.radius (moon 1): must not be negative",
        ),
        (
            "radius = 30",
            "radius = nan",
            "moon.radius (moon 1): must be a number, but is NaN",
        ),
        (
            "radius = 30",
            "radius = \"30\"",
            "moon.radius (moon 1): must be a number, without quotes",
        ),
        ("radius = 30", "radius = 1,5", "line 8: `radius = 1,5`"),
        ("radius = 30", "", "moon (moon 1): missing key `radius`"),
        (
            "radius = 30",
            "radius = 30\ngravity = -1",
            "line 9: moon.gravity (moon 1): must not be negative",
        ),
        (
            "radius = 20",
            "radius = 20\nthrust = 5",
            "line 5: ship.thrust: must be two numbers",
        ),
        ("[0, 0]", "[0, inf]", "ship.position: must be finite"),
        ("[0, 0]", "[1e39, 0]", "ship.position: must be finite"),
        ("[0, 0]", "[1,5, 2]", "ship.position: must be two numbers"),
        (
            "[[moon]]",
            "[moon]",
            "moon: each moon must be a [[moon]] table",
        ),
        ("[[moon]]", "[[moons]]", "unknown key `moons`"),
        ("[ship]", "format = 5\n[ship]", "format 5 is newer"),
        (
            "[ship]",
            "format = 5\nwarp = 9\n[ship]",
            "format 5 is newer",
        ),
        (
            "[ship]",
            "[ship]\nbounciness = 1.5",
            "ship.bounciness: must be a share from 0 to 1",
        ),
        ("[ship]", "format = 0\n[ship]", "format: must be 1 or more"),
        (
            "[ship]",
            "[prediction]\nhorizon = -1\n[ship]",
            "prediction.horizon: must not be negative",
        ),
        (
            "[ship]",
            "[prediction]\ntouching = \"no\"\n[ship]",
            "prediction.touching: must be \"collides\"",
        ),
        (
            "radius = 30",
            "radius = 30\nshape = 'cube'",
            "line 9: moon.shape (moon 1): must be \"circle\" or",
        ),
        (
            "radius = 20",
            "radius = 20\nwidth = 30",
            "line 5: ship.width: must be a share from 0 to 1",
        ),
        (
            "radius = 20",
            "radius = 20\ndrag = -1",
            "ship.drag: must not be negative",
        ),
        ("radius = 30", "radius = 30\ndrag = 1", "unknown key `drag`"),
        (LEAST, "", "missing key `ship`"),
    ];
    for (right, wrong, expected) in cases {
        let message = parse(&LEAST.replace(right, wrong)).unwrap_err();
        assert!(message.contains(expected), "{wrong:?} gave {message:?}");
    }
}

#[test]
fn each_preset_shows_what_its_name_says() {
    let headlines = PRESETS
        .each_ref()
        .map(|preset| assess_all(&preset.scenario)[0].headline(1));
    assert_eq!(
        headlines,
        [
            "Collision in 3.6 s",
            "Just touches in 4.0 s",
            "Misses by 41.0",
            "Moving away",
            "Collision in 3.7 s",
            "Collision now",
            "Collision in 7.0 s",
            "Misses by 91.4",
            "Misses by 45.8",
            "Misses by 42.4",
            "Bounces in 2.8 s",
            "Bounces in 4.2 s",
            "Collision in 3.6 s",
            "Collision in 2 d 12 h",
        ]
    );
}
