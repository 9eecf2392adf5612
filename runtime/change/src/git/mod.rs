//! Reads a repository through git's plumbing, which ignores the settings that shape `git diff`.
//!
//! Each process costs over a millisecond, so as few start as can do the job.

mod diff;
mod listing;
mod log;
mod objects;
mod process;
mod revision;
mod stored;
mod trees;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

pub(crate) use diff::{diff_commits, diff_staged, diff_working_tree};
pub(crate) use listing::{Entry, Index};
pub use log::{CommitReader, Log};
use process::Git;
pub use revision::Commit;
pub(crate) use stored::Stored;

use crate::{Error, Memo};

pub(crate) struct Repository {
    git: Git,
    batch: Mutex<Option<objects::Batch>>,
    /// Trees and source files by id, for one that reads many commits.
    objects: Option<Memo<String, Arc<[u8]>>>,
}

impl Repository {
    /// `None` outside a repository, or when git is not installed.
    pub fn discover(folder: &Path) -> Result<Option<Repository>, Error> {
        let git = Git::discover(folder)?;
        Ok(git.map(|git| Repository { git, batch: Mutex::new(None), objects: None }))
    }

    /// The folder of hooks, which `core.hooksPath` may move and worktrees share.
    pub fn hooks(&self) -> Result<PathBuf, Error> {
        let folder = self.git.run("rev-parse", &["--git-path", "hooks"])?.line();
        Ok(self.root().join(crate::path::to_native(&folder)))
    }

    pub fn root(&self) -> &Path {
        &self.git.root
    }
}
