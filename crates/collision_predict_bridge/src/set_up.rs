//! Adds a bridge's systems to an app, and the plugin too if it is not there.

use core::any::type_name;

use bevy::{
    ecs::{
        schedule::{InternedScheduleLabel, InternedSystemSet, NodeId, ScheduleLabel},
        system::ScheduleSystem,
    },
    prelude::*,
};
use collision_predict::{
    bridging::{Columns, EngineBody, EngineContacts, EngineStep},
    prelude::*,
};

use crate::assemblies::Leaders;
use crate::bodies;
use crate::colliders;
use crate::due::{self, Due};
use crate::ownership::{self, Mirrored};
use crate::selection::{self, Choice, PredictionOptIn, PredictionOptOut};
use crate::space::Space;
use crate::version::OnAdd;

/// The choices that every bridge has.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bridge {
    /// Whether only entities that have a [`PredictionOptIn`], and their descendants, take part.
    pub only_marked: bool,
}

/// One of an engine's two crates, such as avian2d or avian3d.
#[derive(Clone, Copy)]
pub struct EngineCrate {
    /// Whether the game has added this crate's plugin.
    pub is_there: fn(&World) -> bool,
    /// Adds the systems that mirror this crate's bodies.
    pub plugin: fn(&mut App, Bridge),
}

/// The schedule that has the systems of an engine's `set`, and whether that is one of Bevy's fixed ones.
pub fn schedule_with(world: &World, set: impl SystemSet) -> Option<(InternedScheduleLabel, bool)> {
    let (set, schedules) = (set.intern(), world.get_resource::<Schedules>()?);
    // Naming a set in an ordering also puts it in a schedule, but with no members.
    let (_, schedule) = schedules.iter().find(|(_, schedule)| {
        let graph = schedule.graph();
        let node = graph.system_sets.get_key(set).map(NodeId::Set);
        node.is_some_and(|node| graph.hierarchy().neighbors(node).next().is_some())
    })?;
    let fixed = [
        FixedFirst.intern(),
        FixedPreUpdate.intern(),
        FixedUpdate.intern(),
        FixedPostUpdate.intern(),
        FixedLast.intern(),
    ];
    Some((schedule.label(), fixed.contains(&schedule.label())))
}

impl Bridge {
    /// Adds the bridge for each of an engine's `crates`.
    pub fn build(self, app: &mut App, crates: &[EngineCrate]) {
        // The first bridge chooses the schedule, so the crates that the game has added already go first.
        let mut crates = crates.to_vec();
        crates.sort_by_key(|it| !(it.is_there)(app.world()));
        crates.iter().for_each(|it| (it.plugin)(app, self));
    }

    /// Warns if the game has added none of an `engine`'s `crates`. `plugin` is the name of the bridge.
    pub fn warn_if_idle(world: &World, crates: &[EngineCrate], plugin: &str, engine: &str) {
        if !crates.iter().any(|it| (it.is_there)(world)) {
            log::warn!(
                "{plugin} does nothing: add {engine}'s plugin, and turn on the bridge's 2d or 3d feature to match."
            );
        }
    }

    /// Adds the system that learns how the game drives its characters, from the `velocity` in the engine's component `C`. It runs
    /// between two `sets`, of which the second is the engine's step. If the engine has not been added yet, it runs in the `usual` schedule.
    pub fn watch_drives<V: Space, C: Component>(
        app: &mut App,
        ([before, step], usual): ([InternedSystemSet; 2], impl ScheduleLabel),
        velocity: fn(&C) -> Vec3,
    ) {
        let schedule = schedule_with(app.world(), step).map_or(usual.intern(), |found| found.0);
        app.add_systems(
            schedule,
            watch_drives::<V, C>(velocity)
                .after(before)
                .before(step)
                .ambiguous_with_all(),
        );
    }

    /// Adds the `systems` that mirror the entities with a rigid body `B` or a collider `C`. An entity that sleeps or is
    /// static is mirrored again only when one of the engine's components in `E` changes.
    ///
    /// The engine's step is made of these `sets`, in order. If the game has not added the plugin, this adds it to run after that
    /// step: in `FixedLast` if the engine is in a fixed schedule, and otherwise in the engine's own schedule. If the engine has
    /// not been added yet, the plugin runs in the `usual` schedule.
    pub fn add<V: Space, B: Component, C: Component, E: Columns, M>(
        self,
        app: &mut App,
        (sets, usual): (&[InternedSystemSet], impl ScheduleLabel),
        systems: impl IntoScheduleConfigs<ScheduleSystem, M>,
    ) {
        let [.., last_set] = *sets else { return };
        if !app.is_plugin_added::<CollisionPredictPlugin>() {
            let found = sets.iter().find_map(|&set| schedule_with(app.world(), set));
            app.add_plugins(match found {
                Some((_, true)) => CollisionPredictPlugin::default(),
                Some((schedule, false)) => CollisionPredictPlugin::new(schedule),
                None => CollisionPredictPlugin::new(usual),
            });
        }
        let Some(schedule) = app
            .get_added_plugins::<CollisionPredictPlugin>()
            .first()
            .map(|plugin| plugin.schedule())
        else {
            return log::warn!(
                "The bridge to {} does nothing: the game has another version of collision_predict.",
                type_name::<B>()
            );
        };

        ownership::plugin::<V>(app);
        app.register_type::<PredictionOptIn>()
            .register_type::<PredictionOptOut>()
            .init_resource::<EngineStep>()
            .init_resource::<EngineContacts>()
            .init_resource::<Due<V>>()
            .init_resource::<Leaders<V>>();
        // The mover may run before the bridge has first seen a new body.
        app.add_observer(|add: OnAdd<B>, mut commands: Commands| {
            commands.entity(add.entity).try_insert(EngineBody);
        });
        app.world_mut().get_resource_or_init::<Choice>().only_marked = self.only_marked;
        // The bridge of the other dimension must follow the engine too, and so must the plugin's own sources of velocities.
        app.configure_sets(schedule, PredictionSystems::Prepare.after(last_set));
        for &set in sets {
            // The mover leaves the engine's bodies alone.
            app.configure_sets(schedule, PredictionSystems::Move.ambiguous_with(set));
        }
        let mirror = (
            due::find_changes::<V, E>,
            selection::read_marks::<V>,
            colliders::clear::<V, C>,
            systems,
            bodies::clear::<V, B>,
        );
        let systems = (attach::<V, B, C>, mirror.chain_ignore_deferred()).chain();
        app.add_systems(
            schedule,
            // Each source of velocities writes its own entities, so their order does not matter.
            systems
                .in_set(PredictionSystems::Prepare)
                .ambiguous_with(PredictionSystems::Prepare),
        );
    }
}

/// Gives each new rigid body or collider its `Mirrored`.
fn attach<V: Space, B: Component, C: Component>(
    new: Query<Entity, (Or<(With<B>, With<C>)>, Without<Mirrored<V>>)>,
    mut commands: Commands,
) {
    for entity in &new {
        commands.entity(entity).try_insert(Mirrored::<V>::default());
    }
}

/// A system that notes each character's velocity, and must run just before an engine's step.
/// `velocity` reads the engine's component `C`.
pub(crate) fn watch_drives<V: Space, C: Component>(
    velocity: fn(&C) -> Vec3,
) -> impl FnMut(Query<(&C, &mut Mirrored<V>), With<Walks>>) {
    move |mut characters| {
        for (own, mut mirrored) in &mut characters {
            mirrored.bypass_change_detection().gait.reins.before = Some(velocity(own));
        }
    }
}
