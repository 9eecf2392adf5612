//! Annotations for GitHub Actions.

use std::io::{self, Write};

use noticer_grammar::Severity;

use super::notice::{Notice, posted, shortened};
use crate::{Report, TextOptions, printable, summary};

/// GitHub drops a step's whole summary beyond this.
pub const MAX_SUMMARY_BYTES: usize = 1 << 20;
/// Of each level in one step. GitHub drops the rest without a word.
const MAX_ANNOTATIONS: usize = 10;
/// GitHub takes 4,096 UTF-16 units, and a character may be two.
const MAX_MESSAGE: usize = 2048;

/// Writes as many annotations as GitHub shows, then the whole text report for the log.
pub fn github(report: &Report, options: &TextOptions, out: &mut dyn Write) -> io::Result<()> {
    let all = posted(report);
    for (severity, level) in
        [(Severity::Error, "error"), (Severity::Warning, "warning"), (Severity::Note, "notice")]
    {
        let notices: Vec<_> = all.iter().filter(|notice| notice.severity == severity).collect();
        let room = MAX_ANNOTATIONS - usize::from(notices.len() > MAX_ANNOTATIONS);
        for notice in notices.iter().take(room) {
            let message = data(&shortened(&notice.plain(), MAX_MESSAGE));
            writeln!(out, "::{level} {}::{message}", properties(notice))?;
        }
        if notices.len() > room {
            let (more, counts) = (notices.len() - room, summary::counts(report));
            writeln!(
                out,
                "::{level} title=noticer/more::{more} more of this level are in the log. In all: {counts}."
            )?;
        }
    }
    crate::text(report, options, out)
}

fn properties(notice: &Notice) -> String {
    let place = match (notice.region, notice.line) {
        // Both ends are inclusive here, and only a single line may have columns.
        (Some(it), _) if it.line == it.end_line => {
            let last = it.end_column.saturating_sub(1).max(it.column);
            format!(",line={0},endLine={0},col={1},endColumn={last}", it.line, it.column)
        }
        (Some(it), _) => {
            format!(",line={},endLine={}", it.line, it.end_line - u32::from(it.end_column == 1))
        }
        (None, Some(line)) => format!(",line={line}"),
        (None, None) => String::new(),
    };
    format!("file={}{place},title={}", property(notice.path), property(&notice.code))
}

fn data(text: &str) -> String {
    printable(text).replace('%', "%25")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
