//! Reads a rulebook that was written for people or models into items.

/// A regex that is built when it is first needed.
macro_rules! regex {
    ($($part:expr),+ $(,)?) => {{
        static REGEX: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new(&[$($part),+].concat()).expect("a valid regex"));
        &*REGEX
    }};
}

mod blocks;
mod coderabbit;
mod examples;
mod items;
mod scope;
#[cfg(test)]
mod tests;
mod wording;

const MAX_BYTES: usize = 1 << 20;
const MAX_ITEMS: usize = 5000;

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

/// The items of the document at `path`, in their order. A relative path starts at the repository's root.
pub fn read(path: &str, text: &str) -> Result<Vec<Item>, String> {
    if text.len() > MAX_BYTES {
        return Err(format!("{path} is over the limit of 1 MiB for a rulebook; split it"));
    }
    if text.contains('\0') {
        return Err(format!("{path} is not text; save it as Markdown or plain text"));
    }
    let text = text
        .trim_start_matches('\u{feff}')
        .replace("\r\n", "\n")
        .replace('\r', "\n")
        .replace('\u{a0}', " ");
    let is_yaml = noticer_languages::language_of(&path.to_lowercase()).name == "yaml";
    let items = if is_yaml { coderabbit::read(&text) } else { markdown(path, &text) };
    let items = items.map_err(|why| format!("{path}: {why}"))?;
    Ok(items.into_iter().map(|item| Item { path: path.into(), ..item }).collect())
}

fn markdown(path: &str, text: &str) -> Result<Vec<Item>, String> {
    let front = scope::FrontMatter::of(text)?;
    let mut blocks =
        blocks::parse(&text[front.length..], wording::newlines(&text[..front.length]) + 1)?;
    if !blocks.iter().any(|block| matches!(block.kind, blocks::Kind::Heading(_))) {
        blocks.splice(..0, front.title);
    }
    let mut items = Vec::new();
    items::read(&blocks, &front.globs, &mut items)?;
    scope::confine(path, &mut items);
    Ok(items)
}
