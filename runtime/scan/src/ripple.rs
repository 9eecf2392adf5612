//! Finds the untouched files in which a change may introduce matches, as when a function turns async.
//!
//! They are sought only if something that a rule reads has changed, and then by name.

use std::collections::{BTreeMap, BTreeSet};

use aho_corasick::AhoCorasick;
use noticer_change::{Content, Snapshot};
use noticer_compiler::plan::{Fact, Needs, Rule};
use noticer_grammar::Mode;
use noticer_languages::{Binding, Node, Sort, Traits, language_of};
use noticer_report::Side;
use rayon::prelude::*;

use crate::document::{Around, Document};
use crate::eval::{Evaluator, Probe};
use crate::site::Spot;
use crate::world::{File, World};

/// How often a name may be exported again under another before the search gives up on it.
const MAX_ALIASINGS: usize = 4;

/// Whether the rule's matches in a file can change with other files.
pub fn reaches(rule: &Rule) -> bool {
    let looks_out = |needs: Needs| {
        needs.contains(Needs::PROJECT) && !needs.intersects(Needs::HUNKS | Needs::TWINS)
    };
    rule.mode != Mode::Changed
        && !rule.only_masks
        && rule.plans.values().any(|plan| looks_out(plan.needs))
}

/// What a change did, as far as one rule can see from other files.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Wave {
    rule: usize,
    language: &'static str,
    /// A word that an affected file must hold. Without one, any file may be affected.
    name: Option<String>,
}

pub fn bystanders<'s>(world: &World, head: &'s dyn Snapshot) -> Vec<&'s str> {
    let waves: BTreeSet<Wave> =
        world.files.par_iter().flat_map_iter(|file| waves(world, file)).collect();
    if waves.is_empty() || world.project(Side::Head).list().is_empty() {
        return Vec::new();
    }
    let rules: BTreeSet<_> = waves.iter().map(|wave| wave.rule).collect();
    let boundless: BTreeSet<_> =
        waves.iter().filter(|wave| wave.name.is_none()).map(|wave| wave.rule).collect();
    let languages: BTreeSet<_> = waves.iter().map(|wave| wave.language).collect();
    let paths: Vec<&str> = (head.paths().unwrap_or_default().iter().map(String::as_str))
        .filter(|path| languages.contains(language_of(path).name))
        .collect();
    let mut known: BTreeSet<String> = waves.into_iter().filter_map(|wave| wave.name).collect();
    let (mut names, mut found) = (known.clone(), BTreeSet::new());
    for _ in 0..MAX_ALIASINGS {
        let searcher = AhoCorasick::new(&names).expect("a change has too few names to overflow it");
        let visit = |&path: &&'s str| {
            let document = world.project(Side::Head).document(path)?;
            // A file that does not hold a name is let go at once.
            let is_named = match head.read(path, true) {
                Content::Text(text) => holds_word(&searcher, &text),
                _ => false,
            };
            let is_wanted = |rule: usize| {
                if is_named { rules.contains(&rule) } else { boundless.contains(&rule) }
            };
            let is_affected = world.index_of(Side::Head, path).is_none()
                && !world.admitted(document, is_wanted).is_empty();
            let aliases = if is_named { aliases(document, &names) } else { Vec::new() };
            Some((is_affected.then_some(path), aliases))
        };
        let (affected, aliases): (Vec<_>, Vec<_>) = paths.par_iter().filter_map(visit).unzip();
        found.extend(affected.into_iter().flatten());
        names = aliases.into_iter().flatten().filter(|alias| known.insert(alias.clone())).collect();
        if names.is_empty() {
            break;
        }
    }
    found.into_iter().collect()
}

fn waves<'a>(world: &'a World<'a>, file: &'a File<'a>) -> Vec<Wave> {
    let Some(base) = &file.base else { return Vec::new() };
    let (own, mut evaluator, mut waves) = (base.language(), Evaluator::new(world), Vec::new());
    let mut definitions = None;
    for language in std::iter::once(own.name).chain(own.kin.iter().copied()) {
        let rules = world.plans.rules.iter().enumerate().filter(|(_, rule)| reaches(rule));
        for (rule, plan) in
            rules.filter_map(|(index, rule)| Some((index, rule.plans.get(language)?)))
        {
            for probe in Probe::all(world, own, plan) {
                let mut differs = |[head, base_spots]: &[Vec<Spot>; 2]| {
                    let mut read =
                        |document: Option<&'a Document<'a>>, spots: &[Spot]| -> BTreeSet<u64> {
                            spots
                                .iter()
                                .filter_map(|spot| {
                                    Some(evaluator.reading(&probe, document?.site(*spot)))
                                })
                                .collect()
                        };
                    (!head.is_empty() || probe.sees_absence())
                        && read(file.head.as_ref(), head) != read(Some(base), base_spots)
                };
                let whole = [file.head.iter().map(|_| Spot::File).collect(), vec![Spot::File]];
                let names: Vec<Option<String>> = match probe.fact {
                    // A new cycle is reported at the import that closes it.
                    Fact::Reach => (!probe.is_relative() && differs(&whole))
                        .then_some(None)
                        .into_iter()
                        .collect(),
                    Fact::Target if differs(&whole) => module_names(base.path).map(Some).collect(),
                    Fact::Target => Vec::new(),
                    _ => {
                        let definitions =
                            definitions.get_or_insert_with(|| visible_definitions(file));
                        let changed = definitions.iter().filter(|(_, spots)| differs(spots));
                        let is_nameless = |name: &str| name.is_empty();
                        let names = changed.flat_map(|(name, _)| match is_nameless(name) {
                            true => module_names(base.path).collect(),
                            false => vec![(*name).to_owned()],
                        });
                        names.map(Some).collect()
                    }
                };
                waves.extend(names.into_iter().map(|name| Wave { rule, language, name }));
            }
        }
    }
    waves
}

/// By name, the definitions at the head and at the base that other files could use. A name that is
/// new has no users yet. One that importers may call as they please also stands under no name.
fn visible_definitions<'a>(file: &'a File<'a>) -> BTreeMap<&'a str, [Vec<Spot>; 2]> {
    let mut all: BTreeMap<&str, [Vec<Spot>; 2]> = BTreeMap::new();
    for document in file.documents() {
        let Some(tree) = document.tree() else { continue };
        let is_local = |node: Node| document.enclosing(Around::Function, node).id != 0;
        let is_visible =
            |binding: &&Binding| !matches!(binding.sort, Sort::Import(_) | Sort::Parameter);
        let named = tree
            .scopes()
            .bindings
            .iter()
            .filter(is_visible)
            .map(|binding| (tree.node(binding.name).text(), tree.node(binding.declaration)));
        let nameless = (document.language().nameless_export)(tree.root()).map(|node| ("", node));
        for (name, node) in named.chain(nameless).filter(|(_, node)| !is_local(*node)) {
            let value = node
                .child_in(noticer_languages::Slot::VALUE)
                .filter(|value| value.is(Traits::DEFINITION));
            all.entry(name).or_default()[document.side as usize]
                .push(Spot::Node(value.unwrap_or(node).id));
        }
    }
    all.retain(|_, [_, base]| !base.is_empty());
    all
}

/// The words of which an import of this file holds one: its own name, or that of its folder.
fn module_names(path: &str) -> impl Iterator<Item = String> {
    path.rsplit('/')
        .take(2)
        .filter_map(|part| Some(part.split('.').next()?.to_owned()))
        .filter(|name| !name.is_empty())
}

fn holds_word(searcher: &AhoCorasick, text: &str) -> bool {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut hits = searcher.find_overlapping_iter(text);
    hits.any(|hit| {
        !text[..hit.start()].ends_with(is_word) && !text[hit.end()..].starts_with(is_word)
    })
}

/// The other names under which a file may hand these on.
fn aliases(document: &Document, names: &BTreeSet<String>) -> Vec<String> {
    let Some(tree) = document.tree() else { return Vec::new() };
    let renamed = |node: Node| {
        let alias = node.field("alias")?;
        let original = node.code_children().next()?.tokens().last()?;
        names.contains(original.text()).then(|| alias.text().to_owned())
    };
    let imports = tree.scopes().imports.iter().map(|import| import.node).collect::<BTreeSet<_>>();
    imports.into_iter().flat_map(|id| tree.node(id).subtree()).filter_map(renamed).collect()
}
