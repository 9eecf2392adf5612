//! Works out the only sites at which a predicate can hold.

use noticer_languages::{Kind, Slot, Traits};

use crate::plan::{Anchor, Pattern, Predicate};
use crate::words::Vocabulary;

/// `None` when the predicate can hold anywhere.
pub fn of(predicate: &Predicate, vocabulary: Vocabulary) -> Option<Anchor> {
    let anchor = Anchor::default();
    match predicate {
        Predicate::Kinds(kinds) => Some(Anchor { kinds: kinds.clone(), ..anchor }),
        Predicate::Place(place) => Some(Anchor { places: vec![*place], ..anchor }),
        Predicate::Query(query) => Some(Anchor { queries: vec![query.clone()], ..anchor }),
        Predicate::Pattern(pattern) => {
            Some(Anchor { kinds: sorted(pattern_kinds(pattern, vocabulary)?), ..anchor })
        }
        Predicate::Word(word) => vocabulary.word(word)?.anchor.clone(),
        Predicate::All(filters) => filters
            .iter()
            .filter_map(|filter| of(&filter.predicate, vocabulary))
            .reduce(Anchor::and),
        Predicate::Any(arms, _) => {
            arms.iter().try_fold(anchor, |all, arm| Some(all.or(of(arm, vocabulary)?)))
        }
        _ => None,
    }
}

fn pattern_kinds(pattern: &Pattern, vocabulary: Vocabulary) -> Option<Vec<Kind>> {
    match pattern {
        Pattern::One(_) | Pattern::Many(_) => None,
        Pattern::Token(kind, _) | Pattern::Contents(kind, _) | Pattern::Node { kind, .. } => {
            Some(vec![*kind])
        }
        Pattern::Name(segments) => {
            let dialects = vocabulary.language.dialects.iter();
            let kinds = dialects.clone().flat_map(|dialect| dialect.kinds());
            let identifiers = kinds
                .filter(|(.., traits)| traits.contains(Traits::REFERENCE))
                .map(|(kind, ..)| kind);
            let members = dialects
                .filter(|_| segments.len() > 1)
                .flat_map(|dialect| dialect.kinds_with(Slot::PROPERTY));
            Some(identifiers.chain(members).collect())
        }
    }
}

pub fn sorted<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort();
    items.dedup();
    items
}

impl Anchor {
    pub fn is_empty(&self) -> bool {
        !self.has_nodes() && self.places.is_empty()
    }

    pub fn has_nodes(&self) -> bool {
        !self.kinds.is_empty() || !self.queries.is_empty()
    }

    pub(crate) fn and(mut self, mut other: Anchor) -> Anchor {
        // A query's kinds are not known, so the side without one says which nodes to try.
        if !self.queries.is_empty() {
            std::mem::swap(&mut self, &mut other);
        }
        if other.queries.is_empty() {
            self.kinds.retain(|kind| other.kinds.contains(kind));
        }
        self.places.retain(|place| other.places.contains(place));
        self
    }

    fn or(self, other: Anchor) -> Anchor {
        Anchor {
            kinds: sorted([self.kinds, other.kinds].concat()),
            queries: [self.queries, other.queries].concat(),
            places: sorted([self.places, other.places].concat()),
        }
    }
}
