//! The snapshot of what is on disk. A fix is written to these very bytes, so git's copy is read
//! only for what a sparse checkout left out.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use crate::content::{Loaded, load};
use crate::disk::Seen;
use crate::git::{Entry, Index, Repository};
use crate::{Content, Error, Snapshot, disk};

pub(crate) struct WorkingTree {
    pub root: PathBuf,
    repository: Option<Arc<Repository>>,
    index: OnceLock<Result<Index, Error>>,
    paths: OnceLock<Result<Vec<String>, Error>>,
    /// What a listing has found on disk.
    seen: OnceLock<FxHashMap<String, Seen>>,
    /// If a diff has told which paths differ from a commit, whether each is on disk.
    pub differences: Option<FxHashMap<String, bool>>,
}

impl WorkingTree {
    pub fn new(root: PathBuf, repository: Option<Arc<Repository>>) -> WorkingTree {
        WorkingTree {
            root,
            repository,
            index: OnceLock::new(),
            paths: OnceLock::new(),
            seen: OnceLock::new(),
            differences: None,
        }
    }

    pub fn load(&self, path: &str, is_source: bool) -> Loaded {
        let is_seen = matches!(self.seen(path), Some(Seen::File(_)));
        let opened =
            if is_seen { disk::open_seen(&self.root, path) } else { disk::open(&self.root, path) };
        match (opened, &self.repository) {
            (Ok((file, size)), _) => load(file, size, is_source),
            (Err(Content::Missing), Some(repository)) => match self.index(repository)?.get(path) {
                Some(entry) if entry.may_be_off_disk() => repository.load(entry, is_source),
                _ => Err(Content::Missing),
            },
            (Err(content), _) => Err(content),
        }
    }

    fn seen(&self, path: &str) -> Option<&Seen> {
        self.seen.get()?.get(path)
    }

    fn index(&self, repository: &Repository) -> Result<&Index, Error> {
        self.index.get_or_init(|| repository.index()).as_ref().map_err(Error::clone)
    }

    fn list(&self) -> Result<Vec<String>, Error> {
        let mut paths = match (&self.repository, &self.differences) {
            (None, _) => disk::walk(&self.root)?,
            (Some(repository), Some(differences)) => {
                let same =
                    self.index(repository)?.keys().filter(|path| !differences.contains_key(*path));
                let others =
                    differences.iter().filter(|(_, exists)| **exists).map(|(path, _)| path);
                same.chain(others).cloned().collect()
            }
            (Some(repository), None) => {
                let untracked = repository.start_listing_untracked()?;
                let index = self.index(repository)?;
                let mut found = disk::survey(&self.root, &Vec::from_iter(index.keys()));
                let is_there = |(path, entry): &(&String, &Entry)| {
                    found.contains_key(*path) || entry.may_be_off_disk()
                };
                let mut paths: Vec<_> =
                    index.iter().filter(is_there).map(|it| it.0.clone()).collect();
                let untracked = untracked.finish()?;
                found.extend(disk::survey(&self.root, &Vec::from_iter(&untracked)));
                paths.extend(untracked);
                _ = self.seen.set(found);
                paths
            }
        };
        paths.sort();
        paths.dedup();
        Ok(paths)
    }
}

impl Snapshot for WorkingTree {
    fn read(&self, path: &str, is_source: bool) -> Content {
        Content::of(self.load(path, is_source))
    }

    fn paths(&self) -> Result<&[String], Error> {
        self.paths.get_or_init(|| self.list()).as_deref().map_err(Error::clone)
    }

    fn stamp(&self, path: &str) -> Option<u128> {
        if let Seen::File(stamp) = self.seen(path)? { *stamp } else { None }
    }
}
