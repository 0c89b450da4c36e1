//! Edits the components of the picked entity.

use core::ops::DerefMut;

use bevy_ecs::{
    component::Mutable, entity_disabling::Disabled, prelude::*, query::Allow, system::SystemParam,
};
use bevy_egui::egui::Ui;
use bevy_transform::components::Transform;
use collision_predict::prelude::*;

use crate::{
    body::body_fields, motion::EditableMotion, number_field::NumberField, numbers::format_count,
    settings::horizon_editor,
};

/// The components that the "Picked body" section edits.
#[derive(SystemParam)]
pub struct EditableBodies<'w, 's> {
    transforms: Query<'w, 's, &'static mut Transform>,
    shapes: Query<'w, 's, AnyOf<Shapes>>,
    velocities_2d: Velocities<'w, 's, Velocity2d>,
    velocities_3d: Velocities<'w, 's, Velocity3d>,
    look_aheads: Query<'w, 's, &'static mut LookAhead>,
    margins: Query<'w, 's, &'static mut NearMissMargin>,
    children: Query<'w, 's, (), With<ChildOf>>,
    motion: EditableMotion<'w, 's>,
    forecast_2d: Option<Forecast<'w>>,
    forecast_3d: Option<Forecast3d<'w>>,
}

type Shapes = (
    &'static mut BoundingCircle2d,
    &'static mut BoundingShape2d,
    &'static mut BoundingSphere3d,
    &'static mut BoundingShape3d,
);

/// Includes disabled entities, because a disabled craft still gives its children their velocity.
type Velocities<'w, 's, C> =
    Query<'w, 's, (&'static mut C, Has<EstimateVelocity>), Allow<Disabled>>;

impl EditableBodies<'_, '_> {
    pub fn show(&mut self, ui: &mut Ui, entity: Entity, plane: PredictionPlane) {
        let (Ok(mut transform), Ok((circle, flat, sphere, solid))) =
            (self.transforms.get_mut(entity), self.shapes.get_mut(entity))
        else {
            ui.weak(
                "This entity is gone, is disabled, or has no bounding circle, sphere or shape.",
            );
            // An attractor, or the root of a craft, can have motion to edit without being a body.
            return self.motion.show_values(ui, entity, Some(entity));
        };
        let notes = [
            flat.as_ref().map(|shape| (shape.pieces(), shape.fault())),
            solid.as_ref().map(|shape| (shape.pieces(), shape.fault())),
        ];
        // If the entity has both a shape and a circle or sphere, the shape is used, as it is in the plugin.
        let radius_2d = (flat.map(|shape| shape.map_unchanged(BoundingShape2d::radius_mut)))
            .or(circle.map(|circle| circle.map_unchanged(|circle| &mut circle.radius)));
        let radius_3d = (solid.map(|shape| shape.map_unchanged(BoundingShape3d::radius_mut)))
            .or(sphere.map(|sphere| sphere.map_unchanged(|sphere| &mut sphere.radius)));
        let name = if radius_2d.is_some() {
            "Sphere"
        } else {
            "Body"
        };
        if let Some(radius) = radius_2d {
            let motion = Motion::of(entity, &mut self.velocities_2d, self.forecast_2d.as_ref());
            let axes = [0, if plane == PredictionPlane::Xz { 2 } else { 1 }];
            edit_body(ui, "Body", &mut transform, &axes, radius, motion);
        }
        if let Some(radius) = radius_3d {
            let motion = Motion::of(entity, &mut self.velocities_3d, self.forecast_3d.as_ref());
            edit_body(ui, name, &mut transform, &[0, 1, 2], radius, motion);
        }
        for (pieces, fault) in notes.into_iter().flatten() {
            match fault {
                Some(fault) => ui.colored_label(
                    ui.visuals().warn_fg_color,
                    format!("Left out: its shape is {fault}."),
                ),
                None => ui.weak(format!(
                    "Pieces in its shape: {}. The radius rounds them.",
                    format_count(pieces as u64)
                )),
            };
        }
        if self.children.contains(entity) {
            ui.weak("The position is relative to its parent.");
        }
        self.show_options(ui, entity);
        let flat = self
            .forecast_2d
            .as_ref()
            .and_then(|it| it.craft_of(entity).ok()?);
        let craft = flat.or_else(|| self.forecast_3d.as_ref()?.craft_of(entity).ok()?);
        self.motion.show_values(ui, entity, craft);
        self.motion.show_markers(ui, entity, craft);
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
                ui.add(NumberField::live("Margin", &mut gap).non_negative());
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

impl<'a, V: PredictionVector> Motion<'a, V> {
    /// Finds the velocity of the craft that `entity` belongs to. The error tells the user why there is no velocity to edit.
    fn of<C: Component<Mutability = Mutable> + DerefMut<Target = V>>(
        entity: Entity,
        velocities: &'a mut Velocities<C>,
        forecast: Option<&Forecast<V>>,
    ) -> Result<Self, &'static str> {
        let craft = match forecast.and_then(|forecast| forecast.craft_of(entity).ok()) {
            Some(craft) => craft.ok_or("Scenery has no velocity.")?,
            // The plugin left this body out, perhaps for an invalid velocity, so let the user correct the body's own velocity.
            None => entity,
        };
        let (velocity, is_estimated) = velocities
            .get_mut(craft)
            .map_err(|_| "It was not a valid body on the latest tick.")?;
        Ok(Self {
            velocity: velocity.map_unchanged(C::deref_mut),
            is_estimated,
            is_inherited: craft != entity,
        })
    }
}

/// Shows the fields of one body, and writes back any edit. `axes` gives the transform's axis for each coordinate of the body.
fn edit_body<V: PredictionVector>(
    ui: &mut Ui,
    name: &str,
    transform: &mut Mut<Transform>,
    axes: &[usize],
    mut radius: Mut<f32>,
    motion: Result<Motion<V>, &str>,
) {
    let lock = match &motion {
        Err(reason) => Some(*reason),
        Ok(motion) => motion
            .is_estimated
            .then_some("The velocity is estimated from how it moves."),
    };
    let mut before = Body::<V> {
        radius: *radius,
        ..Body::default()
    };
    for (axis, coordinate) in before.position.coordinates_mut().iter_mut().enumerate() {
        *coordinate = transform.translation[axes[axis]];
    }
    if let Ok(motion) = &motion {
        before.velocity = *motion.velocity;
    }
    let mut body = before;
    body_fields(ui, name, &mut body, lock);

    // Only edited values are written, so that showing a body does not trigger change detection.
    if let Some((axis, coordinate)) = edited_coordinate(before.position, body.position) {
        transform.translation[axes[axis]] = coordinate;
    }
    if differs(body.radius, before.radius) {
        *radius = body.radius;
    }
    let Ok(mut motion) = motion else { return };
    if edited_coordinate(before.velocity, body.velocity).is_some() {
        *motion.velocity = body.velocity;
    }
    if motion.is_inherited {
        ui.weak("The velocity is that of its whole craft.");
    }
}

/// The axis that differs, and its new value. Only one field can be edited at a time.
fn edited_coordinate<V: PredictionVector>(mut before: V, mut after: V) -> Option<(usize, f32)> {
    let (before, after) = (before.coordinates_mut(), after.coordinates_mut());
    let axis = (0..after.len()).find(|&axis| differs(before[axis], after[axis]))?;
    Some((axis, after[axis]))
}

/// Unlike `!=`, finds no difference between a NaN and itself.
fn differs(one: f32, other: f32) -> bool {
    one.to_bits() != other.to_bits()
}
