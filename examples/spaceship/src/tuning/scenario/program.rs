//! A scenario as a Bevy program of its own, for "Copy as Rust".

use bevy::math::Vec2;
use collision_predict::prelude::*;

use super::Scenario;

/// The program, with a `$NAME` wherever the scenario goes.
const TEMPLATE: &str = include_str!("program.rs.in");

/// A whole `main.rs` that spawns the scenario, prints its predictions and exits.
pub fn write(scenario: &Scenario) -> String {
    let horizon = match scenario.horizon {
        f32::INFINITY => "f32::INFINITY".to_owned(),
        seconds => format!("{seconds:?}"),
    };
    let moons = scenario.moons.iter().map(|moon| {
        let strength = moon.attractor().unwrap_or_default().strength;
        format!("    ({}, {strength:?}),\n", body(moon))
    });
    let moons: String = moons.collect();
    TEMPLATE
        .replace("$SHIP", &body(&scenario.ship))
        .replace("$THRUST", &vector(scenario.thrust))
        .replace("$MOONS\n", &moons)
        .replace("$HORIZON", &horizon)
        .replace("$TOUCHING", &format!("{:?}", scenario.touching))
}

/// `{:?}` gives the shortest literal that reads back as the same `f32`.
fn vector(Vec2 { x, y }: Vec2) -> String {
    format!("Vec2::new({x:?}, {y:?})")
}

fn body(body: &Body) -> String {
    let (position, velocity) = (vector(body.position), vector(body.velocity));
    format!("Body::new({position}, {velocity}, {:?})", body.radius)
}

/// Each sample is compiled into the tests, and checked to be just what [`write`] gives.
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
