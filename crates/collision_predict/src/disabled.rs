//! Queries that see disabled entities, whichever component disables them.
//!
//! Bevy's `Allow` filter must name a component, but a game may register disabling components of its own. So these queries are
//! built at run time, when their system is initialized. Each system parameter that holds such a query has a `builder` function.

use bevy_ecs::{
    entity_disabling::DefaultQueryFilters,
    prelude::*,
    query::{QueryData, QueryFilter},
    system::{QueryParamBuilder, SystemParam, SystemParamBuilder},
};

/// Shorthand for a builder of the system parameter `P`, with the bounds that adding a system needs.
pub(crate) trait Builder<P: SystemParam>:
    SystemParamBuilder<P> + Send + Sync + 'static
{
}

impl<P: SystemParam, B: SystemParamBuilder<P> + Send + Sync + 'static> Builder<P> for B {}

/// Builds a query that also matches disabled entities.
pub(crate) fn even_disabled<D: QueryData + 'static, F: QueryFilter + 'static>()
-> impl Builder<Query<'static, 'static, D, F>> {
    QueryParamBuilder::new(|query: &mut QueryBuilder<D, F>| {
        let filters = query.world().get_resource::<DefaultQueryFilters>();
        let disabling: Vec<_> = filters.iter().flat_map(|it| it.disabling_ids()).collect();
        // Bevy does not filter on a disabling component that the query mentions, so mention each in a filter that is always
        // true.
        for id in disabling {
            query.or(|either| _ = either.with_id(id).without_id(id));
        }
    })
}
