//! Collects a file's bindings in one pass.

use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{Binding, Group, Scopes, Sort};
use crate::{Import, Local, Node, NodeId, Slot, Traits, Tree};

impl Scopes {
    pub(crate) fn new(tree: &Tree) -> Scopes {
        let language = tree.dialect.language;
        let mut imports: Vec<Import> = Vec::new();
        let mut named: Vec<(Box<str>, Binding)> = Vec::new();
        let (mut open, mut stars) = (vec![tree.root()], Vec::new());
        // By a function and a name, where the function says that the name belongs.
        let mut lifted: FxHashMap<(NodeId, &str), Slot> = FxHashMap::default();
        let matters = Traits::SCOPE | Traits::DEFINITION | Traits::IMPORT | Traits::IDENTIFIER;
        for node in tree.nodes().filter(|node| node.is(matters)) {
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
                    if let Some((text, name)) = import.local_name(tree) {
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
