//! Each library is published twice, once for each version of Bevy. These tests keep the two manifests and the README in step.

use std::fs;

/// The folder of each library under `crates`, and that of its twin under `compat/bevy-0.20`.
const LIBRARIES: [[&str; 2]; 6] = [
    ["collision_predict", "."],
    ["collision_predict_avian", "avian"],
    ["collision_predict_bridge", "bridge"],
    ["collision_predict_core", "core"],
    ["collision_predict_egui", "egui"],
    ["collision_predict_rapier", "rapier"],
];

fn read(path: &str) -> String {
    fs::read_to_string(format!(
        "{}/../../{path}",
        std::env::var("CARGO_MANIFEST_DIR").unwrap()
    ))
    .unwrap()
}

/// The lines of the table with this `header` in a `manifest`.
fn table<'a>(manifest: &'a str, header: &str) -> Vec<&'a str> {
    let lines = manifest.lines().skip_while(|line| *line != header).skip(1);
    lines.take_while(|line| !line.is_empty()).collect()
}

#[test]
fn each_library_has_the_same_features_and_dependencies_for_both_versions_of_bevy() {
    for [name, twin] in LIBRARIES {
        let old = read(&format!("crates/{name}/Cargo.toml")).replace("\"0.19.1\"", "\"0.20\"");
        let new = read(&format!("compat/bevy-0.20/{twin}/Cargo.toml"));
        assert_eq!(
            table(&old, "[features]"),
            table(&new, "[features]"),
            "{name}"
        );
        let mut dependencies = table(&new, "[dependencies]");
        dependencies.retain(|line| !line.starts_with("bevy_shape "));
        assert!(!dependencies.is_empty(), "{name}");
        assert_eq!(table(&old, "[dependencies]"), dependencies, "{name}");
    }
}

#[test]
fn no_readme_of_a_package_links_to_a_file_of_the_repository() {
    for [name, _] in LIBRARIES {
        let readme = read(&format!("crates/{name}/README.md"));
        assert!(
            readme
                .split("](")
                .skip(1)
                .all(|target| target.starts_with("https://")),
            "{name}"
        );
    }
}

/// The plugin's doc tests compile the program in its own README.
#[test]
fn both_readmes_of_the_plugin_show_the_same_program() {
    let [outer, inner] = ["README.md", "crates/collision_predict/README.md"].map(read);
    let program = inner.split("```").nth(1).unwrap();
    assert!(program.contains("fn main") && outer.contains(program));
}

#[test]
fn the_inspector_names_the_versions_of_bevy_egui_that_it_is_built_on() {
    let source = read("crates/collision_predict_egui/src/version.rs");
    let (old, new) = source.split_once("#[cfg(bevy_0_20)]").unwrap();
    for (names, manifest) in [(old, "Cargo.toml"), (new, "compat/bevy-0.20/Cargo.toml")] {
        let manifest = read(manifest);
        let version = manifest.split("bevy_egui = { version = ").nth(1).unwrap();
        assert!(names.contains(version.split(',').next().unwrap()));
    }
}
