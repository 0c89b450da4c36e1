//! Keeps keys that are meant for egui away from the game.
//!
//! The pointer needs no guard: a scene's playfield is itself an egui widget, so egui gives each
//! click to a panel or to the playfield, never to both.

use bevy::input::InputSystems;
use bevy::prelude::*;
use bevy_egui::EguiPostUpdateSet;
use bevy_egui::input::EguiWantsInput;

/// While one of these keys is down, a key press is a shortcut, and the game does not see it.
const SHORTCUT_MODIFIERS: [KeyCode; 6] = [
    KeyCode::ControlLeft,
    KeyCode::ControlRight,
    KeyCode::AltLeft,
    KeyCode::AltRight,
    KeyCode::SuperLeft,
    KeyCode::SuperRight,
];

/// Maintains [`GameKeys`].
pub fn plugin(app: &mut App) {
    app.init_resource::<GameKeys>()
        .add_systems(PreUpdate, copy_keys.after(InputSystems))
        .add_systems(
            PostUpdate,
            withhold_keys
                .after(EguiPostUpdateSet::ProcessOutput)
                .before(ReadGameKeys),
        );
}

/// The state of the keyboard, without the keys that egui is using. Read it in `PostUpdate`, in [`ReadGameKeys`].
#[derive(Resource, Default, Deref)]
pub struct GameKeys(pub ButtonInput<KeyCode>);

/// The set for systems that read [`GameKeys`]. It runs after egui has seen this frame's input, when the keys are final.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub struct ReadGameKeys;

// `copy_keys` checks before egui's pass whether egui wants the keyboard, and `withhold_keys` checks again after it. Both are
// needed, because one slow frame can hold a click on a field and the first letters typed, or the last letters and Enter.
fn copy_keys(
    keys: Res<ButtonInput<KeyCode>>,
    egui: Res<EguiWantsInput>,
    mut game: ResMut<GameKeys>,
) {
    let shortcut =
        keys.any_pressed(SHORTCUT_MODIFIERS) || keys.any_just_released(SHORTCUT_MODIFIERS);
    game.0 = if shortcut || egui.wants_any_keyboard_input() {
        default()
    } else {
        keys.clone()
    };
}

fn withhold_keys(egui: Res<EguiWantsInput>, mut game: ResMut<GameKeys>) {
    if egui.wants_any_keyboard_input() {
        game.0.reset_all();
    }
}

#[cfg(test)]
mod tests {
    use bevy_egui::input::write_egui_wants_input_system;
    use bevy_egui::{EguiContext, egui};

    use super::*;

    #[test]
    fn keys_reach_the_game_only_while_no_field_has_the_focus() {
        let mut context = EguiContext::default();
        let egui = context.get_mut().clone();
        let mut keys = ButtonInput::<KeyCode>::default();
        keys.press(KeyCode::KeyW);
        let mut app = App::new();
        app.add_plugins(plugin)
            .insert_resource(keys)
            .init_resource::<EguiWantsInput>()
            .add_systems(
                PostUpdate,
                write_egui_wants_input_system.in_set(EguiPostUpdateSet::ProcessOutput),
            );
        app.world_mut().spawn(context);
        let mut reaches_game = || {
            app.update();
            app.world().resource::<GameKeys>().pressed(KeyCode::KeyW)
        };

        let field = egui::Id::new("field");
        assert!(reaches_game());
        egui.memory_mut(|memory| memory.request_focus(field));
        assert!(!reaches_game(), "in the frame that gives the focus");
        egui.memory_mut(|memory| memory.surrender_focus(field));
        assert!(!reaches_game(), "in the frame that takes it away");
        assert!(reaches_game());
    }
}
