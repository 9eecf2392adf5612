//! Lowers words, code patterns, node kinds and queries.

use std::sync::Arc;

use noticer_grammar::{Span, Text};
use noticer_languages::{Dialect, Traits, language_named};
use salsa::Database;
use tree_sitter::{QueryError, QueryErrorKind};

use super::Lowering;
use crate::anchor::sorted;
use crate::db::Name;
use crate::fault::{Fault, did_you_mean};
use crate::pattern::{self, MAX_PATTERN_BYTES};
use crate::plan::{Needs, Pattern, Place, Predicate, Query};
use crate::words::Meaning;

/// The words that the rule language cannot define itself, with what each needs and costs.
const PRIMITIVES: &[(&str, Predicate, Needs, usize)] = &[
    ("file", Predicate::Place(Place::File), Needs::empty(), 0),
    ("line", Predicate::Place(Place::Line), Needs::TEXT, 0),
    ("hunk", Predicate::Place(Place::Hunk), Needs::HUNKS.union(Needs::TEXT), 0),
    ("lint", Predicate::Place(Place::Lint), Needs::LINTS.union(Needs::TEXT), 0),
];

pub fn primitives<'a>() -> impl Iterator<Item = &'a str> {
    PRIMITIVES.iter().map(|(word, ..)| *word)
}

/// What stands in for an atom that did not compile. It says nothing about the anchor, so that one
/// mistake gives one error.
const UNUSABLE: Predicate = Predicate::All(Vec::new());

impl Lowering<'_> {
    fn language_name(&self) -> String {
        self.vocabulary.language.name.to_owned()
    }

    fn unusable(&mut self, fault: Fault, span: Span) -> Predicate {
        self.report(fault, span);
        UNUSABLE
    }

    pub(super) fn word(&mut self, name: &str, span: Span) -> Predicate {
        if let Some((_, predicate, needs, cost)) =
            PRIMITIVES.iter().find(|(word, ..)| *word == name)
        {
            self.spend(*cost, *needs);
            // Only in code does it take tokens to tell an edit from layout.
            if needs.contains(Needs::HUNKS) && self.vocabulary.language.is_code() {
                self.spend(0, Needs::SYNTAX);
            }
            return predicate.clone();
        }
        if let Some(fault) = self.vocabulary.unknown(name) {
            return self.unusable(fault, span);
        }
        match self.vocabulary.meaning(name) {
            Meaning::Word(word) => {
                self.summary.absorb(&word.summary);
                self.summary.words.insert((self.vocabulary.language.name, name.to_owned()));
                self.subject.is_test |= word.is_test;
                Predicate::Word(name.to_owned())
            }
            Meaning::NotInLanguage => self.unusable(
                Fault::WordNotInLanguage { word: name.to_owned(), language: self.language_name() },
                span,
            ),
            Meaning::Broken => {
                self.uses_broken_word = true;
                UNUSABLE
            }
        }
    }

    pub(super) fn code(&mut self, code: &str, span: Span) -> Predicate {
        let written: Vec<_> = pattern::variables(code).map(|(_, name)| name).collect();
        let is_idle = |name: &str| self.uses.get(name).is_none_or(|uses| *uses < 2);
        let (db, language) = (self.vocabulary.db, self.vocabulary.language.name);
        let parsed = (code.len() <= MAX_PATTERN_BYTES)
            .then(|| parse_pattern(db, Name::new(db, code), Name::new(db, language)));
        let mut readings = parsed.cloned().unwrap_or_default();
        readings.iter_mut().for_each(|pattern| pattern.forget(&is_idle));
        // Where the pattern is at fault, its variables are not.
        let names = readings.first().map_or(written, |pattern| pattern.variables().collect());
        sorted(names).into_iter().for_each(|name| self.mention(name, span, false));
        self.spend(3, Needs::SYNTAX);
        let mut arms: Vec<_> = readings.into_iter().map(Arc::new).map(Predicate::Pattern).collect();
        match arms.len() {
            0 if parsed.is_none() => {
                let limit = format!("a pattern may have at most {MAX_PATTERN_BYTES} bytes");
                self.unusable(Fault::TooLarge(limit), span)
            }
            0 => self.unusable(Fault::BadPattern(self.language_name()), span),
            1 => arms.remove(0),
            // Several readings of one pattern are not arms that anyone wrote.
            _ => Predicate::Any(arms, Vec::new().into()),
        }
    }

    pub(super) fn kinds(&mut self, name: &Text) -> Predicate {
        let dialects = self.vocabulary.language.dialects;
        let kinds =
            sorted(dialects.iter().flat_map(|dialect| dialect.kinds_named(&name.value)).collect());
        if kinds.is_empty() {
            let help = did_you_mean(&name.value, named_kinds(dialects));
            return self.unusable(
                Fault::UnknownKind(name.value.clone(), self.language_name(), help),
                name.span,
            );
        }
        self.spend(0, Needs::SYNTAX);
        Predicate::Kinds(kinds)
    }

    pub(super) fn query(&mut self, source: &Text) -> Predicate {
        let query = Query::new(&source.value);
        let attempts: Vec<_> =
            self.vocabulary.language.dialects.iter().map(|dialect| query.get(dialect)).collect();
        let (why, mut fitting) =
            (attempts.first().and_then(|first| first.err()), attempts.iter().flatten());
        let complaint = match fitting.next() {
            None => Some(why.map_or("it has no syntax".to_owned(), describe)),
            Some(built) if built.capture_index_for_name("match").is_none() => {
                Some("it captures no `@match`".to_owned())
            }
            Some(built) => {
                let mut unknown = (0..built.pattern_count())
                    .flat_map(|pattern| built.general_predicates(pattern));
                unknown.next().map(|predicate| {
                    format!("tree-sitter has no predicate `#{}`", predicate.operator)
                })
            }
        };
        if let Some(complaint) = complaint {
            let help = why.and_then(|why| suggest(why, self.vocabulary.language.dialects));
            let fault = Fault::BadQuery(self.language_name(), complaint, help);
            return self.unusable(fault, source.span);
        }
        self.spend(5, Needs::SYNTAX | Needs::QUERIES);
        Predicate::Query(query)
    }
}

fn named_kinds(dialects: &[Dialect]) -> impl Iterator<Item = &'static str> {
    let kinds = dialects.iter().flat_map(Dialect::kinds);
    kinds.filter(|(.., traits)| traits.contains(Traits::NAMED)).map(|(_, name, _)| name)
}

fn suggest(error: &QueryError, dialects: &[Dialect]) -> Option<String> {
    let written = error.message.trim_matches('"');
    let fields = dialects.iter().flat_map(Dialect::fields).copied();
    match error.kind {
        QueryErrorKind::NodeType => did_you_mean(written, named_kinds(dialects)),
        QueryErrorKind::Field => did_you_mean(written, fields),
        _ => None,
    }
}

fn describe(error: &QueryError) -> String {
    error.to_string().lines().next().unwrap_or_default().trim_end_matches(':').to_owned()
}

#[salsa::tracked]
fn parse_pattern<'db>(db: &'db dyn Database, code: Name<'db>, language: Name<'db>) -> Vec<Pattern> {
    language_named(language.text(db))
        .map_or_else(Vec::new, |language| pattern::readings(code.text(db), language))
}
