//! Edits the components of one entity.

use bevy_ecs::{prelude::*, system::SystemParam};
use bevy_egui::egui::Ui;
use bevy_transform::components::Transform;
use collision_predict::prelude::*;

use crate::{body::body_fields, number_field::NumberField, settings::horizon_editor};

#[derive(SystemParam)]
pub struct EditableBodies<'w, 's> {
    circles: Query<'w, 's, (&'static mut Transform, &'static mut BoundingCircle2d)>,
    velocities: Query<'w, 's, (&'static mut Velocity2d, Has<EstimateVelocity>)>,
    look_aheads: Query<'w, 's, &'static mut LookAhead>,
    margins: Query<'w, 's, &'static mut NearMissMargin>,
    parents: Query<'w, 's, &'static ChildOf>,
}

impl EditableBodies<'_, '_> {
    pub fn show(&mut self, ui: &mut Ui, entity: Entity) {
        let craft = self.craft_of(entity);
        let Ok((mut transform, mut circle)) = self.circles.get_mut(entity) else {
            ui.weak("This entity is gone, is disabled, or has no bounding circle.");
            return;
        };
        let velocity = craft.and_then(|craft| self.velocities.get_mut(craft).ok());
        let lock = match velocity {
            None => Some("Scenery has no velocity."),
            Some((_, true)) => Some("The velocity is estimated from how it moves."),
            Some((_, false)) => None,
        };
        let position = transform.translation.truncate();
        let moving = velocity.as_ref().map(|(velocity, _)| velocity.0);
        let before = Body::new(position, moving.unwrap_or_default(), circle.radius);
        let mut body = before;
        body_fields(ui, "Body", &mut body, lock);
        if self.parents.contains(entity) {
            ui.weak("The position is relative to its parent.");
        }
        if craft.is_some_and(|craft| craft != entity) {
            ui.weak("The velocity is that of its whole craft.");
        }

        // Only edits are written, so that looking does not set off change detection.
        for axis in 0..2 {
            if differs(body.position[axis], before.position[axis]) {
                transform.translation[axis] = body.position[axis];
            }
        }
        if let Some((mut velocity, _)) = velocity
            && (0..2).any(|axis| differs(body.velocity[axis], before.velocity[axis]))
        {
            velocity.0 = body.velocity;
        }
        if differs(body.radius, before.radius) {
            circle.radius = body.radius;
        }
        self.show_options(ui, entity);
    }

    fn show_options(&mut self, ui: &mut Ui, entity: Entity) {
        if let Ok(mut look_ahead) = self.look_aheads.get_mut(entity) {
            let mut seconds = look_ahead.0;
            horizon_editor(ui, "Look ahead", &mut seconds);
            if differs(seconds, look_ahead.0) {
                look_ahead.0 = seconds;
            }
        }
        if let Ok(mut margin) = self.margins.get_mut(entity) {
            let mut gap = margin.0;
            ui.horizontal(|ui| {
                ui.label("Near-miss margin");
                ui.add(NumberField::new("Margin", &mut gap).non_negative());
            });
            if differs(gap, margin.0) {
                margin.0 = gap;
            }
        }
    }

    /// The entity that this one takes its velocity from.
    fn craft_of(&self, entity: Entity) -> Option<Entity> {
        // The bound keeps a loop of parents from hanging the game.
        const DEEPEST: usize = 4096;
        let ancestors = self.parents.iter_ancestors(entity).take(DEEPEST);
        let mut line = core::iter::once(entity).chain(ancestors);
        line.find(|&member| self.velocities.contains(member))
    }
}

/// Unlike `!=`, finds no difference between a NaN and itself.
fn differs(one: f32, other: f32) -> bool {
    one.to_bits() != other.to_bits()
}
