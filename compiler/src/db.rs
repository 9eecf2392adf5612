//! The salsa inputs, and the queries that cut files into items.
//!
//! An item is interned by its text and its spans are its own, so an edit elsewhere in a file
//! leaves every query about it valid.

use std::collections::BTreeMap;
use std::sync::Arc;

use noticer_grammar::{Definition, Item, Outline, SyntaxError};
use salsa::Database;

#[salsa::input]
pub struct Rulebook {
    pub files: Vec<RuleFile>,
}

#[salsa::input]
pub struct RuleFile {
    pub text: Arc<str>,
    pub outline: Outline,
    #[returns(copy)]
    pub builtin: bool,
}

/// A quote left open while its text is typed hides the items below, so they are kept for a while.
#[salsa::interned(debug, revisions = 256)]
pub struct ItemText<'db> {
    #[returns(deref)]
    pub text: String,
    #[returns(copy)]
    pub builtin: bool,
}

#[salsa::interned(debug, revisions = 256)]
pub struct Name<'db> {
    #[returns(deref)]
    pub text: String,
}

/// Each item of a file, with its offset.
#[salsa::tracked(returns(deref))]
pub fn items<'db>(db: &'db dyn Database, file: RuleFile) -> Vec<(usize, ItemText<'db>)> {
    let text = file.text(db);
    let item = |range: std::ops::Range<usize>| {
        (range.start, ItemText::new(db, &text[range], file.builtin(db)))
    };
    file.outline(db).items.iter().cloned().map(item).collect()
}

#[salsa::tracked]
pub fn parse<'db>(db: &'db dyn Database, item: ItemText<'db>) -> Result<Item, SyntaxError> {
    noticer_grammar::parse_item(item.text(db))
}

pub fn definition<'db>(db: &'db dyn Database, item: ItemText<'db>) -> Option<&'db Definition> {
    match parse(db, item) {
        Ok(Item::Definition(definition)) => Some(definition),
        _ => None,
    }
}

#[salsa::tracked]
pub fn all_definitions<'db>(
    db: &'db dyn Database,
    rulebook: Rulebook,
) -> BTreeMap<String, Vec<ItemText<'db>>> {
    let mut all: BTreeMap<String, Vec<_>> = BTreeMap::new();
    for (word, item) in rulebook.files(db).iter().flat_map(|file| definitions_in(db, *file)) {
        all.entry(word.clone()).or_default().push(*item);
    }
    all
}

/// Most words are never asked for, so none is parsed here.
#[salsa::tracked(returns(deref))]
pub fn definitions_in<'db>(db: &'db dyn Database, file: RuleFile) -> Vec<(String, ItemText<'db>)> {
    let word = |item: ItemText<'db>| noticer_grammar::defined_word(item.text(db));
    items(db, file).iter().filter_map(|&(_, item)| Some((word(item)?.to_owned(), item))).collect()
}

/// Stands between a word's users and [`all_definitions`], which changes with any word.
#[salsa::tracked(returns(deref))]
pub fn definitions_of<'db>(
    db: &'db dyn Database,
    rulebook: Rulebook,
    word: Name<'db>,
) -> Vec<ItemText<'db>> {
    all_definitions(db, rulebook).get(word.text(db)).cloned().unwrap_or_default()
}

/// Each language that a rule is planned for asks for the same.
#[salsa::tracked]
pub fn one_line<'db>(db: &'db dyn Database, source: Name<'db>) -> String {
    noticer_grammar::one_line(source.text(db))
}
