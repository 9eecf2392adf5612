//! A draft as the text of a rule, in which prose stays text.

use noticer_grammar::{MessagePart, Span, Spanned, parse_message};
use noticer_report::printable;

use super::sentence::wording;

#[derive(Clone, Default)]
pub struct Draft {
    pub id: String,
    pub description: String,
    pub languages: Vec<&'static str>,
    pub files: Vec<String>,
    pub predicate: String,
    pub message: String,
    /// With one, the tier is `judgment`.
    pub ask: Option<String>,
    pub source: String,
    pub flags: Vec<Example>,
    pub passes: Vec<Example>,
}

/// Its language or `diff`, and its text.
pub type Example = (Option<&'static str>, String);

impl Draft {
    pub fn text(&self) -> String {
        let list = |items: Vec<String>| (!items.is_empty()).then(|| items.join(", "));
        let clauses = [
            ("tier", Some(if self.ask.is_some() { "judgment" } else { "mechanical" }.to_owned())),
            ("languages", list(self.languages.iter().map(|name| (*name).to_owned()).collect())),
            ("files", list(self.files.iter().map(|glob| quote(glob)).collect())),
            ("match", Some(self.predicate.clone())),
            ("message", Some(quote(&without_placeholders(&self.message)))),
            ("ask", self.ask.as_deref().map(quote)),
            ("source", Some(quote(&self.source))),
        ];
        let mut text = format!("## {}\nrule {} {{\n", printable(&self.description), self.id);
        for (clause, value) in clauses {
            text.extend(value.map(|value| format!("  {clause} {value}\n")));
        }
        text.push('\n');
        for (clause, examples) in [("flags", &self.flags), ("passes", &self.passes)] {
            for (label, code) in examples {
                let label = label.map_or(String::new(), |label| format!("{label} "));
                text += &format!("  {clause} {label}{}\n", quote(code));
            }
        }
        text + "}\n"
    }
}

pub fn quote(text: &str) -> String {
    let escape = |character: char| match character {
        '"' | '\\' | '\n' | '\t' => character.escape_default().to_string(),
        _ if printable(&character.to_string()).starts_with(character) => character.to_string(),
        _ => character.escape_unicode().to_string(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

fn without_placeholders(message: &str) -> String {
    let escape = |braces: &regex::Captures| {
        let text = Spanned { value: braces[0].to_owned(), span: Span { start: 0, end: 0 } };
        match parse_message(&text)[..] {
            [MessagePart::Value(_)] => format!("{{{}}}", text.value),
            _ => text.value,
        }
    };
    wording!(r"\{{[^{{}}]*\}}").replace_all(message, escape).into_owned()
}
