//! The names that a file declares and imports, and which of them an identifier means.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{Import, Local, Node, NodeId, Slot, Traits, Tree};

pub struct Scopes {
    /// In source order.
    pub bindings: Vec<Binding>,
    /// In source order.
    pub imports: Vec<Import>,
    /// For each name, the scopes that bind it, outer before inner.
    by_name: FxHashMap<Box<str>, Vec<Group>>,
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
        let mut open = vec![tree.root()];
        for node in tree.nodes() {
            while open.pop_if(|scope| !scope.contains(node.id)).is_some() {}
            if node.is(Traits::SCOPE | Traits::DEFINITION) {
                open.push(node);
            }
            let scope_around = |inner: Node| {
                open.iter().rfind(|scope| scope.id < inner.id).map_or(0, |scope| scope.id)
            };
            if node.is(Traits::IMPORT) {
                for import in (language.imports)(node) {
                    let (sort, scope) = (Sort::Import(imports.len() as u32), scope_around(node));
                    if let Some((text, name)) = local_name(tree, &import) {
                        named.push((
                            text.into(),
                            Binding { name, declaration: node.id, scope, sort, from: 0 },
                        ));
                    }
                    imports.push(import);
                }
            } else if let Some((declaration, sort)) = node.declared() {
                let names_a_scope = matches!(sort, Sort::Definition | Sort::Member);
                let scope = scope_around(if names_a_scope { declaration } else { node });
                let is_local =
                    scope != 0 && !tree.node(scope).is(Traits::CLASS | Traits::NAMESPACE);
                let from = match language.sequential && sort == Sort::Variable && is_local {
                    true => declaration.child_in(Slot::VALUE).unwrap_or(node).range().end as u32,
                    false => 0,
                };
                named.push((
                    node.text().into(),
                    Binding { name: node.id, declaration: declaration.id, scope, sort, from },
                ));
            }
        }
        named.sort_by_key(|(_, binding)| binding.name);
        let bindings = named.iter().map(|(_, binding)| *binding).collect();
        Scopes { bindings, imports, by_name: group_by_name(tree, named) }
    }

    /// The declaration or import that `name` means where `at` stands.
    pub fn lookup(&self, name: &str, at: Node) -> Option<&Binding> {
        self.visible(name, at).next()
    }

    /// Every binding of `name` that belongs to `scope` itself.
    pub fn declared_in(&self, scope: NodeId, name: &str) -> impl Iterator<Item = &Binding> {
        let groups = self.by_name.get(name).map_or(&[][..], Vec::as_slice);
        let group =
            groups.binary_search_by_key(&scope, |group| group.scope).ok().map(|at| &groups[at]);
        group
            .into_iter()
            .flat_map(|group| &group.bindings)
            .map(|&index| &self.bindings[index as usize])
    }

    /// One binding for each scope around `at` that has the name, innermost first.
    fn visible<'a>(&'a self, name: &str, at: Node) -> impl Iterator<Item = &'a Binding> {
        let groups = self.by_name.get(name).map_or(&[][..], Vec::as_slice);
        let nearest = groups.partition_point(|group| group.scope <= at.id).checked_sub(1);
        let outward = std::iter::successors(nearest, |&index| groups[index].outer)
            .map(|index| &groups[index]);
        outward.filter(move |group| sees_into(at, at.tree.node(group.scope))).filter_map(
            move |group| {
                let binding = |index: &u32| &self.bindings[*index as usize];
                let offset = at.range().start as u32;
                let seen = group.bindings.partition_point(|index| binding(index).from <= offset);
                let mut latest = group.bindings[..seen].iter().rev().map(binding);
                // A fallback such as `json = None` beside an import does not hide it.
                group
                    .import
                    .as_ref()
                    .map(binding)
                    .or_else(|| latest.find(|binding| binding.sort != Sort::Member))
            },
        )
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
    let in_a_method =
        || at.lineage().take_while(|node| *node != scope).any(|node| node.is(Traits::FUNCTION));
    scope.contains(at.id)
        && (!scope.is(Traits::CLASS) || at.language().members_in_scope || !in_a_method())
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
