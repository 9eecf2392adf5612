//! Looks at files below a root without following a symlink or opening anything but a regular file.

use std::fs::{self, File, Metadata};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::{Content, Error, path};

/// Opens a regular file and gives its size, or says what is there instead.
pub(crate) fn open(root: &Path, path: &str) -> Result<(File, u64), Content> {
    let (file, metadata) = locate(root, path)?;
    if metadata.is_file() {
        Ok((File::open(file)?, metadata.len()))
    } else if metadata.is_symlink() {
        Err(Content::Symlink)
    } else if metadata.is_dir() {
        Err(Content::Submodule)
    } else {
        Err(Content::Unreadable("it is not a regular file".into()))
    }
}

/// Finds a path as git would: nothing lies behind a symlink, and the only folder that counts as a
/// file is a nested repository.
pub(crate) fn locate(root: &Path, path: &str) -> Result<(PathBuf, Metadata), Content> {
    if !path::is_inside_root(path) {
        return Err(Content::Missing);
    }
    let relative = path::to_native(path);
    let mut folder = root.to_owned();
    for name in relative.parent().into_iter().flatten() {
        folder.push(name);
        if !metadata(&folder)?.is_dir() {
            return Err(Content::Missing);
        }
    }
    let file = root.join(relative);
    let found = metadata(&file)?;
    if found.is_dir() {
        metadata(&file.join(".git"))?;
    }
    Ok((file, found))
}

pub(crate) fn exists(root: &Path, path: &str) -> bool {
    !matches!(locate(root, path), Err(Content::Missing))
}

fn metadata(file: &Path) -> Result<Metadata, Content> {
    fs::symlink_metadata(file).map_err(|error| match error.kind() {
        ErrorKind::NotFound => Content::Missing,
        _ => error.into(),
    })
}

/// The files and symlinks that git would see if the root were a repository.
pub(crate) fn walk(root: &Path) -> Result<Vec<String>, Error> {
    let walk = ignore::WalkBuilder::new(root)
        .standard_filters(false)
        .git_ignore(true)
        .require_git(false)
        .filter_entry(|entry| entry.file_name() != ".git")
        .build();
    let mut paths = Vec::new();
    for entry in walk {
        let entry = entry.map_err(|error| Error::UnreadableFolder(error.to_string()))?;
        if entry.file_type().is_some_and(|kind| kind.is_file() || kind.is_symlink()) {
            paths.push(path::from_native(entry.path().strip_prefix(root).unwrap_or(entry.path())));
        }
    }
    Ok(paths)
}
