//! A file's syntax as one array in source order, filled by a single walk of tree-sitter's tree.
//!
//! A node's descendants are the ids that follow it, so "inside" is a comparison, the parent is a
//! look-up, and nothing that reads a tree needs to recurse.

pub(crate) mod arena;
mod build;
mod edits;
mod names;
mod node;
mod tokens;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use tree_sitter::{Query, QueryCursor, StreamingIterator};

pub use names::Path;
pub use node::Node;
pub use tokens::TokenHashes;

use crate::dialect::Tables;
use crate::{Dialect, Kind, Scopes};

pub type NodeId = u32;

pub struct Tree {
    pub dialect: &'static Dialect,
    tables: &'static Tables,
    text: Arc<String>,
    entries: Vec<Entry>,
    /// Nodes that did not parse, outermost only.
    errors: Vec<NodeId>,
    /// Tree-sitter's own trees: the file's, then those of macro arguments.
    parts: Vec<Part>,
    /// The ids sorted by symbol, and where each symbol's start.
    by_kind: OnceLock<(Vec<NodeId>, Vec<u32>)>,
    scopes: OnceLock<Scopes>,
    hashes: OnceLock<TokenHashes>,
}

#[derive(Clone, Copy)]
struct Entry {
    symbol: u16,
    field: u8,
    /// Its first children are decorators that start before it does.
    decorated: bool,
    start: u32,
    end: u32,
    parent: NodeId,
    /// The first id that is not a descendant.
    after: NodeId,
}

struct Part {
    tree: tree_sitter::Tree,
    /// The wrapped text, unless this is the file's own tree.
    text: Option<String>,
    /// What to add to an offset in this tree to get one in the file.
    shift: isize,
}

impl Tree {
    /// `for_queries` keeps tree-sitter's own trees, which are large, for [`Tree::query`].
    pub fn parse(dialect: &'static Dialect, text: Arc<String>, for_queries: bool) -> Tree {
        build::build(dialect, text, None, for_queries).0
    }

    /// Parses `text`, and for little more another version of it, if they are alike and have no error.
    pub fn parse_versions(
        dialect: &'static Dialect,
        text: Arc<String>,
        other: Arc<String>,
    ) -> (Tree, Option<Tree>) {
        build::build(dialect, text, Some(other), false)
    }

    pub fn root(&self) -> Node<'_> {
        self.node(0)
    }

    pub fn node(&self, id: NodeId) -> Node<'_> {
        Node { tree: self, id }
    }

    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = Node<'_>> + ExactSizeIterator {
        (0..self.entries.len() as NodeId).map(|id| self.node(id))
    }

    pub fn errors(&self) -> impl Iterator<Item = Node<'_>> {
        self.errors.iter().map(|&id| self.node(id))
    }

    /// The nodes of one kind, in source order.
    pub fn of_kind(&self, kind: Kind) -> &[NodeId] {
        let Some(symbol) = self.tables.symbol_of(kind) else { return &[] };
        let (ids, starts) = self.by_kind.get_or_init(|| {
            let mut starts = vec![0; self.tables.symbols.len() + 1];
            self.entries.iter().for_each(|entry| starts[usize::from(entry.symbol)] += 1);
            (1..starts.len()).for_each(|symbol| starts[symbol] += starts[symbol - 1]);
            let mut ids = vec![0; self.entries.len()];
            for (id, entry) in self.entries.iter().enumerate().rev() {
                let start = &mut starts[usize::from(entry.symbol)];
                *start -= 1;
                ids[*start as usize] = id as NodeId;
            }
            (ids, starts)
        });
        &ids[starts[symbol] as usize..starts[symbol + 1] as usize]
    }

    pub fn scopes(&self) -> &Scopes {
        self.scopes.get_or_init(|| Scopes::new(self))
    }

    /// For each node, the nearest of itself and its ancestors that is `wanted`, or else the root.
    pub fn nearest(&self, wanted: impl Fn(Node) -> bool) -> Vec<NodeId> {
        let mut nearest = Vec::with_capacity(self.entries.len());
        for node in self.nodes() {
            let inherited =
                node.parent().filter(|_| !wanted(node)).map(|parent| nearest[parent.id as usize]);
            nearest.push(inherited.unwrap_or(node.id));
        }
        nearest
    }

    /// The first id whose node, with its decorators, starts at or after `offset`.
    pub fn first_from(&self, offset: usize) -> NodeId {
        let (mut low, mut high) = (0, self.entries.len() as NodeId);
        while low < high {
            let middle = low + (high - low) / 2;
            if self.node(middle).extent().start < offset { low = middle + 1 } else { high = middle }
        }
        low
    }

    /// The innermost node that covers `range`.
    pub fn covering(&self, range: Range<usize>) -> Node<'_> {
        let last = self.node(self.first_from(range.start + 1).saturating_sub(1));
        last.lineage().find(|node| node.range().end >= range.end).unwrap_or(self.root())
    }

    /// The nodes that tree-sitter's engine captures as `@match`, in source order.
    pub fn query(&self, query: &Query) -> Vec<NodeId> {
        let capture = query.capture_index_for_name("match");
        let mut cursor = QueryCursor::new();
        let mut found = Vec::new();
        for part in &self.parts {
            let text = part.text.as_ref().unwrap_or(&self.text);
            let mut matches = cursor.matches(query, part.tree.root_node(), text.as_bytes());
            while let Some(matched) = matches.next() {
                let captured = matched.captures().iter().filter(|each| Some(each.index) == capture);
                for each in captured {
                    found.extend(self.find(each.node, part.shift));
                }
            }
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    /// Our node for one of tree-sitter's. There is none for the code wrapped around a macro's
    /// arguments, nor for the flat tokens that parsed arguments replace.
    fn find(&self, node: tree_sitter::Node, shift: isize) -> Option<NodeId> {
        let range = node.start_byte().checked_add_signed(shift)?
            ..node.end_byte().checked_add_signed(shift)?;
        let symbol = node.kind_id().min(self.tables.error_symbol());
        let same_kind = self.of_kind(self.tables.symbols[usize::from(symbol)].kind);
        let end = same_kind.partition_point(|&id| self.node(id).extent().start <= range.start);
        // Nodes of one kind that start together nest, so their ends fall.
        let start = self.node(*same_kind[..end].last()?).extent().start;
        let together = &same_kind
            [same_kind[..end].partition_point(|&id| self.node(id).extent().start < start)..end];
        let at = together.partition_point(|&id| self.node(id).range().end > range.end);
        together.get(at).copied().filter(|&id| self.node(id).range() == range)
    }
}
