//! Finds every body in the world, and hands each to a fast path or to the general reader.

use bevy_ecs::{
    prelude::*,
    system::{ParamBuilder, SystemParam},
};
use collision_predict_core::motion::Gravity;
use collision_predict_core::world::{Filter, Writer};

use super::balls::Balls;
use super::carriers::Carriers;
use super::colliders::Colliders;
use super::hierarchy::AncestorQueries;
use super::idle::IdleBodies;
use super::reader::{AnyBody, EveryBody, Reader};
use super::record::BodyWarnings;
use super::shapes::Shapes;
use crate::census::{Census, kinds};
use crate::components::{Dimension, EngineRest, IsBody, PredictionKey};
use crate::disabled::Builder;
use crate::ids::id_of;

/// The crafts that no fast path takes, which are those with a parent.
type HasNoFastPath<V> = (
    IsBody<V>,
    With<<V as Dimension>::Velocity>,
    Without<EngineRest>,
    With<ChildOf>,
);

/// Everything that a tick reads from the world for one dimension.
#[derive(SystemParam)]
#[system_param(builder)]
pub(crate) struct Extract<'w, 's, V: Dimension> {
    idle: IdleBodies<'w, 's, V>,
    balls: Balls<'w, 's, V>,
    shapes: Shapes<'w, 's, V>,
    others: Query<'w, 's, AnyBody<V>, HasNoFastPath<V>>,
    every_body: EveryBody<'w, 's, V>,
    keys: Query<'w, 's, (Entity, &'static PredictionKey)>,
    colliders: Colliders<'w, 's>,
    carriers: Carriers<'w, 's, V>,
    ancestors: AncestorQueries<'w, 's, V>,
    census: Census<'w>,
    warnings: ResMut<'w, BodyWarnings>,
}

impl<V: Dimension> Extract<'static, 'static, V> {
    pub fn builder() -> impl Builder<Self> {
        ExtractBuilder {
            idle: IdleBodies::builder(),
            balls: ParamBuilder,
            shapes: ParamBuilder,
            others: ParamBuilder,
            every_body: ParamBuilder,
            keys: ParamBuilder,
            colliders: ParamBuilder,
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
        writer.set_forces(gravity, self.carriers.usual_step());
        self.colliders.update(&mut writer);
        let reader = &mut Reader::new(
            writer,
            &self.every_body,
            &self.carriers,
            &self.ancestors,
            &mut self.warnings,
        );

        self.idle.read(reader);
        self.shapes.read(reader);
        self.balls.read(reader);
        self.others.iter().for_each(|body| _ = reader.read(&body));
        self.colliders
            .disabled_in_use()
            .for_each(|entity| reader.read_entity(entity));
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
}
