//! `--lint`: reads other tools' SARIF, and finds the files that it names.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use noticer_change::{Change, Workspace, decode};
use noticer_compiler::plan::{Needs, Plans};
use noticer_grammar::Severity;
use noticer_report::{Finding, Gap, Remark, Remarks, Report, counted, is_absolute};
use noticer_scan::FALLBACK_RULE;

use crate::run::{read_input, within};
use crate::{args, output};

#[derive(Default)]
pub struct Lints {
    /// With paths relative to the root.
    pub remarks: Vec<Remark>,
    pub gaps: Vec<Gap>,
}

pub fn read(
    workspace: &Workspace,
    change: &Change,
    plans: &Plans,
    arguments: &args::Run,
) -> Result<Lints> {
    check_readers(plans, arguments)?;
    read_files(workspace, change, &arguments.lint)
}

pub fn read_files(workspace: &Workspace, change: &Change, files: &[PathBuf]) -> Result<Lints> {
    let mut lints = Lints::default();
    for file in files {
        let read = || Remarks::from_sarif(&decode(&read_input(file)?)).map_err(|why| anyhow!(why));
        let Remarks { results, mut failures } =
            read().with_context(|| format!("cannot read the results in {}", file.display()))?;
        let (mut places, mut lost) = (BTreeMap::new(), BTreeSet::new());
        for remark in results {
            let place = places.entry(remark.path.clone());
            match place.or_insert_with(|| locate(workspace, change, &remark.path)) {
                Place::Inside(path) => lints.remarks.push(Remark { path: path.clone(), ..remark }),
                Place::Outside => {}
                Place::Lost if remark.path.is_empty() => {
                    failures.push(format!("a result names no file: {}", remark.message))
                }
                Place::Lost => _ = lost.insert(remark.path),
            }
        }
        failures.extend(lost.first().map(|path| {
            format!("it names {} that cannot be found: {path}", counted(lost.len(), "file"))
        }));
        let gap = |reason| Gap { path: file.display().to_string(), line: None, reason };
        lints.gaps.extend(failures.into_iter().map(gap));
    }
    Ok(lints)
}

/// Neither results that no rule reads nor a rule with no results may pass in silence.
fn check_readers(plans: &Plans, arguments: &args::Run) -> Result<()> {
    let mut readers = plans
        .selected()
        .filter(|rule| rule.plans.values().any(|plan| plan.needs.contains(Needs::LINTS)));
    if arguments.lint.is_empty() {
        for rule in readers.filter(|rule| rule.id != FALLBACK_RULE) {
            output::note(&format!("`{}` reads `lint`, but no --lint file is given.", rule.id));
        }
    } else if readers.next().is_none() && arguments.rules.only.is_empty() {
        bail!("no selected rule reads --lint: enable `{FALLBACK_RULE}`, or write a rule on `lint`");
    }
    Ok(())
}

/// A result stands beside a lead at its place until a model confirms the lead.
pub fn drop_confirmed(report: &mut Report) {
    let start = |at: &Finding| (at.path.clone(), at.side, at.region.line, at.region.column);
    let confirmed = report.findings.iter().filter(|finding| finding.verdict.is_some());
    let confirmed: BTreeSet<_> =
        confirmed.map(|finding| (start(finding), finding.severity)).collect();
    report.findings.retain(|finding| {
        let as_severe = || (start(finding), finding.severity)..=(start(finding), Severity::Error);
        finding.rule != FALLBACK_RULE
            || finding.verdict.is_some()
            || confirmed.range(as_severe()).next().is_none()
    });
}

enum Place {
    Inside(String),
    /// A real file, such as a library's, that is not under review.
    Outside,
    Lost,
}

fn locate(workspace: &Workspace, change: &Change, path: &str) -> Place {
    let find = |path: &Path| within(workspace, change, path).ok().filter(|path| !path.is_empty());
    let from_root = |path: &str| find(&workspace.root.join(path));
    // With `--head`, the working tree need not have the file.
    let is_at_head = || change.head.paths().is_ok_and(|all| all.iter().any(|known| known == path));
    let found = match is_absolute(path) {
        _ if path.is_empty() => return Place::Lost,
        true if Path::new(path).exists() || Path::new(path).starts_with(&workspace.root) => {
            find(Path::new(path))
        }
        // The tool ran elsewhere, as in a container, so the longest end that names a file counts.
        true => path.match_indices('/').find_map(|(at, _)| from_root(&path[at + 1..])),
        false => from_root(path)
            .or_else(|| find(Path::new(path)))
            .or_else(|| is_at_head().then(|| path.to_owned())),
    };
    match found {
        Some(path) => Place::Inside(path),
        None if Path::new(path).exists() => Place::Outside,
        None => Place::Lost,
    }
}
