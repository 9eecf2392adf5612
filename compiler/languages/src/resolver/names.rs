//! Looks a plain name up in the scopes around it, and sees through aliases.

use super::{MAX_CANDIDATES, MAX_DEPTH, Meaning, Miss, Placed, Resolver, Sought, agreed, or_else};
use crate::semantics::{Modules, Use, lists};
use crate::{Binding, Import, Local, Node, Slot, Sort, Traits};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Import,
    Declaration,
    Builtin,
}

/// What binds the first segment of a name, going by its own file, if that can be told.
pub fn origin(head: Node) -> Option<Origin> {
    let (scopes, semantics, name) = (head.tree.scopes(), head.language().semantics, head.text());
    let declared = head.declared().map(|_| Origin::Declaration);
    if !head.is_reference() || !(semantics.refers)(head) {
        return declared;
    }
    match scopes.lookup(name, head).map(|binding| binding.sort) {
        Some(Sort::Import(_)) => Some(Origin::Import),
        None if declared.is_none() && !is_type_parameter(head) => {
            let is_certain = match semantics.modules {
                Modules::Folders | Modules::Qualified => is_builtin(name, head),
                _ => !scopes.stars().any(|(scope, _)| head.tree.node(scope).contains(head.id)),
            };
            is_certain.then_some(Origin::Builtin)
        }
        _ => Some(Origin::Declaration),
    }
}

fn is_builtin(name: &str, at: Node) -> bool {
    lists(at.language().semantics.builtins, name) || at.language().prelude_module(name).is_some()
}

pub(super) fn is_type_parameter(name: Node) -> bool {
    let is_generic_over = name.language().semantics.is_generic_over;
    let mut around = name.lineage().take(MAX_DEPTH).filter(|node| !node.is(Traits::TRANSPARENT));
    around.any(|node| is_generic_over(node, name.text()))
}

/// The node that the vocabulary knows as the declaration of this name.
pub(super) fn declaring(name: Node<'_>) -> Node<'_> {
    let Some((declaration, sort)) = name.declared() else { return name };
    let is_sole = || match name.parent().filter(|parent| *parent != declaration) {
        Some(list) => list.is(Traits::SPLICED) && list.only_code_child().is_some(),
        None => declaration.children().filter(|child| child.fills(Slot::BINDS)).nth(1).is_none(),
    };
    let is_whole = match sort {
        Sort::Definition => true,
        Sort::Parameter => is_sole(),
        _ => declaration.is(Traits::DEFINITION | Traits::DECLARATOR) && is_sole(),
    };
    if is_whole { declaration } else { name }
}

/// The value that a declaring node starts with, and its place among the results of that value if
/// several names share it.
pub(super) fn initializer(declaring: Node<'_>) -> Option<(Node<'_>, Option<usize>)> {
    let declaration = declaring.declared().map_or(declaring, |(declaration, _)| declaration);
    let value = declaration.child_in(Slot::VALUE).filter(|_| declaration.is(Traits::DECLARATOR))?;
    if !value.is(Traits::SPLICED) {
        return (declaration == declaring).then(|| (value.unparenthesized(), None));
    }
    let place = declaring.earlier_siblings().take(MAX_CANDIDATES).filter(|name| name.is_code());
    match value.only_code_child() {
        Some(only) => Some((only, (declaration != declaring).then(|| place.count()))),
        None => Some(place.count())
            .filter(|&place| place < MAX_CANDIDATES / 2)
            .and_then(|place| Some((value.code_children().nth(place)?, None))),
    }
}

impl<'a> Resolver<'a> {
    pub(super) fn identifier(&self, at: Placed<'a>) -> Sought<'a> {
        let (node, scopes) = (at.node, at.node.tree.scopes());
        let statement = node.lineage().take(8).find(|node| !scopes.imports_of(node.id).is_empty());
        if let Some(statement) = statement {
            let is_meant = |import: &&Import| match import.local {
                Local::Alias(name) | Local::Chosen(name) if name == node.id => true,
                _ => import.member.as_deref() == Some(node.text()),
            };
            let meant = scopes.imports_of(statement.id).iter().filter(is_meant);
            return agreed(meant.map(|import| self.follow(at, import, Use::ANY)));
        }
        if node.declared().is_some() {
            return self.through_alias(at.at(declaring(node)));
        }
        if let Some(module) = self.relative_module(node.text(), at) {
            return Ok(module);
        }
        if !node.is_reference() || !(at.semantics().refers)(node) || is_type_parameter(node) {
            return Err(Miss::Unsure);
        }
        self.lookup(node.text(), at, Use::of(node))
    }

    pub(super) fn lookup(&self, name: &str, at: Placed<'a>, usage: Use<'a>) -> Sought<'a> {
        let (semantics, scopes) = (at.semantics(), at.node.tree.scopes());
        let mut groups = scopes.in_reach(name, at.node).peekable();
        let (mut inner, is_builtin) = (at.node, is_builtin(name, at.node));
        for (depth, scope) in at.node.lineage().enumerate() {
            if depth == MAX_DEPTH {
                return Err(Miss::Unsure);
            }
            let (here, group) = (at.at(scope), groups.next_if(|(id, _)| *id == scope.id));
            let found = if at.node.language().members_in_scope && here.is_class() {
                let is_inside = inner.is(Traits::BLOCK) || scope.is(Traits::BLOCK);
                match is_inside && (group.is_some() || !is_builtin) {
                    true => self.in_scope_of_class(here, name, usage),
                    false => Err(Miss::Absent),
                }
            } else {
                group.map_or(Err(Miss::Absent), |(_, latest)| {
                    or_else(self.in_later_stars(here, name, usage), || {
                        self.choose(here, latest, usage)
                    })
                })
            };
            let is_last = scope.id == 0 || (semantics.is_sealed)(scope);
            let found = or_else(found, || match is_builtin {
                true => Err(Miss::Absent),
                false if scope.id == 0 => or_else(self.in_neighbours(here, name, usage), || {
                    self.in_stars(here, name, usage)
                }),
                false => self.in_stars(here, name, usage),
            });
            if found != Err(Miss::Absent) {
                return found;
            }
            if is_last {
                break;
            }
            inner = scope;
        }
        let may_be_module = matches!(semantics.modules, Modules::Declared | Modules::Qualified);
        let leads_on =
            usage.is_qualifier || usage.node.is_some_and(|node| node.fills(Slot::OBJECT));
        match may_be_module && leads_on && !is_builtin {
            true => Ok(Meaning::Module(at, Import::new(at.node, name, None, Local::None))),
            false => Err(Miss::Unsure),
        }
    }

    /// What a name means, given its bindings in one scope, latest first.
    pub(super) fn choose(
        &self,
        scope: Placed<'a>,
        latest: impl Iterator<Item = &'a Binding>,
        usage: Use<'a>,
    ) -> Sought<'a> {
        let (semantics, scopes) = (scope.semantics(), scope.node.tree.scopes());
        let declaration = |binding: &Binding| scope.node.tree.node(binding.declaration);
        let import = |binding: &Binding| match binding.sort {
            Sort::Import(index) => Some(&scopes.imports[index as usize]),
            _ => None,
        };
        let mut all: Vec<&Binding> = latest.take(MAX_CANDIDATES).collect();
        let is_crowded = all.len() == MAX_CANDIDATES;
        all.retain(|binding| match import(binding) {
            Some(import) => !self.is_following(scope, import),
            None => (semantics.fits)(declaration(binding), usage),
        });
        if semantics.redeclares && all.first().is_some_and(|latest| latest.is_sequential()) {
            all.truncate(1);
        } else if is_crowded {
            return Err(Miss::Unsure);
        }
        // `const a = require(…)` binds `a` twice over.
        let imports: Vec<_> = all.iter().filter_map(|binding| import(binding)).collect();
        all.retain(|binding| {
            import(binding).is_some()
                || !imports.iter().any(|import| declaration(binding).contains(import.node))
        });
        let is_signature = |binding: &&Binding| (semantics.is_signature)(declaration(binding));
        if !all.iter().all(is_signature) {
            all.retain(|binding| !is_signature(binding));
        }
        // Where modules have a namespace of their own, an import beside one is something else.
        let is_module = |binding: &&Binding| declaration(binding).is(Traits::NAMESPACE);
        if semantics.modules == Modules::Declared && all.iter().any(is_module) {
            all.retain(is_module);
        }
        let assignments = scopes.assignments(scope.node.tree);
        let is_reassigned = all.iter().any(|binding| assignments.reassigns(binding));
        let found = agreed(all.iter().map(|binding| {
            let declared = || scope.at(declaring(scope.node.tree.node(binding.name)));
            match import(binding) {
                Some(_) if is_reassigned => Err(Miss::Unsure),
                Some(import) => self.follow(scope, import, usage),
                None if is_reassigned => Ok(Meaning::Reassigned(declared())),
                None => self.through_alias(declared()),
            }
        }));
        // An import that leads nowhere still hides what is further out.
        or_else(found, || Err(if all.is_empty() { Miss::Absent } else { Miss::Unsure }))
    }

    /// The function, class or module that a declaration merely names, or else the declaration.
    pub(super) fn through_alias(&self, declared: Placed<'a>) -> Sought<'a> {
        self.step()?;
        let node = declared.node;
        let named = if let Some((whole, key)) = (declared.semantics().destructured)(node) {
            self.member_of(declared.at(whole), key.text(), Use::ANY)
        } else {
            match initializer(node) {
                Some((value, None)) if value.is(Traits::DEFINITION) || value.path().is_some() => {
                    self.meaning(declared.at(value))
                }
                _ => Err(Miss::Absent),
            }
        };
        Ok(match named {
            Ok(Meaning::Fixed(found))
                if found.node.is(Traits::DEFINITION)
                    && !(found.semantics().is_getter)(found.node) =>
            {
                Meaning::Fixed(found)
            }
            Ok(Meaning::Module(from, import)) if self.is_located(from, &import) => {
                Meaning::Module(from, import)
            }
            _ => Meaning::Fixed(declared),
        })
    }
}
