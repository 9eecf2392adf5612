//! Reads a repository through git's plumbing, which ignores the settings that shape `git diff`.
//!
//! Each process costs over a millisecond, so none starts before it is needed.

mod diff;
mod listing;
mod objects;
mod process;
mod revision;
mod stored;

use std::sync::Mutex;

pub(crate) use diff::{diff_commits, diff_staged, diff_working_tree};
pub(crate) use listing::Index;
pub(crate) use process::Git;
pub(crate) use stored::Stored;

pub(crate) struct Repository {
    git: Git,
    batch: Mutex<Option<objects::Batch>>,
}

impl Repository {
    pub fn new(git: Git) -> Repository {
        Repository { git, batch: Mutex::new(None) }
    }
}
