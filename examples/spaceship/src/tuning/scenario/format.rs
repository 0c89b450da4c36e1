//! Reads and writes scenarios as TOML. Users keep these files, so every file of an older format must still load.

use collision_predict::prelude::*;
use serde::Deserialize;
use serde_path_to_error::Segment;

use super::values::{
    Bounds, Horizon, Label, Number, Pair, ShapeName, Share, Size, Speed, TouchingRule,
};
use super::{MoonSpec, Scenario, Solid};

/// The curve horizon, in seconds, of a file that gives none. Formats 1 and 2 have no such key, and always mean this value.
const USUAL_CURVE_HORIZON: f32 = 60.0;

/// The newest format that this version reads, and the one it writes.
const FORMAT: i64 = 4;

/// Reads a scenario. An error gives the line, the key and the cause.
pub fn parse(text: &str) -> Result<Scenario, String> {
    let text = text.trim_start_matches('\u{feff}');
    let document =
        toml::de::Deserializer::parse(text).map_err(|error| syntax_error(text, &error))?;
    let file: File = serde_path_to_error::deserialize(document).map_err(|error| {
        // A file of a newer format may have keys that are unknown here. If so, report its format as the cause.
        let header = toml::from_str::<Header>(text).ok();
        header
            .and_then(|header| check_format(header.format).err())
            .unwrap_or_else(|| value_error(text, &error))
    })?;
    check_format(file.format)?;

    let File {
        prediction, ship, ..
    } = &file;
    let moon = |moon: &Moon| MoonSpec {
        solid: moon.solid(),
        gravity: moon.gravity.0,
        name: moon.name.0,
    };
    Ok(Scenario {
        ship: ship.solid(),
        thrust: ship.thrust.0,
        drag: ship.drag.0,
        bounciness: ship.bounciness.map(|it| it.0),
        moons: file.moon.iter().map(moon).collect(),
        horizon: prediction.horizon.map_or(f32::INFINITY, |it| it.0),
        touching: prediction.touching.0,
        curve_horizon: prediction
            .curve_horizon
            .map_or(USUAL_CURVE_HORIZON, |it| it.0),
        integration_step: prediction.integration_step.0,
        wrap: file.wrap.map(|it| it.0),
        speed: file.speed.map_or(1.0, |it| it.0),
    })
}

/// Writes a scenario, with each number in the shortest form that reads back the same.
pub fn print(scenario: &Scenario) -> String {
    let table = |header: &str, solid: &Solid| {
        let Solid {
            body,
            shape,
            width,
            angle,
            spin,
        } = *solid;
        let [position, velocity] = [body.position, body.velocity].map(|it| it.to_array());
        let (radius, shape) = (body.radius, shape.name());
        format!(
            "\n{header}\nposition = {position:?}\nvelocity = {velocity:?}\nradius = {radius:?}\n\
             shape = {shape:?}\nwidth = {width:?}\nangle = {angle:?}\nspin = {spin:?}\n"
        )
    };
    let Scenario {
        thrust,
        drag,
        horizon,
        curve_horizon,
        integration_step,
        ..
    } = scenario;
    let touching = TouchingRule(scenario.touching).name();
    let speed = match scenario.speed {
        1.0 => String::new(),
        speed => format!("speed = {speed:?}\n"),
    };
    let mut text = format!(
        "format = {FORMAT}\n{speed}\n[prediction]\nhorizon = {horizon:?}\ntouching = {touching:?}\n\
         curve_horizon = {curve_horizon:?}\nintegration_step = {integration_step:?}\n"
    );
    if let Some(bounds) = scenario.wrap {
        let [min, max] = [bounds.min, bounds.max].map(|corner| corner.to_array());
        text += &format!("\n[wrap]\nmin = {min:?}\nmax = {max:?}\n");
    }
    text += &table("[ship]", &scenario.ship);
    text += &format!("thrust = {:?}\ndrag = {drag:?}\n", thrust.to_array());
    if let Some(bounciness) = scenario.bounciness {
        text += &format!("bounciness = {bounciness:?}\n");
    }
    for moon in &scenario.moons {
        text += &format!("{}gravity = {:?}\n", table("[[moon]]", moon), moon.gravity);
        if !moon.name.is_empty() {
            text += &format!("name = {}\n", toml::Value::from(moon.name.as_str()));
        }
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
    // A syntax error has no key to name, so the message quotes the line instead.
    let line = text.lines().nth(number - 1).unwrap_or_default().trim();
    let excerpt: String = line.chars().filter(|c| !c.is_control()).take(60).collect();
    format!("line {number}: `{excerpt}`: {}", error.message())
}

/// Describes an unknown key or a bad value, with its line and with the number of its moon, if any.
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

/// Only the `format` key, which can be read from a file whose other keys are invalid.
#[derive(Deserialize)]
struct Header {
    format: Option<i64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    format: Option<i64>,
    speed: Option<Speed>,
    #[serde(default)]
    prediction: Prediction,
    wrap: Option<Bounds>,
    ship: Ship,
    #[serde(default, deserialize_with = "super::values::moon_tables")]
    moon: Vec<Moon>,
}

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields, expecting = "a [prediction] table")]
struct Prediction {
    horizon: Option<Horizon>,
    touching: TouchingRule,
    curve_horizon: Option<Horizon>,
    integration_step: Size,
}

/// Declares a table with the keys of a [`Solid`] and some keys of its own. serde's `flatten` could share the keys too, but it
/// accepts unknown keys and loses the line numbers of errors.
macro_rules! solid_table {
    ($name:ident, $expecting:literal, { $($own_keys:tt)* }) => {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields, expecting = $expecting)]
        struct $name {
            position: Pair,
            $($own_keys)*
            radius: Size,
            #[serde(default)]
            shape: ShapeName,
            width: Option<Share>,
            #[serde(default)]
            angle: Number,
            #[serde(default)]
            spin: Number,
        }

        impl $name {
            fn solid(&self) -> Solid {
                Solid {
                    body: Body::new(self.position.0, self.velocity.0, self.radius.0),
                    shape: self.shape.0,
                    width: self.width.map_or(Solid::USUAL_WIDTH, |it| it.0),
                    angle: self.angle.0,
                    spin: self.spin.0,
                }
            }
        }
    };
}

solid_table!(Ship, "one [ship] table", {
    velocity: Pair,
    #[serde(default)]
    thrust: Pair,
    #[serde(default)]
    drag: Size,
    bounciness: Option<Share>,
});

solid_table!(Moon, "a [[moon]] table", {
    #[serde(default)]
    velocity: Pair,
    #[serde(default)]
    gravity: Size,
    #[serde(default)]
    name: Label,
});
