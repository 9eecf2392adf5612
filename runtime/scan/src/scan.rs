//! The scan from end to end: gate and match each file, drop what was there before, and report.

use std::cell::OnceCell;
use std::ops::Range;
use std::path::Path;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use noticer_change::Change;
use noticer_compiler::plan::{Needs, Plans};
use noticer_grammar::Tier;
use noticer_report::{Gap, Remark, Report, Side, Status, VERSION};
use rayon::prelude::*;

use crate::cache::Cache;
use crate::document::Document;
use crate::identity::{Correspondence, set_hunks};
use crate::introduced::keep_introduced;
use crate::memory::Memory;
use crate::outcome::{Outcome, scan_file};
use crate::project::Shelf;
use crate::world::World;
use crate::{lints, ripple, shapes};

/// How much source is held at once in a whole-tree scan. Its trees take some twenty times as much.
const ROUND_BYTES: Range<usize> = 3 << 20..16 << 20;
/// Merely knowing of a file takes as much memory as this much parsed source.
const BYTES_PER_FILE: usize = 128;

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
    /// Where a whole-tree scan keeps its results for the next.
    pub cache: Option<&'a Path>,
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
            cache: None,
        }
    }
}

pub fn scan(plans: &Plans, change: &Change, options: &Options) -> Report {
    let own = OnceCell::new();
    let memory = options.memory.unwrap_or_else(|| own.get_or_init(|| Memory::for_one_scan(plans)));
    let is_all_new = change.files.iter().all(|file| file.base.is_none());
    let (mut outcomes, mut gaps, mut sketches) = (Vec::new(), Vec::new(), Vec::new());
    let mut pending = Vec::from_iter(0..change.files.len());
    let is_plain = is_all_new && options.paths.is_empty() && options.lints.is_empty();
    let mut cache = options
        .cache
        .filter(|_| is_plain)
        .map(|folder| Cache::open(folder, plans, change, options.dossiers));
    if let Some(cache) = &mut cache {
        pending.retain(|&index| cache.take(index).map(|outcome| outcomes.push(outcome)).is_none());
        outcomes.iter().for_each(|_| (options.progress)());
    }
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
    outcomes.sort_by(|a, b| a.entry.path.cmp(&b.entry.path));
    if let Some(cache) = cache.filter(|_| gaps.is_empty()) {
        cache.store(&outcomes, change);
    }
    report(plans, outcomes, gaps)
}

/// With no base to compare with, a file is finished at once. Those left for another round stay `pending`.
fn scan_new(world: &World, pending: &mut Vec<usize>, options: &Options) -> Vec<Outcome> {
    let (next, held) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let room =
        ROUND_BYTES.end.saturating_sub(world.files.len() * BYTES_PER_FILE).max(ROUND_BYTES.start);
    let scan_next = || {
        let has_room = held.load(Relaxed) < room;
        let index = *pending.get(has_room.then(|| next.fetch_add(1, Relaxed))?)?;
        // A file is kept only if rules may come back to it from another.
        let (kept, is_kept) =
            (world.files[index].head.as_ref(), world.needs.contains(Needs::PROJECT));
        let scratch = kept.filter(|head| !is_kept || head.dialect.is_none()).map(Document::scratch);
        let documents = [scratch.as_ref().or(kept), None];
        (options.progress)();
        Some(guarded(world, index, || {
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
    align(&mut world);
    let world = &world;
    let documents =
        |index: usize| [world.files[index].head.as_ref(), world.files[index].base.as_ref()];
    let scan_one = |index| {
        (options.progress)();
        guarded(world, index, || scan_file(world, index, documents(index), options))
    };
    let mut outcomes: Vec<_> =
        (0..world.files.len()).into_par_iter().with_max_len(1).map(scan_one).collect();
    keep_introduced(world, &mut outcomes);
    let finish = |(index, mut outcome): (usize, Outcome)| {
        let mut outcome = guarded(world, index, || {
            outcome.finish(world, index, documents(index), options);
            outcome
        });
        outcome.is_bystander = world.files[index].is_bystander;
        outcome
    };
    outcomes.into_par_iter().enumerate().map(finish).collect()
}

/// Works out renames, moves and hunks, if a rule reads them while it matches.
pub fn align(world: &mut World) {
    if world.calls_for(Needs::HUNKS | Needs::BEFORE) {
        world.correspondence = Some(Correspondence::new(world));
    }
    if let Some(correspondence) =
        world.correspondence.as_ref().filter(|_| world.calls_for(Needs::HUNKS))
    {
        set_hunks(world, correspondence);
    }
}

/// A failure in one file is a gap for that file.
fn guarded(world: &World, index: usize, scan: impl FnOnce() -> Outcome) -> Outcome {
    let (file, why) = (&world.files[index], || Some("the scan of this file failed".to_owned()));
    file.attempt(scan).unwrap_or_else(|| Outcome::new(file.path, Status::Gap, why()))
}

fn report(plans: &Plans, outcomes: Vec<Outcome>, mut gaps: Vec<Gap>) -> Report {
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
