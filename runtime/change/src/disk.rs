//! Looks at files below a root without following a symlink or opening anything but a regular file.

use std::fs::{self, File, Metadata};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rustc_hash::FxHashMap;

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
    locate_beside(root, path, "")
}

/// `known` is a path that has been found, so the folders on the way to it need no second look.
fn locate_beside(root: &Path, path: &str, known: &str) -> Result<(PathBuf, Metadata), Content> {
    if !path::is_inside_root(path) {
        return Err(Content::Missing);
    }
    let relative = path::to_native(path);
    let ends = path.match_indices('/').map(|(end, _)| end);
    for end in ends.filter(|&end| !known.starts_with(&path[..=end])) {
        if !metadata(&root.join(path::to_native(&path[..end])))?.is_dir() {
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

/// Opens what a [`survey`] has found to be a regular file.
pub(crate) fn open_seen(root: &Path, path: &str) -> Result<(File, u64), Content> {
    let file = File::open(root.join(path::to_native(path)))?;
    let size = file.metadata()?.len();
    Ok((file, size))
}

pub(crate) enum Seen {
    /// A regular one, perhaps with a stamp.
    File(Option<u128>),
    Other,
}

/// Looks at many sorted paths, with one system call for most, and leaves out those that are missing.
pub(crate) fn survey(root: &Path, paths: &[&String]) -> FxHashMap<String, Seen> {
    // A file that was written after this may be written again with no change to its times.
    let settled = SystemTime::now() - Duration::from_secs(2);
    let look = |last: &mut String, path: &&String| {
        let seen = match locate_beside(root, path, last) {
            Ok((_, found)) => {
                last.clone_from(path);
                if found.is_file() { Seen::File(stamp(&found, settled)) } else { Seen::Other }
            }
            Err(Content::Missing) => return None,
            Err(_) => Seen::Other,
        };
        Some((path.to_string(), seen))
    };
    let look_at = |paths: &[&String]| {
        let mut last = String::new();
        Vec::from_iter(paths.iter().filter_map(|path| look(&mut last, path)))
    };
    // A thread of the scan's pool would take up other work while it waits, which may want this list.
    std::thread::scope(|scope| {
        let mut shares = paths.chunks(paths.len().div_ceil(rayon::current_num_threads()).max(256));
        let own = shares.next().unwrap_or_default();
        let others = Vec::from_iter(shares.map(|share| scope.spawn(move || look_at(share))));
        let others = others.into_iter().flat_map(|other| other.join().expect("it cannot fail"));
        look_at(own).into_iter().chain(others).collect()
    })
}

/// Only the time of the last change to an inode cannot be set back.
#[cfg(unix)]
fn stamp(file: &Metadata, settled: SystemTime) -> Option<u128> {
    use std::os::unix::fs::MetadataExt;
    let changed = Duration::new(file.ctime().try_into().ok()?, file.ctime_nsec().try_into().ok()?);
    let identity = u128::from(file.ino() ^ file.size().rotate_left(40)) << 64;
    (SystemTime::UNIX_EPOCH + changed < settled).then_some(identity ^ changed.as_nanos())
}

#[cfg(not(unix))]
fn stamp(_: &Metadata, _: SystemTime) -> Option<u128> {
    None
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
