//! Converts between Bevy's entities and the ids of the core, which has no ECS.

use bevy_ecs::entity::{Entity, EntityGeneration, EntityIndex, EntityMapper};
use collision_predict_core::support::id::Id;

#[inline(always)]
pub(crate) fn id_of(entity: Entity) -> Id {
    Id::new(entity.index_u32(), entity.generation().to_bits())
}

#[inline(always)]
pub(crate) fn entity_of(id: Id) -> Entity {
    EntityIndex::from_raw_u32(id.index()).map_or(Entity::PLACEHOLDER, |index| {
        Entity::from_index_and_generation(index, EntityGeneration::from_bits(id.generation()))
    })
}

/// Wraps an entity `mapper` as a function that maps ids.
pub(crate) fn id_mapper(mapper: &mut impl EntityMapper) -> impl FnMut(Id) -> Id {
    |id| id_of(mapper.get_mapped(entity_of(id)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entity_comes_back_from_its_id_and_the_placeholder_names_nothing() {
        let mut world = bevy_ecs::world::World::new();
        for _ in 0..300 {
            let entity = world.spawn_empty().id();
            assert_eq!(entity_of(id_of(entity)), entity);
            world.despawn(entity);
        }
        assert_eq!(id_of(Entity::PLACEHOLDER), Id::NONE);
    }
}
