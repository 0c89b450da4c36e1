//! The `serde` form of a threat.
//!
//! A binary format such as postcard has no field names, so what was saved with five fields cannot be read as more. There, a
//! threat with a point and a direction has in place of its time a NaN that no sum gives, and has all three after the rest.

use core::fmt;

use bevy_ecs::entity::Entity;
use bevy_math::Vec3;
use serde::de::{self, MapAccess, SeqAccess, value::MapAccessDeserializer};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::list::Threat;
use crate::serde_float::{Float, HAS_MORE};

const FIELDS: &[&str] = &[
    "other",
    "own",
    "time",
    "clearance",
    "closing_speed",
    "point",
    "direction",
    "true_time",
];

#[derive(Serialize, Deserialize)]
#[serde(remote = "Threat", rename = "Threat")]
struct Text {
    other: Entity,
    own: Entity,
    #[serde(with = "crate::serde_float")]
    time: f32,
    #[serde(with = "crate::serde_float")]
    clearance: f32,
    #[serde(with = "crate::serde_float")]
    closing_speed: f32,
    #[serde(default)]
    point: Vec3,
    #[serde(default)]
    direction: Vec3,
}

#[derive(Serialize)]
#[serde(rename = "Threat")]
struct Binary {
    other: Entity,
    own: Entity,
    time: f32,
    clearance: f32,
    closing_speed: f32,
}

impl Serialize for Threat {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self {
            other,
            own,
            time,
            clearance,
            closing_speed,
            point,
            direction,
        } = *self;
        if serializer.is_human_readable() {
            Text::serialize(self, serializer)
        } else if [point, direction] == [Vec3::ZERO; 2] {
            Binary {
                other,
                own,
                time,
                clearance,
                closing_speed,
            }
            .serialize(serializer)
        } else {
            (
                other,
                own,
                f32::from_bits(HAS_MORE),
                clearance,
                closing_speed,
                point,
                direction,
                time,
            )
                .serialize(serializer)
        }
    }
}

impl<'de> Deserialize<'de> for Threat {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_struct("Threat", FIELDS, EitherForm)
    }
}

struct EitherForm;

impl<'de> de::Visitor<'de> for EitherForm {
    type Value = Threat;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("struct Threat")
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Threat, A::Error> {
        Text::deserialize(MapAccessDeserializer::new(map))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut fields: A) -> Result<Threat, A::Error> {
        fn next<'de, T: Deserialize<'de>, A: SeqAccess<'de>>(
            fields: &mut A,
            index: usize,
        ) -> Result<T, A::Error> {
            fields
                .next_element()?
                .ok_or_else(|| de::Error::invalid_length(index, &EitherForm))
        }
        let (other, own) = (next(&mut fields, 0)?, next(&mut fields, 1)?);
        let mut float = |index| next(&mut fields, index).map(|Float(number)| number);
        let mut threat = Threat::new(other, own, float(2)?, float(3)?, float(4)?);
        if threat.time.to_bits() == HAS_MORE {
            threat = threat.with_contact(next(&mut fields, 5)?, next(&mut fields, 6)?);
            threat.time = next(&mut fields, 7)?;
        }
        Ok(threat)
    }
}
