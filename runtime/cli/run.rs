//! `noticer run`: reviews a change.

use std::io::Read;
use std::path::{Component, Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, bail};
use indicatif::{ProgressBar, ProgressStyle};
use noticer_change::{Change, Workspace};
use noticer_compiler::plan::{Plans, Rule};
use noticer_grammar::Severity;
use noticer_report::{Gap, Report, counted};
use noticer_scan::Options;
use xxhash_rust::xxh3::xxh3_128;

use crate::args;
use crate::formats::Formats;
use crate::judge::{self, Judge};
use crate::policy::Policy;
use crate::{Exit, fix, lints, output, plans, records, subject};

/// A fix can uncover another, but two rules can also undo each other for ever.
const MAX_FIX_ROUNDS: usize = 10;

pub fn run(workspace: &Workspace, arguments: &args::Run) -> Result<Exit> {
    arguments.formats.check()?;
    let started = records::now();
    if let Some(folder) = &arguments.record {
        std::fs::create_dir_all(folder)
            .map_err(|why| anyhow!("cannot record in {}: {why}", folder.display()))?;
    }
    let selection = subject::select(workspace, &arguments.change, arguments.fix)?;
    let tree = xxh3_128(workspace.root.as_os_str().as_encoded_bytes());
    let cache = |sort: &str| arguments.models.cache(&format!("{sort}/{tree:032x}"));
    let read_change = || workspace.change(selection.clone());
    let read_rules = || {
        let policy = Policy::of_change(workspace, &arguments.rules_from, &selection)?;
        let plans = match &arguments.plan {
            Some(path) => plans::read(path, &arguments.rules.only)?,
            None => policy.plans(workspace, &arguments.rules, cache("plans"))?,
        };
        anyhow::Ok((policy, plans))
    };
    let (change, rules) = rayon::join(read_change, read_rules);
    let ((policy, mut plans), mut change) = (rules?, change?);
    subject::require_substance(workspace, &selection, &change)?;
    let paths = arguments
        .paths
        .iter()
        .map(|path| within(workspace, &change, path))
        .collect::<Result<Vec<_>>>()?;

    let lints = lints::read(workspace, &change, &plans, arguments)?;
    let judge =
        if arguments.no_judge { None } else { Judge::seat(&policy.settings, &arguments.models)? };
    let dossiers = judge.is_some() || arguments.leads.is_some();
    // With no model to read it, a built-in lens would only list the change again.
    let is_idle = |rule: &Rule| {
        !dossiers
            && arguments.rules.only.is_empty()
            && rule.is_lens
            && rule
                .builtin
                .as_deref()
                .and_then(noticer_rulebook::group)
                .is_some_and(|group| group.name == "lenses")
    };
    let lenses_off = plans.selected().any(is_idle);
    plans.narrow(|rule| !is_idle(rule));
    let cache = cache("trees").filter(|_| arguments.change.all);
    let options = Options {
        paths: &paths,
        lints: &lints.remarks,
        dossiers: dossiers || arguments.record.is_some(),
        cache: cache.as_deref(),
        ..Options::default()
    };
    let mut report = scan(&plans, &change, &options);
    for _ in 0..if arguments.fix { MAX_FIX_ROUNDS } else { 0 } {
        let applied = fix::apply(workspace, &change, &report.findings);
        if applied == 0 {
            break;
        }
        output::note(&format!("Fixed {}.", counted(applied, "finding")));
        change = read_change()?;
        report = scan(&plans, &change, &options);
    }
    report.lenses_off = lenses_off;
    report.mode = arguments.mode.unwrap_or(policy.settings.mode);
    report.rules = policy.provenance(workspace, arguments, &change, report.rules.new_allows);
    (report.base, report.head) = (change.base_commit.clone(), change.head_commit.clone());
    report.only.clone_from(&arguments.rules.only);
    report.gaps.extend(lints.gaps);
    report.complete = report.gaps.is_empty();
    let precedents = judge::precedents(&plans, &report);
    if let Some(path) = &arguments.leads {
        judge::write_leads(path, &report, &precedents, arguments.fail_on)?;
    }
    let record = arguments.record.as_ref().map(|folder| {
        (
            folder,
            records::begin(
                started,
                (&change, &paths),
                &plans,
                judge.as_ref(),
                &report,
                &precedents,
            ),
        )
    });
    match judge {
        Some(judge) => judge.decide(&mut report, &precedents),
        None if arguments.no_judge => {}
        None => note_undecided(&mut report),
    }
    report.leads.iter_mut().chain(&mut report.shadow).for_each(|lead| lead.dossier = None);
    // Neither the record nor the report is lost because the other cannot be written.
    let recorded = record.map_or(Ok(()), |(folder, begun)| records::write(folder, begun, &report));
    let exit = finish(&report, &arguments.formats, arguments.verbose, arguments.fail_on);
    // Taking these apart would only hold up the exit.
    std::mem::forget((plans, report));
    recorded.and(exit)
}

/// Prints the report, and gives the exit code that it calls for.
pub fn finish(
    report: &Report,
    formats: &Formats,
    verbose: bool,
    fail_on: Severity,
) -> Result<Exit> {
    formats.write(report, verbose)?;
    Ok(match report.blocks(fail_on) {
        true => Exit::Blocked,
        false if report.complete => Exit::Passed,
        false => Exit::Incomplete,
    })
}

/// Reads a file, or standard input for `-`.
pub fn read_input(path: &Path) -> std::io::Result<Vec<u8>> {
    if path != Path::new("-") {
        return std::fs::read(path);
    }
    let mut bytes = Vec::new();
    std::io::stdin().read_to_end(&mut bytes).map(|_| bytes)
}

/// A path from the command line, relative to the root. One that names nothing would review nothing.
pub fn within(workspace: &Workspace, change: &Change, given: &Path) -> Result<String> {
    let mut path = PathBuf::new();
    for part in std::env::current_dir()?.join(given).components() {
        if part == Component::ParentDir { _ = path.pop() } else { path.push(part) }
    }
    let path =
        if path.starts_with(&workspace.root) { path } else { path.canonicalize().unwrap_or(path) };
    let outside = |_| anyhow!("{} is outside {}", given.display(), workspace.root.display());
    let relative = path.strip_prefix(&workspace.root).map_err(outside)?;
    if path.symlink_metadata().is_err()
        && !change.files.iter().any(|file| Path::new(file.path()).starts_with(relative))
    {
        bail!("there is no file or folder {}", given.display());
    }
    Ok(relative.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/"))
}

fn scan(plans: &Plans, change: &Change, options: &Options) -> Report {
    let (start, bar) = (Instant::now(), ProgressBar::hidden());
    bar.set_length(change.files.len() as u64);
    let shown = std::sync::Once::new();
    let progress = || {
        if start.elapsed() > Duration::from_millis(500) {
            shown.call_once(|| {
                bar.set_style(
                    ProgressStyle::with_template("Scanning {bar:30} {pos}/{len} files")
                        .expect("a fixed template"),
                );
                bar.set_draw_target(indicatif::ProgressDrawTarget::stderr());
            });
        }
        bar.inc(1);
    };
    let report = noticer_scan::scan(plans, change, &Options { progress: &progress, ..*options });
    bar.finish_and_clear();
    report
}

/// With no model, a lead that would block if confirmed leaves the review incomplete.
fn note_undecided(report: &mut Report) {
    let blocking = report.leads.iter().filter(|lead| lead.severity == Severity::Error);
    report.gaps.extend(blocking.map(|lead| Gap {
        path: lead.path.clone(),
        line: Some(lead.region.line),
        reason: format!("a lead of `{}` could block, and no model is set to decide it", lead.rule),
    }));
    report.gaps.sort();
    report.complete = report.gaps.is_empty();
}
