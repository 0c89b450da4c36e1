//! The code that `collision_predict_avian` and `collision_predict_rapier` share. A game depends on one of those, not on this
//! crate.
//!
//! Before each prediction, a bridge mirrors a physics engine's bodies into the plugin's components, on the same entities. One of
//! its systems reads the contacts, the joints and the rigid bodies into a [`BodyBridge`], and another then reads the colliders into a
//! [`ColliderBridge`]. Both read only the entities that are [`Due`]. [`Bridge`] adds those systems to an app.

mod assemblies;
mod bodies;
mod colliders;
mod contacts;
mod drive;
mod due;
mod flight;
mod gait;
mod joint;
mod mirrorable;
mod outline;
mod outlook;
mod ownership;
mod parry;
mod scale;
mod selection;
mod set_up;
mod space;
mod stance;
mod state;
mod stepping;
mod swing;
mod tumbling;
mod version;

pub use bodies::{BodyBridge, BodyMirror};
pub use colliders::{ColliderBridge, ColliderMirror, ColliderState};
pub use contacts::{Contact, ContactSide};
pub use due::Due;
pub use joint::{Joint, JointEnd, JointKind};
pub use outline::Outline;
pub use scale::EnginePose;
pub use selection::{PredictionOptIn, PredictionOptOut};
pub use set_up::{Bridge, EngineCrate, schedule_with};
pub use space::{Space, ToWorld};
pub use state::{BodyState, Controller, Form, Sleep};
pub use stepping::Stepping;
pub use tumbling::Inertia;
