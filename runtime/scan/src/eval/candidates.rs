//! The sites at which a plan is worth running.

use noticer_compiler::plan::{Anchor, Filter, Place, Plan, Predicate};
use noticer_grammar::{Reach, Relation};

use super::{Evaluator, Truth};
use crate::document::Document;
use crate::site::Spot;

impl<'a> Evaluator<'a> {
    /// An anchor's sites, in source order within each sort.
    pub fn sites(&mut self, anchor: &'a Anchor, document: &'a Document<'a>) -> Vec<Spot> {
        self.sifted(anchor, None, document)
    }

    /// Those of [`Evaluator::sites`] that hold the text that the plan needs.
    pub fn candidates(&mut self, plan: &'a Plan, document: &'a Document<'a>) -> Vec<Spot> {
        let has_only_nodes = self.world.use_shortcuts && plan.anchor.places.is_empty();
        if has_only_nodes && self.fail_throughout(&plan.filters, document) {
            return Vec::new();
        }
        self.sifted(&plan.anchor, self.world.use_shortcuts.then_some(plan), document)
    }

    /// Whether one of these is about the file, and fails.
    fn fail_throughout(&mut self, filters: &'a [Filter], document: &'a Document<'a>) -> bool {
        filters.iter().any(|filter| {
            let meaning = |word| self.world.word(document.language(), word);
            let part = &filter.predicate;
            match if let Predicate::Word(word) = part { meaning(word) } else { Some(part) } {
                Some(Predicate::All(filters)) => self.fail_throughout(filters, document),
                Some(part) if is_about_file(part) => {
                    self.holds(part, document.site(Spot::Line(0))) == Truth::False
                }
                _ => false,
            }
        })
    }

    fn sifted(
        &mut self,
        anchor: &'a Anchor,
        plan: Option<&'a Plan>,
        document: &'a Document<'a>,
    ) -> Vec<Spot> {
        let mut nodes = Vec::new();
        if let Some(tree) = anchor.has_nodes().then(|| document.tree()).flatten() {
            match plan {
                Some(plan) => plan.node_gates.iter().for_each(|(gate, kinds)| {
                    nodes.extend(document.nodes_passing(gate, tree, kinds));
                }),
                None => anchor.kinds.iter().for_each(|kind| nodes.extend(tree.of_kind(*kind))),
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
                Place::Line => {
                    match plan.and_then(|plan| document.lines_passing(&plan.line_gate)) {
                        Some(lines) => spots.extend(lines.into_iter().map(Spot::Line)),
                        None => spots.extend((0..document.line_count()).map(Spot::Line)),
                    }
                }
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
