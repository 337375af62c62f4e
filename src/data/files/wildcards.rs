//! The files that a pattern with `*`, `?`, `[...]` or `**` matches.
//!
//! The `glob` crate matches each name, but does not walk the folders: its walk either panics at a
//! name that is not UTF-8 or leaves that file out in silence.

use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use glob::{MatchOptions, Pattern};

use crate::data::error::{DataError, Result};

pub fn has_wildcard(text: &str) -> bool {
    text.contains(['*', '?', '['])
}

/// The folder is no part of the pattern, whatever its name.
pub fn matching_files(folder: &Path, pattern: &str) -> Result<Vec<PathBuf>> {
    let mut reached = vec![folder.to_path_buf()];

    for component in Path::new(pattern).components() {
        let text = component.as_os_str().to_string_lossy();
        let next = match component {
            Component::CurDir => continue,
            Component::Normal(_) if text == "**" => with_folders_below(reached),
            Component::Normal(_) if has_wildcard(&text) => {
                let names = Pattern::new(&text).map_err(|error| {
                    DataError::new(pattern, format!("not a valid pattern: {}", error.msg))
                })?;
                children(&reached, &names)
            }
            _ => Ok(reached.iter().map(|path| path.join(component)).collect()),
        };
        reached = next.map_err(|error| DataError::new(pattern, error))?;
    }

    // A broken link is kept, so that reading it says what is wrong.
    reached.retain(|path| match path.metadata() {
        Ok(metadata) => !metadata.is_dir(),
        Err(_) => path.is_symlink(),
    });
    Ok(reached)
}

fn with_folders_below(mut level: Vec<PathBuf>) -> io::Result<Vec<PathBuf>> {
    let any = Pattern::new("*").expect("`*` is a pattern");

    let mut folders = Vec::new();
    while !level.is_empty() {
        let mut below = children(&level, &any)?;
        below.retain(|path| path.is_dir() && !leads_back(path));
        folders.append(&mut level);
        level = below;
    }

    // A second `**` reaches a folder once from each folder above it.
    folders.sort();
    folders.dedup();
    Ok(folders)
}

/// Whether a link leads to a folder on its own path, from where a walk would never end.
fn leads_back(path: &Path) -> bool {
    if !path.is_symlink() {
        return false;
    }

    let target = path.canonicalize().ok();
    let mut above = path.ancestors().skip(1);
    above.any(|folder| Path::new(".").join(folder).canonicalize().ok() == target)
}

fn children(parents: &[PathBuf], names: &Pattern) -> io::Result<Vec<PathBuf>> {
    let options = MatchOptions {
        // As in a shell, `*` passes over hidden files.
        require_literal_leading_dot: true,
        ..Default::default()
    };

    let mut children = Vec::new();
    for parent in parents {
        // The empty path stands for the present folder, which the system knows only as `.`.
        let folder = Path::new(".").join(parent);
        if !folder.is_dir() {
            continue;
        }

        let entries = fs::read_dir(folder).map_err(|error| {
            io::Error::other(format!("cannot list {}: {error}", parent.display()))
        })?;
        let mut own = Vec::new();
        for entry in entries {
            let name = entry?.file_name();
            if names.matches_with(&name.to_string_lossy(), options) {
                own.push(name);
            }
        }

        own.sort();
        children.extend(own.iter().map(|name| parent.join(name)));
    }
    Ok(children)
}
