//! Gives a rule file its one layout. Only layout changes: nothing is reordered or respelt.

mod lines;
mod pieces;

use crate::syntax::{Kind, tokens};
use crate::{Definition, Item, Span, SyntaxError, literal, parse_item, split};

pub(crate) const INDENT: usize = 2;

/// Formats `source`, which has no byte order mark and ends lines with LF. An error is the first
/// one, and its span counts from the start of `source`.
pub fn format(source: &str) -> Result<String, SyntaxError> {
    let (mut out, mut done) = (String::new(), 0);
    // The item above, if it is a definition of one line, and whether comments head its paragraph.
    let (mut above, mut is_headed) = (None, false);
    for range in split(source) {
        let text = &source[range.clone()];
        let item = parse_item(text).map_err(|error| {
            let Span { start, end } = error.span;
            SyntaxError {
                span: Span { start: range.start + start, end: range.start + end },
                ..error
            }
        })?;
        let (keyword, layout) = pieces::of(text);
        let formatted = lines::fill(&layout);
        let short = match item {
            Item::Definition(definition) if !formatted.contains('\n') => Some(definition),
            _ => None,
        };
        let (has_paragraphs, heading) = comments(&mut out, &source[done..range.start + keyword]);
        let joins = !has_paragraphs
            && heading.is_empty()
            && above.as_ref().zip(short.as_ref()).is_some_and(|(a, b)| are_kin(a, b, is_headed));
        if !joins {
            is_headed = !heading.is_empty();
            paragraph(&mut out, &heading);
        }
        out += &formatted;
        (above, done) = (short, range.end);
    }
    comments(&mut out, &format!("{}\n\n", &source[done..]));
    Ok(out)
}

/// A piece of a rule on one line and without comments, the same whatever its layout was.
pub fn one_line(text: &str) -> String {
    let (mut out, mut previous) = (String::new(), "");
    for token in tokens(text).filter(|token| token.kind != Kind::comment) {
        if (previous, token.text) == (",", "]") {
            out.pop();
        } else if is_spaced(previous, token.text) {
            out.push(' ');
        }
        out += &literal::indented(token.text, 0).split_whitespace().collect::<Vec<_>>().join(" ");
        previous = token.text;
    }
    out
}

fn is_spaced(left: &str, right: &str) -> bool {
    !(matches!(left, "" | "(" | "[" | "." | "-")
        || matches!(right, ")" | "]" | "." | ",")
        || (left, right) == ("count", "("))
}

/// Whether two short definitions share a paragraph. A heading speaks for its own word alone.
fn are_kin(above: &Definition, below: &Definition, is_headed: bool) -> bool {
    let languages =
        |of: &Definition| Vec::from_iter(of.languages.iter().map(|it| it.value.clone()));
    above.word.value == below.word.value || (!is_headed && languages(above) == languages(below))
}

/// The comment on a line that holds no literal.
fn comment(line: &str) -> Option<&str> {
    line.find('#').map(|start| line[start..].trim_end())
}

/// Ends the item above and writes the comments of `gap`, but for those directly above the next item.
/// Returns whether it wrote lines of comments, and those that are left.
fn comments<'a>(out: &mut String, gap: &'a str) -> (bool, Vec<&'a str>) {
    let mut lines: Vec<_> = gap.split('\n').map(comment).collect();
    if !out.is_empty() {
        out.extend(lines.remove(0).map(|trailing| format!("  {trailing}")));
        out.push('\n');
    }
    // The next item's own line.
    lines.pop();
    let mut blocks: Vec<Vec<&str>> = lines
        .split(Option::is_none)
        .map(|block| block.iter().flatten().copied().collect())
        .collect();
    let (heading, length) = (blocks.pop().unwrap_or_default(), out.len());
    for (index, block) in blocks.iter().enumerate().filter(|(_, block)| !block.is_empty()) {
        match index {
            0 => out.extend(block.iter().flat_map(|line| [line, "\n"])),
            _ => paragraph(out, block),
        }
    }
    (out.len() > length, heading)
}

fn paragraph(out: &mut String, lines: &[&str]) {
    if !out.is_empty() {
        out.push('\n');
    }
    out.extend(lines.iter().flat_map(|line| [line, "\n"]));
}
