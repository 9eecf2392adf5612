//! YAML.

use std::borrow::Cow;

use crate::settings::{between, spelling};
use crate::{Dialect, Language, Node, Settings, Traits};

/// The grammar's scanner overruns its buffer at about twice this depth.
const MAX_INDENTS: usize = 120;

static DIALECTS: [Dialect; 1] = [Dialect::new(
    "yaml",
    &YAML,
    &["yaml", "yml"],
    || tree_sitter_yaml::LANGUAGE.into(),
    tree_sitter_yaml::NODE_TYPES,
    &[tree_sitter_yaml::HIGHLIGHTS_QUERY],
)];

pub static YAML: Language = Language {
    name: "yaml",
    dialects: &DIALECTS,
    traits: &[
        (Traits::COMMENT, "comment"),
        (Traits::BLOCK, "stream block_mapping flow_mapping"),
        (Traits::LIST, "block_sequence flow_sequence"),
        (Traits::WRAPPER, "document block_node flow_node block_sequence_item plain_scalar"),
        (Traits::TOKEN, "double_quote_scalar single_quote_scalar block_scalar"),
    ],
    settings: Some(Settings {
        key: |node| node.kind_name().ends_with("_pair").then(|| part(node, "key"))?,
        value: |pair| part(pair, "value"),
        string,
    }),
    spelling,
    readable,
    ..Language::BLANK
};

/// A pair's key or value, without its anchor, its tag and the nodes that only wrap it.
fn part<'t>(pair: Node<'t>, field: &str) -> Option<Node<'t>> {
    let inner = |node: &Node<'t>| node.is(Traits::WRAPPER).then(|| node.code_children().last())?;
    std::iter::successors(pair.field(field), inner).last()
}

fn string(node: Node<'_>) -> Option<&str> {
    match node.kind_name() {
        "string_scalar" => Some(node.text()),
        "double_quote_scalar" | "single_quote_scalar" => between(node.text(), 1),
        "block_scalar" => Some(node.text().split_once('\n').map_or("", |(_, body)| body.trim())),
        _ => None,
    }
}

/// Ends the text with a syntax error at the first line that nests too deep.
fn readable<'t>(text: &'t str, _: &Dialect) -> Cow<'t, [u8]> {
    let (mut start, mut indents) = (0, Vec::new());
    for line in text.split_inclusive('\n') {
        let content = line.trim_start_matches([' ', '\t']);
        if !content.starts_with(['\n', '#']) {
            while indents.pop_if(|outer| *outer >= line.len() - content.len()).is_some() {}
            // Each of the marks in `- - a` opens a level, and so may what follows them.
            let marks = line.len() - content.trim_start_matches([' ', '\t', '-', '?', ':']).len();
            let opens = |&at: &usize| {
                line.as_bytes().get(at).is_some_and(|byte| !byte.is_ascii_whitespace())
                    && (at == 0 || line.as_bytes()[at - 1].is_ascii_whitespace())
            };
            indents.extend((0..=marks).filter(opens));
        }
        if indents.len() > MAX_INDENTS {
            return [&text.as_bytes()[..start], b"]"].concat().into();
        }
        start += line.len();
    }
    text.as_bytes().into()
}
