//! Colours, text sizes and the small widgets that give every scene one look.

use bevy::prelude::*;
use bevy_egui::egui::{self, Color32, FontId, RichText, TextStyle};
use bevy_egui::{EguiContext, EguiPreUpdateSet};

/// Ordinary text.
pub const TEXT: Color32 = Color32::from_rgb(222, 229, 242);
/// Secondary text.
pub const MUTED: Color32 = Color32::from_rgb(152, 165, 192);
/// Headings, and the ship's course.
pub const ACCENT: Color32 = Color32::from_rgb(104, 200, 255);
/// The perpendicular from the moon.
pub const VIOLET: Color32 = Color32::from_rgb(208, 164, 255);
/// Collisions and errors.
pub const DANGER: Color32 = Color32::from_rgb(255, 112, 104);
/// Close calls and questions.
pub const CAUTION: Color32 = Color32::from_rgb(255, 204, 92);
/// Misses and successes.
pub const SAFE: Color32 = Color32::from_rgb(116, 226, 160);
/// The aim that would intercept a moon.
pub const PINK: Color32 = Color32::from_rgb(255, 150, 214);
/// Separators and borders.
pub const RULE: Color32 = Color32::from_rgb(42, 53, 82);
/// The background of panels.
pub const PANEL: Color32 = Color32::from_rgb(15, 20, 36);
/// The background of labels that lie over the scene.
pub const SHADE: Color32 = Color32::from_rgb(9, 13, 26);

/// Styles each egui context as it appears.
pub fn plugin(app: &mut App) {
    app.add_systems(
        PreUpdate,
        style_new_contexts.after(EguiPreUpdateSet::InitContexts),
    );
}

fn style_new_contexts(mut contexts: Query<&mut EguiContext, Added<EguiContext>>) {
    for mut context in &mut contexts {
        apply(context.get_mut());
    }
}

/// Gives a context the game's look.
pub fn apply(context: &egui::Context) {
    context.set_theme(egui::Theme::Dark);
    context.global_style_mut(|style| {
        style.text_styles.extend([
            (TextStyle::Small, FontId::proportional(12.0)),
            (TextStyle::Body, FontId::proportional(13.5)),
            (TextStyle::Button, FontId::proportional(13.5)),
            (TextStyle::Heading, FontId::proportional(16.0)),
            (TextStyle::Monospace, FontId::monospace(12.5)),
        ]);
        style.spacing.item_spacing = egui::vec2(6.0, 4.0);
        style.spacing.button_padding = egui::vec2(7.0, 2.0);
        style.spacing.interact_size.y = 20.0;
        // A scroll bar that is always visible shows that there is more to see.
        style.spacing.scroll = egui::style::ScrollStyle::solid();
        style.interaction.selectable_labels = false;

        let visuals = &mut style.visuals;
        visuals.panel_fill = PANEL;
        visuals.window_fill = PANEL;
        visuals.extreme_bg_color = Color32::from_rgb(7, 10, 21);
        visuals.selection.bg_fill = Color32::from_rgb(32, 92, 148);
        visuals.error_fg_color = DANGER;
        visuals.weak_text_color = Some(MUTED);
        let widgets = &mut visuals.widgets;
        widgets.noninteractive.fg_stroke.color = TEXT;
        widgets.noninteractive.bg_stroke.color = RULE;
        widgets.inactive.fg_stroke.color = TEXT;
        for (widget, fill) in [
            (&mut widgets.inactive, Color32::from_rgb(35, 46, 75)),
            (&mut widgets.hovered, Color32::from_rgb(50, 67, 108)),
            (&mut widgets.active, Color32::from_rgb(60, 84, 136)),
        ] {
            widget.bg_fill = fill;
            widget.weak_bg_fill = fill;
        }
    });
}

/// The title of a section of a panel.
pub fn heading(ui: &mut egui::Ui, title: &str) {
    ui.label(RichText::new(title).heading().color(ACCENT));
}

/// The button that a user most likely wants.
pub fn main_button(ui: &mut egui::Ui, text: &str) -> egui::Response {
    let button = egui::Button::new(RichText::new(text).strong())
        .fill(ui.visuals().selection.bg_fill)
        .min_size(egui::vec2(66.0, 0.0));
    ui.add(button)
}
