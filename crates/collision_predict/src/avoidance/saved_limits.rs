//! The `serde` form of the limits.
//!
//! A binary format such as postcard has no field names, so what was saved with three fields cannot be read as four.
//! There, limits with a horizon start with a NaN that no sum gives, and have their top speed after the rest.

use core::fmt;

use serde::de::{self, MapAccess, SeqAccess, value::MapAccessDeserializer};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::limits::DodgeLimits;
use crate::serde_float::{Float, HAS_MORE};

const FIELDS: &[&str] = &["max_speed", "margin", "max_change", "horizon", "top_speed"];

#[derive(Serialize, Deserialize)]
#[serde(rename = "DodgeLimits")]
struct Saved {
    max_speed: Float,
    margin: f32,
    max_change: Float,
    #[serde(
        default,
        skip_serializing_if = "Option::is_none",
        serialize_with = "bare",
        deserialize_with = "present"
    )]
    horizon: Option<Float>,
    #[serde(
        default,
        skip_serializing_if = "Option::is_none",
        serialize_with = "bare",
        deserialize_with = "present"
    )]
    top_speed: Option<Float>,
}

/// JSON would write an endless horizon and an absent one alike, if they went as an `Option`.
fn bare<S: Serializer>(value: &Option<Float>, serializer: S) -> Result<S::Ok, S::Error> {
    value.unwrap_or(Float(f32::NAN)).serialize(serializer)
}

fn present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Float>, D::Error> {
    Float::deserialize(deserializer).map(Some)
}

impl Serialize for DodgeLimits {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let is_marked = self.horizon.is_some() && !serializer.is_human_readable();
        let saved = Saved {
            max_speed: Float(if is_marked {
                f32::from_bits(HAS_MORE)
            } else {
                self.max_speed
            }),
            margin: self.margin,
            max_change: Float(self.max_change),
            horizon: self.horizon.map(Float),
            top_speed: is_marked.then_some(Float(self.max_speed)),
        };
        saved.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for DodgeLimits {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let saved = deserializer.deserialize_struct("DodgeLimits", FIELDS, EitherForm)?;
        Ok(Self {
            max_speed: saved.top_speed.unwrap_or(saved.max_speed).0,
            margin: saved.margin,
            max_change: saved.max_change.0,
            horizon: saved.horizon.map(|horizon| horizon.0),
        })
    }
}

struct EitherForm;

impl<'de> de::Visitor<'de> for EitherForm {
    type Value = Saved;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("struct DodgeLimits")
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Saved, A::Error> {
        Saved::deserialize(MapAccessDeserializer::new(map))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut fields: A) -> Result<Saved, A::Error> {
        let mut next = |index| {
            fields
                .next_element::<Float>()?
                .ok_or_else(|| de::Error::invalid_length(index, &self))
        };
        let (max_speed, margin, max_change) = (next(0)?, next(1)?.0, next(2)?);
        let mut more = |index| {
            (max_speed.0.to_bits() == HAS_MORE)
                .then(|| next(index))
                .transpose()
        };
        Ok(Saved {
            max_speed,
            margin,
            max_change,
            horizon: more(3)?,
            top_speed: more(4)?,
        })
    }
}
