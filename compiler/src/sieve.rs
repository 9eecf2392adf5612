//! Works out the names without which a node cannot match, so that a thousand bans on calls cost one look-up each.
//!
//! Like a gate, it may let too much through, but never too little.

use std::collections::BTreeMap;

use noticer_grammar::Operator;
use noticer_languages::{Kind, Slot};

use crate::plan::{Anchor, NameTest, Pattern, Predicate, Root, Step, Test, Value};
use crate::words::Vocabulary;

/// A node's name must pass one of these. With `None`, any node will do.
type Names = Option<Vec<NameTest>>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sieve {
    kinds: BTreeMap<Kind, Names>,
    others: Names,
}

impl Sieve {
    pub fn of(predicate: &Predicate, vocabulary: Vocabulary) -> Sieve {
        let only = |kinds: &[Kind], names: Names| Sieve {
            kinds: kinds.iter().map(|kind| (*kind, names.clone())).collect(),
            others: Some(Vec::new()),
        };
        let of = |inner| Sieve::of(inner, vocabulary);
        match predicate {
            _ if !vocabulary.language.is_code() => None,
            Predicate::Kinds(kinds) => Some(only(kinds, None)),
            Predicate::Pattern(pattern) => match &**pattern {
                Pattern::Node { kind, .. } => Some(only(
                    &[*kind],
                    called(pattern, vocabulary).map(|name| vec![NameTest::Is(name.clone())]),
                )),
                _ => None,
            },
            Predicate::Word(word) => vocabulary.word(word).map(|word| word.sieve.clone()),
            Predicate::All(filters) => filters
                .iter()
                .map(|filter| of(&filter.predicate))
                .reduce(|a, b| a.join(&b, stricter)),
            Predicate::Any(arms, _) => arms
                .iter()
                .map(of)
                .reduce(|a, b| a.join(&b, |a, b| Some([a.clone()?, b.clone()?].concat()))),
            Predicate::Test(Value { root: Root::Subject, steps }, test) => {
                Some(Sieve { others: tested(steps, test), ..Sieve::default() })
            }
            _ => None,
        }
        .unwrap_or_default()
    }

    /// For those of an anchor's kinds of which only some names can match.
    pub fn names(&self, anchor: &Anchor) -> BTreeMap<Kind, Vec<NameTest>> {
        anchor.kinds.iter().filter_map(|kind| Some((*kind, self.at(kind).clone()?))).collect()
    }

    fn at(&self, kind: &Kind) -> &Names {
        self.kinds.get(kind).unwrap_or(&self.others)
    }

    fn join(&self, other: &Sieve, join: fn(&Names, &Names) -> Names) -> Sieve {
        let kinds = self.kinds.keys().chain(other.kinds.keys());
        Sieve {
            kinds: kinds.map(|kind| (*kind, join(self.at(kind), other.at(kind)))).collect(),
            others: join(&self.others, &other.others),
        }
    }
}

/// An alias gives a node two names, so two lists cannot simply be intersected.
fn stricter(a: &Names, b: &Names) -> Names {
    let looseness = |tests: &&Vec<NameTest>| {
        (tests.iter().any(|test| !matches!(test, NameTest::Is(_))), tests.len())
    };
    a.iter().chain(b).min_by_key(looseness).cloned()
}

fn tested(steps: &[Step], test: &Test) -> Names {
    let is = |option: &Value| match (&option.root, steps) {
        (Root::Text(name), [Step::Name]) => Some(NameTest::Is(name.clone())),
        (Root::Text(name), [Step::Callee]) => {
            let is_plain = |last: &&str| {
                !last.is_empty() && last.chars().all(|c| c.is_alphanumeric() || c == '_')
            };
            Some(NameTest::Is(name.rsplit(['.', ':', '/']).next().filter(is_plain)?.to_owned()))
        }
        _ => None,
    };
    match (test, steps) {
        (Test::Compare(Operator::Equal, option), _) => Some(vec![is(option)?]),
        (Test::In(options), _) => options.iter().map(is).collect(),
        (Test::Matches(regex), [Step::Name]) => Some(vec![NameTest::Matches(regex.clone())]),
        (Test::Like(globs), [Step::Name]) => Some(vec![NameTest::Like(globs.clone())]),
        _ => None,
    }
}

/// The last segment of what a pattern calls, if it is a call and spells that out.
fn called<'p>(pattern: &'p Pattern, vocabulary: Vocabulary) -> Option<&'p String> {
    let has = |kind: &Kind, slot| {
        vocabulary
            .language
            .dialects
            .iter()
            .any(|dialect| dialect.kinds_with(slot).any(|known| known == *kind))
    };
    let segment = |part: &'p Pattern| match part {
        Pattern::Name(segments) => segments.last(),
        Pattern::Token(_, name) => Some(name).filter(|name| name.starts_with(char::is_alphabetic)),
        _ => None,
    };
    let Pattern::Node { kind, callee, parts, .. } = pattern else { return None };
    match (callee, &parts[..]) {
        (Some(segments), _) => segments.last(),
        (_, [.., name, Pattern::Node { is_list: true, .. }])
            if has(kind, Slot::PROPERTY) && has(kind, Slot::ARGUMENTS) =>
        {
            segment(name)
        }
        _ if !has(kind, Slot::CALLEE) => None,
        (_, [Pattern::Name(segments), ..]) => segments.last(),
        (_, [Pattern::Node { kind, parts, .. }, _])
            if has(kind, Slot::PROPERTY) && !has(kind, Slot::ARGUMENTS) =>
        {
            segment(parts.last()?)
        }
        _ => None,
    }
}
