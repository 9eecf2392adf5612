//! The names that a file declares and imports, and which of them an identifier means.

use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::assignments::Assignments;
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
    pub(crate) fn new(tree: &Tree) -> Scopes {
        let language = tree.dialect.language;
        let mut imports: Vec<Import> = Vec::new();
        let mut named: Vec<(Box<str>, Binding)> = Vec::new();
        let (mut open, mut stars) = (vec![tree.root()], Vec::new());
        // By a function and a name, where the function says that the name belongs.
        let mut lifted: FxHashMap<(NodeId, &str), Slot> = FxHashMap::default();
        for node in tree.nodes() {
            while open.pop_if(|scope| !scope.contains(node.id)).is_some() {}
            if node.is(Traits::SCOPE | Traits::DEFINITION) {
                open.push(node);
            }
            let scope_around = |inner: Node| {
                let nearest = || open.iter().rfind(|scope| scope.id < inner.id).copied();
                (language.semantics.home)(node, &open).or_else(nearest).unwrap_or(tree.root())
            };
            if node.is(Traits::IMPORT) {
                for import in (language.imports)(node) {
                    let (index, scope) = (imports.len() as u32, scope_around(node).id);
                    if let Some((text, name)) = local_name(tree, &import) {
                        let sort = Sort::Import(index);
                        named.push((
                            text.into(),
                            Binding { name, declaration: node.id, scope, sort, from: 0 },
                        ));
                    }
                    stars.extend((import.local == Local::Star).then_some((scope, index)));
                    imports.push(import);
                }
            } else if let Some((declaration, sort)) = node.declared() {
                let names_a_scope = matches!(sort, Sort::Definition | Sort::Member);
                let scope = scope_around(if names_a_scope { declaration } else { node });
                let from = visible_from(node, declaration, sort, scope) as u32;
                named.push((
                    node.text().into(),
                    Binding {
                        name: node.id,
                        declaration: declaration.id,
                        scope: scope.id,
                        sort,
                        from,
                    },
                ));
            } else if node.fills(Slot::GLOBAL | Slot::NONLOCAL) {
                let place = if node.fills(Slot::GLOBAL) { Slot::GLOBAL } else { Slot::NONLOCAL };
                lifted.insert((scope_around(node).id, node.text()), place);
            }
        }
        if !lifted.is_empty() {
            lift(tree, &mut named, &lifted);
        }
        named.sort_by_key(|(_, binding)| binding.name);
        let bindings = named.iter().map(|(_, binding)| *binding).collect();
        let by_name = group_by_name(tree, named);
        Scopes { bindings, imports, by_name, stars, assignments: OnceLock::new() }
    }

    pub(crate) fn assignments(&self, tree: &Tree) -> &Assignments {
        self.assignments.get_or_init(|| Assignments::new(tree))
    }

    /// Each star import, after the scope that it fills.
    pub(crate) fn stars(&self) -> impl DoubleEndedIterator<Item = (NodeId, &Import)> {
        self.stars.iter().map(|&(scope, index)| (scope, &self.imports[index as usize]))
    }

    /// Every binding of `name`, in whatever scope.
    pub(crate) fn named<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a Binding> + use<'a> {
        let indexes = self.groups(name).iter().flat_map(|group| &group.bindings);
        indexes.map(|&index| &self.bindings[index as usize])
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
        && (!scope.is(Traits::CLASS)
            || language.members_in_scope
            || language.semantics.class_body_is_scope && !in_a_member())
}

/// The offset from which a declared name can be used.
fn visible_from(name: Node, declaration: Node, sort: Sort, scope: Node) -> usize {
    let (language, semantics) = (name.language(), name.language().semantics);
    let is_local = scope.id != 0 && !scope.is(Traits::NAMESPACE) && !(semantics.is_class)(scope);
    let value = || declaration.child_in(Slot::VALUE);
    if language.sequential && sort == Sort::Variable && is_local {
        value().unwrap_or(name).range().end
    } else if scope.is(Traits::FUNCTION) && !semantics.defaults_see_parameters {
        // So `url *url.URL` and `json=json` mean the import.
        scope.field("body").map_or(scope.range().end, |body| body.range().start)
    } else if scope.is(Traits::CLASS) && semantics.class_body_is_scope {
        declaration.range().end
    } else {
        0
    }
}

/// Moves what is bound under `global` or `nonlocal` to the scope that is meant.
fn lift(tree: &Tree, named: &mut [(Box<str>, Binding)], lifted: &FxHashMap<(NodeId, &str), Slot>) {
    let bound: FxHashSet<_> =
        named.iter().map(|(name, binding)| (binding.scope, name.clone())).collect();
    for (name, binding) in named {
        let Some(&place) = lifted.get(&(binding.scope, name)) else { continue };
        let owns = |scope: &Node| {
            scope.is(Traits::FUNCTION)
                && !lifted.contains_key(&(scope.id, name))
                && bound.contains(&(scope.id, name.clone()))
        };
        let mut outward = tree.node(binding.scope).lineage().filter(|_| place == Slot::NONLOCAL);
        (binding.scope, binding.from) = outward.find(owns).map_or((0, 0), |scope| {
            (scope.id, scope.field("body").unwrap_or(scope).range().start as u32)
        });
    }
}

fn local_name<'a>(tree: &'a Tree, import: &'a Import) -> Option<(&'a str, NodeId)> {
    match &import.local {
        Local::None | Local::Star => None,
        Local::Plain(name) => Some((name, import.node)),
        Local::Root => {
            Some((import.module.split(tree.dialect.language.separator).next()?, import.node))
        }
        Local::Alias(name) | Local::Chosen(name) => Some((tree.node(*name).text(), *name)),
    }
}

fn group_by_name(tree: &Tree, named: Vec<(Box<str>, Binding)>) -> FxHashMap<Box<str>, Vec<Group>> {
    let mut named: Vec<_> = named.into_iter().zip(0..).collect();
    named.sort_by_key(|((_, binding), _)| (binding.scope, binding.from));
    let mut by_name: FxHashMap<Box<str>, Vec<Group>> = FxHashMap::default();
    for ((name, binding), index) in named {
        let groups = by_name.entry(name).or_default();
        if groups.last().is_none_or(|group| group.scope != binding.scope) {
            let mut before =
                std::iter::successors(groups.len().checked_sub(1), |&index| groups[index].outer);
            let outer =
                before.find(|&index| tree.node(groups[index].scope).contains(binding.scope));
            groups.push(Group {
                scope: binding.scope,
                outer,
                import: None,
                bindings: SmallVec::new(),
            });
        }
        let group = groups.last_mut().expect("one was just added");
        group.bindings.push(index);
        if matches!(binding.sort, Sort::Import(_)) {
            group.import.get_or_insert(index);
        }
    }
    by_name
}
