//! Comments of the form `noticer: allow RULE -- reason`, and the code that they excuse.

use std::ops::Range;

use noticer_languages::{Node, Traits};

use crate::document::Document;

pub const MARK: &str = "noticer:";
/// What opens a comment in a file that is not code.
const OPENERS: [&str; 7] = ["<!--", "/*", "//", "--", "#", ";", "%"];

pub struct Allow {
    pub rule: String,
    /// Counted from 0.
    pub line: u32,
    /// The offset of the mark.
    pub at: usize,
    pub reason: String,
    pub has_reason: bool,
    /// The bytes of the statement and the comment.
    pub excused: Range<usize>,
    pub is_used: bool,
}

pub fn allows(document: &Document) -> Vec<Allow> {
    let text = document.text();
    let mut found = Vec::new();
    for at in memchr::memmem::find_iter(text.as_bytes(), MARK)
        .filter(|at| text[at + MARK.len()..].trim_start().starts_with("allow"))
    {
        let placed = if document.language().is_code() {
            in_code(document, at)
        } else {
            in_text(document, at)
        };
        let Some((comment, excused)) = placed else { continue };
        let rest = text[at + MARK.len()..comment.end]
            .trim_start()
            .strip_prefix("allow")
            .filter(|rest| rest.starts_with([' ', '\t']));
        let Some(rest) = rest else { continue };
        let (rules, reason) = rest.split_once("--").unwrap_or((rest, ""));
        found.extend(rules.split(',').filter_map(|rule| rule.split_whitespace().next()).map(
            |rule| {
                Allow {
                    rule: rule.to_owned(),
                    line: document.line_of(at),
                    at,
                    reason: reason
                        .trim()
                        .trim_end_matches("-->")
                        .trim_end_matches("*/")
                        .trim_end()
                        .to_owned(),
                    has_reason: reason.chars().any(char::is_alphanumeric),
                    excused: excused.start.min(comment.start)..excused.end.max(comment.end),
                    is_used: false,
                }
            },
        ));
    }
    found
}

/// The comment that opens with the mark at `at`, and the statement that it trails or stands above.
fn in_code(document: &Document, at: usize) -> Option<(Range<usize>, Range<usize>)> {
    let tree = document.tree()?;
    let comment =
        tree.covering(at..at + 1).lineage().take(2).find(|node| node.is(Traits::COMMENT))?;
    let range = document.trimmed(comment.range());
    if document.text()[range.start..at].chars().any(char::is_alphanumeric) {
        return None;
    }
    let is_token = |node: &Node| {
        node.inner().is_empty()
            && !node.range().is_empty()
            && !node.lineage().take(3).any(|node| node.is(Traits::COMMENT))
    };
    let is_statement = |node: &Node| node.is_statement() || node.is(Traits::CLAUSE);
    let line = document.line_of(range.start);
    let before = (0..comment.id).rev().map(|id| tree.node(id)).find(is_token);
    let statement = match before.filter(|token| document.lines_of(token.range()).end > line) {
        Some(token) => {
            let mut statements = token.lineage().filter(is_statement);
            let innermost = statements.next();
            statements
                .take_while(|outer| {
                    document.line_of(outer.range().start) == line
                        && outer.range().end <= comment.range().end
                })
                .last()
                .or(innermost)
        }
        None => {
            let next = (comment.inner().end..tree.root().inner().end)
                .map(|id| tree.node(id))
                .find(is_token);
            let is_attached = |token: &Node| {
                let between =
                    document.lines_of(range.clone()).end..document.line_of(token.range().start);
                !token.is_token("}")
                    && between.into_iter().all(|line| !document.line(line).trim().is_empty())
            };
            next.filter(is_attached).and_then(|token| token.lineage().find(is_statement))
        }
    };
    Some((range.clone(), statement.map_or(range, Node::extent)))
}

/// Outside code, a statement is a line.
fn in_text(document: &Document, at: usize) -> Option<(Range<usize>, Range<usize>)> {
    let line = document.line_of(at);
    let bytes = document.bytes_of(line..line + 1);
    let before = document.text()[bytes.start..at].trim_end();
    let opener = OPENERS.iter().find(|opener| before.ends_with(**opener))?;
    let stands_alone = before.trim_end_matches(|c| opener.contains(c)).trim().is_empty();
    let is_allow = |line: &u32| {
        document.line(*line).contains(MARK) && document.line(*line).trim_start().starts_with(opener)
    };
    let excused = if stands_alone {
        (line..document.line_count()).find(|line| !is_allow(line)).unwrap_or(line)
    } else {
        line
    };
    Some((at..bytes.end, document.bytes_of(excused..excused + 1)))
}
