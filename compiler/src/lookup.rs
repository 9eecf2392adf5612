//! What an editor asks about the rulebook that was compiled last.

use std::collections::BTreeSet;
use std::ops::Range;

use noticer_grammar::Definition;
use noticer_languages::Language;

use crate::db::{all_definitions, definition, definitions_in};
use crate::words::Vocabulary;
use crate::{Compiler, lower};

/// A `define` or `extend`.
pub struct Defined<'a> {
    /// Its file's place among the sources.
    pub source: usize,
    pub item: Range<usize>,
    pub definition: &'a Definition,
}

impl Compiler {
    /// The ranges of the items of one source.
    pub fn items(&self, source: usize) -> &[Range<usize>] {
        self.rulebook.map_or(&[], |rulebook| &rulebook.files(self)[source].outline(self).items)
    }

    /// The words that mean something in a language.
    pub fn words(&self, language: &'static Language) -> Vec<&str> {
        let Some(rulebook) = self.rulebook else { return Vec::new() };
        let vocabulary = Vocabulary { db: self, rulebook, language };
        let words = all_definitions(self, rulebook).keys().map(String::as_str);
        words.filter(|word| vocabulary.word(word).is_some()).chain(lower::primitives()).collect()
    }

    /// The definitions that make up a word in any of these languages.
    pub fn definitions(&self, word: &str, languages: &[&'static Language]) -> Vec<Defined<'_>> {
        let Some(rulebook) = self.rulebook else { return Vec::new() };
        let parts = |&language| Vocabulary { db: self, rulebook, language }.parts(word);
        let counting: Vec<_> = languages.iter().flat_map(parts).map(|(item, _)| item).collect();
        let mut found = Vec::new();
        for (source, file) in rulebook.files(self).iter().enumerate() {
            if definitions_in(self, *file).iter().any(|(_, item)| counting.contains(item)) {
                let items = crate::db::items(self, *file).iter();
                found.extend(items.filter(|(_, item)| counting.contains(item)).filter_map(
                    |&(start, item)| {
                        let range = start..start + item.text(self).len();
                        Some(Defined { source, item: range, definition: definition(self, item)? })
                    },
                ));
            }
        }
        found
    }
}

/// The values that a language has, without its fields.
pub fn values(language: &Language) -> BTreeSet<&'static str> {
    lower::values_of(language).collect()
}
