//! Pairs the declarations that one file lost with those that it gained.

use std::collections::VecDeque;

use noticer_languages::{Local, Node, NodeId, Slot, Sort, TokenHashes, Traits};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::document::{Around, Document};
use crate::identity::mix;
use crate::world::File;

pub struct Candidate<'a> {
    pub file: usize,
    /// At the base, then at the head.
    pub symbols: [Symbol<'a>; 2],
    pub reach: Reach,
}

/// Who else may have to use the new name.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    Scope,
    Callers,
    Anywhere,
    /// A test's title, which nothing refers to.
    Title,
    /// A definition that declares no name, like an `impl` block. It is paired only to look inside.
    Nowhere,
}

#[derive(Clone, Copy)]
pub struct Symbol<'a> {
    pub name: Node<'a>,
    pub declaration: Node<'a>,
    pub scope: Node<'a>,
    reach: Reach,
    is_member: bool,
}

impl<'a> Candidate<'a> {
    pub fn names(&self) -> [&'a str; 2] {
        self.symbols.map(|symbol| symbol.name.text())
    }
}

/// The two sides of a file, base first.
pub struct Comparison<'a> {
    file: usize,
    sides: [Symbols<'a>; 2],
    /// For each pair of definitions, what only the one side declares in it.
    unmatched: Vec<[Vec<Symbol<'a>>; 2]>,
}

struct Symbols<'a> {
    /// By the named definition around them, in source order.
    by_owner: FxHashMap<NodeId, Vec<Symbol<'a>>>,
    /// Every identifier, by its text.
    uses: FxHashMap<&'a str, Vec<NodeId>>,
}

impl<'a> Comparison<'a> {
    pub fn new(index: usize, file: &'a File) -> Option<Self> {
        let (base, head) = (file.base.as_ref()?, file.head.as_ref()?);
        let (base, head) = rayon::join(|| Symbols::new(base), || Symbols::new(head));
        let sides = [base?, head?];
        let mut comparison = Comparison { file: index, sides, unmatched: Vec::new() };
        comparison.compare([0, 0]);
        Some(comparison)
    }

    /// Matches what two definitions declare under the same names, at every depth.
    fn compare(&mut self, owners: [NodeId; 2]) {
        let mut pending = vec![owners];
        while let Some(owners) = pending.pop() {
            let mut rest = [0, 1].map(|side| {
                self.sides[side].by_owner.get(&owners[side]).cloned().unwrap_or_default()
            });
            take_pairs(
                &mut rest,
                |_, symbol| mix(label(symbol), symbol.declaration.token_hash()),
                |_| true,
            );
            // Of several variables with one name in different blocks, any may be the renamed one.
            let edited =
                take_pairs(&mut rest, |_, symbol| label(symbol), |pair| pair[0].is_definition());
            pending.extend(edited.iter().map(|pair| pair.map(|symbol| symbol.declaration.id)));
            if rest.iter().all(|symbols| !symbols.is_empty()) {
                self.unmatched.push(rest);
            }
        }
    }

    /// The names that may turn out to be renamed.
    pub fn doubtful_names(&self) -> Vec<&'a str> {
        let mut names = Vec::new();
        for (side, symbols) in self.sides.iter().enumerate() {
            let mut pending: Vec<_> = self.unmatched.iter().flat_map(|pair| &pair[side]).collect();
            while let Some(symbol) = pending.pop() {
                names.push(symbol.name.text());
                pending.extend(
                    symbols
                        .by_owner
                        .get(&symbol.declaration.id)
                        .filter(|_| symbol.is_definition())
                        .into_iter()
                        .flatten(),
                );
            }
        }
        names
    }

    pub fn candidates(&mut self, doubtful: &FxHashSet<&str>) -> Vec<Candidate<'a>> {
        let Some(first) = self.unmatched.first() else { return Vec::new() };
        let shapes = [0, 1].map(|side| TokenHashes::new(first[side][0].name.tree));
        let is_doubtful = |token: Node| {
            token
                .lineage()
                .take(2)
                .any(|node| node.text().len() < 1024 && doubtful.contains(node.text()))
        };
        let mut candidates = Vec::new();
        while let Some(mut rest) = self.unmatched.pop() {
            // Those that kept their names come first, so that nothing else is taken for them.
            let shape = |side: usize, symbol: &Symbol| {
                mix(
                    symbol.reach as u64,
                    shapes[side].of(symbol.declaration, |token| is_doubtful(token).then_some(1)),
                )
            };
            let kept = take_pairs(
                &mut rest,
                |side, symbol| mix(shape(side, symbol), super::hash(symbol.name.text())),
                |_| true,
            );
            let is_rename = |[old, new]: &[Symbol; 2]| {
                old.reach == Reach::Nowhere
                    || !self.sides[1].has(old.name.text(), new)
                        && !self.sides[0].has(new.name.text(), old)
            };
            let renamed = take_pairs(&mut rest, shape, is_rename);
            for pair in kept.iter().chain(&renamed).filter(|pair| pair[0].is_definition()) {
                self.compare(pair.map(|symbol| symbol.declaration.id));
            }
            let named = renamed.into_iter().filter(|pair| pair[0].reach != Reach::Nowhere);
            candidates.extend(named.map(|symbols| Candidate {
                file: self.file,
                symbols,
                reach: symbols[0].reach,
            }));
        }
        candidates
    }
}

/// Takes out the pairs with equal keys that `agree`, each with the first that is free.
fn take_pairs<'a>(
    rest: &mut [Vec<Symbol<'a>>; 2],
    mut key: impl FnMut(usize, &Symbol<'a>) -> u64,
    agree: impl Fn(&[Symbol<'a>; 2]) -> bool,
) -> Vec<[Symbol<'a>; 2]> {
    /// How far to look for a partner among symbols that are all alike.
    const MAX_TRIES: usize = 8;
    let mut waiting: FxHashMap<u64, VecDeque<Symbol>> = FxHashMap::default();
    rest[0]
        .drain(..)
        .for_each(|symbol| waiting.entry(key(0, &symbol)).or_default().push_back(symbol));
    let mut pairs = Vec::new();
    rest[1].retain(|&new| {
        let Some(olds) = waiting.get_mut(&key(1, &new)) else { return true };
        let old = olds
            .iter()
            .take(MAX_TRIES)
            .position(|&old| agree(&[old, new]))
            .and_then(|at| olds.remove(at));
        pairs.extend(old.map(|old| [old, new]));
        old.is_none()
    });
    rest[0].extend(waiting.into_values().flatten());
    rest[0].sort_by_key(|symbol| symbol.name.id);
    pairs
}

fn label(symbol: &Symbol) -> u64 {
    let qualifier = symbol.declaration.child_in(Slot::QUALIFIER).and_then(|qualifier| {
        qualifier.subtree().filter(|node| node.is(Traits::IDENTIFIER)).last()
    });
    mix(
        mix(symbol.reach as u64, super::hash(&symbol.name.spelling())),
        super::hash(qualifier.map_or("", Node::text)),
    )
}

impl Symbol<'_> {
    fn is_definition(&self) -> bool {
        self.declaration.definition_name() == Some(self.name)
    }
}

impl<'a> Symbols<'a> {
    fn new(document: &'a Document) -> Option<Self> {
        let tree = document.code()?;
        let mut uses: FxHashMap<_, Vec<_>> = FxHashMap::default();
        tree.nodes()
            .filter(|node| node.is(Traits::IDENTIFIER))
            .for_each(|node| uses.entry(node.text()).or_default().push(node.id));
        let mut symbols: FxHashMap<NodeId, Symbol> = FxHashMap::default();
        let mut seen = FxHashSet::default();
        for binding in &tree.scopes().bindings {
            let (name, scope) = (tree.node(binding.name), tree.node(binding.scope));
            let reach = match binding.sort {
                // Importing something else is an edit. Only a name of the file's own choosing can be renamed.
                Sort::Import(index)
                    if matches!(
                        tree.scopes().imports[index as usize].local,
                        Local::Alias(_) | Local::Chosen(_)
                    ) =>
                {
                    Reach::Scope
                }
                Sort::Import(_) => continue,
                Sort::Parameter => Reach::Callers,
                Sort::Variable | Sort::Definition
                    if scope.id != 0 && !scope.is(Traits::CLASS | Traits::NAMESPACE) =>
                {
                    Reach::Scope
                }
                _ => Reach::Anywhere,
            };
            let is_member = binding.sort == Sort::Member || scope.is(Traits::CLASS);
            if !name.is(Traits::SHORTHAND)
                && (seen.insert((scope.id, name.text())) || binding.sort != Sort::Variable)
            {
                symbols.entry(name.id).or_insert(Symbol {
                    name,
                    declaration: tree.node(binding.declaration),
                    scope,
                    reach,
                    is_member,
                });
            }
        }
        let mut by_owner: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for node in tree.nodes() {
            if let Some(name) = node.definition_name() {
                let reach = if node.is(Traits::DEFINITION) { Reach::Nowhere } else { Reach::Title };
                let symbol =
                    Symbol { name, declaration: node, scope: node, reach, is_member: false };
                symbols.entry(name.id).or_insert(symbol).declaration = node;
            } else if let Some(symbol) = assigned_member(node, &uses)
                .filter(|symbol| seen.insert((symbol.scope.id, node.text())))
            {
                by_owner.entry(symbol.scope.id).or_default().push(symbol);
            }
        }
        for symbol in symbols.into_values() {
            let start = if symbol.is_definition() { symbol.declaration } else { symbol.name };
            by_owner
                .entry(document.enclosing(Around::Definition, start).id)
                .or_default()
                .push(symbol);
        }
        by_owner.values_mut().for_each(|symbols| symbols.sort_by_key(|symbol| symbol.name.id));
        Some(Symbols { by_owner, uses })
    }

    /// Whether `name` is declared or used in the scope of `symbol`, other than by an inner scope's own.
    fn has(&self, name: &str, symbol: &Symbol) -> bool {
        let (scope, uses) = (symbol.scope, self.uses.get(name).map_or(&[][..], Vec::as_slice));
        let scopes = scope.tree.scopes();
        let inside = uses[uses.partition_point(|&id| id < scope.id)..]
            .iter()
            .take_while(|&&id| scope.contains(id));
        let counts = |node: Node| match symbol.is_member {
            true if !node.language().members_in_scope => node.is_own_member(),
            _ => {
                node.is_own_member() && symbol.is_member
                    || node.is_reference()
                        && scopes.lookup(name, node).is_none_or(|binding| binding.scope <= scope.id)
            }
        };
        // Methods that stand outside their type share a scope with other types' methods.
        let shares_scope = symbol.declaration.child_in(Slot::QUALIFIER).is_some();
        !shares_scope && scopes.declared_in(scope.id, name).next().is_some()
            || inside.into_iter().any(|&id| counts(scope.tree.node(id)))
    }
}

/// `x` in `self.x = …`, where that is the only declaration a member gets. One that is never read
/// in the file may well be inherited, so it is not counted.
fn assigned_member<'a>(name: Node<'a>, uses: &FxHashMap<&str, Vec<NodeId>>) -> Option<Symbol<'a>> {
    let target = name.parent().filter(|target| {
        name.is(Traits::IDENTIFIER) && target.role() == "left" && name.is_own_member()
    })?;
    let declaration = target.parent().filter(|assignment| {
        assignment.child_in(Slot::VALUE).is_some() && uses[name.text()].len() > 1
    })?;
    let scope = declaration.lineage().find(|node| node.is(Traits::CLASS))?;
    Some(Symbol { name, declaration, scope, reach: Reach::Anywhere, is_member: true })
}
