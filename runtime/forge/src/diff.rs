//! The lines that GitHub's diff shows, which are the only ones that take a comment.

use std::collections::{BTreeMap, HashMap};

use noticer_report::{Finding, Side, printable};
use serde::Deserialize;

const SUGGESTION_BYTES: usize = 10_000;

#[derive(Deserialize)]
pub struct File {
    pub filename: String,
    previous_filename: Option<String>,
    /// A binary or very large file has none.
    patch: Option<String>,
}

/// One side of a file.
struct Shown<'a> {
    /// Its path at the head, by which a comment names either side.
    path: &'a str,
    lines: BTreeMap<u32, Line<'a>>,
    /// The number of each line by its text, unless two share that.
    numbers: HashMap<&'a str, Option<u32>>,
}

struct Line<'a> {
    hunk: usize,
    text: &'a str,
}

pub struct Anchor<'a> {
    pub path: &'a str,
    pub start_line: u32,
    pub line: u32,
    /// The code that should replace these lines.
    pub suggestion: Option<String>,
}

pub struct Diff<'a> {
    sides: HashMap<(&'a str, Side), Shown<'a>>,
    /// The report is of a merge commit, whose line numbers may not be the head's.
    is_shifted: bool,
}

impl<'a> Diff<'a> {
    pub fn new(files: &'a [File], is_shifted: bool) -> Self {
        let mut sides = HashMap::new();
        for file in files {
            let before = file.previous_filename.as_ref().unwrap_or(&file.filename);
            sides.insert((before.as_str(), Side::Base), Shown::new(file, '-'));
            sides.insert((file.filename.as_str(), Side::Head), Shown::new(file, '+'));
        }
        Diff { sides, is_shifted }
    }

    /// The lines that a fix replaces, or else the finding's first line in the diff.
    pub fn anchor(&self, finding: &Finding) -> Option<Anchor<'a>> {
        let shown = self.sides.get(&(finding.path.as_str(), finding.side))?;
        let region = finding.region;
        let start = if self.is_shifted { shown.find(finding)? } else { region.line };
        let end = start.checked_add(region.end_line.checked_sub(region.line)?)?;
        let (&first, _) = shown.lines.range(start..=end).next()?;
        let suggestion = shown.suggestion(finding, start, end);
        let line = if suggestion.is_some() { end } else { first };
        Some(Anchor { path: shown.path, start_line: first, line, suggestion })
    }
}

impl<'a> Shown<'a> {
    fn new(file: &'a File, sign: char) -> Self {
        let (mut lines, mut numbers) = (BTreeMap::new(), HashMap::new());
        let (mut hunk, mut next) = (0, None::<u32>);
        for line in file.patch.iter().flat_map(|patch| patch.split('\n')) {
            if let Some(ranges) = line.strip_prefix("@@ ") {
                let range = ranges.split(' ').find_map(|range| range.strip_prefix(sign));
                next = range.and_then(|range| range.split(',').next()?.parse().ok());
                hunk += 1;
            } else if let Some((text, number)) = line.strip_prefix([sign, ' ']).zip(next) {
                let text = text.trim_start_matches('\u{feff}').trim_end_matches('\r');
                lines.insert(number, Line { hunk, text });
                numbers.entry(text).and_modify(|twin| *twin = None).or_insert(Some(number));
                next = number.checked_add(1);
            }
        }
        Shown { path: &file.filename, lines, numbers }
    }

    /// The line with the text of the finding's first: where the report has it, or else the only one.
    fn find(&self, finding: &Finding) -> Option<u32> {
        let (text, number) = (excerpt(finding).next()?, finding.region.line);
        let is_in_place = self.lines.get(&number).is_some_and(|line| line.text == text);
        if is_in_place { Some(number) } else { *self.numbers.get(text)? }
    }

    /// The lines with the fix applied, if they lie in one hunk and are those that were reviewed.
    fn suggestion(&self, finding: &Finding, start: u32, end: u32) -> Option<String> {
        let fix = finding.fix.as_ref().filter(|_| finding.side == Side::Head)?;
        let (first, last) = (self.lines.get(&start)?, self.lines.get(&end)?);
        let mut pairs = self.lines.range(start..=end).zip(excerpt(finding));
        if first.hunk != last.hunk || !pairs.all(|((_, line), seen)| line.text.contains(seen)) {
            return None;
        }
        let offset = |text: &str, column: u32| {
            let starts = text.char_indices().map(|(at, _)| at);
            starts.chain([text.len()]).nth(column.checked_sub(1)? as usize)
        };
        let before = &first.text[..offset(first.text, finding.region.column)?];
        let after = &last.text[offset(last.text, finding.region.end_column)?..];
        let code = format!("{before}{fix}{after}").replace("\r\n", "\n");
        // One click commits it, so it must be all that it looks like.
        let is_plain = || code.split('\n').all(|line| printable(line) == line);
        (code.len() <= SUGGESTION_BYTES && is_plain()).then_some(code)
    }
}

fn excerpt(finding: &Finding) -> impl Iterator<Item = &str> {
    finding.excerpt.text.split('\n').map(|line| line.trim_end_matches('\r'))
}
