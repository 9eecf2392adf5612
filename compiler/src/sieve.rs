//! Works out, for each kind of node, the text that one must hold to match.
//!
//! It is a gate for nodes, and may likewise let too much through, but never too little.

use std::collections::BTreeMap;

use noticer_languages::Kind;

use crate::gate::{self, Subject};
use crate::plan::{Anchor, Gate, Pattern, Predicate};
use crate::words::Vocabulary;

#[derive(Clone, Debug, PartialEq)]
pub struct Sieve {
    kinds: BTreeMap<Kind, Gate>,
    others: Gate,
}

impl Sieve {
    pub fn of(predicate: &Predicate, vocabulary: Vocabulary) -> Sieve {
        let any_kind = |others| Sieve { kinds: BTreeMap::new(), others };
        let only = |kinds: &[Kind], gate: Gate| Sieve {
            kinds: kinds.iter().map(|kind| (*kind, gate.clone())).collect(),
            others: Gate::SHUT,
        };
        let own = || gate::of(predicate, Subject::OwnNode, vocabulary);
        let of = |inner| Sieve::of(inner, vocabulary);
        match predicate {
            _ if !vocabulary.language.is_code() => None,
            Predicate::Kinds(kinds) => Some(only(kinds, Gate::Open)),
            Predicate::Pattern(pattern) if let Pattern::Node { kind, .. } = &**pattern => {
                Some(only(&[*kind], own()))
            }
            Predicate::Word(word) => vocabulary.word(word).map(|word| word.sieve.clone()),
            Predicate::All(filters) => {
                let parts = filters.iter().map(|filter| of(&filter.predicate));
                // Only the whole knows which variables its patterns bind.
                let whole = filters.iter().any(|filter| filter.binds).then(own).map(any_kind);
                Some(Sieve::join(parts.chain(whole).collect(), |gates| Gate::all(gates)))
            }
            Predicate::Any(arms, _) => {
                Some(Sieve::join(arms.iter().map(of).collect(), |gates| Gate::any(gates)))
            }
            _ => Some(any_kind(own())),
        }
        .unwrap_or(any_kind(Gate::Open))
    }

    /// An anchor's kinds, by their gates.
    pub fn gates(&self, anchor: &Anchor) -> Vec<(Gate, Vec<Kind>)> {
        let mut gates: BTreeMap<_, Vec<_>> = BTreeMap::new();
        anchor.kinds.iter().for_each(|kind| gates.entry(self.at(kind)).or_default().push(*kind));
        gates.into_iter().map(|(gate, kinds)| (gate.clone(), kinds)).collect()
    }

    fn at(&self, kind: &Kind) -> &Gate {
        self.kinds.get(kind).unwrap_or(&self.others)
    }

    fn join(parts: Vec<Sieve>, join: fn(&mut dyn Iterator<Item = Gate>) -> Gate) -> Sieve {
        let others = join(&mut parts.iter().map(|part| part.others.clone()));
        let mut kinds = BTreeMap::new();
        for kind in parts.iter().flat_map(|part| part.kinds.keys()) {
            let joined = || join(&mut parts.iter().map(|part| part.at(kind).clone()));
            kinds.entry(*kind).or_insert_with(joined);
        }
        Sieve { kinds, others }
    }
}
