//! Runs the binary as a script would: from another folder, and with no display.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

const SHIP: &str = "[ship]\nposition = [0, 0]\nvelocity = [30, 40.0]\nradius = 20\n";
const MOON: &str = "[[moon]]\nposition = [100, 50]\nradius = 30\n";
const REPORT: [&str; 3] = ["--scenario", "mine.toml", "--report"];

fn game(folder: &Path, scenario: &str, flags: &[&str]) -> Command {
    fs::write(folder.join("mine.toml"), scenario).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_spaceship"));
    command.current_dir(folder).args(flags);
    for name in ["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"] {
        command.env_remove(name);
    }
    command
}

/// Runs the game, and returns its exit status, its stdout and its stderr.
fn run(scenario: &str, flags: &[&str]) -> (Option<i32>, String, String) {
    let folder = tempfile::tempdir().unwrap();
    let output = game(folder.path(), scenario, flags).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (
        output.status.code(),
        text(output.stdout),
        text(output.stderr),
    )
}

#[test]
fn the_report_gives_the_working_and_a_verdict_for_each_moon() {
    let more = "[[moon]]\nposition = [300, 400]\nradius = 30\n\
                [[moon]]\nposition = [-300, -400]\nradius = 30\n\
                [[moon]]\nposition = [100, 50]\nradius = 10\n";
    let (status, report, _) = run(&format!("{SHIP}{MOON}{more}"), &REPORT);
    assert_eq!(status, Some(0));
    assert!(report.contains("θ = 2500 / 2500 = 1\n"), "{report}");
    let verdicts: Vec<_> = report
        .lines()
        .filter_map(|line| line.strip_prefix("  Verdict: ")?.split(';').next())
        .collect();
    assert_eq!(
        verdicts,
        [
            "just touches in 2.000 s",
            "collision in 9.000 s",
            "moving away",
            "misses by 20.000"
        ]
    );
}

#[test]
fn the_report_follows_the_true_path() {
    // Starting from rest with an acceleration of 4, the ship covers the gap of 50 in 5 s.
    let thrust = "[ship]\nposition = [0, 50]\nvelocity = [0, 0]\nradius = 20\nthrust = [4, 0]\n";
    let (_, report, _) = run(&format!("{thrust}{MOON}"), &REPORT);
    assert!(report.contains("Verdict: collision in 5.000 s"), "{report}");

    let (_, report, _) = run(
        include_str!("../../../assets/scenarios/slingshot.toml"),
        &REPORT,
    );
    assert!(
        report.contains("Below 0: they collide") && report.contains("On the true path: misses by")
    );
    assert_eq!(report.matches("Verdict: misses by").count(), 2, "{report}");
}

#[test]
fn the_report_needs_no_file_and_no_moon() {
    assert!(
        run("", &["--report"])
            .1
            .contains("Verdict: collision in 3.")
    );
    assert!(run(SHIP, &REPORT).1.contains("No moons"));
}

#[test]
fn bad_input_fails_with_its_cause() {
    let cases: [(&[&str], i32, &str); 12] = [
        (
            &REPORT,
            1,
            "mine.toml: line 4: ship.radius: must not be negative",
        ),
        (
            &["--scenario", "absent.toml"],
            1,
            "absent.toml: cannot read",
        ),
        (&["--scenario", "."], 1, "it is a folder"),
        (
            &["--screenshot", "absent/a.png"],
            1,
            "its folder does not exist",
        ),
        (&["--scene", "mars"], 2, "tuning, moon-run, swarm"),
        (
            &["--scene", "swarm", "--report"],
            2,
            "--report belongs to the tuning scene",
        ),
        (
            &["--scene", "moon-run", "--scenario", "mine.toml"],
            2,
            "--scenario belongs to the tuning scene",
        ),
        (&["--autopilot"], 2, "need --scene moon-run"),
        (&["--scene", "moon-run", "--level", "5"], 2, "1..=4"),
        (&["--record", "absent"], 1, "its folder does not exist"),
        (&["--screenshot", "a.jpg"], 2, "must end in .png"),
        (
            &["--screenshot", "a.png", "--report"],
            2,
            "cannot be used with",
        ),
    ];
    for (flags, expected_status, cause) in cases {
        let (status, output, errors) = run(&SHIP.replace("20", "-20"), flags);
        assert_eq!((status, output.as_str()), (Some(expected_status), ""));
        assert!(errors.contains(cause), "{flags:?} gave {errors}");
    }
}

#[test]
fn a_closed_pipe_ends_the_report_quietly() {
    let folder = tempfile::tempdir().unwrap();
    let mut child = game(
        folder.path(),
        &format!("{SHIP}{}", MOON.repeat(2000)),
        &REPORT,
    )
    .stdout(Stdio::piped())
    .stderr(Stdio::piped())
    .spawn()
    .unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success());
    assert!(output.stderr.is_empty());
}

#[cfg(target_os = "linux")]
#[test]
fn with_no_display_one_line_points_to_the_report() {
    let (status, _, errors) = run("", &[]);
    assert_eq!(status, Some(1));
    assert_eq!(errors.lines().count(), 1, "{errors}");
    assert!(errors.contains("no display") && errors.contains("--report"));
}
