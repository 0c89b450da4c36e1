//! The rules of docs/architecture.md, checked against the source.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

/// The code of each file of a crate, keyed by module path. Comments, tests and `lib.rs` are left out.
fn modules(name: &str) -> BTreeMap<String, String> {
    fn read(folder: &Path, prefix: &str, modules: &mut BTreeMap<String, String>) {
        for entry in fs::read_dir(folder).unwrap() {
            let path = entry.unwrap().path();
            let name = path.file_stem().unwrap().to_str().unwrap();
            if path.is_dir() {
                read(&path, &format!("{prefix}{name}::"), modules);
            } else if !["lib", "tests"].contains(&name) {
                let text = fs::read_to_string(&path).unwrap();
                let code = text.lines().filter(|line| !line.trim().starts_with("//"));
                let code = code.take_while(|line| !["mod tests {", "#[test]"].contains(line));
                let module = format!("{prefix}{name}").replace("::mod", "");
                modules.insert(module, code.collect::<Vec<_>>().join("\n"));
            }
        }
    }
    let source = format!(
        "{}/../{name}/src",
        std::env::var("CARGO_MANIFEST_DIR").unwrap()
    );
    let mut modules = BTreeMap::new();
    read(source.as_ref(), "", &mut modules);
    assert!(modules.len() > 10);
    modules
}

type Graph = BTreeMap<String, BTreeSet<String>>;

/// The modules that each module refers to. A folder's `mod.rs` also depends on every module in the folder.
fn dependencies(name: &str) -> Graph {
    let modules = modules(name);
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
        // An exported macro is always at the root, and what it names is for its callers.
        let code = code
            .replace("pub(in crate::", "pub(")
            .replace("$crate::", "")
            .replace("crate::may_be_endless", "crate::support::serde_float");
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
    // Repeatedly remove the modules that depend on no remaining module. Only cycles, and the modules that lead to them, stay.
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

/// The graph of `dependencies`, with each top-level module and its contents merged into one node.
fn folders(name: &str) -> Graph {
    let mut folders = Graph::new();
    for (module, needs) in dependencies(name) {
        let needs = needs.iter().map(|need| folder(need).to_owned());
        folders
            .entry(folder(&module).to_owned())
            .or_default()
            .extend(needs);
    }
    folders
}

#[test]
fn no_two_files_or_folders_depend_on_each_other() {
    assert!(folders("collision_predict")["forecast"].contains("latest"));
    for name in [
        "collision_predict",
        "collision_predict_core",
        "collision_predict_bridge",
    ] {
        assert_no_cycle(folders(name));
        assert_no_cycle(dependencies(name));
    }
}

#[test]
fn each_layer_of_the_core_imports_only_what_it_should() {
    let folders = folders("collision_predict_core");
    for (layer, allowed) in [
        ("support", &[][..]),
        ("geometry", &[]),
        ("shape", &["geometry"]),
        ("motion", &["geometry"]),
        ("index", &["geometry"]),
        ("solve", &["geometry", "shape", "motion"]),
        ("world", &["geometry", "shape", "motion", "index", "solve"]),
    ] {
        let needs = folders[layer]
            .iter()
            .map(String::as_str)
            .filter(|need| ![layer, "support"].contains(need));
        assert_eq!(
            needs.collect::<BTreeSet<_>>(),
            allowed.iter().copied().collect(),
            "{layer}"
        );
    }
}
