//! Finds where a file that is not code only quotes something: in a string, or in Markdown's code.

use std::ops::Range;
use std::sync::LazyLock;

use noticer_languages::Traits;
use pulldown_cmark::{Event, Parser, Tag};
use regex::Regex;

use crate::document::Document;

const MARKDOWN: [&str; 4] = ["md", "mdx", "mdc", "markdown"];

/// What most languages take for a string. An apostrophe opens none.
static STRING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#""""(?s:.*?)"""|"(?:\\.|[^"\\\n])*"|\B'[^'\n]*'"#).expect("a fixed pattern")
});

pub enum Quotes<'a> {
    /// The tree says what is a comment.
    Parsed(&'a noticer_languages::Tree),
    /// In order.
    Ranges(Vec<Range<usize>>),
}

impl<'a> Quotes<'a> {
    pub fn of(document: &'a Document) -> Quotes<'a> {
        if let Some(tree) = document.tree() {
            return Quotes::Parsed(tree);
        }
        let (text, suffix) =
            (document.text(), document.path.rsplit('.').next().unwrap_or_default());
        if !MARKDOWN.iter().any(|known| known.eq_ignore_ascii_case(suffix)) {
            return Quotes::Ranges(STRING.find_iter(text).map(|found| found.range()).collect());
        }
        let code = Parser::new(text).into_offset_iter().filter_map(|(event, range)| {
            matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_))).then_some(range)
        });
        Quotes::Ranges(code.collect())
    }

    pub fn cover(&self, at: usize) -> bool {
        match self {
            Quotes::Parsed(tree) => {
                !tree.covering(at..at + 1).lineage().take(2).any(|node| node.is(Traits::COMMENT))
            }
            Quotes::Ranges(ranges) => {
                let next = ranges.partition_point(|range| range.end <= at);
                ranges.get(next).is_some_and(|range| range.contains(&at))
            }
        }
    }
}
