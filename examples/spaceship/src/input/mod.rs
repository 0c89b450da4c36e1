//! The keys and the pointer gestures that the scenes share.

pub mod keyboard;
pub mod pan_zoom;
pub mod thrusters;
