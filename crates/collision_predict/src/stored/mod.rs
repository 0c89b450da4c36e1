//! The `serde` forms of the types that gain fields from release to release.
//!
//! Each such type is saved as a plain struct, its *form*, which is in `forms.rs`. A text format names the fields, so a missing
//! field takes its default. A binary format may not name them, so in binary the form starts with its version. `migrations.rs`
//! reads what earlier releases wrote.
//!
//! To add a field, add it to the form with a default, raise the version, and move the reading of the previous version to
//! `migrations.rs`.

mod forms;
mod migrations;
#[cfg(feature = "avoidance")]
mod steering;

use core::{fmt, marker::PhantomData};

use collision_predict_core::geometry::PredictionVector;
use serde::de::{self, MapAccess, SeqAccess, value::SeqAccessDeserializer};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use self::forms::Form;
use self::migrations::Migrate;
#[cfg(feature = "avoidance")]
use crate::avoidance::DodgeLimits;
use crate::predictions::PredictedCollision;
use crate::settings::PredictionSettings;
use crate::threats::{Threat, Threats};

/// Stands in for the names of the fields. A binary format uses only the length of this list, as a limit on the number of
/// fields.
const MOST_FIELDS: &[&str] = &[""; 16];

macro_rules! stored_as {
    ($($(#[$feature:meta])* $kind:ty: $form:ty $(, for $vector:ident)?;)*) => {$(
        $(#[$feature])*
        impl$(<$vector: PredictionVector + Serialize + de::DeserializeOwned>)? Serialize for $kind {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                <$form>::new(self, serializer.is_human_readable()).serialize(serializer)
            }
        }

        $(#[$feature])*
        impl<'de, $($vector: PredictionVector + Serialize + de::DeserializeOwned)?> Deserialize<'de> for $kind {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                match deserializer.is_human_readable() {
                    true => <$form>::deserialize(deserializer).map(Form::into_value),
                    false => deserializer.deserialize_struct(<$form>::NAME, MOST_FIELDS, AnyVersion::<$form>(PhantomData)),
                }
            }
        }
    )*};
}

stored_as! {
    PredictionSettings: forms::Settings;
    Threat: forms::Threat;
    Threats: forms::Threats;
    PredictedCollision<V>: forms::Collision<V>, for V;
    #[cfg(feature = "avoidance")]
    DodgeLimits: forms::Limits;
    #[cfg(feature = "avoidance")]
    crate::steering::Steering<V>: steering::Steering<V>, for V;
}

/// Reads a binary form of any version.
struct AnyVersion<F>(PhantomData<F>);

impl<'de, F: Migrate> de::Visitor<'de> for AnyVersion<F> {
    type Value = F::Value;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "struct {}", F::NAME)
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<F::Value, A::Error> {
        F::from_named_fields(fields)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut fields: A) -> Result<F::Value, A::Error> {
        let first = fields
            .next_element()?
            .ok_or_else(|| de::Error::invalid_length(0, &self))?;
        match F::version_in(first) {
            None => F::from_unversioned(first, fields),
            Some(version) if version == F::VERSION => {
                F::deserialize(SeqAccessDeserializer::new(fields)).map(F::into_value)
            }
            Some(version) if (1..F::VERSION).contains(&version) => F::from_earlier(version, fields),
            Some(version) => Err(de::Error::custom(format_args!(
                "this {} has version {version}, and needs a newer collision_predict",
                F::NAME
            ))),
        }
    }
}
