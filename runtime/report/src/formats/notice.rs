//! Flattens a report for the formats that have only one list, of messages at places in the head.

use std::cmp::Reverse;
use std::collections::HashMap;

use noticer_grammar::Severity;
use xxhash_rust::xxh3::xxh3_128;

use crate::{Finding, Gap, Mode, Region, Report, Side, printable, summary};

#[derive(Clone, Copy)]
pub enum Subject<'a> {
    Finding(&'a Finding),
    Lead(&'a Finding),
    Gap,
    /// An edit to the rules or settings, or a new allow comment.
    Rules,
}

pub struct Notice<'a> {
    pub subject: Subject<'a>,
    /// A finding's rule. All others have a slash, which no rule's id can.
    pub code: String,
    pub severity: Severity,
    pub path: &'a str,
    pub line: Option<u32>,
    pub region: Option<Region>,
    /// Untrusted. Each is escaped apart, so that a backtick in one cannot pair with the next's.
    pub sentences: Vec<String>,
    pub fingerprint: String,
}

/// Findings, gravest first since services keep the first, then gaps, edits to rules and leads.
pub fn notices(report: &Report) -> Vec<Notice<'_>> {
    let mut all: Vec<_> = report.findings.iter().map(Notice::finding).collect();
    all.sort_by_key(|notice| Reverse(notice.severity));
    all.extend(report.gaps.iter().map(Notice::gap));
    all.extend(rule_changes(report).map(|(path, line, about)| {
        Notice {
            subject: Subject::Rules,
            code: "noticer/rules".into(),
            severity: Severity::Note,
            path,
            line,
            region: None,
            fingerprint: hash(&format!("rules {path} {about}")),
            sentences: [format!("Not a finding: {}.", about.trim_end_matches('.'))]
                .into_iter()
                .chain(summary::provenance(&report.rules))
                .collect(),
        }
    }));
    all.extend(report.leads.iter().map(Notice::lead));
    // Services merge entries with one fingerprint.
    let mut seen: HashMap<String, u32> = HashMap::new();
    for notice in &mut all {
        let twins = seen.entry(notice.fingerprint.clone()).and_modify(|it| *it += 1).or_default();
        if *twins > 0 {
            notice.fingerprint = hash(&format!("{} {twins}", notice.fingerprint));
        }
    }
    all
}

/// What the change does to its own review, each with its path and line.
pub fn rule_changes(report: &Report) -> impl Iterator<Item = (&str, Option<u32>, String)> {
    let edits = (report.rules.edits.iter())
        .map(|it| (&*it.path, None, format!("this file of rules or settings is {}", it.change)));
    let allows = report.rules.new_allows.iter().map(|it| {
        (&*it.path, Some(it.line), format!("a new comment allows `{}`: {}", it.rule, it.reason))
    });
    edits.chain(allows)
}

/// Those for a pull request. A silent run puts only its gaps there, lest it pass for complete.
pub fn posted(report: &Report) -> Vec<Notice<'_>> {
    let mut all = notices(report);
    all.retain(|notice| report.mode != Mode::Silent || matches!(notice.subject, Subject::Gap));
    all
}

impl<'a> Notice<'a> {
    fn finding(finding: &'a Finding) -> Self {
        let mut notice = Notice::site(finding);
        let verdict = finding.verdict.iter();
        notice.sentences.extend(verdict.map(|it| format!("Judged: {}", it.explanation)));
        notice
    }

    fn lead(lead: &'a Finding) -> Self {
        let mut notice = Notice::site(lead);
        notice.sentences.insert(0, "Undecided lead, not a finding:".into());
        notice.sentences.extend(lead.ask.clone());
        Notice {
            subject: Subject::Lead(lead),
            code: format!("lead/{}", lead.rule),
            severity: Severity::Note,
            fingerprint: hash(&format!("lead {}", lead.fingerprint)),
            ..notice
        }
    }

    /// A line of the base would mark unrelated code at the head, so the whole file stands for it.
    fn site(site: &'a Finding) -> Self {
        let region = (site.side == Side::Head).then_some(site.region);
        let removed = || format!("This code was removed: line {} of the base.", site.region.line);
        let mut sentences = vec![site.message.clone()];
        sentences.extend(region.is_none().then(removed));
        Notice {
            subject: Subject::Finding(site),
            code: site.rule.clone(),
            severity: site.severity,
            path: &site.path,
            line: region.map(|region| region.line),
            region,
            sentences,
            fingerprint: site.fingerprint.clone(),
        }
    }

    fn gap(Gap { path, line, reason }: &'a Gap) -> Self {
        Notice {
            subject: Subject::Gap,
            code: "noticer/gap".into(),
            severity: Severity::Warning,
            path,
            line: *line,
            region: None,
            sentences: vec![format!("Not checked: {reason}")],
            fingerprint: hash(&format!("gap {path} {reason}")),
        }
    }

    /// One line, for a reader that shows it as it is.
    pub fn plain(&self) -> String {
        printable(&crate::text::prose(&self.sentences.join(" "))).into_owned()
    }

    /// One line, for a reader that may render it.
    pub fn markdown(&self) -> String {
        self.sentences.iter().map(|it| crate::markdown::text(it)).collect::<Vec<_>>().join(" ")
    }

    /// Nobody should apply a lead's fix unread.
    pub fn fix(&self) -> Option<&'a str> {
        match self.subject {
            Subject::Finding(finding) if self.region.is_some() => finding.fix.as_deref(),
            _ => None,
        }
    }
}

/// At most `limit` characters, with a mark if some were cut.
pub fn shortened(text: &str, limit: usize) -> String {
    match text.chars().nth(limit) {
        None => text.to_owned(),
        Some(_) => text.chars().take(limit - 1).chain(['…']).collect(),
    }
}

fn hash(identity: &str) -> String {
    format!("{:032x}", xxh3_128(identity.as_bytes()))
}
