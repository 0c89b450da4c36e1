//! The conditions under which a `VelocityFrom` gives no velocity, as a list of types.

use std::sync::Arc;

use bevy_ecs::{
    prelude::*,
    query::{QueryData, ReadOnlyQueryData},
};

/// A list of conditions, each on a component of its own. The trait is `pub` because public bounds use it, but games cannot name
/// it.
pub trait Exclusion: Send + Sync + 'static {
    /// The components that the conditions read.
    type Data: ReadOnlyQueryData + 'static;

    /// Whether any of the conditions holds.
    fn excludes(&self, data: <Self::Data as QueryData>::Item<'_, '_>) -> bool;
}

impl Exclusion for () {
    type Data = ();

    fn excludes(&self, (): ()) -> bool {
        false
    }
}

/// A condition on the component `E`, followed by the `Earlier` conditions. Games cannot name this type.
pub struct Unless<E, Earlier> {
    pub(super) excludes: Box<dyn Fn(&E) -> bool + Send + Sync>,
    pub(super) earlier: Arc<Earlier>,
}

impl<E: Component, Earlier: Exclusion> Exclusion for Unless<E, Earlier> {
    type Data = (Option<&'static E>, Earlier::Data);

    fn excludes(&self, (own, earlier): <Self::Data as QueryData>::Item<'_, '_>) -> bool {
        own.is_some_and(&self.excludes) || self.earlier.excludes(earlier)
    }
}
