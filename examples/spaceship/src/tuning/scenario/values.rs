//! The kinds of value in a scenario file. Each is validated while it is deserialized, so that its error
//! comes with a line and a key.

use bevy::math::{Rect, Vec2};
use collision_predict::prelude::*;
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use toml::Value;

use super::{MoonName, SPEEDS, Shape};

/// Two finite numbers.
#[derive(Clone, Copy, Deserialize, Default)]
#[serde(try_from = "Value")]
pub struct Pair(pub Vec2);

impl TryFrom<Value> for Pair {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        match value.as_array().map(Vec::as_slice) {
            Some([x, y]) => Ok(Self(Vec2::new(finite(x)?, finite(y)?))),
            Some(other) => Err(format!(
                "must be two numbers, such as [1.5, -2], but has {}",
                other.len()
            )),
            None => Err("must be two numbers in brackets, such as [1.5, -2]".to_owned()),
        }
    }
}

/// A finite number, zero or more.
#[derive(Clone, Copy, Deserialize, Default)]
#[serde(try_from = "Value")]
pub struct Size(pub f32);

impl TryFrom<Value> for Size {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        refuse_negative(&value)?;
        finite(&value).map(Self)
    }
}

/// Seconds, zero or more, or `inf`.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "Value")]
pub struct Horizon(pub f32);

impl TryFrom<Value> for Horizon {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        refuse_negative(&value)?;
        Ok(Self(number(&value)? as f32))
    }
}

/// Any finite number.
#[derive(Clone, Copy, Deserialize, Default)]
#[serde(try_from = "Value")]
pub struct Number(pub f32);

impl TryFrom<Value> for Number {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        finite(&value).map(Self)
    }
}

/// A share, from 0 to 1.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "Value")]
pub struct Share(pub f32);

impl TryFrom<Value> for Share {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        match number(&value)? {
            share @ 0.0..=1.0 => Ok(Self(share as f32)),
            other => Err(format!("must be a share from 0 to 1, but is {other:?}")),
        }
    }
}

/// A time scale.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "Value")]
pub struct Speed(pub f32);

impl TryFrom<Value> for Speed {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        match number(&value)? as f32 {
            speed if SPEEDS.contains(&speed) => Ok(Self(speed)),
            other => Err(format!(
                "must be from {} to {}, but is {other:?}",
                SPEEDS.start(),
                SPEEDS.end()
            )),
        }
    }
}

/// The bounds of a world that wraps.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "Corners")]
pub struct Bounds(pub Rect);

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [wrap] table")]
struct Corners {
    min: Pair,
    max: Pair,
}

impl TryFrom<Corners> for Bounds {
    type Error = String;

    fn try_from(
        Corners {
            min: Pair(min),
            max: Pair(max),
        }: Corners,
    ) -> Result<Self, String> {
        match min.cmplt(max).all() && (max - min).is_finite() {
            true => Ok(Self(Rect { min, max })),
            false => Err("max must be above min in both x and y, by at most 3.4e38".to_owned()),
        }
    }
}

/// The name of a moon.
#[derive(Clone, Copy, Deserialize, Default)]
#[serde(try_from = "Value")]
pub struct Label(pub MoonName);

impl TryFrom<Value> for Label {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let text = value
            .as_str()
            .filter(|text| !text.contains(char::is_control))
            .ok_or("must be one line of text, in quotes")?;
        let name = MoonName::from(text.trim())
            .map_err(|_| format!("must be at most {} bytes long", MoonName::new().capacity()))?;
        Ok(Self(name))
    }
}

/// The name of a shape.
#[derive(Clone, Copy, Deserialize, Default)]
#[serde(try_from = "Value")]
pub struct ShapeName(pub Shape);

impl TryFrom<Value> for ShapeName {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        one_of(&value, Shape::ALL, Shape::name).map(Self)
    }
}

/// The word for what an exact graze counts as.
#[derive(Clone, Copy, Deserialize, Default)]
#[serde(try_from = "Value")]
pub struct TouchingRule(pub Touching);

impl TouchingRule {
    /// The word that a file uses for this rule.
    pub fn name(self) -> &'static str {
        match self.0 {
            Touching::Misses => "misses",
            _ => "collides",
        }
    }
}

impl TryFrom<Value> for TouchingRule {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let rules = [Touching::Collides, Touching::Misses].map(Self);
        one_of(&value, rules, Self::name)
    }
}

/// Reads the moons, with a hint for the likeliest mistake: writing `[moon]` instead of `[[moon]]`.
pub fn moon_tables<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
) -> Result<Vec<T>, D::Error> {
    Vec::deserialize(deserializer).map_err(|error| {
        if error.to_string().contains("expected a sequence") {
            D::Error::custom("each moon must be a [[moon]] table, with double brackets")
        } else {
            error
        }
    })
}

/// Finds the choice that a word names, ignoring the word's case and any spaces around it.
fn one_of<T: Copy, const N: usize>(
    value: &Value,
    choices: [T; N],
    name: fn(T) -> &'static str,
) -> Result<T, String> {
    let word = value.as_str().unwrap_or_default().trim();
    let is_named = |choice: &T| name(*choice).eq_ignore_ascii_case(word);
    choices.into_iter().find(is_named).ok_or_else(|| {
        let names = choices.map(|choice| format!("{:?}", name(choice)));
        format!("must be {}, but is {value}", names.join(" or "))
    })
}

fn number(value: &Value) -> Result<f64, String> {
    match value {
        Value::Integer(whole) => Ok(*whole as f64),
        Value::Float(float) if float.is_nan() => Err("must be a number, but is NaN".to_owned()),
        Value::Float(float) => Ok(*float),
        Value::String(_) => Err("must be a number, without quotes".to_owned()),
        other => Err(format!(
            "must be a number, but its type is {}",
            other.type_str()
        )),
    }
}

fn finite(value: &Value) -> Result<f32, String> {
    let number = number(value)?;
    if (number as f32).is_finite() {
        Ok(number as f32)
    } else {
        Err(format!(
            "must be finite and within ±3.4e38, but is {number:?}"
        ))
    }
}

fn refuse_negative(value: &Value) -> Result<(), String> {
    match number(value)? {
        number if number < 0.0 => Err(format!("must not be negative, but is {number:?}")),
        _ => Ok(()),
    }
}
