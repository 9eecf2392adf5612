//! Finds the matches of some rules in one document.

use noticer_compiler::plan::{Needs, Plan};
use noticer_grammar::Tier;
use rustc_hash::FxHashSet;

use crate::allow::{Allow, allows};
use crate::document::Document;
use crate::eval::{Evaluator, Rendered, Truth};
use crate::lints::FALLBACK_RULE;
use crate::settled::{Settled, Settler};
use crate::site::{Site, Spot};
use crate::world::World;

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
    let (mut evaluator, mut settler) = (Evaluator::new(world), Settler::new(world, document));
    let mut hasty = Evaluator::hasty(world);
    let mut taken = FxHashSet::default();
    for &(index, plan) in plans {
        let rule = &world.plans.rules[index];
        let mut found = Vec::new();
        let mut spots = evaluator.candidates(plan, document);
        if world.use_shortcuts && plan.needs.contains(Needs::RESOLVER) {
            spots.retain(|spot| !hasty.rules_out(plan, document.site(*spot)));
        }
        for spot in spots {
            let site = document.site(spot);
            let answer =
                match settler.as_mut().and_then(|settler| settler.settle(index, plan, site)) {
                    _ if settled.contains(&(index, spot)) => continue,
                    Some(Settled::LikeBase(old)) => {
                        matches.settled.insert((index, old));
                        continue;
                    }
                    Some(Settled::Here(truth, rendered)) => (truth, rendered),
                    None => evaluator.run(plan, site),
                };
            match answer {
                (Truth::False, _) => {}
                (Truth::Unknown, _) if rule.tier == Tier::Mechanical => matches.unknown += 1,
                (_, rendered) => found.push(Some(Match { rule: index, spot, rendered })),
            }
        }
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

/// The offset that an allow comment must cover. Any comment in a file covers the file.
pub fn point(site: Site) -> Option<usize> {
    let indentation = site.text().len() - site.text().trim_start().len();
    (site.spot != Spot::File).then(|| site.range().start + indentation)
}
