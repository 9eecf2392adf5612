//! The findings of a buffer that holds code.

use std::collections::BTreeMap;
use std::ops::Range;

use noticer_change::Workspace;
use noticer_compiler::plan::{Needs, Plans, Rule};
use noticer_grammar::{Mode, Severity, Tier};
use noticer_report::{Finding, Region};
use noticer_scan::{Memory, Options, scan};
use serde_json::{Value, json};

use crate::text::{Level, Text};

pub struct Reviewer {
    plans: Plans,
    memory: Memory,
}

pub struct Fix {
    bytes: Range<usize>,
    code: String,
    rule: String,
    diagnostic: Value,
}

impl Reviewer {
    /// A buffer is no change, so rules about a change would say things that are not so.
    pub fn new(mut plans: Plans) -> Reviewer {
        let beyond = Needs::CHANGE | Needs::HUNKS | Needs::BEFORE | Needs::LINTS;
        plans.narrow(|rule: &Rule| {
            rule.mode == Mode::Introduced
                && !rule.is_lens
                && rule.plans.values().all(|plan| !plan.needs.intersects(beyond))
        });
        Reviewer { memory: Memory::new(&plans), plans }
    }

    /// `unsaved` has the text of every open file, by its path from the root.
    pub fn review(
        &self,
        workspace: &Workspace,
        (path, text): (&str, &Text),
        unsaved: BTreeMap<String, String>,
    ) -> (Vec<Value>, Vec<Fix>) {
        let options = Options { memory: Some(&self.memory), ..Options::default() };
        let report = scan(&self.plans, &workspace.unsaved(path, unsaved), &options);
        let (mut diagnostics, mut fixes) = (Vec::new(), Vec::new());
        for finding in report.findings.into_iter().chain(report.leads) {
            let (bytes, (level, message)) = (text.bytes(finding.region), describe(&finding));
            let diagnostic = text.diagnostic(bytes.clone(), level, &finding.rule, &message);
            // Nobody has confirmed a lead, so its fix is not offered.
            if let Some(code) = finding.fix.filter(|_| finding.tier == Tier::Mechanical) {
                fixes.push(Fix { bytes, code, rule: finding.rule, diagnostic: diagnostic.clone() });
            }
            diagnostics.push(diagnostic);
        }
        diagnostics.extend(report.gaps.iter().map(|gap| {
            let line = gap.line.unwrap_or(1);
            let bytes =
                text.bytes(Region { line, column: 1, end_line: line, end_column: u32::MAX });
            let message = format!("Not fully checked: {}", gap.reason);
            text.diagnostic(bytes, Level::Information, "gap", &message)
        }));
        (diagnostics, fixes)
    }
}

fn describe(finding: &Finding) -> (Level, String) {
    let level = match finding.severity {
        Severity::Error => Level::Error,
        Severity::Warning => Level::Warning,
        Severity::Note => Level::Information,
    };
    match &finding.ask {
        Some(ask) => (Level::Hint, format!("Lead, not judged: {}\n{ask}", finding.message)),
        None => (level, finding.message.clone()),
    }
}

impl Fix {
    /// The code action, if the selection touches the finding.
    pub fn action(&self, uri: &str, text: &Text, selection: &Range<usize>) -> Option<Value> {
        (self.bytes.start <= selection.end && selection.start <= self.bytes.end).then(|| {
            json!({
                "title": format!("Fix {}", self.rule),
                "kind": "quickfix",
                "diagnostics": [self.diagnostic],
                "edit": { "changes": { uri: [text.edit(self.bytes.clone(), &self.code)] } },
            })
        })
    }
}
