//! Tests of saving, loading and copying scenarios.

use super::*;

#[test]
fn files_save_load_and_are_replaced_only_on_request() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mine.toml");
    let mut game = Game::new();
    game.name_file(&path);
    game.click("Save");
    game.click("Near miss");
    game.click("Save");
    game.click("Keep it");
    game.click("Load…");
    game.click("mine.toml");
    assert_eq!(game.flight().now(), &Scenario::opening());

    game.click("Near miss");
    game.click("Save");
    game.click("Replace it");
    assert_eq!(&Scenario::load(&path).unwrap(), game.flight().now());

    std::fs::write(&path, "[ship]\nradius = -1").unwrap();
    game.click("Load…");
    game.click("mine.toml");
    game.expect("mine.toml: line 2: ship.radius: must not be negative");
    game.expect("Misses by 41.0");
}

#[test]
fn after_the_hit_its_working_and_plot_stay_and_save_writes_the_set_up() {
    let mut game = Game::new();
    let marks = |game: &Game| {
        game.0
            .state()
            .world()
            .resource::<Outlook>()
            .pass(game.flight())
    };
    let before = marks(&game);
    game.expect("t = λ - h/|v| = 4.815 - 125.6/104 = 3.608");
    game.play_to_the_impact();
    game.expect("S + λv = (-240, -130)");
    game.expect("t = λ - h/|v| = 4.815 - 125.6/104 = 3.608");
    game.expect("they collided after 3.6 s");
    assert_eq!(marks(&game), before);
    assert_eq!(before[0], Some(game.flight().clock()));

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("tried.toml");
    game.name_file(&path);
    game.click("Save");
    assert_eq!(Scenario::load(&path), Ok(Scenario::opening()));
}

#[test]
fn load_lists_the_scenarios_beside_the_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let mut game = Game::new();
    game.name_file(&folder.path().join("new.toml"));
    game.click("Load…");
    game.expect("There is no saved scenario");

    let other = Scenario {
        horizon: 2.0,
        ..Scenario::opening()
    };
    other.save(&folder.path().join("other.toml")).unwrap();
    std::fs::write(folder.path().join("Cargo.toml"), "[package]").unwrap();
    game.click("Load…");
    assert!(game.0.query_by_label("Cargo.toml").is_none());
    game.click("other.toml");
    assert_eq!(game.flight().now(), &other);
    game.click("Undo");
    assert_eq!(game.flight().now(), &Scenario::opening());
}

#[test]
fn copy_as_rust_puts_the_program_on_the_clipboard() {
    let mut game = Game::new();
    game.0.get_by_label("Copy as Rust").click();
    game.0.step();
    let copied = egui::OutputCommand::CopyText(Scenario::opening().to_rust());
    assert_eq!(game.0.output().platform_output.commands, [copied]);
}
