//! The bars and panels around a playfield, in a window of any size.

use bevy::prelude::*;
use bevy_egui::egui::{self, RichText, TextFormat, TextStyle, text::LayoutJob};
use bevy_egui::{EguiContext, EguiPreUpdateSet};

use super::theme;
use crate::Scene;

/// The window size that the interface is designed for. In a larger window, the interface is scaled up.
pub const DESIGN_SIZE: Vec2 = Vec2::new(1280.0, 720.0);
/// Below this width there is no room for a panel beside the playfield, so it goes underneath.
const NARROW: f32 = 700.0;

/// Scales the interface with the window.
pub fn plugin(app: &mut App) {
    app.add_systems(
        PreUpdate,
        scale_with_window.after(EguiPreUpdateSet::InitContexts),
    );
}

/// Scales the interface. The zoom is set only when the window's size calls for a new value, so that the
/// user can still zoom with Ctrl and + or -.
fn scale_with_window(
    window: Single<&Window>,
    mut context: Single<&mut EguiContext>,
    mut applied: Local<f32>,
) {
    // The zoom goes in steps of a quarter, so that resizing does not fill the font atlas. It grows less than the window does,
    // so that the playfield gains the most space.
    let growth = (window.size() / DESIGN_SIZE).min_element().max(1.0);
    let zoom = (growth.powf(0.75) * 4.0).floor() / 4.0;
    if std::mem::replace(&mut *applied, zoom) != zoom {
        context.get_mut().set_zoom_factor(zoom);
    }
}

/// A `Ui` that fills the window, for a scene to put its panels in.
pub fn root(context: &egui::Context) -> egui::Ui {
    let builder = egui::UiBuilder::new()
        .layer_id(egui::LayerId::background())
        .max_rect(context.viewport_rect());
    egui::Ui::new(context.clone(), "root".into(), builder)
}

/// Gives a panel the game's frame, and a size that the user cannot drag.
pub fn fixed(panel: egui::Panel) -> egui::Panel {
    let frame = egui::Frame::new()
        .fill(theme::PANEL)
        .inner_margin(egui::Margin::symmetric(12, 6));
    panel.frame(frame).resizable(false)
}

/// Gives `panel` this width. In a narrow window, it returns a panel under the playfield instead.
pub fn beside_or_below(ui: &egui::Ui, panel: egui::Panel, width: f32) -> egui::Panel {
    if is_narrow(ui) {
        fixed(egui::Panel::bottom("below")).exact_size(0.5 * ui.available_height())
    } else {
        fixed(panel).exact_size(width)
    }
}

fn is_narrow(ui: &egui::Ui) -> bool {
    ui.ctx().viewport_rect().width() < NARROW
}

/// Fills `ui` with contents that scroll if they do not fit.
pub fn scrolling(ui: &mut egui::Ui, id: &str, contents: impl FnOnce(&mut egui::Ui)) {
    let area = egui::ScrollArea::vertical().id_salt(id).auto_shrink(false);
    area.min_scrolled_height(0.0).show(ui, contents);
}

/// Shows the top bar: a tab for each scene, and then `controls`. Returns the scene to switch to, if another
/// scene's tab was clicked.
pub fn top_bar(
    ui: &mut egui::Ui,
    current: Scene,
    controls: impl FnOnce(&mut egui::Ui),
) -> Option<Scene> {
    let mut clicked = None;
    fixed(egui::Panel::top("bar")).show(ui, |ui| {
        ui.horizontal_wrapped(|ui| {
            for scene in Scene::ALL {
                if tab(ui, scene.title(), scene == current) && scene != current {
                    clicked = Some(scene);
                }
            }
            ui.add_space(18.0);
            controls(ui);
        });
    });
    clicked
}

/// Shows one tab of a row of tabs. Returns whether it was clicked.
pub fn tab(ui: &mut egui::Ui, title: &str, showing: bool) -> bool {
    let colour = if showing { theme::ACCENT } else { theme::TEXT };
    let title = RichText::new(title).heading().color(colour);
    let tab = ui.add(egui::Button::new(title).frame_when_inactive(false));
    let rule = if showing { colour } else { theme::RULE };
    ui.painter()
        .hline(tab.rect.x_range(), tab.rect.bottom() + 1.0, (2.0, rule));
    tab.clicked()
}

/// Shows the bottom bar, which lists the keys and what each does. In a narrow window the list starts collapsed.
pub fn key_bar(ui: &mut egui::Ui, hints: &[(&str, &str)]) {
    fixed(egui::Panel::bottom("keys")).show(ui, |ui| {
        if is_narrow(ui) {
            ui.collapsing("Keys", |ui| key_hints(ui, hints));
        } else {
            key_hints(ui, hints);
        }
    });
}

fn key_hints(ui: &mut egui::Ui, hints: &[(&str, &str)]) {
    let format = |style: TextStyle, colour| TextFormat {
        valign: egui::Align::Center,
        ..TextFormat::simple(style.resolve(ui.style()), colour)
    };
    let cap = TextFormat {
        background: ui.visuals().widgets.inactive.bg_fill,
        ..format(TextStyle::Monospace, theme::TEXT)
    };
    let words = format(TextStyle::Body, theme::MUTED);
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 16.0;
        for (key, action) in hints {
            // One label, so that a line never breaks between a key and its meaning.
            let mut hint = LayoutJob::default();
            hint.append(&format!(" {key} "), 0.0, cap.clone());
            hint.append(action, 6.0, words.clone());
            ui.add(egui::Label::new(hint).extend());
        }
    });
}
