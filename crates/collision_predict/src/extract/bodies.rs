//! Finds every body in the world, and hands each to a fast path or to the general reader.

use bevy_ecs::{
    entity_disabling::Disabled,
    prelude::*,
    system::{ParamBuilder, SystemParam},
};
use collision_predict_core::motion::Gravity;
use collision_predict_core::world::{Exclusion, Exclusions, Filter, Writer};

use super::balls::Balls;
use super::carriers::{Carriers, WithRare};
use super::hierarchy::AncestorQueries;
use super::reader::{AnyBody, EveryBody, Reader};
use super::record::BodyWarnings;
use super::shapes::Shapes;
use crate::census::{Census, kinds};
use crate::components::{Dimension, EngineRules, EngineSurface, IsBody, PredictionKey};
use crate::disabled::Builder;
use crate::ids::id_of;

/// The bodies that no fast path takes: those with a parent, and the shapes with a rare component.
type HasNoFastPath<V> = (
    IsBody<V>,
    Or<(With<ChildOf>, (With<<V as Dimension>::Shape>, WithRare<V>))>,
);

/// Everything that a tick reads from the world for one dimension.
#[derive(SystemParam)]
#[system_param(builder)]
pub(crate) struct Extract<'w, 's, V: Dimension> {
    balls: Balls<'w, 's, V>,
    shapes: Shapes<'w, 's, V>,
    others: Query<'w, 's, AnyBody<V>, HasNoFastPath<V>>,
    every_body: EveryBody<'w, 's, V>,
    keys: Query<'w, 's, (Entity, &'static PredictionKey)>,
    engine_rules: Query<'w, 's, (Entity, &'static EngineRules, Has<Disabled>)>,
    surfaces: Query<'w, 's, (Entity, &'static EngineSurface), (IsBody<V>, Allow<Disabled>)>,
    carriers: Carriers<'w, 's, V>,
    ancestors: AncestorQueries<'w, 's, V>,
    census: Census<'w>,

    warnings: ResMut<'w, BodyWarnings>,
}

impl<V: Dimension> Extract<'static, 'static, V> {
    pub fn builder() -> impl Builder<Self> {
        ExtractBuilder {
            balls: ParamBuilder,
            shapes: ParamBuilder,
            others: ParamBuilder,
            every_body: ParamBuilder,
            keys: ParamBuilder,
            engine_rules: ParamBuilder,
            surfaces: ParamBuilder,
            carriers: Carriers::builder(),
            ancestors: AncestorQueries::builder(),
            census: ParamBuilder,

            warnings: ParamBuilder,
        }
    }
}

impl<V: Dimension> Extract<'_, '_, V> {
    /// About how many bodies there are. The count includes those that are disabled or not valid.
    pub fn count(&self) -> usize {
        self.every_body.count()
    }

    /// Writes every body that is enabled and valid, and warns of those that are not valid.
    pub fn write_to(&mut self, mut writer: Writer<V>, gravity: &Gravity) {
        writer.surfaces().update(
            self.surfaces
                .iter()
                .map(|(entity, own)| (id_of(entity), own.0)),
        );
        writer.set_forces(gravity, self.carriers.usual_step());
        self.update_exclusions(writer.exclusions());
        let reader = &mut Reader::new(
            writer,
            &self.every_body,
            &self.carriers,
            &self.ancestors,
            &mut self.warnings,
        );

        self.shapes.read(reader);
        self.balls.read(reader);
        self.others.iter().for_each(|body| reader.read(&body));
        // An engine goes on using some colliders while they are disabled.
        for (entity, rules, is_disabled) in &self.engine_rules {
            if is_disabled && rules.outlasts_disabling {
                reader.read_entity(entity);
            }
        }
        for (entity, key) in &self.keys {
            reader.writer.set_key(id_of(entity), key.0, false);
        }
        for wanted in [
            kinds![V::WrongVelocity, V::Ball],
            kinds![V::WrongVelocity, V::Shape],
        ] {
            for entity in self.census.find(wanted, kinds![V::Velocity]) {
                let body = reader.writer.bodies().get(id_of(entity));
                if let Some(body) = body.filter(|body| body.filter.craft == Filter::SCENERY) {
                    reader.report_wrong_velocity(entity, body.has_shape());
                }
            }
        }
        self.warnings.end_tick();
    }

    /// Rebuilds the store's `exclusions` if they no longer match the `EngineRules` of every collider.
    fn update_exclusions(&self, exclusions: &mut Exclusions) {
        let is_known = |(entity, rules, _): (Entity, &EngineRules, bool)| {
            exclusions.get(id_of(entity)).is_some_and(|known| {
                (known.body, known.kind, known.unmet_kinds)
                    == (rules.body.map(id_of), rules.kind, rules.unmet_kinds)
                    && known
                        .joined
                        .iter()
                        .copied()
                        .eq(rules.joined.iter().copied().map(id_of))
            })
        };
        if self.engine_rules.count() == exclusions.len() && self.engine_rules.iter().all(is_known) {
            return;
        }
        let all = self.engine_rules.iter().map(|(entity, rules, _)| {
            let exclusion = Exclusion {
                body: rules.body.map(id_of),
                joined: rules.joined.iter().copied().map(id_of).collect(),
                kind: rules.kind,
                unmet_kinds: rules.unmet_kinds,
            };
            (id_of(entity), exclusion)
        });
        *exclusions = all.collect();
    }
}
