//! A change: the files that differ, and a snapshot of each side.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use crate::overlay::Overlay;
use crate::{Content, Error, rename};

pub struct Change {
    /// Sorted by [`ChangedFile::path`].
    pub files: Vec<ChangedFile>,
    pub base: Box<dyn Snapshot>,
    pub head: Box<dyn Snapshot>,
    /// The id of each side that is a commit.
    pub base_commit: Option<String>,
    pub head_commit: Option<String>,
}

/// A file's path on each side that has it. The two differ for a rename.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ChangedFile {
    pub base: Option<String>,
    pub head: Option<String>,
}

/// All files of one revision. Paths are relative to the root, with `/`.
pub trait Snapshot: Send + Sync {
    /// `is_source`: the path has a source suffix, so it is never [`Content::Binary`].
    fn read(&self, path: &str, is_source: bool) -> Content;

    /// Every file of the revision, sorted; listed on first use only.
    fn paths(&self) -> Result<&[String], Error>;

    /// Something that is sure to differ once the file does, if it can be had without reading the file.
    fn stamp(&self, _path: &str) -> Option<u128> {
        None
    }
}

impl Change {
    /// Files that are equal on both sides are in the snapshots, but not in `files`.
    pub fn in_memory(base: BTreeMap<String, String>, head: BTreeMap<String, String>) -> Change {
        let added = head.keys().filter(|path| !base.contains_key(*path));
        let files = (base.keys().chain(added))
            .filter(|path| base.get(*path) != head.get(*path))
            .map(|path| ChangedFile::at(path, base.contains_key(path), head.contains_key(path)))
            .collect();
        Change::new(files, Overlay::of_texts(base), Overlay::of_texts(head))
    }

    /// The change that undoes this one.
    #[must_use]
    pub fn reversed(mut self) -> Change {
        self.files.iter_mut().for_each(|file| std::mem::swap(&mut file.base, &mut file.head));
        self.files.sort_by(|a, b| a.path().cmp(b.path()));
        std::mem::swap(&mut self.base, &mut self.head);
        std::mem::swap(&mut self.base_commit, &mut self.head_commit);
        self
    }

    pub(crate) fn all_new(head: impl Snapshot + 'static) -> Result<Change, Error> {
        let files = head.paths()?.iter().map(|path| ChangedFile::at(path, false, true)).collect();
        Ok(Change::new(files, Overlay::default(), head))
    }

    /// Every selection ends here, so all of them find the same renames.
    pub(crate) fn new(
        files: Vec<ChangedFile>,
        base: impl Snapshot + 'static,
        head: impl Snapshot + 'static,
    ) -> Change {
        let mut files = rename::pair(files, &base, &head);
        files.sort_by(|a, b| a.path().cmp(b.path()));
        let base_paths = files.iter().filter_map(|file| file.base.clone()).collect();
        let head_paths = files.iter().filter_map(|file| file.head.clone()).collect();
        Change {
            files,
            base: Box::new(Side { snapshot: base, changed: base_paths }),
            head: Box::new(Side { snapshot: head, changed: head_paths }),
            base_commit: None,
            head_commit: None,
        }
    }
}

impl ChangedFile {
    /// The path at the head, or at the base for a deleted file.
    pub fn path(&self) -> &str {
        self.head.as_deref().or(self.base.as_deref()).unwrap_or_default()
    }

    pub(crate) fn at(path: &str, in_base: bool, in_head: bool) -> ChangedFile {
        ChangedFile { base: in_base.then(|| path.into()), head: in_head.then(|| path.into()) }
    }
}

/// Keeps a changed file that vanishes from passing as one with nothing to check.
struct Side<S> {
    snapshot: S,
    changed: FxHashSet<String>,
}

impl<S: Snapshot> Snapshot for Side<S> {
    fn read(&self, path: &str, is_source: bool) -> Content {
        match self.snapshot.read(path, is_source) {
            Content::Missing if self.changed.contains(path) => {
                Content::Unreadable("it disappeared after it was listed".into())
            }
            content => content,
        }
    }

    fn paths(&self) -> Result<&[String], Error> {
        self.snapshot.paths()
    }

    fn stamp(&self, path: &str) -> Option<u128> {
        self.snapshot.stamp(path)
    }
}
