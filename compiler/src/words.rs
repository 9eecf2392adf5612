//! The vocabulary: which definitions make up a word in a language, and what they compile to.

use std::collections::BTreeSet;
use std::sync::Arc;

use noticer_grammar::{Definition, MAX_DEPTH, Span};
use noticer_languages::{LANGUAGES, Language, language_named};
use salsa::Database;

use crate::db::{ItemText, Name, Rulebook, all_definitions, definition, definitions_of};
use crate::fault::{Fault, Problem, did_you_mean};
use crate::gate::{self, Subject};
use crate::lower::{self, Lowering, Summary};
use crate::plan::{Anchor, Gate, Lazy, Predicate};
use crate::sieve::Sieve;
use crate::{anchor, rule};

#[derive(Debug, PartialEq)]
pub struct Word {
    pub predicate: Arc<Lazy<Predicate>>,
    pub summary: Summary,
    pub anchor: Option<Anchor>,
    pub sieve: Sieve,
    /// For each sort of subject but a linter's result.
    pub gates: [Gate; 4],
    pub is_test: bool,
}

#[derive(Debug, PartialEq)]
pub enum Meaning {
    Word(Box<Word>),
    NotInLanguage,
    /// A definition has an error, which is reported there.
    Broken,
}

/// The words of one language.
#[derive(Clone, Copy)]
pub struct Vocabulary<'db> {
    pub db: &'db dyn Database,
    pub rulebook: Rulebook,
    pub language: &'static Language,
}

impl<'db> Vocabulary<'db> {
    pub fn meaning(self, word: &str) -> &'db Meaning {
        meaning(
            self.db,
            self.rulebook,
            Name::new(self.db, word),
            Name::new(self.db, self.language.name),
        )
    }

    pub fn word(self, word: &str) -> Option<&'db Word> {
        match self.meaning(word) {
            Meaning::Word(word) => Some(word),
            _ => None,
        }
    }

    /// The same words in the languages that this one imports, where a definition may turn out to be.
    pub fn in_kin(self, words: &BTreeSet<(&'static str, String)>) -> Vec<(&'static str, String)> {
        let mut found = Vec::new();
        for language in self.language.kin.iter().filter_map(|name| language_named(name)) {
            for (_, name) in words {
                if let Some(word) = (Vocabulary { language, ..self }).word(name) {
                    found.push((language.name, name.clone()));
                    found.extend(word.summary.words.iter().cloned());
                }
            }
        }
        found
    }

    /// The fault of using `word`, if no language has it.
    pub fn unknown(self, word: &str) -> Option<Fault> {
        let definitions = definitions_of(self.db, self.rulebook, Name::new(self.db, word));
        if definitions.iter().any(|item| definition(self.db, *item).is_none_or(|it| !it.extends)) {
            return None;
        }
        let words = all_definitions(self.db, self.rulebook).keys().map(String::as_str);
        let help = match lower::is_value(word) {
            true => Some(format!("`{word}` is a value: compare it, as in `{word} exists`")),
            false => {
                did_you_mean(word, words.chain(lower::primitives()).filter(|known| *known != word))
            }
        };
        Some(Fault::UnknownWord(word.to_owned(), help))
    }

    /// The `define` that counts and the `extend`s that go with it. A team's `define` beats a
    /// built-in one, and one that names the language beats one that names none.
    pub fn parts(self, word: &str) -> Vec<(ItemText<'db>, &'db Definition)> {
        let items = definitions_of(self.db, self.rulebook, Name::new(self.db, word));
        let all = items.iter().filter_map(|item| Some((*item, definition(self.db, *item)?)));
        let names = |definition: &Definition| {
            definition.languages.iter().any(|name| self.language.answers_to(&name.value))
        };
        let applying =
            all.filter(|(_, definition)| definition.languages.is_empty() || names(definition));
        let (extends, defines): (Vec<_>, Vec<_>) =
            applying.partition(|(_, definition)| definition.extends);
        let define = defines
            .into_iter()
            .max_by_key(|(item, definition)| (!item.builtin(self.db), names(definition)));
        let is_replaced = define.is_some_and(|(item, _)| !item.builtin(self.db));
        define
            .into_iter()
            .chain(extends.into_iter().filter(|(item, _)| !(is_replaced && item.builtin(self.db))))
            .collect()
    }

    fn lower(self, item: ItemText<'db>, definition: &Definition) -> (Predicate, Lowering<'db>) {
        let mut lowering = Lowering::new(self, item, &definition.predicate, []);
        (lowering.predicate(&definition.predicate), lowering)
    }
}

#[salsa::tracked]
fn meaning<'db>(
    db: &'db dyn Database,
    rulebook: Rulebook,
    word: Name<'db>,
    language: Name<'db>,
) -> Meaning {
    let language = language_named(language.text(db)).expect("only known languages are asked for");
    let vocabulary = Vocabulary { db, rulebook, language };
    let is_malformed = |item: &ItemText| definition(db, *item).is_none();
    if tangle(db, rulebook, word).is_some()
        || definitions_of(db, rulebook, word).iter().any(is_malformed)
    {
        return Meaning::Broken;
    }
    let (mut arms, mut summary, mut is_test) = (Vec::new(), Summary::default(), true);
    let mut sources = Vec::new();
    for (item, definition) in vocabulary.parts(word.text(db)) {
        let (predicate, lowering) = vocabulary.lower(item, definition);
        let mut errors = lowering.problems.iter().filter(|problem| problem.fault.is_error());
        if lowering.uses_broken_word
            || errors.any(|error| !error.fault.is_misfit() || !definition.languages.is_empty())
        {
            return Meaning::Broken;
        }
        if lowering.fits() {
            arms.push(predicate);
            sources.push(lowering.source(definition.predicate.span));
            is_test &= lowering.subject.is_test;
            summary.absorb(&lowering.summary);
        }
    }
    let predicate = match arms.len() {
        0 => return Meaning::NotInLanguage,
        1 => arms.remove(0),
        _ => Predicate::Any(arms, sources.into()),
    };
    Meaning::Word(Box::new(Word {
        anchor: anchor::of(&predicate, vocabulary),
        sieve: Sieve::of(&predicate, vocabulary),
        gates: [Subject::Node, Subject::Anything, Subject::OwnLine, Subject::OwnNode]
            .map(|subject| gate::of(&predicate, subject, vocabulary)),
        predicate: Arc::new(predicate.into()),
        summary,
        is_test: is_test || word.text(db) == "test",
    }))
}

/// The words that a word's definitions mention, in any language, since `change` reaches them all.
#[salsa::tracked]
fn mentions<'db>(db: &'db dyn Database, rulebook: Rulebook, word: Name<'db>) -> BTreeSet<String> {
    let parts = LANGUAGES
        .iter()
        .flat_map(|language| Vocabulary { db, rulebook, language }.parts(word.text(db)));
    parts.flat_map(|(_, part)| lower::words_in(&part.predicate)).collect()
}

/// Why following this word's definitions would not end, or not soon. Asked before they are
/// compiled, which would recurse.
#[salsa::tracked]
fn tangle<'db>(db: &'db dyn Database, rulebook: Rulebook, word: Name<'db>) -> Option<Fault> {
    fn follow(
        db: &dyn Database,
        rulebook: Rulebook,
        path: &mut Vec<String>,
        sound: &mut BTreeSet<String>,
    ) -> Option<Fault> {
        let word = path.last()?.clone();
        if let Some(start) = path[..path.len() - 1].iter().position(|earlier| *earlier == word) {
            return Some(Fault::Cycle(path[start..].to_vec()));
        }
        if path.len() > MAX_DEPTH {
            return Some(Fault::words_too_deep());
        }
        for next in mentions(db, rulebook, Name::new(db, word.as_str())) {
            if !sound.contains(next) {
                path.push(next.clone());
                if let Some(fault) = follow(db, rulebook, path, sound) {
                    return Some(fault);
                }
                sound.extend(path.pop());
            }
        }
        None
    }
    follow(db, rulebook, &mut vec![word.text(db).to_owned()], &mut BTreeSet::new())
}

/// What is wrong with one `define` or `extend`.
#[salsa::tracked(returns(deref))]
pub fn check<'db>(db: &'db dyn Database, rulebook: Rulebook, item: ItemText<'db>) -> Vec<Problem> {
    let Some(definition) = definition(db, item) else { return Vec::new() };
    let (word, span): (&str, Span) = (&definition.word.value, definition.word.span);
    if lower::primitives().any(|primitive| primitive == word) {
        return vec![Fault::Reserved(word.to_owned()).at(span)];
    }
    match tangle(db, rulebook, Name::new(db, word)) {
        // A word that only leads to a cycle is not at fault.
        Some(Fault::Cycle(cycle)) if cycle[0] != word => return Vec::new(),
        Some(fault) => return vec![fault.clone().at(span)],
        None => {}
    }
    let vocabulary = |language| Vocabulary { db, rulebook, language };
    let mut problems: Vec<_> =
        vocabulary(LANGUAGES[0]).unknown(word).map(|fault| fault.at(span)).into_iter().collect();
    let languages = rule::languages(&definition.languages, &mut problems);
    let attempts = languages
        .into_iter()
        .map(|language| vocabulary(language).lower(item, definition).1.problems);
    problems.extend(rule::worth_reporting(attempts.collect(), !definition.languages.is_empty()));
    problems
}
