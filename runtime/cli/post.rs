//! `noticer post`: publishes a JSON report on a GitHub pull request.

use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use noticer_change::decode;
use noticer_forge::{Api, Error, Event, Posted, Target};
use noticer_report::{Mode, Report, TextOptions, VERSION, counted, printable};

use crate::{Exit, args, output, run};

const REPORT_BYTES: u64 = 64 << 20;

pub fn post(arguments: &args::Post) -> Result<Exit> {
    let report = read(&arguments.report)?;
    if report.mode == Mode::Silent {
        output::note("The report is silent, so nothing was posted.");
        return Ok(Exit::Passed);
    }
    let token = variable("GITHUB_TOKEN").context("GITHUB_TOKEN is not set")?;
    let root = variable("GITHUB_API_URL").unwrap_or_else(|| "https://api.github.com".into());
    let api = Api::new(&root, &token)?;
    publish(&api, arguments, &report).map_err(|error| anyhow!(api.mask(&format!("{error:#}"))))?;
    Ok(Exit::Passed)
}

fn publish(api: &Api, arguments: &args::Post, report: &Report) -> Result<()> {
    let repository = arguments.repo.clone().or_else(|| variable("GITHUB_REPOSITORY"));
    let repository = repository.context("no repository is known; name one with --repo")?;
    let event = event()?;
    let mut target = Target::new(api, &repository, arguments.pull, &event)?;
    target.author.clone_from(&arguments.author);
    let is_read_only =
        variable("GITHUB_EVENT_NAME").as_deref() == Some("pull_request") && event.is_from_outside();
    let text = match noticer_forge::post(api, &target, report) {
        Err(Error::Forbidden(_)) if is_read_only => {
            output::note(
                "::warning::Nothing was posted, since this pull request gets a read-only token. \
                 The report is in the log. Post it from a `workflow_run` job.",
            );
            let mut text = Vec::new();
            noticer_report::text(report, &TextOptions { color: false, verbose: false }, &mut text)?;
            String::from_utf8_lossy(&text).into_owned()
        }
        posted => {
            let Posted { commented, listed, fixed, reopened, rejection } = posted?;
            if let Some(why) = rejection {
                output::note(&printable(&format!("The summary stands in for the review. {why}")));
            }
            format!(
                "{repository}#{}: {}, {listed} in the summary, {fixed} marked fixed, {reopened} reopened",
                target.pull,
                counted(commented, "new comment")
            )
        }
    };
    output::print(|out| writeln!(out, "{}", output::printable_lines(&api.mask(&text))))
}

/// CI sets a variable that it withholds to the empty string.
fn variable(name: &str) -> Option<String> {
    Some(std::env::var(name).ok()?.trim().to_owned()).filter(|value| !value.is_empty())
}

fn event() -> Result<Event> {
    let Some(path) = variable("GITHUB_EVENT_PATH") else { return Ok(Event::default()) };
    let read = || anyhow::Ok(Event(serde_json::from_str(&decode(&std::fs::read(&path)?))?));
    read().with_context(|| format!("cannot read the event {path}"))
}

fn read(path: &Path) -> Result<Report> {
    let name = path.display();
    let is_large = path.metadata().is_ok_and(|file| file.len() > REPORT_BYTES);
    ensure!(!is_large, "{name} is over the size limit of {} MiB", REPORT_BYTES >> 20);
    let bytes = run::read_input(path).with_context(|| format!("cannot read {name}"))?;
    let report: Report = serde_json::from_str(&decode(&bytes))
        .with_context(|| format!("{name} is not a report that `run --format json` wrote"))?;
    ensure!(report.version == VERSION, "{name} has version {}, not {VERSION}", report.version);
    Ok(report)
}
