//! GitLab's Code Quality report.

use std::io::{self, Write};

use noticer_grammar::Severity;
use serde_json::{Value, json};

use super::notice::{Notice, Subject, posted};
use crate::json::Each;
use crate::{Report, printable};

pub fn gitlab(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    crate::json(&Each(posted(report).iter().map(issue)), out)
}

fn issue(notice: &Notice) -> Value {
    let severity = match (notice.subject, notice.severity) {
        (Subject::Finding(_), Severity::Error) => "critical",
        (Subject::Finding(_), Severity::Warning) => "major",
        (Subject::Finding(_), Severity::Note) => "minor",
        _ => "info",
    };
    json!({
        "description": notice.plain(),
        "check_name": notice.code,
        "fingerprint": notice.fingerprint,
        "severity": severity,
        "location": {
            "path": printable(notice.path.trim_start_matches("./")),
            "lines": { "begin": notice.line.unwrap_or(1) },
        },
    })
}
