//! Settles which change a run reviews, from its flags and from CI.

use anyhow::{Context, Result, bail};
use noticer_change::{Change, Selection, Workspace};

use crate::run::read_input;
use crate::{args, ci};

/// As a base, it asks for the uncommitted work, in CI too.
const UNCOMMITTED: &str = "HEAD";

pub fn select(workspace: &Workspace, flags: &args::Change, fixes: bool) -> Result<Selection> {
    let (mut base, mut head) = (flags.base.clone(), flags.head.clone());
    if let Some(path) = &flags.diff {
        let patch = read_input(path);
        let patch = patch.with_context(|| format!("cannot read the patch {}", path.display()))?;
        return Ok(Selection::Patch(patch));
    } else if flags.all {
        return Ok(Selection::All { head });
    } else if flags.staged {
        return Ok(Selection::Staged { base });
    }
    if ci::is_running()
        && base.as_deref() != Some(UNCOMMITTED)
        && (base.is_none() || head.is_none())
    {
        let job = ci::Job::read()?;
        // Fixes go to the working tree, so that is what they must be found in.
        if head.is_none() && !fixes {
            head = job.head(workspace)?;
        }
        if base.is_none() {
            base = Some(job.base(workspace).context("found no base in CI")?);
        }
    }
    Ok(match head {
        Some(head) => Selection::Commits { base, head },
        None => Selection::WorkingTree { base },
    })
}

/// In CI, a change that is empty by accident would pass for a review.
pub fn require_substance(
    workspace: &Workspace,
    selection: &Selection,
    change: &Change,
) -> Result<()> {
    let head = match selection {
        _ if !ci::is_running() => return Ok(()),
        Selection::Staged { .. } | Selection::Patch(_) if change.files.is_empty() => bail!(
            "the index or patch holds no change, so CI would review nothing; leave out `--staged` and `--diff`"
        ),
        Selection::Commits { head, .. } => head,
        // Files that a build left lying about do not make this a review of the commit.
        Selection::WorkingTree { base } if base.as_deref() != Some(UNCOMMITTED) => "HEAD",
        _ => return Ok(()),
    };
    if change.base_commit == Some(workspace.commit("head", head)?.id) {
        bail!(
            "the base already contains the head, so CI would review nothing; name an earlier commit with `--base REV`, or use `--base HEAD` for uncommitted work or `--all` for every file"
        );
    }
    Ok(())
}
