//! Finds every body's components in the world.

use bevy_ecs::{prelude::*, system::SystemParam};

use super::attractors::Attractors;
use super::carriers::Carriers;
use super::children::ChildBodies;
use super::dimension::{Dimension, IsBody};
use super::engine_rules::EngineRules;
use super::reader::{BodyWarnings, Reader};
use super::roots::{RareRoots, Roots, gather_rare_roots, gather_roots};
use super::shaped_roots::ShapedRoots;
use super::store::BodyStore;
use crate::broad_phase::{EscapeCheck, Filter};
use crate::components::PredictionKey;
use crate::disabled::EvenDisabled;
use crate::parallel::Workers;
use crate::settings::CheckedSettings;

/// All that is read from the world for one dimension.
#[derive(SystemParam)]
pub(crate) struct WorldBodies<'w, 's, V: Dimension> {
    roots: Roots<'w, 's, V>,
    rare_roots: RareRoots<'w, 's, V>,
    shaped_roots: ShapedRoots<'w, 's, V>,
    children: ChildBodies<'w, 's, V>,
    keys: Query<'w, 's, (Entity, &'static PredictionKey), IsBody<V>>,
    mismatched: Query<
        'w,
        's,
        Entity,
        (
            IsBody<V>,
            With<<V as Dimension>::WrongVelocity>,
            Without<<V as Dimension>::Velocity>,
        ),
    >,
    engine_rules: EvenDisabled<'w, 's, (Entity, &'static EngineRules)>,
    carriers: Carriers<'w, 's, V>,
    attractors: Res<'w, Attractors>,
    warnings: ResMut<'w, BodyWarnings>,
}

impl<V: Dimension> WorldBodies<'_, '_, V> {
    /// Brings `bodies` up to date.
    pub fn gather(
        &mut self,
        bodies: &mut BodyStore<V>,
        escape_check: EscapeCheck<V>,
        settings: &CheckedSettings,
        workers: Workers,
    ) {
        let expected = self.roots.count()
            + self.rare_roots.count()
            + self.shaped_roots.count()
            + self.children.count();
        let is_new_plane = bodies.plane() != settings.plane;
        bodies.begin(expected, settings);
        bodies.gravity.clone_from(&self.attractors.0);
        bodies.exclusions.update(self.engine_rules.iter());
        bodies.learned_step = self.carriers.usual_step();
        let mut reader = Reader {
            bodies,
            warnings: &mut self.warnings,
            escape_check,
            default_horizon: settings.horizon,
        };
        self.shaped_roots
            .gather(&mut reader, settings.plane, is_new_plane);
        gather_roots(&self.roots, &mut reader, settings.plane, workers);
        gather_rare_roots(&self.rare_roots, &self.carriers, &mut reader, settings);
        self.children.gather(&self.carriers, &mut reader, settings);
        for (entity, key) in &self.keys {
            reader.bodies.set_key(entity, |_| key.into());
        }
        for entity in &self.mismatched {
            let body = reader.bodies.get(entity);
            if body.is_some_and(|body| body.filter.craft == Filter::SCENERY) {
                reader.report_wrong_velocity(entity);
            }
        }
        bodies.finish(settings);
        self.warnings.end_tick();
    }
}
