//! Moving about in a [`Tree`].

use std::iter::successors;
use std::ops::Range;

use super::{Entry, NodeId, Tree};
use crate::dialect::Symbol;
use crate::{Kind, Language, Slot, Traits};

#[derive(Clone, Copy)]
pub struct Node<'t> {
    pub tree: &'t Tree,
    pub id: NodeId,
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id && std::ptr::eq(self.tree, other.tree)
    }
}

impl<'t> Node<'t> {
    fn entry(self) -> &'t Entry {
        &self.tree.entries[self.id as usize]
    }

    fn symbol(self) -> &'static Symbol {
        &self.tree.tables.symbols[usize::from(self.entry().symbol)]
    }

    pub fn language(self) -> &'static Language {
        self.tree.dialect.language
    }

    pub fn kind(self) -> Kind {
        self.symbol().kind
    }

    /// The name of a named node's kind. It is empty for a token, whose text says what it is.
    pub fn kind_name(self) -> &'static str {
        if self.is(Traits::NAMED) { self.symbol().name } else { "" }
    }

    /// Whether the node has any of these traits.
    pub fn is(self, traits: Traits) -> bool {
        self.symbol().traits.intersects(traits)
    }

    pub fn is_token(self, text: &str) -> bool {
        !self.is(Traits::NAMED) && self.symbol().name == text
    }

    /// A named node that is no comment.
    pub fn is_code(self) -> bool {
        self.is(Traits::NAMED) && !self.is(Traits::COMMENT | Traits::LAYOUT)
    }

    /// Whether the node stands in any of these slots of its parent.
    pub fn fills(self, slot: Slot) -> bool {
        let entry = self.entry();
        let parent = &self.tree.entries[entry.parent as usize];
        self.tree.tables.slot(parent.symbol, entry.field).intersects(slot) && self.is_code()
    }

    /// The field of its parent that the node fills, or nothing.
    pub fn role(self) -> &'static str {
        self.tree.tables.fields[usize::from(self.entry().field)]
    }

    pub fn range(self) -> Range<usize> {
        self.entry().start as usize..self.entry().end as usize
    }

    /// The range with the node's decorators.
    pub fn extent(self) -> Range<usize> {
        let first = if self.entry().decorated { self.tree.node(self.id + 1) } else { self };
        first.range().start..self.range().end
    }

    pub fn text(self) -> &'t str {
        self.tree.text.get(self.range()).unwrap_or_default()
    }

    pub fn parent(self) -> Option<Node<'t>> {
        (self.id != 0).then(|| self.tree.node(self.entry().parent))
    }

    pub fn parent_is(self, traits: Traits) -> bool {
        self.parent().is_some_and(|parent| parent.is(traits))
    }

    /// The node itself, then its ancestors.
    pub fn lineage(self) -> impl Iterator<Item = Node<'t>> {
        successors(Some(self), |node| node.parent())
    }

    /// The ids of the descendants.
    pub fn inner(self) -> Range<NodeId> {
        self.id + 1..self.entry().after
    }

    /// The node itself, then its descendants.
    pub fn subtree(self) -> impl Iterator<Item = Node<'t>> {
        (self.id..self.inner().end).map(|id| self.tree.node(id))
    }

    /// Whether `id` is this node or a descendant.
    pub fn contains(self, id: NodeId) -> bool {
        (self.id..self.inner().end).contains(&id)
    }

    pub fn children(self) -> impl Iterator<Item = Node<'t>> + Clone {
        let first = self.inner().next().map(|id| self.tree.node(id));
        successors(first, |child| child.next_sibling())
    }

    pub fn code_children(self) -> impl Iterator<Item = Node<'t>> + Clone {
        self.children().filter(|child| child.is_code())
    }

    pub fn only_code_child(self) -> Option<Node<'t>> {
        let mut children = self.code_children();
        children.next().filter(|_| children.next().is_none())
    }

    pub fn field(self, name: &str) -> Option<Node<'t>> {
        self.children().find(|child| child.role() == name)
    }

    pub fn child_in(self, slot: Slot) -> Option<Node<'t>> {
        // A long list is not searched for what it cannot hold.
        let may_have = self.symbol().slots.intersects(slot);
        may_have.then(|| self.children().find(|child| child.fills(slot)))?
    }

    pub fn child_of_kind(self, kind: &str) -> Option<Node<'t>> {
        self.children().find(|child| child.kind_name() == kind)
    }

    pub fn next_sibling(self) -> Option<Node<'t>> {
        let after = self.entry().after;
        (after < self.parent()?.entry().after).then(|| self.tree.node(after))
    }

    pub fn previous_sibling(self) -> Option<Node<'t>> {
        let parent = self.parent().filter(|parent| parent.id + 1 != self.id)?;
        self.tree.node(self.id - 1).lineage().find(|node| node.entry().parent == parent.id)
    }

    pub fn later_siblings(self) -> impl Iterator<Item = Node<'t>> {
        successors(self.next_sibling(), |node| node.next_sibling())
    }

    /// Nearest first.
    pub fn earlier_siblings(self) -> impl Iterator<Item = Node<'t>> {
        successors(self.previous_sibling(), |node| node.previous_sibling())
    }

    /// Whether the node is one of a block's statements or members.
    pub fn is_statement(self) -> bool {
        self.is_code() && self.parent_is(Traits::BLOCK) && !self.is(Traits::SPLICED)
    }

    /// What stands inside any parentheses.
    pub fn unparenthesized(self) -> Node<'t> {
        let inside =
            |node: &Node<'t>| node.is(Traits::PARENTHESES).then(|| node.only_code_child())?;
        successors(Some(self), inside).last().unwrap_or(self)
    }

    pub fn body(self) -> Option<Node<'t>> {
        if (self.language().title)(self).is_some() {
            let mut arguments = self.child_in(Slot::ARGUMENTS)?.children();
            return arguments.find(|argument| argument.is(Traits::FUNCTION))?.body();
        }
        let last_block = || self.children().filter(|child| child.is(Traits::BLOCK)).last();
        self.child_in(Slot::BODY).or_else(|| self.field("body")).or_else(last_block)
    }
}
