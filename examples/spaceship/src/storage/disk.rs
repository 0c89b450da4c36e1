//! Everything that touches the file system. Each error is a message that starts with the path.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

const MAX_MEBIBYTES: u64 = 16;

/// Reads a UTF-8 file of at most 16 MiB.
pub fn read_text(path: &Path) -> Result<String, String> {
    let bytes = read_bytes(path).map_err(|error| describe(path, "cannot read", error))?;
    String::from_utf8(bytes).map_err(|_| {
        describe(
            path,
            "cannot read",
            "it is not UTF-8 text; save it as UTF-8",
        )
    })
}

fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    // Checked before opening, because opening a pipe can wait for ever.
    require_regular_file(&fs::metadata(path)?)?;
    let limit = MAX_MEBIBYTES << 20;
    let mut bytes = Vec::new();
    File::open(path)?.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit {
        return Err(io::Error::other(format!(
            "it is larger than the limit of {MAX_MEBIBYTES} MiB"
        )));
    }
    Ok(bytes)
}

/// Writes a file atomically, so that it holds either all the old contents or all the new.
pub fn write(path: &Path, contents: &[u8]) -> Result<(), String> {
    let replace = || {
        let (mut draft, target) = draft_for(path)?;
        draft.write_all(contents)?;
        draft.as_file().sync_all()?;
        draft.persist(target)?;
        io::Result::Ok(())
    };
    replace().map_err(|error| describe(path, "cannot write", error))
}

/// Fails now if [`write()`] would fail later because of a missing folder or permission.
pub fn check_writable(path: &Path) -> Result<(), String> {
    draft_for(path)
        .map(drop)
        .map_err(|error| describe(path, "cannot write", error))
}

/// Whether writing to this path would replace a file.
pub fn would_replace(path: &Path) -> bool {
    path.is_file()
}

/// The files in the folder that holds `path`, or in `path` itself if that is a folder, sorted by name.
pub fn neighbours(path: &Path) -> Result<Vec<PathBuf>, String> {
    let folder = path.parent().filter(|_| !path.is_dir()).unwrap_or(path);
    let entries = fs::read_dir(folder).map_err(|error| describe(folder, "cannot list", error))?;
    let mut paths: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    paths.retain(|path| path.is_file());
    paths.sort();
    Ok(paths)
}

/// Whether a file is worth opening in a search for scenarios: its extension is `.toml`, or it has none.
pub fn may_be_toml(path: &Path) -> bool {
    path.extension()
        .is_none_or(|ending| ending.eq_ignore_ascii_case("toml"))
}

/// The shortest text to type for a path.
pub fn short_name(path: &Path) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    path.strip_prefix(here)
        .unwrap_or(path)
        .display()
        .to_string()
}

/// The path that a user means by some typed text. A leading `~` is expanded here, because no shell has seen the text.
pub fn typed_path(text: &str) -> PathBuf {
    let path = Path::new(if text.trim().is_empty() {
        "."
    } else {
        text.trim()
    });
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => std::path::absolute(path).unwrap_or_else(|_| path.to_owned()),
    }
}

/// Makes an empty temporary file, and returns it with the path to rename it to.
fn draft_for(path: &Path) -> io::Result<(NamedTempFile, PathBuf)> {
    // Write through a symbolic link instead of replacing it.
    let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let existing = fs::metadata(&target).ok();
    if let Some(existing) = &existing {
        require_regular_file(existing)?;
        if existing.permissions().readonly() {
            return Err(io::Error::other("it is read-only"));
        }
    }
    // A rename is atomic only within one file system, so the draft goes in the same folder.
    let folder = target.parent().unwrap_or(&target);
    if !folder.is_dir() {
        return Err(io::Error::other("its folder does not exist"));
    }
    let draft = tempfile::Builder::new().make_in(folder, |name| File::create_new(name))?;
    if let Some(existing) = existing {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    Ok((draft, target))
}

fn require_regular_file(metadata: &fs::Metadata) -> io::Result<()> {
    if metadata.is_file() {
        Ok(())
    } else if metadata.is_dir() {
        Err(io::Error::other("it is a folder"))
    } else {
        Err(io::Error::other("it is not a regular file"))
    }
}

fn describe(path: &Path, action: &str, cause: impl Display) -> String {
    format!("{}: {action}: {cause}", path.display())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_size_limit_is_exact() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("big.toml");
        let file = File::create(&path).unwrap();
        file.set_len(16 << 20).unwrap();
        assert_eq!(read_text(&path).unwrap().len(), 16 << 20);
        file.set_len((16 << 20) + 1).unwrap();
        assert!(read_text(&path).unwrap_err().contains("16 MiB"));
    }

    #[test]
    fn writing_leaves_only_the_finished_file() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.toml");
        check_writable(&path).unwrap();
        write(&path, b"a longer first version").unwrap();
        write(&path, b"second").unwrap();
        assert_eq!(read_text(&path).unwrap(), "second");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn a_read_only_file_is_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.toml");
        write(&path, b"keep").unwrap();
        let mut permissions = fs::metadata(&path).unwrap().permissions();
        permissions.set_readonly(true);
        fs::set_permissions(&path, permissions).unwrap();
        assert!(write(&path, b"lose").unwrap_err().contains("read-only"));
        assert_eq!(read_text(&path).unwrap(), "keep");
    }

    #[cfg(unix)]
    #[test]
    fn writing_follows_a_symbolic_link() {
        let folder = tempfile::tempdir().unwrap();
        let (real, link) = (folder.path().join("real"), folder.path().join("link"));
        write(&real, b"old").unwrap();
        std::os::unix::fs::symlink(&real, &link).unwrap();
        write(&link, b"new").unwrap();
        assert_eq!(read_text(&real).unwrap(), "new");
    }
}
