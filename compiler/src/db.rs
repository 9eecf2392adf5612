//! The salsa inputs, and the queries that cut files into items.
//!
//! An item is interned by its text and its spans are its own, so an edit elsewhere in a file
//! leaves every query about it valid.

use std::collections::BTreeMap;
use std::sync::Arc;

use noticer_grammar::{Definition, Item, SyntaxError};
use salsa::Database;

#[salsa::input]
pub struct Rulebook {
    pub files: Vec<RuleFile>,
}

#[salsa::input]
pub struct RuleFile {
    pub text: Arc<str>,
    #[returns(copy)]
    pub builtin: bool,
}

#[salsa::interned(debug)]
pub struct ItemText<'db> {
    #[returns(deref)]
    pub text: String,
    #[returns(copy)]
    pub builtin: bool,
}

#[salsa::interned(debug)]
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
    noticer_grammar::split(text).into_iter().map(item).collect()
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
    for (_, item) in rulebook.files(db).iter().flat_map(|file| items(db, *file)) {
        // Most words are never asked for, so none is parsed here.
        if let Some(word) = noticer_grammar::defined_word(item.text(db)) {
            all.entry(word.to_owned()).or_default().push(*item);
        }
    }
    all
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
