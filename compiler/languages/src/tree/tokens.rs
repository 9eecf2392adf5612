//! A node's tokens: what is left of it without comments and layout.

use std::borrow::Cow;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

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

    /// Its [`TokenHashes`] entry with no token respelt, which the tree remembers.
    pub fn token_hash(self) -> u64 {
        self.tree.hashes.get_or_init(|| TokenHashes::new(self.tree)).of(self, |_| None)
    }

    /// Whether the node could be left out with no change of meaning.
    pub fn is_layout(self) -> bool {
        if self.is(Traits::COMMENT | Traits::LAYOUT) {
            return true;
        }
        let is_short = self.range().len() <= 1;
        let Some(parent) = self.parent() else { return false };
        if self.is(Traits::NAMED) {
            let is_stray = is_short && self.text() == ";" && parent.is(Traits::BLOCK);
            return self.inner().is_empty()
                && !self.is(Traits::BLOCK)
                && (is_short || !self.is(Traits::IDENTIFIER))
                && self.spelling().is_empty()
                || is_stray;
        }
        is_short
            && match self.text() {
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
    known: Vec<AtomicU64>,
}

impl TokenHashes {
    pub fn new(tree: &Tree) -> Self {
        TokenHashes { known: tree.entries.iter().map(|_| AtomicU64::new(0)).collect() }
    }

    /// `respell` may give a token another hash than its spelling's. It must not change between calls.
    pub fn of(&self, top: Node, respell: impl Fn(Node) -> Option<u64>) -> u64 {
        let known =
            |node: Node| Some(self.known[node.id as usize].load(Relaxed)).filter(|it| *it != 0);
        // The nodes being hashed, each with the hash of its children so far.
        let mut open: SmallVec<[(Node, Option<u64>); 16]> = SmallVec::new();
        let mut node = top;
        loop {
            let mut hash = None;
            if node == top || !node.is_layout() {
                let spell = || respell(node).unwrap_or_else(|| xxh3_64(node.spelling().as_bytes()));
                hash = known(node).or_else(|| node.is_leaf().then(spell));
                if hash.is_none() {
                    open.push((node, None));
                    node = node.tree.node(node.id + 1);
                    continue;
                }
            }
            let next = node.inner().end;
            loop {
                hash.inspect(|hash| self.known[node.id as usize].store(*hash, Relaxed));
                let Some((parent, all)) = open.last_mut() else { return hash.unwrap_or_default() };
                // A node with one child hashes as that child, so wrappers make no difference.
                let mix = |all, next: u64| xxh3_64_with_seed(&next.to_le_bytes(), all);
                *all = all.iter().copied().chain(hash).reduce(mix);
                if parent.contains(next) {
                    break;
                }
                (node, hash) = (*parent, Some(all.unwrap_or(xxh3_64(b""))));
                open.pop();
            }
            node = node.tree.node(next);
        }
    }
}
