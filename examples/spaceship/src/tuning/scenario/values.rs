//! The kinds of value in a scenario file. Each checks itself as it is read, so that its error
//! comes with a line and a key.

use bevy::math::Vec2;
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use toml::Value;

/// Two finite numbers.
#[derive(Deserialize, Default)]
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
#[derive(Deserialize, Default)]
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
#[derive(Deserialize)]
#[serde(try_from = "Value")]
pub struct Horizon(pub f32);

impl TryFrom<Value> for Horizon {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        refuse_negative(&value)?;
        Ok(Self(number(&value)? as f32))
    }
}

/// Reads the moons, with a hint for the likeliest slip: `[moon]` for `[[moon]]`.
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
