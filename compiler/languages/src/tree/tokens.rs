//! A node's tokens: what is left of it without comments and layout.

use std::borrow::Cow;

use smallvec::SmallVec;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::{Node, Tree};
use crate::Traits;

impl<'t> Node<'t> {
    /// Whether the node counts as a single token.
    pub fn is_leaf(self) -> bool {
        self.inner().is_empty() || self.is(Traits::TOKEN)
    }

    pub fn spelling(self) -> Cow<'t, str> {
        (self.language().spelling)(self)
    }

    /// Whether the node could be left out with no change of meaning.
    pub fn is_layout(self) -> bool {
        if self.is(Traits::COMMENT | Traits::LAYOUT) {
            return true;
        }
        let Some(parent) = self.parent() else { return false };
        if self.is(Traits::NAMED) {
            let is_stray = self.text() == ";" && parent.is(Traits::BLOCK);
            return self.inner().is_empty()
                && !self.is(Traits::BLOCK)
                && self.spelling().is_empty()
                || is_stray;
        }
        match self.text() {
            "" | "\n" => true,
            "," if parent.is(Traits::BLOCK) => true,
            "," => {
                self.is_trailing()
                    && !(parent.is(Traits::TUPLE) && parent.only_code_child().is_some())
            }
            ";" => {
                self.language().optional_semicolons
                    && !parent.is(Traits::HEADER)
                    && self.role().is_empty()
            }
            "(" | ")" => parent.has_idle_parentheses(),
            _ => false,
        }
    }

    fn is_trailing(self) -> bool {
        let next =
            self.later_siblings().find(|sibling| !sibling.is(Traits::COMMENT | Traits::LAYOUT));
        next.is_none_or(|next| matches!(next.text(), ")" | "]" | "}" | ">" | "|"))
    }

    fn has_idle_parentheses(self) -> bool {
        if self.is(Traits::BARE) {
            return self.code_children().next().is_some();
        }
        // Without its parentheses, `{a}` might be a block and `a, b` two arguments.
        let is_sequence = |inner: Node| {
            inner.children().any(|c| c.is_token(","))
                && inner.children().next().is_some_and(Node::is_code)
        };
        let stands_alone = |inner: Node| !inner.text().starts_with('{') && !is_sequence(inner);
        self.is(Traits::PARENTHESES)
            && self.parent_is(
                Traits::LOOSE | Traits::TRANSPARENT | Traits::STATEMENT | Traits::PARENTHESES,
            )
            && self.only_code_child().is_some_and(stands_alone)
    }

    /// The tokens, in order.
    pub fn tokens(self) -> impl Iterator<Item = Node<'t>> {
        let (mut next, end) = (self.id, self.inner().end);
        std::iter::from_fn(move || {
            while next < end {
                let node = self.tree.node(next);
                let is_layout = node.is_layout();
                next = if is_layout || node.is_leaf() { node.inner().end } else { next + 1 };
                if !is_layout && node.is_leaf() {
                    return Some(node);
                }
            }
            None
        })
    }

    /// The children that a code pattern is compared with.
    pub fn parts(self) -> SmallVec<[Node<'t>; 8]> {
        let mut parts = SmallVec::new();
        let is_idle =
            |child: &Node| self.is(Traits::BARE) && (child.is_token("(") || child.is_token(")"));
        for child in self
            .children()
            .filter(|child| !child.is(Traits::SEPARATOR) && !child.is_layout() && !is_idle(child))
        {
            if child.is(Traits::SPLICED) { parts.extend(child.parts()) } else { parts.push(child) }
        }
        parts
    }
}

/// Hashes that are equal for nodes with equal tokens in the same structure, worked out as needed.
pub struct TokenHashes {
    /// By node id, with zero for those not yet known.
    known: Vec<u64>,
}

impl TokenHashes {
    pub fn new(tree: &Tree) -> Self {
        TokenHashes { known: vec![0; tree.entries.len()] }
    }

    /// `respell` may give a token another hash than its spelling's. It must not change between calls.
    pub fn of(&mut self, top: Node, respell: impl Fn(Node) -> Option<u64>) -> u64 {
        let mut stack = vec![(top, false)];
        while let Some((node, children_done)) = stack.pop() {
            if self.known[node.id as usize] != 0 {
                continue;
            }
            let children = node.children().filter(|child| !child.is_layout());
            self.known[node.id as usize] = if node.is_leaf() {
                respell(node).unwrap_or_else(|| xxh3_64(node.spelling().as_bytes()))
            } else if children_done {
                // A node with one child hashes as that child, so wrappers make no difference.
                let hashes = children.map(|child| self.known[child.id as usize]);
                hashes
                    .reduce(|all, next| xxh3_64_with_seed(&next.to_le_bytes(), all))
                    .unwrap_or(xxh3_64(b""))
            } else {
                stack.push((node, true));
                stack.extend(children.map(|child| (child, false)));
                continue;
            };
        }
        self.known[top.id as usize]
    }
}
