//! Finds the matches of some rules in one document.

use noticer_compiler::plan::{Needs, Plan};
use noticer_grammar::Tier;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::allow::{Allow, allows};
use crate::document::Document;
use crate::eval::{Evaluator, Rendered, Truth};
use crate::lints::FALLBACK_RULE;
use crate::settled::{Settled, Settler};
use crate::site::{Site, Spot};
use crate::world::World;

/// With so few, threads share the rules of one file. The shares are fixed, since what a [`Matcher`]
/// remembers decides which unknown sites it counts.
const FEW_FILES: usize = 4;
const RULES_IN_A_SHARE: usize = 6;

pub struct Match {
    pub rule: usize,
    pub spot: Spot,
    pub rendered: Rendered,
}

#[derive(Default)]
pub struct Matches {
    /// By rule, then in source order. Excused matches are left out.
    pub all: Vec<Match>,
    pub allows: Vec<Allow>,
    /// Sites where a mechanical rule stayed silent because a fact was unknown.
    pub unknown: u32,
    /// Each rule's spots at the base that cancel out with a site here, matching or not.
    pub settled: FxHashSet<(usize, Spot)>,
}

pub fn find<'a>(
    world: &'a World<'a>,
    document: &'a Document<'a>,
    plans: &[(usize, &'a Plan)],
    settled: &FxHashSet<(usize, Spot)>,
) -> Matches {
    let mut matches = Matches { allows: allows(document), ..Matches::default() };
    let share = if world.files.len() <= FEW_FILES { RULES_IN_A_SHARE } else { usize::MAX };
    let run = |plans: &[(usize, &'a Plan)]| {
        let mut matcher = Matcher::new(world, document);
        Vec::from_iter(plans.iter().map(|plan| matcher.run(*plan, settled)))
    };
    let each: Vec<Matches> = plans.par_chunks(share).flat_map_iter(run).collect();
    let mut taken = FxHashSet::default();
    for ((index, _), own) in plans.iter().zip(each) {
        let rule = &world.plans.rules[*index];
        let mut found = Vec::from_iter(own.all.into_iter().map(Some));
        matches.unknown += own.unknown;
        matches.settled.extend(own.settled);
        if rule.id != FALLBACK_RULE && !rule.shadow && !document.lints.is_empty() {
            taken.extend(found.iter().flatten().map(|found| found.spot));
        }
        let mut allows = matches
            .allows
            .iter_mut()
            .filter(|allow| allow.has_reason && allow.rule == rule.id)
            .peekable();
        if allows.peek().is_some() {
            let mut points: Vec<_> = (0..)
                .zip(found.iter().flatten())
                .map(|(at, found)| (point(document.site(found.spot)), at))
                .collect();
            points.sort_unstable();
            let files = points.partition_point(|(point, _)| point.is_none());
            for allow in allows {
                let from = |offset| points.partition_point(|(point, _)| *point < Some(offset));
                for (_, at) in points[..files]
                    .iter()
                    .chain(&points[from(allow.excused.start)..from(allow.excused.end)])
                {
                    allow.is_used = true;
                    found[*at] = None;
                }
            }
        }
        matches.all.extend(found.into_iter().flatten());
    }
    let yields = |found: &Match| {
        taken.contains(&found.spot) && world.plans.rules[found.rule].id == FALLBACK_RULE
    };
    matches.all.retain(|found| !yields(found));
    matches
}

/// Three ways to answer at a site, each dearer than the last.
struct Matcher<'a> {
    world: &'a World<'a>,
    document: &'a Document<'a>,
    hasty: Evaluator<'a>,
    settler: Option<Settler<'a>>,
    evaluator: Evaluator<'a>,
}

impl<'a> Matcher<'a> {
    fn new(world: &'a World<'a>, document: &'a Document<'a>) -> Self {
        let (hasty, evaluator) = (Evaluator::hasty(world), Evaluator::new(world));
        Matcher { world, document, hasty, settler: Settler::new(world, document), evaluator }
    }

    fn run(
        &mut self,
        (rule, plan): (usize, &'a Plan),
        settled: &FxHashSet<(usize, Spot)>,
    ) -> Matches {
        let follows_names = self.world.use_shortcuts && plan.needs.contains(Needs::RESOLVER);
        let is_mechanical = self.world.plans.rules[rule].tier == Tier::Mechanical;
        let mut matches = Matches::default();
        for spot in self.evaluator.candidates(plan, self.document) {
            let site = self.document.site(spot);
            if settled.contains(&(rule, spot)) || follows_names && self.hasty.rules_out(plan, site)
            {
                continue;
            }
            let answer = match self.settler.as_mut().and_then(|it| it.settle(rule, plan, site)) {
                Some(Settled::LikeBase(old)) => {
                    matches.settled.insert((rule, old));
                    continue;
                }
                Some(Settled::Here(truth, rendered)) => (truth, rendered),
                None => self.evaluator.run(plan, site),
            };
            match answer {
                (Truth::False, _) => {}
                (Truth::Unknown, _) if is_mechanical => matches.unknown += 1,
                (_, rendered) => matches.all.push(Match { rule, spot, rendered }),
            }
        }
        matches
    }
}

/// The offset that an allow comment must cover. Any comment in a file covers the file.
pub fn point(site: Site) -> Option<usize> {
    let indentation = site.text().len() - site.text().trim_start().len();
    (site.spot != Spot::File).then(|| site.range().start + indentation)
}
