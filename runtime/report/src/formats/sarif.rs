//! SARIF 2.1.0, as GitHub's code scanning reads it.
//!
//! Readers take every result for an alert, so all but findings are notifications.

use std::collections::BTreeMap;
use std::io::{self, Write};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
use serde_json::{Value, json};

use super::notice::{Notice, Subject, notices, shortened};
use crate::json::Each;
use crate::{Finding, Region, Report, Side, markdown, summary};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
/// GitHub refuses a run with more.
const MAX_RESULTS: usize = 25_000;
const SHOWN_RESULTS: usize = 5_000;
const MAX_DESCRIPTION: usize = 1024;
const ESCAPED_IN_URI: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

#[derive(Serialize)]
struct Log<R> {
    #[serde(rename = "$schema")]
    schema: &'static str,
    runs: [Run<R>; 1],
    version: &'static str,
}

#[derive(Serialize)]
struct Run<R> {
    #[serde(flatten)]
    about: Value,
    results: R,
}

pub fn sarif(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let (mut rules, mut results, mut notifications) = (BTreeMap::new(), Vec::new(), Vec::new());
    for notice in notices(report) {
        match notice.subject {
            Subject::Finding(_) if results.len() == MAX_RESULTS => {}
            Subject::Finding(finding) => {
                rules.entry(&finding.rule).or_insert_with(|| rule(finding));
                results.push((notice, finding));
            }
            _ => notifications.push(notification(&notice)),
        }
    }
    let remarks =
        summary::caveat(report).into_iter().chain(summary::rollout(report.mode)).map(Into::into);
    let remarks = remarks
        .chain(sarif_overflow(report))
        .chain(summary::provenance(&report.rules).map(|it| markdown::text(&it)));
    notifications.extend(remarks.map(|text| json!({ "level": "note", "message": message(&text) })));
    let about = json!({
        "tool": { "driver": {
            "name": "noticer",
            "version": env!("CARGO_PKG_VERSION"),
            "rules": rules.into_values().collect::<Vec<_>>(),
        } },
        "columnKind": "unicodeCodePoints",
        "invocations": [{
            "executionSuccessful": report.complete,
            "toolExecutionNotifications": notifications,
        }],
    });
    let results = Each(results.iter().map(|(notice, finding)| result(notice, finding)));
    crate::json(&Log { schema: SCHEMA, runs: [Run { about, results }], version: "2.1.0" }, out)
}

/// Says so if GitHub will not show every finding.
pub fn sarif_overflow(report: &Report) -> Option<String> {
    let all = report.findings.len();
    (all > SHOWN_RESULTS).then(|| {
        let kept = all.min(MAX_RESULTS);
        format!(
            "Of {all} findings the SARIF has {kept}, gravest first, and GitHub shows {SHOWN_RESULTS}. The JSON report has all."
        )
    })
}

fn rule(finding: &Finding) -> Value {
    let about = if finding.description.is_empty() { &finding.rule } else { &finding.description };
    let text = |text: &str| message(&markdown::text(text));
    let cut = |it: &str| {
        // Escapes add to the length, and a cut after them could open a code span.
        let limits = [MAX_DESCRIPTION, MAX_DESCRIPTION / 2, MAX_DESCRIPTION / 8];
        let mut tries = limits.into_iter().map(|limit| text(&shortened(it, limit)));
        let fits = |it: &Value| it["text"].as_str().is_some_and(|it| it.len() <= MAX_DESCRIPTION);
        tries.find(fits).unwrap_or_else(|| text(&finding.rule))
    };
    json!({
        "id": finding.rule,
        "shortDescription": cut(about.split("\n\n").next().unwrap_or(about)),
        "fullDescription": cut(about),
        "help": text(about),
        "defaultConfiguration": { "level": finding.severity },
    })
}

fn result(notice: &Notice, finding: &Finding) -> Value {
    let mut result = json!({
        "ruleId": finding.rule,
        "level": finding.severity,
        "message": message(&notice.markdown()),
        "locations": [location(notice)],
        "partialFingerprints": { "primaryLocationLineHash": notice.fingerprint },
        "properties": { "tier": finding.tier, "side": finding.side },
    });
    if finding.side == Side::Head && !finding.related.is_empty() {
        let related = finding.related.iter().enumerate().map(|(id, other)| {
            let place = physical(&other.path, region(other.region));
            json!({ "id": id, "message": message(&other.role), "physicalLocation": place })
        });
        result["relatedLocations"] = related.collect();
    }
    if let Some(fix) = notice.fix() {
        result["fixes"] = json!([{ "artifactChanges": [{
            "artifactLocation": artifact(notice.path),
            "replacements": [{
                "deletedRegion": region(finding.region),
                "insertedContent": { "text": fix },
            }],
        }] }]);
    }
    result
}

fn notification(notice: &Notice) -> Value {
    json!({
        "descriptor": { "id": notice.code },
        "level": if matches!(notice.subject, Subject::Gap) { "error" } else { "note" },
        "message": message(&notice.markdown()),
        "locations": [location(notice)],
    })
}

/// Braces would be placeholders, and `](` makes a link even within backticks.
fn message(text: &str) -> Value {
    json!({ "text": text.replace('{', "{{").replace('}', "}}").replace("](", "] (") })
}

/// GitHub needs a region, even for a whole file.
fn location(notice: &Notice) -> Value {
    let line = || json!({ "startLine": notice.line.unwrap_or(1) });
    json!({ "physicalLocation": physical(notice.path, notice.region.map_or_else(line, region)) })
}

fn physical(path: &str, region: Value) -> Value {
    json!({ "artifactLocation": artifact(path), "region": region })
}

fn artifact(path: &str) -> Value {
    json!({ "uri": utf8_percent_encode(path, ESCAPED_IN_URI).to_string() })
}

fn region(Region { line, column, end_line, end_column }: Region) -> Value {
    json!({ "startLine": line, "startColumn": column, "endLine": end_line, "endColumn": end_column })
}
