//! The scan from end to end: gate and match each file, drop what was there before, and report.

use std::panic::{AssertUnwindSafe, catch_unwind};

use noticer_change::Change;
use noticer_compiler::plan::{Needs, Plans};
use noticer_grammar::{Mode, Tier};
use noticer_report::{
    Finding, Gap, LedgerEntry, Remark, Report, Side, Status, UnusedAllow, VERSION,
};
use rayon::prelude::*;

use crate::document::Document;
use crate::dossier::Clerk;
use crate::finding::findings;
use crate::identity::{Correspondence, set_hunks};
use crate::introduced::keep_introduced;
use crate::ledger::{syntax_gap, unused_allows, without_text};
use crate::matching::{self, Match};
use crate::project::Shelf;
use crate::world::World;
use crate::{lints, ripple, shapes};

pub struct Options<'a> {
    /// If there are any, only these files and folders are scanned.
    pub paths: &'a [String],
    /// The results of other tools, with paths relative to the root.
    pub lints: &'a [Remark],
    /// Only tests turn the gates off, to show that they change nothing.
    pub use_gates: bool,
    /// Whether each lead gets its dossier.
    pub dossiers: bool,
    /// Called once for each file.
    pub progress: &'a (dyn Fn() + Sync),
}

impl Default for Options<'_> {
    fn default() -> Self {
        Options { paths: &[], lints: &[], use_gates: true, dossiers: false, progress: &|| () }
    }
}

/// What the scan of one file gave.
pub struct Outcome {
    entry: LedgerEntry,
    gap: Option<Gap>,
    unused_allows: Vec<UnusedAllow>,
    /// The matches at the head and at the base that are not yet findings.
    pub matches: [Vec<Match>; 2],
    findings: Vec<Finding>,
}

/// The side on which a rule's matches are reported.
pub fn reported_side(mode: Mode) -> Side {
    if mode == Mode::Removed { Side::Base } else { Side::Head }
}

pub fn scan(plans: &Plans, change: &Change, options: &Options) -> Report {
    let shelves =
        [(Side::Head, &change.head), (Side::Base, &change.base)].map(|(side, snapshot)| {
            Shelf::new(side, &**snapshot, plans.needs().contains(Needs::QUERIES))
        });
    let mut world = World::new(plans, change, [&shelves[0], &shelves[1]], options.use_gates);
    lints::attach(&mut world, options.lints);
    let is_all_new = world.files.iter().all(|file| file.base.is_none());
    if !is_all_new {
        for path in ripple::bystanders(&world, &*change.head) {
            world.add(change, [Some(path); 2], true);
        }
        if world.calls_for(Needs::HUNKS | Needs::BEFORE) {
            world.correspondence = Some(Correspondence::new(&world));
        }
    }
    if world.calls_for(Needs::TWINS) {
        world.sketches = shapes::sketches(&world, &*change.head);
    }
    let world = &world;
    if let Some(correspondence) =
        world.correspondence.as_ref().filter(|_| world.needs.contains(Needs::HUNKS))
    {
        set_hunks(world, correspondence);
    }

    let scan_one = |index: usize| {
        let file = &world.files[index];
        if !is_all_new {
            return scan_file(world, index, [file.head.as_ref(), file.base.as_ref()], options);
        }
        // With no base to compare with, a file is finished at once, and its memory freed.
        let head = file.head.as_ref().map(Document::scratch);
        let mut outcome = scan_file(world, index, [head.as_ref(), None], options);
        outcome.finish(world, index, [head.as_ref(), None], options);
        outcome
    };
    let guarded = |index: usize| {
        let outcome = catch_unwind(AssertUnwindSafe(|| scan_one(index)));
        (options.progress)();
        outcome.unwrap_or_else(|_| {
            Outcome::new(
                world.files[index].path,
                Status::Gap,
                Some("the scan of this file failed".to_owned()),
            )
        })
    };
    let mut outcomes: Vec<_> =
        (0..world.files.len()).into_par_iter().with_max_len(1).map(guarded).collect();
    if !is_all_new {
        keep_introduced(world, &mut outcomes);
        outcomes.par_iter_mut().zip(&world.files).enumerate().for_each(
            |(index, (outcome, file))| {
                outcome.finish(world, index, [file.head.as_ref(), file.base.as_ref()], options);
            },
        );
    }
    let mut report = report(world, outcomes);
    report.gaps.extend(shelves.iter().filter_map(|shelf| shelf.failure.get()).map(|why| Gap {
        path: ".".to_owned(),
        line: None,
        reason: format!("rules could not look into other files: {why}"),
    }));
    report.complete = report.gaps.is_empty();
    report
}

fn scan_file<'a>(
    world: &'a World<'a>,
    index: usize,
    [head, base]: [Option<&'a Document<'a>>; 2],
    options: &Options,
) -> Outcome {
    let path = world.files[index].path;
    let excluded = |reason: &str| Outcome::new(path, Status::Excluded, Some(reason.to_owned()));
    let is_below = |folder: &String| {
        folder.is_empty()
            || path
                .strip_prefix(folder)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    };
    if !options.paths.is_empty() && !options.paths.iter().any(is_below) {
        return excluded("outside the paths given");
    }
    if [head, base].iter().flatten().all(|document| world.plans.exclude.matches(document.path)) {
        return excluded("excluded by the settings");
    }
    let mut outcome = Outcome::new(path, Status::NoRule, None);
    let mut needs = Needs::empty();
    for document in [head, base].into_iter().flatten() {
        let is_reported_here = |rule: usize| {
            let rule = &world.plans.rules[rule];
            reported_side(rule.mode) == document.side
                && (!world.files[index].is_bystander || ripple::reaches(rule))
        };
        if world.applying(document, is_reported_here).next().is_none() {
            continue;
        }
        let mut plans = world.admitted(document, is_reported_here);
        if let Err(content) = document.content() {
            // A file with no text still has a path, which is all that some rules read.
            let (status, reason) = without_text(content);
            plans.retain(|(_, plan)| !plan.needs.contains(Needs::TEXT));
            if world.applying(document, is_reported_here).count() > plans.len()
                && outcome.entry.status != Status::Gap
            {
                outcome = Outcome {
                    matches: outcome.matches,
                    ..Outcome::new(path, status, Some(reason))
                };
            }
        }
        if outcome.entry.status < Status::Excluded {
            outcome.entry.status = outcome.entry.status.min(if plans.is_empty() {
                Status::Gated
            } else {
                Status::Scanned
            });
        }
        needs = plans.iter().fold(needs, |needs, (_, plan)| needs | plan.needs);
        let found = matching::find(world, document, &plans);
        if document.side == Side::Head {
            outcome.unused_allows = unused_allows(world, base, document, &found.allows);
        }
        outcome.entry.unknown_sites += found.unknown;
        outcome.matches[document.side as usize] = found.all;
    }
    // A removal cannot be told from a head that cannot be read.
    let unread = head
        .filter(|_| !outcome.matches[Side::Base as usize].is_empty())
        .and_then(|head| head.content().err())
        .map(without_text);
    if let Some((Status::Gap, reason)) = unread {
        return Outcome::new(path, Status::Gap, Some(reason));
    }
    if let Some(gap) =
        head.filter(|_| needs.contains(Needs::SYNTAX)).and_then(|head| syntax_gap(base, head))
    {
        (outcome.entry.status, outcome.entry.reason) = (Status::Gap, Some(gap.reason.clone()));
        outcome.gap = Some(gap);
    }
    outcome
}

impl Outcome {
    fn new(path: &str, status: Status, reason: Option<String>) -> Outcome {
        let gap = reason.clone().filter(|_| status == Status::Gap).map(|reason| Gap {
            path: path.to_owned(),
            line: None,
            reason,
        });
        let entry = LedgerEntry { path: path.to_owned(), status, reason, unknown_sites: 0 };
        Outcome {
            entry,
            gap,
            unused_allows: Vec::new(),
            matches: Default::default(),
            findings: Vec::new(),
        }
    }

    fn finish(
        &mut self,
        world: &World,
        file: usize,
        documents: [Option<&Document>; 2],
        options: &Options,
    ) {
        for (document, mut matches) in documents.into_iter().zip(std::mem::take(&mut self.matches))
        {
            let Some(document) = document else { continue };
            lints::drop_repeats(world, document, &mut matches);
            let other = documents[document.side.other() as usize];
            let clerk = options.dossiers.then(|| Clerk::new(world, document, other));
            self.findings.extend(findings(world, file, document, matches, clerk));
        }
        self.findings.sort_by(|a, b| {
            (a.side, a.region.line, a.region.column, &a.rule).cmp(&(
                b.side,
                b.region.line,
                b.region.column,
                &b.rule,
            ))
        });
    }
}

fn report(world: &World, mut outcomes: Vec<Outcome>) -> Report {
    outcomes.sort_by(|a, b| a.entry.path.cmp(&b.entry.path));
    let is_changed = |path: &str| {
        world.index_of(Side::Head, path).is_none_or(|index| !world.files[index].is_bystander)
    };
    let shadows: Vec<_> =
        world.plans.rules.iter().filter(|rule| rule.shadow).map(|rule| &rule.id).collect();
    let mut report = Report { version: VERSION, ..Report::default() };
    for outcome in outcomes {
        for finding in outcome.findings {
            match finding.tier {
                _ if shadows.contains(&&finding.rule) => report.shadow.push(finding),
                Tier::Mechanical => report.findings.push(finding),
                _ => report.leads.push(finding),
            }
        }
        report.gaps.extend(outcome.gap);
        if is_changed(&outcome.entry.path) {
            report.unused_allows.extend(outcome.unused_allows);
            report.ledger.push(outcome.entry);
        }
    }
    report
}
