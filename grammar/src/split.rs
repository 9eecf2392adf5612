//! Cuts a file into its items without parsing them.

use std::ops::Range;

use crate::syntax::{Kind, Token, tokens};

/// The byte ranges of the items of `source`, which has no byte order mark and ends lines with LF.
///
/// An item runs from the `##` lines directly above it to its last token. Text that belongs to no
/// item gets a range too, so that parsing reports it.
pub fn split(source: &str) -> Vec<Range<usize>> {
    split_tokens(source, tokens(source))
}

pub(crate) fn split_tokens<'a>(
    source: &'a str,
    tokens: impl Iterator<Item = Token<'a>>,
) -> Vec<Range<usize>> {
    let mut ranges: Vec<Range<usize>> = Vec::new();
    let mut open = Open::Nothing;
    let mut depth = 0_usize;
    let mut name_is_due = false;

    let mut tokens = tokens.filter(|token| token.kind != Kind::comment).peekable();
    while let Some(Token { kind, text, span }) = tokens.next() {
        let gap_start = ranges.last().map_or(0, |range| range.end);
        let gap = &source[gap_start..span.start];
        let starts_item = matches!(text, "rule" | "define" | "extend") && {
            // This is what keeps an unclosed rule from swallowing those after it.
            let looks_like_header =
                gap.contains('\n') && tokens.peek().is_some_and(|next| next.kind == Kind::id);
            looks_like_header || (depth == 0 && !name_is_due)
        };
        name_is_due = starts_item || text == ".";

        match ranges.last_mut() {
            _ if starts_item => {
                let description = description_lines(gap, gap_start == 0);
                ranges.push(span.start - description.len()..span.end);
                open = if text == "rule" { Open::Rule } else { Open::UntilNextItem };
                depth = 0;
            }
            Some(range) if open != Open::Nothing => range.end = span.end,
            _ => {
                ranges.push(span.start..span.end);
                open = Open::UntilNextItem;
            }
        }

        match kind {
            Kind::open_brace => depth += 1,
            Kind::close_brace if depth == 1 && open == Open::Rule => {
                (depth, open) = (0, Open::Nothing);
            }
            Kind::close_brace => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    ranges
}

/// The word that an item defines or extends, read without parsing it.
pub fn defined_word(item: &str) -> Option<&str> {
    // Pest reads all tokens at once, which would be wasted on every rule.
    if item.lines().map(str::trim_start).find(|line| !line.starts_with('#'))?.starts_with("rule") {
        return None;
    }
    let mut words =
        tokens(item).filter(|token| token.kind != Kind::comment).map(|token| token.text);
    words.next().filter(|keyword| matches!(*keyword, "define" | "extend")).and(words.next())
}

/// What the next token would be added to.
#[derive(PartialEq)]
enum Open {
    Nothing,
    Rule,
    /// A definition, or stray text.
    UntilNextItem,
}

/// The tail of `gap`, the layout before an item's keyword, from the first of the `##` lines that
/// stand directly above that keyword.
pub(crate) fn description_lines(gap: &str, gap_starts_line: bool) -> &str {
    let mut start = gap.len();
    let Some((mut above, _indentation)) = gap.rsplit_once('\n') else { return "" };
    loop {
        let split = above.rsplit_once('\n');
        let line = split.map_or(above, |(_, line)| line).trim_start();
        let trails_code = split.is_none() && !gap_starts_line;
        if trails_code || !line.starts_with("##") {
            break;
        }
        start = above.len() - line.len();
        let Some((rest, _)) = split else { break };
        above = rest;
    }
    &gap[start..]
}
