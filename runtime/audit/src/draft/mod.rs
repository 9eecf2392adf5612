//! Turns prose into rules, and keeps only those that compile and pass their examples.

mod verify;
pub mod with_model;

use noticer_change::Change;
use noticer_compiler::{CompiledRule, Source};
use rayon::prelude::*;

pub use verify::verify;

use crate::model::{Class, Entry};
use crate::prose::Item;

pub struct Context<'a> {
    /// The rulebook's files, the vocabulary among them.
    pub sources: &'a [Source],
    /// The rules that may already cover an item.
    pub rules: &'a [CompiledRule],
    /// Today's tree, with every file as new.
    pub tree: &'a Change,
    pub drafter: Option<&'a Drafter<'a>>,
}

/// Drafts an item that has no plain form, under the given id. It is called from several threads,
/// and gives a rule from [`verify`], or else the item's class and the reason for it.
pub type Drafter<'a> =
    dyn Fn(&Item, &str, &Context) -> Result<CompiledRule, (Class, String)> + Sync + 'a;

/// One entry for each item, in their order.
pub fn audit(items: &[Item], context: &Context) -> Vec<Entry> {
    let entry = |(index, item): (usize, &Item)| {
        let id = format!("item-{}", index + 1);
        let drafted = match (item.not_a_rule, context.drafter) {
            (Some(why), _) => Err((Class::NotARule, why.to_owned())),
            (None, Some(drafter)) => drafter(item, &id, context),
            (None, None) => Err((Class::Unknown, "it has no plain form".to_owned())),
        };
        let entry = match drafted {
            Ok(compiled) => Entry {
                class: Class::Judgment,
                rule: Some(compiled.source.text.to_string()),
                ..Entry::default()
            },
            Err((class, reason)) => Entry { class, reason, ..Entry::default() },
        };
        Entry { id, path: item.path.clone(), line: item.line, text: item.text.clone(), ..entry }
    };
    items.par_iter().enumerate().map(entry).collect()
}
