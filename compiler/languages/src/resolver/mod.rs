//! Follows a name to its declaration, and an expression to its type, through any number of files.
//!
//! Whatever has more than one possible answer has none.

mod members;
mod modules;
mod names;
mod types;

use std::cell::{Cell, RefCell};

pub use self::names::{Origin, origin};
pub use self::types::Type;
use crate::semantics::{Receiver, Semantics, Use};
use crate::{Files, Import, Local, Node, NodeId, Slot, Traits};

/// How many steps one question may take. It bounds the depth of recursion too.
const MAX_STEPS: u32 = 400;
/// How many declarations of one name are worth telling apart.
const MAX_CANDIDATES: usize = 64;
/// How far up the tree a class or function is sought.
pub(crate) const MAX_DEPTH: usize = 256;

/// A node, with the path of its file.
#[derive(Clone, Copy)]
pub struct Placed<'a> {
    pub path: &'a str,
    pub node: Node<'a>,
}

impl PartialEq for Placed<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.node.id == other.node.id && self.path == other.path
    }
}

impl<'a> Placed<'a> {
    fn at(self, node: Node<'a>) -> Self {
        Placed { node, ..self }
    }

    fn id(self, id: NodeId) -> Self {
        self.at(self.node.tree.node(id))
    }

    fn semantics(self) -> &'static Semantics {
        self.node.language().semantics
    }

    fn is_class(self) -> bool {
        (self.semantics().is_class)(self.node)
    }
}

#[derive(Clone, PartialEq)]
enum Meaning<'a> {
    /// The declaring node of something that keeps its first value.
    Fixed(Placed<'a>),
    /// A variable that is assigned again, so only a stated type holds.
    Reassigned(Placed<'a>),
    /// A field that is assigned.
    Field(Placed<'a>),
    /// What this import of this file leads to, not yet located.
    Module(Placed<'a>, Import),
}

#[derive(Clone, Copy, PartialEq)]
enum Miss {
    /// It is surely not here, so the search may go on.
    Absent,
    Unsure,
}

type Sought<'a> = Result<Meaning<'a>, Miss>;

/// Goes on to the next place only if the name is surely not in the first.
fn or_else<'a>(first: Sought<'a>, next: impl FnOnce() -> Sought<'a>) -> Sought<'a> {
    if first == Err(Miss::Absent) { next() } else { first }
}

/// The one meaning that all candidates share, leaving out those that are absent.
fn agreed<'a>(candidates: impl IntoIterator<Item = Sought<'a>>) -> Sought<'a> {
    let mut found = Err(Miss::Absent);
    for candidate in candidates {
        match (candidate, &found) {
            // noticer: allow swallowed-error -- another candidate may have the name
            (Err(Miss::Absent), _) => {}
            (Ok(meaning), Err(_)) => found = Ok(meaning),
            (Ok(Meaning::Module(_, a)), Ok(Meaning::Module(_, b)))
                if a.module == b.module && a.member == b.member => {}
            (Ok(meaning), Ok(known)) if meaning == *known => {}
            _ => return Err(Miss::Unsure),
        }
    }
    found
}

/// Answers one question.
pub struct Resolver<'a> {
    files: &'a dyn Files,
    /// The root of the file that the question is about.
    asked: Cell<Option<Placed<'a>>>,
    steps: Cell<u32>,
    /// The imports being followed, each with the name sought, so that a cycle ends.
    following: RefCell<Vec<(Placed<'a>, String)>>,
}

impl<'a> Resolver<'a> {
    pub fn new(files: &'a dyn Files) -> Self {
        Resolver {
            files,
            asked: Cell::new(None),
            steps: Cell::new(0),
            following: RefCell::default(),
        }
    }

    /// The declaring nodes, with `None` for one that is unknown. An import may have several, and a
    /// module is the root of each of its files.
    pub fn definitions(&self, at: Placed<'a>) -> Vec<Option<Placed<'a>>> {
        self.asked.set(Some(at.id(0)));
        let imports = at.node.tree.scopes().imports_of(at.node.id);
        let mut sought = Vec::new();
        for import in imports {
            self.steps.set(0);
            // `import a.b` binds `a`, but is about `a.b`.
            let found = if import.local == Local::Root {
                Ok(modules::whole(at, import))
            } else {
                self.follow(at, import, Use::ANY)
            };
            sought.push(self.checked(found));
        }
        if imports.is_empty() {
            sought.push(self.checked(self.named_by(at)));
        }
        let mut found = Vec::new();
        for meaning in sought {
            match meaning {
                Some(Meaning::Fixed(node) | Meaning::Field(node)) => found.push(Some(node)),
                Some(Meaning::Module(from, import)) => {
                    let roots = self.roots(from, &import, None).unwrap_or_default();
                    found.extend(roots.is_empty().then_some(None));
                    found.extend(roots.into_iter().map(Some));
                }
                _ => found.push(None),
            }
        }
        found
    }

    fn step(&self) -> Result<(), Miss> {
        self.steps.set(self.steps.get() + 1);
        if self.steps.get() > MAX_STEPS { Err(Miss::Unsure) } else { Ok(()) }
    }

    /// A search that was cut short may have missed a rival.
    fn checked<T>(&self, found: Result<T, Miss>) -> Option<T> {
        found.ok().filter(|_| self.steps.get() <= MAX_STEPS)
    }

    /// What a call calls, a decorator applies or any other node means.
    fn named_by(&self, at: Placed<'a>) -> Sought<'a> {
        let node = at.node;
        if node.is(Traits::DECORATOR) {
            let mut inward = std::iter::successors(Some(node), |node| node.child_in(Slot::NAME));
            let applied = inward.find(|node| node.is_call() || node.path().is_some());
            return self.named_by(at.at(applied.ok_or(Miss::Unsure)?));
        }
        if !node.is_call() {
            return self.meaning(at);
        }
        let callee = node.child_in(Slot::CALLEE).or_else(|| node.property());
        let called = match self.meaning(at.at(callee.ok_or(Miss::Unsure)?))? {
            Meaning::Module(from, import) => self.whole_export(from, &import)?,
            called => called,
        };
        match called {
            Meaning::Fixed(found) if (found.semantics().is_getter)(found.node) => Err(Miss::Unsure),
            called => Ok(called),
        }
    }

    /// What a name, a member access or a definition stands for.
    fn meaning(&self, at: Placed<'a>) -> Sought<'a> {
        self.step()?;
        let (node, semantics) = (at.node, at.semantics());
        if node.is(Traits::DEFINITION) || at.is_class() {
            return Ok(Meaning::Fixed(at));
        }
        if let Some(Receiver::Class(class)) = (semantics.receiver)(node) {
            return self.class(at.at(class)).map(Meaning::Fixed);
        }
        if node.is(Traits::IDENTIFIER) {
            self.files.note(node.text());
            return match node.access().and_then(Node::object) {
                Some(object) => self.member_of(at.at(object), node.text(), Use::of(node)),
                None => self.identifier(at),
            };
        }
        if node.is_call() {
            // Such as `require("./store")`.
            return match node.tree.scopes().imports_of(node.id).first() {
                Some(import) => Ok(modules::whole(at, import)),
                None => Err(Miss::Unsure),
            };
        }
        let inner = node.child_in(Slot::CORE | Slot::POINTEE).or_else(|| node.property());
        self.meaning(at.at(inner.ok_or(Miss::Unsure)?))
    }
}
