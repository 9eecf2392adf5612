//! The values that take more than the syntax at hand. Each is worked out only when a rule reads it.

mod before;
mod definition;
mod imports;
mod signature;
mod twin;
mod types;

use noticer_compiler::plan::Fact;
use noticer_languages::NodeId;
use noticer_report::Side;
use rustc_hash::FxHashMap;

use super::trace::Asked;
use super::values::{Val, Vals};
use super::{Evaluator, Truth};
use crate::site::{Site, Spot};

/// How many of the sites that a match rests on are shown with it.
const MAX_CONSULTED: usize = 3;

/// What an evaluator remembers of the facts that it has worked out.
#[derive(Default)]
pub struct Memory<'a> {
    /// Since the last site was run: which fact, of what, led where.
    consulted: Vec<(Fact, Site<'a>, Site<'a>)>,
    before: before::Memory,
    /// By a document's address and a node.
    definitions: FxHashMap<(usize, NodeId), (Vals<'a>, Asked)>,
}

impl<'a> Evaluator<'a> {
    pub(super) fn fact(&mut self, fact: Fact, site: Site<'a>) -> Vals<'a> {
        let values = match fact {
            Fact::Module => self.module(site),
            Fact::Imported => self.imported(site),
            Fact::Target => self.target(site),
            Fact::Reach => self.reach(site),
            Fact::Origin => self.origin(site),
            Fact::Definition => self.definition(site),
            Fact::Type => self.type_of(site),
            Fact::Signature => site
                .node()
                .and_then(signature::of)
                .map(|text| Val::Text(text.into()))
                .into_iter()
                .collect(),
            Fact::Before => self.counterpart(site, Side::Base).into_iter().collect(),
            Fact::After => self.counterpart(site, Side::Head).into_iter().collect(),
            Fact::Twin => self.twin(site),
        };
        if matches!(fact, Fact::Definition | Fact::Twin) {
            let found = values.iter().cloned().flat_map(Val::sites).flatten();
            self.facts.consulted.extend(found.take(MAX_CONSULTED).map(|found| (fact, site, found)));
        }
        values
    }

    /// What was looked up for the site that has just been run, rather than for its neighbours.
    pub(super) fn take_consulted(
        &mut self,
        site: Site<'a>,
        truth: Truth,
    ) -> Vec<(Fact, String, Spot)> {
        let mut kept = Vec::new();
        for (fact, from, found) in self.facts.consulted.drain(..).filter(|_| truth != Truth::False)
        {
            let is_own = std::ptr::eq(from.document, site.document)
                && site.range().contains(&from.range().start);
            let entry = (fact, found.document.path.to_owned(), found.spot);
            if is_own && kept.len() < MAX_CONSULTED && !kept.contains(&entry) {
                kept.push(entry);
            }
        }
        kept
    }
}
