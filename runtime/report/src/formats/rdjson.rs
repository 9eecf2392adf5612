//! Reviewdog's diagnostic format. Reviewdog posts a message as Markdown, and prints a path as it is.

use std::io::{self, Write};

use noticer_grammar::Severity;
use serde::Serialize;
use serde_json::{Value, json};

use super::notice::{Notice, Subject, posted};
use crate::json::Each;
use crate::{Report, printable};

#[derive(Serialize)]
struct Results<D> {
    diagnostics: D,
    source: Value,
}

pub fn rdjson(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let notices = posted(report);
    let diagnostics = Each(notices.iter().map(diagnostic));
    crate::json(&Results { diagnostics, source: json!({ "name": "noticer" }) }, out)
}

fn diagnostic(notice: &Notice) -> Value {
    let severity = match notice.severity {
        Severity::Error => "ERROR",
        Severity::Warning => "WARNING",
        Severity::Note => "INFO",
    };
    let mut diagnostic = json!({
        "message": notice.markdown(),
        "severity": severity,
        "code": { "value": notice.code },
        "location": { "path": printable(notice.path) },
    });
    if let Some(range) = exact_range(notice) {
        if let Some(fix) = notice.fix() {
            diagnostic["suggestions"] = json!([{ "range": range, "text": fix }]);
        }
        diagnostic["location"]["range"] = range;
    } else if let Some(line) = notice.line {
        diagnostic["location"]["range"] = json!({ "start": { "line": line } });
    }
    diagnostic
}

fn exact_range(notice: &Notice) -> Option<Value> {
    let (Subject::Finding(site) | Subject::Lead(site)) = notice.subject else { return None };
    let (region, [start, end]) = notice.region.zip(site.excerpt.byte_columns)?;
    Some(json!({
        "start": { "line": region.line, "column": start },
        "end": { "line": region.end_line, "column": end },
    }))
}
