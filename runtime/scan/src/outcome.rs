//! The scan of one file: which rules see it, what they match, and what keeps it from being checked.

use noticer_compiler::plan::Needs;
use noticer_grammar::Mode;
use noticer_report::{Finding, Gap, LedgerEntry, NewAllow, Side, Status, UnusedAllow};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::document::Document;
use crate::dossier::Clerk;
use crate::finding::findings;
use crate::ledger::{new_allows, syntax_gap, unused_allows, without_text};
use crate::matching::{self, Match};
use crate::site::Spot;
use crate::world::World;
use crate::{Options, lints};

/// What the scan of one file gave.
#[derive(Serialize, Deserialize)]
pub struct Outcome {
    pub entry: LedgerEntry,
    pub gap: Option<Gap>,
    #[serde(skip)]
    pub is_bystander: bool,
    /// Whether a rule that ran may have read other files.
    pub looks_out: bool,
    pub unused_allows: Vec<UnusedAllow>,
    pub new_allows: Vec<NewAllow>,
    /// The matches at the head and at the base that are not yet findings.
    #[serde(skip)]
    pub matches: [Vec<Match>; 2],
    #[serde(skip)]
    pub settled: FxHashSet<(usize, Spot)>,
    pub findings: Vec<Finding>,
}

/// The side on which a rule's matches are reported.
pub fn reported_side(mode: Mode) -> Side {
    if mode == Mode::Removed { Side::Base } else { Side::Head }
}

pub fn scan_file<'a>(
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
        if needs.contains(Needs::SYNTAX) {
            world.parse_sides(&world.files[index]);
        }
        let found = matching::find(world, document, &plans, &FxHashSet::default());
        outcome.settled.extend(found.settled);
        if document.side == Side::Head {
            outcome.unused_allows = unused_allows(world, base, document, &found.allows);
            outcome.new_allows = new_allows(base, document, &found.allows);
        }
        outcome.entry.unknown_sites += found.unknown;
        outcome.matches[document.side as usize] = found.all;
    }
    outcome.looks_out = needs.intersects(Needs::PROJECT | Needs::CHANGE);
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
    pub fn new(path: &str, status: Status, reason: Option<String>) -> Outcome {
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
            looks_out: false,
            unused_allows: Vec::new(),
            new_allows: Vec::new(),
            matches: Default::default(),
            settled: FxHashSet::default(),
            findings: Vec::new(),
        }
    }

    pub fn finish(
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
