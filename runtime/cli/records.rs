//! `run --record`: writes a folder of records, and reads it back.

use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result, bail};
use noticer_change::{Change, Content, decode};
use noticer_compiler::plan::Plans;
use noticer_eval::{RECORD_VERSION, Record};
use noticer_judge::Precedents;
use noticer_report::Report;
use serde::Deserialize;
use xxhash_rust::xxh3::Xxh3;

use crate::judge::Judge;
use crate::output;

pub fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as u64
}

/// What must be taken before judging, which drops the dossiers.
pub fn begin(
    started: u64,
    (change, paths): (&Change, &[String]),
    plans: &Plans,
    judge: Option<&Judge>,
    report: &Report,
    precedents: &Precedents,
) -> Record {
    let leads = report.leads.iter().chain(&report.shadow).filter(|lead| lead.dossier.is_some());
    Record {
        record_version: RECORD_VERSION,
        head: change.head_commit.clone().unwrap_or_else(|| digest(change)),
        model: judge.map_or("none".to_owned(), Judge::name),
        paths: paths.to_vec(),
        rules: plans.selected().map(|rule| rule.id.clone()).collect(),
        started,
        milliseconds: 0,
        precedents: precedents.clone(),
        leads: leads.cloned().collect(),
        report: Report::default(),
    }
}

/// Stands for a head that is no commit.
fn digest(change: &Change) -> String {
    let mut hasher = Xxh3::new();
    for file in &change.files {
        let text = match file.head.as_ref().map(|path| change.head.read(path, false)) {
            Some(Content::Text(text)) => text,
            _ => String::new(),
        };
        hasher.update(format!("{file:?} {} {text}", text.len()).as_bytes());
    }
    format!("tree-{:032x}", hasher.digest128())
}

pub fn write(folder: &Path, begun: Record, report: &Report) -> Result<()> {
    let milliseconds = now().saturating_sub(begun.started);
    let record = Record { milliseconds, report: report.clone(), ..begun };
    output::write_file(&folder.join(record.file_name()), &serde_json::to_vec(&record)?)
}

/// One record, or those of a folder that has some.
pub fn read(path: &Path) -> Result<Vec<Record>> {
    let records = if path.is_dir() { in_folder(path)? } else { vec![file(path)?] };
    if records.is_empty() {
        bail!("there are no records in {}; `run --record` writes them", path.display());
    }
    Ok(records)
}

/// Oldest first.
pub fn in_folder(folder: &Path) -> Result<Vec<Record>> {
    let mut records = Vec::new();
    for entry in folder.read_dir().with_context(|| format!("cannot read {}", folder.display()))? {
        let path = entry?.path();
        if path.extension().is_some_and(|suffix| suffix.eq_ignore_ascii_case("json")) {
            records.push(file(&path)?);
        }
    }
    records.sort_by_cached_key(|record| (record.started, record.file_name()));
    Ok(records)
}

fn file(path: &Path) -> Result<Record> {
    let read = || parse(&decode(&std::fs::read(path)?));
    read().with_context(|| format!("cannot read {}", path.display()))
}

pub fn parse(text: &str) -> Result<Record> {
    #[derive(Deserialize)]
    struct Versioned {
        record_version: u32,
    }
    let foreign = "it is not a record that `run --record` wrote";
    let Versioned { record_version } = serde_json::from_str(text).context(foreign)?;
    if record_version != RECORD_VERSION {
        bail!("it is a record of version {record_version}, not {RECORD_VERSION}");
    }
    serde_json::from_str(text).context(foreign)
}
