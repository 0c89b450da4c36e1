//! A scenario as a Bevy program of its own, for "Copy as Rust".

use bevy::math::Vec2;
use collision_predict::prelude::*;

use super::{MOON_LAYERS, MoonSpec, Outline, SHIP_LAYERS, Scenario, Solid};

/// The text of the program, with placeholders such as `$SHIP` for the scenario's values.
const TEMPLATE: &str = include_str!("program.rs.in");

/// A whole `main.rs` that spawns the scenario, prints its predictions and exits.
pub fn write(scenario: &Scenario) -> String {
    let seconds = |seconds: f32| match seconds {
        f32::INFINITY => "f32::INFINITY".to_owned(),
        seconds => format!("{seconds:?}"),
    };
    let corner = |Vec2 { x, y }: Vec2| format!("Vec3::new({x:?}, {y:?}, 0.0)");
    let wrap = scenario.wrap.map(|bounds| {
        format!(
            "\n        .with_wrap({}, {})",
            corner(bounds.min),
            corner(bounds.max)
        )
    });
    let moons = scenario.moons.iter().map(|spec| {
        let components = lines(moon(spec), 12);
        format!("        commands.spawn((\n{components}        )).id(),\n")
    });
    TEMPLATE
        .replace("$SHIP\n", &lines(ship(scenario), 8))
        .replace("$MOONS\n", &moons.collect::<String>())
        .replace("$HORIZON", &seconds(scenario.horizon))
        .replace("$TOUCHING", &format!("{:?}", scenario.touching))
        .replace("$CURVE_HORIZON", &seconds(scenario.curve_horizon))
        .replace("$STEP", &format!("{:?}", scenario.integration_step))
        .replace("$WRAP", &wrap.unwrap_or_default())
}

fn ship(scenario: &Scenario) -> Vec<String> {
    let mut components = solid(&scenario.ship, SHIP_LAYERS);
    if scenario.thrust != Vec2::ZERO {
        components.push(format!("Acceleration2d({})", vector(scenario.thrust)));
    }
    if scenario.drag != 0.0 {
        components.push(format!("LinearDrag({:?})", scenario.drag));
    }
    components.extend(
        scenario
            .bounciness
            .map(|share| format!("Bounces::new({share:?})")),
    );
    components.push("Attracted".to_owned());
    components
}

fn moon(moon: &MoonSpec) -> Vec<String> {
    let mut components = solid(moon, MOON_LAYERS);
    if let Some(Attractor {
        strength, radius, ..
    }) = moon.attractor()
    {
        components.push(format!("Attractor::new({strength:?}, {radius:?})"));
    }
    components
}

/// The source code of the components that [`Solid::describe`] inserts, and of the layers.
fn solid(solid: &Solid, layers: PredictionLayers) -> Vec<String> {
    let radians = |degrees: f32| format!("f32::to_radians({degrees:?})");
    let Vec2 { x, y } = solid.position;
    let mut place = format!("Transform::from_xyz({x:?}, {y:?}, 0.0)");
    if solid.angle != 0.0 {
        place += &format!(
            ".with_rotation(Quat::from_rotation_z({}))",
            radians(solid.angle)
        );
    }
    let shape = match solid.outline() {
        Outline::Circle(radius) => format!("BoundingCircle2d::new({radius:?})"),
        Outline::Capsule(end, radius) => {
            let [back, front] = [Vec2::ZERO - end, end].map(vector);
            format!("BoundingShape2d::capsule({back}, {front}, {radius:?})")
        }
        Outline::Box(size) => format!("BoundingShape2d::rectangle({})", vector(size)),
        Outline::Polygon(corners) => {
            let corners = lines(corners.into_iter().map(vector), 4);
            format!("BoundingShape2d::polygon([\n{corners}])")
        }
    };
    let mut components = vec![
        place,
        shape,
        format!("Velocity2d({})", vector(solid.velocity)),
    ];
    if solid.spin != 0.0 {
        components.push(format!("Spin2d({})", radians(solid.spin)));
    }
    let PredictionLayers {
        memberships,
        filters,
        ..
    } = layers;
    components.push(format!(
        "PredictionLayers::new({memberships:#04b}, {filters:#04b})"
    ));
    components
}

/// Puts each item on its own line, followed by a comma, and indents every line by `indent` spaces.
fn lines(items: impl IntoIterator<Item = String>, indent: usize) -> String {
    let text: String = items.into_iter().map(|item| item + ",\n").collect();
    let indented = text.lines().map(|line| format!("{:indent$}{line}\n", ""));
    indented.collect()
}

/// The source code of a vector. `{:?}` gives the shortest literal that reads back as the same `f32`.
fn vector(Vec2 { x, y }: Vec2) -> String {
    format!("Vec2::new({x:?}, {y:?})")
}

/// Each sample program is compiled into the tests, and must match the output of [`write`] exactly.
#[cfg(test)]
mod tests {
    use std::sync::Mutex;

    use super::*;
    use crate::tuning::scenario::format::parse;
    use crate::tuning::simulation::outlook::Outlook;
    use crate::tuning::simulation::tests::headless;

    macro_rules! sample {
        ($name:ident, $file:literal, $collisions:literal) => {
            mod $name {
                static PRINTED: super::Mutex<Vec<String>> = super::Mutex::new(Vec::new());

                macro_rules! println {
                    ($text:literal) => {
                        PRINTED.lock().unwrap().push(format!($text))
                    };
                }

                include!(concat!("samples/", $file, ".rs"));

                #[test]
                fn compiles_and_gives_the_same_verdicts() {
                    main();
                    super::check(
                        include_str!(concat!("samples/", $file, ".toml")),
                        include_str!(concat!("samples/", $file, ".rs")),
                        &PRINTED.lock().unwrap(),
                        $collisions,
                    );
                }
            }
        };
    }

    sample!(saved, "format-1", 2);
    sample!(curved, "format-2", 1);
    sample!(shaped, "format-3", 1);
    sample!(extremes, "extremes", 1);
    sample!(no_moons, "no-moons", 0);

    fn check(toml: &str, source: &str, printed: &[String], collisions: usize) {
        let scenario = parse(toml).unwrap();
        assert_eq!(write(&scenario), source);

        let game = headless(scenario);
        let mut moons = game.world().resource::<Outlook>().moons.clone();
        moons.sort_by_key(|moon| moon.index);
        let verdicts = moons.iter().map(|moon| {
            let (
                number,
                Approach {
                    time, clearance, ..
                },
            ) = (moon.index + 1, moon.approach);
            match moon.impact {
                Some(impact) => format!("Moon {number}: collision in {} s", impact.time),
                None => format!("Moon {number}: no collision; the gap is {clearance} in {time} s"),
            }
        });
        let total = format!("Collisions within the horizon: {collisions}");
        assert_eq!(printed, verdicts.chain([total]).collect::<Vec<_>>());
    }
}
