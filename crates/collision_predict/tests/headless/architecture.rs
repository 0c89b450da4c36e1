//! The rules of docs/architecture.md, checked against the source.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

/// The code of each file but the root, without comments or tests, by its module's path.
fn modules() -> BTreeMap<String, String> {
    fn read(folder: &Path, prefix: &str, modules: &mut BTreeMap<String, String>) {
        for entry in fs::read_dir(folder).unwrap() {
            let path = entry.unwrap().path();
            let name = path.file_stem().unwrap().to_str().unwrap();
            if path.is_dir() {
                read(&path, &format!("{prefix}{name}::"), modules);
            } else if !["lib", "determinism", "tests"].contains(&name) {
                let text = fs::read_to_string(&path).unwrap();
                let code = text.lines().filter(|line| !line.trim().starts_with("//"));
                let code = code.take_while(|line| !["mod tests {", "#[test]"].contains(line));
                let module = format!("{prefix}{name}").replace("::mod", "");
                modules.insert(module, code.collect::<Vec<_>>().join("\n"));
            }
        }
    }
    // The manifest for each version of Bevy is two folders below the root.
    let source = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../crates/collision_predict/src"
    );
    let mut modules = BTreeMap::new();
    read(source.as_ref(), "", &mut modules);
    assert!(modules.len() > 50);
    modules
}

type Graph = BTreeMap<String, BTreeSet<String>>;

/// The modules that each one names. A folder's own module depends on all that is in the folder.
fn dependencies() -> Graph {
    let modules = modules();
    let parent = |module: &str| {
        module
            .rsplit_once("::")
            .map_or("", |split| split.0)
            .to_owned()
    };
    let mut graph = Graph::new();
    for (module, code) in &modules {
        graph
            .entry(parent(module))
            .or_default()
            .insert(module.clone());
        let code = code.replace("pub(in crate::", "pub(");
        let paths = code.split(|c: char| !(c.is_alphanumeric() || c == '_' || c == ':'));
        for path in paths {
            let mut target = match path.split_once("::") {
                Some(("crate", rest)) => rest.to_owned(),
                Some(("super", rest)) => format!("{}::{rest}", parent(module)),
                _ => continue,
            };
            while !modules.contains_key(&target) {
                assert_ne!(target, "", "{module} gets `{path}` through the root");
                target = parent(&target);
            }
            graph.entry(module.clone()).or_default().insert(target);
        }
    }
    graph
}

#[track_caller]
fn assert_no_cycle(mut graph: Graph) {
    // Whatever depends on nothing that is left can go. Only cycles, and what leads to them, stay.
    loop {
        let left: BTreeSet<String> = graph.keys().cloned().collect();
        graph.retain(|module, needs| {
            needs
                .iter()
                .any(|need| need != module && left.contains(need))
        });
        if graph.len() == left.len() {
            return assert_eq!(left, BTreeSet::new(), "there is a cycle among these");
        }
    }
}

fn folder(module: &str) -> &str {
    module.split("::").next().unwrap()
}

#[test]
fn no_two_files_or_folders_depend_on_each_other() {
    let mut folders = Graph::new();
    for (module, needs) in dependencies() {
        let needs = needs.iter().map(|need| folder(need).to_owned());
        folders
            .entry(folder(&module).to_owned())
            .or_default()
            .extend(needs);
    }
    assert!(folders["forecast"].contains("narrow_phase"));
    assert_no_cycle(folders);
    assert_no_cycle(dependencies());
}

#[test]
fn the_broad_phase_knows_only_proxies_and_only_the_narrow_phase_tests_bodies() {
    let tests = [
        "first_impact(",
        "closest_approach(",
        "Encounter::",
        "VelocityObstacle::new",
    ];
    for (module, code) in modules() {
        if ["geometry", "broad_phase"].contains(&folder(&module)) {
            assert!(
                !code.contains("bevy_ecs") && !code.contains("bodies::"),
                "{module}"
            );
        }
        let may_test = ["geometry", "narrow_phase"].contains(&folder(&module))
            || module == "broad_phase::proxy";
        assert!(
            may_test || !tests.iter().any(|test| code.contains(test)),
            "{module}"
        );
    }
}
