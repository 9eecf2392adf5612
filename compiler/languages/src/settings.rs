//! Files that hold settings rather than a program: their entries, keys and scalars.

use std::borrow::Cow;

use crate::{Node, Traits};

/// Real settings stay far below these, which keep a deep file from costing its square.
const MAX_DEPTH: usize = 256;
const MAX_KEY_BYTES: usize = 4096;

/// How a language writes its entries.
pub struct Settings {
    /// If the node is an entry, the key that it writes. Its named tokens are the segments.
    pub key: for<'t> fn(Node<'t>) -> Option<Node<'t>>,
    pub value: for<'t> fn(Node<'t>) -> Option<Node<'t>>,
    /// If the node is a string or a key's segment, what stands between its delimiters.
    pub string: for<'t> fn(Node<'t>) -> Option<&'t str>,
}

impl<'t> Node<'t> {
    fn settings(self) -> Option<&'static Settings> {
        self.language().settings.as_ref()
    }

    pub fn is_entry(self) -> bool {
        self.written_key().is_some()
    }

    fn written_key(self) -> Option<Node<'t>> {
        (self.settings()?.key)(self)
    }

    /// The segments of the key that an entry itself writes.
    pub(crate) fn key_segments(self) -> impl Iterator<Item = Node<'t>> {
        self.written_key().into_iter().flat_map(Node::tokens).filter(|token| token.is_code())
    }

    /// The keys from the top of the file down to this node, joined with dots, unless it is too deep.
    pub fn dotted_key(self) -> Option<String> {
        let (mut entries, mut bytes) = (Vec::new(), 0);
        for (depth, node) in self.lineage().enumerate() {
            bytes += node.written_key().map_or(0, |key| key.range().len());
            if depth > MAX_DEPTH || bytes > MAX_KEY_BYTES {
                return None;
            }
            entries.push(node);
        }
        let segments = entries.into_iter().rev().flat_map(Node::key_segments);
        let segments = segments.map(|segment| segment.unquoted().unwrap_or(segment.text()));
        Some(segments.collect::<Vec<_>>().join("."))
    }

    /// Whether other entries may have the same dotted key, since array indexes are no part of it.
    pub fn is_in_array(self) -> bool {
        self.lineage().take(MAX_DEPTH).any(|node| node.is(Traits::LIST))
    }

    pub fn entry_value(self) -> Option<Node<'t>> {
        (self.settings().filter(|_| self.is_entry())?.value)(self)
    }

    /// A string of a settings file without its quotes. Escapes stay as they are written.
    pub fn unquoted(self) -> Option<&'t str> {
        (self.settings()?.string)(self)
    }
}

/// The choice of quotes is layout, but `"1"` is not `1`.
pub(crate) fn spelling(token: Node<'_>) -> Cow<'_, str> {
    token.unquoted().map_or(token.text().into(), |string| format!("\"{string}").into())
}

/// The text without this many bytes at each end.
pub(crate) fn between(text: &str, delimiter: usize) -> Option<&str> {
    text.get(delimiter..text.len().checked_sub(delimiter)?)
}
