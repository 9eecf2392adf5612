//! The sites at which a plan is worth running.

use std::borrow::Cow;

use noticer_compiler::plan::{Anchor, NameTest, Place, Plan, Predicate};
use noticer_grammar::{Reach, Relation};
use noticer_languages::{Kind, NodeId, Tree};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Evaluator, Truth};
use super::names::segments;
use crate::document::Document;
use crate::site::Spot;

/// The nodes of one kind, under their names and those that imports give them.
pub type ByName<'a> = FxHashMap<Cow<'a, str>, SmallVec<[NodeId; 2]>>;

impl<'a> Evaluator<'a> {
    /// An anchor's sites, in source order within each sort.
    pub fn sites(&mut self, anchor: &'a Anchor, document: &'a Document<'a>) -> Vec<Spot> {
        self.sifted(anchor, None, document)
    }

    /// Those of [`Evaluator::sites`] whose names the plan may accept.
    pub fn candidates(&mut self, plan: &'a Plan, document: &'a Document<'a>) -> Vec<Spot> {
        let mut of_file = plan.filters.iter().map(|filter| &filter.predicate);
        let has_only_nodes = self.world.use_shortcuts && plan.anchor.places.is_empty();
        let fails = |it: &'a Predicate| {
            is_about_file(it) && self.holds(it, document.site(Spot::Line(0))) == Truth::False
        };
        if has_only_nodes && of_file.any(fails) {
            return Vec::new();
        }
        self.sifted(&plan.anchor, self.world.use_shortcuts.then_some(plan), document)
    }

    fn sifted(
        &mut self,
        anchor: &'a Anchor,
        plan: Option<&'a Plan>,
        document: &'a Document<'a>,
    ) -> Vec<Spot> {
        let mut nodes = Vec::new();
        if let Some(tree) = anchor.has_nodes().then(|| document.tree()).flatten() {
            for kind in &anchor.kinds {
                let Some(tests) = plan.and_then(|plan| plan.names.get(kind)) else {
                    nodes.extend(tree.of_kind(*kind));
                    continue;
                };
                let index = self
                    .by_name
                    .entry((document.address(), *kind))
                    .or_insert_with(|| by_name(tree, *kind));
                let passing = |test: &dyn Fn(&str) -> bool| {
                    Vec::from_iter(
                        index.iter().filter(|(name, _)| test(name)).flat_map(|(_, ids)| ids),
                    )
                };
                for test in tests {
                    match test {
                        NameTest::Is(name) => {
                            nodes.extend(index.get(name.as_str()).into_iter().flatten())
                        }
                        NameTest::Matches(regex) => {
                            nodes.extend(passing(&|name| regex.get().is_match(name)))
                        }
                        NameTest::Like(globs) => nodes.extend(passing(&|name| globs.matches(name))),
                    }
                }
            }
            anchor
                .queries
                .iter()
                .for_each(|query| nodes.extend(self.query(query, document).iter()));
            nodes.sort();
            nodes.dedup();
        }
        let mut spots: Vec<_> = nodes.into_iter().map(Spot::Node).collect();
        for place in &anchor.places {
            match place {
                Place::File => spots.push(Spot::File),
                Place::Line => match plan.and_then(|plan| document.lines_passing(&plan.line_gate)) {
                    Some(lines) => spots.extend(lines.into_iter().map(Spot::Line)),
                    None => spots.extend((0..document.line_count()).map(Spot::Line)),
                },
                Place::Hunk => spots.extend((0..document.hunks().len() as u32).map(Spot::Hunk)),
                Place::Lint => spots.extend((0..document.lints.len() as u32).map(Spot::Lint)),
            }
        }
        spots
    }
}

/// Whether it is the same at every node and line of a file.
fn is_about_file(predicate: &Predicate) -> bool {
    match predicate {
        Predicate::Not(inner) => is_about_file(inner),
        Predicate::Related(Relation::Inside, Reach::Anywhere, target) => {
            let is_file = |anchor: &Anchor| !anchor.has_nodes() && anchor.places == [Place::File];
            !target.open && target.anchor.as_ref().is_some_and(is_file)
        }
        _ => false,
    }
}

fn by_name(tree: &Tree, kind: Kind) -> ByName<'_> {
    let mut index = ByName::default();
    for node in tree.of_kind(kind).iter().map(|&id| tree.node(id)) {
        if let Some(name) = node.name() {
            index.entry(name.text().trim_end().into()).or_default().push(node.id);
        }
    }
    if index.is_empty() {
        return index;
    }
    let aliased = |(local, whole): (String, String)| {
        let last = segments(&whole).next_back().filter(|last| *last != local)?;
        Some((last.to_owned(), index.get(local.as_str())?.clone()))
    };
    for (name, ids) in Vec::from_iter(tree.imported_names().into_iter().filter_map(aliased)) {
        index.entry(name.into()).or_default().extend(ids);
    }
    index
}
