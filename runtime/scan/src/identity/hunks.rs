//! Hunks: the runs of changed lines that are more than layout, comments, a move or a rename.
//!
//! Lines are compared twice. Their tokens say what really changed, and their text says which runs
//! of lines a reader would call changed. A run of the second kind counts if it meets the first.

use std::ops::Range;

use imara_diff::Hunk;
use noticer_languages::Traits;
use noticer_report::Side;
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use super::lines::{diff, on};
use super::{Correspondence, LineDiff, Version, mix};
use crate::document::Document;
use crate::world::World;

impl Document<'_> {
    /// Until [`set_hunks`] has compared the two sides, the whole file counts as new.
    pub fn hunks(&self) -> &[Range<u32>] {
        self.notes().hunks.get_or_init(|| {
            between(
                0,
                &LineDiff::new(None, Some(self)),
                None,
                Some(self),
                &Correspondence::default(),
            )
            .1
        })
    }
}

pub fn set_hunks(world: &World, correspondence: &Correspondence) {
    world.files.par_iter().enumerate().for_each(|(index, file)| {
        let find =
            || between(index, file.diff(), file.base.as_ref(), file.head.as_ref(), correspondence);
        let (base, head) = file.attempt(find).unwrap_or_default();
        for (document, hunks) in [(&file.base, base), (&file.head, head)] {
            document.iter().for_each(|document| _ = document.notes().hunks.set(hunks.clone()));
        }
    });
}

type Hunks = Vec<Range<u32>>;

/// The hunks of the base and of the head.
fn between(
    file: usize,
    LineDiff { runs }: &LineDiff,
    base: Option<&Document>,
    head: Option<&Document>,
    correspondence: &Correspondence,
) -> (Hunks, Hunks) {
    let has_syntax = base.iter().chain(&head).all(|document| document.code().is_some());
    let tokens = |document: Option<&Document>, side| {
        document.map_or(Vec::new(), |document| tokens(document, (file, side), correspondence))
    };
    let edits = if has_syntax {
        edits(&tokens(base, Side::Base), &tokens(head, Side::Head))
    } else {
        runs.clone()
    };
    let hunks = |document: Option<&Document>, side| {
        let Some(document) = document else { return Vec::new() };
        let is_intact = |line: &u32| {
            let range = document.trimmed(document.bytes_of(*line..line + 1));
            let start = range.end - document.text()[range.clone()].trim_start().len();
            correspondence
                .intact_at((file, side), start)
                .is_some_and(|intact| intact.extent.end + 1 >= range.end)
        };
        let is_blank = |line: &u32| has_syntax && document.line(*line).trim().is_empty();
        let mut found = Vec::new();
        for run in runs.iter().filter(|run| meets(&edits, run)) {
            let lines: Vec<u32> = on(run, side).filter(|line| !is_intact(line)).collect();
            let pieces = lines.chunk_by(|a, b| a + 1 == *b).filter_map(|piece| {
                Some(
                    *piece.iter().find(|line| !is_blank(line))?
                        ..piece.iter().rfind(|line| !is_blank(line))? + 1,
                )
            });
            // With no edited line of its own, an untouched run is a deletion replaced by a comment.
            let is_whole = lines.len() == on(run, side).len();
            let earlier = found.len();
            found.extend(pieces.filter(|piece| is_whole || overlaps(&edits, side, piece)));
            found.extend((found.len() == earlier).then(|| on(run, side).end..on(run, side).end));
        }
        found.extend(edits.iter().filter(|edit| !meets(runs, edit)).map(|edit| on(edit, side)));
        // A deletion at the end of the file has no next line, so it takes the last.
        let last = document.line_count().saturating_sub(1);
        found.iter_mut().filter(|hunk| hunk.start > last).for_each(|hunk| *hunk = last..last);
        found.retain(|hunk| side == Side::Head || !hunk.is_empty());
        found.sort_by_key(|hunk| (hunk.start, std::cmp::Reverse(hunk.end)));
        found.dedup_by(|later, earlier| {
            later.start < earlier.end.max(earlier.start + 1) && later.end <= earlier.end
        });
        found
    };
    (hunks(base, Side::Base), hunks(head, Side::Head))
}

/// Whether `run` shares a line with one of `others`, on either side.
fn meets(others: &[Hunk], run: &Hunk) -> bool {
    [Side::Base, Side::Head].into_iter().any(|side| overlaps(others, side, &on(run, side)))
}

fn overlaps(runs: &[Hunk], side: Side, lines: &Range<u32>) -> bool {
    let later = runs[runs.partition_point(|run| on(run, side).end <= lines.start)..]
        .iter()
        .map(|run| on(run, side));
    !lines.is_empty()
        && later.take_while(|other| other.start < lines.end).any(|other| !other.is_empty())
}

struct Token {
    hash: u64,
    lines: Range<u32>,
}

/// The tokens outside intact definitions. One that opens a statement says so, and how deep where
/// indentation decides, so that structure is compared although only tokens are.
fn tokens(document: &Document, version: Version, correspondence: &Correspondence) -> Vec<Token> {
    let Some(tree) = document.code() else { return Vec::new() };
    let (mut tokens, mut blocks, mut opening) = (Vec::new(), Vec::new(), 0);
    let mut id = 1;
    while id < tree.root().inner().end {
        let node = tree.node(id);
        while blocks.pop_if(|end| *end <= id).is_some() {}
        let intact = correspondence
            .intact_at(version, node.extent().start)
            .filter(|intact| intact.extent.end >= node.range().end);
        let is_skipped = intact.is_some() || node.is_layout();
        id = if is_skipped || node.is_leaf() { node.inner().end } else { id + 1 };
        if is_skipped {
            continue;
        }
        if node.is_statement() {
            opening = 1 + if document.language().indented { blocks.len() as u64 } else { 0 };
        }
        if node.is_leaf() && !node.range().is_empty() {
            let spelling = correspondence
                .renames
                .respell(version, node)
                .unwrap_or_else(|| xxh3_64(node.spelling().as_bytes()));
            tokens.push(Token {
                hash: mix(std::mem::take(&mut opening), spelling),
                lines: document.lines_of(node.range()),
            });
        } else if node.is(Traits::BLOCK) {
            blocks.push(node.inner().end);
        }
    }
    tokens
}

/// The runs of lines whose tokens differ, however they are spread over lines.
fn edits(base: &[Token], head: &[Token]) -> Vec<Hunk> {
    let starts = |tokens: &[Token]| -> Vec<usize> {
        let starts = (0..tokens.len())
            .filter(|&at| at == 0 || tokens[at].lines.start != tokens[at - 1].lines.start);
        starts.chain([tokens.len()]).collect()
    };
    let (base_starts, head_starts) = (starts(base), starts(head));
    let hash = |tokens: &[Token], line: &[usize]| {
        tokens[line[0]..line[1]].iter().fold(0, |all, token| mix(all, token.hash))
    };
    let runs = diff(
        base_starts.windows(2).map(|line| hash(base, line)),
        head_starts.windows(2).map(|line| hash(head, line)),
    );
    let span = |starts: &[usize], lines: &Range<u32>| {
        starts[lines.start as usize]..starts[lines.end as usize]
    };
    let runs: Vec<_> = runs
        .iter()
        .map(|run| (span(&base_starts, &run.before), span(&head_starts, &run.after)))
        .collect();
    let lines = |tokens: &[Token], span: &Range<usize>| match &tokens[span.clone()] {
        [first, .., last] => first.lines.start..last.lines.end,
        [only] => only.lines.clone(),
        [] => tokens
            .get(span.start)
            .map(|next| next.lines.start)
            .or(tokens.last().map(|last| last.lines.end))
            .map_or(0..0, |line| line..line),
    };
    let (mut edits, mut at) = (Vec::new(), 0);
    while let Some((before, after)) = runs.get(at) {
        // Rewrapped code can be split into runs that are equal only when taken together.
        let (mut checked, mut layout) = (0, None);
        for (count, (base_span, head_span)) in (1..).zip(&runs[at..]) {
            let (base_length, head_length) =
                (base_span.end - before.start, head_span.end - after.start);
            let shared = base_length.min(head_length);
            if (checked..shared)
                .any(|offset| base[before.start + offset].hash != head[after.start + offset].hash)
                || count > MAX_REWRAPPED_RUNS
            {
                break;
            }
            checked = shared;
            if base_length == head_length {
                layout = Some(count);
                break;
            }
        }
        edits.extend(
            layout
                .is_none()
                .then(|| Hunk { before: lines(base, before), after: lines(head, after) }),
        );
        at += layout.unwrap_or(1);
    }
    edits
}

/// Keeps a file of near-identical lines from costing its square. Past it, layout counts as an edit.
const MAX_REWRAPPED_RUNS: usize = 256;
