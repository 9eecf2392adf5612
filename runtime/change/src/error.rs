//! Why a change could not be read or a fix could not be written.

use std::path::PathBuf;

/// Also fetches the branches that a single-branch clone left out.
const FETCH_HISTORY: &str = "git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'";

/// Causes are held as text so that a failed listing can be handed to every thread that asks.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error(
        "{} is not in a git repository, or git is not installed; use `--all` or `--diff FILE`, which need no git",
        .0.display()
    )]
    NoRepository(PathBuf),
    #[error("`git {command}` failed: {cause}")]
    Git { command: String, cause: String },
    #[error("the {side} `{name}` names no commit; check its spelling, or fetch it")]
    UnknownRevision { side: &'static str, name: String },
    #[error("cannot read the {side} `{name}`: {cause}")]
    UnreadableRevision { side: &'static str, name: String, cause: String },
    #[error("found no default branch to use as the base; name one with `--base REV`")]
    NoDefaultBranch,
    #[error("this shallow clone lacks {lacks}; run `{FETCH_HISTORY}`, or pick another `--base`")]
    Shallow { lacks: String },
    #[error("this shallow clone lacks its parent; run `{FETCH_HISTORY}`, or replay fewer commits")]
    ShallowHistory,
    #[error("the base `{0}` and the head have unrelated histories; pick another `--base`")]
    UnrelatedHistories(String),
    #[error("{0} is unmerged; resolve the conflict and `git add` it, or leave out `--staged`")]
    Unmerged(String),
    #[error("cannot list every file: {0}; make it readable, or name it in .gitignore")]
    UnreadableFolder(String),

    #[error("the patch names no file; make it with `git diff --no-color` or `diff -ruN`")]
    NotAPatch,
    #[error("line {line} of the patch {problem}")]
    MalformedPatch { line: usize, problem: &'static str },
    #[error("the patch names {0}, which is outside the root; make its paths relative to the root")]
    PathOutsideRoot(String),
    #[error(
        "the working tree does not contain the patch at {path}:{line}; apply the patch or check out its result first"
    )]
    PatchNotApplied { path: String, line: usize },

    #[error("cannot fix {}: it changed after it was scanned; run again", .0.display())]
    ChangedSinceScan(PathBuf),
    #[error(
        "cannot fix {}: the fix would lose bytes that are invalid in its encoding; convert it to UTF-8",
        .0.display()
    )]
    LossyEdit(PathBuf),
    #[error(
        "cannot fix {}: the edit at {line}:{column} overlaps another or lies outside the text; make it by hand",
        file.display()
    )]
    MisplacedEdit { file: PathBuf, line: u32, column: u32 },
    #[error("cannot {action} {}: {cause}; check the path and its permissions", path.display())]
    Io { action: &'static str, path: PathBuf, cause: String },
}

impl Error {
    pub(crate) fn io(action: &'static str, path: &std::path::Path, cause: std::io::Error) -> Error {
        Error::Io { action, path: path.to_owned(), cause: cause.to_string() }
    }
}
