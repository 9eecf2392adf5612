//! Reads a rulebook that was written for people or models into items.

/// One thing that a document says.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Item {
    pub path: String,
    /// Counted from 1.
    pub line: u32,
    /// On one line, with code in backticks and no other markup.
    pub text: String,
    /// What stands beneath it: exceptions, reasons and details.
    pub details: Vec<String>,
    /// The headings and lead-ins above it, outermost first, such as `Python` and `Never use:`.
    pub context: Vec<String>,
    /// The files that the document, or this part of it, applies to. With none, all.
    pub globs: Vec<String>,
    pub snippets: Vec<Snippet>,
    /// Why it is no rule, as when it is a build command.
    pub not_a_rule: Option<&'static str>,
}

/// A block of code that belongs to an item.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Snippet {
    /// As the fence names it.
    pub language: String,
    /// Whether the document shows it as good or as bad, if it says.
    pub is_good: Option<bool>,
    pub code: String,
}

/// The items of the document at `path`, in their order.
pub fn read(path: &str, text: &str) -> Result<Vec<Item>, String> {
    let lines = (1..).zip(text.lines().map(str::trim));
    let items = lines.filter(|(_, text)| !text.is_empty() && !text.starts_with('#'));
    Ok(items
        .map(|(line, text)| Item {
            path: path.into(),
            line,
            text: text.trim_start_matches(['-', '*', ' ']).into(),
            ..Item::default()
        })
        .collect())
}
