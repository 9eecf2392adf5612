//! Tells tree-sitter how two versions of a text differ, so that it parses only those parts again.

use std::ops::Range;

use imara_diff::{Algorithm, Diff, Hunk, InternedInput};
use tree_sitter::{InputEdit, Point};

/// Replacing this much is cheap, even if it is all of the text.
const SMALL_BYTES: usize = 4096;
/// In a deep or wide tree, one edit may cost as much as a walk of it.
const MAX_EDITS: usize = 128;

/// Runs of whole lines, each placed in the text as those before it have left it. There are none if
/// too little stays for the old tree to be of use.
pub(super) fn edits(old: &[u8], new: &[u8]) -> Option<Vec<InputEdit>> {
    let (old_starts, new_starts) = (line_starts(old), line_starts(new));
    let input = InternedInput::new(old, new);
    let edit = |hunk: Hunk| {
        let row = hunk.after.start as usize;
        let start = new_starts.get(row).copied().unwrap_or(new.len());
        // The last line may have no end, and then a run stops in its middle.
        let end = |starts: &[usize], length: usize, lines: Range<u32>| {
            let offset = |line: u32| starts.get(line as usize).copied().unwrap_or(length);
            let last = (lines.end as usize).min(starts.len() - 1).max(lines.start as usize);
            let column = offset(lines.end) - offset(last as u32);
            let point = Point::new(row + last - lines.start as usize, column);
            (start + offset(lines.end) - offset(lines.start), point)
        };
        let (old_end_byte, old_end_position) = end(&old_starts, old.len(), hunk.before);
        let (new_end_byte, new_end_position) = end(&new_starts, new.len(), hunk.after);
        InputEdit {
            start_byte: start,
            old_end_byte,
            new_end_byte,
            start_position: Point::new(row, 0),
            old_end_position,
            new_end_position,
        }
    };
    let edits = Vec::from_iter(Diff::compute(Algorithm::Myers, &input).hunks().map(edit));
    let replaced: usize = edits.iter().map(|edit| edit.old_end_byte - edit.start_byte).sum();
    (edits.len() <= MAX_EDITS && replaced <= SMALL_BYTES.max(old.len() / 2)).then_some(edits)
}

fn line_starts(text: &[u8]) -> Vec<usize> {
    std::iter::once(0).chain(memchr::memchr_iter(b'\n', text).map(|at| at + 1)).collect()
}
