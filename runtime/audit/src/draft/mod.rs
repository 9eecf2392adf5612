//! Turns prose into rules, and keeps only those that compile and pass their examples.

mod ban;
mod cover;
mod files;
mod form;
mod language;
mod limit;
mod name;
mod naming;
mod pair;
mod plain;
mod scope;
mod sentence;
mod verify;
pub mod with_model;
mod write;

use std::collections::BTreeSet;

use noticer_change::Change;
use noticer_compiler::{CompiledRule, Source};
use noticer_languages::language_of;
use noticer_scan::{Options, scan};
use rayon::prelude::*;

pub use verify::verify;

use self::plain::{Drafted, Reader, Repository};
use self::write::Draft;
use crate::compiled;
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

/// How many of a draft's matches its entry shows.
const SAMPLES: usize = 3;

/// What can be said of an item with no model.
enum Reading<'r> {
    NotARule(&'static str),
    Covered(&'r CompiledRule),
    Drafted(Box<Drafted>),
    Unknown(&'static str),
}

/// One entry for each item, in their order.
pub fn audit(items: &[Item], context: &Context) -> Vec<Entry> {
    let repository = Repository::new(context.tree, items);
    let read = |(index, item): (usize, &Item)| match (
        cover::by_source(item, items, context.rules),
        item.not_a_rule,
    ) {
        (Some(compiled), _) => Reading::Covered(compiled),
        (None, Some(why)) => Reading::NotARule(why),
        (None, None) => {
            let item = with_neighbours(items, index);
            let reader = Reader::new(&item, &repository, context);
            let drafted = reader.detector().or_else(|why| reader.lens().ok_or(why));
            drafted.map_or_else(Reading::Unknown, |drafted| Reading::Drafted(drafted.into()))
        }
    };
    let readings: Vec<_> = items.par_iter().enumerate().map(read).collect();
    let ids = ids(items, &readings, context.rules);
    let detectors = cover::detectors(context.rules);
    let (mut entries, drafts): (Vec<_>, Vec<_>) = (items, readings, ids)
        .into_par_iter()
        .map(|(item, reading, id)| {
            let (mut entry, draft) = settle(item, reading, &id, context);
            let draft = draft.filter(|draft| !draft.rule.is_lens);
            if let Some(draft) = &draft {
                entry.covered_by = cover::by_examples(draft, &detectors);
            }
            let (path, text) = (item.path.clone(), item.text.clone());
            (Entry { id, path, line: item.line, text, ..entry }, draft)
        })
        .unzip();
    count_matches(&mut entries, &drafts, context.tree);
    entries
}

/// A sentence on the same line may be an item of its own, and still qualify this one.
fn with_neighbours(items: &[Item], index: usize) -> Item {
    let mut item = items[index].clone();
    let beside = [index.wrapping_sub(1), index + 1].into_iter().filter_map(|at| items.get(at));
    let beside = beside.filter(|other| other.line == item.line && other.path == item.path);
    let texts: Vec<_> = beside.map(|other| other.text.clone()).collect();
    item.details.extend(texts);
    item
}

/// Each differs from the others and from those of the rulebook, whose rules a draft would replace.
fn ids(items: &[Item], readings: &[Reading], rules: &[CompiledRule]) -> Vec<String> {
    let mut taken: BTreeSet<_> = rules.iter().map(|compiled| compiled.rule.id.clone()).collect();
    let id = |(item, reading): (&Item, &Reading)| {
        let stem = match reading {
            Reading::Drafted(drafted) => drafted.0.id.clone(),
            _ => sentence::slug(&item.text),
        };
        let numbered =
            [item.line.to_string()].into_iter().chain((2..).map(|n| format!("{}-{n}", item.line)));
        let mut choices =
            [stem.clone()].into_iter().chain(numbered.map(|end| format!("{stem}-line-{end}")));
        choices.find(|id| taken.insert(id.clone())).expect("there is no end to them")
    };
    items.iter().zip(readings).map(id).collect()
}

fn settle(
    item: &Item,
    reading: Reading,
    id: &str,
    context: &Context,
) -> (Entry, Option<CompiledRule>) {
    let drafted = match (reading, context.drafter) {
        (Reading::Covered(rule), _) => {
            let Entry { class, id, .. } = compiled::entry(rule);
            let reason = format!("`{id}` was written from it");
            return (Entry { class, reason, covered_by: Some(id), ..Entry::default() }, None);
        }
        (Reading::NotARule(why), _) => Err((Class::NotARule, why.to_owned())),
        (Reading::Drafted(drafted), _) => {
            let (draft, reason) = *drafted;
            let verified = verify(&Draft { id: id.to_owned(), ..draft }.text(), context);
            verified.map(|rule| (rule, reason)).map_err(|why| (Class::Unknown, why))
        }
        (Reading::Unknown(_), Some(drafter)) => {
            drafter(item, id, context).map(|rule| (rule, "a model drafted it".to_owned()))
        }
        (Reading::Unknown(why), None) => Err((Class::Unknown, why.to_owned())),
    };
    match drafted {
        Ok((draft, reason)) => {
            let rule = Some(noticer_grammar::format(&draft.source.text).expect("it compiled"));
            (Entry { reason, rule, ..compiled::entry(&draft) }, Some(draft))
        }
        Err((class, reason)) => (Entry { class, reason, ..Entry::default() }, None),
    }
}

/// In one scan for all drafts.
fn count_matches(entries: &mut [Entry], drafts: &[Option<CompiledRule>], tree: &Change) {
    if drafts.iter().all(Option::is_none) {
        return;
    }
    let report = scan(&drafts.iter().flatten().collect(), tree, &Options::default());
    for (entry, draft) in entries.iter_mut().zip(drafts) {
        let Some(CompiledRule { rule, .. }) = draft else { continue };
        let found = report.findings.iter().chain(&report.leads).filter(|it| it.rule == rule.id);
        entry.matches = Some(found.clone().count());
        entry.samples = found.take(SAMPLES).cloned().collect();
        let is_read = |path: &str| rule.plans.contains_key(language_of(path).name);
        if let Some(gap) = report.gaps.iter().find(|gap| is_read(&gap.path)) {
            entry.notes.push(format!("the count may be short: in {}, {}", gap.path, gap.reason));
        }
    }
}
