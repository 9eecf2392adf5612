//! Colours code for the terminal. Setting a language up is slow, so it is done only on demand.

use noticer_languages::Dialect;
use tree_sitter_highlight::{HighlightConfiguration, HighlightEvent, Highlighter};

use crate::output::printable_lines;

/// Highlight names, each with its ANSI colour.
const COLORS: [(&str, u8); 7] = [
    ("keyword", 35),
    ("string", 32),
    ("comment", 90),
    ("function", 34),
    ("type", 33),
    ("number", 36),
    ("constant", 36),
];

/// With no dialect, the code is only made printable.
pub fn highlight(code: &str, dialect: Option<&Dialect>) -> String {
    let code = printable_lines(code);
    dialect.and_then(|dialect| colored(&code, dialect)).unwrap_or(code)
}

fn colored(code: &str, dialect: &Dialect) -> Option<String> {
    let mut configuration = HighlightConfiguration::new(
        dialect.grammar().clone(),
        dialect.name,
        &dialect.highlights.join("\n"),
        "",
        "",
    )
    .ok()?;
    configuration.configure(&COLORS.map(|(name, _)| name));
    let (mut highlighter, mut open, mut out) = (Highlighter::new(), Vec::new(), String::new());
    for event in
        highlighter.highlight(&configuration, code.as_bytes(), None, None, |_| None).ok()?
    {
        match (event.ok()?, open.last()) {
            (HighlightEvent::HighlightStart(highlight), _) => open.push(COLORS[highlight.0].1),
            (HighlightEvent::HighlightEnd, _) => drop(open.pop()),
            (HighlightEvent::Source { start, end }, None) => out += &code[start..end],
            (HighlightEvent::Source { start, end }, Some(color)) => {
                out += &format!("\x1b[{color}m{}\x1b[0m", &code[start..end])
            }
        }
    }
    Some(out)
}
