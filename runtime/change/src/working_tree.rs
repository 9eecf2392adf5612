//! The snapshot of what is on disk. A fix is written to these very bytes, so git's copy is read
//! only for what a sparse checkout left out.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use crate::content::{Loaded, load};
use crate::git::{Index, Repository};
use crate::{Content, Error, Snapshot, disk};

pub(crate) struct WorkingTree {
    pub root: PathBuf,
    repository: Option<Arc<Repository>>,
    index: OnceLock<Result<Index, Error>>,
    paths: OnceLock<Result<Vec<String>, Error>>,
    /// The regular files that a listing has found on disk, each with its stamp.
    seen: OnceLock<FxHashMap<String, Option<u128>>>,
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
        let is_seen = self.seen.get().is_some_and(|seen| seen.contains_key(path));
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
                let mut survey = disk::Survey::new(&self.root);
                let mut paths = Vec::with_capacity(index.len());
                for (path, entry) in index {
                    paths.extend(
                        (survey.finds(path) || entry.may_be_off_disk()).then(|| path.clone()),
                    );
                }
                for path in untracked.finish()? {
                    survey.finds(&path);
                    paths.push(path);
                }
                _ = self.seen.set(survey.files);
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
        *self.seen.get()?.get(path)?
    }
}
