//! Passes on what a bridge says of a physics engine's colliders, whenever that changes.

use bevy_ecs::{entity_disabling::Disabled, prelude::*, system::SystemParam};
use collision_predict_core::{
    geometry::PredictionVector,
    world::{Exclusion, Writer},
};

use crate::changes::{AllowDisabled, ChangeScan, columns};
use crate::components::{EngineRules, EngineSurface};
use crate::ids::id_of;

type IsCollider = (Or<(With<EngineSurface>, With<EngineRules>)>, AllowDisabled);

#[derive(SystemParam)]
pub(super) struct Colliders<'w, 's> {
    ticks: Query<'w, 's, (Entity, columns![EngineSurface, EngineRules]), IsCollider>,
    disabled: Query<'w, 's, (Entity, &'static EngineRules), With<Disabled>>,
    scan: ChangeScan<'w, 's>,
}

impl Colliders<'_, '_> {
    /// Brings the store's surfaces and exclusions up to date.
    pub fn update<V: PredictionVector>(&mut self, writer: &mut Writer<V>) {
        if !writer.remembers() {
            self.scan.forget();
        }
        let changes = self.scan.scan(&self.ticks);
        for entity in changes.outdated.into_iter().chain(changes.fresh) {
            let (_, (surface, rules)) = self.ticks.get(entity).unwrap_or((entity, (None, None)));
            let exclusion = rules.map(|rules| Exclusion {
                body: rules.body.map(id_of),
                joined: rules.joined.iter().copied().map(id_of).collect(),
                kind: rules.kind,
                unmet_kinds: rules.unmet_kinds,
                either_way: rules.either_way,
            });
            writer.set_collider(id_of(entity), surface.map(|own| own.0), exclusion);
        }
    }

    /// The colliders that the engine goes on using while they are disabled.
    pub fn disabled_in_use(&self) -> impl Iterator<Item = Entity> {
        self.disabled
            .iter()
            .filter_map(|(entity, rules)| rules.outlasts_disabling.then_some(entity))
    }
}
