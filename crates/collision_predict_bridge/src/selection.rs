//! Which of an engine's entities take part.

use bevy::{
    ecs::{entity::EntityHashSet, system::SystemParam},
    prelude::*,
};

/// Far deeper than any real hierarchy, so that a loop of parents ends.
pub(crate) const DEEPEST: usize = 1 << 10;

/// Keeps the bridge away from this entity and all that is under it, as far as a [`PredictionOptIn`].
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Component, Default)]
#[type_path = "collision_predict_bridge"]
pub struct PredictionOptOut;

/// Has this entity and all that is under it predicted, even by a bridge that takes only marked ones.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Component, Default)]
#[type_path = "collision_predict_bridge"]
pub struct PredictionOptIn;

#[derive(Resource, Default)]
pub(crate) struct Choice {
    pub only_marked: bool,
    has_marks: bool,
    /// What is above a marked entity. A marked collider needs the motion of its rigid body.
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

    #[inline]
    pub fn has_body(&self, entity: Entity) -> bool {
        self.has_collider(entity) || self.choice.carriers.contains(&entity)
    }
}
