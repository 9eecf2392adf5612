//! Spares a rule from following names into other files at sites where the change cannot matter.

use noticer_compiler::plan::{Needs, Plan};
use noticer_grammar::Mode;
use noticer_report::Side;

use crate::allow;
use crate::document::Document;
use crate::eval::{Evaluator, Rendered, Truth};
use crate::site::{Site, Spot};
use crate::world::{File, World};

/// Serves the head of one edited file.
pub struct Settler<'a> {
    world: &'a World<'a>,
    base: &'a Document<'a>,
    file: &'a File<'a>,
    evaluator: Evaluator<'a>,
}

pub enum Settled {
    /// This file alone gives the answer.
    Here(Truth, Rendered),
    /// Whatever the answer, it is the same at this spot of the base.
    LikeBase(Spot),
}

impl<'a> Settler<'a> {
    pub fn new(world: &'a World<'a>, head: &'a Document<'a>) -> Option<Self> {
        let file = &world.files[world.index_of(Side::Head, head.path)?];
        let base = file.base.as_ref()?;
        let is_plain = world.use_shortcuts
            && world.needs.contains(Needs::RESOLVER)
            && head.side == Side::Head
            && base.path == head.path
            && [base, head].iter().all(|document| !document.text().contains(allow::MARK));
        is_plain.then(|| Settler { world, base, file, evaluator: Evaluator::tracing(world) })
    }

    pub fn settle(&mut self, rule: usize, plan: &'a Plan, site: Site<'a>) -> Option<Settled> {
        if !plan.needs.contains(Needs::RESOLVER)
            || self.world.plans.rules[rule].mode != Mode::Introduced
        {
            return None;
        }
        let trace = match self.evaluator.run_here(plan, site) {
            Ok((truth, rendered)) => return Some(Settled::Here(truth, rendered)),
            Err(trace) => trace,
        };
        let old = self.untouched(site).filter(|_| self.evaluator.can_compare())?;
        (self.evaluator.run_here(plan, old).err() == Some(trace) && self.evaluator.can_compare())
            .then_some(Settled::LikeBase(old.spot))
    }

    /// The same node at the base, if the change touched none of its lines.
    fn untouched(&self, site: Site<'a>) -> Option<Site<'a>> {
        let (base, head, node, lines) = (self.base, site.document, site.node()?, site.lines());
        let diff = self.file.diff();
        let line = diff.across(Side::Head, lines.start).filter(|_| !diff.touches(&lines))?;
        let start =
            base.bytes_of(line..line + 1).start + node.range().start - head.bytes_of(lines).start;
        let range = start..start + node.range().len();
        let around = base.tree()?.covering(range.clone()).lineage();
        let old =
            around.take_while(|old| old.range() == range).find(|old| old.kind() == node.kind())?;
        Some(base.site(Spot::Node(old.id)))
    }
}
