//! Lists the files of a tree, of the index, and those that git does not track.

use std::collections::BTreeMap;

use super::Repository;
use super::process::{Process, failure};
use crate::Error;

/// Entries by path.
pub(crate) type Index = BTreeMap<String, Entry>;

pub(crate) struct Entry {
    pub(super) mode: String,
    pub(super) id: String,
    is_sparse: bool,
}

#[derive(PartialEq)]
pub(super) enum Kind {
    File,
    Symlink,
    Submodule,
}

pub(crate) struct Untracked(Process);

impl Entry {
    pub(super) fn new(mode: &str, id: &str) -> Entry {
        Entry { mode: mode.into(), id: id.into(), is_sparse: false }
    }

    pub(super) fn kind(&self) -> Kind {
        match self.mode.as_str() {
            "120000" => Kind::Symlink,
            "160000" => Kind::Submodule,
            _ => Kind::File,
        }
    }

    /// Whether it belongs to the working tree even if it is not checked out.
    pub fn may_be_off_disk(&self) -> bool {
        self.is_sparse || self.kind() == Kind::Submodule
    }
}

impl Repository {
    pub fn index(&self) -> Result<Index, Error> {
        self.list("ls-files", &["-z", "-t", "--stage"], |fields| match fields {
            [tag, mode, id, _] => Some(Entry { is_sparse: *tag == "S", ..Entry::new(mode, id) }),
            _ => None,
        })
    }

    pub(super) fn tree(&self, id: &str) -> Result<Index, Error> {
        // With nearly every folder remembered, a walk is quicker than a process.
        if self.objects.is_some() {
            let files = self.compare(None, id)?.into_iter();
            return Ok(files.filter_map(|file| Some((file.path, file.head?))).collect());
        }
        self.tree_below(id, &[])
    }

    /// With no `paths`, the whole tree.
    pub(super) fn tree_below(&self, id: &str, paths: &[&str]) -> Result<Index, Error> {
        self.list("ls-tree", &[&["-z", "-r", "--full-tree", id], paths].concat(), |fields| {
            match fields {
                [mode, _, id] => Some(Entry::new(mode, id)),
                _ => None,
            }
        })
    }

    fn list(
        &self,
        command: &'static str,
        args: &[&str],
        entry: fn(&[&str]) -> Option<Entry>,
    ) -> Result<Index, Error> {
        let parse = |record: &str| {
            let (fields, path) = record.split_once('\t')?;
            Some((path.to_owned(), entry(&fields.split(' ').collect::<Vec<_>>())?))
        };
        (self.git.run(command, args)?.records())
            .map(|record| parse(&record).ok_or_else(|| unexpected(command, &record)))
            .collect()
    }

    pub fn start_listing_untracked(&self) -> Result<Untracked, Error> {
        self.git.start("ls-files", &["-z", "--others", "--exclude-standard"]).map(Untracked)
    }
}

impl Untracked {
    pub fn finish(self) -> Result<Vec<String>, Error> {
        let output = self.0.finish()?;
        // Git only warns of a folder that it had to skip.
        let mut warnings = output.stderr.lines().filter_map(|line| line.strip_prefix("warning: "));
        if let Some(warning) = warnings.find(|line| line.starts_with("could not open directory")) {
            return Err(Error::UnreadableFolder(warning.into()));
        }
        // A nested repository is listed with a trailing slash.
        Ok(output.records().map(|path| path.trim_end_matches('/').to_owned()).collect())
    }
}

pub(super) fn unexpected(command: &str, record: &str) -> Error {
    failure(command, format!("unexpected output {record:?}"))
}
