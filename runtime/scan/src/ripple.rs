//! Finds the untouched files in which a change may introduce matches, as when a function turns async.
//!
//! They are sought only if something that a rule reads has changed, and then by name.

use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use aho_corasick::AhoCorasick;
use noticer_change::{Content, Snapshot};
use noticer_compiler::plan::{Fact, Needs, Rule};
use noticer_grammar::Mode;
use noticer_languages::{Binding, Node, Slot, Sort, Traits, Tree, language_of};
use noticer_report::Side;
use rayon::prelude::*;

use crate::document::{Around, Document};
use crate::eval::{Evaluator, Probe};
use crate::site::{Site, Spot};
use crate::world::{File, World};

/// Whether the rule's matches in a file can change with other files.
fn reaches(rule: &Rule) -> bool {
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

/// What the change altered of all that rules read from other files.
#[derive(Default)]
pub struct Stirred {
    pub rules: BTreeSet<usize>,
    pub names: Arc<BTreeSet<String>>,
}

/// With them, the untouched files that the stirred rules should scan.
pub fn bystanders<'s>(world: &World, head: &'s dyn Snapshot) -> (Stirred, Vec<&'s str>) {
    let waves: BTreeSet<Wave> = world
        .files
        .par_iter()
        .with_max_len(1)
        .flat_map_iter(|file| file.attempt(|| waves(world, file)).unwrap_or_default())
        .collect();
    if waves.is_empty() || world.project(Side::Head).list().is_empty() {
        return Default::default();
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
    loop {
        let searcher = AhoCorasick::new(&names).expect("a change has too few names to overflow it");
        let visit = |&path: &&'s str| {
            let document = world.project(Side::Head).document(path)?;
            // A file that does not hold a name is let go at once.
            let is_named = match head.read(path, true) {
                Content::Text(text) => holds_word(&searcher, &text),
                // It may hold one, and its scan will say that it could not be checked.
                Content::TooLarge | Content::Unreadable(_) => {
                    let applies =
                        world.applying(document, |rule| rules.contains(&rule)).next().is_some();
                    let is_untouched = world.index_of(Side::Head, path).is_none();
                    return Some(((applies && is_untouched).then_some(path), Vec::new()));
                }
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
        // After a failure here, the file's own scan either checks it or says that it could not.
        let attempt = |path: &&'s str| {
            catch_unwind(AssertUnwindSafe(|| visit(path))).unwrap_or_else(|_| {
                Some((world.index_of(Side::Head, path).is_none().then_some(*path), Vec::new()))
            })
        };
        let (affected, aliases): (Vec<_>, Vec<_>) = paths.par_iter().filter_map(attempt).unzip();
        found.extend(affected.into_iter().flatten());
        names = aliases.into_iter().flatten().filter(|alias| known.insert(alias.clone())).collect();
        if names.is_empty() {
            break;
        }
    }
    (Stirred { rules, names: known.into() }, found.into_iter().collect())
}

fn waves<'a>(world: &'a World<'a>, file: &'a File<'a>) -> Vec<Wave> {
    let Some(base) = &file.base else { return Vec::new() };
    let (own, mut evaluator, mut waves) = (base.language(), Evaluator::new(world), Vec::new());
    let whole: Sides = [&file.head, &file.base]
        .map(|side| side.iter().map(|document| document.site(Spot::File)).collect());
    let mut definitions = None;
    for language in std::iter::once(own.name).chain(own.kin.iter().copied()) {
        let rules = world.plans.rules.iter().enumerate().filter(|(_, rule)| reaches(rule));
        for (rule, plan) in
            rules.filter_map(|(index, rule)| Some((index, rule.plans.get(language)?)))
        {
            for probe in Probe::all(world, own, plan) {
                let mut add = |name| waves.push(Wave { rule, language, name });
                match probe.fact {
                    // A new cycle is reported at the import that closes it.
                    Fact::Reach if probe.is_relative() => {}
                    Fact::Reach | Fact::Target if !differs(&mut evaluator, &probe, &whole) => {}
                    Fact::Reach => add(None),
                    Fact::Target => module_names(base.path).map(Some).for_each(add),
                    _ => {
                        for (name, sides) in definitions.get_or_insert_with(|| {
                            world.parse_sides(file);
                            visible_definitions(&mut evaluator, file)
                        }) {
                            match differs(&mut evaluator, &probe, sides) {
                                true if name.is_empty() => {
                                    module_names(base.path).map(Some).for_each(&mut add)
                                }
                                true => add(Some((*name).to_owned())),
                                false => {}
                            }
                        }
                    }
                }
            }
        }
    }
    waves
}

/// What stands for one thing at the head and at the base.
type Sides<'a> = [Vec<Site<'a>>; 2];

/// Whether one of them now reads otherwise. A namesake that is only added has no users yet, and one
/// that is only removed has none left.
fn differs<'a>(evaluator: &mut Evaluator<'a>, probe: &Probe<'a>, [head, base]: &Sides<'a>) -> bool {
    let mut gain: BTreeMap<u64, i32> = BTreeMap::new();
    for (sites, sign) in [(head, 1), (base, -1)] {
        sites
            .iter()
            .for_each(|site| *gain.entry(evaluator.reading(probe, *site)).or_default() += sign);
    }
    gain.values().any(|gain| *gain > 0) && gain.values().any(|gain| *gain < 0)
}

/// By name, the edited definitions that other files could use. A name that is new has no users yet. One that
/// importers may call as they please also stands under no name.
fn visible_definitions<'a>(
    evaluator: &mut Evaluator<'a>,
    file: &'a File<'a>,
) -> BTreeMap<&'a str, Sides<'a>> {
    let prepare =
        |side: &Option<Document>| _ = side.as_ref().and_then(Document::tree).map(Tree::scopes);
    rayon::join(|| prepare(&file.head), || prepare(&file.base));
    let mut all: BTreeMap<&str, Sides> = BTreeMap::new();
    let mut imported: BTreeMap<&str, [Vec<(&str, Site)>; 2]> = BTreeMap::new();
    for document in file.documents() {
        let (Some(tree), side) = (document.code(), document.side as usize) else { continue };
        let is_visible =
            |binding: &&Binding| !matches!(binding.sort, Sort::Import(_) | Sort::Parameter);
        let named = tree
            .scopes()
            .bindings
            .iter()
            .filter(is_visible)
            .map(|binding| (tree.node(binding.name).text(), tree.node(binding.declaration)));
        let nameless = (document.language().nameless_export)(tree.root()).map(|node| ("", node));
        for (name, node) in named
            .chain(nameless)
            .filter(|(_, node)| document.enclosing(Around::Function, *node).id == 0)
        {
            let value = node.child_in(Slot::VALUE).filter(|value| value.is(Traits::DEFINITION));
            all.entry(name).or_default()[side]
                .push(document.site(Spot::Node(value.unwrap_or(node).id)));
        }
        for import in &tree.scopes().imports {
            if let Some(member) = &import.member {
                imported.entry(member).or_default()[side]
                    .push((&import.module, document.site(Spot::Node(import.node))));
            }
        }
    }
    // A name that the file hands on matters when it now comes from somewhere else.
    for (name, [head, base]) in imported {
        let is_rerouted = !head.is_empty() && !base.is_empty() && head[0].0 != base[0].0;
        if is_rerouted || all.contains_key(name) && head.is_empty() != base.is_empty() {
            for (_, site) in head.into_iter().chain(base) {
                all.entry(name).or_default()[site.document.side as usize]
                    .extend(evaluator.definitions(site));
            }
        }
    }
    let texts = |sites: &[Site<'a>]| {
        Vec::from_iter(
            sites.iter().map(|site| site.node().map(|node| &site.document.text()[node.extent()])),
        )
    };
    all.retain(|_, [head, base]| {
        !base.is_empty() && !head.is_empty() && texts(head) != texts(base)
    });
    all
}

/// The words of which an import of this file holds one: its own name, or that of its folder.
pub fn module_names(path: &str) -> impl Iterator<Item = String> {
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
    let Some(tree) = document.code() else { return Vec::new() };
    let aliases = tree.nodes().filter(|node| node.role() == "alias");
    let renames = |alias: &Node| {
        let original = alias.earlier_siblings().find(|node| node.is_code());
        original.and_then(Node::name).is_some_and(|name| names.contains(name.text()))
            || original.is_some_and(|original| names.contains(original.text()))
    };
    aliases.filter(renames).map(|alias| alias.text().to_owned()).collect()
}
