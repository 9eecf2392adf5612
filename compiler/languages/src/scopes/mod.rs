//! The names that a file declares and imports, and which of them an identifier means.

mod assignments;
mod build;

use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use self::assignments::Assignments;
use crate::{Import, Local, Node, NodeId, Slot, Traits, Tree};

pub struct Scopes {
    /// In source order.
    pub bindings: Vec<Binding>,
    /// In source order.
    pub imports: Vec<Import>,
    /// For each name, the scopes that bind it, outer before inner.
    by_name: FxHashMap<Box<str>, Vec<Group>>,
    /// The scope of each star import, with its index in `imports`.
    stars: Vec<(NodeId, u32)>,
    assignments: OnceLock<Assignments>,
}

#[derive(Clone, Copy, Debug)]
pub struct Binding {
    /// The identifier, or the whole import where that has none.
    pub name: NodeId,
    pub declaration: NodeId,
    pub scope: NodeId,
    pub sort: Sort,
    /// The offset from which the name is visible.
    from: u32,
}

impl Binding {
    /// Whether it is a variable that exists only from its declaration on.
    pub(crate) fn is_sequential(&self) -> bool {
        self.sort == Sort::Variable && self.from > 0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    Variable,
    Parameter,
    /// A function or type.
    Definition,
    /// Reached only through a receiver.
    Member,
    /// With its index in [`Scopes::imports`].
    Import(u32),
}

/// The bindings of one name in one scope.
struct Group {
    scope: NodeId,
    /// The nearest group whose scope encloses this one.
    outer: Option<usize>,
    import: Option<u32>,
    bindings: SmallVec<[u32; 2]>,
}

/// What a written name stands for.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Resolved {
    /// The whole name, where an import or the prelude gives its first segment.
    pub imported: Option<String>,
    /// False for an alias and for a local that hides an import.
    pub stands_for_itself: bool,
    /// What it would be under each star import.
    pub guesses: Vec<String>,
}

impl Node<'_> {
    /// If this identifier declares a name: the node that declares it, and as what.
    pub fn declared(self) -> Option<(Self, Sort)> {
        if !self.is(Traits::IDENTIFIER) {
            return None;
        }
        let bound = self
            .lineage()
            .find(|node| node.fills(Slot::BINDS) || !node.fills(Slot::DESTRUCTURES))?;
        let sorts = [
            (Slot::VARIABLE, Sort::Variable),
            (Slot::PARAMETER, Sort::Parameter),
            (Slot::DEFINES, Sort::Definition),
            (Slot::MEMBER, Sort::Member),
        ];
        let (_, sort) = sorts.into_iter().find(|(slot, _)| bound.fills(*slot))?;
        let parent = bound.parent()?;
        let is_bare = sort == Sort::Parameter && parent.is(Traits::LIST | Traits::FUNCTION);
        (self.language().declares)(self).then_some((if is_bare { bound } else { parent }, sort))
    }
}

impl Scopes {
    pub(crate) fn assignments(&self, tree: &Tree) -> &Assignments {
        self.assignments.get_or_init(|| Assignments::new(tree))
    }

    /// Each star import, after the scope that it fills.
    pub(crate) fn stars(&self) -> impl DoubleEndedIterator<Item = (NodeId, &Import)> + Clone {
        self.stars.iter().map(|&(scope, index)| (scope, &self.imports[index as usize]))
    }

    fn groups(&self, name: &str) -> &[Group] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }

    /// The declaration or import that `name` means where `at` stands.
    pub fn lookup(&self, name: &str, at: Node) -> Option<&Binding> {
        self.visible(name, at).next()
    }

    /// Every binding of `name` that belongs to `scope` itself.
    pub fn declared_in<'a>(
        &'a self,
        scope: NodeId,
        name: &str,
    ) -> impl Iterator<Item = &'a Binding> + use<'a> {
        let groups = self.groups(name);
        let group =
            groups.binary_search_by_key(&scope, |group| group.scope).ok().map(|at| &groups[at]);
        group
            .into_iter()
            .flat_map(|group| &group.bindings)
            .map(|&index| &self.bindings[index as usize])
    }

    /// One binding for each scope around `at` that has the name, innermost first.
    fn visible<'a>(&'a self, name: &str, at: Node) -> impl Iterator<Item = &'a Binding> {
        self.around(name, at).filter_map(move |group| {
            // A fallback such as `json = None` beside an import does not hide it.
            let import = group.import.map(|index| &self.bindings[index as usize]);
            import.or_else(|| self.seen(group, at).next())
        })
    }

    /// Each scope around `at` that has the name, innermost first, with its bindings, latest first.
    pub(crate) fn in_reach<'a>(
        &'a self,
        name: &str,
        at: Node,
    ) -> impl Iterator<Item = (NodeId, impl Iterator<Item = &'a Binding>)> {
        self.around(name, at).map(move |group| (group.scope, self.seen(group, at)))
    }

    fn around<'a>(&'a self, name: &str, at: Node) -> impl Iterator<Item = &'a Group> {
        let groups = self.groups(name);
        let nearest = groups.partition_point(|group| group.scope <= at.id).checked_sub(1);
        let outward = std::iter::successors(nearest, |&index| groups[index].outer)
            .map(|index| &groups[index]);
        outward.filter(move |group| sees_into(at, at.tree.node(group.scope)))
    }

    fn seen<'a>(
        &'a self,
        group: &'a Group,
        at: Node,
    ) -> impl Iterator<Item = &'a Binding> + use<'a> {
        let binding = |index: &u32| &self.bindings[*index as usize];
        let offset = at.range().start as u32;
        let seen = group.bindings.partition_point(|index| binding(index).from <= offset);
        let latest = group.bindings[..seen].iter().rev().map(binding);
        latest.filter(|binding| binding.sort != Sort::Member)
    }

    pub fn resolve(&self, path: &[Node]) -> Resolved {
        let (head, language) = (path[0], path[0].language());
        let join = |first: String, rest: &[Node]| {
            rest.iter().fold(first, |all, next| all + language.separator + next.text())
        };
        let itself = Resolved { stands_for_itself: true, ..Resolved::default() };
        if !head.is(Traits::REFERENCE) {
            return itself;
        }
        let mut visible = self.visible(head.text(), head);
        match visible.next().map(|binding| binding.sort) {
            Some(Sort::Import(index)) => {
                let import = &self.imports[index as usize];
                let imported = (import.local != Local::Root)
                    .then(|| join(import.full_name(language.separator), &path[1..]));
                Resolved {
                    imported,
                    stands_for_itself: !matches!(import.local, Local::Alias(_)),
                    ..itself
                }
            }
            Some(_) => Resolved {
                stands_for_itself: !visible.any(|outer| matches!(outer.sort, Sort::Import(_))),
                ..itself
            },
            None => {
                let imported = language
                    .prelude_module(head.text())
                    .map(|module| join(module.to_owned(), path));
                let stars = self
                    .imports
                    .iter()
                    .filter(|import| import.local == Local::Star && imported.is_none());
                Resolved {
                    guesses: stars.map(|star| join(star.module.clone(), path)).collect(),
                    imported,
                    ..itself
                }
            }
        }
    }

    /// What one import statement or call imports.
    pub fn imports_of(&self, node: NodeId) -> &[Import] {
        let start = self.imports.partition_point(|import| import.node < node);
        &self.imports[start..self.imports.partition_point(|import| import.node <= node)]
    }
}

/// Whether the names of `scope` are visible at a node.
fn sees_into(at: Node, scope: Node) -> bool {
    let language = at.language();
    let in_a_member = || {
        let mut between = at.lineage().take_while(|node| *node != scope);
        between.any(|node| {
            node.role() == "body"
                && node.parent().is_some_and(|owner| owner != scope && owner.is(Traits::DEFINITION))
        })
    };
    scope.contains(at.id)
        && !(language.semantics.is_before_scope)(at, scope)
        && (!scope.is(Traits::CLASS)
            || language.members_in_scope
            || language.semantics.class_body_is_scope && !in_a_member())
}
