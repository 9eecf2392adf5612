//! Finds renamed symbols, and spells their old and new names alike.
//!
//! A symbol is renamed when its declaration's old name is gone from the scope, the new one was not
//! there, and the declaration is otherwise the same after all renames. That is circular, so
//! candidates are paired with every doubtful name blanked, and then dropped until the rest agree.

mod candidates;

use noticer_languages::{Node, NodeId, Slot, Sort, TokenHashes, Traits};
use noticer_report::Side;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64;

use self::candidates::{Candidate, Comparison, Reach};
use super::Version;
use crate::world::World;

#[derive(Default)]
pub struct Renames {
    /// Every old and new name, to rule most tokens out quickly.
    names: FxHashSet<Box<str>>,
    /// For symbols that other files or a receiver can reach: the spelling of both names.
    shared: FxHashMap<Box<str>, u64>,
    /// The same for parameters, which callers name in keyword arguments.
    labels: FxHashMap<Box<str>, u64>,
    /// By the scope and the name that it binds.
    bound: FxHashMap<(Version, NodeId, u64), u64>,
    /// By file and name, for text that has no scopes.
    in_file: FxHashMap<(usize, u64), u64>,
    titles: FxHashMap<(Version, NodeId), u64>,
}

fn hash(text: &str) -> u64 {
    xxh3_64(text.as_bytes())
}

pub fn find(world: &World) -> Renames {
    let mut comparisons: Vec<_> = world
        .files
        .par_iter()
        .enumerate()
        .filter_map(|(index, file)| file.attempt(|| Comparison::new(index, file))?)
        .collect();
    let doubtful: FxHashSet<&str> =
        comparisons.iter().flat_map(Comparison::doubtful_names).collect();
    let mut candidates: Vec<Vec<Candidate>> =
        comparisons.par_iter_mut().map(|comparison| comparison.candidates(&doubtful)).collect();
    candidates.retain(|of_file| !of_file.is_empty());
    loop {
        let renames = Renames::new(candidates.iter().flatten());
        let dropped: usize =
            candidates.par_iter_mut().map(|of_file| renames.drop_edited(of_file)).sum();
        if dropped == 0 {
            return renames;
        }
    }
}

impl Renames {
    fn new<'a>(candidates: impl Iterator<Item = &'a Candidate<'a>> + Clone) -> Renames {
        let mut renames = Renames::default();
        let reaching = |reach| {
            candidates
                .clone()
                .filter(move |candidate| candidate.reach == reach)
                .map(Candidate::names)
        };
        (renames.shared, renames.labels) =
            (classes(reaching(Reach::Anywhere)), classes(reaching(Reach::Callers)));
        for candidate in candidates {
            let new = candidate.symbols[1].name;
            let shared =
                renames.shared.get(new.text()).filter(|_| candidate.reach == Reach::Anywhere);
            let spelling = shared.copied().unwrap_or_else(|| hash(&new.spelling()));
            for (side, symbol) in [Side::Base, Side::Head].into_iter().zip(&candidate.symbols) {
                let (version, name) = ((candidate.file, side), symbol.name.text());
                if candidate.reach == Reach::Title {
                    renames.titles.insert((version, symbol.name.id), spelling);
                } else {
                    renames.names.insert(name.into());
                    renames.bound.insert((version, symbol.scope.id, hash(name)), spelling);
                    renames.in_file.insert((candidate.file, hash(name)), spelling);
                }
            }
        }
        renames
    }

    /// Drops the candidates whose declarations still differ, and says how many there were.
    fn drop_edited(&self, candidates: &mut Vec<Candidate>) -> usize {
        let Some(first) = candidates.first() else { return 0 };
        let hashes = first.symbols.map(|symbol| TokenHashes::new(symbol.name.tree));
        let before = candidates.len();
        candidates.retain(|candidate| {
            let of = |at: usize, side| {
                hashes[at].of(candidate.symbols[at].declaration, |token| {
                    self.respell((candidate.file, side), token)
                })
            };
            of(0, Side::Base) == of(1, Side::Head)
        });
        before - candidates.len()
    }

    pub fn is_empty(&self) -> bool {
        self.names.is_empty() && self.titles.is_empty()
    }

    /// The hash that a token has on both sides, if it names something renamed.
    pub fn respell(&self, version: Version, token: Node) -> Option<u64> {
        if !token.is(Traits::IDENTIFIER) {
            // A title in backticks is several tokens, which all take its spelling.
            let mut holders = token.lineage().take(if self.titles.is_empty() { 0 } else { 2 });
            return holders.find_map(|holder| self.titles.get(&(version, holder.id))).copied();
        }
        let name = Some(token.text()).filter(|name| self.names.contains(*name))?;
        let scopes = token.tree.scopes();
        let own = token.declared().and_then(|_| {
            scopes.bindings.get(scopes.bindings.partition_point(|binding| binding.name < token.id))
        });
        let binding = own.or_else(|| {
            scopes.lookup(name, token).filter(|_| token.is_reference() || token.role() == "alias")
        });
        let bound =
            binding.and_then(|binding| self.bound.get(&(version, binding.scope, hash(name))));
        match binding {
            Some(binding)
                if !matches!(binding.sort, Sort::Import(_)) && !token.is(Traits::SHORTHAND) =>
            {
                bound
            }
            _ => bound
                .or_else(|| self.shared.get(name))
                .or_else(|| self.labels.get(name).filter(|_| token.fills(Slot::LABEL))),
        }
        .copied()
    }

    /// The hash that a word of a line or comment has on both sides.
    pub fn word(&self, file: usize, word: &str) -> u64 {
        self.shared
            .get(word)
            .or_else(|| self.in_file.get(&(file, hash(word))))
            .copied()
            .unwrap_or_else(|| hash(word))
    }
}

/// One spelling for all the names that renames link, since two `run` methods may each get a new one.
fn classes<'a>(renames: impl Iterator<Item = [&'a str; 2]>) -> FxHashMap<Box<str>, u64> {
    let mut links: FxHashMap<&str, Vec<&str>> = FxHashMap::default();
    let mut new_names = Vec::new();
    for [old, new] in renames {
        links.entry(old).or_default().push(new);
        links.entry(new).or_default().push(old);
        new_names.push(new);
    }
    let mut classes = FxHashMap::default();
    for first in new_names {
        let mut pending = vec![first];
        while let Some(name) = pending.pop() {
            if let Some(linked) = links.remove(name) {
                classes.insert(name.into(), hash(first));
                pending.extend(linked);
            }
        }
    }
    classes
}
