//! Drives the panels as a user would, over the scene's real systems.

use bevy::ecs::system::SystemState;
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;

use super::*;
use crate::swarm::simulation::tests::{bodies, headless};

fn game() -> Harness<'static, App> {
    let mut app = headless(Scene::Swarm);
    app.init_resource::<Lens>().add_plugins(pages::plugin);
    let mut panels = SystemState::<Panels>::new(app.world_mut());
    let frame = move |ui: &mut egui::Ui, app: &mut App| {
        app.update();
        let world = app.world_mut();
        if *world.resource::<State<Scene>>() == Scene::Swarm {
            panels.get_mut(world).unwrap().show(ui);
        }
    };
    let mut game = Harness::builder()
        .with_size([1280.0, 720.0])
        .build_ui_state(frame, app);
    theme::apply(&game.ctx);
    game.run_steps(3);
    game
}

fn set_count(game: &mut Harness<App>, text: &str) {
    game.get_by_label("Number of bodies").click();
    game.run_steps(3);
    game.event(egui::Event::Text(text.to_owned()));
    game.key_press(egui::Key::Enter);
    game.run_steps(4);
}

#[test]
fn a_typed_count_is_taken_or_refused_with_a_reason_and_small_bodies_get_a_lens() {
    let mut game = game();
    for (text, count, has_lens) in [
        ("12 000", 12_000, true),
        ("100", 100, false),
        ("-5", 100, false),
    ] {
        set_count(&mut game, text);
        assert_eq!(bodies(game.state_mut()).len(), count);
        let lens = game.state().world().resource::<Lens>();
        assert_eq!(lens.0.is_some(), has_lens);
    }
    game.get_by_label("Number of bodies must be from 100 to 100 000");
}

#[test]
fn the_figures_follow_the_count_while_paused() {
    let mut game = game();
    set_count(&mut game, "12000");
    game.get_by_label("Pause").click();
    set_count(&mut game, "100");
    let world = game.state().world();
    let predicted = world
        .resource::<collision_predict::Predictions>()
        .upcoming()
        .len();
    assert!(world.resource::<History>().latest().predicted > 20.0 * predicted as f64);
    game.get_by_label(&predicted.to_string());
    game.get_by_label("–");
}

#[test]
fn the_switch_and_the_tabs_take_one_click() {
    let mut game = game();
    game.get_by_label("Everyone dodges: off").click();
    game.run_steps(3);
    assert!(game.state().world().resource::<Controls>().everyone_dodges);
    game.get_by_label("Door").click();
    game.run_steps(3);
    assert_eq!(bodies(game.state_mut()).len(), 200);
    game.get_by_label("Tuning").click();
    game.run_steps(3);
    let scene = game.state().world().resource::<State<Scene>>();
    assert_eq!(*scene, Scene::Tuning);
}

#[test]
fn the_inspector_opens_and_its_horizon_applies() {
    let mut game = game();
    game.get_by_label("Inspector").click();
    game.run_steps(3);
    game.get_by_label("Horizon seconds").click();
    game.run_steps(3);
    game.event(egui::Event::Text("2".to_owned()));
    game.key_press(egui::Key::Enter);
    game.run_steps(4);
    assert_eq!(game.state().world().resource::<Controls>().horizon, 2.0);
}
