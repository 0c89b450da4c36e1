//! The plugin beside the real physics engines.

mod avian;
mod preludes;
mod rapier;
mod support;
