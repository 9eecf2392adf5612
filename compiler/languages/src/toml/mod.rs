//! TOML.

use crate::settings::{between, spelling};
use crate::{Dialect, Language, Node, Settings, Traits};

static DIALECTS: [Dialect; 1] = [Dialect::new(
    "toml",
    &TOML,
    &["toml"],
    || tree_sitter_toml_ng::LANGUAGE.into(),
    tree_sitter_toml_ng::NODE_TYPES,
    &[tree_sitter_toml_ng::HIGHLIGHTS_QUERY],
)];

pub static TOML: Language = Language {
    name: "toml",
    dialects: &DIALECTS,
    traits: &[
        (Traits::COMMENT, "comment"),
        (Traits::BLOCK, "document table table_array_element inline_table"),
        (Traits::LIST, "array table_array_element"),
        (Traits::TOKEN, "string quoted_key"),
    ],
    settings: Some(Settings { key, value, string }),
    spelling,
    ..Language::BLANK
};

fn key(node: Node) -> Option<Node> {
    let is_entry = matches!(node.kind_name(), "pair" | "table" | "table_array_element");
    is_entry.then(|| node.code_children().next())?
}

/// A table's pairs are its own children, so it is its own value.
fn value(entry: Node) -> Option<Node> {
    if entry.kind_name() == "pair" { entry.code_children().nth(1) } else { Some(entry) }
}

fn string(node: Node<'_>) -> Option<&str> {
    let text = node.text();
    match node.kind_name() {
        "bare_key" => Some(text),
        "string" if text.starts_with("\"\"\"") || text.starts_with("'''") => {
            between(text, 3).map(|inner| inner.strip_prefix('\n').unwrap_or(inner))
        }
        "string" | "quoted_key" => between(text, 1),
        _ => None,
    }
}
