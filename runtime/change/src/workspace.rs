//! Finds the project's root, and turns each way of naming a change into a [`Change`].

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::git::{self, Repository, Stored};
use crate::overlay::{Body, Overlay};
use crate::working_tree::WorkingTree;
use crate::{Change, ChangedFile, Commit, CommitReader, Error, Log, Snapshot, patch};

pub struct Workspace {
    pub root: PathBuf,
    repository: Option<Arc<Repository>>,
}

/// A `base` stands for its merge base with the head, and defaults to the default branch.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Selection {
    /// Untracked files that are not ignored are part of it.
    WorkingTree {
        base: Option<String>,
    },
    Commits {
        base: Option<String>,
        head: String,
    },
    /// Without a `base`, against `HEAD`, or against nothing before the first commit.
    Staged {
        base: Option<String>,
    },
    /// A patch that the working tree already contains.
    Patch(Vec<u8>),
    /// Every file as new. Without a `head` it needs no git.
    All {
        head: Option<String>,
    },
}

impl Workspace {
    /// The root is git's top level. Without git it is the nearest folder that has `noticer.toml`
    /// or `.noticer/`, or else `folder`.
    pub fn discover(folder: &Path) -> Result<Workspace, Error> {
        let folder = folder.canonicalize().map_err(|error| Error::io("open", folder, error))?;
        if let Some(repository) = Repository::discover(&folder)? {
            let root = repository.root().to_owned();
            return Ok(Workspace { root, repository: Some(Arc::new(repository)) });
        }
        let is_root =
            |at: &&Path| at.join("noticer.toml").is_file() || at.join(".noticer").is_dir();
        let root = folder.ancestors().find(is_root).unwrap_or(&folder).to_owned();
        Ok(Workspace { root, repository: None })
    }

    pub fn change(&self, selection: Selection) -> Result<Change, Error> {
        let working_tree = WorkingTree::new(self.root.clone(), self.repository.clone());
        match selection {
            Selection::WorkingTree { base } => {
                git::diff_working_tree(self.repository()?, base.as_deref(), working_tree)
            }
            Selection::Commits { base, head } => {
                git::diff_commits(self.repository()?, base.as_deref(), &head)
            }
            Selection::Staged { base } => git::diff_staged(self.repository()?, base.as_deref()),
            Selection::Patch(bytes) => patch::change(&bytes, working_tree),
            Selection::All { head: None } => Change::all_new(working_tree),
            Selection::All { head: Some(head) } => {
                let id = self.commit("head", &head)?.id;
                let change = Change::all_new(Stored::tree(self.repository()?, id.clone()))?;
                Ok(Change { head_commit: Some(id), ..change })
            }
        }
    }

    /// One file as new, in the working tree with an editor's `texts` laid over it.
    pub fn unsaved(&self, path: &str, texts: BTreeMap<String, String>) -> Change {
        let under = Arc::new(WorkingTree::new(self.root.clone(), self.repository.clone()));
        let files = texts.into_iter().map(|(path, text)| (path, Some(Body::Bytes(text.into()))));
        let head = Overlay::new(files.collect(), under);
        Change::new(vec![ChangedFile::at(path, false, true)], Overlay::default(), head)
    }

    /// The files of exactly this revision, with no merge base taken.
    pub fn snapshot(&self, revision: &str) -> Result<Box<dyn Snapshot>, Error> {
        Ok(Box::new(Stored::tree(self.repository()?, self.commit("revision", revision)?.id)))
    }

    /// As [`Workspace::snapshot`], but with only these files and folders.
    pub fn snapshot_below(
        &self,
        revision: &str,
        paths: &[&str],
    ) -> Result<Box<dyn Snapshot>, Error> {
        Ok(Box::new(Stored::below(
            self.repository()?,
            self.commit("revision", revision)?.id,
            paths,
        )))
    }

    /// `side` is what an error calls the revision.
    pub fn commit(&self, side: &'static str, revision: &str) -> Result<Commit, Error> {
        self.repository()?.commit(side, revision)
    }

    pub fn merge_base(&self, base: &str, head: &str) -> Result<String, Error> {
        self.repository()?.base(Some(base), Some(&self.commit("head", head)?))
    }

    pub fn default_branch(&self) -> Result<String, Error> {
        self.repository()?.default_branch()
    }

    pub fn has_repository(&self) -> bool {
        self.repository.is_some()
    }

    /// The last `count` commits up to `HEAD`.
    pub fn log(&self, count: usize) -> Result<Log, Error> {
        self.repository()?.log(count)
    }

    /// Where git looks for the hook of this name.
    pub fn hook(&self, name: &str) -> Result<PathBuf, Error> {
        Ok(self.repository()?.hooks()?.join(name))
    }

    pub fn commit_reader(&self) -> Result<CommitReader, Error> {
        Ok(self.repository()?.commit_reader())
    }

    fn repository(&self) -> Result<&Arc<Repository>, Error> {
        self.repository.as_ref().ok_or_else(|| Error::NoRepository(self.root.clone()))
    }
}
