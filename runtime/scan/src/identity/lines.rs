//! Which lines a change touched.

use std::ops::Range;

use imara_diff::{Algorithm, Diff, Hunk, InternedInput};
use noticer_report::Side;

use crate::document::Document;

pub struct LineDiff {
    /// Runs of lines, counted from 0, that the change replaced with others.
    pub runs: Vec<Hunk>,
}

impl LineDiff {
    pub fn new(base: Option<&Document>, head: Option<&Document>) -> LineDiff {
        let mut input = InternedInput::default();
        input.update_before(base.map_or("", Document::text).split_terminator('\n'));
        input.update_after(head.map_or("", Document::text).split_terminator('\n'));
        let mut diff = compute(&input);
        diff.postprocess_lines(&input);
        LineDiff { runs: diff.hunks().collect() }
    }

    /// For a line that the change left alone, its number on the other side.
    pub fn across(&self, side: Side, line: u32) -> Option<u32> {
        let earlier =
            self.runs[..self.runs.partition_point(|run| on(run, side).start <= line)].last();
        earlier.map_or(Some(line), |run| {
            Some(on(run, side.other()).end + line.checked_sub(on(run, side).end)?)
        })
    }

    /// For a line that the change left alone, its number at the base.
    pub fn at_base(&self, side: Side, line: u32) -> Option<u32> {
        self.across(side, line).map(|other| if side == Side::Base { line } else { other })
    }

    /// Whether the change added any of these lines of the head, or deleted some between them.
    pub fn touches(&self, lines: &Range<u32>) -> bool {
        let next = self.runs.get(self.runs.partition_point(|run| run.after.end <= lines.start));
        next.is_some_and(|run| run.after.start < lines.end)
    }
}

pub fn on(run: &Hunk, side: Side) -> Range<u32> {
    match side {
        Side::Head => run.after.clone(),
        Side::Base => run.before.clone(),
    }
}

pub fn diff(before: impl Iterator<Item = u64>, after: impl Iterator<Item = u64>) -> Vec<Hunk> {
    let mut input = InternedInput::default();
    input.update_before(before);
    input.update_after(after);
    let mut diff = compute(&input);
    diff.postprocess_no_heuristic(&input);
    diff.hunks().collect()
}

/// The histogram algorithm gives the more natural hunks, but many edits to a long file cost their square.
fn compute<T>(input: &InternedInput<T>) -> Diff {
    const LONG: usize = 5_000;
    Diff::compute(
        if input.before.len() < LONG { Algorithm::Histogram } else { Algorithm::Myers },
        input,
    )
}
