//! Resolves names to commits, and finds the commit that a change is measured from.

use std::io::BufRead;

use super::Repository;
use crate::Error;

/// Tried in this order when no remote names its default branch.
const USUAL_DEFAULTS: [&str; 6] = [
    "refs/remotes/origin/main",
    "refs/remotes/origin/master",
    "refs/heads/main",
    "refs/heads/master",
    "refs/heads/trunk",
    "refs/heads/develop",
];

pub struct Commit {
    pub id: String,
    pub parents: Vec<String>,
}

impl Repository {
    /// `side` is what an error calls the revision.
    pub fn commit(&self, side: &'static str, name: &str) -> Result<Commit, Error> {
        match self.find_commit(name) {
            Ok(Some(commit)) => Ok(commit),
            Ok(None) if self.is_shallow()? => {
                Err(Error::Shallow { lacks: format!("the {side} `{name}`") })
            }
            Ok(None) => Err(Error::UnknownRevision { side, name: name.into() }),
            Err(error) => {
                Err(Error::UnreadableRevision { side, name: name.into(), cause: error.to_string() })
            }
        }
    }

    /// `None` before the first commit.
    pub(super) fn head(&self) -> Result<Option<Commit>, Error> {
        let head = self.find_commit("HEAD")?;
        if head.is_none() {
            // A damaged HEAD looks the same so far, but fails here.
            self.git.run("rev-list", &["--max-count=1", "--all"])?;
        }
        Ok(head)
    }

    /// The id of the merge base of `base` (or the default branch) and `head`.
    pub fn base(&self, base: Option<&str>, head: Option<&Commit>) -> Result<String, Error> {
        let name = match (base, head) {
            (Some(name), _) => name.to_owned(),
            (None, Some(_)) => self.default_branch()?,
            (None, None) => return self.empty_tree(),
        };
        let base = self.commit("base", &name)?;
        let Some(head) = head else { return Err(Error::UnrelatedHistories(name)) };
        // Uncommitted work and a single commit, the commonest changes, need no process.
        if base.id == head.id || head.parents.contains(&base.id) {
            return Ok(base.id);
        }
        let search = self.git.start("merge-base", &[&base.id, &head.id])?;
        let merge_base = search.finish_accepting(&[0, 1])?.line();
        if !merge_base.is_empty() {
            Ok(merge_base)
        } else if self.is_shallow()? {
            Err(Error::Shallow { lacks: format!("the merge base of `{name}` and the head") })
        } else {
            Err(Error::UnrelatedHistories(name))
        }
    }

    /// Its id depends on the repository's hash function.
    pub(super) fn empty_tree(&self) -> Result<String, Error> {
        Ok(self.git.run("hash-object", &["-t", "tree", "--stdin"])?.line())
    }

    fn find_commit(&self, name: &str) -> Result<Option<Commit>, Error> {
        // In two steps, because `:/text` would read a suffix as more text.
        let Some(id) = self.with_object(name, |object| object.id.to_owned())? else {
            return Ok(None);
        };
        self.with_object(&format!("{id}^{{commit}}"), |commit| {
            let after_tree = commit.body.lines().skip(1);
            let parents =
                after_tree.map_while(|line| Some(line.ok()?.strip_prefix("parent ")?.to_owned()));
            Commit { id: commit.id.to_owned(), parents: parents.collect() }
        })
    }

    pub fn default_branch(&self) -> Result<String, Error> {
        const ORIGIN_HEAD: &str = "refs/remotes/origin/HEAD";
        if self.find_commit(ORIGIN_HEAD)?.is_some() {
            return Ok(ORIGIN_HEAD.into());
        }
        let args = ["--format=%(refname)", "refs/heads", "refs/remotes"];
        let listing = self.git.run("for-each-ref", &args)?.line();
        let refs: Vec<_> = listing.lines().collect();
        let remote_default = refs.iter().copied().find(|name| branch_of(name) == Some("HEAD"));
        let usual = || USUAL_DEFAULTS.into_iter().find(|name| refs.contains(name));
        if let Some(name) = remote_default.or_else(usual) {
            return Ok(name.into());
        }
        // The only branch of a shallow clone is the one under review, and would always pass.
        if self.is_shallow()? {
            return Err(Error::Shallow { lacks: "the default branch to use as the base".into() });
        }
        // A remote's copy sorts last and wins, as origin/main does over main.
        let only = refs.last().filter(|last| refs.iter().all(|r| branch_of(r) == branch_of(last)));
        only.map(|name| name.to_string()).ok_or(Error::NoDefaultBranch)
    }

    fn is_shallow(&self) -> Result<bool, Error> {
        Ok(self.git.run("rev-parse", &["--is-shallow-repository"])?.line() == "true")
    }
}

fn branch_of(reference: &str) -> Option<&str> {
    match reference.strip_prefix("refs/remotes/") {
        Some(remote_and_branch) => Some(remote_and_branch.split_once('/')?.1),
        None => reference.strip_prefix("refs/heads/"),
    }
}
