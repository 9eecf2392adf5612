//! What a node is called, and the names that it is made of.

use std::iter::successors;

use smallvec::SmallVec;

use super::Node;
use crate::{Slot, Traits};

/// The segments of a name as written, such as `os`, `path` and `join`.
pub type Path<'t> = SmallVec<[Node<'t>; 4]>;

/// No real name is longer, and a limit keeps a long chain of members from costing its square.
const MAX_SEGMENTS: usize = 32;

impl<'t> Node<'t> {
    /// A definition's or variable's name, a call's or member's last segment, or an identifier itself.
    pub fn name(self) -> Option<Node<'t>> {
        if self.language().settings.is_some() {
            return self.key_segments().last();
        }
        self.own_name().or_else(|| {
            let is_named_by_parent = self.is(Traits::DEFINITION) && self.fills(Slot::VALUE);
            self.parent().filter(|_| is_named_by_parent)?.own_name()
        })
    }

    fn own_name(self) -> Option<Node<'t>> {
        let mut node = self;
        loop {
            if node.is(Traits::IDENTIFIER) {
                return Some(node);
            }
            let lead = Slot::CALLEE | Slot::CORE | Slot::NAME | Slot::VARIABLE | Slot::PARAMETER;
            if let Some(name) =
                node.property().or_else(|| node.field("name").filter(|name| !name.fills(lead)))
            {
                return Some(name);
            }
            if node.is(Traits::DEFINITION) && node.child_in(Slot::NAME).is_none() {
                return None;
            }
            let sole_part = || node.only_code_child().filter(|part| part.fills(Slot::DESTRUCTURES));
            match node.child_in(lead).or_else(sole_part) {
                // Calling the result of a call names nothing.
                Some(next) if next.fills(Slot::CALLEE) && next.is_call() => return None,
                Some(next) => node = next,
                None => return (node != self && node.fills(Slot::NAME)).then_some(node),
            }
        }
    }

    /// The name by which a function, class or test is known, if the node is one and has one.
    pub fn definition_name(self) -> Option<Node<'t>> {
        if self.is(Traits::DEFINITION) { self.name() } else { (self.language().title)(self) }
    }

    /// A definition with what only wraps it, such as `export const f =`.
    pub fn with_wrappers(self) -> Node<'t> {
        let wrapper = |node: &Node<'t>| {
            let parent = node.parent()?;
            let names_it = node.fills(Slot::VALUE) && node.is(Traits::DEFINITION);
            (names_it || parent.is(Traits::WRAPPER) && parent.only_code_child().is_some())
                .then_some(parent)
        };
        successors(Some(self), wrapper).last().unwrap_or(self)
    }

    pub fn is_call(self) -> bool {
        self.child_in(Slot::CALLEE | Slot::ARGUMENTS).is_some()
    }

    /// An identifier that stands for something in scope, unlike a member's name or a label.
    pub fn is_reference(self) -> bool {
        self.is(Traits::REFERENCE) && !self.fills(Slot::LABEL) && self.access().is_none()
    }

    /// Given `b`, the `a.b` that it ends.
    pub fn access(self) -> Option<Node<'t>> {
        let parent = self.parent().filter(|_| self.fills(Slot::PROPERTY))?;
        parent.object().filter(|object| *object != self).map(|_| parent)
    }

    /// `b` in `self.b` or `this.b`.
    pub fn is_own_member(self) -> bool {
        let object = self.parent().filter(|_| self.fills(Slot::PROPERTY)).and_then(Node::object);
        object.is_some_and(|object| {
            object != self && self.language().receivers.contains(&object.text())
        })
    }

    /// `a` in `a.b`.
    pub fn object(self) -> Option<Node<'t>> {
        self.child_in(Slot::OBJECT)
    }

    /// `b` in `a.b`.
    pub fn property(self) -> Option<Node<'t>> {
        self.children()
            .filter(|child| !child.is(Traits::COMMENT))
            .take(8)
            .filter(|child| child.fills(Slot::PROPERTY))
            .last()
    }

    /// The segments of a name such as `a.b.c`, if that is all the node is.
    pub fn path(self) -> Option<Path<'t>> {
        if self.child_in(Slot::ARGUMENTS).is_some() { None } else { self.leading_path() }
    }

    /// The segments of what a call calls, if that is a plain name.
    pub fn callee_path(self) -> Option<Path<'t>> {
        match self.child_in(Slot::CALLEE) {
            Some(callee) => callee.path(),
            // Some grammars put the object and the method's name straight into the call.
            None => self.child_in(Slot::ARGUMENTS).and_then(|_| self.leading_path()),
        }
    }

    fn leading_path(self) -> Option<Path<'t>> {
        let mut path = Path::new();
        let mut node = self;
        for _ in 0..MAX_SEGMENTS {
            if node.is(Traits::IDENTIFIER) {
                path.push(node);
            } else if let Some(core) = node.child_in(Slot::CORE) {
                node = core;
                continue;
            } else if node == self || node.child_in(Slot::ARGUMENTS).is_none() {
                path.push(node.property()?);
                if let Some(object) = node.object() {
                    node = object;
                    continue;
                }
            } else {
                return None;
            }
            path.reverse();
            return Some(path);
        }
        None
    }
}
