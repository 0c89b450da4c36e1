//! Which of an engine's entities take part.

use bevy::{
    ecs::{entity::EntityHashSet, system::SystemParam},
    prelude::*,
};

/// Far deeper than any real hierarchy, so that a loop of parents ends.
pub(crate) const DEEPEST: usize = 1 << 10;

/// Stops the bridge from mirroring this entity and its descendants. A [`PredictionOptIn`] lower down overrides it.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Component, Default)]
#[type_path = "collision_predict_bridge"]
pub struct PredictionOptOut;

/// Makes the bridge mirror this entity and its descendants, even if it mirrors only marked entities.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Component, Default)]
#[type_path = "collision_predict_bridge"]
pub struct PredictionOptIn;

/// The bridge's setting, and a summary of this tick's opt-in and opt-out marks.
#[derive(Resource, Default)]
pub(crate) struct Choice {
    pub only_marked: bool,
    has_marks: bool,
    /// The ancestors of entities that opt in. A marked collider needs the motion of its rigid body, which is among them.
    carriers: EntityHashSet,
}

type IsMarked = Or<(With<PredictionOptIn>, With<PredictionOptOut>)>;

pub(crate) fn read_marks(
    mut choice: ResMut<Choice>,
    marked: Query<(), IsMarked>,
    children: Query<Entity, (With<PredictionOptIn>, With<ChildOf>)>,
    parents: Query<&ChildOf>,
) {
    choice.has_marks = !marked.is_empty();
    choice.carriers.clear();
    let above = |child| parents.iter_ancestors(child).take(DEEPEST);
    choice.carriers.extend(children.iter().flat_map(above));
}

#[derive(SystemParam)]
pub(crate) struct Selection<'w, 's> {
    choice: Res<'w, Choice>,
    marks: Query<'w, 's, Has<PredictionOptOut>, IsMarked>,
    parents: Query<'w, 's, &'static ChildOf>,
}

impl Selection<'_, '_> {
    /// Whether the entity's collider is mirrored. The nearest mark on the entity or an ancestor decides.
    #[inline]
    pub fn has_collider(&self, entity: Entity) -> bool {
        let nearest_mark = || {
            let mut chain = [entity]
                .into_iter()
                .chain(self.parents.iter_ancestors(entity).take(DEEPEST));
            chain.find_map(|link| self.marks.get(link).ok())
        };
        let is_out = self.choice.has_marks.then(nearest_mark).flatten();
        !is_out.unwrap_or(self.choice.only_marked)
    }

    /// Whether the entity's rigid body is mirrored.
    #[inline]
    pub fn has_body(&self, entity: Entity) -> bool {
        self.has_collider(entity) || self.choice.carriers.contains(&entity)
    }
}
