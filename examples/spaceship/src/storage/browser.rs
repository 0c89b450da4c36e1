//! Saves and loads named text in the browser's local storage, with the same functions as `disk.rs`.

use std::path::{Path, PathBuf};

use web_sys::Storage;

const PREFIX: &str = "spaceship/";

/// Reads what was saved under this name.
pub fn read_text(path: &Path) -> Result<String, String> {
    let text = storage(path)?.get_item(&key(path)).ok().flatten();
    text.ok_or_else(|| describe(path, "nothing is saved under that name in this browser"))
}

/// Replaces what is saved under this name, in one step.
pub fn write(path: &Path, contents: &[u8]) -> Result<(), String> {
    let text = str::from_utf8(contents).map_err(|_| describe(path, "a page can only save text"))?;
    storage(path)?
        .set_item(&key(path), text)
        .map_err(|_| describe(path, "the browser's storage is full"))
}

/// Fails now if [`write()`] would fail later because the browser allows no storage.
pub fn check_writable(path: &Path) -> Result<(), String> {
    storage(path).map(drop)
}

/// Whether writing under this name would replace something.
pub fn would_replace(path: &Path) -> bool {
    read_text(path).is_ok()
}

/// All the names that have something saved under them, sorted.
pub fn neighbours(path: &Path) -> Result<Vec<PathBuf>, String> {
    let storage = storage(path)?;
    let keys = (0..storage.length().unwrap_or(0)).filter_map(|index| storage.key(index).ok()?);
    let mut names: Vec<PathBuf> = keys
        .filter_map(|key| Some(key.strip_prefix(PREFIX)?.into()))
        .collect();
    names.sort();
    Ok(names)
}

/// Whether a name is worth opening in a search for scenarios. That is always so, because the page saves only TOML.
pub fn may_be_toml(_: &Path) -> bool {
    true
}

/// The text to type for a name.
pub fn short_name(path: &Path) -> String {
    path.display().to_string()
}

/// The name that a user means by some typed text.
pub fn typed_path(text: &str) -> PathBuf {
    text.trim().into()
}

fn storage(path: &Path) -> Result<Storage, String> {
    let storage = web_sys::window().and_then(|window| window.local_storage().ok()?);
    storage.ok_or_else(|| describe(path, "this browser does not let the page keep anything"))
}

fn key(path: &Path) -> String {
    format!("{PREFIX}{}", path.display())
}

fn describe(path: &Path, cause: &str) -> String {
    format!("{}: {cause}", path.display())
}
