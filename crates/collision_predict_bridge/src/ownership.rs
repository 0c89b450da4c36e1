//! Tracks which components a bridge put on an entity and which are the game's own. A bridge never touches the game's.

use core::marker::PhantomData;

use bevy::{ecs::entity_disabling::Disabled, prelude::*};
use collision_predict::{bridging::Remembered, prelude::*};

use crate::gait::Gait;
use crate::mirrorable::Mirrorable;
use crate::scale::Fit;
use crate::space::Space;
use crate::version::OnInsert;

/// Records which components a bridge has put on an entity. It is cloned and saved with them, so that the copies follow the engine
/// too.
#[derive(Component, Clone, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[type_path = "collision_predict_bridge"]
pub struct Mirrored<V: Space> {
    /// The bit of each component that the bridge owns.
    owned: u16,
    /// The bit of each component that was the game's own on the last tick.
    #[reflect(ignore, clone)]
    games: u16,
    /// Whether this tick has given the entity the motion of a rigid body on another entity.
    #[reflect(ignore, clone)]
    pub(crate) is_adopted: bool,
    /// Whether the bridge has visited the entity. Until then a scene may still be inserting saved components one at a time, and
    /// those inserts must not make them the game's.
    #[reflect(ignore, clone)]
    is_loaded: bool,
    /// How its rigid body has moved lately.
    #[reflect(ignore, clone)]
    pub(crate) gait: Gait,
    /// Whether its collider has a hook, and has been seen to stop a body from below or from the side.
    #[reflect(ignore, clone)]
    pub(crate) is_two_way: bool,
    /// The fit and the margin that the mirrored shape was made for.
    #[reflect(ignore, clone)]
    pub(crate) shaped_for: Option<(Fit, f32)>,
    #[reflect(ignore, clone)]
    space: PhantomData<V>,
}

impl<V: Space> Mirrored<V> {
    /// Whether the entity has a `C` that the bridge does not own.
    #[inline]
    pub(crate) fn is_the_games<C: Mirrorable>(&self, present: &Option<Mut<C>>) -> bool {
        present.is_some() && self.owned & C::BIT == 0
    }
}

/// A rollback may restore only some of the mirrored components, and may restore them on a newly spawned entity.
impl<V: Space> Remembered for Mirrored<V> {
    fn restore(mut entity: EntityWorldMut, saved: Option<&Self>) {
        match (saved, entity.get_mut::<Self>()) {
            (Some(saved), Some(mut now)) => {
                (now.owned, now.gait) = ((now.owned | saved.owned) & !saved.games, saved.gait);
                now.is_two_way = saved.is_two_way;
            }
            (Some(saved), None) => {
                _ = entity.insert(Self {
                    shaped_for: None,
                    ..saved.clone()
                })
            }
            (None, _) => {}
        }
    }
}

pub(crate) fn plugin<V: Space>(app: &mut App) {
    Mirrored::<V>::register(app);
    app.register_type::<Mirrored<V>>();
    watch::<V, V::Shape>(app);
    watch::<V, V::Ball>(app);
    watch::<V, PredictionLayers>(app);
    watch::<V, StopsNothing>(app);
    watch::<V, V::Velocity>(app);
    watch::<V, V::Acceleration>(app);
    watch::<V, LinearDrag>(app);
    watch::<V, V::Spin>(app);
    watch::<V, SpinPivot>(app);
    watch::<V, Precession>(app);
    watch::<V, GroundClearance>(app);
    watch::<V, Bounces>(app);
    watch::<V, Walks>(app);
    watch::<V, MovedExternally>(app);
    watch::<V, PlannedPath<V>>(app);
}

/// Adds an observer that makes a `C` the game's own when the game inserts one.
fn watch<V: Space, C: Mirrorable>(app: &mut App) {
    app.add_observer(
        |insert: OnInsert<C>, mut entities: Query<(&mut Mirrored<V>, Ref<C>), Allow<Disabled>>| {
            // A cloned entity gets `Mirrored` and `C` on the same change tick, and its `C` stays the bridge's.
            if let Ok((mut mirrored, own)) = entities.get_mut(insert.entity)
                && mirrored.is_loaded
                && mirrored.added() != own.last_changed()
            {
                mirrored.owned &= !C::BIT;
            }
        },
    );
}

/// Writes the components of one entity.
pub(crate) struct Writer<'a, 'w, 's, V: Space> {
    entity: Entity,
    pub mirrored: &'a mut Mirrored<V>,
    commands: &'a mut Commands<'w, 's>,
}

impl<'a, 'w, 's, V: Space> Writer<'a, 'w, 's, V> {
    #[inline]
    pub fn new(
        entity: Entity,
        mirrored: &'a mut Mirrored<V>,
        commands: &'a mut Commands<'w, 's>,
    ) -> Self {
        mirrored.is_loaded = true;
        Self {
            entity,
            mirrored,
            commands,
        }
    }

    /// Whether the entity has a `C` that the bridge does not own.
    #[inline]
    pub fn is_the_games<C: Mirrorable>(&self, present: &Option<Mut<C>>) -> bool {
        self.mirrored.is_the_games(present)
    }

    /// Whether the entity has a `C` of the game's that it did not have on the last tick.
    pub fn is_new_to_it<C: Mirrorable>(&self, present: &Option<Mut<C>>) -> bool {
        self.is_the_games(present) && self.mirrored.games & C::BIT == 0
    }

    /// Marks the entity's `C` as the bridge's, or as the game's.
    pub fn own<C: Mirrorable>(&mut self, is_ours: bool) {
        self.mirrored.owned = self.mirrored.owned & !C::BIT | if is_ours { C::BIT } else { 0 };
    }

    /// Inserts, updates or removes the `present` component so that it matches `wanted`, unless it is the game's own.
    #[inline]
    pub fn write<C: Mirrorable>(&mut self, present: Option<Mut<C>>, wanted: Option<C>) {
        let is_the_games = self.is_the_games(&present);
        self.mirrored.games = self.mirrored.games & !C::BIT | if is_the_games { C::BIT } else { 0 };
        match (is_the_games, present, wanted) {
            (false, Some(mut present), Some(wanted)) if !present.is(&wanted) => *present = wanted,
            (false, Some(_), None) => _ = self.commands.entity(self.entity).try_remove::<C>(),
            (false, None, Some(wanted)) => self.insert(wanted),
            _ => {}
        }
    }

    #[cold]
    fn insert<C: Mirrorable>(&mut self, wanted: C) {
        self.commands
            .entity(self.entity)
            .queue_silenced(|mut entity: EntityWorldMut| {
                let has_place = entity.contains::<GlobalTransform>();
                if entity.contains::<C>() || entity.insert(wanted).is_despawned() {
                    return;
                }
                if let Some(mut mirrored) = entity.get_mut::<Mirrored<V>>() {
                    mirrored.owned |= C::BIT;
                }
                // The plugin's components bring transforms with them, and avian would move a body that had none to the origin.
                if !has_place {
                    entity.remove::<GlobalTransform>();
                }
            });
    }
}
