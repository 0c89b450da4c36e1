//! Edits the components that curve an entity's path or turn it at a contact, and those that rule out some of its collisions.

use core::{fmt::Debug, ops::DerefMut, str::FromStr};

use bevy_ecs::{component::Mutable, prelude::*, query::QueryData, system::SystemParam};
use bevy_egui::egui::{Grid, RichText, Ui, emath::Numeric};
use collision_predict::prelude::*;

use crate::{number_field::NumberField, settings::horizon_editor};

/// A plan may have any number of points, and only the next few are shown.
const MOST_POINTS: usize = 4;
/// The most ancestors of a body whose motion is shown.
const MOST_ANCESTORS: usize = 16;

#[derive(QueryData)]
#[query_data(mutable)]
struct Values {
    acceleration_2d: Option<&'static mut Acceleration2d>,
    acceleration_3d: Option<&'static mut Acceleration3d>,
    drag: Option<&'static mut LinearDrag>,
    deceleration: Option<&'static mut Deceleration>,
    bounces: Option<&'static mut Bounces>,
    walks: Option<&'static mut Walks>,
    spin_2d: Option<&'static mut Spin2d>,
    spin_3d: Option<&'static mut Spin3d>,
    pivot: Option<&'static mut SpinPivot>,
    precession: Option<&'static mut Precession>,
    clearance: Option<&'static mut GroundClearance>,
    attractor: Option<&'static mut Attractor>,
    plan_2d: Option<&'static mut PlannedPath2d>,
    plan_3d: Option<&'static mut PlannedPath3d>,
    precise: (
        Option<&'static mut PrecisePosition2d>,
        Option<&'static mut PrecisePosition3d>,
        Option<&'static mut PreciseVelocity2d>,
        Option<&'static mut PreciseVelocity3d>,
    ),
    burns: (Option<&'static Burns2d>, Option<&'static Burns3d>),
    expires_in: Option<&'static mut ExpiresIn>,
    ignores: Option<&'static Ignores>,
}

#[derive(SystemParam)]
pub struct EditableMotion<'w, 's> {
    values: Query<'w, 's, Values>,
    markers: Query<
        'w,
        's,
        (
            Has<Attracted>,
            Has<StopsAtImpact>,
            Has<StopsNothing>,
            Has<OneWay>,
        ),
    >,
    responses: Query<'w, 's, (Has<Bounces>, Has<Walks>)>,
    parents: Query<'w, 's, &'static ChildOf>,
    commands: Commands<'w, 's>,
}

impl EditableMotion<'_, '_> {
    /// Shows the motion components of `entity`, and those of its ancestors up to and including `craft`.
    pub fn show_values(&mut self, ui: &mut Ui, entity: Entity, craft: Option<Entity>) {
        let above = |&link: &Entity| {
            Some(
                self.parents
                    .get(link)
                    .ok()
                    .filter(|_| Some(link) != craft)?
                    .parent(),
            )
        };
        for link in core::iter::successors(Some(entity), above).take(1 + MOST_ANCESTORS) {
            if let Ok(values) = self.values.get_mut(link) {
                ui.push_id(link, |ui| values.show(ui, self.commands.entity(link)));
            }
        }
    }

    /// Shows a checkbox for each marker component. `OneWay` and `StopsNothing` go on the body, and the others on the craft.
    pub fn show_markers(&mut self, ui: &mut Ui, body: Entity, craft: Option<Entity>) {
        ui.horizontal_wrapped(|ui| {
            if let Some(craft) = craft
                && let Ok((is_attracted, stops, ..)) = self.markers.get(craft)
            {
                switch::<Attracted>(ui, "Attracted", is_attracted, self.commands.entity(craft));
                switch::<StopsAtImpact>(ui, "Stops at impact", stops, self.commands.entity(craft));
            }
            if let Some(craft) = craft
                && let Ok((bounces, walks)) = self.responses.get(craft)
            {
                switch::<Bounces>(ui, "Bounces", bounces, self.commands.entity(craft));
                switch::<Walks>(ui, "Walks", walks, self.commands.entity(craft));
            }
            if let Ok((.., stops_nothing, is_one_way)) = self.markers.get(body) {
                switch::<OneWay>(ui, "One-way", is_one_way, self.commands.entity(body));
                switch::<StopsNothing>(
                    ui,
                    "Stops nothing",
                    stops_nothing,
                    self.commands.entity(body),
                );
            }
        });
    }
}

impl ValuesItem<'_, '_> {
    fn show(self, ui: &mut Ui, mut entity: EntityCommands) {
        Grid::new("motion")
            .min_col_width(0.0)
            .spacing([5.0, 4.0])
            .show(ui, |ui| {
                edit(self.acceleration_2d, |own| {
                    vector(ui, "Acceleration", own.deref_mut(), 1.0)
                });
                edit(self.acceleration_3d, |own| {
                    vector(ui, "Acceleration", own.deref_mut(), 1.0)
                });
                edit(self.drag, |own| {
                    number(ui, "Drag", &mut own.0, |it| {
                        it.non_negative().with_speed(0.01)
                    })
                });
                edit(self.deceleration, |own| {
                    number(ui, "Deceleration", &mut own.0, |it| {
                        it.non_negative().with_speed(0.1)
                    })
                });
                edit(self.bounces, |own| {
                    number(ui, "Restitution", &mut own.restitution, |it| {
                        it.non_negative().with_speed(0.005)
                    }) | number(ui, "Friction", &mut own.friction, |it| {
                        it.non_negative().with_speed(0.005)
                    }) | number(ui, "Mass", &mut own.mass, |it| {
                        it.with_range(f32::MIN_POSITIVE..=f32::MAX).with_speed(0.02)
                    })
                });
                edit(self.walks, |own| {
                    number(ui, "Steepest slope", &mut own.max_slope, |it| {
                        it.non_negative().with_speed(0.005).with_unit(" rad")
                    })
                });
                edit(self.spin_2d, |own| {
                    number(ui, "Spin", &mut own.0, |it| {
                        it.with_speed(0.01).with_unit(" rad/s")
                    })
                });
                edit(self.spin_3d, |own| {
                    vector(ui, "Spin", own.deref_mut(), 0.01)
                });
                edit(self.pivot, |own| vector(ui, "Pivot", own.deref_mut(), 0.1));
                edit(self.precession, |own| {
                    vector(ui, "Precession", own.deref_mut(), 0.01)
                });
                edit(self.clearance, |own| {
                    vector(ui, "Clearance", own.deref_mut(), 0.01)
                });
                edit(self.attractor, |own| {
                    // Strengths vary by orders of magnitude, so the drag speed is proportional to the current strength.
                    let speed = f64::from(own.strength.abs() / 200.0).max(1e-3);
                    number(ui, "Pull strength", &mut own.strength, |it| {
                        it.with_speed(speed)
                    }) | number(ui, "Pull radius", &mut own.radius, |it| it.non_negative())
                });
                edit(self.plan_2d, |own| plan(ui, own));
                edit(self.plan_3d, |own| plan(ui, own));
                edit(self.precise.0, |own| {
                    coordinates(
                        ui,
                        "Precise position",
                        AsMut::<[f64; 2]>::as_mut(&mut own.0),
                        1.0,
                    )
                });
                edit(self.precise.1, |own| {
                    coordinates(
                        ui,
                        "Precise position",
                        AsMut::<[f64; 3]>::as_mut(&mut own.0),
                        1.0,
                    )
                });
                edit(self.precise.2, |own| {
                    coordinates(
                        ui,
                        "Precise velocity",
                        AsMut::<[f64; 2]>::as_mut(&mut own.0),
                        1.0,
                    )
                });
                edit(self.precise.3, |own| {
                    coordinates(
                        ui,
                        "Precise velocity",
                        AsMut::<[f64; 3]>::as_mut(&mut own.0),
                        1.0,
                    )
                });
            });
        edit(self.expires_in, |own| {
            let before = own.0.to_bits();
            horizon_editor(ui, "Expires in", &mut own.0);
            own.0.to_bits() != before
        });
        let has_burns = self.burns.0.is_some_and(|it| !it.is_empty())
            || self.burns.1.is_some_and(|it| !it.is_empty());
        if has_burns && ui.checkbox(&mut true, "Has burns to make").changed() {
            entity.try_remove::<(Burns2d, Burns3d)>();
        }
        if let Some(Ignores(other)) = self.ignores
            && ui.checkbox(&mut true, format!("Ignores {other}")).changed()
        {
            entity.try_remove::<Ignores>();
        }
    }
}

/// Calls `fields` on the component, if there is one. Change detection is triggered only if `fields` returns `true`.
fn edit<C: Component<Mutability = Mutable>>(
    component: Option<Mut<C>>,
    fields: impl FnOnce(&mut C) -> bool,
) {
    if let Some(mut component) = component
        && fields(component.bypass_change_detection())
    {
        component.set_changed();
    }
}

/// Shows a grid row for one number, and returns whether it was edited. `set_up` configures the field.
fn number(
    ui: &mut Ui,
    name: &str,
    value: &mut f32,
    set_up: impl FnOnce(NumberField<f32>) -> NumberField<f32>,
) -> bool {
    ui.label(name);
    ui.label("");
    let is_changed = ui.add(set_up(NumberField::live(name, value))).changed();
    ui.end_row();
    is_changed
}

fn vector<V: PredictionVector>(ui: &mut Ui, name: &str, value: &mut V, speed: f64) -> bool {
    coordinates(ui, name, value.coordinates_mut(), speed)
}

fn coordinates<T: Numeric + FromStr + Debug>(
    ui: &mut Ui,
    name: &str,
    values: &mut [T],
    speed: f64,
) -> bool {
    let mut is_changed = false;
    ui.label(name);
    for (coordinate, symbol) in values.iter_mut().zip(["x", "y", "z"]) {
        ui.label(RichText::new(symbol).monospace().weak());
        let name = format!("{name} {symbol}");
        is_changed |= ui
            .add(NumberField::live(&name, coordinate).with_speed(speed))
            .changed();
    }
    ui.end_row();
    is_changed
}

fn plan<V: PredictionVector>(ui: &mut Ui, plan: &mut PlannedPath<V>) -> bool {
    let speed = plan.speed_mut();
    let mut is_changed =
        speed.is_some_and(|speed| number(ui, "Path speed", speed, |it| it.non_negative()));
    for (ordinal, point) in (1..=MOST_POINTS).zip(plan.points_mut()) {
        is_changed |= vector(ui, &format!("Point {ordinal}"), point, 1.0);
    }
    let mut coasts = plan.end() == PathEnd::Coast;
    ui.label(format!("After point {}", plan.points().len()));
    ui.label("");
    if ui.checkbox(&mut coasts, "Coast").changed() {
        *plan = core::mem::take(plan).then(if coasts {
            PathEnd::Coast
        } else {
            PathEnd::Stop
        });
        is_changed = true;
    }
    ui.end_row();
    is_changed
}

/// Shows a checkbox that inserts or removes the marker `C`.
fn switch<C: Component + Default>(
    ui: &mut Ui,
    name: &str,
    mut is_on: bool,
    mut entity: EntityCommands,
) {
    match (ui.checkbox(&mut is_on, name).changed(), is_on) {
        (true, true) => _ = entity.try_insert(C::default()),
        (true, false) => _ = entity.try_remove::<C>(),
        (false, _) => {}
    }
}
