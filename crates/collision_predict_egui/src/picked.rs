//! Edits the components of one entity.

use core::ops::DerefMut;

use bevy_ecs::{component::Mutable, prelude::*, system::SystemParam};
use bevy_egui::egui::Ui;
use bevy_transform::components::Transform;
use collision_predict::prelude::*;

use crate::{body::body_fields, number_field::NumberField, settings::horizon_editor};

#[derive(SystemParam)]
pub struct EditableBodies<'w, 's> {
    transforms: Query<'w, 's, &'static mut Transform>,
    shapes: Query<'w, 's, AnyOf<(&'static mut BoundingCircle2d, &'static mut BoundingSphere3d)>>,
    velocities_2d: Velocities<'w, 's, Velocity2d>,
    velocities_3d: Velocities<'w, 's, Velocity3d>,
    look_aheads: Query<'w, 's, &'static mut LookAhead>,
    margins: Query<'w, 's, &'static mut NearMissMargin>,
    parents: Query<'w, 's, &'static ChildOf>,
}

type Velocities<'w, 's, C> = Query<'w, 's, (&'static mut C, Has<EstimateVelocity>)>;

impl EditableBodies<'_, '_> {
    pub fn show(&mut self, ui: &mut Ui, entity: Entity) {
        let (Ok(mut transform), Ok((circle, sphere))) =
            (self.transforms.get_mut(entity), self.shapes.get_mut(entity))
        else {
            ui.weak("This entity is gone, is disabled, or has no bounding circle or sphere.");
            return;
        };
        let name = if circle.is_some() { "Sphere" } else { "Body" };
        if let Some(circle) = circle {
            let radius = circle.map_unchanged(|circle| &mut circle.radius);
            let motion = Motion::of(entity, &mut self.velocities_2d, &self.parents);
            edit_body(ui, "Body", &mut transform, radius, motion);
        }
        if let Some(sphere) = sphere {
            let radius = sphere.map_unchanged(|sphere| &mut sphere.radius);
            let motion = Motion::of(entity, &mut self.velocities_3d, &self.parents);
            edit_body(ui, name, &mut transform, radius, motion);
        }
        if self.parents.contains(entity) {
            ui.weak("The position is relative to its parent.");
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
}

/// The velocity that a body moves at.
struct Motion<'a, V> {
    velocity: Mut<'a, V>,
    is_estimated: bool,
    is_inherited: bool,
}

impl<'a, V> Motion<'a, V> {
    /// `None` for scenery.
    fn of<C: Component<Mutability = Mutable> + DerefMut<Target = V>>(
        entity: Entity,
        velocities: &'a mut Velocities<C>,
        parents: &Query<&ChildOf>,
    ) -> Option<Self> {
        // The bound keeps a loop of parents from hanging the game.
        const DEEPEST: usize = 4096;
        let ancestors = parents.iter_ancestors(entity).take(DEEPEST);
        let craft = core::iter::once(entity)
            .chain(ancestors)
            .find(|&member| velocities.contains(member))?;
        let (velocity, is_estimated) = velocities.get_mut(craft).ok()?;
        Some(Self {
            velocity: velocity.map_unchanged(C::deref_mut),
            is_estimated,
            is_inherited: craft != entity,
        })
    }
}

fn edit_body<V: PredictionVector>(
    ui: &mut Ui,
    name: &str,
    transform: &mut Mut<Transform>,
    mut radius: Mut<f32>,
    motion: Option<Motion<V>>,
) {
    let lock = match &motion {
        None => Some("Scenery has no velocity."),
        Some(motion) => motion
            .is_estimated
            .then_some("The velocity is estimated from how it moves."),
    };
    let velocity = motion.as_ref().map(|motion| *motion.velocity);
    let before = Body::new(
        V::from_world(transform.translation),
        velocity.unwrap_or_default(),
        *radius,
    );
    let mut body = before;
    body_fields(ui, name, &mut body, lock);

    // Only edits are written, so that looking does not set off change detection.
    for axis in (0..V::AXES).filter(|&axis| differs(body.position[axis], before.position[axis])) {
        transform.translation[axis] = body.position[axis];
    }
    if differs(body.radius, before.radius) {
        *radius = body.radius;
    }
    let Some(mut motion) = motion else { return };
    if (0..V::AXES).any(|axis| differs(body.velocity[axis], before.velocity[axis])) {
        *motion.velocity = body.velocity;
    }
    if motion.is_inherited {
        ui.weak("The velocity is that of its whole craft.");
    }
}

/// Unlike `!=`, finds no difference between a NaN and itself.
fn differs(one: f32, other: f32) -> bool {
    one.to_bits() != other.to_bits()
}
