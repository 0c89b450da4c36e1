//! Drives the panels as a user would, over the scene's real systems.

use bevy::ecs::system::SystemState;
use bevy_egui::egui::accesskit::Role;
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;

use super::*;
use crate::swarm::tests::{bodies, headless};

fn game() -> Harness<'static, App> {
    let frame = |ui: &mut egui::Ui, app: &mut App| {
        app.update();
        let world = app.world_mut();
        if *world.resource::<State<Scene>>() == Scene::Swarm {
            let mut panels = SystemState::<Panels>::new(world);
            panels.get_mut(world).unwrap().show(ui);
        }
    };
    let mut app = headless(Scene::Swarm);
    app.init_resource::<Lens>();
    let mut game = Harness::builder()
        .with_size([1280.0, 720.0])
        .build_ui_state(frame, app);
    theme::apply(&game.ctx);
    game.run_steps(3);
    game
}

#[test]
fn a_typed_count_is_kept_in_range_and_small_bodies_get_a_lens() {
    let mut game = game();
    for (text, count, has_lens) in [("12 000", 12_000, true), ("-5", 100, false)] {
        let field = game.get_all_by_role(Role::SpinButton).next();
        field.expect("the count is the first number").click();
        game.run_steps(3);
        game.key_press_modifiers(egui::Modifiers::COMMAND, egui::Key::A);
        game.event(egui::Event::Text(text.to_owned()));
        game.key_press(egui::Key::Enter);
        game.run_steps(4);
        assert_eq!(bodies(game.state_mut()).len(), count);
        let lens = game.state().world().resource::<Lens>();
        assert_eq!(lens.0.is_some(), has_lens);
    }
}

#[test]
fn the_switch_and_the_tabs_take_one_click() {
    let mut game = game();
    game.get_by_label("Everyone dodges: off").click();
    game.run_steps(3);
    assert!(game.state().world().resource::<Controls>().everyone_dodges);
    game.get_by_label("Tuning").click();
    game.run_steps(3);
    let scene = game.state().world().resource::<State<Scene>>();
    assert_eq!(*scene, Scene::Tuning);
}

#[test]
fn thousands_are_set_apart() {
    let texts = [0.0, 999.0, 999.6, 100_000.0, 1_234_567.0].map(grouped);
    assert_eq!(texts, ["0", "999", "1 000", "100 000", "1 234 567"]);
}
