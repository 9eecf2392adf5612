//! Lists past commits, and reads each as a change.

use std::sync::{Arc, Mutex};

use super::diff::between;
use super::{Repository, Stored};
use crate::{Change, Error, Memo};

/// Neighbouring commits share nearly all of their objects.
const REMEMBERED_BYTES: usize = 16 << 20;

/// The last commits that are no merges.
pub struct Log {
    /// Their ids, oldest first.
    pub commits: Vec<String>,
    /// Why the list stops short, if git could not go on.
    pub failure: Option<String>,
}

/// Reads commits through a git process of its own, so that several can work at once.
pub struct CommitReader(Arc<Repository>);

impl Repository {
    pub fn log(&self, count: usize) -> Result<Log, Error> {
        let head = self.commit("head", "HEAD")?;
        let most = format!("--max-count={}", count.min(i32::MAX as usize));
        let listing = self.git.start("rev-list", &["--no-merges", &most, &head.id, "--"])?;
        let output = listing.finish_accepting(&[0, 128])?;
        let commits: Vec<_> = output.line().lines().rev().map(str::to_owned).collect();
        let failure = output.stderr.lines().find_map(|line| line.strip_prefix("fatal: "));
        Ok(Log { commits, failure: failure.map(str::to_owned) })
    }

    pub fn commit_reader(&self) -> CommitReader {
        let (git, objects) = (self.git.clone(), Some(Memo::new(REMEMBERED_BYTES)));
        CommitReader(Arc::new(Repository { git, batch: Mutex::new(None), objects }))
    }
}

impl CommitReader {
    /// What a commit changed against its first parent. In a root commit every file is new.
    pub fn change(&self, id: &str) -> Result<Change, Error> {
        let repository = &self.0;
        // The object names its parent even where a shallow clone has git hide it.
        let base = match repository.commit("commit", id)?.parents.into_iter().next() {
            Some(parent) => parent,
            None => repository.empty_tree()?,
        };
        let differences = repository.compare(Some(&base), id).map_err(|error| {
            let is_cut_off = matches!(repository.commit("base", &base), Err(Error::Shallow { .. }));
            if is_cut_off { Error::ShallowHistory } else { error }
        })?;
        let [base, head] = [base, id.to_owned()].map(|id| Stored::tree(repository, id));
        Ok(between(differences, base, head))
    }
}
