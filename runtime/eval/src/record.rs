//! What `run --record` keeps of one run.

use noticer_judge::Precedents;
use noticer_report::{Finding, Report};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

pub const RECORD_VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Record {
    pub record_version: u32,
    /// The commit, or a digest of the changed files if they are not committed.
    pub head: String,
    /// The screen and then each other member of the deep seat, joined by `+`; or `none`.
    pub model: String,
    /// The files and folders that the run was narrowed to.
    pub paths: Vec<String>,
    /// The rules that ran.
    pub rules: Vec<String>,
    /// In milliseconds since 1970.
    pub started: u64,
    pub milliseconds: u64,
    pub precedents: Precedents,
    /// Every lead, shadow ones too, with its dossier and before any verdict.
    pub leads: Vec<Finding>,
    pub report: Report,
}

impl Record {
    /// Only a run of the same change by the same models has the same name.
    pub fn file_name(&self) -> String {
        let key = serde_json::json!([self.head, self.report.base, self.paths, self.model]);
        format!("{:.12}-{:016x}.json", self.head, xxh3_64(key.to_string().as_bytes()))
    }
}

/// What makes a lead or finding the same one in another run.
pub(crate) fn identity(finding: &Finding) -> (&str, &str) {
    (&finding.path, &finding.fingerprint)
}
