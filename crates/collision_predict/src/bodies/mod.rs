//! Reading the world: from components to a store of valid bodies in world space.

mod dimension;
mod gather;
mod reader;
mod record;
mod store;
mod world_pose;

pub(crate) use dimension::Dimension;
pub(crate) use gather::WorldBodies;
pub(crate) use record::BodyRecord;
pub(crate) use store::BodyStore;
pub(crate) use world_pose::Ancestry;
