//! The snapshot of a tree or of the index.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::listing::{Entry, Kind};
use super::{Index, Repository};
use crate::{Content, Error, Snapshot};

pub(crate) struct Stored {
    repository: Arc<Repository>,
    /// `None` for the index.
    tree: Option<String>,
    /// What a diff has already told, so that reading changed files takes no listing.
    pub(super) known: FxHashMap<String, Option<Entry>>,
    listing: OnceLock<Result<(Vec<String>, Index), Error>>,
}

impl Stored {
    pub fn tree(repository: &Arc<Repository>, id: String) -> Stored {
        Stored { tree: Some(id), ..Stored::index(repository) }
    }

    /// Has only these files and folders, which spares a large tree its listing.
    pub fn below(repository: &Arc<Repository>, id: String, paths: &[&str]) -> Stored {
        let listing = repository.tree_below(&id, paths).map(with_paths).into();
        Stored { listing, ..Stored::tree(repository, id) }
    }

    pub fn index(repository: &Arc<Repository>) -> Stored {
        let repository = Arc::clone(repository);
        Stored { repository, tree: None, known: FxHashMap::default(), listing: OnceLock::new() }
    }

    fn listing(&self) -> Result<&(Vec<String>, Index), Error> {
        let list = || {
            let entries = match &self.tree {
                Some(id) => self.repository.tree(id)?,
                None => self.repository.index()?,
            };
            Ok(with_paths(entries))
        };
        self.listing.get_or_init(list).as_ref().map_err(Error::clone)
    }

    fn entry(&self, path: &str) -> Result<&Entry, Content> {
        let entry = match self.known.get(path) {
            Some(entry) => entry.as_ref(),
            None => self.listing()?.1.get(path),
        };
        entry.ok_or(Content::Missing)
    }
}

fn with_paths(entries: Index) -> (Vec<String>, Index) {
    (entries.keys().cloned().collect(), entries)
}

impl Snapshot for Stored {
    fn read(&self, path: &str, is_source: bool) -> Content {
        Content::of(self.entry(path).and_then(|entry| self.repository.load(entry, is_source)))
    }

    fn paths(&self) -> Result<&[String], Error> {
        Ok(&self.listing()?.0)
    }

    fn stamp(&self, path: &str) -> Option<u128> {
        let entry = self.entry(path).ok().filter(|entry| entry.kind() == Kind::File)?;
        u128::from_str_radix(entry.id.get(..32)?, 16).ok()
    }
}
