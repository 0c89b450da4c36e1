//! Drives the interface as a player would, over the scene's real systems.

use bevy::ecs::system::SystemState;
use collision_predict::prelude::*;
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;

use super::*;
use crate::moon_run::simulation::ship::Ship;
use crate::moon_run::simulation::tests::{empty_sky, launch};
use crate::ui::theme;

fn game(level: Level, size: [f32; 2]) -> Harness<'static, App> {
    let mut app = launch(level, false);
    app.add_plugins((pages::plugin, chase::plugin, news::plugin))
        .init_resource::<View>()
        .insert_resource(Switches {
            panels: true,
            still_rocks: false,
        });
    let mut screen = SystemState::<Screen>::new(app.world_mut());
    let frame = move |ui: &mut egui::Ui, app: &mut App| {
        app.update();
        screen.get_mut(app.world_mut()).unwrap().show(ui);
    };
    let mut game = Harness::builder()
        .with_size(size)
        .build_ui_state(frame, app);
    theme::apply(&game.ctx);
    game.run_steps(3);
    game
}

fn run<'a>(game: &'a mut Harness<App>) -> Mut<'a, Run> {
    game.state_mut().world_mut().resource_mut()
}

/// Puts the ship at `altitude` above the moon's surface, flying straight at the moon.
fn approach(game: &mut Harness<App>, altitude: f32, speed: f32) {
    let world = game.state_mut().world_mut();
    let level = world.resource::<Level>().clone();
    let mut ships = world.query_filtered::<(&mut Transform, &mut Velocity2d), With<Ship>>();
    let (mut place, mut velocity) = ships.single_mut(world).unwrap();
    place.translation.x = level.moon.centre().x - level.moon.radius - level.ship.radius - altitude;
    (place.translation.y, velocity.0) = (0.0, Vec2::X * speed);
    game.run_steps(2);
}

#[test]
fn typing_in_a_panel_pauses_the_flight() {
    let mut game = game(empty_sky(), [1280.0, 720.0]);
    assert_eq!(run(&mut game).phase, Phase::Flying);
    game.get_by_role_and_label(egui::accesskit::Role::SpinButton, "Thrust")
        .click();
    game.run_steps(3);
    assert_eq!(run(&mut game).phase, Phase::Paused);
}

#[test]
fn a_slow_ship_above_the_moon_is_told_the_speed_that_it_will_land_at() {
    let mut level = empty_sky();
    (level.moon.gravity, level.moon.safe_speed) = (60.0, 45.0);
    let mut game = game(level, [1280.0, 720.0]);
    approach(&mut game, 150.0, 4.0);
    let touchdown = game
        .state()
        .world()
        .resource::<Outlook>()
        .touchdown
        .unwrap();
    assert!(touchdown.closing_speed > 45.0);
    game.get_by_label_contains(&format!(
        "at {:.0}, over the limit of 45",
        touchdown.closing_speed
    ));
}

#[test]
fn with_the_moon_in_view_even_a_slow_fall_is_foreseen() {
    let mut game = game(empty_sky(), [1280.0, 720.0]);
    approach(&mut game, 560.0, 4.0);
    game.get_by_label_contains("over the limit of");

    approach(&mut game, 630.0, 133.0);
    let mut controls = game.state_mut().world_mut().resource_mut::<Controls>();
    (controls.planning, controls.burn) = (true, Vec2::X * -65.0);
    game.run_steps(2);
    game.get_by_label_contains("Burn 65: touchdown at");
}

#[test]
fn a_planned_course_runs_to_a_touchdown_beyond_the_look_ahead() {
    let mut level = empty_sky();
    level.ship.look_ahead = 1.0;
    let radius = level.ship.radius;
    let mut game = game(level, [1280.0, 720.0]);
    approach(&mut game, 400.0, 120.0);
    let mut controls = game.state_mut().world_mut().resource_mut::<Controls>();
    (controls.planning, controls.burn) = (true, Vec2::X * -30.0);
    game.run_steps(2);
    let preview = game
        .state()
        .world()
        .resource::<Outlook>()
        .preview
        .clone()
        .unwrap();
    let (touchdown, end) = (
        preview.touchdown.unwrap(),
        preview.path[preview.path.len() - 1],
    );
    assert!(touchdown.time > 2.0);
    assert!((end.distance(touchdown.point) - radius).abs() < 0.1);
}

#[test]
fn the_briefing_leaves_the_course_in_view() {
    for (number, size) in [
        (1, [1280.0, 720.0]),
        (4, [1280.0, 720.0]),
        (4, [800.0, 600.0]),
    ] {
        let mut game = game(Level::built_in(number), size);
        run(&mut game).restart = Some(Phase::Briefing);
        game.run_steps(8);
        let world = game.state().world();
        let (view, ship) = (world.resource::<View>(), world.resource::<Outlook>().ship);
        let card = world.resource::<Card>().0.unwrap();
        for time in [0.0, 2.0, 4.0] {
            let point = view.screen_at(ship.position_at(time).into());
            assert!(
                view.area.contains(point) && point.y + 30.0 < card.top(),
                "{size:?}"
            );
        }
    }
}
