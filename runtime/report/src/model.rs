//! What a run found. These types are the JSON format.

use noticer_grammar::{Severity, Tier};
use serde::{Deserialize, Serialize};

use crate::{Dossier, Mode, Provenance, Usage, Verdict};

pub const VERSION: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub version: u32,
    /// Whether `gaps` is empty.
    pub complete: bool,
    /// The commit that was reviewed, if the head is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub head: Option<String>,
    /// The commit that it was compared with, if the base is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base: Option<String>,
    #[serde(default)]
    pub mode: Mode,
    #[serde(default)]
    pub rules: Provenance,
    pub findings: Vec<Finding>,
    /// Judgment-tier matches that no model decided.
    pub leads: Vec<Finding>,
    pub dismissed: Vec<Finding>,
    /// Matches of `shadow` rules: recorded, but neither shown nor blocking.
    pub shadow: Vec<Finding>,
    pub gaps: Vec<Gap>,
    pub unused_allows: Vec<UnusedAllow>,
    /// One entry for each changed file.
    pub ledger: Vec<LedgerEntry>,
    pub usage: Usage,
    /// The built-in lenses did not run, since no model was there to read them.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub lenses_off: bool,
    /// The rules that `--only` narrowed the run to.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub only: Vec<String>,
}

impl Report {
    /// Whether the run gates, and a finding is at least as severe as `fail_on`. Leads and shadow matches never block.
    pub fn blocks(&self, fail_on: Severity) -> bool {
        self.mode == Mode::Gate && self.findings.iter().any(|finding| finding.severity >= fail_on)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub rule: String,
    pub tier: Tier,
    pub severity: Severity,
    pub path: String,
    pub side: Side,
    #[serde(flatten)]
    pub region: Region,
    pub message: String,
    pub fingerprint: String,
    /// Why the rule exists.
    pub description: String,
    /// The question that decides a judgment-tier match.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ask: Option<String>,
    /// The code that should replace the region.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
    pub excerpt: Excerpt,
    /// The definitions and twins that the match rests on.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub related: Vec<Related>,
    /// Only a lead has one, and only on its way to a model.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dossier: Option<Dossier>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Verdict>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    Head,
    Base,
}

impl Side {
    pub fn other(self) -> Side {
        if self == Side::Head { Side::Base } else { Side::Head }
    }
}

/// Lines and columns count from 1, columns in code points with the end exclusive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Region {
    pub line: u32,
    pub column: u32,
    pub end_line: u32,
    pub end_column: u32,
}

/// Another place, on the same side as its finding.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Related {
    /// `definition` or `twin`.
    pub role: String,
    pub path: String,
    #[serde(flatten)]
    pub region: Region,
}

/// The source at a finding: its first few lines, which may stop short of the region's end.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Excerpt {
    /// The column at which `text` starts on the finding's first line: 1 unless the line is very long.
    pub column: u32,
    pub text: String,
    /// The region's two columns in UTF-8 bytes, which a cut or masked `text` could not tell.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub byte_columns: Option<[u32; 2]>,
}

/// Something that should have been checked and was not.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Gap {
    pub path: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    pub reason: String,
}

/// An allow comment that excuses nothing.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct UnusedAllow {
    pub path: String,
    pub line: u32,
    pub rule: String,
    pub reason: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LedgerEntry {
    pub path: String,
    pub status: Status,
    /// Why, for a file that is excluded or a gap.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// Sites where a mechanical rule stayed silent because a fact was unknown.
    pub unknown_sites: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Scanned,
    /// Some rule applies to the file, but it lacks text without which none can match.
    Gated,
    /// No rule's languages and globs take the file.
    NoRule,
    Excluded,
    Gap,
}
