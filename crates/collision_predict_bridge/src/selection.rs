//! Which of an engine's entities take part.

use bevy::{
    ecs::{entity::EntityHashSet, system::SystemParam},
    prelude::*,
};

use collision_predict::bridging::{ChangeScan, Changes, columns};

use crate::due::Due;
use crate::scale::DEEPEST;
use crate::space::Space;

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

/// Sums up the marks, and wakes the entities for which they may have changed.
pub(crate) fn read_marks<V: Space>(
    (mut choice, mut due): (ResMut<Choice>, ResMut<Due<V>>),
    (marked, mut scan): (
        Query<(Entity, columns![PredictionOptIn, PredictionOptOut]), IsMarked>,
        ChangeScan,
    ),
    (links, mut link_scan): (
        Query<(Entity, columns![ChildOf]), With<ChildOf>>,
        ChangeScan,
    ),
    children: Query<Entity, (With<PredictionOptIn>, With<ChildOf>)>,
    (parents, families, living): (Query<&ChildOf>, Query<&Children>, Query<()>),
) {
    choice.has_marks = !marked.is_empty();
    // Any entity that gets a new parent may come under a mark, or bring one to a rigid body.
    let moved = choice.has_marks.then(|| link_scan.scan(&links));
    if moved.is_none() {
        link_scan.forget();
    }
    let changes = [scan.scan(&marked)].into_iter().chain(moved);
    let mut below: Vec<_> = changes
        .flat_map(|Changes { outdated, fresh }| outdated.into_iter().chain(fresh))
        .collect();
    if below.is_empty() {
        return;
    }
    let mut seen = EntityHashSet::default();
    while let Some(entity) = below.pop() {
        if living.contains(entity) && seen.insert(entity) {
            due.wake(entity);
            below.extend(families.get(entity).into_iter().flatten());
        }
    }
    let above = |child| parents.iter_ancestors(child).take(DEEPEST);
    let carriers: EntityHashSet = children.iter().flat_map(above).collect();
    let changed = carriers.symmetric_difference(&choice.carriers);
    changed
        .filter(|&&entity| living.contains(entity))
        .for_each(|&entity| due.wake(entity));
    choice.carriers = carriers;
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
