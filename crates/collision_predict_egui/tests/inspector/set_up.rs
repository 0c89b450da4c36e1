//! The inspector among a game's own cameras and plugins.

use std::sync::Mutex;

use bevy::{camera::RenderTarget, prelude::*};
use collision_predict_egui::{
    PredictionInspectorPlugin,
    bevy_egui::{
        EguiContext, EguiGlobalSettings, EguiPlugin, PrimaryEguiContext,
        input::write_egui_wants_input_system,
    },
};

fn app_with_first_camera() -> (App, Entity) {
    let mut app = App::new();
    app.add_plugins(PredictionInspectorPlugin)
        .init_resource::<EguiGlobalSettings>();
    let first = app
        .world_mut()
        .spawn((Camera::default(), PrimaryEguiContext));
    let first = first.id();
    app.update();
    (app, first)
}

/// The cameras that have a context after the next frame.
fn holders(app: &mut App) -> Vec<Entity> {
    app.update();
    let world = app.world_mut();
    let mut holders = world.query_filtered::<Entity, With<EguiContext>>();
    holders.iter(world).collect()
}

#[test]
fn the_window_moves_on_when_its_camera_is_despawned_or_switched_off() {
    let (mut app, first) = app_with_first_camera();
    app.world_mut().despawn(first);
    let off_screen = RenderTarget::Image(Handle::<Image>::default().into());
    app.world_mut().spawn((Camera::default(), off_screen));
    assert_eq!(holders(&mut app), []);

    let second = app.world_mut().spawn(Camera::default()).id();
    assert_eq!(holders(&mut app), [second]);
    let third = app.world_mut().spawn(Camera::default()).id();
    assert_eq!(holders(&mut app), [second]);
    app.world_mut().get_mut::<Camera>(second).unwrap().is_active = false;
    assert_eq!(holders(&mut app), [third]);
}

#[test]
fn a_game_that_places_the_context_itself_has_the_last_word() {
    let (mut app, first) = app_with_first_camera();
    app.world_mut().despawn(first);
    let stand_in = app.world_mut().spawn(Camera::default()).id();
    assert_eq!(holders(&mut app), [stand_in]);
    let own = app
        .world_mut()
        .spawn((Camera::default(), PrimaryEguiContext));
    let own = own.id();
    assert_eq!(holders(&mut app), [own]);

    let mut settings = app.world_mut().resource_mut::<EguiGlobalSettings>();
    settings.auto_create_primary_context = false;
    app.world_mut().despawn(own);
    assert_eq!(holders(&mut app), []);
}

#[test]
fn another_version_of_bevy_egui_gets_a_warning_that_names_the_right_one() {
    /// Stands in for another version of `EguiPlugin`, which has the same name but different resource types.
    struct OtherEgui;
    impl Plugin for OtherEgui {
        fn build(&self, _: &mut App) {}
        fn name(&self) -> &str {
            core::any::type_name::<EguiPlugin>()
        }
    }

    struct Log(Mutex<String>);
    impl log::Log for Log {
        fn enabled(&self, _: &log::Metadata) -> bool {
            true
        }
        fn log(&self, record: &log::Record) {
            *self.0.lock().unwrap() += &record.args().to_string();
        }
        fn flush(&self) {}
    }
    static LOG: Log = Log(Mutex::new(String::new()));
    log::set_logger(&LOG).unwrap();
    log::set_max_level(log::LevelFilter::Warn);

    let mut app = App::new();
    app.add_plugins((OtherEgui, PredictionInspectorPlugin));
    app.finish();
    app.update();
    assert!(LOG.0.lock().unwrap().contains("needs bevy_egui 0.4"));
}

#[test]
fn keys_typed_in_the_window_are_kept_from_the_game_unless_it_has_its_own_egui() {
    use bevy::{
        input::InputPlugin,
        mesh::MeshPlugin,
        render::{RenderPlugin, settings::WgpuSettings},
    };

    for has_own_egui in [false, true] {
        let no_gpu = WgpuSettings {
            backends: None,
            ..default()
        };
        let renderer = RenderPlugin {
            render_creation: no_gpu.into(),
            ..default()
        };
        let mut app = App::new();
        app.add_plugins((
            MinimalPlugins,
            InputPlugin,
            WindowPlugin::default(),
            AssetPlugin::default(),
        ))
        .add_plugins((
            renderer,
            ImagePlugin::default(),
            MeshPlugin,
            PredictionInspectorPlugin,
        ));
        if has_own_egui {
            app.add_plugins(EguiPlugin::default());
        }
        app.finish();
        app.cleanup();

        let world = app.world_mut();
        let mut context = EguiContext::default();
        context
            .get_mut()
            .memory_mut(|memory| memory.request_focus("a field".into()));
        let holder = world.spawn(context).id();
        world
            .run_system_cached(write_egui_wants_input_system)
            .unwrap();
        world.despawn(holder);
        world
            .resource_mut::<ButtonInput<KeyCode>>()
            .press(KeyCode::KeyW);
        world.run_schedule(PreUpdate);
        let reaches_game = world
            .resource::<ButtonInput<KeyCode>>()
            .pressed(KeyCode::KeyW);
        assert_eq!(reaches_game, has_own_egui);
    }
}
