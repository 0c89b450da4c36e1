//! The Ship, Moon and Prediction panels. They show and edit the values at the start of the flight, whatever the clock says.

use bevy::math::{DVec2, Rect, Vec2};
use bevy_egui::egui::{self, RichText};
use collision_predict::prelude::*;
use collision_predict_egui::{NumberField, body_editor, settings_editor};

use super::shape;
use crate::graphics::camera::View;
use crate::tuning::display::playfield::verdict_colour;
use crate::tuning::simulation::outlook::Outlook;
use crate::tuning::{Flight, MoonSpec, Scenario};
use crate::ui::numbers::round_step;
use crate::ui::theme;

/// The radius of a new moon on the screen, in points.
const NEW_MOON_POINTS: f64 = 44.0;

/// How many rows of the list of moons show at once. The half row hints that the list scrolls.
const VISIBLE_MOONS: f32 = 8.5;
const LIST_WIDTH: f32 = 250.0;

/// Shows the Ship panel.
pub fn ship(ui: &mut egui::Ui, flight: &mut Flight) {
    ui.horizontal(|ui| {
        theme::heading(ui, "Ship");
        if flight.clock() > 0.0 {
            ui.weak("at the start. An edit replays it.");
        }
    });
    ship_fields(ui, flight);
}

/// Shows the fields of the ship.
pub fn ship_fields(ui: &mut egui::Ui, flight: &mut Flight) {
    let set_up = flight.set_up();
    let before = (set_up.ship, set_up.thrust, set_up.drag, set_up.bounciness);
    let (mut ship, mut thrust, mut drag, mut bounciness) = before;
    body_editor(ui, "Ship", &mut ship.body);
    force_row(
        ui,
        "Thrust",
        "An acceleration that the ship has all the time",
        |ui| {
            for (symbol, value) in [("x", &mut thrust.x), ("y", &mut thrust.y)] {
                ui.label(RichText::new(symbol).monospace().weak());
                ui.add(NumberField::new(&format!("Thrust {symbol}"), value).with_speed(0.2));
            }
        },
    );
    shape::show(
        ui,
        "Ship",
        &mut ship,
        Some(shape::ShipOnly {
            drag: &mut drag,
            bounciness: &mut bounciness,
        }),
    );
    if (ship, thrust, drag, bounciness) != before {
        flight.edit(|set_up| {
            (set_up.ship, set_up.thrust, set_up.drag, set_up.bounciness) =
                (ship, thrust, drag, bounciness)
        });
    }
}

/// Shows the Moon panel, for the selected moon. Its height is the same for any number of moons, so that
/// the buttons under it stay put.
pub fn moon(ui: &mut egui::Ui, flight: &mut Flight, outlook: &Outlook, view: &View) {
    let (count, selected) = (flight.now().moons.len(), flight.selected());
    let index = selected.map_or(0, |(index, _)| index);
    let (mut removes, mut adds, mut chosen) = (false, false, None);
    ui.horizontal(|ui| {
        theme::heading(ui, "Moon");
        if count > 1 {
            let menu = ui.menu_button(format!("{} of {count} ⏷", index + 1), |ui| {
                moon_list(ui, index, flight.now(), outlook)
            });
            chosen = menu.inner.flatten();
        }
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            removes = ui
                .add_enabled(count > 0, egui::Button::new("Remove"))
                .clicked();
            adds = ui.button("Add").clicked();
        });
    });
    // Text that is being typed belongs to this moon, so the selection must not change before the text is applied. Therefore the
    // flight pauses, because a crash selects a moon, and the buttons take effect only after the fields.
    let fields = ui.push_id("moon", |ui| moon_fields(ui, flight, index));
    let focused = ui.memory(|memory| memory.focused());
    let field = focused.and_then(|id| ui.ctx().read_response(id));
    if field.is_some_and(|field| fields.response.rect.contains(field.rect.center())) {
        flight.pause();
    }
    if removes {
        flight.remove_moon();
    } else if adds {
        flight.add_moon(new_moon(flight, view));
    } else if let Some(index) = chosen {
        flight.select(index);
    }
}

/// Shows the fields of the moon at this index. If there is none, they are disabled.
pub fn moon_fields(ui: &mut egui::Ui, flight: &mut Flight, index: usize) {
    let before = flight.set_up().moons.get(index).copied();
    let mut moon = before.unwrap_or(MoonSpec::from(Body::default()));
    ui.add_enabled_ui(before.is_some(), |ui| {
        body_editor(ui, "Moon", &mut moon.solid.body);
        force_row(
            ui,
            "Gravity",
            "How hard it pulls the ship at its radius",
            |ui| {
                ui.label(RichText::new("g").monospace().weak());
                ui.add(
                    NumberField::new("Moon gravity", &mut moon.gravity)
                        .non_negative()
                        .with_speed(0.5),
                );
            },
        );
        shape::show(ui, "Moon", &mut moon.solid, None);
    });
    if before.is_some_and(|before| before != moon) {
        flight.edit(|set_up| set_up.moons[index] = moon);
    }
}

/// Shows the Prediction panel.
pub fn prediction(ui: &mut egui::Ui, flight: &mut Flight) {
    ui.horizontal(|ui| {
        theme::heading(ui, "Prediction");
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            let mut wraps = flight.set_up().wrap.is_some();
            let switch = ui
                .checkbox(&mut wraps, "The world wraps")
                .on_hover_text("Whatever leaves by one side comes in by the other");
            if switch.changed() {
                flight.edit(|set_up| set_up.wrap = wraps.then(|| bounds_round(set_up)).flatten());
                flight.wants_framing = true;
            }
        });
    });
    let mut settings = flight.settings();
    settings_editor(ui, &mut settings);
    if settings != flight.settings() {
        flight.set_settings(&settings);
    }
}

/// Round bounds that hold every body with room to spare, unless those would be too large for an `f32`.
fn bounds_round(scenario: &Scenario) -> Option<Rect> {
    let boxes = scenario
        .solids()
        .map(|(_, solid)| Rect::from_center_half_size(solid.position, Vec2::splat(solid.radius)));
    let tight = boxes.reduce(|all, own| all.union(own))?;
    let room = 0.15 * tight.size().max_element().max(1.0);
    let (roomy, unit) = (
        tight.inflate(room),
        round_step(f64::from(room) / 10.0) as f32,
    );
    let bounds = Rect {
        min: (roomy.min / unit).floor() * unit,
        max: (roomy.max / unit).ceil() * unit,
    };
    (bounds.size().is_finite() && !bounds.is_empty()).then_some(bounds)
}

/// Lists every moon with its verdict, soonest first. Returns the index of the moon that was clicked.
fn moon_list(
    ui: &mut egui::Ui,
    selected: usize,
    scenario: &Scenario,
    outlook: &Outlook,
) -> Option<usize> {
    let (height, mut chosen) = (ui.spacing().interact_size.y, None);
    let visible = (height + ui.spacing().item_spacing.y) * VISIBLE_MOONS;
    let list = egui::ScrollArea::vertical().max_height(visible);
    list.show_rows(ui, height, outlook.moons.len(), |ui, rows| {
        for moon in &outlook.moons[rows] {
            let verdict = RichText::new(moon.summary(1)).color(verdict_colour(moon.verdict()));
            let name = format!("{}:", scenario.name_of(moon.index));
            let row = egui::Button::selectable(
                moon.index == selected,
                (name, verdict, egui::Atom::grow()),
            );
            if ui.add_sized([LIST_WIDTH, height], row.truncate()).clicked() {
                chosen = Some(moon.index);
            }
        }
    });
    chosen
}

/// Shows one more row under the fields of a body, aligned with them.
fn force_row(ui: &mut egui::Ui, name: &str, hint: &str, fields: impl FnOnce(&mut egui::Ui)) {
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 5.0;
        let width = |text: &str| {
            egui::WidgetText::from(text)
                .into_galley(ui, None, f32::INFINITY, egui::TextStyle::Body)
                .size()
                .x
        };
        let indent = width("Position").max(width("Velocity")) - width(name);
        ui.label(name).on_hover_text(hint);
        ui.add_space(indent);
        fields(ui);
    });
}

/// A new moon at rest. Of 24 places on a ring inside the view, it takes the one that is furthest from other bodies.
fn new_moon(flight: &Flight, view: &View) -> Body {
    let scenario = flight.now();
    // The flight is replayed with the new moon, so the moon must also keep clear of where the ship has been.
    let flown = (0..=32).map(|step| {
        flight
            .course()
            .ship_at(flight.clock() * f64::from(step) / 32.0)
    });
    let solids = flown.chain(scenario.moons.iter().map(|moon| moon.solid));
    let bodies: Vec<_> = solids.map(|solid| solid.body).collect();
    let room = |place: &DVec2| {
        let gap = |body: &Body| place.distance(body.position.into()) - f64::from(body.radius);
        bodies.iter().map(gap).fold(f64::INFINITY, f64::min)
    };
    let ring = f64::from(view.area.size().min_elem()) * 0.32 * view.scale();
    let place = (0..24)
        .map(|step| view.centre() + DVec2::from_angle(f64::from(step * 15).to_radians()) * ring)
        .max_by(|a, b| room(a).total_cmp(&room(b)))
        .unwrap_or_default();
    Body::new(
        Vec2::new(view.snap(place.x), view.snap(place.y)),
        Vec2::ZERO,
        view.snap(NEW_MOON_POINTS * view.scale()),
    )
}
