//! What a run may do to a change, and where its rules came from.

use serde::{Deserialize, Serialize};

/// How far a team has rolled the review out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// Findings are in the report, but are not put on the pull request and do not block.
    Silent,
    /// Findings are put on the pull request, and do not block.
    Comment,
    #[default]
    Gate,
}

impl std::str::FromStr for Mode {
    type Err = serde::de::value::Error;

    fn from_str(name: &str) -> Result<Mode, Self::Err> {
        Mode::deserialize(serde::de::value::StrDeserializer::new(name))
    }
}

/// What the change was held to, and what it does to that.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Provenance {
    /// Where `noticer.toml` was read, and `.noticer/` too unless files were `given`.
    pub from: Source,
    /// The commit that `from` stands for, unless that is the working tree or the index.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    /// The paths that `--rules` or `--plan` named.
    pub given: Vec<String>,
    /// The files of rules and settings that the change adds, edits or removes.
    pub edits: Vec<RulesEdit>,
    pub new_allows: Vec<NewAllow>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    /// The working tree.
    #[default]
    Tree,
    Base,
    Head,
    /// A revision that `--rules-from` named.
    Revision,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct RulesEdit {
    pub path: String,
    /// `added`, `edited` or `removed`.
    pub change: String,
}

/// An allow comment that the change adds, and that excuses a match.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct NewAllow {
    pub path: String,
    pub line: u32,
    pub rule: String,
    /// As the comment gives it.
    pub reason: String,
}
