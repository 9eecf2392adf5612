//! Fills a [`Tree`] from tree-sitter's, adopting decorators and parsing macro arguments on the way.

use std::ops::{ControlFlow, Range};
use std::sync::{Arc, OnceLock};

use tree_sitter::{ParseOptions, ParseState, Parser};

use super::arena::Lease;
use super::edits::edits;
use super::{Entry, NodeId, Part, Tree};
use crate::{Dialect, Slot, Traits};

/// Each level parses its text again. Deeper macros count as a syntax error, and so as a gap.
const MAX_MACRO_DEPTH: usize = 32;

/// With the tree comes that of `other`, another version of the text, if it could reuse this one.
pub(super) fn build(
    dialect: &'static Dialect,
    text: Arc<String>,
    other: Option<Arc<String>>,
    for_queries: bool,
) -> (Tree, Option<Tree>) {
    // SAFETY: with no queries, no tree of tree-sitter's is kept, and the parser is dropped before the lease.
    let lease = (!for_queries).then(|| unsafe { Lease::take() });
    let mut parser = Parser::new();
    parser.set_language(dialect.grammar()).expect("the grammars are built for this tree-sitter");
    let readable = |text| (dialect.language.readable)(text, dialect);
    let bytes = readable(&text);
    let raw = parse(&mut parser, &bytes, None, false)
        .expect("a parse that nothing cancels yields a tree");
    // Recovery from an error may go another way when it starts from an old tree.
    let other = other.as_ref().filter(|_| !raw.root_node().has_error()).and_then(|other| {
        let other_bytes = readable(other);
        let (edits, mut edited) = (edits(&bytes, &other_bytes)?, raw.clone());
        edits.iter().for_each(|edit| edited.edit(edit));
        let raw = parse(&mut parser, &other_bytes, Some(&edited), true);
        if let Some(lease) = &lease {
            lease.discard(edited);
        }
        Some((other.clone(), raw?))
    });
    let mut copy = |(text, raw): (Arc<String>, tree_sitter::Tree)| {
        let tree = Tree {
            dialect,
            tables: dialect.tables(),
            text,
            entries: Vec::with_capacity(raw.root_node().descendant_count()),
            errors: Vec::new(),
            parts: Vec::new(),
            by_kind: OnceLock::new(),
            scopes: OnceLock::new(),
            hashes: OnceLock::new(),
        };
        let (parser, lease) = (&mut parser, lease.as_ref());
        let mut builder = Builder { tree, parser, lease, decorators: None, macro_depth: 0 };
        builder.append(raw.root_node(), 0, 0);
        builder.keep(Part { tree: raw, text: None, shift: 0 });
        builder.tree.errors.sort_unstable();
        // Macros make it grow past its size, and trees are kept by the thousand.
        if builder.tree.entries.capacity() > builder.tree.entries.len() {
            builder.tree.entries = builder.tree.entries.clone();
        }
        builder.tree
    };
    (copy((text.clone(), raw)), other.map(copy))
}

/// With `flawless`, gives up at the first error, since recovering from one is slow.
fn parse(
    parser: &mut Parser,
    bytes: &[u8],
    old: Option<&tree_sitter::Tree>,
    flawless: bool,
) -> Option<tree_sitter::Tree> {
    let mut stop = |state: &ParseState| match flawless && state.has_error() {
        true => ControlFlow::Break(()),
        false => ControlFlow::Continue(()),
    };
    let options = ParseOptions::new().progress_callback(&mut stop);
    let mut read = |offset: usize, _| bytes.get(offset..).unwrap_or_default();
    let tree = parser.parse_with_options(&mut read, old, Some(options));
    // Otherwise the next parse would resume one that was given up.
    parser.reset();
    tree.filter(|tree| !flawless || !tree.root_node().has_error())
}

struct Builder<'a> {
    tree: Tree,
    parser: &'a mut Parser,
    /// There is none if tree-sitter's trees are kept for queries.
    lease: Option<&'a Lease>,
    /// The first of the decorators that wait for a definition.
    decorators: Option<NodeId>,
    macro_depth: usize,
}

impl Builder<'_> {
    /// Appends `top` and its descendants as the last child of `parent`.
    fn append(&mut self, top: tree_sitter::Node, shift: isize, mut parent: NodeId) {
        let flawed = top.has_error();
        let mut cursor = top.walk();
        loop {
            let node = cursor.node();
            let field = cursor.field_id().map_or(0, |field| field.get() as u8);
            let id = self.open(node, field, shift, parent);
            if flawed && is_fault(node) {
                self.note_error(id);
            }
            if !self.expand_macro(node, id, shift) && cursor.goto_first_child() {
                parent = id;
                continue;
            }
            self.close(id);
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return;
                }
                self.close(parent);
                parent = self.tree.entries[parent as usize].parent;
            }
        }
    }

    fn open(&mut self, node: tree_sitter::Node, field: u8, shift: isize, parent: NodeId) -> NodeId {
        let id = self.tree.entries.len() as NodeId;
        self.tree.entries.push(Entry {
            symbol: node.kind_id().min(self.tree.tables.error_symbol()),
            field,
            decorated: false,
            start: node.start_byte().wrapping_add_signed(shift) as u32,
            end: node.end_byte().wrapping_add_signed(shift) as u32,
            parent,
            after: NodeId::MAX,
        });
        let Some(first) = self.decorators else { return id };
        let opened = self.tree.node(id);
        let is_next = self.tree.entries[first as usize].parent == parent
            && opened.is(Traits::NAMED)
            && !opened.is(Traits::DECORATOR | Traits::COMMENT);
        if is_next {
            self.decorators = None;
        }
        if is_next && node.child_count() > 0 { self.adopt(first) } else { id }
    }

    fn close(&mut self, id: NodeId) {
        let after = self.tree.entries.len() as NodeId;
        let entry = &mut self.tree.entries[id as usize];
        entry.after = after;
        let parent = entry.parent;
        if self.tree.node(id).is(Traits::DECORATOR)
            && self.tree.node(parent).is(Traits::TRANSPARENT)
        {
            let waiting =
                self.decorators.filter(|&first| self.tree.entries[first as usize].parent == parent);
            self.decorators = waiting.or(Some(id));
        }
    }

    /// Moves the node just opened in front of the decorators that start at `first`, as their parent.
    fn adopt(&mut self, first: NodeId) -> NodeId {
        let entries = &mut self.tree.entries[first as usize..];
        entries.rotate_right(1);
        entries[0].decorated = true;
        for entry in &mut entries[1..] {
            entry.parent = if entry.parent < first { first } else { entry.parent + 1 };
            entry.after += 1;
        }
        self.tree.errors.iter_mut().rev().take_while(|id| **id >= first).for_each(|id| *id += 1);
        first
    }

    fn note_error(&mut self, id: NodeId) {
        let is_open = |&last: &NodeId| self.tree.entries[last as usize].after == NodeId::MAX;
        if !self.tree.errors.last().is_some_and(is_open) {
            self.tree.errors.push(id);
        }
    }

    /// If `node` holds a macro's arguments, appends its children with those that parse as trees.
    fn expand_macro(&mut self, node: tree_sitter::Node, id: NodeId, shift: isize) -> bool {
        let readings = self.tree.dialect.language.macro_readings;
        if readings.is_empty()
            || !self.tree.node(id).fills(Slot::MACRO_ARGUMENTS)
            || node.has_error()
        {
            return false;
        }
        let children: Vec<_> = node.children(&mut node.walk()).collect();
        let [open, inner @ .., close] = &children[..] else { return false };
        let arguments = || inner.split_inclusive(|token| token.kind() == ",").map(split_comma);
        // A lone name or literal is the same node whether it is parsed or not.
        let is_plain = |tokens: Tokens| {
            tokens.len() < 2 && tokens.iter().all(|token| token.kind_id() != node.kind_id())
        };
        if arguments().all(|(tokens, _)| is_plain(tokens)) {
            return false;
        }
        if self.macro_depth == MAX_MACRO_DEPTH {
            self.note_error(id);
            return false;
        }
        self.macro_depth += 1;
        self.append(*open, shift, id);
        let bracket = readings.iter().find(|(bracket, ..)| open.kind().starts_with(*bracket));
        if !self.graft(
            open.end_byte()..close.start_byte(),
            bracket.unwrap_or(&readings[0]),
            shift,
            id,
        ) {
            for (tokens, comma) in arguments() {
                let range = || tokens[0].start_byte()..tokens[tokens.len() - 1].end_byte();
                let parsed = !is_plain(tokens) && self.graft(range(), &readings[0], shift, id);
                let flat = if parsed { &[] } else { tokens };
                flat.iter().chain(comma).for_each(|token| self.append(*token, shift, id));
            }
        }
        self.append(*close, shift, id);
        self.macro_depth -= 1;
        true
    }

    /// Appends the nodes that `range` parses as, if it does.
    fn graft(
        &mut self,
        range: Range<usize>,
        reading: &(char, &str, &str),
        shift: isize,
        parent: NodeId,
    ) -> bool {
        let (_, before, after) = reading;
        let range = range.start.wrapping_add_signed(shift)..range.end.wrapping_add_signed(shift);
        let text = [before, &self.tree.text[range.clone()], after].concat();
        let Some(tree) = parse(self.parser, text.as_bytes(), None, true) else {
            return false;
        };
        let inside = before.len()..before.len() + range.len();
        let Some(brackets) =
            tree.root_node().descendant_for_byte_range(inside.start - 1, inside.end + 1)
        else {
            return false;
        };
        let shift = range.start as isize - inside.start as isize;
        for child in brackets
            .children(&mut brackets.walk())
            .filter(|child| inside.contains(&child.start_byte()))
        {
            self.append(child, shift, parent);
        }
        self.keep(Part { tree, text: Some(text), shift });
        true
    }

    fn keep(&mut self, part: Part) {
        match self.lease {
            Some(lease) => lease.discard(part.tree),
            None => self.tree.parts.push(part),
        }
    }
}

/// A token that the parser had to invent may be hidden, so that only its parent shows the fault.
fn is_fault(node: tree_sitter::Node) -> bool {
    node.is_error()
        || node.is_missing()
        || node.has_error() && !node.children(&mut node.walk()).any(|child| child.has_error())
}

type Tokens<'a, 't> = &'a [tree_sitter::Node<'t>];

fn split_comma<'a, 't>(argument: Tokens<'a, 't>) -> (Tokens<'a, 't>, Tokens<'a, 't>) {
    let has_comma = argument.last().is_some_and(|token| token.kind() == ",");
    argument.split_at(argument.len() - usize::from(has_comma))
}
