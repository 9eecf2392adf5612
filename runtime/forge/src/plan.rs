//! Compares a report with what is already posted. No I/O.

use std::collections::HashSet;

use noticer_report::{Finding, Report, Side, Status};
use serde_json::{Value, json};

use crate::bodies;
use crate::diff::{Anchor, Diff, File};
use crate::mark::{Mark, hash};

/// What a report says of the findings of earlier ones.
pub struct Recheck<'a> {
    report: &'a Report,
    found: HashSet<u64>,
    /// Matches that are still there, though not as findings.
    unsettled: HashSet<u64>,
    unchecked_paths: HashSet<u64>,
    only: HashSet<u64>,
}

impl<'a> Recheck<'a> {
    pub fn new(report: &'a Report, files: &[File]) -> Self {
        let key = |finding: &Finding| Mark::of(finding).finding;
        let mut unchecked_paths: HashSet<_> = files.iter().map(|it| hash(&it.filename)).collect();
        for entry in &report.ledger {
            match entry.status {
                Status::Scanned | Status::Gated => unchecked_paths.remove(&hash(&entry.path)),
                _ => unchecked_paths.insert(hash(&entry.path)),
            };
        }
        Recheck {
            report,
            found: report.findings.iter().map(key).collect(),
            unsettled: report.leads.iter().chain(&report.shadow).map(key).collect(),
            unchecked_paths,
            only: report.only.iter().map(|rule| hash(rule)).collect(),
        }
    }

    pub fn is_found(&self, mark: Mark) -> bool {
        self.found.contains(&mark.finding)
    }

    /// A finding becomes fixed only when a complete run looked for it and did not find it.
    pub fn is_fixed(&self, mark: Mark) -> bool {
        let is_doubtful = !self.report.complete
            || !self.report.gaps.is_empty()
            || (mark.is_judged && self.report.lenses_off)
            || self.unsettled.contains(&mark.finding)
            || self.unchecked_paths.contains(&mark.path)
            || (!self.only.is_empty() && !self.only.contains(&mark.rule));
        !self.is_found(mark) && (mark.is_fixed || !is_doubtful)
    }
}

/// Where the findings go that have no comment yet, the most severe first.
#[derive(Default)]
pub struct Plan<'a> {
    pub comments: Vec<Value>,
    pub listed: Vec<&'a Finding>,
}

impl<'a> Plan<'a> {
    /// One that the summary has `listed` stays there, so that nobody is told of it twice.
    pub fn new(
        report: &'a Report,
        diff: &Diff,
        commented: &HashSet<u64>,
        listed: &HashSet<u64>,
        room: usize,
    ) -> Self {
        let mut findings: Vec<_> = report.findings.iter().collect();
        findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
        let mut plan = Plan::default();
        for finding in findings {
            let key = Mark::of(finding).finding;
            if commented.contains(&key) {
                continue;
            }
            let is_due = plan.comments.len() < room && !listed.contains(&key);
            match is_due.then(|| diff.anchor(finding)).flatten() {
                Some(anchor) => plan.comments.push(comment(finding, &anchor)),
                None => plan.listed.push(finding),
            }
        }
        plan
    }
}

fn comment(finding: &Finding, anchor: &Anchor) -> Value {
    let side = if finding.side == Side::Head { "RIGHT" } else { "LEFT" };
    let body = bodies::comment(finding, anchor.suggestion.as_deref());
    let mut comment = json!({"path": anchor.path, "line": anchor.line, "side": side, "body": body});
    if anchor.start_line < anchor.line {
        comment["start_line"] = anchor.start_line.into();
        comment["start_side"] = side.into();
    }
    comment
}
