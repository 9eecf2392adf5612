//! JSON, with the comments and trailing commas of `tsconfig.json` and `.jsonc`.

use std::borrow::Cow;

use crate::settings::{between, spelling};
use crate::{Dialect, Language, Settings, Traits};

static DIALECTS: [Dialect; 1] = [Dialect::new(
    "json",
    &JSON,
    &["json", "jsonc"],
    || tree_sitter_json::LANGUAGE.into(),
    tree_sitter_json::NODE_TYPES,
    &[tree_sitter_json::HIGHLIGHTS_QUERY],
)];

pub static JSON: Language = Language {
    name: "json",
    dialects: &DIALECTS,
    traits: &[
        (Traits::COMMENT, "comment"),
        (Traits::BLOCK, "document object"),
        (Traits::LIST, "array"),
        (Traits::TOKEN, "string"),
    ],
    settings: Some(Settings {
        key: |node| (node.kind_name() == "pair").then(|| node.field("key"))?,
        value: |pair| pair.field("value"),
        string: |node| (node.kind_name() == "string").then(|| between(node.text(), 1))?,
    }),
    spelling,
    readable,
    ..Language::BLANK
};

/// The grammar knows neither trailing commas nor the plus in `1e+9`.
fn readable<'t>(text: &'t str, _: &Dialect) -> Cow<'t, [u8]> {
    let (bytes, mut readable) = (text.as_bytes(), Cow::Borrowed(text.as_bytes()));
    let last_of = |end: &str, from: usize| {
        text[from..].find(end).map_or(text.len(), |at| from + at + end.len() - 1)
    };
    let (mut at, mut comma) = (0, None);
    while let Some(&byte) = bytes.get(at) {
        match (byte, bytes.get(at + 1)) {
            (b'/', Some(b'/')) => at = last_of("\n", at),
            (b'/', Some(b'*')) => at = last_of("*/", at + 2),
            (b',', _) => comma = Some(at),
            (b'}' | b']', _) => {
                comma.take().into_iter().for_each(|at| readable.to_mut()[at] = b' ')
            }
            (b'e' | b'E', Some(b'+')) => readable.to_mut()[at + 1] = b'-',
            (b'"', _) => {
                (at, comma) = (at + 1, None);
                while let Some(&inner) = bytes.get(at).filter(|inner| !b"\"\n".contains(inner)) {
                    at += if inner == b'\\' { 2 } else { 1 };
                }
            }
            _ if byte.is_ascii_whitespace() => {}
            _ => comma = None,
        }
        at += 1;
    }
    readable
}
