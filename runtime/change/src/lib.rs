//! Names a change and reads both of its sides, from git, a patch or a plain folder.
//!
//! Start at [`Workspace::discover`]. This crate knows no rules and no parser.

mod change;
mod content;
mod disk;
mod edit;
mod error;
mod git;
mod memo;
mod overlay;
mod patch;
mod path;
mod rename;
mod working_tree;
mod workspace;

pub use change::{Change, ChangedFile, Snapshot};
pub use content::{Content, MAX_SOURCE_BYTES, decode};
pub use edit::{Edit, apply_edits};
pub use error::Error;
pub use git::{Commit, CommitReader, Log};
pub use memo::Memo;
pub use workspace::{Selection, Workspace};
