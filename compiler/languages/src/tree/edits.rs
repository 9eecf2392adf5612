//! Tells tree-sitter how two versions of a text differ, so that it parses only those parts again.

use imara_diff::{Algorithm, Diff, InternedInput};
use tree_sitter::{InputEdit, Point};

/// Runs of whole lines. Each is placed in the text as those before it have left it.
pub(super) fn edits(old: &[u8], new: &[u8]) -> impl Iterator<Item = InputEdit> {
    let (old_starts, new_starts) = (line_starts(old), line_starts(new));
    let input = InternedInput::new(old, new);
    let hunks: Vec<_> = Diff::compute(Algorithm::Myers, &input).hunks().collect();
    let (old_length, new_length) = (old.len(), new.len());
    hunks.into_iter().map(move |hunk| {
        let row = hunk.after.start as usize;
        let start = new_starts.get(row).copied().unwrap_or(new_length);
        // The last line may have no end, and then a run stops in its middle.
        let end = |starts: &[usize], length: usize, lines: std::ops::Range<u32>| {
            let offset = |line: u32| starts.get(line as usize).copied().unwrap_or(length);
            let last = (lines.end as usize).min(starts.len() - 1).max(lines.start as usize);
            let column = offset(lines.end) - offset(last as u32);
            let point = Point::new(row + last - lines.start as usize, column);
            (start + offset(lines.end) - offset(lines.start), point)
        };
        let (old_end_byte, old_end_position) = end(&old_starts, old_length, hunk.before);
        let (new_end_byte, new_end_position) = end(&new_starts, new_length, hunk.after);
        InputEdit {
            start_byte: start,
            old_end_byte,
            new_end_byte,
            start_position: Point::new(row, 0),
            old_end_position,
            new_end_position,
        }
    })
}

fn line_starts(text: &[u8]) -> Vec<usize> {
    std::iter::once(0).chain(memchr::memchr_iter(b'\n', text).map(|at| at + 1)).collect()
}
