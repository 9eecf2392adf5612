//! The last lines of the text report, which are all that many readers see.

use crate::{Mode, NewAllow, Provenance, Report, RulesEdit, Source, Spending, Status, Usage};

const STATUSES: [Status; 5] =
    [Status::Scanned, Status::Gated, Status::NoRule, Status::Excluded, Status::Gap];

pub(crate) const LENSES_OFF: &str = "Lenses are off: they need a model.";

pub fn counts(report: &Report) -> String {
    let findings = counted(report.findings.len(), "finding");
    let leads = counted(report.leads.len(), "undecided lead");
    let gaps = counted(report.gaps.len(), "gap");
    match report.dismissed.len() {
        0 => format!("{findings}, {leads}, {gaps}"),
        dismissed => format!("{findings}, {leads}, {gaps}; {dismissed} dismissed by a model"),
    }
}

/// How many files came to each status, unless there were none.
pub fn coverage(report: &Report) -> Option<String> {
    let by_status: Vec<String> = STATUSES
        .into_iter()
        .filter_map(|status| {
            let files = report.ledger.iter().filter(|entry| entry.status == status).count();
            (files > 0).then(|| format!("{files} {}", status_name(status)))
        })
        .collect();
    let files = counted(report.ledger.len(), "file");
    let unknown =
        unknown_sites(report.ledger.iter().map(|entry| entry.unknown_sites as usize).sum());
    (!by_status.is_empty()).then(|| format!("{files}: {}{unknown}", by_status.join(", ")))
}

/// What the model stage cost, if it had any work.
pub fn usage_line(usage: &Usage) -> Option<String> {
    let title = if usage.estimated { "Estimate, with no model called" } else { "Models" };
    let cached = match usage.cached_votes {
        0 => String::new(),
        votes => format!("; {} from the cache", counted(votes as usize, "vote")),
    };
    (*usage != Usage::default()).then(|| format!("{title}: {}{cached}", spending(&usage.total)))
}

pub(crate) fn spending(spent: &Spending) -> String {
    let Spending { input_tokens, cached_tokens, output_tokens, .. } = spent;
    let calls = counted(spent.model_calls as usize, "call");
    let cost = spent.cost.map(|cost| format!(", ${cost:.4}")).unwrap_or_default();
    let seconds = spent.milliseconds as f64 / 1000.0;
    format!(
        "{calls}, {input_tokens} fresh and {cached_tokens} cached tokens in, {output_tokens} out{cost}, {seconds:.1} s"
    )
}

/// Says so when a lack of findings would be mistaken for a pass.
pub fn caveat(report: &Report) -> Option<&'static str> {
    let checked =
        report.ledger.iter().any(|entry| matches!(entry.status, Status::Scanned | Status::Gated));
    if !report.complete || !report.gaps.is_empty() {
        Some("The review is incomplete: part of this change was not checked.")
    } else if checked || !report.findings.is_empty() || !report.leads.is_empty() {
        None
    } else if report.ledger.is_empty() {
        Some("The change is empty, so nothing was checked.")
    } else {
        Some("No rule applies to these files, so nothing was checked.")
    }
}

/// Says where the rules came from, unless it is the working tree and the change leaves them alone.
pub fn provenance(rules: &Provenance) -> Option<String> {
    let place = match rules.from {
        Source::Tree if rules.edits.is_empty() => return None,
        Source::Tree => "the working tree",
        Source::Base => "the base",
        Source::Head => "the head",
        Source::Revision => "the revision",
    };
    let commit = rules.commit.as_ref().map(|id| format!(" {id:.10}")).unwrap_or_default();
    Some(match rules.given.as_slice() {
        [] => format!("Rules and settings come from {place}{commit}."),
        given => {
            format!("Rules come from {}, and settings from {place}{commit}.", given.join(", "))
        }
    })
}

/// Says so when findings would be expected to block.
pub(crate) fn rollout(mode: Mode) -> Option<&'static str> {
    match mode {
        Mode::Silent => {
            Some("This run is not gating (silent mode): findings do not block, and are not posted.")
        }
        Mode::Comment => Some("This run is not gating (comment mode): findings do not block."),
        Mode::Gate => None,
    }
}

pub(crate) fn rules_edit(RulesEdit { path, change }: &RulesEdit) -> String {
    format!("{path}: {change}")
}

pub(crate) fn new_allow(NewAllow { path, line, rule, reason }: &NewAllow) -> String {
    format!("{path}:{line}: allow {rule} -- {reason}")
}

pub(crate) fn status_name(status: Status) -> &'static str {
    match status {
        Status::Scanned => "scanned",
        Status::Gated => "gated out",
        Status::NoRule => "with no rule",
        Status::Excluded => "excluded",
        Status::Gap => "with a gap",
    }
}

/// A clause to append to a line.
pub(crate) fn unknown_sites(sites: usize) -> String {
    match sites {
        0 => String::new(),
        _ => format!("; {} skipped for an unknown fact", counted(sites, "site")),
    }
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
