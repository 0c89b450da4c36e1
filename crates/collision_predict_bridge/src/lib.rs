//! What `collision_predict_avian` and `collision_predict_rapier` share. A game needs only one of those.
//!
//! A bridge mirrors an engine's bodies in the plugin's components, on the same entities, before each prediction. It has
//! one system that reads the colliders into a [`ColliderBridge`], and one that reads the contacts and the rigid bodies
//! into a [`BodyBridge`]. [`Bridge`] adds them to an app.

mod bodies;
mod colliders;
mod contacts;
mod flight;
mod friction;
mod ground;
mod mirrorable;
mod outline;
mod outlook;
mod ownership;
mod parry;
mod scale;
mod selection;
mod set_up;
mod space;
mod state;
mod stepping;
mod tumbling;

pub use bodies::{BodyBridge, BodyMirror};
pub use colliders::{ColliderBridge, ColliderMirror, ColliderState};
pub use contacts::{Contact, ContactSide};
pub use outline::Outline;
pub use scale::EnginePose;
pub use selection::{PredictionOptIn, PredictionOptOut};
pub use set_up::{Bridge, EngineCrate, schedule_with};
pub use space::{Space, ToWorld};
pub use state::{BodyState, Rolling, Sleep};
pub use stepping::Stepping;
pub use tumbling::Inertia;
