//! `noticer run --fix`: writes the fixes of findings into the working tree.

use std::sync::Arc;

use anyhow::{Result, ensure};
use noticer_change::{Change, Content, Edit, Workspace, apply_edits};
use noticer_languages::{Tree, dialect_of};
use noticer_report::{Finding, printable};
use rayon::prelude::*;

use crate::output;

/// Says how many fixes were applied. Of two that overlap, the second waits for another round.
pub fn apply(workspace: &Workspace, change: &Change, findings: &[Finding]) -> usize {
    let fixable: Vec<_> = findings.iter().filter(|finding| finding.fix.is_some()).collect();
    let files = fixable.par_chunk_by(|a, b| a.path == b.path);
    let outcomes: Vec<_> = files
        .map(|findings| (&findings[0].path, apply_in_file(workspace, change, findings)))
        .collect();
    let count = |(path, outcome): (&String, Result<usize>)| {
        let note = |why: &_| output::note(&printable(&format!("Left {path} as it is: {why}")));
        outcome.inspect_err(note).unwrap_or(0)
    };
    outcomes.into_iter().map(count).sum()
}

fn apply_in_file(workspace: &Workspace, change: &Change, findings: &[&Finding]) -> Result<usize> {
    let path = &findings[0].path;
    let Content::Text(text) = change.head.read(path, dialect_of(path).is_some()) else {
        return Ok(0);
    };
    let lines: Vec<_> = text.split('\n').collect();
    let mut edits: Vec<Edit> = Vec::new();
    // The file is read again here, so a finding whose excerpt is gone was overtaken by an edit.
    for finding in findings.iter().filter(|finding| is_current(finding, &lines)) {
        let (region, text) = (finding.region, finding.fix.clone().unwrap_or_default());
        if edits.last().is_none_or(|last| last.end <= (region.line, region.column)) {
            edits.push(Edit {
                start: (region.line, region.column),
                end: (region.end_line, region.end_column),
                text,
            });
        }
    }
    ensure!(!breaks_syntax(path, &text, &edits), "the fixed code would not parse");
    apply_edits(&workspace.root.join(path), &text, &edits)?;
    Ok(edits.len())
}

fn is_current(finding: &Finding, lines: &[&str]) -> bool {
    let mut current = lines.iter().skip(finding.region.line as usize - 1);
    finding
        .excerpt
        .text
        .split('\n')
        .all(|shown| current.next().is_some_and(|line| line.contains(shown)))
}

fn breaks_syntax(path: &str, text: &str, edits: &[Edit]) -> bool {
    let Some(dialect) = dialect_of(path) else { return false };
    let (mut fixed, mut position, mut edits) = (String::new(), (1, 1), edits.iter().peekable());
    for character in text.chars().chain(['\n']) {
        while let Some(edit) = edits.next_if(|edit| edit.end <= position) {
            fixed += &edit.text;
        }
        if edits.peek().is_none_or(|edit| position < edit.start) {
            fixed.push(character);
        }
        position =
            if character == '\n' { (position.0 + 1, 1) } else { (position.0, position.1 + 1) };
    }
    let errors = |text: String| Tree::parse(dialect, Arc::new(text), false).errors().count();
    errors(fixed) > errors(text.to_owned())
}
