//! Queries that see disabled entities, whichever component disables them.

use bevy_derive::{Deref, DerefMut};
use bevy_ecs::{
    entity_disabling::DefaultQueryFilters,
    prelude::*,
    query::{QueryData, QueryFilter},
    system::SystemParam,
};

/// A query that leaves nothing out. `Allow` must name a component, and a game may register its own.
///
/// A query takes in the default filters when it is made, and parameters are made in order. So the
/// filters are put aside just before this one, and put back just after.
#[derive(SystemParam, Deref, DerefMut)]
pub(crate) struct EvenDisabled<'w, 's, D: QueryData + 'static, F: QueryFilter + 'static = ()> {
    _put_aside: Local<'s, SwapFilters>,
    #[deref]
    query: Query<'w, 's, D, F>,
    _put_back: Local<'s, SwapFilters>,
}

/// The filters that are not in force: none, but for that moment.
#[derive(Resource)]
struct OtherFilters(DefaultQueryFilters);

struct SwapFilters;

impl FromWorld for SwapFilters {
    fn from_world(world: &mut World) -> Self {
        world.get_resource_or_insert_with(|| OtherFilters(DefaultQueryFilters::empty()));
        world.resource_scope(|world, mut other: Mut<OtherFilters>| {
            if let Some(mut filters) = world.get_resource_mut::<DefaultQueryFilters>() {
                core::mem::swap(&mut *filters, &mut other.0);
            }
        });
        Self
    }
}
