//! What an audit found. These types are its JSON format.

use std::collections::BTreeMap;

use noticer_report::{Finding, Usage};
use serde::Serialize;

#[derive(Debug, Default, Serialize)]
pub struct Audit {
    pub rules: Vec<Entry>,
    /// How many commits were replayed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commits: Option<usize>,
    /// What could not be done, such as a commit that cannot be read or a model that did not answer.
    pub gaps: Vec<String>,
    pub usage: Usage,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Class {
    /// The plan decides.
    Mechanical,
    /// A detector finds the sites, and a model decides.
    Candidate,
    /// A model must read the change.
    Judgment,
    #[default]
    Unknown,
    NotARule,
}

/// A compiled rule, or an item of prose.
#[derive(Debug, Default, Serialize)]
pub struct Entry {
    pub id: String,
    pub class: Class,
    pub path: String,
    pub line: u32,
    /// Why it has its class.
    pub reason: String,
    /// The prose, or a compiled rule's description.
    pub text: String,
    /// The rule that already says this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub covered_by: Option<String>,
    /// The rule as it is written or drafted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
    #[serde(flatten)]
    pub plan: Option<Outline>,
    /// How often a draft matches in today's tree.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub matches: Option<usize>,
    /// The first few matches, in the tree or in history.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub samples: Vec<Finding>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub history: Option<History>,
    /// What deserves a look, such as that it never fires.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

/// What a rule's plans come to.
#[derive(Debug, Default, Serialize)]
pub struct Outline {
    pub facts: Vec<String>,
    pub languages: Vec<String>,
    /// Why it does not cover each other language.
    pub left_out: BTreeMap<String, String>,
    /// By language.
    pub gates: BTreeMap<String, String>,
    /// How many it has of each sort, such as `flags`.
    pub examples: BTreeMap<String, usize>,
}

#[derive(Debug, Default, Serialize)]
pub struct History {
    pub matches: usize,
    /// The commits in which it fired.
    pub commits: usize,
    pub allows: usize,
    /// The matches that a later commit fixed. None for a rule about a change, such as a removal.
    pub fixed: Option<usize>,
    /// What its leads would cost to judge.
    pub tokens: u64,
}
