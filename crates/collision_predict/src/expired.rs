//! The entities whose `ExpiresIn` has run out, and that `MoveBodiesPlugin` has left for the coming tick to see.

use bevy_app::App;
use bevy_ecs::{
    entity::MapEntities, entity_disabling::Disabled, prelude::*, schedule::InternedScheduleLabel,
};

use crate::components::pair_rules::ExpiresIn;
use crate::schedule::TickSystems;

/// The entities that have expired since the last tick. They are despawned once their impacts and near misses have been reported.
#[derive(Resource, Clone, Default, MapEntities)]
pub(crate) struct Expired(#[entities] pub Vec<Expiry>);

/// An entity whose time ran out some seconds before the end of the mover's last step.
#[derive(Clone, Copy, MapEntities)]
pub(crate) struct Expiry {
    #[entities]
    pub entity: Entity,
    pub seconds_ago: f32,
}

impl Expired {
    /// Gives `visit` each entity that has expired and each of its descendants, with how many seconds ago that was.
    pub fn each(
        &self,
        children: &Query<&Children, Allow<Disabled>>,
        mut visit: impl FnMut(Entity, f32),
    ) {
        for &Expiry {
            entity,
            seconds_ago,
        } in &self.0
        {
            visit(entity, seconds_ago);
            // A game may make a loop of ancestors by mistake, and that would lead back to the entity for ever.
            let descendants = children
                .iter_descendants(entity)
                .take_while(|&it| it != entity);
            descendants.for_each(|descendant| visit(descendant, seconds_ago));
        }
    }
}

pub(crate) fn plugin(app: &mut App, schedule: InternedScheduleLabel) {
    let system = despawn_expired.run_if(|expired: Res<Expired>| !expired.0.is_empty());
    app.init_resource::<Expired>()
        .add_systems(schedule, system.in_set(TickSystems::Expiry));
}

fn despawn_expired(mut commands: Commands, mut expired: ResMut<Expired>) {
    for Expiry { entity, .. } in core::mem::take(&mut expired.0) {
        // The game may have given it a new lifetime since.
        commands.queue(move |world: &mut World| {
            if world
                .get::<ExpiresIn>(entity)
                .is_some_and(|left| left.0 <= 0.0)
            {
                world.despawn(entity);
            }
        });
    }
}
