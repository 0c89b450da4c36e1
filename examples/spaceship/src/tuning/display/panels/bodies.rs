//! The Ship, Moon and Prediction panels.

use bevy::math::{DVec2, Vec2};
use bevy_egui::egui::{self, RichText};
use collision_predict::prelude::*;
use collision_predict_egui::{NumberField, body_editor, settings_editor};

use crate::graphics::camera::View;
use crate::tuning::Flight;
use crate::tuning::display::playfield::verdict_colour;
use crate::tuning::simulation::outlook::Outlook;
use crate::ui::theme;

/// The radius of a new moon on the screen.
const NEW_MOON_POINTS: f64 = 44.0;

/// How many rows of the list of moons show at once. The half row tells that it scrolls.
const VISIBLE_MOONS: f32 = 4.5;

/// Shows the Ship panel.
pub fn ship(ui: &mut egui::Ui, flight: &mut Flight) {
    theme::heading(ui, "Ship");
    let edited = body_fields(ui, "Ship", flight.now().ship, flight);
    flight.set_body(None, edited);
    let mut thrust = flight.now().thrust;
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
    flight.set_thrust(thrust);
}

/// Shows the Moon panel, for the selected moon.
pub fn moon(ui: &mut egui::Ui, flight: &mut Flight, outlook: &Outlook, view: &View) {
    let has_several = flight.now().moons.len() > 1;
    let (mut removes, mut adds) = (false, false);
    ui.horizontal(|ui| {
        match flight.selected().filter(|_| has_several) {
            Some((index, _)) => theme::heading(ui, &format!("Moon {}", index + 1)),
            None => theme::heading(ui, "Moon"),
        }
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            let remove = egui::Button::new("Remove");
            removes = ui
                .add_enabled(flight.selected().is_some(), remove)
                .clicked();
            adds = ui.button("Add").clicked();
        });
    });
    let fields = ui.scope(|ui| match flight.selected() {
        Some((index, moon)) => {
            let edited = body_fields(ui, "Moon", moon, flight);
            flight.set_body(Some(index), edited);
            let mut gravity = flight.now().moons[index].gravity;
            force_row(
                ui,
                "Gravity",
                "How hard it pulls the ship at its surface",
                |ui| {
                    ui.label(RichText::new("g").monospace().weak());
                    ui.add(
                        NumberField::new("Moon gravity", &mut gravity)
                            .non_negative()
                            .with_speed(0.5),
                    );
                },
            );
            flight.set_gravity(index, gravity);
        }
        None => _ = ui.label(RichText::new("Add a moon to aim at.").color(theme::MUTED)),
    });
    // Typed text belongs to this moon, so neither a crash nor a button may select another before it is in.
    let focused = ui.memory(|memory| memory.focused());
    let field = focused.and_then(|id| ui.ctx().read_response(id));
    if field.is_some_and(|field| fields.response.rect.contains(field.rect.center())) {
        flight.pause();
    }
    if removes {
        flight.remove_moon();
    } else if adds {
        flight.add_moon(new_moon(flight, view));
    }
    ui.scope(|ui| {
        if has_several {
            moon_list(ui, flight, outlook);
        }
    });
}

/// Shows the Prediction panel.
pub fn prediction(ui: &mut egui::Ui, flight: &mut Flight) {
    theme::heading(ui, "Prediction");
    let mut settings = flight.settings();
    settings_editor(ui, &mut settings);
    flight.set_settings(&settings);
}

/// Every moon's verdict, soonest first. A click selects that moon.
fn moon_list(ui: &mut egui::Ui, flight: &mut Flight, outlook: &Outlook) {
    let height = ui.spacing().interact_size.y;
    let visible = (height + ui.spacing().item_spacing.y) * VISIBLE_MOONS;
    let list = egui::ScrollArea::vertical()
        .id_salt("moons")
        .max_height(visible);
    let list = list.min_scrolled_height(visible).auto_shrink([false, true]);
    list.show_rows(ui, height, outlook.moons.len(), |ui, rows| {
        for moon in &outlook.moons[rows] {
            let verdict = RichText::new(moon.summary(1)).color(verdict_colour(moon.verdict()));
            let is_selected = flight
                .selected()
                .is_some_and(|(index, _)| index == moon.index);
            let name = format!("Moon {}:", moon.index + 1);
            let row = egui::Button::selectable(is_selected, (name, verdict, egui::Atom::grow()));
            if ui
                .add_sized([ui.available_width(), height], row.truncate())
                .clicked()
            {
                flight.select(moon.index);
            }
        }
    });
}

/// Shows the fields of one body, and returns it as edited.
fn body_fields(ui: &mut egui::Ui, owner: &str, mut body: Body, flight: &mut Flight) -> Body {
    // A position that kept moving would overwrite what is being typed.
    if body_editor(ui, owner, &mut body) {
        flight.pause();
    }
    body
}

/// One more row under the fields of a body, in line with them.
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

/// A still moon, at whichever of a ring of places in sight has the most room.
fn new_moon(flight: &Flight, view: &View) -> Body {
    let scenario = flight.now();
    let room = |place: &DVec2| {
        let gap = |body: &Body| place.distance(body.position.into()) - f64::from(body.radius);
        scenario
            .moons
            .iter()
            .map(|moon| gap(moon))
            .fold(gap(&scenario.ship), f64::min)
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
