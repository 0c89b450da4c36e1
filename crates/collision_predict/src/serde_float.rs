//! Saves an `f32` that may be infinite, even in a format that has no infinity.
//!
//! JSON writes every number that is not finite as `null`. So `null` is read as +∞, the one that is a
//! valid value, and the other two are written as text. Finite numbers are saved as any `f32` is.

use core::fmt;

use serde::{Deserialize, Deserializer, Serializer, de};

pub(crate) fn serialize<S: Serializer>(value: &f32, serializer: S) -> Result<S::Ok, S::Error> {
    if serializer.is_human_readable() && (value.is_nan() || *value == f32::NEG_INFINITY) {
        serializer.collect_str(value)
    } else {
        serializer.serialize_f32(*value)
    }
}

pub(crate) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f32, D::Error> {
    if deserializer.is_human_readable() {
        deserializer.deserialize_any(AnyFloat)
    } else {
        f32::deserialize(deserializer)
    }
}

struct AnyFloat;

impl de::Visitor<'_> for AnyFloat {
    type Value = f32;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a number, or null or \"inf\" for infinity")
    }

    fn visit_f64<E>(self, value: f64) -> Result<f32, E> {
        Ok(value as f32)
    }

    fn visit_i64<E>(self, value: i64) -> Result<f32, E> {
        Ok(value as f32)
    }

    fn visit_u64<E>(self, value: u64) -> Result<f32, E> {
        Ok(value as f32)
    }

    fn visit_unit<E>(self) -> Result<f32, E> {
        Ok(f32::INFINITY)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<f32, E> {
        text.parse()
            .map_err(|_| E::invalid_value(de::Unexpected::Str(text), &self))
    }
}
