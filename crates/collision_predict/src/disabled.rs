//! Queries that see disabled entities, whichever component disables them.
//!
//! Bevy's `Allow` must name a component, and a game may register disabling components of its own. So these queries are built
//! when their system first runs. Each system parameter that holds one has a `builder` function.

use bevy_ecs::{
    entity_disabling::DefaultQueryFilters,
    prelude::*,
    query::{QueryData, QueryFilter},
    system::{QueryParamBuilder, SystemParam, SystemParamBuilder},
};

/// What builds a system parameter `P`.
pub(crate) trait Builder<P: SystemParam>:
    SystemParamBuilder<P> + Send + Sync + 'static
{
}

impl<P: SystemParam, B: SystemParamBuilder<P> + Send + Sync + 'static> Builder<P> for B {}

/// Builds a query that leaves no entity out for being disabled.
pub(crate) fn even_disabled<D: QueryData + 'static, F: QueryFilter + 'static>()
-> impl Builder<Query<'static, 'static, D, F>> {
    QueryParamBuilder::new(|query: &mut QueryBuilder<D, F>| {
        let filters = query.world().get_resource::<DefaultQueryFilters>();
        let disabling: Vec<_> = filters.iter().flat_map(|it| it.disabling_ids()).collect();
        // A query that names a disabling component gets no filter for it.
        for id in disabling {
            query.or(|either| _ = either.with_id(id).without_id(id));
        }
    })
}
