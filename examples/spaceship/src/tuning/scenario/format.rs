//! Scenarios as TOML. Users keep these files, so whatever loads today must always load.

use collision_predict::prelude::*;
use serde::Deserialize;
use serde_path_to_error::Segment;

use super::values::{Horizon, Pair, Size};
use super::{MoonSpec, Scenario};

/// The newest format that this version reads, and the one it writes.
const FORMAT: i64 = 2;

/// Reads a scenario. An error gives the line, the key and the cause.
pub fn parse(text: &str) -> Result<Scenario, String> {
    let text = text.trim_start_matches('\u{feff}');
    let document =
        toml::de::Deserializer::parse(text).map_err(|error| syntax_error(text, &error))?;
    let file: File = serde_path_to_error::deserialize(document).map_err(|error| {
        // A newer file may well have keys that are unknown here: its format is the real cause.
        let header = toml::from_str::<Header>(text).ok();
        header
            .and_then(|header| check_format(header.format).err())
            .unwrap_or_else(|| value_error(text, &error))
    })?;
    check_format(file.format)?;

    let moon = |moon: &Moon| MoonSpec {
        body: Body::new(moon.position.0, moon.velocity.0, moon.radius.0),
        gravity: moon.gravity.0,
    };
    Ok(Scenario {
        ship: Body::new(
            file.ship.position.0,
            file.ship.velocity.0,
            file.ship.radius.0,
        ),
        thrust: file.ship.thrust.0,
        moons: file.moon.iter().map(moon).collect(),
        horizon: file
            .prediction
            .horizon
            .map_or(f32::INFINITY, |horizon| horizon.0),
        touching: match file.prediction.touching {
            TouchingRule::Collides => Touching::Collides,
            TouchingRule::Misses => Touching::Misses,
        },
    })
}

/// Writes a scenario, with each number in the shortest form that reads back the same.
pub fn print(scenario: &Scenario) -> String {
    let table = |header: &str, body: &Body| {
        format!(
            "\n{header}\nposition = {:?}\nvelocity = {:?}\nradius = {:?}\n",
            body.position.to_array(),
            body.velocity.to_array(),
            body.radius
        )
    };
    let touching = match scenario.touching {
        Touching::Misses => "misses",
        _ => "collides",
    };
    let mut text = format!(
        "format = {FORMAT}\n\n[prediction]\nhorizon = {:?}\ntouching = \"{touching}\"\n",
        scenario.horizon
    );
    text += &table("[ship]", &scenario.ship);
    text += &format!("thrust = {:?}\n", scenario.thrust.to_array());
    for moon in &scenario.moons {
        text += &format!("{}gravity = {:?}\n", table("[[moon]]", moon), moon.gravity);
    }
    text
}

fn check_format(format: Option<i64>) -> Result<(), String> {
    match format {
        None | Some(1..=FORMAT) => Ok(()),
        Some(format @ ..=0) => Err(format!("format: must be 1 or more, but is {format}")),
        Some(format) => Err(format!(
            "format: format {format} is newer than this game, which reads up to format {FORMAT}"
        )),
    }
}

fn syntax_error(text: &str, error: &toml::de::Error) -> String {
    let Some(number) = line_number(text, error) else {
        return error.message().to_owned();
    };
    // No key has been parsed yet, so the line itself has to name it.
    let line = text.lines().nth(number - 1).unwrap_or_default().trim();
    let excerpt: String = line.chars().filter(|c| !c.is_control()).take(60).collect();
    format!("line {number}: `{excerpt}`: {}", error.message())
}

fn value_error(text: &str, error: &serde_path_to_error::Error<toml::de::Error>) -> String {
    let mut keys = Vec::new();
    let mut which_moon = String::new();
    for segment in error.path() {
        match segment {
            Segment::Map { key } => keys.push(key.as_str()),
            Segment::Seq { index } if keys == ["moon"] => {
                which_moon = format!(" (moon {})", index + 1)
            }
            _ => {}
        }
    }
    let cause = error
        .inner()
        .message()
        .replace(" field `", " key `")
        .replace("expected i64", "expected a whole number");
    match line_number(text, error.inner()) {
        _ if keys.is_empty() => cause,
        Some(number) => format!("line {number}: {}{which_moon}: {cause}", keys.join(".")),
        None => format!("{}{which_moon}: {cause}", keys.join(".")),
    }
}

fn line_number(text: &str, error: &toml::de::Error) -> Option<usize> {
    let before = text.bytes().take(error.span()?.start);
    Some(before.filter(|&byte| byte == b'\n').count() + 1)
}

#[derive(Deserialize)]
struct Header {
    format: Option<i64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    format: Option<i64>,
    #[serde(default)]
    prediction: Prediction,
    ship: Ship,
    #[serde(default, deserialize_with = "super::values::moon_tables")]
    moon: Vec<Moon>,
}

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields, expecting = "a [prediction] table")]
struct Prediction {
    horizon: Option<Horizon>,
    touching: TouchingRule,
}

#[derive(Deserialize, Default)]
#[serde(try_from = "String")]
enum TouchingRule {
    #[default]
    Collides,
    Misses,
}

impl TryFrom<String> for TouchingRule {
    type Error = String;

    fn try_from(word: String) -> Result<Self, String> {
        match word.as_str() {
            "collides" => Ok(Self::Collides),
            "misses" => Ok(Self::Misses),
            _ => Err(format!(
                "must be \"collides\" or \"misses\", but is {word:?}"
            )),
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "one [ship] table")]
struct Ship {
    position: Pair,
    velocity: Pair,
    radius: Size,
    #[serde(default)]
    thrust: Pair,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [[moon]] table")]
struct Moon {
    position: Pair,
    #[serde(default)]
    velocity: Pair,
    radius: Size,
    #[serde(default)]
    gravity: Size,
}
