//! Saves an `f32` that may be infinite, even in a format that has no infinity.
//!
//! JSON writes every number that is not finite as `null`. So `null` is read as +∞, which is the only such number that is valid
//! here, and NaN and −∞ are written as strings. Finite numbers are saved like any other `f32`.

use core::fmt;

use bevy_reflect::{
    FromReflect, PartialReflect, TypePath, TypeRegistration, TypeRegistry, Typed, erased_serde,
    serde::{ReflectDeserializerProcessor, TypedReflectDeserializer},
};
use serde::{
    Deserialize, Deserializer,
    de::{self, DeserializeSeed},
};

/// Saves a number, for `#[serde(with)]`.
pub fn serialize<S: serde::Serializer>(value: &f32, serializer: S) -> Result<S::Ok, S::Error> {
    if serializer.is_human_readable() && (value.is_nan() || *value == f32::NEG_INFINITY) {
        serializer.collect_str(value)
    } else {
        serializer.serialize_f32(*value)
    }
}

/// Loads a number, for `#[serde(with)]`.
pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f32, D::Error> {
    if deserializer.is_human_readable() {
        deserializer.deserialize_any(AnyFloat)
    } else {
        f32::deserialize(deserializer)
    }
}

/// Lets reflection load a type that may hold an infinite `f32`. The type must also name `DeserializeWithRegistry` among its
/// reflected traits.
#[macro_export]
macro_rules! may_be_endless {
    ($kind:ident $(<$vector:ident: $bound:path>)?) => {
        impl<'de, $($vector: $bound)?> bevy_reflect::serde::DeserializeWithRegistry<'de> for $kind$(<$vector>)? {
            fn deserialize<D: serde::Deserializer<'de>>(
                deserializer: D,
                registry: &bevy_reflect::TypeRegistry,
            ) -> Result<Self, D::Error> {
                $crate::support::serde_float::reflected(deserializer, registry)
            }
        }
    };
}

/// Loads a value just as reflection would, except that each `f32` is read with [`deserialize`].
pub fn reflected<'de, T: FromReflect + Typed + TypePath, D: Deserializer<'de>>(
    deserializer: D,
    registry: &TypeRegistry,
) -> Result<T, D::Error> {
    let deserializer = &mut <dyn erased_serde::Deserializer>::erase(deserializer);
    // The type's own registration would lead straight back here, so this uses a bare one.
    let value =
        load(&TypeRegistration::of::<T>(), deserializer, registry).map_err(de::Error::custom)?;
    T::from_reflect(&*value)
        .ok_or_else(|| de::Error::custom(format_args!("a {} lacks a field", T::short_type_path())))
}

/// This is not generic, so reflection's many visitors are compiled only once.
fn load(
    registration: &TypeRegistration,
    deserializer: &mut dyn erased_serde::Deserializer,
    registry: &TypeRegistry,
) -> Result<Box<dyn PartialReflect>, erased_serde::Error> {
    TypedReflectDeserializer::with_processor(registration, registry, &mut AnyFloat)
        .deserialize(deserializer)
}

/// Reads an `f32` from a number, a string or `null`, both as a serde visitor and as a reflection processor.
struct AnyFloat;

impl ReflectDeserializerProcessor for AnyFloat {
    fn try_deserialize<'de, D: Deserializer<'de>>(
        &mut self,
        registration: &TypeRegistration,
        _: &TypeRegistry,
        deserializer: D,
    ) -> Result<Result<Box<dyn PartialReflect>, D>, D::Error> {
        match registration.type_info().is::<f32>() {
            true => Ok(Ok(Box::new(deserialize(deserializer)?))),
            false => Ok(Err(deserializer)),
        }
    }
}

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
