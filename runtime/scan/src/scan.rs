//! The scan from end to end: gate and match each file, drop what was there before, and report.

use std::cell::OnceCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use noticer_change::Change;
use noticer_compiler::plan::{Needs, Plans};
use noticer_grammar::{Mode, Tier};
use noticer_report::{
    Finding, Gap, LedgerEntry, NewAllow, Remark, Report, Side, Status, UnusedAllow, VERSION,
};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::document::Document;
use crate::dossier::Clerk;
use crate::finding::findings;
use crate::identity::{Correspondence, set_hunks};
use crate::introduced::keep_introduced;
use crate::ledger::{new_allows, syntax_gap, unused_allows, without_text};
use crate::matching::{self, Match};
use crate::memory::Memory;
use crate::project::Shelf;
use crate::site::Spot;
use crate::world::World;
use crate::{lints, ripple, shapes};

/// How much source is held at once in a whole-tree scan. Its trees take about ten times as much.
const ROUND_BYTES: usize = 16 << 20;

pub struct Options<'a> {
    /// If there are any, only these files and folders are scanned.
    pub paths: &'a [String],
    /// The results of other tools, with paths relative to the root.
    pub lints: &'a [Remark],
    /// Only tests turn off the gates and the like, to show that they change nothing.
    pub use_shortcuts: bool,
    /// Whether each lead gets its dossier.
    pub dossiers: bool,
    /// Called once for each file.
    pub progress: &'a (dyn Fn() + Sync),
    /// What earlier scans with these plans left.
    pub memory: Option<&'a Memory>,
}

impl Default for Options<'_> {
    fn default() -> Self {
        Options {
            paths: &[],
            lints: &[],
            use_shortcuts: true,
            dossiers: false,
            progress: &|| (),

            memory: None,
        }
    }
}

/// What the scan of one file gave.
pub struct Outcome {
    entry: LedgerEntry,
    gap: Option<Gap>,
    is_bystander: bool,
    unused_allows: Vec<UnusedAllow>,
    new_allows: Vec<NewAllow>,
    /// The matches at the head and at the base that are not yet findings.
    pub matches: [Vec<Match>; 2],
    pub settled: FxHashSet<(usize, Spot)>,
    findings: Vec<Finding>,
}

/// The side on which a rule's matches are reported.
pub fn reported_side(mode: Mode) -> Side {
    if mode == Mode::Removed { Side::Base } else { Side::Head }
}

pub fn scan(plans: &Plans, change: &Change, options: &Options) -> Report {
    let own = OnceCell::new();
    let memory = options.memory.unwrap_or_else(|| own.get_or_init(|| Memory::for_one_scan(plans)));
    let is_all_new = change.files.iter().all(|file| file.base.is_none());
    let (mut outcomes, mut gaps, mut sketches) = (Vec::new(), Vec::new(), Vec::new());
    let mut pending = Vec::from_iter(0..change.files.len());
    // A large tree takes several rounds, after each of which its parsed files are let go.
    while !pending.is_empty() {
        let shelves = [(Side::Head, &change.head), (Side::Base, &change.base)]
            .map(|(side, snapshot)| Shelf::new(side, &**snapshot, memory));
        let mut world =
            World::new(plans, change, [&shelves[0], &shelves[1]], options.use_shortcuts, memory);
        lints::attach(&mut world, options.lints);
        if sketches.is_empty() && world.calls_for(Needs::TWINS) {
            sketches = shapes::sketches(&world, &*change.head);
        }
        world.sketches = &sketches;
        if is_all_new {
            outcomes.extend(scan_new(&world, &mut pending, options));
        } else {
            pending.clear();
            outcomes = scan_edited(world, change, options);
        }
        gaps.extend(shelves.iter().filter_map(|shelf| shelf.failure.get()).map(|why| Gap {
            path: ".".to_owned(),
            line: None,
            reason: format!("rules could not look into other files: {why}"),
        }));
    }
    report(plans, outcomes, gaps)
}

/// With no base to compare with, a file is finished at once. Those left for another round stay `pending`.
fn scan_new(world: &World, pending: &mut Vec<usize>, options: &Options) -> Vec<Outcome> {
    let (next, held) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let scan_next = || {
        let has_room = held.load(Relaxed) < ROUND_BYTES;
        let index = *pending.get(has_room.then(|| next.fetch_add(1, Relaxed))?)?;
        // A file is kept only if rules may come back to it from another.
        let (kept, is_kept) =
            (world.files[index].head.as_ref(), world.needs.contains(Needs::PROJECT));
        let scratch = kept.filter(|head| !is_kept || head.dialect.is_none()).map(Document::scratch);
        let documents = [scratch.as_ref().or(kept), None];
        Some(guarded(world, index, options, || {
            let mut outcome = scan_file(world, index, documents, options);
            outcome.finish(world, index, documents, options);
            held.fetch_add(kept.map_or(0, Document::loaded_bytes), Relaxed);
            outcome
        }))
    };
    let workers = (0..rayon::current_num_threads()).into_par_iter().with_max_len(1);
    let outcomes: Vec<_> = workers.flat_map_iter(|_| std::iter::from_fn(scan_next)).collect();
    pending.drain(..outcomes.len());
    outcomes
}

fn scan_edited<'a>(mut world: World<'a>, change: &'a Change, options: &Options) -> Vec<Outcome> {
    let (stirred, bystanders) = ripple::bystanders(&world, &*change.head);
    world.stirred = stirred;
    bystanders.into_iter().for_each(|path| world.add(change, [Some(path); 2], true));
    if world.calls_for(Needs::HUNKS | Needs::BEFORE) {
        world.correspondence = Some(Correspondence::new(&world));
    }
    let world = &world;
    if let Some(correspondence) =
        world.correspondence.as_ref().filter(|_| world.calls_for(Needs::HUNKS))
    {
        set_hunks(world, correspondence);
    }
    let documents =
        |index: usize| [world.files[index].head.as_ref(), world.files[index].base.as_ref()];
    let scan_one = |index| {
        guarded(world, index, options, || scan_file(world, index, documents(index), options))
    };
    let mut outcomes: Vec<_> =
        (0..world.files.len()).into_par_iter().with_max_len(1).map(scan_one).collect();
    keep_introduced(world, &mut outcomes);
    outcomes.par_iter_mut().enumerate().for_each(|(index, outcome)| {
        outcome.finish(world, index, documents(index), options);
        outcome.is_bystander = world.files[index].is_bystander;
    });
    outcomes
}

/// A failure in one file is a gap for that file.
fn guarded(
    world: &World,
    index: usize,
    options: &Options,
    scan: impl FnOnce() -> Outcome,
) -> Outcome {
    let outcome = catch_unwind(AssertUnwindSafe(scan));
    (options.progress)();
    let failed = |_| {
        Outcome::new(
            world.files[index].path,
            Status::Gap,
            Some("the scan of this file failed".to_owned()),
        )
    };
    outcome.unwrap_or_else(failed)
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
            reported_side(world.plans.rules[rule].mode) == document.side
                && (!world.files[index].is_bystander || world.stirred.rules.contains(&rule))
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
        let found = matching::find(world, document, &plans, &FxHashSet::default());
        outcome.settled.extend(found.settled);
        if document.side == Side::Head {
            outcome.unused_allows = unused_allows(world, base, document, &found.allows);
            outcome.new_allows = new_allows(base, document, &found.allows);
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
            is_bystander: false,
            unused_allows: Vec::new(),
            new_allows: Vec::new(),
            matches: Default::default(),
            settled: FxHashSet::default(),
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

fn report(plans: &Plans, mut outcomes: Vec<Outcome>, mut gaps: Vec<Gap>) -> Report {
    outcomes.sort_by(|a, b| a.entry.path.cmp(&b.entry.path));
    gaps.dedup();
    let shadows: Vec<_> =
        plans.rules.iter().filter(|rule| rule.shadow).map(|rule| &rule.id).collect();
    let mut report = Report { version: VERSION, gaps, ..Report::default() };
    for outcome in outcomes {
        for finding in outcome.findings {
            match finding.tier {
                _ if shadows.contains(&&finding.rule) => report.shadow.push(finding),
                Tier::Mechanical => report.findings.push(finding),
                _ => report.leads.push(finding),
            }
        }
        report.gaps.extend(outcome.gap);
        if !outcome.is_bystander {
            report.unused_allows.extend(outcome.unused_allows);
            report.rules.new_allows.extend(outcome.new_allows);
            report.ledger.push(outcome.entry);
        }
    }
    report.complete = report.gaps.is_empty();
    report
}
