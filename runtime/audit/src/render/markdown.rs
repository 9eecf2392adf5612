//! An audit as Markdown: the table, and then each rule that was written or drafted.

use std::io::{self, Write};

use noticer_report::markdown::{block, code, text};
use noticer_report::usage_line;

use super::table::{figures, name, outline, place, remarks, summary};
use crate::model::Audit;

pub fn markdown(audit: &Audit, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "# Rule audit\n\n**{}**\n", summary(audit))?;
    if let Some(usage) = usage_line(&audit.usage) {
        writeln!(out, "{}\n", text(&usage))?;
    }
    for gap in &audit.gaps {
        writeln!(out, "**Gap:** {}\n", text(gap))?;
    }

    let figures = figures(audit);
    let titles: String = figures.iter().map(|figure| format!(" {} |", figure.title)).collect();
    writeln!(out, "| Class | Rule | Where | Says | Why |{titles}")?;
    writeln!(out, "|{}{}", " --- |".repeat(5), " ---: |".repeat(figures.len()))?;
    for entry in &audit.rules {
        let (class, id, place) = (name(entry.class), code(&entry.id), code(&place(entry)));
        let why: Vec<_> = remarks(entry).iter().map(|remark| text(remark)).collect();
        let (says, why) = (text(&entry.text), why.join(" · "));
        let numbers: String = figures.iter().map(|it| format!(" {} |", it.of(entry))).collect();
        writeln!(out, "| {class} | {id} | {place} | {says} | {why} |{numbers}")?;
    }

    for entry in &audit.rules {
        let Some(rule) = &entry.rule else { continue };
        write!(out, "\n## {}\n\n{}\n", code(&entry.id), block("rules", rule))?;
        for (label, value) in outline(entry) {
            writeln!(out, "- {}: {}", text(&label), text(&value))?;
        }
        for found in &entry.samples {
            let place = code(&format!("{}:{}", found.path, found.region.line));
            let first_line = found.excerpt.text.lines().next().unwrap_or_default();
            writeln!(out, "- Match at {place}: {}", code(first_line.trim()))?;
        }
    }
    Ok(())
}
