//! Drops the matches that have a counterpart on the other side of the change.
//!
//! Each step costs more than the last, and runs only for the rules that still have a match: the
//! other side of the same files, then that of every file, then the search for renames and moves.

use noticer_grammar::Mode;
use noticer_report::Side;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::eval::Evaluator;
use crate::identity::{Correspondence, Group, unpaired};
use crate::matching;
use crate::outcome::{Outcome, reported_side};
use crate::site::Spot;
use crate::world::World;

type Rules = FxHashSet<usize>;

pub fn keep_introduced(world: &World, outcomes: &mut [Outcome]) {
    let known = world.correspondence.as_ref();
    let mode = |rule: usize| world.plans.rules[rule].mode;
    let pair = |groups: &[Group], correspondence: &Correspondence| {
        unpaired(world, groups, |rule| mode(rule) == Mode::Changed, correspondence)
    };
    let matched: Vec<Rules> = outcomes
        .iter()
        .map(|outcome| outcome.matches.iter().flatten().map(|found| found.rule).collect())
        .collect();
    // The rules that have a site with no counterpart, on the side that they report or on the other.
    let left_over = |groups: &[Group], alone: &[Vec<bool>], reported: bool| -> Rules {
        let sites = groups.iter().zip(alone).flat_map(|(group, alone)| {
            group.sites.iter().zip(alone).map(|(site, alone)| (group.side, site, alone))
        });
        let lone = sites.filter(|(side, (rule, spot), alone)| {
            **alone
                && !matches!(spot, Spot::Hunk(_))
                && (reported_side(mode(*rule)) == *side) == reported
        });
        lone.map(|(_, (rule, _), _)| *rule).collect()
    };

    let plain = Correspondence::default();
    let mut groups = gather(world, outcomes, |file, rule| matched[file].contains(&rule));
    let mut alone = pair(&groups, known.unwrap_or(&plain));
    let doubtful = left_over(&groups, &alone, true);
    if !doubtful.is_empty() {
        let elsewhere = gather(world, outcomes, |file, rule| {
            doubtful.contains(&rule)
                && !matched[file].contains(&rule)
                && !world.files[file].is_bystander
        });
        alone.extend(elsewhere.iter().map(|group| vec![true; group.sites.len()]));
        groups.extend(elsewhere);
        if !left_over(&groups, &alone, false).is_disjoint(&doubtful) {
            alone = match known {
                Some(known) => pair(&groups, known),
                None => pair(&groups, &Correspondence::new(world)),
            };
        }
    }

    for (group, alone) in groups.iter().zip(alone) {
        let paired: FxHashSet<_> = group
            .sites
            .iter()
            .zip(alone)
            .filter(|(_, alone)| !alone)
            .map(|(site, _)| *site)
            .collect();
        outcomes[group.file].matches[group.side as usize]
            .retain(|found| !paired.contains(&(found.rule, found.spot)));
    }
}

/// The sites of the `wanted` rules on both sides of each file.
fn gather(
    world: &World,
    outcomes: &[Outcome],
    wanted: impl Fn(usize, usize) -> bool + Sync,
) -> Vec<Group> {
    let versions = (0..world.files.len())
        .into_par_iter()
        .flat_map(|file| [(file, Side::Head), (file, Side::Base)]);
    let group = |(file, side): (usize, Side)| {
        let document = world.files[file].side(side)?;
        let with_mode = |test: &dyn Fn(Mode) -> bool, rule: usize| {
            wanted(file, rule) && test(world.plans.rules[rule].mode)
        };
        let is_changed = |mode| mode == Mode::Changed;
        let reported = outcomes[file].matches[side as usize]
            .iter()
            .filter(|found| with_mode(&|mode| !is_changed(mode), found.rule));
        let mut sites: Vec<_> = reported.map(|found| (found.rule, found.spot)).collect();

        // A hunk has no counterpart, so its rule need not run on the other side.
        let mut plans = world.admitted(document, |rule| {
            with_mode(&|mode| !is_changed(mode) && reported_side(mode) != side, rule)
        });
        plans.retain(|(_, plan)| {
            plan.anchor.has_nodes() || plan.anchor.places != [noticer_compiler::plan::Place::Hunk]
        });
        let settled =
            if side == Side::Base { &outcomes[file].settled } else { &FxHashSet::default() };
        if !plans.is_empty() {
            sites.extend(
                matching::find(world, document, &plans, settled)
                    .all
                    .iter()
                    .map(|found| (found.rule, found.spot)),
            );
        }

        // Whether a node changed does not depend on whether it matches.
        let mut evaluator = Evaluator::new(world);
        for (rule, plan) in world.applying(document, |rule| with_mode(&is_changed, rule)) {
            sites.extend(
                evaluator.sites(&plan.anchor, document).into_iter().map(|spot| (rule, spot)),
            );
        }
        (!sites.is_empty()).then_some(Group { file, side, sites })
    };
    versions.filter_map(|version| world.files[version.0].attempt(|| group(version))?).collect()
}
