//! Reads the two sides of `eval compare`, and lines up their reviews of each change.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use noticer_change::{Workspace, decode};
use noticer_eval::Record;
use noticer_eval::compare::Review;
use noticer_report::{Remarks, Report, VERSION, is_absolute};
use serde_json::Value;

use super::args::Sides;
use crate::{records, run};

/// The pairs, and a gap for each change that only the reference reviewed.
pub fn read(workspace: &Workspace, sides: &Sides) -> Result<(Vec<[Review; 2]>, Vec<String>)> {
    let paths = [&sides.reference, &sides.candidate];
    if !paths.iter().any(|path| path.is_dir()) {
        let [reference, candidate] = paths.map(|path| {
            file(workspace, path).with_context(|| format!("cannot read {}", path.display()))
        });
        let pair = [reference?, candidate?];
        if let [Some(old), Some(new)] = [&pair[0].commit, &pair[1].commit]
            && old != new
        {
            bail!("the reference reviewed {old:.12}, but the candidate reviewed {new:.12}");
        }
        return Ok((vec![pair], Vec::new()));
    }
    if let Some(path) = paths.iter().find(|path| !path.is_dir()) {
        bail!("{} is not a folder; give two files, or two folders of records", path.display());
    }
    let references = folder(records::read(paths[0])?, &sides.reference_model, "reference")?;
    if references.is_empty() {
        bail!("{} has no record of that --reference-model", paths[0].display());
    }
    let mut candidates =
        folder(records::in_folder(paths[1])?, &sides.candidate_model, "candidate")?;
    let (mut pairs, mut gaps) = (Vec::new(), Vec::new());
    for (change, reference) in references {
        match candidates.remove(&change) {
            Some(candidate) => pairs.push([reference, candidate].map(review)),
            None => {
                gaps.push(format!("the candidate has no record of the change at {:.12}", change.0))
            }
        }
    }
    Ok((pairs, gaps))
}

/// A head, its base, and the paths that were reviewed.
type Change = (String, Option<String>, Vec<String>);

fn folder(
    all: Vec<Record>,
    model: &Option<String>,
    side: &str,
) -> Result<BTreeMap<Change, Record>> {
    let mut by_change = BTreeMap::new();
    for record in all.into_iter().filter(|it| model.as_ref().is_none_or(|name| *name == it.model)) {
        let change = (record.head.clone(), record.report.base.clone(), record.paths.clone());
        let model = record.model.clone();
        if let Some(other) = by_change.insert(change, record) {
            bail!(
                "the {side} has records of {:.12} by both `{}` and `{model}`; choose one with --{side}-model",
                other.head,
                other.model
            );
        }
    }
    Ok(by_change)
}

fn review(record: Record) -> Review {
    Review { head: Some(record.head), ..record.report.into() }
}

fn file(workspace: &Workspace, path: &Path) -> Result<Review> {
    let text = decode(&run::read_input(path)?);
    let value: Value = serde_json::from_str(&text).context("it is not JSON")?;
    if value.get("record_version").is_some() {
        return Ok(review(records::parse(&text)?));
    }
    if value["version"].is_string() {
        let mut remarks = Remarks::from_sarif(&text).map_err(|why| anyhow!(why))?;
        remarks.results.iter_mut().for_each(|it| it.path = relative(workspace, &it.path));
        return Ok(remarks.into());
    }
    let report: Report =
        serde_json::from_value(value).context("it is not a report, a record or SARIF")?;
    if report.version != VERSION {
        bail!("it is a report of version {}, not {VERSION}", report.version);
    }
    Ok(report.into())
}

/// Of a path on another machine, the longest end that names a file here.
fn relative(workspace: &Workspace, path: &str) -> String {
    let mut ends = path.match_indices('/').map(|(at, _)| &path[at + 1..]);
    let is_here = |end: &&str| is_absolute(path) && workspace.root.join(end).is_file();
    ends.find(is_here).unwrap_or(path.trim_start_matches("./")).to_owned()
}
