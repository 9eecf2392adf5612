//! Says which pieces of code to colour. Setting a language up is slow, so it is done only on demand.

use std::collections::HashMap;

use noticer_languages::Dialect;
use tree_sitter_highlight::{HighlightConfiguration, HighlightEvent};

/// The names of highlights, each with its ANSI colour. A page uses the names as classes.
const COLORS: [(&str, u8); 7] = [
    ("keyword", 35),
    ("string", 32),
    ("comment", 90),
    ("function", 34),
    ("type", 33),
    ("number", 36),
    ("constant", 36),
];

/// Keeps each language that it has set up.
#[derive(Default)]
pub struct Highlighter {
    configurations: HashMap<&'static str, Option<HighlightConfiguration>>,
    engine: tree_sitter_highlight::Highlighter,
}

impl Highlighter {
    /// All of `code` in order, each piece with the name of its highlight.
    pub fn pieces<'a>(
        &mut self,
        code: &'a str,
        dialect: Option<&Dialect>,
    ) -> Vec<(&'a str, Option<&'static str>)> {
        dialect.and_then(|dialect| self.named(code, dialect)).unwrap_or_else(|| vec![(code, None)])
    }

    /// `code`, which must be printable, for a terminal.
    pub fn ansi(&mut self, code: &str, dialect: Option<&Dialect>) -> String {
        let paint = |(text, name): (&str, Option<&str>)| {
            let color = COLORS.iter().find(|(known, _)| Some(*known) == name);
            color
                .map_or_else(|| text.to_owned(), |(_, color)| format!("\x1b[{color}m{text}\x1b[0m"))
        };
        self.pieces(code, dialect).into_iter().map(paint).collect()
    }

    fn named<'a>(
        &mut self,
        code: &'a str,
        dialect: &Dialect,
    ) -> Option<Vec<(&'a str, Option<&'static str>)>> {
        let configuration =
            self.configurations.entry(dialect.name).or_insert_with(|| configure(dialect));
        let events =
            self.engine.highlight(configuration.as_ref()?, code.as_bytes(), None, None, |_| None);
        let (mut open, mut pieces) = (Vec::new(), Vec::new());
        for event in events.ok()? {
            match event.ok()? {
                HighlightEvent::HighlightStart(highlight) => open.push(COLORS[highlight.0].0),
                HighlightEvent::HighlightEnd => drop(open.pop()),
                HighlightEvent::Source { start, end } => {
                    pieces.push((code.get(start..end)?, open.last().copied()));
                }
            }
        }
        Some(pieces)
    }
}

fn configure(dialect: &Dialect) -> Option<HighlightConfiguration> {
    let (grammar, query) = (dialect.grammar().clone(), dialect.highlights.join("\n"));
    let mut configuration =
        HighlightConfiguration::new(grammar, dialect.name, &query, "", "").ok()?;
    configuration.configure(&COLORS.map(|(name, _)| name));
    Some(configuration)
}
